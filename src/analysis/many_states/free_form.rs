//! A cycle as a still life, an oscillator or a ship of the plane.
//!
//! On a board, cells that come back moved need not be travelling: they may be oscillators that take turns. So the
//! cells are lifted off the board and run on the plane. If they live just the same there, the plane says what they are.

use super::apgcode::Speller;
use super::runner::Runner;
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::shifts::unrolled;
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::{Cells, Point, Topology};

/// The most cells that are lifted off a board.
const MOST_LIFTED: u128 = 1 << 22;

pub struct FreeForm {
    /// Its first phase, in one piece.
    pub cells: Cells,
    /// In its period on the plane.
    pub displacement: Point,
    pub apgcode: String,
}

impl FreeForm {
    /// `None` if the cycle needs its board.
    pub fn of(runner: &Runner, cycle: &Cycle<Cells>) -> Attempt<Option<Self>> {
        let topology = runner.topology();
        let Some(cells) = lifted(topology, &cycle.cells) else { return Ok(None) };
        // Triangles are counted from a board's corner, and from the plane's origin.
        let corner = topology.anchor();
        let cells = cells.moved(-corner);
        let plane = runner.for_plane();
        let mut speller = Speller::new(runner.rule());
        let mut on_plane = cells.clone();
        let mut on_board = cycle.cells.clone();
        // The period and the displacement on the plane. A twisted board may take many of those to come back.
        let mut motion = None;
        for elapsed in 1..=cycle.period {
            runner.budget().check()?;
            let generation = cycle.start + elapsed - 1;
            // Under a B0 rule a code is read as an even generation.
            let is_readable = !runner.rule().alternates() || !runner.is_odd(generation);
            if motion.is_none() && is_readable {
                speller.add_phase(&on_plane);
            }

            on_plane = plane.next(&on_plane, generation)?;
            if !topology.is_plane() {
                on_board = runner.next(&on_board, generation)?;
                if topology.wrap(&on_plane.moved(corner)) != on_board {
                    return Ok(None);
                }
            }
            if motion.is_none()
                && let Some(displacement) = plane.recurrences().displacement(&cells, &on_plane, elapsed)
            {
                motion = Some((elapsed, displacement));
            }
        }
        let Some((period, displacement)) = motion else { return Ok(None) };
        let apgcode = speller.finish(displacement, period, cells.population());
        Ok(Some(Self { cells, displacement, apgcode }))
    }
}

/// The cells in one piece on the plane, if the board can be cut open between them.
fn lifted(topology: &Topology, cells: &Cells) -> Option<Cells> {
    if !topology.is_glued() || cells.is_empty() {
        return Some(cells.clone());
    }
    if cells.population() > MOST_LIFTED {
        return None;
    }
    let places = unrolled(topology, &cells.occupied().cells())?;
    places.into_iter().map(|place| Some((place, cells.state_at(topology.fold(place)?)))).collect()
}
