//! Between HashLife's nodes and [`crate::universe::Pattern`]'s, and what can be read off them. Nothing is expanded.

use std::array;
use std::sync::Arc;

use foldhash::HashMap;
use num_bigint::{BigInt, BigUint};

use super::nodes::{EMPTY, Id, LEAF_LEVEL, Leaf, Nodes, row_index};
use crate::universe::pattern::node::{Body, NODE_BYTES, Node, ROWS_BYTES, Tree, address, quadrant};
use crate::universe::{Blend, Point, Rect};

impl Nodes {
    pub fn import(&mut self, node: Option<&Arc<Node>>, done: &mut HashMap<usize, Id>) -> Id {
        let Some(present) = node else { return EMPTY };
        if let Some(&id) = done.get(&address(node)) {
            return id;
        }
        let children = array::from_fn(|index| match &present.body {
            Body::Branch(children) => self.import(children[index].as_ref(), done),
            Body::Leaf(rows) => {
                let mut leaf = Leaf::default();
                (0..32).for_each(|y| leaf.0[row_index(y)] = (rows[index / 2 * 32 + y] >> (index % 2 * 32)) as u32);
                self.add_leaf(&leaf)
            }
        });
        let id = self.join(children);
        done.insert(address(node), id);
        id
    }

    pub fn export(&self, id: Id, level: u32, done: &mut HashMap<Id, Tree>) -> Tree {
        if id == EMPTY {
            return None;
        } else if let Some(tree) = done.get(&id) {
            return tree.clone();
        }
        let children = self.branch(id).children;
        let tree = if level == LEAF_LEVEL + 1 {
            let half = |y: usize, side: usize| u64::from(self.leaf(children[y / 32 * 2 + side]).0[row_index(y % 32)]);
            Node::leaf(Box::new(array::from_fn(|y| half(y, 0) | half(y, 1) << 32)))
        } else {
            Node::branch(children.map(|child| self.export(child, level - 1, done)), level)
        };
        done.insert(id, tree.clone());
        tree
    }

    /// The memory that [`Self::export`] would take for its result.
    pub fn exported_bytes(&self, root: Id, level: u32) -> u64 {
        let mut is_seen = vec![false; self.branch_count()];
        let mut pending = vec![(root, level)];
        let mut bytes = 0;
        while let Some((id, level)) = pending.pop() {
            if id == EMPTY || std::mem::replace(&mut is_seen[id as usize], true) {
                continue;
            }
            bytes += NODE_BYTES;
            if level == LEAF_LEVEL + 1 {
                bytes += ROWS_BYTES;
            } else {
                pending.extend(self.branch(id).children.map(|child| (child, level - 1)));
            }
        }
        bytes
    }

    /// As [`Self::export`], leaving out large squares that miss `within`, which is from the square's corner.
    pub fn export_within(&self, id: Id, level: u32, within: Rect, done: &mut HashMap<Id, Tree>) -> Tree {
        within.intersection(Rect::square(Point::ZERO, 1 << level))?;
        if id == EMPTY || level == LEAF_LEVEL + 1 || 4 << level <= within.size().reach() {
            return self.export(id, level, done);
        }
        let children = self.branch(id).children;
        Node::branch(
            array::from_fn(|i| self.export_within(children[i], level - 1, within.moved(-quadrant(i, level)), done)),
            level,
        )
    }

    pub fn blend(&mut self, old: Id, new: Id, level: u32, blend: Blend, done: &mut HashMap<[Id; 2], Id>) -> Id {
        if old == EMPTY || new == EMPTY {
            return if blend == Blend::AndNot { old } else { old | new };
        } else if let Some(&id) = done.get(&[old, new]) {
            return id;
        }
        let id = if level == LEAF_LEVEL {
            self.add_leaf(&Leaf(array::from_fn(|row| blend.apply(self.leaf(old).0[row], self.leaf(new).0[row]))))
        } else {
            let [old, new] = [old, new].map(|id| self.branch(id).children);
            let children = array::from_fn(|index| self.blend(old[index], new[index], level - 1, blend, done));
            self.join(children)
        };
        done.insert([old, new], id);
        id
    }

    pub fn population(&self, root: Id, level: u32) -> BigUint {
        // How many times each distinct square occurs, a level at a time.
        let mut copies: HashMap<Id, BigUint> = [(root, 1u32.into())].into_iter().collect();
        for _ in LEAF_LEVEL..level {
            for (id, count) in std::mem::take(&mut copies) {
                for child in self.branch(id).children.into_iter().filter(|&child| child != EMPTY) {
                    *copies.entry(child).or_default() += &count;
                }
            }
        }
        copies
            .into_iter()
            .map(|(id, count)| count * self.leaf(id).0.iter().map(|row| row.count_ones()).sum::<u32>())
            .sum()
    }

    /// The empty columns or rows between one side of a non-empty square and its cells.
    /// `near` are the two children on that side.
    pub fn margin(&self, root: Id, level: u32, near: [usize; 2]) -> BigInt {
        let (mut squares, mut margin) = (vec![root], BigInt::ZERO);
        for _ in LEAF_LEVEL..level {
            let on_side = |side: [usize; 2]| -> Vec<Id> {
                squares
                    .iter()
                    .flat_map(|&id| side.map(|index| self.branch(id).children[index]))
                    .filter(|&id| id != EMPTY)
                    .collect()
            };
            let nearer = on_side(near);
            margin = 2 * margin + u32::from(nearer.is_empty());
            squares = if nearer.is_empty() { on_side(near.map(|index| 3 - index)) } else { nearer };
            squares.sort_unstable();
            squares.dedup();
        }
        let (mut columns, mut rows) = (0u32, 0u32);
        for (id, y) in squares.iter().flat_map(|&id| (0..32).map(move |y| (id, y))) {
            let row = self.leaf(id).0[row_index(y)];
            (columns, rows) = (columns | row, rows | u32::from(row != 0) << y);
        }
        let seen = if near[1] - near[0] == 2 { columns } else { rows };
        32 * margin + if near[0] == 0 { seen.trailing_zeros() } else { seen.leading_zeros() }
    }
}
