//! A text that comes a piece at a time, so that a large file is never in memory whole.

use std::borrow::Cow;

use crate::error::{Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::text::line_kinds::{is_comment, is_words};
use crate::format::text::{Line, count_line_ends, lines_after};

/// Every piece is whole lines.
pub struct Source<'a> {
    /// The first piece, which is all of an ordinary file. The format is told from this.
    pub head: &'a str,
    pub rest: &'a mut dyn Iterator<Item = Result<String>>,
}

impl<'a> Source<'a> {
    pub fn new(head: &'a str, rest: &'a mut dyn Iterator<Item = Result<String>>) -> Self {
        Self { head, rest }
    }

    pub fn into_text(self) -> Result<Cow<'a, str>> {
        let mut text = Cow::Borrowed(self.head);
        for piece in self.rest {
            text.to_mut().push_str(&piece?);
        }
        Ok(text)
    }

    /// Visits each piece, with the number of lines before it.
    pub fn for_each_piece(self, mut visit: impl FnMut(&str, usize) -> Result<()>) -> Result<()> {
        visit(self.head, 0)?;
        let mut lines_before = 0;
        let mut previous = Cow::Borrowed(self.head);
        for piece in self.rest {
            lines_before += count_line_ends(&previous);
            previous = Cow::Owned(piece?);
            visit(&previous, lines_before)?;
        }
        Ok(())
    }

    pub fn for_each_line(self, mut visit: impl FnMut(&Line) -> Result<()>) -> Result<()> {
        self.for_each_piece(|piece, lines_before| lines_after(lines_before, piece).try_for_each(|line| visit(&line)))
    }

    /// For a format with cells on every line. Words above and below the cells become notes, and `read` gets the rest.
    pub fn read_lines(self, draft: &mut Draft, mut read: impl FnMut(&mut Draft, &Line) -> Result<()>) -> Result<()> {
        let mut has_cells = false;
        // The error for words that came after some cells, should more cells follow.
        let mut interruption = None;
        self.for_each_line(|line| {
            if line.text.is_empty() || is_comment(line.text) {
                return read(draft, line);
            }
            if is_words(line.text) {
                if has_cells && interruption.is_none() {
                    let error = bad_input!("{} is not cells, but there are more below it", excerpt(line.text));
                    interruption = Some(error.at_line(line.number));
                }
                return draft.read_note(line);
            }
            if let Some(error) = interruption.take() {
                return Err(error);
            }
            has_cells = true;
            read(draft, line)
        })
    }
}
