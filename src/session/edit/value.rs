//! The edits that there are.

use super::shapes::turning;
use crate::error::{Result, bad_input};
use crate::format::PatternFile;
use crate::rule::{Family, Rule, State};
use crate::universe::{Cells, MAX_COORDINATE, Orientation, Point, Rect, Soup, Symmetry, Topology, Universe};

/// The side of the largest brush.
pub const MAX_BRUSH: i64 = 256;

/// One change to a universe, which is undone as one. Rectangles and cells may lie across the seams of a board.
#[derive(Debug, Clone)]
pub enum Edit {
    /// Draws a straight line with a square brush of this side. State 0 erases.
    Paint {
        from: Point,
        to: Point,
        brush: i64,
        state: State,
    },
    Clear(Rect),
    /// Clears all but this rectangle, and so drops any background.
    ClearOutside(Rect),
    Fill {
        rect: Rect,
        state: State,
    },
    RandomFill {
        rect: Rect,
        soup: Soup,
        symmetry: Symmetry,
        state: State,
    },
    /// Live cells are cleared, and all others take `state`. Under Generations, dying cells are cleared too.
    Invert {
        rect: Rect,
        state: State,
    },
    /// Lifts the rectangle and puts it down elsewhere, in place of what is there.
    Move {
        rect: Rect,
        by: Point,
    },
    /// As [`Self::Move`], about the rectangle's own middle.
    Turn {
        rect: Rect,
        orientation: Orientation,
    },
    /// `frame` is the rectangle of `cells`, with their blank margin. Their states are those of `rule`, and each becomes
    /// the universe's state that is nearest in meaning.
    Paste {
        cells: Cells,
        rule: Rule,
        frame: Rect,
        mode: PasteMode,
    },
    /// Covers an area with copies across and down. Each row is `row_offset` to the right of the one above.
    Tile {
        rect: Rect,
        copies: Point,
        row_offset: i64,
    },
    /// Adds copies, each one `step` on from the last, until there are this many in all.
    Repeat {
        rect: Rect,
        step: Point,
        copies: i64,
    },
    /// Makes an edit in slice `z` of a 3D torus. What passes the slice's edge comes round its other side.
    InSlice {
        z: i64,
        edit: Box<Edit>,
    },

    /// Each cell takes the state that is nearest in meaning to its own.
    SetRule(Rule),
    /// Adds History, or another such family, to the rule; or takes it off if the rule has it.
    ToggleFamily(Family),
    /// Cells outside the new grid are clipped.
    SetGrid(Topology),
    /// With no grid, a flat universe becomes the plane, and a 3D torus keeps its size.
    SetRuleAndGrid {
        rule: Rule,
        grid: Option<Topology>,
    },
    /// The rectangle becomes the whole board. Rows are offset as for [`Self::Tile`].
    MakeTorus {
        rect: Rect,
        row_offset: i64,
    },
    /// The rectangle repeats over the whole plane.
    MakeAgar {
        rect: Rect,
        row_offset: i64,
    },
    /// The rectangle repeats along a line without end.
    MakeWick {
        rect: Rect,
        step: Point,
        both_ways: bool,
    },
    /// Fills the board, or else the plane, with this agar, and takes its rule unless the present one is built on that.
    FillWithAgar(Box<PatternFile>),
    /// Goes on with another universe, in the same document. If its generation is past, it is brought up to the present.
    Replace(Box<Universe>),
}

/// How pasted cells meet those that are there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PasteMode {
    /// The pasted cells are added.
    #[default]
    Or,
    /// Cells that both have are cleared, and the other pasted ones are added.
    Xor,
    /// The pasted rectangle replaces what is there.
    Copy,
    /// Within the pasted rectangle, only cells that both have stay.
    And,
}

impl PasteMode {
    pub const ALL: [(Self, &str); 4] = [(Self::Or, "Or"), (Self::Xor, "Xor"), (Self::Copy, "Copy"), (Self::And, "And")];
}

impl Edit {
    /// The rectangle that it works on, if it has one.
    pub fn rect(&self) -> Option<Rect> {
        match *self {
            Self::Clear(rect)
            | Self::ClearOutside(rect)
            | Self::Fill { rect, .. }
            | Self::RandomFill { rect, .. }
            | Self::Invert { rect, .. }
            | Self::Move { rect, .. }
            | Self::Turn { rect, .. }
            | Self::Tile { rect, .. }
            | Self::Repeat { rect, .. }
            | Self::MakeTorus { rect, .. }
            | Self::MakeAgar { rect, .. }
            | Self::MakeWick { rect, .. } => Some(rect),
            Self::InSlice { ref edit, .. } => edit.rect(),
            _ => None,
        }
    }

    /// Where the rectangle's cells lie afterwards, for an edit that moves, turns or multiplies them.
    /// It is an error if they would not fit on this grid.
    pub fn destination(&self, topology: &Topology) -> Result<Option<Rect>> {
        let area = match *self {
            Self::Move { rect, by } => rect.moved(scaled(by, Point::new(1, 1))?),
            Self::Turn { rect, orientation } => turning(rect, orientation).rect(rect),
            Self::Tile { rect, copies, .. } => Rect::sized(rect.min, scaled(rect.size(), copies)?),
            Self::Repeat { rect, step, copies } => {
                let steps = copies.saturating_sub(1);
                rect.union(rect.moved(scaled(step, Point::new(steps, steps))?))
            }
            Self::InSlice { ref edit, .. } => return edit.destination(topology),
            _ => return Ok(None),
        };
        check_allowed(area)?;
        topology.check_laps(area)?;
        Ok(Some(area))
    }

    /// Refuses numbers that mean nothing, and cells that would not fit on this grid.
    pub(super) fn check(&self, topology: &Topology) -> Result<()> {
        if let Some(rect) = self.rect() {
            check_allowed(rect)?;
            if rect.is_empty() {
                return Err(bad_input!("the rectangle has no cells in it"));
            }
        }
        match *self {
            Self::Paint { brush, .. } if !(1..=MAX_BRUSH).contains(&brush) => {
                Err(bad_input!("a brush is from 1 to {MAX_BRUSH} cells wide, not {brush}"))
            }
            Self::Paint { from, to, .. } => check_near(from).and(check_near(to)),
            Self::Paste { frame, .. } => check_near(frame.min).and(check_near(frame.max)),
            Self::Tile { copies, .. } if copies.x < 1 || copies.y < 1 => Err(too_few_copies()),
            Self::Repeat { copies, .. } if copies < 1 => Err(too_few_copies()),
            _ => self.destination(topology).map(drop),
        }
    }
}

fn too_few_copies() -> crate::Error {
    bad_input!("there must be at least one copy")
}

fn past_the_limit() -> crate::Error {
    bad_input!("that would reach past the coordinate limit of ±10^17")
}

fn check_allowed(rect: Rect) -> Result<()> {
    if Rect::ALLOWED.encloses(rect) { Ok(()) } else { Err(past_the_limit()) }
}

/// A brush or a stamp may hang over the coordinate limit, and is cut off there. This refuses one that is nowhere near.
fn check_near(cell: Point) -> Result<()> {
    let near = -Rect::FAR..=Rect::FAR;
    if near.contains(&cell.x) && near.contains(&cell.y) { Ok(()) } else { Err(past_the_limit()) }
}

/// An offset multiplied along each axis, unless it would be longer than the universe.
fn scaled(offset: Point, factors: Point) -> Result<Point> {
    let times = |length: i64, factor: i64| {
        let product = length.checked_mul(factor);
        product.filter(|product| product.unsigned_abs() <= 2 * MAX_COORDINATE as u64 + 1).ok_or_else(past_the_limit)
    };
    Ok(Point::new(times(offset.x, factors.x)?, times(offset.y, factors.y)?))
}
