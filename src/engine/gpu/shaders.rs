//! Putting the tile kernels together from `shaders/`, the shared constants, the rule and the shape.

use bytemuck::{Pod, Zeroable};

use super::atlas::{ATLAS_COLUMNS, ATLAS_ROWS, TILE_HEIGHT, TILE_WIDTH};
use super::{Layout, Shape, rule_wgsl};
use crate::engine::tiled::job;
use crate::rule::Rule;
use crate::rule::circuit::Gates;
use crate::universe::raster::{DENSITY_SHIFT, DIFFERING, LIVE};
use crate::universe::soup::DENSITY_BITS;
use crate::universe::{Edges, Universe};

pub(super) const REWRITE_COPY: u32 = 0;
pub(super) const REWRITE_BACKDROP: u32 = 1;
pub(super) const REWRITE_SOUP: u32 = 2;
pub(super) const REWRITE_OR: u32 = 3;
pub(super) const REWRITE_XOR: u32 = 4;
pub(super) const REWRITE_AND_NOT: u32 = 5;
/// A piece's slot has its tile below this bit, and which texture that is in from here up.
pub(super) const PAGE_SHIFT: u32 = 24;
/// A report is a small part of an epoch's work, so it has the one shape that suits every GPU.
const REPORT_SHAPE: Shape = Shape { layout: Layout::OneRow, gates: Gates::TwoInput };

/// Defines `soup_words`, given the [`constants`].
pub(crate) const SOUP: &str = include_str!("../../../shaders/soup.wgsl");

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
pub struct StepSpec {
    pub rule: Rule,
    pub dead_edges: bool,
    /// Whether a seam turns rows into columns, as a sphere's do.
    pub turned_seams: bool,
}

impl StepSpec {
    pub fn of(universe: &Universe) -> Self {
        let topology = universe.topology;
        Self {
            rule: universe.rule,
            dead_edges: topology.has_dead_edges(),
            turned_seams: topology.edges == Edges::Sphere,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kernel {
    Step(StepSpec, Shape),
    Report(StepSpec),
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
        job::FLIP_Y, TILE_WIDTH, TILE_HEIGHT, ATLAS_COLUMNS, ATLAS_ROWS, PAGE_SHIFT, DENSITY_BITS, DENSITY_SHIFT, LIVE,
        DIFFERING, REWRITE_COPY, REWRITE_BACKDROP, REWRITE_SOUP, REWRITE_OR, REWRITE_XOR
    ];
    constants
        .map(|(path, value)| format!("const {} = {value}u;\n", path.rsplit([':', ' ']).next().unwrap_or(path)))
        .concat()
}

/// Writes each line of code that has `marker` in it `count` times, with the marker as 0, 1 and so on.
/// `$next` is one more than that, `$count` is the count, and `$last` is one less than the count.
pub(crate) fn unrolled(source: &str, marker: &str, count: usize) -> String {
    let mut text = String::new();
    for line in source.lines() {
        if line.starts_with("//") {
            text += &format!("{line}\n");
            continue;
        }
        let line = line.replace("$count", &count.to_string()).replace("$last", &count.saturating_sub(1).to_string());
        for number in 0..if line.contains(marker) { count } else { 1 } {
            text += &line.replace(marker, &number.to_string()).replace("$next", &(number + 1).to_string());
            text.push('\n');
        }
    }
    text
}

/// `main`, after what it needs to advance a strip.
fn stepping_source(spec: StepSpec, shape: Shape, main: &str) -> String {
    let StepSpec { rule, dead_edges, turned_seams } = spec;
    let rows = shape.layout.rows();
    let strips = shape.layout.strips();
    let threads = shape.layout.threads();
    let constants = format!(
        "const DEAD_EDGES = {dead_edges};\nconst TURNED_SEAMS = {turned_seams};\n\
         const ROWS = {rows}u;\nconst STRIPS = {strips}u;\nconst THREADS = {threads}u;\n"
    );
    let body = [include_str!("../../../shaders/evolve.wgsl"), main].concat();
    constants + &rule_wgsl::source(&rule, shape.gates, "vec4u") + &unrolled(&body, "$y", rows as usize)
}

impl Kernel {
    /// Its WGSL, for an atlas of up to this many pages.
    pub fn source(self, pages: usize) -> String {
        let own = match self {
            Self::Step(spec, shape) => stepping_source(spec, shape, include_str!("../../../shaders/step.wgsl")),
            Self::Report(spec) => stepping_source(spec, REPORT_SHAPE, include_str!("../../../shaders/report.wgsl")),
            Self::Rewrite => [SOUP, include_str!("../../../shaders/rewrite.wgsl")].concat(),
            Self::Read => include_str!("../../../shaders/read.wgsl").into(),
            Self::Count => include_str!("../../../shaders/count.wgsl").into(),
            Self::Raster => include_str!("../../../shaders/raster.wgsl").into(),
        };
        constants() + &unrolled(include_str!("../../../shaders/tile.wgsl"), "$page", pages - 1) + &own
    }

    /// Workgroups for each job.
    pub(super) fn strips(self) -> u32 {
        match self {
            Self::Step(_, shape) => shape.layout.strips(),
            Self::Report(_) => REPORT_SHAPE.layout.strips(),
            _ => 1,
        }
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Step(spec, shape) => format!("the step for {} ({shape})", spec.rule),
            Self::Report(spec) => format!("the report for {}", spec.rule),
            Self::Rewrite => "the kernel that writes tiles".into(),
            Self::Read => "the kernel that reads tiles".into(),
            Self::Count => "the kernel that counts cells".into(),
            Self::Raster => "the kernel that draws tiles".into(),
        }
    }
}
