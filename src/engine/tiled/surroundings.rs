//! The cells that a ranged rule needs in order to step a tile once: the tile, and all that is within range of it.
//!
//! They may not fit in a window, so they are laid out as *panels*, side by side. A panel is as wide as a window, and
//! as high as it needs to be. The job's seams are pieces that fill the panels, tile and all. No piece lies in two.

use super::job::{TILE, WINDOW};
use crate::engine::counting::{LEFT_OVERHANG, RIGHT_OVERHANG};
use crate::universe::Point;

#[derive(Debug, Clone, Copy)]
pub struct Surroundings {
    pub range: i64,
}

impl Surroundings {
    /// Where the tile's top-left cell is in them.
    pub fn tile_corner(self) -> Point {
        Point::new(self.range + LEFT_OVERHANG, self.range)
    }

    /// The columns that sums are needed for. Those that are out of range are left empty.
    pub fn width(self) -> usize {
        (self.tile_corner().x + TILE + self.range + RIGHT_OVERHANG) as usize
    }

    pub fn height(self) -> usize {
        (TILE + 2 * self.range) as usize
    }

    pub fn panels(self) -> usize {
        self.width().div_ceil(WINDOW as usize)
    }
}
