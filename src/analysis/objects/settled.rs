//! Settled objects, described as one thing.

use super::census;
use super::names;
use super::orbit::{Object, Orbit, cells_after};
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::space::Space;
use crate::analysis::{Class, Identity, Kind};
use crate::universe::{Pattern, Point};
use num_bigint::BigUint;
use num_integer::Integer;
use std::rc::Rc;

/// Describes settled `objects`, which are a phase of `cells`, as one thing, if they all keep pace.
pub(in crate::analysis) fn describe(space: &Space, objects: &[Object], cells: &Pattern) -> Attempt<Identity> {
    let period = objects.iter().fold(BigUint::from(1u32), |period, object| period.lcm(&object.orbit.period().into()));
    let velocity = |object: &Object| (object.orbit.displacement, object.orbit.period() as i64);
    let (step, steps) = objects.first().map_or((Point::ZERO, 1), velocity);
    if objects.iter().map(velocity).any(|(other, others)| other * steps != step * others) {
        return Ok(Identity::default());
    }
    // The whole may come back sooner than its parts, if they change places; and it has an apgcode if it is small.
    let affordable = u64::try_from(&period).ok().filter(|&period| u128::from(period) * cells.leaves() <= 1 << 16);
    let whole = match (objects, affordable) {
        ([only], _) => Some(only.orbit.clone()),
        (_, Some(period)) => Orbit::find(space, cells_after(objects, 0), period)?.map(Rc::new),
        _ => None,
    };
    // Parts that take turns round a cylinder look as if the whole had moved, though none of them has.
    let whole = whole.filter(|whole| whole.displacement * steps == step * whole.period() as i64);
    // On a shifted cylinder, a step one way may be the same as a step another way.
    let is_shift_ambiguous =
        whole.as_ref().filter(|whole| whole.moves() && !whole.topology.is_plane()).is_some_and(|whole| {
            let cycle =
                Cycle { start: 0, cells: cells.clone(), period: whole.period(), displacement: whole.displacement };
            cycle.is_shift_ambiguous(space)
        });
    let period = whole.as_ref().map_or(period, |whole| whole.period().into());
    let apgcode = whole.filter(|whole| whole.topology.is_plane()).map(|whole| names::apgcode(space, &whole));
    let name = apgcode.as_deref().and_then(|code| names::name(space, code));
    let displacement =
        i64::try_from(&period).ok().filter(|_| step != Point::ZERO).map(|period| step.map(|n| n * period / steps));
    let (kind, class) = match u64::try_from(&period) {
        _ if step != Point::ZERO => (Kind::Spaceship, Class::of_ship(step)),
        Ok(1) => (Kind::StillLife, Class::of_still_life(cells)),
        Ok(2) => (Kind::Oscillator, Class::FlipFlop),
        _ => (Kind::Oscillator, oscillator_class(space, objects)?),
    };
    Ok(Identity {
        kind,
        class: Some(class),
        name,
        apgcode,
        period: Some(period),
        displacement,
        is_shift_ambiguous,
        ..Identity::default()
    })
}

/// The class that all the objects with a period above 2 share.
fn oscillator_class(space: &Space, groups: &[Object]) -> Attempt<Class> {
    let (mut seen, mut shared) = (foldhash::HashSet::default(), None);
    for group in groups.iter().filter(|group| group.orbit.period() > 2 && seen.insert(Rc::as_ptr(&group.orbit))) {
        for object in census::split(space, &group.orbit)?.iter().filter(|object| object.orbit.period() > 2) {
            let class = Class::of_oscillator(space, &object.orbit);
            if *shared.get_or_insert(class) != class {
                return Ok(Class::Miscellaneous);
            }
        }
    }
    Ok(shared.unwrap_or(Class::Miscellaneous))
}
