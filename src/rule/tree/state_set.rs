//! A set of states.

use std::array;

use crate::rule::State;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateSet([u64; 4]);

impl StateSet {
    pub fn all(states: usize) -> Self {
        (0..=State::MAX).take(states).collect()
    }

    pub fn of(state: State) -> Self {
        [state].into_iter().collect()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn contains(self, state: State) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }

    pub fn within(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// In ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = State> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&bits| bits != 0)?;
            let bit = self.0[word].trailing_zeros();
            self.0[word] ^= 1 << bit;
            Some(64 * word as State + bit as State)
        })
    }
}

impl FromIterator<State> for StateSet {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        let mut set = Self::default();
        for state in states {
            set.0[usize::from(state / 64)] |= 1 << (state % 64);
        }
        set
    }
}
