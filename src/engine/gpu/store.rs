//! Turns the bookkeeping's jobs into dispatches.

use std::collections::VecDeque;
use std::ops::Range;

use bytemuck::Pod;
use indicatif::HumanBytes;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder};

use super::Gpu;
use super::atlas::{Atlas, memory_ceiling};
use super::device::Readback;
use super::pacer::Pacer;
use super::shaders::{self, Dispatch, Kernel, Physics};
use crate::engine::tiled::job::{Count, Job, Jobs, Report};
use crate::engine::tiled::store::{Cadence, Rewrite, Run, SLOT_BYTES, Store, TILE_ROWS};
use crate::engine::{EngineKind, Texels};
use crate::error::{Error, Result};
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::Blocks;
use crate::universe::{Blend, Universe};

/// The most workgroups that one dispatch may have.
const MOST_GROUPS: usize = 65_535;
/// The most dispatches in a submission.
const MOST_DISPATCHES: usize = 256;
const OUTPUT: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

pub struct GpuStore {
    gpu: Gpu,
    physics: Physics,
    atlas: Atlas,
    /// Which texture holds the current generation.
    current: usize,
    dispatches: Buffer,
    /// The step's jobs, and the buffer for their reports.
    stepping: Option<(Bound, Buffer)>,
    reports: VecDeque<(Readback, usize)>,
    pacer: Pacer,
}

/// A job list on the GPU, with a bind group for reading from each texture.
struct Bound([BindGroup; 2]);

/// One dispatch.
struct Call {
    kernel: Kernel,
    from: usize,
    jobs: Range<usize>,
    mode: u32,
    values: [u32; 4],
}

/// Calls that cover `jobs`, at most `at_once` in each, in equal shares.
fn calls(
    kernel: Kernel,
    from: usize,
    jobs: usize,
    at_once: usize,
    mode: u32,
    values: [u32; 4],
) -> impl Iterator<Item = Call> {
    let parts = jobs.div_ceil(at_once.min(MOST_GROUPS));
    (0..parts).map(move |part| Call {
        kernel,
        from,
        jobs: jobs * part / parts..jobs * (part + 1) / parts,
        mode,
        values,
    })
}

fn out_of_memory(gpu: &Gpu, slots: usize) -> Error {
    let (name, bytes) = (gpu.name(), HumanBytes(slots as u64 * SLOT_BYTES));
    Error::Memory(format!(
        "the universe is too large for {name}: it has no room for {bytes} (`agarium adapters` shows what fits)"
    ))
}

impl GpuStore {
    pub fn new(gpu: Gpu, universe: &Universe) -> Result<Self> {
        gpu.check_can_step()?;
        gpu.check()?;
        Ok(Self {
            physics: Physics { rule: universe.rule, dead_edges: universe.topology.has_dead_edges() },
            atlas: Atlas::new(&gpu, 1).ok_or_else(|| out_of_memory(&gpu, 1))?,
            current: 0,
            dispatches: gpu
                .buffer(MOST_DISPATCHES * size_of::<Dispatch>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            stepping: None,
            reports: VecDeque::new(),
            pacer: Pacer::new(&gpu),
            gpu,
        })
    }

    fn bind(&self, list: &[Job], jobs: &Jobs, data: &Buffer) -> Bound {
        let (list, pieces) =
            (self.gpu.buffer_of(list, BufferUsages::STORAGE), self.gpu.buffer_of(&jobs.pieces, BufferUsages::STORAGE));
        let size = wgpu::BufferSize::new(size_of::<Dispatch>() as u64);
        Bound([0, 1].map(|from| {
            let resources = [
                BindingResource::TextureView(&self.atlas.views[from]),
                BindingResource::TextureView(&self.atlas.views[1 - from]),
                list.as_entire_binding(),
                pieces.as_entire_binding(),
                BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.dispatches, offset: 0, size }),
                data.as_entire_binding(),
            ];
            self.gpu.bind_group(self.gpu.layout(), resources)
        }))
    }

    /// The encoder must be submitted before this is called again, as the calls' parameters share one buffer.
    fn encode(&self, bound: &Bound, calls: &[Call]) -> CommandEncoder {
        let dispatches: Vec<Dispatch> =
            calls.iter().map(|call| Dispatch::new(call.jobs.start, call.mode, call.values)).collect();
        self.gpu.queue.write_buffer(&self.dispatches, 0, bytemuck::cast_slice(&dispatches));
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (number, call) in calls.iter().enumerate() {
            if number == 0 || calls[number - 1].kernel != call.kernel {
                pass.set_pipeline(&self.gpu.pipeline(call.kernel));
            }
            pass.set_bind_group(0, &bound.0[call.from], &[(number * size_of::<Dispatch>()) as u32]);
            pass.dispatch_workgroups(call.jobs.len() as u32, 1, 1);
        }
        drop(pass);
        encoder
    }

    /// Runs a kernel that writes `per_job` items for each job, and reads them back.
    fn query<T: Pod>(&self, kernel: Kernel, jobs: &Jobs, per_job: usize, values: [u32; 4]) -> Result<Vec<T>> {
        let count = jobs.jobs.len() * per_job;
        if count == 0 {
            return Ok(Vec::new());
        }
        let output = self.gpu.buffer(count * size_of::<T>(), OUTPUT);
        let calls: Vec<Call> = calls(kernel, self.current, jobs.jobs.len(), usize::MAX, 0, values).collect();
        let encoder = self.encode(&self.bind(&jobs.jobs, jobs, &output), &calls);
        self.gpu.finish_reading(self.gpu.start_reading(encoder, &output)?, count)
    }
}

impl Store for GpuStore {
    const KIND: EngineKind = EngineKind::Gpu;
    const SKIPS_ROWS: bool = false;

    fn cadence(&self) -> Cadence {
        // A real GPU does a few extra tiles for nothing, and hates to wait. A software one is the other way round.
        let epoch = if self.gpu.is_software() { 45 } else { 225 };
        Cadence { epoch, lag: 1, coast: 1024 }
    }

    fn default_memory_limit(&self) -> u64 {
        memory_ceiling(&self.gpu)
    }

    fn memory(&self) -> u64 {
        self.atlas.bytes()
    }

    fn reserve(&mut self, slots: usize, at_most: usize) -> Result<()> {
        if slots <= self.atlas.slots {
            return Ok(());
        }
        let ceiling = (memory_ceiling(&self.gpu) / SLOT_BYTES) as usize;
        let sizes = [slots.max(at_most.min(2 * self.atlas.slots)), slots].into_iter().filter(|&size| size <= ceiling);
        let larger = sizes
            .into_iter()
            .find_map(|size| Atlas::new(&self.gpu, size))
            .ok_or_else(|| out_of_memory(&self.gpu, slots))?;
        let mut encoder = self.gpu.encoder();
        self.atlas.copy_into(&larger, &mut encoder);
        self.gpu.submit(encoder)?;
        (self.atlas, self.stepping) = (larger, None);
        Ok(())
    }

    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()> {
        let (mode, values, given) = match with {
            Rewrite::Backdrop => (shaders::REWRITE_BACKDROP, [0; 4], self.gpu.buffer(0, BufferUsages::STORAGE)),
            Rewrite::Soup(soup, anchor) => {
                let corners: Vec<[u32; 4]> = jobs
                    .corners
                    .iter()
                    .map(|&corner| corner - anchor)
                    .map(|at| [at.x as u32, at.y as u32, 0, 0])
                    .collect();
                (shaders::REWRITE_SOUP, soup.words(), self.gpu.buffer_of(&corners, BufferUsages::STORAGE))
            }
            Rewrite::Blend(blend, rows) => {
                let mode = match blend {
                    Blend::Or => shaders::REWRITE_OR,
                    Blend::Xor => shaders::REWRITE_XOR,
                    Blend::AndNot => shaders::REWRITE_AND_NOT,
                    Blend::Tint => shaders::REWRITE_COPY,
                };
                (mode, [0; 4], self.gpu.buffer_of(rows, BufferUsages::STORAGE))
            }
        };
        // No texture can be read and written at once, so the tiles go to the other one and back.
        let bound = self.bind(&jobs.jobs, jobs, &given);
        for there in calls(Kernel::Rewrite, self.current, jobs.jobs.len(), self.pacer.budget, mode, values) {
            let work = there.jobs.len();
            let back = Call { from: 1 - self.current, mode: shaders::REWRITE_COPY, jobs: there.jobs.clone(), ..there };
            let submission = self.gpu.submit(self.encode(&bound, &[there, back]))?;
            self.pacer.pace(&self.gpu, submission, work)?;
        }
        Ok(())
    }

    fn passes_at_once(&self, jobs: usize) -> usize {
        (self.pacer.budget / jobs.max(1)).clamp(1, 64)
    }

    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()> {
        let count = jobs.jobs.len();
        let (bound, reports) = self.stepping.take().filter(|_| run.same_jobs).unwrap_or_else(|| {
            let reports = self.gpu.buffer(count * size_of::<Report>(), OUTPUT);
            (self.bind(&jobs.jobs, jobs, &reports), reports)
        });
        let (mut all, mut parity, budget) = (Vec::new(), u32::from(run.odd), self.pacer.budget);
        for &generations in run.passes {
            all.extend(calls(Kernel::Step(self.physics), self.current, count, budget, parity, [generations, 0, 0, 0]));
            (self.current, parity) = (1 - self.current, (parity + generations) % 2);
        }
        if run.report {
            all.extend(calls(Kernel::Report(self.physics), self.current, count, budget, parity, [2, 0, 0, 0]));
        }
        // Either every pass fits in one submission, or one pass is spread over several.
        let mut batches = all.chunks(if count > budget { 1 } else { MOST_DISPATCHES }).peekable();
        while let Some(batch) = batches.next() {
            let encoder = self.encode(&bound, batch);
            let submission = if run.report && batches.peek().is_none() {
                let readback = self.gpu.start_reading(encoder, &reports)?;
                let submission = readback.submission.clone();
                self.reports.push_back((readback, count));
                submission
            } else {
                self.gpu.submit(encoder)?
            };
            self.pacer.pace(&self.gpu, submission, batch.iter().map(|call| call.jobs.len()).sum())?;
        }
        self.stepping = Some((bound, reports));
        Ok(())
    }

    fn take_report(&mut self) -> Result<Vec<Report>> {
        self.gpu.check()?;
        let (readback, count) = self.reports.pop_front().expect("a report is only taken after it was asked for");
        self.gpu.finish_reading(readback, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.gpu.wait(None)
    }

    fn count(&mut self, jobs: &Jobs, select: Select) -> Result<Vec<Count>> {
        let masks = [(u32::MAX, 0), (0, u32::MAX), (u32::MAX, u32::MAX), (0, 0)]
            .map(|(live, backdrop)| select.apply(live, backdrop));
        self.query(Kernel::Count, jobs, 1, masks)
    }

    fn read(&mut self, jobs: &Jobs) -> Result<Vec<InterleavedRow>> {
        self.query(Kernel::Read, jobs, TILE_ROWS, [0; 4])
    }

    fn raster(&mut self, jobs: &Jobs, blocks: Blocks) -> Result<Texels> {
        // Blocks wider than a tile are shrunk to 512 cells, keeping the place where one ends inside it.
        let (scale, shrunk) = (blocks.scale, blocks.scale.min(9));
        let place =
            |n: i64| ((n >> scale << shrunk) + ((n & ((1 << scale) - 1)) - (1 << scale) + (1 << shrunk)).max(0)) as u32;
        let placed = jobs.jobs.iter().zip(&jobs.corners).map(|(job, &corner)| (job, corner - blocks.corner));
        let list: Vec<Job> = placed.map(|(job, at)| Job { seams: [place(at.x), place(at.y)], ..*job }).collect();
        let texels = self.gpu.buffer(4 * blocks.count(), OUTPUT);
        let size = [blocks.columns, blocks.rows, 0, 0];
        let calls: Vec<Call> = calls(Kernel::Raster, self.current, list.len(), usize::MAX, scale, size).collect();
        self.gpu.submit(self.encode(&self.bind(&list, jobs, &texels), &calls))?;
        Ok(Texels::Device(texels))
    }
}
