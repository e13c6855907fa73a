//! Everything of the window's that lives on a GPU. If the device is lost, all of it is made again on another.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use egui::TextureId;
use egui::epaint::{ClippedPrimitive, ImageDelta};
use foldhash::HashMap;
use wgpu::{Adapter, CurrentSurfaceTexture, PresentMode};
use winit::window::Window;

use super::explorer::Explorer;
use crate::engine::gpu::{self, Gpu};
use crate::render::{Renderer, begin_pass};
use crate::{Cause, Error, Result};

fn cannot_draw(cause: impl Into<Cause>) -> Error {
    Error::system("draw in the window", cause)
}

/// Gives up a frame whose device may be lost. Its surface cannot be closed until it is released, and on a lost device
/// wgpu releases one only if it is dropped during unwinding.
fn abandon(target: wgpu::SurfaceTexture) {
    let _ = catch_unwind(AssertUnwindSafe(move || {
        let _dropped_while_unwinding = target;
        resume_unwind(Box::new(()))
    }));
}

/// What egui has put in each of its textures. It says each thing only once.
#[derive(Default)]
pub struct TextureLog(HashMap<TextureId, Vec<ImageDelta>>);

impl TextureLog {
    pub fn add(&mut self, id: TextureId, delta: ImageDelta) {
        let deltas = self.0.entry(id).or_default();
        if delta.is_whole() {
            deltas.clear();
        }
        deltas.push(delta);
    }

    pub fn free(&mut self, id: TextureId) {
        self.0.remove(&id);
    }
}

pub enum Target {
    Ready(wgpu::SurfaceTexture),
    /// There will be an event when the window shows again.
    Hidden,
    TryAgain,
}

pub struct Screen {
    renderer: Renderer,
    painter: egui_wgpu::Renderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Some drivers call every surface suboptimal, and configuring one empties the queue, so once in a row is enough.
    was_suboptimal: bool,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl Screen {
    /// `open` picks one of the adapters that can draw to the window.
    pub fn new(
        instance: &wgpu::Instance,
        window: &Arc<Window>,
        open: impl FnOnce(Vec<Adapter>) -> Result<Gpu>,
    ) -> Result<Self> {
        let surface = instance.create_surface(window.clone());
        let mut adapters = gpu::adapters(instance);
        adapters.retain(|adapter| surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface)));
        let gpu = open(adapters)?;
        let surface = surface.map_err(cannot_draw)?;

        let capabilities = surface.get_capabilities(&gpu.adapter);
        let format = egui_wgpu::preferred_framebuffer_format(&capabilities.formats).map_err(cannot_draw)?;
        let defaults = surface
            .get_default_config(&gpu.adapter, 0, 0)
            .ok_or_else(|| Error::Failure(format!("cannot draw in the window with {}", gpu.name())))?;
        // With vertical sync, some drivers wait for the display while holding a lock that stepping needs.
        let has_mailbox = capabilities.present_modes.contains(&PresentMode::Mailbox);
        let configuration = wgpu::SurfaceConfiguration {
            format,
            present_mode: if has_mailbox { PresentMode::Mailbox } else { PresentMode::AutoVsync },
            // With a spare image there is always one to draw in, and the timer keeps frames from queueing.
            desired_maximum_frame_latency: 2,
            ..defaults
        };
        Ok(Self {
            renderer: Renderer::new(&gpu, format)?,
            painter: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            surface,
            configuration,
            is_configured: false,
            was_suboptimal: false,
            gpu,
            instance: instance.clone(),
            window: window.clone(),
        })
    }

    pub fn update_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, delta);
    }

    pub fn free_texture(&mut self, id: TextureId) {
        self.painter.free_texture(&id);
    }

    pub fn restore_textures(&mut self, log: &TextureLog) {
        for (&id, deltas) in &log.0 {
            for delta in deltas {
                self.update_texture(id, delta);
            }
        }
    }

    /// The texture to draw the next frame in.
    pub fn acquire(&mut self) -> Result<Target> {
        let size = self.window.inner_size();
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let width = size.width.min(most);
        let height = size.height.min(most);
        if width == 0 || height == 0 {
            return Ok(Target::Hidden);
        }
        self.gpu.check_afresh()?;
        if !self.is_configured || width != self.configuration.width || height != self.configuration.height {
            self.configuration.width = width;
            self.configuration.height = height;
            let configure = || self.surface.configure(&self.gpu.device, &self.configuration);
            self.gpu.surviving_loss(|| self.gpu.exclusively(configure))?;
            self.is_configured = true;
        }
        match self.gpu.surviving_loss(|| self.surface.get_current_texture())? {
            CurrentSurfaceTexture::Success(texture) => {
                self.was_suboptimal = false;
                return Ok(Target::Ready(texture));
            }
            CurrentSurfaceTexture::Suboptimal(texture) => {
                if !self.was_suboptimal {
                    self.is_configured = false;
                }
                self.was_suboptimal = true;
                return Ok(Target::Ready(texture));
            }
            CurrentSurfaceTexture::Occluded => return Ok(Target::Hidden),
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => self.is_configured = false,
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).map_err(cannot_draw)?;
                self.is_configured = false;
            }
        }
        Ok(Target::TryAgain)
    }

    /// Draws the universe and then egui's `shapes`, and shows them.
    pub fn present(
        &mut self,
        target: wgpu::SurfaceTexture,
        explorer: &mut Explorer,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        if let Err(error) = self.draw(&target.texture, explorer, shapes, pixels_per_point) {
            abandon(target);
            return Err(error);
        }
        self.window.pre_present_notify();
        self.gpu.surviving_loss(|| self.gpu.queue.present(target))
    }

    /// Lets go of the surface. If the device was lost just as a frame began or ended, wgpu panics at that.
    pub fn close(self) {
        let _ = catch_unwind(AssertUnwindSafe(|| {
            let Self { surface, gpu, .. } = self;
            // That waits for the device, which no other thread may be using meanwhile.
            gpu.exclusively(|| drop(surface));
        }));
    }

    fn draw(
        &mut self,
        target: &wgpu::Texture,
        explorer: &mut Explorer,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let view = target.create_view(&Default::default());
        let mut commands = self.gpu.commands();
        explorer.draw(&mut self.renderer, &mut commands, &view)?;
        let size_in_pixels = [self.configuration.width, self.configuration.height];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        self.gpu.check()?;
        self.gpu.surviving_loss(|| {
            self.painter.update_buffers(&self.gpu.device, &self.gpu.queue, &mut commands.encoder, shapes, &screen);
            let pass = begin_pass(&mut commands.encoder, &view, None);
            self.painter.render(&mut pass.forget_lifetime(), shapes, &screen);
        })?;
        commands.submit().map(drop)
    }
}
