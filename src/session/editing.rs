//! What the tools do to cells. Each costs in proportion to the distinct parts that it touches, not to the area.

use super::Changes;
use crate::error::Result;
use crate::universe::{
    Background, Blend, Edges, Isometry, Orientation, Pattern, Point, Rect, Soup, Symmetry, Topology, check_can_fill,
};

/// The longest line that a brush will draw.
const LONGEST_LINE: i64 = 1 << 20;

/// The cells under a square brush that goes from one cell to another with no gaps.
pub fn stroke(from: Point, to: Point, brush: i64) -> Pattern {
    let span = to - from;
    let steps = span.reach();
    let along = |step: i64| {
        from + span.map(|n| {
            (2 * i128::from(n) * i128::from(step) + i128::from(steps)).div_euclid(2 * i128::from(steps.max(1))) as i64
        })
    };
    let line: Pattern = (0..=steps.min(LONGEST_LINE)).map(along).collect();
    let thick = repeated(&repeated(&line, Point::new(1, 0), brush), Point::new(0, 1), brush);
    thick.moved(Point::new(1, 1).map(|n| -n * (brush / 2)))
}

/// The nearest cell to `to` that is straight across, down or diagonal from `from`.
pub fn locked_to_eighths(from: Point, to: Point) -> Point {
    let span = to - from;
    let longest = span.reach();
    // tan(22.5°) is about 5/12.
    from + span.map(|n| if n.abs() > longest / 12 * 5 + longest % 12 * 5 / 12 { longest * n.signum() } else { 0 })
}

/// `count` copies, each one `step` on from the last.
pub fn repeated(cells: &Pattern, step: Point, count: i64) -> Pattern {
    let (mut all, mut have) = (cells.clone(), 1);
    while have < count {
        let more = have.min(count - have);
        all = all.blend(&all.moved(step * more), Blend::Or);
        have += more;
    }
    all
}

/// Copies of the rectangle's cells, `copies` across and down, with each row `offset` to the right of the one above.
pub fn tiled(cells: &Pattern, rect: Rect, copies: Point, offset: i64) -> Result<(Pattern, Rect)> {
    let size = rect.size();
    let agar = Background::agar(torus_of(rect, offset), cells)?;
    let area = Rect::new(rect.min.x, rect.min.y, size.x * copies.x, size.y * copies.y);
    agar.check_affordable(area)?;
    Ok((agar.undisturbed(area), area))
}

/// The torus that repeats a rectangle, with each row `offset` to the right of the one above.
pub fn torus_of(rect: Rect, offset: i64) -> Topology {
    Topology { size: rect.size(), edges: Edges::Torus { shift: Point::new(-offset % rect.size().x, 0) } }
}

/// How a rectangle is turned about its own middle.
pub fn turning(rect: Rect, orientation: Orientation) -> Isometry {
    let size = orientation.apply(rect.size()).map(i64::abs);
    Isometry::laying(rect, orientation, rect.min + (rect.size() - size).map(|n| n / 2))
}

pub fn random_fill(rect: Rect, soup: Soup, symmetry: Symmetry) -> Result<Changes> {
    check_can_fill(rect, "the random fill")?;
    let whole =
        if symmetry == Symmetry::QuarterTurn { Rect::square(rect.min, rect.size().x.min(rect.size().y)) } else { rect };
    let (size, half) = (whole.size(), whole.size().map(|side| (side + 1) / 2));
    let part = match symmetry {
        Symmetry::None => size,
        Symmetry::Mirror => Point::new(half.x, size.y),
        Symmetry::HalfTurn => Point::new(size.x, half.y),
        Symmetry::TwoMirrors | Symmetry::QuarterTurn => half,
    };
    let seed = soup.cells(whole.min, Rect::sized(whole.min, part));
    let cells = symmetry
        .turns()
        .iter()
        .fold(seed, |cells, &turn| cells.blend(&cells.transformed(turning(whole, turn)), Blend::Or));
    Ok(vec![(Pattern::filled(rect), Blend::AndNot), (cells, Blend::Or)])
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PasteMode {
    #[default]
    Or,
    Xor,
    /// The pasted rectangle replaces what is there.
    Copy,
    /// Within the pasted rectangle, only cells that both have stay.
    And,
}

impl PasteMode {
    pub const ALL: [(Self, &str); 4] = [(Self::Or, "Or"), (Self::Xor, "Xor"), (Self::Copy, "Copy"), (Self::And, "And")];

    /// The changes that paste `cells`. `there` reads the live cells of their rectangle.
    pub fn changes(self, cells: Pattern, there: impl FnOnce() -> Result<Pattern>) -> Result<Changes> {
        let unmatched = |cells: &Pattern| Result::<_>::Ok((there()?.blend(cells, Blend::AndNot), Blend::AndNot));
        Ok(match self {
            Self::Or => vec![(cells, Blend::Or)],
            Self::Xor => vec![(cells, Blend::Xor)],
            Self::Copy => vec![unmatched(&cells)?, (cells, Blend::Or)],
            Self::And => vec![unmatched(&cells)?],
        })
    }
}

/// Keeps changes within one `slice` of a 3D torus, if there is one: what passes its edge comes round the other side.
pub fn within_slice(slice: Option<Rect>, changes: Changes) -> Result<Changes> {
    let Some(slice) = slice else { return Ok(changes) };
    let torus = Topology::torus(slice.size());
    let wrapped = |(cells, blend): (Pattern, Blend)| {
        let (offset, bounds) = (torus.anchor() - slice.min, cells.bounds().unwrap_or_default());
        torus.check_laps(bounds).map(|()| (torus.wrap(&cells.moved(offset)).moved(-offset), blend))
    };
    changes.into_iter().map(wrapped).collect()
}
