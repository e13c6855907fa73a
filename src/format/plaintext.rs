//! Plaintext (`.cells`): a picture in dots and Os.

use std::io::{self, Read, Write};

use super::draft::{Contents, Draft};
use super::text::{lines, strip_prefix};
use crate::error::{Result, bad_input};
use crate::universe::{PatternBuilder, Point, parse_rule_and_grid};

const LIVE: [char; 4] = ['O', 'o', '*', 'X'];

pub fn is_row(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| c == '.' || LIVE.contains(&c))
}

/// Adds one row of a picture, starting at `start`.
pub fn read_row(row: &str, start: Point, builder: &mut PatternBuilder) -> Result<()> {
    if let Some(stray) = row.chars().find(|c| *c != '.' && !LIVE.contains(c)) {
        return Err(bad_input!("{stray:?} has no meaning in a picture of cells: use . for dead, and O or * for live"));
    }
    for (word, cells) in row.as_bytes().chunks(64).enumerate() {
        let bits = cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(cell != b'.'));
        builder.add_word(start + Point::new(64 * word as i64, 0), bits);
    }
    builder.check_room(0)
}

pub fn read(text: &str) -> Result<Draft> {
    let (mut draft, mut builder) = (Draft::default(), PatternBuilder::default());
    let mut y = 0;
    for line in lines(text) {
        if let Some(note) = line.text.strip_prefix('!') {
            match (strip_prefix(note, "Name:"), strip_prefix(note, "Author:"), note.strip_prefix("CXRLE")) {
                (Some(name), ..) if draft.notes.name.is_empty() => name.trim().clone_into(&mut draft.notes.name),
                (_, Some(author), _) if draft.notes.author.is_empty() => {
                    author.trim().clone_into(&mut draft.notes.author)
                }
                (.., Some(extension)) => line.locate(draft.read_extension(extension))?,
                _ => match strip_prefix(note.trim_start(), "Rule:").filter(|rule| parse_rule_and_grid(rule).is_ok()) {
                    Some(rule) if !note.starts_with(' ') => draft.set_rule(rule, &line),
                    Some(rule) => {
                        draft.set_rule(rule, &line);
                        draft.add_comment(&note[1..])?;
                    }
                    None => draft.add_comment(note.strip_prefix(' ').unwrap_or(note))?,
                },
            }
        } else if line.text.starts_with('#') {
            draft.read_note(&line)?;
        } else if !line.text.is_empty() {
            line.locate(read_row(line.text, Point::new(0, y), &mut builder))?;
            y += 1;
            draft.stated_size = Point::new(draft.stated_size.x.max(line.text.len() as i64), y);
        } else if y > 0 {
            y += 1;
        }
    }
    draft.cells = builder.build();
    Ok(draft)
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let frame = contents.cells.bounds().unwrap_or_default();
    if frame.area() > 1 << 30 {
        return Err(super::too_large_for("plaintext"));
    }
    contents.write_notes(["!Name:", "!Author:", "!"], out)?;
    // The last such line counts, so a comment cannot pass for the rule.
    if contents.notes.comments.iter().any(|comment| comment.to_lowercase().contains("rule:")) {
        writeln!(out, "!Rule: {}", contents.rule())?;
    }
    if frame.min != Point::ZERO || contents.universe.generation.bits() > 0 {
        writeln!(out, "!CXRLE Pos={},{} Gen={}", frame.min.x, frame.min.y, contents.universe.generation)?;
    }
    let mut cursor = frame.min;
    contents.cells.try_for_each_run(|start, length| {
        while cursor.y < start.y {
            // A dot keeps an empty row from being taken for a blank line.
            out.write_all(if cursor.x == frame.min.x { b".\n" } else { b"\n" })?;
            cursor = Point::new(frame.min.x, cursor.y + 1);
        }
        let mut run = io::repeat(b'.').take((start.x - cursor.x) as u64).chain(io::repeat(b'O').take(length as u64));
        cursor.x = start.x + length;
        io::copy(&mut run, out).map(drop)
    })?;
    out.write_all(if frame.is_empty() { b".\n" } else { b"\n" })
}
