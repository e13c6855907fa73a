//! The answer for a pattern that has been proved to grow steadily.
//!
//! The proof holds from some late generation on. The pattern *is* a gun or a puffer only if it has been one from the
//! start, with no spark to lose and no part still to be made. Otherwise it is unstable, and *becomes* one.

use super::growth::Growth;
use super::stretcher::Stretcher;
use crate::analysis::answer::identity::{Identity, Kind};
use crate::analysis::budget::Attempt;
use crate::analysis::objects::classes::Class;
use crate::analysis::objects::connectivity::clusters;
use crate::analysis::objects::object::{Object, cells_after, common_period};
use crate::analysis::objects::{ash, census};
use crate::analysis::sets::SetAlgebra;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::recording::{Frames, Recording};
use crate::analysis::stepping::shifts::Movable;
use crate::universe::{Pattern, Point};

/// The most periods of a source whose output is listed as that of one period of the whole.
const MOST_LISTED_PERIODS: u64 = 1 << 16;

/// How the parts that do the growing move: each by its own displacement, in a period that they share.
struct Motions {
    displacements: Vec<Point>,
    period: u64,
}

pub fn identify(context: &Context, recording: &mut Recording, growth: &Growth) -> Attempt<Identity> {
    let displacements: Vec<Point> = growth.sources.iter().map(|source| source.displacement).collect();
    let is_gun = displacements.iter().all(|&displacement| displacement == Point::ZERO);
    let is_one_speed = displacements.iter().all(|&displacement| displacement == displacements[0]);
    // What stands still beside a gun is part of it, and may lengthen its period.
    let fixtures: Vec<&Object> = growth.bystanders.iter().filter(|object| is_gun && !object.moves()).collect();
    let period = common_period(growth.period, fixtures.iter().copied());

    let rounds = (period / growth.period).min(MOST_LISTED_PERIODS);
    let outputs: Vec<Object> = (0..rounds).flat_map(|_| growth.outputs().cloned()).collect();
    let emits = census::take(context, &outputs, 0)?;
    let steady = if growth.has_joined_trail() {
        // A joined trail is not the objects that it was taken for, and may repeat sooner than they do.
        Identity::default()
    } else {
        let displacement = (!is_gun && is_one_speed).then(|| displacements[0]);
        Identity { period: Some(period.into()), displacement, emits: Some(emits), ..Identity::default() }
    };

    let motions = Motions { displacements, period: growth.period };
    let late = growth.generation.next_multiple_of(period);
    let is_original = keeps_every_cell(context, recording, &motions, period)?
        && keeps_every_cell(context, recording, &motions, late)?
        && (!is_gun || gains_only_output(context, recording, period)?)
        && recording.at(0)?.includes(&cells_after(fixtures, -(growth.generation as i64)));
    Ok(classed(steady, if is_gun { Kind::Gun } else { Kind::Puffer }, is_original))
}

pub fn identify_stretcher(context: &Context, recording: &mut Recording, stretcher: &Stretcher) -> Attempt<Identity> {
    let period = stretcher.period;
    let ends = [stretcher.near_end, stretcher.far_end];
    let displacement = match ends {
        [Point::ZERO, moving] | [moving, Point::ZERO] => Some(moving),
        _ => None,
    };
    let steady = Identity {
        period: Some(period.into()),
        displacement,
        wick_step: Some(stretcher.wick_step()),
        ends: Some(ends),
        ..Identity::default()
    };

    let motions = Motions { displacements: ends.into(), period };
    let late = recording.generation() / period * period;
    let is_original = keeps_every_cell(context, recording, &motions, period)?
        && keeps_every_cell(context, recording, &motions, late)?;
    Ok(classed(steady, Kind::Puffer, is_original))
}

fn classed(steady: Identity, kind: Kind, is_original: bool) -> Identity {
    if !is_original {
        return Identity { kind: Kind::Unstable, class: Some(Class::Propagates), becomes: Some(kind), ..steady };
    }
    let class = if kind == Kind::Gun { Class::Gun } else { Class::Puffer };
    Identity { kind, class: Some(class), ..steady }
}

/// Whether every cell of generation 0 is there again at `generation`, carried along by one of the `motions`, or else
/// belongs to an object that has just gone its own way.
fn keeps_every_cell(context: &Context, recording: &mut Recording, motions: &Motions, generation: u64) -> Attempt<bool> {
    let start = recording.at(0)?;
    let later = recording.at(generation)?;
    let periods = (generation / motions.period) as i64;
    let mut lost = start.clone();
    for &displacement in &motions.displacements {
        lost = lost.without(&later.shifted(&context.topology, displacement * -periods));
    }

    let has_lost_a_cell = |cluster: &Vec<Point>| cluster.iter().any(|&cell| lost.contains(cell));
    let strays: Pattern =
        clusters(&context.topology, start.cells()).into_iter().filter(has_lost_a_cell).flatten().collect();
    let Some(objects) = ash::groups(context, &strays, ash::QUICK)? else { return Ok(false) };
    Ok(later.includes(&cells_after(&objects, generation as i64)))
}

/// Whether what the first period adds plays no part in the second, as it would if it completed the gun.
///
/// If it plays none, then the second period changes the pattern just as those changes do when they are run alone.
fn gains_only_output(context: &Context, recording: &mut Recording, period: u64) -> Attempt<bool> {
    let start = recording.at(0)?;
    let after_one = recording.at(period)?;
    let after_two = recording.at(2 * period)?;
    let mut gained = after_one.without(&start);
    let mut lost = start.without(&after_one);
    for generation in 0..period {
        context.budget.check()?;
        gained = context.step(&gained, generation);
        lost = context.step(&lost, generation);
    }
    Ok(after_one.without(&lost).with(&gained) == after_two)
}
