//! Bind groups that are made once for each set of resources.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use wgpu::BindGroup;

use super::Gpu;
use super::pool::Pool;

const MOST_GROUPS: usize = 128;

/// The key must name everything that differs between the groups.
///
/// A bind group keeps its resources alive. So the cache starts afresh when it is full, and whenever the pool has let go
/// of a buffer.
pub struct BindCache<K> {
    groups: HashMap<K, BindGroup>,
    pool: Arc<Pool>,
    /// How many the pool had let go of when the cache was last cleared.
    buffers_dropped: u64,
}

impl<K: Hash + Eq> BindCache<K> {
    pub fn new(gpu: &Gpu) -> Self {
        Self { groups: HashMap::default(), pool: gpu.shared.pool.clone(), buffers_dropped: 0 }
    }

    /// The group for `key`, made now if there is none.
    pub fn get(&mut self, key: K, make: impl FnOnce() -> BindGroup) -> &BindGroup {
        let buffers_dropped = self.pool.dropped();
        let is_full = self.groups.len() >= MOST_GROUPS && !self.groups.contains_key(&key);
        if is_full || buffers_dropped != self.buffers_dropped {
            self.clear();
            self.buffers_dropped = buffers_dropped;
        }
        self.groups.entry(key).or_insert_with(make)
    }

    pub fn clear(&mut self) {
        self.groups.clear();
    }
}
