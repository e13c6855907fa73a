//! Summing the rows of a tile's surroundings, and judging each cell of the tile by its count.
//!
//! Sums are kept in the order of a tile's bits. A row of a table is 16 *lines*, and cell x is entry x / 16 of line
//! x % 16. So a word of cells is the mask for a vector of sums, neighbours along a row are in the same lane of the next
//! line, and comparing a vector of counts gives a word of cells again.

use std::array;
use std::ops::RangeInclusive;

use fearless_simd::{Select, Simd, SimdBase, SimdInt, SimdIntElement, SimdMask, u8x32};

use super::tables::{Table, tables};
use crate::engine::counting::{Counting, RowSums, Tap};
use crate::engine::row::Row;
use crate::engine::tiled::job::TILE;
use crate::engine::tiled::surroundings::Surroundings;
use crate::universe::Point;

const LINES: usize = 16;
/// The entries of a line that one panel has.
const WORD_BITS: usize = 32;
/// A power of 2 that is more than the entries in a row of any table.
const LONGEST_ROW: usize = 2048;

/// The entries from the start of a row on. Its fixed length spares checking the bounds of each vector in it.
/// Entries are read a little past the end of each line, into lanes that are not used.
type RowEntries<T> = [T; LONGEST_ROW + WORD_BITS];

#[inline(always)]
fn row_at<T>(entries: &[T], start: usize) -> &RowEntries<T> {
    entries[start..].first_chunk().expect("the entries are padded")
}

#[inline(always)]
fn load<S: Simd, T: Sum>(simd: S, row: &RowEntries<T>, offset: usize) -> T::Vector<S> {
    T::Vector::<S>::from_slice(simd, &row[offset % LONGEST_ROW..][..T::Vector::<S>::LEN])
}

/// What a sum is held in. The narrowest that every count fits is the fastest.
pub trait Sum: bytemuck::Pod + SimdIntElement {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
    fn wrapped(number: i64) -> Self;
}

impl Sum for u8 {
    /// A panel has no more lanes than this.
    type Vector<S: Simd> = u8x32<S>;

    #[inline(always)]
    fn wrapped(number: i64) -> Self {
        number as Self
    }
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
    sources: [usize; LINES],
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

impl Reading {
    #[inline(always)]
    fn add_to<S: Simd, T: Sum>(&self, simd: S, row: &RowEntries<T>, counts: &mut [T::Vector<S>; LINES / 2]) {
        let lines = counts.iter_mut().zip(self.offsets);
        // Most weights are one of these two, and bytes are slow to multiply.
        if self.weight == 1 {
            for (count, offset) in lines {
                *count += load(simd, row, offset);
            }
        } else if self.weight == -1 {
            for (count, offset) in lines {
                *count -= load(simd, row, offset);
            }
        } else {
            for (count, offset) in lines {
                *count += load(simd, row, offset) * T::wrapped(self.weight);
            }
        }
    }
}

/// Which cells of a row would be born if they were empty, and which would survive if they were live.
/// Bit 0 is the tile's first, with no margin.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    pub born: Row,
    pub surviving: Row,
}

pub struct Counter {
    row_sums: RowSums,
    pub weight_bits: usize,
    /// Entries in a line.
    line_length: usize,
    /// How many more columns the surroundings have than the tile.
    margins: usize,
    /// Whether rows must be taken out of the tables again. See [`super::tables`].
    pub drops_rows: bool,
    first: Ring,
    has_taps_on_row_sums: bool,
    slants: Vec<Slant>,
    /// By whether the row is odd, and then for even and odd lines.
    readings: [[Vec<Reading>; 2]; 2],
    /// In all the tables together.
    pub entries: usize,
    birth: Vec<RangeInclusive<i64>>,
    survival: Vec<RangeInclusive<i64>>,
}

impl Counter {
    pub fn new(counting: &Counting, surroundings: Surroundings) -> Self {
        let line_length = surroundings.panels() * WORD_BITS;
        let offset_of = |x: i64| (x.rem_euclid(16) * line_length as i64 + x.div_euclid(16)) as usize;
        let tables = tables(counting, surroundings.range);
        let mut rings = Vec::new();
        let mut entries = 0;
        for table in &tables {
            let row_length = LINES * line_length;
            rings.push(Ring { start: entries, row_mask: table.rows - 1, row_length });
            entries += table.rows * row_length;
        }

        let slant = |(table, &ring): (&Table, &Ring)| {
            let Point { x: across, y: down } = table.step?;
            let sources = array::from_fn(|line| offset_of(line as i64 - across));
            Some(Slant { ring, rows_back: down as usize, sources })
        };
        let reading = |ring: Ring, tap: &Tap, first_line: usize| {
            let first_column = surroundings.tile_corner().x + tap.dx + first_line as i64;
            let offsets = array::from_fn(|pair| offset_of(first_column + 2 * pair as i64));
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
            weight_bits: counting.weight_bits(),
            line_length,
            margins: surroundings.width() - TILE as usize,
            drops_rows: counting.is_plain_square,
            first: rings[0],
            slants: tables.iter().zip(&rings).filter_map(slant).collect(),
            readings: array::from_fn(|row| array::from_fn(|first_line| readings_for(row, first_line))),
            entries: entries + LONGEST_ROW + WORD_BITS,
            has_taps_on_row_sums: !tables[0].taps[0].is_empty() || !tables[0].taps[1].is_empty(),
            birth: counting.birth.spans().to_vec(),
            survival: counting.survival.spans().to_vec(),
        }
    }

    /// For each cell.
    pub fn taps(&self) -> usize {
        self.readings[0][0].len()
    }

    /// For cells with nothing in range.
    pub fn verdicts_on_nothing(&self) -> Verdicts {
        let row_for = |spans: &[RangeInclusive<i64>]| {
            let has_zero = spans.iter().any(|span| span.contains(&0));
            Row([if has_zero { u32::MAX } else { 0 }; LINES])
        };
        Verdicts { born: row_for(&self.birth), surviving: row_for(&self.survival) }
    }

    /// Adds row `y` of the surroundings of a tile of this `width` to every table. `weights` has each panel's cells for
    /// bit 0 of their states' weights, then for bit 1, and so on. `dropped` is a row to take out at the same time.
    /// Unless rows are dropped, what the tables held before the first row does not matter.
    #[inline(always)]
    pub fn add_row<S: Simd, T: Sum>(
        &self,
        simd: S,
        weights: &[Row],
        dropped: Option<&[Row]>,
        y: usize,
        width: usize,
        entries: &mut [T],
    ) {
        let lanes = T::Vector::<S>::LEN;
        let zeros = T::Vector::<S>::splat(simd, T::wrapped(0));
        let panels = self.line_length / WORD_BITS;
        let mut carries = [zeros; 2];
        for first_lane in (0..(width + self.margins).div_ceil(LINES)).step_by(lanes) {
            let mut lines = [zeros; LINES];
            let panel = first_lane / WORD_BITS;
            add_weight::<S, T>(simd, &mut lines, &weights[panel], first_lane, 1);
            for bit in 1..self.weight_bits {
                add_weight::<S, T>(simd, &mut lines, &weights[bit * panels + panel], first_lane, 1 << bit);
            }
            if let Some(dropped) = dropped {
                add_weight::<S, T>(simd, &mut lines, &dropped[panel], first_lane, -1);
            }
            let [first_carry, second_carry] = &mut carries;
            match self.row_sums {
                RowSums::Plain => sum_along::<S, T, 0, 1>(&mut lines, first_carry),
                RowSums::Alternate => {
                    sum_along::<S, T, 0, 2>(&mut lines, first_carry);
                    sum_along::<S, T, 1, 2>(&mut lines, second_carry);
                }
                RowSums::Twice => {
                    sum_along::<S, T, 0, 1>(&mut lines, first_carry);
                    sum_along::<S, T, 0, 1>(&mut lines, second_carry);
                }
            }

            if self.has_taps_on_row_sums {
                self.store::<S, T>(&lines, entries, self.first.row(y) + first_lane);
            }
            for slant in &self.slants {
                let earlier = row_at(entries, slant.ring.row(y.wrapping_sub(slant.rows_back)) + first_lane);
                let mut sums = lines;
                for (sum, source) in sums.iter_mut().zip(slant.sources) {
                    *sum += load(simd, earlier, source);
                }
                self.store::<S, T>(&sums, entries, slant.ring.row(y) + first_lane);
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd, T: Sum>(&self, lines: &[T::Vector<S>; LINES], entries: &mut [T], start: usize) {
        let row: &mut RowEntries<T> = entries[start..].first_chunk_mut().expect("the entries are padded");
        for (line, sums) in lines.iter().enumerate() {
            sums.store_slice(&mut row[line * self.line_length % LONGEST_ROW..][..T::Vector::<S>::LEN]);
        }
    }

    /// Judges the row of the tile whose range ends at the row `latest` of the surroundings.
    #[inline(always)]
    pub fn judge_row<S: Simd, T: Sum>(
        &self,
        simd: S,
        latest: usize,
        width: usize,
        entries: &[T],
        verdicts: &mut Verdicts,
    ) {
        let lanes = T::Vector::<S>::LEN;
        *verdicts = Verdicts::default();
        // The tile's row is twice the range back, so it is odd if this one is.
        for (first_line, readings) in self.readings[latest % 2].iter().enumerate() {
            for first_lane in (0..width.div_ceil(LINES)).step_by(lanes) {
                let mut counts = [T::Vector::<S>::splat(simd, T::wrapped(0)); LINES / 2];
                for reading in readings {
                    let row = row_at(entries, reading.ring.row(latest.wrapping_sub(reading.rows_back)) + first_lane);
                    reading.add_to::<S, T>(simd, row, &mut counts);
                }
                let born = matching::<S, T>(&counts, &self.birth);
                let surviving = matching::<S, T>(&counts, &self.survival);
                for pair in 0..LINES / 2 {
                    verdicts.born.0[first_line + 2 * pair] |= born[pair] << first_lane;
                    verdicts.surviving.0[first_line + 2 * pair] |= surviving[pair] << first_lane;
                }
            }
        }
    }
}

/// Adds `weight` to the entry of each of a panel's `cells`, in the lanes from `first_lane` on.
#[inline(always)]
fn add_weight<S: Simd, T: Sum>(
    simd: S,
    lines: &mut [T::Vector<S>; LINES],
    cells: &Row,
    first_lane: usize,
    weight: i64,
) {
    for (line, word) in lines.iter_mut().zip(&cells.0) {
        let bits = u64::from(word >> (first_lane % WORD_BITS));
        let mask = <T::Vector<S> as SimdBase<S>>::Mask::from_bitmask(simd, bits);
        *line = mask.select(*line + T::wrapped(weight), *line);
    }
}

/// Replaces each entry of every `STEP`th line, from `FIRST` on, by the sum of those before it in the row.
/// `carry` has in every lane the sum of all before these lanes, and is moved on past them.
#[inline(always)]
fn sum_along<S: Simd, T: Sum, const FIRST: usize, const STEP: usize>(
    lines: &mut [T::Vector<S>; LINES],
    carry: &mut T::Vector<S>,
) {
    let zero = T::wrapped(0);
    let count = LINES / STEP;
    let line = |number: usize| FIRST + number * STEP;
    // Within each lane and then across them, sums double in length at each step, so that few wait for each other.
    seq_macro::seq!(POWER in 0..4 {
        let length = 1 << POWER;
        for number in 0..count {
            if number & length != 0 {
                lines[line(number)] += lines[line(number / length * length - 1)];
            }
        }
    });
    let in_lane = lines[line(count - 1)];
    let mut up_to_lane = in_lane;
    seq_macro::seq!(POWER in 0..5 {
        up_to_lane += up_to_lane.shift_elements_right::<{ 1 << POWER }>(zero);
    });
    let before_lane = *carry + up_to_lane - in_lane;
    for number in (1..count).rev() {
        lines[line(number)] = lines[line(number - 1)] + before_lane;
    }
    lines[FIRST] = before_lane;
    *carry += up_to_lane[T::Vector::<S>::LEN - 1];
}

/// For each vector of `counts`, a bit for each lane that is one of `wanted`.
#[inline(always)]
fn matching<S: Simd, T: Sum>(counts: &[T::Vector<S>; LINES / 2], wanted: &[RangeInclusive<i64>]) -> [u32; LINES / 2] {
    let mut words = [0; LINES / 2];
    for span in wanted {
        let least = T::wrapped(*span.start());
        let width = T::wrapped(span.end() - span.start());
        for (word, &count) in words.iter_mut().zip(counts) {
            // A count below the least wraps round to a large number.
            *word |= (count - least).simd_le(width).to_bitmask() as u32;
        }
    }
    words
}
