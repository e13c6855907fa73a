//! Reading a pattern's cells out.

use std::convert::Infallible;
use std::sync::Arc;

use super::Pattern;
use super::node::{Body, LEAF_LEVEL, LEAF_SIDE, Leaf, NODE_BYTES, Node, ROWS_BYTES, child, quadrant, rows};
use crate::universe::{Point, Rect};

impl Pattern {
    /// Visits each leaf whose live cells may reach into `rect`, with its corner.
    pub(crate) fn for_each_leaf(&self, rect: Rect, mut visit: impl FnMut(Point, &Leaf)) {
        self.descend(rect, &mut |corner, _, node| {
            if let Body::Leaf(rows) = &node.body {
                visit(corner, rows);
            }
            true
        });
    }

    /// Walks down through the nodes that reach into `rect`, for as long as `enter(corner, level, node)` says to.
    pub(crate) fn descend(&self, rect: Rect, enter: &mut impl FnMut(Point, u32, &Arc<Node>) -> bool) {
        descend(self.root.as_ref(), self.origin, self.level, rect, enter);
    }

    /// ORs the cells of `rect` into a bitmap with `stride` words a row, whose first bit is the cell `corner`.
    pub(crate) fn copy_bits(&self, rect: Rect, corner: Point, bitmap: &mut [u64], stride: usize) {
        self.for_each_leaf(rect, |leaf_corner, rows| {
            let Some(part) = rect.intersection(Rect::square(leaf_corner, LEAF_SIDE)) else { return };
            let (from, to) = (part.min - leaf_corner, part.min - corner);
            let mask = u64::MAX >> (LEAF_SIDE - part.size().x);
            for (down, row) in rows[from.y as usize..][..part.size().y as usize].iter().enumerate() {
                let wide = u128::from(row >> from.x & mask) << (to.x % 64);
                let word = (to.y as usize + down) * stride + to.x as usize / 64;
                bitmap[word] |= wide as u64;
                if wide >> 64 != 0 {
                    bitmap[word + 1] |= (wide >> 64) as u64;
                }
            }
        });
    }

    /// Visits each maximal run of live cells as (first cell, length), in reading order, until `visit` fails.
    pub fn try_for_each_run<E>(&self, mut visit: impl FnMut(Point, i64) -> Result<(), E>) -> Result<(), E> {
        let Some(root) = &self.root else { return Ok(()) };
        let mut open: Option<(Point, i64)> = None;
        scan_strip(&[(self.origin.x, root)], self.origin.y, self.level, &mut |start, mut bits| {
            while bits != 0 {
                let skipped = bits.trailing_zeros();
                let (first, length) = (start + Point::new(skipped.into(), 0), (bits >> skipped).trailing_ones().into());
                bits &= bits.wrapping_add(1 << skipped);
                match &mut open {
                    Some((start, so_far)) if *start + Point::new(*so_far, 0) == first => *so_far += length,
                    _ => open.replace((first, length)).map_or(Ok(()), |(start, length)| visit(start, length))?,
                }
            }
            Ok(())
        })?;
        open.map_or(Ok(()), |(start, length)| visit(start, length))
    }

    /// Every live cell, in reading order.
    pub fn cells(&self) -> Vec<Point> {
        let mut cells = Vec::new();
        let Ok(()) = self.try_for_each_run::<Infallible>(|start, length| {
            cells.extend(Rect::sized(start, Point::new(length, 1)).points());
            Ok(())
        });
        cells
    }

    /// How many leaves are really stored. Far fewer than [`Self::leaves`] means that the pattern repeats itself.
    pub fn distinct_leaves(&self) -> usize {
        let mut leaves = 0;
        self.for_each_distinct_node(|level| leaves += usize::from(level == LEAF_LEVEL));
        leaves
    }

    /// The memory that it takes. Where cells lie far apart, most of that is branches.
    pub fn bytes(&self) -> u64 {
        let mut bytes = 0;
        self.for_each_distinct_node(|level| bytes += NODE_BYTES + if level == LEAF_LEVEL { ROWS_BYTES } else { 0 });
        bytes
    }

    /// At least [`Self::bytes`], found with no walk.
    pub(crate) fn most_bytes(&self) -> u64 {
        let lone_leaf = ROWS_BYTES + NODE_BYTES * u64::from(self.level - LEAF_LEVEL + 1);
        u64::try_from(self.leaves()).unwrap_or(u64::MAX).saturating_mul(lone_leaf)
    }

    /// Visits each node that is stored, with its level.
    fn for_each_distinct_node(&self, mut visit: impl FnMut(u32)) {
        let mut seen = foldhash::HashSet::default();
        self.descend(Rect::EVERYTHING, &mut |_, level, node| {
            // A node with one owner can only be reached once.
            let is_new = Arc::strong_count(node) == 1 || seen.insert(Arc::as_ptr(node));
            if is_new {
                visit(level);
            }
            is_new
        });
    }

    /// The first live cell in reading order.
    pub fn first_cell(&self) -> Option<Point> {
        let bounds = self.bounds()?;
        Some(self.crop(Rect::sized(bounds.min, Point::new(bounds.size().x, 1))).bounds()?.min)
    }
}

fn descend(
    node: Option<&Arc<Node>>,
    corner: Point,
    level: u32,
    rect: Rect,
    enter: &mut impl FnMut(Point, u32, &Arc<Node>) -> bool,
) {
    let Some(present) = node.filter(|node| rect.intersection(node.bounds.moved(corner)).is_some()) else { return };
    if enter(corner, level, present) && level > LEAF_LEVEL {
        (0..4).for_each(|index| descend(child(node, index), corner + quadrant(index, level), level - 1, rect, enter));
    }
}

/// Visits the words of a left-to-right strip of squares, a row at a time.
fn scan_strip<E>(
    strip: &[(i64, &Arc<Node>)],
    top: i64,
    level: u32,
    visit: &mut impl FnMut(Point, u64) -> Result<(), E>,
) -> Result<(), E> {
    if level == LEAF_LEVEL {
        for y in 0..LEAF_SIDE {
            strip.iter().try_for_each(|&(x, node)| visit(Point::new(x, top + y), rows(Some(node))[y as usize]))?;
        }
        return Ok(());
    }
    for first in [0, 2] {
        let children = |&(x, node)| {
            [first, first + 1].map(|index| Some((x + quadrant(index, level).x, child(Some(node), index)?)))
        };
        let half: Vec<(i64, &Arc<Node>)> = strip.iter().flat_map(children).flatten().collect();
        if !half.is_empty() {
            scan_strip(&half, top + quadrant(first, level).y, level - 1, visit)?;
        }
    }
    Ok(())
}
