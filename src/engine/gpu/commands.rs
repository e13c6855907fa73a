//! The commands of one submission, with what they carry to the GPU and back.

use std::sync::{Arc, mpsc};

use bytemuck::Pod;
use wgpu::{Buffer, CommandEncoder};

use super::{Gpu, Lease, Purpose, Ticket};
use crate::engine::Later;
use crate::error::{Cause, Error, GpuError, Result};

pub struct Commands {
    pub encoder: CommandEncoder,
    gpu: Gpu,
    /// Mapped buffers that uploads are written to, and how much of the last is used.
    staging: Vec<Lease>,
    staged_bytes: u64,
    /// Buffers that must not be lent again before these commands are submitted.
    kept: Vec<Arc<Lease>>,
}

/// Bytes on their way to the host.
pub struct Readback {
    gpu: Gpu,
    buffer: Lease,
    bytes: usize,
    pub(super) ticket: Ticket,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

fn unmappable(cause: impl Into<Cause>) -> Error {
    GpuError::Unmappable { source: cause.into() }.into()
}

impl Gpu {
    pub fn commands(&self) -> Commands {
        let encoder = self.device.create_command_encoder(&Default::default());
        Commands { encoder, gpu: self.clone(), staging: Vec::new(), staged_bytes: 0, kept: Vec::new() }
    }

    /// Makes `finish` something that any thread may do, which on OpenGL means doing it now.
    pub(crate) fn later<T: Send + 'static>(
        &self,
        finish: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Later<T>> {
        if self.serves_threads() { Ok(Later::pending(finish)) } else { finish().map(Later::Ready) }
    }
}

impl Commands {
    /// Writes `items` to the start of `target`, in order with the other commands.
    ///
    /// `Queue::write_buffer` would make a new buffer for each call, and lose the device if there were no room for it.
    pub fn upload<T: Pod>(&mut self, target: &Buffer, items: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let length = bytes.len() as u64;
        if length == 0 {
            return Ok(());
        }
        let has_room = self.staging.last().is_some_and(|staging| self.staged_bytes + length <= staging.size());
        if !has_room {
            self.staging.push(self.gpu.lease(Purpose::Upload, bytes.len())?);
            self.staged_bytes = 0;
        }
        let staging = self.staging.last().expect("there is one with room");
        let start = self.staged_bytes;
        staging.get_mapped_range_mut(start..start + length).map_err(unmappable)?.copy_from_slice(bytes);
        self.encoder.copy_buffer_to_buffer(staging, start, target, 0, length);
        self.staged_bytes += length.next_multiple_of(wgpu::MAP_ALIGNMENT);
        Ok(())
    }

    /// A storage buffer that starts with `items`.
    pub fn storage_of<T: Pod>(&mut self, items: &[T]) -> Result<Arc<Lease>> {
        let lease = Arc::new(self.gpu.lease(Purpose::Storage, size_of_val(items))?);
        self.upload(&lease, items)?;
        self.keep(&lease);
        Ok(lease)
    }

    /// Keeps a buffer from being lent to anyone else before these commands are submitted.
    pub fn keep(&mut self, lease: &Arc<Lease>) {
        self.kept.push(lease.clone());
    }

    pub fn submit(self) -> Result<Ticket> {
        // Each staging buffer is mapped again once the GPU has read it, and only then goes back to the pool.
        for mut staging in self.staging {
            let buffer = staging.clone();
            buffer.unmap();
            staging.is_reusable = false;
            self.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                staging.is_reusable = mapped.is_ok();
                drop(staging);
            });
        }
        self.gpu.submit(self.encoder)
    }

    /// Submits, and starts to bring the first `bytes` of `source` back through `buffer`, as they then stand.
    pub(super) fn submit_and_read(mut self, source: &Buffer, bytes: usize, mut buffer: Lease) -> Result<Readback> {
        let (sender, mapped) = mpsc::channel();
        buffer.is_reusable = false;
        self.encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, bytes as u64);
        self.encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            // Nobody listens if the readback has been dropped.
            let _ = sender.send(result);
        });
        let gpu = self.gpu.clone();
        let ticket = self.submit()?;
        Ok(Readback { gpu, buffer, bytes, ticket, mapped })
    }

    /// Submits, and waits for the first `count` items of `source`.
    pub fn read<T: Pod>(self, source: &Buffer, count: usize) -> Result<Vec<T>> {
        let bytes = count * size_of::<T>();
        let buffer = self.gpu.lease(Purpose::Readback, bytes)?;
        self.submit_and_read(source, bytes, buffer)?.finish()
    }
}

impl Readback {
    /// Waits for the bytes, and for no later work.
    pub fn finish<T: Pod>(mut self) -> Result<Vec<T>> {
        self.gpu.wait(&self.ticket)?;
        let mapping = self.mapped.recv();
        self.gpu.check()?;
        mapping.map_err(unmappable)?.map_err(unmappable)?;
        let mapped = self.buffer.get_mapped_range(..).map_err(unmappable)?;
        let items = bytemuck::pod_collect_to_vec(&mapped[..self.bytes]);
        drop(mapped);
        self.buffer.unmap();
        self.buffer.is_reusable = true;
        Ok(items)
    }
}
