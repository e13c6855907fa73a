//! How much of the machine's own memory an engine may use.
//!
//! The limit is for the whole run. Besides its own cells, an engine must leave room for what is held beside it, and for
//! one copy of its cells as a pattern. That copy is what is saved, rescued or handed to another engine.

use std::sync::LazyLock;

use super::EngineKind;
use crate::error::{Error, Result, Shortage};

/// Patterns smaller than this are not counted: the program itself is as large.
pub const NEGLIGIBLE: u64 = 8 << 20;
/// Below this, the default limit is not worth looking up.
const SURELY_AVAILABLE: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, Default)]
pub struct Allowance {
    /// The user's limit, if there is one.
    pub limit: Option<u64>,
    /// Bytes that are held outside the engine: the pattern that it began with, and any engine that it takes over from.
    pub beside: u64,
}

impl Allowance {
    fn counted_beside(&self) -> u64 {
        if self.beside < NEGLIGIBLE { 0 } else { self.beside }
    }

    /// The limit that applies to an engine which needs this many bytes.
    fn limit_for(&self, needed: u64) -> u64 {
        let limit = match self.limit {
            Some(limit) => limit,
            None if needed.saturating_add(self.beside) <= SURELY_AVAILABLE => SURELY_AVAILABLE,
            None => *SHARE_OF_MACHINE,
        };
        limit.min(*PROCESS_CEILING)
    }

    /// The bytes that an engine may use. If it has `needed` little so far, this may be less than it can have later.
    pub fn room(&self, needed: u64) -> u64 {
        self.limit_for(needed).saturating_sub(self.counted_beside())
    }

    /// The room, if it is at least `needed`.
    pub fn check(&self, kind: EngineKind, needed: u64) -> Result<u64> {
        let room = self.room(needed);
        if room >= needed { Ok(room) } else { Err(self.refusal(kind, needed)) }
    }

    /// The error for an engine that needs more bytes than there is room for.
    pub fn refusal(&self, kind: EngineKind, needed: u64) -> Error {
        let limit = self.limit_for(needed);
        let needed = needed.saturating_add(self.counted_beside());
        Shortage::OverLimit { engine: kind.to_string(), needed, limit, is_ulimit: limit == *PROCESS_CEILING }.into()
    }
}

/// The default limit for a GPU that keeps its cells in the machine's own memory. The rest is for copies of them.
pub fn default_host_memory() -> u64 {
    (*MACHINE / 2).min(*PROCESS_CEILING)
}

static MACHINE: LazyLock<u64> = LazyLock::new(|| host_memory().unwrap_or(8 << 30));
static SHARE_OF_MACHINE: LazyLock<u64> = LazyLock::new(|| *MACHINE / 4 * 3);
/// Past this an allocation might fail, which would end the program with nothing saved.
static PROCESS_CEILING: LazyLock<u64> = LazyLock::new(|| process_ceiling().unwrap_or(u64::MAX));

/// The machine's memory, or this process's share if a container, systemd or a job scheduler has set one.
fn host_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok()?;
    let only_this = sysinfo::ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only_this, false, sysinfo::ProcessRefreshKind::nothing());
    let cgroups = [system.cgroup_limits(), system.process(pid).and_then(sysinfo::Process::cgroup_limits)];
    let shares = cgroups.into_iter().flatten().map(|limits| limits.total_memory);
    Some(shares.fold(system.total_memory(), u64::min))
}

/// Half of what `ulimit -v` or `ulimit -d` allows, if either is set. They count addresses, and not the memory behind
/// them: a vector reserves up to twice what it fills, and each thread has a stack and a heap.
#[cfg(target_os = "linux")]
fn process_ceiling() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    /// The addresses that the allocator reserves for a thread, and that the program takes with its libraries.
    const THREAD_BYTES: u64 = 66 << 20;
    const PROGRAM_BYTES: u64 = 128 << 20;

    let limit = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()?;
    let overhead = PROGRAM_BYTES + THREAD_BYTES * rayon::current_num_threads() as u64;
    Some((limit - overhead.min(limit / 4 * 3)) / 2)
}

/// Other systems have no such limit, or do not enforce it.
#[cfg(not(target_os = "linux"))]
fn process_ceiling() -> Option<u64> {
    None
}
