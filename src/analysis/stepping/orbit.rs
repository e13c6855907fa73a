//! Every phase of something that comes back when left alone: a still life, an oscillator or a ship.

use std::cell::OnceCell;

use crate::analysis::sets::union;
use crate::universe::{Pattern, Point, Rect, Topology};

pub struct Orbit {
    /// The grid that the phases lie on.
    pub topology: Topology,
    /// One for each generation of the period. After the last comes the first, moved by `displacement`.
    pub phases: Vec<Pattern>,
    pub displacement: Point,
    hull: Rect,
    envelope: OnceCell<Vec<Point>>,
}

impl Orbit {
    pub fn new(topology: Topology, phases: Vec<Pattern>, displacement: Point) -> Self {
        let hull = moving_hull(&phases, displacement);
        Self { topology, phases, displacement, hull, envelope: OnceCell::new() }
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Point::ZERO
    }

    /// A box that holds each phase in its turn, if it glides smoothly at the orbit's speed.
    pub fn hull(&self) -> Rect {
        self.hull
    }

    /// The cells that are live in any phase.
    pub fn envelope(&self) -> &[Point] {
        self.envelope.get_or_init(|| self.all_phases_at_once().cells())
    }

    /// The same cells, as a pattern.
    pub fn all_phases_at_once(&self) -> Pattern {
        union(self.phases.iter().cloned())
    }

    /// The live cells of all the phases, added up: the cost of going through them one by one.
    pub fn total_population(&self) -> u128 {
        self.phases.iter().map(Pattern::population).sum()
    }
}

/// The box around every phase, when each is taken back by the distance that the whole has moved by then. That is
/// seldom a whole number of cells, so it is rounded both ways.
fn moving_hull(phases: &[Pattern], displacement: Point) -> Rect {
    let period = phases.len() as i64;
    let taken_back = (0..).zip(phases).filter_map(|(generation, phase): (i64, _)| {
        let bounds = phase.bounds()?;
        let share_of = |offset: Point| offset.map(|n| (n * generation).div_euclid(period));
        let rounded_down = share_of(displacement);
        let rounded_up = -share_of(-displacement);
        Some(bounds.moved(-rounded_down).union(bounds.moved(-rounded_up)))
    });
    Rect::around(taken_back).unwrap_or_default()
}
