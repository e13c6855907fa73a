//! Files as bytes: their names, compression and encoding, and replacing one whole or not at all.

pub mod atomic;
mod bundle;
mod bytes;
pub mod files;
pub mod names;
pub mod rule_folders;
mod stream;
pub mod target;
