//! Unsaved work, kept on disk until it is saved or given up, so that a crash does not lose it.
//!
//! Each running program holds a lock on a file of its own. Work whose lock is free was left by one that died.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::app::document::Document;
use crate::app::jobs::Job;
use crate::app::notices::Notices;
use crate::app::services::Services;
use crate::error::{Error, Result};
use crate::format::{self, write_atomically};
use crate::session::{Journal, Metadata};

const INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// Autosaving is under way for one part in this many of the time, at most.
const THRIFT: u32 = 10;
/// How long to wait for the session when the window cannot go on.
const RESCUE_TIME: Duration = Duration::from_secs(30);

const JOURNAL: &str = "journal";
/// Earlier releases autosaved a small universe as a pattern file.
const CELLS: &str = "mc";
const LOCK: &str = "lock";

/// What an autosave holds, as far as is needed to tell that it is out of date.
#[derive(PartialEq)]
struct Contents {
    revision: u64,
    metadata: Metadata,
}

/// An autosave that is being written.
struct Writing {
    /// Gives the metadata that was written.
    job: Job<Result<Metadata>>,
    began: Instant,
}

pub struct Recovery {
    folder: PathBuf,
    path: PathBuf,
    /// Taken when there is first something to keep.
    lock: Option<File>,
    /// What is on disk, or on its way there.
    kept: Option<Contents>,
    writing: Option<Writing>,
    next_write: Instant,
    /// Recovered work that has not been autosaved afresh yet.
    adopted: Option<PathBuf>,
    is_failing: bool,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

fn is_orphan(autosave: &Path) -> bool {
    File::open(autosave.with_extension(LOCK)).map_or(true, |lock| lock.try_lock().is_ok())
}

pub fn read(autosave: &Path) -> Result<Journal> {
    let journal = if has_extension(autosave, JOURNAL) {
        let bytes = fs::read(autosave).map_err(|error| Error::unusable("read it", error));
        bytes.and_then(|bytes| Journal::from_bytes(&bytes))
    } else {
        format::read_file(autosave).and_then(format::Draft::place).map(Journal::from)
    };
    journal.map_err(|error| error.in_file(autosave))
}

pub fn delete(autosave: &Path) {
    for extension in [CELLS, JOURNAL, LOCK] {
        // Not all of them are there, and one that cannot be deleted is only offered again.
        let _ = fs::remove_file(autosave.with_extension(extension));
    }
}

impl Recovery {
    pub fn new(home: &Path) -> Self {
        let folder = home.join("recovery");
        let started = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
        let path = folder.join(format!("{started}-{}.{JOURNAL}", std::process::id()));
        Self {
            folder,
            path,
            lock: None,
            kept: None,
            writing: None,
            next_write: Instant::now(),
            adopted: None,
            is_failing: false,
        }
    }

    /// The latest work that no running program owns.
    pub fn orphan(&self) -> Option<PathBuf> {
        let files = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        let autosaves = files.filter(|path| has_extension(path, CELLS) || has_extension(path, JOURNAL));
        autosaves.filter(|autosave| is_orphan(autosave)).max()
    }

    pub fn adopt(&mut self, autosave: PathBuf) {
        self.adopted = Some(autosave);
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// Takes this program's lock, and gives the path that it guards.
    fn claim(&mut self) -> Result<PathBuf> {
        if self.lock.is_none() {
            self.lock = Some(self.take_lock().map_err(|error| Error::write(&self.path, error))?);
        }
        Ok(self.path.clone())
    }

    fn take_lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.path.with_extension(LOCK))?;
        lock.lock()?;
        Ok(lock)
    }

    pub fn clear(&mut self) {
        self.kept = None;
        if self.lock.take().is_some() {
            delete(&self.path);
        }
    }

    /// Starts an autosave if one is due.
    pub fn autosave(&mut self, services: &mut Services) {
        if self.is_writing() || !services.document.is_current() {
            return;
        }
        let status = services.status();
        if !status.is_unsaved {
            return self.clear();
        }
        let contents = Contents { revision: status.revision, metadata: status.metadata.clone() };
        if self.kept.as_ref() == Some(&contents) {
            return;
        }
        if let Some(wait) = self.next_write.checked_duration_since(Instant::now()) {
            return services.context.request_repaint_after(wait);
        }
        self.kept = Some(contents);
        let path = self.claim();
        let journal = services.document.journal();
        let job = services.jobs.spawn(|_| {
            let journal = journal.wait()?;
            write_atomically(&path?, &journal.to_bytes()?)?;
            Ok(journal.metadata)
        });
        self.writing = Some(Writing { job, began: Instant::now() });
    }

    /// Takes note of the autosave that was being written, if that is over.
    pub fn collect(&mut self, notices: &mut Notices) {
        let Some(writing) = self.writing.take_if(|writing| writing.job.control.is_finished()) else { return };
        let Some(written) = writing.job.poll() else { return };
        let interval = if written.is_ok() { INTERVAL } else { RETRY_INTERVAL };
        self.next_write = Instant::now() + interval.max(THRIFT * writing.began.elapsed());
        match &written {
            Ok(metadata) => {
                // Recovered work is marked so. Anything else is another document, and no copy of what was adopted.
                if metadata.is_unsaved
                    && let Some(adopted) = self.adopted.take()
                {
                    delete(&adopted);
                }
            }
            Err(error) => {
                self.kept = None;
                if !self.is_failing {
                    notices.complain(&error.clone().at("Your edits are not being autosaved"));
                }
            }
        }
        self.is_failing = written.is_err();
    }

    /// Autosaves on this thread.
    pub fn write_now(&mut self, document: &mut Document) -> Result<()> {
        // An older autosave must not land on top of this one.
        if let Some(older) = self.writing.take() {
            older.job.wait(RESCUE_TIME);
        }
        let path = self.claim()?;
        let journal = document.journal().wait_at_most(RESCUE_TIME)?;
        write_atomically(&path, &journal.to_bytes()?)
    }
}
