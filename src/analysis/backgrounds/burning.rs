//! Watching an endless wick that has been lit or disturbed.
//!
//! Cut the wick off just past the furthest cell that has burnt, and what is left is a finite pattern. If the fuse
//! burns steadily, that pattern is a puffer: its front moves on, and leaves ash behind. So the proof for puffers
//! serves, with one addition: nothing may be on its way to the part of the wick that was cut off.

use crate::analysis::answer::identity::Burn;
use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::growing::growth::{Growth, Source};
use crate::analysis::growing::search::find_growth;
use crate::analysis::objects::census;
use crate::analysis::objects::trajectory::Trajectory;
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::recording::Frames;
use crate::engine::{Engine, EngineKind};
use crate::universe::{Axis, Background, Pattern, Point, Rect, Universe};

/// The longest period of a wick by itself.
const LONGEST_WICK_PERIOD: u64 = 1024;
/// Sorting more cells than this into objects would take too long to cancel.
const MOST_CELLS: u128 = 1 << 22;

/// What a whole wick does by itself, if it soon comes back.
pub fn wick_orbit(context: &Context, wick: &Background) -> Attempt<Option<Orbit>> {
    let limit = LONGEST_WICK_PERIOD.min(64 * wick.step().unwrap_or_default().reach() as u64);
    context.on(wick.lattice).find_orbit(wick.unit.plane(0).clone(), limit)
}

/// One way along a wick. A *position* is a coordinate on the wick's longer axis, negated if need be to grow that way.
#[derive(Clone, Copy)]
pub struct Way {
    /// The offset from each unit to the next.
    pub step: Point,
}

/// The positions from `first` to `last`, both included.
#[derive(Clone, Copy)]
struct Span {
    first: i64,
    last: i64,
}

impl Way {
    fn reversed(self) -> Self {
        Self { step: -self.step }
    }

    /// A cell's position, or how far an offset goes.
    pub fn along(self, offset: Point) -> i64 {
        let axis = Axis::longer(self.step);
        offset[axis] * self.step[axis].signum()
    }

    /// The cells whose positions are from `first` to `last`.
    pub fn slab(self, first: i64, last: i64) -> Rect {
        let axis = Axis::longer(self.step);
        if self.step[axis] > 0 { Rect::slab(axis, first, last + 1) } else { Rect::slab(axis, -last, 1 - first) }
    }

    fn span_between(self, corner: Point, opposite: Point) -> Span {
        let [a, b] = [corner, opposite].map(|cell| self.along(cell));
        Span { first: a.min(b), last: a.max(b) }
    }
}

/// The generations of an endless wick, each cut off a little past what has burnt.
pub struct BurningWick<'a> {
    context: &'a Context<'a>,
    engine: Box<dyn Engine>,
    pub way: Way,
    /// Whether the wick is endless both ways, so that it may burn backward too.
    pub is_two_way: bool,
    frame: Pattern,
    populations: Vec<u64>,
    /// For each generation, the positions between which the wick has burnt: its rear and its front. The rear of a
    /// one-way wick is just the position of its first cell.
    burnt: Vec<Span>,
    /// The live cells that the whole wick would not have.
    pub extra: Pattern,
    /// The cells of the whole wick that are dead.
    pub missing: Pattern,
    /// The generation since which the wick has been whole. A one-way wick is whole if it has nothing but a start.
    pub healed_since: Option<u64>,
}

impl<'a> BurningWick<'a> {
    /// For a `universe` whose background is `wick`.
    pub fn new(context: &'a Context<'a>, universe: &Universe, wick: &Background, step: Point) -> Attempt<Self> {
        // A short unit is slow to spell out, and that is done for every frame.
        let copies = Point::on(wick.axis(), (64 / step.reach()).max(1), 1);
        let universe = Universe { fill: wick.enlarged(copies).into(), ..universe.clone() };
        let mut burning = Self {
            context,
            engine: context.resources.start(EngineKind::Cpu, &universe)?,
            way: Way { step },
            is_two_way: !wick.gaps().is_endless(),
            frame: Pattern::default(),
            populations: Vec::new(),
            burnt: Vec::new(),
            extra: Pattern::default(),
            missing: Pattern::default(),
            healed_since: None,
        };
        burning.take_frame()?;
        Ok(burning)
    }

    /// The position of the furthest cell that is missing from the wick in a generation.
    pub fn front_at(&self, generation: u64) -> i64 {
        self.burnt[generation as usize].last
    }

    fn rear_at(&self, generation: u64) -> i64 {
        self.burnt[generation as usize].first
    }

    /// How far beyond what has burnt the frame keeps the wick: one unit, and the cells that can affect it.
    fn margin(&self) -> i64 {
        self.way.step.reach() + 2
    }

    fn slab_with_margin(&self, span: Span) -> Rect {
        self.way.slab(span.first - self.margin(), span.last + self.margin())
    }

    /// Reads the engine's generation, and records how far it has burnt.
    fn take_frame(&mut self) -> Attempt<()> {
        let universe = self.engine.snapshot(Rect::EVERYTHING)?;
        let Some(wick) = universe.background() else { unreachable!("an engine keeps its background") };
        let previous = self.burnt.last().copied();

        // Spell out the wick wherever anything differs from it, or has done.
        let extent = Rect::around(universe.cells.bounds().into_iter().chain(wick.cut_bounds())).unwrap_or_default();
        let mut disturbed = self.way.span_between(extent.min, extent.max);
        if let Some(previous) = previous {
            disturbed = Span { first: disturbed.first.min(previous.first), last: disturbed.last.max(previous.last) };
        }
        let whole = wick.undisturbed(self.slab_with_margin(disturbed));
        let live = wick.without_gaps(&whole).xor(&universe.cells);
        let [whole, live] = [&whole, &live].map(|cells| cells.plane(0));
        self.extra = live.without(whole);
        self.missing = whole.without(live);

        let burnt = self.burnt_now(previous, disturbed);
        self.frame = live.crop(self.slab_with_margin(burnt)).with(&self.extra);
        if self.frame.population() > MOST_CELLS {
            return Err(Halt::GaveUp);
        }
        if self.is_whole(live, whole) {
            self.healed_since.get_or_insert(self.burnt.len() as u64);
        } else {
            self.healed_since = None;
        }
        self.populations.push(self.frame.population() as u64);
        self.burnt.push(burnt);
        Ok(())
    }

    /// The rear and the front, from the cells that are missing. If none are, the front stays where it was.
    fn burnt_now(&self, previous: Option<Span>, disturbed: Span) -> Span {
        let missing = self.missing.bounds().map(|bounds| self.way.span_between(bounds.min, bounds.max.map(|n| n - 1)));
        let front = missing.or(previous).map_or(disturbed.first, |span| span.last);
        if !self.is_two_way {
            // Before a one-way wick starts there is nothing to cut off.
            return Span { first: disturbed.first, last: front };
        }
        let rear = missing.map_or(front, |missing| missing.first);
        Span { first: previous.map_or(rear, |previous| rear.min(previous.first)), last: front }
    }

    /// Whether the `live` cells are the `whole` wick, as far as that has been spelt out.
    fn is_whole(&self, live: &Pattern, whole: &Pattern) -> bool {
        if !self.extra.is_empty() {
            return false;
        }
        if self.is_two_way {
            return self.missing.is_empty();
        }
        // A one-way wick may start anywhere, so long as each live cell has its copy one step further on.
        live.includes(&live.moved(self.way.step).common(whole))
    }

    /// Runs until the frames are proved to grow steadily, or to have settled. It gives up once `is_hopeless` says so.
    pub fn run_until_steady(&mut self, wick: &Orbit, is_hopeless: impl Fn(&Self) -> bool) -> Attempt<Growth> {
        loop {
            let next = self.context.budget.next_look(self.generation())?;
            while self.generation() < next {
                self.step()?;
            }
            if let Some(growth) = find_growth(self.context, self)?
                && self.spares_cut_off_wick(&growth, wick)
            {
                return Ok(growth);
            }
            if is_hopeless(self) {
                return Err(Halt::GaveUp);
            }
        }
    }

    /// Whether nothing will reach a part of the wick that has been cut off, before that part has burnt.
    fn spares_cut_off_wick(&self, growth: &Growth, wick: &Orbit) -> bool {
        let now = self.generation();
        let unit_bounds = wick.all_phases_at_once().bounds().unwrap_or_default();
        // The wick itself may move, as a line of ships does.
        let unit = Trajectory::on_plane(unit_bounds, wick.displacement, wick.period()).after(now as i64);
        let trajectories = growth.trajectories(self.context, now);
        let follows_wick = |source: &&Trajectory| source.drift_of(&unit).cross(self.way.step) == 0;
        let (flames, stray_sources): (Vec<&Trajectory>, Vec<&Trajectory>) =
            trajectories.sources.iter().partition(follows_wick);
        let moving_objects = trajectories.objects().filter(|object| !object.keeps_pace(&unit));
        let threats: Vec<&Trajectory> = moving_objects.chain(stray_sources).collect();

        let spares_beyond = |cut: i64, outward: Way| {
            // The first unit that the frame does not hold whole.
            let unit_end = outward.span_between(unit.bounds().min, unit.bounds().max).last;
            let units_held = (cut + self.margin() - unit_end).div_euclid(outward.step.reach());
            let first_cut_off = unit.bounds().moved(outward.step * (units_held + 1));
            // The start of the unburnt wick draws back at least as fast as the slowest flame at the cut.
            let near_cut = outward.slab(cut - self.margin(), cut + self.margin());
            let flames_at_cut = flames.iter().copied().filter(|flame| flame.overlaps(near_cut));
            let slowest = flames_at_cut.min_by_key(|flame| outward.along(flame.drift_of(&unit))).unwrap_or(&unit);
            let unburnt = slowest.holding(first_cut_off);
            !threats.iter().any(|threat| threat.may_meet_copies(&unburnt, &[outward.step]))
        };
        spares_beyond(self.front_at(now), self.way)
            && (!self.is_two_way || spares_beyond(-self.rear_at(now), self.way.reversed()))
    }

    /// The burn, if one of the sources of a proved `growth` is a flame that keeps up with the front or the rear.
    pub fn burn(&self, growth: &Growth, endless: &Universe) -> Attempt<Option<Burn>> {
        let now = self.generation();
        let before = now - growth.period;
        let is_flame = |source: &&Source| {
            let advance = self.way.along(source.displacement);
            let is_at_front = advance > 0 && advance == self.front_at(now) - self.front_at(before);
            let is_at_rear = advance < 0 && self.is_two_way && advance == self.rear_at(now) - self.rear_at(before);
            source.displacement.cross(self.way.step) == 0 && (is_at_front || is_at_rear)
        };
        let flames = growth.sources.iter().filter(is_flame);
        let Some(flame) = flames.max_by_key(|flame| self.way.along(flame.displacement)) else { return Ok(None) };
        let travelled = flame.displacement.map(|n| n * growth.generation as i64 / growth.period as i64);
        Ok(Some(Burn {
            period: growth.period,
            displacement: flame.displacement,
            leaves: census::take(self.context, &flame.output, 0)?,
            origin: flame.cells.bounds().unwrap_or_default().centre() - travelled,
            endless: endless.clone(),
        }))
    }

    /// The generation from which the front has moved as `burn` says.
    pub fn steady_since(&self, burn: &Burn) -> u64 {
        let period = burn.period as usize;
        let advance = self.way.along(burn.displacement);
        let is_unsteady = |spans: &[Span]| spans[period].last - spans[0].last != advance;
        match self.burnt.windows(period + 1).rposition(is_unsteady) {
            Some(last_unsteady) => last_unsteady as u64 + 1,
            None => 0,
        }
    }
}

impl Frames for BurningWick<'_> {
    fn generation(&self) -> u64 {
        self.burnt.len() as u64 - 1
    }

    fn frame(&self) -> &Pattern {
        &self.frame
    }

    fn step(&mut self) -> Attempt<()> {
        self.context.budget.reach(self.generation() + 1)?;
        self.engine.advance(1)?;
        self.take_frame()
    }

    fn populations(&self) -> &[u64] {
        &self.populations
    }
}
