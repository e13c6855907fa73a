//! Backgrounds, kept in comment lines so that other programs still open the file.
//!
//! The body of the file holds true cells, and these lines say which parts of the universe they are. `docs/formats.md`
//! lists them. A file has the lowest version that can say what it holds.

mod parts;
mod read;
mod write;

pub use read::Description;
pub use write::{Described, describe};
