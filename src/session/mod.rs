//! A universe that runs on a thread of its own, with its history. The window only sends it commands and takes its
//! latest picture, so stepping does not hold up frames, and tests need no window.

mod checker;
mod checkpointer;
mod clock;
pub mod editing;
pub mod frame_bench;
mod history;
mod journal;
mod journal_file;
mod metadata;
mod player;
mod publish;
mod strobe;
mod unsaved;
mod worker;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

pub use clock::{Clock, Speed};
pub use history::Version;
pub use journal::Journal;
pub use metadata::{DocumentFile, Metadata};
use num_bigint::BigUint;
pub use unsaved::{SavePlan, Start};

use crate::engine::gpu::Shape;
use crate::engine::{Engine, EngineKind, Raster, Resources};
use crate::format::Notes;
use crate::render::{Camera, Follow, Picture};
use crate::universe::{Blend, Census, Pattern, Point, Universe};
use crate::{Error, Result};

/// How long a frame waits to show its own input, before it makes do with the picture that it has.
pub const PATIENCE: Duration = Duration::from_millis(12);

/// Blends to make one after another. Their cells may lie across seams.
pub type Changes = Vec<(Pattern, Blend)>;

/// Work that needs the cells, to be done on the session's thread.
pub type EngineJob<T> = Box<dyn FnOnce(&mut dyn Engine) -> Result<T> + Send>;

/// Is handed the universe, its metadata, and the numbers of its document and its last edit.
pub type Saver = Box<dyn FnOnce(Result<Universe>, Metadata, Version) + Send>;

/// Is handed a journal that leads to one generation, and the numbers of its document and its last edit.
pub type StartSaver = Box<dyn FnOnce(Result<(Journal, Version)>) + Send>;

pub enum Command {
    /// Start on another document. Like everything else, it can be undone.
    Open(Box<Universe>, Metadata),
    /// Change the rule, the grid or the background, and go on from there.
    Transform(Box<dyn FnOnce(Universe) -> Result<Universe> + Send>),
    Edit(Changes),
    /// An edit that depends on the cells.
    EditWith(EngineJob<Changes>),
    /// While this is on, edits and the generations between them are undone as one.
    Gesture(bool),
    /// Looks at the universe, and changes nothing.
    Inspect(EngineJob<()>),

    /// Is told what Save should do. If the user has to choose, a run stops there.
    PlanSave(Box<dyn FnOnce(SavePlan) + Send>),
    /// Hands over the generation on screen.
    Save(Saver),
    /// Hands over a start with its edits, whatever is on screen.
    SaveStart(Start, StartSaver),
    Saved {
        document: u64,
        file: DocumentFile,
    },
    /// Is handed the document, up to its last edit, as a journal.
    Journal(Box<dyn FnOnce(Journal) + Send>),
    /// Opens a journal as unsaved work, and replays it.
    Resume(Box<Journal>),
    SetNotes(Notes),
    Run(bool),
    SetSpeed(Speed),
    /// Show only every so many generations while running. `None` takes the background's period.
    SetStrobe(Option<u32>),
    Forward(u64),
    Back(u64),
    GoTo(BigUint),
    Reset,
    Undo,
    Redo,
    SetEngine(EngineKind),
    SetMemoryLimit(Option<u64>),
    /// Run a second engine in step, or stop doing so.
    Compare(Option<EngineKind>),
    /// Toggle a cell behind the second engine's back.
    PlantFault(Point),
    Look(View),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub follow: Follow,
    pub minimap: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub against: EngineKind,
    /// Whether only a window at the middle of the view is being checked.
    pub is_sampled: bool,
    pub generations: u64,
    pub differing: Pattern,
}

#[derive(Debug, Clone, Default)]
pub struct Status {
    /// The rule, topology, background and generation, without the cells.
    pub shape: Universe,
    pub metadata: Metadata,
    /// Changes whenever another document is shown.
    pub document: u64,
    /// Changes with every edit.
    pub revision: u64,
    /// The last edit before the moment that is shown.
    pub shown_revision: u64,
    pub is_unsaved: bool,
    /// False while looking back to before the last edit, or on the way somewhere.
    pub shows_last_edit: bool,
    pub census: Census,
    /// Whether `census` is as fresh as it will be: counting lags behind a run.
    pub is_counted: bool,
    /// Generation and population, over the recent past.
    pub populations: Arc<Vec<[f64; 2]>>,
    /// A coarse picture of everything, if the view asks for one.
    pub overview: Option<Arc<Raster>>,
    pub is_running: bool,
    /// The generation that is being worked towards, and the share of the way done.
    pub seek: Option<(BigUint, f32)>,
    /// The first and last generations of the timeline.
    pub span: [BigUint; 2],
    pub can_undo: bool,
    pub can_redo: bool,
    pub chosen_engine: EngineKind,
    pub engine: EngineKind,
    pub kernel_shape: Option<Shape>,
    pub memory: u64,
    pub generations_per_second: f64,
    pub cell_updates_per_second: Option<f64>,
    /// The time, and the work on any engine, since the session began.
    pub age: Duration,
    pub cell_updates: f64,
    pub comparison: Option<Comparison>,
}

#[derive(Default)]
struct Mailbox {
    status: Status,
    picture: Option<Picture>,
    notices: Vec<Notice>,
    /// How many commands the status and the picture take into account.
    handled: u64,
}

#[derive(Default)]
struct Shared {
    mailbox: Mutex<Mailbox>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Session {
    commands: Option<Sender<Command>>,
    /// How many commands have been sent, and which was the last that may be an edit.
    sent: u64,
    last_edit: u64,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

/// Something that the user should hear of.
#[derive(Debug, Clone)]
pub enum Notice {
    Remark(String),
    Fault(Error),
}

/// What has happened since the last look.
pub struct News {
    pub status: Status,
    pub picture: Option<Picture>,
    pub notices: Vec<Notice>,
    /// Whether every command sent so far is taken into account.
    pub is_current: bool,
}

impl Session {
    /// Loads the first universe here, so that a refusal comes back at once. `wake` is called whenever there is news.
    pub fn start(
        universe: Universe,
        metadata: Metadata,
        kind: EngineKind,
        resources: Resources,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let (commands, inbox): (_, Receiver<Command>) = mpsc::channel();
        let shared = Arc::new(Shared::default());
        // The GPU may outlive the session.
        let mailbox = Arc::downgrade(&shared);
        resources.gpu.on_warning(move |text| {
            if let Some(mailbox) = mailbox.upgrade() {
                mailbox.lock().notices.push(Notice::Fault(Error::Untrusted(text.into())));
            }
        });
        let worker = worker::Worker::new(
            player::Player::new(universe, metadata, kind, resources)?,
            publish::Publisher::new(shared.clone(), Box::new(wake)),
        )?;
        let thread =
            std::thread::Builder::new().name("session".into()).stack_size(16 << 20).spawn(move || worker.serve(&inbox));
        let thread = thread.map_err(|error| Error::system("start a thread", error))?;
        Ok(Self { commands: Some(commands), sent: 0, last_edit: 0, shared, thread: Some(thread) })
    }

    pub fn send(&mut self, command: Command) {
        if command.may_edit() {
            self.last_edit = self.sent + 1;
        }
        self.sent += u64::from(self.commands.as_ref().is_some_and(|commands| commands.send(command).is_ok()));
    }

    fn wait(&self, patience: Duration) -> MutexGuard<'_, Mailbox> {
        let waited =
            self.shared.changed.wait_timeout_while(self.shared.lock(), patience, |mailbox| mailbox.handled < self.sent);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Whether there are edits that no file holds. If the session is too busy to say, there may be.
    pub fn has_unsaved_work(&self) -> bool {
        let mailbox = self.wait(Duration::from_millis(500));
        mailbox.status.is_unsaved || mailbox.handled < self.last_edit
    }

    /// The latest news, after waiting at most `patience` for it to be current.
    pub fn news(&self, patience: Duration) -> News {
        let mut mailbox = self.wait(patience);
        let (picture, notices) = (mailbox.picture.take(), std::mem::take(&mut mailbox.notices));
        News { status: mailbox.status.clone(), picture, notices, is_current: mailbox.handled >= self.sent }
    }
}

impl Drop for Session {
    /// Waits for the slice of work in hand, so that no engine outlives its GPU.
    fn drop(&mut self) {
        self.commands = None;
        self.thread.take().map(JoinHandle::join);
    }
}
