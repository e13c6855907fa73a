//! A universe that runs on a thread of its own, with its history. The window only sends it commands and takes its
//! latest picture, so stepping does not hold up frames, and tests need no window.
//!
//! A [`Command`] goes to the `worker`, which has the `player` move an engine along the `history`, and has `publish`
//! leave a [`Status`] and a picture in the `mailbox`.

mod checker;
mod checkpointer;
mod clipboard;
mod clock;
mod command;
pub mod edit;
pub mod frame_bench;
mod history;
mod journal;
mod mailbox;
mod metadata;
mod player;
mod publish;
mod reply;
mod shape;
mod status;
mod strobe;
mod unsaved;
mod worker;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

pub use clipboard::Clipping;
pub use clock::{Clock, Speed};
pub use command::{Command, Snapshot, StartJournal, View};
pub use edit::{Edit, PasteMode};
pub use history::Version;
pub use journal::Journal;
pub use metadata::{DocumentFile, Metadata};
pub use reply::{Answer, Reply};
pub use shape::UniverseShape;
pub use status::{Comparison, News, Notice, PopulationSample, Seek, Status};
pub use unsaved::{SavePlan, Start};

use crate::engine::{EngineKind, Resources};
use crate::universe::Universe;
use crate::{Error, Result};
use mailbox::{Mailbox, Outlet};
use player::Player;
use publish::Publisher;
use worker::Worker;

/// How long a frame waits to show its own input, before it makes do with the picture that it has.
pub const PATIENCE: Duration = Duration::from_millis(12);
/// How long to wait to hear whether work is unsaved, before supposing that it is.
const UNSAVED_PATIENCE: Duration = Duration::from_millis(500);
const STACK_BYTES: usize = 16 << 20;

pub struct Session {
    /// `None` only while the session is being dropped.
    commands: Option<Sender<Command>>,
    /// How many commands have been sent.
    sent: u64,
    /// What that count was just after the last command that may edit.
    last_edit: u64,
    mailbox: Arc<Mailbox>,
    thread: Option<JoinHandle<()>>,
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
        let mailbox = Arc::new(Mailbox::default());
        // The GPU may outlive the session.
        let weak_mailbox = Arc::downgrade(&mailbox);
        resources.gpu.on_warning(move |text| {
            if let Some(mailbox) = weak_mailbox.upgrade() {
                mailbox.lock().notices.push(Notice::Fault(Error::Untrusted(text.into())));
            }
        });
        let player = Player::new(universe, metadata, kind, resources)?;
        let publisher = Publisher::new(Outlet::new(mailbox.clone(), wake));
        let worker = Worker::new(player, publisher)?;

        let (commands, inbox) = mpsc::channel();
        let thread = std::thread::Builder::new()
            .name("session".into())
            .stack_size(STACK_BYTES)
            .spawn(move || worker.serve(&inbox))
            .map_err(|error| Error::system("start a thread", error))?;
        Ok(Self { commands: Some(commands), sent: 0, last_edit: 0, mailbox, thread: Some(thread) })
    }

    pub fn send(&mut self, command: Command) {
        let Some(commands) = &self.commands else { return };
        if command.may_edit() {
            self.last_edit = self.sent + 1;
        }
        if commands.send(command).is_ok() {
            self.sent += 1;
        }
    }

    /// Sends a command that has a reply, as in `session.ask(Command::Snapshot).wait()`.
    pub fn ask<T>(&mut self, question: impl FnOnce(Reply<T>) -> Command) -> Answer<T> {
        let (reply, answer) = reply::channel();
        self.send(question(reply));
        answer
    }

    /// Whether there are edits that no file holds. If the session is too busy to say, there may be.
    pub fn has_unsaved_work(&self) -> bool {
        let contents = self.mailbox.wait_until_handled(self.sent, UNSAVED_PATIENCE);
        contents.status.is_unsaved || contents.handled < self.last_edit
    }

    /// The latest news, after waiting at most `patience` for it to be current.
    pub fn news(&self, patience: Duration) -> News {
        let mut contents = self.mailbox.wait_until_handled(self.sent, patience);
        News {
            status: contents.status.clone(),
            picture: contents.picture.take(),
            notices: std::mem::take(&mut contents.notices),
            is_current: contents.handled >= self.sent,
        }
    }
}

impl Drop for Session {
    /// Waits for the slice of work in hand, so that no engine outlives its GPU.
    fn drop(&mut self) {
        self.commands = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
