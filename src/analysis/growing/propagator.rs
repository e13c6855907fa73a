//! Guns and puffers: whether a pattern that grows steadily has been one from the start.

use super::growth::Growth;
use super::stretcher::Stretcher;
use crate::analysis::budget::Attempt;
use crate::analysis::objects::ash;
use crate::analysis::objects::census;
use crate::analysis::objects::connectivity::clusters;
use crate::analysis::objects::orbit::{Object, cells_after, common_period};
use crate::analysis::stepping::recording::{Frames, Recording};
use crate::analysis::stepping::space::Space;
use crate::analysis::{Class, Identity, Kind};
use crate::universe::{Blend, Point};

pub(in crate::analysis) fn identify(space: &Space, recording: &mut Recording, growth: &Growth) -> Attempt<Identity> {
    let steps: Vec<Point> = growth.sources.iter().map(|source| source.displacement).collect();
    let is_gun = steps.iter().all(|&step| step == Point::ZERO);
    let (kind, class) = if is_gun { (Kind::Gun, Class::Gun) } else { (Kind::Puffer, Class::Puffer) };
    let bystanders = growth.rest.iter().filter(|object| is_gun && !object.orbit.moves());
    let period = common_period(growth.period, bystanders.clone());
    let outputs = (0..(period / growth.period).min(1 << 16)).flat_map(|_| growth.outputs().cloned());
    let emits = census::take(space, &outputs.collect::<Vec<Object>>(), 0)?;
    let displacement = steps.first().copied().filter(|&step| !is_gun && steps.iter().all(|&other| other == step));
    let steady = Identity { period: Some(period.into()), displacement, emits: Some(emits), ..Identity::default() };
    // A joined trail is not the objects that it was taken for, and may repeat sooner than they do.
    let steady = if growth.has_joined_trail() { Identity::default() } else { steady };

    let is_original = keeps_every_cell(
        space,
        recording,
        (&steps, growth.period),
        [period, growth.generation.next_multiple_of(period)],
    )? && (!is_gun || gains_only_output(space, recording, period)?)
        && cells_after(bystanders, -(growth.generation as i64)).blend(&recording.at(0)?, Blend::AndNot).is_empty();
    Ok(classed(steady, kind, class, is_original))
}

pub(in crate::analysis) fn identify_stretcher(
    space: &Space,
    recording: &mut Recording,
    stretcher: &Stretcher,
) -> Attempt<Identity> {
    let Stretcher { period, ends } = *stretcher;
    let steady = Identity {
        period: Some(period.into()),
        displacement: ends.into_iter().find(|&end| end != Point::ZERO && ends.contains(&Point::ZERO)),
        wick_step: Some(stretcher.step()),
        ends: Some(ends),
        ..Identity::default()
    };
    let late = recording.generation() / period * period;
    let is_original = keeps_every_cell(space, recording, (&ends, period), [period, late])?;
    Ok(classed(steady, Kind::Puffer, Class::Puffer, is_original))
}

fn classed(steady: Identity, kind: Kind, class: Class, is_original: bool) -> Identity {
    match is_original {
        true => Identity { kind, class: Some(class), ..steady },
        false => Identity { kind: Kind::Unstable, class: Some(Class::Propagates), becomes: Some(kind), ..steady },
    }
}

/// Whether generation 0 comes back in these `generations`, with sources that take their `steps` each `period`, but for
/// objects that just go their own way.
fn keeps_every_cell(
    space: &Space,
    recording: &mut Recording,
    (steps, period): (&[Point], u64),
    generations: [u64; 2],
) -> Attempt<bool> {
    let start = recording.at(0)?;
    for generation in generations {
        let (later, laps) = (recording.at(generation)?, (generation / period) as i64);
        let lost = steps
            .iter()
            .fold(start.clone(), |lost, &step| lost.blend(&space.moved(&later, step * -laps), Blend::AndNot));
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
fn gains_only_output(space: &Space, recording: &mut Recording, period: u64) -> Attempt<bool> {
    let (start, once, twice) = (recording.at(0)?, recording.at(period)?, recording.at(2 * period)?);
    let (mut gained, mut lost) = (once.blend(&start, Blend::AndNot), start.blend(&once, Blend::AndNot));
    for generation in 0..period {
        space.budget.check()?;
        (gained, lost) = (space.tick(&gained, generation), space.tick(&lost, generation));
    }
    Ok(once.blend(&lost, Blend::AndNot).blend(&gained, Blend::Or) == twice)
}
