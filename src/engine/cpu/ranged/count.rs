//! Summing the rows of a tile's surroundings, and judging each cell of the tile by its count.
//!
//! Sums are kept in the order of a tile's bits. A row of a table is 16 *lines*, and cell x is entry x / 16 of line
//! x % 16. So a word of cells is the mask for a vector of sums, neighbours along a row are in the same lane of the next
//! line, and comparing a vector of counts gives a word of cells again.

use std::array;

use fearless_simd::{Select, Simd, SimdBase, SimdInt, SimdIntElement, SimdMask};

use super::tables::{Table, tables};
use crate::engine::counting::{Counting, RowSums, Tap};
use crate::engine::row::Row;
use crate::engine::tiled::surroundings::Surroundings;
use crate::rule::ranged::Counts;
use crate::universe::Point;

const LINES: usize = 16;
/// The entries of a line that one panel has, and that a row of the tile is counted in.
const WORD_BITS: usize = 32;
/// Entries are read a little way past each end of a table, into lanes that are not used.
const PADDING: usize = 2 * WORD_BITS;

/// What a sum is held in. The narrower is twice as fast, if every count fits.
pub trait Sum: bytemuck::Pod + SimdIntElement {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
    fn wrapped(number: i64) -> Self;
}

impl Sum for u16 {
    type Vector<S: Simd> = S::u16s;

    #[inline(always)]
    fn wrapped(number: i64) -> Self {
        number as Self
    }
}

impl Sum for u32 {
    type Vector<S: Simd> = S::u32s;

    #[inline(always)]
    fn wrapped(number: i64) -> Self {
        number as Self
    }
}

/// Where a table is among all the entries.
#[derive(Clone, Copy)]
struct Ring {
    start: usize,
    /// One less than its rows.
    row_mask: usize,
    row_length: usize,
}

impl Ring {
    /// The start of a row, which is counted modulo the table's height.
    #[inline(always)]
    fn row(self, y: usize) -> usize {
        self.start + (y & self.row_mask) * self.row_length
    }
}

/// A table that is summed down the rows.
struct Slant {
    ring: Ring,
    rows_back: usize,
    /// For each line, where the entries that it carries on from are in their row.
    sources: [isize; LINES],
}

/// A tap, for every other line of a row.
struct Reading {
    ring: Ring,
    /// From the latest row.
    rows_back: usize,
    weight: i64,
    /// For each of those lines, where the entries are in their row.
    offsets: [usize; LINES / 2],
}

/// Which cells of a row would be born if they were empty, and which would survive if they were live.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    pub born: Row,
    pub surviving: Row,
}

pub struct Counter {
    row_sums: RowSums,
    /// Entries in a line.
    line_length: usize,
    /// Those of them that are needed.
    used_length: usize,
    first: Ring,
    slants: Vec<Slant>,
    /// By whether the row is odd, and then for even and odd lines.
    readings: [[Vec<Reading>; 2]; 2],
    /// In all the tables together.
    pub entries: usize,
    birth: Counts,
    survival: Counts,
}

impl Counter {
    pub fn new(counting: &Counting, surroundings: Surroundings) -> Self {
        let line_length = surroundings.panels() * WORD_BITS;
        let offset_of = |x: i64| x.rem_euclid(16) as isize * line_length as isize + x.div_euclid(16) as isize;
        let tables = tables(counting, surroundings.range);
        let mut rings = Vec::new();
        let mut entries = PADDING;
        for table in &tables {
            let row_length = LINES * line_length;
            rings.push(Ring { start: entries, row_mask: table.rows - 1, row_length });
            entries += table.rows * row_length + PADDING;
        }

        let slant = |(table, &ring): (&Table, &Ring)| {
            let Point { x: across, y: down } = table.step?;
            let sources = array::from_fn(|line| offset_of(line as i64 - across));
            Some(Slant { ring, rows_back: down as usize, sources })
        };
        let reading = |ring: Ring, tap: &Tap, first_line: usize| {
            let first_column = surroundings.tile_corner().x + tap.dx + first_line as i64;
            let offsets = array::from_fn(|pair| offset_of(first_column + 2 * pair as i64) as usize);
            Reading { ring, rows_back: (surroundings.range - tap.dy) as usize, weight: tap.weight.into(), offsets }
        };
        let readings_for = |row: usize, first_line: usize| {
            let mut readings = Vec::new();
            for (table, &ring) in tables.iter().zip(&rings) {
                readings.extend(table.taps[row ^ first_line].iter().map(|tap| reading(ring, tap, first_line)));
            }
            readings
        };
        Self {
            row_sums: counting.row_sums,
            line_length,
            used_length: surroundings.width().div_ceil(LINES),
            first: rings[0],
            slants: tables.iter().zip(&rings).filter_map(slant).collect(),
            readings: array::from_fn(|row| array::from_fn(|first_line| readings_for(row, first_line))),
            entries,
            birth: counting.birth.clone(),
            survival: counting.survival.clone(),
        }
    }

    /// For each cell.
    pub fn taps(&self) -> usize {
        self.readings[0][0].len()
    }

    /// For cells with nothing in range.
    pub fn verdicts_on_nothing(&self) -> Verdicts {
        let row_if = |is_so: bool| Row([if is_so { u32::MAX } else { 0 }; LINES]);
        Verdicts { born: row_if(self.birth.contains(0)), surviving: row_if(self.survival.contains(0)) }
    }

    /// Adds row `y` of the surroundings to every table. `weights` has each panel's cells for bit 0 of their states'
    /// weights, then for bit 1, and so on. What the tables held before the first row does not matter.
    #[inline(always)]
    pub fn add_row<S: Simd, T: Sum>(&self, simd: S, weights: &[Row], y: usize, entries: &mut [T]) {
        let lanes = T::Vector::<S>::LEN;
        let zeros = T::Vector::<S>::splat(simd, T::wrapped(0));
        let panels = self.line_length / WORD_BITS;
        let mut carries = [zeros; 2];
        for first_lane in (0..self.used_length).step_by(lanes) {
            let mut lines = [zeros; LINES];
            for (bit, row) in weights[first_lane / WORD_BITS..].iter().step_by(panels).enumerate() {
                let weight = T::Vector::<S>::splat(simd, T::wrapped(1 << bit));
                for (line, word) in lines.iter_mut().zip(row.0) {
                    let cells = u64::from(word >> (first_lane % WORD_BITS));
                    *line += <T::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, cells).select(weight, zeros);
                }
            }
            let [first_carry, second_carry] = &mut carries;
            match self.row_sums {
                RowSums::Plain => sum_along::<S, T, 0, 1>(simd, &mut lines, first_carry),
                RowSums::Alternate => {
                    sum_along::<S, T, 0, 2>(simd, &mut lines, first_carry);
                    sum_along::<S, T, 1, 2>(simd, &mut lines, second_carry);
                }
                RowSums::Twice => {
                    sum_along::<S, T, 0, 1>(simd, &mut lines, first_carry);
                    sum_along::<S, T, 0, 1>(simd, &mut lines, second_carry);
                }
            }

            let row = self.first.row(y) + first_lane;
            for (line, sums) in lines.iter().enumerate() {
                sums.store_slice(&mut entries[row + line * self.line_length..][..lanes]);
            }
            for slant in &self.slants {
                let row = slant.ring.row(y) + first_lane;
                let earlier_row = slant.ring.row(y.wrapping_sub(slant.rows_back)) + first_lane;
                for (line, (&sums, source)) in lines.iter().zip(slant.sources).enumerate() {
                    let earlier =
                        T::Vector::<S>::from_slice(simd, &entries[earlier_row.wrapping_add_signed(source)..][..lanes]);
                    (earlier + sums).store_slice(&mut entries[row + line * self.line_length..][..lanes]);
                }
            }
        }
    }

    /// Judges the row of the tile whose range ends at the row `latest` of the surroundings.
    #[inline(always)]
    pub fn judge_row<S: Simd, T: Sum>(&self, simd: S, latest: usize, entries: &[T]) -> Verdicts {
        let lanes = T::Vector::<S>::LEN;
        let mut verdicts = Verdicts::default();
        // The tile's row is twice the range back, so it is odd if this one is.
        for (first_line, readings) in self.readings[latest % 2].iter().enumerate() {
            for first_lane in (0..WORD_BITS).step_by(lanes) {
                let mut counts = [T::Vector::<S>::splat(simd, T::wrapped(0)); LINES / 2];
                for reading in readings {
                    let row = reading.ring.row(latest.wrapping_sub(reading.rows_back)) + first_lane;
                    let weight = T::wrapped(reading.weight);
                    for (count, offset) in counts.iter_mut().zip(reading.offsets) {
                        *count += T::Vector::<S>::from_slice(simd, &entries[row + offset..][..lanes]) * weight;
                    }
                }
                let born = matching::<S, T>(&counts, &self.birth);
                let surviving = matching::<S, T>(&counts, &self.survival);
                // Bit 0 of a tile's words is margin.
                for pair in 0..LINES / 2 {
                    verdicts.born.0[first_line + 2 * pair] |= born[pair] << first_lane << 1;
                    verdicts.surviving.0[first_line + 2 * pair] |= surviving[pair] << first_lane << 1;
                }
            }
        }
        verdicts
    }
}

/// Replaces each entry of every `STEP`th line, from `FIRST` on, by the sum of those before it in the row.
/// `carry` has in every lane the sum of all before these lanes, and is moved on past them.
#[inline(always)]
fn sum_along<S: Simd, T: Sum, const FIRST: usize, const STEP: usize>(
    simd: S,
    lines: &mut [T::Vector<S>; LINES],
    carry: &mut T::Vector<S>,
) {
    let zero = T::wrapped(0);
    let mut in_lane = T::Vector::<S>::splat(simd, zero);
    for number in 0..LINES / STEP {
        let line = &mut lines[FIRST + number * STEP];
        let own = std::mem::replace(line, in_lane);
        in_lane += own;
    }
    let mut up_to_lane = in_lane;
    seq_macro::seq!(POWER in 0..5 {
        up_to_lane += up_to_lane.shift_elements_right::<{ 1 << POWER }>(zero);
    });
    let before_lane = *carry + up_to_lane - in_lane;
    for number in 0..LINES / STEP {
        lines[FIRST + number * STEP] += before_lane;
    }
    *carry += up_to_lane[T::Vector::<S>::LEN - 1];
}

/// For each vector of `counts`, a bit for each lane that is one of `wanted`.
#[inline(always)]
fn matching<S: Simd, T: Sum>(counts: &[T::Vector<S>; LINES / 2], wanted: &Counts) -> [u32; LINES / 2] {
    let mut words = [0; LINES / 2];
    for span in wanted.spans() {
        let least = T::wrapped(*span.start());
        let width = T::wrapped(span.end() - span.start());
        for (word, &count) in words.iter_mut().zip(counts) {
            // A count below the least wraps round to a large number.
            *word |= (count - least).simd_le(width).to_bitmask() as u32;
        }
    }
    words
}
