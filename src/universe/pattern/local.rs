//! Remaking each leaf from the leaves around it.

use std::array;
use std::sync::Arc;

use super::Pattern;
use super::algebra::frame;
use super::node::{LEAF_LEVEL, Leaf, Node, Tree, child, rows};
use crate::universe::Rect;

/// A square with this many leaves is worth sharing among threads.
const PARALLEL_LEAVES: u128 = 256;

/// A square and the eight around it, in reading order.
type Around<'a> = [Option<&'a Arc<Node>>; 9];

impl Pattern {
    /// Replaces each leaf with `remake` of it and its neighbours, in reading order. A cell may depend only on the
    /// cells that touch it, and empty space must stay empty.
    pub(crate) fn map_neighbourhoods(&self, remake: &(impl Fn([&Leaf; 9]) -> Box<Leaf> + Sync)) -> Self {
        let Some(reach) = self.bounds().map(|bounds| bounds.grown(1)) else { return Self::default() };
        let fits = Rect::square(self.origin, 1 << self.level).encloses(reach);
        // A root that is far too large would cost a branch for each spare level.
        let (origin, level) = match frame(reach, self.origin) {
            (_, level) if fits && self.level <= level => (self.origin, self.level),
            frame => frame,
        };
        let root = self.square(origin, level);
        let around = array::from_fn(|index| root.as_ref().filter(|_| index == 4));
        Self { root: remade(around, level, remake), level, origin }
    }
}

fn remade(around: Around, level: u32, remake: &(impl Fn([&Leaf; 9]) -> Box<Leaf> + Sync)) -> Tree {
    let side = 1 << level;
    let touches = |index: usize| {
        let near = Rect::new((1 - index as i64 % 3) * side - 1, (1 - index as i64 / 3) * side - 1, side + 2, side + 2);
        around[index].is_some_and(|node| near.intersection(node.bounds).is_some())
    };
    if around[4].is_none() && !(0..9).any(touches) {
        return None;
    } else if level == LEAF_LEVEL {
        return Node::leaf(remake(around.map(rows)));
    }
    // The square's four children, and the twelve that border them.
    let block: [Option<&Arc<Node>>; 16] = array::from_fn(|index| {
        let (x, y) = (index % 4 + 1, index / 4 + 1);
        child(around[y / 2 * 3 + x / 2], y % 2 * 2 + x % 2)
    });
    let quarter = |index: usize| {
        remade(array::from_fn(|at| block[(index / 2 + at / 3) * 4 + index % 2 + at % 3]), level - 1, remake)
    };
    let half = |first: usize| [quarter(first), quarter(first + 1)];
    let ([north_west, north_east], [south_west, south_east]) =
        match around[4].is_some_and(|node| node.leaves >= PARALLEL_LEAVES) {
            true => rayon::join(|| half(0), || half(2)),
            false => (half(0), half(2)),
        };
    Node::branch([north_west, north_east, south_west, south_east], level)
}
