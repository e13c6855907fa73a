//! How far an analysis may look, and how it stops.

use std::cell::Cell;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::Error;
use crate::engine::Engine;

/// The limits of one analysis. Past either, the answer is "unknown".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub generations: u64,
    pub time: Duration,
}

impl Limits {
    /// Far enough for anything that can be followed, and small enough to multiply by a speed.
    pub const MAX_GENERATIONS: u64 = 1 << 36;
}

impl Default for Limits {
    fn default() -> Self {
        Self { generations: Self::MAX_GENERATIONS, time: Duration::from_secs(20) }
    }
}

/// A common period of two things. Absurdly long ones are capped, since nothing could be followed that far.
pub fn capped_lcm(a: u64, b: u64) -> u64 {
    (a / num_integer::gcd(a, b)).saturating_mul(b).min(Limits::MAX_GENERATIONS)
}

/// Why some work ended without an answer.
#[derive(Debug, Clone)]
pub enum Halt {
    /// A limit was reached, or the user cancelled. A larger budget might have given an answer.
    OutOfBudget,
    /// The work was too large or too hopeless to go on with, as it would be on any budget.
    GaveUp,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Memory(_)) { Self::GaveUp } else { Self::Failed(error) }
    }
}

pub type Attempt<T> = Result<T, Halt>;

/// The answer, or `None` if the work ran out of budget or gave up.
pub fn if_finished<T>(attempt: Attempt<T>) -> crate::Result<Option<T>> {
    match attempt {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::OutOfBudget | Halt::GaveUp) => Ok(None),
        Err(Halt::Failed(error)) => Err(error),
    }
}

/// The answer, or `None` if the work gave up. Running out of budget is passed on, so that no conclusion depends on
/// the size of the budget.
pub fn unless_given_up<T>(attempt: Attempt<T>) -> Attempt<Option<T>> {
    match attempt {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::GaveUp) => Ok(None),
        Err(halt) => Err(halt),
    }
}

/// What is left of an analysis's [`Limits`].
pub struct Budget<'a> {
    generations: u64,
    /// `None` if the time is too long to count.
    deadline: Cell<Option<Instant>>,
    /// The furthest generation that has been seen.
    reached: Cell<u64>,
    keep_going: &'a dyn Fn(u64) -> bool,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits, keep_going: &'a dyn Fn(u64) -> bool) -> Self {
        Self {
            generations: limits.generations.min(Limits::MAX_GENERATIONS),
            deadline: Cell::new(Instant::now().checked_add(limits.time)),
            reached: Cell::new(0),
            keep_going,
        }
    }

    pub fn reached(&self) -> u64 {
        self.reached.get()
    }

    /// Halts if the time is up, or the user has cancelled.
    pub fn check(&self) -> Attempt<()> {
        let is_in_time = self.deadline.get().is_none_or(|deadline| Instant::now() < deadline);
        if is_in_time && (self.keep_going)(self.reached()) { Ok(()) } else { Err(Halt::OutOfBudget) }
    }

    /// Asks to go on to a generation, and notes that it has been seen.
    pub fn reach(&self, generation: u64) -> Attempt<()> {
        if generation > self.generations {
            return Err(Halt::OutOfBudget);
        }
        self.check()?;
        self.reached.set(self.reached().max(generation));
        Ok(())
    }

    /// Takes an engine all the way to one of its own generations.
    pub fn advance(&self, engine: &mut dyn Engine, target: &BigUint) -> Attempt<()> {
        engine.advance_to(target, &mut || self.check().is_ok())?;
        if engine.generation() < target { Err(Halt::OutOfBudget) } else { Ok(()) }
    }

    /// Runs `work` on a `share` of the time that is left.
    pub fn with_share<T>(&self, share: f64, work: impl FnOnce() -> T) -> T {
        let final_deadline = self.deadline.get();
        let now = Instant::now();
        self.deadline.set(final_deadline.map(|deadline| now + (deadline - now).mul_f64(share)));
        let result = work();
        self.deadline.set(final_deadline);
        result
    }

    /// The generation to look at after `generation`: half as far again, and even, since B0 rules alternate.
    pub fn next_look(&self, generation: u64) -> Attempt<u64> {
        let stride = (generation / 2).max(8);
        let next = even_below((generation + stride).min(self.generations));
        if next > generation { Ok(next) } else { Err(Halt::OutOfBudget) }
    }
}

/// The latest even generation that is no later than this one.
pub fn even_below(generation: u64) -> u64 {
    generation - generation % 2
}
