//! Trying a GPU's kernels against the CPU before they are trusted. Drivers do miscompile shaders, and a wrong cell
//! in a soup would never be noticed.

use std::thread;

use super::allowance::Allowance;
use super::cpu::CpuStore;
use super::gpu::shaders::Kernel;
use super::gpu::{Gpu, GpuSource, GpuStore, Shape, StepSpec, Tuner};
use super::lerman::{self, Lerman};
use super::tiled::Tiled;
use super::tiled::store::Cadence;
use super::{Engine, Texels};
use crate::error::{Error, Result};
use crate::rule::{Ranged, Rule};
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{Change, Edges, Fill, Pattern, Point, Rect, Soup, Topology, Torus3d, Universe};

/// Four tiles, of which one is whole.
const SIDE: i64 = 500;
/// Short epochs, so that a wrong report soon puts a busy tile to sleep.
const CADENCE: Cadence = Cadence { epoch: 5, lag: 0, coast: 1024 };
/// A full pass and a short one, or else four epochs.
const GENERATIONS: u64 = 21;
/// A ranged rule's generations cost much more. These are one epoch and the start of the next.
const RANGED_GENERATIONS: u64 = 5;
/// The tiles lie in two pages.
const PAGE_TILES: usize = 3;
/// The most that a channel of a block's colour may be off. The CPU rounds as it adds each state.
const COLOUR_SLACK: u8 = 24;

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
pub fn check_tiles(source: &GpuSource, spec: &StepSpec, shape: Shape) -> Result<()> {
    conclude(source, &format!("the step for {} ({shape})", spec.rule), tiles_agree(source, spec, shape))
}

fn tiles_agree(source: &GpuSource, spec: &StepSpec, shape: Shape) -> Result<bool> {
    let gpu = source.open()?;
    compile_together(&gpu, spec, shape)?;
    let edges = match spec {
        StepSpec { turned_seams: true, .. } => Edges::Sphere,
        StepSpec { dead_edges: true, .. } => Edges::Dead,
        _ => Edges::Torus { shift: Point::ZERO },
    };
    let topology = Topology { size: Point::new(SIDE, SIDE), edges };
    let soup = Soup::new(spec.rule.ranged().map_or(0.5, telling_density), 1)?;
    let mut full = Universe::soup(spec.rule.clone(), topology, soup)?;
    // A full board coasts. A patch where the four tiles meet is steered by reports.
    let patch = Rect::square(topology.board().max, 0).grown(48).intersection(topology.board()).unwrap_or_default();
    let sparse = Universe { fill: Fill::Vacuum, ..full.with_cells(soup.cells_in_all_states(&spec.rule, patch)) };
    if spec.rule.has_many_states() && spec.rule.ranged().is_none() {
        full = sparse.with_cells(soup.cells_in_all_states(&spec.rule, topology.board()));
    }
    for universe in [full, sparse] {
        let tuner = Tuner::fixed(source, spec, shape)?;
        let store = GpuStore::new(&source.with_pages_of(PAGE_TILES), tuner, CADENCE)?;
        let mut on_gpu = Tiled::new(store, &universe, Allowance::default())?;
        let mut on_cpu = Tiled::new(CpuStore::new(&universe), &universe, Allowance::default())?;
        if !step_alike(&mut on_gpu, &mut on_cpu)? || !look_alike(&mut on_gpu, &mut on_cpu, source)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The density at which a soup's counts lie around the edge of those that give births. At any other, a wide
/// neighbourhood would treat all cells alike, and a small error in their counts would not show.
fn telling_density(rule: &Ranged) -> f64 {
    let most = (rule.kernel().sums().end() * i64::from(rule.state_weight(1))).max(1);
    let edges = rule.birth().spans().iter().flat_map(|span| [*span.start(), *span.end()]);
    let nearest_to_half = edges.min_by_key(|edge| edge.abs_diff(most / 2)).unwrap_or(most / 2);
    (nearest_to_half as f64 / most as f64).clamp(0.01, 0.99)
}

/// Compiling is nearly all of a check's time, and drivers can do it on several cores.
fn compile_together(gpu: &Gpu, spec: &StepSpec, shape: Shape) -> Result<()> {
    let kernels = Kernel::all_for(spec, shape);
    if gpu.serves_threads() {
        thread::scope(|scope| {
            for kernel in &kernels {
                scope.spawn(move || gpu.pipeline(kernel));
            }
        });
    }
    kernels.iter().try_for_each(|kernel| gpu.pipeline(kernel).map(drop))
}

fn step_alike(on_gpu: &mut dyn Engine, on_cpu: &mut dyn Engine) -> Result<bool> {
    if on_cpu.rule().ranged().is_none() {
        return agree_after(on_gpu, on_cpu, GENERATIONS);
    }
    // Many such rules clear a soup within a few generations.
    Ok(agree_after(on_gpu, on_cpu, 1)? && agree_after(on_gpu, on_cpu, RANGED_GENERATIONS - 1)?)
}

fn agree_after(on_gpu: &mut dyn Engine, on_cpu: &mut dyn Engine, generations: u64) -> Result<bool> {
    let run = |engine: &mut dyn Engine| {
        engine.advance(generations)?;
        engine.edit(&Change::toggle(Pattern::from_iter([Point::ZERO])))?;
        engine.snapshot(Rect::EVERYTHING)
    };
    Ok(run(on_gpu)?.difference(&run(on_cpu)?, Rect::EVERYTHING).is_empty())
}

/// Whether two engines count and draw the same.
fn look_alike(on_gpu: &mut dyn Engine, on_cpu: &mut dyn Engine, source: &GpuSource) -> Result<bool> {
    if on_gpu.census()? != on_cpu.census()? {
        return Ok(false);
    }
    let topology = on_gpu.topology();
    let coloured_states = if on_gpu.rule().has_many_states() { on_gpu.rule().states() } else { 0 };
    // Any colours will do, if they differ.
    let colours: StateColours =
        (0..coloured_states as u32).map(|state| state.wrapping_mul(0x9e_3779) & 0xff_ffff).collect();
    // Small and large blocks are added up in different ways.
    for blocks in [2, 5].map(|scale| Blocks::covering(topology.board(), topology.anchor(), scale)) {
        let texels_of = |engine: &mut dyn Engine| -> Result<Vec<u32>> {
            match engine.rasters(&[blocks], &colours)?.swap_remove(0).on_host(source)?.cells {
                Texels::Host(texels) => Ok(texels),
                Texels::Device(_) => unreachable!("it has been brought to the host"),
            }
        };
        if !texels_agree(&texels_of(on_gpu)?, &texels_of(on_cpu)?, blocks.count()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether two rasters of `count` blocks have the same densities, and nearly the same colours.
fn texels_agree(first: &[u32], second: &[u32], count: usize) -> bool {
    let is_near = |(first, second): (&u32, &u32)| {
        let mut channels = first.to_le_bytes().into_iter().zip(second.to_le_bytes()).take(3);
        channels.all(|(first, second)| first.abs_diff(second) <= COLOUR_SLACK)
    };
    first[..count] == second[..count] && first[count..].iter().zip(&second[count..]).all(is_near)
}

/// Tries the step of Lerman's rule, on a small torus.
pub fn check_lerman(source: &GpuSource, rule: &Rule) -> Result<()> {
    conclude(source, &format!("the step for {rule}"), lerman_agrees(source, rule))
}

fn lerman_agrees(source: &GpuSource, rule: &Rule) -> Result<bool> {
    let universe = Universe::soup(rule.clone(), Torus3d::new([70, 9, 7])?.topology(), Soup::new(0.3, 1)?)?;
    let setting = lerman::Setting::of(&universe).expect("the rule has three dimensions");
    let mut on_gpu = Lerman::new(&universe, setting, Some(source), Allowance::default())?;
    let mut on_cpu = Lerman::new(&universe, setting, None, Allowance::default())?;
    step_alike(&mut on_gpu, &mut on_cpu)
}
