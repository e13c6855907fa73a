//! How much of a GPU's memory the cells may have.
//!
//! A failed allocation is no guide: some drivers never refuse one, and page the cells out to the host instead.
//! So the budget is found once, and the cells are kept below it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use wgpu::{Backend, DeviceType};

use super::{Gpu, adapters};
use crate::engine::default_host_memory;

/// Mesa's software adapters refuse textures of more than 1 GiB, and clear each one slowly.
const SOFTWARE: Memory = Memory { budget: 2_000_000_000, largest_allocation: 1 << 30 };
/// Few drivers allow more in one allocation, whatever they report.
const LARGEST_ALLOCATION: u64 = u32::MAX as u64;
/// Left free on a card, for the window, for readbacks and for other programs.
const LEAST_HEADROOM: u64 = 512 << 20;
/// Up to this much is given out unasked, since finding the budget takes longer than a small job.
pub(super) const SURELY_AVAILABLE: u64 = 128 << 20;
const PROBE_BYTES: u64 = 256 << 20;
/// A probe that has not been refused by here has found no guard.
const MOST_PROBES: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    /// Bytes for cells, over all the engines on one GPU.
    pub budget: u64,
    pub largest_allocation: u64,
}

/// The budget of one GPU, once it has been found, and the bytes of it that engines hold.
#[derive(Default)]
pub(super) struct Ledger {
    memory: OnceLock<Memory>,
    claimed: AtomicU64,
}

/// A share of the budget, which is given back when this is dropped.
pub(crate) struct Claim {
    ledger: Arc<Ledger>,
    bytes: u64,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.ledger.claimed.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Gpu {
    /// Makes a GPU that has not been used yet seem to have this memory. It is for tests.
    pub fn with_memory(self, memory: Memory) -> Self {
        self.shared.ledger.memory.set(memory).expect("the budget has not been looked up");
        self
    }

    pub fn memory(&self) -> Memory {
        *self.shared.ledger.memory.get_or_init(|| Memory {
            budget: find_budget(&self.shared.info, &self.shared.limits),
            largest_allocation: self.largest_allocation(),
        })
    }

    /// This much is known without finding the budget.
    pub(super) fn largest_allocation(&self) -> u64 {
        match self.shared.ledger.memory.get() {
            Some(memory) => memory.largest_allocation,
            None if self.shared.info.device_type == DeviceType::Cpu => SOFTWARE.largest_allocation,
            None => self.shared.limits.max_buffer_size.min(LARGEST_ALLOCATION),
        }
    }

    /// The budget, or else a part of it that is at least `wanted` more than has been claimed.
    fn budget_for(&self, wanted: u64) -> u64 {
        let ledger = &self.shared.ledger;
        let is_small = ledger.claimed.load(Ordering::Relaxed) + wanted <= SURELY_AVAILABLE;
        if is_small && ledger.memory.get().is_none() { SURELY_AVAILABLE } else { self.memory().budget }
    }

    /// What is left of the budget, or else a part of that which is at least `wanted`.
    pub(crate) fn unclaimed(&self, wanted: u64) -> u64 {
        let budget = self.budget_for(wanted);
        budget.saturating_sub(self.shared.ledger.claimed.load(Ordering::Relaxed))
    }

    /// Takes `bytes` of the budget, if that many are left.
    pub(crate) fn claim(&self, bytes: u64) -> Option<Claim> {
        let budget = self.budget_for(bytes);
        let ledger = self.shared.ledger.clone();
        let add = |claimed: u64| Some(claimed + bytes).filter(|&total| total <= budget);
        ledger.claimed.try_update(Ordering::Relaxed, Ordering::Relaxed, add).ok()?;
        Some(Claim { ledger, bytes })
    }
}

fn find_budget(info: &wgpu::AdapterInfo, limits: &wgpu::Limits) -> u64 {
    match info.device_type {
        DeviceType::Cpu => default_host_memory().min(SOFTWARE.budget),
        DeviceType::DiscreteGpu => {
            // Metal has neither figure, but its limit on one buffer follows the card's memory.
            let free = free_by_the_system(info).or_else(|| free_by_probing(info)).unwrap_or(limits.max_buffer_size);
            less_headroom(free)
        }
        // The rest share the machine's memory.
        _ => default_host_memory(),
    }
}

fn less_headroom(free: u64) -> u64 {
    let headroom = (free / 16).max(LEAST_HEADROOM);
    // A small card keeps half for cells.
    free - headroom.min(free / 2)
}

/// What the operating system says is free on the card.
fn free_by_the_system(info: &wgpu::AdapterInfo) -> Option<u64> {
    let address: sysinfo::PCI = info.device_pci_bus_id.parse().ok()?;
    let cards = sysinfo::Gpus::new_with_refreshed_list().ok()?;
    let card = cards.iter().find(|card| *card.pci() == address)?;
    let free = card.total_memory()?.saturating_sub(card.used_memory().unwrap_or(0));
    (free > 0).then_some(free)
}

/// What a second device for the same card can allocate before wgpu's guard, which reads the driver's budget, refuses.
fn free_by_probing(info: &wgpu::AdapterInfo) -> Option<u64> {
    if !matches!(info.backend, Backend::Vulkan | Backend::Dx12) {
        return None;
    }
    let guarded = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: info.backend.into(),
        memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
            for_resource_creation: Some(95),
            for_device_loss: None,
        },
        // `with_env` resets the thresholds, so it comes first.
        ..wgpu::InstanceDescriptor::new_without_display_handle().with_env()
    });
    let adapter = adapters(&guarded).into_iter().find(|adapter| adapter.get_info() == *info)?;
    let probe = Gpu::open(adapter.clone(), adapter.limits()).ok()?;
    let allocate = |_| probe.buffer("a probe", PROBE_BYTES as usize, wgpu::BufferUsages::STORAGE).ok();
    let granted: Vec<wgpu::Buffer> = (0..MOST_PROBES).map_while(allocate).collect();
    let has_met_guard = (1..MOST_PROBES).contains(&granted.len());
    has_met_guard.then_some(granted.len() as u64 * PROBE_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::atlas::{largest_board, page_sizes};

    const GIB: u64 = 1 << 30;

    #[test]
    fn a_card_holds_a_board_of_nearly_all_its_memory_and_no_more() {
        let side = |free: u64, largest_allocation: u64| {
            largest_board(Memory { budget: less_headroom(free), largest_allocation }, 16)
        };
        assert!(side(23 * GIB, 2 * GIB) >= 280_000);
        for (free, largest_allocation) in [(2 * GIB, GIB), (8 * GIB, 2 * GIB), (24 * GIB, 2 * GIB), (80 * GIB, 4 * GIB)]
        {
            let bytes = side(free, largest_allocation).pow(2) as f64 * 2.133 / 8.0;
            assert!((0.7..0.95).contains(&(bytes / free as f64)), "{bytes} of {free}");
        }
    }

    #[test]
    fn a_pattern_that_grows_tile_by_tile_can_use_as_much_as_one_that_is_loaded_whole() {
        for (budget, largest_allocation) in
            [(GIB, GIB / 4), (7 * GIB, 2 * GIB), (22 * GIB, 2 * GIB), (75 * GIB, 4 * GIB)]
        {
            let sizes = page_sizes(Memory { budget, largest_allocation }, 16);
            assert!(sizes.len() <= 16 && sizes.iter().all(|&bytes| bytes <= 2 * largest_allocation), "{sizes:?}");
            assert!((budget - (64 << 20)..=budget).contains(&sizes.iter().sum()), "{sizes:?}");
            assert!(sizes[0] < 64 << 20 && sizes[1] < 512 << 20, "{sizes:?}");
        }
    }
}
