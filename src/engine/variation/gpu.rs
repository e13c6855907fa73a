//! A packed torus on a GPU: two buffers, stepped from one into the other.

use std::time::{Duration, Instant};

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use crate::engine::gpu::{Gpu, shaders};
use crate::error::{Error, Result};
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
        shaders::rule_source(&Rule::life()),
        include_str!("../../../shaders/packed.wgsl")
    )
}

impl Board {
    pub fn new(gpu: Gpu, universe: &Universe) -> Result<Self> {
        gpu.check_can_step()?;
        let (bytes, limits) = (Packed::bytes_for(universe), gpu.device.limits());
        let most = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into());
        let too_large = || {
            let needed = indicatif::HumanBytes(bytes as u64);
            Error::Unsupported(format!("{} has no room for two buffers of {needed}; use the cpu engine", gpu.name()))
        };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let allocate = || gpu.try_allocate(|| [(); 2].map(|()| gpu.buffer(bytes as usize, usage)));
        let [first, second] = (bytes <= most.into()).then(allocate).flatten().ok_or_else(too_large)?;
        let pipeline = gpu.compute_pipeline(&source(universe));
        let buffers = [(&first, &second), (&second, &first)].map(|(from, to)| {
            (
                from.clone(),
                gpu.bind_group(&pipeline.get_bind_group_layout(0), [from, to].map(Buffer::as_entire_binding)),
            )
        });
        let words = 2 * (universe.topology.size.x as u32).div_ceil(64) * universe.topology.size.y as u32;
        gpu.check()?;
        Ok(Self { gpu, pipeline, buffers, bytes: bytes as usize, groups: words.div_ceil(THREADS), dispatches: 1 })
    }

    pub fn write(&self, words: &[u64]) {
        self.gpu.queue.write_buffer(&self.buffers[0].0, 0, bytemuck::cast_slice(words));
    }

    pub fn read(&self) -> Result<Vec<u64>> {
        self.gpu.read(self.gpu.encoder(), &self.buffers[0].0, self.bytes / 8)
    }

    /// Steps some of the `wanted` generations, and says how many.
    pub fn step(&mut self, wanted: u64) -> Result<u64> {
        let (count, began, mut encoder) = (wanted.min(self.dispatches), Instant::now(), self.gpu.encoder());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for generation in 0..count as usize {
            pass.set_bind_group(0, &self.buffers[generation % 2].1, &[]);
            pass.dispatch_workgroups(self.groups.min(GROUPS_ACROSS), self.groups.div_ceil(GROUPS_ACROSS), 1);
        }
        drop(pass);
        self.gpu.wait(Some(self.gpu.submit(encoder)?))?;
        self.buffers.rotate_left(count as usize % 2);
        let suitable = count as f64 * SUBMISSION_TIME.div_duration_f64(began.elapsed());
        self.dispatches = (suitable as u64).clamp(1, MOST_DISPATCHES.min(2 * self.dispatches));
        Ok(count)
    }
}
