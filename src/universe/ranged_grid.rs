//! The grids and backgrounds that a ranged rule can run on.

use super::{Edges, Point, Topology, Universe};
use crate::error::{Result, bad_input};

pub(super) fn check(universe: &Universe) -> Result<()> {
    let Universe { rule, topology, .. } = universe;
    if rule.ranged().is_none() {
        return Ok(());
    }
    if !matches!(topology.edges, Edges::Dead | Edges::Torus { .. }) {
        return Err(bad_input!(
            "a Larger than Life rule runs on a plane or a torus, not on the twisted grid {topology}"
        ));
    }
    if !rule.is_triangular() {
        return Ok(());
    }
    if !joins_triangles(topology) {
        return Err(bad_input!("a triangular rule's cells do not meet across the seams of {topology}: use even sides"));
    }
    let Some(lattice) = universe.background().map(|background| background.lattice) else { return Ok(()) };
    if !joins_triangles(&lattice) || (lattice.anchor() - topology.anchor()).is_odd() {
        return Err(bad_input!(
            "a triangular rule's cells would point different ways in this background's unit ({lattice}) and on the \
             grid: give the unit, and any board, sides or a step that are multiples of 4"
        ));
    }
    Ok(())
}

/// Whether a triangle points the same way in every copy of the board.
fn joins_triangles(topology: &Topology) -> bool {
    let Edges::Torus { shift } = topology.edges else { return true };
    let laps = [Point::new(topology.size.x, shift.y), Point::new(shift.x, topology.size.y)];
    !laps.iter().any(|lap| lap.is_odd())
}
