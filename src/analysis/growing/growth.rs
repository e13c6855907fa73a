//! Proving steady growth: guns, puffers and the fronts of fuses.
//!
//! A *source* is a set of cells that reappears each period, perhaps moved, along with some new objects. One period is
//! watched to guess the sources. The guess must then foretell every cell several periods later, and by then nothing
//! may be on course to meet anything else, including all the objects still to be made.

use crate::analysis::budget::Attempt;
use crate::analysis::objects::ash::{self, Sorted, keep_apart};
use crate::analysis::objects::orbit::{Object, cells_after, common_period, union};
use crate::analysis::objects::track::{NEAR, Track};
use crate::analysis::stepping::recording::Frames;
use crate::analysis::stepping::space::Space;
use crate::universe::{Axis, Blend, Pattern, Point, Rect};

/// The cells' period may be up to this many times the population's, if they come back mirrored or shuffled.
pub(in crate::analysis) const MOST_MULTIPLES: u64 = 12;
/// The least common multiple of every number up to that.
const ALL_MULTIPLES: u64 = 27_720;
/// The most populations that are searched for a period, which may be a quarter of this.
const LONGEST_RECORD: usize = 1 << 19;
/// How long a source's output gets to show that it recurs.
const PATIENCE: u64 = 128;
/// The generation after which costlier explanations are tried.
pub(in crate::analysis) const THOROUGH_FROM: u64 = 8 * PATIENCE;

pub(in crate::analysis) struct Source {
    pub cells: Pattern,
    pub displacement: Point,
    /// What each period adds, as it is at the end of the first.
    pub output: Vec<Object>,
    /// Around all that changes in one period.
    zone: Rect,
    /// Around that, and the whole of each object that takes part.
    reach: Rect,
}

pub(in crate::analysis) struct Growth {
    /// The generation at which the sources and the rest are as given here.
    pub generation: u64,
    pub period: u64,
    pub sources: Vec<Source>,
    pub rest: Vec<Object>,
}

/// The shortest period with which the latest populations rise or fall steadily.
pub(in crate::analysis) fn population_period(populations: &[u64]) -> Option<u64> {
    let populations = &populations[populations.len().saturating_sub(LONGEST_RECORD)..];
    let count = populations.len();
    let is_steady = |period: usize| {
        let mut span = count - (count / 3).max(3 * period)..count - 2 * period;
        let holds = |at: usize| populations[at] + populations[at + 2 * period] == 2 * populations[at + period];
        // A long calm may be broken at either end.
        span.clone().rev().take(64).all(holds) && span.all(holds)
    };
    (1..=count / 4).find(|&period| is_steady(period)).map(|period| period as u64)
}

impl Growth {
    /// Watches the frames for steady growth, if its populations hint at it. It must be at an even generation.
    pub fn find(space: &Space, frames: &mut dyn Frames) -> Attempt<Option<Self>> {
        let Some(hint) = population_period(frames.populations()) else { return Ok(None) };
        let Some(guess) = Self::guess(space, frames, hint)? else { return Ok(None) };
        let periods = (guess.generation / 8 / guess.period).max(1) * 2;
        while frames.generation() < guess.generation + periods * guess.period {
            frames.tick()?;
        }
        let holds = guess.after(space, periods as i64) == *frames.frame() && guess.is_safe(space, periods)?;
        Ok(holds.then_some(guess))
    }

    fn guess(space: &Space, frames: &mut dyn Frames, hint: u64) -> Attempt<Option<Self>> {
        let (generation, first) = (frames.generation(), frames.frame().clone());
        let mut sorted = Sorted::of(space, &first, usize::MAX)?;
        // Ships of several parts, such as Corderships, are costly to pick out, and take a while to be made.
        if generation > THOROUGH_FROM {
            sorted = sorted.map(|sorted| sorted.regrouped(space, PATIENCE, usize::MAX)).transpose()?.flatten();
        }
        let Some(sorted) = sorted else { return Ok(None) };
        // Everything that does not go as it would if each object were alone.
        let mut disturbed: Pattern = sorted.restless.iter().flatten().copied().collect();
        let mut undisturbed = Convoys::new(&sorted.objects);
        for period in 1..=(hint * MOST_MULTIPLES).min(hint.max(generation / 2)) {
            frames.tick()?;
            let surprise = frames.frame().blend(&undisturbed.after(period), Blend::Xor);
            disturbed = disturbed.blend(&surprise, Blend::Or);
            if period % space.beat == 0 && (hint * ALL_MULTIPLES).is_multiple_of(period) {
                let trial = Trial { space, sorted: &sorted, last: frames.frame(), period };
                // Cells may come back for a moment by chance, but that would not explain the population's period.
                let explains =
                    |guess: &Self| common_period(period, guess.rest.iter().chain(guess.outputs())).is_multiple_of(hint);
                if let Some(mut guess) = trial.sources(&disturbed)?.filter(explains) {
                    guess.generation = generation;
                    return Ok(Some(guess));
                }
            }
        }
        Ok(None)
    }

    /// What all the sources add in one period.
    pub fn outputs(&self) -> impl Iterator<Item = &Object> {
        self.sources.iter().flat_map(|source| &source.output)
    }

    /// Whether what one period leaves touches what the last one left, so that it only seems to be objects of its own.
    pub fn has_joined_trail(&self) -> bool {
        self.sources.iter().filter(|source| source.displacement != Point::ZERO).any(|source| {
            let left = cells_after(source.output.iter().filter(|object| !object.orbit.moves()), 0);
            let mut offsets = Rect::square(source.displacement, 1).grown(1).points();
            offsets.any(|offset| !left.common(&left.moved(offset)).is_empty())
        })
    }

    /// Each object that has been made in so many periods, with its age in generations.
    fn made(&self, periods: i64) -> impl Iterator<Item = (Object, i64)> {
        let outputs =
            self.sources.iter().flat_map(|source| source.output.iter().map(|object| (object, source.displacement)));
        outputs.flat_map(move |(object, step)| {
            (0..periods).map(move |made| (object.moved(step * made), (periods - 1 - made) * self.period as i64))
        })
    }

    fn after(&self, space: &Space, periods: i64) -> Pattern {
        let sources = self.sources.iter().map(|source| source.cells.moved(source.displacement * periods));
        let made = self.made(periods).map(|(object, age)| object.after(age));
        space.topology.wrap(&union(sources.chain(made).chain([cells_after(&self.rest, periods * self.period as i64)])))
    }

    /// A box that holds a source from `elapsed` generations on.
    fn track_of(&self, space: &Space, source: &Source, elapsed: u64) -> Track {
        // The box moves smoothly, and what is in it need not.
        let hull = source.reach.union(source.reach.moved(-source.displacement));
        Track::new(&space.topology, hull, source.displacement, self.period).after(elapsed as i64)
    }

    /// From a later `generation` on: the rest and the first of each output; then the sources.
    pub fn tracks(&self, space: &Space, generation: u64) -> (Vec<Track>, Vec<Track>) {
        let elapsed = generation - self.generation;
        let rest = self.rest.iter().map(|object| object.track().after(elapsed as i64));
        let firsts = self.outputs().map(|object| object.track().after((elapsed - self.period) as i64));
        (
            rest.chain(firsts).collect(),
            self.sources.iter().map(|source| self.track_of(space, source, elapsed)).collect(),
        )
    }

    /// Whether nothing will meet anything that it has not already passed in the first `periods`.
    fn is_safe(&self, space: &Space, periods: u64) -> Attempt<bool> {
        let (objects, zones) = self.tracks(space, self.generation + periods * self.period);
        // Later copies of an object live as the first does, so the first stands for them all.
        let (rest, firsts) = objects.split_at(self.rest.len());
        let makers =
            self.sources.iter().enumerate().flat_map(|(number, source)| source.output.iter().map(move |_| number));
        let streams: Vec<(usize, Track, Point)> =
            makers.zip(firsts).map(|(maker, &first)| (maker, first, first.drift_of(&zones[maker]))).collect();
        // A wall stops a source, and output that only goes round and round must fill its lane.
        let meets_wall =
            |source: &Source| space.topology.has_dead_edges() && !space.topology.is_free_along(source.displacement);
        if self.sources.iter().any(meets_wall) || streams.iter().any(|&(.., spacing)| spacing == Point::ZERO) {
            return Ok(false);
        }
        if !keep_apart(space, objects.iter().chain(&zones).copied())? {
            return Ok(false);
        }
        for &(maker, stream, spacing) in &streams {
            space.budget.check()?;
            // What keeps pace with a stream, or slides along it, has already been seen beside it for many periods.
            let crosses = |track: &Track| {
                let is_past_maker = || track.may_meet_copies(&zones[maker], &[-spacing]);
                (track.drift_of(&stream).cross(spacing) != 0 || (track.laps(&stream) && is_past_maker()))
                    && track.may_meet_copies(&stream, &[spacing])
            };
            let meets = |&(other_maker, other, other_spacing): &(usize, Track, Point)| match other_maker == maker {
                true => crosses(&other),
                false => other.may_meet_copies(&stream, &[spacing, -other_spacing]) && !other.keeps_pace(&stream),
            };
            let mut others = zones.iter().enumerate().filter(|&(number, _)| number != maker);
            if rest.iter().any(crosses) || streams.iter().any(meets) || others.any(|(_, zone)| crosses(zone)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Objects that are gathered by period and speed, so that each generation of them all costs one move apiece.
struct Convoys(Vec<(Vec<Object>, Vec<Pattern>)>);

impl Convoys {
    fn new(objects: &[Object]) -> Self {
        let mut by_motion: foldhash::HashMap<(u64, Point), Vec<Object>> = foldhash::HashMap::default();
        for object in objects {
            by_motion.entry((object.orbit.period(), object.orbit.displacement)).or_default().push(object.clone());
        }
        Self(by_motion.into_values().map(|objects| (objects, Vec::new())).collect())
    }

    fn after(&mut self, generations: u64) -> Pattern {
        union(self.0.iter_mut().map(|(objects, phases)| {
            let orbit = &objects[0].orbit;
            let (laps, phase) = ((generations / orbit.period()) as i64, (generations % orbit.period()) as usize);
            phases.extend((phases.len()..=phase).map(|phase| cells_after(&*objects, phase as i64)));
            orbit.topology.wrap(&phases[phase].moved(orbit.displacement * laps))
        }))
    }
}

/// One period to try, with the cells at its start and at its end.
struct Trial<'a> {
    space: &'a Space<'a>,
    sorted: &'a Sorted,
    last: &'a Pattern,
    period: u64,
}

impl Trial<'_> {
    fn sources(&self, disturbed: &Pattern) -> Attempt<Option<Growth>> {
        let mut sources = Vec::new();
        if !self.explain(disturbed, 3, &mut sources)? {
            return Ok(None);
        }
        let is_in_source = |object: &Object| sources.iter().any(|source: &Source| object.reaches(source.zone));
        let rest = self.sorted.objects.iter().filter(|object| !is_in_source(object));
        let rest = ash::groups(self.space, &cells_after(rest, 0), PATIENCE)?;
        Ok(rest.map(|rest| Growth { generation: 0, period: self.period, sources, rest }))
    }

    /// Finds one source for all of `disturbed`, or else sources for the parts on each side of its widest gap.
    fn explain(&self, disturbed: &Pattern, splits: u32, sources: &mut Vec<Source>) -> Attempt<bool> {
        let Some(bounds) = disturbed.bounds() else { return Ok(true) };
        if let Some(source) = self.source_in(bounds.grown(NEAR))? {
            sources.push(source);
            return Ok(true);
        }
        let cells = disturbed.cells();
        let gaps = Axis::BOTH.into_iter().filter_map(|axis| {
            let mut lines: Vec<i64> = cells.iter().map(|cell| cell[axis]).collect();
            lines.sort_unstable();
            lines.windows(2).map(|pair| (pair[1] - pair[0], pair[1], axis)).max_by_key(|&(width, ..)| width)
        });
        let Some((_, cut, axis)) =
            gaps.filter(|&(width, ..)| width > 16 && splits > 0).max_by_key(|&(width, ..)| width)
        else {
            return Ok(false);
        };
        let [before, after] = [(-Rect::FAR, cut), (cut, Rect::FAR)].map(|(start, end)| Rect::slab(axis, start, end));
        Ok(self.explain(&disturbed.crop(before), splits - 1, sources)?
            && self.explain(&disturbed.crop(after), splits - 1, sources)?)
    }

    /// The source that is made of everything in a zone, if that comes back.
    fn source_in(&self, zone: Rect) -> Attempt<Option<Source>> {
        let (inside, outside): (Vec<&Object>, Vec<&Object>) =
            self.sorted.objects.iter().partition(|object| object.reaches(zone));
        let restless: Vec<&Vec<Point>> =
            self.sorted.restless.iter().filter(|cluster| zone.contains(cluster[0])).collect();
        let cells = union(
            [cells_after(inside.iter().copied(), 0), restless.iter().copied().flatten().copied().collect()].into_iter(),
        );
        // What became of it: all that is within its reach, less the objects that came in or stayed outside.
        let period = self.period as i64;
        let reach = Rect::around(inside.iter().filter_map(|object| object.after(period).bounds()).chain([zone]))
            .unwrap_or(zone);
        let at_rest = inside.iter().filter(|object| !object.orbit.moves()).map(|object| object.track().bounds());
        let whole_reach = Rect::around(at_rest.chain(cells.bounds())).map_or(reach, |all| all.union(reach));
        let nearby =
            outside.into_iter().filter(|object| object.track().after(period).bounds().intersection(reach).is_some());
        let result = self.last.crop(reach).blend(&cells_after(nearby, period), Blend::AndNot);

        let landmark = restless
            .iter()
            .max_by_key(|cluster| cluster.len())
            .map_or_else(|| cells.cells(), |&cluster| cluster.clone());

        let Some(&first) = landmark.first() else { return Ok(None) };
        let mut moves: Vec<Point> = result.cells().into_iter().map(|cell| cell - first).collect();
        moves.retain(|offset| offset.reach() <= period && landmark.iter().all(|&cell| result.contains(cell + *offset)));
        moves.sort_by_key(|offset| offset.reach());
        for displacement in moves {
            let again = cells.moved(displacement);
            if again.blend(&result, Blend::AndNot).is_empty()
                && let Some(output) = ash::groups(self.space, &result.blend(&again, Blend::AndNot), PATIENCE)?
            {
                return Ok(Some(Source { cells, displacement, output, zone, reach: whole_reach }));
            }
        }
        Ok(None)
    }
}
