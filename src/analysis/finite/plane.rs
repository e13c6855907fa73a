//! Identifying a finite pattern on a grid with an infinite side.

use std::rc::Rc;

use crate::analysis::backgrounds::fuse;
use crate::analysis::budget::{Attempt, if_affordable};
use crate::analysis::growing::growth::{Growth, THOROUGH_FROM, population_period};
use crate::analysis::growing::propagator;
use crate::analysis::growing::stretcher::Stretcher;
use crate::analysis::objects::ash;
use crate::analysis::objects::census;
use crate::analysis::objects::names;
use crate::analysis::objects::orbit::{Object, Orbit, cells_after, common_period};
use crate::analysis::objects::settled;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::recording::{Frames, Recording};
use crate::analysis::stepping::space::Space;
use crate::analysis::{Class, Identity, Kind};
use crate::engine::Resources;
use crate::universe::{Blend, Pattern, Point};

/// Patterns with more 64 x 64 squares than this are only sorted into objects when they look calm.
const LARGE: u128 = 256;
/// The squares that may be ticked to see whether a group recurs, when the populations do not suggest that it will.
const UNHINTED_WORK: u128 = 1 << 16;
/// The share of the time that is spent on its fate before a pattern is tried as a fuse.
const QUICK_SHARE: f64 = 0.15;

pub(in crate::analysis) fn identify(space: &Space, resources: &Resources, cells: &Pattern) -> Attempt<Identity> {
    let space = &space.with_whole_turns();
    let budget = space.budget;
    let mut recording = Recording::new(space, resources, cells);
    let mut settle = |share: f64| if_affordable(budget.with_share(share, || fate(space, &mut recording)));
    let mut settled = settle(QUICK_SHARE)?;
    // A long fuse may outlast the budget, but its front can still be measured.
    let mut burn = None;
    if settled.is_none() {
        burn = if_affordable(budget.with_share(0.5, || fuse::of_finite(space, resources, cells, None)))?.flatten();
        settled = settle(1.0)?;
    }
    match settled {
        Some(identity) if identity.kind != Kind::Unstable => Ok(identity),
        Some(identity) if burn.is_some() => Ok(identity.burning(burn)),
        Some(identity) => {
            let burn = fuse::of_finite(space, resources, cells, identity.lifespan)?;
            Ok(identity.burning(burn))
        }
        None => Ok(Identity::unknown(recording.generation()).burning(burn)),
    }
}

fn fate(space: &Space, recording: &mut Recording) -> Attempt<Identity> {
    loop {
        if recording.generation() % 2 == 1 {
            recording.tick()?;
        }
        let (populations, frame) = (recording.populations(), recording.frame());
        let hint = population_period(populations);
        let grows =
            |hint: &u64| populations[populations.len() - 1] > populations[populations.len() - 1 - *hint as usize];
        if let Some(hint) = hint.filter(grows) {
            let is_thorough = recording.generation() > THOROUGH_FROM;
            let growth = Growth::find(space, recording)?.filter(|growth| growth.outputs().next().is_some());
            let is_separate = growth.as_ref().is_some_and(|growth| !growth.has_joined_trail());
            if is_thorough
                && !is_separate
                && let Some(stretcher) = Stretcher::find(space, recording, hint)?
            {
                return propagator::identify_stretcher(space, recording, &stretcher);
            } else if let Some(growth) = growth.filter(|_| is_separate || is_thorough) {
                return propagator::identify(space, recording, &growth);
            }
        } else if frame.leaves() <= LARGE || hint.is_some() || looks_calm(space, frame) {
            // Oscillators of several long periods give no hint, since their common period is vast.
            let unhinted = (recording.generation() / 16).min((UNHINTED_WORK / frame.leaves().max(1)) as u64);
            let patience = hint.map_or(unhinted, |hint| (12 * hint).min(recording.generation())).max(ash::QUICK);
            if let Some(objects) = ash::groups(space, frame, patience)? {
                if ash::keep_apart(space, objects.iter().map(Object::track))? {
                    return of_ash(space, recording, &objects, recording.generation());
                }
                recording.hurry();
            }
        }
        recording.look_further()?;
        if let Some(cycle) = Cycle::of(space, recording)? {
            return of_cycle(space, recording, &cycle);
        }
    }
}

fn looks_calm(space: &Space, cells: &Pattern) -> bool {
    8 * cells.blend(&space.tick(&space.tick(cells, 0), 1), Blend::Xor).population() < cells.population()
}

fn of_cycle(space: &Space, recording: &mut Recording, cycle: &Cycle) -> Attempt<Identity> {
    let even = recording.generation() & !1;
    if let Some(orbit) = Orbit::find(space, recording.at(even)?, cycle.period)? {
        return of_ash(space, recording, &[Object { orbit: Rc::new(orbit), at: Point::ZERO }], even);
    }
    // Its phases are too many to keep, so it cannot be taken apart.
    let (kind, class, ash) = match cycle.displacement {
        Point::ZERO => (Kind::Oscillator, Class::Miscellaneous, Class::LeavesOscillators),
        displacement => (Kind::Spaceship, Class::of_ship(displacement), Class::LeavesOnlyShips),
    };
    let displacement = Some(cycle.displacement).filter(|_| kind == Kind::Spaceship);
    let (period, final_population) = (Some(cycle.period.into()), Some(cycle.cells.population()));
    let steady = Identity { kind, class: Some(class), period, displacement, final_population, ..Identity::default() };
    let steady = Identity { is_shift_ambiguous: cycle.is_shift_ambiguous(space), ..steady };
    Ok(steady.reached_after(cycle.start, ash, recording.greatest_population()))
}

/// `objects` are those of `generation`.
fn of_ash(space: &Space, recording: &mut Recording, objects: &[Object], generation: u64) -> Attempt<Identity> {
    let now = generation as i64;
    let lifespan = recording.first_where(|recording, generation| {
        Ok(recording.at(generation)? == cells_after(objects, generation as i64 - now))
    })?;
    let (cells, census) = (recording.at(lifespan)?, census::take(space, objects, lifespan as i64 - now)?);
    // The greatest population may be in a phase of the ash.
    let period = common_period(1, objects);
    let mut has_seen_every_phase = true;
    while lifespan > 0
        && recording.generation() < lifespan + period.min(now as u64 + 256)
        && recording.greatest_population().is_some()
    {
        if if_affordable(recording.tick())?.is_none() {
            has_seen_every_phase = false;
            break;
        }
    }
    let class = Class::of_ash(&census);
    let is_one_object = census.len() == 1 && census[0].sightings.len() == 1;
    let steady = match lifespan == 0 || is_one_object {
        true => settled::describe(space, objects, &cells)?,
        false => Identity::default(),
    };
    let apgcode = steady.apgcode.or_else(|| is_one_object.then(|| census[0].apgcode.clone()));
    let name = apgcode.as_deref().and_then(|code| names::name(space, code));
    let steady = Identity { final_population: Some(cells.population()), census: Some(census), apgcode, name, ..steady };
    Ok(steady.reached_after(lifespan, class, recording.greatest_population().filter(|_| has_seen_every_phase)))
}
