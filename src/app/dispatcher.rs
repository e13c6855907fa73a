//! Work that must not hold up a frame, and its way back to the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use super::Explorer;
use crate::Result;

pub type Callback = Box<dyn FnOnce(&mut Explorer) + Send>;

#[derive(Clone)]
pub struct Dispatcher {
    callbacks: Sender<Callback>,
    context: egui::Context,
    /// Threads at work, and callbacks not yet run.
    outstanding: Arc<AtomicUsize>,
}

impl Dispatcher {
    pub fn new(context: &egui::Context) -> (Self, Receiver<Callback>) {
        let (callbacks, inbox) = mpsc::channel();
        (Self { callbacks, context: context.clone(), outstanding: Arc::default() }, inbox)
    }

    pub fn is_idle(&self) -> bool {
        self.outstanding.load(Ordering::SeqCst) == 0
    }

    /// Has the window run `callback` in its next frame.
    pub fn post(&self, callback: impl FnOnce(&mut Explorer) + Send + 'static) {
        self.outstanding.fetch_add(1, Ordering::SeqCst);
        let _ = self.callbacks.send(Box::new(|explorer| {
            callback(explorer);
            explorer.dispatcher.outstanding.fetch_sub(1, Ordering::SeqCst);
        }));
        self.context.request_repaint();
    }

    /// Runs `work` on a thread of its own, and then `done` in the window. An error is shown instead.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Explorer, T) + Send + 'static,
    ) {
        let dispatcher = self.clone();
        self.outstanding.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            let result = work();
            dispatcher.post(|explorer| match result {
                Ok(value) => done(explorer, value),
                Err(error) => explorer.complain(&error),
            });
            dispatcher.outstanding.fetch_sub(1, Ordering::SeqCst);
        });
    }
}
