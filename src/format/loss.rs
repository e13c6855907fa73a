//! What a file held that its universe does not.

use std::fmt;

use crate::units::grouped;

/// Something that was dropped in reading. Saving over the file would destroy it, so that must be asked for.
/// It is displayed as a clause that can follow the file's name and a colon.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// This many cells lay outside a bounded grid.
    Clipped(u128),
    /// The file was read under this rule, which has no match for some of its states.
    States { rule: String },
    /// An MCell file said how long its cells had been live.
    Ages,
    /// The rule that was asked for can have no background.
    Background,
    /// The text holds more patterns than the one that was read. The first of them is on this line.
    OtherPattern { line: usize },
    /// The names of the other files in a zip.
    OtherFiles(Vec<String>),
    /// The text defines a rule of its own from this line on.
    RuleTable { line: usize },
    /// A script in the comments would change the cells, with this command.
    Script { program: &'static str, command: &'static str },
    /// Some bytes of the comments were not UTF-8.
    UnreadableBytes,
    /// An RLE has no final `!`, so there is no telling whether its last row is whole.
    NoEndMark,
    /// It was opened under this rule and grid, in place of its own.
    RuleReplaced(String),
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clipped(cells) => write!(f, "{} cells outside the grid were clipped", grouped(cells)),
            Self::States { rule } => write!(f, "the marks, colours or other states that {rule} lacks were dropped"),
            Self::Ages => write!(f, "the ages of its cells were dropped"),
            Self::Background => write!(f, "its background was dropped"),
            Self::OtherPattern { line } => {
                write!(f, "it holds more than one pattern, and line {line} was not read as cells")
            }
            Self::OtherFiles(names) => write!(f, "the rest of the zip was left out: {}", listed(names)),
            Self::RuleTable { line } => write!(f, "the rule table at line {line} was not used"),
            Self::Script { program, command } => {
                write!(f, "its {program} script was not run, and would change the cells with {command}")
            }
            Self::UnreadableBytes => write!(f, "bytes of its comments that are not UTF-8 were replaced"),
            Self::NoEndMark => write!(f, "it has no final !, so it may be cut short"),
            Self::RuleReplaced(rule) => write!(f, "its own rule and grid were replaced by {rule}"),
        }
    }
}

/// The first few names, and how many more there are.
pub(super) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more)),
    }
}
