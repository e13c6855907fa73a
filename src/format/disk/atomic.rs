//! Replacing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};

/// The most links that are followed from one name, as in Linux.
const MOST_LINKS: usize = 40;

/// Where a chain of links ends, whether or not there is a file there yet.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = path.with_file_name("").join(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// A file that takes the place of `path` only when it is committed.
pub fn open_atomically(path: &Path) -> io::Result<AtomicWriteFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is a device or a pipe, which a save would replace"));
    }
    // Write through a link, not over it.
    AtomicWriteFile::open(end_of_links(path)?)
}

/// Replaces a file with these bytes, or leaves it as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = open_atomically(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|error| Error::write(path, error))
}

/// Fails now, as a fault of the input, if no file can be made at `path`.
pub fn check_writable(path: &Path) -> Result<()> {
    let trial = open_atomically(path).and_then(AtomicWriteFile::discard);
    trial.map_err(|error| Error::Unwritable { path: path.to_owned(), source: error.into() })
}
