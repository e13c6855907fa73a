//! Opening a pattern: a plain file, a gzipped one, or one member of a zip.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::bytes::{read_at_most, read_packed};
use super::rule_folders::RuleFolders;
use super::{bundle, stream};
use crate::error::{Error, Result};
use crate::format::draft::Draft;
use crate::format::limits::{MAX_FILE_BYTES, too_many_bytes};

/// Reads a pattern in any format, whether plain, gzipped or the one pattern of a zip.
pub fn read(mut source: impl Read) -> Result<Draft> {
    let magic = read_at_most(&mut source, 4)?;
    let mut source = magic.as_slice().chain(source);
    if bundle::is_zip(&magic) {
        bundle::read(&read_packed(source)?, None)
    } else {
        stream::read(&mut source, MAX_FILE_BYTES)
    }
}

/// As [`read`]. `bundle.zip/NAME` is one file of a zip. A rule is also looked for in the file's folder.
///
/// Placing the draft can fail too, so the path is left for the caller to put on either error, with [`Error::in_file`].
pub fn read_file(path: &Path) -> Result<Draft> {
    let existing = path.ancestors().find(|ancestor| ancestor.exists());
    let zip = existing.filter(|&existing| existing != path && existing.is_file());
    let file = File::open(zip.unwrap_or(path)).map_err(|error| Error::unusable("open it", error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(too_many_bytes(MAX_FILE_BYTES));
    }
    let mut draft = match zip.and_then(|zip| path.strip_prefix(zip).ok()) {
        Some(member) => bundle::read(&read_packed(file)?, Some(member))?,
        None => read(file)?,
    };
    draft.rule_folders = RuleFolders::default().after(zip.unwrap_or(path).parent().map(Path::to_owned));
    Ok(draft)
}
