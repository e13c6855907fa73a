//! Random boards that any engine can make for itself, cell for cell alike. `shaders/rewrite.wgsl` is the GPU's maker.

use std::array;

use super::interleave::{InterleavedRow, ROW_WORDS, deinterleave};
use super::{Pattern, PatternBuilder, Point, Rect};
use crate::error::{Result, bad_input};

/// A density is a whole number of 2^-16ths.
pub const DENSITY_BITS: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Soup {
    pub(crate) seed: [u32; 2],
    pub(crate) density: u32,
}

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

    /// The 512 cells from x = 512 * `block` of row `y`, counting from the board's top-left cell.
    #[inline]
    pub(crate) fn row(&self, block: u32, y: u32) -> InterleavedRow {
        if self.density >> DENSITY_BITS != 0 {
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
        let blocks = local.squares(512);
        let mut builder = PatternBuilder::default();
        for at in Rect::new(blocks.min.x, local.min.y, blocks.size().x, local.size().y).points() {
            for (word, bits) in deinterleave(&self.row(at.x as u32, at.y as u32)).into_iter().enumerate() {
                builder.add_word(Point::new(512 * at.x + 64 * word as i64, at.y), bits);
            }
        }
        builder.build().moved(anchor).crop(rect)
    }
}
