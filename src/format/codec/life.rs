//! Life 1.05 (blocks of picture) and Life 1.06 (a list of cells). One reader takes both, as files mix them up.

use std::io::{self, Write};

use super::contents::{Contents, Marks};
use super::source::Source;
use crate::error::Result;
use crate::format::draft::Draft;
use crate::format::limits::too_large_for;
use crate::format::text::line_kinds::{is_comment, is_coordinate_pair, tagged};
use crate::format::text::picture::Picture;
use crate::format::text::{point, starts_with_number, strip_prefix};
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
            if has_signature {
                return Err(super::second_pattern().at_line(line.number));
            }
            has_signature = true;
        } else if is_comment(line.text) {
            draft.read_note(line)?;
        } else if starts_with_number(line.text) {
            let cell = list_origin + line.locate(point(line.text))?;
            line.locate(builder.add_run(cell, 1))?;
            builder.share_rows_above(cell.y);
        } else if !line.text.is_empty() || picture.has_spaces_for_dead() {
            line.locate(picture.read_row(line, row_start, &mut builder))?;
            row_start.y += 1;
        }
        Ok(())
    })?;
    draft.cells = builder.build().into();
    draft.position = Some(Point::ZERO);
    Ok(())
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let cells = contents.universe.cells.plane(0);
    if cells.population() > 1 << 28 || cells.leaves() > MAX_LEAVES as u128 {
        return Err(too_large_for("Life 1.06"));
    }
    writeln!(out, "#Life 1.06")?;
    contents.write_notes(Marks { comment: "#D", ..Marks::USUAL }, out)?;
    if contents.universe.generation.bits() > 0 {
        writeln!(out, "#CXRLE Gen={}", contents.universe.generation)?;
    }
    cells.try_for_each_run(|start, length| {
        for x in start.x..start.x + length {
            writeln!(out, "{x} {}", start.y)?;
        }
        Ok(())
    })
}
