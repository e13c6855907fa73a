//! Identifying a finite pattern on a grid with an infinite side.

use std::rc::Rc;

use num_bigint::BigUint;
use num_integer::Integer;

use super::budget::{Attempt, if_affordable};
use super::cycle::Cycle;
use super::film::{Film, Reel};
use super::growth::{Growth, population_period};
use super::links::clusters;
use super::orbit::{Object, Orbit, cells_after};
use super::space::Space;
use super::{Class, Identity, Kind, ash, census, fuse, names};
use crate::engine::Resources;
use crate::universe::{Blend, Pattern, Point};

/// Patterns with more 64 x 64 squares than this are only sorted into objects when they look calm.
const LARGE: u128 = 256;
/// The share of the time that is spent on its fate before a pattern is tried as a fuse.
const QUICK_SHARE: f64 = 0.15;

pub(super) fn identify(space: &Space, resources: &Resources, cells: &Pattern) -> Attempt<Identity> {
    let (budget, mut film) = (space.budget, Film::new(space, resources, cells));
    let mut settle = |share: f64| if_affordable(budget.with_share(share, || fate(space, &mut film)));
    let quickly = settle(QUICK_SHARE)?;
    if let Some(identity) = quickly.as_ref().filter(|identity| identity.kind != Kind::Unstable) {
        return Ok(identity.clone());
    }
    let lifespan = quickly.as_ref().and_then(|identity| identity.lifespan);
    let burn = if_affordable(budget.with_share(0.5, || fuse::of_finite(space, resources, cells, lifespan)))?.flatten();
    // A long fuse is known for what it is well before it has burnt out.
    let identity = if quickly.is_some() || burn.is_some() { quickly } else { settle(1.0)? };
    let identity = identity.unwrap_or_else(|| Identity::unknown(film.generation()));
    Ok(match burn {
        // What settles before it has burnt for long is remaking its wick as it goes.
        Some(burn)
            if matches!(identity.kind, Kind::Unstable | Kind::Unknown)
                && identity.lifespan.is_none_or(|lifespan| lifespan >= 3 * burn.period) =>
        {
            let wick_step = burn.endless.background.as_ref().and_then(|wick| wick.step);
            Identity { kind: Kind::Fuse, wick_step, burn: Some(burn), ..identity }
        }
        _ => identity,
    })
}

fn fate(space: &Space, film: &mut Film) -> Attempt<Identity> {
    loop {
        if film.generation() % 2 == 1 {
            film.tick()?;
        }
        let (populations, frame) = (film.populations(), film.frame());
        let hint = population_period(populations);
        if hint
            .is_some_and(|hint| populations[populations.len() - 1] > populations[populations.len() - 1 - hint as usize])
        {
            if let Some(growth) = Growth::find(space, film)?.filter(|growth| growth.outputs().next().is_some()) {
                return of_growth(space, film, &growth);
            }
        } else if frame.leaves() <= LARGE || hint.is_some() || looks_calm(space, frame) {
            let patience = hint.map_or(0, |hint| (12 * hint).min(film.generation())).max(ash::QUICK);
            if let Some(objects) = ash::settled(space, frame, patience)? {
                return of_ash(space, film, &objects, film.generation());
            }
        }
        film.look_further()?;
        if let Some(cycle) = Cycle::of(space, film)? {
            return of_cycle(space, film, &cycle);
        }
    }
}

fn looks_calm(space: &Space, cells: &Pattern) -> bool {
    8 * cells.blend(&space.tick(&space.tick(cells, 0), 1), Blend::Xor).population() < cells.population()
}

fn of_cycle(space: &Space, film: &mut Film, cycle: &Cycle) -> Attempt<Identity> {
    let even = film.generation() & !1;
    if let Some(orbit) = Orbit::find(space, film.at(even)?, cycle.period)? {
        return of_ash(space, film, &[Object { orbit: Rc::new(orbit), at: Point::ZERO }], even);
    }
    // Its phases are too many to keep, so it cannot be taken apart.
    let (kind, class, ash) = match cycle.displacement {
        Point::ZERO => (Kind::Oscillator, Class::Miscellaneous, Class::LeavesOscillators),
        displacement => (Kind::Spaceship, Class::of_ship(displacement), Class::LeavesOnlyShips),
    };
    let displacement = Some(cycle.displacement).filter(|_| kind == Kind::Spaceship);
    let (period, final_population) = (Some(cycle.period.into()), Some(cycle.cells.population()));
    let steady = Identity { kind, class: Some(class), period, displacement, final_population, ..Identity::default() };
    Ok(steady.reached_after(cycle.start, ash, film.greatest_population()))
}

/// `objects` are those of `generation`.
fn of_ash(space: &Space, film: &mut Film, objects: &[Object], generation: u64) -> Attempt<Identity> {
    let now = generation as i64;
    let lifespan =
        film.first_where(|film, generation| Ok(film.at(generation)? == cells_after(objects, generation as i64 - now)))?;
    let (cells, census) = (film.at(lifespan)?, census::take(space, objects, lifespan as i64 - now)?);
    // The greatest population may be in a phase of the ash.
    let period = objects.iter().fold(1, |period, object| super::lcm(period, object.orbit.period()));
    while lifespan > 0
        && film.generation() < lifespan + period.min(now as u64 + 256)
        && film.greatest_population().is_some()
    {
        if if_affordable(film.tick())?.is_none() {
            break;
        }
    }
    let class = Class::of_ash(&census);
    let steady = match lifespan == 0 || objects.len() == 1 {
        true => as_one(space, objects, &cells)?,
        false => Identity::default(),
    };
    let only = Some(&census[..])
        .filter(|census| census.len() == 1 && census[0].sightings.len() == 1 && steady.apgcode.is_none());
    let apgcode = only.map(|census| census[0].apgcode.clone()).or(steady.apgcode);
    let name = apgcode.as_deref().and_then(|code| names::name(space, code));
    let steady = Identity { final_population: Some(cells.population()), census: Some(census), apgcode, name, ..steady };
    Ok(steady.reached_after(lifespan, class, film.greatest_population()))
}

/// Describes settled `objects`, which are a phase of `cells`, as one thing, if they all keep pace.
pub(super) fn as_one(space: &Space, objects: &[Object], cells: &Pattern) -> Attempt<Identity> {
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
    Ok(Identity { kind, class: Some(class), name, apgcode, period: Some(period), displacement, ..Identity::default() })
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

fn of_growth(space: &Space, film: &mut Film, growth: &Growth) -> Attempt<Identity> {
    let steps: Vec<Point> = growth.sources.iter().map(|source| source.displacement).collect();
    let is_gun = steps.iter().all(|&step| step == Point::ZERO);
    let (kind, class) = if is_gun { (Kind::Gun, Class::Gun) } else { (Kind::Puffer, Class::Puffer) };
    let bystanders = growth.rest.iter().filter(|object| is_gun && !object.orbit.moves());
    let period = bystanders.clone().fold(growth.period, |period, object| super::lcm(period, object.orbit.period()));
    let outputs = (0..(period / growth.period).min(1 << 16)).flat_map(|_| growth.outputs().cloned());
    let emits = census::take(space, &outputs.collect::<Vec<Object>>(), 0)?;
    let displacement = steps.first().copied().filter(|&step| !is_gun && steps.iter().all(|&other| other == step));
    let steady = Identity { period: Some(period.into()), displacement, emits: Some(emits), ..Identity::default() };

    let is_original = keeps_every_cell(space, film, growth, period)?
        && (!is_gun || gains_only_output(space, film, period)?)
        && cells_after(bystanders, -(growth.generation as i64)).blend(&film.at(0)?, Blend::AndNot).is_empty();
    Ok(match is_original {
        true => Identity { kind, class: Some(class), ..steady },
        false => Identity { kind: Kind::Unstable, class: Some(Class::Propagates), becomes: Some(kind), ..steady },
    })
}

/// Whether generation 0 comes back with its sources, soon and late, but for objects that just go their own way.
fn keeps_every_cell(space: &Space, film: &mut Film, growth: &Growth, period: u64) -> Attempt<bool> {
    let start = film.at(0)?;
    for generation in [period, growth.generation.next_multiple_of(period)] {
        let (later, laps) = (film.at(generation)?, (generation / growth.period) as i64);
        let lost = growth.sources.iter().fold(start.clone(), |lost, source| {
            lost.blend(&space.moved(&later, source.displacement * -laps), Blend::AndNot)
        });
        let mut clusters = clusters(&space.topology, start.cells());
        clusters.retain(|cluster| cluster.iter().any(|&cell| lost.contains(cell)));
        let objects = ash::groups(space, &clusters.into_iter().flatten().collect(), ash::QUICK)?;
        if !objects
            .is_some_and(|objects| cells_after(&objects, generation as i64).blend(&later, Blend::AndNot).is_empty())
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether what the first period adds plays no part in the second, as it would if it completed the gun.
fn gains_only_output(space: &Space, film: &mut Film, period: u64) -> Attempt<bool> {
    let (start, once, twice) = (film.at(0)?, film.at(period)?, film.at(2 * period)?);
    let (mut gained, mut lost) = (once.blend(&start, Blend::AndNot), start.blend(&once, Blend::AndNot));
    for generation in 0..period {
        space.budget.check()?;
        (gained, lost) = (space.tick(&gained, generation), space.tick(&lost, generation));
    }
    Ok(once.blend(&lost, Blend::AndNot).blend(&gained, Blend::Or) == twice)
}
