//! One generation of a packed torus, with SIMD. `shaders/lerman.wgsl` is the GPU's.

use fearless_simd::{Simd, dispatch, u32x16};
use rayon::prelude::*;

use super::Setting;
use crate::engine::simd::{Line, Row, level, life};
use crate::universe::Packed;

/// Words in a vector, and in the rows that one thread takes at a time.
const LANES: usize = 8;
const BAND: usize = 2048;

/// Some rows of one slice, with the row above and the row below, as seen from each cell's east, itself and its west.
/// Rows follow on with no gap, so a vector may hold several.
struct Sheet([Vec<u64>; 3]);

impl Sheet {
    /// `rows` rows from `first` on, of a `slice` of the packed board.
    #[inline(always)]
    fn new(packed: &Packed, slice: &[u64], first: usize, rows: usize) -> Self {
        let stride = packed.stride;
        let height = slice.len() / stride;
        let last_bit = (packed.board.size().x - 1) % 64;
        let mut own = Vec::with_capacity((rows + 2) * stride + LANES + 1);
        own.extend_from_slice(&slice[(first + height - 1) % height * stride..][..stride]);
        own.extend_from_slice(&slice[first * stride..][..rows * stride]);
        own.extend_from_slice(&slice[(first + rows) % height * stride..][..stride]);
        own.resize((rows + 2) * stride + LANES + 1, 0);
        // A plain loop, since `collect` would be compiled without the wide vectors.
        let mut west = vec![0; own.len()];
        let mut east = vec![0; own.len()];
        for ((west, east), (left, right)) in west[1..].iter_mut().zip(&mut east).zip(own.iter().zip(&own[1..])) {
            *west = right << 1 | left >> 63;
            *east = left >> 1 | right << 63;
        }
        // Each row goes round from its last word to its first.
        for first in (0..rows + 2).map(|row| row * stride) {
            let last = first + stride - 1;
            west[first] = own[first] << 1 | own[last] >> last_bit;
            west[last] &= u64::MAX >> (63 - last_bit);
            east[last] = own[last] >> 1 | (own[first] & 1) << last_bit;
        }
        Self([west, own, east])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, side: usize, at: usize) -> u32x16<S> {
        bytemuck::pod_read_unaligned::<Row>(bytemuck::cast_slice(&self.0[side][at..at + LANES])).load(simd)
    }

    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, at: usize) -> Line<S> {
        Line::new(self.load(simd, 0, at), self.load(simd, 1, at), self.load(simd, 2, at))
    }
}

#[inline(always)]
fn store<S: Simd>(cells: u32x16<S>, out: &mut [u64]) {
    out.copy_from_slice(&bytemuck::cast::<Row, [u64; LANES]>(Row::of(cells))[..out.len()]);
}

/// `spare` is room to work in.
pub fn step(packed: &mut Packed, setting: Setting, spare: &mut Vec<u64>) {
    spare.resize(packed.words.len(), 0);
    let band_rows = BAND.div_ceil(packed.stride);
    let slice_words = packed.stride * setting.torus_3d.height as usize;
    let slices = spare.par_chunks_mut(slice_words).enumerate();
    slices.with_min_len(BAND / slice_words + 1).for_each(|(z, slice)| {
        for (number, out) in slice.chunks_mut(band_rows * packed.stride).enumerate() {
            dispatch!(level(), simd => step_band(simd, packed, setting, z, number * band_rows, out));
        }
    });
    std::mem::swap(&mut packed.words, spare);
}

/// Steps the rows of slice `z` from `first` on, as many as `out` has room for.
#[inline(always)]
fn step_band<S: Simd>(simd: S, packed: &Packed, setting: Setting, z: usize, first: usize, out: &mut [u64]) {
    let stride = packed.stride;
    let rows = out.len() / stride;
    let depth = setting.torus_3d.depth as usize;
    let slice_words = packed.words.len() / depth;
    let slice = |z: usize| &packed.words[z % depth * slice_words..][..slice_words];
    let near = Sheet::new(packed, slice(z + depth - 1), first, rows);
    let own = Sheet::new(packed, slice(z), first, rows);
    let far = Sheet::new(packed, slice(z + 1), first, rows);
    for (at, out) in (stride..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let middle = own.line(simd, at);
        let upright = life(&own.line(simd, at - stride), &middle, &own.line(simd, at + stride));
        let level = life(&near.line(simd, at), &middle, &far.line(simd, at));
        let mut columns = [middle; 3];
        for (column, sheet) in columns.iter_mut().zip([&near, &own, &far]) {
            *column =
                Line::new(sheet.load(simd, 1, at - stride), sheet.load(simd, 1, at), sheet.load(simd, 1, at + stride));
        }
        let votes = Line::new(upright, level, life(&columns[0], &columns[1], &columns[2]));
        store(if setting.planes_needed == 3 { votes.twos & votes.ones } else { votes.twos }, out);
    }
}
