//! Making patterns: from loose cells and words, or from something that repeats.

use std::array;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use super::Pattern;
use super::algebra::frame;
use super::node::{LEAF_LEVEL, LEAF_SIDE, Leaf, Node, Tree, address, child_index, quadrant, rows};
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

/// A run of more cells than this is built from shared leaves.
const LONG_RUN: i64 = 1 << 18;
/// Fewer leaves than this are not worth searching for repeats.
const FEW_LEAVES: usize = 1 << 12;

/// A square, with its place on the grid of squares of its size.
struct NumberedSquare {
    number: Point,
    tree: Tree,
}

/// Collects live cells in any order.
#[derive(Default)]
pub struct PatternBuilder {
    /// The leaves that are still being filled, by their number on the grid of leaves.
    leaves: HashMap<Point, Box<Leaf>>,
    /// The runs of more than [`LONG_RUN`] cells, whose leaves are shared.
    long_runs: Pattern,
    finished: FinishedRows,
}

/// Leaves that no more cells are expected for. Those that are alike are stored once.
#[derive(Default)]
struct FinishedRows {
    squares: Vec<NumberedSquare>,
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
        self.squares.push(NumberedSquare { number, tree: known.clone() });
    }

    fn holds_row(&self, row: i64) -> bool {
        self.end.is_some_and(|end| row < end)
    }
}

impl PatternBuilder {
    /// Adds the cell `start + (n, 0)` for each set bit n of `bits`.
    #[inline(always)]
    pub fn add_word(&mut self, start: Point, bits: u64) {
        // The word may lie across two leaves.
        let wide = u128::from(bits) << (start.x & (LEAF_SIDE - 1));
        for (step, part) in [(0, wide as u64), (1, (wide >> 64) as u64)] {
            if part != 0 {
                let number = Point::new((start.x >> LEAF_LEVEL) + step, start.y >> LEAF_LEVEL);
                let leaf = self.leaves.entry(number).or_insert_with(|| Box::new([0; LEAF_SIDE as usize]));
                leaf[(start.y & (LEAF_SIDE - 1)) as usize] |= part;
            }
        }
    }

    /// Adds every cell of a pattern.
    pub fn add(&mut self, pattern: &Pattern) {
        let Some(bounds) = pattern.bounds() else { return };
        pattern.for_each_leaf(bounds, |corner, rows| {
            let top = (bounds.min.y - corner.y).max(0);
            let bottom = (bounds.max.y - corner.y).min(LEAF_SIDE);
            for y in top..bottom {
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
            let run = Pattern::filled(Rect::sized(start, Point::new(length, 1)));
            self.long_runs = self.long_runs.blend(&run, Blend::Or);
            return self.check_room(0);
        }
        for x in (start.x..end).step_by(LEAF_SIDE as usize) {
            let cells = (end - x).min(LEAF_SIDE);
            self.add_word(Point::new(x, start.y), u64::MAX >> (LEAF_SIDE - cells));
        }
        Ok(())
    }

    /// Says that the rows above `y` are most likely complete, so that a pattern that repeats itself can be read in
    /// little memory. Cells may still be added there.
    #[inline]
    pub fn share_rows_above(&mut self, y: i64) {
        // Each search goes through all the open leaves, so it waits until they have doubled.
        if self.leaves.len() < FEW_LEAVES.max(2 * self.finished.left_open) {
            return;
        }
        let end = y >> LEAF_LEVEL;
        let old_end = self.finished.end.unwrap_or(i64::MIN);
        for (number, leaf) in self.leaves.extract_if(|number, _| (old_end..end).contains(&number.y)) {
            self.finished.add(number, leaf);
        }
        self.finished.end = Some(end.max(old_end));
        self.finished.left_open = self.leaves.len();
    }

    /// Fails if the cells so far, or a run across `coming` squares, are past [`MAX_LEAVES`].
    pub fn check_room(&self, coming: usize) -> Result<()> {
        let so_far = self.leaves.len() + self.finished.squares.len() + self.long_runs.leaves() as usize;
        if so_far.max(coming) > MAX_LEAVES {
            return Err(bad_input!(
                "the pattern is too large: its live cells pass the memory limit of 1 GiB for a file"
            ));
        }
        Ok(())
    }

    pub fn build(self) -> Pattern {
        let mut squares = Vec::with_capacity(self.leaves.len() + self.finished.squares.len());
        // Cells that came after their row was finished may share a square with earlier ones.
        let mut latecomers = Vec::new();
        for (number, leaf) in self.leaves {
            let list = if self.finished.holds_row(number.y) { &mut latecomers } else { &mut squares };
            list.push(NumberedSquare { number, tree: Node::leaf(leaf) });
        }
        let may_repeat = !self.finished.squares.is_empty();
        squares.extend(self.finished.squares);
        let pattern = assembled(squares, may_repeat).blend(&assembled(latecomers, false), Blend::Or);
        pattern.blend(&self.long_runs, Blend::Or)
    }
}

/// The pattern with these leaves. They are put together in fours, level by level, until one square is left.
fn assembled(mut squares: Vec<NumberedSquare>, may_repeat: bool) -> Pattern {
    let Some(numbers) = Rect::around(squares.iter().map(|square| Rect::square(square.number, 1))) else {
        return Pattern::default();
    };
    for square in &mut squares {
        square.number = square.number - numbers.min;
    }
    let mut level = LEAF_LEVEL;
    while squares.len() > 1 || squares[0].number != Point::ZERO {
        level += 1;
        squares = parents_of(squares, level, may_repeat);
    }
    Pattern { root: squares.swap_remove(0).tree, level, origin: numbers.min.map(|n| n << LEAF_LEVEL) }
}

/// The squares of `level` that hold `squares`. If the pattern `may_repeat`, those with the same children are shared.
fn parents_of(squares: Vec<NumberedSquare>, level: u32, may_repeat: bool) -> Vec<NumberedSquare> {
    let mut families: HashMap<Point, [Tree; 4]> = HashMap::default();
    for NumberedSquare { number, tree } in squares {
        families.entry(number.map(|n| n / 2)).or_default()[child_index(number)] = tree;
    }
    let mut built: HashMap<[usize; 4], Tree> = HashMap::default();
    let mut branch = |children: [Tree; 4]| {
        if !may_repeat {
            return Node::branch(children, level);
        }
        let key = children.each_ref().map(|child| address(child.as_ref()));
        built.entry(key).or_insert_with(|| Node::branch(children, level)).clone()
    };
    families.into_iter().map(|(number, children)| NumberedSquare { number, tree: branch(children) }).collect()
}

impl FromIterator<Point> for Pattern {
    fn from_iter<I: IntoIterator<Item = Point>>(cells: I) -> Self {
        let mut builder = PatternBuilder::default();
        for cell in cells {
            builder.add_word(cell, 1);
        }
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
        let mut source = Repeating { rect, phase, leaf, built: HashMap::default() };
        let root = source.square(origin, level);
        Self { root, level, origin }.crop(rect)
    }
}

struct Repeating<'a, K> {
    rect: Rect,
    phase: &'a dyn Fn(Rect) -> Option<K>,
    leaf: &'a dyn Fn(Point) -> Leaf,
    built: HashMap<SquareKey<K>, Tree>,
}

/// Squares with the same key have the same cells.
#[derive(PartialEq, Eq, Hash)]
struct SquareKey<K> {
    phase: K,
    level: u32,
    /// Squares that the rectangle cuts short are only alike if it cuts them alike.
    wanted_size: Point,
}

impl<K: Hash + Eq> Repeating<'_, K> {
    fn square(&mut self, corner: Point, level: u32) -> Tree {
        let square = Rect::square(corner, 1 << level);
        let wanted_size = square.intersection(self.rect)?.size();
        let key = SquareKey { phase: (self.phase)(square)?, level, wanted_size };
        if let Some(tree) = self.built.get(&key) {
            return tree.clone();
        }
        let tree = if level == LEAF_LEVEL {
            Node::leaf(Box::new((self.leaf)(corner)))
        } else {
            let children = array::from_fn(|index| self.square(corner + quadrant(index, level), level - 1));
            Node::branch(children, level)
        };
        self.built.insert(key, tree.clone());
        tree
    }
}
