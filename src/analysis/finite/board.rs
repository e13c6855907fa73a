//! Identifying what is on a finite board, where everything ends in a cycle.

use super::scattering::{directions_round, objects_of};
use crate::analysis::budget::Attempt;
use crate::analysis::objects::census;
use crate::analysis::objects::settled;
use crate::analysis::stepping::cycle::{Cycle, moves_to_return};
use crate::analysis::stepping::recording::Recording;
use crate::analysis::stepping::space::Space;
use crate::analysis::{Class, Identity, Kind};
use crate::engine::Resources;
use crate::universe::{Pattern, Point};

pub(in crate::analysis) fn identify(space: &Space, resources: &Resources, cells: &Pattern) -> Attempt<Identity> {
    let mut recording = Recording::new(space, resources, cells);
    let cycle = loop {
        recording.look_further()?;
        if let Some(cycle) = Cycle::of(space, &mut recording)? {
            break cycle;
        }
    };
    let period = cycle.exact_period(space).unwrap_or(cycle.period.into());
    let shift_period = (u128::from(cycle.period) < period).then_some(cycle.period);
    let unit_cell = space.topology.is_torus().then(|| {
        let side = |offset| moves_to_return(space, &cycle.cells, offset).unwrap_or(0) as i64;
        Point::new(side(Point::new(1, 0)), side(Point::new(0, 1)))
    });

    let even = cycle.start.next_multiple_of(2);
    let even_cells = recording.at(even)?;
    let objects = space.budget.unless_given_up(|| objects_of(space, &even_cells, &cycle, period))?;
    let (is_bound, objects) = (matches!(objects, Some(None)), objects.flatten());
    let census = match &objects {
        Some(objects) => {
            space.budget.unless_given_up(|| census::take(space, objects, cycle.start as i64 - even as i64))?
        }
        None => None,
    };
    let repeats = unit_cell.is_some_and(|unit| unit.x < space.topology.size.x || unit.y < space.topology.size.y);
    let is_field = space.topology.is_torus() && !cycle.cells.is_empty() && (cycle.start == 0 || is_bound || repeats);
    let steady = match (is_field.then(|| directions_round(space, &even_cells, cycle.period)).flatten(), &objects) {
        (Some(1), _) => Identity { kind: Kind::Wick, ..Identity::default() },
        (Some(directions), _) if directions == 2 || repeats || is_bound => {
            Identity { kind: Kind::Agar, ..Identity::default() }
        }
        (_, Some(objects)) if cycle.start == 0 => settled::describe(space, objects, &cycle.cells)?,
        _ => Identity::default(),
    };
    let ash_class = match &census {
        Some(census) => Class::of_ash(census),
        None if period == 1 => Class::LeavesStillLifes,
        None => Class::LeavesOscillators,
    };
    // A flashing vacuum, ships that pass for ever, or walls that hold things up, make the whole board one thing.
    let steady = match steady.kind {
        Kind::StillLife if period > 1 => {
            Identity { kind: Kind::Oscillator, class: Some(Class::FlipFlop), ..Identity::default() }
        }
        Kind::Unknown if cycle.start == 0 && period == 1 => Identity { kind: Kind::StillLife, ..steady },
        Kind::Unknown if cycle.start == 0 => {
            Identity { kind: Kind::Oscillator, class: Some(Class::Miscellaneous), ..steady }
        }
        _ => steady,
    };
    let population = cycle.cells.population();
    let steady = Identity {
        period: Some(period.into()),
        shift_period,
        displacement: shift_period.map(|_| cycle.displacement),
        is_shift_ambiguous: cycle.is_shift_ambiguous(space),
        unit_cell,
        density: Some(population as f64 / space.topology.board().area() as f64),
        final_population: Some(population),
        census,
        ..steady
    };
    Ok(steady.reached_after(cycle.start, ash_class, recording.greatest_population()))
}
