//! A document as how it began and what was done to it. A soup of billions of cells takes a few lines this way,
//! and needs no reading back.
//!
//! An autosave is a journal as JSON. `docs/formats.md` describes its versions, and every one stays readable.

mod file;
mod parts;
mod two_state;
mod value;

pub use value::Journal;
