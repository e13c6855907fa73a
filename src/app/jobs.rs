//! Work that must not hold up a frame. Every job is cancelled in the same way: by its [`Control`], or by dropping it.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::engine::Task;

#[derive(Default)]
struct Flags {
    is_cancelled: AtomicBool,
    is_finished: AtomicBool,
    progress: AtomicU64,
}

/// What a job's thread and the window both know of it.
#[derive(Clone, Default)]
pub struct Control(Arc<Flags>);

impl Control {
    /// Asks the work to stop. It may still report what it has got so far.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    /// Once this is true, there will be no more reports.
    pub fn is_finished(&self) -> bool {
        self.0.is_finished.load(Ordering::Acquire)
    }

    /// In the job's own unit, such as frames or generations.
    pub fn progress(&self) -> u64 {
        self.0.progress.load(Ordering::Relaxed)
    }

    /// Notes how far the work has got, and says whether it should go on.
    pub fn go_on_from(&self, progress: u64) -> bool {
        self.0.progress.store(progress, Ordering::Relaxed);
        !self.is_cancelled()
    }
}

/// The window's end of a job.
pub struct Job<T> {
    pub control: Control,
    reports: Receiver<T>,
}

impl<T> Job<T> {
    /// The next report, if one has come.
    pub fn poll(&self) -> Option<T> {
        self.reports.try_recv().ok()
    }

    /// Holds up this thread until the next report, or until `patience` runs out.
    pub fn wait(&self, patience: Duration) -> Option<T> {
        self.reports.recv_timeout(patience).ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// The thread's end of a job.
pub struct Reporter<T> {
    pub control: Control,
    reports: Sender<T>,
    context: egui::Context,
}

impl<T> Reporter<T> {
    pub fn report(&self, value: T) {
        if self.reports.send(value).is_ok() {
            self.context.request_repaint();
        }
    }
}

impl<T> Drop for Reporter<T> {
    fn drop(&mut self) {
        self.control.0.is_finished.store(true, Ordering::Release);
        self.context.request_repaint();
    }
}

pub struct Jobs {
    context: egui::Context,
    /// Each thread of [`Self::spawn`] holds a clone.
    at_work: Arc<()>,
    streams: RefCell<Vec<Task<()>>>,
}

impl Jobs {
    pub fn new(context: &egui::Context) -> Self {
        Self { context: context.clone(), at_work: Arc::default(), streams: RefCell::default() }
    }

    /// Whether every job with one result has given it.
    pub fn are_done(&self) -> bool {
        Arc::strong_count(&self.at_work) == 1
    }

    fn connect<T>(&self) -> (Job<T>, Reporter<T>) {
        let control = Control::default();
        let (sender, receiver) = mpsc::channel();
        let reporter = Reporter { control: control.clone(), reports: sender, context: self.context.clone() };
        (Job { control, reports: receiver }, reporter)
    }

    /// Starts work that has one result.
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce(&Control) -> T + Send + 'static) -> Job<T> {
        let (job, reporter) = self.connect();
        let at_work = self.at_work.clone();
        std::thread::spawn(move || {
            reporter.report(work(&reporter.control));
            drop(reporter);
            drop(at_work);
        });
        job
    }

    /// Starts long work that reports as it goes. It may use the GPU, so the program waits for it before ending, and
    /// the job must have been dropped by then.
    pub fn stream<T: Send + 'static>(&self, work: impl FnOnce(&Reporter<T>) + Send + 'static) -> Job<T> {
        let (job, reporter) = self.connect();
        let mut streams = self.streams.borrow_mut();
        streams.retain(|task| !task.is_done());
        streams.push(Task::spawn(move || work(&reporter)));
        job
    }
}
