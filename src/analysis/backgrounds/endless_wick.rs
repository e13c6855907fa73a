//! Identifying an endless wick: whole, burning or damaged.

use num_integer::Integer;

use super::burning::{Burning, after, wick_orbit};
use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::growing::growth::Growth;
use crate::analysis::objects::orbit::{Orbit, common_period};
use crate::analysis::objects::track::Track;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::recording::Frames;
use crate::analysis::stepping::space::Space;
use crate::analysis::{Damage, Fate, Identity, Kind};
use crate::engine::Resources;
use crate::universe::census::Countable;
use crate::universe::{Background, Point, Rect, Topology, Universe};

/// A universe whose background is a wick.
pub(in crate::analysis) fn identify(space: &Space, resources: &Resources, universe: &Universe) -> Attempt<Identity> {
    let Some((wick, step)) = universe.background.as_ref().and_then(|wick| Some((wick, wick.step?))) else {
        return Err(Halt::Spent);
    };
    let is_undisturbed = universe.cells.is_empty() && wick.gaps.ranges().is_empty();
    let Some(orbit) = wick_orbit(space, wick)? else {
        // A wick that changes by itself is a pattern on a cylinder.
        let identity = crate::analysis::finite::plane::identify(&space.on(wick.lattice), resources, &wick.unit)?;
        if is_undisturbed {
            return Ok(Identity { wick_step: Some(step), ..identity });
        }
        // What its end or its flaw does can only be told once the rest has settled, to something.
        let lifespan = identity.lifespan.filter(|&lifespan| lifespan > 0 && identity.final_population != Some(0));
        let lifespan = lifespan.ok_or(Halt::Spent)?.next_multiple_of(2);
        let mut later = identify(space, resources, &after(space, resources, universe, lifespan)?)?;
        later.damage.iter_mut().for_each(|damage| damage.generation += lifespan);
        return Ok(Identity { kind: Kind::Unstable, becomes: Some(later.kind), ..later });
    };
    let cycle = Cycle { start: 0, cells: wick.unit.clone(), period: orbit.period(), displacement: orbit.displacement };
    let period = cycle.exact_period(&space.on(wick.lattice)).unwrap_or(cycle.period.into());
    let unburnt = Identity {
        kind: Kind::Wick,
        wick_step: Some(step),
        period: Some(period.into()),
        shift_period: (u128::from(cycle.period) < period).then_some(cycle.period),
        displacement: Some(orbit.displacement).filter(|_| orbit.moves()),
        is_shift_ambiguous: cycle.is_shift_ambiguous(&space.on(wick.lattice)),
        ..Identity::default()
    };
    let is_at_start = differs_only_at_start(universe, wick);
    if is_undisturbed || (is_at_start && has_sound_end(space, resources, universe, &orbit)?) {
        return Ok(unburnt);
    }
    let mut burning = Burning::new(space, resources, universe, step)?;
    let growth = burning.steady(&orbit, |_, _| false)?;
    if let Some(burn) = burning.burn(&growth, universe)? {
        return Ok(Identity { kind: Kind::Fuse, wick_step: Some(step), burn: Some(burn), ..Identity::default() });
    }
    let healed = match burning.healed.filter(|_| burning.is_two_way || has_kept_its_start(&burning, &orbit)) {
        None if !is_at_start => rejoins_sound_wick(space, resources, universe, &orbit, burning.generation())?,
        healed => healed,
    };
    Ok(match healed {
        Some(0) => unburnt,
        Some(generation) => {
            Identity { damage: Some(Damage { fate: Fate::Heals, generation, speeds: [0.0; 4] }), ..unburnt }
        }
        None => damaged(&burning, &growth, &orbit, is_at_start, unburnt),
    })
}

/// Whether a one-way wick starts no later than its own motion explains. One that has lost a unit has not healed.
fn has_kept_its_start(burning: &Burning, wick: &Orbit) -> bool {
    let periods = burning.generation() / wick.period();
    let front = burning.fronts[(periods * wick.period()) as usize];
    front <= burning.fronts[0] + burning.along(wick.displacement) * periods as i64
}

/// The generation, up to `last`, in which a one-way wick becomes what it would have been with only its start.
/// This is for a start that has cells of its own to hold it together.
fn rejoins_sound_wick(
    space: &Space,
    resources: &Resources,
    universe: &Universe,
    orbit: &Orbit,
    last: u64,
) -> Attempt<Option<u64>> {
    let Some(start) = universe.background.as_ref().and_then(start_of) else { return Ok(None) };
    let sound = Universe { cells: universe.cells.crop(start), ..universe.clone() };
    let is_rejoined = |generation: u64| -> Attempt<bool> {
        let disturbed = after(space, resources, universe, generation)?;
        Ok(disturbed.difference(&after(space, resources, &sound, generation)?, Rect::EVERYTHING).is_empty())
    };
    if !has_sound_end(space, resources, &sound, orbit)? || !is_rejoined(last)? {
        return Ok(None);
    }
    // Once the two are alike they stay so.
    let mut unsure = 0..last;
    while !unsure.is_empty() {
        let middle = unsure.start.midpoint(unsure.end);
        if is_rejoined(middle)? { unsure.end = middle } else { unsure.start = middle + 1 }
    }
    Ok(Some(unsure.end))
}

/// The first unit of a one-way wick, and all that lies before it.
fn start_of(wick: &Background) -> Option<Rect> {
    let [gap] = wick.gaps.ranges() else { return None };
    let reach = wick.step?.reach();
    wick.gaps.is_endless().then(|| Rect::slab(wick.axis(), gap.start - reach, gap.end + reach))
}

/// Whether a wick is one-way, and nothing differs from it past its first unit.
fn differs_only_at_start(universe: &Universe, wick: &Background) -> bool {
    start_of(wick).is_some_and(|start| universe.cells.bounds().is_none_or(|bounds| start.encloses(bounds)))
}

/// Whether the start of a one-way wick comes back just as the rest of it does.
fn has_sound_end(space: &Space, resources: &Resources, universe: &Universe, orbit: &Orbit) -> Attempt<bool> {
    let (Some(wick), Some(extent)) = (&universe.background, universe.extent()) else { return Ok(false) };
    let Rect { min, max } = extent.grown(2 * orbit.period() as i64);
    let near = Rect::slab(wick.axis(), min[wick.axis()], max[wick.axis()]);
    let later = after(space, resources, universe, orbit.period())?.true_cells(near.moved(orbit.displacement));
    Ok(universe.true_cells(near).moved(orbit.displacement) == later)
}

/// What a disturbance does to a wick that it does not light. `is_at_start` if it was only the end of a one-way wick.
fn damaged(burning: &Burning, growth: &Growth, wick: &Orbit, is_at_start: bool, unburnt: Identity) -> Identity {
    // The frame holds some of the wick too, whose own motion only counts if it carries a hole along.
    let (objects, sources) = growth.tracks(burning.space, burning.generation());
    let [extra, missing] = &burning.differing;
    let carried = Track::new(&Topology::PLANE, Rect::default(), wick.displacement, wick.period());
    let tracks = objects.iter().chain(&sources).filter(|track| !extra.crop(track.bounds()).is_empty());
    let tracks: Vec<&Track> =
        tracks.chain(Some(&carried).filter(|_| burning.is_two_way && !missing.is_empty())).collect();
    let speeds = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        .map(|(x, y)| tracks.iter().map(|track| track.speed_to(Point::new(x, y))).fold(0.0, f64::max));
    let stays = speeds == [0.0; 4];
    // A one-way wick with a sound end is as whole as it can be.
    let is_whole =
        stays && is_at_start && burning.fronts.iter().all(|&front| front - burning.fronts[0] < burning.step.reach());
    let fate = if stays { Fate::Stays } else { Fate::Spreads };
    let damage = (!is_whole).then_some(Damage { fate, generation: burning.generation(), speeds });
    let period = common_period(growth.period, growth.rest.iter().chain(growth.outputs()));
    let recurs = stays && (wick.displacement.cross(burning.step) == 0);
    let period = unburnt.period.as_ref().filter(|_| recurs).map(|own| own.lcm(&period.into()));
    Identity { damage, period, shift_period: None, displacement: None, ..unburnt }
}
