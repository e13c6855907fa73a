//! The window's parts, what one frame does with them, and which of them each action goes to.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Ui, ViewportCommand};

use super::action::{
    Action, Actions, AnalysisAction, DocumentAction, FileAction, LibraryAction, MenuAction, Next, Opening, Purpose,
    Question, Saving, StateChoice, ToolAction, ViewAction,
};
use super::dialogs::Dialogs;
use super::document::Document;
use super::files::{Files, NewFileDialog, file_name};
use super::identification::Identification;
use super::input::Input;
use super::panels::Panels;
use super::scene::Scene;
use super::services::Services;
use super::settings::SettingsFile;
use super::stamp::{Origin, PickedUp};
use super::tools::Tools;
use super::view::{Arrival, View};
use super::{overlay, panels, rulebook, style};
use crate::analysis::Limits;
use crate::engine::gpu::{Commands, Gpu};
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{self, PatternFile, RuleFolders};
use crate::render::{Camera, Follow, Picture, Renderer};
use crate::rule::Rule;
use crate::session::{Edit, Metadata, PATIENCE, Session, Status};
use crate::universe::{Point, Universe};

const LONGEST_TITLE: usize = 120;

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
    /// Where rule files are found and installed.
    pub rules: RuleFolders,
    /// Whether to try the system's file dialogs before a box to type a path in.
    pub system_dialogs: bool,
}

pub struct Explorer {
    // These two are dropped first. That cancels their jobs, which dropping `services` waits for.
    dialogs: Dialogs,
    panels: Panels,
    services: Services,
    view: View,
    tools: Tools,
    files: Files,
    settings_file: Option<SettingsFile>,
    /// A picture that has come, and has not been drawn yet.
    picture: Option<Picture>,
    title: String,
    /// Whether the text that has been asked of the clipboard is to be opened, and not pasted.
    opens_clipboard: bool,
    /// Whether the window has had to move to a device that is not the engines'.
    has_lost_gpu: bool,
}

impl Explorer {
    pub fn new(context: &Context, launch: Launch) -> Result<Self> {
        let Launch { file, path, engine, resources, running, follow, home, rules, system_dialogs } = launch;
        let metadata = Metadata::of(&file, path.clone());
        let document = Document::new(file.universe.clone(), metadata, engine, resources, context)?;
        let mut explorer = Self {
            dialogs: Dialogs::default(),
            panels: Panels::new(),
            services: Services::new(context, document, rules),
            view: View::new(&file.universe, follow.unwrap_or(Follow::for_opening(&file.universe))),
            tools: Tools::default(),
            files: Files::new(home.as_deref(), system_dialogs),
            settings_file: home.map(SettingsFile::new),
            picture: None,
            title: String::new(),
            opens_clipboard: false,
            has_lost_gpu: false,
        };
        explorer.load_settings();
        if let Some(Err(error)) = explorer.services.document.resources().gpu.opened().map(Gpu::check_can_step) {
            explorer.services.notices.say(format!("Running on the CPU. {error}"));
        }
        if let Some(autosave) = explorer.files.orphaned_work() {
            explorer.dialogs.ask(Question::Recover(autosave));
        }
        explorer.begin_with(&Opening { file, path, runs: running });
        Ok(explorer)
    }

    fn load_settings(&mut self) {
        match self.settings_file.as_mut().map(SettingsFile::load) {
            Some(Ok(settings)) => self.services.settings = settings,
            Some(Err(error)) => self.services.notices.complain(&error),
            None => {}
        }
        style::apply(&self.services.context, self.services.settings.look.theme);
        for folder in self.services.settings.folders.clone() {
            self.act(LibraryAction::AddFolder(folder));
        }
    }

    pub(super) fn make_file_dialogs_with(&mut self, new_dialog: NewFileDialog) {
        self.files.make_dialogs_with(new_dialog);
    }

    pub fn status(&self) -> &Status {
        self.services.status()
    }

    pub fn camera(&self) -> &Camera {
        self.view.camera()
    }

    pub fn session(&mut self) -> &mut Session {
        self.services.document.session()
    }

    /// Where the middle of a cell is in the window, in points.
    pub fn position_of(&self, cell: Point) -> egui::Pos2 {
        self.view.position_of(cell)
    }

    /// Whether all that was asked for has been done and shown.
    pub fn is_settled(&self) -> bool {
        let is_done = self.services.document.is_current() && self.status().seek.is_none();
        let is_shown = self.view.is_framed() && self.status().is_counted;
        is_done && is_shown && self.services.is_idle() && !self.files.is_writing(&self.services)
    }

    pub(super) fn is_quitting(&self) -> bool {
        self.files.is_quitting()
    }

    pub fn has_quit(&self) -> bool {
        self.files.has_quit(&self.services)
    }

    /// Writes unsaved work now, because the window cannot go on. Returns what to tell the user.
    pub fn rescue(&mut self) -> &'static str {
        self.files.rescue(&mut self.services)
    }

    fn scene(&self) -> Scene<'_> {
        Scene { services: &self.services, view: &self.view, tools: &self.tools }
    }

    /// Lays out one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.begin_frame(ui);
        let input = Input::take(ui.ctx(), self.dialogs.is_open());

        let mut actions = Actions::default();
        let scene = Scene { services: &self.services, view: &self.view, tools: &self.tools };
        let layout = self.panels.show(ui, &scene, &mut actions);
        self.act_on_all(actions);

        self.view.lay_out(layout.flat, layout.torus_3d, ui.pixels_per_point(), self.services.status());
        self.act_on_all(input.actions(ui, &self.view, layout.flat));
        let pointer = input.pointer(ui, &self.view, layout.flat);
        self.view.finish_moving(ui, pointer, self.services.status());

        let mut actions = Actions::default();
        let scene = Scene { services: &self.services, view: &self.view, tools: &self.tools };
        self.dialogs.show(&scene, &mut actions);
        self.act_on_all(actions);

        // The overlay is drawn last, so that it agrees with the picture of this frame's own input.
        if let Some(request) = self.view.next_request(&self.services.settings) {
            self.services.document.look(request);
        }
        self.hear_news(PATIENCE);
        let mut actions = Actions::default();
        overlay::show(ui, layout.flat, &self.scene(), &self.panels.marked_objects(self.status()));
        panels::notices::show(ui, layout.flat, &self.scene(), self.dialogs.is_open(), &mut actions);
        self.act_on_all(actions);
        self.end_frame();
    }

    fn begin_frame(&mut self, ui: &Ui) {
        let finished = self.services.take_finished();
        self.act_on_all(finished);
        self.panels.collect_results(&mut self.services.notices);
        self.services.notices.drop_faded();
        self.hear_news(Duration::ZERO);
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.act(FileAction::UsePath(Purpose::Open, path));
        }
    }

    fn hear_news(&mut self, patience: Duration) {
        let Services { document, notices, context, .. } = &mut self.services;
        let update = document.update(patience, notices);
        let status = document.status();
        let is_current = document.is_current();

        let arrival = self.view.arrive(&update.previous, status, is_current);
        if arrival != Arrival::SamePlace {
            self.tools.selection.clear();
            context.request_repaint();
        }
        if arrival == Arrival::Unexpected {
            notices.clear_warnings();
        }
        self.tools.catch_up(&self.view, status, is_current);
        if is_current {
            self.panels.identification.take_if(|identification| identification.is_stale(status));
        }
        if let Some(picture) = update.picture {
            self.view.catch_up_with(&picture, is_current);
            self.picture = Some(picture);
        }
    }

    fn end_frame(&mut self) {
        self.files.end_frame(&mut self.services);
        let has_quit = self.has_quit();
        let Services { context, settings, document, notices, .. } = &mut self.services;
        let title = title(document.status());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if has_quit {
            let size = context.content_rect().size() * context.zoom_factor();
            settings.window_size = [size.x as u32, size.y as u32];
        }
        let is_adjusting = context.input(|input| input.pointer.any_down());
        if !is_adjusting
            && let Some(file) = &mut self.settings_file
            && let Err(error) = file.save_if_changed(settings)
        {
            notices.complain(&error);
        }
    }

    fn act_on_all(&mut self, actions: Actions) {
        for action in actions {
            self.act(action);
        }
    }

    fn act(&mut self, action: impl Into<Action>) {
        let action = action.into();
        // Moving the pointer brings a frame of itself. Anything else may have changed what is already drawn.
        if !matches!(action, Action::Tool(ToolAction::MoveTo(_))) {
            self.services.context.request_repaint();
        }
        match action {
            Action::Menu(action) => self.perform(action),
            Action::Edit(edit) => self.edit(edit),
            Action::Document(action) => self.services.document.perform(action),
            Action::View(action) => self.view.perform(action),
            Action::Tool(action) => self.tools.perform(action, &mut self.view, &mut self.services),
            Action::File(action) => {
                if let Some(next_step) = self.files.perform(action, &mut self.services) {
                    self.act(next_step);
                }
            }
            Action::Library(action) => self.panels.library.perform(action, &mut self.services),
            Action::Rule(action) => self.panels.rules.perform(action, &mut self.services),
            Action::Analysis(action) => self.analyse(action),
            Action::ChangeSettings(settings) => {
                if settings.look.theme != self.services.settings.look.theme {
                    style::apply(&self.services.context, settings.look.theme);
                    self.panels.forget_pictures();
                }
                self.services.settings = settings;
            }

            Action::Paste(text) => self.paste(text),
            Action::Copy(text) => self.services.context.copy_text(text),
            Action::OnceWorkIsSafe(next) if self.services.document.has_unsaved_work() => {
                self.dialogs.ask(Question::SaveEdits(next))
            }
            Action::OnceWorkIsSafe(next) | Action::Proceed(next) => match next {
                Next::Quit => self.files.quit(),
                Next::Open(opening) => self.open(&opening),
            },
            Action::Resume(journal, autosave) => {
                self.files.adopt(autosave);
                self.make_way_for(&journal.start);
                self.services.document.resume(journal);
            }
            Action::Ask(question) => self.dialogs.ask(question),

            Action::Say(text) => self.services.notices.say(text),
            Action::Complain(error) => self.services.notices.complain(&error),
            Action::DismissNotice(text) => drop(self.services.notices.dismiss(&text)),
            Action::AcceptOffer(text) => {
                if let Some(offer) = self.services.notices.dismiss(&text).and_then(|toast| toast.offer) {
                    self.edit(offer.edit);
                }
            }
            Action::Nothing => {}
        }
    }

    /// Does what an item of a menu does, if that can be done now.
    pub fn perform(&mut self, action: MenuAction) {
        if !self.scene().can_perform(action) {
            return;
        }
        let step = self.services.settings.step.max(1);
        let speed = self.services.document.speed();
        match action {
            MenuAction::Ask(form) => {
                if form.pauses() {
                    self.act(DocumentAction::Pause);
                }
                self.dialogs.open(form, &Scene { services: &self.services, view: &self.view, tools: &self.tools });
            }
            MenuAction::Open => self.act(FileAction::ChoosePath(Purpose::Open)),
            MenuAction::Save => self.act(FileAction::Save(None)),
            MenuAction::SaveAs => self.act(FileAction::ChoosePath(Purpose::Save(Saving::default()))),
            MenuAction::Quit => self.act(Action::OnceWorkIsSafe(Next::Quit)),
            MenuAction::Paste | MenuAction::OpenClipboard => {
                self.opens_clipboard = action == MenuAction::OpenClipboard;
                self.services.context.send_viewport_cmd(ViewportCommand::RequestPaste);
            }

            MenuAction::Use(tool) => self.tools.choose(tool),
            MenuAction::StepState(by) => self.act(ToolAction::ChooseState(StateChoice::Step(by))),
            MenuAction::ToggleFamily(family) => self.edit(Edit::ToggleFamily(family)),
            MenuAction::SelectAll => self.tools.selection.select_all(&self.view, self.services.status()),
            MenuAction::OnSelection(action) => self.tools.work_on_selection(action, &self.view, &mut self.services),
            MenuAction::Turn(orientation) => self.tools.turn(orientation, &self.view, &mut self.services),
            MenuAction::Escape => {
                if !self.tools.escape(&mut self.services) {
                    self.act(AnalysisAction::CancelIdentify);
                    self.act(DocumentAction::Pause);
                }
            }

            MenuAction::Undo => self.act(DocumentAction::Undo),
            MenuAction::Redo => self.act(DocumentAction::Redo),
            MenuAction::RunOrPause => self.act(DocumentAction::RunOrPause),
            MenuAction::Generation => self.act(DocumentAction::Forward(1)),
            MenuAction::Step => self.act(DocumentAction::Forward(step)),
            MenuAction::GenerationBack => self.act(DocumentAction::Back(1)),
            MenuAction::StepBack => self.act(DocumentAction::Back(step)),
            MenuAction::Reset => self.act(DocumentAction::Reset),
            MenuAction::Faster => self.act(DocumentAction::SetSpeed(speed.faster())),
            MenuAction::Slower => self.act(DocumentAction::SetSpeed(speed.slower())),

            MenuAction::Fit => self.view.fit_everything(self.services.status()),
            MenuAction::Zoom(factor) => self.act(ViewAction::EaseZoom { about: self.view.middle(), factor }),
            MenuAction::Scroll { right, down } => self.view.scroll(right, down),
            MenuAction::Follow(follow) => self.view.toggle_follow(follow),
            MenuAction::Slice(count) => self.view.move_by_slices(count.into()),
            MenuAction::ToggleLibrary => self.services.settings.library = !self.services.settings.library,
            MenuAction::ToggleStates => self.services.settings.states = !self.services.settings.states,

            MenuAction::ExploreRules => self.panels.open_rules(&self.services),
            MenuAction::Identify => self.identify(Limits::default().time),
            MenuAction::Hunt => self.panels.open_hunt(self.services.status()),
        }
    }

    fn edit(&mut self, edit: Edit) {
        // A torus lies about the origin.
        if let Edit::MakeTorus { rect, .. } = edit {
            self.view.shift(-rect.centre());
        }
        self.tools.edit(edit, &self.view, &mut self.services);
    }

    fn analyse(&mut self, action: AnalysisAction) {
        let identification = self.panels.identification.as_mut();
        match action {
            AnalysisAction::Identify(time_limit) => self.identify(time_limit),
            AnalysisAction::CancelIdentify => {
                if let Some(identification) = identification {
                    identification.cancel();
                }
            }
            AnalysisAction::CloseIdentify => self.panels.identification = None,
            AnalysisAction::Visit(row) => {
                if let Some(finding) = identification.and_then(|identification| identification.finding.as_mut()) {
                    finding.visit(row, &mut self.view, &mut self.services);
                }
            }
            AnalysisAction::GoOnWith(universe) => {
                self.act(ViewAction::Follow(Follow::for_opening(&universe)));
                self.edit(Edit::Replace(universe));
                self.identify(Limits::default().time);
            }
            AnalysisAction::StartHunt(plan) => self.panels.hunt.start(*plan, &self.services),
            AnalysisAction::StopHunt => self.panels.hunt.hunting.stop(),
            AnalysisAction::CloseHunt => self.panels.hunt.close(),
            AnalysisAction::SearchForParent(query) => {
                let snapshot = self.services.document.snapshot();
                self.dialogs.await_parent(query.start(snapshot, &self.services.jobs));
            }
        }
    }

    fn identify(&mut self, time_limit: Duration) {
        let selection = self.tools.selection.rect();
        self.panels.identification = Some(Identification::start(selection, time_limit, &mut self.services));
    }

    /// Takes text from the clipboard.
    pub fn paste(&mut self, text: String) {
        let opens = std::mem::take(&mut self.opens_clipboard);
        let destination = self.services.destination();
        let folders = self.services.rule_folders.clone();
        self.services.later(move || {
            let in_the_clipboard = |error: Error| error.at("The clipboard");
            if rulebook::is_rule_text(&text) {
                let rule = Rule::from_rule_file(&text).map_err(in_the_clipboard)?;
                return Ok(rulebook::install(rule, &folders));
            }
            let draft = format::parse(&text).map_err(in_the_clipboard)?.with_rule_folders(&folders);
            if opens {
                return Ok(Action::open(draft.place()?, false));
            }
            let picked_up = PickedUp::new(draft, Origin::Clipboard, &destination)?;
            Ok(ToolAction::Hold(Box::new(picked_up)).into())
        });
    }

    fn open(&mut self, opening: &Opening) {
        let Opening { file, path, .. } = opening;
        self.make_way_for(&file.universe);
        self.services.document.open(file.universe.clone(), Metadata::of(file, path.clone()));
        self.begin_with(opening);
    }

    /// Drops all that speaks of the document that is going.
    fn make_way_for(&mut self, universe: &Universe) {
        self.view.expect(universe, self.services.status());
        self.tools.selection.clear();
        self.tools.hand.let_go();
        self.panels.identification = None;
        self.dialogs.close_with_document();
        self.services.notices.clear_warnings();
    }

    /// Remembers the file that a document came from, says what was dropped from it, and runs it if it should run.
    fn begin_with(&mut self, Opening { file, path, runs }: &Opening) {
        if let Some(path) = path {
            self.services.settings.remember(path);
        }
        let name = path.as_deref().map_or("it".into(), file_name);
        self.services.notices.warn_of_losses(&format!("Opened {name}"), &file.losses);
        self.services.document.set_running(*runs);
    }

    /// Draws the universe, under what [`Self::ui`] laid out. With no memory for that, it pauses the run and says so.
    pub fn draw(&mut self, renderer: &mut Renderer, commands: &mut Commands, target: &wgpu::TextureView) -> Result<()> {
        let updated = match self.picture.take() {
            Some(picture) if picture.is_on_host() || !self.has_lost_gpu => renderer.update(&picture, commands),
            _ => Ok(()),
        };
        // If the new picture did not fit, the last one is drawn again.
        let drawn = self.draw_views(renderer, commands, target);
        match updated.and(drawn) {
            Err(error) if error.kind() == ErrorKind::Memory => {
                if self.status().is_running {
                    self.services.document.set_running(false);
                }
                self.services.notices.complain(&error);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn draw_views(&self, renderer: &mut Renderer, commands: &mut Commands, target: &wgpu::TextureView) -> Result<()> {
        let look = &self.services.settings.look;
        renderer.draw(commands, target, self.view.corner(), self.view.camera(), look)?;
        if let Some(area) = self.view.area_3d() {
            renderer.draw_3d(commands, target, [area.corner, area.size], &self.view.viewpoint(), look)?;
        }
        Ok(())
    }

    /// Gives up the GPU that the window was drawing with. The universe moves to the CPU, and is drawn afresh.
    pub(super) fn lose_gpu(&mut self, error: &Error) {
        log::warn!("{error}");
        if let Some(gpu) = self.services.document.resources().gpu.opened() {
            gpu.give_up(&error.to_string());
        }
        self.has_lost_gpu = true;
        self.services.document.check_engine();
        self.view.request_afresh();
        let news = "The GPU stopped working. No work is lost, and the CPU steps from now on";
        self.act(Action::Complain(Error::Failure(news.into())));
    }
}

fn title(status: &Status) -> String {
    let name = match status.metadata.path() {
        Some(path) => file_name(path),
        None if status.metadata.notes.name.is_empty() => "Untitled".into(),
        None => status.metadata.notes.name.clone(),
    };
    let name: String = name.chars().filter(|c| !c.is_control()).take(LONGEST_TITLE).collect();
    let star = if status.is_unsaved { "*" } else { "" };
    format!("{star}{name} - Agarium")
}
