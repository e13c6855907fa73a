//! What all the window's parts make use of.

use super::action::{Action, Actions};
use super::document::Document;
use super::jobs::{Control, Job, Jobs};
use super::notices::Notices;
use super::settings::Settings;
use super::stamp::Destination;
use crate::Result;
use crate::format::RuleFolders;
use crate::session::Status;

/// A job whose result is the next action.
struct Pending {
    job: Job<Result<Action>>,
    is_write: bool,
}

pub struct Services {
    pub context: egui::Context,
    pub document: Document,
    pub notices: Notices,
    pub settings: Settings,
    pub rule_folders: RuleFolders,
    pub jobs: Jobs,
    pending: Vec<Pending>,
}

impl Services {
    pub fn new(context: &egui::Context, document: Document, rule_folders: RuleFolders) -> Self {
        Self {
            context: context.clone(),
            document,
            notices: Notices::default(),
            settings: Settings::default(),
            rule_folders,
            jobs: Jobs::new(context),
            pending: Vec::new(),
        }
    }

    pub fn status(&self) -> &Status {
        self.document.status()
    }

    /// What a pattern that is picked up now is for.
    pub fn destination(&self) -> Destination {
        let rule = self.status().shape.rule.clone();
        Destination { rule, theme: self.settings.look.theme, context: self.context.clone() }
    }

    /// Does `work` on another thread. The action that it gives is performed in a later frame, or its error shown.
    pub fn later(&mut self, work: impl FnOnce() -> Result<Action> + Send + 'static) {
        let job = self.jobs.spawn(|_| work());
        self.pending.push(Pending { job, is_write: false });
    }

    /// As [`Self::later`], for work that quitting must wait for.
    pub fn write_later(&mut self, work: impl FnOnce(&Control) -> Result<Action> + Send + 'static) -> Control {
        let job = self.jobs.spawn(work);
        let control = job.control.clone();
        self.pending.push(Pending { job, is_write: true });
        control
    }

    pub fn is_writing(&self) -> bool {
        self.pending.iter().any(|pending| pending.is_write)
    }

    pub fn is_idle(&self) -> bool {
        self.jobs.are_done() && self.pending.is_empty()
    }

    /// The actions of the jobs that have finished.
    pub fn take_finished(&mut self) -> Actions {
        let mut actions = Actions::default();
        for finished in self.pending.extract_if(.., |pending| pending.job.control.is_finished()) {
            if let Some(result) = finished.job.poll() {
                actions.push(result.unwrap_or_else(Action::Complain));
            }
        }
        actions
    }
}
