//! Endless agars, and what a disturbance does to one.

use crate::analysis::budget::{Attempt, if_affordable};
use crate::analysis::finite::board;
use crate::analysis::objects::orbit::{Orbit, union};
use crate::analysis::stepping::space::Space;
use crate::analysis::{Damage, Fate, Identity, Kind};
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Axis, Background, Blend, Pattern, Point, Rect, Topology, Universe};

/// Damage that neither heals nor recurs is followed until it is this old, or half this wide.
const HORIZON: u64 = 4096;
/// Damage of up to this many cells is watched for a while at each look, to see if it recurs.
const SMALL: u128 = 4096;
const LONGEST_WATCH: u64 = 128;
/// The largest torus that is searched for an agar beneath its cells, and the longest period of that agar.
const LARGEST_SEARCHED: u128 = 1 << 24;
const LONGEST_PERIOD: u64 = 256;

/// A universe whose background is `agar`, over the whole plane or a vast torus.
pub(in crate::analysis) fn identify_endless(
    space: &Space,
    resources: &Resources,
    agar: &Background,
    universe: &Universe,
) -> Attempt<Identity> {
    let (toggled, board) = (&universe.cells, universe.topology.board());
    let mut identity = board::identify(&space.on(agar.lattice), resources, &agar.unit)?;
    if identity.lifespan == Some(0) {
        // However little hangs together, it fills the plane.
        identity = Identity { kind: Kind::Agar, class: None, name: None, apgcode: None, census: None, ..identity };
    }
    // On the plane, populations are those of the unit cell, or of the tile that was given if that is not yet periodic.
    let is_finite = universe.topology.is_finite();
    let unit_cell = identity.unit_cell.filter(|_| identity.lifespan == Some(0)).unwrap_or(agar.lattice.size);
    let area = if is_finite { board } else { Rect::sized(Point::ZERO, unit_cell) }.area();
    let scaled = |count: u128| count * area / agar.lattice.board().area();
    let lost = toggled.bounds().filter(|_| is_finite).map(|bounds| agar.cells(bounds).common(toggled).population());
    identity.population =
        Some(scaled(agar.unit.population()) + lost.map_or(0, |_| toggled.population()) - 2 * lost.unwrap_or(0));
    identity.final_population = identity.final_population.map(scaled);
    identity.greatest_population = identity.greatest_population.map(|count| scaled(count.into()) as u64);
    identity.census.take_if(|_| is_finite);
    if !toggled.is_empty() {
        identity.damage = Some(follow(space, resources, agar, toggled)?);
        (identity.lifespan, identity.final_population) = (None, None);
    }
    Ok(identity)
}

/// If a torus holds an agar with a small flaw, what that flaw would do to the endless agar.
pub(in crate::analysis) fn on_torus(space: &Space, resources: &Resources, cells: &Pattern) -> Attempt<Option<Damage>> {
    let (size, board) = (space.topology.size, space.topology.board());
    if space.topology != Topology::torus(size) || board.area() > LARGEST_SEARCHED || cells.is_empty() {
        return Ok(None);
    }
    let is_near = |other: &Pattern| 8 * cells.blend(other, Blend::Xor).population() <= cells.population();
    let repeat = |axis: Axis| {
        let mut divisors = (1..=size[axis] / 3).filter(|divisor| size[axis] % divisor == 0);
        divisors.find(|&divisor| is_near(&space.moved(cells, Point::on(axis, divisor, 0))))
    };
    let Some(unit) = repeat(Axis::X).and_then(|width| Some(Point::new(width, repeat(Axis::Y)?))) else {
        return Ok(None);
    };
    // The flaw is in at most one of three units that are far apart.
    let lattice = Topology::torus(unit);
    let [a, b, c] = [0, 1, 2]
        .map(|third| lattice.wrap(&cells.crop(Rect::sized(board.min + size.map(|side| side * third / 3), unit))));
    let agar = Background::agar(lattice, &union([a.common(&b), a.common(&c), b.common(&c)].into_iter()))?;
    let whole = agar.cells(board);
    if whole == *cells
        || !is_near(&whole)
        || Orbit::find(&space.on(lattice), agar.unit.clone(), LONGEST_PERIOD)?.is_none()
    {
        return Ok(None);
    }
    let flaw = space.unrolled(&cells.blend(&whole, Blend::Xor).cells());
    flaw.map(|flaw| follow(space, resources, &agar, &flaw.into_iter().collect())).transpose()
}

fn follow(space: &Space, resources: &Resources, agar: &Background, toggled: &Pattern) -> Attempt<Damage> {
    let start = Universe { background: Some(agar.clone()), ..space.on(Topology::PLANE).universe(toggled.clone(), 0) };
    let mut engine = resources.start(EngineKind::Auto, &start)?;
    let (mut earlier, mut generation) = (start.clone(), 0);
    // What is known so far, should the budget run out.
    let mut damage = Damage { fate: Fate::Unknown, generation, speeds: [0.0; 4] };
    loop {
        let (then, next) = (generation, (2 * generation).max(2));
        let reached = space.budget.pass(next).and_then(|()| space.advance(&mut *engine, next));
        if then > 0 && if_affordable(reached.clone())?.is_none() {
            return Ok(damage);
        }
        reached?;
        let now = engine.snapshot(Rect::EVERYTHING)?;
        let (Some(old), Some(new)) = (earlier.cells.bounds(), now.cells.bounds()) else {
            let mut replay = resources.start(EngineKind::Cpu, &earlier)?;
            let healed = first_step_where(space, &mut *replay, next - then, |_, universe| universe.cells.is_empty())?;
            return Ok(Damage {
                fate: Fate::Heals,
                generation: then + healed.unwrap_or(next - then),
                speeds: [0.0; 4],
            });
        };
        generation = next;
        let gains = [old.min.x - new.min.x, new.max.x - old.max.x, old.min.y - new.min.y, new.max.y - old.max.y];
        damage =
            Damage { fate: Fate::Unknown, generation, speeds: gains.map(|gain| gain as f64 / (next - then) as f64) };
        let watch = || {
            let is_small = now.cells.population() <= SMALL;
            if is_small { recurrence(space, resources, &now, next.min(LONGEST_WATCH)) } else { Ok(None) }
        };
        let Some(recurrence) = if_affordable(watch())? else { return Ok(damage) };
        if let Some((period, moved)) = recurrence {
            let speeds = [-moved.x, moved.x, -moved.y, moved.y].map(|cells| cells as f64 / period as f64);
            return Ok(Damage { fate: Fate::Stays, generation, speeds });
        } else if generation >= HORIZON
            || 2 * (new.size() - toggled.bounds().unwrap_or(new).size()).reach() as u64 >= HORIZON
        {
            let fate = if new.size().reach() > old.size().reach() { Fate::Spreads } else { Fate::Lingers };
            return Ok(Damage { fate, ..damage });
        }
        earlier = now;
    }
}

/// The period and the displacement with which the damage and the agar come back together, if they soon do.
fn recurrence(space: &Space, resources: &Resources, now: &Universe, within: u64) -> Attempt<Option<(u64, Point)>> {
    let (plane, mut moved) = (space.on(Topology::PLANE), Point::ZERO);
    let is_back = |step: u64, later: &Universe| {
        let Some(offset) = plane.recurrence(&now.cells, &later.cells, step) else { return false };
        moved = offset;
        now.background
            .iter()
            .zip(&later.background)
            .all(|(old, new)| old.lattice.wrap(&old.unit.moved(offset)) == new.unit)
    };
    let period = first_step_where(space, &mut *resources.start(EngineKind::Cpu, now)?, within, is_back)?;
    Ok(period.map(|period| (period, moved)))
}

fn first_step_where(
    space: &Space,
    engine: &mut dyn Engine,
    most: u64,
    mut holds: impl FnMut(u64, &Universe) -> bool,
) -> Attempt<Option<u64>> {
    for step in 1..=most {
        space.budget.check()?;
        engine.advance(1)?;
        if holds(step, &engine.snapshot(Rect::EVERYTHING)?) {
            return Ok(Some(step));
        }
    }
    Ok(None)
}
