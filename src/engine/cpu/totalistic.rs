//! B/S rules, which look only at a cell and at how many of its neighbours are live.
//!
//! They all fit one circuit. It adds up the nine cells, and looks the two low bits of the sum and the cell's own state
//! up in one of two tables: for sums of 0 to 3, or of 4 to 7. A table of three bits is one three-input gate, so only
//! those two gates depend on the rule. Each is picked by a jump, once for four rows, while the rows stay in registers.

use std::cell::Cell;

use fearless_simd::{Simd, SimdBase, u32x16};

use crate::engine::simd::{Line, Row, gate, native_gate};
use crate::rule::Table;
use crate::rule::cell::CENTRE;
use crate::rule::circuit::apply;

/// Rows that go through the circuit together. More would not fit in the registers.
pub const ROWS_AT_ONCE: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Totalistic {
    /// Truth tables over the sum's twos bit, its ones bit and the cell. Sums of 8 and 9 use `low` too.
    low: u8,
    high: u8,
    /// Whether `low` is wrong for a dead cell, and for a live one, with eight live neighbours.
    errs_when_surrounded: [bool; 2],
}

impl Totalistic {
    /// `None` unless `table` is a B/S rule that keeps empty space empty.
    pub fn of(table: &Table) -> Option<Self> {
        // By the cell's state, and then by the sum of all nine.
        let mut next = [[None; 10]; 2];
        for index in 0..512usize {
            let known = &mut next[usize::from(index & CENTRE != 0)][index.count_ones() as usize];
            if *known.get_or_insert(table.get(index)) != table.get(index) {
                return None;
            }
        }
        let [dead, live] = next.map(|by_sum| by_sum.map(|state| state == Some(true)));
        let truth = |first: usize| -> u8 {
            (0..4).map(|sum| (u8::from(dead[first + sum]) | u8::from(live[first + sum]) << 1) << (2 * sum)).sum()
        };
        // No live cell has a sum of 0, so that entry is free for those with a sum of 8.
        let low = truth(0) | u8::from(live[8]) << 1;
        (!dead[0]).then_some(Self { low, high: truth(4), errs_when_surrounded: [dead[8], live[9] != live[1]] })
    }

    /// Advances `rows` by one generation, in place: all but the first and the last, which must leave a multiple of
    /// [`ROWS_AT_ONCE`].
    // It is hundreds of cases, so one copy serves every caller.
    #[inline(never)]
    pub fn generation<S: Simd>(&self, simd: S, rows: &mut [Row]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut above = Line::of_row(simd, &rows[0]);
                let mut own = Line::of_row(simd, &rows[1]);
                let rows = Cell::from_mut(rows).as_slice_of_cells();
                let (batches, _) = rows[1..].as_chunks::<ROWS_AT_ONCE>();
                let (batches_below, _) = rows[2..].as_chunks::<ROWS_AT_ONCE>();
                for (batch, batch_below) in batches.iter().zip(batches_below) {
                    let mut sums = [Sum::zero(simd); ROWS_AT_ONCE];
                    for (sum, row_below) in sums.iter_mut().zip(batch_below) {
                        let below = Line::of_row(simd, &row_below.get());
                        *sum = Sum::of(&above, &own, &below);
                        above = own;
                        own = below;
                    }
                    for (row, next) in batch.iter().zip(self.next_states(simd, &sums)) {
                        row.set(Row::of(next));
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn next_states<S: Simd>(&self, simd: S, sums: &[Sum<S>; ROWS_AT_ONCE]) -> [u32x16<S>; ROWS_AT_ONCE] {
        // The first entry of `low` is always 0. Saying so spares the compiler half of its cases.
        let mut next = look_up(self.low & !1, sums);
        let high = look_up(self.high, sums);
        for row in 0..ROWS_AT_ONCE {
            next[row] = choose(sums[row].fours, high[row], next[row]);
        }
        if self.errs_when_surrounded != [false; 2] {
            let if_dead = u32x16::splat(simd, u32::from(self.errs_when_surrounded[0]).wrapping_neg());
            let if_live = u32x16::splat(simd, u32::from(self.errs_when_surrounded[1]).wrapping_neg());
            for (next, &Sum { cell, ones, eights, .. }) in next.iter_mut().zip(sums) {
                let is_surrounded = gate!(eights, ones, cell => eights & !(ones ^ cell));
                let errs = choose(cell, if_live, if_dead);
                let state = *next;
                *next = gate!(state, is_surrounded, errs => state ^ (is_surrounded & errs));
            }
        }
        next
    }
}

/// A row's cells, and the four bits of the sum of each cell and its neighbours.
#[derive(Clone, Copy)]
struct Sum<S: Simd> {
    cell: u32x16<S>,
    ones: u32x16<S>,
    twos: u32x16<S>,
    fours: u32x16<S>,
    eights: u32x16<S>,
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = u32x16::splat(simd, 0);
        Self { cell: zero, ones: zero, twos: zero, fours: zero, eights: zero }
    }

    #[inline(always)]
    fn of(above: &Line<S>, own: &Line<S>, below: &Line<S>) -> Self {
        let Line { ones, twos: carry, .. } = Line::new(above.ones, own.ones, below.ones);
        let Line { ones: pair, twos: four, .. } = Line::new(above.twos, own.twos, below.twos);
        Self {
            cell: own.centre(),
            ones,
            twos: carry ^ pair,
            fours: gate!(carry, pair, four => four ^ (carry & pair)),
            eights: gate!(carry, pair, four => four & carry & pair),
        }
    }
}

#[inline(always)]
fn choose<S: Simd>(mask: u32x16<S>, if_set: u32x16<S>, if_clear: u32x16<S>) -> u32x16<S> {
    gate!(mask, if_set, if_clear => if_clear ^ (mask & (if_set ^ if_clear)))
}

#[inline(always)]
fn look_up<S: Simd>(truth: u8, sums: &[Sum<S>; ROWS_AT_ONCE]) -> [u32x16<S>; ROWS_AT_ONCE] {
    let mut states = [sums[0].cell; ROWS_AT_ONCE];
    seq_macro::seq!(TRUTH in 0..=255 {
        match truth {
            #(TRUTH => for row in 0..ROWS_AT_ONCE {
                let inputs = [sums[row].twos, sums[row].ones, sums[row].cell];
                states[row] = native_gate::<S, TRUTH>(inputs).unwrap_or(apply(TRUTH, inputs));
            },)*
        }
    });
    states
}
