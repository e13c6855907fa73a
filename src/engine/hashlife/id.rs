//! The names of squares, and what a branch holds.

use bytemuck::{Pod, Zeroable};

/// A square. 0 is the empty one of any size, and a leaf's has [`LEAF`] set.
pub type Id = u32;
pub const EMPTY: Id = 0;
pub const LEAF: Id = 1 << 31;
/// Among patches, this is set for a square with a cell that is not in a passive state. No other square can change.
pub const RESTLESS: Id = 1 << 30;

/// Where a square is among the branches, or among the leaves.
#[inline(always)]
pub fn number_of(id: Id) -> usize {
    (id & !(LEAF | RESTLESS)) as usize
}

/// [`RESTLESS`], if any of four squares has it.
#[inline(always)]
pub fn restlessness([nw, ne, sw, se]: [Id; 4]) -> Id {
    (nw | ne | sw | se) & RESTLESS
}

pub const BRANCH_WORDS: usize = size_of::<Branch>() / size_of::<u64>();
/// The words that hold its children.
pub const BRANCH_KEY_WORDS: usize = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    /// NW, NE, SW, SE.
    pub children: [Id; 4],
    pub future: Future,
}

/// The middle of a branch, some generations on.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Future {
    pub middle: Id,
    /// Stands for how many generations that is. It is 0 if nothing has been worked out.
    pub stride: u32,
}
