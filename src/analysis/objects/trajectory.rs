//! Boxes in steady motion, to tell whether things will ever come near each other.

use num_integer::gcd;

use crate::universe::{Axis, Edges, Point, Rect, Topology};

/// Live cells this close may affect the same cell.
pub(in crate::analysis) const NEAR: i64 = 2;

/// A box that holds something from now on, as it moves `displacement` each `period`.
#[derive(Debug, Clone, Copy)]
pub(in crate::analysis) struct Track {
    hull: Rect,
    displacement: Point,
    /// How far it goes round glued sides meanwhile, which takes the box nowhere.
    round: Point,
    period: i64,
}

impl Track {
    /// The box covers the whole of a finite side.
    pub fn new(topology: &Topology, hull: Rect, displacement: Point, period: u64) -> Self {
        let round = Point::new(displacement.x * topology.size.x.signum(), displacement.y * topology.size.y.signum());
        let mut track = Self { hull, displacement: displacement - round, round, period: period as i64 };
        // Each lap of a wick's shifted cylinder is a jump along it.
        if let Edges::Torus { shift } = topology.edges
            && !topology.is_finite()
            && shift != Point::ZERO
        {
            let (side, gone) = (topology.size.reach(), round.x + round.y);
            let (laps, periods) = (gone / gcd(gone, side), side / gcd(gone, side));
            track = Self {
                hull: hull.grown(2 * shift.reach()),
                displacement: track.displacement * periods + shift * laps,
                round: round * periods,
                period: track.period * periods,
            };
        }
        for axis in Axis::BOTH.into_iter().filter(|&axis| topology.size[axis] > 0) {
            (track.hull.min[axis], track.hull.max[axis]) = (topology.board().min[axis], topology.board().max[axis]);
        }
        track
    }

    /// The box that holds the `bounds` of each generation in turn, if it moves at this speed.
    pub fn hull(bounds: impl Iterator<Item = Option<Rect>>, displacement: Point, period: u64) -> Rect {
        let taken_back = (0..).zip(bounds).filter_map(|(generation, bounds): (i64, _)| {
            let rounded_down = |offset: Point| offset.map(|n| (n * generation).div_euclid(period as i64));
            Some(bounds?.moved(-rounded_down(displacement)).union(bounds?.moved(rounded_down(-displacement))))
        });
        Rect::around(taken_back).unwrap_or_default()
    }

    /// Where it is some generations on. The box grows to cover a fraction of a cell.
    pub fn after(&self, generations: i64) -> Self {
        let moved = |offset: Point| {
            offset.map(|n| (i128::from(n) * i128::from(generations)).div_euclid(self.period.into()) as i64)
        };
        let hull = self.hull.moved(moved(self.displacement)).union(self.hull.moved(-moved(-self.displacement)));
        Self { hull, ..*self }
    }

    /// Another box that moves as this one does.
    pub fn holding(&self, hull: Rect) -> Self {
        Self { hull, ..*self }
    }

    /// Cells a generation along a unit vector.
    pub fn speed_to(&self, way: Point) -> f64 {
        (self.displacement.x * way.x + self.displacement.y * way.y) as f64 / self.period as f64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Point::ZERO
    }

    pub fn is_at_rest(&self) -> bool {
        !self.moves() && self.round == Point::ZERO
    }

    pub fn bounds(&self) -> Rect {
        self.hull
    }

    /// The direction in which `other` moves, seen from this one.
    pub fn drift_of(&self, other: &Self) -> Point {
        other.displacement * self.period - self.displacement * other.period
    }

    /// Whether one goes round a glued side faster than the other, and so passes it again and again.
    pub fn laps(&self, other: &Self) -> bool {
        other.round * self.period != self.round * other.period
    }

    pub fn keeps_pace(&self, other: &Self) -> bool {
        self.drift_of(other) == Point::ZERO && !self.laps(other)
    }

    pub fn may_meet(&self, other: &Self) -> bool {
        self.may_meet_copies(other, &[])
    }

    /// Whether it may meet `other`, or a copy of `other` that is moved any distance in any of `directions`.
    pub fn may_meet_copies(&self, other: &Self, directions: &[Point]) -> bool {
        // The moves that bring `other` near form a box, and those that it can make form a cone. They are apart
        // if a line parallel to a side of either one separates them.
        let moves = Rect { min: self.hull.min - other.hull.max, max: self.hull.max - other.hull.min }.grown(NEAR - 1);
        let drift = self.drift_of(other);
        let cone = || directions.iter().copied().chain([drift]);
        let dot = |a: Point, b: Point| i128::from(a.x) * i128::from(b.x) + i128::from(a.y) * i128::from(b.y);
        let separates = |normal: Point| {
            let furthest = |axis: Axis| if normal[axis] > 0 { moves.max[axis] } else { moves.min[axis] };
            dot(normal, Point::new(furthest(Axis::X), furthest(Axis::Y))) < 0
                && cone().all(|direction| dot(normal, direction) >= 0)
        };
        let mut sides = [Point::new(1, 0), Point::new(0, 1)].into_iter().chain(cone());
        !sides.any(|side| separates(Point::new(-side.y, side.x)) || separates(Point::new(side.y, -side.x)))
    }
}
