//! Unsaved work, kept on disk until it is saved or given up, so that a crash does not lose it.
//!
//! Each running program holds a lock on a file of its own. Work whose lock is free was left by one that died.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Explorer;
use crate::error::{Error, Result};
use crate::format::{self, write_atomically};
use crate::session::{Command, Journal, Metadata};

const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// How long to wait for the session when the window cannot go on.
const RESCUE_TIME: Duration = Duration::from_secs(30);
/// Earlier releases autosaved a small universe as a pattern file.
const CELLS: &str = "mc";
const JOURNAL: &str = "journal";

pub struct Recovery {
    path: PathBuf,
    /// Taken when there is first something to keep.
    lock: Option<File>,
    /// The revision and metadata that are on disk, or on their way.
    kept: Option<(u64, Metadata)>,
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
        let path = home.join("recovery").join(format!("{started}-{}.{JOURNAL}", std::process::id()));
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
            self.lock = Some(take().map_err(|error| Error::write(&self.path, error))?);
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

/// Returns whether it may be recovered work that was written.
fn write_journal(path: &Path, journal: &Journal) -> Result<bool> {
    write_atomically(path, &journal.to_bytes()?)?;
    Ok(journal.metadata.is_unsaved)
}

impl Explorer {
    /// Keeps the copy on disk in step with the document. The reading and writing happen on other threads.
    pub(super) fn autosave(&mut self) {
        let Some(recovery) = self.recovery.as_mut().filter(|_| self.is_current) else { return };
        let (Some(next), status) = (recovery.next, &self.status) else { return };
        let state = Some((status.revision, status.metadata.clone()));
        if !status.is_unsaved {
            return recovery.clear();
        } else if recovery.kept == state {
            return;
        } else if next > Instant::now() {
            return self.context.request_repaint_after(next - Instant::now());
        }
        (recovery.kept, recovery.next) = (state, None);
        let path = recovery.claim();
        let start = Instant::now();
        let job = self.begin_write(move |explorer, written| explorer.autosaved(written, start));
        self.session.send(Command::Journal(Box::new(|journal| job.run(move || write_journal(&path?, &journal)))));
    }

    fn autosaved(&mut self, written: Result<bool>, start: Instant) {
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
        let (path, place) = (work.clone(), work.clone());
        let read = move || match path.extension().is_some_and(|extension| extension == JOURNAL) {
            true => Journal::from_bytes(&fs::read(&path).map_err(|error| Error::unusable("read it", error))?),
            false => format::read_file(&path)?.place().map(Journal::from),
        };
        self.dispatcher.spawn(
            move || read().map_err(|error| error.in_file(place)),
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
        let (sender, journals) = std::sync::mpsc::channel();
        self.session.send(Command::Journal(Box::new(move |journal| drop(sender.send(journal)))));
        match journals.recv_timeout(RESCUE_TIME).map(|journal| write_journal(&path?, &journal)) {
            Ok(Ok(_)) => "Start Agarium again to recover your work".into(),
            _ => "Start Agarium again to recover the last autosave".into(),
        }
    }
}
