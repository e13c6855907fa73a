//! Saving: a file is replaced whole or not at all, and is never one that could not be read back.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::atomic::{check_writable, open_atomically};
use super::names::{extension, is_gzip, stem};
use crate::error::{Error, ErrorKind, Result, bad_input};
use crate::format::limits::{MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, too_many_bytes};
use crate::format::notes::Notes;
use crate::format::writing::Format;
use crate::units::grouped;
use crate::universe::Universe;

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
            Ok(()) => return Ok(None),
            Err(error) if error.kind() == ErrorKind::Input => error,
            Err(error) => return Err(error),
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

        let mut copy = 0;
        loop {
            copy += 1;
            let number = if copy == 1 { String::new() } else { format!("-{copy}") };
            let path = self.path.with_file_name(format!("{stem}-generation-{generation}{number}.mc"));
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
            return Err(io::Error::other(too_many_bytes(self.limit)));
        }
        self.out.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
