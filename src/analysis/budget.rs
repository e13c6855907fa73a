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

/// Why an analysis ended without an answer.
#[derive(Debug, Clone)]
pub(super) enum Halt {
    /// A limit was reached, the user cancelled, or the work was too large or hopeless to go on with.
    Spent,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Memory(_)) { Self::Spent } else { Self::Failed(error) }
    }
}

pub(super) type Attempt<T> = Result<T, Halt>;

/// `None` if the budget ran out first.
pub(super) fn if_affordable<T>(attempt: Attempt<T>) -> crate::Result<Option<T>> {
    match attempt {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::Spent) => Ok(None),
        Err(Halt::Failed(error)) => Err(error),
    }
}

pub(super) struct Budget<'a> {
    generations: u64,
    deadline: Cell<Option<Instant>>,
    /// The furthest generation that has been seen.
    reached: Cell<u64>,
    /// How often a limit has refused to let something go on.
    refusals: Cell<u64>,
    keep_going: &'a dyn Fn(u64) -> bool,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits, keep_going: &'a dyn Fn(u64) -> bool) -> Self {
        Self {
            generations: limits.generations.min(Limits::MAX_GENERATIONS),
            deadline: Cell::new(Instant::now().checked_add(limits.time)),
            reached: Cell::new(0),
            refusals: Cell::new(0),
            keep_going,
        }
    }

    pub fn reached(&self) -> u64 {
        self.reached.get()
    }

    /// Asks to go on to a generation.
    pub fn pass(&self, generation: u64) -> Attempt<()> {
        if generation > self.generations {
            return Err(self.refuse());
        }
        self.check()?;
        self.reached.set(self.reached().max(generation));
        Ok(())
    }

    fn refuse(&self) -> Halt {
        self.refusals.set(self.refusals.get() + 1);
        Halt::Spent
    }

    /// `None` if `work` gives up of itself, as it would on any budget. If this budget stops it, more might have given
    /// another answer, so the halt is passed on.
    pub fn unless_given_up<T>(&self, work: impl FnOnce() -> Attempt<T>) -> Attempt<Option<T>> {
        let refusals = self.refusals.get();
        match work() {
            Err(Halt::Spent) if self.refusals.get() == refusals => Ok(None),
            attempt => attempt.map(Some),
        }
    }

    pub fn check(&self) -> Attempt<()> {
        let in_time = self.deadline.get().is_none_or(|deadline| Instant::now() < deadline);
        if in_time && (self.keep_going)(self.reached()) { Ok(()) } else { Err(self.refuse()) }
    }

    /// Takes an engine all the way to one of its own generations.
    pub fn advance(&self, engine: &mut dyn Engine, target: &BigUint) -> Attempt<()> {
        engine.advance_to(target, &mut || self.check().is_ok())?;
        if engine.generation() < target { Err(Halt::Spent) } else { Ok(()) }
    }

    /// Runs `work` on a `share` of the time that is left.
    pub fn with_share<T>(&self, share: f64, work: impl FnOnce() -> T) -> T {
        let (whole, now) = (self.deadline.get(), Instant::now());
        self.deadline.set(whole.map(|deadline| now + (deadline - now).mul_f64(share)));
        let result = work();
        self.deadline.set(whole);
        result
    }

    /// The generation to look at after `generation`: half as far again, and even, since B0 rules alternate.
    pub fn next_look(&self, generation: u64) -> Attempt<u64> {
        let next = (generation + (generation / 2).max(8)).min(self.generations) & !1;
        if next > generation { Ok(next) } else { Err(self.refuse()) }
    }
}
