//! Saving. A file is only replaced unasked by the same generation, and only if it was read whole.

use std::path::{Path, PathBuf};

use crate::app::action::{Action, FileAction, Next, Purpose, Question, Saving, Written};
use crate::app::services::Services;
use crate::error::Result;
use crate::format::Target;
use crate::session::{DocumentFile, SavePlan, Snapshot, Start, StartJournal, Status};

/// Fails if the name is not that of a format which holds this kind of universe.
pub fn check_can_save_to(path: &Path, status: &Status) -> Result<()> {
    Target::new(path)?.format.check_holds(&status.shape.undisturbed())
}

/// The session decides what to save, since it may have moved on from what the window last heard.
pub fn ask_for_plan(next: Option<Next>, services: &mut Services) {
    let plan = services.document.plan_save();
    services.write_later(|_| Ok(FileAction::FollowPlan(plan.wait()?, next).into()));
}

pub fn first_step(plan: SavePlan, next: Option<Next>, status: &Status) -> Action {
    match plan {
        SavePlan::Update(start) => save_start(start, next, status),
        SavePlan::Name => FileAction::ChoosePath(Purpose::Save(Saving { start: None, next })).into(),
        SavePlan::Choose { start, shown, later_edit } => {
            Question::WhichGeneration { start, shown, later_edit, next }.into()
        }
    }
}

/// The step that saves a start: to its own file, if it has one that can take it.
pub fn save_start(start: Start, next: Option<Next>, status: &Status) -> Action {
    let own_file = start.file.clone().filter(|file| check_can_save_to(&file.path, status).is_ok());
    let saving = Saving { start: Some(start), next };
    match own_file {
        Some(file) if file.losses.is_empty() => FileAction::UsePath(Purpose::Save(saving), file.path).into(),
        Some(file) => Question::ReplaceLossyFile(file, saving).into(),
        None => FileAction::ChoosePath(Purpose::Save(saving)).into(),
    }
}

/// Replaces whatever is at `path`.
pub fn save_to(path: PathBuf, Saving { start, next }: Saving, services: &mut Services) {
    let fetch: Box<dyn FnOnce() -> Result<Snapshot> + Send> = match start {
        None => {
            let snapshot = services.document.snapshot();
            Box::new(|| snapshot.wait())
        }
        Some(start) => {
            let answer = services.document.journal_to(start);
            let resources = services.document.resources().clone();
            Box::new(move || {
                let StartJournal { journal, version } = answer.wait()?;
                let metadata = journal.metadata.clone();
                Ok(Snapshot { universe: journal.replay(&resources)?, metadata, version })
            })
        }
    };
    services.write_later(|_| {
        let written = fetch().and_then(|snapshot| write(path, snapshot));
        Ok(FileAction::Saved(written, next).into())
    });
}

fn write(path: PathBuf, Snapshot { universe, metadata, version }: Snapshot) -> Result<Written> {
    let diverted = Target::new(&path)?.save_or_divert(&universe, &metadata.notes)?;
    let file = DocumentFile {
        path: diverted.as_ref().map_or(path, |diverted| diverted.path.clone()),
        generation: universe.generation,
        revision: Some(version.revision),
        losses: Vec::new(),
    };
    Ok(Written { document: version.document, file, diverted })
}
