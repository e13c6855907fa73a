//! Putting the tile kernels together from `shaders/`, the shared constants and the rule.

use std::fmt::Write;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::atlas::{ATLAS_COLUMNS, ATLAS_ROWS, FORMAT};
use crate::engine::tiled::job;
use crate::rule::circuit::{Circuit, INPUTS};
use crate::rule::{Rule, Table};
use crate::universe::raster::{DENSITY_SHIFT, DIFFERING, LIVE};
use crate::universe::soup::DENSITY_BITS;

pub(super) const REWRITE_COPY: u32 = 0;
pub(super) const REWRITE_BACKDROP: u32 = 1;
pub(super) const REWRITE_SOUP: u32 = 2;
pub(super) const REWRITE_OR: u32 = 3;
pub(super) const REWRITE_XOR: u32 = 4;
pub(super) const REWRITE_AND_NOT: u32 = 5;

/// Defines `soup_words`, given the [`constants`].
pub(crate) const SOUP: &str = include_str!("../../../shaders/soup.wgsl");
const SUMS: &str = include_str!("../../../shaders/sums.wgsl");

/// Mirrors `Dispatch` in `shaders/tile.wgsl`, padded to the largest alignment that a dynamic offset may need.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Dispatch {
    first_job: u32,
    mode: u32,
    gap: [u32; 2],
    values: [u32; 4],
    padding: [[u32; 8]; 7],
}

impl Dispatch {
    pub fn new(first_job: usize, mode: u32, values: [u32; 4]) -> Self {
        Self { first_job: first_job as u32, mode, values, ..Self::zeroed() }
    }
}

/// What the stepping kernels are specialised for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Physics {
    pub rule: Rule,
    pub dead_edges: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kernel {
    Step(Physics),
    Report(Physics),
    Rewrite,
    Read,
    Count,
    Raster,
}

/// The constants that Rust and WGSL share, as WGSL.
pub fn constants() -> String {
    macro_rules! named {
        ($($($module:ident)::+),*) => { [$((stringify!($($module)::+), $($module)::+ as u32)),*] };
    }
    #[rustfmt::skip]
    let constants = named![
        job::TILE, job::HALO, job::TILE_BANDS, job::CLIPPED, job::WALLED, job::BURNT, job::TRANSPOSE, job::FLIP_X,
        job::FLIP_Y, ATLAS_COLUMNS, ATLAS_ROWS, DENSITY_BITS, DENSITY_SHIFT, LIVE, DIFFERING, REWRITE_COPY,
        REWRITE_BACKDROP, REWRITE_SOUP, REWRITE_OR, REWRITE_XOR
    ];
    constants
        .map(|(path, value)| format!("const {} = {value}u;\n", path.rsplit([':', ' ']).next().unwrap_or(path)))
        .concat()
}

impl Kernel {
    pub fn source(self) -> String {
        let evolve = |Physics { rule, dead_edges }| {
            format!(
                "const DEAD_EDGES = {dead_edges};\n{}{}",
                rule_source(&rule),
                include_str!("../../../shaders/evolve.wgsl")
            )
        };
        let own = match self {
            Self::Step(physics) => evolve(physics) + include_str!("../../../shaders/step.wgsl"),
            Self::Report(physics) => evolve(physics) + include_str!("../../../shaders/report.wgsl"),
            Self::Rewrite => [SOUP, include_str!("../../../shaders/rewrite.wgsl")].concat(),
            Self::Read => include_str!("../../../shaders/read.wgsl").into(),
            Self::Count => include_str!("../../../shaders/count.wgsl").into(),
            Self::Raster => include_str!("../../../shaders/raster.wgsl").into(),
        };
        constants() + include_str!("../../../shaders/tile.wgsl") + &own
    }

    pub(super) fn compile(self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> wgpu::ComputePipeline {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(self.source().into()) };
        let module = if matches!(self, Self::Step(_)) && !cfg!(debug_assertions) {
            // SAFETY: every loop of the step is bounded by its job, and every index is a thread's number or comes from
            // the job lists, which the tests run with the checks on. They cost this loop's prototype 5% on an H100.
            #[expect(unsafe_code, reason = "a measured gain")]
            unsafe {
                device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
            }
        } else {
            device.create_shader_module(descriptor)
        };
        let layout =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(layout)], immediate_size: 0 };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: None,
            // Only the raster reads workgroup memory that it has not written.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: self == Self::Raster,
            },
            cache: None,
        })
    }
}

/// The one layout of all tile kernels. Binding 5 is each kernel's own input or output.
pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use wgpu::{BindingType, BufferBindingType};
    let view_dimension = wgpu::TextureViewDimension::D2Array;
    let buffer =
        |ty| BindingType::Buffer { ty, has_dynamic_offset: ty == BufferBindingType::Uniform, min_binding_size: None };
    let types = [
        BindingType::Texture { sample_type: wgpu::TextureSampleType::Uint, view_dimension, multisampled: false },
        BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format: FORMAT, view_dimension },
        buffer(BufferBindingType::Storage { read_only: true }),
        buffer(BufferBindingType::Storage { read_only: true }),
        buffer(BufferBindingType::Uniform),
        buffer(BufferBindingType::Storage { read_only: false }),
    ];
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// Defines `rule`, with the parameters that `shaders/life.wgsl` names, and `parity` and `majority` to make them.
pub(crate) fn rule_source(rule: &Rule) -> String {
    let [even, odd] = rule.phases();
    if [even, odd] == Rule::life().phases() {
        return [SUMS, include_str!("../../../shaders/life.wgsl")].concat();
    }
    let parameters: String = (0..INPUTS).map(|input| format!("s{input}: vec4u, ")).collect();
    let odd_case = if even == odd { String::new() } else { format!("if odd {{\n{}}}\n", statements(&odd)) };
    format!("{SUMS}fn rule({parameters}odd: bool) -> vec4u {{\n{odd_case}{}}}\n", statements(&even))
}

fn statements(table: &Table) -> String {
    let gates = Circuit::compile(table).gates;
    let mut text = String::new();
    for (number, gate) in gates.iter().enumerate() {
        let [a, b, c] = gate.inputs.map(|input| format!("s{input}"));
        let expression = SPELLINGS[usize::from(gate.truth)].replace('a', &a).replace('b', &b).replace('c', &c);
        let _ = writeln!(text, "let s{} = {expression};", INPUTS + number);
    }
    text + &format!("return s{};\n", INPUTS + gates.len() - 1)
}

/// For each truth table, an expression in a, b and c with the fewest two-input operators. A GPU with three-input
/// gates fuses it into one instruction, and one without pays for each operator.
static SPELLINGS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut spellings: Vec<Option<String>> = vec![None; 256];
    let mut by_cost: Vec<Vec<u8>> = Vec::new();
    let mut found: Vec<(u8, String)> = vec![(0xf0, "a".into()), (0xcc, "b".into()), (0xaa, "c".into())];
    while spellings.contains(&None) {
        let complements: Vec<(u8, String)> = found.iter().map(|(truth, text)| (!truth, format!("(~{text})"))).collect();
        let mut fresh = Vec::new();
        for (truth, text) in found.drain(..).chain(complements) {
            if spellings[usize::from(truth)].is_none() {
                spellings[usize::from(truth)] = Some(text);
                fresh.push(truth);
            }
        }
        by_cost.push(fresh);
        for (lefts, rights) in by_cost.iter().zip(by_cost.iter().rev()) {
            for (&p, &q) in lefts.iter().flat_map(|p| rights.iter().map(move |q| (p, q))) {
                let text = |truth: u8| spellings[usize::from(truth)].as_deref().unwrap_or_default();
                let options = [(p & q, '&'), (p | q, '|'), (p ^ q, '^')].into_iter();
                let new = options.filter(|&(truth, _)| spellings[usize::from(truth)].is_none());
                found.extend(new.map(|(truth, operator)| (truth, format!("({} {operator} {})", text(p), text(q)))));
            }
        }
    }
    spellings.into_iter().flatten().collect()
});
