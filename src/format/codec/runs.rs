//! Writing RLE.

use std::io::{self, Write};

use super::contents::{Contents, Marks};
use crate::format::limits::too_large_for;
use crate::universe::{Axis, Blend, MAX_LEAVES, Pattern, Point, Rect, Solid, Universe};

const LINE_LENGTH: usize = 70;
/// Rows whose two colours are put in order at a time.
const BAND: i64 = 64;

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let Contents { universe, cells, .. } = contents;
    if cells.leaves() > MAX_LEAVES as u128 {
        return Err(too_large_for("RLE"));
    }
    // A torus may be used as an agar, whose blank margin matters.
    let frame =
        if universe.topology.is_finite() { universe.topology.board() } else { cells.bounds().unwrap_or_default() };
    let position =
        if universe.solid().is_some() { String::new() } else { format!(" Pos={},{}", frame.min.x, frame.min.y) };
    writeln!(out, "#CXRLE{position} Gen={}", universe.generation)?;
    contents.write_notes(Marks::USUAL, out)?;
    write_framed(universe, frame, out)
}

/// Writes the header and the runs.
pub fn write_framed(universe: &Universe, frame: Rect, out: &mut dyn Write) -> io::Result<()> {
    let size = match universe.solid() {
        Some(Solid { width, height, depth }) => format!("x = {width}, y = {height}, z = {depth}"),
        None => format!("x = {}, y = {}", frame.size().x, frame.size().y),
    };
    writeln!(out, "{size}, rule = {}{}", universe.rule.portable_name(), universe.grid_suffix())?;
    let mut runs = Runs::new(frame, LINE_LENGTH, out);
    runs.slice_height = universe.solid().map(|solid| solid.height);
    if universe.rule.has_colours() {
        runs.write_coloured(&universe.cells, &universe.tinted())
    } else {
        runs.write(&universe.cells)
    }
}

/// Writes runs from the corner of a frame that holds all the cells.
pub struct Runs<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    line_length: usize,
    corner: Point,
    cursor: Point,
    blank: u8,
    /// In three dimensions, the rows that each `/` moves on by.
    pub slice_height: Option<i64>,
}

impl<'a> Runs<'a> {
    pub fn new(frame: Rect, line_length: usize, out: &'a mut dyn Write) -> Self {
        let line = Vec::with_capacity(2 * line_length);
        Self { out, line, line_length, corner: frame.min, cursor: frame.min, blank: b'b', slice_height: None }
    }

    pub fn write(mut self, cells: &Pattern) -> io::Result<()> {
        cells.try_for_each_run(|start, length| self.run(start, length, b'o'))?;
        self.finish()
    }

    /// With `.` for a dead cell, `B` for those in `second` and `A` for the other live ones.
    pub fn write_coloured(mut self, cells: &Pattern, second: &Pattern) -> io::Result<()> {
        self.blank = b'.';
        let mut top = cells.bounds().map(|bounds| bounds.min.y);
        while let Some(y) = top {
            let [live, second] = [cells, second].map(|cells| cells.crop(Rect::slab(Axis::Y, y, y + BAND)));
            let mut runs = Vec::new();
            for (cells, tag) in [(live.blend(&second, Blend::AndNot), b'A'), (second, b'B')] {
                cells.try_for_each_run(|start, length| -> io::Result<()> {
                    runs.push((start, length, tag));
                    Ok(())
                })?;
            }
            runs.sort_by_key(|(start, ..)| start.reading_order());
            runs.into_iter().try_for_each(|(start, length, tag)| self.run(start, length, tag))?;
            top = cells.crop(Rect::slab(Axis::Y, y + BAND, Rect::FAR)).bounds().map(|bounds| bounds.min.y);
        }
        self.finish()
    }

    #[inline]
    fn run(&mut self, start: Point, length: i64, tag: u8) -> io::Result<()> {
        if start.y > self.cursor.y {
            if let Some(height) = self.slice_height {
                let [from, to] = [self.cursor, start].map(|cell| (cell.y - self.corner.y) / height);
                self.put(to - from, b'/')?;
                self.cursor.y = self.cursor.y.max(self.corner.y + to * height);
            }
            self.put(start.y - self.cursor.y, b'$')?;
            self.cursor.x = self.corner.x;
        }
        self.put(start.x - self.cursor.x, self.blank)?;
        self.cursor = start + Point::new(length, 0);
        self.put(length, tag)
    }

    #[inline]
    fn put(&mut self, count: i64, tag: u8) -> io::Result<()> {
        let (before, line) = (self.line.len(), &mut self.line);
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => line.push(b'0' + count as u8),
            _ => line.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        }
        line.push(tag);
        if line.len() > self.line_length {
            line.insert(before, b'\n');
            self.out.write_all(line.drain(..=before).as_slice())?;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.put(1, b'!')?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}
