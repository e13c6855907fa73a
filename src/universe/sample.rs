//! Finite stand-ins for an endless background, for programs that have none.

use super::census::Countable;
use super::{Background, Cells, Fill, Rect, Universe};

/// A good length of wick has at least this many units, and is at least this many cells long.
const LEAST_UNITS: i64 = 8;
const LEAST_LENGTH: i64 = 256;
/// One unit is enough of a wick whose unit has more 64 x 64 squares than this.
const LARGE_UNIT: u128 = 1 << 12;

impl Universe {
    fn wick(&self) -> Option<&Background> {
        self.fill.background().filter(|background| background.is_wick())
    }

    /// What another program should be given for an endless universe: an undisturbed agar's unit on its torus, or a
    /// wick's true cells as far as a good length past its ends and its damage. `None` for any other universe.
    pub fn background_sample(&self) -> Option<Self> {
        let Some(wick) = self.wick() else { return self.as_torus() };
        let axis = wick.axis();
        let disturbed = self.extent().map(|extent| Rect::slab(axis, extent.min[axis], extent.max[axis]));
        let cells = self.true_cells(disturbed.unwrap_or_default()).overlaid(&self.unburnt_wick());
        Some(Self { fill: Fill::Vacuum, ..self.with_cells(cells) })
    }

    /// The torus that an undisturbed endless agar repeats.
    pub(crate) fn as_torus(&self) -> Option<Self> {
        let is_undisturbed_agar = self.wick().is_none() && self.topology.is_plane() && self.cells.is_empty();
        self.unit_universe().filter(|_| is_undisturbed_agar)
    }

    /// A good length of the wick on each side of its ends and its damage. Nothing if there is no wick.
    pub(crate) fn unburnt_wick(&self) -> Cells {
        let Some(wick) = self.wick() else { return Cells::default() };
        let axis = wick.axis();
        let step = wick.lattice.size[axis];
        let units = if wick.unit.leaves() > LARGE_UNIT { 1 } else { LEAST_UNITS.max((LEAST_LENGTH + step - 1) / step) };
        let length = units * step;
        let seam = seam_of(wick);
        let stretch = |start: i64, end: i64| wick.cells(Rect::slab(axis, start, end)).crop(Rect::ALLOWED);
        let Some(extent) = self.extent() else { return stretch(seam, seam + length) };

        let seam_from = |position: i64| position + (seam - position).rem_euclid(step);
        let before = stretch(seam_from(extent.min[axis] - length - step), extent.min[axis] + 1);
        let after = stretch(extent.max[axis] - 1, seam_from(extent.max[axis] + length));
        before.overlaid(&after).without(&self.cells.occupied())
    }
}

/// Where along its axis to cut a wick: at an empty line if it has one, so that its objects stay whole.
fn seam_of(wick: &Background) -> i64 {
    let axis = wick.axis();
    let board = wick.lattice.board();
    let is_empty = |&line: &i64| wick.unit.crop(Rect::slab(axis, line, line + 1)).is_empty();
    (board.min[axis]..board.max[axis]).find(is_empty).unwrap_or(0)
}
