//! Pattern files. `docs/formats.md` describes each format and the limits.
//!
//! Reading has two steps. The text becomes a [`Draft`], which is what the file says. The draft is then placed, perhaps
//! under another rule or on another grid, and becomes a [`PatternFile`].
//!
//! | Files | Job |
//! |---|---|
//! | `disk` | Bytes: names, gzip, zip, encodings, and saving whole or not at all |
//! | `text` | Lines: what each may be, and what a forum or an e-mail did to them |
//! | `codec` | The reader and the writer of each format |
//! | `draft`, `tags`, `stated_rule`, `notes`, `loss` | What a file says besides its cells |
//! | `carried`, `rule_search` | The rule files that come with a pattern, and where else a rule is looked for |
//! | `placement`, `states`, `torus_3d`, `pattern_file` | From a draft to a universe |
//! | `endless` | The comment lines that hold an agar or a wick |
//! | `writing`, `limits` | What each format can hold |

mod carried;
mod codec;
mod disk;
mod draft;
mod endless;
mod limits;
mod loss;
mod notes;
mod pattern_file;
mod placement;
mod rule_search;
mod stated_rule;
mod states;
mod tags;
mod text;
mod torus_3d;
mod writing;

pub use codec::apgcode::{apgcode_strips, is_apgcode};
pub use codec::detect::parse;
pub use codec::rle::state_letters;
pub(crate) use disk::atomic::open_atomically;
pub use disk::atomic::{check_writable, write_atomically};
pub use disk::files::{read, read_file};
pub(crate) use disk::names::stem;
pub use disk::names::{has_pattern_extension, is_same_file};
pub use disk::rule_folders::{RuleFolders, decode_rule_file};
pub use disk::target::{Diverted, Target};
pub use draft::Draft;
pub use limits::{MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, check_generation};
pub use loss::Loss;
pub use notes::Notes;
pub use pattern_file::PatternFile;
#[cfg(feature = "cli")]
pub(crate) use stated_rule::extends;
pub use writing::{Format, write_clipping};
