//! The fuse meter. Seen only as far as its front, an endless fuse is a puffer, and is measured as one.

use num_integer::Integer;

use super::budget::{Attempt, Halt, if_affordable};
use super::cycle::Cycle;
use super::film::Reel;
use super::growth::Growth;
use super::orbit::{Orbit, common_period, union};
use super::space::Space;
use super::track::Track;
use super::{Burn, Damage, Fate, Identity, Kind, census, wick};
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::census::Countable;
use crate::universe::{Axis, Background, Blend, Pattern, Point, Rect, Topology, Universe};

/// A front must burn for this many periods to make a finite pattern a fuse.
const LEAST_PERIODS: u64 = 4;
/// The longest period of a wick by itself.
const LONGEST_WICK_PERIOD: u64 = 1024;
/// Generations that a front gets to become steady, beyond those that its finite wick would last.
const GRACE: u64 = 4096;

/// Sorting more cells than this into objects would take too long to cancel.
const MOST_CELLS: u128 = 1 << 22;

/// The cells of an endless fuse, with its wick cut off one unit past the furthest cell that has burnt.
struct Burning<'a> {
    space: &'a Space<'a>,
    engine: Box<dyn Engine>,
    step: Point,
    is_two_way: bool,
    frame: Pattern,
    populations: Vec<u64>,
    /// For each generation, how far along the step the wick has burnt.
    fronts: Vec<i64>,
    /// The same for the other way; only a two-way wick has anything there.
    rears: Vec<i64>,
    /// The cells that are live only in the frame, then only in the wick.
    differing: [Pattern; 2],
    /// The first generation in which a two-way wick was whole again.
    healed: Option<u64>,
}

impl<'a> Burning<'a> {
    fn new(space: &'a Space<'a>, resources: &Resources, universe: &Universe, step: Point) -> Attempt<Self> {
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
    fn along(&self, offset: Point) -> i64 {
        offset[Axis::longer(self.step)] * self.step[Axis::longer(self.step)].signum()
    }

    /// The cells that are from `first` to `last` along the wick.
    fn slab(&self, first: i64, last: i64) -> Rect {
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
        self.healed = self.healed.or((live == whole).then_some(self.fronts.len() as u64));
        self.populations.push(self.frame.population() as u64);
        self.fronts.push(front);
        self.rears.push(rear);
        Ok(())
    }

    /// The steady state, unless `is_hopeless` first says so of the generation and the distance burnt.
    fn steady(&mut self, wick: &Orbit, is_hopeless: impl Fn(u64, i64) -> bool) -> Attempt<Growth> {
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

    fn burn(&self, growth: &Growth, endless: &Universe) -> Attempt<Option<Burn>> {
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
    fn steady_since(&self, burn: &Burn) -> u64 {
        let (period, distance) = (burn.period as usize, self.along(burn.displacement));
        self.fronts
            .windows(period + 1)
            .rposition(|span| span[period] - span[0] != distance)
            .map_or(0, |last| last as u64 + 1)
    }
}

impl Reel for Burning<'_> {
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

fn wick_orbit(space: &Space, wick: &Background) -> Attempt<Option<Orbit>> {
    Orbit::find(
        &space.on(wick.lattice),
        wick.unit.clone(),
        LONGEST_WICK_PERIOD.min(64 * wick.step.unwrap_or_default().reach() as u64),
    )
}

/// A universe whose background is a wick.
pub(super) fn identify_endless(space: &Space, resources: &Resources, universe: &Universe) -> Attempt<Identity> {
    let Some((wick, step)) = universe.background.as_ref().and_then(|wick| Some((wick, wick.step?))) else {
        return Err(Halt::Spent);
    };
    let is_undisturbed = universe.cells.is_empty() && wick.gaps.ranges().is_empty();
    let Some(orbit) = wick_orbit(space, wick)? else {
        // A wick that changes by itself is a pattern on a cylinder.
        let identity = super::plane::identify(&space.on(wick.lattice), resources, &wick.unit)?;
        if is_undisturbed {
            return Ok(Identity { wick_step: Some(step), ..identity });
        }
        // What its end or its flaw does can only be told once the rest has settled, to something.
        let lifespan = identity.lifespan.filter(|&lifespan| lifespan > 0 && identity.final_population != Some(0));
        let lifespan = lifespan.ok_or(Halt::Spent)?.next_multiple_of(2);
        let mut later = identify_endless(space, resources, &after(space, resources, universe, lifespan)?)?;
        later.damage.iter_mut().for_each(|damage| damage.generation += lifespan);
        return Ok(Identity { kind: Kind::Unstable, becomes: Some(later.kind), ..later });
    };
    let cycle = Cycle { start: 0, cells: wick.unit.clone(), period: orbit.period(), displacement: orbit.displacement };
    let period = cycle.exact_period(&space.on(wick.lattice)).unwrap_or(cycle.period.into());
    let unburnt = Identity {
        kind: Kind::Wick,
        wick_step: Some(step),
        period: Some(period.into()),
        shift_period: (u128::from(cycle.period) < period).then_some(cycle.period),
        displacement: Some(orbit.displacement).filter(|_| orbit.moves()),
        ..Identity::default()
    };
    let is_at_start = differs_only_at_start(universe, wick, step);
    if is_undisturbed || (is_at_start && has_sound_end(space, resources, universe, &orbit)?) {
        return Ok(unburnt);
    }
    let mut burning = Burning::new(space, resources, universe, step)?;
    let growth = burning.steady(&orbit, |_, _| false)?;
    Ok(match burning.burn(&growth, universe)? {
        Some(burn) => Identity { kind: Kind::Fuse, wick_step: Some(step), burn: Some(burn), ..Identity::default() },
        None => damaged(&burning, &growth, &orbit, is_at_start, unburnt),
    })
}

/// Whether a wick is one-way, and nothing differs from it past its first unit.
fn differs_only_at_start(universe: &Universe, wick: &Background, step: Point) -> bool {
    let ([gap], axis) = (wick.gaps.ranges(), wick.axis()) else { return false };
    let reach = step.reach();
    let start = Rect::slab(axis, gap.start - reach, gap.end + reach);
    wick.gaps.is_endless() && universe.cells.bounds().is_none_or(|bounds| start.encloses(bounds))
}

/// Whether the start of a one-way wick comes back just as the rest of it does.
fn has_sound_end(space: &Space, resources: &Resources, universe: &Universe, orbit: &Orbit) -> Attempt<bool> {
    let (Some(wick), Some(extent)) = (&universe.background, universe.extent()) else { return Ok(false) };
    let Rect { min, max } = extent.grown(2 * orbit.period() as i64);
    let near = Rect::slab(wick.axis(), min[wick.axis()], max[wick.axis()]);
    let later = after(space, resources, universe, orbit.period())?.true_cells(near.moved(orbit.displacement));
    Ok(universe.true_cells(near).moved(orbit.displacement) == later)
}

fn after(space: &Space, resources: &Resources, universe: &Universe, generations: u64) -> Attempt<Universe> {
    let (mut engine, target) = (resources.start(EngineKind::Cpu, universe)?, &universe.generation + generations);
    engine.advance_to(&target, &mut || space.budget.check().is_ok())?;
    if *engine.generation() < target { Err(Halt::Spent) } else { Ok(engine.snapshot(Rect::EVERYTHING)?) }
}

/// What a disturbance does to a wick that it does not light. `is_at_start` if it was only the end of a one-way wick.
fn damaged(burning: &Burning, growth: &Growth, wick: &Orbit, is_at_start: bool, unburnt: Identity) -> Identity {
    // The frame holds some of the wick too, whose own motion only counts if it carries a hole along.
    let (objects, sources) = growth.tracks(burning.space, burning.generation());
    let [extra, missing] = &burning.differing;
    let carried = Track::new(&Topology::PLANE, Rect::default(), wick.displacement, wick.period());
    let tracks = objects.iter().chain(&sources).filter(|track| !extra.crop(track.bounds()).is_empty());
    let tracks: Vec<&Track> =
        tracks.chain(Some(&carried).filter(|_| burning.is_two_way && !missing.is_empty())).collect();
    let speeds = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        .map(|(x, y)| tracks.iter().map(|track| track.speed_to(Point::new(x, y))).fold(0.0, f64::max));
    if let Some(generation) = burning.healed {
        return Identity { damage: Some(Damage { fate: Fate::Heals, generation, speeds }), ..unburnt };
    }
    let stays = speeds == [0.0; 4];
    // A one-way wick with a sound end is as whole as it can be.
    let is_whole =
        stays && is_at_start && burning.fronts.iter().all(|&front| front - burning.fronts[0] < burning.step.reach());
    let fate = if stays { Fate::Stays } else { Fate::Spreads };
    let damage = (!is_whole).then_some(Damage { fate, generation: burning.generation(), speeds });
    let period = common_period(growth.period, growth.rest.iter().chain(growth.outputs()));
    let recurs = stays && (wick.displacement.cross(burning.step) == 0);
    let period = unburnt.period.as_ref().filter(|_| recurs).map(|own| own.lcm(&period.into()));
    Identity { damage, period, shift_period: None, displacement: None, ..unburnt }
}

/// The burn of a finite fuse, measured with its wick made endless. If both ends burn, it is the faster one's.
pub(super) fn of_finite(
    space: &Space,
    resources: &Resources,
    cells: &Pattern,
    lifespan: Option<u64>,
) -> Attempt<Option<Burn>> {
    let Some(stretch) = wick::longest_stretch(cells) else { return Ok(None) };
    let finite = space.universe(cells.clone(), 0);
    let mut burns = Vec::new();
    let is_hopeless = |generation: u64, burnt: i64| match lifespan {
        Some(lifespan) => generation > 2 * lifespan + 128,
        None => generation > GRACE && (burnt > 2 * (stretch.last - stretch.first) || burnt < stretch.step.reach()),
    };
    for (step, start, share) in [(stretch.step, stretch.first, 0.5), (-stretch.step, stretch.last, 1.0)] {
        let endless = finite.with_endless_wick(step, start)?;
        let measure = || of_one_end(&space.on(Topology::PLANE), resources, [&finite, &endless], step, is_hopeless);
        burns.extend(if_affordable(space.budget.with_share(share, measure))?.flatten());
    }
    let speed = |burn: &Burn| burn.displacement.reach() as f64 / burn.period as f64;
    Ok(burns.into_iter().max_by(|a, b| speed(a).total_cmp(&speed(b)).then(a.period.cmp(&b.period))))
}

fn of_one_end(
    space: &Space,
    resources: &Resources,
    [finite, endless]: [&Universe; 2],
    step: Point,
    is_hopeless: impl Fn(u64, i64) -> bool,
) -> Attempt<Option<Burn>> {
    let Some(wick) = endless.background.as_ref().map(|wick| wick_orbit(space, wick)).transpose()?.flatten() else {
        return Ok(None);
    };
    let mut burning = Burning::new(space, resources, endless, step)?;
    let growth = burning.steady(&wick, is_hopeless)?;
    let Some(burn) = burning.burn(&growth, endless)? else { return Ok(None) };

    // The fuel for the last of those periods must be there when it is due, in the pattern as it is.
    let since = burning.steady_since(&burn);
    let due = since + (LEAST_PERIODS - 1) * burn.period;
    let front = burning.fronts[since as usize] + (LEAST_PERIODS - 1) as i64 * burning.along(burn.displacement);
    let fuel = burning.slab(front + 1, front + burning.along(burn.displacement));
    let at_due = |universe: &Universe| after(space, resources, universe, due);
    let (reached, grid) = (at_due(finite)?, finite.topology);
    let has_fuel = at_due(endless)?.true_cells(fuel).blend(&reached.cells, Blend::AndNot).is_empty();
    // No edge may have got in the way.
    let is_free = grid.is_plane()
        || reached.cells == grid.wrap(&at_due(&Universe { topology: Topology::PLANE, ..finite.clone() })?.cells);
    Ok((has_fuel && is_free).then_some(burn))
}
