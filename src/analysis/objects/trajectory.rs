//! Boxes in steady motion, to tell whether things will ever come near each other.
//!
//! Every answer errs on the safe side: boxes that "may meet" may hold things that never do.

use num_integer::gcd;

use crate::universe::{Axis, Edges, Point, Rect, Topology};

/// Live cells this close may affect the same cell.
pub const NEAR: i64 = 2;

/// A box that holds something from now on, as it moves `displacement` each `period`.
#[derive(Debug, Clone, Copy)]
pub struct Trajectory {
    hull: Rect,
    /// Along the infinite sides.
    displacement: Point,
    /// How far it goes round glued sides meanwhile. The box covers the whole of such a side, so that takes it nowhere.
    circling: Point,
    period: i64,
}

impl Trajectory {
    pub fn new(topology: &Topology, hull: Rect, displacement: Point, period: u64) -> Self {
        let mut trajectory = Self::on_plane(hull, displacement, period);
        let finite_axes = || Axis::BOTH.into_iter().filter(|&axis| topology.size[axis] > 0);
        for axis in finite_axes() {
            trajectory.circling[axis] = displacement[axis];
            trajectory.displacement[axis] = 0;
        }
        if let Edges::Torus { shift } = topology.edges
            && !topology.is_finite()
            && shift != Point::ZERO
        {
            trajectory = trajectory.on_shifted_cylinder(topology.size.reach(), shift);
        }
        for axis in finite_axes() {
            trajectory.hull.min[axis] = topology.board().min[axis];
            trajectory.hull.max[axis] = topology.board().max[axis];
        }
        trajectory
    }

    pub fn on_plane(hull: Rect, displacement: Point, period: u64) -> Self {
        Self { hull, displacement, circling: Point::ZERO, period: period as i64 }
    }

    /// Each lap of a wick's shifted cylinder is a jump along it. So the motion is only steady over a whole number of
    /// laps, and the box must have room for the jumps.
    fn on_shifted_cylinder(self, circumference: i64, shift: Point) -> Self {
        let distance_round = self.circling.x + self.circling.y;
        let common = gcd(distance_round, circumference);
        let laps = distance_round / common;
        let periods = circumference / common;
        Self {
            hull: self.hull.grown(2 * shift.reach()),
            displacement: self.displacement * periods + shift * laps,
            circling: self.circling * periods,
            period: self.period * periods,
        }
    }

    /// Where it is some generations on. The box grows to cover a fraction of a cell.
    pub fn after(&self, generations: i64) -> Self {
        let share = |cells: i64| (i128::from(cells) * i128::from(generations)).div_euclid(self.period.into()) as i64;
        let rounded_down = self.displacement.map(share);
        let rounded_up = -(-self.displacement).map(share);
        self.holding(self.hull.moved(rounded_down).union(self.hull.moved(rounded_up)))
    }

    /// Another box that moves as this one does.
    pub fn holding(&self, hull: Rect) -> Self {
        Self { hull, ..*self }
    }

    /// Cells a generation along a unit vector.
    pub fn speed_towards(&self, way: Point) -> f64 {
        dot(self.displacement, way) as f64 / self.period as f64
    }

    /// Whether the box moves. It does not if what it holds only goes round a cylinder.
    pub fn moves(&self) -> bool {
        self.displacement != Point::ZERO
    }

    pub fn is_at_rest(&self) -> bool {
        !self.moves() && self.circling == Point::ZERO
    }

    pub fn bounds(&self) -> Rect {
        self.hull
    }

    /// Whether the box overlaps `zone` now.
    pub fn overlaps(&self, zone: Rect) -> bool {
        self.hull.intersection(zone).is_some()
    }

    /// The direction in which `other` moves, seen from this one. Its length means nothing.
    pub fn drift_of(&self, other: &Self) -> Point {
        other.displacement * self.period - self.displacement * other.period
    }

    /// Whether one goes round a glued side faster than the other, and so passes it again and again.
    pub fn laps(&self, other: &Self) -> bool {
        other.circling * self.period != self.circling * other.period
    }

    /// Whether the two have the same velocity.
    pub fn keeps_pace(&self, other: &Self) -> bool {
        self.drift_of(other) == Point::ZERO && !self.laps(other)
    }

    pub fn may_meet(&self, other: &Self) -> bool {
        self.may_meet_copies(other, &[])
    }

    /// Whether it may meet `other`, or a copy of `other` that is moved any distance in any of `directions`.
    ///
    /// Seen from this box, the moves that would bring `other` near form a rectangle. The moves that `other` and its
    /// copies can make form a cone from the origin, spanned by its drift and the `directions`. Both are convex, so
    /// they are apart just if a line parallel to a side of one of them runs between them: the separating axis test.
    pub fn may_meet_copies(&self, other: &Self, directions: &[Point]) -> bool {
        let touching = Rect { min: self.hull.min - other.hull.max, max: self.hull.max - other.hull.min };
        let near_moves = touching.grown(NEAR - 1);
        let drift = self.drift_of(other);
        let cone = || directions.iter().copied().chain([drift]);

        // Whether the rectangle is wholly behind the line through the origin with this normal, and the cone is not.
        let separates = |normal: Point| {
            let furthest = |axis: Axis| if normal[axis] > 0 { near_moves.max[axis] } else { near_moves.min[axis] };
            let furthest_corner = Point::new(furthest(Axis::X), furthest(Axis::Y));
            dot(normal, furthest_corner) < 0 && cone().all(|direction| dot(normal, direction) >= 0)
        };
        let mut sides = [Point::new(1, 0), Point::new(0, 1)].into_iter().chain(cone());
        let are_apart = sides.any(|side| {
            let normal = Point::new(-side.y, side.x);
            separates(normal) || separates(-normal)
        });
        !are_apart
    }
}

fn dot(a: Point, b: Point) -> i128 {
    i128::from(a.x) * i128::from(b.x) + i128::from(a.y) * i128::from(b.y)
}
