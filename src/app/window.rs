//! The winit loop: one window, and a frame only when something has changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{TextureId, ViewportCommand, ViewportId};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{UserAttentionType, Window, WindowId};

use super::action::MenuAction;
use super::explorer::{Explorer, Launch};
use super::screen::{Screen, Target, TextureLog};
use super::settings::SettingsFile;
use crate::engine::gpu::{self, GpuSource};
use crate::{Error, Result};

/// In thousandths of a hertz, for a display that does not say.
const USUAL_REFRESH_RATE: u32 = 60_000;
/// Wayland sends a hidden window no redraws. After this long, its saving and quitting go on without one.
const HIDDEN_FRAME: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_millis(20);
/// After the GPU is lost, another is tried this many times, and this far apart, before the window gives up.
const MOST_REOPENINGS: u32 = 10;
const REOPENING_INTERVAL: Duration = Duration::from_millis(500);

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<()> {
    // The message starts with a place in winit's source, which is of no use to anyone.
    let no_display = |error: winit::error::EventLoopError| {
        let message = error.to_string();
        let reason = message.rsplit(": ").next().unwrap_or_default();
        Error::Failure(format!("cannot open a window (commands such as `agarium run` need none): {reason}"))
    };
    let mut builder = EventLoop::<Instant>::with_user_event();
    // That menu's Quit ends the program unasked. Without it, Cmd+Q comes to the window as a key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // Linux has no need of the main thread, which a test does not run on.
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    let event_loop = builder.build().map_err(no_display)?;
    let mut shell = Shell {
        launch: Some(launch),
        proxy: event_loop.create_proxy(),
        open: None,
        next_frame: None,
        awaits_redraw_since: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut shell).map_err(no_display)?;
    shell.outcome
}

struct Shell {
    launch: Option<Launch>,
    /// Carries the time at which egui wants another frame.
    proxy: EventLoopProxy<Instant>,
    open: Option<OpenWindow>,
    next_frame: Option<Instant>,
    awaits_redraw_since: Option<Instant>,
    outcome: Result<()>,
}

struct OpenWindow {
    explorer: Explorer,
    input: egui_winit::State,
    /// `None` from when the GPU is lost until another is open.
    screen: Option<Screen>,
    textures: TextureLog,
    /// Devices that have been tried since a frame was last shown.
    reopenings: u32,
    next_reopening: Instant,
    source: GpuSource,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// Frames are paced by this timer, and not by waiting for the display.
    frame_time: Duration,
    earliest_frame: Instant,
}

fn frame_time(window: &Window) -> Duration {
    let rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(USUAL_REFRESH_RATE)
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, launch: Launch, proxy: EventLoopProxy<Instant>) -> Result<Self> {
        let size = |width, height| winit::dpi::LogicalSize::new(width, height);
        let [width, height] = SettingsFile::window_size(launch.home.as_deref());
        let attributes = Window::default_attributes()
            .with_title("Agarium")
            .with_inner_size(size(width, height))
            .with_min_inner_size(size(640, 400));
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "agarium", "agarium");
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| Error::system("open a window", error))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let source = launch.resources.gpu.clone();
        let screen = Screen::new(&instance, &window, |adapters| source.open_for_window(adapters))?;

        let context = egui::Context::default();
        context.set_request_repaint_callback(move |request| {
            if let Some(when) = Instant::now().checked_add(request.delay) {
                // This fails only once the window has closed.
                let _ = proxy.send_event(when);
            }
        });
        let most_side = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(most_side),
        );
        let mut explorer = Explorer::new(&context, launch)?;
        let parent = window.clone();
        explorer.make_file_dialogs_with(Box::new(move || rfd::AsyncFileDialog::new().set_parent(&*parent)));
        Ok(Self {
            explorer,
            input,
            screen: Some(screen),
            textures: TextureLog::default(),
            reopenings: 0,
            next_reopening: Instant::now(),
            source,
            instance,
            frame_time: frame_time(&window),
            window,
            earliest_frame: Instant::now(),
        })
    }

    /// Takes the input, and does all that a frame does. It draws too if the window `is_shown`.
    fn frame(&mut self, is_shown: bool) -> Result<()> {
        // A timer that wakes late must not slow the rate, nor a pause be made up for in a rush.
        self.earliest_frame = (self.earliest_frame + self.frame_time).max(Instant::now() + self.frame_time / 2);
        self.reopen_screen()?;
        // Waiting for the display comes first, so that the input and the picture are as late as they can be.
        let target = if is_shown { self.acquire() } else { Target::Hidden };
        let context = self.input.egui_ctx().clone();
        let output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.explorer.ui(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        for command in output.viewport_output.into_values().flat_map(|viewport| viewport.commands) {
            match command {
                ViewportCommand::Title(title) => self.window.set_title(&title),
                ViewportCommand::RequestPaste => self.explorer.paste(self.input.clipboard_text().unwrap_or_default()),
                _ => {}
            }
        }

        let mut textures = output.textures_delta;
        for (id, deltas) in std::mem::take(&mut textures.set) {
            for delta in deltas {
                self.set_texture(id, delta);
            }
        }
        let drawn = self.draw(target, output.shapes, output.pixels_per_point);
        for id in std::mem::take(&mut textures.free) {
            self.free_texture(id);
        }
        if let Err(error) = drawn {
            self.lose_screen(&error);
        }
        Ok(())
    }

    fn acquire(&mut self) -> Target {
        let Some(screen) = &mut self.screen else { return Target::Hidden };
        screen.acquire().unwrap_or_else(|error| {
            self.lose_screen(&error);
            Target::Hidden
        })
    }

    fn draw(&mut self, target: Target, shapes: Vec<ClippedShape>, pixels_per_point: f32) -> Result<()> {
        let context = self.input.egui_ctx();
        match (target, &mut self.screen) {
            (Target::Ready(target), Some(screen)) => {
                let meshes = context.tessellate(shapes, pixels_per_point);
                screen.present(target, &mut self.explorer, &meshes, pixels_per_point)?;
                self.reopenings = 0;
            }
            (Target::TryAgain, _) => context.request_repaint_after(RETRY),
            _ => {}
        }
        Ok(())
    }

    fn set_texture(&mut self, id: TextureId, delta: ImageDelta) {
        if let Some(screen) = &mut self.screen {
            screen.update_texture(id, &delta);
        }
        self.textures.add(id, delta);
    }

    fn free_texture(&mut self, id: TextureId) {
        if let Some(screen) = &mut self.screen {
            screen.free_texture(id);
        }
        self.textures.free(id);
    }

    fn lose_screen(&mut self, error: &Error) {
        if let Some(screen) = self.screen.take() {
            screen.close();
        }
        self.explorer.lose_gpu(error);
    }

    /// If the GPU has been lost, tries to open another. It fails when there is no more hope of that.
    fn reopen_screen(&mut self) -> Result<()> {
        if self.screen.is_some() {
            return Ok(());
        }
        self.input.egui_ctx().request_repaint_after(REOPENING_INTERVAL);
        if Instant::now() < self.next_reopening {
            return Ok(());
        }
        self.reopenings += 1;
        self.next_reopening = Instant::now() + REOPENING_INTERVAL;
        match Screen::new(&self.instance, &self.window, |adapters| self.source.open_another(&adapters)) {
            Ok(_) if self.reopenings > MOST_REOPENINGS => {
                return Err(Error::Failure("cannot draw: the GPU keeps failing".into()));
            }
            Err(error) if self.reopenings >= MOST_REOPENINGS => return Err(error),
            Ok(screen) => self.screen.insert(screen).restore_textures(&self.textures),
            Err(_) => {}
        }
        Ok(())
    }
}

impl Shell {
    fn schedule(&mut self, when: Instant) {
        self.next_frame = Some(self.next_frame.map_or(when, |next| next.min(when)));
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, is_shown: bool) {
        let Some(open) = &mut self.open else { return };
        self.awaits_redraw_since = None;
        if let Err(error) = open.frame(is_shown) {
            self.outcome = Err(Error::Failure(format!("{error}. {}", open.explorer.rescue())));
        }
        if self.outcome.is_err() || open.explorer.has_quit() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Instant> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        match OpenWindow::new(event_loop, launch, self.proxy.clone()) {
            Ok(open) => self.open = Some(open),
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
        if matches!(event, WindowEvent::Focused(_) | WindowEvent::ScaleFactorChanged { .. } | WindowEvent::Moved(_)) {
            open.frame_time = frame_time(&open.window);
        }
        match event {
            WindowEvent::RedrawRequested => return self.frame(event_loop, true),
            WindowEvent::CloseRequested => {
                open.explorer.perform(MenuAction::Quit);
                // A hidden window may now have a question for its user.
                if !open.explorer.is_quitting() && !open.window.has_focus() {
                    open.window.request_user_attention(Some(UserAttentionType::Informational));
                }
            }
            event if open.input.on_window_event(&open.window, &event).repaint => {}
            _ => return,
        }
        self.schedule(Instant::now());
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.awaits_redraw_since.is_some_and(|since| since.elapsed() >= HIDDEN_FRAME) {
            self.frame(event_loop, false);
        }
        let Some(open) = &self.open else { return };
        let mut due = self.next_frame.map(|next| next.max(open.earliest_frame));
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
            self.next_frame = None;
            self.awaits_redraw_since.get_or_insert_with(Instant::now);
        }
        let redraw_is_late = self.awaits_redraw_since.map(|since| since + HIDDEN_FRAME);
        let wake = [due, redraw_is_late].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the display does.
        let Some(mut open) = self.open.take() else { return };
        // The system may end the program unasked, as macOS does from the Dock or on logging out.
        if self.outcome.is_ok() && !open.explorer.has_quit() {
            open.explorer.rescue();
        }
        drop(open.explorer);
        if let Some(screen) = open.screen {
            screen.close();
        }
    }
}
