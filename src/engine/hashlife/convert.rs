//! Between HashLife's nodes and [`crate::universe::Pattern`]'s, a plane at a time. Nothing is expanded.
//!
//! A pattern's leaf is 64 x 64, which is a branch here, of four leaves.

use std::array;
use std::sync::Arc;

use foldhash::HashMap;

use super::id::{EMPTY, Id, number_of};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf, row_index};
use super::nodes::Nodes;
use super::square::Square;
use crate::rule::MAX_PLANES;
use crate::universe::pattern::node::{self, Body, NODE_BYTES, Node, ROWS_BYTES, Tree, address, quadrant};
use crate::universe::{Blend, Cells, Pattern, Point, Rect};

impl Nodes {
    /// A square around `cells`, on their own grid so that nothing has to be shifted.
    pub fn import_whole(&mut self, cells: &Cells) -> Square {
        let trees = cells.trees();
        let id = self.import_planes(trees.planes.iter().cloned(), trees.level);
        Square { id, level: trees.level, centre: trees.corner.map(|n| n + (1 << (trees.level - 1))) }
    }

    /// The cells that lie where `place` is.
    pub fn import_cells(&mut self, cells: &Cells, place: Square) -> Square {
        let trees = cells.planes().iter().map(|plane| plane.square(place.corner(), place.level));
        place.with_id(self.import_planes(trees, place.level))
    }

    fn import_planes(&mut self, trees: impl Iterator<Item = Tree>, level: u32) -> Id {
        let mut id = EMPTY;
        for (plane, tree) in trees.enumerate() {
            let cells = self.import(tree.as_ref(), plane, &mut HashMap::default());
            id = self.blend(id, cells, level, Blend::Or, &mut HashMap::default());
        }
        id
    }

    /// The cells of a square. Those beyond `within` may be left out.
    pub fn export_cells(&self, square: Square, within: Rect) -> Cells {
        let corner = square.corner();
        let export = |plane: usize| {
            let tree =
                self.export_within(square.id, square.level, plane, within.moved(-corner), &mut HashMap::default());
            Pattern::from_tree(tree, square.level, corner)
        };
        Cells::from_planes((0..self.planes()).map(export).collect())
    }

    /// The square with these cells in one plane, and none in the others.
    fn import(&mut self, node: Option<&Arc<Node>>, plane: usize, done: &mut HashMap<usize, Id>) -> Id {
        let Some(present) = node else { return EMPTY };
        // A node with one owner can only be reached once.
        let is_shared = Arc::strong_count(present) > 1;
        if is_shared && let Some(&id) = done.get(&address(node)) {
            return id;
        }
        let children = match &present.body {
            Body::Branch(children) => array::from_fn(|index| self.import(children[index].as_ref(), plane, done)),
            Body::Leaf(rows) => self.import_leaf(rows, plane),
        };
        let id = self.join(children);
        if is_shared {
            done.insert(address(node), id);
        }
        id
    }

    fn import_leaf(&mut self, rows: &node::Leaf, plane: usize) -> [Id; 4] {
        let mut leaf = [Leaf::default(); MAX_PLANES];
        array::from_fn(|index| {
            for y in 0..LEAF_SIDE {
                leaf[plane].0[row_index(y)] = (rows[index / 2 * LEAF_SIDE + y] >> (index % 2 * LEAF_SIDE)) as u32;
            }
            self.add_leaf(&leaf[..self.planes()])
        })
    }

    fn export(&self, id: Id, level: u32, plane: usize, done: &mut HashMap<Id, Tree>) -> Tree {
        if id == EMPTY {
            return None;
        }
        if let Some(tree) = done.get(&id) {
            return tree.clone();
        }
        let children = self.branch(id).children;
        let tree = if level == LEAF_LEVEL + 1 {
            let leaves = children.map(|child| self.leaf(child)[plane]);
            let half = |y: usize, side: usize| u64::from(leaves[y / LEAF_SIDE * 2 + side].0[row_index(y % LEAF_SIDE)]);
            Node::leaf(Box::new(array::from_fn(|y| half(y, 0) | half(y, 1) << LEAF_SIDE)))
        } else {
            Node::branch(children.map(|child| self.export(child, level - 1, plane, done)), level)
        };
        done.insert(id, tree.clone());
        tree
    }

    /// As [`Self::export`], leaving out large squares that miss `within`, which is from the square's corner.
    fn export_within(&self, id: Id, level: u32, plane: usize, within: Rect, done: &mut HashMap<Id, Tree>) -> Tree {
        within.intersection(Rect::square(Point::ZERO, 1 << level))?;
        if id == EMPTY || level == LEAF_LEVEL + 1 || 4 << level <= within.size().reach() {
            return self.export(id, level, plane, done);
        }
        let children = self.branch(id).children;
        let export_child = |index: usize| {
            self.export_within(children[index], level - 1, plane, within.moved(-quadrant(index, level)), done)
        };
        Node::branch(array::from_fn(export_child), level)
    }

    /// The most memory that [`Self::export`] would take for all the planes.
    pub fn exported_bytes(&self, root: Id, level: u32) -> u64 {
        let mut is_seen = vec![false; self.branches.count()];
        let mut pending = vec![(root, level)];
        let mut bytes = 0;
        while let Some((id, level)) = pending.pop() {
            if id == EMPTY || is_seen[number_of(id)] {
                continue;
            }
            is_seen[number_of(id)] = true;
            bytes += NODE_BYTES;
            if level == LEAF_LEVEL + 1 {
                bytes += ROWS_BYTES;
            } else {
                pending.extend(self.branch(id).children.map(|child| (child, level - 1)));
            }
        }
        bytes * self.planes() as u64
    }

    /// Blends each plane of `new` into that of `old`.
    pub fn blend(&mut self, old: Id, new: Id, level: u32, blend: Blend, done: &mut HashMap<[Id; 2], Id>) -> Id {
        if new == EMPTY {
            return old;
        }
        if old == EMPTY {
            return if blend == Blend::AndNot { EMPTY } else { new };
        }
        if old == new {
            return if blend == Blend::Or { old } else { EMPTY };
        }
        if let Some(&id) = done.get(&[old, new]) {
            return id;
        }
        let id = if level == LEAF_LEVEL {
            let [old, new] = [old, new].map(|id| self.leaf(id));
            let blended: Vec<Leaf> = old.iter().zip(new.iter()).map(|(&old, &new)| blend.apply(old, new)).collect();
            self.add_leaf(&blended)
        } else {
            let [old, new] = [old, new].map(|id| self.branch(id).children);
            let children = array::from_fn(|index| self.blend(old[index], new[index], level - 1, blend, done));
            self.join(children)
        };
        done.insert([old, new], id);
        id
    }

    /// The cells of `id` where those of `mask` are not in state 0.
    pub fn masked(&mut self, id: Id, mask: Id, level: u32, done: &mut HashMap<[Id; 2], Id>) -> Id {
        if id == EMPTY || mask == EMPTY {
            return EMPTY;
        }
        if id == mask {
            return id;
        }
        if let Some(&kept) = done.get(&[id, mask]) {
            return kept;
        }
        let kept = if level == LEAF_LEVEL {
            self.masked_leaf(id, self.occupied(mask))
        } else {
            let [cells, masks] = [id, mask].map(|id| self.branch(id).children);
            let children = array::from_fn(|index| self.masked(cells[index], masks[index], level - 1, done));
            self.join(children)
        };
        done.insert([id, mask], kept);
        kept
    }

    /// The square with only the lowest `count` planes of this one.
    pub fn lowest_planes(&mut self, id: Id, level: u32, count: usize, done: &mut HashMap<Id, Id>) -> Id {
        if id == EMPTY || count == self.planes() {
            return id;
        }
        if let Some(&kept) = done.get(&id) {
            return kept;
        }
        let kept = if level == LEAF_LEVEL {
            let mut leaf = self.leaf(id).to_vec();
            leaf[count..].fill(Leaf::default());
            self.add_leaf(&leaf)
        } else {
            let children = self.branch(id).children.map(|child| self.lowest_planes(child, level - 1, count, done));
            self.join(children)
        };
        done.insert(id, kept);
        kept
    }
}
