//! `agarium adapters`

use clap::Args;
use serde_json::json;

use super::{Outcome, output};
use crate::engine::gpu::{self, Gpu, GpuSource};
use crate::units::grouped;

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
            GpuSource::default().open()?;
        }
        for adapter in adapters {
            let info = adapter.get_info();
            let kind = gpu::kind_of(&adapter);
            let side = Gpu::open(adapter.clone(), adapter.limits())
                .and_then(|gpu| gpu.check_can_step().map(|()| gpu::largest_board(gpu.memory(), gpu.most_pages())));
            output::line(match (self.json, side) {
                (true, side) => {
                    let board = side.ok().map(|side| [side, side]);
                    json!({"name": info.name, "backend": info.backend.to_str(), "kind": kind, "largest_board": board})
                        .to_string()
                }
                (false, Ok(side)) => {
                    format!("{} ({}): {kind}, boards up to {2} x {2}", info.name, info.backend, grouped(side))
                }
                (false, Err(error)) => format!("{} ({}): {kind}, cannot step: {error}", info.name, info.backend),
            })?;
        }
        Ok(())
    }
}
