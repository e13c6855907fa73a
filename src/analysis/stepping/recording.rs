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
use crate::analysis::budget::{Attempt, Halt, even_below};
use crate::engine::{Engine, EngineKind};
use crate::universe::{Pattern, Point, Rect};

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
pub const FEW_CELLS: u128 = 256;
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

/// An engine that is kept in case a later generation is asked for next.
struct IdleEngine {
    generation: u64,
    engine: Box<dyn Engine>,
}

pub struct Recording<'a> {
    context: &'a Context<'a>,
    generation: u64,
    frame: Pattern,
    /// Since the last generation that went unseen.
    populations: Vec<u64>,
    kept: BTreeMap<u64, Pattern>,
    /// How many more squares may be stepped before generations are left unseen.
    allowance: u128,
    skips_next_look: bool,
    idle_engine: Option<IdleEngine>,
    /// How many generations it took for the frame at the start of a look to come back, if one has.
    came_back_after: Option<u64>,
}

impl<'a> Recording<'a> {
    pub fn new(context: &'a Context<'a>, start: &Pattern) -> Self {
        Self {
            context,
            generation: 0,
            frame: start.clone(),
            populations: vec![start.population() as u64],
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

    /// Takes the next look, and gives the cycle if that finds one.
    pub fn look_further(&mut self) -> Attempt<Option<Cycle>> {
        let end = self.context.budget.next_look(self.generation)?;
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
        let leaves = self.allowance.max(8 * u128::from(end));
        let affordable = if self.skips_next_look { 0 } else { (leaves / self.frame.leaves().max(1)) as u64 };
        self.skips_next_look = false;
        let resume_at = even_below(end.saturating_sub(affordable.max(LEAST_WATCH)));
        if resume_at > self.generation {
            self.frame = self.at(resume_at)?;
            self.generation = resume_at;
            self.allowance = 0;
            self.populations = vec![self.frame.population() as u64];
        }
        Ok(())
    }

    /// Steps to `end`, or until the present frame comes back.
    fn watch_until(&mut self, end: u64) -> Attempt<()> {
        let recurrences = self.context.recurrences();
        let marked = self.frame.clone();
        let marked_at = self.generation;
        let looks_for_shifts = !self.context.topology.is_torus() || marked.population() <= FEW_CELLS;
        while self.generation < end && self.came_back_after.is_none() {
            self.step()?;
            let elapsed = self.generation - marked_at;
            let is_worth_comparing = looks_for_shifts || marked == self.frame;
            if is_worth_comparing && recurrences.displacement(&marked, &self.frame, elapsed).is_some() {
                self.came_back_after = Some(elapsed);
            }
        }
        Ok(())
    }

    /// The cycle that the recording is in, given that its frame comes back after so many `generations`.
    fn cycle(&mut self, generations: u64) -> Attempt<Cycle> {
        let (period, displacement) = self.shortest_recurrence(generations)?;
        let topology = self.context.topology;
        let start = self.first_where(|recording, generation| {
            Ok(recording.at(generation)?.shifted(&topology, displacement) == recording.at(generation + period)?)
        })?;
        Ok(Cycle { start, cells: self.at(start)?, period, displacement })
    }

    /// The period and the displacement. A large torus is only watched for an exact return, and an earlier move may
    /// lead up to that.
    fn shortest_recurrence(&self, generations: u64) -> Attempt<(u64, Point)> {
        let recurrences = self.context.recurrences();
        let mut later = self.frame.clone();
        let mut period = 0;
        loop {
            later = self.context.step(&later, self.generation + period);
            period += 1;
            self.context.budget.check()?;
            if generations.is_multiple_of(period)
                && let Some(displacement) = recurrences.displacement(&self.frame, &later, period)
            {
                return Ok((period, displacement));
            }
        }
    }

    /// Any generation's cells, made from the latest kept frame before it.
    pub fn at(&mut self, generation: u64) -> Attempt<Pattern> {
        let (&from, kept) = self.kept.range(..=generation).next_back().expect("generation 0 is always kept");
        let mut cells = kept.clone();
        let extra_steps = (generation - from).saturating_sub(ENGINE_COST_IN_STEPS);
        if u128::from(extra_steps) * cells.leaves().max(1) <= ENGINE_COST {
            for generation in from..generation {
                cells = self.context.step(&cells, generation);
            }
        } else {
            cells = self.run_engine(cells, from, generation)?;
        }
        self.context.budget.check()?;
        self.kept.insert(generation, cells.clone());
        Ok(cells)
    }

    /// What `cells`, which are those of generation `from`, have become at generation `to`.
    fn run_engine(&mut self, cells: Pattern, from: u64, to: u64) -> Attempt<Pattern> {
        let on_the_way = self.idle_engine.take().filter(|idle| (from..=to).contains(&idle.generation));
        let mut engine = match on_the_way {
            Some(idle) => idle.engine,
            None => self.context.resources.start(EngineKind::Auto, &self.context.universe(cells, from))?,
        };
        self.context.advance(&mut *engine, to)?;
        let cells = engine.snapshot(Rect::EVERYTHING)?.cells;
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
        self.context.budget.reach(self.generation + 1)?;
        self.frame = self.context.step(&self.frame, self.generation);
        self.generation += 1;
        // However few the cells, a step costs about as much as four squares.
        self.allowance = self.allowance.saturating_sub(self.frame.leaves().max(4));
        self.populations.push(self.frame.population() as u64);
        Ok(())
    }

    fn populations(&self) -> &[u64] {
        &self.populations
    }
}
