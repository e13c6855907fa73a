//! Colours.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Theme {
    /// Green and gold on deep blue
    #[default]
    Agar,
    /// Fire on charcoal
    Ember,
    /// Ink on paper
    Paper,
    /// Blue and orange, which colour-blind eyes tell apart
    Clear,
}

/// sRGB, as 0xRRGGBB.
#[derive(Debug, Clone, Copy)]
pub struct Palette {
    pub is_dark: bool,
    /// Beyond a dead edge.
    pub outside: u32,
    pub dead: u32,
    pub grid: u32,
    pub live: u32,
    /// What a live cell turns to as it ages, and what one that has died fades from.
    pub old: u32,
    pub trail: u32,
    /// An undisturbed background's live cells, and the places where they are missing.
    pub dimmed: u32,
    pub scar: u32,
    /// Selections, ghosts and buttons.
    pub accent: u32,
    /// A second kind of live cell, as under Immigration.
    pub second: u32,
}

impl Theme {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Agar, "Agar"),
        (Self::Ember, "Ember"),
        (Self::Paper, "Paper (light)"),
        (Self::Clear, "Clear (colour-blind safe)"),
    ];

    pub fn palette(self) -> Palette {
        #[rustfmt::skip]
        let [outside, dead, grid, live, old, trail, dimmed, scar, accent, second] = match self {
            Self::Agar =>  [0x04060a, 0x0b121c, 0x1c2a3a, 0xf4f0a8, 0x3fc9a0, 0x24566b, 0x1f5a5c, 0x151a2e, 0x4fc3f7, 0xe8609a],
            Self::Ember => [0x060505, 0x141110, 0x2c2522, 0xffe2a8, 0xf0762b, 0x6e2118, 0x54403a, 0x221312, 0xff9d4a, 0x4f9df0],
            Self::Paper => [0xd5d1c6, 0xfaf8f2, 0xdfdbcf, 0x14161c, 0x2d5fa8, 0xf0c9a4, 0xb9c2c9, 0xf6ebe0, 0x1f6fd0, 0xe0561f],
            Self::Clear => [0x000000, 0x0e0e12, 0x2a2a32, 0xffb93a, 0x6cc4f5, 0x5a4a1e, 0x1b4f7a, 0x1c1c22, 0x56b4e9, 0x3f8ff0],
        };
        Palette { is_dark: self != Self::Paper, outside, dead, grid, live, old, trail, dimmed, scar, accent, second }
    }
}

/// How cells are coloured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub theme: Theme,
    pub grid_lines: bool,
    /// Dim an agar or wick, and light what differs from it.
    pub dim_background: bool,
    /// Colour by age, with fading trails.
    pub ageing: bool,
    /// Draw a rule file's icons, where cells are large enough.
    pub icons: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self { theme: Theme::default(), grid_lines: true, dim_background: true, ageing: false, icons: true }
    }
}
