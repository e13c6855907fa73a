//! The board that the game is played on, and its two sides.

use crate::universe::Rect;

pub const SIDE: i64 = 25;
/// Cells count from the top-left corner.
pub const BOARD: Rect = Rect::new(0, 0, SIDE, SIDE);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}
