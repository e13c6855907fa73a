//! Identifying an endless wick: whole, burning or damaged.
//!
//! A whole wick does what its unit does on a cylinder. One that is disturbed, or that has an end, is watched until
//! what differs from the whole wick is proved steady. It is then a fuse if a flame is moving along it. Otherwise the
//! damage has healed, or it stays, or it spreads.

use num_integer::Integer;

use super::burning::{BurningWick, wick_orbit};
use crate::analysis::answer::identity::{Damage, Fate, Identity, Kind};
use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::finite::plane;
use crate::analysis::growing::growth::Growth;
use crate::analysis::objects::trajectory::Trajectory;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::recording::Frames;
use crate::analysis::stepping::simulation::Simulation;
use crate::universe::census::Countable;
use crate::universe::{Background, Point, Rect, Universe};

/// A universe whose background is a wick.
pub fn identify(context: &Context, universe: &Universe) -> Attempt<Identity> {
    let wick = universe.background().ok_or(Halt::GaveUp)?;
    let step = wick.step().ok_or(Halt::GaveUp)?;
    let endless = EndlessWick { context, universe, wick, step };
    match wick_orbit(context, wick)? {
        Some(orbit) => endless.identify_periodic(&orbit),
        None => endless.identify_changing(),
    }
}

struct EndlessWick<'a> {
    context: &'a Context<'a>,
    universe: &'a Universe,
    wick: &'a Background,
    step: Point,
}

impl EndlessWick<'_> {
    fn is_undisturbed(&self) -> bool {
        self.universe.cells.is_empty() && self.wick.gaps().ranges().is_empty()
    }

    /// A wick that changes by itself is a pattern on a cylinder.
    fn identify_changing(&self) -> Attempt<Identity> {
        let of_unit = plane::identify(&self.context.on(self.wick.lattice), self.wick.unit.plane(0))?;
        if self.is_undisturbed() {
            return Ok(Identity { wick_step: Some(self.step), ..of_unit });
        }
        // What its end or its flaw does can only be told once the rest has settled, to something.
        let settled_at = match of_unit.lifespan {
            Some(lifespan) if lifespan > 0 && of_unit.final_population != Some(0) => lifespan.next_multiple_of(2),
            _ => return Err(Halt::GaveUp),
        };
        let mut later = identify(self.context, &self.context.run(self.universe, settled_at)?)?;
        if let Some(damage) = &mut later.damage {
            damage.generation += settled_at;
        }
        Ok(Identity { kind: Kind::Unstable, becomes: Some(later.kind), ..later })
    }

    /// A wick that would follow `orbit` if it were whole.
    fn identify_periodic(&self, orbit: &Orbit) -> Attempt<Identity> {
        let cycle = Cycle::of_orbit(orbit);
        let whole = Identity::of_wick(self.step, &cycle, &self.context.on(self.wick.lattice).recurrences());
        if self.is_undisturbed() || (self.differs_only_at_start() && self.has_sound_start(self.universe, orbit)?) {
            return Ok(whole);
        }

        let mut burning = BurningWick::new(self.context, self.universe, self.wick, self.step)?;
        let growth = burning.run_until_steady(orbit, |_| false)?;
        if let Some(burn) = burning.burn(&growth, self.universe)? {
            return Ok(Identity { wick_step: Some(self.step), burn: Some(burn), ..Identity::of_kind(Kind::Fuse) });
        }
        Ok(match self.generation_of_healing(&burning, orbit)? {
            Some(0) => whole,
            Some(generation) => Identity { damage: Some(Damage::healed_at(generation)), ..whole },
            None => self.damaged(&burning, &growth, orbit, whole),
        })
    }

    /// The first unit of a one-way wick, and all that lies before it.
    fn start(&self) -> Option<Rect> {
        let [gap] = self.wick.gaps().ranges() else { return None };
        let unit = self.step.reach();
        self.wick.gaps().is_endless().then(|| Rect::slab(self.wick.axis(), gap.start - unit, gap.end + unit))
    }

    /// Whether the wick is one-way, and nothing differs from it past its first unit.
    fn differs_only_at_start(&self) -> bool {
        self.start().is_some_and(|start| self.universe.cells.bounds().is_none_or(|bounds| start.encloses(bounds)))
    }

    /// Whether the start of this one-way wick, as it is in `universe`, comes back just as the rest of it does.
    fn has_sound_start(&self, universe: &Universe, orbit: &Orbit) -> Attempt<bool> {
        let Some(extent) = universe.extent() else { return Ok(false) };
        let axis = self.wick.axis();
        let affected = extent.grown(2 * orbit.period() as i64);
        let near = Rect::slab(axis, affected.min[axis], affected.max[axis]);
        let later = self.context.run(universe, orbit.period())?.true_cells(near.moved(orbit.displacement));
        Ok(universe.true_cells(near).moved(orbit.displacement) == later)
    }

    /// The generation since which the wick has been as it would have been undisturbed.
    fn generation_of_healing(&self, burning: &BurningWick, orbit: &Orbit) -> Attempt<Option<u64>> {
        if burning.healed_since.is_some() && (burning.is_two_way || has_kept_its_start(burning, orbit)) {
            return Ok(burning.healed_since);
        }
        if self.differs_only_at_start() {
            return Ok(None);
        }
        self.rejoins_sound_wick(orbit, burning.generation())
    }

    /// The generation, up to `last`, in which a one-way wick becomes what it would have been with only its start.
    /// This is for a start that has cells of its own to hold it together.
    fn rejoins_sound_wick(&self, orbit: &Orbit, last: u64) -> Attempt<Option<u64>> {
        let Some(start) = self.start() else { return Ok(None) };
        let sound = Universe { cells: self.universe.cells.crop(start), ..self.universe.clone() };
        let has_rejoined_by = |generation: u64| -> Attempt<bool> {
            let disturbed = self.context.run(self.universe, generation)?;
            let undisturbed = self.context.run(&sound, generation)?;
            Ok(disturbed.difference(&undisturbed, Rect::EVERYTHING).is_empty())
        };
        if !self.has_sound_start(&sound, orbit)? || !has_rejoined_by(last)? {
            return Ok(None);
        }
        // Once the two are alike they stay so, which allows bisection.
        let mut unsure = 0..last;
        while !unsure.is_empty() {
            let middle = unsure.start.midpoint(unsure.end);
            if has_rejoined_by(middle)? {
                unsure.end = middle;
            } else {
                unsure.start = middle + 1;
            }
        }
        Ok(Some(unsure.end))
    }

    /// The answer for a disturbance that neither heals nor lights the wick. `whole` is that for the whole wick.
    fn damaged(&self, burning: &BurningWick, growth: &Growth, orbit: &Orbit, whole: Identity) -> Identity {
        let generation = burning.generation();
        let speeds = self.speeds_of_damage(burning, growth, orbit);
        let stays = speeds == [0.0; 4];
        // A one-way wick whose end only flickers is as whole as it can be.
        let keeps_first_unit = |generation| burning.front_at(generation) - burning.front_at(0) < self.step.reach();
        let is_whole = stays && self.differs_only_at_start() && (0..=generation).all(keeps_first_unit);
        let fate = if stays { Fate::Stays } else { Fate::Spreads };
        let damage = (!is_whole).then_some(Damage { fate, generation, speeds });

        // A wick that moves sideways leaves the damage behind, so the two never come back together.
        let recurs = stays && orbit.displacement.cross(self.step) == 0;
        let period = match &whole.period {
            Some(own) if recurs => Some(own.lcm(&growth.full_period().into())),
            _ => None,
        };
        Identity { damage, period, shift_period: None, displacement: None, ..whole }
    }

    /// Towards each side, the speed of the fastest part of the damage.
    fn speeds_of_damage(&self, burning: &BurningWick, growth: &Growth, orbit: &Orbit) -> [f64; 4] {
        // The frame holds some of the wick too, whose own motion only counts if it carries a hole along.
        let is_damage = |part: &Trajectory| !burning.extra.crop(part.bounds()).is_empty();
        let trajectories = growth.trajectories(self.context, burning.generation());
        let mut parts: Vec<Trajectory> = trajectories.all().copied().filter(is_damage).collect();
        if burning.is_two_way && !burning.missing.is_empty() {
            parts.push(Trajectory::on_plane(Rect::default(), orbit.displacement, orbit.period()));
        }
        let west_east_north_south = [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)];
        west_east_north_south.map(|way| parts.iter().map(|part| part.speed_towards(way)).fold(0.0, f64::max))
    }
}

/// Whether a one-way wick starts no later than its own motion explains. One that has lost a unit has not healed.
fn has_kept_its_start(burning: &BurningWick, orbit: &Orbit) -> bool {
    let periods = burning.generation() / orbit.period();
    let own_motion = burning.way.along(orbit.displacement) * periods as i64;
    burning.front_at(periods * orbit.period()) <= burning.front_at(0) + own_motion
}
