//! The smallest squares, as bits.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};

use crate::universe::{Point, Rect};

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
pub const LEAF_WORDS: usize = size_of::<Leaf>() / size_of::<u64>();

pub fn row_index(y: usize) -> usize {
    y % 8 * 4 + y / 8
}

/// One plane of 32 x 32 cells, with row y at [`row_index`]`(y)`. In this order a vector holds every eighth row, so that a row's
/// neighbours are whole vectors.
#[derive(Clone, Copy, PartialEq, Eq, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Leaf(pub [u32; LEAF_SIDE]);

macro_rules! rowwise {
    ($operator:ident, $method:ident) => {
        impl $operator for Leaf {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|row| self.0[row].$method(other.0[row])))
            }
        }
    };
}
rowwise!(BitAnd, bitand);
rowwise!(BitOr, bitor);
rowwise!(BitXor, bitxor);

impl Not for Leaf {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(u32::not))
    }
}

impl Leaf {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, row| any | row) == 0
    }

    pub fn population(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// Around its live cells, from its corner.
    pub fn bounds(&self) -> Option<Rect> {
        let mut columns = 0u32;
        let mut rows = 0u32;
        for y in 0..LEAF_SIDE {
            let row = self.0[row_index(y)];
            columns |= row;
            rows |= u32::from(row != 0) << y;
        }
        let bottom_right = Point::new(columns.checked_ilog2()?.into(), rows.ilog2().into());
        let top_left = Point::new(columns.trailing_zeros().into(), rows.trailing_zeros().into());
        Some(Rect::spanning(top_left, bottom_right))
    }
}
