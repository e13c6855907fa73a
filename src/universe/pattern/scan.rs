//! Reading a pattern's cells out.

use std::convert::Infallible;
use std::sync::Arc;

use super::Pattern;
use super::node::{Body, LEAF_LEVEL, LEAF_SIDE, Leaf, NODE_BYTES, Node, ROWS_BYTES, child, quadrant, rows};
use crate::universe::{Point, Rect};

/// Live cells side by side in one row.
struct Run {
    start: Point,
    length: i64,
}

/// One of a row of squares of the same size.
struct StripSquare<'a> {
    left: i64,
    node: &'a Arc<Node>,
}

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
            let in_leaf = part.min - leaf_corner;
            let in_bitmap = part.min - corner;
            let mask = u64::MAX >> (LEAF_SIDE - part.size().x);
            let rows = &rows[in_leaf.y as usize..][..part.size().y as usize];
            for (y, row) in (in_bitmap.y as usize..).zip(rows) {
                // The row may lie across two words of the bitmap.
                let wide = u128::from(row >> in_leaf.x & mask) << (in_bitmap.x % 64);
                let word = y * stride + in_bitmap.x as usize / 64;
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
        // A run may go on in the next word, so each is held back until another starts.
        let mut latest: Option<Run> = None;
        let strip = [StripSquare { left: self.origin.x, node: root }];
        scan_strip(&strip, self.origin.y, self.level, &mut |word_start, mut bits| {
            while bits != 0 {
                let skipped = bits.trailing_zeros();
                let start = word_start + Point::new(skipped.into(), 0);
                let length = (bits >> skipped).trailing_ones().into();
                // The carry of this sum clears the lowest run of ones.
                bits &= bits.wrapping_add(1 << skipped);
                if let Some(run) = &mut latest
                    && run.start + Point::new(run.length, 0) == start
                {
                    run.length += length;
                } else if let Some(ended) = latest.replace(Run { start, length }) {
                    visit(ended.start, ended.length)?;
                }
            }
            Ok(())
        })?;
        match latest {
            Some(run) => visit(run.start, run.length),
            None => Ok(()),
        }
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
        self.for_each_distinct_node(|level| {
            bytes += if level == LEAF_LEVEL { NODE_BYTES + ROWS_BYTES } else { NODE_BYTES };
        });
        bytes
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
        let top_row = self.crop(Rect::sized(bounds.min, Point::new(bounds.size().x, 1)));
        Some(top_row.bounds()?.min)
    }
}

fn descend(
    node: Option<&Arc<Node>>,
    corner: Point,
    level: u32,
    rect: Rect,
    enter: &mut impl FnMut(Point, u32, &Arc<Node>) -> bool,
) {
    let Some(present) = node else { return };
    let reaches_rect = rect.intersection(present.bounds.moved(corner)).is_some();
    if reaches_rect && enter(corner, level, present) && level > LEAF_LEVEL {
        for index in 0..4 {
            descend(child(node, index), corner + quadrant(index, level), level - 1, rect, enter);
        }
    }
}

/// Visits the words of a left-to-right strip of squares, a row at a time. A strip of branches is the strip of their
/// northern children, then that of their southern ones.
fn scan_strip<E>(
    strip: &[StripSquare],
    top: i64,
    level: u32,
    visit: &mut impl FnMut(Point, u64) -> Result<(), E>,
) -> Result<(), E> {
    if level == LEAF_LEVEL {
        for y in 0..LEAF_SIDE {
            for square in strip {
                visit(Point::new(square.left, top + y), rows(Some(square.node))[y as usize])?;
            }
        }
        return Ok(());
    }
    for [west, east] in [[0, 1], [2, 3]] {
        let mut half = Vec::new();
        for square in strip {
            for index in [west, east] {
                if let Some(node) = child(Some(square.node), index) {
                    half.push(StripSquare { left: square.left + quadrant(index, level).x, node });
                }
            }
        }
        if !half.is_empty() {
            scan_strip(&half, top + quadrant(west, level).y, level - 1, visit)?;
        }
    }
    Ok(())
}
