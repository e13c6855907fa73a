//! B/S rules and Hensel's rules, with no interpreter.
//!
//! Every B/S rule fits one circuit. It adds up the nine cells, and looks the two low bits of the sum and the cell's own
//! state up in one of two tables: for sums of 0 to 3, or of 4 to 7. A table of three bits is one three-input gate, so
//! only those two gates depend on the rule. Each is picked by a jump, once for a batch of rows that stays in registers.
//!
//! A Hensel rule is the nearest B/S rule, with *exceptions*: classes of arrangements whose outcome is the other one.
//! Each class has code of its own, which is picked by one more jump.

use std::cell::Cell;
use std::hint::black_box;

use fearless_simd::{Simd, SimdBase, u32x16};

use crate::engine::gates::{gate, gate_each};
use crate::engine::simd::{Line, Row};
use crate::rule::cell::CENTRE;
use crate::rule::hensel::CLASSES;
use crate::rule::{Table, cell};

/// Rows that go through the circuit together. More would not fit in the registers.
pub const ROWS_AT_ONCE: usize = 4;
/// With more exceptions than this, it is quicker to interpret a circuit.
const MOST_EXCEPTIONS: usize = 20;

type Batch<T> = [T; ROWS_AT_ONCE];

#[derive(Debug, Clone)]
pub struct Isotropic {
    /// Truth tables over the sum's twos bit, its ones bit and the cell.
    low: u8,
    high: u8,
    /// Sums of 8 and 9 look like 0 and 1. For a rule that `low` then gets wrong, this has a bit for each of B8, S7 and S8.
    crowded: Option<u8>,
    exceptions: Vec<Exception>,
}

#[derive(Debug, Clone, Copy)]
struct Exception {
    /// Its place in [`CLASSES`].
    class: u8,
    /// The cell's state, and the three low bits of its sum. Each is all ones or all zeros.
    cell: u32,
    sum: [u32; 3],
}

impl Exception {
    fn new(class: u8, is_live: bool) -> Self {
        let sum = CLASSES[usize::from(class)].count + u32::from(is_live);
        let spread = |bit: u32| (bit & 1).wrapping_neg();
        Self { class, cell: spread(is_live.into()), sum: [0, 1, 2].map(|bit| spread(sum >> bit)) }
    }

    fn has_sum_of_eight(&self) -> bool {
        self.sum == [0; 3]
    }
}

/// The outcome that most classes of a count have, and the exceptions to it. `None` if the rule is not isotropic.
fn majority(table: &Table, count: u32, is_live: bool) -> Option<(bool, Vec<Exception>)> {
    let centre = if is_live { CENTRE } else { 0 };
    match count {
        0 => return Some((table.get(centre), Vec::new())),
        8 => return Some((table.get(511 & !CENTRE | centre), Vec::new())),
        _ => {}
    }
    let mut living = Vec::new();
    let mut dying = Vec::new();
    for (number, class) in (0..).zip(&CLASSES).filter(|(_, class)| class.count == count) {
        let side = if class.outcome(table, is_live)? { &mut living } else { &mut dying };
        side.push(Exception::new(number, is_live));
    }
    Some(if living.len() > dying.len() { (true, dying) } else { (false, living) })
}

impl Isotropic {
    /// `None` if `table` is better run some other way. It must keep empty space empty.
    pub fn of(table: &Table) -> Option<Self> {
        // By the cell's state, and then by the sum of all nine.
        let mut outcomes = [[false; 10]; 2];
        let mut exceptions = Vec::new();
        for is_live in [false, true] {
            for count in 0..=8 {
                let (outcome, others) = majority(table, count, is_live)?;
                outcomes[usize::from(is_live)][count as usize + usize::from(is_live)] = outcome;
                exceptions.extend(others);
            }
        }
        let [dead, live] = outcomes;
        let truth = |first: usize| -> u8 {
            (0..4).map(|sum| (u8::from(dead[first + sum]) | u8::from(live[first + sum]) << 1) << (2 * sum)).sum()
        };
        let crowded = (dead[8] || live[9] != live[1])
            .then(|| u8::from(dead[8]) | u8::from(live[8]) << 1 | u8::from(live[9]) << 2);
        // No live cell has a sum of 0, so that entry is free for crowded cells that live.
        let low = truth(0) | u8::from(live[8] || crowded.is_some()) << 1;

        // Those cells can then no longer be told apart.
        let loses_a_class = crowded.is_some() && exceptions.iter().any(Exception::has_sum_of_eight);
        let is_suited = exceptions.len() <= MOST_EXCEPTIONS && !loses_a_class;
        is_suited.then_some(Self { low, high: truth(4), crowded, exceptions })
    }

    /// Advances `rows` by one generation, in place: all but the first and the last, which must leave a multiple of
    /// [`ROWS_AT_ONCE`].
    // It is hundreds of cases, so one copy serves every caller.
    #[inline(never)]
    pub fn generation<S: Simd>(&self, simd: S, rows: &mut [Row]) {
        if self.exceptions.is_empty() {
            simd.vectorize(
                #[inline(always)]
                || self.sweep::<S, false>(simd, rows),
            );
        } else {
            simd.vectorize(
                #[inline(always)]
                || self.sweep::<S, true>(simd, rows),
            );
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, const HAS_EXCEPTIONS: bool>(&self, simd: S, rows: &mut [Row]) {
        let mut above = Line::of_row(simd, &rows[0]);
        let mut own = Line::of_row(simd, &rows[1]);
        // The cells of a batch's lines, and of those above and below it. There are no registers to spare for them.
        let mut lines = [[Row::default(); 3]; ROWS_AT_ONCE + 2];
        // In memory of known alignment, which also aligns whatever else the compiler puts aside.
        let lines = black_box(&mut lines);
        lines[ROWS_AT_ONCE] = above.rows();
        lines[ROWS_AT_ONCE + 1] = own.rows();

        let rows = Cell::from_mut(rows).as_slice_of_cells();
        let (batches, _) = rows[1..].as_chunks::<ROWS_AT_ONCE>();
        let (batches_below, _) = rows[2..].as_chunks::<ROWS_AT_ONCE>();
        for (batch, batch_below) in batches.iter().zip(batches_below) {
            if HAS_EXCEPTIONS {
                lines.copy_within(ROWS_AT_ONCE.., 0);
            }
            let mut sums = [Sum::zero(simd); ROWS_AT_ONCE];
            for row in 0..ROWS_AT_ONCE {
                let below = Line::of_row(simd, &batch_below[row].get());
                if HAS_EXCEPTIONS {
                    lines[row + 2] = below.rows();
                }
                sums[row] = Sum::of(&above, &own, &below);
                above = own;
                own = below;
            }
            if let Some(outcomes) = self.crowded {
                settle_crowded(outcomes, &mut sums);
            }
            let mut next = self.next_states(&sums);
            if HAS_EXCEPTIONS {
                for exception in &self.exceptions {
                    // If the compiler saw that the lines stay the same, it would work out every class beforehand.
                    make_exception(simd, exception, &sums, black_box(&*lines), &mut next);
                }
            }
            for row in 0..ROWS_AT_ONCE {
                batch[row].set(Row::of(next[row]));
            }
        }
    }

    #[inline(always)]
    fn next_states<S: Simd>(&self, sums: &Batch<Sum<S>>) -> Batch<u32x16<S>> {
        // The first entry of `low` is always 0. Saying so spares the compiler half of its cases.
        let mut next = look_up(self.low & !1, sums);
        let high = look_up(self.high, sums);
        for row in 0..ROWS_AT_ONCE {
            next[row] = choose(sums[row].fours, high[row], next[row]);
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

    /// The cells whose state or sum is not that of an exception.
    #[inline(always)]
    fn differs_from(&self, simd: S, exception: &Exception) -> u32x16<S> {
        let mut differs = self.cell ^ u32x16::splat(simd, exception.cell);
        for (bit, wanted) in [self.ones, self.twos, self.fours].into_iter().zip(exception.sum) {
            let wanted = u32x16::splat(simd, wanted);
            differs = gate!(differs, bit, wanted => differs | (bit ^ wanted));
        }
        differs
    }
}

/// Makes each sum of 8 or 9 look like a sum of 0, with its outcome for its cell.
#[inline(always)]
fn settle_crowded<S: Simd>(outcomes: u8, sums: &mut Batch<Sum<S>>) {
    let mut inputs = [[sums[0].cell; 3]; ROWS_AT_ONCE];
    for row in 0..ROWS_AT_ONCE {
        inputs[row] = [sums[row].eights, sums[row].ones, sums[row].cell];
    }
    // With no eights bit the cell stays. With it, the ones bit and the cell tell B8, S7 and S8 apart.
    let cells = gate_each(0b1010 | (outcomes & 3) << 4 | (outcomes & 4) << 5, inputs);
    for row in 0..ROWS_AT_ONCE {
        sums[row].cell = cells[row];
        sums[row].ones &= !sums[row].eights;
    }
}

#[inline(always)]
fn choose<S: Simd>(mask: u32x16<S>, if_set: u32x16<S>, if_clear: u32x16<S>) -> u32x16<S> {
    gate!(mask, if_set, if_clear => if_clear ^ (mask & (if_set ^ if_clear)))
}

#[inline(always)]
fn look_up<S: Simd>(truth: u8, sums: &Batch<Sum<S>>) -> Batch<u32x16<S>> {
    let mut inputs = [[sums[0].cell; 3]; ROWS_AT_ONCE];
    for row in 0..ROWS_AT_ONCE {
        inputs[row] = [sums[row].twos, sums[row].ones, sums[row].cell];
    }
    gate_each(truth, inputs)
}

/// Reverses the outcome for the cells that are in an exception's class.
#[inline(always)]
fn make_exception<S: Simd>(
    simd: S,
    exception: &Exception,
    sums: &Batch<Sum<S>>,
    lines: &[[Row; 3]; ROWS_AT_ONCE + 2],
    next: &mut Batch<u32x16<S>>,
) {
    const _: () = assert!(CLASSES.len() == 49);
    let mut found = *next;
    seq_macro::seq!(CLASS in 0..49 {
        match exception.class {
            #(CLASS => for row in 0..ROWS_AT_ONCE {
                found[row] = has_a_minority::<S, CLASS>(simd, &lines[row..row + 3]);
            },)*
            _ => return,
        }
    });
    for row in 0..ROWS_AT_ONCE {
        let state = next[row];
        let is_found = found[row];
        let differs = sums[row].differs_from(simd, exception);
        next[row] = gate!(state, is_found, differs => state ^ (is_found & !differs));
    }
}

/// Where all the cells of one of a class's minorities are live, or all are dead if it is crowded. Among cells with the
/// right count, those are the ones in the class.
#[inline(always)]
fn has_a_minority<S: Simd, const CLASS: usize>(simd: S, lines: &[[Row; 3]]) -> u32x16<S> {
    let is_live = const { !CLASSES[CLASS].is_crowded() };
    let mut any = u32x16::splat(simd, 0);
    seq_macro::seq!(IMAGE in 0..8 {
        if const { IMAGE < CLASSES[CLASS].distinct } {
            let minority = const { CLASSES[CLASS].minorities[IMAGE] };
            let mut all = u32x16::splat(simd, u32::MAX);
            for position in 0..9 {
                if minority & cell::NW >> position != 0 {
                    let cells = lines[position / 3][position % 3].load(simd);
                    all &= if is_live { cells } else { !cells };
                }
            }
            any |= all;
        }
    });
    any
}
