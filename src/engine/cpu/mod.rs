//! The CPU engine's store: tiles in the GPU's bit order, a row to a 512-bit vector, stepped on all cores.

mod generation;
mod inspect;
mod isotropic;
mod ranged;
mod step;
mod survey;
mod tree;
mod window;

use std::array;
use std::cell::RefCell;
use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use self::generation::TileRule;
use self::ranged::RangedRule;
use self::step::{Pass, Workspace};
use self::window::{MARGIN, Source, Tile, TileRows};
use super::allowance::default_host_memory;
use super::simd::{Row, level};
use super::tiled::doze::DOZING_PASS;
use super::tiled::job::{Count, Job, Jobs, Report};
use super::tiled::store::{Cadence, PLANE_BYTES, Rewrite, Run, Store, TILE_ROWS};
use super::{EngineKind, Later, Texels};
use crate::error::Result;
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::{Blocks, Densities, StateColours};
use crate::universe::{Background, Blend, Universe};

/// Bands of rows times generations below which waking other threads costs more than it saves.
const PARALLEL_WORK: u32 = 4000;
/// The same, in tiles, for work that touches each cell once.
const PARALLEL_TILES: usize = 32;

pub struct CpuStore {
    level: Level,
    stepping: Stepping,
    planes: usize,
    /// Whether reports need a balance.
    has_wick: bool,
    current: Vec<Tile>,
    other: Vec<Tile>,
    reports: VecDeque<Vec<Report>>,
}

/// How a rule is run.
enum Stepping {
    InWindows(Box<TileRule>),
    Ranged(Box<RangedRule>),
}

thread_local! {
    static RANGED_WORKSPACE: RefCell<ranged::Workspace> = RefCell::default();
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Maps in order, on all cores if `parallel`.
fn map<T: Send, U: Send>(items: Vec<T>, parallel: bool, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if parallel { items.into_par_iter().map(work).collect() } else { items.into_iter().map(work).collect() }
}

/// A job, and the planes of its tile in one of the buffers.
struct Task<'a> {
    number: usize,
    job: &'a Job,
    tile: &'a mut [TileRows],
}

fn tasks<'a>(jobs: &'a Jobs, buffer: &'a mut [Tile]) -> Vec<Task<'a>> {
    let mut tasks = Vec::with_capacity(jobs.jobs.len());
    let mut tiles = buffer.iter_mut();
    let mut next_slot = 0;
    for (number, job) in jobs.jobs.iter().enumerate() {
        let tile = tiles.nth(job.slot() - next_slot).expect("every slot is reserved");
        next_slot = job.slot() + 1;
        tasks.push(Task { number, job, tile });
    }
    tasks
}

impl CpuStore {
    pub fn new(universe: &Universe) -> Self {
        let stepping = match universe.rule.ranged() {
            Some(rule) => Stepping::Ranged(RangedRule::new(rule).into()),
            None => Stepping::InWindows(TileRule::new(&universe.rule.as_stepped()).into()),
        };
        Self {
            level: level(),
            stepping,
            planes: universe.rule.planes(),
            has_wick: universe.background().is_some_and(Background::is_wick),
            current: Vec::new(),
            other: Vec::new(),
            reports: VecDeque::new(),
        }
    }

    fn source<'a>(&'a self, jobs: &'a Jobs) -> Source<'a> {
        Source::new(&self.current, &jobs.pieces)
    }

    /// Writes each job's tile afresh, with `fill`, in the other buffer. Then that copy becomes the current one.
    fn refill(&mut self, jobs: &Jobs, fill: impl Fn(Source, Task) + Send + Sync) {
        let source = Source::new(&self.current, &jobs.pieces);
        map(tasks(jobs, &mut self.other), jobs.jobs.len() > PARALLEL_TILES, |task| {
            task.tile.as_flattened_mut().fill(Row::default());
            fill(source, task);
        });
        for job in &jobs.jobs {
            std::mem::swap(&mut self.current[job.slot()], &mut self.other[job.slot()]);
            // Steps never write below the edge of the board, where a reused slot may hold old cells.
            for plane in &mut self.other[job.slot()] {
                plane[job.clip.bottom as usize - MARGIN..].fill(Row::default());
            }
        }
    }

    fn blend(&mut self, jobs: &Jobs, plane: usize, blend: Blend, rows: &[InterleavedRow]) {
        map(tasks(jobs, &mut self.current), jobs.jobs.len() > PARALLEL_TILES, |task| {
            for (row, new) in task.tile[plane].iter_mut().zip(&rows[task.number * TILE_ROWS..]) {
                row.0 = array::from_fn(|word| blend.apply(row.0[word], new[word]));
            }
        });
    }

    /// Finishes the reports of the tiles that lie on a background, which has now been stepped too.
    fn survey_backdrops(&self, jobs: &Jobs, reports: &mut [Report]) {
        let waiting: Vec<_> = jobs.jobs.iter().zip(reports).filter(|(job, _)| job.has_backdrop()).collect();
        let source = self.source(jobs);
        let parallel = waiting.len() > PARALLEL_TILES;
        map(waiting, parallel, |(job, report)| {
            let tile = &self.current[job.slot()];
            dispatch!(self.level, simd => survey::survey(simd, source, job, tile, self.has_wick, report));
        });
    }

    /// `look` at each job, on all cores if there are many.
    fn inspect<T: Send>(&self, jobs: &Jobs, look: impl Fn(Source, &Job) -> T + Send + Sync) -> Vec<T> {
        let source = self.source(jobs);
        map(jobs.jobs.iter().collect(), jobs.jobs.len() > PARALLEL_TILES, |job| look(source, job))
    }
}

impl Store for CpuStore {
    const KIND: EngineKind = EngineKind::Cpu;
    const SKIPS_ROWS: bool = true;

    fn cadence(&self) -> Cadence {
        Cadence { epoch: DOZING_PASS, lag: 0, coast: 256 }
    }

    fn reads_surroundings(&self) -> bool {
        matches!(self.stepping, Stepping::Ranged(_))
    }

    fn can_doze(&self) -> bool {
        !self.reads_surroundings()
    }

    fn default_memory_limit(&self) -> u64 {
        default_host_memory()
    }

    fn memory(&self) -> u64 {
        (self.current.len() * self.planes) as u64 * PLANE_BYTES
    }

    fn reserve(&mut self, slots: usize, _at_most: usize) -> Result<()> {
        let added = slots.saturating_sub(self.current.len());
        let planes = self.planes;
        for buffer in [&mut self.current, &mut self.other] {
            buffer.extend(map(vec![(); added], added > PARALLEL_TILES, |()| bytemuck::zeroed_slice_box(planes)));
        }
        Ok(())
    }

    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()> {
        let level = self.level;
        match with {
            Rewrite::Backdrop => self.refill(jobs, |source, Task { job, tile, .. }| {
                for (plane, rows) in tile.iter_mut().enumerate() {
                    dispatch!(level, simd => source.plane(plane).add_pieces(simd, job.backdrop, MARGIN, rows));
                }
            }),
            Rewrite::Soup { soup, anchor } => self.refill(jobs, |_, Task { number, job, tile }| {
                let corner = jobs.corners[number] - anchor;
                dispatch!(level, simd => window::fill_soup(simd, job, &soup, corner, &mut tile[0]));
            }),
            Rewrite::Blend { plane, blend, rows } => self.blend(jobs, plane, blend, rows),
        }
        Ok(())
    }

    fn passes_at_once(&self, _jobs: usize) -> usize {
        1
    }

    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()> {
        let bands: u32 = jobs.jobs.iter().map(|job| job.awake_rows.count_ones()).sum();
        let bands = bands.saturating_mul(self.planes as u32);
        let mut is_odd = run.is_odd;
        for (number, &generations) in run.passes.iter().enumerate() {
            let source = Source::new(&self.current, &jobs.pieces);
            let has_report = run.has_report && number + 1 == run.passes.len();
            let tasks = tasks(jobs, &mut self.other);
            let is_worth_sharing = |work: u32| jobs.jobs.len() > 1 && bands.saturating_mul(work) > PARALLEL_WORK;
            let mut reports = match &self.stepping {
                Stepping::InWindows(rule) => {
                    let Run { is_dozing, .. } = run;
                    let pass = Pass { source, rule, generations: generations as usize, is_odd, has_report, is_dozing };
                    map(tasks, is_worth_sharing(generations + 2), |Task { job, tile, .. }| {
                        WORKSPACE.with_borrow_mut(
                            |workspace| dispatch!(self.level, simd => pass.step(simd, job, tile, workspace)),
                        )
                    })
                }
                Stepping::Ranged(rule) => {
                    let pass = ranged::Pass { source, rule, is_odd, has_report };
                    map(tasks, is_worth_sharing(rule.cost()), |Task { job, tile, .. }| {
                        RANGED_WORKSPACE.with_borrow_mut(|workspace| pass.step(self.level, job, tile, workspace))
                    })
                }
            };
            std::mem::swap(&mut self.current, &mut self.other);
            if has_report {
                self.survey_backdrops(jobs, &mut reports);
                self.reports.push_back(reports);
            }
            is_odd ^= generations % 2 == 1;
        }
        Ok(())
    }

    fn take_report(&mut self) -> Result<Vec<Report>> {
        Ok(self.reports.pop_front().expect("a report is only taken after it was asked for"))
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn count(&mut self, jobs: &Jobs, select: Select, planes: usize) -> Result<Later<Vec<Count>>> {
        let count = |source: Source, job: &Job| dispatch!(self.level, simd => inspect::count(simd, source, job, select, planes));
        Ok(Later::Ready(self.inspect(jobs, count)))
    }

    fn count_states(&mut self, jobs: &Jobs, select: Select) -> Result<Later<Vec<u32>>> {
        let counts = self.inspect(jobs, |source, job| {
            let mut counts = vec![0; 1 << self.planes];
            dispatch!(self.level, simd => inspect::count_states(simd, source, job, select, &mut counts));
            counts
        });
        Ok(Later::Ready(counts.concat()))
    }

    fn read(&mut self, jobs: &Jobs, plane: usize) -> Result<Later<Vec<InterleavedRow>>> {
        let source = self.source(jobs).plane(plane);
        let mut rows = Vec::with_capacity(jobs.jobs.len() * TILE_ROWS);
        for job in &jobs.jobs {
            dispatch!(self.level, simd => inspect::read(simd, source, job, &mut rows));
        }
        Ok(Later::Ready(rows))
    }

    fn raster(&mut self, jobs: &Jobs, blocks: Blocks, colours: &StateColours) -> Result<Texels> {
        let mut densities = Densities::new(blocks, colours);
        for (job, &corner) in jobs.jobs.iter().zip(&jobs.corners) {
            dispatch!(self.level, simd => inspect::draw(simd, self.source(jobs), job, corner, &mut densities));
        }
        Ok(Texels::Host(densities.texels))
    }
}
