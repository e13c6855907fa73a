//! Finding a GPU.

use std::sync::{Arc, OnceLock};

use wgpu::{Adapter, Backend, Backends, DeviceType};

use super::Gpu;
use crate::error::{Error, Result, bad_input};

/// A wgpu instance that turns a nearly full GPU into an error, not a crash. `WGPU_BACKEND` is honoured.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    let memory_budget_thresholds =
        wgpu::MemoryBudgetThresholds { for_resource_creation: Some(95), for_device_loss: None };
    wgpu::Instance::new(wgpu::InstanceDescriptor { memory_budget_thresholds, ..descriptor }.with_env())
}

/// Every adapter, the most promising first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kinds = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
        (kinds.iter().position(|&kind| kind == info.device_type).unwrap_or(kinds.len()), info.backend == Backend::Gl)
    });
    adapters
}

/// A GPU that is opened when it is first needed, and then shared.
#[derive(Clone, Default)]
pub struct GpuSource {
    /// Part of the wanted adapter's name.
    name: Option<String>,
    opened: Arc<OnceLock<Result<Gpu>>>,
}

impl GpuSource {
    pub fn named(name: Option<String>) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn is_named(&self) -> bool {
        self.name.is_some()
    }

    /// The GPU, if it has been opened already.
    pub fn opened(&self) -> Option<&Gpu> {
        self.opened.get()?.as_ref().ok()
    }

    pub fn open(&self) -> Result<Gpu> {
        let headless = || adapters(&instance(wgpu::InstanceDescriptor::new_without_display_handle()));
        self.opened.get_or_init(|| self.choose(headless())).clone()
    }

    /// A real GPU that can step, if one is open already, or is named, or there is enough work to pay for opening it.
    pub fn if_worthwhile(&self, is_much_work: bool) -> Option<Gpu> {
        let gpu = if is_much_work || self.is_named() { self.open().ok() } else { self.opened().cloned() };
        gpu.filter(|gpu| (self.is_named() || !gpu.is_software()) && gpu.check_can_step().is_ok())
    }

    /// Opens one of the `adapters` that can draw to a window.
    pub fn open_for_window(&self, adapters: Vec<Adapter>) -> Result<Gpu> {
        self.opened
            .get_or_init(|| {
                self.choose(adapters).map(|mut gpu| {
                    gpu.has_window = true;
                    gpu
                })
            })
            .clone()
    }

    fn choose(&self, adapters: Vec<Adapter>) -> Result<Gpu> {
        let wanted = self.name.as_deref().unwrap_or_default().to_lowercase();
        let describe = |adapter: &Adapter| format!("{} ({})", adapter.get_info().name, adapter.get_info().backend);
        match adapters.iter().find(|adapter| describe(adapter).to_lowercase().contains(&wanted)) {
            Some(adapter) => Gpu::open(adapter.clone(), adapter.limits()),
            None if adapters.is_empty() => Err(Error::Failure(
                "no usable graphics adapter: install a Vulkan, Metal or DirectX 12 driver (on Debian, \
                 mesa-vulkan-drivers). Commands without a window also run with --engine cpu"
                    .into(),
            )),
            None => {
                let names: Vec<String> = adapters.iter().map(describe).collect();
                Err(bad_input!("no adapter is named {wanted:?}; choose from: {}", names.join("; ")))
            }
        }
    }
}

impl From<Gpu> for GpuSource {
    fn from(gpu: Gpu) -> Self {
        Self { name: None, opened: Arc::new(OnceLock::from(Ok(gpu))) }
    }
}
