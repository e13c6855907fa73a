//! Unsaved work, kept on disk until it is saved or given up, so that a crash does not lose it.
//!
//! Each running program holds a lock on a file of its own. Work whose lock is free was left by one that died.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Explorer;
use crate::engine::EngineKind;
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Notes, Target, write_atomically, write_failure};
use crate::session::{Command, Journal};

const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// How long to wait for the timeline to be replayed after the GPU is lost.
const RESCUE_TIME: Duration = Duration::from_secs(30);
/// Past this much engine memory, reading a universe back would hold up its run, so its journal is kept instead.
const MOST_BYTES: u64 = 128 << 20;
const CELLS: &str = "mc";
const JOURNAL: &str = "journal";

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
    let _ = [work.with_extension(CELLS), work.with_extension(JOURNAL), lock_of(work)].map(fs::remove_file);
}

impl Recovery {
    pub fn new(home: &Path) -> Self {
        let started = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
        let path = home.join("recovery").join(format!("{started}-{}.{CELLS}", std::process::id()));
        Self { path, lock: None, kept: None, next: Some(Instant::now()), adopted: None, has_complained: false }
    }

    /// The latest work that no running program owns.
    pub fn orphan(&self) -> Option<PathBuf> {
        let files = fs::read_dir(self.path.parent()?).ok()?.flatten().map(|entry| entry.path());
        let is_free = |work: &PathBuf| File::open(lock_of(work)).map_or(true, |lock| lock.try_lock().is_ok());
        files
            .filter(|path| path.extension().is_some_and(|extension| extension == CELLS || extension == JOURNAL))
            .filter(is_free)
            .max()
    }

    fn claim(&mut self) -> Result<PathBuf> {
        if self.lock.is_none() {
            let take = || {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                File::create(lock_of(&self.path)).and_then(|lock| lock.lock().map(|()| lock))
            };
            self.lock = Some(take().map_err(|error| write_failure(&self.path, &error))?);
        }
        Ok(self.path.clone())
    }

    pub fn clear(&mut self) {
        self.kept = None;
        if self.lock.take().is_some() {
            discard(&self.path);
        }
    }
}

/// A write that has been given what it needs, to be run on any thread. It says whether it was of recovered work.
type Copying = Box<dyn FnOnce() -> Result<bool> + Send>;

impl Explorer {
    fn keeps_journal(&self) -> bool {
        self.status.memory > MOST_BYTES && self.status.engine != EngineKind::Hashlife
    }

    /// Asks the session for the document, and hands `run` the work of putting it at `path`.
    fn copy_to(&mut self, path: PathBuf, run: impl FnOnce(Copying) + Send + 'static) {
        let (journal_path, is_recovered) = (path.with_extension(JOURNAL), self.status.label.is_unsaved);
        // Only one of the two forms may be left.
        let done = move |stale: &Path| {
            let _ = fs::remove_file(stale);
            is_recovered
        };
        self.session.send(match self.keeps_journal() {
            true => Command::Journal(Box::new(move |journal| {
                run(Box::new(move || write_atomically(&journal_path, &journal.to_bytes()?).map(|()| done(&path))));
            })),
            false => Command::Save(Box::new(move |universe, label, _| {
                run(Box::new(move || {
                    let (universe, mut target) = (universe?, Target::new(&path)?);
                    target.format = format::Format::fullest_for(&universe);
                    target.save(&universe, &label.notes).map(|()| done(&journal_path))
                }));
            })),
        });
    }

    /// Keeps the copy on disk in step with the document. The reading and writing happen on other threads.
    pub(super) fn autosave(&mut self) {
        let can_copy = self.status.shows_last_edit || self.keeps_journal();
        let Some(recovery) = self.recovery.as_mut().filter(|_| self.is_current) else { return };
        let (Some(next), status) = (recovery.next, &self.status) else { return };
        let state = Some((status.revision, status.label.notes.clone()));
        if !status.is_unsaved {
            return recovery.clear();
        } else if recovery.kept == state || !can_copy {
            return;
        } else if next > Instant::now() {
            return self.context.request_repaint_after(next - Instant::now());
        }
        (recovery.kept, recovery.next) = (state, None);
        self.writes += 1;
        let (start, postbox) = (Instant::now(), self.postbox.clone());
        match recovery.claim() {
            Err(error) => self.autosaved(Err(error), start),
            Ok(path) => self.copy_to(path, move |copy| {
                postbox.spawn(|| Ok(copy()), move |explorer, written| explorer.autosaved(written, start))
            }),
        }
    }

    fn autosaved(&mut self, written: Result<bool>, start: Instant) {
        self.writes -= 1;
        let Some(recovery) = &mut self.recovery else { return };
        let interval = if written.is_ok() { INTERVAL } else { RETRY_INTERVAL };
        recovery.next = Some(Instant::now() + interval.max(10 * start.elapsed()));
        let had_complained = std::mem::replace(&mut recovery.has_complained, written.is_err());
        match written {
            Ok(is_recovered) => recovery.adopted.take_if(|_| is_recovered).into_iter().for_each(|work| discard(&work)),
            Err(error) => {
                recovery.kept = None;
                if !had_complained {
                    self.complain(&Error::Failure(format!("Your edits are not being autosaved: {error}")));
                }
            }
        }
    }

    /// Opens work that was left behind. Its file stays until this program has a copy of its own.
    pub(super) fn recover(&mut self, work: PathBuf) {
        let (path, place) = (work.clone(), work.display().to_string());
        let read = move || match path.extension().is_some_and(|extension| extension == JOURNAL) {
            true => Journal::from_bytes(&fs::read(&path).map_err(|error| bad_input!("cannot read it: {error}"))?),
            false => format::read_file(&path)?.place().map(Journal::from),
        };
        self.postbox.spawn(
            move || read().map_err(|error| error.at(place)),
            move |explorer, journal| {
                explorer.recovery.iter_mut().for_each(|recovery| recovery.adopted = Some(work.clone()));
                explorer.look_at(&journal.start);
                explorer.send(Command::Resume(Box::new(journal)));
            },
        );
    }

    pub(super) fn discard_recovered(work: &Path) {
        discard(work);
    }

    /// Writes unsaved work now, because the window cannot go on. Returns what to tell the user.
    pub fn rescue(&mut self) -> String {
        let Some(path) =
            self.recovery.as_mut().filter(|_| self.status.is_unsaved || !self.is_current).map(Recovery::claim)
        else {
            return "No edits were lost".into();
        };
        if !self.keeps_journal() {
            if !self.status.shows_last_edit {
                self.session.send(Command::GoTo(self.status.span[1].clone()));
            }
            // If the engine was on the lost GPU, this makes the session notice and replay its timeline on the CPU.
            self.session.send(Command::Inspect(Box::new(|engine| engine.finish())));
        }
        let (sender, copies) = std::sync::mpsc::channel();
        match path {
            Ok(path) => self.copy_to(path, move |copy| drop(sender.send(copy))),
            Err(_) => drop(sender),
        }
        match copies.recv_timeout(RESCUE_TIME).map(|copy| copy()) {
            Ok(Ok(_)) => "Start Agarium again to recover your work".into(),
            _ => "Start Agarium again to recover the last autosave".into(),
        }
    }
}
