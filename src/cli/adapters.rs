//! `agarium adapters`

use clap::Args;
use serde_json::json;

use super::{Outcome, output};
use crate::engine::gpu::{self, Gpu};
use crate::units::grouped;
use crate::{Error, GpuError, Result};

#[derive(Args)]
pub struct Adapters {
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

impl Adapters {
    pub fn execute(&self) -> Outcome {
        let adapters = gpu::adapters(&gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle()));
        if adapters.is_empty() {
            return Err(Error::from(GpuError::NoAdapter).into());
        }
        for adapter in adapters {
            let info = adapter.get_info();
            let kind = gpu::kind_of(&adapter);
            let side = largest_side(&adapter);
            if self.json {
                let board = side.ok().map(|side| [side, side]);
                let backend = info.backend.to_str();
                output::line(json!({"name": info.name, "backend": backend, "kind": kind, "largest_board": board}))?;
            } else {
                let ability = match side {
                    Ok(side) => format!("boards up to {0} x {0}", grouped(side)),
                    Err(error) => format!("cannot step: {error}"),
                };
                output::line(format_args!("{} ({}): {kind}, {ability}", info.name, info.backend))?;
            }
        }
        Ok(())
    }
}

/// The side of the largest square board that an adapter can step.
fn largest_side(adapter: &wgpu::Adapter) -> Result<i64> {
    let gpu = Gpu::open(adapter.clone(), adapter.limits())?;
    gpu.check_can_step()?;
    Ok(gpu::largest_board(gpu.memory(), gpu.most_pages()))
}
