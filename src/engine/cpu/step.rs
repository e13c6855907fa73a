//! One pass over one tile.
//!
//! The awake rows are taken a *strip* at a time. A strip is loaded with a margin of a row for each generation, and goes
//! through every generation of the pass while it is in the L1 cache. Each generation spoils one more row at each end.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, u32x16};

use super::generation::{SPARE_ROWS, Step, TileRule};
use super::survey::survey;
use super::window::{BAND_ROWS, MARGIN, Source, TileRows, band_of, columns};
use crate::engine::layered::Sheets;
use crate::engine::simd::Row;
use crate::engine::tiled::job::{Bands, Job, Report, TILE_BANDS, WALLED, runs_of};
use crate::engine::tiled::store::TILE_ROWS;

/// The rows of all sheets together that the L1 cache has room for.
const CACHED_ROWS: usize = 704;
/// A shorter strip would spend too much on its margins.
const SHORTEST_STRIP: usize = 96;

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
    /// Whether the first generation is odd.
    pub is_odd: bool,
    pub has_report: bool,
    /// Whether the report compares the last generation with what the tile held, in place of the one two before.
    pub is_dozing: bool,
}

/// Some rows of a tile that are being stepped.
struct Strip<'a, S: Simd> {
    simd: S,
    job: &'a Job,
    /// In the window.
    rows: Range<usize>,
    /// The rows of margin at each end.
    depth: usize,
    sheets: Sheets<'a>,
    /// The columns that are on this side of any wall.
    open_columns: u32x16<S>,
}

impl Pass<'_> {
    /// The most rows in a strip. It is a whole number of bands.
    fn strip_height(&self) -> usize {
        let fitting = (CACHED_ROWS / self.rule.sheets()).saturating_sub(2 * MARGIN).max(SHORTEST_STRIP);
        TILE_ROWS.div_ceil(TILE_ROWS.div_ceil(fitting)).next_multiple_of(BAND_ROWS)
    }

    /// Steps a job's awake rows into the planes of `tile`.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, job: &Job, tile: &mut [TileRows], workspace: &mut Workspace) -> Report {
        let strip_height = self.strip_height();
        let height = strip_height + 2 * MARGIN + SPARE_ROWS;
        workspace.window.resize(self.rule.sheets() * height, Row::default());
        workspace.registers.resize(self.rule.registers(), Row::default());
        // A report compares the last generation with the one two before, so a short pass looks further on.
        let depth = if self.has_report { self.generations.max(2) } else { self.generations };
        let open_columns = columns(simd, job.clip.left, job.clip.right);
        let bottom = (job.clip.bottom as usize).min(MARGIN + TILE_ROWS);

        let mut report = Report::default();
        // A gap of one band costs no more to step than the two margins that it saves.
        for run in runs_of(job.awake_rows | (job.awake_rows << 1 & job.awake_rows >> 1)) {
            let end = bottom.min(run.end as usize);
            for start in (run.start as usize..end).step_by(strip_height) {
                let sheets = Sheets { rows: &mut workspace.window, height };
                let strip =
                    Strip { simd, job, rows: start..end.min(start + strip_height), depth, sheets, open_columns };
                report.changing = report.changing.or(self.step_strip(strip, tile, &mut workspace.registers));
            }
        }
        // A background has to be stepped before a tile can be compared with it.
        if self.has_report && !job.has_backdrop() {
            survey(simd, self.source, job, tile, false, &mut report);
        }
        report
    }

    /// Returns where the strip is changing, if a report is due.
    #[inline(always)]
    fn step_strip<S: Simd>(&self, mut strip: Strip<S>, tile: &mut [TileRows], registers: &mut [Row]) -> Bands {
        let Strip { simd, depth, .. } = strip;
        let height = strip.rows.len() + 2 * depth;
        for plane in 0..tile.len() {
            let top = strip.rows.start - depth;
            self.source.plane(plane).load(simd, strip.job, top, &mut strip.sheets.sheet(plane)[..height]);
        }
        let mut signals = self.rule.begin(simd, &mut strip.sheets, 0..height);

        // For a report, the tile holds one of the two generations that are compared until the other is ready.
        let is_looking_ahead = depth > self.generations;
        let stored_early = if is_looking_ahead { self.generations } else { depth.saturating_sub(2) };
        for done in 0..depth {
            if self.has_report && !self.is_dozing && done == stored_early {
                strip.store(tile);
            }
            let rows = done..height - done;
            let step = Step { simd, is_odd: self.is_odd ^ (done % 2 == 1), rows: rows.clone(), registers };
            self.rule.generation(step, &mut strip.sheets, &mut signals);
            if strip.job.flags & WALLED != 0 {
                strip.clear_past_walls(self.rule.sheets(), rows);
            }
        }

        if !self.has_report {
            strip.store(tile);
            return Bands::default();
        }
        let mut changing = Bands::default();
        for (plane, stored) in tile.iter_mut().enumerate() {
            let earlier = is_looking_ahead.then(|| self.source.plane(plane).tile(strip.job.slot()));
            changing = changing.or(strip.compare(plane, stored, earlier));
        }
        changing
    }
}

impl<S: Simd> Strip<'_, S> {
    /// The strip's own rows, counted from the top of the tile.
    #[inline(always)]
    fn tile_rows(&self) -> Range<usize> {
        self.rows.start - MARGIN..self.rows.end - MARGIN
    }

    #[inline(always)]
    fn store(&mut self, tile: &mut [TileRows]) {
        let kept = self.open_columns & TILE_BANDS;
        for (plane, stored) in tile.iter_mut().enumerate() {
            for (row, cells) in stored[self.tile_rows()].iter_mut().zip(&self.sheets.sheet(plane)[self.depth..]) {
                *row = Row::of(cells.load(self.simd) & kept);
            }
        }
    }

    #[inline(always)]
    fn clear_past_walls(&mut self, sheets: usize, rows: Range<usize>) {
        let top = (self.rows.start - self.depth + rows.start) as u32;
        for sheet in 0..sheets {
            for (y, row) in (top..).zip(&mut self.sheets.sheet(sheet)[rows.clone()]) {
                let is_open = self.job.clip.rows().contains(&y);
                *row = if is_open { Row::of(row.load(self.simd) & self.open_columns) } else { Row::default() };
            }
        }
    }

    /// Finds where one plane is not as it was before. Those cells are `earlier`, if that is given.
    /// Otherwise they are in `stored`, and the new ones take their place.
    #[inline(always)]
    fn compare(&mut self, plane: usize, stored: &mut TileRows, earlier: Option<&TileRows>) -> Bands {
        let simd = self.simd;
        let kept = self.open_columns & TILE_BANDS;
        let tile_rows = self.tile_rows();
        let result = &self.sheets.sheet(plane)[self.depth..][..tile_rows.len()];
        let mut changing = Bands::default();
        for (top, band) in tile_rows.step_by(BAND_ROWS).zip(result.chunks(BAND_ROWS)) {
            let mut changed = u32x16::splat(simd, 0);
            for (y, row) in (top..).zip(band) {
                let cells = row.load(simd) & kept;
                let before = match earlier {
                    Some(earlier) => earlier[y],
                    None => std::mem::replace(&mut stored[y], Row::of(cells)),
                };
                changed |= cells ^ before.load(simd);
            }
            changing = changing.or(band_of(changed, (top + MARGIN) / BAND_ROWS));
        }
        changing
    }
}
