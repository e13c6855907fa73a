//! Everything that the window can be asked to do, by its user or by a background job that has finished.

mod file;
pub mod menu;

use std::path::PathBuf;
use std::time::Duration;

use egui::PointerButton;
use num_bigint::BigUint;

pub use self::file::{FileAction, Next, Opening, Purpose, Question, Saving, Written};
pub use self::menu::{Form, MenuAction, SelectionAction, Tool};
use super::parent_search::ParentQuery;
use super::rulebook::Received;
use super::settings::Settings;
use super::stamp::PickedUp;
use crate::Error;
use crate::analysis::hunt::Plan;
use crate::engine::EngineKind;
use crate::format::{Notes, PatternFile};
use crate::library::Entry;
use crate::render::{Follow, Pixel, Viewpoint};
use crate::rule::State;
use crate::session::{Edit, Journal, PasteMode, Speed};
use crate::universe::{Point, Rect, Universe};

pub enum Action {
    Menu(MenuAction),
    Edit(Edit),
    Document(DocumentAction),
    View(ViewAction),
    Tool(ToolAction),
    File(FileAction),
    Library(LibraryAction),
    Rule(RuleAction),
    Analysis(AnalysisAction),
    ChangeSettings(Settings),

    /// Text has come from the clipboard.
    Paste(String),
    /// Text is to go there.
    Copy(String),
    /// Goes on at once if no work would be lost, and otherwise when the user has decided.
    OnceWorkIsSafe(Next),
    /// Goes on, whatever is unsaved.
    Proceed(Next),
    /// Shows work that was read back from the autosave at this path.
    Resume(Box<Journal>, PathBuf),
    Ask(Question),

    Say(String),
    Complain(Error),
    /// These two name a notice by its text.
    DismissNotice(String),
    AcceptOffer(String),
    /// What a job gives if the user called it off.
    Nothing,
}

impl Action {
    /// Shows a universe that no file holds, in place of this one.
    pub fn open(file: PatternFile, runs: bool) -> Self {
        Self::OnceWorkIsSafe(Next::Open(Box::new(Opening { file, path: None, runs })))
    }
}

/// Moving in time, and the settings of the session.
pub enum DocumentAction {
    RunOrPause,
    Pause,
    Forward(u64),
    Back(u64),
    GoTo(BigUint),
    Reset,
    Undo,
    Redo,
    SetSpeed(Speed),
    SetFixedStep(Option<u64>),
    SetStrobe(Option<u32>),
    SetNotes(Notes),
    SetEngine(EngineKind),
    SetMemoryLimit(Option<u64>),
    Compare(Option<EngineKind>),
    /// Starts or stops comparing the GPU, which is most worth checking, with the reference.
    ToggleCompare,
    PlantFault(Point),
}

pub enum ViewAction {
    Pan(Pixel),
    Zoom {
        about: Pixel,
        factor: f64,
    },
    /// The same, spread over a few frames.
    EaseZoom {
        about: Pixel,
        factor: f64,
    },
    /// Eases to this many pixels a cell.
    EaseZoomTo(f64),
    CentreOn(Point),
    /// Centres on a cell, close enough to see it.
    Reveal(Point),
    Follow(Follow),
    ShowSlice(i64),
    SetViewpoint(Viewpoint),
}

pub enum ToolAction {
    Press(Pixel, PointerButton),
    /// Uses the eyedropper, whichever tool is in hand.
    Sample(Pixel),
    MoveTo(Pixel),
    Release,
    SetBrush(i64),
    ChooseState(StateChoice),
    SetPasteMode(PasteMode),
    Select(Rect),
    /// Puts a pattern under the cursor.
    Hold(Box<PickedUp>),
}

/// The ways of choosing the state to paint with.
pub enum StateChoice {
    Exactly(State),
    /// This many on, going round the states other than 0.
    Step(i8),
    /// Part of its number has been typed.
    Digit(u8),
}

pub enum LibraryAction {
    Open(Entry),
    Place(Entry),
    Fill(Entry),
    /// The agar to fill with has been read.
    FillWith(Box<PatternFile>),
    AddFolder(PathBuf),
    /// That folder has been listed.
    AddEntries(PathBuf, Vec<Entry>),
    ForgetFolders,
}

pub enum RuleAction {
    /// These three run the universe again from its start.
    NextRandom,
    PreviousRandom,
    NewSoup,
    /// A rule file has been pasted or dropped.
    Receive(Received),
    Close,
}

pub enum AnalysisAction {
    /// For at most this long.
    Identify(Duration),
    CancelIdentify,
    CloseIdentify,
    /// Shows the objects in this row of the census.
    Visit(usize),
    /// Puts a universe in place of this one, and identifies that.
    GoOnWith(Box<Universe>),
    StartHunt(Box<Plan>),
    StopHunt,
    CloseHunt,
    SearchForParent(ParentQuery),
}

/// The actions of one frame, in the order in which they were asked for.
#[derive(Default)]
pub struct Actions(Vec<Action>);

impl Actions {
    pub fn push(&mut self, action: impl Into<Action>) {
        self.0.push(action.into());
    }
}

impl IntoIterator for Actions {
    type Item = Action;
    type IntoIter = std::vec::IntoIter<Action>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

macro_rules! action_from {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Action {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}

action_from!(
    Menu(MenuAction),
    Edit(Edit),
    Document(DocumentAction),
    View(ViewAction),
    Tool(ToolAction),
    File(FileAction),
    Library(LibraryAction),
    Rule(RuleAction),
    Analysis(AnalysisAction),
    Ask(Question)
);
