//! Reading RLE: the comments, the header, the runs, and whatever comes after them.

use super::body::{Body, Reader};
use crate::error::{Error, Result};
use crate::format::codec::source::Source;
use crate::format::draft::Draft;
use crate::format::text::header::Header;
use crate::format::text::{count_line_ends, lines, lines_after};
use crate::universe::{Cells, Point};

/// Reads a text whose header, or first run, is at the byte `start`.
pub fn read(source: Source, start: usize, draft: &mut Draft) -> Result<()> {
    let head = source.head;
    for line in lines(&head[..start]) {
        draft.read_note(&line)?;
    }
    let header_line = count_line_ends(&head[..start]) + 1;
    let at_header = |error: Error| error.at_line(header_line);
    let (header, after_header) = Header::parse(&head[start..]).map_err(at_header)?;
    take_header(&header, header_line, draft).map_err(at_header)?;

    let mut body = Body::default();
    // Only the first piece has anything before its runs.
    let mut start_of_runs = head.len() - after_header.len();
    source.for_each_piece(|piece, lines_before| {
        let mut reader = Reader::new(piece, start_of_runs, lines_before);
        start_of_runs = 0;
        body.read(&mut reader, draft).map_err(|error| error.at_line(reader.line()))?;
        if !reader.rest().is_empty() {
            for line in lines_after(reader.line() - 1, reader.rest()) {
                draft.read_afterword(&line)?;
            }
        }
        Ok(())
    })?;
    body.check_whole(draft)?;
    draft.cells = body.into_cells();
    Ok(())
}

/// Gives what a header says to the draft. `line` is where it starts.
fn take_header(header: &Header, line: usize, draft: &mut Draft) -> Result<()> {
    if header.width.is_some() {
        draft.rule.note_header();
    }
    draft.stated_size = Point::new(header.width.unwrap_or(0), header.height.unwrap_or(0));
    draft.stated_depth = header.depth.unwrap_or(0);
    if let Some(rule) = header.rule.filter(|rule| !rule.trim().is_empty()) {
        draft.rule.state(rule, line);
    }
    if let Some(generation) = header.generation {
        draft.set_generation(generation)?;
    }
    for remark in &header.remarks {
        draft.add_comment(remark)?;
    }
    Ok(())
}

/// Reads runs alone, as the lines that describe a background hold them.
pub fn read_runs(text: &str) -> Result<Cells> {
    let mut body = Body::default();
    body.read(&mut Reader::new(text, 0, 0), &mut Draft::default())?;
    Ok(body.into_cells())
}
