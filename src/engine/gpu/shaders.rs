//! Putting the tile kernels together from `shaders/`, the shared constants, the rule and the shape.

use super::atlas::{ATLAS_COLUMNS, ATLAS_ROWS, TILE_HEIGHT, TILE_WIDTH};
use super::ranged_wgsl::{RangedKernels, Stage};
use super::unroll::unrolled;
use super::{Layout, Shape, StepSpec, layered_wgsl, rule_wgsl, tree_wgsl};
use crate::engine::tiled::job;
use crate::rule::circuit::Gates;
use crate::rule::{Form, MAX_PLANES, MAX_STATES, Ranged, Rule};
use crate::universe::raster::{DENSITY_SHIFT, DIFFERING, LIVE};
use crate::universe::soup::DENSITY_BITS;

pub(super) const REWRITE_COPY: u32 = 0;
pub(super) const REWRITE_BACKDROP: u32 = 1;
pub(super) const REWRITE_SOUP: u32 = 2;
pub(super) const REWRITE_OR: u32 = 3;
pub(super) const REWRITE_XOR: u32 = 4;
pub(super) const REWRITE_AND_NOT: u32 = 5;
/// A piece's slot has its tile below this bit, and which texture that is in from here up.
pub(super) const PAGE_SHIFT: u32 = 24;
/// Blocks wider than a tile are drawn as if they had this scale.
pub(super) const LARGEST_DRAWN_SCALE: u32 = 9;
/// A report is a small part of an epoch's work, so it has the one shape that suits every GPU.
const REPORT_SHAPE: Shape = Shape { layout: Layout::OneRow, gates: Gates::TwoInput };

/// Defines `soup_words`, given the [`constants`].
pub(crate) const SOUP: &str = include_str!("../../../shaders/soup.wgsl");

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Kernel {
    Step(StepSpec, Shape),
    Report(StepSpec),
    /// These stand in for the step and the report.
    Ranged(Ranged, Stage),
    Rewrite,
    Read,
    Count,
    CountStates,
    Raster,
    Colours,
}

/// The constants that Rust and WGSL share, as WGSL.
pub fn constants() -> String {
    macro_rules! named {
        ($($($module:ident)::+),*) => { [$((stringify!($($module)::+), $($module)::+ as u32)),*] };
    }
    #[rustfmt::skip]
    let constants = named![
        job::TILE, job::HALO, job::TILE_BANDS, job::CLIPPED, job::WALLED, job::BURNT, job::TRANSPOSE, job::FLIP_X,
        job::FLIP_Y, TILE_WIDTH, TILE_HEIGHT, ATLAS_COLUMNS, ATLAS_ROWS, PAGE_SHIFT, DENSITY_BITS, DENSITY_SHIFT, LIVE,
        DIFFERING, REWRITE_COPY, REWRITE_BACKDROP, REWRITE_SOUP, REWRITE_OR, REWRITE_XOR, MAX_PLANES, MAX_STATES,
        LARGEST_DRAWN_SCALE
    ];
    constants
        .map(|(path, value)| format!("const {} = {value}u;\n", path.rsplit([':', ' ']).next().unwrap_or(path)))
        .concat()
}

/// Defines `generation`, and the functions that it calls.
fn generation_source(spec: &StepSpec, shape: Shape) -> String {
    let probe = |function: &str| include_str!("../../../shaders/probe.wgsl").replace("$probe", function);
    match spec.rule.form() {
        Form::Binary(rule) => {
            let rule = rule_wgsl::source(rule, shape.gates, "vec4u");
            [&rule, &probe("rule"), include_str!("../../../shaders/two_states.wgsl")].concat()
        }
        Form::Layered(rule) => {
            let mut source = rule_wgsl::source(&rule.base, shape.gates, "vec4u");
            for kind in layered_wgsl::distinct_probes(rule) {
                source += &probe(layered_wgsl::function_of(kind));
            }
            source + &layered_wgsl::source(rule, shape.layout.rows() as usize)
        }
        Form::Tree(file) => tree_wgsl::source(file.lookup()),
        Form::Ranged(rule) => RangedKernels::new(rule).generation(shape.gates),
        Form::Lerman { .. } => unreachable!("three dimensions have a kernel of their own"),
    }
}

/// `main`, after what it needs to advance a strip.
fn stepping_source(spec: &StepSpec, shape: Shape, main: &str) -> String {
    let StepSpec { rule, dead_edges, turned_seams } = spec;
    let planes = rule.planes();
    let rows = shape.layout.rows();
    let strips = shape.layout.strips();
    let threads = shape.layout.threads();
    let constants = format!(
        "const DEAD_EDGES = {dead_edges};\nconst TURNED_SEAMS = {turned_seams};\nconst PLANES = {planes}u;\n\
         const ROWS = {rows}u;\nconst STRIPS = {strips}u;\nconst THREADS = {threads}u;\n"
    );
    let body = [&generation_source(spec, shape), include_str!("../../../shaders/evolve.wgsl"), main].concat();
    constants + &unrolled(&unrolled(&body, "$y", rows as usize), "$plane", planes)
}

impl Kernel {
    /// All the kernels that a universe needs, if it is stepped in this shape.
    pub fn all_for(spec: &StepSpec, shape: Shape) -> Vec<Self> {
        let mut kernels = match spec.long_ranged() {
            Some(rule) => {
                let stages = [&[Stage::Remember, Stage::Report], RangedKernels::new(rule).stepping_stages()].concat();
                stages.into_iter().map(|stage| Self::Ranged(rule.clone(), stage)).collect()
            }
            None => vec![Self::Step(spec.clone(), shape), Self::Report(spec.clone())],
        };
        kernels.extend([Self::Rewrite, Self::Read, Self::Count, Self::Raster]);
        if spec.rule.has_many_states() {
            kernels.extend([Self::CountStates, Self::Colours]);
        }
        kernels
    }

    /// Its WGSL, for an atlas of up to this many pages.
    pub fn source(&self, pages: usize) -> String {
        let own = match self {
            Self::Step(spec, shape) => stepping_source(spec, *shape, include_str!("../../../shaders/step.wgsl")),
            Self::Report(spec) => stepping_source(spec, REPORT_SHAPE, include_str!("../../../shaders/report.wgsl")),
            Self::Ranged(rule, stage) => RangedKernels::new(rule).source(*stage),
            Self::Rewrite => [SOUP, include_str!("../../../shaders/rewrite.wgsl")].concat(),
            Self::Read => include_str!("../../../shaders/read.wgsl").into(),
            Self::Count => include_str!("../../../shaders/count.wgsl").into(),
            Self::CountStates => include_str!("../../../shaders/states.wgsl").into(),
            Self::Raster => include_str!("../../../shaders/raster.wgsl").into(),
            Self::Colours => include_str!("../../../shaders/colours.wgsl").into(),
        };
        constants() + &unrolled(include_str!("../../../shaders/tile.wgsl"), "$page", pages - 1) + &own
    }

    /// The rule that it steps, if it steps.
    pub(super) fn rule(&self) -> Option<&Rule> {
        match self {
            Self::Step(spec, _) | Self::Report(spec) => Some(&spec.rule),
            _ => None,
        }
    }

    /// Workgroups for each job.
    pub(super) fn strips(&self) -> u32 {
        match self {
            Self::Step(_, shape) => shape.layout.strips(),
            Self::Report(_) => REPORT_SHAPE.layout.strips(),
            Self::Ranged(rule, stage) => stage.groups(rule),
            _ => 1,
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Step(spec, shape) => format!("the step for {} ({shape})", spec.rule),
            Self::Report(spec) => format!("the report for {}", spec.rule),
            Self::Ranged(rule, stage) => format!("the step for {rule} ({stage:?})"),
            Self::Rewrite => "the kernel that writes tiles".into(),
            Self::Read => "the kernel that reads tiles".into(),
            Self::Count => "the kernel that counts cells".into(),
            Self::CountStates => "the kernel that counts states".into(),
            Self::Raster => "the kernel that draws tiles".into(),
            Self::Colours => "the kernel that colours tiles".into(),
        }
    }
}
