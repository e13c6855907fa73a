//! The 3 x 3 cells that a rule looks at.

/// The bit of each cell in a [`super::Table`] index. This is the order of Golly's MAP strings.
pub mod cell {
    pub const NW: usize = 256;
    pub const N: usize = 128;
    pub const NE: usize = 64;
    pub const W: usize = 32;
    pub const CENTRE: usize = 16;
    pub const E: usize = 8;
    pub const SW: usize = 4;
    pub const S: usize = 2;
    pub const SE: usize = 1;
}

/// Which of the eight surrounding cells a rule looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    Moore,
    /// The square grid sheared into hexagons: NE and SW are ignored.
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    /// The [`cell`] bits of the neighbours.
    #[inline(always)]
    pub(super) fn neighbours(self) -> usize {
        use cell::*;
        match self {
            Self::Moore => NW | N | NE | W | E | SW | S | SE,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    /// Whether the cell at this position of the nine, in reading order, is a neighbour.
    #[inline(always)]
    pub(super) fn includes(self, position: usize) -> bool {
        self.neighbours() & cell::NW >> position != 0
    }

    /// The letter that ends a rule's name.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }
}
