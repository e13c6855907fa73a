//! A file for each format, with its reader and its writer. `detect` chooses the reader.

pub mod apgcode;
pub mod contents;
mod counts;
mod dblife;
pub mod detect;
pub mod life;
pub mod macrocell;
mod mcell;
pub mod plaintext;
pub mod rle;
pub mod source;

use crate::error::{Error, bad_input};

/// The error for a format with no end mark, in which the cells of two patterns would run together.
fn second_pattern() -> Error {
    bad_input!("a second pattern starts here; save each in a file of its own")
}
