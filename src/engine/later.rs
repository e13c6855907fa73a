//! Results that are still on their way back from a GPU, and threads that wait for them.

use std::cell::Cell;
use std::thread::JoinHandle;

use crate::error::Result;

/// A value, or the waiting and the work that will give it. An engine may step on meanwhile.
pub enum Later<T> {
    Ready(T),
    Pending(Box<dyn FnOnce() -> Result<T> + Send>),
}

impl<T: Send + 'static> Later<T> {
    pub fn pending(finish: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self::Pending(Box::new(finish))
    }

    /// Finishes it on this thread.
    pub fn wait(self) -> Result<T> {
        match self {
            Self::Ready(value) => Ok(value),
            Self::Pending(finish) => finish(),
        }
    }

    /// Converts the value: now if it is ready, and otherwise as part of finishing it.
    pub fn map<U: Send + 'static>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Later<U> {
        match self {
            Self::Ready(value) => Later::Ready(convert(value)),
            Self::Pending(finish) => Later::pending(|| finish().map(convert)),
        }
    }

    pub fn zip<U: Send + 'static>(self, other: Later<U>) -> Later<(T, U)> {
        match (self, other) {
            (Self::Ready(first), Later::Ready(second)) => Later::Ready((first, second)),
            (first, second) => Later::pending(|| Ok((first.wait()?, second.wait()?))),
        }
    }

    /// Finishes it on a thread of its own, unless it is ready.
    pub fn spawn(self) -> Task<Result<T>> {
        match self {
            Self::Ready(value) => Task::done(Ok(value)),
            Self::Pending(finish) => Task::spawn(finish),
        }
    }
}

thread_local! {
    static IS_IN_TASK: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is a [`Task`]'s, so that its waiting holds up no run.
pub fn is_in_task() -> bool {
    IS_IN_TASK.get()
}

/// Work on another thread. Dropping it waits for the thread: drivers crash if the program ends while one is in them.
pub struct Task<T> {
    value: Option<T>,
    thread: Option<JoinHandle<T>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn done(value: T) -> Self {
        Self { value: Some(value), thread: None }
    }

    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let thread = std::thread::spawn(|| {
            IS_IN_TASK.set(true);
            work()
        });
        Self { value: None, thread: Some(thread) }
    }

    pub fn is_done(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn wait(mut self) -> T {
        match self.thread.take() {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => self.value.take().expect("a task has a thread or a value"),
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
