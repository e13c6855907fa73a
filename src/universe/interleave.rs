//! The bit order of the fast engines: of 512 cells in a row, cell x is bit x / 16 of word x % 16.
//! A cell's neighbours are then whole words away, and stepping needs almost no shifts.
//!
//! Think of the row as 32 *groups* of 16 cells. Word n of the interleaved row holds cell n of every group, so going
//! from one order to the other is transposing a matrix of bits.

use std::array;

pub const ROW_WORDS: usize = 16;

pub type InterleavedRow = [u32; ROW_WORDS];
/// The same 512 cells in order: cell x is bit x % 64 of word x / 64.
pub type PlainRow = [u64; 8];

pub fn interleave(plain: &PlainRow) -> InterleavedRow {
    let group = |number: usize| u32::from((plain[number / 4] >> (number % 4 * 16)) as u16);
    transpose_halves(array::from_fn(|word| group(word) | group(word + 16) << 16))
}

pub fn deinterleave(row: &InterleavedRow) -> PlainRow {
    let words = transpose_halves(*row);
    let group = |number: usize| u64::from((words[number % 16] >> (number / 16 * 16)) as u16);
    array::from_fn(|word| (0..4).map(|part| group(4 * word + part) << (16 * part)).sum())
}

/// Transposes the low halves of the words as one 16 x 16 bit matrix, and the high halves as another. It swaps the two
/// off-diagonal blocks of 8 x 8, then those of 4 x 4 within every block, and so on down to single bits.
#[inline(always)]
fn transpose_halves(words: InterleavedRow) -> InterleavedRow {
    #[inline(always)]
    fn swap_blocks<const WIDTH: usize>(words: InterleavedRow) -> InterleavedRow {
        // `WIDTH` ones, then as many zeros, over and over.
        let low = u32::MAX / ((1 << WIDTH) + 1);
        array::from_fn(|index| {
            let own = words[index];
            let partner = words[index ^ WIDTH];
            if index & WIDTH == 0 {
                own & low | (partner & low) << WIDTH
            } else {
                own & !low | (partner & !low) >> WIDTH
            }
        })
    }
    swap_blocks::<1>(swap_blocks::<2>(swap_blocks::<4>(swap_blocks::<8>(words))))
}
