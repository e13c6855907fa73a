//! The options that say which GPU to use, and how much memory.

use clap::Args;
use etcetera::BaseStrategy;

use super::output;
use crate::engine::gpu::GpuSource;
use crate::engine::{EngineKind, Resources};

#[derive(Args)]
pub struct Hardware {
    /// Which GPU: any part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The most memory for the run, like 2GiB [default: three quarters of the machine's, or nearly all of a GPU's]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
}

impl Hardware {
    /// `auto` uses the CPU in place of an adapter that cannot step, which whoever named one should know.
    pub fn warn_if_unusable(&self, resources: &Resources, engine: EngineKind) {
        if engine == EngineKind::Auto
            && self.adapter.is_some()
            && let Ok(gpu) = resources.gpu.open()
            && let Err(error) = gpu.check_can_step()
        {
            output::note(format_args!("running on the CPU: {error}"));
        }
    }

    pub fn resources(&self) -> Resources {
        let gpu = GpuSource::named(self.adapter.clone());
        gpu.on_warning(|text| output::note(format_args!("warning: {text}; see `agarium selftest`")));
        if let Ok(folders) = etcetera::choose_base_strategy() {
            gpu.remember_shapes_in(folders.cache_dir().join("agarium").join("shapes.json"));
        }
        Resources { gpu, memory_limit: self.memory }
    }
}
