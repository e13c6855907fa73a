//! The sieve on a GPU: a whole batch of tori to a dispatch.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use super::cpu;
use super::plan::{FIRST_SPAN, LARGEST_BATCH, LAST_SPAN, Plan, Sifted, WordTorus};
use crate::Result;
use crate::engine::gpu::unroll::unrolled;
use crate::engine::gpu::{Check, Gpu, GpuSource, rule_wgsl, shaders};
use crate::engine::trust;
use crate::rule::circuit::Gates;
use crate::universe::{Soup, Symmetry};

const THREADS: u32 = 64;
/// Soups that a new sieve is tried on.
const TRIAL_SOUPS: u32 = 128;
/// Room for survivors, within the least limit on a binding that a GPU may have.
const MOST_BYTES: usize = 64 << 20;

/// The twin of `Batch` in `shaders/hunt.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Batch {
    soup: [u32; 4],
    first_group: u32,
    soups: u32,
    padding: [u32; 2],
}

/// The twin of `Totals` there.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Totals {
    survivors: u32,
    unsettled: u32,
    generation_pairs: u32,
}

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

/// What the kernel is specialised for, but for the rule.
fn constants(plan: &Plan) -> String {
    let WordTorus { width, height, shift_x, shift_y } = plan.word_torus();
    let is_symmetric = plan.symmetry != Symmetry::None;
    format!(
        "const WIDTH = {width}u;\nconst HEIGHT = {height}u;\nconst SHIFT_X = {shift_x}u;\nconst SHIFT_Y = {shift_y}u;\n\
         const FIRST_SPAN = {FIRST_SPAN}u;\nconst LAST_SPAN = {LAST_SPAN}u;\nconst THREADS = {THREADS}u;\n\
         const IS_SYMMETRIC = {is_symmetric};\n"
    )
}

/// The WGSL of the sieve for a plan.
pub fn source(plan: &Plan, gates: Gates) -> String {
    let sieve = unrolled(include_str!("../../../shaders/hunt.wgsl"), "$y", plan.torus.size.y as usize);
    let rule = rule_wgsl::source(&plan.binary_rule(), gates, "u32");
    [shaders::constants(), constants(plan), shaders::SOUP.into(), rule, sieve].concat()
}

impl Sieve {
    /// A sieve that has been tried against the CPU's.
    pub fn new(source: &GpuSource, plan: &Plan) -> Result<Self> {
        let sieve = Self::untried(source.open()?, plan)?;
        source.ensure(&Check::Hunt(plan.binary_rule(), constants(plan)), || {
            trust::conclude(source, "the hunt", sieve.agrees_with_the_cpu(plan))
        })?;
        Ok(sieve)
    }

    /// Whether both keep the same soups. A survivor's phase may differ, and the reference confirms each find later.
    fn agrees_with_the_cpu(&self, plan: &Plan) -> Result<bool> {
        let sifted = self.sift(0, TRIAL_SOUPS)?;
        let expected = cpu::Sieve::new(plan).sift(0, TRIAL_SOUPS);
        let numbers = |sifted: &Sifted| {
            let mut numbers: Vec<u32> = sifted.survivors.iter().copied().step_by(self.stride).collect();
            numbers.sort_unstable();
            numbers
        };
        Ok(numbers(&sifted) == numbers(&expected) && sifted.unsettled == expected.unsettled)
    }

    fn untried(gpu: Gpu, plan: &Plan) -> Result<Self> {
        gpu.check_can_step()?;
        let pipeline = gpu.compute_pipeline("the hunt", source(plan, gpu.gates()))?;
        let stride = plan.survivor_words();
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let batch = gpu.buffer("a hunt's batch", size_of::<Batch>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        let totals = gpu.buffer("a hunt's totals", size_of::<Totals>(), storage)?;
        let most_soups = plan.soups.clamp(TRIAL_SOUPS.into(), LARGEST_BATCH) as usize;
        let survivor_bytes = (size_of::<u32>() * stride * most_soups).min(MOST_BYTES);
        let survivors = gpu.buffer("a hunt's survivors", survivor_bytes, storage)?;
        let cell_sources = plan.symmetry_sources();
        let sources = gpu.buffer("a hunt's symmetry", size_of_val(&cell_sources[..]), storage)?;
        let mut commands = gpu.commands();
        commands.upload(&sources, &cell_sources)?;
        commands.submit()?;
        let buffers = [&batch, &sources, &totals, &survivors].map(Buffer::as_entire_binding);
        let bindings = gpu.bind_group(&pipeline.get_bind_group_layout(0), buffers);
        gpu.check()?;
        Ok(Self { gpu, pipeline, bindings, soup: plan.soup, stride, batch, totals, survivors })
    }

    /// The most soups in a batch: all of them may survive.
    pub fn capacity(&self) -> u64 {
        1 << (MOST_BYTES / size_of::<u32>() / self.stride).ilog2()
    }

    pub fn sift(&self, first_group: u32, soups: u32) -> Result<Sifted> {
        let mut commands = self.gpu.commands();
        commands.upload(&self.batch, &[Batch { soup: self.soup.words(), first_group, soups, padding: [0; 2] }])?;
        commands.encoder.clear_buffer(&self.totals, 0, None);
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(soups.div_ceil(THREADS), 1, 1);
        drop(pass);
        let totals: Totals = commands.read(&self.totals, 1)?[0];
        let survivor_words = totals.survivors.min(soups) as usize * self.stride;
        Ok(Sifted {
            survivors: self.gpu.commands().read(&self.survivors, survivor_words)?,
            unsettled: totals.unsettled.into(),
            generations: 2 * u64::from(totals.generation_pairs),
        })
    }
}
