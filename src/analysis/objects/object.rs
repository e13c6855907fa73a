//! A still life, an oscillator or a ship at some place; or a group of them that is treated as one.

use std::rc::Rc;

use super::trajectory::Trajectory;
use crate::analysis::budget::{Attempt, capped_lcm};
use crate::analysis::sets::bounds_of;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::universe::{Pattern, PatternBuilder, Point, Rect};

#[derive(Clone)]
pub struct Object {
    /// Objects of one shape share it.
    pub orbit: Rc<Orbit>,
    /// How far the object is from where the orbit's phases lie.
    pub offset: Point,
}

impl From<Orbit> for Object {
    fn from(orbit: Orbit) -> Self {
        Self { orbit: Rc::new(orbit), offset: Point::ZERO }
    }
}

impl Object {
    /// What `cells`, in reading order, do when alone, if they come back within `limit` generations.
    pub fn find(context: &Context, cells: &[Point], limit: u64) -> Attempt<Option<Self>> {
        // What keeps clear of the edges lives as it would on the plane, where its orbit may be known already.
        let topology = &context.topology;
        if topology.board().encloses(bounds_of(cells).grown(2)) {
            let object = Self::find_on_plane(context, cells, limit)?;
            let keeps_clear = |object: &Self| {
                topology.is_free_along(object.orbit.displacement) && topology.board().encloses(object.hull().grown(1))
            };
            if topology.is_plane() || object.as_ref().is_some_and(keeps_clear) {
                return Ok(object);
            }
        }
        let orbit = context.find_orbit(cells.iter().copied().collect(), limit)?;
        Ok(orbit.map(Self::from))
    }

    /// The same, with no edges near.
    pub fn find_on_plane(context: &Context, cells: &[Point], limit: u64) -> Attempt<Option<Self>> {
        let offset = cells.first().copied().unwrap_or_default();
        let shape = cells.iter().map(|&cell| cell - offset).collect();
        let orbit = context.find_orbit_on_plane(shape, limit)?;
        Ok(orbit.map(|orbit| Self { orbit, offset }))
    }

    pub fn period(&self) -> u64 {
        self.orbit.period()
    }

    pub fn moves(&self) -> bool {
        self.orbit.moves()
    }

    /// Its cells after some generations, or before if they are negative.
    pub fn after(&self, generations: i64) -> Pattern {
        let period = self.period() as i64;
        let phase = &self.orbit.phases[generations.rem_euclid(period) as usize];
        let travelled = self.orbit.displacement * generations.div_euclid(period);
        self.orbit.topology.wrap(&phase.moved(self.offset + travelled))
    }

    /// The cells that are live in any phase of its first period.
    pub fn envelope(&self) -> impl Iterator<Item = Point> {
        self.orbit.envelope().iter().map(|&cell| cell + self.offset)
    }

    pub fn moved(&self, by: Point) -> Self {
        Self { offset: self.offset + by, ..self.clone() }
    }

    fn hull(&self) -> Rect {
        self.orbit.hull().moved(self.offset)
    }

    pub fn trajectory(&self) -> Trajectory {
        Trajectory::new(&self.orbit.topology, self.hull(), self.orbit.displacement, self.period())
    }

    /// Whether the box that now holds it overlaps `zone`.
    pub fn reaches(&self, zone: Rect) -> bool {
        self.trajectory().overlaps(zone)
    }
}

/// The cells of many objects after some generations, if none disturbs another.
pub fn cells_after<'a>(objects: impl IntoIterator<Item = &'a Object>, generations: i64) -> Pattern {
    let mut builder = PatternBuilder::default();
    for object in objects {
        builder.add(&object.after(generations));
    }
    builder.build()
}

/// The least multiple of `period` after which each of the objects is back in its phase.
pub fn common_period<'a>(period: u64, objects: impl IntoIterator<Item = &'a Object>) -> u64 {
    objects.into_iter().fold(period, |period, object| capped_lcm(period, object.period()))
}
