//! A board as text, with rulers.

use std::ops::Range;

use super::{Outcome, output};
use crate::universe::{Point, Rect, Universe};

/// The longest side that is printed.
const LONGEST_SIDE: i64 = 2000;

/// Every tenth column's number, over a mark for each column.
fn ruler(columns: Range<i64>) -> [String; 2] {
    let mut numbers = String::new();
    for (place, x) in columns.clone().enumerate().filter(|&(place, x)| x % 10 == 0 || place == 0) {
        // The first column's number gives way to a tenth's that would not fit beside it.
        let is_crowded = x % 10 != 0
            && (10 - x.rem_euclid(10)) as usize <= x.to_string().len()
            && x - x.rem_euclid(10) + 10 < columns.end;
        if (place == 0 || place > numbers.len()) && !is_crowded {
            numbers = format!("{numbers:place$}{x}");
        }
    }
    [numbers, columns.map(|x| ["|", "+", "-"][usize::from(x % 10 != 0) + usize::from(x % 5 != 0)]).collect()]
}

/// Prints the cells of `rect`, and numbers them from `origin`.
fn grid(universe: &Universe, rect: Rect, origin: Point) -> Outcome {
    let (live, tinted, numbered) = (universe.region(rect)?, universe.tinted(), rect.moved(-origin));
    let margin = [numbered.min.y, numbered.max.y - 1].map(|y| y.to_string().len()).into_iter().max().unwrap_or(1);
    let [numbers, marks] = ruler(numbered.min.x..numbered.max.x).map(|line| format!("{:margin$} {line}", ""));
    let mut rows = vec![vec![b'.'; rect.size().x as usize]; rect.size().y as usize];
    for (cells, symbol) in [(live, if universe.rule.has_colours() { b'A' } else { b'O' }), (tinted.crop(rect), b'B')] {
        cells
            .cells()
            .into_iter()
            .map(|cell| cell - rect.min)
            .for_each(|at| rows[at.y as usize][at.x as usize] = symbol);
    }
    let rows = (numbered.min.y..).zip(rows).map(|(y, row)| format!("{y:margin$} {}\n", String::from_utf8_lossy(&row)));
    output::line(format_args!("{numbers}\n{marks}\n{}{marks}\n", rows.collect::<String>()))
}

/// Prints a rectangle, if there is one. In three dimensions it prints each slice that has a live cell.
pub fn board(universe: &Universe, rect: Option<Rect>) -> Outcome {
    match (universe.solid(), rect) {
        (Some(solid), _) => {
            (0..solid.depth).filter(|&z| !universe.cells.crop(solid.slice(z)).is_empty()).try_for_each(|z| {
                output::line(format_args!("z = {z}"))?;
                grid(universe, solid.slice(z), solid.slice(z).min)
            })
        }
        (_, Some(rect)) if is_printable(rect) => grid(universe, rect, Point::ZERO),
        (_, Some(_)) => {
            output::line(format_args!("(over {LONGEST_SIDE} cells a side is too large to print; choose a --region)\n"))
        }
        (_, None) => Ok(()),
    }
}

pub fn is_printable(rect: Rect) -> bool {
    rect.size().reach() <= LONGEST_SIDE
}
