//! The sieve on a GPU: a whole batch of tori to a dispatch.

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use super::{BATCH_SIZES, FIRST_SPAN, LAST_SPAN, Plan, Sifted};
use crate::Result;
use crate::engine::gpu::{Gpu, shaders};
use crate::universe::{Soup, Symmetry};

const THREADS: u32 = 64;
const SOUPS_A_THREAD: u32 = 4;
/// Room for survivors, within the least limit on a binding that a GPU may have.
const MOST_BYTES: usize = 64 << 20;

pub struct Sieve {
    gpu: Gpu,
    pipeline: ComputePipeline,
    bindings: BindGroup,
    soup: Soup,
    /// Words for each survivor.
    stride: usize,
    batch: Buffer,
    totals: Buffer,
    survivors: Buffer,
}

pub fn source(plan: &Plan) -> String {
    let ([width, height], [shift_x, shift_y]) = (plan.size(), plan.shift());
    let sizes = format!(
        "const WIDTH = {width}u;\nconst HEIGHT = {height}u;\nconst SHIFT_X = {shift_x}u;\nconst SHIFT_Y = {shift_y}u;\n\
         const FIRST_SPAN = {FIRST_SPAN}u;\nconst LAST_SPAN = {LAST_SPAN}u;\nconst THREADS = {THREADS}u;\n\
         const IS_SYMMETRIC = {};\n",
        plan.symmetry != Symmetry::None
    );
    let unrolled = include_str!("../../../shaders/hunt.wgsl").lines().flat_map(|line| {
        let copies = if line.contains("$y") { height } else { 1 };
        (0..copies).map(move |y| line.replace("$y", &format!("{y}u")) + "\n")
    });
    shaders::constants() + &sizes + shaders::SOUP + &shaders::rule_source(&plan.rule) + &unrolled.collect::<String>()
}

impl Sieve {
    pub fn new(gpu: Gpu, plan: &Plan) -> Result<Self> {
        gpu.check_can_step()?;
        let (pipeline, stride) = (gpu.compute_pipeline(&source(plan)), plan.torus.size.y as usize + 1);
        let output = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let batch = gpu.buffer(0, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let (totals, survivors) = (
            gpu.buffer(0, output),
            gpu.buffer((4 * stride * BATCH_SIZES[1].min(plan.soups) as usize).min(MOST_BYTES), output),
        );
        let sources = gpu.buffer_of(&plan.sources(), BufferUsages::STORAGE);
        let buffers = [&batch, &sources, &totals, &survivors].map(Buffer::as_entire_binding);
        let bindings = gpu.bind_group(&pipeline.get_bind_group_layout(0), buffers);
        gpu.check()?;
        Ok(Self { gpu, pipeline, bindings, soup: plan.soup, stride, batch, totals, survivors })
    }

    /// The most soups in a batch: all of them may survive.
    pub fn capacity(&self) -> u64 {
        1 << (MOST_BYTES / 4 / self.stride).ilog2()
    }

    pub fn sift(&self, first_group: u32, soups: u32) -> Result<Sifted> {
        let gpu = &self.gpu;
        gpu.queue.write_buffer(&self.batch, 0, bytemuck::bytes_of(&[self.soup.words(), [first_group, soups, 0, 0]]));
        let mut encoder = gpu.encoder();
        encoder.clear_buffer(&self.totals, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(soups.div_ceil(SOUPS_A_THREAD * THREADS), 1, 1);
        drop(pass);
        let [survivors, unsettled, steps] = gpu.read::<[u32; 3]>(encoder, &self.totals, 1)?[0];
        Ok(Sifted {
            survivors: gpu.read(gpu.encoder(), &self.survivors, survivors as usize * self.stride)?,
            unsettled: unsettled.into(),
            generations: u64::from(steps) * u64::from(2 * SOUPS_A_THREAD),
        })
    }
}
