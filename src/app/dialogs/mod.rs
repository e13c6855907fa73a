//! Dialogs. One is open at a time.

mod benchmark;
mod dialog;
mod forms;
mod game;
mod help;
mod new_universe;
mod parent;
mod questions;
mod selection;
mod selftest;

use egui::{Frame, Id, Modal, ScrollArea, Ui, vec2};

use self::benchmark::Benchmark;
use self::dialog::{Dialog, Flow};
use self::game::GameTable;
use self::new_universe::NewUniverse;
use self::parent::FindParent;
use self::selection::Lattice;
use self::selftest::Selftest;
use super::action::{Actions, Form, Question};
use super::jobs::Job;
use super::notices::Severity;
use super::panels::notices::show_toast;
use super::parent_search::Verdict;
use super::scene::Scene;
use crate::Result;

/// Text wraps here. Fields may make a dialog wider.
const TEXT_WIDTH: f32 = 440.0;
const MARGIN: i8 = 14;

enum Open {
    Plain(Box<dyn Dialog>),
    /// It is handed its search once that has been started.
    Parent(Box<FindParent>),
    Game,
}

#[derive(Default)]
pub struct Dialogs {
    open: Option<Open>,
    /// Closing its dialog leaves the game as it stands.
    game: GameTable,
}

fn plain(dialog: impl Dialog + 'static) -> Open {
    Open::Plain(Box::new(dialog))
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    fn current(&mut self) -> Option<&mut dyn Dialog> {
        Some(match self.open.as_mut()? {
            Open::Plain(dialog) => &mut **dialog,
            Open::Parent(dialog) => &mut **dialog,
            Open::Game => &mut self.game,
        })
    }

    pub fn open(&mut self, form: Form, scene: &Scene) {
        self.open = Some(match form {
            Form::NewUniverse => plain(NewUniverse::new(scene)),
            Form::NewImmigration => plain(NewUniverse::immigration(scene)),
            Form::NewTorus3d => plain(NewUniverse::torus_3d(scene)),
            Form::Game => Open::Game,
            Form::Parent => Open::Parent(Box::new(FindParent::new(scene))),
            Form::GoTo => plain(forms::GoTo::new()),
            Form::Notes => plain(forms::NameAndComments::new(scene)),
            Form::Export => plain(forms::ExportView::new(scene)),
            Form::Motion => plain(forms::Motion::new(scene)),
            Form::Memory => plain(forms::MemoryLimit::new(scene)),
            Form::RandomFill => plain(selection::RandomFill::new()),
            Form::Tile => plain(selection::Tile::new()),
            Form::Repeat => plain(selection::Repeat::new(scene)),
            Form::Torus => plain(selection::MakeLattice::new(Lattice::Torus)),
            Form::Agar => plain(selection::MakeLattice::new(Lattice::Agar)),
            Form::Wick => plain(selection::MakeWick::new(scene)),
            Form::Benchmark => plain(Benchmark::start(scene)),
            Form::Selftest => plain(Selftest::start(scene)),
            Form::Help => plain(help::Help),
        });
    }

    pub fn ask(&mut self, question: Question) {
        self.open = Some(match question {
            Question::SaveEdits(next) => plain(questions::SaveEdits(next)),
            Question::Recover(autosave) => plain(questions::Recover(autosave)),
            Question::Path { purpose, suggestion } => {
                plain(questions::WhichFile { purpose, text: suggestion.display().to_string() })
            }
            Question::WhichGeneration { start, shown, later_edit, next } => {
                plain(questions::WhichGeneration { start, shown, later_edit, next })
            }
            Question::ReplaceLossyFile(file, saving) => plain(questions::KeepOriginal { file, saving }),
            Question::Exporting { job, frames } => plain(questions::Exporting { job, frames }),
        });
    }

    pub fn await_parent(&mut self, search: Job<Result<Verdict>>) {
        if let Some(Open::Parent(dialog)) = &mut self.open {
            dialog.await_search(search);
        }
    }

    /// Call when another document is about to be shown.
    pub fn close_with_document(&mut self) {
        if self.current().is_some_and(|dialog| !dialog.outlives_document()) {
            self.open = None;
        }
    }

    pub fn show(&mut self, scene: &Scene, actions: &mut Actions) {
        let Some(dialog) = self.current() else { return };
        let context = &scene.services.context;
        let frame = Frame::popup(&context.global_style()).inner_margin(MARGIN);
        let modal = Modal::new(Id::unique(dialog.title())).frame(frame);
        if modal.show(context, |ui| contents(ui, dialog, scene, actions)).inner == Flow::Close {
            self.open = None;
            context.request_repaint();
        }
    }
}

fn contents(ui: &mut Ui, dialog: &mut dyn Dialog, scene: &Scene, actions: &mut Actions) -> Flow {
    ui.set_min_width(300.0);
    ui.set_max_width(TEXT_WIDTH);
    ui.heading(dialog.title());
    ui.add_space(6.0);
    // Errors are shown in the dialog, since over it they would hide its fields.
    for toast in scene.services.notices.iter().filter(|toast| toast.severity == Severity::Error) {
        show_toast(ui, toast, actions);
    }
    // In a small window, the rest scrolls.
    let taken = vec2(40.0, 16.0 + 2.0 * f32::from(MARGIN) + ui.min_rect().height());
    let room = ui.ctx().content_rect().size() - taken;
    let area =
        ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_width(room.x).min_scrolled_height(room.y);
    let scrolled = area.show(ui, |ui| {
        ui.set_max_width(TEXT_WIDTH);
        dialog.show(ui, scene, actions)
    });
    scrolled.inner
}
