//! Reading cells out with their states. The planes are put on one grid, and their quadtrees are walked side by side.

use std::array;
use std::convert::Infallible;
use std::sync::Arc;

use foldhash::HashMap;

use super::Cells;
use crate::rule::circuit::Bits;
use crate::rule::{MAX_PLANES, MAX_STATES, State};
use crate::universe::pattern::node::{LEAF_LEVEL, LEAF_SIDE, Node, Tree, address, child, quadrant, rows};
use crate::universe::{Point, Rect};

/// One square of every plane.
type Stack<'a> = [Option<&'a Arc<Node>>; MAX_PLANES];

/// A square that holds all the cells, as a tree for each plane.
pub struct Trees {
    pub planes: [Tree; MAX_PLANES],
    pub level: u32,
    pub corner: Point,
}

impl Trees {
    fn stack(&self) -> Stack<'_> {
        self.planes.each_ref().map(Option::as_ref)
    }
}

fn child_stack(stack: Stack, index: usize) -> Option<Stack> {
    let children = stack.map(|node| child(node, index));
    children.iter().any(Option::is_some).then_some(children)
}

/// Splits the cells of `mask` by their states, which `planes` hold, and visits each state that has some.
#[inline(always)]
pub fn for_each_state<W: Bits>(planes: &[W], mask: W, is_empty: impl Fn(W) -> bool, mut visit: impl FnMut(State, W)) {
    // Each entry has cells whose states agree in all but their lowest few bits.
    let mut pending = [(0, planes.len(), mask); MAX_PLANES + 1];
    let mut count = 1;
    while count > 0 {
        count -= 1;
        let (state, unknown_bits, cells) = pending[count];
        if is_empty(cells) {
            continue;
        }
        let Some(bit) = unknown_bits.checked_sub(1) else {
            visit(state, cells);
            continue;
        };
        pending[count] = (state | 1 << bit, bit, cells & planes[bit]);
        pending[count + 1] = (state, bit, cells & !planes[bit]);
        count += 2;
    }
}

pub(super) fn counts(cells: &Cells) -> [u128; MAX_STATES] {
    let trees = cells.trees();
    // How many times each distinct square occurs, a level at a time.
    let mut squares: Vec<(Stack, u128)> = vec![(trees.stack(), 1)];
    for _ in LEAF_LEVEL..trees.level {
        let mut children: HashMap<[usize; MAX_PLANES], (Stack, u128)> = HashMap::default();
        for (stack, copies) in squares {
            for child in (0..4).filter_map(|index| child_stack(stack, index)) {
                children.entry(child.map(address)).or_insert((child, 0)).1 += copies;
            }
        }
        squares = children.into_values().collect();
    }
    let mut counts = [0; MAX_STATES];
    for (stack, copies) in squares {
        let leaves = stack.map(rows);
        for y in 0..LEAF_SIDE as usize {
            let words = leaves.map(|leaf| leaf[y]);
            let add = |state: State, cells: u64| counts[usize::from(state)] += copies * u128::from(cells.count_ones());
            for_each_state(&words[..cells.planes.len()], occupied(&words), |cells| cells == 0, add);
        }
    }
    counts
}

fn occupied(words: &[u64; MAX_PLANES]) -> u64 {
    words.iter().fold(0, |any, word| any | word)
}

/// Cells side by side in one state.
#[derive(Clone, Copy)]
struct Run {
    start: Point,
    length: i64,
    state: State,
}

impl Run {
    /// The first run among the cells `left` of a word that starts at `start`.
    fn first_in(words: &[u64; MAX_PLANES], left: u64, start: Point) -> Self {
        let skipped = left.trailing_zeros();
        let mut state = 0;
        let mut alike = left;
        for (bit, word) in words.iter().enumerate() {
            let is_set = word >> skipped & 1 == 1;
            state |= State::from(is_set) << bit;
            alike &= if is_set { *word } else { !word };
        }
        Self { start: start + Point::new(skipped.into(), 0), length: (alike >> skipped).trailing_ones().into(), state }
    }

    fn end(&self) -> Point {
        self.start + Point::new(self.length, 0)
    }
}

impl Cells {
    pub(crate) fn trees(&self) -> Trees {
        let fullest = self.planes.iter().max_by_key(|plane| plane.leaves()).unwrap_or(self.plane(0));
        let (corner, level) = fullest.frame_for(self.bounds().unwrap_or_default());
        Trees { planes: array::from_fn(|bit| self.plane(bit).square(corner, level)), level, corner }
    }

    /// Visits each longest run of cells in one state but 0, as (first cell, length, state), in reading order, until
    /// `visit` fails.
    pub fn try_for_each_run<E>(&self, mut visit: impl FnMut(Point, i64, State) -> Result<(), E>) -> Result<(), E> {
        if self.planes.len() <= 1 {
            return self.plane(0).try_for_each_run(|start, length| visit(start, length, 1));
        }
        let mut close = |run: Option<Run>| run.map_or(Ok(()), |run| visit(run.start, run.length, run.state));
        let mut open: Option<Run> = None;
        let trees = self.trees();
        scan_strip(&[(trees.corner.x, trees.stack())], trees.corner.y, trees.level, &mut |start, words| {
            let mut left = occupied(words);
            while left != 0 {
                let run = Run::first_in(words, left, start);
                left &= u64::MAX.unbounded_shl((run.end().x - start.x) as u32);
                match &mut open {
                    Some(open) if open.end() == run.start && open.state == run.state => open.length += run.length,
                    _ => close(open.replace(run))?,
                }
            }
            Ok(())
        })?;
        close(open)
    }

    /// Every cell that is not in state 0, with its state, in reading order.
    pub fn to_vec(&self) -> Vec<(Point, State)> {
        let mut cells = Vec::new();
        let Ok(()) = self.try_for_each_run::<Infallible>(|start, length, state| {
            cells.extend(Rect::sized(start, Point::new(length, 1)).points().map(|cell| (cell, state)));
            Ok(())
        });
        cells
    }
}

/// Visits the words of a left-to-right strip of squares, a row at a time. Each square comes with its x.
fn scan_strip<E>(
    strip: &[(i64, Stack)],
    top: i64,
    level: u32,
    visit: &mut impl FnMut(Point, &[u64; MAX_PLANES]) -> Result<(), E>,
) -> Result<(), E> {
    if level == LEAF_LEVEL {
        let leaves: Vec<_> = strip.iter().map(|&(x, stack)| (x, stack.map(rows))).collect();
        for y in 0..LEAF_SIDE {
            for (x, leaves) in &leaves {
                visit(Point::new(*x, top + y), &leaves.map(|leaf| leaf[y as usize]))?;
            }
        }
        return Ok(());
    }
    for west in [0, 2] {
        let mut half = Vec::new();
        for &(x, stack) in strip {
            for index in [west, west + 1] {
                half.extend(child_stack(stack, index).map(|child| (x + quadrant(index, level).x, child)));
            }
        }
        if !half.is_empty() {
            scan_strip(&half, top + quadrant(west, level).y, level - 1, visit)?;
        }
    }
    Ok(())
}
