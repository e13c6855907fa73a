//! Making [`Cells`] from loose cells and runs.

use super::Cells;
use crate::error::Result;
use crate::rule::{MAX_PLANES, State};
use crate::universe::{PatternBuilder, Point};

/// Collects cells in any order. None may be given twice.
#[derive(Default)]
pub struct CellsBuilder {
    planes: [PatternBuilder; MAX_PLANES],
}

impl CellsBuilder {
    /// The builder of the cells whose state has this bit set.
    #[inline]
    pub fn plane(&mut self, bit: usize) -> &mut PatternBuilder {
        &mut self.planes[bit]
    }

    fn planes_of(&mut self, state: State) -> impl Iterator<Item = &mut PatternBuilder> {
        let planes = self.planes.iter_mut().enumerate();
        planes.filter(move |(bit, _)| state >> bit & 1 == 1).map(|(_, plane)| plane)
    }

    pub fn add(&mut self, cell: Point, state: State) {
        for plane in self.planes_of(state) {
            plane.add_word(cell, 1);
        }
    }

    /// Adds `length` cells rightward from `start`, unless that would pass a limit.
    pub fn add_run(&mut self, start: Point, length: i64, state: State) -> Result<()> {
        self.planes_of(state).try_for_each(|plane| plane.add_run(start, length))
    }

    /// See [`PatternBuilder::share_rows_above`].
    pub fn share_rows_above(&mut self, y: i64) {
        for plane in &mut self.planes {
            plane.share_rows_above(y);
        }
    }

    pub fn build(self) -> Cells {
        Cells::from_planes(self.planes.into_iter().map(PatternBuilder::build).collect())
    }
}

impl FromIterator<(Point, State)> for Cells {
    fn from_iter<I: IntoIterator<Item = (Point, State)>>(cells: I) -> Self {
        let mut builder = CellsBuilder::default();
        for (cell, state) in cells {
            builder.add(cell, state);
        }
        builder.build()
    }
}
