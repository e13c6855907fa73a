//! What the writers share.

use std::io::{self, Write};

use crate::format::notes::Notes;
use crate::format::text::lines;
use crate::universe::Universe;

/// What a format starts each kind of note with.
#[derive(Clone, Copy)]
pub struct Marks {
    pub name: &'static str,
    pub author: &'static str,
    pub comment: &'static str,
}

impl Marks {
    /// Those of RLE and macrocell.
    pub const USUAL: Self = Self { name: "#N", author: "#O", comment: "#C" };
}

/// What a writer is given.
pub struct Contents<'a> {
    /// It has no fill, so its cells are the true ones.
    pub universe: &'a Universe,
    pub notes: &'a Notes,
    /// Whole lines that describe the background.
    pub background_lines: &'a [String],
}

impl Contents<'_> {
    pub fn rule(&self) -> String {
        self.universe.rule.portable_name() + &self.universe.topology.suffix()
    }

    /// Writes the name, author and comments, each line behind its mark so that none can pass for anything else.
    pub fn write_notes(&self, marks: Marks, out: &mut dyn Write) -> io::Result<()> {
        for (mark, text) in [(marks.name, &self.notes.name), (marks.author, &self.notes.author)] {
            if !text.is_empty() {
                writeln!(out, "{mark} {}", text.replace(['\r', '\n'], " "))?;
            }
        }
        for comment in &self.notes.comments {
            // With a line end, an empty comment is still a line.
            let comment = format!("{comment}\n");
            for line in lines(&comment) {
                let marked = format!("{} {}", marks.comment, &comment[line.start..line.end]);
                writeln!(out, "{}", marked.trim_end())?;
            }
        }
        for line in self.background_lines {
            writeln!(out, "{line}")?;
        }
        Ok(())
    }
}
