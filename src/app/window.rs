//! The winit loop: one window, one surface, and a frame only when something has changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ViewportCommand, ViewportId};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::settings::Settings;
use super::{Action, Explorer, Launch};
use crate::engine::gpu::{self, Gpu};
use crate::render::Renderer;
use crate::{Error, Result};

/// Where there is no vertical sync to wait for, frames are still no closer than this.
const LEAST_FRAME: Duration = Duration::from_millis(6);

fn failure(what: &str, error: impl std::fmt::Display) -> Error {
    Error::Failure(format!("cannot {what}: {error}"))
}

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<()> {
    // The message starts with a place in winit's source, which is of no use to anyone.
    let no_display = |error: winit::error::EventLoopError| {
        failure(
            "open a window (commands such as `agarium run` need none)",
            error.to_string().rsplit(": ").next().unwrap_or_default(),
        )
    };
    let event_loop = EventLoop::<Instant>::with_user_event().build().map_err(no_display)?;
    let mut shell =
        Shell { launch: Some(launch), proxy: event_loop.create_proxy(), open: None, next_frame: None, outcome: Ok(()) };
    event_loop.run_app(&mut shell).map_err(no_display)?;
    shell.outcome
}

struct Shell {
    launch: Option<Launch>,
    /// Carries the time at which egui wants another frame.
    proxy: EventLoopProxy<Instant>,
    open: Option<OpenWindow>,
    next_frame: Option<Instant>,
    outcome: Result<()>,
}

struct OpenWindow {
    explorer: Explorer,
    renderer: Renderer,
    painter: egui_wgpu::Renderer,
    input: egui_winit::State,
    surface: wgpu::Surface<'static>,
    /// With a size of 0 when the surface has to be configured again.
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
    last_frame: Instant,
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, launch: Launch, proxy: EventLoopProxy<Instant>) -> Result<Self> {
        let size = |width, height| winit::dpi::LogicalSize::new(width, height);
        let [width, height] = Settings::window_size(launch.home.as_deref());
        let attributes = Window::default_attributes()
            .with_title("Agarium")
            .with_inner_size(size(width, height))
            .with_min_inner_size(size(640, 400));
        let window = Arc::new(event_loop.create_window(attributes).map_err(|error| failure("open a window", error))?);
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            event_loop.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone());
        let mut adapters = gpu::adapters(&instance);
        adapters.retain(|adapter| surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface)));
        let gpu = launch.resources.gpu.open_for_window(adapters)?;
        let surface = surface.map_err(|error| failure("draw in the window", error))?;

        let format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats);
        let format = format.map_err(|error| failure("draw in the window", error))?;
        let defaults =
            surface.get_default_config(&gpu.adapter, 0, 0).ok_or_else(|| failure("draw in the window", gpu.name()))?;
        let present_mode = wgpu::PresentMode::AutoVsync;
        let configuration =
            wgpu::SurfaceConfiguration { format, present_mode, desired_maximum_frame_latency: 1, ..defaults };

        let context = egui::Context::default();
        context.set_request_repaint_callback(move |request| {
            Instant::now().checked_add(request.delay).map(|when| proxy.send_event(when));
        });
        let most_side = gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(most_side),
        );
        Ok(Self {
            explorer: Explorer::new(&context, launch)?,
            renderer: Renderer::new(&gpu, format),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            input,
            surface,
            configuration,
            gpu,
            instance,
            window,
            last_frame: Instant::now(),
        })
    }

    /// The texture to draw this frame in, unless the window cannot be drawn just now.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let (size, most) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = [size.width.min(most), size.height.min(most)];
        if size.contains(&0) {
            return Ok(None);
        } else if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.gpu.exclusively(|| self.surface.configure(&self.gpu.device, &self.configuration));
        }
        self.gpu.check()?;
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => self.configuration.width = 0,
            CurrentSurfaceTexture::Lost => {
                self.surface = self
                    .instance
                    .create_surface(self.window.clone())
                    .map_err(|error| failure("draw in the window", error))?;
                self.configuration.width = 0;
            }
        }
        self.input.egui_ctx().request_repaint_after(Duration::from_millis(20));
        Ok(None)
    }

    fn frame(&mut self) -> Result<()> {
        self.last_frame = Instant::now();
        // Waiting for the display comes first, so that the input and the picture are as late as they can be.
        let target = self.acquire()?;
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.explorer.ui(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        for command in output.viewport_output.into_values().flat_map(|viewport| viewport.commands) {
            match command {
                ViewportCommand::Title(title) => self.window.set_title(&title),
                ViewportCommand::RequestPaste => self.explorer.paste(self.input.clipboard_text().unwrap_or_default()),
                _ => {}
            }
        }

        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in std::mem::take(&mut output.textures_delta.set) {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        if let Some(target) = target {
            let (view, mut encoder) = (target.texture.create_view(&Default::default()), self.gpu.encoder());
            self.explorer.draw(&mut self.renderer, &mut encoder, &view);
            let shapes = context.tessellate(output.shapes, output.pixels_per_point);
            let size_in_pixels = [self.configuration.width, self.configuration.height];
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            self.gpu.check()?;
            self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
            let pass = crate::render::begin_pass(&mut encoder, &view, None);
            self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
            self.gpu.submit(encoder)?;
            self.window.pre_present_notify();
            queue.present(target);
        }
        std::mem::take(&mut output.textures_delta.free).iter().for_each(|id| self.painter.free_texture(id));
        Ok(())
    }
}

impl Shell {
    fn schedule(&mut self, when: Instant) {
        self.next_frame = Some(self.next_frame.map_or(when, |next| next.min(when)));
    }
}

impl ApplicationHandler<Instant> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| OpenWindow::new(event_loop, launch, self.proxy.clone())).transpose() {
            Ok(open) => self.open = open.or(self.open.take()),
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, when: Instant) {
        self.schedule(when);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.frame() {
                    self.outcome = Err(Error::Failure(format!("{error}. {}", open.explorer.rescue())));
                }
                if self.outcome.is_err() || open.explorer.has_quit() {
                    event_loop.exit();
                }
                return;
            }
            WindowEvent::CloseRequested => open.explorer.perform(Action::Quit),
            event if open.input.on_window_event(&open.window, &event).repaint => {}
            _ => return,
        }
        self.schedule(Instant::now());
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &self.open else { return };
        event_loop.set_control_flow(match self.next_frame.map(|next| next.max(open.last_frame + LEAST_FRAME)) {
            Some(next) if next > Instant::now() => ControlFlow::WaitUntil(next),
            due => {
                due.inspect(|_| open.window.request_redraw());
                self.next_frame = None;
                ControlFlow::Wait
            }
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the display does.
        self.open = None;
    }
}
