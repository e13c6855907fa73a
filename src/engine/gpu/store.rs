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
use super::job_list::JobList;
use super::pacer::Pacer;
use super::ranged::RangedStep;
use super::script::{Call, Parameters, Script};
use super::shaders::{self, Kernel, LARGEST_DRAWN_SCALE};
use super::{Commands, Gpu, GpuSource, Lease, Purpose, Shape, Ticket, Tuner};
use crate::engine::tiled::job::{Count, HALO, Job, Jobs, Report};
use crate::engine::tiled::store::{Cadence, Rewrite, Run, Store, TILE_ROWS};
use crate::engine::{EngineKind, Later, Texels};
use crate::error::Result;
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::{Blocks, StateColours};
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
    /// Under a long-ranged rule, this steps, and the tuner has nothing to choose.
    ranged: Option<RangedStep>,
    cadence: Cadence,
    planes: usize,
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

/// The dispatches of a report that ends a run, and the buffer that will bring it back.
struct DueReport {
    calls: Vec<Call>,
    bytes: usize,
    readback: Lease,
}

/// A real GPU does a few extra tiles for nothing, and hates to wait. A software one is the other way round.
pub fn cadence_of(gpu: &Gpu) -> Cadence {
    Cadence { epoch: if gpu.is_software() { 45 } else { 225 }, lag: 1, coast: 1024 }
}

fn work_of(calls: &[Call]) -> usize {
    calls.iter().map(|call| call.share.jobs.len()).sum()
}

/// What `selected_row` in `shaders/tile.wgsl` takes: for each of three marks, all ones if it is not needed.
fn masks_of(select: Select) -> [u32; 4] {
    const ALL: u32 = u32::MAX;
    [select.apply(0, ALL, ALL), select.apply(ALL, 0, ALL), select.apply(ALL, ALL, 0), 0]
}

/// Where a position is in a raster whose blocks have been shrunk to [`LARGEST_DRAWN_SCALE`]. A tile stays as far from
/// the end of its block as it was, if that is near enough to matter.
fn shrunk_position(position: i64, scale: u32) -> i64 {
    let shrunk_side = 1 << scale.min(LARGEST_DRAWN_SCALE);
    let block = position >> scale;
    let to_end = ((block + 1) << scale) - position;
    block * shrunk_side + (shrunk_side - to_end).max(0)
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
    }
}

impl GpuStore {
    pub fn new(source: &GpuSource, tuner: Tuner, cadence: Cadence) -> Result<Self> {
        let gpu = source.open()?;
        let planes = tuner.spec.rule.planes();
        let ranged = tuner.spec.long_ranged().map(|rule| RangedStep::new(&gpu, rule)).transpose()?;
        Ok(Self {
            tuner,
            ranged,
            cadence,
            planes,
            atlas: Atlas::new(&gpu, planes, source.most_page_tiles()),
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
    fn record_stepping(&mut self, kernel: &Kernel, calls: &[Call]) -> Result<()> {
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

    fn due_report(&self, calls: Vec<Call>) -> Result<DueReport> {
        let bytes = work_of(&calls) * size_of::<Report>();
        Ok(DueReport { calls, bytes, readback: self.gpu.lease(Purpose::Readback, bytes)? })
    }

    fn begin_run(&mut self, script: &Script, report: Option<&DueReport>) -> Result<()> {
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        self.stepping.set_parameters(commands, script)?;
        if let Some(report) = report {
            commands.encoder.clear_buffer(&self.report_buffer, 0, Some(report.bytes as u64));
        }
        Ok(())
    }

    /// Submits what is left of a run, with any report that is due from `kernel`.
    fn end_run(&mut self, kernel: &Kernel, report: Option<DueReport>) -> Result<()> {
        let Some(DueReport { calls, bytes, readback }) = report else { return self.send() };
        self.record_stepping(kernel, &calls)?;
        let readback = self.take_commands().submit_and_read(&self.report_buffer, bytes, readback)?;
        let ticket = readback.ticket.clone();
        self.reports.push_back(readback);
        self.pace(ticket)
    }

    /// [`Store::step`] for a long-ranged rule, once its `count` jobs have been set.
    fn step_ranged(&mut self, count: usize, run: Run) -> Result<()> {
        let ranged = self.ranged.as_mut().expect("the rule is ranged");
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        ranged.make_room(&self.gpu, commands, &mut self.report_buffer, count)?;
        let shares = self.stepping.shares(ranged.jobs_at_once(self.pacer.budget));
        let mut script = Script::default();
        let batches = ranged.batches(&mut script, &shares, self.current, &run, self.pacer.budget);
        let end = (self.current + run.passes.len()) % 2;
        let report_kernel = ranged.report.clone();
        let mut report = None;
        if run.has_report {
            let calls = script.calls(&shares, end, &ranged.report_parameters());
            report = Some(self.due_report(calls)?);
        }
        self.begin_run(&script, report.as_ref())?;

        for (number, batch) in batches.iter().enumerate() {
            if number > 0 {
                self.send()?;
            }
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            let calls = batch.calls.iter().map(|(kernel, call)| (kernel, call));
            self.stepping.record_each(commands, &self.atlas, &self.report_buffer, calls);
            self.unsent_work += batch.work;
        }
        self.current = end;
        self.end_run(&report_kernel, report)
    }

    /// Times each shape on the step's own jobs. They write only what the next real pass will write over.
    fn time_shapes(&mut self, shapes: &[Shape]) -> Result<Vec<(Shape, Duration)>> {
        let share = self.stepping.shares(self.pacer.budget).into_iter().max_by_key(|share| share.jobs.len());
        let Some(share) = share else { return Ok(Vec::new()) };
        let passes = (self.pacer.budget / 2 / share.jobs.len()).clamp(1, MOST_TRIAL_PASSES);
        let deepest_pass = HALO as u32 / self.tuner.spec.rule.range() as u32;
        let mut script = Script::default();
        let calls = vec![script.call(&share, self.current, &Parameters::stepping(false, deepest_pass)); passes];
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        self.stepping.set_parameters(commands, &script)?;
        self.finish()?;

        let mut times: Vec<(Shape, Duration)> = shapes.iter().map(|&shape| (shape, Duration::MAX)).collect();
        for _ in 0..TRIALS {
            for (shape, best) in &mut times {
                let pipeline = self.gpu.pipeline(&Kernel::Step(self.tuner.spec.clone(), *shape))?;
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
    fn record_query(&mut self, kernel: &Kernel, output: &Buffer, parameters: &Parameters) -> Result<()> {
        let pipeline = self.gpu.pipeline(kernel)?;
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        let mut script = Script::default();
        let calls = script.calls(&self.one_off.shares(usize::MAX), self.current, parameters);
        self.one_off.set_parameters(commands, &script)?;
        self.one_off.record(commands, &self.atlas, &pipeline, output, &calls);
        Ok(())
    }

    /// Runs a kernel that writes `per_job` items for each job, and starts to bring them back.
    fn query<T>(
        &mut self,
        kernel: &Kernel,
        jobs: &Jobs,
        per_job: usize,
        parameters: Parameters,
    ) -> Result<Later<Vec<T>>>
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
        self.record_query(kernel, &output, &parameters)?;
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

    fn reads_surroundings(&self) -> bool {
        self.ranged.is_some()
    }

    fn default_memory_limit(&self) -> u64 {
        self.atlas.ceiling()
    }

    fn memory(&self) -> u64 {
        self.atlas.bytes()
    }

    fn shape(&self) -> Option<Shape> {
        self.ranged.is_none().then_some(self.tuner.shape)
    }

    fn reserve(&mut self, slots: usize, at_most: usize) -> Result<()> {
        if self.atlas.reserve(slots, at_most)? {
            self.stepping.forget_bind_groups();
            self.one_off.forget_bind_groups();
        }
        Ok(())
    }

    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()> {
        let pipeline = self.gpu.pipeline(&Kernel::Rewrite)?;
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        let mut list = Cow::Borrowed(&jobs.jobs[..]);
        // Only a blend reads the kernel's own buffer.
        let mut given = self.report_buffer.clone();
        let planes = 0..self.planes;
        let parameters = match with {
            Rewrite::Backdrop => Parameters { mode: shaders::REWRITE_BACKDROP, planes, values: [0; 4] },
            Rewrite::Soup { soup, anchor } => {
                list = with_offsets(jobs, |corner| corner - anchor).into();
                Parameters { mode: shaders::REWRITE_SOUP, planes, values: soup.words() }
            }
            Rewrite::Blend { plane, blend, rows } => {
                given = commands.storage_of(rows)?;
                Parameters { mode: rewrite_mode(blend), planes: plane..plane + 1, values: [0; 4] }
            }
        };
        let copying = Parameters { mode: shaders::REWRITE_COPY, ..parameters.clone() };
        self.one_off.set_jobs(commands, &self.atlas, &list, &jobs.pieces)?;
        // No texture can be read and written at once, so the tiles go to the other one and back.
        let mut script = Script::default();
        let mut round_trips = Vec::new();
        for share in self.one_off.shares(self.pacer.budget) {
            let there = script.call(&share, self.current, &parameters);
            let back = script.call(&share, 1 - self.current, &copying);
            round_trips.push([there, back]);
        }
        self.one_off.set_parameters(commands, &script)?;
        for calls in &round_trips {
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            commands.keep(&given);
            self.one_off.record(commands, &self.atlas, &pipeline, &given, calls);
            self.unsent_work += calls[0].share.jobs.len();
            // A small rewrite goes with the next step.
            if self.unsent_work >= MOST_UNSENT_TILES.min(self.pacer.budget / 2) {
                self.send()?;
            }
        }
        Ok(())
    }

    fn passes_at_once(&self, jobs: usize) -> usize {
        self.pacer.passes_at_once(jobs * self.ranged.as_ref().map_or(1, |ranged| ranged.cost))
    }

    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()> {
        let began = Instant::now();
        let count = jobs.jobs.len();
        if count == 0 {
            self.current = (self.current + run.passes.len()) % 2;
            return self.gpu.check();
        }
        if !run.has_same_jobs {
            let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
            self.stepping.set_jobs(commands, &self.atlas, &jobs.jobs, &jobs.pieces)?;
        }
        if self.ranged.is_some() {
            return self.step_ranged(count, run);
        }
        if let Some(shapes) = self.tuner.review(count) {
            let times = self.time_shapes(&shapes)?;
            self.tuner.record(count, times);
        }

        let shares = self.stepping.shares(self.pacer.budget);
        let mut script = Script::default();
        let mut steps = Vec::new();
        let mut from = self.current;
        let mut is_odd = run.is_odd;
        for &generations in run.passes {
            steps.extend(script.calls(&shares, from, &Parameters::stepping(is_odd, generations)));
            from = 1 - from;
            is_odd ^= generations % 2 == 1;
        }
        let report_bytes = count * size_of::<Report>();
        let mut report = None;
        if run.has_report {
            if report_bytes as u64 > self.report_buffer.size() {
                self.report_buffer = Arc::new(self.gpu.lease(Purpose::Storage, report_bytes)?);
            }
            let calls = script.calls(&shares, from, &Parameters::stepping(is_odd, 2));
            report = Some(self.due_report(calls)?);
        }
        self.begin_run(&script, report.as_ref())?;

        self.record_stepping(&Kernel::Step(self.tuner.spec.clone(), self.tuner.shape), &steps)?;
        self.current = from;
        self.end_run(&Kernel::Report(self.tuner.spec.clone()), report)?;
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

    fn count(&mut self, jobs: &Jobs, select: Select, planes: usize) -> Result<Later<Vec<Count>>> {
        self.query(&Kernel::Count, jobs, 1, Parameters { mode: 0, planes: 0..planes, values: masks_of(select) })
    }

    fn count_states(&mut self, jobs: &Jobs, select: Select) -> Result<Later<Vec<u32>>> {
        let mode = u32::from(select == Select::Background);
        let parameters = Parameters { mode, planes: 0..self.planes, values: masks_of(select) };
        self.query(&Kernel::CountStates, jobs, 1 << self.planes, parameters)
    }

    fn read(&mut self, jobs: &Jobs, plane: usize) -> Result<Later<Vec<InterleavedRow>>> {
        self.query(&Kernel::Read, jobs, TILE_ROWS, Parameters { planes: plane..plane + 1, ..Parameters::default() })
    }

    fn raster(&mut self, jobs: &Jobs, blocks: Blocks, colours: &StateColours) -> Result<Texels> {
        let list = with_offsets(jobs, |corner| (corner - blocks.corner).map(|n| shrunk_position(n, blocks.scale)));
        let bytes = 4 * blocks.words(!colours.is_empty());
        let palette_bytes = if colours.is_empty() { 0 } else { 4 << self.planes };
        let texels = Arc::new(self.gpu.lease(Purpose::Storage, bytes + palette_bytes)?);
        let commands = self.unsent.get_or_insert_with(|| self.gpu.commands());
        commands.keep(&texels);
        commands.encoder.clear_buffer(&texels, 0, Some(bytes as u64));
        if !colours.is_empty() {
            let palette = commands.storage_of(colours.as_slice())?;
            let length = size_of_val(colours.as_slice()).min(palette_bytes);
            commands.encoder.copy_buffer_to_buffer(&palette, 0, &texels, bytes as u64, length as u64);
        }
        self.one_off.set_jobs(commands, &self.atlas, &list, &jobs.pieces)?;

        let values = [blocks.columns, blocks.rows, 0, 0];
        let parameters = Parameters { mode: blocks.scale, planes: 0..self.planes, values };
        self.record_query(&Kernel::Raster, &texels, &parameters)?;
        if !colours.is_empty() {
            self.record_query(&Kernel::Colours, &texels, &parameters)?;
        }
        self.take_commands().submit()?;
        Ok(Texels::Device(texels))
    }
}
