//! From a stream of bytes to a draft: gzip, encodings and size limits.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_8};
use flate2::read::MultiGzDecoder;

use super::bytes::{read_at_most, read_packed};
use crate::error::{Error, Result};
use crate::format::codec::detect;
use crate::format::codec::source::Source;
use crate::format::draft::Draft;
use crate::format::limits::{MAX_UNZIPPED_BYTES, too_many_bytes};
use crate::format::loss::Loss;
use crate::format::text::line_kinds::is_comment;

/// A file is read about this much at a time.
const PIECE_BYTES: u64 = 1 << 20;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// Reads a pattern that is plain or gzipped. A plain one may have `limit` bytes.
pub fn read(source: &mut dyn Read, limit: u64) -> Result<Draft> {
    let magic = read_at_most(&mut *source, 2)?;
    let mut source = magic.as_slice().chain(source);
    if magic != GZIP_MAGIC {
        return read_text(&mut source, limit);
    }
    // Unpacking is quicker than reading cells, so a first pass refuses a damaged or oversized file soonest.
    let packed = read_packed(source)?;
    let unpacked = || MultiGzDecoder::new(&packed[..]);
    match io::copy(&mut unpacked().take(MAX_UNZIPPED_BYTES + 1), &mut io::sink()) {
        Ok(length) if length > MAX_UNZIPPED_BYTES => Err(too_many_bytes(MAX_UNZIPPED_BYTES)),
        Ok(_) => read_text(&mut unpacked(), MAX_UNZIPPED_BYTES),
        Err(error) => Err(Error::unusable("read its gzip data, which is damaged or cut short", error)),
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
        let last_line = piece.trim_end().rsplit(['\r', '\n']).next();
        let is_all_comments = last_line.is_some_and(is_comment);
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
                return Err(too_many_bytes(self.limit));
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
        if self.is_done { None } else { Some(self.read_piece()) }
    }
}
