//! Dialogs. One is open at a time, and each either stays, closes, or closes and has something done.

mod benchmark;
mod forms;
mod game;
mod help;
mod new_universe;
mod parent;
pub(super) mod saving;
mod selftest;
pub(super) mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use egui::{Modal, ProgressBar, Ui};

pub use self::game::GameInProgress;
use self::widgets::{Reply, buttons, text_box};
use super::Explorer;
use super::dispatcher::Callback;
use super::documents::Exporting;
use super::notices::Severity;
use super::paths::Purpose;
use crate::render::export::Export;

/// Text wraps here. Fields may make a dialog wider.
const TEXT_WIDTH: f32 = 440.0;

/// The dialogs that a menu can open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    NewUniverse,
    NewImmigration,
    NewSolid,
    Game,
    Parent,
    Rule,
    GoTo,
    Notes,
    Export,
    RandomFill,
    Tile,
    Repeat,
    Torus,
    Agar,
    Wick,
    Motion,
    Memory,
    Benchmark,
    Selftest,
    Help,
}

/// Draws a form, whose fields it owns, and says whether the form stays open.
type Body = Box<dyn FnMut(&mut Explorer, &mut Ui) -> bool>;

pub enum Dialog {
    Form(&'static str, Body),
    /// With what to do once the work is saved or given up.
    Unsaved(Callback),
    Recover(PathBuf),
    Path(Purpose, String),
    Exporting(Arc<Exporting>),
}

impl Explorer {
    pub(super) fn ask(&mut self, form: Form) {
        let (title, body) = match form {
            Form::NewUniverse | Form::NewImmigration | Form::NewSolid => {
                ("New universe", new_universe::form(self, form))
            }
            Form::Game => ("Immigration", game::form(self)),
            Form::Parent => ("Find a parent", parent::form(self)),
            Form::Rule => ("Rule and grid", forms::rule(self)),
            Form::GoTo => ("Go to generation", forms::go_to()),
            Form::Notes => ("Name and comments", forms::notes(self)),
            Form::Export => ("Export", forms::export(self)),
            Form::RandomFill => ("Random fill", forms::random_fill()),
            Form::Tile => ("Tile over an area", forms::tile()),
            Form::Repeat => ("Repeat along a vector", forms::repeat(self)),
            Form::Torus => ("Make a torus", forms::lattice(super::selection::Operation::MakeTorus)),
            Form::Agar => ("Use as the endless agar", forms::lattice(super::selection::Operation::MakeAgar)),
            Form::Wick => ("Make an endless wick", forms::wick(self)),
            Form::Motion => ("Moving camera and strobe", forms::motion(self)),
            Form::Memory => ("Memory limit", forms::memory(self)),
            Form::Benchmark => ("Benchmark", benchmark::form(self)),
            Form::Selftest => ("Test this GPU", selftest::form(self)),
            Form::Help => ("Keys and mouse", Box::new(|_: &mut Self, ui: &mut Ui| help::show(ui)) as Body),
        };
        self.dialog = Some(Dialog::Form(title, body));
    }

    pub(super) fn show_dialog(&mut self) {
        let Some(dialog) = self.dialog.take() else { return };
        let title = match &dialog {
            Dialog::Form(title, _) => title,
            Dialog::Unsaved(_) => "Save your edits?",
            Dialog::Recover(_) => "Recover your work?",
            Dialog::Path(..) => "Which file?",
            Dialog::Exporting(_) => "Exporting",
        };
        let context = self.context.clone();
        let kept = Modal::new(egui::Id::unique(title))
            .frame(egui::Frame::popup(&context.global_style()).inner_margin(14))
            .show(&context, |ui| {
                ui.set_min_width(300.0);
                ui.set_max_width(TEXT_WIDTH);
                ui.heading(title);
                ui.add_space(6.0);
                // Errors are shown in the dialog, since over it they would hide its fields.
                self.list_notices(ui, |notice| notice.severity == Severity::Error);
                let room = context.content_rect().size() - egui::vec2(40.0, 16.0 + 2.0 * 14.0 + ui.min_rect().height());
                let area = egui::ScrollArea::both().max_width(room.x).max_height(room.y);
                area.min_scrolled_width(room.x)
                    .min_scrolled_height(room.y)
                    .show(ui, |ui| {
                        ui.set_max_width(TEXT_WIDTH);
                        self.dialog_body(ui, dialog)
                    })
                    .inner
            });
        // What a dialog has done may have opened the next.
        self.dialog = self.dialog.take().or(kept.inner);
    }

    fn dialog_body(&mut self, ui: &mut Ui, mut dialog: Dialog) -> Option<Dialog> {
        let reply = match &mut dialog {
            Dialog::Form(_, body) => return body(self, ui).then_some(dialog),
            Dialog::Unsaved(_) => {
                ui.label("This universe has edits that no file holds.");
                buttons(ui, Some("Save"), Some("Discard edits"), "Cancel")
            }
            Dialog::Recover(_) => {
                ui.label("Agarium stopped while there were unsaved edits.");
                buttons(ui, Some("Recover"), Some("Delete them"), "Not now")
            }
            Dialog::Path(purpose, text) => {
                text_box(ui, "Path", text, 460.0);
                let path = PathBuf::from(text.trim());
                let problem = match purpose {
                    Purpose::Save(_) => self.can_save_to(&path).err(),
                    Purpose::Export(_) => Export::extension(&path).err(),
                    Purpose::Open | Purpose::AddFolder => None,
                };
                problem.as_ref().inspect(|problem| widgets::problem(ui, problem));
                let replaces = matches!(purpose, Purpose::Save(_) | Purpose::Export(_)) && path.exists();
                // Enter alone never replaces a file.
                buttons(
                    ui,
                    Some(purpose.verb()).filter(|_| problem.is_none() && !replaces),
                    Some("Replace the file").filter(|_| problem.is_none() && replaces),
                    "Cancel",
                )
            }
            Dialog::Exporting(progress) => {
                ui.add(
                    ProgressBar::new(progress.done.load(Ordering::Relaxed) as f32 / progress.frames as f32)
                        .desired_width(300.0),
                );
                buttons(ui, None, None, "Cancel")
            }
        };
        match (reply, dialog) {
            (Reply::None, dialog) => return Some(dialog),
            (Reply::Accept, Dialog::Unsaved(next)) => self.save(Some(next)),
            (Reply::Other, Dialog::Unsaved(next)) => next(self),
            (Reply::Accept, Dialog::Recover(work)) => self.recover(work),
            (Reply::Other, Dialog::Recover(work)) => Self::discard_recovered(&work),
            (Reply::Accept | Reply::Other, Dialog::Path(purpose, text)) => self.use_path(purpose, text.trim().into()),
            (_, Dialog::Exporting(progress)) => progress.is_cancelled.store(true, Ordering::Relaxed),
            _ => {}
        }
        ui.ctx().request_repaint();
        None
    }
}
