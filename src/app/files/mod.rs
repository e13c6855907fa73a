//! Opening, saving, exporting and recovering. All reading and writing happens on other threads.

mod paths;
mod recovery;
mod saving;

use std::path::{Path, PathBuf};

use self::paths::PathChooser;
pub use self::paths::{NewFileDialog, file_name};
use self::recovery::Recovery;
pub use self::saving::check_can_save_to;
use super::action::{Action, FileAction, LibraryAction, Next, Opening, Purpose, Question, Written};
use super::rulebook;
use super::services::Services;
use crate::Error;
use crate::engine::EngineKind;
use crate::format;
use crate::render::export::Export;

pub struct Files {
    chooser: PathChooser,
    /// `None` if there is no folder to keep autosaves in.
    recovery: Option<Recovery>,
    /// Whether the program ends once all is written.
    is_quitting: bool,
}

impl Files {
    pub fn new(home: Option<&Path>, has_system_dialogs: bool) -> Self {
        Self { chooser: PathChooser::new(has_system_dialogs), recovery: home.map(Recovery::new), is_quitting: false }
    }

    pub fn make_dialogs_with(&mut self, new_dialog: NewFileDialog) {
        self.chooser.new_dialog = new_dialog;
    }

    /// The latest work that a program left behind when it died.
    pub fn orphaned_work(&self) -> Option<PathBuf> {
        self.recovery.as_ref()?.orphan()
    }

    /// Takes over an autosave that has been recovered. It stays until this program has a copy of its own.
    pub fn adopt(&mut self, autosave: PathBuf) {
        if let Some(recovery) = &mut self.recovery {
            recovery.adopt(autosave);
        }
    }

    pub fn quit(&mut self) {
        self.is_quitting = true;
    }

    pub fn is_quitting(&self) -> bool {
        self.is_quitting
    }

    pub fn is_writing(&self, services: &Services) -> bool {
        services.is_writing() || self.recovery.as_ref().is_some_and(Recovery::is_writing)
    }

    pub fn has_quit(&self, services: &Services) -> bool {
        self.is_quitting && !self.is_writing(services)
    }

    /// Keeps the autosave in step with the document, and deletes it on quitting.
    pub fn end_frame(&mut self, services: &mut Services) {
        let Some(recovery) = &mut self.recovery else { return };
        recovery.collect(&mut services.notices);
        if !self.is_quitting {
            recovery.autosave(services);
        } else if !recovery.is_writing() && !services.is_writing() {
            recovery.clear();
        }
    }

    /// Writes unsaved work now, because the window cannot go on. Returns what to tell the user.
    pub fn rescue(&mut self, services: &mut Services) -> &'static str {
        let may_have_edits = services.status().is_unsaved || !services.document.is_current();
        match &mut self.recovery {
            Some(recovery) if may_have_edits => match recovery.write_now(&mut services.document) {
                Ok(()) => "Start Agarium again to recover your work",
                Err(_) => "Start Agarium again to recover the last autosave",
            },
            _ => "No edits were lost",
        }
    }

    /// Returns the next step, unless there is none or a job will give it.
    pub fn perform(&mut self, action: FileAction, services: &mut Services) -> Option<Action> {
        match action {
            FileAction::ChoosePath(purpose) => return self.chooser.choose(purpose, services),
            FileAction::TypePath(purpose) => {
                self.chooser.has_system_dialogs = false;
                return self.chooser.choose(purpose, services);
            }
            FileAction::UsePath(Purpose::Open, path) if !path.is_dir() => open(path, services),
            FileAction::UsePath(Purpose::Open | Purpose::AddFolder, folder) => {
                return Some(LibraryAction::AddFolder(folder).into());
            }
            FileAction::UsePath(Purpose::Save(saving), path) => saving::save_to(path, saving, services),
            FileAction::UsePath(Purpose::Export(export), path) => {
                return Some(start_export(Export { path, ..export }, services).into());
            }
            FileAction::Save(next) => saving::ask_for_plan(next, services),
            FileAction::FollowPlan(plan, next) => return Some(saving::first_step(plan, next, services.status())),
            FileAction::SaveStart(start, next) => return Some(saving::save_start(start, next, services.status())),
            FileAction::Saved(Ok(written), next) => return self.saved(written, next, services),
            FileAction::Exported(Ok(path)) => services.notices.say(format!("Exported {}", path.display())),
            FileAction::Exported(Err(error)) if matches!(error.innermost(), Error::Cancelled(_)) => {}
            FileAction::Saved(Err(error), _) | FileAction::Exported(Err(error)) => self.fail(&error, services),
            FileAction::Recover(autosave) => {
                services.later(|| Ok(Action::Resume(Box::new(recovery::read(&autosave)?), autosave)))
            }
            FileAction::DeleteAutosave(autosave) => recovery::delete(&autosave),
        }
        None
    }

    fn saved(&mut self, written: Written, next: Option<Next>, services: &mut Services) -> Option<Action> {
        let path = written.file.path.clone();
        services.settings.remember(&path);
        services.document.record_save(written.document, written.file);
        if let Some(diverted) = written.diverted {
            self.fail(&Error::Failure(diverted.to_string()), services);
            return None;
        }
        services.notices.say(format!("Saved {}", path.display()));
        // What was dropped from the file that was read no longer needs saying.
        services.notices.clear_warnings();
        next.map(Action::OnceWorkIsSafe)
    }

    /// Says what went wrong with a write. Quitting is called off, since that would hide it.
    fn fail(&mut self, error: &Error, services: &mut Services) {
        self.is_quitting = false;
        services.notices.complain(error);
    }
}

fn open(path: PathBuf, services: &mut Services) {
    let folders = services.rule_folders.clone();
    services.later(move || {
        if rulebook::is_rule_path(&path) {
            return Ok(rulebook::install(folders.read_file(&path)?, &folders));
        }
        let read = format::read_file(&path).and_then(|draft| draft.with_rule_folders(&folders).place());
        let file = read.map_err(|error| error.in_file(&path))?;
        Ok(Action::OnceWorkIsSafe(Next::Open(Box::new(Opening { file, path: Some(path), runs: false }))))
    });
}

/// Returns the dialog that shows its progress.
fn start_export(export: Export, services: &mut Services) -> Question {
    let frames = export.frames;
    let snapshot = services.document.snapshot();
    let resources = services.document.resources().clone();
    let job = services.write_later(move |control| {
        let write = || {
            let mut engine = resources.start(EngineKind::Auto, &snapshot.wait()?.universe)?;
            export.write(&mut *engine, &resources.gpu.open()?, &mut |frame| control.go_on_from(frame.into()))
        };
        let written = write().map(|()| export.path);
        Ok(FileAction::Exported(written).into())
    });
    Question::Exporting { job, frames }
}
