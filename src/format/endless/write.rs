//! From a universe with a background to the lines that describe it.

use super::parts::{background_within, parts_of};
use crate::error::Result;
use crate::format::codec::rle;
use crate::format::limits::{MAX_BACKGROUND_LINES, too_many_background_lines};
use crate::format::tags::BACKGROUND_MARK;
use crate::universe::{Background, Fill, Rect, Universe};

/// The largest tiled board that RLE spells out, in 64 x 64 squares. A larger one would take far more memory to read
/// than to run.
const MOST_SPELT_SQUARES: u128 = 1 << 14;
/// With their mark, the lines of a unit are as long as those of the body.
const RUNS_LENGTH: usize = 54;

/// A universe as a file holds it.
pub struct Described {
    /// Whole lines. There are none if it has no background.
    pub lines: Vec<String>,
    /// It has no fill.
    pub body: Universe,
}

/// A format that `shares_repeats` writes a square once, however often it comes.
pub fn describe(universe: &Universe, shares_repeats: bool) -> Result<Described> {
    let Some(background) = universe.background() else {
        return Ok(Described { lines: Vec::new(), body: universe.flattened() });
    };
    let board = universe.topology.board();
    let is_tiled = universe.topology.is_finite();
    let can_spell_board = if shares_repeats {
        background.check_affordable(board).is_ok()
    } else {
        board.squares(64).area() <= MOST_SPELT_SQUARES
    };
    let version = if background.unit.planes().len() > 1 {
        3
    } else if is_tiled {
        2
    } else {
        1
    };
    let mut lines = Vec::new();
    let body = if let Some(torus) = universe.as_torus() {
        lines.push("version 2".to_owned());
        lines.push("body unit".to_owned());
        torus
    } else if is_tiled && can_spell_board {
        lines.push(format!("version {version}"));
        lines.push("body board".to_owned());
        lines.extend(background_lines(background));
        universe.flattened()
    } else {
        let parts = parts_of(universe, background)?;
        lines.push(format!("version {version}"));
        lines.extend(background_lines(background));
        for part in &parts {
            lines.push(format!("part {},{} {},{}", part.min.x, part.min.y, part.size().x, part.size().y));
        }
        let true_cells = background_within(background, &parts).xor(&universe.cells);
        Universe { fill: Fill::Vacuum, ..universe.with_cells(true_cells) }
    };
    if lines.len() > MAX_BACKGROUND_LINES {
        return Err(too_many_background_lines());
    }
    Ok(Described { lines: lines.iter().map(|line| format!("{BACKGROUND_MARK}{line}")).collect(), body })
}

fn background_lines(background: &Background) -> Vec<String> {
    let mut lines = vec![match background.step() {
        Some(step) => format!("wick {},{}", step.x, step.y),
        None => format!("agar {}", background.lattice),
    }];
    let corner = background.unit.bounds().unwrap_or_default().min;
    lines.push(format!("unit {},{}", corner.x, corner.y));
    for runs in rle::runs_of(&background.unit, RUNS_LENGTH).lines() {
        lines.push(format!("runs {runs}"));
    }
    let end = |end: i64| if end.abs() < Rect::FAR { end.to_string() } else { String::new() };
    for gap in background.gaps().ranges() {
        lines.push(format!("gap {}..{}", end(gap.start), end(gap.end)));
    }
    lines
}
