//! The steps of opening, saving and exporting. Each may lead to a question or a background job, and that to the next.

use std::path::PathBuf;

use num_bigint::BigUint;

use crate::Result;
use crate::app::jobs::Control;
use crate::format::{Diverted, PatternFile};
use crate::render::export::Export;
use crate::session::{DocumentFile, SavePlan, Start};

pub enum FileAction {
    ChoosePath(Purpose),
    /// The system's dialog never opened, so the path is to be typed.
    TypePath(Purpose),
    UsePath(Purpose, PathBuf),
    /// Saves whatever needs it, and then goes on.
    Save(Option<Next>),
    FollowPlan(SavePlan, Option<Next>),
    SaveStart(Start, Option<Next>),
    Saved(Result<Written>, Option<Next>),
    Exported(Result<PathBuf>),
    /// These two name an autosave that a program left behind.
    Recover(PathBuf),
    DeleteAutosave(PathBuf),
}

/// Something that would lose unsaved work.
#[derive(Clone)]
pub enum Next {
    Quit,
    Open(Box<Opening>),
}

/// A pattern that has been read, and is to be shown in place of this one.
#[derive(Clone)]
pub struct Opening {
    pub file: PatternFile,
    pub path: Option<PathBuf>,
    /// Whether it starts running at once.
    pub runs: bool,
}

/// What a path is wanted for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    Save(Saving),
    Export(Export),
    AddFolder,
}

impl Purpose {
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Save(_) => "Save",
            Self::Export(_) => "Export",
            Self::AddFolder => "Add folder",
        }
    }
}

/// A save that is under way.
#[derive(Clone, Default)]
pub struct Saving {
    /// With none, it is the generation on screen that is saved.
    pub start: Option<Start>,
    /// What to do once no work is left unsaved.
    pub next: Option<Next>,
}

/// A save that is over.
pub struct Written {
    pub document: u64,
    pub file: DocumentFile,
    /// Why it went to another file than the one that was asked for, if it did.
    pub diverted: Option<Diverted>,
}

/// The dialogs that come up along the way.
pub enum Question {
    SaveEdits(Next),
    Recover(PathBuf),
    Path {
        purpose: Purpose,
        suggestion: PathBuf,
    },
    /// See [`SavePlan::Choose`].
    WhichGeneration {
        start: Start,
        shown: BigUint,
        later_edit: Option<BigUint>,
        next: Option<Next>,
    },
    ReplaceLossyFile(DocumentFile, Saving),
    /// An export is under way, and may be cancelled.
    Exporting {
        job: Control,
        frames: u32,
    },
}
