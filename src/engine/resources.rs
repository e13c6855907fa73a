//! What engines may use, and loading a universe into one of them.

use super::allowance::Allowance;
use super::cpu::CpuStore;
use super::gpu::{Check, GpuSource, GpuStore, StepSpec, Tuner, cadence_of, check_runs};
use super::hashlife::HashLife;
use super::lerman::{self, Lerman};
use super::reference::Reference;
use super::tiled::Tiled;
use super::tiled::job::TILE;
use super::{Engine, EngineKind, trust};
use crate::error::{Error, Result};
use crate::universe::Universe;
use crate::universe::pattern::node::LEAF_SIDE;

#[derive(Clone, Default)]
pub struct Resources {
    pub gpu: GpuSource,
    /// Bytes for all that grows with the universe. The default is three quarters of the machine's memory.
    /// On a GPU it is bytes of the GPU's, and the default is nearly all that is free.
    pub memory_limit: Option<u64>,
}

/// About how many cells a tiled engine would step at first.
pub(super) fn busy_area(universe: &Universe) -> f64 {
    if universe.fill.soup().is_some() || universe.rule.is_3d() {
        universe.topology.board().area() as f64
    } else {
        universe.cells.leaves() as f64 * (LEAF_SIDE * LEAF_SIDE) as f64
    }
}

/// Compiles and checks the kernels that a flat universe needs, unless that has been done.
fn prepare_tiles(source: &GpuSource, spec: &StepSpec, area: f64) -> Result<Tuner> {
    source.open()?.check_can_step()?;
    let tiles = (area / (TILE * TILE) as f64).ceil() as usize;
    Tuner::new(source, spec, tiles, trust::check_tiles)
}

/// The same, for three dimensions.
fn prepare_lerman(source: &GpuSource, spec: &StepSpec) -> Result<()> {
    source.open()?.check_can_step()?;
    source.ensure(&Check::Lerman(spec.rule.clone()), || trust::check_lerman(source, &spec.rule))
}

fn check_is_real(source: &GpuSource) -> Result<()> {
    if source.open()?.is_software() {
        return Err(Error::Unsupported("there is no real GPU".into()));
    }
    Ok(())
}

impl Resources {
    /// Starts any engine but [`EngineKind::Auto`]. `beside` is the bytes that are held outside it, those of `universe`
    /// included.
    pub(super) fn load(&self, kind: EngineKind, universe: &Universe, beside: u64) -> Result<Box<dyn Engine>> {
        let allowance = Allowance { limit: self.memory_limit, beside };
        Ok(match (kind, lerman::Setting::of(universe)) {
            (EngineKind::Gpu, None) => {
                check_runs(universe)?;
                let tuner = prepare_tiles(&self.gpu, &StepSpec::of(universe), busy_area(universe))?;
                let store = GpuStore::new(&self.gpu, tuner, cadence_of(&self.gpu.open()?))?;
                Box::new(Tiled::new(store, universe, allowance)?)
            }
            (EngineKind::Gpu, Some(setting)) => {
                prepare_lerman(&self.gpu, &StepSpec::of(universe))?;
                Box::new(Lerman::new(universe, setting, Some(&self.gpu), allowance)?)
            }
            (EngineKind::Cpu, None) => Box::new(Tiled::new(CpuStore::new(universe), universe, allowance)?),
            (EngineKind::Cpu, Some(setting)) => Box::new(Lerman::new(universe, setting, None, allowance)?),
            (EngineKind::Hashlife, _) => Box::new(HashLife::new(universe, allowance)?),
            (EngineKind::Reference, _) => Box::new(Reference::within(universe, allowance)?),
            (EngineKind::Auto, _) => unreachable!("auto is made of the others"),
        })
    }

    /// As [`Self::load`], but a software adapter does not count as a GPU.
    pub(super) fn load_for_speed(&self, kind: EngineKind, universe: &Universe, beside: u64) -> Result<Box<dyn Engine>> {
        if kind == EngineKind::Gpu {
            check_is_real(&self.gpu)?;
        }
        self.load(kind, universe, beside).inspect_err(|error| self.gpu.warn_if_untrusted(error, "the CPU"))
    }

    /// Whether a real GPU could start on such a universe with no wait, or why it never will.
    /// If it is too soon to say, it is opened and its kernels are compiled on another thread.
    pub(super) fn is_gpu_ready(&self, spec: &StepSpec, area: f64) -> Result<bool> {
        if self.gpu.opened().is_some() {
            check_is_real(&self.gpu)?;
            if Tuner::ready_shape(&self.gpu, spec).is_some() {
                return Ok(true);
            }
        }
        let check = Check::Auto(spec.clone());
        let spec = spec.clone();
        let prepare = move |source: &GpuSource| {
            check_is_real(source)?;
            // Finding the budget takes a while too.
            source.open()?.memory();
            if spec.rule.is_3d() { prepare_lerman(source, &spec) } else { prepare_tiles(source, &spec, area).map(drop) }
        };
        let Some(verdict) = self.gpu.ensure_in_background(&check, prepare) else { return Ok(false) };
        verdict.map(|()| true).inspect_err(|error| self.gpu.warn_if_untrusted(error, "the CPU"))
    }
}
