//! Watching an endless fuse. Seen only as far as its front, it is a puffer, and is measured as one.

use crate::analysis::Burn;
use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::growing::growth::Growth;
use crate::analysis::objects::census;
use crate::analysis::objects::orbit::{Orbit, union};
use crate::analysis::objects::track::Track;
use crate::analysis::stepping::recording::Frames;
use crate::analysis::stepping::space::Space;
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Axis, Background, Blend, Pattern, Point, Rect, Topology, Universe};

/// The longest period of a wick by itself.
const LONGEST_WICK_PERIOD: u64 = 1024;
/// Sorting more cells than this into objects would take too long to cancel.
const MOST_CELLS: u128 = 1 << 22;

/// The cells of an endless fuse, with its wick cut off one unit past the furthest cell that has burnt.
pub(in crate::analysis) struct Burning<'a> {
    pub space: &'a Space<'a>,
    engine: Box<dyn Engine>,
    pub step: Point,
    pub is_two_way: bool,
    frame: Pattern,
    populations: Vec<u64>,
    /// For each generation, how far along the step the wick has burnt.
    pub fronts: Vec<i64>,
    /// The same for the other way; only a two-way wick has anything there.
    rears: Vec<i64>,
    /// The cells that are live only in the frame, then only in the wick.
    pub differing: [Pattern; 2],
    /// The generation since which the wick has been whole. A one-way wick is whole if it has nothing but a start.
    pub healed: Option<u64>,
}

impl<'a> Burning<'a> {
    pub fn new(space: &'a Space<'a>, resources: &Resources, universe: &Universe, step: Point) -> Attempt<Self> {
        // A short unit is slow to spell out, and that is done for every frame.
        let copies = |wick: &Background| Point::on(wick.axis(), (64 / step.reach()).max(1), 1);
        let background = universe.background.as_ref().map(|wick| wick.enlarged(copies(wick)));
        let engine = resources.start(EngineKind::Cpu, &Universe { background, ..universe.clone() })?;
        let (frame, populations, fronts, rears, differing) = Default::default();
        let is_two_way = universe.background.as_ref().is_some_and(|wick| !wick.gaps.is_endless());
        let mut burning =
            Self { space, engine, step, is_two_way, frame, populations, fronts, rears, differing, healed: None };
        burning.take_frame()?;
        Ok(burning)
    }

    /// How far an offset goes along the wick.
    pub fn along(&self, offset: Point) -> i64 {
        offset[Axis::longer(self.step)] * self.step[Axis::longer(self.step)].signum()
    }

    /// The cells that are from `first` to `last` along the wick.
    pub fn slab(&self, first: i64, last: i64) -> Rect {
        let axis = Axis::longer(self.step);
        if self.step[axis] > 0 { Rect::slab(axis, first, last + 1) } else { Rect::slab(axis, -last, 1 - first) }
    }

    fn take_frame(&mut self) -> Attempt<()> {
        let universe = self.engine.snapshot(Rect::EVERYTHING)?;
        let Some(wick) = &universe.background else { unreachable!("an engine keeps its background") };
        let extent = Rect::around(universe.cells.bounds().into_iter().chain(wick.cut_bounds())).unwrap_or_default();
        let ends = [extent.min, extent.max].map(|corner| self.along(corner));
        let last_rear = self.rears.last().copied().unwrap_or(Rect::FAR);
        let (first, last) = (ends[0].min(ends[1]).min(last_rear), ends[0].max(ends[1]));
        let (margin, last_front) = (self.margin(), self.fronts.last().copied());
        let whole = wick.undisturbed(self.slab(first - margin, last.max(last_front.unwrap_or(last)) + margin));
        let live = wick.without_gaps(&whole).blend(&universe.cells, Blend::Xor);
        self.differing = [live.blend(&whole, Blend::AndNot), whole.blend(&live, Blend::AndNot)];
        let missing = self.differing[1].bounds();
        let burnt = missing.map(|missing| [missing.min, missing.max.map(|n| n - 1)].map(|corner| self.along(corner)));
        let front = burnt.map(|[a, b]| a.max(b)).or(last_front).unwrap_or(first);
        // Before a one-way wick starts there is nothing to cut off.
        let rear = if self.is_two_way { last_rear.min(burnt.map_or(front, |[a, b]| a.min(b))) } else { first };
        self.frame = live.crop(self.slab(rear - margin, front + margin)).blend(&self.differing[0], Blend::Or);
        if self.frame.population() > MOST_CELLS {
            return Err(Halt::Spent);
        }
        let is_whole = self.differing[0].is_empty()
            && if self.is_two_way { missing.is_none() } else { self.lacks_only_earlier_units(&live, &whole) };
        self.healed = is_whole.then(|| self.healed.unwrap_or(self.fronts.len() as u64));
        self.populations.push(self.frame.population() as u64);
        self.fronts.push(front);
        self.rears.push(rear);
        Ok(())
    }

    /// Whether each live cell has its copy one step further on, as far as the `whole` wick has been spelt out.
    fn lacks_only_earlier_units(&self, live: &Pattern, whole: &Pattern) -> bool {
        live.moved(self.step).common(whole).blend(live, Blend::AndNot).is_empty()
    }

    /// The steady state, unless `is_hopeless` first says so of the generation and the distance burnt.
    pub fn steady(&mut self, wick: &Orbit, is_hopeless: impl Fn(u64, i64) -> bool) -> Attempt<Growth> {
        loop {
            let next = self.space.budget.next_look(self.generation())?;
            while self.generation() < next {
                self.tick()?;
            }
            if let Some(growth) = Growth::find(self.space, self)?.filter(|growth| self.spares_wick(growth, wick)) {
                return Ok(growth);
            } else if is_hopeless(self.generation(), self.fronts[self.fronts.len() - 1] - self.fronts[0]) {
                return Err(Halt::Spent);
            }
        }
    }

    /// How far beyond what has burnt the frame keeps the wick.
    fn margin(&self) -> i64 {
        self.step.reach() + 2
    }

    /// Whether nothing is on its way to the wick that has been cut off, before that has burnt.
    fn spares_wick(&self, growth: &Growth, wick: &Orbit) -> bool {
        let unit = union(wick.phases.iter().cloned()).bounds().unwrap_or_default();
        let own = Track::new(&Topology::PLANE, unit, wick.displacement, wick.period());
        let unit = own.after(self.generation() as i64).bounds();
        let slides = |track: &Track| track.drift_of(&own).cross(self.step) == 0;
        let (objects, sources) = growth.tracks(self.space, self.generation());
        let strays = sources.iter().filter(|track| !slides(track));
        let movers: Vec<&Track> = objects.iter().filter(|track| !track.keeps_pace(&own)).chain(strays).collect();

        let [front, rear] = [&self.fronts, &self.rears].map(|cuts| cuts[cuts.len() - 1]);
        [(front, 1)].into_iter().chain(self.is_two_way.then_some((rear, -1))).all(|(cut, way)| {
            let near = self.slab(cut - self.margin(), cut + self.margin());
            let flames = sources.iter().filter(|track| slides(track) && track.bounds().intersection(near).is_some());
            // The first unit that the frame does not hold whole, and the slowest that it may draw back.
            let far_end = [unit.min, unit.max].map(|corner| self.along(corner) * way).into_iter().max().unwrap_or(0);
            let units = (cut * way + self.margin() - far_end).div_euclid(self.step.reach()) + 1;
            let flame = flames.min_by_key(|track| self.along(track.drift_of(&own)) * way).unwrap_or(&own);
            let unburnt = flame.holding(unit.moved(self.step * (way * units)));
            !movers.iter().any(|mover| mover.may_meet_copies(&unburnt, &[self.step * way]))
        })
    }

    pub fn burn(&self, growth: &Growth, endless: &Universe) -> Attempt<Option<Burn>> {
        let advance = |cuts: &[i64]| cuts[cuts.len() - 1] - cuts[cuts.len() - 1 - growth.period as usize];
        let fronts = growth.sources.iter().filter(|source| {
            let along = self.along(source.displacement);
            source.displacement.cross(self.step) == 0
                && ((along > 0 && along == advance(&self.fronts))
                    || (along < 0 && self.is_two_way && along == advance(&self.rears)))
        });
        let Some(front) = fronts.max_by_key(|source| self.along(source.displacement)) else { return Ok(None) };
        let leaves = census::take(self.space, &front.output, 0)?;
        let travelled = front.displacement.map(|n| n * growth.generation as i64 / growth.period as i64);
        let origin = front.cells.bounds().unwrap_or_default().centre() - travelled;
        Ok(Some(Burn {
            period: growth.period,
            displacement: front.displacement,
            leaves,
            origin,
            endless: endless.clone(),
        }))
    }

    /// The generation from which the front has moved as `burn` says.
    pub fn steady_since(&self, burn: &Burn) -> u64 {
        let (period, distance) = (burn.period as usize, self.along(burn.displacement));
        self.fronts
            .windows(period + 1)
            .rposition(|span| span[period] - span[0] != distance)
            .map_or(0, |last| last as u64 + 1)
    }
}

impl Frames for Burning<'_> {
    fn generation(&self) -> u64 {
        self.fronts.len() as u64 - 1
    }

    fn frame(&self) -> &Pattern {
        &self.frame
    }

    fn tick(&mut self) -> Attempt<()> {
        self.space.budget.pass(self.generation() + 1)?;
        self.engine.advance(1)?;
        self.take_frame()
    }

    fn populations(&self) -> &[u64] {
        &self.populations
    }
}

pub(in crate::analysis) fn wick_orbit(space: &Space, wick: &Background) -> Attempt<Option<Orbit>> {
    Orbit::find(
        &space.on(wick.lattice),
        wick.unit.clone(),
        LONGEST_WICK_PERIOD.min(64 * wick.step.unwrap_or_default().reach() as u64),
    )
}

/// Any universe, some generations on.
pub(in crate::analysis) fn after(
    space: &Space,
    resources: &Resources,
    universe: &Universe,
    generations: u64,
) -> Attempt<Universe> {
    let mut engine = resources.start(EngineKind::Cpu, universe)?;
    space.budget.advance(&mut *engine, &(&universe.generation + generations))?;
    Ok(engine.snapshot(Rect::EVERYTHING)?)
}
