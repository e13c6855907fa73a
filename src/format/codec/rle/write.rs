//! Writing RLE.

use std::io::{self, Write};

use super::letters::Letters;
use crate::format::carried;
use crate::format::codec::contents::{Contents, Marks};
use crate::format::limits::too_large_for;
use crate::universe::{Cells, MAX_LEAVES, Point, Rect, Torus3d, Universe};

const LINE_LENGTH: usize = 70;

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let Universe { topology, generation, cells, .. } = contents.universe;
    if cells.leaves() > MAX_LEAVES as u128 {
        return Err(too_large_for("RLE"));
    }
    // A torus may be used as an agar, whose blank margin matters.
    let frame = if topology.is_finite() { topology.board() } else { cells.bounds().unwrap_or_default() };
    match topology.torus_3d() {
        Some(_) => writeln!(out, "#CXRLE Gen={generation}")?,
        None => writeln!(out, "#CXRLE Pos={},{} Gen={generation}", frame.min.x, frame.min.y)?,
    }
    contents.write_notes(Marks::USUAL, out)?;
    carried::announce_end(&contents.universe.rule, out)?;
    write_framed(contents.universe, frame, out)
}

/// Writes the header, the runs, and the rule if it is not built in.
pub fn write_framed(universe: &Universe, frame: Rect, out: &mut dyn Write) -> io::Result<()> {
    let torus_3d = universe.topology.torus_3d();
    match torus_3d {
        Some(Torus3d { width, height, depth }) => write!(out, "x = {width}, y = {height}, z = {depth}")?,
        None => write!(out, "x = {}, y = {}", frame.size().x, frame.size().y)?,
    }
    writeln!(out, ", rule = {}{}", universe.rule.portable_name(), universe.topology.suffix())?;
    let mut runs = Runs::new(frame.min, LINE_LENGTH, out);
    runs.slice_height = torus_3d.map(|torus_3d| torus_3d.height);
    runs.write(&universe.cells, universe.rule.has_many_states())?;
    carried::write_after_runs(&universe.rule, out)
}

/// The runs alone, from the corner of the cells' own box, in lines of at most `line_length`.
pub fn runs_of(cells: &Cells, line_length: usize) -> String {
    let corner = cells.bounds().unwrap_or_default().min;
    let mut bytes = Vec::new();
    Runs::new(corner, line_length, &mut bytes).write(cells, cells.planes().len() > 1).expect("memory can be written");
    String::from_utf8(bytes).expect("runs are ASCII")
}

/// Writes runs from the corner of a frame that holds all the cells.
struct Runs<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    line_length: usize,
    corner: Point,
    /// The cell after the last run.
    cursor: Point,
    /// In three dimensions, the rows that each `/` moves on by.
    slice_height: Option<i64>,
}

impl<'a> Runs<'a> {
    fn new(corner: Point, line_length: usize, out: &'a mut dyn Write) -> Self {
        let line = Vec::with_capacity(2 * line_length);
        Self { out, line, line_length, corner, cursor: corner, slice_height: None }
    }

    fn write(mut self, cells: &Cells, has_many_states: bool) -> io::Result<()> {
        if has_many_states {
            cells.try_for_each_run(|start, length, state| self.run(start, length, b'.', Letters::of(state)))?;
        } else {
            cells.plane(0).try_for_each_run(|start, length| self.run(start, length, b'b', Letters::single(b'o')))?;
        }
        self.put(1, Letters::single(b'!'))?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }

    /// Writes a run, after the ends of rows and the `blank` cells that lead to it.
    #[inline]
    fn run(&mut self, start: Point, length: i64, blank: u8, letters: Letters) -> io::Result<()> {
        if start.y > self.cursor.y {
            self.go_to_row(start.y)?;
        }
        self.put(start.x - self.cursor.x, Letters::single(blank))?;
        self.cursor = start + Point::new(length, 0);
        self.put(length, letters)
    }

    fn go_to_row(&mut self, y: i64) -> io::Result<()> {
        if let Some(height) = self.slice_height {
            let old_slice = (self.cursor.y - self.corner.y) / height;
            let new_slice = (y - self.corner.y) / height;
            self.put(new_slice - old_slice, Letters::single(b'/'))?;
            self.cursor.y = self.cursor.y.max(self.corner.y + new_slice * height);
        }
        self.put(y - self.cursor.y, Letters::single(b'$'))?;
        self.cursor = Point::new(self.corner.x, y);
        Ok(())
    }

    /// A count stays on one line with its letters.
    #[inline(always)]
    fn put(&mut self, count: i64, letters: Letters) -> io::Result<()> {
        let line = &mut self.line;
        let old_length = line.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => line.push(b'0' + count as u8),
            _ => line.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        }
        if let Some(prefix) = letters.prefix {
            line.push(prefix);
        }
        line.push(letters.letter);
        if line.len() > self.line_length {
            line.insert(old_length, b'\n');
            self.out.write_all(line.drain(..=old_length).as_slice())?;
        }
        Ok(())
    }
}
