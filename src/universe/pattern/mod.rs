//! A finite set of live cells, as an immutable quadtree with shared subtrees and bit-packed leaves.

mod algebra;
mod build;
mod local;
pub(crate) mod node;
mod scan;

pub use algebra::Blend;
pub(crate) use build::check_can_fill;
pub use build::{MAX_LEAVES, PatternBuilder};
use node::{LEAF_LEVEL, Tree};

use super::{Point, Rect};

/// Live cells at their coordinates. Cloning and moving cost nothing, and every other operation costs in
/// proportion to the distinct parts that it touches, not to the area.
#[derive(Clone)]
pub struct Pattern {
    root: Tree,
    /// The root is a square of side `1 << level` with its corner at `origin`.
    level: u32,
    origin: Point,
}

impl Default for Pattern {
    fn default() -> Self {
        Self::from_tree(None, LEAF_LEVEL, Point::ZERO)
    }
}

impl Pattern {
    pub(crate) fn from_tree(root: Tree, level: u32, origin: Point) -> Self {
        Self { root, level, origin }
    }

    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    pub fn population(&self) -> u128 {
        self.root.as_ref().map_or(0, |root| root.population)
    }

    /// How many 64 x 64 squares hold a live cell: the cost of anything that cannot share them.
    pub fn leaves(&self) -> u128 {
        self.root.as_ref().map_or(0, |root| root.leaves)
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.root.as_ref().map(|root| root.bounds.moved(self.origin))
    }

    pub fn moved(&self, by: Point) -> Self {
        Self { origin: self.origin + by, ..self.clone() }
    }

    pub fn contains(&self, cell: Point) -> bool {
        let mut live = false;
        self.for_each_leaf(Rect::square(cell, 1), |corner, rows| {
            live = rows[(cell.y - corner.y) as usize] >> (cell.x - corner.x) & 1 == 1;
        });
        live
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.population() == other.population() && self.blend(other, Blend::Xor).is_empty()
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pattern of {} cells in {:?}", self.population(), self.bounds())
    }
}
