//! The sieve with SIMD: sixteen soups to a vector, a word to a row. `shaders/hunt.wgsl` is the GPU's.

use fearless_simd::{Simd, SimdBase, dispatch, u32x16};
use rayon::prelude::*;

use super::{FIRST_SPAN, GROUP, LAST_SPAN, MAX_SIDE, Plan, Sifted};
use crate::engine::simd::{Line, Row, Stepper, level};
use crate::universe::{Soup, Symmetry};

const ROWS: usize = MAX_SIDE as usize;
/// Groups that a thread takes at a time.
const SHARE: u32 = 8;

pub struct Sieve {
    stepper: Stepper,
    soup: Soup,
    size: [u32; 2],
    shift: [u32; 2],
    /// Empty if there is no symmetry.
    sources: Vec<u32>,
}

impl Sieve {
    pub fn new(plan: &Plan) -> Self {
        let sources = if plan.symmetry == Symmetry::None { Vec::new() } else { plan.sources() };
        Self { stepper: Stepper::new(&plan.rule), soup: plan.soup, size: plan.size(), shift: plan.shift(), sources }
    }

    pub fn sift(&self, first_group: u32, soups: u32) -> Sifted {
        let groups = soups.div_ceil(GROUP as u32);
        let shares = (0..groups.div_ceil(SHARE)).into_par_iter().map(|share| {
            let (mut sifted, mut registers) = (Sifted::default(), vec![Row::default(); self.stepper.registers()]);
            for group in share * SHARE..groups.min((share + 1) * SHARE) {
                let numbers = group * GROUP as u32..soups.min((group + 1) * GROUP as u32);
                dispatch!(level(), simd => self.sift_group(simd, first_group + group, numbers, &mut registers, &mut sifted));
            }
            sifted
        });
        shares.reduce(Sifted::default, |mut all, more| {
            all.survivors.extend(more.survivors);
            Sifted { unsettled: all.unsettled + more.unsettled, generations: all.generations + more.generations, ..all }
        })
    }

    #[inline(always)]
    fn rotated<S: Simd>(&self, row: u32x16<S>, by: u32) -> u32x16<S> {
        let (width, by) = (self.size[0], by % self.size[0]);
        if by == 0 { row } else { (row << by | row >> (width - by)) & (u32::MAX >> (32 - width)) }
    }

    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        cells: &mut [u32x16<S>],
        odd: bool,
        lines: &mut [Line<S>],
        registers: &mut [Row],
    ) {
        let (width, height, mask) = (self.size[0], cells.len(), u32::MAX >> (32 - self.size[0]));
        let (mut before, mut after) = ((height - self.shift[1] as usize) % height, self.shift[1] as usize);
        for (y, &own) in cells.iter().enumerate() {
            let (west, east) =
                ((own << 1 | cells[before] >> (width - 1)) & mask, (own >> 1 | cells[after] << (width - 1)) & mask);
            lines[y + 1] = Line::new(west, own, east);
            for (edge, beyond, by) in [(height - 1, 0, self.shift[0]), (0, height + 1, width - self.shift[0])] {
                if y == edge {
                    lines[beyond] = Line::new(self.rotated(west, by), self.rotated(own, by), self.rotated(east, by));
                }
            }
            (before, after) =
                (if before + 1 < height { before + 1 } else { 0 }, if after + 1 < height { after + 1 } else { 0 });
        }
        // Empty space stays empty, so the bits past the width do.
        self.stepper.step(simd, odd, registers, lines, cells);
    }

    #[inline(always)]
    fn sift_group<S: Simd>(
        &self,
        simd: S,
        group: u32,
        numbers: std::ops::Range<u32>,
        registers: &mut [Row],
        sifted: &mut Sifted,
    ) {
        let ([width, height], zero) = (self.size.map(|side| side as usize), u32x16::splat(simd, 0));
        let mask = u32::MAX >> (32 - width);
        let (mut cells, mut marked, mut seen) = ([zero; ROWS], [zero; ROWS], [zero; ROWS]);
        let (cells, mut lines) = (&mut cells[..height], [Line::new(zero, zero, zero); ROWS + 2]);
        for (y, row) in (0..).zip(&mut *cells) {
            *row = Row(self.soup.row(y, group)).load(simd) & mask;
        }
        if !self.sources.is_empty() {
            marked[..height].copy_from_slice(cells);
            cells.fill(zero);
            for (at, &source) in self.sources.iter().enumerate() {
                cells[at / width] |=
                    (marked[source as usize / width] >> (source % width as u32) & 1) << (at % width) as u32;
            }
        }

        // Watch for the cells to come back, over ever longer spans. Those seen in the last span are the cycle's.
        let (mut back, mut span) = (0u16, FIRST_SPAN);
        while span <= LAST_SPAN && back != u16::MAX {
            marked[..height].copy_from_slice(cells);
            seen[..height].fill(zero);
            back = 0;
            for _ in 0..span / 2 {
                for odd in [false, true] {
                    self.advance(simd, cells, odd, &mut lines, registers);
                    for (seen, &row) in seen.iter_mut().zip(&*cells) {
                        *seen |= row;
                    }
                }
                let mut changed = zero;
                for (&row, &marked) in cells.iter().zip(&marked) {
                    changed |= row ^ marked;
                }
                back |= Row::of(changed).0.iter().rev().fold(0, |lanes, &word| 2 * lanes + u16::from(word == 0));
                sifted.generations += 2 * GROUP;
                if back == u16::MAX {
                    break;
                }
            }
            span *= 2;
        }

        // What leaves two rows and two columns empty would live alike on the plane.
        let (mut columns, mut has_empty_rows) = (zero, [false; GROUP as usize]);
        for y in 0..height {
            columns |= seen[y];
            for (is_so, word) in has_empty_rows.iter_mut().zip(Row::of(seen[y] | seen[(y + 1) % height]).0) {
                *is_so |= word == 0;
            }
        }
        let widened = columns | self.rotated(columns, 1);
        for (lane, number) in numbers.enumerate() {
            let is_plain =
                columns[lane] == 0 || (self.shift == [0; 2] && has_empty_rows[lane] && widened[lane] != mask);
            if back >> lane & 1 == 0 {
                sifted.unsettled += 1;
            } else if !is_plain {
                sifted.survivors.push(number);
                sifted.survivors.extend(cells.iter().map(|row| row[lane]));
            }
        }
    }
}
