//! Rules that a file defines, by a table of transitions or by a tree. Both become a [`Tree`], and engines run that.
//!
//! | Files | Job |
//! |---|---|
//! | `file`, `sections`, `built_in` | A whole rule file |
//! | `table_section`, `symmetry`, `compile`, `state_set` | From `@TABLE` to a tree |
//! | `tree_section`, `diagram` | `@TREE`, and the tree itself |
//! | `lookup`, `selects`, `passive` | A tree as engines run it |
//! | `looks`, `icons` | `@NAMES`, `@COLORS` and `@ICONS` |

mod built_in;
mod compile;
mod diagram;
mod file;
mod icons;
mod looks;
mod lookup;
mod passive;
mod sections;
pub(crate) mod selects;
mod state_set;
mod symmetry;
mod table_section;
mod tree_section;

pub(crate) use built_in::BUILT_IN;
pub use diagram::{CENTRE, Level, MAX_BRANCHES, Tree};
pub(crate) use file::Borrowed;
pub use file::RuleFile;
pub use icons::{IconSet, Icons};
pub(crate) use lookup::{Digit, Lookup};
