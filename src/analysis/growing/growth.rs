//! A model of steady growth: guns, puffers and the fronts of fuses.
//!
//! A *source* is a set of cells that reappears each period, perhaps moved, along with some new objects: its *output*.
//! The copies of one output object, made period after period, lie evenly spaced along a line, and are a *stream*.
//! Whatever else there is must be settled objects, the *bystanders*.
//!
//! The model foretells every cell of every later period, on the assumption that none of these disturbs another.
//! [`Growth::is_safe`] proves that assumption.

use crate::analysis::budget::Attempt;
use crate::analysis::objects::ash::keep_apart;
use crate::analysis::objects::object::{Object, cells_after, common_period};
use crate::analysis::objects::trajectory::Trajectory;
use crate::analysis::sets::{SetAlgebra, cells_around};
use crate::analysis::stepping::context::Context;
use crate::universe::{Pattern, Point, Rect};

pub struct Source {
    pub cells: Pattern,
    /// In one period.
    pub displacement: Point,
    /// What each period adds, as it is at the end of the first.
    pub output: Vec<Object>,
    /// Around all that changes in one period.
    pub zone: Rect,
    /// Around that, and the whole of each object that takes part.
    pub reach: Rect,
}

impl Source {
    /// Whether what one period leaves touches what the last one left.
    fn has_joined_trail(&self) -> bool {
        if self.displacement == Point::ZERO {
            return false;
        }
        let trail = cells_after(self.output.iter().filter(|object| !object.moves()), 0);
        cells_around(self.displacement, 1).any(|offset| !trail.common(&trail.moved(offset)).is_empty())
    }
}

pub struct Growth {
    /// The generation at which the sources and the bystanders are as given here.
    pub generation: u64,
    pub period: u64,
    pub sources: Vec<Source>,
    pub bystanders: Vec<Object>,
}

/// Where the parts of a [`Growth`] are going, from some generation on.
pub struct Trajectories {
    pub sources: Vec<Trajectory>,
    bystanders: Vec<Trajectory>,
    streams: Vec<Stream>,
}

/// The copies of one output object. Later ones live as the first does, so the first stands for them all.
struct Stream {
    /// The number of the source that makes them.
    source: usize,
    first: Trajectory,
    /// The direction from the first copy to the later ones, and to the source.
    upstream: Point,
}

impl Trajectories {
    /// Those of the bystanders, and of the first object of each stream.
    pub fn objects(&self) -> impl Iterator<Item = &Trajectory> {
        self.bystanders.iter().chain(self.streams.iter().map(|stream| &stream.first))
    }

    /// Those of the objects and of the sources.
    pub fn all(&self) -> impl Iterator<Item = &Trajectory> {
        self.objects().chain(&self.sources)
    }

    /// Whether anything but its own source may yet meet a copy in `stream`.
    fn threatens(&self, stream: &Stream) -> bool {
        let crosses = |other: &Trajectory| self.may_cross(other, stream);
        let meets = |other: &Stream| {
            if other.source == stream.source {
                return crosses(&other.first);
            }
            let spread = [stream.upstream, -other.upstream];
            other.first.may_meet_copies(&stream.first, &spread) && !other.first.keeps_pace(&stream.first)
        };
        let mut other_sources = self.sources.iter().enumerate().filter(|&(number, _)| number != stream.source);
        self.bystanders.iter().any(crosses)
            || self.streams.iter().any(meets)
            || other_sources.any(|(_, source)| crosses(source))
    }

    /// Whether `other` may meet a copy in `stream` in a way that has not been seen yet. What keeps pace with a stream,
    /// or slides along it, has already been seen beside it for many periods, unless it also goes round a cylinder.
    fn may_cross(&self, other: &Trajectory, stream: &Stream) -> bool {
        let slides_along = other.drift_of(&stream.first).cross(stream.upstream) == 0;
        let is_downstream = || other.may_meet_copies(&self.sources[stream.source], &[-stream.upstream]);
        let is_unseen = !slides_along || (other.laps(&stream.first) && is_downstream());
        is_unseen && other.may_meet_copies(&stream.first, &[stream.upstream])
    }
}

impl Growth {
    /// What all the sources add in one period.
    pub fn outputs(&self) -> impl Iterator<Item = &Object> {
        self.sources.iter().flat_map(|source| &source.output)
    }

    /// The period after which the sources, the output and the bystanders are all back in their phases.
    pub fn full_period(&self) -> u64 {
        common_period(self.period, self.bystanders.iter().chain(self.outputs()))
    }

    /// Whether a puffer's trail hangs together, so that it only seems to be objects of its own.
    pub fn has_joined_trail(&self) -> bool {
        self.sources.iter().any(Source::has_joined_trail)
    }

    /// Every cell, so many `periods` on.
    pub fn foretell(&self, context: &Context, periods: u64) -> Pattern {
        let periods = periods as i64;
        let period = self.period as i64;
        let mut cells = cells_after(&self.bystanders, periods * period);
        for source in &self.sources {
            cells = cells.with(&source.cells.moved(source.displacement * periods));
            for object in &source.output {
                for made_in in 0..periods {
                    let age = (periods - 1 - made_in) * period;
                    cells = cells.with(&object.moved(source.displacement * made_in).after(age));
                }
            }
        }
        context.topology.wrap(&cells)
    }

    /// From a `generation` that is at least one period later on.
    pub fn trajectories(&self, context: &Context, generation: u64) -> Trajectories {
        let elapsed = (generation - self.generation) as i64;
        let bystanders = self.bystanders.iter().map(|object| object.trajectory().after(elapsed)).collect();
        let mut sources = Vec::new();
        let mut streams = Vec::new();
        for (number, source) in self.sources.iter().enumerate() {
            // The box moves smoothly, and what is in it need not.
            let hull = source.reach.union(source.reach.moved(-source.displacement));
            let own = Trajectory::new(&context.topology, hull, source.displacement, self.period).after(elapsed);
            for object in &source.output {
                let first = object.trajectory().after(elapsed - self.period as i64);
                streams.push(Stream { source: number, first, upstream: first.drift_of(&own) });
            }
            sources.push(own);
        }
        Trajectories { sources, bystanders, streams }
    }

    /// Whether nothing will meet anything that it has not already passed in the first `periods`.
    pub fn is_safe(&self, context: &Context, periods: u64) -> Attempt<bool> {
        let topology = &context.topology;
        let trajectories = self.trajectories(context, self.generation + periods * self.period);
        let meets_wall = |source: &Source| topology.has_dead_edges() && !topology.is_free_along(source.displacement);
        // Output that never gets away from its source only goes round and round, and must fill its lane.
        let piles_up = |stream: &Stream| stream.upstream == Point::ZERO;
        if self.sources.iter().any(meets_wall) || trajectories.streams.iter().any(piles_up) {
            return Ok(false);
        }
        // First what exists now, then all that is still to be made.
        if !keep_apart(context, trajectories.all().copied())? {
            return Ok(false);
        }
        for stream in &trajectories.streams {
            context.budget.check()?;
            if trajectories.threatens(stream) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
