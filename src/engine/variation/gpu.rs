//! A packed torus on a GPU: two buffers, stepped from one into the other.

use std::time::{Duration, Instant};

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use crate::engine::gpu::{Claim, Gpu, Ticket, rule_wgsl};
use crate::error::{Error, Result};
use crate::rule::circuit::Gates;
use crate::rule::{Rule, Variation};
use crate::universe::{Packed, Universe};

const THREADS: u32 = 128;
/// Workgroups are laid out in rows of this many, since a dispatch is at most 65,535 each way.
const GROUPS_ACROSS: u32 = 1024;
/// Submissions grow until they take this long.
const SUBMISSION_TIME: Duration = Duration::from_millis(4);
const MOST_DISPATCHES: u64 = 1024;

pub struct Board {
    gpu: Gpu,
    pipeline: ComputePipeline,
    /// The first holds the present generation.
    buffers: [(Buffer, BindGroup); 2],
    bytes: usize,
    groups: u32,
    dispatches: u64,
    /// The latest submission of steps, and when it began.
    running: Option<(Ticket, Instant)>,
    _claim: Claim,
}

/// The step for a universe whose rule is a variation.
pub fn source(universe: &Universe) -> String {
    let (size, depth) = (universe.topology.size, universe.solid().map_or(1, |solid| solid.depth));
    let own = match universe.rule.variation() {
        Some(Variation::Lerman { planes, .. }) => {
            format!("const PLANES_NEEDED = {planes}u;\n{}", include_str!("../../../shaders/lerman.wgsl"))
        }
        _ => include_str!("../../../shaders/immigration.wgsl").into(),
    };
    let (width, height, stride) = (size.x, size.y / depth, 2 * (size.x as u64).div_ceil(64));
    format!(
        "const WIDTH = {width}u;\nconst HEIGHT = {height}u;\nconst DEPTH = {depth}u;\nconst STRIDE = {stride}u;\n\
         const THREADS = {THREADS}u;\nconst GROUPS_ACROSS = {GROUPS_ACROSS}u;\n{}{}{own}",
        rule_wgsl::source(&Rule::life(), Gates::ThreeInput, "vec4u"),
        include_str!("../../../shaders/packed.wgsl")
    )
}

impl Board {
    pub fn new(gpu: Gpu, universe: &Universe) -> Result<Self> {
        gpu.check_can_step()?;
        let (bytes, limits) = (Packed::bytes_for(universe), gpu.device.limits());
        let most = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into());
        let too_large = || {
            let needed = bytesize::ByteSize(bytes as u64);
            Error::Unsupported(format!("{} has no room for two buffers of {needed}; use the cpu engine", gpu.name()))
        };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        if bytes > most.into() {
            return Err(too_large());
        }
        let claim = gpu.claim(2 * bytes as u64).ok_or_else(too_large)?;
        let allocate = || gpu.buffer("a packed board", bytes as usize, usage);
        let (first, second) = (allocate()?, allocate()?);
        let pipeline = gpu.compute_pipeline(&format!("the step for {}", universe.rule), source(universe))?;
        let buffers = [(&first, &second), (&second, &first)].map(|(from, to)| {
            (
                from.clone(),
                gpu.bind_group(&pipeline.get_bind_group_layout(0), [from, to].map(Buffer::as_entire_binding)),
            )
        });
        let words = 2 * (universe.topology.size.x as u32).div_ceil(64) * universe.topology.size.y as u32;
        gpu.check()?;
        let groups = words.div_ceil(THREADS);
        Ok(Self { gpu, pipeline, buffers, bytes: bytes as usize, groups, dispatches: 1, running: None, _claim: claim })
    }

    pub fn write(&self, words: &[u64]) -> Result<()> {
        let mut commands = self.gpu.commands();
        commands.upload(&self.buffers[0].0, words)?;
        commands.submit().map(drop)
    }

    pub fn read(&mut self) -> Result<Vec<u64>> {
        self.running = None;
        self.gpu.commands().read(&self.buffers[0].0, self.bytes / 8)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.running.take().map_or(Ok(()), |(ticket, _)| self.gpu.wait(&ticket))
    }

    /// Queues some of the `wanted` generations, waits for those before them, and says how many it queued.
    pub fn step(&mut self, wanted: u64) -> Result<u64> {
        let count = wanted.min(self.dispatches);
        let mut commands = self.gpu.commands();
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for generation in 0..count as usize {
            pass.set_bind_group(0, &self.buffers[generation % 2].1, &[]);
            pass.dispatch_workgroups(self.groups.min(GROUPS_ACROSS), self.groups.div_ceil(GROUPS_ACROSS), 1);
        }
        drop(pass);
        let ticket = commands.submit()?;
        self.gpu.note_step(&ticket);
        self.buffers.rotate_left(count as usize % 2);
        if let Some((earlier, began)) = self.running.take() {
            self.gpu.wait(&earlier)?;
            let suitable = count as f64 * SUBMISSION_TIME.div_duration_f64(began.elapsed());
            self.dispatches = (suitable as u64).clamp(1, MOST_DISPATCHES.min(2 * self.dispatches));
        }
        self.running = Some((ticket, Instant::now()));
        Ok(count)
    }
}
