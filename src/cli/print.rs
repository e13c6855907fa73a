//! A board as text, with rulers.

use std::ops::Range;

use super::exit::Outcome;
use super::output;
use crate::rule::{Rule, State};
use crate::universe::{Point, Rect, Universe};

/// The longest side that is printed.
const LONGEST_SIDE: i64 = 2000;

/// The first column's number and every tenth's, each starting over its own column.
fn column_numbers(columns: Range<i64>) -> String {
    let mut numbers = String::new();
    for (place, x) in columns.clone().enumerate() {
        let label = x.to_string();
        let is_shown = if x % 10 == 0 {
            place == 0 || place > numbers.len()
        } else {
            // The first column's number gives way to a tenth's that would not fit beside it.
            let to_next_tenth = 10 - x.rem_euclid(10);
            let is_crowded = to_next_tenth as usize <= label.len() && x + to_next_tenth < columns.end;
            place == 0 && !is_crowded
        };
        if is_shown {
            numbers = format!("{numbers:place$}{label}");
        }
    }
    numbers
}

fn column_mark(x: i64) -> char {
    match x.rem_euclid(10) {
        0 => '|',
        5 => '+',
        _ => '-',
    }
}

/// The one character for a cell that is not in state 0.
fn symbol(state: State, rule: &Rule) -> u8 {
    match state {
        _ if !rule.has_many_states() => b'O',
        1..=26 => b'A' + (state - 1),
        _ => b'+',
    }
}

/// Prints the cells of `rect`, and numbers them from `origin`.
fn grid(universe: &Universe, rect: Rect, origin: Point) -> Outcome {
    let mut rows = vec![vec![b'.'; rect.size().x as usize]; rect.size().y as usize];
    for (cell, state) in universe.region(rect)?.to_vec() {
        let at = cell - rect.min;
        rows[at.y as usize][at.x as usize] = symbol(state, &universe.rule);
    }
    let Rect { min, max } = rect.moved(-origin);
    let margin = min.y.to_string().len().max((max.y - 1).to_string().len());
    let indent = " ".repeat(margin);
    let marks: String = (min.x..max.x).map(column_mark).collect();
    let mut text = format!("{indent} {}\n{indent} {marks}\n", column_numbers(min.x..max.x));
    for (y, row) in (min.y..).zip(rows) {
        text += &format!("{y:margin$} {}\n", String::from_utf8_lossy(&row));
    }
    output::line(format_args!("{text}{indent} {marks}\n"))
}

/// Prints a rectangle, if there is one. In three dimensions it prints each slice that has a live cell.
pub fn board(universe: &Universe, rect: Option<Rect>) -> Outcome {
    if let Some(torus_3d) = universe.topology.torus_3d() {
        for z in 0..torus_3d.depth {
            let slice = torus_3d.slice(z);
            if !universe.cells.crop(slice).is_empty() {
                output::line(format_args!("z = {z}"))?;
                grid(universe, slice, slice.min)?;
            }
        }
        return Ok(());
    }
    match rect {
        Some(rect) if is_printable(rect) => grid(universe, rect, Point::ZERO),
        Some(_) => {
            output::line(format_args!("(over {LONGEST_SIDE} cells a side is too large to print; choose a --region)\n"))
        }
        None => Ok(()),
    }
}

pub fn is_printable(rect: Rect) -> bool {
    rect.size().reach() <= LONGEST_SIDE
}
