//! Counting and bounding the cells of a square, in numbers of any size. Nothing is expanded.

use foldhash::HashMap;
use num_bigint::{BigInt, BigUint};

use super::id::{EMPTY, Id};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf};
use super::nodes::Nodes;
use crate::universe::cells::for_each_state;

/// One side of a square.
#[derive(Clone, Copy)]
enum Side {
    Left,
    Top,
    Right,
    Bottom,
}

impl Side {
    /// The two children that touch it.
    fn children(self) -> [usize; 2] {
        match self {
            Self::Left => [0, 2],
            Self::Top => [0, 1],
            Self::Right => [1, 3],
            Self::Bottom => [2, 3],
        }
    }
}

impl Nodes {
    /// How many cells are in each state that the planes can hold. The count for state 0 is 0.
    pub fn count_states(&self, root: Id, level: u32) -> Vec<BigUint> {
        // How many times each distinct square occurs, a level at a time.
        let mut copies: HashMap<Id, BigUint> = [(root, 1u32.into())].into_iter().collect();
        for _ in LEAF_LEVEL..level {
            for (id, count) in std::mem::take(&mut copies) {
                for child in self.branch(id).children.into_iter().filter(|&child| child != EMPTY) {
                    *copies.entry(child).or_default() += &count;
                }
            }
        }
        let mut counts = vec![BigUint::ZERO; 1 << self.planes()];
        for (id, copies) in copies {
            for_each_state(
                &self.leaf(id),
                self.occupied(id),
                |cells| cells.is_empty(),
                |state, cells| counts[usize::from(state)] += &copies * cells.population(),
            );
        }
        counts
    }

    /// The x, y, width and height of the cells, from the square's corner.
    pub fn bounds(&self, root: Id, level: u32) -> Option<[BigInt; 4]> {
        if root == EMPTY {
            return None;
        }
        let sides = [Side::Left, Side::Top, Side::Right, Side::Bottom];
        let [left, top, right, bottom] = sides.map(|side| self.margin(root, level, side));
        let length = BigInt::from(1) << level;
        let width = &length - &left - right;
        let height = &length - &top - bottom;
        Some([left, top, width, height])
    }

    /// The empty columns or rows between one side of a non-empty square and its cells.
    ///
    /// It goes down a level at a time, keeping only the squares that are nearest to that side.
    fn margin(&self, root: Id, level: u32, side: Side) -> BigInt {
        let near = side.children();
        let far = near.map(|index| 3 - index);
        let mut squares = vec![root];
        let mut margin = BigInt::ZERO;
        for _ in LEAF_LEVEL..level {
            let children_at = |indices: [usize; 2]| -> Vec<Id> {
                let children = squares.iter().flat_map(|&id| indices.map(|index| self.branch(id).children[index]));
                children.filter(|&id| id != EMPTY).collect()
            };
            let nearer = children_at(near);
            margin = 2 * margin + u32::from(nearer.is_empty());
            squares = if nearer.is_empty() { children_at(far) } else { nearer };
            squares.sort_unstable();
            squares.dedup();
        }

        let leaves = squares.into_iter().fold(Leaf::default(), |any, id| any | self.occupied(id));
        let bounds = leaves.bounds().expect("the square is not empty");
        let within_leaf = match side {
            Side::Left => bounds.min.x,
            Side::Top => bounds.min.y,
            Side::Right => LEAF_SIDE as i64 - bounds.max.x,
            Side::Bottom => LEAF_SIDE as i64 - bounds.max.y,
        };
        LEAF_SIDE * margin + within_leaf
    }
}
