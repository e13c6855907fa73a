//! The subclasses of Lifeline number 2, page 2, and the geometric tests for them.

use foldhash::HashSet;

use super::orbit::{Orbit, union};
use super::separation::is_one_piece;
use crate::analysis::Species;
use crate::analysis::stepping::space::Space;
use crate::universe::{Axis, Blend, Isometry, Orientation, Pattern, Point, Rect};

/// With more live cells than this over all its phases, only a sample of them is looked at for one that is whole.
const MOST_WORK: u128 = 1 << 20;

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

    pub(in crate::analysis) fn of_still_life(cells: &Pattern) -> Self {
        let has = |orientation| has_symmetry(cells, cells.bounds().unwrap_or_default(), orientation);
        let orthogonal = has(Orientation::FLIP_X) || has(Orientation::FLIP_Y);
        let diagonal = has(Orientation::TRANSPOSE) || has(Orientation { transpose: true, ..Orientation::HALF_TURN });
        match (orthogonal, diagonal, has(Orientation::HALF_TURN)) {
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

    /// For one object, of a period above 2.
    pub(in crate::analysis) fn of_oscillator(space: &Space, orbit: &Orbit) -> Self {
        let envelope = union(orbit.phases.iter().cloned());
        let stator = orbit.phases.iter().fold(envelope.clone(), |stator, phase| stator.common(phase));
        let (rotor, bounds) = (envelope.blend(&stator, Blend::AndNot), envelope.bounds().unwrap_or_default());
        let always_has = |orientation| orbit.phases.iter().all(|phase| has_symmetry(phase, bounds, orientation));
        let has_gutter = |axis: Axis, mirror| {
            let middle = bounds.centre()[axis];
            bounds.size()[axis] % 2 == 1
                && envelope.crop(Rect::slab(axis, middle, middle + 1)).is_empty()
                && always_has(mirror)
        };
        let (space, work) = (&space.on(orbit.topology), orbit.phases.iter().map(Pattern::population).sum::<u128>());
        if is_walled_in(&rotor, &stator) {
            Self::BilliardTable
        } else if !(0..)
            .zip(&orbit.phases)
            .step_by(1 + (work / MOST_WORK) as usize)
            .any(|(generation, phase)| is_one_piece(space, phase, generation))
        {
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
        match census.iter().filter(|species| species.is_ship()).count() {
            _ if census.is_empty() => Self::Dies,
            0 if census.iter().all(|species| species.period == 1) => Self::LeavesStillLifes,
            0 => Self::LeavesOscillators,
            ships if ships < census.len() => Self::LeavesShipsAndMore,
            _ => Self::LeavesOnlyShips,
        }
    }
}

fn has_symmetry(cells: &Pattern, frame: Rect, orientation: Orientation) -> bool {
    cells.transformed(Isometry::laying(frame, orientation, frame.min)) == *cells
}

/// Whether no path of orthogonal steps leads from the rotor to the outside without crossing the stator.
fn is_walled_in(rotor: &Pattern, stator: &Pattern) -> bool {
    let (walls, inside) = (stator.cells().into_iter().collect::<HashSet<Point>>(), stator.bounds().unwrap_or_default());
    let mut open = rotor.cells();
    let mut seen: HashSet<Point> = open.iter().copied().collect();
    while let Some(cell) = open.pop() {
        // A table's walls hold few more cells than move in it, so a flood that runs on has found a way out.
        if !inside.contains(cell) || seen.len() as u128 > 16 * (rotor.population() + stator.population()) {
            return false;
        }
        let steps = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| cell + Point::new(x, y));
        open.extend(steps.into_iter().filter(|next| !walls.contains(next) && seen.insert(*next)));
    }
    true
}
