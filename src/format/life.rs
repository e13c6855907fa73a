//! Life 1.05 (blocks of picture) and Life 1.06 (a list of cells). One reader takes both, as files mix them up.

use std::io::{self, Write};

use super::contents::Contents;
use super::draft::Draft;
use super::line_kinds::{is_comment, is_coordinate_pair, tagged};
use super::picture::Picture;
use super::source::Source;
use super::text::{point, strip_prefix};
use crate::error::Result;
use crate::universe::{MAX_LEAVES, PatternBuilder, Point};

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let picture = Picture::in_blocks(source.head);
    let mut builder = PatternBuilder::default();
    let mut row_start = Point::ZERO;
    // XLife lists cells from the point that `#R X Y` gives.
    let mut list_origin = Point::ZERO;
    let mut has_signature = false;
    source.read_lines(draft, |draft, line| {
        if let Some(position) = tagged(line.text, 'P') {
            row_start = if position.is_empty() { Point::ZERO } else { line.locate(point(position))? };
        } else if let Some(origin) = tagged(line.text, 'R').filter(|rest| is_coordinate_pair(rest)) {
            list_origin = line.locate(point(origin))?;
            row_start = list_origin;
        } else if strip_prefix(line.text, "#Life 1.0").is_some() {
            if std::mem::replace(&mut has_signature, true) {
                return line.locate(Err(super::second_pattern()));
            }
        } else if is_comment(line.text) {
            draft.read_note(line)?;
        } else if line.text.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+') {
            let cell = list_origin + line.locate(point(line.text))?;
            line.locate(builder.add_run(cell, 1))?;
            builder.share_rows_above(cell.y);
        } else if !line.text.is_empty() || picture.has_spaces_for_dead() {
            line.locate(picture.read_row(line, row_start, &mut builder))?;
            row_start.y += 1;
        }
        Ok(())
    })?;
    draft.cells = builder.build();
    draft.position = Some(Point::ZERO);
    Ok(())
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    if contents.cells.population() > 1 << 28 || contents.cells.leaves() > MAX_LEAVES as u128 {
        return Err(super::too_large_for("Life 1.06"));
    }
    writeln!(out, "#Life 1.06")?;
    contents.write_notes(["#N", "#O", "#D"], out)?;
    if contents.universe.generation.bits() > 0 {
        writeln!(out, "#CXRLE Gen={}", contents.universe.generation)?;
    }
    contents.cells.try_for_each_run(|start, length| {
        (start.x..start.x + length).try_for_each(|x| writeln!(out, "{x} {}", start.y))
    })
}
