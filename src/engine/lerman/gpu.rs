//! A packed torus on a GPU: two buffers, stepped from one into the other.

use std::time::{Duration, Instant};

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use super::Setting;
use crate::engine::gpu::{Claim, Gpu, Ticket, rule_wgsl};
use crate::error::{Error, Result};
use crate::rule::circuit::Gates;
use crate::rule::{BinaryRule, Form, Rule};
use crate::universe::{Packed, Torus3d};

const THREADS: u32 = 128;
/// Workgroups are laid out in rows of this many, since a dispatch is at most 65,535 each way.
const GROUPS_ACROSS: u32 = 1024;
/// Submissions grow until they take this long.
const SUBMISSION_TIME: Duration = Duration::from_millis(4);
const MOST_DISPATCHES: u64 = 1024;

/// A buffer, and the bind group that steps from it into the other.
struct Side {
    buffer: Buffer,
    group: BindGroup,
}

pub struct Board {
    gpu: Gpu,
    pipeline: ComputePipeline,
    /// The first holds the present generation.
    buffers: [Side; 2],
    bytes: usize,
    groups: u32,
    dispatches: u64,
    /// The latest submission of steps, and when it began.
    running: Option<(Ticket, Instant)>,
    _claim: Claim,
}

/// Words of 32 cells in a row.
fn stride(torus_3d: Torus3d) -> u32 {
    2 * (torus_3d.width as u32).div_ceil(64)
}

pub fn source(Setting { torus_3d, planes_needed }: Setting) -> String {
    let Torus3d { width, height, depth } = torus_3d;
    let stride = stride(torus_3d);
    let constants = format!(
        "const WIDTH = {width}u;\nconst HEIGHT = {height}u;\nconst DEPTH = {depth}u;\nconst STRIDE = {stride}u;\n\
         const THREADS = {THREADS}u;\nconst GROUPS_ACROSS = {GROUPS_ACROSS}u;\nconst PLANES_NEEDED = {planes_needed}u;\n"
    );
    let life = rule_wgsl::source(&BinaryRule::life(), Gates::ThreeInput, "vec4u");
    [&constants, &life, include_str!("../../../shaders/packed.wgsl"), include_str!("../../../shaders/lerman.wgsl")]
        .concat()
}

impl Board {
    pub fn new(gpu: Gpu, setting: Setting) -> Result<Self> {
        gpu.check_can_step()?;
        let topology = setting.torus_3d.topology();
        let bytes = Packed::bytes_for(&topology);
        let limits = gpu.device.limits();
        let most = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into());
        let too_large = || {
            let needed = bytesize::ByteSize(bytes);
            Error::Unsupported(format!("{} has no room for two buffers of {needed}; use the cpu engine", gpu.name()))
        };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        if bytes > most {
            return Err(too_large());
        }
        let claim = gpu.claim(2 * bytes).ok_or_else(too_large)?;
        let allocate = || gpu.buffer("a packed board", bytes as usize, usage);
        let first = allocate()?;
        let second = allocate()?;
        let pipeline = gpu.compute_pipeline(
            &format!("the step for {}", Rule::from(Form::Lerman { planes_needed: setting.planes_needed })),
            source(setting),
        )?;
        let stepping = |from: &Buffer, to: &Buffer| Side {
            buffer: from.clone(),
            group: gpu.bind_group(&pipeline.get_bind_group_layout(0), [from, to].map(Buffer::as_entire_binding)),
        };
        let buffers = [stepping(&first, &second), stepping(&second, &first)];
        let words = stride(setting.torus_3d) * topology.size.y as u32;
        gpu.check()?;
        let groups = words.div_ceil(THREADS);
        Ok(Self { gpu, pipeline, buffers, bytes: bytes as usize, groups, dispatches: 1, running: None, _claim: claim })
    }

    pub fn write(&self, words: &[u64]) -> Result<()> {
        let mut commands = self.gpu.commands();
        commands.upload(&self.buffers[0].buffer, words)?;
        commands.submit().map(drop)
    }

    pub fn read(&mut self) -> Result<Vec<u64>> {
        self.running = None;
        self.gpu.commands().read(&self.buffers[0].buffer, self.bytes / 8)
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
            pass.set_bind_group(0, &self.buffers[generation % 2].group, &[]);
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
