//! An open GPU, whose faults come back as errors and never as panics.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, mpsc};

use bytemuck::Pod;
use foldhash::HashMap;

use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePipeline, SubmissionIndex};

use super::shaders::{self, Kernel};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    is_software: bool,
    /// Whether a window draws with it, from a thread of its own.
    pub(super) has_window: bool,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    fault: Arc<OnceLock<String>>,
    /// Held to submit, and held alone to keep every other thread from submitting.
    gate: RwLock<()>,
    layout: OnceLock<wgpu::BindGroupLayout>,
    pipelines: Mutex<HashMap<Kernel, ComputePipeline>>,
}

/// A buffer on its way to the host.
pub struct Readback {
    buffer: Buffer,
    pub(super) submission: SubmissionIndex,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Gpu {
    pub fn open(adapter: wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Failure(format!("cannot open the GPU {}: {error}", adapter.get_info().name)))?;
        let shared = Arc::new(Shared::default());
        let (on_error, on_loss) = (shared.fault.clone(), shared.fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |reason, detail| {
            drop(on_loss.set(format!("it was lost ({reason:?}) {detail}")))
        });
        Ok(Self {
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            has_window: false,
            adapter,
            device,
            queue,
            shared,
        })
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether this is a program on the CPU that stands in for a GPU.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// The same device, driven as a real GPU would be, so that tests can cover those paths anywhere.
    pub fn treated_as_hardware(self) -> Self {
        Self { is_software: false, ..self }
    }

    /// Fails if the step shader cannot run here.
    pub fn check_can_step(&self) -> Result<()> {
        // OpenGL serves one thread at a time, and wgpu panics if another has to wait for a second.
        if self.has_window && self.adapter.get_info().backend == wgpu::Backend::Gl {
            return Err(Error::Unsupported(
                "OpenGL cannot step while it draws the window; use the cpu engine, or install a Vulkan driver".into(),
            ));
        }
        let limits = self.device.limits();
        let needs = [
            (
                "threads in a workgroup",
                128,
                limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup),
            ),
            ("bytes of workgroup memory", 16 << 10, limits.max_compute_workgroup_storage_size),
            ("storage buffers", 3, limits.max_storage_buffers_per_shader_stage),
            ("storage textures", 1, limits.max_storage_textures_per_shader_stage),
        ];
        needs.into_iter().find(|(_, needed, actual)| actual < needed).map_or(Ok(()), |(what, needed, actual)| {
            Err(Error::Unsupported(format!(
                "{} offers {actual} {what}, and stepping needs {needed}; use the cpu engine",
                self.name()
            )))
        })
    }

    /// Fails if the device has been lost or has reported an error.
    pub fn check(&self) -> Result<()> {
        self.shared.fault.get().map_or(Ok(()), |fault| Err(Error::Failure(format!("the GPU failed: {}", fault.trim()))))
    }

    pub fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: CommandEncoder) -> Result<SubmissionIndex> {
        let commands = encoder.finish();
        self.check()?;
        let _shared = self.shared.gate.read().unwrap_or_else(PoisonError::into_inner);
        Ok(self.queue.submit([commands]))
    }

    /// Runs `work` while nothing is submitted. Configuring a surface fails if the queue is not idle.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.shared.gate.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Waits for one submission, or for all of them.
    pub fn wait(&self, submission_index: Option<SubmissionIndex>) -> Result<()> {
        self.check()?;
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        waited.map(drop).map_err(|error| Error::Failure(format!("the GPU failed: {error}")))
    }

    /// What `make` allocates, or `None` if there was no room for it.
    pub(crate) fn try_allocate<T>(&self, make: impl FnOnce() -> T) -> Option<T> {
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let full = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        let errors = [pollster::block_on(full.pop()), pollster::block_on(invalid.pop())];
        errors.iter().all(Option::is_none).then_some(made)
    }

    /// A zeroed buffer.
    pub fn buffer(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        // No binding may be smaller than one element of its array.
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.max(256) as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: Pod>(&self, items: &[T], usage: BufferUsages) -> Buffer {
        // Mapping at creation would panic if the device were lost.
        let buffer = self.buffer(size_of_val(items), usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Binds `resources` in order, from binding 0.
    pub fn bind_group<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Submits `encoder`, and starts to bring `source` back as it then stands.
    pub fn start_reading(&self, encoder: CommandEncoder, source: &Buffer) -> Result<Readback> {
        self.start_reading_bytes(encoder, source, source.size())
    }

    /// Submits `encoder`, and waits for the first `count` items of `source`.
    pub fn read<T: Pod>(&self, encoder: CommandEncoder, source: &Buffer, count: usize) -> Result<Vec<T>> {
        self.finish_reading(self.start_reading_bytes(encoder, source, (count * size_of::<T>()) as u64)?, count)
    }

    fn start_reading_bytes(&self, mut encoder: CommandEncoder, source: &Buffer, bytes: u64) -> Result<Readback> {
        let buffer = self.buffer(bytes as usize, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, bytes);
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        Ok(Readback { submission: self.submit(encoder)?, buffer, mapped })
    }

    /// The first `count` items of a readback. It waits for no later work.
    pub fn finish_reading<T: Pod>(&self, readback: Readback, count: usize) -> Result<Vec<T>> {
        self.wait(Some(readback.submission))?;
        let mapped =
            readback.mapped.recv().ok().and_then(Result::ok).and_then(|()| readback.buffer.get_mapped_range(..).ok());
        self.check()?;
        let bytes = mapped.ok_or_else(|| Error::Failure("the GPU failed: a result could not be read back".into()))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes[..count * size_of::<T>()]))
    }

    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// Compiles a shader with one entry point, whose layout is read from its source.
    pub fn compute_pipeline(&self, source: &str) -> ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.shader(source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub(super) fn layout(&self) -> &wgpu::BindGroupLayout {
        self.shared.layout.get_or_init(|| shaders::layout(&self.device))
    }

    /// Compiles a kernel the first time that it is asked for.
    pub(super) fn pipeline(&self, kernel: Kernel) -> ComputePipeline {
        let mut pipelines = self.shared.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        pipelines.entry(kernel).or_insert_with(|| kernel.compile(&self.device, self.layout())).clone()
    }
}
