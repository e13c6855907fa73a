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
    rear: i64,
    /// The first generation in which a two-way wick was whole again.
    healed: Option<u64>,
}

impl<'a> Burning<'a> {
    fn new(space: &'a Space<'a>, resources: &Resources, universe: &Universe, step: Point) -> Attempt<Self> {
        // A short unit is slow to spell out, and that is done for every frame.
        let copies = |wick: &Background| Point::on(wick.axis(), (64 / step.reach()).max(1), 1);
        let background = universe.background.as_ref().map(|wick| wick.enlarged(copies(wick)));
        let engine = resources.start(EngineKind::Cpu, &Universe { background, ..universe.clone() })?;
        let (frame, populations, fronts) = Default::default();
        let is_two_way = universe.background.as_ref().is_some_and(|wick| !wick.gaps.is_endless());
        let mut burning =
            Self { space, engine, step, is_two_way, frame, populations, fronts, rear: Rect::FAR, healed: None };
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
        let (first, last) = (ends[0].min(ends[1]).min(self.rear), ends[0].max(ends[1]));
        let (margin, last_front) = (self.step.reach() + 2, self.fronts.last().copied());
        let whole = wick.undisturbed(self.slab(first - margin, last.max(last_front.unwrap_or(last)) + margin));
        let live = wick.without_gaps(&whole).blend(&universe.cells, Blend::Xor);
        let missing = whole.blend(&live, Blend::AndNot).bounds();
        let burnt = missing.map(|missing| [missing.min, missing.max.map(|n| n - 1)].map(|corner| self.along(corner)));
        let front = burnt.map(|[a, b]| a.max(b)).or(last_front).unwrap_or(first);
        // Before a one-way wick starts there is nothing to cut off.
        self.rear = if self.is_two_way { self.rear.min(burnt.map_or(front, |[a, b]| a.min(b))) } else { first };
        self.frame = union(
            [live.crop(self.slab(self.rear - margin, front + margin)), live.blend(&whole, Blend::AndNot)].into_iter(),
        );
        self.healed = self.healed.or((live == whole).then_some(self.fronts.len() as u64));
        self.populations.push(self.frame.population() as u64);
        self.fronts.push(front);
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

    /// Whether nothing is on its way to the wick that has been cut off, before that has burnt.
    fn spares_wick(&self, growth: &Growth, wick: &Orbit) -> bool {
        let unit = union(wick.phases.iter().cloned()).bounds().unwrap_or_default();
        let elapsed = self.generation() - growth.generation;
        let sources =
            || growth.sources.iter().map(|source| (source.displacement, growth.track_of(self.space, source, elapsed)));
        let ships = growth
            .rest
            .iter()
            .map(|ship| (ship, elapsed))
            .chain(growth.outputs().map(|ship| (ship, elapsed - growth.period)));
        let strays = sources().filter(|(displacement, _)| displacement.cross(self.step) != 0).map(|(_, track)| track);
        let movers: Vec<Track> =
            ships.map(|(ship, age)| ship.track().after(age as i64)).filter(Track::moves).chain(strays).collect();

        let mut cuts =
            [(self.fronts[self.fronts.len() - 1], 1)].into_iter().chain(self.is_two_way.then_some((self.rear, -1)));
        cuts.all(|(cut, way)| {
            let is_flame = |(displacement, track): &(Point, Track)| {
                displacement.cross(self.step) == 0
                    && self.along(*displacement) * way > 0
                    && track.bounds().intersection(self.slab(cut, cut)).is_some()
            };
            let speed = sources().find(is_flame).map_or(Point::ZERO, |(displacement, _)| displacement);
            let units = ((cut - self.along(unit.centre())) * way).div_euclid(self.step.reach()) + 2;
            let unburnt = Track::new(&Topology::PLANE, unit.moved(self.step * (way * units)), speed, growth.period);
            !movers.iter().any(|mover| mover.may_meet_copies(&unburnt, &[self.step * way]))
        })
    }

    fn burn(&self, growth: &Growth, endless: &Universe) -> Attempt<Option<Burn>> {
        let advance = |generations: u64| {
            self.fronts[self.fronts.len() - 1] - self.fronts[self.fronts.len() - 1 - generations as usize]
        };
        let fronts = growth.sources.iter().filter(|source| {
            let along = self.along(source.displacement);
            source.displacement.cross(self.step) == 0
                && ((along > 0 && along == advance(growth.period)) || (along < 0 && self.is_two_way))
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
    if is_undisturbed || (wick.gaps.is_endless() && has_sound_end(space, resources, universe, &orbit)?) {
        return Ok(unburnt);
    }
    let mut burning = Burning::new(space, resources, universe, step)?;
    let growth = burning.steady(&orbit, |_, _| false)?;
    Ok(match burning.burn(&growth, universe)? {
        Some(burn) => Identity { kind: Kind::Fuse, wick_step: Some(step), burn: Some(burn), ..Identity::default() },
        None => damaged(&burning, &growth, unburnt),
    })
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

/// What a disturbance does to a wick that it does not light.
fn damaged(burning: &Burning, growth: &Growth, unburnt: Identity) -> Identity {
    let objects = || growth.rest.iter().chain(growth.outputs());
    let motions = objects().map(|object| (object.orbit.displacement, object.orbit.period()));
    let motions: Vec<(Point, u64)> =
        motions.chain(growth.sources.iter().map(|source| (source.displacement, growth.period))).collect();
    let speeds = [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(x, y)| {
        motions.iter().map(|&(step, period)| (step.x * x + step.y * y) as f64 / period as f64).fold(0.0, f64::max)
    });
    if let Some(generation) = burning.healed {
        return Identity { damage: Some(Damage { fate: Fate::Heals, generation, speeds }), ..unburnt };
    }
    let stays = speeds == [0.0; 4];
    // A one-way wick with a sound end is as whole as it can be.
    let is_whole = stays
        && !burning.is_two_way
        && burning.fronts.iter().all(|&front| front - burning.fronts[0] < burning.step.reach());
    let fate = if stays { Fate::Stays } else { Fate::Spreads };
    let damage = (!is_whole).then_some(Damage { fate, generation: burning.generation(), speeds });
    let period = common_period(growth.period, objects());
    let period = unburnt.period.as_ref().filter(|_| stays).map(|own| own.lcm(&period.into()));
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
