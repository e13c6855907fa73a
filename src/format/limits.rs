//! How large a file may be. Nothing is written that these would refuse to read.

use num_bigint::BigUint;

use crate::error::{Error, Result, bad_input};
use crate::rule::State;
use crate::universe::MAX_LEAVES;

pub const MAX_FILE_BYTES: u64 = 4 << 30;
pub const MAX_UNZIPPED_BYTES: u64 = 1 << 30;
/// Longer numbers take quadratic time to read.
pub const MAX_GENERATION_DIGITS: usize = 20_000;
pub const MAX_COMMENTS: usize = 100_000;
pub const MAX_BACKGROUND_LINES: usize = 2 * MAX_LEAVES;

/// Fails if a file with this generation could not be read back.
pub fn check_generation(generation: &BigUint) -> Result<()> {
    // A digit is more than three bits, so an ordinary number need not be spelt out.
    let may_be_too_long = generation.bits() > 3 * MAX_GENERATION_DIGITS as u64;
    if may_be_too_long && generation.to_string().len() > MAX_GENERATION_DIGITS {
        return Err(bad_input!("the generation passes the limit of 20,000 digits for a file"));
    }
    Ok(())
}

/// The state with this number, if any rule can have it.
pub fn state_numbered(number: u32) -> Result<State> {
    number.try_into().map_err(|_| bad_input!("a cell has state {number}, but the limit is {}", State::MAX))
}

pub fn too_many_bytes(limit: u64) -> Error {
    bad_input!("the file is too large: the limit is {} GiB", limit >> 30)
}

pub fn too_many_background_lines() -> Error {
    bad_input!("the background passes the limit of 2^22 lines")
}

pub fn count_too_large() -> Error {
    bad_input!("a count is too large: it passes the coordinate limit of ±10^17")
}

pub fn reaches_too_far() -> Error {
    bad_input!("the pattern reaches past the coordinate limit of ±10^17")
}

/// The error for a pattern that `format` would have to spell out at unreadable length.
pub fn too_large_for(format: &str) -> std::io::Error {
    std::io::Error::other(bad_input!("the pattern is too large for {format}; macrocell (.mc) holds far more"))
}
