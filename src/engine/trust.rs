//! Trying a GPU's kernels against the CPU before they are trusted. Drivers do miscompile shaders, and a wrong cell
//! in a soup would never be noticed.

use std::thread;

use super::allowance::Allowance;
use super::gpu::shaders::{Kernel, StepSpec};
use super::gpu::{Gpu, GpuSource, GpuStore, Shape, Tuner};
use super::tiled::Tiled;
use super::tiled::store::Cadence;
use super::{Engine, EngineKind, Resources, Texels, variation};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::universe::raster::Blocks;
use crate::universe::{Blend, Edges, Point, Rect, Solid, Soup, Topology, Universe};

/// Four tiles, of which one is whole.
const SIDE: i64 = 500;
/// Short epochs, so that a wrong report soon puts a busy tile to sleep.
const CADENCE: Cadence = Cadence { epoch: 5, lag: 0, coast: 1024 };
/// A full pass and a short one, or else four epochs.
const GENERATIONS: u64 = 21;
/// The tiles lie in two pages.
const PAGE_TILES: usize = 3;

/// Turns the outcome of a trial of `what` into a verdict.
pub fn conclude(source: &GpuSource, what: &str, agrees: Result<bool>) -> Result<()> {
    let gpu = source.open()?;
    let fault = match agrees {
        Ok(true) => return Ok(()),
        Ok(false) => format!("{} ({}) gave wrong cells in a check of {what}", gpu.name(), gpu.driver()),
        Err(Error::Unsupported(cannot_compile)) => cannot_compile,
        Err(error) => return Err(error),
    };
    Err(Error::Untrusted(fault))
}

/// Tries one shape of the step, and the other kernels that work on tiles.
pub fn check_tiles(source: &GpuSource, spec: StepSpec, shape: Shape) -> Result<()> {
    conclude(source, &format!("the step for {} ({shape})", spec.rule), tiles_agree(source, spec, shape))
}

fn tiles_agree(source: &GpuSource, spec: StepSpec, shape: Shape) -> Result<bool> {
    let gpu = source.open()?;
    compile_together(&gpu, spec, shape)?;
    let edges = match spec {
        StepSpec { turned_seams: true, .. } => Edges::Sphere,
        StepSpec { dead_edges: true, .. } => Edges::Dead,
        _ => Edges::Torus { shift: Point::ZERO },
    };
    let topology = Topology { size: Point::new(SIDE, SIDE), edges };
    let soup = Soup::new(0.5, 1)?;
    let full = Universe::soup(spec.rule, topology, soup)?;
    // A full board coasts. A patch where the four tiles meet is steered by reports.
    let patch = Rect::square(topology.board().max, 0).grown(48).intersection(topology.board()).unwrap_or_default();
    let sparse = Universe { soup: None, cells: soup.cells(patch.min, patch), ..full.clone() };
    for universe in [full, sparse] {
        let tuner = Tuner::fixed(source, spec, shape)?;
        let store = GpuStore::new(&source.with_pages_of(PAGE_TILES), tuner, CADENCE)?;
        let mut on_gpu = Tiled::new(store, &universe, None)?;
        let mut on_cpu = Resources::default().start(EngineKind::Cpu, &universe)?;
        if !step_alike(&mut on_gpu, &mut *on_cpu)? || !look_alike(&mut on_gpu, &mut *on_cpu, source, topology)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Compiling is nearly all of a check's time, and drivers can do it on several cores.
fn compile_together(gpu: &Gpu, spec: StepSpec, shape: Shape) -> Result<()> {
    let kernels =
        [Kernel::Step(spec, shape), Kernel::Report(spec), Kernel::Rewrite, Kernel::Read, Kernel::Count, Kernel::Raster];
    if gpu.serves_threads() {
        thread::scope(|scope| {
            for kernel in kernels {
                scope.spawn(move || gpu.pipeline(kernel));
            }
        });
    }
    kernels.into_iter().try_for_each(|kernel| gpu.pipeline(kernel).map(drop))
}

fn step_alike(on_gpu: &mut dyn Engine, on_cpu: &mut dyn Engine) -> Result<bool> {
    let run = |engine: &mut dyn Engine| {
        engine.advance(GENERATIONS)?;
        engine.edit(&[Point::ZERO].into_iter().collect(), Blend::Xor)?;
        engine.snapshot(Rect::EVERYTHING)
    };
    Ok(run(on_gpu)?.difference(&run(on_cpu)?, Rect::EVERYTHING).is_empty())
}

/// Whether two engines count and draw the same.
fn look_alike(on_gpu: &mut dyn Engine, on_cpu: &mut dyn Engine, source: &GpuSource, board: Topology) -> Result<bool> {
    // Small and large blocks are added up in different ways.
    let patches = [2, 5].map(|scale| Blocks::covering(board.board(), board.anchor(), scale));
    let look = |engine: &mut dyn Engine| {
        let mut texels = Vec::new();
        for raster in engine.rasters(&patches)? {
            if let Texels::Host(own) = raster.on_host(source)?.cells {
                texels.extend(own);
            }
        }
        Ok::<_, Error>((engine.census()?, texels))
    };
    Ok(look(on_gpu)? == look(on_cpu)?)
}

/// Tries the step of Immigration or of Lerman's rule, on a small torus.
pub fn check_variation(source: &GpuSource, rule: Rule) -> Result<()> {
    conclude(source, &format!("the step for {rule}"), variation_agrees(source, rule))
}

fn variation_agrees(source: &GpuSource, rule: Rule) -> Result<bool> {
    let soup = Soup::new(0.3, 1)?;
    let universe = if rule.is_solid() {
        let solid = Solid::new([70, 9, 7])?;
        Universe::soup(solid.rule(rule)?, solid.topology(), soup)?
    } else {
        Universe::soup(rule, Topology::torus(Point::new(70, 50)), soup)?
    };
    let mut on_gpu = variation::start(EngineKind::Gpu, &universe, source, Allowance::default())?;
    let mut on_cpu = variation::start(EngineKind::Cpu, &universe, source, Allowance::default())?;
    step_alike(&mut *on_gpu, &mut *on_cpu)
}
