//! One step of the cells of a grid.
//!
//! Cells that cannot reach an edge within the step are stepped as on the plane. Otherwise a torus or a cylinder is
//! unrolled into the plane that its copies tile, and the board is cut out again afterwards. Any other grid then goes one
//! generation at a time, with a ring of cells from across its seams.

use foldhash::HashMap;

use super::id::EMPTY;
use super::nodes::Nodes;
use super::square::{LEAST_LEVEL, MOST_WORD_LEVEL, Square};
use super::step::Step;
use super::tiling::Tiling;
use super::watch::{Halt, Watch};
use crate::universe::{Axis, Blend, Edges, Rect, Topology};

/// The longest step on a cylinder is 2 to this power, which leaves its squares within [`MOST_WORD_LEVEL`].
const MOST_CYLINDER_EXPONENT: u32 = MOST_WORD_LEVEL - 5;

pub struct Grid {
    pub topology: Topology,
    tiling: Tiling,
}

impl Grid {
    pub fn new(topology: Topology) -> Self {
        Self { topology, tiling: Tiling::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.tiling.bytes()
    }

    /// Forgets every id.
    pub fn forget(&mut self) {
        self.tiling = Tiling::default();
    }

    fn can_unroll(&self) -> bool {
        matches!(self.topology.edges, Edges::Torus { .. })
    }

    /// The longest step that `cells` can take is 2 to this power.
    pub fn largest_exponent(&self, nodes: &Nodes, cells: Square) -> u32 {
        if self.topology.is_plane() || (self.can_unroll() && self.topology.is_finite()) {
            return u32::MAX;
        }
        if self.can_unroll() {
            return MOST_CYLINDER_EXPONENT;
        }
        nodes.near_bounds(cells).map_or(u32::MAX, |bounds| self.clearance(bounds).max(1).ilog2())
    }

    /// How many cells lie between `bounds` and the nearest edge.
    fn clearance(&self, bounds: Rect) -> i64 {
        let board = self.topology.board();
        let finite_axes = Axis::BOTH.into_iter().filter(|&axis| self.topology.size[axis] > 0);
        let on_axis = |axis: Axis| (bounds.min[axis] - board.min[axis]).min(board.max[axis] - bounds.max[axis]);
        finite_axes.map(on_axis).min().unwrap_or(Rect::FAR)
    }

    /// The cells that copies of a torus's or a cylinder's board put where `place` is.
    pub fn unrolled(
        &mut self,
        nodes: &mut Nodes,
        watch: &mut Watch,
        cells: Square,
        place: Square,
    ) -> Result<Square, Halt> {
        self.tiling.square(nodes, watch, self.topology, cells, place)
    }

    /// `cells` after the step, in the smallest square that holds them. There are no others on the grid.
    pub fn advance(&mut self, step: &mut Step, cells: Square) -> Result<Square, Halt> {
        let next = if self.topology.is_plane() {
            advance_on_plane(step, cells)?
        } else {
            let Some(bounds) = step.nodes.near_bounds(cells) else { return Ok(cells) };
            let is_clear = self.clearance(bounds).checked_ilog2().is_some_and(|most| step.span.exponent <= most);
            if is_clear { advance_on_plane(step, cells)? } else { self.advance_at_edges(step, cells, bounds)? }
        };
        Ok(step.nodes.shrunk(next, EMPTY, LEAST_LEVEL))
    }

    fn advance_at_edges(&mut self, step: &mut Step, cells: Square, bounds: Rect) -> Result<Square, Halt> {
        let reach = if self.topology.is_finite() {
            self.topology.board()
        } else {
            // Each cell that is gained the short way round a shifted cylinder may gain another along it.
            self.topology.reach_of(bounds.grown(2 << step.span.exponent))
        };
        let level = cells.level_around(reach);
        if level > MOST_WORD_LEVEL {
            return Err(Halt::TooFar);
        }
        let next = if self.can_unroll() {
            let place = Square { level: level.max(step.span.exponent + 1) + 1, ..cells };
            let unrolled = self.unrolled(step.nodes, &mut step.watch, cells, place)?;
            step.middle_of(unrolled)?
        } else {
            let ringed = self.with_ring(step.nodes, cells, reach);
            advance_on_plane(step, ringed)?
        };
        let next = step.nodes.resized(next, level);
        Ok(step.nodes.cropped(next, self.topology.board()))
    }

    /// `cells` and those that lie just outside the part `reach` of the board, across its seams.
    fn with_ring(&self, nodes: &mut Nodes, cells: Square, reach: Rect) -> Square {
        if !self.topology.is_glued() {
            return cells;
        }
        let inside = nodes.cropped(cells, self.topology.board().grown(-1));
        let rim = nodes.blend(cells.id, inside.id, cells.level, Blend::Xor, &mut HashMap::default());
        let rim = nodes.export_cells(cells.with_id(rim), Rect::EVERYTHING);
        let ring = self.topology.unfolded(&rim, reach.grown(1));
        let cells = nodes.resized(cells, cells.level.max(cells.level_around(reach.grown(1))));
        let ring = nodes.import_cells(&ring, cells);
        cells.with_id(nodes.blend(cells.id, ring.id, cells.level, Blend::Or, &mut HashMap::default()))
    }
}

fn advance_on_plane(step: &mut Step, cells: Square) -> Result<Square, Halt> {
    // With the cells in the middle quarter each way, they cannot leave the middle half in an eighth of the side.
    let padded = step.nodes.resized(cells, (cells.level + 2).max(step.span.exponent + 3));
    step.middle_of(padded)
}
