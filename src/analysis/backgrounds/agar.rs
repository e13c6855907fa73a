//! Identifying an endless agar, and finding the agar beneath a flaw on a torus.

use super::damage;
use crate::analysis::answer::identity::{Damage, Identity, Kind};
use crate::analysis::budget::{Attempt, Budget};
use crate::analysis::sets::{SetAlgebra, population_under, union};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::shifts::{Movable, unrolled};
use crate::engine::Resources;
use crate::universe::{Axis, Background, Cells, Pattern, Point, Rect, Topology, Universe};

/// The largest torus that is searched for an agar beneath its cells, and the longest period of that agar.
const LARGEST_SEARCHED: u128 = 1 << 24;
const LONGEST_PERIOD: u64 = 256;

/// A universe whose background is `agar`, over the whole plane or a vast torus, under any rule. The agar does what its
/// unit does on a small torus, which is `of_unit`.
pub fn identify_endless(
    of_unit: Identity,
    agar: &Background,
    universe: &Universe,
    resources: &Resources,
    budget: &Budget,
) -> Attempt<Identity> {
    let population = |cells: &Cells| population_under(&universe.rule, cells);
    let of_unit = Identity { population: Some(population(&agar.unit)), ..of_unit };
    let mut identity = repeated_over(of_unit, &agar.lattice, &universe.topology);

    if let Some(bounds) = universe.cells.bounds() {
        if universe.topology.is_finite() {
            let with_damage = population(&universe.true_cells(bounds));
            let without = population(&agar.cells(bounds));
            identity.population = identity.population.map(|whole| whole + with_damage - without);
        }
        let on_plane = Universe { topology: Topology::PLANE, ..universe.clone() };
        identity.damage = Some(damage::follow(&on_plane, resources, budget)?);
        identity.lifespan = None;
        identity.final_population = None;
    }
    Ok(identity)
}

/// The answer for an agar that fills a grid, from that for its unit on the torus `lattice`.
fn repeated_over(mut identity: Identity, lattice: &Topology, grid: &Topology) -> Identity {
    let is_periodic = identity.lifespan == Some(0);
    if is_periodic {
        // However little hangs together, it fills the plane.
        identity = Identity { kind: Kind::Agar, class: None, name: None, apgcode: None, census: None, ..identity };
    }
    // On the plane, populations are those of the unit cell, or of the tile that was given if that is not yet periodic.
    let counted_size = match identity.unit_cell {
        _ if grid.is_finite() => grid.size,
        Some(unit_cell) if is_periodic => unit_cell,
        _ => lattice.size,
    };
    let scaled = |count: u128| count * Rect::sized(Point::ZERO, counted_size).area() / lattice.board().area();
    Identity {
        population: identity.population.map(scaled),
        final_population: identity.final_population.map(scaled),
        greatest_population: identity.greatest_population.map(|count| scaled(count.into()) as u64),
        census: if grid.is_finite() { None } else { identity.census },
        ..identity
    }
}

/// If a torus holds an agar with a small flaw, what that flaw would do to the endless agar.
pub fn damage_on_torus(context: &Context, cells: &Pattern) -> Attempt<Option<Damage>> {
    let torus = &context.topology;
    if *torus != Topology::torus(torus.size) || torus.board().area() > LARGEST_SEARCHED || cells.is_empty() {
        return Ok(None);
    }
    let Some(agar) = agar_beneath(torus, cells)? else { return Ok(None) };
    let flawless = agar.cells(torus.board()).plane(0).clone();
    if flawless == *cells || !is_nearly(cells, &flawless) {
        return Ok(None);
    }
    if context.on(agar.lattice).find_orbit(agar.unit.plane(0).clone(), LONGEST_PERIOD)?.is_none() {
        return Ok(None);
    }
    let Some(flaw) = unrolled(torus, &cells.xor(&flawless).cells()) else { return Ok(None) };
    let flaw_on_plane = context.on(Topology::PLANE).universe(flaw.into_iter().collect(), 0);
    let endless = Universe { fill: agar.into(), ..flaw_on_plane };
    damage::follow(&endless, context.resources, context.budget).map(Some)
}

/// Whether the two differ in no more than an eighth of the cells.
fn is_nearly(cells: &Pattern, other: &Pattern) -> bool {
    8 * cells.xor(other).population() <= cells.population()
}

/// The agar that the cells nearly are, if they nearly repeat at least three times each way.
fn agar_beneath(torus: &Topology, cells: &Pattern) -> Attempt<Option<Background>> {
    let repeat_along = |axis: Axis| {
        let side = torus.size[axis];
        let mut divisors = (1..=side / 3).filter(|divisor| side % divisor == 0);
        divisors.find(|&divisor| is_nearly(cells, &cells.shifted(torus, Point::on(axis, divisor, 0))))
    };
    let Some(width) = repeat_along(Axis::X) else { return Ok(None) };
    let Some(height) = repeat_along(Axis::Y) else { return Ok(None) };
    let lattice = Topology::torus(Point::new(width, height));

    // The flaw is in at most one of three units that are far apart, so they vote on each cell.
    let [a, b, c] = [0, 1, 2].map(|third| {
        let corner = torus.board().min + torus.size.map(|side| side * third / 3);
        lattice.wrap(&cells.crop(Rect::sized(corner, lattice.size)))
    });
    let majority = union([a.common(&b), a.common(&c), b.common(&c)]);
    Ok(Some(Background::agar(lattice, &majority.into())?))
}
