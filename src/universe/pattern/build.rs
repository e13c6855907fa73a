//! Making patterns: from loose cells and words, or from something that repeats.

use std::array;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use super::Pattern;
use super::algebra::frame;
use super::node::{LEAF_LEVEL, LEAF_SIDE, Leaf, Node, Tree, address, quadrant, rows};
use crate::error::{Result, bad_input};
use crate::universe::{Blend, Point, Rect};

/// The most 64 x 64 squares that a pattern may spell out one by one: 1 GiB, or twice a full 65,536² board.
pub const MAX_LEAVES: usize = 1 << 21;

/// Refuses to spell out every cell of a rectangle that is past [`MAX_LEAVES`]. `what` it is starts the message.
pub(crate) fn check_can_fill(rect: Rect, what: &str) -> Result<()> {
    if rect.squares(LEAF_SIDE).area() > MAX_LEAVES as u128 {
        return Err(bad_input!("{what} is too large: the limit is about 8 billion cells, or 1 GiB of memory"));
    }
    Ok(())
}

const LONG_RUN: i64 = 1 << 18;
/// Fewer leaves than this are not worth searching for repeats.
const FEW_LEAVES: usize = 1 << 12;

/// Collects live cells in any order.
#[derive(Default)]
pub struct PatternBuilder {
    leaves: HashMap<Point, Box<Leaf>>,
    /// The runs of more than [`LONG_RUN`] cells, whose leaves are shared.
    long_runs: Pattern,
    finished: FinishedRows,
}

/// Leaves that no more cells are expected for. Those that are alike are stored once.
#[derive(Default)]
struct FinishedRows {
    squares: Vec<(Point, Tree)>,
    by_hash: HashMap<u64, Tree>,
    /// The first row of leaves that is not finished, if any is.
    end: Option<i64>,
    /// How many leaves were left open last time.
    left_open: usize,
}

impl FinishedRows {
    fn add(&mut self, number: Point, leaf: Box<Leaf>) {
        let hash = self.by_hash.hasher().hash_one(&leaf);
        let known = self.by_hash.entry(hash).or_default();
        if *rows(known.as_ref()) != *leaf {
            *known = Node::leaf(leaf);
        }
        self.squares.push((number, known.clone()));
    }

    fn holds_row(&self, row: i64) -> bool {
        self.end.is_some_and(|end| row < end)
    }
}

impl PatternBuilder {
    /// Adds the cell `start + (n, 0)` for each set bit n of `bits`.
    #[inline(always)]
    pub fn add_word(&mut self, start: Point, bits: u64) {
        let wide = u128::from(bits) << (start.x & (LEAF_SIDE - 1));
        for (step, part) in [(0, wide as u64), (1, (wide >> 64) as u64)] {
            if part != 0 {
                let number = Point::new((start.x >> LEAF_LEVEL) + step, start.y >> LEAF_LEVEL);
                let leaf = self.leaves.entry(number).or_insert_with(|| Box::new([0; LEAF_SIDE as usize]));
                leaf[(start.y & (LEAF_SIDE - 1)) as usize] |= part;
            }
        }
    }

    pub fn add(&mut self, pattern: &Pattern) {
        let Some(bounds) = pattern.bounds() else { return };
        pattern.for_each_leaf(bounds, |corner, rows| {
            for y in (bounds.min.y - corner.y).max(0)..(bounds.max.y - corner.y).min(LEAF_SIDE) {
                self.add_word(corner + Point::new(0, y), rows[y as usize]);
            }
        });
    }

    /// Adds `length` cells rightward from `start`, unless that would pass a limit.
    pub fn add_run(&mut self, start: Point, length: i64) -> Result<()> {
        let end = start.x.saturating_add(length);
        if !Rect::ALLOWED.encloses(Rect { min: start, max: Point::new(end, start.y.saturating_add(1)) }) {
            return Err(bad_input!("a cell lies past the coordinate limit of ±10^17"));
        }
        self.check_room((length / LEAF_SIDE) as usize)?;
        if length > LONG_RUN {
            self.long_runs =
                self.long_runs.blend(&Pattern::filled(Rect::sized(start, Point::new(length, 1))), Blend::Or);
            return self.check_room(0);
        }
        for x in (start.x..end).step_by(LEAF_SIDE as usize) {
            self.add_word(Point::new(x, start.y), u64::MAX >> (LEAF_SIDE - (end - x).min(LEAF_SIDE)));
        }
        Ok(())
    }

    /// Says that the rows above `y` are most likely complete, so that a pattern that repeats itself can be read in
    /// little memory. Cells may still be added there.
    #[inline]
    pub fn share_rows_above(&mut self, y: i64) {
        let end = y >> LEAF_LEVEL;
        if self.leaves.len() < FEW_LEAVES.max(2 * self.finished.left_open) {
            return;
        }
        let old_end = self.finished.end.unwrap_or(i64::MIN);
        for (number, leaf) in self.leaves.extract_if(|number, _| (old_end..end).contains(&number.y)) {
            self.finished.add(number, leaf);
        }
        self.finished.end = Some(end.max(old_end));
        self.finished.left_open = self.leaves.len();
    }

    /// Fails if the cells so far, or a run across `coming` squares, are past [`MAX_LEAVES`].
    pub fn check_room(&self, coming: usize) -> Result<()> {
        if (self.leaves.len() + self.finished.squares.len() + self.long_runs.leaves() as usize).max(coming) > MAX_LEAVES
        {
            return Err(bad_input!(
                "the pattern is too large: its live cells pass the memory limit of 1 GiB for a file"
            ));
        }
        Ok(())
    }

    pub fn build(self) -> Pattern {
        let open = self.leaves.into_iter().map(|(number, leaf)| (number, Node::leaf(leaf)));
        let (late, mut squares): (Vec<_>, Vec<_>) = open.partition(|(number, _)| self.finished.holds_row(number.y));
        let may_repeat = !self.finished.squares.is_empty();
        squares.extend(self.finished.squares);
        assembled(squares, may_repeat).blend(&assembled(late, false), Blend::Or).blend(&self.long_runs, Blend::Or)
    }
}

/// The pattern with these leaves, each with its number on the grid of leaves.
fn assembled(mut squares: Vec<(Point, Tree)>, may_repeat: bool) -> Pattern {
    let Some(numbers) = Rect::around(squares.iter().map(|&(number, _)| Rect::square(number, 1))) else {
        return Pattern::default();
    };
    for (number, _) in &mut squares {
        *number = *number - numbers.min;
    }
    let mut level = LEAF_LEVEL;
    while squares.len() > 1 || squares[0].0 != Point::ZERO {
        let mut parents: HashMap<Point, [Tree; 4]> = HashMap::default();
        for (number, tree) in squares {
            parents.entry(number.map(|n| n / 2)).or_default()[(number.y % 2 * 2 + number.x % 2) as usize] = tree;
        }
        level += 1;
        let mut made: HashMap<[usize; 4], Tree> = HashMap::default();
        let mut branch = |children: [Tree; 4]| {
            if !may_repeat {
                return Node::branch(children, level);
            }
            let key = children.each_ref().map(|child| address(child.as_ref()));
            made.entry(key).or_insert_with(|| Node::branch(children, level)).clone()
        };
        squares = parents.into_iter().map(|(number, children)| (number, branch(children))).collect();
    }
    Pattern { root: squares.swap_remove(0).1, level, origin: numbers.min.map(|n| n << LEAF_LEVEL) }
}

impl FromIterator<Point> for Pattern {
    fn from_iter<I: IntoIterator<Item = Point>>(cells: I) -> Self {
        let mut builder = PatternBuilder::default();
        cells.into_iter().for_each(|cell| builder.add_word(cell, 1));
        builder.build()
    }
}

impl Pattern {
    /// Every cell of `rect`.
    pub fn filled(rect: Rect) -> Self {
        Self::repeating(rect, &|_| Some(()), &|_| [u64::MAX; LEAF_SIDE as usize])
    }

    /// The part within `rect` of an endless pattern. Squares of one size and one `phase` must be alike, and
    /// are built once; a square with no phase is empty. `leaf` gives the cells at a corner.
    pub(crate) fn repeating<K: Hash + Eq>(
        rect: Rect,
        phase: &dyn Fn(Rect) -> Option<K>,
        leaf: &dyn Fn(Point) -> Leaf,
    ) -> Self {
        let (origin, level) = frame(rect, rect.min);
        let mut source = Repeating { rect, phase, leaf, done: HashMap::default() };
        Self { root: source.square(origin, level), level, origin }.crop(rect)
    }
}

struct Repeating<'a, K> {
    rect: Rect,
    phase: &'a dyn Fn(Rect) -> Option<K>,
    leaf: &'a dyn Fn(Point) -> Leaf,
    done: HashMap<(K, u32, Point), Tree>,
}

impl<K: Hash + Eq> Repeating<'_, K> {
    fn square(&mut self, corner: Point, level: u32) -> Tree {
        let square = Rect::square(corner, 1 << level);
        // Squares that the rectangle cuts short are only alike if it cuts them alike.
        let wanted = square.intersection(self.rect)?.size();
        let key = ((self.phase)(square)?, level, wanted);
        if let Some(tree) = self.done.get(&key) {
            return tree.clone();
        }
        let tree = if level == LEAF_LEVEL {
            Node::leaf(Box::new((self.leaf)(corner)))
        } else {
            Node::branch(array::from_fn(|index| self.square(corner + quadrant(index, level), level - 1)), level)
        };
        self.done.insert(key, tree.clone());
        tree
    }
}
