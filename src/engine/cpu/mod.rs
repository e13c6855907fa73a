//! The CPU engine's store: tiles in the GPU's bit order, a row to a 512-bit vector, stepped on all cores.

mod inspect;
mod step;
mod survey;
mod totalistic;
mod window;

use std::array;
use std::cell::RefCell;
use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use self::step::{Pass, TileRule, Workspace};
use self::window::{Source, TileRows};
use super::simd::{Row, level};
use super::tiled::job::{Count, HALO, Job, Jobs, Report};
use super::tiled::store::{Cadence, Rewrite, Run, SLOT_BYTES, Store, TILE_ROWS};
use super::{EngineKind, Later, Texels, default_host_memory};
use crate::error::Result;
use crate::universe::Universe;
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::{Blocks, Densities};

/// Bands of rows times generations below which waking other threads costs more than it saves.
const PARALLEL_WORK: u32 = 4000;
/// The same, in tiles, for work that touches each cell once.
const PARALLEL_TILES: usize = 32;

pub struct CpuStore {
    level: Level,
    rule: TileRule,
    /// Whether reports need a balance.
    has_wick: bool,
    current: Vec<Box<TileRows>>,
    other: Vec<Box<TileRows>>,
    reports: VecDeque<Vec<Report>>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Maps in order, on all cores if `parallel`.
fn map<T: Send, U: Send>(items: Vec<T>, parallel: bool, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if parallel { items.into_par_iter().map(work).collect() } else { items.into_iter().map(work).collect() }
}

/// Each job, numbered, with its tile in `buffer`.
fn with_tiles<'a>(jobs: &'a Jobs, buffer: &'a mut [Box<TileRows>]) -> Vec<(usize, &'a Job, &'a mut TileRows)> {
    let (mut tiles, mut next) = (buffer.iter_mut(), 0);
    let with_tile = |(number, job): (usize, &'a Job)| {
        let tile = tiles.nth(job.slot() - next).expect("every slot is reserved");
        next = job.slot() + 1;
        (number, job, &mut **tile)
    };
    jobs.jobs.iter().enumerate().map(with_tile).collect()
}

impl CpuStore {
    pub fn new(universe: &Universe) -> Self {
        let has_wick = universe.background.as_ref().is_some_and(|background| background.step.is_some());
        let (current, other, reports) = Default::default();
        Self { level: level(), rule: TileRule::new(&universe.rule), has_wick, current, other, reports }
    }

    fn source<'a>(&'a self, jobs: &'a Jobs) -> Source<'a> {
        Source { tiles: &self.current, pieces: &jobs.pieces }
    }
}

impl Store for CpuStore {
    const KIND: EngineKind = EngineKind::Cpu;
    const SKIPS_ROWS: bool = true;

    fn cadence(&self) -> Cadence {
        Cadence { epoch: 15, lag: 0, coast: 256 }
    }

    fn default_memory_limit(&self) -> u64 {
        default_host_memory()
    }

    fn memory(&self) -> u64 {
        self.current.len() as u64 * SLOT_BYTES
    }

    fn reserve(&mut self, slots: usize, _at_most: usize) -> Result<()> {
        let added = slots.saturating_sub(self.current.len());
        for buffer in [&mut self.current, &mut self.other] {
            buffer.extend(map(vec![(); added], added > PARALLEL_TILES, |()| bytemuck::zeroed_box()));
        }
        Ok(())
    }

    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()> {
        let source = Source { tiles: &self.current, pieces: &jobs.pieces };
        map(with_tiles(jobs, &mut self.other), jobs.jobs.len() > PARALLEL_TILES, |(number, job, tile)| match with {
            Rewrite::Backdrop => {
                tile.fill(Row::default());
                dispatch!(self.level, simd => source.add_pieces(simd, job.backdrop, HALO as usize, tile));
            }
            Rewrite::Soup(soup, anchor) => {
                dispatch!(self.level, simd => window::fill_soup(simd, job, &soup, jobs.corners[number] - anchor, tile))
            }
            Rewrite::Blend(blend, rows) => {
                for ((row, old), new) in
                    tile.iter_mut().zip(&*source.tiles[job.slot()]).zip(&rows[number * TILE_ROWS..])
                {
                    row.0 = array::from_fn(|word| blend.apply(old.0[word], new[word]));
                }
            }
        });
        for job in &jobs.jobs {
            std::mem::swap(&mut self.current[job.slot()], &mut self.other[job.slot()]);
            // Steps never write below the edge of the board, where a reused slot may hold old cells.
            self.other[job.slot()][(job.clip[3] - HALO as u32) as usize..].fill(Row::default());
        }
        Ok(())
    }

    fn passes_at_once(&self, _jobs: usize) -> usize {
        1
    }

    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()> {
        let bands: u32 = jobs.jobs.iter().map(|job| job.awake_rows.count_ones()).sum();
        let mut odd = run.odd;
        for (number, &generations) in run.passes.iter().enumerate() {
            let source = Source { tiles: &self.current, pieces: &jobs.pieces };
            let report = run.report && number + 1 == run.passes.len();
            let pass = Pass { source, rule: &self.rule, generations: generations as usize, odd, report };
            let parallel = jobs.jobs.len() > 1 && bands.saturating_mul(generations + 2) > PARALLEL_WORK;
            let mut reports = map(with_tiles(jobs, &mut self.other), parallel, |(_, job, tile)| {
                WORKSPACE
                    .with_borrow_mut(|workspace| dispatch!(self.level, simd => pass.step(simd, job, tile, workspace)))
            });
            std::mem::swap(&mut self.current, &mut self.other);
            if report {
                let waiting: Vec<_> =
                    jobs.jobs.iter().zip(&mut reports).filter(|(job, _)| job.has_backdrop()).collect();
                let (source, parallel) = (self.source(jobs), waiting.len() > PARALLEL_TILES);
                map(waiting, parallel, |(job, report)| {
                    dispatch!(self.level, simd => survey::survey(simd, source, job, &source.tiles[job.slot()], self.has_wick, report));
                });
                self.reports.push_back(reports);
            }
            odd ^= generations % 2 == 1;
        }
        Ok(())
    }

    fn take_report(&mut self) -> Result<Vec<Report>> {
        Ok(self.reports.pop_front().expect("a report is only taken after it was asked for"))
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn count(&mut self, jobs: &Jobs, select: Select) -> Result<Later<Vec<Count>>> {
        let source = self.source(jobs);
        let count = |job| dispatch!(self.level, simd => inspect::count(simd, source, job, select));
        Ok(Later::Ready(map(jobs.jobs.iter().collect(), jobs.jobs.len() > PARALLEL_TILES, count)))
    }

    fn read(&mut self, jobs: &Jobs) -> Result<Later<Vec<InterleavedRow>>> {
        let mut rows = Vec::with_capacity(jobs.jobs.len() * TILE_ROWS);
        jobs.jobs
            .iter()
            .for_each(|job| dispatch!(self.level, simd => inspect::read(simd, self.source(jobs), job, &mut rows)));
        Ok(Later::Ready(rows))
    }

    fn raster(&mut self, jobs: &Jobs, blocks: Blocks) -> Result<Texels> {
        let mut densities = Densities::new(blocks);
        for (job, &corner) in jobs.jobs.iter().zip(&jobs.corners) {
            dispatch!(self.level, simd => inspect::draw(simd, self.source(jobs), job, corner, &mut densities));
        }
        Ok(Texels::Host(densities.texels))
    }
}
