//! The shapes that the step kernel comes in. All give the same cells, over the same tiles.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::engine::tiled::job::{HALO, TILE};
use crate::rule::circuit::Gates;

/// How a tile is shared out. Each workgroup steps one *strip* of it, with a margin of 16 rows above and below.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layout {
    /// One strip. It wastes the least on margins, and takes the most registers.
    FourRows,
    /// Three strips.
    TwoRows,
    /// Five strips, which spread a few tiles over more of a GPU.
    OneRow,
}

impl Layout {
    /// Rows of 512 cells that each thread holds.
    pub fn rows(self) -> u32 {
        match self {
            Self::FourRows => 4,
            Self::TwoRows => 2,
            Self::OneRow => 1,
        }
    }

    /// The fewest that make whole warps of at most 128 threads, which every GPU has the workgroup memory for.
    pub fn strips(self) -> u32 {
        match self {
            Self::FourRows => 1,
            Self::TwoRows => 3,
            Self::OneRow => 5,
        }
    }

    pub fn threads(self) -> u32 {
        (TILE as u32 / self.strips() + 2 * HALO as u32) / self.rows()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub layout: Layout,
    pub gates: Gates,
}

impl Shape {
    pub const ALL: [Self; 6] = [
        Self { layout: Layout::FourRows, gates: Gates::ThreeInput },
        Self { layout: Layout::FourRows, gates: Gates::TwoInput },
        Self { layout: Layout::TwoRows, gates: Gates::ThreeInput },
        Self { layout: Layout::TwoRows, gates: Gates::TwoInput },
        Self { layout: Layout::OneRow, gates: Gates::ThreeInput },
        Self { layout: Layout::OneRow, gates: Gates::TwoInput },
    ];
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.layout.rows();
        let inputs = if self.gates == Gates::ThreeInput { 3 } else { 2 };
        f.pad(&format!("{rows}-row, {inputs}-input"))
    }
}
