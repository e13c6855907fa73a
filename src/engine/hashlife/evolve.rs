//! The recursion, as one thread runs it.
//!
//! Every thread starts at the root. A thread marks each square that it begins on, and one that finds the mark does the
//! other squares of that round first. If the marked one is still not done, it goes into it too, and so shares the work
//! further down. No thread ever waits, and two that do the same work get the same squares.

use std::ops::Range;

use super::base::{BaseCase, Generations};
use super::id::{EMPTY, Future, Id, restlessness};
use super::leaf::LEAF_LEVEL;
use super::patch::PATCH_LEVEL;
use super::streams::Budget;
use super::table::Cramped;
use super::writer::Writer;

/// The stride of a single generation from an odd one.
const ODD_STRIDE: u32 = u32::MAX;
/// The mark of a square that a thread has begun on. One that is left behind does no harm.
const BEGUN: Future = Future { middle: EMPTY, stride: u32::MAX - 1 };
/// Squares are marked from this many levels above the smallest. Less work is not worth sharing.
const LEAST_SHARED_HEIGHT: u32 = 2;
/// New futures between questions of whether to go on.
pub const FUTURES_EACH_CHECK: u32 = 128;

/// The work was broken off. What has been worked out is remembered.
pub struct Paused;

impl From<Cramped> for Paused {
    fn from(_: Cramped) -> Self {
        Self
    }
}

/// One step of `1 << exponent` generations.
#[derive(Clone, Copy)]
pub struct Span {
    pub exponent: u32,
    /// Whether it starts from an odd generation, which only a step of one generation may.
    pub is_odd: bool,
}

impl Span {
    /// What a square's future is remembered under: the step, or a quarter of its side, whichever is less.
    #[inline(always)]
    pub fn stride(self, level: u32) -> u32 {
        if self.is_odd { ODD_STRIDE } else { self.exponent.min(level - 2) + 1 }
    }
}

pub struct Worker<'a> {
    pub nodes: Writer<'a>,
    pub base_case: &'a mut BaseCase,
    pub span: Span,
    /// The levels of the squares that may be cut into streams, and what may be spent on that.
    pub cut_levels: Range<u32>,
    pub budget: &'a mut Budget,
    /// Its place among the threads, if there are several.
    pub seat: Option<usize>,
    /// Is given the bytes in use, and says whether to go on.
    pub check: &'a mut dyn FnMut(u64) -> bool,
    pub futures: u32,
}

impl Worker<'_> {
    /// Works out the future of a square of side `1 << level`, and remembers it.
    pub fn run(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        match self.base_case {
            BaseCase::Planes(_) => self.recall::<LEAF_LEVEL>(id, level),
            BaseCase::Patches(..) => self.recall::<PATCH_LEVEL>(id, level),
        }
    }

    fn brute_force(&mut self, leaves: [Id; 4], count: u32) -> Result<Id, Cramped> {
        self.base_case.advance(&mut self.nodes, leaves, Generations { count, is_first_odd: self.span.is_odd })
    }

    /// `BOTTOM` is the level of the smallest squares.
    #[inline(always)]
    fn recall<const BOTTOM: u32>(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        let future = self.nodes.future(id);
        if future.stride == self.span.stride(level) || id == EMPTY {
            return Ok(future.middle);
        }
        self.work_out::<BOTTOM>(id, level)
    }

    /// Replaces each of some squares with its future.
    #[inline(always)]
    pub(super) fn recall_all<const BOTTOM: u32, const N: usize>(
        &mut self,
        ids: &mut [Id; N],
        level: u32,
    ) -> Result<(), Paused> {
        let Some(seat) = self.seat.filter(|_| level >= BOTTOM + LEAST_SHARED_HEIGHT) else {
            for id in ids {
                *id = self.recall::<BOTTOM>(*id, level)?;
            }
            return Ok(());
        };
        let stride = self.span.stride(level);
        let mut put_off = [0; N];
        let mut count = 0;
        for turn in 0..N {
            // Squares at opposite corners have the least work in common.
            let index = if seat % 2 == 0 { turn } else { N - 1 - turn };
            let id = &mut ids[index];
            let future = self.nodes.future(*id);
            if future.stride == stride || *id == EMPTY {
                *id = future.middle;
            } else if future.stride == BEGUN.stride {
                put_off[count] = index;
                count += 1;
            } else {
                self.nodes.remember(*id, BEGUN);
                *id = self.work_out::<BOTTOM>(*id, level)?;
            }
        }
        // Each seat starts elsewhere, so that helpers spread over the squares that are left.
        for turn in 0..count {
            let index = put_off[(turn + seat) % count];
            ids[index] = self.recall::<BOTTOM>(ids[index], level)?;
        }
        Ok(())
    }

    fn work_out<const BOTTOM: u32>(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        let children = self.nodes.children(id);
        let middle = if BOTTOM == PATCH_LEVEL && restlessness(children) == 0 {
            self.middle::<BOTTOM>(children, level)?
        } else if level == BOTTOM + 1 {
            self.brute_force(children, 1 << self.span.exponent.min(level - 2))?
        } else if let Some(future) = self.future_by_parts(id, level)? {
            future
        } else {
            self.put_together::<BOTTOM>(children, level)?
        };
        self.nodes.remember(id, Future { middle, stride: self.span.stride(level) });
        Ok(middle)
    }

    /// The middle, as it is now, of the square of this level that four quarters make.
    #[inline(always)]
    fn middle<const BOTTOM: u32>(&mut self, quarters: [Id; 4], level: u32) -> Result<Id, Cramped> {
        if level == BOTTOM + 1 {
            return self.brute_force(quarters, 0);
        }
        let inner = |index: usize| self.nodes.children(quarters[index])[3 - index];
        self.nodes.join([inner(0), inner(1), inner(2), inner(3)])
    }

    /// Counts a piece of work, and now and then asks whether to go on.
    #[inline(always)]
    pub(super) fn count_work(&mut self) -> Result<(), Paused> {
        self.futures = self.futures.wrapping_add(1);
        if !self.futures.is_multiple_of(FUTURES_EACH_CHECK) {
            return Ok(());
        }
        self.budget.earn(FUTURES_EACH_CHECK);
        if (self.check)(self.nodes.bytes()) { Ok(()) } else { Err(Paused) }
    }

    /// The quarters of the nine overlapping squares of half the size, in reading order.
    #[inline(always)]
    fn overlapping(&self, children: [Id; 4]) -> [[Id; 4]; 9] {
        // Arrays are written out here because their `map` is not inlined.
        let quarter = |index: usize| self.nodes.children(children[index]);
        let [nw, ne, sw, se] = [quarter(0), quarter(1), quarter(2), quarter(3)];
        #[rustfmt::skip]
        let overlapping = [
            nw,                           [nw[1], ne[0], nw[3], ne[2]], ne,
            [nw[2], nw[3], sw[0], sw[1]], [nw[3], ne[2], sw[1], se[0]], [ne[2], ne[3], se[0], se[1]],
            sw,                           [sw[1], se[0], sw[3], se[2]], se,
        ];
        overlapping
    }

    /// Those nine squares themselves.
    #[inline(always)]
    pub(super) fn first_round(&mut self, children: [Id; 4]) -> Result<[Id; 9], Cramped> {
        let [_, north, _, west, middle, east, _, south, _] = self.overlapping(children);
        let [north, west, middle, east, south] = self.nodes.join_all([north, west, middle, east, south])?;
        let [nw, ne, sw, se] = children;
        Ok([nw, north, ne, west, middle, east, sw, south, se])
    }

    /// Nine overlapping squares of half the size give their middles, half the step on. Those make four more squares,
    /// whose middles make the result. In a step that is shorter than the square allows, the nine are not advanced.
    #[inline(always)]
    fn put_together<const BOTTOM: u32>(&mut self, children: [Id; 4], level: u32) -> Result<Id, Paused> {
        self.count_work()?;
        let mut nine = [EMPTY; 9];
        let mut first_round = [EMPTY; 9];
        if self.span.exponent >= level - 2 {
            first_round = self.first_round(children)?;
            nine = first_round;
            self.recall_all::<BOTTOM, 9>(&mut nine, level - 1).inspect_err(|_| self.nodes.hold(&first_round))?;
        } else {
            for (id, quarters) in nine.iter_mut().zip(self.overlapping(children)) {
                *id = self.middle::<BOTTOM>(quarters, level - 1)?;
            }
        }
        let second_round = self.nodes.join_all(second_round_of(&nine))?;
        let mut four = second_round;
        self.recall_all::<BOTTOM, 4>(&mut four, level - 1).inspect_err(|_| {
            self.nodes.hold(&first_round);
            self.nodes.hold(&second_round);
        })?;
        Ok(self.nodes.join(four)?)
    }
}

/// The quarters of the four overlapping squares that nine middles make.
#[inline(always)]
pub(super) fn second_round_of(nine: &[Id; 9]) -> [[Id; 4]; 4] {
    let square = |at: usize| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]];
    [square(0), square(1), square(3), square(4)]
}
