//! Saving: a file is replaced whole or not at all, and is never one that could not be read back.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::files::{extension, past_limit};
use super::{Format, MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, Notes};
use crate::error::{Error, ErrorKind, Result, bad_input};
use crate::units::grouped;
use crate::universe::Universe;

/// The most links that are followed from one name, as in Linux.
const MOST_LINKS: usize = 40;
/// The bytes of a name that are kept when more is added to it. Most file systems allow 255 in all.
const LONGEST_STEM: usize = 200;

/// A file to save to, in the format that its extension names.
#[derive(Debug, Clone)]
pub struct Target {
    pub path: PathBuf,
    pub format: Format,
    gzip: bool,
}

/// A save that went to another file than the one that was asked for. It is displayed as why, and where.
#[derive(Debug, Clone)]
pub struct Diverted {
    refusal: Error,
    pub path: PathBuf,
}

impl std::fmt::Display for Diverted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}. It is saved as {} instead", self.refusal, self.path.display())
    }
}

impl Target {
    pub fn new(path: &Path) -> Result<Self> {
        let format = match extension(path).as_deref() {
            Some("rle") => Format::Rle,
            Some("cells" | "txt") => Format::Plaintext,
            Some("lif" | "life") => Format::Life106,
            Some("mc") => Format::Macrocell,
            _ => {
                return Err(bad_input!("end the name in .rle, .cells, .lif or .mc, then .gz if wanted").in_file(path));
            }
        };
        Ok(Self { path: path.to_owned(), format, gzip: is_gzip(path) })
    }

    /// Fails now if saving this universe is bound to fail later.
    pub fn check(&self, universe: &Universe) -> Result<()> {
        self.format.check_holds(universe).map_err(|error| error.in_file(&self.path))?;
        check_writable(&self.path)
    }

    /// Replaces the file whole, or leaves it as it was.
    pub fn save(&self, universe: &Universe, notes: &Notes) -> Result<()> {
        self.written(universe, notes)?.commit().map_err(|error| Error::write(&self.path, error))
    }

    /// As [`Self::save`], but a universe that this format cannot hold is [saved beside it](Self::save_beside).
    pub fn save_or_divert(&self, universe: &Universe, notes: &Notes) -> Result<Option<Diverted>> {
        let refusal = match self.save(universe, notes) {
            Err(error) if error.kind() == ErrorKind::Input => error,
            outcome => return outcome.map(|()| None),
        };
        match self.save_beside(universe, notes) {
            Ok(path) => Ok(Some(Diverted { refusal, path })),
            Err(error) if error.kind() == ErrorKind::Input => Err(refusal),
            Err(error) => Err(Error::Failure(format!("{refusal}. It could not be saved beside it: {error}"))),
        }
    }

    /// Saves a universe that cannot go to this file as `NAME-generation-N.mc` beside it. No file is ever replaced:
    /// a name that is taken gets a number.
    pub fn save_beside(&self, universe: &Universe, notes: &Notes) -> Result<PathBuf> {
        let stem = stem(&self.path);
        let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
        let generation = grouped(&universe.generation).replace(',', "");
        let extension = if Format::fullest_for(universe) == Format::Rle { "rle" } else { "mc" };
        let mut copy = 0;
        loop {
            copy += 1;
            let number = if copy == 1 { String::new() } else { format!("-{copy}") };
            let path = self.path.with_file_name(format!("{stem}-generation-{generation}{number}.{extension}"));
            if path.symlink_metadata().is_ok() {
                continue;
            }
            let file = Self::new(&path)?.written(universe, notes)?;
            // Another run may have taken the name in the meantime.
            // The placeholder is closed first, since Windows will not replace a file that is open.
            match File::create_new(&path).map(drop).and_then(|()| file.commit()) {
                Ok(()) => return Ok(path),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Error::write(&path, error)),
            }
        }
    }

    /// The new file, ready to take the place of the old.
    fn written(&self, universe: &Universe, notes: &Notes) -> Result<AtomicWriteFile> {
        let mut file = open_atomically(&self.path).map_err(|error| Error::write(&self.path, error))?;
        let write = |out: &mut dyn Write, limit: u64| {
            let mut out = BufWriter::with_capacity(1 << 16, Limited { out, written: 0, limit });
            self.format.write(universe, notes, &mut out).map_err(|error| error.in_file(&self.path))?;
            out.flush().map_err(|error| match error.downcast::<Error>() {
                Ok(refusal) => refusal.in_file(&self.path),
                Err(error) => Error::write(&self.path, error),
            })
        };
        if self.gzip {
            let mut zipped = GzEncoder::new(&mut file, Compression::fast());
            write(&mut zipped, MAX_UNZIPPED_BYTES)?;
            zipped.finish().map_err(|error| Error::write(&self.path, error))?;
        } else {
            write(&mut file, MAX_FILE_BYTES)?;
        }
        Ok(file)
    }
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// A file's name less its extension, and less `.gz`. Other dots stay.
pub(crate) fn stem(path: &Path) -> String {
    let plain = if is_gzip(path) { path.with_extension("") } else { path.to_owned() };
    plain.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether two paths lead to one file, through whatever links.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| path.canonicalize().ok();
    identity(first).is_some() && identity(first) == identity(second)
}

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
pub(crate) fn open_atomically(path: &Path) -> io::Result<AtomicWriteFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is a device or a pipe, which a save would replace"));
    }
    // Write through a link, not over it.
    AtomicWriteFile::open(end_of_links(path)?)
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = open_atomically(path).and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
    written.map_err(|error| Error::write(path, error))
}

/// Fails now, as a fault of the input, if no file can be made at `path`.
pub fn check_writable(path: &Path) -> Result<()> {
    open_atomically(path)
        .and_then(AtomicWriteFile::discard)
        .map_err(|error| Error::Unwritable { path: path.to_owned(), source: error.into() })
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
