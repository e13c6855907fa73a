//! Remaking each leaf from the leaves around it, which is how a pattern is stepped with no engine.
//!
//! The walk goes down the tree carrying a square and its eight neighbours, so that no leaf is ever looked up.

use std::array;
use std::sync::Arc;

use super::Pattern;
use super::algebra::frame;
use super::node::{LEAF_LEVEL, Leaf, Node, Tree, child, rows};
use crate::universe::{Point, Rect};

/// A square with this many leaves is worth sharing among threads.
const PARALLEL_LEAVES: u128 = 256;

/// A square and the eight around it, in reading order.
type Around<'a> = [Option<&'a Arc<Node>>; 9];
const MIDDLE: usize = 4;

impl Pattern {
    /// Replaces each leaf with `remake` of it and its neighbours, in reading order. A cell may depend only on the
    /// cells that touch it, and empty space must stay empty.
    pub(crate) fn map_neighbourhoods(&self, remake: &(impl Fn([&Leaf; 9]) -> Box<Leaf> + Sync)) -> Self {
        let Some(bounds) = self.bounds() else { return Self::default() };
        let reach = bounds.grown(1);
        let (mut origin, mut level) = frame(reach, self.origin);
        // The old root is kept if it will do. One that is far too large would cost a branch for each spare level.
        if self.level <= level && Rect::square(self.origin, 1 << self.level).encloses(reach) {
            origin = self.origin;
            level = self.level;
        }
        let root = self.square(origin, level);
        let mut around: Around = [None; 9];
        around[MIDDLE] = root.as_ref();
        Self { root: remade(around, level, remake), level, origin }
    }
}

/// The new tree for the middle square of `around`.
fn remade(around: Around, level: u32, remake: &(impl Fn([&Leaf; 9]) -> Box<Leaf> + Sync)) -> Tree {
    if around[MIDDLE].is_none() && !any_touches_middle(&around, level) {
        return None;
    }
    if level == LEAF_LEVEL {
        return Node::leaf(remake(around.map(rows)));
    }

    // Of the 6 x 6 children of the nine squares, the inner 4 x 4: the square's own, and the twelve that border them.
    let block: [Option<&Arc<Node>>; 16] = array::from_fn(|index| {
        let (x, y) = (index % 4 + 1, index / 4 + 1);
        child(around[y / 2 * 3 + x / 2], y % 2 * 2 + x % 2)
    });
    let quarter = |left: usize, top: usize| {
        let around = array::from_fn(|index| block[(top + index / 3) * 4 + left + index % 3]);
        remade(around, level - 1, remake)
    };
    let north = || [quarter(0, 0), quarter(1, 0)];
    let south = || [quarter(0, 1), quarter(1, 1)];
    let is_large = around[MIDDLE].is_some_and(|node| node.leaves >= PARALLEL_LEAVES);
    let ([north_west, north_east], [south_west, south_east]) =
        if is_large { rayon::join(north, south) } else { (north(), south()) };
    Node::branch([north_west, north_east, south_west, south_east], level)
}

/// Whether any of the squares may have a live cell next to the middle one.
fn any_touches_middle(around: &Around, level: u32) -> bool {
    let side = 1 << level;
    (0..).zip(around).any(|(index, square)| {
        // The middle square, seen from this one's corner.
        let middle = Rect::square(Point::new(1 - index % 3, 1 - index / 3) * side, side);
        square.is_some_and(|node| middle.grown(1).intersection(node.bounds).is_some())
    })
}
