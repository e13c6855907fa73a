//! Combining, cropping and turning patterns. Each recursion remembers its results by node address.

use std::array;
use std::sync::Arc;

use foldhash::HashMap;

use super::Pattern;
use super::node::{LEAF_LEVEL, LEAF_SIDE, Leaf, Node, Tree, address, child, quadrant, rows};
use crate::rule::circuit::Bits;
use crate::universe::{Isometry, Orientation, Point, Rect};

/// How new cells meet the cells that are there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    Or,
    Xor,
    /// The new cells erase.
    AndNot,
}

impl Blend {
    #[inline(always)]
    pub fn apply<T: Bits>(self, old: T, new: T) -> T {
        match self {
            Self::Or => old | new,
            Self::Xor => old ^ new,
            Self::AndNot => old & !new,
        }
    }
}

type NodeRef<'a> = Option<&'a Arc<Node>>;

impl Pattern {
    pub fn blend(&self, new: &Self, blend: Blend) -> Self {
        let Some(new_bounds) = new.bounds() else { return self.clone() };
        let Some(own_bounds) = self.bounds() else {
            return if blend == Blend::AndNot { self.clone() } else { new.clone() };
        };
        // Keep the larger pattern's grid, so that only the smaller one is realigned.
        let larger = if self.leaves() >= new.leaves() { self } else { new };
        let (origin, level) = larger.frame_for(own_bounds.union(new_bounds));
        let old = self.square(origin, level);
        let new = new.square(origin, level);
        Self { root: blended(old.as_ref(), new.as_ref(), level, blend, &mut HashMap::default()), level, origin }
    }

    /// The cells that both patterns have.
    pub fn common(&self, other: &Self) -> Self {
        self.blend(&self.blend(other, Blend::AndNot), Blend::AndNot)
    }

    pub fn crop(&self, rect: Rect) -> Self {
        let root = cropped(self.root.as_ref(), self.level, rect.moved(-self.origin), &mut HashMap::default());
        Self { root, ..*self }
    }

    pub fn transformed(&self, isometry: Isometry) -> Self {
        let origin = isometry.rect(Rect::square(self.origin, 1 << self.level)).min;
        let root = match isometry.orientation {
            Orientation::UPRIGHT => self.root.clone(),
            orientation => turned(self.root.as_ref(), self.level, orientation, &mut HashMap::default()),
        };
        Self { root, origin, ..*self }
    }

    /// The corner and level of a branch around `rect`, on the pattern's own grid.
    pub(crate) fn frame_for(&self, rect: Rect) -> (Point, u32) {
        frame(rect, self.origin)
    }

    /// The tree of any square.
    pub(crate) fn square(&self, origin: Point, level: u32) -> Tree {
        let from_root = origin - self.origin;
        let first = from_root.map(|n| n >> level);
        let around: [Tree; 4] = array::from_fn(|index| self.aligned_square(first + quadrant(index, 1), level));
        let offset = from_root - first.map(|n| n << level);
        shifted(around.each_ref().map(Option::as_ref), level, offset, &mut HashMap::default())
    }

    /// The square of this number, counting squares of side `1 << level` from the root's corner.
    fn aligned_square(&self, number: Point, level: u32) -> Tree {
        let depth = self.level.saturating_sub(level);
        if number.map(|n| n >> depth) != Point::ZERO {
            return None;
        }
        let index = |bit: u32| (2 * (number.y >> bit & 1) + (number.x >> bit & 1)) as usize;
        let inner = (0..depth).rev().fold(self.root.as_ref(), |node, bit| child(node, index(bit))).cloned();
        (self.level..level).fold(inner, |tree, below| Node::branch([tree, None, None, None], below + 1))
    }
}

/// The corner and level of a square around `rect` whose quarters lie on the grid through `grid`.
pub(super) fn frame(rect: Rect, grid: Point) -> (Point, u32) {
    let size = rect.size();
    let half = (size.reach().max(LEAF_SIDE) as u64).next_power_of_two().ilog2();
    (grid + (rect.min - grid).map(|n| n >> half << half), half + 1)
}

/// The square at `offset` inside a 2 x 2 block of squares. The offset is the same throughout a level.
fn shifted(block: [NodeRef; 4], level: u32, offset: Point, done: &mut HashMap<[usize; 4], Tree>) -> Tree {
    let wanted = Rect::square(offset, 1 << level);
    let reaches = |index: usize| {
        block[index].is_some_and(|node| wanted.intersection(node.bounds.moved(quadrant(index, level + 1))).is_some())
    };
    if offset == Point::ZERO {
        return block[0].cloned();
    }
    if !(0..4).any(reaches) {
        return None;
    }
    if let Some(tree) = done.get(&block.map(address)) {
        return tree.clone();
    }
    let tree = if level == LEAF_LEVEL {
        let leaves = block.map(rows);
        Node::leaf(Box::new(array::from_fn(|row| {
            let y = row + offset.y as usize;
            let [west, east] = [0, 1].map(|side| u128::from(leaves[y / 64 * 2 + side][y % 64]));
            ((west | east << 64) >> offset.x) as u64
        })))
    } else {
        let first = offset.map(|n| n >> (level - 1));
        let grandchild =
            |at: Point| child(block[(at.y / 2 * 2 + at.x / 2) as usize], (at.y % 2 * 2 + at.x % 2) as usize);
        let children = array::from_fn(|index| {
            let around = array::from_fn(|part| grandchild(first + quadrant(index, 1) + quadrant(part, 1)));
            shifted(around, level - 1, offset - first.map(|n| n << (level - 1)), done)
        });
        Node::branch(children, level)
    };
    done.insert(block.map(address), tree.clone());
    tree
}

fn blended(old: NodeRef, new: NodeRef, level: u32, blend: Blend, done: &mut HashMap<[usize; 2], Tree>) -> Tree {
    let key = [address(old), address(new)];
    if old.is_none() || new.is_none() {
        return if blend == Blend::AndNot { old } else { old.or(new) }.cloned();
    }
    if let Some(tree) = done.get(&key) {
        return tree.clone();
    }
    let tree = if level == LEAF_LEVEL {
        let old = rows(old);
        let new = rows(new);
        Node::leaf(Box::new(array::from_fn(|y| blend.apply(old[y], new[y]))))
    } else {
        Node::branch(array::from_fn(|i| blended(child(old, i), child(new, i), level - 1, blend, done)), level)
    };
    done.insert(key, tree.clone());
    tree
}

fn cropped(node: NodeRef, level: u32, rect: Rect, done: &mut HashMap<(usize, Rect), Tree>) -> Tree {
    let bounds = node?.bounds;
    let kept = bounds.intersection(rect)?;
    if kept == bounds {
        return node.cloned();
    }
    if let Some(tree) = done.get(&(address(node), kept)) {
        return tree.clone();
    }
    let tree = if level == LEAF_LEVEL {
        let rows = rows(node);
        let columns = u64::MAX >> (LEAF_SIDE - kept.size().x) << kept.min.x;
        let row = |y: usize| if (kept.min.y..kept.max.y).contains(&(y as i64)) { rows[y] & columns } else { 0 };
        Node::leaf(Box::new(array::from_fn(row)))
    } else {
        Node::branch(
            array::from_fn(|i| cropped(child(node, i), level - 1, kept.moved(-quadrant(i, level)), done)),
            level,
        )
    };
    done.insert((address(node), kept), tree.clone());
    tree
}

fn turned(node: NodeRef, level: u32, orientation: Orientation, done: &mut HashMap<usize, Tree>) -> Tree {
    if let Some(tree) = done.get(&address(Some(node?))) {
        return tree.clone();
    }
    let tree = if level == LEAF_LEVEL {
        let mut leaf: Box<Leaf> = Box::new(*rows(node));
        if orientation.transpose {
            transpose(&mut leaf);
        }
        if orientation.flip_x {
            *leaf = leaf.map(u64::reverse_bits);
        }
        if orientation.flip_y {
            leaf.reverse();
        }
        Node::leaf(leaf)
    } else {
        let back = Isometry::laying(Rect::new(0, 0, 2, 2), orientation.inverse(), Point::ZERO);
        let children = array::from_fn(|index| {
            let from = back.point(quadrant(index, 1));
            turned(child(node, (2 * from.y + from.x) as usize), level - 1, orientation, done)
        });
        Node::branch(children, level)
    };
    done.insert(address(node), tree.clone());
    tree
}

/// Swaps the two off-diagonal quarters of the leaf, then those of each quarter, and so on down to single cells.
fn transpose(leaf: &mut Leaf) {
    for width in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << width) + 1);
        for y in (0..leaf.len()).filter(|y| y & width == 0) {
            let swapped = (leaf[y] >> width ^ leaf[y + width]) & low_halves;
            leaf[y] ^= swapped << width;
            leaf[y + width] ^= swapped;
        }
    }
}
