//! One generation of a ranged rule, on one tile. [`crate::engine::counting`] has the idea.
//!
//! The tile's surroundings are gathered from their pieces, summed a row at a time, and judged. Then the cells move on to
//! their next states.

mod count;
mod tables;

use std::ops::Range;

use fearless_simd::{Level, Simd, SimdBase, dispatch, u32x16};

use self::count::{Counter, Sum, Verdicts};
use self::tables::LAG;
use super::survey::survey;
use super::window::{BAND_ROWS, MARGIN, Source, TileRows, band_of, columns};
use crate::engine::counting::Counting;
use crate::engine::layered::{Sheets, Stages};
use crate::engine::row::Row;
use crate::engine::tiled::job::{Bands, Job, Report, TILE_BANDS};
use crate::engine::tiled::surroundings::Surroundings;
use crate::rule::{Ranged, State};

/// How a ranged rule is run on tiles.
pub struct RangedRule {
    rule: Ranged,
    surroundings: Surroundings,
    counter: Counter,
    state_weights: Vec<(State, u8)>,
    /// The most that two counts can differ by.
    spread_of_counts: i64,
    /// With more than two states.
    dying: Option<Stages>,
}

/// One thread's scratch memory.
#[derive(Default)]
pub struct Workspace {
    /// A sheet for each panel of each plane of the surroundings. Later, the sheets of the tile's own cells.
    sheets: Vec<Row>,
    /// For each row of the surroundings, as [`Counter::add_row`] takes it.
    weights: Vec<Row>,
    tables: Vec<Row>,
    verdicts: Vec<Verdicts>,
}

pub struct Pass<'a> {
    pub source: Source<'a>,
    pub rule: &'a RangedRule,
    pub is_odd: bool,
    pub has_report: bool,
}

impl RangedRule {
    pub fn new(rule: &Ranged) -> Self {
        let counting = Counting::new(rule);
        let surroundings = Surroundings { range: rule.range() };
        Self {
            rule: rule.clone(),
            surroundings,
            counter: Counter::new(&counting, surroundings),
            spread_of_counts: counting.possible.end() - counting.possible.start(),
            state_weights: counting.state_weights,
            dying: rule.as_generations().as_ref().map(Stages::new),
        }
    }

    /// About how many generations of Life take as long as one of this.
    pub fn cost(&self) -> u32 {
        (20 * self.surroundings.panels() + 4 * self.counter.taps()) as u32
    }

    /// The rows within range of a cell, but for its own.
    fn rows_around(&self) -> usize {
        2 * self.surroundings.range as usize
    }

    /// All ones if the vacuum is live, so that it turns stored cells into true ones and back.
    #[inline(always)]
    fn vacuum<S: Simd>(&self, simd: S, is_odd: bool) -> u32x16<S> {
        u32x16::splat(simd, u32::from(self.rule.vacuum_state(is_odd)).wrapping_neg())
    }
}

/// Makes `buffer` at least `length` long, and gives that much of it. It may hold anything.
fn room<T: Default + Clone>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

impl Pass<'_> {
    /// Steps a job's awake rows, and any between them, into the planes of `tile`.
    pub fn step(&self, level: Level, job: &Job, tile: &mut [TileRows], workspace: &mut Workspace) -> Report {
        let mut report = Report::default();
        if job.awake_rows != 0 {
            let top = job.awake_rows.trailing_zeros() as usize * BAND_ROWS;
            let bottom = (job.awake_rows.ilog2() as usize + 1) * BAND_ROWS;
            let rows = top - MARGIN..bottom.min(job.clip.bottom as usize) - MARGIN;
            dispatch!(level, simd => self.weigh_surroundings(simd, job, rows.clone(), workspace));
            match self.rule.spread_of_counts {
                ..=0xff => dispatch!(level, simd => self.judge::<_, u8>(simd, job, rows.clone(), workspace)),
                0x100..=0xffff => dispatch!(level, simd => self.judge::<_, u16>(simd, job, rows.clone(), workspace)),
                _ => dispatch!(level, simd => self.judge::<_, u32>(simd, job, rows.clone(), workspace)),
            }
            report.changing = dispatch!(level, simd => self.move_on(simd, job, rows, tile, workspace));
        }
        // A background has to be stepped before a tile can be compared with it.
        if self.has_report && !job.has_backdrop() {
            dispatch!(level, simd => survey(simd, self.source, job, tile, false, &mut report));
        }
        report
    }

    /// Fills the workspace's weights, for all that is within range of these rows of the tile.
    #[inline(always)]
    fn weigh_surroundings<S: Simd>(&self, simd: S, job: &Job, rows: Range<usize>, workspace: &mut Workspace) {
        let planes = self.source.planes();
        let panels = self.rule.surroundings.panels();
        let height = rows.len() + self.rule.rows_around();
        let sheets = room(&mut workspace.sheets, planes * panels * height);
        sheets.fill(Row::default());
        for (plane, sheets) in sheets.chunks_mut(panels * height).enumerate() {
            self.source.plane(plane).add_to_panels(simd, job.seams, rows.start, sheets, height);
        }

        let weight_bits = self.rule.counter.weight_bits;
        let weights = room(&mut workspace.weights, height * weight_bits * panels);
        weights.fill(Row::default());
        let vacuum = self.rule.vacuum(simd, self.is_odd);
        for &(state, weight) in &self.rule.state_weights {
            for bit in (0..weight_bits).filter(|bit| weight >> bit & 1 == 1) {
                for panel in 0..panels {
                    for y in 0..height {
                        let mut in_state = u32x16::splat(simd, u32::MAX);
                        for plane in 0..planes {
                            let cells = sheets[(plane * panels + panel) * height + y].load(simd) ^ vacuum;
                            in_state &= if state >> plane & 1 == 1 { cells } else { !cells };
                        }
                        let row = &mut weights[(y * weight_bits + bit) * panels + panel];
                        *row = Row::of(row.load(simd) | in_state);
                    }
                }
            }
        }
    }

    /// Fills the workspace's verdicts from its weights, for these rows of the tile.
    #[inline(always)]
    fn judge<S: Simd, T: Sum>(&self, simd: S, job: &Job, rows: Range<usize>, workspace: &mut Workspace) {
        let RangedRule { counter, surroundings, .. } = self.rule;
        let width = job.clip.right as usize - MARGIN;
        let around = self.rule.rows_around();
        let row_length = counter.weight_bits * surroundings.panels();
        let weights = &workspace.weights[..(rows.len() + around) * row_length];
        let verdicts = room(&mut workspace.verdicts, rows.len());
        verdicts.fill(counter.verdicts_on_nothing());

        // Rows that have nothing in range need no counting.
        let Some(first_weighed) = weights.iter().position(|row| !row.is_empty()) else { return };
        let last_weighed = weights.iter().rposition(|row| !row.is_empty()).unwrap_or(first_weighed);
        let first = (first_weighed / row_length).saturating_sub(around);
        let last = (last_weighed / row_length).min(rows.len() - 1);

        let table_rows = (counter.entries * size_of::<T>()).div_ceil(size_of::<Row>());
        let entries: &mut [T] = bytemuck::cast_slice_mut(room(&mut workspace.tables, table_rows));
        if counter.drops_rows {
            entries.fill(T::wrapped(0));
        }
        let weights_of = |y: usize| &weights[y * row_length..][..row_length];
        for y in first..=last + around + LAG {
            if y <= last + around {
                let dropped = (counter.drops_rows && y > first + around).then(|| weights_of(y - around - 1));
                counter.add_row(simd, weights_of(y), dropped, rows.start + y, width, entries);
            }
            if y >= first + around + LAG {
                counter.judge_row(simd, rows.start + y - LAG, width, entries, &mut verdicts[y - LAG - around]);
            }
        }
    }

    /// Writes the next states of these rows over those of two generations before, and returns where they differ.
    #[inline(always)]
    fn move_on<S: Simd>(
        &self,
        simd: S,
        job: &Job,
        rows: Range<usize>,
        tile: &mut [TileRows],
        workspace: &mut Workspace,
    ) -> Bands {
        let planes = tile.len();
        let height = rows.len();
        let mut sheets = Sheets { rows: room(&mut workspace.sheets, (planes + 1) * height), height };
        let own = |plane: usize| &self.source.plane(plane).tile(job.slot())[rows.clone()];
        let vacuum = self.rule.vacuum(simd, self.is_odd);
        let next_vacuum = self.rule.vacuum(simd, !self.is_odd);

        // With two states, whether a cell lives is its next state. With more, it is the signal for the dying stage.
        let lives = sheets.sheet(if self.rule.dying.is_some() { planes } else { 0 });
        for ((lives, cells), verdicts) in lives.iter_mut().zip(own(0)).zip(&workspace.verdicts) {
            let is_live = cells.load(simd) ^ vacuum;
            let will_live = (is_live & verdicts.surviving.load(simd) << 1) | (!is_live & verdicts.born.load(simd) << 1);
            *lives = Row::of(will_live ^ next_vacuum);
        }
        if let Some(dying) = &self.rule.dying {
            for plane in 0..planes {
                sheets.sheet(plane).copy_from_slice(own(plane));
            }
            dying.update(simd, &mut sheets, 0..height);
        }

        let kept = columns(simd, job.clip.left, job.clip.right) & TILE_BANDS;
        let mut changing = Bands::default();
        for (plane, stored) in tile.iter_mut().enumerate() {
            let bands = stored[rows.clone()].chunks_mut(BAND_ROWS).zip(sheets.sheet(plane).chunks(BAND_ROWS));
            for (band, (stored, new)) in ((rows.start + MARGIN) / BAND_ROWS..).zip(bands) {
                let mut changed = u32x16::splat(simd, 0);
                for (stored, new) in stored.iter_mut().zip(new) {
                    let cells = new.load(simd) & kept;
                    changed |= cells ^ stored.load(simd);
                    *stored = Row::of(cells);
                }
                changing = changing.or(band_of(changed, band));
            }
        }
        changing
    }
}
