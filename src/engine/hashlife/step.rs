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
use super::watch::{Halt, Watch};
use super::writer::Writer;

/// Other threads are woken once this many futures have been worked out, which takes about half a millisecond.
const FUTURES_ALONE: u32 = 1024;

/// What the threads keep from one step to the next.
pub struct Crew {
    /// One for each thread that has worked so far.
    base_cases: Vec<BaseCase>,
    shifts: Shifts,
}

impl Crew {
    pub fn new(base_case: BaseCase) -> Self {
        Self { base_cases: vec![base_case], shifts: Shifts::default() }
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
        let base_cases = &mut self.crew.base_cases;
        while base_cases.len() < threads {
            base_cases.push(base_cases[0].clone());
        }
        let span = self.span;
        let is_over = &AtomicBool::new(false);
        let run = move |(seat, (nodes, base_case)): (usize, (Writer, &mut BaseCase)),
                        check: &mut dyn FnMut(u64) -> bool| {
            let seat = (threads > 1).then_some(seat);
            // However it ends, the caller goes by what has been remembered.
            let _ = Worker { nodes, base_case, span, seat, check, futures: 0 }.run(square.id, square.level);
            is_over.store(true, Relaxed);
        };

        let mut seats = self.nodes.writers(threads).zip(base_cases).enumerate();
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
