//! What engines may use, and starting one.

use std::sync::LazyLock;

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
    /// Bytes for cells. The default is half of the machine's memory, or nearly all that is free on a GPU.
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
        variation::check(universe)?;
        Ok(match kind {
            EngineKind::Auto => Box::new(auto::Auto::new(universe, self.clone())?),
            EngineKind::Gpu => match prepare_gpu(&self.gpu, StepSpec::of(universe), busy_area(universe))? {
                Some(tuner) => {
                    let store = GpuStore::new(&self.gpu, tuner, cadence_of(&self.gpu.open()?))?;
                    Box::new(Tiled::new(store, universe, self.memory_limit)?)
                }
                None => variation::start(kind, universe, self)?,
            },
            EngineKind::Cpu if universe.rule.variation().is_some() => variation::start(kind, universe, self)?,
            EngineKind::Cpu => Box::new(Tiled::new(cpu::CpuStore::new(universe), universe, self.memory_limit)?),
            EngineKind::Hashlife => Box::new(hashlife::HashLife::new(universe, self.memory_limit)?),
            EngineKind::Reference => Box::new(reference::Reference::new(universe)?),
        })
    }

    /// As [`Self::start_exactly`], but a software adapter does not count as a GPU.
    pub(super) fn start_for_speed(&self, kind: EngineKind, universe: &Universe) -> Result<Box<dyn Engine>> {
        if kind == EngineKind::Gpu {
            check_is_real(&self.gpu)?;
        }
        self.start_exactly(kind, universe).inspect_err(|error| self.gpu.warn_if_untrusted(error, "the CPU"))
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

/// The default limit for cells that are kept in the machine's own memory.
pub(super) fn default_host_memory() -> u64 {
    static HALF: LazyLock<u64> = LazyLock::new(|| host_memory().unwrap_or(8 << 30) / 2);
    *HALF
}

/// The machine's memory, or this process's share if a container, systemd or a job scheduler has set one.
fn host_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok()?;
    let only_this = sysinfo::ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only_this, false, sysinfo::ProcessRefreshKind::nothing());
    let limits = [system.cgroup_limits(), system.process(pid).and_then(sysinfo::Process::cgroup_limits)];
    limits.into_iter().flatten().map(|limits| limits.total_memory).chain([system.total_memory()]).min()
}
