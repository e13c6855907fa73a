//! Buffers that are lent out and come back, so that a steady run makes none.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wgpu::{Buffer, BufferUsages};

use super::Gpu;
use crate::error::Result;

/// The smallest buffer. Most are this size.
const SMALL: usize = 64 << 10;
/// Small buffers for the host are made this many at a time. How many are in flight depends on timing, and this is
/// more than a run ever has.
const BATCH: usize = 16;
/// Idle buffers are dropped, the oldest first, beyond this many bytes. A checkpoint in slices fits.
const MOST_IDLE_BYTES: u64 = 192 << 20;
/// On a large display there may be more: this many times the largest, which is what one picture after another needs.
const BUFFERS_FOR_PICTURES: u64 = 6;
/// No picture needs a larger buffer than this, so none is kept.
const LARGEST_KEPT: u64 = 96 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// For kernels to read and write.
    Storage,
    /// For the host to write. It is mapped while it is idle.
    Upload,
    /// For the host to read.
    Readback,
}

impl Purpose {
    fn usage(self) -> BufferUsages {
        match self {
            Self::Storage => BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            Self::Upload => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            Self::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Storage => "a working buffer",
            Self::Upload => "an upload",
            Self::Readback => "a readback",
        }
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// The latest to come back is last.
    idle: Mutex<Vec<Buffer>>,
    dropped: AtomicU64,
}

/// There are few sizes, so that a buffer suits the next request too: powers of 2, and then quarters between them.
fn size_for(bytes: usize) -> usize {
    let power = bytes.max(SMALL).next_power_of_two();
    if power <= 1 << 20 { power } else { bytes.next_multiple_of(power / 8) }
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Buffer>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The latest to come back is taken, since there is probably a bind group for it.
    fn take(&self, purpose: Purpose, bytes: usize) -> Option<Buffer> {
        let mut idle = self.idle();
        let suits = |buffer: &Buffer| buffer.usage() == purpose.usage() && buffer.size() == bytes as u64;
        let index = idle.iter().rposition(suits)?;
        Some(idle.remove(index))
    }

    fn put(&self, buffer: Buffer) {
        if buffer.size() > LARGEST_KEPT {
            self.dropped.fetch_add(1, Ordering::Relaxed);
            return;
        }
        let mut idle = self.idle();
        idle.push(buffer);
        let largest = idle.iter().map(Buffer::size).max().unwrap_or(0);
        let most_bytes = MOST_IDLE_BYTES.max(BUFFERS_FOR_PICTURES * largest);
        while idle.iter().map(Buffer::size).sum::<u64>() > most_bytes {
            idle.remove(0);
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// How many buffers it has let go of.
    pub fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}

/// A buffer that goes back to the pool when this is dropped. It may hold anything at first.
///
/// Keep it until the last commands that use it have been submitted: the queue then puts its next user after them.
#[derive(Debug)]
pub struct Lease {
    buffer: Buffer,
    pool: Weak<Pool>,
    /// False while it is mapped, or not mapped, in a way that its next user would not expect.
    pub(super) is_reusable: bool,
}

impl Deref for Lease {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_reusable
            && let Some(pool) = self.pool.upgrade()
        {
            pool.put(self.buffer.clone());
        }
    }
}

impl Gpu {
    /// A buffer of at least `bytes`.
    pub fn lease(&self, purpose: Purpose, bytes: usize) -> Result<Lease> {
        let pool = &self.shared.pool;
        let limits = &self.shared.limits;
        let largest = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) as usize;
        let size = size_for(bytes).min(largest).max(bytes);
        let make = || self.buffer(purpose.label(), size, purpose.usage());
        let buffer = match pool.take(purpose, size) {
            Some(buffer) => buffer,
            None => {
                if size == SMALL && purpose != Purpose::Storage {
                    for _ in 1..BATCH {
                        pool.put(make()?);
                    }
                }
                make()?
            }
        };
        Ok(Lease { buffer, pool: Arc::downgrade(pool), is_reusable: true })
    }
}
