//! The sieve with SIMD. `shaders/hunt.wgsl` is the GPU's.
//!
//! A vector holds the same row of sixteen soups, one to a *lane*, so a group of soups is stepped as one. Everything
//! that handles vectors is inlined, so that it is compiled for the instruction set that was picked at run time.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, dispatch, u32x16};
use rayon::prelude::*;

use super::plan::{FIRST_SPAN, GROUP, LAST_SPAN, MAX_SIDE, Plan, Sifted, WordTorus};
use crate::engine::simd::{Line, Row, Stepper, level};
use crate::universe::{Soup, Symmetry};

const ROWS: usize = MAX_SIDE as usize;
const LANES: u32 = GROUP as u32;
/// Groups that a thread takes at a time.
const SHARE: u32 = 8;

/// A bit for each soup of a group.
type LaneSet = u16;

pub struct Sieve {
    stepper: Stepper,
    soup: Soup,
    torus: WordTorus,
    /// See [`Plan::symmetry_sources`].
    symmetry_sources: Option<Vec<u32>>,
}

/// How a group's run ended.
struct Ending<S: Simd> {
    /// The soups that came back.
    cycling: LaneSet,
    /// The cells that were live in the last span. For a soup that came back, those are the cycle's.
    envelope: [u32x16<S>; ROWS],
    generations: u64,
}

impl Sieve {
    pub fn new(plan: &Plan) -> Self {
        Self {
            stepper: Stepper::new(&plan.binary_rule()),
            soup: plan.soup,
            torus: plan.word_torus(),
            symmetry_sources: (plan.symmetry != Symmetry::None).then(|| plan.symmetry_sources()),
        }
    }

    pub fn sift(&self, first_group: u32, soups: u32) -> Sifted {
        let groups = soups.div_ceil(LANES);
        let sift_share = |share: u32| {
            let mut sifted = Sifted::default();
            let mut registers = vec![Row::default(); self.stepper.registers()];
            for group in share * SHARE..groups.min((share + 1) * SHARE) {
                let numbers = group * LANES..soups.min((group + 1) * LANES);
                let group = first_group + group;
                dispatch!(level(), simd => self.sift_group(simd, group, numbers, &mut registers, &mut sifted));
            }
            sifted
        };
        (0..groups.div_ceil(SHARE)).into_par_iter().map(sift_share).reduce(Sifted::default, |mut all, more| {
            all.survivors.extend(more.survivors);
            all.unsettled += more.unsettled;
            all.generations += more.generations;
            all
        })
    }

    /// Adds one group to `sifted`. Its soups have these `numbers` in the batch.
    #[inline(always)]
    fn sift_group<S: Simd>(
        &self,
        simd: S,
        group: u32,
        numbers: Range<u32>,
        registers: &mut [Row],
        sifted: &mut Sifted,
    ) {
        let mut rows = [u32x16::splat(simd, 0); ROWS];
        let cells = &mut rows[..self.torus.height as usize];
        self.fill_with_soups(simd, group, cells);
        let ending = self.run_until_cycling(simd, cells, registers);
        let scatterings = self.plain_scatterings(simd, &ending.envelope[..cells.len()]);

        sifted.generations += ending.generations * GROUP;
        for (lane, number) in numbers.enumerate() {
            if ending.cycling >> lane & 1 == 0 {
                sifted.unsettled += 1;
            } else if scatterings >> lane & 1 == 0 {
                sifted.survivors.push(number);
                sifted.survivors.extend(cells.iter().map(|row| row[lane]));
            }
        }
    }

    #[inline(always)]
    fn fill_with_soups<S: Simd>(&self, simd: S, group: u32, cells: &mut [u32x16<S>]) {
        for (y, row) in (0..).zip(&mut *cells) {
            *row = Row(self.soup.row(y, group)).load(simd) & self.torus.row_mask();
        }
        let Some(sources) = &self.symmetry_sources else { return };
        let zero = u32x16::splat(simd, 0);
        let mut random = [zero; ROWS];
        random[..cells.len()].copy_from_slice(cells);
        cells.fill(zero);
        let width = self.torus.width;
        for (cell, &source) in (0..).zip(sources) {
            let state = random[(source / width) as usize] >> (source % width) & 1;
            cells[(cell / width) as usize] |= state << (cell % width);
        }
    }

    /// Watches for the cells to come back, over ever longer spans (Brent's method). Only even generations are
    /// compared, since B0 rules alternate.
    #[inline(always)]
    fn run_until_cycling<S: Simd>(&self, simd: S, cells: &mut [u32x16<S>], registers: &mut [Row]) -> Ending<S> {
        let height = cells.len();
        let zero = u32x16::splat(simd, 0);
        let mut lines = [Line::new(zero, zero, zero); ROWS + 2];
        let mut marked = [zero; ROWS];
        let mut ending = Ending { cycling: 0, envelope: [zero; ROWS], generations: 0 };
        let mut span = FIRST_SPAN;
        while span <= LAST_SPAN {
            marked[..height].copy_from_slice(cells);
            ending.envelope[..height].fill(zero);
            ending.cycling = 0;
            for _ in 0..span / 2 {
                for is_odd in [false, true] {
                    self.step(simd, cells, is_odd, &mut lines, registers);
                    for (seen, &row) in ending.envelope.iter_mut().zip(&*cells) {
                        *seen |= row;
                    }
                }
                ending.generations += 2;

                let mut changed = zero;
                for (&row, &marked) in cells.iter().zip(&marked) {
                    changed |= row ^ marked;
                }
                ending.cycling |= empty_lanes(changed);
                if ending.cycling == LaneSet::MAX {
                    return ending;
                }
            }
            span *= 2;
        }
        ending
    }

    /// One generation. `lines` gets each row as its neighbours see it, with one more above and one more below.
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        cells: &mut [u32x16<S>],
        is_odd: bool,
        lines: &mut [Line<S>],
        registers: &mut [Row],
    ) {
        let WordTorus { width, shift_x, shift_y, .. } = self.torus;
        let height = cells.len();
        let mask = self.torus.row_mask();
        // The rows that lie across the west and the east seam.
        let mut west_row = (height - shift_y as usize) % height;
        let mut east_row = shift_y as usize;
        for (y, &own) in cells.iter().enumerate() {
            let west = (own << 1 | cells[west_row] >> (width - 1)) & mask;
            let east = (own >> 1 | cells[east_row] << (width - 1)) & mask;
            lines[y + 1] = Line::new(west, own, east);
            if y == height - 1 {
                lines[0] = self.rotated_line([west, own, east], shift_x);
            }
            if y == 0 {
                lines[height + 1] = self.rotated_line([west, own, east], width - shift_x);
            }
            west_row = if west_row + 1 < height { west_row + 1 } else { 0 };
            east_row = if east_row + 1 < height { east_row + 1 } else { 0 };
        }
        // Empty space stays empty, so the bits past the width do.
        self.stepper.step(simd, is_odd, registers, lines, cells);
    }

    #[inline(always)]
    fn rotated_line<S: Simd>(&self, [west, own, east]: [u32x16<S>; 3], by: u32) -> Line<S> {
        Line::new(self.rotated(west, by), self.rotated(own, by), self.rotated(east, by))
    }

    /// A row moved to the east, round the torus.
    #[inline(always)]
    fn rotated<S: Simd>(&self, row: u32x16<S>, by: u32) -> u32x16<S> {
        let width = self.torus.width;
        let by = by % width;
        if by == 0 { row } else { (row << by | row >> (width - by)) & self.torus.row_mask() }
    }

    /// The soups that are plainly no agars, by their `envelope`. What is dead is none, and what leaves two rows and two
    /// columns empty would live alike on the plane.
    #[inline(always)]
    fn plain_scatterings<S: Simd>(&self, simd: S, envelope: &[u32x16<S>]) -> LaneSet {
        let mut columns = u32x16::splat(simd, 0);
        let mut with_empty_rows = 0;
        for (y, &row) in envelope.iter().enumerate() {
            columns |= row;
            with_empty_rows |= empty_lanes(row | envelope[(y + 1) % envelope.len()]);
        }
        let dead = empty_lanes(columns);
        if self.torus.is_shifted() {
            return dead;
        }
        let empty_column_pairs = (columns | self.rotated(columns, 1)) ^ self.torus.row_mask();
        dead | (with_empty_rows & !empty_lanes(empty_column_pairs))
    }
}

/// The lanes whose word is 0.
#[inline(always)]
fn empty_lanes<S: Simd>(vector: u32x16<S>) -> LaneSet {
    Row::of(vector).0.iter().rev().fold(0, |lanes, &word| 2 * lanes + LaneSet::from(word == 0))
}
