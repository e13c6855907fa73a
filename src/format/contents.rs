//! What the writers share.

use std::io::{self, Write};

use super::Notes;
use super::text::lines;
use crate::universe::{Pattern, Universe};

/// What a writer is given.
pub(super) struct Contents<'a> {
    pub universe: &'a Universe,
    /// The true cells to write.
    pub cells: &'a Pattern,
    pub notes: &'a Notes,
    /// Whole lines that describe the background.
    pub directives: &'a [String],
}

impl Contents<'_> {
    pub fn rule(&self) -> String {
        self.universe.rule.portable_name() + &self.universe.grid_suffix()
    }

    /// Writes the name, author and comments, each line behind its mark so that none can pass for anything else.
    pub fn write_notes(&self, [name, author, comment]: [&str; 3], out: &mut dyn Write) -> io::Result<()> {
        for (mark, text) in [(name, &self.notes.name), (author, &self.notes.author)] {
            if !text.is_empty() {
                writeln!(out, "{mark} {}", text.replace(['\r', '\n'], " "))?;
            }
        }
        for text in &self.notes.comments {
            let text = format!("{text}\n");
            lines(&text).try_for_each(|line| {
                writeln!(out, "{}", format!("{comment} {}", &text[line.start..line.end]).trim_end())
            })?;
        }
        self.directives.iter().try_for_each(|directive| writeln!(out, "{directive}"))
    }
}
