//! One generation of a packed torus, with SIMD. `shaders/immigration.wgsl` and `shaders/lerman.wgsl` are the GPU's.

use fearless_simd::{Simd, dispatch, u32x16};
use rayon::prelude::*;

use crate::engine::simd::{Line, Row, level, life};
use crate::rule::Variation;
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
        let (stride, height) = (packed.stride, slice.len() / packed.stride);
        let last_bit = (packed.board.size().x - 1) % 64;
        let mut own = Vec::with_capacity((rows + 2) * stride + LANES + 1);
        own.extend_from_slice(&slice[(first + height - 1) % height * stride..][..stride]);
        own.extend_from_slice(&slice[first * stride..][..rows * stride]);
        own.extend_from_slice(&slice[(first + rows) % height * stride..][..stride]);
        own.resize((rows + 2) * stride + LANES + 1, 0);
        // A plain loop, since `collect` would be compiled without the wide vectors.
        let (mut west, mut east) = (vec![0; own.len()], vec![0; own.len()]);
        for ((west, east), (left, right)) in west[1..].iter_mut().zip(&mut east).zip(own.iter().zip(&own[1..])) {
            (*west, *east) = (right << 1 | left >> 63, left >> 1 | right << 63);
        }
        for (first, last) in (0..rows + 2).map(|row| (row * stride, row * stride + stride - 1)) {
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

/// Steps `packed` under Lerman's rule if that is given, and otherwise under Immigration. `spare` is room to work in.
pub fn step(packed: &mut Packed, variation: Option<Variation>, spare: &mut Vec<u64>) {
    spare.resize(packed.words.len(), 0);
    let (rows, plane_words) = (BAND.div_ceil(packed.stride), packed.plane_words());
    let band = rows * packed.stride;
    if let Some(Variation::Lerman { planes, depth }) = variation {
        let slices = spare.par_chunks_mut(plane_words / usize::from(depth)).enumerate();
        slices.with_min_len(BAND * usize::from(depth) / plane_words + 1).for_each(|(z, slice)| {
            for (number, out) in slice.chunks_mut(band).enumerate() {
                dispatch!(level(), simd => lerman(simd, packed, [z, depth.into()], planes, number * rows, out));
            }
        });
    } else {
        let (live, second) = spare.split_at_mut(plane_words);
        live.par_chunks_mut(band).zip(second.par_chunks_mut(band)).enumerate().for_each(|(number, (live, second))| {
            dispatch!(level(), simd => immigration(simd, packed, number * rows, live, second));
        });
    }
    std::mem::swap(&mut packed.words, spare);
}

#[inline(always)]
fn immigration<S: Simd>(simd: S, packed: &Packed, first: usize, live_out: &mut [u64], second_out: &mut [u64]) {
    let (stride, rows) = (packed.stride, live_out.len() / packed.stride);
    let (live, second) =
        (Sheet::new(packed, packed.planes().0, first, rows), Sheet::new(packed, packed.planes().1, first, rows));
    for (at, (live_out, second_out)) in
        (0..).step_by(LANES).zip(live_out.chunks_mut(LANES).zip(second_out.chunks_mut(LANES)))
    {
        let next = life(&live.line(simd, at), &live.line(simd, at + stride), &live.line(simd, at + 2 * stride));
        let (a, b, c) = (second.line(simd, at), second.line(simd, at + stride), second.line(simd, at + 2 * stride));
        let has_majority = a.twos | b.twos | c.twos | Line::new(a.ones, b.ones, c.ones).twos;
        store(next, live_out);
        store(next & (second.load(simd, 1, at + stride) | has_majority & !live.load(simd, 1, at + stride)), second_out);
    }
}

#[inline(always)]
fn lerman<S: Simd>(simd: S, packed: &Packed, [z, depth]: [usize; 2], planes: u8, first: usize, out: &mut [u64]) {
    let (stride, rows, words) = (packed.stride, out.len() / packed.stride, packed.words.len() / depth);
    let slice = |z: usize| &packed.words[z % depth * words..][..words];
    let near = Sheet::new(packed, slice(z + depth - 1), first, rows);
    let (own, far) = (Sheet::new(packed, slice(z), first, rows), Sheet::new(packed, slice(z + 1), first, rows));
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
        store(if planes == 3 { votes.twos & votes.ones } else { votes.twos }, out);
    }
}
