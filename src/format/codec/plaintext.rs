//! Plaintext (`.cells`): a picture in dots and Os.

use std::io::{self, Read, Write};

use super::contents::{Contents, Marks};
use super::source::Source;
use crate::error::Result;
use crate::format::draft::Draft;
use crate::format::limits::too_large_for;
use crate::format::text::line_kinds::is_comment;
use crate::format::text::picture::Picture;
use crate::format::text::rule_words::rule_in;
use crate::universe::{PatternBuilder, Point};

pub fn read(source: Source, picture: Picture, draft: &mut Draft) -> Result<()> {
    let mut builder = PatternBuilder::default();
    let mut y = 0;
    source.read_lines(draft, |draft, line| {
        if y > 0 && !draft.notes.name.is_empty() && line.text.starts_with("!Name:") {
            return Err(super::second_pattern().at_line(line.number));
        } else if is_comment(line.text) && !picture.is_row_of_hashes(line.text) {
            draft.read_note(line)?;
        } else if !line.text.is_empty() {
            let width = line.locate(picture.read_row(line, Point::new(0, y), &mut builder))?;
            y += 1;
            builder.share_rows_above(y);
            draft.stated_size = Point::new(draft.stated_size.x.max(width), y);
        } else if y > 0 {
            y += 1;
        }
        Ok(())
    })?;
    draft.cells = builder.build().into();
    Ok(())
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let cells = contents.universe.cells.plane(0);
    let frame = cells.bounds().unwrap_or_default();
    if frame.area() > 1 << 30 {
        return Err(too_large_for("plaintext"));
    }
    contents.write_notes(Marks { name: "!Name:", author: "!Author:", comment: "!" }, out)?;
    // This line outranks a comment that could pass for the rule.
    let mut comment_lines = contents.notes.comments.iter().flat_map(|comment| comment.lines());
    if comment_lines.any(|line| rule_in(line).is_some()) {
        writeln!(out, "!Rule: {}", contents.rule())?;
    }
    if frame.min != Point::ZERO || contents.universe.generation.bits() > 0 {
        writeln!(out, "!CXRLE Pos={},{} Gen={}", frame.min.x, frame.min.y, contents.universe.generation)?;
    }
    let mut cursor = frame.min;
    cells.try_for_each_run(|start, length| {
        while cursor.y < start.y {
            // A dot keeps an empty row from being taken for a blank line.
            out.write_all(if cursor.x == frame.min.x { b".\n" } else { b"\n" })?;
            cursor = Point::new(frame.min.x, cursor.y + 1);
        }
        let dead = io::repeat(b'.').take((start.x - cursor.x) as u64);
        let live = io::repeat(b'O').take(length as u64);
        io::copy(&mut dead.chain(live), out)?;
        cursor.x = start.x + length;
        io::Result::Ok(())
    })?;
    out.write_all(if frame.is_empty() { b".\n" } else { b"\n" })
}
