//! Identifying a finite pattern on a grid with an infinite side.
//!
//! The pattern is run in ever longer looks, and between them its fate is sought. If its population rises steadily,
//! that means a proof of growth. If not, it means a proof that it has settled into objects that never meet. A look
//! may also see the whole pattern come back. Whatever turns out to be unstable is then tried as a fuse.

use crate::analysis::answer::identity::{Identity, Kind};
use crate::analysis::backgrounds::fuse;
use crate::analysis::budget::{Attempt, even_below, if_finished};
use crate::analysis::growing::hint::{is_rising, population_period};
use crate::analysis::growing::propagator;
use crate::analysis::growing::search::{THOROUGH_FROM, find_growth};
use crate::analysis::growing::stretcher::Stretcher;
use crate::analysis::objects::classes::Class;
use crate::analysis::objects::object::{Object, cells_after, common_period};
use crate::analysis::objects::{ash, census, names, settled};
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::recording::{Frames, Recording};
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::{Pattern, Point};

/// Patterns with more 64 x 64 squares than this are only sorted into objects when they look calm.
const LARGE: u128 = 256;
/// The squares that may be stepped to see whether a group recurs, when the populations do not suggest that it will.
const UNHINTED_WORK: u128 = 1 << 16;
/// The share of the time that is spent on its fate before a pattern is tried as a fuse, and of the rest on that.
const QUICK_SHARE: f64 = 0.15;
const FUSE_SHARE: f64 = 0.5;

pub fn identify(context: &Context, cells: &Pattern) -> Attempt<Identity> {
    let context = &context.with_whole_turns();
    let budget = context.budget;
    let mut recording = Recording::new(context, cells);
    let mut known = if_finished(budget.with_share(QUICK_SHARE, || fate(context, &mut recording)))?;
    let mut burn = None;
    if known.is_none() {
        // A long fuse may outlast the budget, but its front can still be measured.
        burn = if_finished(budget.with_share(FUSE_SHARE, || fuse::measure_burn(context, cells, None)))?.flatten();
        known = if_finished(fate(context, &mut recording))?;
    }
    let identity = known.unwrap_or_else(|| Identity::unknown(recording.generation()));
    if identity.kind == Kind::Unstable && burn.is_none() {
        burn = fuse::measure_burn(context, cells, identity.lifespan)?;
    }
    Ok(identity.with_burn(burn))
}

/// Goes on with a recording until its fate is proved.
fn fate(context: &Context, recording: &mut Recording) -> Attempt<Identity> {
    loop {
        if recording.generation() % 2 == 1 {
            recording.step()?;
        }
        let proved = match population_period(recording.populations()) {
            Some(hint) if is_rising(recording.populations(), hint) => try_as_growth(context, recording, hint)?,
            hint => try_as_ash(context, recording, hint)?,
        };
        if let Some(identity) = proved {
            return Ok(identity);
        }
        if let Some(cycle) = recording.look_further()? {
            return describe_cycle(context, recording, &cycle);
        }
    }
}

/// The answer, if the recording can be proved to grow for ever. Its population rises with the period `hint`.
fn try_as_growth(context: &Context, recording: &mut Recording, hint: u64) -> Attempt<Option<Identity>> {
    let is_thorough = recording.generation() > THOROUGH_FROM;
    let growth = find_growth(context, recording)?.filter(|growth| growth.outputs().next().is_some());
    // A trail that hangs together is better described as a wick, which takes longer to prove.
    let has_separate_output = growth.as_ref().is_some_and(|growth| !growth.has_joined_trail());
    if !has_separate_output {
        if !is_thorough {
            return Ok(None);
        }
        if let Some(stretcher) = Stretcher::find(context, recording, hint)? {
            return propagator::identify_stretcher(context, recording, &stretcher).map(Some);
        }
    }
    growth.map(|growth| propagator::identify(context, recording, &growth)).transpose()
}

/// The answer, if the recording can be proved to have settled. `hint` is its population's period, if it has one.
fn try_as_ash(context: &Context, recording: &mut Recording, hint: Option<u64>) -> Attempt<Option<Identity>> {
    let generation = recording.generation();
    let frame = recording.frame();
    if frame.leaves() > LARGE && hint.is_none() && !looks_calm(context, frame) {
        return Ok(None);
    }
    let patience = match hint {
        Some(hint) => (12 * hint).min(generation),
        // Oscillators of several long periods give no hint, since their common period is vast.
        None => (generation / 16).min((UNHINTED_WORK / frame.leaves().max(1)) as u64),
    };
    let Some(objects) = ash::groups(context, frame, patience.max(ash::QUICK))? else { return Ok(None) };
    if !ash::keep_apart(context, objects.iter().map(Object::trajectory))? {
        recording.hurry();
        return Ok(None);
    }
    describe_ash(context, recording, &objects, generation).map(Some)
}

/// Whether few of the cells are different two generations on, as in ash of still lifes and blinkers.
fn looks_calm(context: &Context, cells: &Pattern) -> bool {
    let later = context.step(&context.step(cells, 0), 1);
    8 * cells.xor(&later).population() < cells.population()
}

fn describe_cycle(context: &Context, recording: &mut Recording, cycle: &Cycle) -> Attempt<Identity> {
    let even = even_below(recording.generation());
    if let Some(orbit) = context.find_orbit(recording.at(even)?, cycle.period)? {
        return describe_ash(context, recording, &[orbit.into()], even);
    }
    // Its phases are too many to keep, so it cannot be taken apart.
    let is_ship = cycle.displacement != Point::ZERO;
    let steady = Identity {
        kind: if is_ship { Kind::Spaceship } else { Kind::Oscillator },
        class: Some(if is_ship { Class::of_ship(cycle.displacement) } else { Class::Miscellaneous }),
        period: Some(cycle.period.into()),
        displacement: is_ship.then_some(cycle.displacement),
        is_shift_ambiguous: cycle.is_shift_ambiguous(&context.recurrences()),
        final_population: Some(cycle.cells.population()),
        ..Identity::default()
    };
    let ash_class = if is_ship { Class::LeavesOnlyShips } else { Class::LeavesOscillators };
    Ok(steady.reached_after(cycle.start, ash_class, recording.greatest_population()))
}

/// The answer for a recording that has settled into `objects`, which are those of generation `now`.
fn describe_ash(context: &Context, recording: &mut Recording, objects: &[Object], now: u64) -> Attempt<Identity> {
    // The lifespan is as far back as the objects, run backward, are still all that there is.
    let from_now = |generation: u64| generation as i64 - now as i64;
    let lifespan = recording.first_where(|recording, generation| {
        Ok(recording.at(generation)? == cells_after(objects, from_now(generation)))
    })?;
    let cells = recording.at(lifespan)?;
    let census = census::take(context, objects, from_now(lifespan))?;
    let greatest_population = if lifespan == 0 {
        recording.greatest_population()
    } else {
        // The greatest population may be in a phase of the ash.
        greatest_population_by(recording, lifespan + common_period(1, objects).min(now + 256))?
    };

    let only_object = match census.as_slice() {
        [species] if species.sightings.len() == 1 => Some(species),
        _ => None,
    };
    let is_one_thing = lifespan == 0 || only_object.is_some();
    let steady = if is_one_thing { settled::describe(context, objects, &cells)? } else { Identity::default() };
    let apgcode = steady.apgcode.or_else(|| only_object.map(|species| species.apgcode.clone()));
    let name = apgcode.as_deref().and_then(|apgcode| names::name(context, apgcode));
    let ash_class = Class::of_ash(&census);
    let steady = Identity { final_population: Some(cells.population()), census: Some(census), apgcode, name, ..steady };
    Ok(steady.reached_after(lifespan, ash_class, greatest_population))
}

/// The greatest population, with the recording taken at least to `generation`; `None` unless every one is seen.
fn greatest_population_by(recording: &mut Recording, generation: u64) -> Attempt<Option<u64>> {
    while recording.has_seen_every_generation() && recording.generation() < generation {
        if if_finished(recording.step())?.is_none() {
            return Ok(None);
        }
    }
    Ok(recording.greatest_population())
}
