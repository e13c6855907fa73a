//! The letters that stand for states.
//!
//! With two states they are `b` and `o`. With more, `.` is state 0, `A` to `X` are 1 to 24, and each prefix from `p`
//! to `y` adds 24 more than the one before it.

use crate::rule::State;

/// The states that one letter can stand for, apart from 0.
pub const CAPITALS: u8 = 24;

/// A state as it is written.
#[derive(Clone, Copy)]
pub struct Letters {
    pub prefix: Option<u8>,
    pub letter: u8,
}

impl Letters {
    pub const fn single(letter: u8) -> Self {
        Self { prefix: None, letter }
    }

    /// Under a rule of more than two states.
    #[inline]
    pub fn of(state: State) -> Self {
        let Some(index) = state.checked_sub(1) else { return Self::single(b'.') };
        let group = index / CAPITALS;
        Self { prefix: (group > 0).then_some(b'o' + group), letter: b'A' + index % CAPITALS }
    }

    /// The state that a capital stands for, with or without a prefix. It may be past the last that there is.
    #[inline]
    pub fn number(self) -> u32 {
        let group = self.prefix.map_or(0, |prefix| prefix - b'o');
        u32::from(group) * u32::from(CAPITALS) + u32::from(self.letter - b'A') + 1
    }
}

/// A state as many-state RLE spells it: `.`, `A` to `X`, then `pA` and so on.
pub fn state_letters(state: State) -> String {
    let Letters { prefix, letter } = Letters::of(state);
    prefix.into_iter().chain([letter]).map(char::from).collect()
}
