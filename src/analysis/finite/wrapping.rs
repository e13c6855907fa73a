//! Whether a cycle on a torus hangs together all the way round, as a wick or an agar does.

use foldhash::HashMap;

use crate::analysis::answer::identity::Kind;
use crate::analysis::budget::Attempt;
use crate::analysis::sets::{SetAlgebra, cells_around};
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::shifts::{Movable, Recurrences, shortest};
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::{Pattern, Point, Rect, Topology};

/// The most cells that a flood looks at: those near each of four million, under a rule of range 1.
const MOST_LOOKUPS: u128 = 25 << 22;
/// Generations that show whether moving cells hang together round the board, but too few for a ship to go round.
const GLIMPSE: u64 = 8;

/// In how many directions cells hang together all the way round a torus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapping {
    NoWay,
    OneWay,
    BothWays,
}

/// Whether a cycle is a wick or an agar. `needs_board` if some part of it is known not to live on the plane.
pub fn wick_or_agar(
    recurrences: &Recurrences,
    cycle: &Cycle<impl Movable>,
    needs_board: bool,
    wrapping: impl FnOnce() -> Attempt<Option<Wrapping>>,
) -> Attempt<Option<Kind>> {
    let Some(unit_cell) = cycle.unit_cell(recurrences) else { return Ok(None) };
    let size = recurrences.topology.size;
    let repeats = unit_cell.x < size.x || unit_cell.y < size.y;
    // The ash of a soup may reach round a small torus by chance, and is still only ash.
    let is_mere_ash = cycle.start > 0 && !needs_board && !repeats;
    if cycle.cells.count() == 0 || is_mere_ash {
        return Ok(None);
    }
    Ok(match wrapping()? {
        Some(Wrapping::OneWay) => Some(Kind::Wick),
        Some(Wrapping::BothWays) => Some(Kind::Agar),
        Some(Wrapping::NoWay) if repeats || needs_board => Some(Kind::Agar),
        _ => None,
    })
}

/// How the first few generations of a cycle, laid over each other, wrap round a torus; `None` if they are too many.
/// `cells` are those of `generation`.
pub fn wrapping_of<S: Simulation>(
    simulation: &S,
    cells: &S::Cells,
    generation: u64,
    period: u64,
) -> Attempt<Option<Wrapping>> {
    let mut frame = cells.clone();
    let mut envelope = cells.occupied();
    for elapsed in 0..period.clamp(2, GLIMPSE) - 1 {
        frame = simulation.next(&frame, generation + elapsed)?;
        envelope = envelope.with(&frame.occupied());
    }
    let recurrences = simulation.recurrences();
    // Cells this close may affect the same cell.
    let near_distance = 2 * recurrences.light_speed as i64;
    if envelope.population() * Rect::square(Point::ZERO, 1).grown(near_distance).area() > MOST_LOOKUPS {
        return Ok(None);
    }
    Ok(Some(wrapping_of_envelope(&recurrences.topology, &envelope, near_distance)))
}

/// A flood fill from cell to near cell, which walks on the plane that the torus tiles. If it comes to one cell of the
/// torus at two places on the plane, it has been round. Two such laps that are not parallel go round both ways.
fn wrapping_of_envelope(torus: &Topology, envelope: &Pattern, near_distance: i64) -> Wrapping {
    let cells = envelope.cells();
    // For each live cell of the torus, where on the plane it was first reached, once it has been.
    let mut reached_at: HashMap<Point, Option<Point>> = cells.iter().map(|&cell| (cell, None)).collect();
    let mut first_lap: Option<Point> = None;
    for start in cells {
        if reached_at[&start].is_some() {
            continue;
        }
        reached_at.insert(start, Some(start));
        let mut to_visit = vec![start];
        while let Some(place) = to_visit.pop() {
            for near in cells_around(place, near_distance) {
                let Some(reached) = reached_at.get_mut(&shortest(torus, near)) else { continue };
                let Some(first) = *reached else {
                    *reached = Some(near);
                    to_visit.push(near);
                    continue;
                };
                let lap = near - first;
                if lap != Point::ZERO && first_lap.get_or_insert(lap).cross(lap) != 0 {
                    return Wrapping::BothWays;
                }
            }
        }
    }
    if first_lap.is_some() { Wrapping::OneWay } else { Wrapping::NoWay }
}
