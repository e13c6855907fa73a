//! Saving. A file is only replaced unasked by the same generation, and only if it was read whole.

use std::path::{Path, PathBuf};

use super::Explorer;
use super::dialogs::saving;
use super::dispatcher::Callback;
use super::paths::Purpose;
use crate::error::{Error, Result};
use crate::format::{Diverted, Notes, Target};
use crate::session::Version;
use crate::session::{Command, DocumentFile, Journal, SavePlan, Start};
use crate::universe::Universe;

/// A save that is under way.
#[derive(Default)]
pub struct Saving {
    /// With none, it is the generation on screen that is saved.
    pub start: Option<Start>,
    /// What to do once no work is left unsaved.
    pub next: Option<Callback>,
}

struct Written {
    document: u64,
    file: DocumentFile,
    diverted: Option<Diverted>,
}

fn write(path: PathBuf, universe: Universe, notes: &Notes, Version { document, revision }: Version) -> Result<Written> {
    let diverted = Target::new(&path)?.save_or_divert(&universe, notes)?;
    let path = diverted.as_ref().map_or(path, |diverted| diverted.path.clone());
    let file = DocumentFile { path, generation: universe.generation, revision: Some(revision), losses: Vec::new() };
    Ok(Written { document, file, diverted })
}

impl Explorer {
    /// The session decides what to save, since it may have moved on from what the window last heard.
    pub(super) fn save(&mut self, next: Option<Callback>) {
        let dispatcher = self.dispatcher.clone();
        self.writes += 1;
        self.send(Command::PlanSave(Box::new(move |plan| {
            dispatcher.post(|explorer| {
                explorer.writes -= 1;
                explorer.follow_plan(plan, next);
            });
        })));
    }

    fn follow_plan(&mut self, plan: SavePlan, next: Option<Callback>) {
        match plan {
            SavePlan::Update(start) => self.save_start(start, next),
            SavePlan::Name => self.choose_path(Purpose::Save(Saving { start: None, next })),
            SavePlan::Choose { start, shown, later_edit } => {
                self.dialog = Some(saving::which_generation(start, shown, later_edit, next));
            }
        }
    }

    /// To its own file, if it has one that can take it.
    pub(super) fn save_start(&mut self, start: Start, next: Option<Callback>) {
        let file = start.file.clone().filter(|file| self.can_save_to(&file.path).is_ok());
        let saving = Saving { start: Some(start), next };
        match file {
            Some(file) if file.losses.is_empty() => self.save_to(file.path, saving),
            Some(file) => self.dialog = Some(saving::replace_lossy_file(file, saving)),
            None => self.choose_path(Purpose::Save(saving)),
        }
    }

    /// Fails if the name is not that of a format which holds this kind of universe.
    pub(super) fn can_save_to(&self, path: &Path) -> Result<()> {
        Target::new(path)?.format.check_holds(&self.status.shape)
    }

    /// Replaces whatever is at `path`.
    pub(super) fn save_to(&mut self, path: PathBuf, Saving { start, next }: Saving) {
        let done = move |explorer: &mut Self, written| explorer.saved(written, next);
        let Some(start) = start else {
            return self.write_out(|universe, metadata, version| write(path, universe, &metadata.notes, version), done);
        };
        let resources = self.resources.clone();
        let job = self.begin_write(done);
        let replay_and_write = move |found: Result<(Journal, Version)>| {
            job.run(move || {
                let (journal, version) = found?;
                let notes = journal.metadata.notes.clone();
                write(path, journal.replay(&resources)?, &notes, version)
            });
        };
        self.send(Command::SaveStart(start, Box::new(replay_and_write)));
    }

    fn saved(&mut self, written: Result<Written>, next: Option<Callback>) {
        let Written { document, file, diverted } = match written {
            Ok(written) => written,
            Err(error) => return self.announce("Saved", Err(&error)),
        };
        let path = file.path.clone();
        self.settings.remember(&path);
        self.send(Command::Saved { document, file });
        if let Some(diverted) = diverted {
            // Quitting now would hide where it went.
            return self.announce("Saved", Err(&Error::Failure(diverted.to_string())));
        }
        self.announce("Saved", Ok(&path));
        // What was dropped from the file that was read no longer needs saying.
        self.clear_warnings();
        if let Some(next) = next {
            self.once_work_is_safe(next);
        }
    }
}
