//! Finding a GPU.

use wgpu::{Adapter, Backend, Backends, DeviceType};

use super::Gpu;
use crate::error::{GpuError, Result, bad_input};

/// A wgpu instance that honours `WGPU_BACKEND`.
///
/// It has no memory guard, since a guard that refuses one of wgpu's own small buffers loses the device.
/// [`super::Memory`] keeps the cells within the budget instead.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // A debug build then runs the very shaders that a release does. `WGPU_DEBUG=1` and its like still work.
    let flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(wgpu::InstanceDescriptor { flags, ..descriptor }.with_env())
}

/// Every adapter, the most promising first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let is_opengl = info.backend == Backend::Gl;
        (rank_of(info.device_type), is_opengl)
    });
    adapters
}

/// The fastest kind has the lowest rank.
fn rank_of(kind: DeviceType) -> u8 {
    match kind {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu => 2,
        DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    }
}

/// An adapter's name and back end, by which it is chosen.
pub fn describe(adapter: &Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({})", info.name, info.backend)
}

pub fn kind_of(adapter: &Adapter) -> &'static str {
    match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::VirtualGpu => "virtual",
        DeviceType::Cpu => "software",
        DeviceType::Other => "unknown",
    }
}

/// Opens the first of `adapters` that has `name` in its description and that will open.
pub(super) fn open_best(adapters: &[Adapter], name: &str) -> Result<Gpu> {
    if adapters.is_empty() {
        return Err(GpuError::NoAdapter.into());
    }
    let wanted = name.to_lowercase();
    let matching = adapters.iter().filter(|adapter| describe(adapter).to_lowercase().contains(&wanted));
    let attempts = matching.map(|adapter| Gpu::open(adapter.clone(), adapter.limits()));
    first_success(attempts).unwrap_or_else(|| {
        let names: Vec<String> = adapters.iter().map(describe).collect();
        Err(bad_input!("no adapter is named {wanted:?}; choose from: {}", names.join("; ")))
    })
}

/// The first success, or else the first failure, which is that of the best candidate.
fn first_success<T>(mut attempts: impl Iterator<Item = Result<T>>) -> Option<Result<T>> {
    let first = attempts.next()?;
    if first.is_ok() {
        return Some(first);
    }
    Some(attempts.find(Result::is_ok).unwrap_or(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_that_will_not_open_makes_way_for_the_next() {
        let broken = |name: &str| Err(crate::Error::Failure(name.into()));
        assert_eq!(first_success([broken("a"), broken("b"), Ok(3), Ok(4)].into_iter()).unwrap().unwrap(), 3);
        assert_eq!(first_success([broken("a"), broken("b")].into_iter()).unwrap().unwrap_err().to_string(), "a");
    }
}
