//! An open GPU, whose faults come back as errors and never as panics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use wgpu::{Buffer, BufferUsages, CommandEncoder, SubmissionIndex};

use super::memory::Ledger;
use super::pipelines::Pipelines;
use super::pool::Pool;
use crate::engine::later::is_in_task;
use crate::error::{Error, GpuError, Result, Shortage};

/// A wait that may not block looks again at once for this long, which is about two epochs of a fuse,
const EAGER_POLLING: Duration = Duration::from_micros(500);
/// and after that at this interval.
const POLL_INTERVAL: Duration = Duration::from_micros(200);

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    is_software: bool,
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    /// The first thing that went wrong. Nothing is submitted after it.
    fault: Arc<OnceLock<GpuError>>,
    /// Whether frames are drawn with it, from a thread of their own.
    draws_frames: AtomicBool,
    /// Held to submit, and held alone to keep every other thread from submitting.
    gate: RwLock<()>,
    traffic: Mutex<Traffic>,
    /// The number of the latest submission that steps or rewrites cells.
    latest_step: AtomicU64,
    /// Allocations that will fail, for tests of running out of memory.
    refuses_allocations: AtomicBool,
    pub ledger: Arc<Ledger>,
    pub pool: Arc<Pool>,
    pub pipelines: Pipelines,
}

/// What the host has asked of a GPU since it was opened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Traffic {
    pub submissions: u64,
    pub waits: u64,
    /// Waits by a thread that steps, with no stepping queued behind what it waited for. The GPU runs dry in these.
    pub stalls: u64,
    /// New buffers and textures.
    pub allocations: u64,
    pub bind_groups: u64,
}

impl std::ops::Sub for Traffic {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            submissions: self.submissions - earlier.submissions,
            waits: self.waits - earlier.waits,
            stalls: self.stalls - earlier.stalls,
            allocations: self.allocations - earlier.allocations,
            bind_groups: self.bind_groups - earlier.bind_groups,
        }
    }
}

/// A submission, to wait for.
#[derive(Debug, Clone)]
pub struct Ticket {
    index: SubmissionIndex,
    number: u64,
    is_done: Arc<AtomicBool>,
}

impl Gpu {
    pub fn open(adapter: wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Self> {
        let info = adapter.get_info();
        // The default takes memory in blocks of up to 256 MiB, which the budget for cells would have to leave free.
        let memory_hints = wgpu::MemoryHints::MemoryUsage;
        let descriptor = wgpu::DeviceDescriptor { required_limits, memory_hints, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Open { name: info.name.clone(), source: error.into() })?;
        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| GpuError::Fault { source: error.into() });
        }));
        let on_loss = fault.clone();
        device.set_device_lost_callback(move |reason, detail| {
            let reason = format!("it was lost ({reason:?}) {detail}").trim().to_owned();
            on_loss.get_or_init(|| GpuError::Lost { reason });
        });
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        let shared = Arc::new(Shared {
            info,
            limits: device.limits(),
            fault,
            draws_frames: AtomicBool::new(false),
            gate: RwLock::default(),
            traffic: Mutex::default(),
            latest_step: AtomicU64::new(0),
            refuses_allocations: AtomicBool::new(false),
            ledger: Arc::default(),
            pool: Arc::default(),
            pipelines: Pipelines::default(),
        });
        Ok(Self { adapter, device, queue, is_software, shared })
    }

    pub fn name(&self) -> String {
        self.shared.info.name.clone()
    }

    /// The driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.shared.info.driver, self.shared.info.driver_info).trim().to_owned()
    }

    /// Whether this is a program on the CPU that stands in for a GPU.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// The same device, driven as a real GPU would be, so that tests can cover those paths anywhere.
    pub fn treated_as_hardware(self) -> Self {
        Self { is_software: false, ..self }
    }

    /// OpenGL serves one thread at a time, and wgpu panics if another has to wait for a second.
    pub fn serves_threads(&self) -> bool {
        self.shared.info.backend != wgpu::Backend::Gl
    }

    /// Says that another thread will draw frames with it from now on.
    pub fn share_with_frames(&self) {
        self.shared.draws_frames.store(true, Ordering::Relaxed);
    }

    fn draws_frames(&self) -> bool {
        self.shared.draws_frames.load(Ordering::Relaxed)
    }

    /// Fails if the step shader cannot run here.
    pub fn check_can_step(&self) -> Result<()> {
        if self.draws_frames() && !self.serves_threads() {
            return Err(Error::Unsupported(
                "OpenGL cannot step while it draws the window; use the cpu engine, or install a Vulkan driver".into(),
            ));
        }
        let limits = &self.shared.limits;
        let threads = limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup);
        self.require(128, "threads in a workgroup", threads)?;
        self.require(16 << 10, "bytes of workgroup memory", limits.max_compute_workgroup_storage_size)?;
        self.require(3, "storage buffers", limits.max_storage_buffers_per_shader_stage)?;
        self.require(1, "storage textures", limits.max_storage_textures_per_shader_stage)
    }

    pub(super) fn require(&self, needed: u32, what: &str, offered: u32) -> Result<()> {
        if offered >= needed {
            return Ok(());
        }
        let name = self.name();
        Err(Error::Unsupported(format!(
            "{name} offers {offered} {what}, and stepping needs {needed}; use the cpu engine"
        )))
    }

    /// Fails if the device has been lost or has reported an error.
    pub fn check(&self) -> Result<()> {
        match self.shared.fault.get() {
            Some(fault) => Err(fault.clone().into()),
            None => Ok(()),
        }
    }

    /// Runs `work`, and fails if the device is lost meanwhile. wgpu and egui panic at such a loss.
    pub fn surviving_loss<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        if outcome.is_err() {
            // Some losses are reported only once the queue has run out.
            let _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        }
        self.check()?;
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Stops all use of the device, for this reason unless it has failed already.
    pub fn give_up(&self, reason: &str) {
        self.shared.fault.get_or_init(|| GpuError::Lost { reason: reason.into() });
    }

    pub fn traffic(&self) -> Traffic {
        self.with_traffic(|traffic| *traffic)
    }

    fn with_traffic<T>(&self, update: impl FnOnce(&mut Traffic) -> T) -> T {
        update(&mut self.shared.traffic.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn submit(&self, encoder: CommandEncoder) -> Result<Ticket> {
        let is_done = Arc::new(AtomicBool::new(false));
        let flag = is_done.clone();
        encoder.on_submitted_work_done(move || flag.store(true, Ordering::Release));
        let commands = encoder.finish();
        self.check()?;
        let _submitting = self.shared.gate.read().unwrap_or_else(PoisonError::into_inner);
        let index = self.surviving_loss(|| self.queue.submit([commands]))?;
        let number = self.with_traffic(|traffic| {
            traffic.submissions += 1;
            traffic.submissions
        });
        Ok(Ticket { index, number, is_done })
    }

    /// Notes that a submission steps or rewrites cells, so that [`Traffic::stalls`] can be counted.
    pub(crate) fn note_step(&self, ticket: &Ticket) {
        self.shared.latest_step.fetch_max(ticket.number, Ordering::Relaxed);
    }

    /// Runs `work` while nothing is submitted. Configuring a surface fails if the queue is not idle.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.shared.gate.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        if let Err(error) = self.surviving_loss(|| self.device.poll(how))? {
            // A submission was refused. If the device was lost, this has wgpu say so first.
            let _ = self.surviving_loss(|| self.device.poll(wgpu::PollType::Poll))?;
            self.give_up(&error.to_string());
        }
        self.check()
    }

    /// As [`Self::check`], after asking the driver for news. It does not wait.
    pub fn check_afresh(&self) -> Result<()> {
        self.poll(wgpu::PollType::Poll)
    }

    pub fn is_done(&self, ticket: &Ticket) -> Result<bool> {
        // A wait with a timeout of 0 would say the same, but wgpu panics if two threads do that at once.
        if !ticket.is_done.load(Ordering::Acquire) {
            self.check_afresh()?;
        }
        Ok(ticket.is_done.load(Ordering::Acquire))
    }

    /// Waits for one submission, and for none that came after it.
    pub fn wait(&self, ticket: &Ticket) -> Result<()> {
        let is_stall = !is_in_task() && ticket.number >= self.shared.latest_step.load(Ordering::Relaxed);
        self.with_traffic(|traffic| {
            traffic.waits += 1;
            traffic.stalls += u64::from(is_stall);
        });
        if !self.draws_frames() {
            return self.poll(wgpu::PollType::Wait { submission_index: Some(ticket.index.clone()), timeout: None });
        }
        // A wait inside wgpu holds a lock that presenting a frame needs.
        let began = Instant::now();
        while !self.is_done(ticket)? {
            if began.elapsed() < EAGER_POLLING && !self.is_software && !is_in_task() {
                std::thread::yield_now();
            } else {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        self.check()
    }

    /// What `make` returns, or the first error that it causes. Such an error leaves the device fit for use.
    pub(super) fn catching<T>(&self, make: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let full = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        let errors = [full, invalid, internal].map(|scope| pollster::block_on(scope.pop()));
        match errors.into_iter().flatten().next() {
            Some(error) => Err(error),
            None => Ok(made),
        }
    }

    /// While this is on, every allocation fails as if the GPU were full. It is for tests.
    pub fn refuse_allocations(&self, refuses: bool) {
        self.shared.refuses_allocations.store(refuses, Ordering::Relaxed);
    }

    /// Every buffer and texture is made through this, so that running out is an [`Error::Memory`] and no fault.
    pub(super) fn allocate<T>(&self, label: &str, make: impl FnOnce() -> T) -> Result<T> {
        self.with_traffic(|traffic| traffic.allocations += 1);
        let made = self.catching(make);
        self.check()?;
        match made {
            Ok(made) if !self.shared.refuses_allocations.load(Ordering::Relaxed) => Ok(made),
            _ => Err(Shortage::GpuRefused { gpu: self.name(), purpose: label.into() }.into()),
        }
    }

    /// A zeroed buffer.
    pub fn buffer(&self, label: &str, bytes: usize, usage: BufferUsages) -> Result<Buffer> {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            // No binding may be smaller than one element of its array.
            size: bytes.max(256) as u64,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        };
        self.allocate(label, || self.device.create_buffer(&descriptor))
    }

    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Result<wgpu::TextureView> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        self.allocate(label, || self.device.create_texture(&descriptor).create_view(&Default::default()))
    }

    /// Binds `resources` in order, from binding 0.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.with_traffic(|traffic| traffic.bind_groups += 1);
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
