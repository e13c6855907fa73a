//! What a session can be told or asked.

use num_bigint::BigUint;

use super::clipboard::Clipping;
use super::clock::Speed;
use super::edit::Edit;
use super::history::Version;
use super::journal::Journal;
use super::metadata::{DocumentFile, Metadata};
use super::reply::Reply;
use super::unsaved::{SavePlan, Start};
use crate::Result;
use crate::engine::{Engine, EngineKind};
use crate::format::Notes;
use crate::render::{Camera, Follow, Theme};
use crate::universe::{Cells, Point, Rect, Universe};

/// Work that looks at the engine, on the session's thread.
pub type Inspection = Box<dyn FnOnce(&mut dyn Engine) -> Result<()> + Send>;

pub enum Command {
    /// Starts on another document. Like everything else, it can be undone.
    Open(Box<Universe>, Metadata),
    /// Opens a journal as unsaved work, and replays it.
    Resume(Box<Journal>),
    Edit(Edit),
    /// From here to [`Self::EndGesture`], edits and the generations between them are undone as one.
    BeginGesture,
    EndGesture,
    SetNotes(Notes),

    /// Replies with text for the clipboard.
    Copy(Clipping, Reply<String>),
    /// Copies a rectangle and, only if that worked, clears it.
    Cut(Rect, Reply<String>),
    /// Replies with the true cells of a rectangle, which may lie across seams.
    Read(Rect, Reply<Cells>),
    /// Replies with the generation on screen.
    Snapshot(Reply<Snapshot>),
    Inspect(Inspection),

    /// Replies with what Save should do. If the user has to choose, a run stops there.
    PlanSave(Reply<SavePlan>),
    /// Replies with the way to a start and its edits, whatever is on screen.
    JournalToStart(Start, Reply<StartJournal>),
    /// Replies with the whole document, up to its last edit.
    Journal(Reply<Journal>),
    /// Notes that a file has been written.
    Saved {
        document: u64,
        file: DocumentFile,
    },

    Run(bool),
    SetSpeed(Speed),
    /// Runs this many generations for each picture, in place of a strobe. The speed then counts those steps.
    SetFixedStep(Option<u64>),
    /// Shows only every so many generations while running. `None` takes the background's period.
    SetStrobe(Option<u32>),
    Forward(u64),
    Back(u64),
    GoTo(BigUint),
    Reset,
    Undo,
    Redo,

    SetEngine(EngineKind),
    SetMemoryLimit(Option<u64>),
    /// Runs a second engine in step, or stops doing so.
    Compare(Option<EngineKind>),
    /// Toggles a cell behind the second engine's back.
    PlantFault(Point),
    Look(View),
}

impl Command {
    pub(super) fn may_edit(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Cut(..) | Self::SetNotes(_))
    }

    /// Whether it speaks of the universe that the user is waiting to see, and so must wait for a replay to end.
    pub(super) fn waits_for_replay(&self) -> bool {
        let reads = matches!(self, Self::Copy(..) | Self::Read(..) | Self::Snapshot(_) | Self::Inspect(_));
        reads || self.may_edit() || matches!(self, Self::PlanSave(_) | Self::Run(true))
    }

    /// Whether it goes to another moment or another document, which ends a run.
    pub(super) fn moves_in_time(&self) -> bool {
        let opens = matches!(self, Self::Open(..) | Self::Resume(_));
        let seeks = matches!(self, Self::Forward(_) | Self::Back(_) | Self::GoTo(_));
        opens || seeks || matches!(self, Self::Reset | Self::Undo | Self::Redo)
    }
}

/// What the window wants pictures of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub follow: Follow,
    pub minimap: bool,
    /// Pictures of many states are made in its colours.
    pub theme: Theme,
}

/// One moment of a document.
pub struct Snapshot {
    pub universe: Universe,
    pub metadata: Metadata,
    pub version: Version,
}

/// The shortest journal that leads to a [`Start`], and the version that it leads to.
pub struct StartJournal {
    pub journal: Journal,
    pub version: Version,
}
