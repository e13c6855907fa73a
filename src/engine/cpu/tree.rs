//! One generation of a rule tree on some rows of a window, in place.
//!
//! A cell can only change if one of the nine around it has just changed. So a sheet after the planes marks the cells
//! that have, and rows far from those are skipped. Any other row goes through the rule's circuit, if it has one and that
//! is quicker. Otherwise it is unpacked to a byte a cell, looked up, and packed again.
//!
//! Cell x of a row is bit x / 16 of word x % 16. Unpacked, a row is eight *slices*: slice s has bits s, s + 8, s + 16 and
//! s + 24 of each word, as the four bytes of that word. So a cell's neighbours are the same byte of the next words.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Simd, SimdBase, SimdInt, u32x16};

use super::window::{column_bands, population};
use crate::engine::layered::Sheets;
use crate::engine::simd::{Line, Row};
use crate::rule::tree::selects::{ONES, REGISTERS, Select, Selects, input};
use crate::rule::tree::{CENTRE, Lookup};
use crate::rule::{MAX_PLANES, RuleFile, State};

const SLICES: usize = 8;
const WORDS: usize = 16;
const SLICE_CELLS: usize = 4 * WORDS;
/// The bits of a word that are in slice 0.
const LOW_BITS: u32 = 0x0101_0101;
/// With more cells than this to look up in a slice, it is quicker to take them all than to pick them out.
const FEW_CELLS: u32 = 24;

/// The gates that take about as long as unpacking a row, and as starting on a slice.
const GATES_TO_UNPACK: usize = 30;
const GATES_FOR_SLICE: usize = 10;
/// The cells that can be looked up in the time of one gate.
const CELLS_PER_GATE: usize = 2;

/// The bits that change in each plane of a row.
type Flips<S> = [u32x16<S>; MAX_PLANES];

pub struct TreeRule {
    file: Arc<RuleFile>,
    planes: usize,
}

/// The slices of a row, between a word of the cells west of the first and a word of those east of the last.
#[derive(Clone, Copy)]
struct Unpacked {
    /// Which row it is, if any.
    y: Option<usize>,
    words: [u32; SLICES * WORDS + 2],
}

impl Unpacked {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, sheets: &mut Sheets, planes: usize, y: usize) {
        let mut slices = [u32x16::splat(simd, 0); SLICES];
        for plane in 0..planes {
            let bits = sheets.sheet(plane)[y].load(simd);
            for (slice, states) in (0..).zip(&mut slices) {
                *states |= (bits >> slice & LOW_BITS) << plane as u32;
            }
        }
        for (words, states) in self.words[1..].as_chunks_mut::<WORDS>().0.iter_mut().zip(slices) {
            words.copy_from_slice(&states.to_array());
        }
        self.words[0] = self.words[SLICES * WORDS] << 8;
        self.words[SLICES * WORDS + 1] = self.words[1] >> 8;
        self.y = Some(y);
    }

    /// For each cell of a slice, the state to its west, its own or that to its east, as `column` is 0, 1 or 2.
    #[inline(always)]
    fn states(&self, slice: usize, column: usize) -> &[State; SLICE_CELLS] {
        let words: &[u32; WORDS] = self.words[slice * WORDS + column..].first_chunk().expect("it is within the row");
        bytemuck::cast_ref(words)
    }
}

impl TreeRule {
    pub fn new(file: Arc<RuleFile>, planes: usize) -> Self {
        Self { file, planes }
    }

    /// The planes, and then the marks.
    pub fn sheets(&self) -> usize {
        self.planes + 1
    }

    /// Nothing is known yet of what has changed, so this marks every cell that is not in a passive state.
    #[inline(always)]
    pub fn begin<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) {
        sheets.sheet(self.planes)[rows.clone()].fill(Row([u32::MAX; WORDS]));
        for &state in &self.file.lookup().passive {
            for y in rows.clone() {
                let mut in_other_state = u32x16::splat(simd, 0);
                for plane in 0..self.planes {
                    let bit = u32::from(state >> plane & 1);
                    in_other_state |= sheets.sheet(plane)[y].load(simd) ^ (bit * u32::MAX);
                }
                let marks = &mut sheets.sheet(self.planes)[y];
                *marks = Row::of(marks.load(simd) & in_other_state);
            }
        }
    }

    /// Advances all but the first and the last of `rows`.
    #[inline(never)]
    pub fn generation<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) {
        simd.vectorize(
            #[inline(always)]
            || self.sweep(simd, sheets, rows),
        );
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) {
        let lookup = self.file.lookup();
        let marks = self.planes;
        // Row y is kept at y % 3.
        let mut unpacked = [Unpacked { y: None, words: [0; _] }; 3];
        let mut registers = [Row::default(); REGISTERS];
        registers[ONES] = Row([u32::MAX; WORDS]);
        // A row is changed only once the row below has seen it as it was.
        let mut flips_above = None;
        for y in rows.start + 1..rows.end - 1 {
            let marked = &sheets.sheet(marks)[y - 1..y + 2];
            let marked_in_column = Row::of(marked[0].load(simd) | marked[1].load(simd) | marked[2].load(simd));
            if marked_in_column.is_empty() {
                self.flip(sheets, y - 1, flips_above.take());
                continue;
            }
            let [west, own, east] = Line::of_row(simd, &marked_in_column).cells;
            let wanted = west | own | east;
            let flips = match &lookup.selects {
                Some(selects) if selects.gates.len() <= gates_worth(wanted) => {
                    self.flips_by_circuit(simd, selects, sheets, y, &mut registers)
                }
                _ => {
                    for near in y - 1..y + 2 {
                        if unpacked[near % 3].y != Some(near) {
                            unpacked[near % 3].fill(simd, sheets, self.planes, near);
                        }
                    }
                    let lines = [&unpacked[(y - 1) % 3], &unpacked[y % 3], &unpacked[(y + 1) % 3]];
                    self.flips_by_lookup(lookup, lines, wanted)
                }
            };
            self.flip(sheets, y - 1, flips_above.replace(flips));
        }
        self.flip(sheets, rows.end - 2, flips_above);
    }

    /// Changes row `y`, and marks the cells that changed.
    #[inline(always)]
    fn flip<S: Simd>(&self, sheets: &mut Sheets, y: usize, flips: Option<Flips<S>>) {
        let Some(flips) = flips else { return };
        let simd = flips[0].simd;
        let mut changed = u32x16::splat(simd, 0);
        for (plane, &flipped) in flips[..self.planes].iter().enumerate() {
            let row = &mut sheets.sheet(plane)[y];
            *row = Row::of(row.load(simd) ^ flipped);
            changed |= flipped;
        }
        sheets.sheet(self.planes)[y] = Row::of(changed);
    }

    #[inline(always)]
    fn flips_by_circuit<S: Simd>(
        &self,
        simd: S,
        selects: &Selects,
        sheets: &mut Sheets,
        y: usize,
        registers: &mut [Row; REGISTERS],
    ) -> Flips<S> {
        for plane in 0..self.planes {
            let inputs = registers[input(plane, 0)..][..9].as_chunks_mut::<3>().0.iter_mut();
            for (line, row) in inputs.zip(&sheets.sheet(plane)[y - 1..y + 2]) {
                for (register, cells) in line.iter_mut().zip(Line::of_row(simd, row).cells) {
                    *register = Row::of(cells);
                }
            }
        }
        for &Select { output, inputs } in &selects.gates {
            let condition = registers[usize::from(inputs[0])].load(simd);
            let if_set = registers[usize::from(inputs[1])].load(simd);
            let if_clear = registers[usize::from(inputs[2])].load(simd);
            registers[usize::from(output)] = Row::of(condition & (if_set ^ if_clear) ^ if_clear);
        }
        let mut flips = [u32x16::splat(simd, 0); MAX_PLANES];
        for (plane, (flipped, &output)) in flips.iter_mut().zip(&selects.outputs).enumerate() {
            *flipped = registers[usize::from(output)].load(simd) ^ registers[input(plane, CENTRE)].load(simd);
        }
        flips
    }

    /// For the middle line. Only the `wanted` cells can change.
    #[inline(always)]
    fn flips_by_lookup<S: Simd>(&self, lookup: &Lookup, lines: [&Unpacked; 3], wanted: u32x16<S>) -> Flips<S> {
        let simd = wanted.simd;
        let bands = column_bands(wanted);
        let mut flips = [u32x16::splat(simd, 0); MAX_PLANES];
        for slice in (0..SLICES).filter(|slice| bands >> slice & LOW_BITS != 0) {
            let around = |cell: usize| lines[cell / 3].states(slice, cell % 3);
            let old = *lines[1].states(slice, 1);
            let mut new = old;
            let cells = set_bytes(wanted >> slice as u32 & LOW_BITS);
            if cells.count_ones() > FEW_CELLS {
                lookup.advance(around, 0..SLICE_CELLS, &mut new);
            } else {
                lookup.advance(around, each_bit(cells), &mut new);
            }
            let difference = Row(bytemuck::cast(old)).load(simd) ^ Row(bytemuck::cast(new)).load(simd);
            for (plane, flipped) in (0..).zip(&mut flips[..self.planes]) {
                *flipped |= (difference >> plane & LOW_BITS) << slice as u32;
            }
        }
        flips
    }
}

/// How many gates take as long as looking up the `wanted` cells of a row.
#[inline(always)]
fn gates_worth<S: Simd>(wanted: u32x16<S>) -> usize {
    let slices = column_bands(wanted).to_le_bytes().into_iter().fold(0, |slices, bands| slices | bands).count_ones();
    GATES_TO_UNPACK + GATES_FOR_SLICE * slices as usize + population(wanted.count_ones()) as usize / CELLS_PER_GATE
}

/// A bit for each byte, which must be 0 or 1.
#[inline(always)]
fn set_bytes<S: Simd>(bytes: u32x16<S>) -> u64 {
    // The product gathers the low bits of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let eights: [[u8; 8]; 8] = bytemuck::cast(bytes.to_array());
    let mut bits = [0; 8];
    for (bits, eight) in bits.iter_mut().zip(eights) {
        *bits = (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u8;
    }
    u64::from_le_bytes(bits)
}

#[inline(always)]
fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
