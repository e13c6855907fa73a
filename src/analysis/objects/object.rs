//! Cells that recur when left alone: a still life, an oscillator or a ship.

use std::cell::OnceCell;
use std::rc::Rc;

use super::track::Track;
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::space::{Space, bounds_of};
use crate::universe::{Blend, Pattern, Point, Rect, Topology};

/// The most 64 x 64 squares that are kept as the phases of one orbit: about 600 MB.
pub(in crate::analysis) const MOST_PHASE_LEAVES: u128 = 1 << 20;

pub(in crate::analysis) struct Orbit {
    /// The grid that the phases lie on.
    pub topology: Topology,
    pub phases: Vec<Pattern>,
    pub displacement: Point,
    /// Around every phase, each taken back by the distance that the whole has moved.
    hull: Rect,
    envelope: OnceCell<Vec<Point>>,
}

impl Orbit {
    /// The orbit of `cells`, if they recur within `limit` generations.
    pub fn find(space: &Space, cells: Pattern, limit: u64) -> Attempt<Option<Self>> {
        let (mut phases, mut leaves) = (vec![cells], 0);
        for generation in 1..=limit {
            let next = space.tick(&phases[phases.len() - 1], generation - 1);
            if let Some(displacement) = space.recurrence(&phases[0], &next, generation) {
                return Ok(Some(Self::new(space.topology, phases, displacement)));
            }
            leaves += next.leaves();
            let has_settled_otherwise = generation >= 2 && next == phases[phases.len() - 2] && space.beat == 1;
            if next.is_empty() || has_settled_otherwise || leaves > MOST_PHASE_LEAVES {
                break;
            }
            space.budget.check()?;
            phases.push(next);
        }
        Ok(None)
    }

    pub fn new(topology: Topology, phases: Vec<Pattern>, displacement: Point) -> Self {
        let hull = Track::hull(phases.iter().map(Pattern::bounds), displacement, phases.len() as u64);
        Self { topology, phases, displacement, hull, envelope: OnceCell::new() }
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Point::ZERO
    }

    /// The cells that are live in any phase.
    pub fn envelope(&self) -> &[Point] {
        self.envelope.get_or_init(|| union(self.phases.iter().cloned()).cells())
    }
}

/// An orbit at a place.
#[derive(Clone)]
pub(in crate::analysis) struct Object {
    pub orbit: Rc<Orbit>,
    pub at: Point,
}

impl Object {
    /// What `cells`, in reading order, do when alone, if they recur within `limit` generations.
    pub fn of(space: &Space, cells: &[Point], limit: u64) -> Attempt<Option<Self>> {
        let board = space.topology.board();
        if board.encloses(bounds_of(cells).grown(2)) {
            let object = Self::on_plane(space, cells, limit)?;
            let keeps_clear = |object: &Self| {
                space.topology.is_free_along(object.orbit.displacement)
                    && board.encloses(object.orbit.hull.moved(object.at).grown(1))
            };
            if space.topology.is_plane() || object.as_ref().is_some_and(keeps_clear) {
                return Ok(object);
            }
        }
        let orbit = Orbit::find(space, cells.iter().copied().collect(), limit)?;
        Ok(orbit.map(|orbit| Self { orbit: Rc::new(orbit), at: Point::ZERO }))
    }

    /// The same, with no edges near. Each shape is only tried once.
    pub fn on_plane(space: &Space, cells: &[Point], limit: u64) -> Attempt<Option<Self>> {
        let at = cells.first().copied().unwrap_or_default();
        let shape: Vec<Point> = cells.iter().map(|&cell| cell - at).collect();
        let known = space.known.borrow().get(&shape).cloned();
        let orbit = match known {
            Some(Ok(orbit)) => Some(orbit),
            Some(Err(tried)) if tried >= limit => None,
            _ => {
                // Away from a leaf's corner, most objects stay within the one leaf.
                let corner = bounds_of(&shape).min - Point::new(16, 16);
                let cells = shape.iter().map(|&cell| cell - corner).collect::<Pattern>().moved(corner);
                let orbit = Orbit::find(&space.on(Topology::PLANE), cells, limit)?.map(Rc::new);
                space.known.borrow_mut().insert(shape, orbit.clone().ok_or(limit));
                orbit
            }
        };
        Ok(orbit.map(|orbit| Self { orbit, at }))
    }

    /// Its cells after some generations, or before if they are negative.
    pub fn after(&self, generations: i64) -> Pattern {
        let period = self.orbit.period() as i64;
        let phase = &self.orbit.phases[generations.rem_euclid(period) as usize];
        self.orbit.topology.wrap(&phase.moved(self.at + self.orbit.displacement * generations.div_euclid(period)))
    }

    pub fn moved(&self, by: Point) -> Self {
        Self { at: self.at + by, ..self.clone() }
    }

    pub fn reaches(&self, zone: Rect) -> bool {
        zone.intersection(self.track().bounds()).is_some()
    }

    pub fn track(&self) -> Track {
        Track::new(&self.orbit.topology, self.orbit.hull.moved(self.at), self.orbit.displacement, self.orbit.period())
    }
}

/// All the cells of some patterns.
pub(in crate::analysis) fn union(patterns: impl Iterator<Item = Pattern>) -> Pattern {
    patterns.fold(Pattern::default(), |all, pattern| all.blend(&pattern, Blend::Or))
}

/// The cells of many objects after some generations, if none disturbs another.
pub(in crate::analysis) fn cells_after<'a>(objects: impl IntoIterator<Item = &'a Object>, generations: i64) -> Pattern {
    let mut builder = crate::universe::PatternBuilder::default();
    objects.into_iter().for_each(|object| builder.add(&object.after(generations)));
    builder.build()
}

/// The least multiple of `period` after which each of the objects is back in its phase.
pub(in crate::analysis) fn common_period<'a>(period: u64, objects: impl IntoIterator<Item = &'a Object>) -> u64 {
    objects.into_iter().fold(period, |period, object| crate::analysis::lcm(period, object.orbit.period()))
}
