//! Reading no more bytes than a limit allows.

use std::io::Read;

use crate::error::{Error, Result};
use crate::format::limits::{MAX_FILE_BYTES, too_many_bytes};

pub fn read_at_most(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit).read_to_end(&mut bytes).map_err(|error| Error::unusable("read it", error))?;
    Ok(bytes)
}

/// All the bytes of a compressed file.
pub fn read_packed(source: impl Read) -> Result<Vec<u8>> {
    let bytes = read_at_most(source, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_many_bytes(MAX_FILE_BYTES));
    }
    Ok(bytes)
}
