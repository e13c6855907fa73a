//! What engines may use, and starting one.

use super::allowance::Allowance;
use super::gpu::shaders::StepSpec;
use super::gpu::{Check, GpuSource, GpuStore, Tuner, cadence_of};
use super::tiled::Tiled;
use super::tiled::job::TILE;
use super::{Engine, EngineKind, auto, cpu, hashlife, reference, trust, variation};
use crate::error::{Error, Result};
use crate::universe::Universe;

#[derive(Clone, Default)]
pub struct Resources {
    pub gpu: GpuSource,
    /// Bytes for all that grows with the universe. The default is three quarters of the machine's memory.
    /// On a GPU it is bytes of the GPU's, and the default is nearly all that is free.
    pub memory_limit: Option<u64>,
}

/// About how many cells a tiled engine would step at first.
pub(super) fn busy_area(universe: &Universe) -> f64 {
    if universe.soup.is_some() || universe.rule.is_solid() {
        universe.topology.board().area() as f64
    } else {
        universe.cells.leaves() as f64 * 4096.0
    }
}

/// Compiles and checks the kernels that a universe needs, unless that has been done. Gives the tiles' tuner.
fn prepare_gpu(source: &GpuSource, spec: StepSpec, area: f64) -> Result<Option<Tuner>> {
    source.open()?.check_can_step()?;
    if spec.rule.variation().is_some() {
        source.ensure(&Check::Variation(spec.rule), || trust::check_variation(source, spec.rule))?;
        return Ok(None);
    }
    let tiles = (area / (TILE * TILE) as f64).ceil() as usize;
    Tuner::new(source, spec, tiles, trust::check_tiles).map(Some)
}

fn check_is_real(source: &GpuSource) -> Result<()> {
    if source.open()?.is_software() { Err(Error::Unsupported("there is no real GPU".into())) } else { Ok(()) }
}

impl Resources {
    /// Loads `universe` into an engine of this kind, or says why it cannot run there.
    /// If the GPU fails its check, that is reported as [`GpuSource::on_warning`] says, and the CPU stands in for it.
    pub fn start(&self, kind: EngineKind, universe: &Universe) -> Result<Box<dyn Engine>> {
        match self.start_exactly(kind, universe) {
            Err(error @ Error::Untrusted(_)) => {
                self.gpu.warn_if_untrusted(&error, "the CPU");
                self.start_exactly(EngineKind::Cpu, universe)
            }
            started => started,
        }
    }

    /// As [`Self::start`] with no stand-in, for those who time or test an engine.
    pub fn start_exactly(&self, kind: EngineKind, universe: &Universe) -> Result<Box<dyn Engine>> {
        self.start_beside(kind, universe, universe.bytes())
    }

    /// `beside` is the bytes that are held outside the engine, those of `universe` included.
    fn start_beside(&self, kind: EngineKind, universe: &Universe, beside: u64) -> Result<Box<dyn Engine>> {
        variation::check(universe)?;
        let allowance = Allowance { limit: self.memory_limit, beside };
        Ok(match kind {
            EngineKind::Auto => Box::new(auto::Auto::new(universe, self.clone(), beside)?),
            EngineKind::Gpu => match prepare_gpu(&self.gpu, StepSpec::of(universe), busy_area(universe))? {
                Some(tuner) => {
                    let store = GpuStore::new(&self.gpu, tuner, cadence_of(&self.gpu.open()?))?;
                    Box::new(Tiled::within(store, universe, allowance)?)
                }
                None => variation::start(kind, universe, &self.gpu, allowance)?,
            },
            EngineKind::Cpu if universe.rule.variation().is_some() => {
                variation::start(kind, universe, &self.gpu, allowance)?
            }
            EngineKind::Cpu => Box::new(Tiled::within(cpu::CpuStore::new(universe), universe, allowance)?),
            EngineKind::Hashlife => Box::new(hashlife::HashLife::new(universe, allowance)?),
            EngineKind::Reference => Box::new(reference::Reference::within(universe, allowance)?),
        })
    }

    /// As [`Self::start_beside`], but a software adapter does not count as a GPU.
    pub(super) fn start_for_speed(
        &self,
        kind: EngineKind,
        universe: &Universe,
        beside: u64,
    ) -> Result<Box<dyn Engine>> {
        if kind == EngineKind::Gpu {
            check_is_real(&self.gpu)?;
        }
        self.start_beside(kind, universe, beside).inspect_err(|error| self.gpu.warn_if_untrusted(error, "the CPU"))
    }

    /// Whether a real GPU could start on such a universe with no wait, or why it never will.
    /// If it is too soon to say, it is opened and its kernels are compiled on another thread.
    pub(super) fn is_gpu_ready(&self, spec: StepSpec, area: f64) -> Result<bool> {
        if self.gpu.opened().is_some() {
            check_is_real(&self.gpu)?;
            if Tuner::ready_shape(&self.gpu, spec).is_some() {
                return Ok(true);
            }
        }
        let prepare = move |source: &GpuSource| {
            check_is_real(source)?;
            // Finding the budget takes a while too.
            source.open()?.memory();
            prepare_gpu(source, spec, area).map(drop)
        };
        let Some(verdict) = self.gpu.ensure_in_background(&Check::Auto(spec), prepare) else { return Ok(false) };
        verdict.map(|()| true).inspect_err(|error| self.gpu.warn_if_untrusted(error, "the CPU"))
    }
}
