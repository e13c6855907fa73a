//! From bytes to text: gzip, zip, encodings and size limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Decoder, UTF_8};
use flate2::read::MultiGzDecoder;

use super::line_kinds::is_comment;
use super::source::Source;
use super::{Draft, Loss, bundle, detect};
use crate::error::{Error, Result, bad_input};

pub const MAX_FILE_BYTES: u64 = 4 << 30;
pub const MAX_UNZIPPED_BYTES: u64 = 1 << 30;
/// A file is read about this much at a time.
const PIECE_BYTES: u64 = 1 << 20;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

pub(super) fn past_limit(limit: u64) -> Error {
    bad_input!("the file is too large: the limit is {} GiB", limit >> 30)
}

/// The extension that names a file's format, in lower case. `.gz` does not count.
pub(super) fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
    Some(extension.to_owned())
}

/// Whether a file is named as a pattern is. Only its content decides how it is read.
pub fn has_pattern_extension(path: &Path) -> bool {
    extension(path)
        .is_some_and(|extension| ["rle", "cells", "txt", "lif", "life", "mc", "mcl", "l", "zip"].contains(&&*extension))
}

fn read_at_most(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit).read_to_end(&mut bytes).map_err(|error| Error::unusable("read it", error))?;
    Ok(bytes)
}

/// All the bytes of a compressed file.
fn read_packed(source: impl Read) -> Result<Vec<u8>> {
    let bytes = read_at_most(source, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(past_limit(MAX_FILE_BYTES)) } else { Ok(bytes) }
}

/// Reads a pattern in any format, whether plain, gzipped or the one pattern of a zip.
pub fn read(mut source: impl Read) -> Result<Draft> {
    let magic = read_at_most(&mut source, 4)?;
    let mut source = magic.as_slice().chain(source);
    if bundle::is_zip(&magic) {
        bundle::read(&read_packed(source)?, None)
    } else {
        read_member(&mut source, MAX_FILE_BYTES)
    }
}

/// As [`read`], but not for a zip. Unless it is gzipped, it may have `limit` bytes.
pub(super) fn read_member(source: &mut dyn Read, limit: u64) -> Result<Draft> {
    let magic = read_at_most(&mut *source, 2)?;
    let mut source = magic.as_slice().chain(source);
    if magic != GZIP_MAGIC {
        return read_text(&mut source, limit);
    }
    // Unpacking is quicker than reading cells, so a first pass refuses a damaged or oversized file soonest.
    let packed = read_packed(source)?;
    match io::copy(&mut MultiGzDecoder::new(&packed[..]).take(MAX_UNZIPPED_BYTES + 1), &mut io::sink()) {
        Ok(length) if length > MAX_UNZIPPED_BYTES => Err(past_limit(MAX_UNZIPPED_BYTES)),
        Ok(_) => read_text(&mut MultiGzDecoder::new(&packed[..]), MAX_UNZIPPED_BYTES),
        Err(error) => Err(Error::unusable("read its gzip data, which is damaged or cut short", error)),
    }
}

/// As [`read`]. `bundle.zip/NAME` is one file of a zip. Errors do not name the file, since placing the draft can add more.
pub fn read_file(path: &Path) -> Result<Draft> {
    let holder =
        path.ancestors().find(|ancestor| ancestor.exists()).filter(|&holder| holder != path && holder.is_file());
    let file = File::open(holder.unwrap_or(path)).map_err(|error| Error::unusable("open it", error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(past_limit(MAX_FILE_BYTES));
    }
    match holder.and_then(|holder| path.strip_prefix(holder).ok()) {
        Some(member) => bundle::read(&read_packed(file)?, Some(member)),
        None => read(file),
    }
}

fn read_text(source: &mut dyn Read, limit: u64) -> Result<Draft> {
    let mut pieces = Pieces {
        source,
        decoder: UTF_8.new_decoder(),
        text: String::new(),
        bytes_read: 0,
        limit,
        is_done: false,
        had_errors: false,
    };
    // The format is told from the first piece, so that must reach past the comments.
    let mut head = String::new();
    for piece in &mut pieces {
        let piece = piece?;
        let is_all_comments = piece.trim_end().rsplit(['\r', '\n']).next().is_some_and(is_comment);
        if head.is_empty() {
            head = piece;
        } else {
            head += &piece;
        }
        if !is_all_comments {
            break;
        }
    }
    let mut draft = detect::read(Source::new(&head, &mut pieces))?;
    if pieces.had_errors {
        draft.lose(Loss::UnreadableBytes);
    }
    Ok(draft)
}

/// The text of a file, in pieces of whole lines.
struct Pieces<'a> {
    source: &'a mut dyn Read,
    decoder: Decoder,
    /// What has been decoded but not handed out.
    text: String,
    bytes_read: u64,
    limit: u64,
    is_done: bool,
    had_errors: bool,
}

impl Pieces<'_> {
    fn read_piece(&mut self) -> Result<String> {
        loop {
            let bytes = read_at_most(&mut self.source, PIECE_BYTES)?;
            self.bytes_read += bytes.len() as u64;
            if self.bytes_read > self.limit {
                return Err(past_limit(self.limit));
            }
            self.is_done = (bytes.len() as u64) < PIECE_BYTES;
            let old_length = self.text.len();
            self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).expect("a piece is small"));
            let (_, _, had_errors) = self.decoder.decode_to_string(&bytes, &mut self.text, self.is_done);
            self.had_errors |= had_errors;
            if self.is_done {
                return Ok(std::mem::take(&mut self.text));
            }
            // A CR at the very end may be half of a CRLF.
            let fresh = &self.text[old_length..];
            if let Some(end) = fresh.strip_suffix('\r').unwrap_or(fresh).rfind(['\r', '\n']) {
                let rest = self.text.split_off(old_length + end + 1);
                return Ok(std::mem::replace(&mut self.text, rest));
            }
        }
    }
}

impl Iterator for Pieces<'_> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.is_done).then(|| self.read_piece())
    }
}
