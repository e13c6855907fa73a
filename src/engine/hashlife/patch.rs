//! The leaves of a rule tree: small *patches*, with a byte for each cell.
//!
//! A tree costs a lookup for every cell, where other rules step 512 cells in a few instructions. So remembering pays
//! down to much smaller squares.

use std::array;

use crate::rule::State;
use crate::rule::tree::Lookup;

pub const PATCH_LEVEL: u32 = 2;
pub const PATCH_SIDE: usize = 1 << PATCH_LEVEL;

/// Row by row.
pub type Patch = [[State; PATCH_SIDE]; PATCH_SIDE];

pub const PATCH_WORDS: usize = size_of::<Patch>() / size_of::<u64>();

/// Four patches make a square of this side.
const SIDE: usize = 2 * PATCH_SIDE;
const AREA: usize = SIDE * SIDE;
/// How far a cell's north-west neighbour is before it.
const REACH: usize = SIDE + 1;

/// The lowest bit of each state in a row.
const LOW_BITS: u32 = 0x0101_0101;

/// One plane of a patch's row, from bit 0.
#[inline]
pub fn bits_of(states: [State; PATCH_SIDE], plane: usize) -> u32 {
    // The product gathers a bit of each byte in the top byte.
    (u32::from_le_bytes(states) >> plane & LOW_BITS).wrapping_mul(0x0102_0408) >> 24
}

/// The row whose planes are the lowest bits of `planes`.
#[inline]
pub fn states_of(planes: impl Iterator<Item = u32>) -> [State; PATCH_SIDE] {
    let mut states = 0;
    for (plane, bits) in planes.enumerate() {
        // The product moves bit n to byte n.
        states |= ((bits & 15) * 0x0020_4081 & LOW_BITS) << plane;
    }
    states.to_le_bytes()
}

/// The middle of four patches, at most two generations on.
#[inline(always)]
pub fn advance(lookup: &Lookup, quarters: [&Patch; 4], generations: u32) -> Patch {
    // The square row by row, with room before and after for the neighbours of its corners.
    let mut cells = [0; AREA + 2 * REACH];
    for (y, row) in cells[REACH..][..AREA].as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
        let west = y / PATCH_SIDE * 2;
        row[..PATCH_SIDE].copy_from_slice(&quarters[west][y % PATCH_SIDE]);
        row[PATCH_SIDE..].copy_from_slice(&quarters[west + 1][y % PATCH_SIDE]);
    }
    if generations == 2 {
        generation::<1>(lookup, &mut cells);
    }
    if generations > 0 {
        generation::<2>(lookup, &mut cells);
    }
    let corner = REACH + PATCH_SIDE / 2 * (SIDE + 1);
    array::from_fn(|y| *cells[corner + y * SIDE..].first_chunk().expect("it is within the square"))
}

/// Advances the cells that are at least `MARGIN` from the edge.
#[inline(always)]
fn generation<const MARGIN: usize>(lookup: &Lookup, cells: &mut [State; AREA + 2 * REACH]) {
    let around = |cell: usize| cells[cell / 3 * SIDE + cell % 3..].first_chunk().expect("there is room");
    let wanted = (MARGIN..SIDE - MARGIN).flat_map(|y| (MARGIN..SIDE - MARGIN).map(move |x| y * SIDE + x));
    let mut next = [0; AREA];
    lookup.advance(around, wanted, &mut next);
    cells[REACH..][..AREA].copy_from_slice(&next);
}
