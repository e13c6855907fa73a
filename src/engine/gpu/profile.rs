//! Which shape of the step has won, for each adapter, driver, rule and size of work. It is kept in a file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Gpu, Shape, describe};
use crate::rule::Rule;

/// A range of numbers of awake tiles, over which one shape is taken to be best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WorkSize(usize);

/// The most tiles in each size but the last. A fuse has the first, 4,096² the second and 16,384² the fourth.
const SIZE_LIMITS: [usize; 4] = [32, 128, 512, 2048];

impl WorkSize {
    pub fn of(tiles: usize) -> Self {
        Self(SIZE_LIMITS.partition_point(|&limit| limit < tiles))
    }
}

impl fmt::Display for WorkSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SIZE_LIMITS.get(self.0) {
            Some(limit) => write!(f, "up to {limit} tiles"),
            None => write!(f, "over {} tiles", SIZE_LIMITS[self.0 - 1]),
        }
    }
}

type Winners = BTreeMap<String, Shape>;

/// The file is only a cache. If it cannot be read or written, the shapes are timed again.
#[derive(Default)]
pub struct Profile {
    file: OnceLock<PathBuf>,
    /// Those of this run. They are newer than the file's.
    winners: Mutex<Winners>,
}

fn key(gpu: &Gpu, rule: &Rule, size: WorkSize) -> String {
    let adapter = describe(&gpu.adapter);
    let driver = gpu.driver();
    format!("{adapter}; {driver}; agarium {}; {rule}; {size}", env!("CARGO_PKG_VERSION"))
}

impl Profile {
    pub fn keep_in(&self, file: PathBuf) {
        self.file.get_or_init(|| file);
    }

    fn stored(&self) -> Winners {
        let Some(file) = self.file.get() else { return Winners::new() };
        let Ok(bytes) = std::fs::read(file) else { return Winners::new() };
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn winner(&self, gpu: &Gpu, rule: &Rule, size: WorkSize) -> Option<Shape> {
        let key = key(gpu, rule, size);
        let winners = self.winners.lock().unwrap_or_else(PoisonError::into_inner);
        winners.get(&key).copied().or_else(|| self.stored().remove(&key))
    }

    pub fn record(&self, gpu: &Gpu, rule: &Rule, size: WorkSize, shape: Shape) {
        let mut winners = self.winners.lock().unwrap_or_else(PoisonError::into_inner);
        winners.insert(key(gpu, rule, size), shape);
        let Some(file) = self.file.get() else { return };
        // Another program may have added to the file.
        let mut all = self.stored();
        all.extend(winners.clone());
        if let Err(error) = write(file, &all) {
            log::warn!("cannot write {}: {error}", file.display());
        }
    }
}

fn write(file: &Path, winners: &Winners) -> std::io::Result<()> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
    let mut out = atomic_write_file::AtomicWriteFile::open(file)?;
    serde_json::to_writer_pretty(&mut out, winners)?;
    out.commit()
}
