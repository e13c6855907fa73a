//! Unsaved work, kept on disk until it is saved or given up, so that a crash does not lose it.
//!
//! Each running program holds a lock on a file of its own. Work whose lock is free was left by one that died.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Explorer;
use crate::format::{self, Notes, Target, write_failure};
use crate::session::{Command, Label};
use crate::universe::Universe;
use crate::{Error, Result};

const INTERVAL: Duration = Duration::from_secs(1);
/// Past this much engine memory, reading a universe back would hold up its run for seconds.
const MOST_BYTES: u64 = 512 << 20;

pub struct Recovery {
    path: PathBuf,
    /// Taken when there is first something to keep.
    lock: Option<File>,
    /// The revision and notes that are on disk, or on their way.
    kept: Option<(u64, Notes)>,
    /// `None` while a copy is being written.
    next: Option<Instant>,
    has_complained: bool,
}

fn lock_of(work: &Path) -> PathBuf {
    work.with_extension("lock")
}

fn discard(work: &Path) {
    let _ = [fs::remove_file(work), fs::remove_file(lock_of(work))];
}

impl Recovery {
    pub fn new(home: &Path) -> Self {
        let started = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
        let path = home.join("recovery").join(format!("{started}-{}.mc", std::process::id()));
        Self { path, lock: None, kept: None, next: Some(Instant::now()), has_complained: false }
    }

    /// The latest work that no running program owns.
    pub fn orphan(&self) -> Option<PathBuf> {
        let files = fs::read_dir(self.path.parent()?).ok()?.flatten().map(|entry| entry.path());
        let is_free = |work: &PathBuf| File::open(lock_of(work)).map_or(true, |lock| lock.try_lock().is_ok());
        files.filter(|path| path.extension().is_some_and(|extension| extension == "mc")).filter(is_free).max()
    }

    fn claim(&mut self) -> Result<Target> {
        if self.lock.is_none() {
            let take = || {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                File::create(lock_of(&self.path)).and_then(|lock| lock.lock().map(|()| lock))
            };
            self.lock = Some(take().map_err(|error| write_failure(&self.path, &error))?);
        }
        Target::new(&self.path)
    }

    pub fn clear(&mut self) {
        self.kept = None;
        if self.lock.take().is_some() {
            discard(&self.path);
        }
    }
}

impl Explorer {
    /// Keeps the copy on disk in step with the document. The reading and writing happen on other threads.
    pub(super) fn autosave(&mut self) {
        let Some(recovery) = self.recovery.as_mut().filter(|_| self.is_current) else { return };
        let Some(next) = recovery.next else { return };
        let state = Some((self.status.revision, self.status.label.notes.clone()));
        if !self.status.is_unsaved {
            return recovery.clear();
        } else if recovery.kept == state {
            return;
        } else if next > Instant::now() {
            return self.context.request_repaint_after(next - Instant::now());
        }
        recovery.kept = state;
        let too_large = Error::Memory("this universe takes more than 512 MiB".into());
        let target = if self.status.memory > MOST_BYTES { Err(too_large) } else { recovery.claim() };
        let (postbox, start) = (self.postbox.clone(), Instant::now());
        let done = move |explorer: &mut Self, written: Result<()>| {
            let Some(recovery) = &mut explorer.recovery else { return };
            recovery.next = Some(Instant::now() + INTERVAL.max(10 * start.elapsed()));
            if let Some(error) = written.err().filter(|_| !std::mem::replace(&mut recovery.has_complained, true)) {
                explorer.complain(&error.at("Your edits are not being autosaved"));
            }
        };
        match target {
            Err(error) => done(self, Err(error)),
            Ok(target) => {
                recovery.next = None;
                let write = move |universe: Result<Universe>, label: Label, _| {
                    postbox.spawn(move || Ok(universe.and_then(|universe| target.save(&universe, &label.notes))), done);
                };
                self.session.send(Command::Save(Box::new(write)));
            }
        }
    }

    /// Opens work that was left behind. It stays on disk, as this program's own, until it is saved.
    pub(super) fn recover(&mut self, work: PathBuf) {
        let read = work.clone();
        self.postbox.spawn(
            move || format::read_file(&read).and_then(format::Draft::place).map_err(|error| error.at(read.display())),
            move |explorer, file| {
                if explorer
                    .recovery
                    .as_mut()
                    .is_some_and(|own| own.claim().is_ok() && fs::rename(&work, &own.path).is_ok())
                {
                    discard(&work);
                }
                explorer.show_document(
                    file.universe,
                    Label { notes: file.notes, is_unsaved: true, ..Label::default() },
                    false,
                );
            },
        );
    }

    pub(super) fn discard_recovered(work: &Path) {
        discard(work);
    }

    /// Writes unsaved work now, because the window cannot go on. Returns what to tell the user.
    pub fn rescue(&mut self) -> String {
        let Some(target) =
            self.recovery.as_mut().filter(|_| self.status.is_unsaved || !self.is_current).map(Recovery::claim)
        else {
            return "No edits were lost".into();
        };
        let (sender, written) = std::sync::mpsc::channel();
        // If the engine was on the lost GPU, this makes the session notice and replay its timeline on the CPU.
        self.session.send(Command::Inspect(Box::new(|engine| engine.finish())));
        self.session.send(Command::Save(Box::new(move |universe, label, _| {
            drop(sender.send(target.and_then(|target| target.save(&universe?, &label.notes))))
        })));
        match written.recv() {
            Ok(Ok(())) => "Start Agarium again to recover your work".into(),
            _ => "Start Agarium again to recover the last autosave".into(),
        }
    }
}
