//! Bind groups that are made once for each set of resources.

use std::hash::Hash;

use foldhash::HashMap;
use wgpu::BindGroup;

/// A bind group keeps its resources alive, so a cache starts afresh rather than grow past this.
const MOST_GROUPS: usize = 128;

/// The key must name everything that differs between the groups.
pub struct BindCache<K>(HashMap<K, BindGroup>);

impl<K> Default for BindCache<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq> BindCache<K> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> BindGroup) -> &BindGroup {
        if self.0.len() >= MOST_GROUPS && !self.0.contains_key(&key) {
            self.clear();
        }
        self.0.entry(key).or_insert_with(make)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
