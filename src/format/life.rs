//! Life 1.05 (blocks of picture) and Life 1.06 (a list of cells). One reader takes both, as files mix them up.

use std::io::{self, Write};

use super::draft::{Contents, Draft};
use super::plaintext;
use super::text::{lines, point, strip_prefix};
use crate::error::Result;
use crate::universe::{MAX_LEAVES, PatternBuilder, Point};

pub fn is_coordinate_pair(line: &str) -> bool {
    line.split_whitespace().count() == 2 && line.split_whitespace().all(|word| word.parse::<i128>().is_ok())
}

pub fn read(text: &str) -> Result<Draft> {
    let (mut draft, mut builder) = (Draft::default(), PatternBuilder::default());
    let mut row_start = Point::ZERO;
    for line in lines(text).filter(|line| !line.text.is_empty() && strip_prefix(line.text, "#Life").is_none()) {
        if let Some(position) = line.text.strip_prefix("#P") {
            row_start = if position.is_empty() { Point::ZERO } else { line.locate(point(position))? };
        } else if let Some(rule) = line.text.strip_prefix("#R") {
            draft.set_rule(rule, &line);
        } else if line.text.starts_with('#') {
            draft.read_note(&line)?;
        } else if line.text.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+') {
            line.locate(point(line.text).and_then(|cell| builder.add_run(cell, 1)))?;
        } else {
            line.locate(plaintext::read_row(line.text, row_start, &mut builder))?;
            row_start.y += 1;
        }
    }
    Ok(Draft { cells: builder.build(), position: Some(Point::ZERO), ..draft })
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
