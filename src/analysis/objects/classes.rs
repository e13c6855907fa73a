//! The subclasses of Lifeline number 2, page 2, and the geometric tests for them.

use foldhash::HashSet;

use super::census::Species;
use super::separation::is_one_piece;
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::shifts::Movable;
use crate::universe::{Axis, Isometry, Orientation, Pattern, Point, Rect};

/// With more live cells than this over all its phases, only a sample of them is looked at for one that is whole.
const MOST_WORK: u128 = 1 << 20;

/// `docs/identify.md` gives the test for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    FullySymmetric,
    TwoOrthogonalMirrors,
    TwoDiagonalMirrors,
    QuarterTurn,
    OrthogonalMirror,
    DiagonalMirror,
    HalfTurn,
    Asymmetric,
    FlipFlop,
    BilliardTable,
    Inductor,
    Pulsator,
    Shuttle,
    Miscellaneous,
    Orthogonal,
    Diagonal,
    /// None was known in 1971, so this code is not Lifeline's.
    Oblique,
    Gun,
    Puffer,
    Dies,
    LeavesStillLifes,
    LeavesOscillators,
    LeavesShipsAndMore,
    LeavesOnlyShips,
    Propagates,
    Unknown,
}

impl Class {
    /// Its code, and what that means.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::FullySymmetric => ("I.A", "every symmetry of the square"),
            Self::TwoOrthogonalMirrors => ("I.B.1", "two orthogonal mirrors"),
            Self::TwoDiagonalMirrors => ("I.B.2", "two diagonal mirrors"),
            Self::QuarterTurn => ("I.B.3", "quarter-turn symmetry"),
            Self::OrthogonalMirror => ("I.C.1", "one orthogonal mirror"),
            Self::DiagonalMirror => ("I.C.2", "one diagonal mirror"),
            Self::HalfTurn => ("I.C.3", "half-turn symmetry"),
            Self::Asymmetric => ("I.D", "no symmetry"),
            Self::FlipFlop => ("II.A", "flip-flop"),
            Self::BilliardTable => ("II.B", "billiard table"),
            Self::Inductor => ("II.C", "inductor"),
            Self::Pulsator => ("II.D", "pulsator"),
            Self::Shuttle => ("II.E", "shuttle"),
            Self::Miscellaneous => ("II.F", "miscellaneous"),
            Self::Orthogonal => ("III.A", "orthogonal"),
            Self::Diagonal => ("III.B", "diagonal"),
            Self::Oblique => ("III.C", "oblique"),
            Self::Gun => ("IV.A", "spaceship gun"),
            Self::Puffer => ("IV.B", "puffer train"),
            Self::Dies => ("V.A", "dies"),
            Self::LeavesStillLifes => ("V.B", "leaves still lifes"),
            Self::LeavesOscillators => ("V.C", "leaves oscillators"),
            Self::LeavesShipsAndMore => ("V.D.1", "leaves ships, and more"),
            Self::LeavesOnlyShips => ("V.D.2", "leaves only ships"),
            Self::Propagates => ("V.E", "becomes a gun or a puffer"),
            Self::Unknown => ("V.F", "its fate is unknown"),
        }
    }

    pub fn code(self) -> &'static str {
        let (code, _) = self.describe();
        code
    }

    pub(in crate::analysis) fn of_still_life(cells: &impl Movable) -> Self {
        let bounds = cells.bounds().unwrap_or_default();
        let has = |orientation| has_symmetry(cells, bounds, orientation);
        let other_diagonal = Orientation { transpose: true, ..Orientation::HALF_TURN };
        let has_orthogonal_mirror = has(Orientation::FLIP_X) || has(Orientation::FLIP_Y);
        let has_diagonal_mirror = has(Orientation::TRANSPOSE) || has(other_diagonal);
        // A mirror and a half turn make a second mirror, at right angles to the first.
        match (has_orthogonal_mirror, has_diagonal_mirror, has(Orientation::HALF_TURN)) {
            (true, true, _) => Self::FullySymmetric,
            (true, false, true) => Self::TwoOrthogonalMirrors,
            (true, false, false) => Self::OrthogonalMirror,
            (false, true, true) => Self::TwoDiagonalMirrors,
            (false, true, false) => Self::DiagonalMirror,
            (false, false, true) if has(Orientation::CLOCKWISE) => Self::QuarterTurn,
            (false, false, true) => Self::HalfTurn,
            (false, false, false) => Self::Asymmetric,
        }
    }

    /// For one object, of a period above 2. Its *stator* is the cells that are always live, and its *rotor* those
    /// that change.
    pub(in crate::analysis) fn of_oscillator(context: &Context, orbit: &Orbit) -> Self {
        let envelope = orbit.all_phases_at_once();
        let stator = orbit.phases.iter().fold(envelope.clone(), |stator, phase| stator.common(phase));
        let rotor = envelope.without(&stator);
        let bounds = envelope.bounds().unwrap_or_default();
        let always_has = |orientation| orbit.phases.iter().all(|phase| has_symmetry(phase, bounds, orientation));
        // A gutter is a line of symmetry that is always empty.
        let has_gutter = |axis: Axis, mirror| {
            let middle = bounds.centre()[axis];
            let has_middle_line = bounds.size()[axis] % 2 == 1;
            has_middle_line && envelope.crop(Rect::slab(axis, middle, middle + 1)).is_empty() && always_has(mirror)
        };
        if is_walled_in(&rotor, &stator) {
            Self::BilliardTable
        } else if !is_ever_one_piece(context, orbit) {
            Self::Shuttle
        } else if has_gutter(Axis::X, Orientation::FLIP_X) || has_gutter(Axis::Y, Orientation::FLIP_Y) {
            Self::Inductor
        } else if always_has(Orientation::HALF_TURN) && rotor.bounds() == Some(bounds) {
            Self::Pulsator
        } else {
            Self::Miscellaneous
        }
    }

    pub(in crate::analysis) fn of_ship(displacement: Point) -> Self {
        match (displacement.x.abs(), displacement.y.abs()) {
            (0, _) | (_, 0) => Self::Orthogonal,
            (x, y) if x == y => Self::Diagonal,
            _ => Self::Oblique,
        }
    }

    /// The highest class that is left decides.
    pub(in crate::analysis) fn of_ash(census: &[Species]) -> Self {
        if census.is_empty() {
            Self::Dies
        } else if census.iter().all(Species::is_ship) {
            Self::LeavesOnlyShips
        } else if census.iter().any(Species::is_ship) {
            Self::LeavesShipsAndMore
        } else if census.iter().any(|species| species.period > 1) {
            Self::LeavesOscillators
        } else {
            Self::LeavesStillLifes
        }
    }
}

/// Whether turning `frame` on the spot leaves the cells in it as they are.
fn has_symmetry<C: Movable>(cells: &C, frame: Rect, orientation: Orientation) -> bool {
    cells.image(frame, Isometry::laying(frame, orientation, frame.min)) == *cells
}

fn is_ever_one_piece(context: &Context, orbit: &Orbit) -> bool {
    let context = context.on(orbit.topology);
    let stride = 1 + (orbit.total_population() / MOST_WORK) as usize;
    let mut sample = (0..).zip(&orbit.phases).step_by(stride);
    sample.any(|(generation, phase)| is_one_piece(&context, phase, generation))
}

/// Whether no path of orthogonal steps leads from the rotor to the outside without crossing the stator. It is a flood
/// fill from the rotor.
fn is_walled_in(rotor: &Pattern, stator: &Pattern) -> bool {
    let walls: HashSet<Point> = stator.cells().into_iter().collect();
    let inside = stator.bounds().unwrap_or_default();
    // A table's walls hold few more cells than move in it, so a flood that runs on has found a way out.
    let most_flooded = 16 * (rotor.population() + stator.population());

    let mut to_visit = rotor.cells();
    let mut flooded: HashSet<Point> = to_visit.iter().copied().collect();
    while let Some(cell) = to_visit.pop() {
        if !inside.contains(cell) || flooded.len() as u128 > most_flooded {
            return false;
        }
        for step in [Point::new(1, 0), Point::new(-1, 0), Point::new(0, 1), Point::new(0, -1)] {
            let next = cell + step;
            if !walls.contains(&next) && flooded.insert(next) {
                to_visit.push(next);
            }
        }
    }
    true
}
