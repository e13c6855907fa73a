//! Turns the bookkeeping's jobs into dispatches.
//!
//! Every buffer and bind group is used again, so a steady run makes none. Each method allocates all that it needs
//! before it records a change to any tile, so running out of memory leaves the universe whole.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::Pod;
use wgpu::Buffer;

use super::atlas::Atlas;
use super::commands::Readback;
use super::job_list::{Call, JobList, Share};
use super::pacer::Pacer;
use super::shaders::{self, Dispatch, Kernel};
use super::{Commands, Gpu, GpuSource, Lease, Purpose, Shape, Ticket, Tuner};
use crate::engine::tiled::job::{Count, HALO, Job, Jobs, Report};
use crate::engine::tiled::store::{Cadence, Rewrite, Run, Store, TILE_ROWS};
use crate::engine::{EngineKind, Later, Texels};
use crate::error::Result;
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::Blocks;
use crate::universe::{Blend, Point};

/// A result of more bytes than this stays on the GPU until someone waits for it, so that its copy delays no step.
const MOST_PROMPT_BYTES: usize = 1 << 20;
/// Rewrites of this many tiles are sent without waiting for a step.
const MOST_UNSENT_TILES: usize = 64;
/// Each shape is timed this many times, and its best time counts.
const TRIALS: usize = 3;
const MOST_TRIAL_PASSES: usize = 32;

pub struct GpuStore {
    gpu: Gpu,
    tuner: Tuner,
    cadence: Cadence,
    atlas: Atlas,
    /// Which texture of each page holds the current generation.
    current: usize,
    /// The step's jobs, which last for an epoch or more.
    stepping: JobList,
    /// Those of anything else.
    one_off: JobList,
    /// Commands that will go with the next submission, and the tile passes in them.
    unsent: Option<Commands>,
    unsent_work: usize,
    /// The step's own buffer, where reports are written.
    report_buffer: Arc<Lease>,
    reports: VecDeque<Readback>,
    pacer: Pacer,
}

/// A real GPU does a few extra tiles for nothing, and hates to wait. A software one is the other way round.
pub fn cadence_of(gpu: &Gpu) -> Cadence {
    Cadence { epoch: if gpu.is_software() { 45 } else { 225 }, lag: 1, coast: 1024 }
}

/// Calls, and the parameters that they refer to.
#[derive(Default)]
struct Script {
    parameters: Vec<Dispatch>,
}

impl Script {
    fn call(&mut self, share: &Share, from: usize, mode: u32, values: [u32; 4]) -> Call {
        self.parameters.push(Dispatch::new(share.jobs.start, mode, values));
        Call { page: share.page, jobs: share.jobs.clone(), from, parameters: self.parameters.len() - 1 }
    }

    fn calls(&mut self, shares: &[Share], from: usize, mode: u32, values: [u32; 4]) -> Vec<Call> {
        shares.iter().map(|share| self.call(share, from, mode, values)).collect()
    }
}

fn work_of(calls: &[Call]) -> usize {
    calls.iter().map(|call| call.jobs.len()).sum()
}

/// The jobs, each with an offset worked out from its tile's corner.
fn with_offsets(jobs: &Jobs, offset_of: impl Fn(Point) -> Point) -> Vec<Job> {
    let offsets = jobs.corners.iter().map(|&corner| offset_of(corner));
    jobs.jobs.iter().zip(offsets).map(|(job, at)| Job { offset: [at.x as u32, at.y as u32], ..*job }).collect()
}

fn rewrite_mode(blend: Blend) -> u32 {
    match blend {
        Blend::Or => shaders::REWRITE_OR,
        Blend::Xor => shaders::REWRITE_XOR,
        Blend::AndNot => shaders::REWRITE_AND_NOT,
        Blend::Tint => shaders::REWRITE_COPY,
    }
}

impl GpuStore {
    pub fn new(source: &GpuSource, tuner: Tuner, cadence: Cadence) -> Result<Self> {
        let gpu = source.open()?;
        Ok(Self {
            tuner,
            cadence,
            atlas: Atlas::new(&gpu, source.most_page_tiles()),
            current: 0,
            stepping: JobList::new(&gpu)?,
            one_off: JobList::new(&gpu)?,
            unsent: None,
            unsent_work: 0,
            report_buffer: Arc::new(gpu.lease(Purpose::Storage, 0)?),
            reports: VecDeque::new(),
            pacer: Pacer::new(&gpu),
            gpu,
        })
    }

    fn take_commands(&mut self) -> Commands {
        self.unsent.take().unwrap_or_else(|| self.gpu.commands())
    }

    /// Submits the unsent commands, and waits if too much is queued.
    fn send(&mut self) -> Result<()> {
        let ticket = self.take_commands().submit()?;
        self.pace(ticket)
    }

    fn pace(&mut self, ticket: Ticket) -> Result<()> {
        self.gpu.note_step(&ticket);
        self.pacer.pace(&self.gpu, ticket, std::mem::take(&mut self.unsent_work))
    }

    /// Records calls over the step's jobs. Whenever a slice's worth has built up, it is sent first.
    fn record_stepping(&mut self, kernel: Kernel, calls: &[Call]) -> Result<()> {
        let pipeline = self.gpu.pipeline(kernel)?;
        let is_large = work_of(calls) > self.pacer.budget;
        for batch in calls.chunks(if is_large { 1 } else { calls.len().max(1) }) {
            if self.unsent_work >= self.pacer.budget / 2 && is_large {
                self.send()?;
            }
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            self.stepping.record(commands, &self.atlas, &pipeline, &self.report_buffer, batch);
            self.unsent_work += work_of(batch);
        }
        Ok(())
    }

    /// Times each shape on the step's own jobs. They write only what the next real pass will write over.
    fn time_shapes(&mut self, shapes: &[Shape]) -> Result<Vec<(Shape, Duration)>> {
        let share = self.stepping.shares(self.pacer.budget).into_iter().max_by_key(|share| share.jobs.len());
        let Some(share) = share else { return Ok(Vec::new()) };
        let passes = (self.pacer.budget / 2 / share.jobs.len()).clamp(1, MOST_TRIAL_PASSES);
        let mut script = Script::default();
        let calls = vec![script.call(&share, self.current, 0, [HALO as u32, 0, 0, 0]); passes];
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        self.stepping.set_parameters(commands, &script.parameters)?;
        self.finish()?;

        let mut times: Vec<(Shape, Duration)> = shapes.iter().map(|&shape| (shape, Duration::MAX)).collect();
        for _ in 0..TRIALS {
            for (shape, best) in &mut times {
                let pipeline = self.gpu.pipeline(Kernel::Step(self.tuner.spec, *shape))?;
                let mut commands = self.gpu.commands();
                self.stepping.record(&mut commands, &self.atlas, &pipeline, &self.report_buffer, &calls);
                let began = Instant::now();
                let ticket = commands.submit()?;
                // Under a window, a wait sleeps for longer than the shapes differ by.
                while !self.gpu.is_software() && !self.gpu.is_done(&ticket)? {
                    std::thread::yield_now();
                }
                self.gpu.wait(&ticket)?;
                *best = began.elapsed().min(*best);
            }
        }
        Ok(times)
    }

    /// Records a kernel that looks at each of the one-off jobs, and writes to `output`.
    fn record_query(&mut self, kernel: Kernel, output: &Buffer, mode: u32, values: [u32; 4]) -> Result<()> {
        let pipeline = self.gpu.pipeline(kernel)?;
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        let mut script = Script::default();
        let calls = script.calls(&self.one_off.shares(usize::MAX), self.current, mode, values);
        self.one_off.set_parameters(commands, &script.parameters)?;
        self.one_off.record(commands, &self.atlas, &pipeline, output, &calls);
        Ok(())
    }

    /// Runs a kernel that writes `per_job` items for each job, and starts to bring them back.
    fn query<T>(&mut self, kernel: Kernel, jobs: &Jobs, per_job: usize, values: [u32; 4]) -> Result<Later<Vec<T>>>
    where
        T: Pod + Send,
    {
        let count = jobs.jobs.len() * per_job;
        if count == 0 {
            return self.gpu.check().map(|()| Later::Ready(Vec::new()));
        }
        let bytes = count * size_of::<T>();
        let output = Arc::new(self.gpu.lease(Purpose::Storage, bytes)?);
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        commands.keep(&output);
        self.one_off.set_jobs(commands, &self.atlas, &jobs.jobs, &jobs.pieces)?;
        self.record_query(kernel, &output, 0, values)?;
        if bytes <= MOST_PROMPT_BYTES {
            let buffer = self.gpu.lease(Purpose::Readback, bytes)?;
            let readback = self.take_commands().submit_and_read(&output, bytes, buffer)?;
            return self.gpu.later(|| readback.finish());
        }
        self.take_commands().submit()?;
        let gpu = self.gpu.clone();
        self.gpu.later(move || gpu.commands().read(&output, count))
    }
}

impl Store for GpuStore {
    const KIND: EngineKind = EngineKind::Gpu;
    const SKIPS_ROWS: bool = false;

    fn cadence(&self) -> Cadence {
        self.cadence
    }

    fn default_memory_limit(&self) -> u64 {
        self.atlas.ceiling()
    }

    fn memory(&self) -> u64 {
        self.atlas.bytes()
    }

    fn shape(&self) -> Option<Shape> {
        Some(self.tuner.shape)
    }

    fn reserve(&mut self, slots: usize, at_most: usize) -> Result<()> {
        if self.atlas.reserve(slots, at_most)? {
            self.stepping.forget_bind_groups();
            self.one_off.forget_bind_groups();
        }
        Ok(())
    }

    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()> {
        let pipeline = self.gpu.pipeline(Kernel::Rewrite)?;
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        let mut list = Cow::Borrowed(&jobs.jobs[..]);
        // Only a blend reads the kernel's own buffer.
        let mut given = self.report_buffer.clone();
        let mut values = [0; 4];
        let mode = match with {
            Rewrite::Backdrop => shaders::REWRITE_BACKDROP,
            Rewrite::Soup(soup, anchor) => {
                list = with_offsets(jobs, |corner| corner - anchor).into();
                values = soup.words();
                shaders::REWRITE_SOUP
            }
            Rewrite::Blend(blend, rows) => {
                given = commands.storage_of(rows)?;
                rewrite_mode(blend)
            }
        };
        self.one_off.set_jobs(commands, &self.atlas, &list, &jobs.pieces)?;
        // No texture can be read and written at once, so the tiles go to the other one and back.
        let mut script = Script::default();
        let mut round_trips = Vec::new();
        for share in self.one_off.shares(self.pacer.budget) {
            let there = script.call(&share, self.current, mode, values);
            let back = script.call(&share, 1 - self.current, shaders::REWRITE_COPY, values);
            round_trips.push([there, back]);
        }
        self.one_off.set_parameters(commands, &script.parameters)?;
        for calls in &round_trips {
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            commands.keep(&given);
            self.one_off.record(commands, &self.atlas, &pipeline, &given, calls);
            self.unsent_work += calls[0].jobs.len();
            // A small rewrite goes with the next step.
            if self.unsent_work >= MOST_UNSENT_TILES.min(self.pacer.budget / 2) {
                self.send()?;
            }
        }
        Ok(())
    }

    fn passes_at_once(&self, jobs: usize) -> usize {
        self.pacer.passes_at_once(jobs)
    }

    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()> {
        let began = Instant::now();
        let count = jobs.jobs.len();
        if count == 0 {
            self.current = (self.current + run.passes.len()) % 2;
            return self.gpu.check();
        }
        if !run.same_jobs {
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            self.stepping.set_jobs(commands, &self.atlas, &jobs.jobs, &jobs.pieces)?;
        }
        if let Some(shapes) = self.tuner.review(count) {
            let times = self.time_shapes(&shapes)?;
            self.tuner.record(count, times);
        }

        let shares = self.stepping.shares(self.pacer.budget);
        let mut script = Script::default();
        let mut steps = Vec::new();
        let mut from = self.current;
        let mut parity = u32::from(run.odd);
        for &generations in run.passes {
            steps.extend(script.calls(&shares, from, parity, [generations, 0, 0, 0]));
            from = 1 - from;
            parity = (parity + generations) % 2;
        }
        let report_bytes = count * size_of::<Report>();
        let mut report = None;
        if run.report {
            if report_bytes as u64 > self.report_buffer.size() {
                self.report_buffer = Arc::new(self.gpu.lease(Purpose::Storage, report_bytes)?);
            }
            let calls = script.calls(&shares, from, parity, [2, 0, 0, 0]);
            report = Some((calls, self.gpu.lease(Purpose::Readback, report_bytes)?));
        }
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        self.stepping.set_parameters(commands, &script.parameters)?;
        if run.report {
            commands.encoder.clear_buffer(&self.report_buffer, 0, Some(report_bytes as u64));
        }

        self.record_stepping(Kernel::Step(self.tuner.spec, self.tuner.shape), &steps)?;
        self.current = from;
        let ticket = match report {
            Some((calls, buffer)) => {
                self.record_stepping(Kernel::Report(self.tuner.spec), &calls)?;
                let readback = self.take_commands().submit_and_read(&self.report_buffer, report_bytes, buffer)?;
                let ticket = readback.ticket.clone();
                self.reports.push_back(readback);
                ticket
            }
            None => self.take_commands().submit()?,
        };
        self.pace(ticket)?;
        self.tuner.age += began.elapsed();
        Ok(())
    }

    fn take_report(&mut self) -> Result<Vec<Report>> {
        self.gpu.check()?;
        let began = Instant::now();
        let reports = self.reports.pop_front().expect("a report is only taken after it was asked for").finish();
        self.tuner.age += began.elapsed();
        reports
    }

    fn finish(&mut self) -> Result<()> {
        if self.unsent.is_some() {
            self.send()?;
        }
        self.pacer.drain(&self.gpu)
    }

    fn count(&mut self, jobs: &Jobs, select: Select) -> Result<Later<Vec<Count>>> {
        let masks = [(u32::MAX, 0), (0, u32::MAX), (u32::MAX, u32::MAX), (0, 0)]
            .map(|(live, backdrop)| select.apply(live, backdrop));
        self.query(Kernel::Count, jobs, 1, masks)
    }

    fn read(&mut self, jobs: &Jobs) -> Result<Later<Vec<InterleavedRow>>> {
        self.query(Kernel::Read, jobs, TILE_ROWS, [0; 4])
    }

    fn raster(&mut self, jobs: &Jobs, blocks: Blocks) -> Result<Texels> {
        // Blocks wider than a tile are shrunk to 512 cells, keeping the place where one ends inside it.
        let scale = blocks.scale;
        let shrunk = scale.min(9);
        let place = |n: i64| (n >> scale << shrunk) + ((n & ((1 << scale) - 1)) - (1 << scale) + (1 << shrunk)).max(0);
        let list = with_offsets(jobs, |corner| (corner - blocks.corner).map(place));

        let bytes = 4 * blocks.count();
        let texels = Arc::new(self.gpu.lease(Purpose::Storage, bytes)?);
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        commands.keep(&texels);
        commands.encoder.clear_buffer(&texels, 0, Some(bytes as u64));
        self.one_off.set_jobs(commands, &self.atlas, &list, &jobs.pieces)?;
        self.record_query(Kernel::Raster, &texels, scale, [blocks.columns, blocks.rows, 0, 0])?;
        self.take_commands().submit()?;
        Ok(Texels::Device(texels))
    }
}
