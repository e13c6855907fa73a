//! One pass over one tile: its awake rows go through every generation of the pass while they are in the L1 cache.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Simd, SimdBase, u32x16};

use super::survey::survey;
use super::totalistic::{ROWS_AT_ONCE, Totalistic};
use super::window::{BAND_ROWS, MARGIN, Source, TileRows, band_of, columns};
use crate::engine::simd::{BATCH, Line, Program, Row, Stepper, life};
use crate::engine::tiled::job::{Bands, Job, Report, TILE_BANDS, WALLED, WINDOW, runs_of};
use crate::rule::Rule;

/// One thread's scratch memory.
#[derive(Default)]
pub struct Workspace {
    window: Vec<Row>,
    registers: Vec<Row>,
}

pub struct Pass<'a> {
    pub source: Source<'a>,
    pub rule: &'a TileRule,
    pub generations: usize,
    pub odd: bool,
    pub report: bool,
}

/// How a rule is run on tiles.
pub enum TileRule {
    /// For even generations, then for odd ones.
    Totalistic([Totalistic; 2]),
    /// Life, which has a smaller circuit, or a rule that needs a larger one.
    Circuit(Stepper),
}

impl TileRule {
    pub fn new(rule: &Rule) -> Self {
        match rule.map_phases(Totalistic::of) {
            [Some(even), Some(odd)] if rule.phases() != Rule::life().phases() => Self::Totalistic([even, odd]),
            _ => Self::Circuit(Stepper::new(rule)),
        }
    }
}

#[inline(always)]
fn life_rows<S: Simd>(simd: S, rows: &[Cell<Row>], rows_below: &[Cell<Row>], above: &mut Line<S>, own: &mut Line<S>) {
    for (row, below) in rows.iter().zip(rows_below) {
        let below = Line::of_row(simd, &below.get());
        row.set(Row::of(life(above, own, &below)));
        (*above, *own) = (*own, below);
    }
}

/// Advances all but the first and last of `rows` by one generation, in place.
#[inline(always)]
fn generation<S: Simd>(simd: S, stepper: &Stepper, odd: bool, rows: &mut [Row], registers: &mut [Row]) {
    let (mut above, mut own) = (Line::of_row(simd, &rows[0]), Line::of_row(simd, &rows[1]));
    match stepper {
        Stepper::Life => {
            let rows = Cell::from_mut(rows).as_slice_of_cells();
            // Four rows a turn, so that lines need not be moved from register to register.
            let ((fours, rest), (fours_below, rest_below)) =
                (rows[1..rows.len() - 1].as_chunks::<4>(), rows[2..].as_chunks::<4>());
            for (four, four_below) in fours.iter().zip(fours_below) {
                life_rows(simd, four, four_below, &mut above, &mut own);
            }
            life_rows(simd, rest, rest_below, &mut above, &mut own);
        }
        Stepper::Programs(programs) => {
            for first in (1..rows.len() - 1).step_by(BATCH) {
                let count = BATCH.min(rows.len() - 1 - first);
                Program::set_line(registers, 0, &above);
                Program::set_line(registers, 1, &own);
                for (number, row) in rows[first + 1..][..count].iter().enumerate() {
                    (above, own) = (own, Line::of_row(simd, row));
                    Program::set_line(registers, number + 2, &own);
                }
                rows[first..][..count].copy_from_slice(programs[usize::from(odd)].run(simd, registers, count));
            }
        }
    }
}

impl Pass<'_> {
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, job: &Job, tile: &mut TileRows, workspace: &mut Workspace) -> Report {
        workspace.window.resize(WINDOW as usize + ROWS_AT_ONCE, Row::default());
        if let TileRule::Circuit(stepper) = self.rule {
            workspace.registers.resize(stepper.registers(), Row::default());
        }
        let bottom = (job.clip[3] as usize).min(MARGIN + tile.len());
        let mut report = Report::default();
        // A gap of one band costs no more to step than the two margins that it saves.
        for (start, end) in runs_of(job.awake_rows | (job.awake_rows << 1 & job.awake_rows >> 1)) {
            let changing = self.step_rows(simd, job, start as usize..bottom.min(end as usize), tile, workspace);
            report.changing = report.changing.or(changing);
        }
        // A background has to be stepped before a tile can be compared with it.
        if self.report && !job.has_backdrop() {
            survey(simd, self.source, job, tile, false, &mut report);
        }
        report
    }

    /// Steps the window's rows `wanted` into `tile`. Returns where they are changing, if a report is due.
    #[inline(always)]
    fn step_rows<S: Simd>(
        &self,
        simd: S,
        job: &Job,
        wanted: Range<usize>,
        tile: &mut TileRows,
        workspace: &mut Workspace,
    ) -> Bands {
        // A report compares the last generation with the one two before, so a short pass looks further on.
        let depth = if self.report { self.generations.max(2) } else { self.generations };
        let (top, count) = (wanted.start - depth, wanted.len());
        let rows = &mut workspace.window;
        let stored = &mut tile[wanted.start - MARGIN..wanted.end - MARGIN];
        self.source.load(simd, job, top, &mut rows[..count + 2 * depth]);

        let [left, upper, right, lower] = job.clip;
        let walls = columns(simd, left, right);
        let payload = walls & TILE_BANDS;
        for done in 0..depth {
            // The earlier generation waits in the rows that the result will take.
            if done + 2 == depth && self.report && self.generations > 1 || done == self.generations {
                stored
                    .iter_mut()
                    .zip(&rows[depth..])
                    .for_each(|(row, cells)| *row = Row::of(cells.load(simd) & payload));
            }
            let sound = done..count + 2 * depth - done;
            let odd = self.odd ^ (done % 2 == 1);
            match self.rule {
                TileRule::Circuit(stepper) => {
                    generation(simd, stepper, odd, &mut rows[sound.clone()], &mut workspace.registers)
                }
                TileRule::Totalistic(phases) => {
                    // The last batch may run on into rows that are spoilt anyway.
                    let padded = (sound.len() - 2).next_multiple_of(ROWS_AT_ONCE) + 2;
                    phases[usize::from(odd)].generation(simd, &mut rows[done..][..padded]);
                }
            }
            if job.flags & WALLED != 0 {
                for (y, row) in (top + done..).zip(&mut rows[sound]) {
                    *row = if (upper..lower).contains(&(y as u32)) {
                        Row::of(row.load(simd) & walls)
                    } else {
                        Row::default()
                    };
                }
            }
        }

        let (result, mut changing) = (&rows[depth..][..count], Bands::default());
        if !self.report {
            for (row, cells) in stored.iter_mut().zip(result) {
                *row = Row::of(cells.load(simd) & payload);
            }
            return changing;
        }
        let before = &self.source.tiles[job.slot()][wanted.start - MARGIN..];
        for band in (0..count).step_by(BAND_ROWS) {
            let mut changed = u32x16::splat(simd, 0);
            for y in band..count.min(band + BAND_ROWS) {
                let cells = result[y].load(simd) & payload;
                let earlier =
                    if self.generations == 1 { before[y] } else { std::mem::replace(&mut stored[y], Row::of(cells)) };
                changed |= cells ^ earlier.load(simd);
            }
            changing = changing.or(band_of(changed, (wanted.start + band) / BAND_ROWS));
        }
        changing
    }
}
