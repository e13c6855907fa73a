//! Unsaved work, kept on disk until it is saved or given up, so that a crash does not lose it.
//!
//! Each running program holds a lock on a file of its own. Work whose lock is free was left by one that died.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Explorer;
use crate::engine::EngineKind;
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Notes, Target, write_failure};
use crate::session::{Command, Label};

const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// How long to wait for the timeline to be replayed after the GPU is lost.
const RESCUE_TIME: Duration = Duration::from_secs(30);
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
    /// Recovered work that has not been autosaved afresh yet.
    adopted: Option<PathBuf>,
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
        Self { path, lock: None, kept: None, next: Some(Instant::now()), adopted: None, has_complained: false }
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
        let (Some(next), status) = (recovery.next, &self.status) else { return };
        let state = Some((status.revision, status.label.notes.clone()));
        if !status.is_unsaved {
            return recovery.clear();
        } else if recovery.kept == state || !status.shows_last_edit {
            return;
        } else if next > Instant::now() {
            return self.context.request_repaint_after(next - Instant::now());
        }
        let is_too_large = status.memory > MOST_BYTES && status.engine != EngineKind::Hashlife;
        let target =
            if is_too_large { Err(bad_input!("this universe takes more than 512 MiB")) } else { recovery.claim() };
        (recovery.kept, recovery.next) = (state, None);
        let start = Instant::now();
        let done = move |explorer: &mut Self, written: Result<bool>| {
            let Some(recovery) = &mut explorer.recovery else { return };
            let interval = if written.is_ok() { INTERVAL } else { RETRY_INTERVAL };
            recovery.next = Some(Instant::now() + interval.max(10 * start.elapsed()));
            let had_complained = std::mem::replace(&mut recovery.has_complained, written.is_err());
            match written {
                Ok(is_recovered) => {
                    recovery.adopted.take_if(|_| is_recovered).into_iter().for_each(|work| discard(&work))
                }
                Err(error) => {
                    recovery.kept = recovery.kept.take().filter(|_| is_too_large);
                    if !had_complained {
                        explorer.complain(&Error::Failure(format!("Your edits are not being autosaved: {error}")));
                    }
                }
            }
        };
        match target {
            Err(error) => done(self, Err(error)),
            Ok(target) => self.write_out(
                move |universe, label, _| target.save(&universe, &label.notes).map(|()| label.is_unsaved),
                done,
            ),
        }
    }

    /// Opens work that was left behind. Its file stays until this program has a copy of its own.
    pub(super) fn recover(&mut self, work: PathBuf) {
        let path = work.clone();
        let read =
            move || format::read_file(&path).and_then(format::Draft::place).map_err(|error| error.at(path.display()));
        self.postbox.spawn(read, move |explorer, file| {
            explorer.recovery.iter_mut().for_each(|recovery| recovery.adopted = Some(work.clone()));
            explorer.show_document(
                file.universe,
                Label { notes: file.notes, is_unsaved: true, ..Label::default() },
                false,
            );
        });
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
        if !self.status.shows_last_edit {
            self.session.send(Command::GoTo(self.status.span[1].clone()));
        }
        // If the engine was on the lost GPU, this makes the session notice and replay its timeline on the CPU.
        self.session.send(Command::Inspect(Box::new(|engine| engine.finish())));
        self.session.send(Command::Save(Box::new(move |universe, label, _| {
            drop(sender.send(target.and_then(|target| target.save(&universe?, &label.notes))))
        })));
        match written.recv_timeout(RESCUE_TIME) {
            Ok(Ok(())) => "Start Agarium again to recover your work".into(),
            _ => "Start Agarium again to recover the last autosave".into(),
        }
    }
}
