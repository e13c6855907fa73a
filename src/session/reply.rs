//! The two ends of a question to the session.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::{Error, Result};

/// The end that goes to the session, inside a command.
pub struct Reply<T>(Sender<Result<T>>);

/// The end that the asker keeps. Waiting may take as long as a replay, so a window leaves that to another thread.
pub struct Answer<T>(Receiver<Result<T>>);

pub(super) fn channel<T>() -> (Reply<T>, Answer<T>) {
    let (sender, receiver) = mpsc::channel();
    (Reply(sender), Answer(receiver))
}

fn unanswered() -> Error {
    Error::Failure("that was interrupted before it was done".into())
}

impl<T> Reply<T> {
    pub(super) fn send(self, result: Result<T>) {
        // The asker may have lost interest.
        let _ = self.0.send(result);
    }
}

impl<T> Answer<T> {
    pub fn wait(self) -> Result<T> {
        self.0.recv().map_err(|_| unanswered())?
    }

    pub fn wait_at_most(self, patience: Duration) -> Result<T> {
        self.0.recv_timeout(patience).map_err(|_| unanswered())?
    }
}
