//! One step of a square, on as many threads as it turns out to deserve.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::base::BaseCase;
use super::evolve::{FUTURES_EACH_CHECK, Span, Worker};
use super::id::{EMPTY, Id};
use super::nodes::Nodes;
use super::square::Square;
use super::watch::{Halt, Watch};

/// Other threads are woken once this many futures have been worked out, which takes about half a millisecond.
const FUTURES_ALONE: u32 = 1024;

pub struct Step<'a, 'b> {
    pub nodes: &'a mut Nodes,
    /// One for each thread that has worked so far.
    pub base_cases: &'a mut Vec<BaseCase>,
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
            if checks_left_alone > 0 {
                self.work_alone(square, &mut checks_left_alone)?;
            } else {
                self.work_together(square)?;
            }
        }
    }

    /// Works until the square is done, a table is full, or there are no checks left.
    fn work_alone(&mut self, square: Square, checks_left: &mut u32) -> Result<(), Halt> {
        let mut outcome = Ok(());
        let mut check = |bytes: u64| {
            outcome = self.watch.check(bytes);
            *checks_left -= 1;
            outcome.is_ok() && *checks_left > 0
        };
        for (nodes, base_case) in self.nodes.writers(1).zip(&mut *self.base_cases) {
            let mut worker = Worker { nodes, base_case, span: self.span, seat: None, check: &mut check, futures: 0 };
            // Whatever paused it, the caller goes by what was remembered.
            let _ = worker.run(square.id, square.level);
        }
        outcome
    }

    /// Works until the square is done or a table is full. The first thread to stop stops the others.
    fn work_together(&mut self, Square { id, level, .. }: Square) -> Result<(), Halt> {
        let threads = rayon::current_num_threads();
        self.base_cases.resize(threads.max(self.base_cases.len()), self.base_cases[0].clone());
        let span = self.span;
        let is_over = &AtomicBool::new(false);
        let mut outcome = Ok(());
        let mut seats = self.nodes.writers(threads).zip(&mut *self.base_cases).enumerate();
        let own_seat = seats.next();
        let work = move |(seat, (nodes, base_case)), check: &mut dyn FnMut(u64) -> bool| {
            let seat = (threads > 1).then_some(seat);
            let _: Result<Id, _> = Worker { nodes, base_case, span, seat, check, futures: 0 }.run(id, level);
            is_over.store(true, Relaxed);
        };
        rayon::in_place_scope(|scope| {
            for seat in seats {
                scope.spawn(move |_| work(seat, &mut |_| !is_over.load(Relaxed)));
            }
            // Only the calling thread may ask whether to keep going.
            work(own_seat.expect("there is at least one thread"), &mut |bytes| {
                outcome = self.watch.check(bytes);
                outcome.is_ok() && !is_over.load(Relaxed)
            });
        });
        outcome
    }
}
