//! A boolean function of the nine cells of a neighbourhood.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// One bit for each of the 512 neighbourhoods, indexed as [`super::cell`] says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Table(pub(super) [u64; 8]);

impl Table {
    pub const NEVER: Self = Self([0; 8]);
    pub const ALWAYS: Self = Self([u64::MAX; 8]);

    /// The table that is true for each neighbourhood of which `holds` is.
    pub fn from_fn(mut holds: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for index in 0..512 {
            words[index / 64] |= u64::from(holds(index)) << (index % 64);
        }
        Self(words)
    }

    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn is_never(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// For how many neighbourhoods it is true.
    #[inline]
    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The function that sees each neighbour at the offset that `place` moves it to.
    pub fn rearranged(&self, place: impl Fn(i64, i64) -> (i64, i64)) -> Self {
        Self::from_fn(|index| self.get(rearrange(index, &place)))
    }
}

/// Moves every live cell of a neighbourhood from its offset (dx, dy) to `place(dx, dy)`.
pub(super) fn rearrange(index: usize, place: impl Fn(i64, i64) -> (i64, i64)) -> usize {
    let bit_at = |dx: i64, dy: i64| 1 << (4 - 3 * dy - dx);
    let mut moved = 0;
    for dy in -1..=1 {
        for dx in -1..=1 {
            if index & bit_at(dx, dy) != 0 {
                let (new_dx, new_dy) = place(dx, dy);
                moved |= bit_at(new_dx, new_dy);
            }
        }
    }
    moved
}

macro_rules! wordwise {
    ($operator:ident, $method:ident) => {
        impl $operator for Table {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}
wordwise!(BitAnd, bitand);
wordwise!(BitOr, bitor);
wordwise!(BitXor, bitxor);

impl Not for Table {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        self ^ Self::ALWAYS
    }
}
