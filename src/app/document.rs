//! The window's side of the session. Every command is sent from this file.

use std::time::Duration;

use super::action::DocumentAction;
use super::notices::Notices;
use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::render::Picture;
use crate::session::{
    Answer, Clipping, Command, DocumentFile, Edit, Journal, Metadata, Notice, SavePlan, Session, Snapshot, Speed,
    Start, StartJournal, Status, View,
};
use crate::universe::{Cells, Rect, Universe};

pub struct Document {
    session: Session,
    resources: Resources,
    status: Status,
    /// Whether `status` takes in every command that was sent.
    is_current: bool,
    speed: Speed,
    fixed_step: Option<u64>,
    strobe: Option<u32>,
    /// Whether Compare took the engine off auto, and should put it back.
    restores_auto: bool,
}

/// What came with a fresh status.
pub struct Update {
    pub previous: Status,
    pub picture: Option<Picture>,
}

impl Document {
    pub fn new(
        universe: Universe,
        metadata: Metadata,
        engine: EngineKind,
        resources: Resources,
        context: &egui::Context,
    ) -> Result<Self> {
        let context = context.clone();
        let session = Session::start(universe, metadata, engine, resources.clone(), move || context.request_repaint())?;
        Ok(Self {
            status: session.news(Duration::ZERO).status,
            session,
            resources,
            is_current: true,
            speed: Speed::default(),
            fixed_step: None,
            strobe: None,
            restores_auto: false,
        })
    }

    pub fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn is_current(&self) -> bool {
        self.is_current
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    pub fn fixed_step(&self) -> Option<u64> {
        self.fixed_step
    }

    pub fn strobe(&self) -> Option<u32> {
        self.strobe
    }

    /// An edit that is still on its way counts.
    pub fn has_unsaved_work(&self) -> bool {
        self.session.has_unsaved_work()
    }

    /// Takes the session's news, after waiting at most `patience` for it to be current.
    pub fn update(&mut self, patience: Duration, notices: &mut Notices) -> Update {
        let news = self.session.news(patience);
        for notice in news.notices {
            match notice {
                Notice::Remark(text) => notices.say(text),
                Notice::Fault(error) => notices.complain(&error),
            }
        }
        self.is_current = news.is_current;
        Update { previous: std::mem::replace(&mut self.status, news.status), picture: news.picture }
    }

    fn send(&mut self, command: Command) {
        self.session.send(command);
        self.is_current = false;
    }

    pub fn perform(&mut self, action: DocumentAction) {
        match action {
            DocumentAction::RunOrPause => {
                let runs = !self.status.is_moving();
                self.set_running(runs);
                // A second press may come before the session has answered.
                self.status.is_running = runs;
            }
            DocumentAction::Pause => self.set_running(false),
            DocumentAction::Forward(generations) => self.send(Command::Forward(generations)),
            DocumentAction::Back(generations) => self.send(Command::Back(generations)),
            DocumentAction::GoTo(generation) => self.send(Command::GoTo(generation)),
            DocumentAction::Reset => self.send(Command::Reset),
            DocumentAction::Undo => self.send(Command::Undo),
            DocumentAction::Redo => self.send(Command::Redo),
            DocumentAction::SetSpeed(speed) => {
                self.speed = speed;
                self.send(Command::SetSpeed(speed));
            }
            DocumentAction::SetFixedStep(step) => {
                self.fixed_step = step;
                self.send(Command::SetFixedStep(step));
            }
            DocumentAction::SetStrobe(strobe) => {
                self.strobe = strobe;
                self.send(Command::SetStrobe(strobe));
            }
            DocumentAction::SetNotes(notes) => self.send(Command::SetNotes(notes)),
            DocumentAction::SetEngine(kind) => self.send(Command::SetEngine(kind)),
            DocumentAction::SetMemoryLimit(bytes) => {
                self.resources.memory_limit = bytes;
                self.send(Command::SetMemoryLimit(bytes));
            }
            DocumentAction::Compare(against) => self.send(Command::Compare(against)),
            DocumentAction::ToggleCompare if self.status.comparison.is_some() => self.stop_comparing(),
            DocumentAction::ToggleCompare => self.start_comparing(),
            DocumentAction::PlantFault(cell) => self.send(Command::PlantFault(cell)),
        }
    }

    fn start_comparing(&mut self) {
        self.restores_auto = self.status.chosen_engine == EngineKind::Auto;
        if self.restores_auto {
            self.send(Command::SetEngine(EngineKind::Gpu));
        }
        self.send(Command::Compare(Some(EngineKind::Reference)));
    }

    fn stop_comparing(&mut self) {
        if self.restores_auto && self.status.chosen_engine == EngineKind::Gpu {
            self.send(Command::SetEngine(EngineKind::Auto));
        }
        self.restores_auto = false;
        self.send(Command::Compare(None));
    }

    pub fn set_running(&mut self, runs: bool) {
        self.send(Command::Run(runs));
    }

    pub fn open(&mut self, universe: Universe, metadata: Metadata) {
        self.send(Command::Open(Box::new(universe), metadata));
    }

    pub fn resume(&mut self, journal: Box<Journal>) {
        self.send(Command::Resume(journal));
    }

    pub fn edit(&mut self, edit: Edit) {
        self.send(Command::Edit(edit));
    }

    /// Edits from here to [`Self::end_gesture`] are undone as one.
    pub fn begin_gesture(&mut self) {
        self.send(Command::BeginGesture);
    }

    pub fn end_gesture(&mut self) {
        self.send(Command::EndGesture);
    }

    pub fn look(&mut self, view: View) {
        self.send(Command::Look(view));
    }

    pub fn record_save(&mut self, document: u64, file: DocumentFile) {
        self.send(Command::Saved { document, file });
    }

    /// If the engine was on a GPU that has been lost, this makes the session notice, and replay its timeline.
    pub fn check_engine(&mut self) {
        self.send(Command::Inspect(Box::new(|engine| engine.finish())));
    }

    pub fn cut(&mut self, rect: Rect) -> Answer<String> {
        self.is_current = false;
        self.session.ask(|reply| Command::Cut(rect, reply))
    }

    pub fn copy(&mut self, clipping: Clipping) -> Answer<String> {
        self.session.ask(|reply| Command::Copy(clipping, reply))
    }

    pub fn read(&mut self, rect: Rect) -> Answer<Cells> {
        self.session.ask(|reply| Command::Read(rect, reply))
    }

    pub fn snapshot(&mut self) -> Answer<Snapshot> {
        self.session.ask(Command::Snapshot)
    }

    pub fn plan_save(&mut self) -> Answer<SavePlan> {
        self.session.ask(Command::PlanSave)
    }

    pub fn journal_to(&mut self, start: Start) -> Answer<StartJournal> {
        self.session.ask(|reply| Command::JournalToStart(start, reply))
    }

    pub fn journal(&mut self) -> Answer<Journal> {
        self.session.ask(Command::Journal)
    }
}
