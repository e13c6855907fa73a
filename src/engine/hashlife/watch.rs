//! Giving up a long piece of work when time or memory runs out.

use crate::engine::KeepGoing;

/// Why a step was given up. What it had worked out is remembered, so trying again loses little.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    Full,
    /// Its result would leave no room for the copy that saving needs.
    TooLargeToSave,
    /// On a wick or a cylinder, cells would go past where machine words can say.
    TooFar,
}

/// New squares between looks at the clock and the memory.
const CHECK_EVERY: u32 = 256;

pub struct Watch<'a> {
    memory_limit: u64,
    keep_going: KeepGoing<'a>,
    ticks: u32,
}

impl<'a> Watch<'a> {
    pub fn new(memory_limit: u64, keep_going: KeepGoing<'a>) -> Self {
        Self { memory_limit, keep_going, ticks: 0 }
    }

    /// Counts one new square. `bytes` gives the memory in use.
    #[inline(always)]
    pub fn tick(&mut self, bytes: impl FnOnce() -> u64) -> Result<(), Halt> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(CHECK_EVERY) { self.check(bytes()) } else { Ok(()) }
    }

    pub fn check(&mut self, bytes: u64) -> Result<(), Halt> {
        if bytes > self.memory_limit {
            return Err(Halt::Full);
        }
        if (self.keep_going)() { Ok(()) } else { Err(Halt::Stopped) }
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory_limit
    }
}
