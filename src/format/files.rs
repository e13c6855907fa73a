//! Bytes in and out: gzip, text encodings, size limits and atomic saves.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::{Draft, Format, Notes};
use crate::error::{Error, Result, bad_input};
use crate::universe::Universe;

pub const MAX_FILE_BYTES: u64 = 4 << 30;
pub const MAX_UNZIPPED_BYTES: u64 = 1 << 30;

fn past_limit(limit: u64) -> Error {
    bad_input!("the file is too large: the limit is {} GiB", limit >> 30)
}

fn read_at_most(source: impl Read, limit: u64, what: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match source.take(limit + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > limit => Err(past_limit(limit)),
        Ok(_) => Ok(bytes),
        Err(error) => Err(bad_input!("cannot read {what}: {error}")),
    }
}

/// Reads a pattern in any format, gzipped or not.
pub fn read(source: impl Read) -> Result<Draft> {
    let mut bytes = read_at_most(source, MAX_FILE_BYTES, "it")?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        bytes = read_at_most(MultiGzDecoder::new(&bytes[..]), MAX_UNZIPPED_BYTES, "its gzip data")?;
    }
    super::parse(&encoding_rs::UTF_8.decode(&bytes).0)
}

/// As [`read`]. Errors do not name the file, since placing the draft can add more.
pub fn read_file(path: &Path) -> Result<Draft> {
    let file = File::open(path).map_err(|error| bad_input!("cannot open it: {error}"))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(past_limit(MAX_FILE_BYTES));
    }
    read(file)
}

/// A file to save to, in the format that its extension names.
#[derive(Debug, Clone)]
pub struct Target {
    pub path: PathBuf,
    pub format: Format,
    gzip: bool,
}

impl Target {
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        let format = match plain.rsplit_once('.').map(|(_, extension)| extension) {
            Some("rle") => Format::Rle,
            Some("cells" | "txt") => Format::Plaintext,
            Some("lif" | "life") => Format::Life106,
            Some("mc") => Format::Macrocell,
            _ => {
                return Err(
                    bad_input!("end the name in .rle, .cells, .lif or .mc, then .gz if wanted").at(path.display())
                );
            }
        };
        Ok(Self { path: path.to_owned(), format, gzip: plain != name })
    }

    /// Fails now if saving this universe is bound to fail later.
    pub fn check(&self, universe: &Universe) -> Result<()> {
        self.format.check_holds(universe).map_err(|error| error.at(self.path.display()))?;
        check_writable(&self.path)
    }

    /// Replaces the file whole, or leaves it as it was.
    pub fn save(&self, universe: &Universe, notes: &Notes) -> Result<()> {
        let mut file = open_atomically(&self.path).map_err(|error| write_failure(&self.path, &error))?;
        let write = |out: &mut dyn Write, limit: u64| {
            let mut out = BufWriter::with_capacity(1 << 16, Limited { out, written: 0, limit });
            self.format.write(universe, notes, &mut out).map_err(|error| error.at(self.path.display()))?;
            out.flush().map_err(|error| write_failure(&self.path, &error))
        };
        if self.gzip {
            let mut zipped = GzEncoder::new(&mut file, Compression::fast());
            write(&mut zipped, MAX_UNZIPPED_BYTES)?;
            zipped.finish().map_err(|error| write_failure(&self.path, &error))?;
        } else {
            write(&mut file, MAX_FILE_BYTES)?;
        }
        file.commit().map_err(|error| write_failure(&self.path, &error))
    }
}

/// A file that takes the place of `path` only when it is committed.
pub(crate) fn open_atomically(path: &Path) -> io::Result<AtomicWriteFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is a device or a pipe, which a save would replace"));
    }
    // Write through a link, not over it.
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = open_atomically(path).and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
    written.map_err(|error| write_failure(path, &error))
}

/// Fails now, as a fault of the input, if no file can be made at `path`.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    open_atomically(path)
        .and_then(AtomicWriteFile::discard)
        .map_err(|error| bad_input!("{}", write_failure(path, &error)))
}

pub(crate) fn write_failure(path: &Path, error: &io::Error) -> Error {
    Error::Failure(format!("cannot write {}: {error}", path.display()))
}

/// Refuses to write a file that could not be read back.
struct Limited<'a> {
    out: &'a mut dyn Write,
    written: u64,
    limit: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        if self.written > self.limit {
            return Err(io::Error::other(past_limit(self.limit)));
        }
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
