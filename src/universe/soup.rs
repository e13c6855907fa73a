//! Random boards that any engine can make for itself, cell for cell alike. `shaders/rewrite.wgsl` is the GPU's maker.
//!
//! There is no generator with a state. Each word of cells is a hash of the seed and of its own place, so any part of
//! a board can be made alone, in any order. A hash's bits are live half of the time, and other densities come from
//! combining several hashes with AND and OR, as the binary digits of the density say.

use std::array;

use super::interleave::{InterleavedRow, ROW_WORDS, deinterleave};
use super::{Cells, Orientation, Pattern, PatternBuilder, Point, Rect};
use crate::error::{Result, bad_input};
use crate::rule::{Rule, State};

/// A density is a whole number of 2^-16ths.
pub const DENSITY_BITS: u32 = 16;
/// The cells of a row that are made at once.
const BLOCK_CELLS: i64 = 32 * ROW_WORDS as i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Soup {
    seed: [u32; 2],
    density: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Symmetry {
    #[default]
    None,
    Mirror,
    TwoMirrors,
    HalfTurn,
    QuarterTurn,
}

impl Symmetry {
    pub const ALL: [(Self, &str); 5] = [
        (Self::None, "None"),
        (Self::Mirror, "Mirror"),
        (Self::TwoMirrors, "Two mirrors"),
        (Self::HalfTurn, "Half turn"),
        (Self::QuarterTurn, "Quarter turn"),
    ];

    /// Adding the image of all that there is under each of these, in order, makes any cells symmetric.
    pub fn turns(self) -> &'static [Orientation] {
        match self {
            Self::None => &[],
            Self::Mirror => &[Orientation::FLIP_X],
            Self::TwoMirrors => &[Orientation::FLIP_X, Orientation::FLIP_Y],
            Self::HalfTurn => &[Orientation::HALF_TURN],
            Self::QuarterTurn => &[Orientation::CLOCKWISE, Orientation::HALF_TURN],
        }
    }
}

/// A hash of one word, in which each bit depends on all the others.
fn scramble(mut word: u32) -> u32 {
    word = (word ^ word >> 16).wrapping_mul(0x7feb_352d);
    word = (word ^ word >> 15).wrapping_mul(0x846c_a68b);
    word ^ word >> 16
}

impl Soup {
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(bad_input!("the density must be from 0 to 1, not {density}"));
        }
        let low = scramble(seed as u32 ^ 0x9e37_79b9);
        let density = (density * f64::from(1 << DENSITY_BITS)).round() as u32;
        Ok(Self { seed: [low, scramble((seed >> 32) as u32 ^ low)], density })
    }

    /// A half-dense soup that has nothing to do with this one.
    fn coin_tosses(&self) -> Self {
        Self { seed: self.seed.map(|word| scramble(!word)), density: 1 << (DENSITY_BITS - 1) }
    }

    /// As `shaders/soup.wgsl` takes it.
    pub(crate) fn words(&self) -> [u32; 4] {
        [self.seed[0], self.seed[1], self.density, 0]
    }

    /// The 512 cells from x = 512 * `block` of row `y`, counting from the board's top-left cell.
    #[inline]
    pub(crate) fn row(&self, block: u32, y: u32) -> InterleavedRow {
        let is_full = self.density >> DENSITY_BITS != 0;
        if is_full {
            return [u32::MAX; ROW_WORDS];
        }
        let mut words = [0; ROW_WORDS];
        // Each digit of the density, lowest first, moves the chance halfway to 0 or to 1.
        for digit in self.density.trailing_zeros()..DENSITY_BITS {
            let key = scramble(scramble(y ^ self.seed[0]).wrapping_add(digit) ^ self.seed[1]);
            words = array::from_fn(|word| {
                let random = scramble(scramble(block.wrapping_mul(16) + word as u32) ^ key);
                if self.density >> digit & 1 == 1 { words[word] | random } else { words[word] & random }
            });
        }
        words
    }

    /// The cells within `rect`, for a board whose top-left cell is `anchor`.
    pub fn cells(&self, anchor: Point, rect: Rect) -> Pattern {
        let local = rect.moved(-anchor);
        let blocks = local.squares(BLOCK_CELLS);
        let mut builder = PatternBuilder::default();
        for y in local.min.y..local.max.y {
            for block in blocks.min.x..blocks.max.x {
                let words = deinterleave(&self.row(block as u32, y as u32));
                for (word, bits) in (0..).zip(words) {
                    builder.add_word(Point::new(BLOCK_CELLS * block + 64 * word, y), bits);
                }
            }
        }
        builder.build().moved(anchor).crop(rect)
    }

    /// Random cells that try out every state of `rule`. About half of them are in state 1, and the rest lie in patches,
    /// so that walls and the like leave something alive.
    pub fn cells_in_all_states(&self, rule: &Rule, rect: Rect) -> Cells {
        const PATCH_SIDE: i64 = 8;
        let live = self.cells(rect.min, rect);
        if !rule.has_many_states() {
            return live.into();
        }
        let mut random = fastrand::Rng::with_seed(bytemuck::cast(self.seed));
        let mut state_of = |cell: Point| {
            let patch = cell.map(|n| n.div_euclid(PATCH_SIDE));
            if (patch.x + patch.y) % 2 == 0 { 1 } else { random.usize(1..rule.states()) as State }
        };
        live.cells().into_iter().map(|cell| (cell, state_of(cell))).collect()
    }

    /// As [`Self::cells`], in the states that a soup has under `rule`.
    pub fn cells_for(&self, rule: &Rule, anchor: Point, rect: Rect) -> Cells {
        let live = self.cells(anchor, rect);
        if !rule.has_two_sides() {
            return live.into();
        }
        let second_side = live.common(&self.coin_tosses().cells(anchor, rect));
        Cells::from(live).overlaid(&Cells::in_state(&second_side, 2))
    }
}
