//! Identifying what is on a finite board, where everything ends in a cycle.
//!
//! The board is run until it comes back, which gives the lifespan and the period. What is left is to say what the
//! cycle is: separate objects that would live as well on the plane, or a wick or an agar that needs the torus.

use super::scattering::{Contents, contents_of};
use super::wrapping::{wick_or_agar, wrapping_of};
use crate::analysis::answer::identity::{Identity, Kind};
use crate::analysis::budget::{Attempt, unless_given_up};
use crate::analysis::objects::classes::Class;
use crate::analysis::objects::{census, settled};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::recording::Recording;
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::Pattern;

pub fn identify(context: &Context, cells: &Pattern) -> Attempt<Identity> {
    let topology = &context.topology;
    let mut recording = Recording::new(context, cells);
    let cycle = recording.run_to_cycle()?;
    let period = cycle.exact_period(topology).unwrap_or(cycle.period.into());

    let even = cycle.start.next_multiple_of(2);
    let even_cells = recording.at(even)?;
    let contents = unless_given_up(contents_of(context, &even_cells, &cycle, period))?;
    let objects = contents.as_ref().and_then(Contents::objects);
    let census = match objects {
        Some(objects) => unless_given_up(census::take(context, objects, cycle.start as i64 - even as i64))?,
        None => None,
    };

    let needs_board = matches!(contents, Some(Contents::BoundToBoard));
    let wrapping = || wrapping_of(context, &even_cells, 0, cycle.period);
    let mut steady = match (wick_or_agar(&context.recurrences(), &cycle, needs_board, wrapping)?, objects) {
        (Some(kind), _) => Identity::of_kind(kind),
        (None, Some(objects)) if cycle.start == 0 => settled::describe(context, objects, &cycle.cells)?,
        _ => Identity::default(),
    };
    if steady.kind == Kind::StillLife && period > 1 {
        // Only the vacuum flashes.
        steady = Identity { class: Some(Class::FlipFlop), ..Identity::of_kind(Kind::Oscillator) };
    } else if steady.kind == Kind::Unknown && cycle.start == 0 {
        // Ships that pass for ever, or walls that hold things up, make the whole board one thing.
        steady.kind = if period == 1 { Kind::StillLife } else { Kind::Oscillator };
        steady.class = (period > 1).then_some(Class::Miscellaneous);
    }

    let ash_class = match &census {
        Some(census) => Class::of_ash(census),
        None if period == 1 => Class::LeavesStillLifes,
        None => Class::LeavesOscillators,
    };
    let population = cycle.cells.population();
    let steady = Identity {
        unit_cell: cycle.unit_cell(&context.recurrences()),
        density: Some(population as f64 / topology.board().area() as f64),
        final_population: Some(population),
        census,
        ..steady.with_periods(&cycle, period, &context.recurrences())
    };
    Ok(steady.reached_after(cycle.start, ash_class, recording.greatest_population()))
}
