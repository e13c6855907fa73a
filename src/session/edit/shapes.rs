//! The shapes that edits are made of. Each costs in proportion to its distinct parts, not to its area.

use crate::error::Result;
use crate::rule::Rule;
use crate::universe::{
    Blend, Cells, Edges, Isometry, Orientation, Pattern, Point, Rect, Soup, Symmetry, Topology, check_can_fill,
};

/// The longest line that a brush will draw.
const LONGEST_LINE: i64 = 1 << 20;

/// The cells under a square brush that goes from one cell to another with no gaps.
pub fn stroke(from: Point, to: Point, brush: i64) -> Pattern {
    let span = to - from;
    let steps = span.reach();
    let cell_at = |step: i64| from + span.map(|length| rounded_share(length, step, steps.max(1)));
    let line: Pattern = (0..=steps.min(LONGEST_LINE)).map(cell_at).collect();
    let widened = repeated(&line.into(), Point::new(1, 0), brush);
    let thick = repeated(&widened, Point::new(0, 1), brush);
    thick.occupied().moved(-Point::new(brush / 2, brush / 2))
}

/// `length * part / whole`, to the nearest whole number.
fn rounded_share(length: i64, part: i64, whole: i64) -> i64 {
    let whole = i128::from(whole);
    (2 * i128::from(length) * i128::from(part) + whole).div_euclid(2 * whole) as i64
}

/// The nearest cell to `to` that is straight across, down or diagonal from `from`.
pub fn locked_to_eighths(from: Point, to: Point) -> Point {
    let span = to - from;
    let longest = span.reach();
    // Halfway from straight to diagonal is 22.5°, whose tangent is about 5/12.
    let halfway = longest / 12 * 5 + longest % 12 * 5 / 12;
    from + span.map(|length| if length.abs() > halfway { longest * length.signum() } else { 0 })
}

/// Under a triangular rule every other cell is upside down, so a pattern that is moved an odd number of steps is
/// another pattern. This is the step to add to such an `offset` to keep it the same, which under other rules is none.
pub fn parity_step(rule: &Rule, offset: Point) -> Point {
    if rule.is_triangular() && offset.is_odd() { Point::new(1, 0) } else { Point::ZERO }
}

/// `count` copies, each one `step` on from the last. Doubling makes a billion of them in thirty blends.
pub fn repeated(cells: &Cells, step: Point, count: i64) -> Cells {
    let mut all = cells.clone();
    let mut made = 1;
    while made < count {
        let more = made.min(count - made);
        all = all.overlaid(&all.moved(step * more));
        made += more;
    }
    all
}

/// The torus that repeats a rectangle, with each row `row_offset` to the right of the one above.
pub(super) fn torus_of(rect: Rect, row_offset: i64) -> Topology {
    let shift = Point::new(-(row_offset % rect.size().x), 0);
    Topology { size: rect.size(), edges: Edges::Torus { shift } }
}

/// How a rectangle is turned about its own middle.
pub fn turning(rect: Rect, orientation: Orientation) -> Isometry {
    let turned_size = orientation.apply(rect.size()).map(i64::abs);
    let corner = rect.min + (rect.size() - turned_size).map(|spare| spare / 2);
    Isometry::laying(rect, orientation, corner)
}

/// Random cells in a rectangle. One part of it is random, and the rest is that part's images.
pub(super) fn symmetric_soup(rect: Rect, soup: Soup, symmetry: Symmetry) -> Result<Pattern> {
    check_can_fill(rect, "the random fill")?;
    let whole = match symmetry {
        Symmetry::QuarterTurn => Rect::square(rect.min, rect.size().x.min(rect.size().y)),
        _ => rect,
    };
    let size = whole.size();
    let half = size.map(|side| (side + 1) / 2);
    let random_part = match symmetry {
        Symmetry::None => size,
        Symmetry::Mirror => Point::new(half.x, size.y),
        Symmetry::HalfTurn => Point::new(size.x, half.y),
        Symmetry::TwoMirrors | Symmetry::QuarterTurn => half,
    };
    let mut cells = soup.cells(whole.min, Rect::sized(whole.min, random_part));
    for &orientation in symmetry.turns() {
        cells = cells.blend(&cells.transformed(turning(whole, orientation)), Blend::Or);
    }
    Ok(cells)
}
