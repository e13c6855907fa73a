//! Starting an engine.

use super::auto::Auto;
use super::{Engine, EngineKind, Resources};
use crate::error::{Error, Result};
use crate::universe::Universe;

impl Resources {
    /// Loads `universe` into an engine of this kind, or says why it cannot run there.
    /// If the GPU fails its check, that is reported as [`super::gpu::GpuSource::on_warning`] says, and the CPU stands in.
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
        universe.check()?;
        match kind {
            EngineKind::Auto => Ok(Box::new(Auto::new(universe, self.clone(), universe.bytes())?)),
            _ => self.load(kind, universe, universe.bytes()),
        }
    }
}
