//! Boxes in steady motion, to tell whether things will ever come near each other.

use crate::universe::{Axis, Point, Rect, Topology};

/// Live cells this close may affect the same cell.
pub(super) const NEAR: i64 = 2;

/// A box that holds something from now on, as it moves `displacement` each `period`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Track {
    hull: Rect,
    displacement: Point,
    period: i64,
}

impl Track {
    /// Going round a glued side leads nowhere, so the box then covers that whole side.
    pub fn new(topology: &Topology, mut hull: Rect, mut displacement: Point, period: u64) -> Self {
        for axis in Axis::BOTH.into_iter().filter(|&axis| topology.size[axis] > 0) {
            (hull.min[axis], hull.max[axis]) = (topology.board().min[axis], topology.board().max[axis]);
            displacement[axis] = 0;
        }
        Self { hull, displacement, period: period as i64 }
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

    pub fn moves(&self) -> bool {
        self.displacement != Point::ZERO
    }

    pub fn bounds(&self) -> Rect {
        self.hull
    }

    /// The direction in which `other` moves, seen from this one.
    pub fn drift_of(&self, other: &Self) -> Point {
        other.displacement * self.period - self.displacement * other.period
    }

    /// The direction from an object to each later copy, if its maker leaves one every `period` and moves `step`.
    pub fn spacing(&self, step: Point, period: u64) -> Point {
        step * self.period - self.displacement * period as i64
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
