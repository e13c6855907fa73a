//! Run-length encoding, the usual format for patterns: a header, then each row as runs of cells in one state.

mod body;
mod letters;
mod read;
mod short_runs;
mod write;

pub use letters::state_letters;
pub use read::{read, read_runs};
pub use write::{runs_of, write, write_framed};
