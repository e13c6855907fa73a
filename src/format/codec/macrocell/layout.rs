//! What the reader and the writer of macrocell must agree on.

use crate::error::{Error, bad_input};
use crate::universe::Point;

/// The level of a picture of 8 x 8 cells.
pub const BLOCK_LEVEL: u32 = 3;
/// The root's south-east quarter starts here.
pub const CENTRE: Point = Point::new(0, 1);

/// The top-left cell of a root of this level.
pub fn root_corner(level: u32) -> Point {
    CENTRE.map(|n| n - (1 << level) / 2)
}

pub fn too_many_parts() -> Error {
    bad_input!("the pattern is too large: its distinct parts pass the memory limit of 1 GiB for a file")
}

/// What Agarium says of the root on the first line. The format has no end mark, so only this shows a cut that falls
/// after a whole node.
#[derive(Clone, Copy)]
pub struct StatedRoot {
    pub level: u32,
    /// The cells that are not in state 0.
    pub population: u128,
}

impl StatedRoot {
    /// What follows `[M2]`, as in `(Agarium 1.2.3; level 6, 5 cells)`.
    pub fn signature(self) -> String {
        format!("(Agarium {}; level {}, {} cells)", env!("CARGO_PKG_VERSION"), self.level, self.population)
    }

    pub fn in_signature(signature: &str) -> Option<Self> {
        let (_, figures) = signature.strip_suffix(" cells)")?.split_once("; level ")?;
        let (level, population) = figures.split_once(", ")?;
        Some(Self { level: level.parse().ok()?, population: population.parse().ok()? })
    }
}
