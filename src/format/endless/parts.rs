//! The parts of a universe with a background: the rectangles whose true cells a file holds.

use crate::error::{Result, bad_input};
use crate::universe::{Background, CellSet, Cells, MAX_LEAVES, Pattern, Rect, Universe};

/// A disturbance is cut into squares of side `1 << PART_LEVEL`.
const PART_LEVEL: u32 = 12;
/// The longest side of a part, with its margin.
pub const MAX_PART_SIDE: i64 = 2 << PART_LEVEL;
/// Undisturbed cells kept around a part, so that it looks right in a program that shows only the body.
const MARGIN: i64 = 16;
/// The side of the corner that stands for a large tiled board.
const CORNER_SIDE: i64 = 256;

/// The disturbance, and enough of the rest to show what it is.
pub fn parts_of(universe: &Universe, background: &Background) -> Result<Vec<Rect>> {
    let is_vast = |cells: &Cells| cells.leaves() > MAX_LEAVES as u128;
    // Outside the parts the body toggles the background, which does for nearly all of a vast disturbance.
    let spelt_out =
        if is_vast(&universe.cells) { restated_cells(universe, background)? } else { universe.cells.clone() };
    if is_vast(&spelt_out) {
        return Err(bad_input!("the disturbance is too large to save with its background; save a region"));
    }
    let board = universe.topology.board();
    let mut parts = Vec::new();
    add_parts(&spelt_out, MARGIN, &mut parts);
    add_parts(&universe.unburnt_wick(), 0, &mut parts);
    if universe.topology.is_finite() {
        parts.push(Rect::square(board.min, CORNER_SIDE));
    }
    Ok(parts.iter().filter_map(|part| part.intersection(board)?.intersection(Rect::ALLOWED)).collect())
}

/// The cells of the background that are in another state but 0, which no toggle can say.
fn restated_cells(universe: &Universe, background: &Background) -> Result<Cells> {
    if !universe.rule.has_many_states() {
        return Ok(Cells::default());
    }
    let disturbed = universe.disturbed_cells()?;
    Ok(disturbed.within(&background.cells(disturbed.bounds().unwrap_or_default()).occupied()))
}

fn add_parts(cells: &Cells, margin: i64, parts: &mut Vec<Rect>) {
    cells.occupied().descend(Rect::EVERYTHING, &mut |corner, level, node| {
        if level <= PART_LEVEL {
            parts.push(node.bounds.moved(corner).grown(margin));
        }
        level > PART_LEVEL
    });
}

/// The background's cells inside any of `parts`.
pub fn background_within(background: &Background, parts: &[Rect]) -> Cells {
    joined(parts, &|part| background.cells(part))
}

/// Every cell of `parts`.
pub fn area_of(parts: &[Rect]) -> Pattern {
    joined(parts, &Pattern::filled)
}

fn joined<C: CellSet>(parts: &[Rect], cells_of: &dyn Fn(Rect) -> C) -> C {
    match parts {
        [] => C::default(),
        [part] => cells_of(*part),
        _ => {
            // Joining halves keeps a long list from taking quadratic time.
            let (first, second) = parts.split_at(parts.len() / 2);
            joined(first, cells_of).overlaid(&joined(second, cells_of))
        }
    }
}
