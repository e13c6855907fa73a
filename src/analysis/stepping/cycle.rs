//! A whole pattern that comes back, perhaps moved.

use super::orbit::Orbit;
use super::shifts::{Movable, Recurrences, moves_to_return};
use crate::universe::{Axis, Pattern, Point, Topology};

pub struct Cycle<C = Pattern> {
    /// The first generation that ever comes back, and its cells.
    pub start: u64,
    pub cells: C,
    /// The shortest recurrence up to translation.
    pub period: u64,
    pub displacement: Point,
}

impl Cycle {
    /// The cycle of cells that are in their orbit from the start.
    pub fn of_orbit(orbit: &Orbit) -> Self {
        Self { start: 0, cells: orbit.phases[0].clone(), period: orbit.period(), displacement: orbit.displacement }
    }
}

impl<C: Movable> Cycle<C> {
    /// The period of the exact return, unless the cells move off along an infinite side.
    pub fn exact_period(&self, topology: &Topology) -> Option<u128> {
        let moves = moves_to_return(topology, &self.cells, self.displacement)?;
        Some(u128::from(self.period) * u128::from(moves))
    }

    /// Whether some other move that is no longer lays the cells in the same place. Half a tile to the left is also
    /// half a tile to the right, so such cells go neither way.
    pub fn is_shift_ambiguous(&self, recurrences: &Recurrences) -> bool {
        let Self { cells, displacement, .. } = self;
        let topology = &recurrences.topology;
        // A shift that is faster than light is never taken for travel.
        if !recurrences.can_travel(*displacement, self.period) {
            return false;
        }
        let Some(sample) = cells.occupied().first_cell() else { return false };
        let moved = cells.shifted(topology, *displacement);
        let targets = moved.occupied();
        let does_the_same = |other: Point| {
            let sample_lands = topology.fold(sample + other).is_some_and(|cell| targets.contains(cell));
            sample_lands && cells.shifted(topology, other) == moved
        };
        offsets_as_long_as(*displacement).filter(|other| other != displacement).any(does_the_same)
    }

    /// Whether it moves more than a cell a generation, under a rule whose range allows that.
    pub fn is_faster_than_c(&self, recurrences: &Recurrences) -> bool {
        self.displacement.reach() as u64 > self.period && recurrences.can_travel(self.displacement, self.period)
    }

    /// On a torus, the smallest rectangle that tiles it.
    pub fn unit_cell(&self, recurrences: &Recurrences) -> Option<Point> {
        let topology = &recurrences.topology;
        let repeat_along = |axis: Axis| {
            let step = if recurrences.keeps_shapes(Point::on(axis, 1, 0)) { 1 } else { 2 };
            step * moves_to_return(topology, &self.cells, Point::on(axis, step, 0)).unwrap_or(0) as i64
        };
        topology.is_torus().then(|| Point::new(repeat_along(Axis::X), repeat_along(Axis::Y)))
    }
}

/// The offsets that take as many orthogonal steps as this one.
fn offsets_as_long_as(offset: Point) -> impl Iterator<Item = Point> {
    let length = offset.x.abs() + offset.y.abs();
    (-length..=length).flat_map(move |x| {
        let y = length - x.abs();
        [Point::new(x, -y), Point::new(x, y)]
    })
}
