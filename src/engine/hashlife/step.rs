//! One step of a square, on as many threads as it turns out to deserve.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::base::BaseCase;
use super::evolve::{FUTURES_EACH_CHECK, Span, Worker};
use super::id::EMPTY;
use super::nodes::Nodes;
use super::shifts::Shifts;
use super::square::Square;
use super::streams::{Budget, CUT_LEVELS};
use super::watch::{Halt, Watch};
use super::writer::Writer;

/// Other threads are woken once this many futures have been worked out, which takes about half a millisecond.
const FUTURES_ALONE: u32 = 1024;

/// What one thread keeps from one step to the next. The alignment keeps two threads' out of one cache line.
#[derive(Clone)]
#[repr(align(128))]
struct Kit {
    base_case: BaseCase,
    budget: Budget,
}

pub struct Crew {
    /// One for each thread that has worked so far.
    kits: Vec<Kit>,
    shifts: Shifts,
    /// Squares of this level or more are not cut into streams.
    least_uncut_level: u32,
}

impl Crew {
    pub fn new(base_case: BaseCase) -> Self {
        let kits = vec![Kit { base_case, budget: Budget::default() }];
        Self { kits, shifts: Shifts::default(), least_uncut_level: CUT_LEVELS.end }
    }

    /// A collection loses what was known of a cut. So that a step still ends, each leaves it only smaller cuts.
    pub fn cut_less(&mut self, exponent: u32) {
        self.least_uncut_level = self.least_uncut_level.min(exponent + 3).saturating_sub(1);
    }

    pub fn cut_freely(&mut self) {
        self.least_uncut_level = CUT_LEVELS.end;
    }
}

pub struct Step<'a, 'b> {
    pub nodes: &'a mut Nodes,
    pub crew: &'a mut Crew,
    pub span: Span,
    pub watch: Watch<'b>,
}

impl Step<'_, '_> {
    /// The middle of a square, after the step or a quarter of its side, whichever is less.
    pub fn middle_of(&mut self, square: Square) -> Result<Square, Halt> {
        let mut checks_left_alone = FUTURES_ALONE / FUTURES_EACH_CHECK;
        loop {
            let future = self.nodes.branch(square.id).future;
            if future.stride == self.span.stride(square.level) || square.id == EMPTY {
                return Ok(Square { id: future.middle, level: square.level - 1, ..square });
            }
            self.nodes.release();
            self.nodes.make_room(self.watch.memory_limit());
            if checks_left_alone == 0 {
                self.work_a_shift(square)?;
                continue;
            }
            self.work(square, 1, &mut || {
                checks_left_alone -= 1;
                checks_left_alone > 0
            })?;
        }
    }

    fn work_a_shift(&mut self, square: Square) -> Result<(), Halt> {
        let threads = if self.crew.shifts.is_together() { rayon::current_num_threads() } else { 1 };
        let length = self.crew.shifts.time_left();
        let squares_before = self.nodes.branches.count();
        let start = Instant::now();
        let outcome = self.work(square, threads, &mut || start.elapsed() < length);
        self.crew.shifts.record(start.elapsed(), self.nodes.branches.count() - squares_before);
        outcome
    }

    /// Works until the square is done, a table is full, or `may_go_on` says no. The first thread to stop stops the others.
    fn work(&mut self, square: Square, threads: usize, may_go_on: &mut dyn FnMut() -> bool) -> Result<(), Halt> {
        let kits = &mut self.crew.kits;
        while kits.len() < threads {
            kits.push(kits[0].clone());
        }
        // Only a square that takes its longest step is cut.
        let end = self.crew.least_uncut_level.min(self.span.exponent + 3);
        let cut_levels = &if kits[0].base_case.is_life() { CUT_LEVELS.start..end } else { 0..0 };
        let span = self.span;
        let is_over = &AtomicBool::new(false);
        let run = move |(seat, (nodes, kit)): (usize, (Writer, &mut Kit)), check: &mut dyn FnMut(u64) -> bool| {
            let seat = (threads > 1).then_some(seat);
            let Kit { base_case, budget } = kit;
            let cut_levels = cut_levels.clone();
            let mut worker = Worker { nodes, base_case, span, cut_levels, budget, seat, check, futures: 0 };
            // However it ends, the caller goes by what has been remembered.
            let _ = worker.run(square.id, square.level);
            is_over.store(true, Relaxed);
        };

        let mut seats = self.nodes.writers(threads).zip(kits).enumerate();
        let own_seat = seats.next().expect("there is at least one thread");
        let mut outcome = Ok(());
        // Only the calling thread may ask whether to keep going.
        let mut own_check = |bytes: u64| {
            outcome = self.watch.check(bytes);
            outcome.is_ok() && may_go_on() && !is_over.load(Relaxed)
        };
        if threads == 1 {
            run(own_seat, &mut own_check);
        } else {
            rayon::in_place_scope(|scope| {
                for seat in seats {
                    scope.spawn(move |_| run(seat, &mut |_| !is_over.load(Relaxed)));
                }
                run(own_seat, &mut own_check);
            });
        }
        outcome
    }
}
