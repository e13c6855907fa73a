//! Where the session's thread leaves its news, for the window to take.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::status::{Notice, Status};
use crate::render::Picture;

#[derive(Default)]
pub struct Contents {
    pub status: Status,
    pub picture: Option<Picture>,
    pub notices: Vec<Notice>,
    /// How many commands the status and the picture take into account.
    pub handled: u64,
}

#[derive(Default)]
pub struct Mailbox {
    contents: Mutex<Contents>,
    changed: Condvar,
}

impl Mailbox {
    pub fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the contents once they take in this many commands, or when `patience` runs out.
    pub fn wait_until_handled(&self, commands: u64, patience: Duration) -> MutexGuard<'_, Contents> {
        let waited = self.changed.wait_timeout_while(self.lock(), patience, |contents| contents.handled < commands);
        let (contents, _) = waited.unwrap_or_else(PoisonError::into_inner);
        contents
    }
}

/// The session's side of the mailbox, which also wakes the window.
#[derive(Clone)]
pub struct Outlet {
    mailbox: Arc<Mailbox>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Outlet {
    pub fn new(mailbox: Arc<Mailbox>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { mailbox, wake: Arc::new(wake) }
    }

    /// Whether the window has yet to take the last picture.
    pub fn holds_picture(&self) -> bool {
        self.mailbox.lock().picture.is_some()
    }

    /// Leaves a notice, to be read with the next news.
    pub fn report(&self, notice: Notice) {
        self.mailbox.lock().notices.push(notice);
    }

    /// Changes the contents, and tells whoever is waiting.
    pub fn post(&self, change: impl FnOnce(&mut Contents)) {
        change(&mut self.mailbox.lock());
        self.mailbox.changed.notify_all();
        (self.wake)();
    }
}
