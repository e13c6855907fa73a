//! Compiling kernels. A driver that cannot compile one gives an error, and the device stays fit for use.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use wgpu::{BindGroup, BindGroupLayout, BindingType, BufferBindingType, BufferUsages, ComputePipeline, ShaderModule};

use super::Gpu;
use super::atlas::FORMAT;
use super::shaders::Kernel;
use crate::error::{Error, Result, Shortage};
use crate::rule::Rule;

#[derive(Clone)]
pub struct TilePipeline {
    pub pipeline: ComputePipeline,
    /// Workgroups for each job.
    pub strips: u32,
    /// The entries of a rule tree, for a kernel that steps one.
    pub tree: Option<BindGroup>,
}

/// A shader that has been compiled, and how long that took.
#[derive(Debug, Clone)]
pub struct Compilation {
    pub name: String,
    pub time: Duration,
}

type Edit = Box<dyn Fn(String) -> String + Send + Sync>;

#[derive(Default)]
pub(super) struct Pipelines {
    layout: OnceLock<BindGroupLayout>,
    tree_layout: OnceLock<BindGroupLayout>,
    /// All the kernels of a rule tree share one copy of its entries.
    trees: Mutex<HashMap<Rule, BindGroup>>,
    /// Each is compiled outside the lock, so that a background compile holds up no step.
    compiled: Mutex<HashMap<Kernel, Arc<OnceLock<Result<TilePipeline>>>>>,
    slowest: Mutex<Option<Compilation>>,
    checks_steps: AtomicBool,
    edit: OnceLock<Edit>,
}

impl Gpu {
    /// Keeps wgpu's runtime checks in the step too. It is for tests, which run both ways.
    pub fn with_checked_steps(self) -> Self {
        self.shared.pipelines.checks_steps.store(true, Ordering::Relaxed);
        self
    }

    /// Changes the text of every shader before it is compiled, as a faulty driver might. It is for tests.
    pub fn with_shaders_edited(self, edit: impl Fn(String) -> String + Send + Sync + 'static) -> Self {
        self.shared.pipelines.edit.get_or_init(|| Box::new(edit));
        self.with_checked_steps()
    }

    pub fn slowest_compilation(&self) -> Option<Compilation> {
        self.shared.pipelines.slowest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Runs `compile`, which makes the pipeline that `name` describes.
    pub(crate) fn compiling<T>(&self, name: &str, compile: impl FnOnce() -> T) -> Result<T> {
        let began = Instant::now();
        let compiled = self.catching(compile);
        let time = began.elapsed();
        log::debug!("compiled {name} in {time:?}");
        let mut slowest = self.shared.pipelines.slowest.lock().unwrap_or_else(PoisonError::into_inner);
        if slowest.as_ref().is_none_or(|slowest| slowest.time < time) {
            *slowest = Some(Compilation { name: name.into(), time });
        }
        self.check()?;
        compiled.map_err(|error| match error {
            wgpu::Error::OutOfMemory { .. } => Shortage::GpuRefused { gpu: self.name(), purpose: name.into() }.into(),
            _ => {
                // wgpu gives a chain of causes, with the driver's own words last.
                let causes = error.to_string();
                let cause = causes.trim().lines().next_back().unwrap_or_default().trim();
                Error::Unsupported(format!("{} cannot compile {name} ({cause})", self.name()))
            }
        })
    }

    fn descriptor<'a>(&self, name: &'a str, source: String) -> wgpu::ShaderModuleDescriptor<'a> {
        let source = match self.shared.pipelines.edit.get() {
            Some(edit) => edit(source),
            None => source,
        };
        wgpu::ShaderModuleDescriptor { label: Some(name), source: wgpu::ShaderSource::Wgsl(source.into()) }
    }

    pub(crate) fn shader(&self, name: &str, source: String) -> ShaderModule {
        self.device.create_shader_module(self.descriptor(name, source))
    }

    fn step_shader(&self, name: &str, source: String) -> ShaderModule {
        if self.shared.pipelines.checks_steps.load(Ordering::Relaxed) {
            return self.shader(name, source);
        }
        // SAFETY: every loop of the step is bounded by its job, and every index is a thread's number or comes from the
        // job lists, which the tests also run with the checks on. They cost this loop's prototype 5% on an H100.
        #[expect(unsafe_code, reason = "a measured gain")]
        unsafe {
            self.device
                .create_shader_module_trusted(self.descriptor(name, source), wgpu::ShaderRuntimeChecks::unchecked())
        }
    }

    fn pipeline_of(&self, name: &str, module: &ShaderModule, layout: Option<&wgpu::PipelineLayout>) -> ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout,
            module,
            entry_point: None,
            // No kernel reads workgroup memory that it has not written.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }

    /// Compiles a shader with one entry point, whose layout is read from its source.
    pub fn compute_pipeline(&self, name: &str, source: String) -> Result<ComputePipeline> {
        self.compiling(name, || self.pipeline_of(name, &self.shader(name, source), None))
    }

    /// Compiles a tile kernel the first time that it is asked for.
    pub(crate) fn pipeline(&self, kernel: &Kernel) -> Result<TilePipeline> {
        let compiled = || self.shared.pipelines.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = compiled().entry(kernel.clone()).or_default().clone();
        let pipeline = cell.get_or_init(|| self.compile_tile_kernel(kernel)).clone();
        if matches!(pipeline, Err(Error::Memory(_))) {
            compiled().remove(kernel);
        }
        pipeline
    }

    fn compile_tile_kernel(&self, kernel: &Kernel) -> Result<TilePipeline> {
        let name = kernel.name();
        let source = kernel.source(self.most_pages());
        let tree = kernel.rule().map_or(Ok(None), |rule| self.tree_of(rule))?;
        let mut layouts = vec![Some(self.tile_layout())];
        if tree.is_some() {
            layouts.push(Some(self.tree_layout()));
        }
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &layouts, immediate_size: 0 };
        let pipeline = self.compiling(&name, || {
            let module = match kernel {
                Kernel::Step(..) => self.step_shader(&name, source),
                _ => self.shader(&name, source),
            };
            self.pipeline_of(&name, &module, Some(&self.device.create_pipeline_layout(&layout)))
        })?;
        Ok(TilePipeline { pipeline, strips: kernel.strips(), tree })
    }

    /// What `shaders/tree.wgsl` binds, if the rule is a tree.
    fn tree_of(&self, rule: &Rule) -> Result<Option<BindGroup>> {
        let Some(file) = rule.file() else { return Ok(None) };
        let mut trees = self.shared.pipelines.trees.lock().unwrap_or_else(PoisonError::into_inner);
        if !trees.contains_key(rule) {
            let entries = &file.lookup().entries[..];
            self.require(4, "storage buffers", self.shared.limits.max_storage_buffers_per_shader_stage)?;
            let buffer =
                self.buffer("a rule tree", size_of_val(entries), BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
            let mut commands = self.commands();
            commands.upload(&buffer, entries)?;
            commands.submit()?;
            trees.insert(rule.clone(), self.bind_group(self.tree_layout(), [buffer.as_entire_binding()]));
        }
        Ok(trees.get(rule).cloned())
    }

    fn tree_layout(&self) -> &BindGroupLayout {
        self.shared.pipelines.tree_layout.get_or_init(|| {
            let ty = BufferBindingType::Storage { read_only: true };
            let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            let entries =
                [wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        })
    }

    /// The one layout of all tile kernels, as in `shaders/tile.wgsl`.
    pub(super) fn tile_layout(&self) -> &BindGroupLayout {
        self.shared.pipelines.layout.get_or_init(|| {
            let view_dimension = wgpu::TextureViewDimension::D2Array;
            let buffer = |ty| BindingType::Buffer {
                ty,
                has_dynamic_offset: ty == BufferBindingType::Uniform,
                min_binding_size: None,
            };
            let read = BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            };
            let access = wgpu::StorageTextureAccess::WriteOnly;
            let own = [
                buffer(BufferBindingType::Storage { read_only: true }),
                buffer(BufferBindingType::Storage { read_only: true }),
                buffer(BufferBindingType::Uniform),
                buffer(BufferBindingType::Storage { read_only: false }),
                read,
                BindingType::StorageTexture { access, format: FORMAT, view_dimension },
            ];
            let other_pages = std::iter::repeat_n(read, self.most_pages() - 1);
            let visibility = wgpu::ShaderStages::COMPUTE;
            let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(own.into_iter().chain(other_pages)).map(entry).collect();
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        })
    }
}
