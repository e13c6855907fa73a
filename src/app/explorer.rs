//! The window's state, and what one frame does with it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use egui::{Context, Ui, ViewportCommand};

use super::canvas::{Drag, Stamp, Tool};
use super::dialogs::{Dialog, GameInProgress};
use super::dispatcher::{Callback, Dispatcher};
use super::framing::{Awaited, Subject};
use super::identifying::Identifying;
use super::notices::Toast;
use super::panels::{self, Browser, Hunting};
use super::paths::file_name;
use super::recovery::Recovery;
use super::settings::Settings;
use super::{actions, style};
use crate::engine::gpu::{Commands, Gpu};
use crate::engine::{EngineKind, Raster, Resources, Task};
use crate::error::{Error, Result};
use crate::format::PatternFile;
use crate::render::{Camera, Follow, Picture, Pixel, Renderer, Viewpoint};
use crate::rule::{Neighbourhood, Rule};
use crate::session::editing::PasteMode;
use crate::session::{Command, Metadata, Notice, PATIENCE, Session, Speed, Status, View};
use crate::universe::{Pattern, Point, Rect};

/// What the window opens with.
#[derive(Default)]
pub struct Launch {
    pub file: PatternFile,
    pub path: Option<PathBuf>,
    pub engine: EngineKind,
    pub resources: Resources,
    pub running: bool,
    /// By default, only a fuse is followed.
    pub follow: Option<Follow>,
    /// The folder for settings and autosaves. With none, nothing is remembered.
    pub home: Option<PathBuf>,
    /// Whether to try the system's file dialogs before a box to type a path in.
    pub system_dialogs: bool,
}

pub struct Explorer {
    pub(super) context: Context,
    pub(super) session: Session,
    pub(super) resources: Resources,
    pub(super) dispatcher: Dispatcher,
    inbox: Receiver<Callback>,
    pub(super) status: Status,
    /// Whether `status` takes in every command that was sent.
    pub(super) is_current: bool,
    picture: Option<Picture>,

    pub(super) camera: Camera,
    /// The view's top-left pixel in the window.
    pub(super) corner: [f32; 2],
    pub(super) to_frame: Option<Subject>,
    pub(super) awaited: Option<Awaited>,
    pub(super) follow: Follow,
    sent_view: Option<View>,
    /// The logarithm of the zoom that is still to be eased in, and the pixel that it is about.
    pub(super) zooming: (f64, [f64; 2]),

    /// The cell under the pointer.
    pub(super) cursor: Option<Point>,
    pub(super) tool: Tool,
    pub(super) brush: i64,
    /// Whether painting gives Immigration's second colour.
    pub(super) paints_second: bool,
    pub(super) viewpoint: Viewpoint,
    /// The corner and the size of the 3D view, if there is one.
    pub(super) solid_view: Option<[Pixel; 2]>,
    pub(super) paste_mode: PasteMode,
    pub(super) drag: Option<Drag>,
    pub(super) stamp: Option<Stamp>,
    /// The rule that an empty universe takes when the stamp is put down.
    pub(super) rule_to_take: Option<Rule>,
    pub(super) selection: Option<Rect>,
    /// What Select all last selected. While that is the selection, it stands for an endless background too.
    pub(super) whole_selection: Option<Rect>,
    /// Painted cells that the picture does not show yet.
    pub(super) wet_paint: Vec<(Pattern, bool)>,
    /// Whether the text that has been asked of the clipboard is to be opened, and not pasted.
    pub(super) opens_clipboard: bool,

    pub(super) speed: Speed,
    pub(super) strobe: Option<u32>,
    pub(super) dialog: Option<Dialog>,
    /// Work on the GPU that a dialog began. It stops soon after the dialog goes, and the program must wait for that.
    background: Vec<Task<()>>,
    pub(super) notices: Vec<Toast>,
    pub(super) browser: Browser,
    pub(super) identifying: Option<Identifying>,
    pub(super) hunting: Hunting,
    pub(super) game: Option<GameInProgress>,
    pub(super) minimap: Option<(Arc<Raster>, egui::TextureHandle)>,
    pub(super) has_system_dialogs: bool,
    /// Makes one that belongs to the window, if there is one.
    pub(super) new_file_dialog: Box<dyn Fn() -> rfd::AsyncFileDialog>,
    /// Whether the window has had to move to a device that is not the engines'.
    has_lost_gpu: bool,
    pub(super) settings: Settings,
    /// Where settings go, and what was last written there.
    stored: Option<(PathBuf, Settings)>,
    pub(super) recovery: Option<Recovery>,
    title: String,
    /// Files that are being written. Quitting waits for them.
    pub(super) writes: usize,
    pub(super) is_quitting: bool,
    /// Whether Compare took the engine off auto, and should put it back.
    pub(super) restores_auto: bool,
}

impl Explorer {
    pub fn new(context: &Context, launch: Launch) -> Result<Self> {
        let Launch { file, path, engine, resources, running, follow, home, system_dialogs } = launch;
        let (waker, (dispatcher, inbox)) = (context.clone(), Dispatcher::new(context));
        let metadata = Metadata::of(&file, path.clone());
        let session = Session::start(file.universe.clone(), metadata, engine, resources.clone(), move || {
            waker.request_repaint()
        })?;
        let loaded = home.as_deref().map(Settings::load).transpose();
        let settings = loaded.clone().ok().flatten().unwrap_or_default();
        let recovery = home.as_deref().map(Recovery::new);
        let mut explorer = Self {
            context: context.clone(),
            status: session.news(Duration::ZERO).status,
            session,
            resources,
            dispatcher,
            inbox,
            is_current: true,
            picture: None,
            camera: Camera::new([1.0; 2]),
            corner: [0.0; 2],
            to_frame: Some(Subject::Opening(Box::new(file.universe.clone()))),
            awaited: None,
            follow: Follow::Nothing,
            sent_view: None,
            zooming: (0.0, [0.0; 2]),
            cursor: None,
            tool: Tool::Draw,
            brush: 1,
            paints_second: false,
            viewpoint: Viewpoint::default(),
            solid_view: None,
            paste_mode: PasteMode::default(),
            drag: None,
            stamp: None,
            rule_to_take: None,
            selection: None,
            whole_selection: None,
            wet_paint: Vec::new(),
            opens_clipboard: false,
            speed: Speed::default(),
            strobe: None,
            dialog: recovery.as_ref().and_then(Recovery::orphan).map(Dialog::Recover),
            background: Vec::new(),
            notices: Vec::new(),
            browser: Browser::new(),
            identifying: None,
            hunting: Hunting::default(),
            game: None,
            minimap: None,
            has_system_dialogs: system_dialogs,
            new_file_dialog: Box::new(rfd::AsyncFileDialog::new),
            has_lost_gpu: false,
            stored: home.map(|home| (home, settings.clone())),
            settings,
            recovery,
            title: String::new(),
            writes: 0,
            is_quitting: false,
            restores_auto: false,
        };
        style::apply(context, explorer.settings.look.theme);
        loaded.err().inspect(|error| explorer.complain(error));
        if let Some(Err(error)) = explorer.resources.gpu.opened().map(Gpu::check_can_step) {
            explorer.say(format!("Running on the CPU. {error}"));
        }
        explorer.note_opening(&file, path.as_deref());
        explorer.settings.folders.clone().into_iter().for_each(|folder| explorer.add_folder(folder));
        explorer.follow = follow.unwrap_or(Follow::for_opening(&explorer.status.shape));
        explorer.send(Command::Run(running));
        Ok(explorer)
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Where the middle of a cell is in the window, in points.
    pub fn position_of(&self, cell: Point) -> egui::Pos2 {
        self.to_screen(self.camera.to_pixel(cell, [0.5; 2]))
    }

    /// Whether all that was asked for has been done and shown.
    pub fn is_settled(&self) -> bool {
        let is_shown = self.to_frame.is_none() && self.status.is_counted;
        self.is_current && is_shown && self.writes == 0 && self.status.seek.is_none() && self.dispatcher.is_idle()
    }

    pub fn has_quit(&self) -> bool {
        self.is_quitting && self.writes == 0
    }

    pub(super) fn send(&mut self, command: Command) {
        self.session.send(command);
        self.is_current = false;
    }

    pub(super) fn run_in_background(&mut self, work: impl FnOnce() + Send + 'static) {
        self.background.retain(|task| !task.is_done());
        self.background.push(Task::spawn(work));
    }

    /// Lays out one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        while let Ok(callback) = self.inbox.try_recv() {
            callback(self);
        }
        let was_busy = self.dialog.is_some() || egui::Popup::is_any_open(ui.ctx());
        self.hear_news(Duration::ZERO);
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open_path(path);
        }
        let events = actions::take_events(ui.ctx(), !was_busy && !ui.ctx().text_edit_focused());
        panels::show(self, ui);
        let view = ui.available_rect_before_wrap();
        self.operate_canvas(ui, view, events, was_busy);
        self.show_dialog();

        self.camera.hexagonal = self.status.shape.rule.neighbourhood() == Neighbourhood::Hexagonal;
        let wanted = View { camera: self.camera, follow: self.follow, minimap: self.settings.minimap };
        if self.sent_view.replace(wanted) != Some(wanted) {
            self.send(Command::Look(wanted));
        }
        self.hear_news(PATIENCE);
        self.paint_overlay(ui, view);
        self.end_frame();
    }

    fn hear_news(&mut self, patience: Duration) {
        let news = self.session.news(patience);
        for notice in news.notices {
            match notice {
                Notice::Remark(text) => self.say(text),
                Notice::Fault(error) => self.complain(&error),
            }
        }
        let before = std::mem::replace(&mut self.status, news.status);
        self.is_current = news.is_current;
        self.notice_change_of_place(&before);
        if self.is_current {
            self.drop_stale_identification();
            self.wet_paint.clear();
        }
        let Some(picture) = news.picture else { return };
        if let Some(view) =
            self.sent_view.as_mut().filter(|view| view.follow == self.follow && view.follow != Follow::Nothing)
        {
            let zoom = if self.follow == Follow::Everything && self.is_current {
                picture.camera.zoom
            } else {
                self.camera.zoom
            };
            self.camera =
                Camera { centre: picture.camera.centre, fraction: picture.camera.fraction, zoom, ..self.camera };
            view.camera = Camera {
                zoom: if self.follow == Follow::Everything { zoom } else { view.camera.zoom },
                size: view.camera.size,
                ..self.camera
            };
        }
        self.picture = Some(picture);
    }

    fn end_frame(&mut self) {
        let metadata = &self.status.metadata;
        let file = metadata.path().map(file_name);
        let name = file.unwrap_or_else(|| {
            if metadata.notes.name.is_empty() { "Untitled".into() } else { metadata.notes.name.clone() }
        });
        let name: String = name.chars().filter(|c| !c.is_control()).take(120).collect();
        let title = format!("{}{name} - Agarium", if self.status.is_unsaved { "*" } else { "" });
        if title != self.title {
            self.context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if self.has_quit() {
            let size = self.context.content_rect().size() * self.context.zoom_factor();
            self.settings.window_size = [size.x as u32, size.y as u32];
            self.recovery.take().iter_mut().for_each(Recovery::clear);
        } else if !self.is_quitting {
            self.autosave();
        }
        let is_adjusting = self.context.input(|input| input.pointer.any_down());
        if let Some((home, stored)) =
            self.stored.as_mut().filter(|(_, stored)| *stored != self.settings && !is_adjusting)
        {
            stored.clone_from(&self.settings);
            stored.save(home).err().inspect(|error| self.complain(error));
        }
    }

    /// Draws the universe, under what [`Self::ui`] laid out. With no memory for that, it pauses the run and says so.
    pub fn draw(&mut self, renderer: &mut Renderer, commands: &mut Commands, target: &wgpu::TextureView) -> Result<()> {
        let picture = self.picture.take().filter(|picture| !self.has_lost_gpu || picture.is_on_host());
        let updated = picture.map_or(Ok(()), |picture| renderer.update(&picture, commands));
        let look = &self.settings.look;
        let drawn =
            renderer.draw(commands, target, self.corner, &self.camera, look).and_then(|()| match self.solid_view {
                Some(place) => renderer.draw_solid(commands, target, place, &self.viewpoint, look),
                None => Ok(()),
            });
        match updated.and(drawn) {
            Err(error @ Error::Memory(_)) => {
                if self.status.is_running {
                    self.send(Command::Run(false));
                }
                self.complain(&error);
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Gives up the GPU that the window was drawing with. The universe moves to the CPU, and is drawn afresh.
    pub(super) fn lose_gpu(&mut self, error: &Error) {
        if let Some(gpu) = self.resources.gpu.opened() {
            gpu.give_up(&error.to_string());
        }
        self.has_lost_gpu = true;
        log::warn!("{error}");
        self.complain(&Error::Failure(
            "The GPU stopped working. No work is lost, and the CPU steps from now on".into(),
        ));
        // If the engine was on the GPU, this makes the session notice, and replay its timeline.
        self.send(Command::Inspect(Box::new(|engine| engine.finish())));
        self.sent_view = None;
        self.context.request_repaint();
    }
}
