//! One generation of some rows of a window, in place.
//!
//! Each function advances all but the first and the last of the rows that it is given, which only lend their cells.

use std::ops::Range;

use fearless_simd::{Simd, u32x16};

use super::isotropic::{Isotropic, ROWS_AT_ONCE};
use super::tree::TreeRule;
use crate::engine::layered::{Sheets, SignalSet, Stages};
use crate::engine::simd::{BATCH, Line, Program, Row, life_in_row};
use crate::rule::family::logic::{Probe, Threshold};
use crate::rule::{BinaryRule, Form, Rule};

/// A sheet needs this many rows past the last that is stepped, for a batch to run on into.
pub const SPARE_ROWS: usize = ROWS_AT_ONCE;

/// How a rule is run on tiles.
pub enum TileRule {
    Binary(BaseRule),
    Layered(BaseRule, Stages),
    Tree(TreeRule),
}

/// How a two-state rule is run. Pairs are for even generations, then for odd ones.
pub enum BaseRule {
    Life,
    Isotropic([Isotropic; 2]),
    Programs([Program; 2]),
}

impl TileRule {
    pub fn new(rule: &Rule) -> Self {
        match rule.form() {
            Form::Binary(rule) => Self::Binary(BaseRule::new(rule)),
            Form::Layered(rule) => Self::Layered(BaseRule::new(&rule.base), Stages::new(rule)),
            Form::Tree(file) => Self::Tree(TreeRule::new(file.clone(), rule.planes())),
            Form::Ranged(_) => unreachable!("a ranged rule has a step of its own"),
            Form::Lerman { .. } => unreachable!("three dimensions have an engine of their own"),
        }
    }

    /// How many sheets a window has.
    pub fn sheets(&self) -> usize {
        match self {
            Self::Binary(_) => 1,
            Self::Layered(_, stages) => stages.sheets(),
            Self::Tree(tree) => tree.sheets(),
        }
    }

    /// How many rows of registers it needs.
    pub fn registers(&self) -> usize {
        match self {
            Self::Binary(BaseRule::Programs([even, odd])) | Self::Layered(BaseRule::Programs([even, odd]), _) => {
                even.registers().max(odd.registers())
            }
            _ => 0,
        }
    }

    /// Fills in the other sheets of some rows, whose planes have just been loaded. Returns the signals that they give.
    #[inline(always)]
    pub fn begin<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) -> SignalSet {
        match self {
            Self::Binary(_) => {}
            Self::Layered(_, stages) => return stages.signal(simd, sheets, rows),
            Self::Tree(tree) => tree.begin(simd, sheets, rows),
        }
        SignalSet::default()
    }

    /// `given` are the signals that the rows give, and are brought up to date.
    #[inline(always)]
    pub fn generation<S: Simd>(&self, step: Step<S>, sheets: &mut Sheets, given: &mut SignalSet) {
        let Step { simd, is_odd, rows, registers } = step;
        let (base, stages) = match self {
            Self::Binary(base) => return base.generation(Step { simd, is_odd, rows, registers }, sheets.sheet(0)),
            Self::Layered(base, stages) => (base, stages),
            Self::Tree(tree) => return tree.generation(simd, sheets, rows),
        };
        for (sheet, probe) in stages.probes_of(*given) {
            let sheet = sheets.sheet(sheet);
            match probe {
                Probe::Base => base.generation(Step { simd, is_odd, rows: rows.clone(), registers }, sheet),
                Probe::Count(threshold) => count(simd, stages, threshold, &mut sheet[rows.clone()]),
            }
        }
        *given = stages.update(simd, sheets, rows.start + 1..rows.end - 1);
    }
}

/// One generation's work.
pub struct Step<'a, S> {
    pub simd: S,
    pub is_odd: bool,
    pub rows: Range<usize>,
    pub registers: &'a mut [Row],
}

impl BaseRule {
    fn new(rule: &BinaryRule) -> Self {
        match rule.map_phases(Isotropic::of) {
            _ if rule.steps_as_life() => Self::Life,
            [Some(even), Some(odd)] => Self::Isotropic([even, odd]),
            _ => Self::Programs(rule.map_phases(Program::new)),
        }
    }

    #[inline(always)]
    fn generation<S: Simd>(&self, Step { simd, is_odd, rows, registers }: Step<S>, sheet: &mut [Row]) {
        match self {
            Self::Life => each_row(
                simd,
                &mut sheet[rows],
                #[inline(always)]
                |number, above, own, below| life_in_row(number, above, own, below),
            ),
            Self::Isotropic(phases) => {
                // The last batch may run on into rows that are spoilt anyway.
                let padded = (rows.len() - 2).next_multiple_of(ROWS_AT_ONCE) + 2;
                phases[usize::from(is_odd)].generation(simd, &mut sheet[rows.start..][..padded]);
            }
            Self::Programs(phases) => interpret(simd, &phases[usize::from(is_odd)], &mut sheet[rows], registers),
        }
    }
}

#[inline(never)]
fn count<S: Simd>(simd: S, stages: &Stages, threshold: Threshold, rows: &mut [Row]) {
    simd.vectorize(
        #[inline(always)]
        || {
            stages.with_counter(
                threshold,
                #[inline(always)]
                |counter| {
                    each_row(
                        simd,
                        rows,
                        #[inline(always)]
                        |_, above, own, below| counter.is_reached(above, own, below),
                    )
                },
            )
        },
    );
}

/// Replaces each row with `next` of its number within a batch, and of the lines above it, at it and below it.
#[inline(always)]
fn each_row<S: Simd>(
    simd: S,
    rows: &mut [Row],
    next: impl Fn(usize, &Line<S>, &Line<S>, &Line<S>) -> u32x16<S> + Copy,
) {
    let mut lines = [Line::of_row(simd, &rows[0]), Line::of_row(simd, &rows[1])];
    let mut rest = &mut rows[1..];
    // Four rows a turn, so that lines need not be moved from register to register.
    while let Some(four_and_below) = rest.first_chunk_mut::<5>() {
        next_rows(simd, four_and_below, &mut lines, next);
        rest = &mut rest[4..];
    }
    next_rows(simd, rest, &mut lines, next);
}

/// The last of the `rows` only lends its cells.
#[inline(always)]
fn next_rows<S: Simd>(
    simd: S,
    rows: &mut [Row],
    [above, own]: &mut [Line<S>; 2],
    next: impl Fn(usize, &Line<S>, &Line<S>, &Line<S>) -> u32x16<S>,
) {
    for number in 0..rows.len() - 1 {
        let below = Line::of_row(simd, &rows[number + 1]);
        rows[number] = Row::of(next(number, above, own, &below));
        *above = *own;
        *own = below;
    }
}

#[inline(always)]
fn interpret<S: Simd>(simd: S, program: &Program, rows: &mut [Row], registers: &mut [Row]) {
    let mut above = Line::of_row(simd, &rows[0]);
    let mut own = Line::of_row(simd, &rows[1]);
    for first in (1..rows.len() - 1).step_by(BATCH) {
        let count = BATCH.min(rows.len() - 1 - first);
        Program::set_line(registers, 0, &above);
        Program::set_line(registers, 1, &own);
        for (number, row) in rows[first + 1..][..count].iter().enumerate() {
            above = own;
            own = Line::of_row(simd, row);
            Program::set_line(registers, number + 2, &own);
        }
        rows[first..][..count].copy_from_slice(program.run(simd, registers, count));
    }
}
