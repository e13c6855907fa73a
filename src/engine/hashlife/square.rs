//! A square of cells at a place on the plane, and the ways of resizing, cutting and moving one.

use std::array;

use foldhash::HashMap;
use num_bigint::BigInt;

use super::id::{EMPTY, Id};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf, row_index};
use super::nodes::Nodes;
use crate::rule::MAX_PLANES;
use crate::universe::pattern::node::{child_index, quadrant};
use crate::universe::{Point, Rect};

/// The least level of a [`Square`], whose children are then branches.
pub const LEAST_LEVEL: u32 = LEAF_LEVEL + 2;
/// The coordinates of a square of at most this level fit in machine words, with room for sums of them.
pub const MOST_WORD_LEVEL: u32 = 60;

/// Its side is `1 << level`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Square {
    pub id: Id,
    pub level: u32,
    /// The corner of its south-east quarter.
    pub centre: Point,
}

impl Square {
    /// Other cells in the same place.
    pub fn with_id(self, id: Id) -> Self {
        Self { id, ..self }
    }

    /// Only up to [`MOST_WORD_LEVEL`].
    pub fn corner(&self) -> Point {
        self.centre.map(|n| n - (1 << (self.level - 1)))
    }

    /// The least level of a square with the same centre that holds `rect`.
    pub fn level_around(&self, rect: Rect) -> u32 {
        let half = (self.centre - rect.min).reach().max((rect.max - self.centre).reach());
        (2 * half as u64).next_power_of_two().ilog2().max(LEAST_LEVEL)
    }
}

/// The square at `offset` inside a 2 x 2 block of squares of its own size.
#[derive(PartialEq, Eq, Hash)]
pub struct Shift {
    block: [Id; 4],
    offset: Point,
}

/// The rectangle with this x, y, width and height, cut short at [`Rect::FAR`].
pub fn clamped([x, y, width, height]: [BigInt; 4]) -> Rect {
    let near = |n: &BigInt| i64::try_from(n.clamp(&(-Rect::FAR).into(), &Rect::FAR.into())).unwrap_or_default();
    Rect { min: Point::new(near(&x), near(&y)), max: Point::new(near(&(x + width)), near(&(y + height))) }
}

impl Nodes {
    /// The middle half, each way, of a branch of branches.
    pub fn middle(&mut self, id: Id) -> Id {
        let quarters = self.branch(id).children;
        self.join(array::from_fn(|index| self.branch(quarters[index]).children[3 - index]))
    }

    /// `frame` with its middle replaced by `id`, which has half its side.
    pub fn framed(&mut self, id: Id, frame: Id) -> Id {
        let quarters = self.branch(id).children;
        let mut children = self.branch(frame).children;
        for (index, child) in children.iter_mut().enumerate() {
            let mut grandchildren = self.branch(*child).children;
            grandchildren[3 - index] = quarters[index];
            *child = self.join(grandchildren);
        }
        self.join(children)
    }

    /// The square of this level with the same centre. Beyond the old one it is empty.
    pub fn resized(&mut self, square: Square, level: u32) -> Square {
        let mut id = square.id;
        for _ in level..square.level {
            id = self.middle(id);
        }
        for _ in square.level..level {
            id = self.framed(id, EMPTY);
        }
        Square { id, level, ..square }
    }

    /// The smallest square, of at least `least_level`, outside which `square` is the same as `fill`.
    pub fn shrunk(&mut self, mut square: Square, mut fill: Id, least_level: u32) -> Square {
        while square.level > least_level {
            let middle = self.middle(square.id);
            if self.framed(middle, fill) != square.id {
                break;
            }
            square = Square { id: middle, level: square.level - 1, ..square };
            fill = self.middle(fill);
        }
        square
    }

    /// The x, y, width and height of its cells.
    pub fn exact_bounds(&self, square: Square) -> Option<[BigInt; 4]> {
        let [left, top, width, height] = self.bounds(square.id, square.level)?;
        let half = BigInt::from(1) << (square.level - 1);
        Some([square.centre.x - &half + left, square.centre.y - &half + top, width, height])
    }

    /// The rectangle around its cells, cut short at [`Rect::FAR`].
    pub fn near_bounds(&self, square: Square) -> Option<Rect> {
        self.exact_bounds(square).map(clamped)
    }

    /// The cells within `rect`, which is endless where it reaches [`Rect::FAR`]. Only up to [`MOST_WORD_LEVEL`].
    pub fn cropped(&mut self, square: Square, rect: Rect) -> Square {
        let widened = |n: i64| if n.abs() < Rect::FAR { n } else { n.signum() << (MOST_WORD_LEVEL + 1) };
        let rect = Rect { min: rect.min.map(widened), max: rect.max.map(widened) };
        square.with_id(self.crop(square.id, square.level, rect.moved(-square.corner()), &mut HashMap::default()))
    }

    /// `rect` is from the square's corner.
    fn crop(&mut self, id: Id, level: u32, rect: Rect, done: &mut HashMap<(Id, Rect), Id>) -> Id {
        let whole = Rect::square(Point::ZERO, 1 << level);
        let Some(kept) = whole.intersection(rect) else { return EMPTY };
        if id == EMPTY || kept == whole {
            return id;
        }
        if let Some(&cropped) = done.get(&(id, kept)) {
            return cropped;
        }
        let cropped = if level == LEAF_LEVEL {
            let mut mask = Leaf::default();
            for y in kept.min.y..kept.max.y {
                mask.0[row_index(y as usize)] = u32::MAX >> (LEAF_SIDE as i64 - kept.size().x) << kept.min.x;
            }
            self.masked_leaf(id, mask)
        } else {
            let children = self.branch(id).children;
            let crop_child = |index| self.crop(children[index], level - 1, kept.moved(-quadrant(index, level)), done);
            let children = array::from_fn(crop_child);
            self.join(children)
        };
        done.insert((id, kept), cropped);
        cropped
    }

    /// The cells of a leaf that are under `mask`.
    pub fn masked_leaf(&mut self, id: Id, mask: Leaf) -> Id {
        let planes: Vec<Leaf> = self.leaf(id).iter().map(|&plane| plane & mask).collect();
        self.add_leaf(&planes)
    }

    /// The cells of `source` in any square of side `1 << level`, which need not lie on its grid.
    pub fn part_of(&mut self, source: Square, corner: Point, level: u32, done: &mut HashMap<Shift, Id>) -> Id {
        let from_centre = corner - source.centre;
        let first = from_centre.map(|n| n >> level);
        let block = array::from_fn(|index| self.aligned_part(source, first + quadrant(index, 1), level));
        self.shifted(Shift { block, offset: from_centre - first.map(|n| n << level) }, level, done)
    }

    /// The square of this number, counting squares of side `1 << level` from the centre of `source`.
    fn aligned_part(&mut self, source: Square, number: Point, level: u32) -> Id {
        let quarter_level = source.level - 1;
        let depth = quarter_level.saturating_sub(level);
        let quarter = number.map(|n| (n >> depth) + 1);
        if !Rect::square(Point::ZERO, 2).contains(quarter) {
            return EMPTY;
        }
        let index = child_index(quarter);
        let mut id = self.branch(source.id).children[index];
        for bit in (0..depth).rev() {
            id = self.branch(id).children[child_index(number.map(|n| n >> bit))];
        }
        // A larger square has the quarter in the corner that touches the centre.
        for _ in quarter_level..level {
            let mut children = [EMPTY; 4];
            children[3 - index] = id;
            id = self.join(children);
        }
        id
    }

    fn shifted(&mut self, shift: Shift, level: u32, done: &mut HashMap<Shift, Id>) -> Id {
        let Shift { block, offset } = shift;
        if offset == Point::ZERO || block == [EMPTY; 4] {
            return block[0];
        }
        if let Some(&id) = done.get(&shift) {
            return id;
        }
        let id = if level == LEAF_LEVEL {
            self.shifted_leaf(block, offset)
        } else {
            // The block is 4 x 4 squares of half the size. Each quarter of the answer lies within 2 x 2 of those.
            let halves = block.map(|id| self.branch(id).children);
            let half_at = |at: Point| halves[child_index(at.map(|n| n / 2))][child_index(at)];
            let first = offset.map(|n| n >> (level - 1));
            let offset = offset - first.map(|n| n << (level - 1));
            let children = array::from_fn(|index| {
                let block = array::from_fn(|part| half_at(first + quadrant(index, 1) + quadrant(part, 1)));
                self.shifted(Shift { block, offset }, level - 1, done)
            });
            self.join(children)
        };
        done.insert(shift, id);
        id
    }

    fn shifted_leaf(&mut self, block: [Id; 4], offset: Point) -> Id {
        let leaves = block.map(|id| self.leaf(id));
        let mut shifted = [Leaf::default(); MAX_PLANES];
        for (plane, rows) in shifted[..self.planes()].iter_mut().enumerate() {
            for y in 0..LEAF_SIDE {
                let from = y + offset.y as usize;
                let row = |side: usize| leaves[from / LEAF_SIDE * 2 + side][plane].0[row_index(from % LEAF_SIDE)];
                let both = u64::from(row(0)) | u64::from(row(1)) << LEAF_SIDE;
                rows.0[row_index(y)] = (both >> offset.x) as u32;
            }
        }
        self.add_leaf(&shifted[..self.planes()])
    }
}
