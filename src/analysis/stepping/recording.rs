//! The generations of one pattern, forward from the start, with enough of them kept to go back.
//!
//! The recording goes forward in *looks*, each half as long as all those before. During a look it compares every
//! generation with the one that the look began at, which finds any cycle once the looks are longer than its period
//! (Brent's method). Where stepping one generation at a time would cost too much, an engine runs the first part of
//! the look unseen. The frames at which looks began are kept, so that any earlier generation can be made again.

use std::collections::BTreeMap;

use super::context::Context;
use super::cycle::Cycle;
use super::shifts::Movable;
use super::simulation::{IdleEngine, Simulation};
use crate::analysis::budget::{Attempt, Halt, even_below};
use crate::universe::{Pattern, Point};

/// Starting an engine costs about as much as stepping this many 64 x 64 squares, and the pattern this many times.
const ENGINE_COST: u128 = 4000;
const ENGINE_COST_IN_STEPS: u64 = 8;
/// The squares that are stepped, about five seconds' worth, before generations are left unseen.
const MOST_WATCHED_LEAVES: u128 = 1 << 24;
/// A pattern that starts with more squares than this is not watched at all.
const WATCHABLE_LEAVES: u128 = 600;
/// Generations that are watched in each look, however large the pattern.
const LEAST_WATCH: u64 = 6;
/// Ships that have flown this long are not watched all the way to what they will hit.
const LONG_FLIGHT: u64 = 1 << 17;
/// With more cells than this, a torus is watched only for an exact return.
const FEW_CELLS: u128 = 256;
/// Frames that are larger than this are not kept, and nothing is sorted into objects at that size.
pub const MOST_LEAVES: u128 = 1 << 18;

/// Something that can be watched a generation at a time.
pub trait Frames {
    fn generation(&self) -> u64;
    /// The cells of that generation.
    fn frame(&self) -> &Pattern;
    fn step(&mut self) -> Attempt<()>;
    /// The populations of the latest generations, up to this one.
    fn populations(&self) -> &[u64];
}

pub struct Recording<'a, S: Simulation = Context<'a>> {
    simulation: &'a S,
    generation: u64,
    frame: S::Cells,
    /// Since the last generation that went unseen.
    populations: Vec<u64>,
    kept: BTreeMap<u64, S::Cells>,
    /// What watching may still cost before generations are left unseen. See [`Simulation::cost_of_step`].
    allowance: u128,
    skips_next_look: bool,
    idle_engine: Option<IdleEngine>,
    /// How many generations it took for the frame at the start of a look to come back, if one has.
    came_back_after: Option<u64>,
}

impl<'a, S: Simulation> Recording<'a, S> {
    pub fn new(simulation: &'a S, start: &S::Cells) -> Self {
        Self {
            simulation,
            generation: 0,
            frame: start.clone(),
            populations: vec![simulation.population(start) as u64],
            kept: BTreeMap::from([(0, start.clone())]),
            allowance: if start.leaves() <= WATCHABLE_LEAVES { MOST_WATCHED_LEAVES } else { 0 },
            skips_next_look: false,
            idle_engine: None,
            came_back_after: None,
        }
    }

    pub fn has_seen_every_generation(&self) -> bool {
        self.populations.len() as u64 > self.generation
    }

    /// The greatest population so far, unless generations have gone unseen.
    pub fn greatest_population(&self) -> Option<u64> {
        if self.has_seen_every_generation() { self.populations.iter().copied().max() } else { None }
    }

    /// Nothing is happening but ships in flight, so if they have far to go, the next look need not be watched.
    pub fn hurry(&mut self) {
        self.skips_next_look = self.generation > LONG_FLIGHT;
    }

    /// Takes looks until one finds a cycle.
    pub fn run_to_cycle(&mut self) -> Attempt<Cycle<S::Cells>> {
        loop {
            if let Some(cycle) = self.look_further()? {
                return Ok(cycle);
            }
        }
    }

    /// Takes the next look, and gives the cycle if that finds one.
    pub fn look_further(&mut self) -> Attempt<Option<Cycle<S::Cells>>> {
        let end = self.simulation.budget().next_look(self.generation)?;
        self.keep_frame();
        self.skip_towards(end)?;
        if self.frame.leaves() > MOST_LEAVES {
            return Err(Halt::GaveUp);
        }
        self.watch_until(end)?;
        self.came_back_after.map(|generations| self.cycle(generations)).transpose()
    }

    fn keep_frame(&mut self) {
        self.kept.insert(self.generation, self.frame.clone());
    }

    /// Skips as much of the way to `end` as would cost too much to watch.
    fn skip_towards(&mut self, end: u64) -> Attempt<()> {
        // Even with the allowance spent, the watch grows with the looks, so that long periods are found in the end.
        let allowance = if self.skips_next_look { 0 } else { self.allowance.max(8 * u128::from(end)) };
        let affordable = (allowance / self.simulation.cost_of_step(&self.frame)) as u64;
        self.skips_next_look = false;
        let resume_at = even_below(end.saturating_sub(affordable.max(LEAST_WATCH)));
        if resume_at > self.generation {
            self.frame = self.at(resume_at)?;
            self.generation = resume_at;
            self.allowance = 0;
            self.populations = vec![self.simulation.population(&self.frame) as u64];
        }
        Ok(())
    }

    /// Steps to `end`, or until the present frame comes back.
    fn watch_until(&mut self, end: u64) -> Attempt<()> {
        let recurrences = self.simulation.recurrences();
        let marked = self.frame.clone();
        let marked_at = self.generation;
        let looks_for_shifts = !recurrences.topology.is_torus() || marked.count() <= FEW_CELLS;
        while self.generation < end && self.came_back_after.is_none() {
            self.watch_one()?;
            let elapsed = self.generation - marked_at;
            let is_worth_comparing = looks_for_shifts || marked == self.frame;
            if is_worth_comparing && recurrences.displacement(&marked, &self.frame, elapsed).is_some() {
                self.came_back_after = Some(elapsed);
            }
        }
        Ok(())
    }

    fn watch_one(&mut self) -> Attempt<()> {
        self.simulation.budget().reach(self.generation + 1)?;
        self.frame = self.simulation.next(&self.frame, self.generation)?;
        self.generation += 1;
        // However few the cells, watching a step costs about as much as four squares.
        self.allowance = self.allowance.saturating_sub(self.simulation.cost_of_step(&self.frame).max(4));
        self.populations.push(self.simulation.population(&self.frame) as u64);
        Ok(())
    }

    /// The cycle that the recording is in, given that its frame comes back after so many `generations`.
    fn cycle(&mut self, generations: u64) -> Attempt<Cycle<S::Cells>> {
        let (period, displacement) = self.shortest_recurrence(generations)?;
        let topology = self.simulation.recurrences().topology;
        let start = self.first_where(|recording, generation| {
            Ok(recording.at(generation)?.shifted(&topology, displacement) == recording.at(generation + period)?)
        })?;
        Ok(Cycle { start, cells: self.at(start)?, period, displacement })
    }

    /// The period and the displacement. A large torus is only watched for an exact return, and an earlier move may
    /// lead up to that.
    fn shortest_recurrence(&self, generations: u64) -> Attempt<(u64, Point)> {
        let recurrences = self.simulation.recurrences();
        let mut later = self.frame.clone();
        let mut period = 0;
        loop {
            later = self.simulation.next(&later, self.generation + period)?;
            period += 1;
            self.simulation.budget().check()?;
            if generations.is_multiple_of(period)
                && let Some(displacement) = recurrences.displacement(&self.frame, &later, period)
            {
                return Ok((period, displacement));
            }
        }
    }

    /// Any generation's cells, made from the latest kept frame before it.
    pub fn at(&mut self, generation: u64) -> Attempt<S::Cells> {
        let (&from, kept) = self.kept.range(..=generation).next_back().expect("generation 0 is always kept");
        let mut cells = kept.clone();
        let extra_steps = (generation - from).saturating_sub(ENGINE_COST_IN_STEPS);
        if u128::from(extra_steps) * self.simulation.cost_of_step(&cells) <= ENGINE_COST {
            for generation in from..generation {
                cells = self.simulation.next(&cells, generation)?;
            }
        } else {
            cells = self.run_engine(&cells, from, generation)?;
        }
        self.simulation.budget().check()?;
        self.kept.insert(generation, cells.clone());
        Ok(cells)
    }

    /// What `cells`, which are those of generation `from`, have become at generation `to`.
    fn run_engine(&mut self, cells: &S::Cells, from: u64, to: u64) -> Attempt<S::Cells> {
        let on_the_way = self.idle_engine.take().filter(|idle| (from..=to).contains(&idle.generation));
        let mut engine = match on_the_way {
            Some(idle) => idle.engine,
            None => self.simulation.start_engine(cells, from)?,
        };
        let cells = self.simulation.run_engine(&mut *engine, to)?;
        self.idle_engine = Some(IdleEngine { generation: to, engine });
        Ok(cells)
    }

    /// The first generation from which `holds` is true, by bisection, given that it is true now.
    pub fn first_where(&mut self, mut holds: impl FnMut(&mut Self, u64) -> Attempt<bool>) -> Attempt<u64> {
        self.keep_frame();
        let mut low = 0;
        let mut high = self.generation;
        while low < high {
            // A frame that is kept costs nothing to look at, so one that is near the middle will do.
            let quarter = (high - low) / 4;
            let middle = match self.kept.range(low + quarter..high - quarter).next_back() {
                Some((&kept, _)) => kept,
                None => low.midpoint(high),
            };
            if holds(self, middle)? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(low)
    }
}

impl Frames for Recording<'_> {
    fn generation(&self) -> u64 {
        self.generation
    }

    fn frame(&self) -> &Pattern {
        &self.frame
    }

    fn step(&mut self) -> Attempt<()> {
        self.watch_one()
    }

    fn populations(&self) -> &[u64] {
        &self.populations
    }
}
