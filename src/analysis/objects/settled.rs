//! Settled objects, described as one thing.

use std::rc::Rc;

use foldhash::HashSet;
use num_bigint::BigUint;
use num_integer::Integer;

use super::census;
use super::classes::Class;
use super::names;
use super::object::{Object, cells_after};
use crate::analysis::answer::identity::{Identity, Kind};
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::{Pattern, Point};

/// The most 64 x 64 squares that are stepped to see several objects through their common period.
const MOST_WORK: u128 = 1 << 16;

#[derive(Clone, Copy)]
struct Velocity {
    displacement: Point,
    period: i64,
}

impl Velocity {
    const AT_REST: Self = Self { displacement: Point::ZERO, period: 1 };

    fn of(orbit: &Orbit) -> Self {
        Self { displacement: orbit.displacement, period: orbit.period() as i64 }
    }

    fn is_same_as(self, other: Self) -> bool {
        self.displacement * other.period == other.displacement * self.period
    }

    /// How far a ship goes in a multiple of its period; nothing if it is at rest.
    fn travel_in(self, generations: &BigUint) -> Option<Point> {
        let generations = i64::try_from(generations).ok()?;
        (self.displacement != Point::ZERO).then(|| self.displacement.map(|n| n * generations / self.period))
    }
}

/// Describes settled `objects`, which are a phase of `cells`, as one thing. Its kind is unknown unless they all have
/// the same velocity.
pub fn describe(context: &Context, objects: &[Object], cells: &Pattern) -> Attempt<Identity> {
    let velocity = objects.first().map_or(Velocity::AT_REST, |first| Velocity::of(&first.orbit));
    if !objects.iter().all(|object| Velocity::of(&object.orbit).is_same_as(velocity)) {
        return Ok(Identity::default());
    }

    let mut period = objects.iter().fold(BigUint::from(1u32), |period, object| period.lcm(&object.period().into()));
    let mut identity = Identity::default();
    // Parts that take turns round a cylinder look as if the whole had moved, though none of them has.
    if let Some(whole) = orbit_of_whole(context, objects, cells, &period)?
        && Velocity::of(&whole).is_same_as(velocity)
    {
        // The whole may come back sooner than its parts, if they change places.
        period = whole.period().into();
        if whole.topology.is_plane() {
            let apgcode = names::apgcode(context, &whole);
            identity.name = names::name(context, &apgcode);
            identity.apgcode = Some(apgcode);
        } else if whole.moves() {
            // On a shifted cylinder, a step one way may be the same as a step another way.
            let cycle = Cycle { cells: cells.clone(), ..Cycle::of_orbit(&whole) };
            identity.is_shift_ambiguous = cycle.is_shift_ambiguous(&context.recurrences());
        }
    }

    let (kind, class) = match u64::try_from(&period) {
        _ if velocity.displacement != Point::ZERO => (Kind::Spaceship, Class::of_ship(velocity.displacement)),
        Ok(1) => (Kind::StillLife, Class::of_still_life(cells)),
        Ok(2) => (Kind::Oscillator, Class::FlipFlop),
        _ => (Kind::Oscillator, oscillator_class(context, objects)?),
    };
    let displacement = velocity.travel_in(&period);
    Ok(Identity { kind, class: Some(class), period: Some(period), displacement, ..identity })
}

/// The orbit of all the objects together, unless their common `period` is too long to go through.
fn orbit_of_whole(
    context: &Context,
    objects: &[Object],
    cells: &Pattern,
    period: &BigUint,
) -> Attempt<Option<Rc<Orbit>>> {
    if let [only] = objects {
        return Ok(Some(only.orbit.clone()));
    }
    match u64::try_from(period) {
        Ok(period) if u128::from(period) * cells.leaves() <= MOST_WORK => {
            Ok(context.find_orbit(cells_after(objects, 0), period)?.map(Rc::new))
        }
        _ => Ok(None),
    }
}

/// The class that all the objects with a period above 2 share.
fn oscillator_class(context: &Context, groups: &[Object]) -> Attempt<Class> {
    let mut seen = HashSet::default();
    let mut shared = None;
    for group in groups.iter().filter(|group| group.period() > 2) {
        let is_new_shape = seen.insert(Rc::as_ptr(&group.orbit));
        if !is_new_shape {
            continue;
        }
        for object in census::split(context, &group.orbit)?.iter().filter(|object| object.period() > 2) {
            let class = Class::of_oscillator(context, &object.orbit);
            if shared.is_some_and(|shared| shared != class) {
                return Ok(Class::Miscellaneous);
            }
            shared = Some(class);
        }
    }
    Ok(shared.unwrap_or(Class::Miscellaneous))
}
