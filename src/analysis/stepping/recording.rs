//! The generations of one pattern, forward from the start, with enough of them kept to go back.

use std::collections::BTreeMap;

use super::space::Space;
use crate::analysis::budget::{Attempt, Halt};
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Pattern, Rect};

/// Starting an engine costs about as much as ticking this many 64 x 64 squares, on top of several ticks of the pattern.
const ENGINE_COST: u128 = 4000;
/// The squares that are ticked, about five seconds' worth, before generations are left unseen.
const MOST_WATCHED_LEAVES: u128 = 1 << 24;
/// A pattern that starts with more squares than this is not watched at all.
const WATCHABLE_LEAVES: u128 = 600;
/// Generations that are watched before each look, however large the pattern.
const LEAST_WATCH: u64 = 6;
/// Ships that have flown this long are not watched all the way to what they will hit.
const LONG_FLIGHT: u64 = 1 << 17;
/// With more cells than this, a torus is watched only for an exact return.
const FEW_CELLS: u128 = 256;
/// Frames that are larger than this are not kept, and nothing is sorted into objects at that size.
pub(in crate::analysis) const MOST_LEAVES: u128 = 1 << 18;

/// Something that can be watched a generation at a time.
pub(in crate::analysis) trait Frames {
    fn generation(&self) -> u64;
    fn frame(&self) -> &Pattern;
    fn tick(&mut self) -> Attempt<()>;
    /// The populations of the latest generations, up to this one.
    fn populations(&self) -> &[u64];
}

pub(in crate::analysis) struct Recording<'a> {
    space: &'a Space<'a>,
    resources: &'a Resources,
    generation: u64,
    frame: Pattern,
    populations: Vec<u64>,
    kept: BTreeMap<u64, Pattern>,
    /// How many more squares may be ticked.
    allowance: u128,
    is_hurried: bool,
    engine: Option<(u64, Box<dyn Engine>)>,
    recurrence: Option<u64>,
}

impl<'a> Recording<'a> {
    pub fn new(space: &'a Space<'a>, resources: &'a Resources, start: &Pattern) -> Self {
        Self {
            space,
            resources,
            generation: 0,
            frame: start.clone(),
            populations: vec![start.population() as u64],
            kept: BTreeMap::from([(0, start.clone())]),
            allowance: if start.leaves() <= WATCHABLE_LEAVES { MOST_WATCHED_LEAVES } else { 0 },
            is_hurried: false,
            engine: None,
            recurrence: None,
        }
    }

    /// The greatest population so far, unless generations have gone unseen.
    pub fn greatest_population(&self) -> Option<u64> {
        self.populations.iter().copied().max().filter(|_| self.populations.len() as u64 > self.generation)
    }

    /// How many generations it took for the frame at the start of a look to come back, if one has.
    pub fn recurrence(&self) -> Option<u64> {
        self.recurrence
    }

    /// Nothing is happening but ships in flight, so if they have far to go, the next stretch need not be watched.
    pub fn hurry(&mut self) {
        self.is_hurried = self.generation > LONG_FLIGHT;
    }

    /// Goes on to the next generation that is worth a look, or until a frame comes back. It skips as much of the way
    /// as would cost too much to watch.
    pub fn look_further(&mut self) -> Attempt<()> {
        let next = self.space.budget.next_look(self.generation)?;
        self.kept.insert(self.generation, self.frame.clone());
        let affordable = (self.allowance.max(8 * u128::from(next)) / self.frame.leaves().max(1)) as u64;
        let affordable = if std::mem::take(&mut self.is_hurried) { 0 } else { affordable };
        let resume = next.saturating_sub(affordable.max(LEAST_WATCH)) & !1;
        if resume > self.generation {
            (self.frame, self.generation, self.allowance) = (self.at(resume)?, resume, 0);
            self.populations = vec![self.frame.population() as u64];
        }
        if self.frame.leaves() > MOST_LEAVES {
            return Err(Halt::Spent);
        }
        let (space, since, mark) = (self.space, self.generation, self.frame.clone());
        let is_cheap = !space.topology.is_torus() || mark.population() <= FEW_CELLS;
        while self.generation < next && self.recurrence.is_none() {
            self.tick()?;
            self.recurrence = Some(self.generation - since).filter(|&period| {
                (is_cheap || mark == self.frame) && space.recurrence(&mark, &self.frame, period).is_some()
            });
        }
        Ok(())
    }

    /// Any generation's cells.
    pub fn at(&mut self, generation: u64) -> Attempt<Pattern> {
        let (&from, start) = self.kept.range(..=generation).next_back().expect("generation 0 is always kept");
        let mut cells = start.clone();
        if u128::from(generation - from).saturating_sub(8) * cells.leaves().max(1) <= ENGINE_COST {
            for generation in from..generation {
                cells = self.space.tick(&cells, generation);
            }
        } else {
            let (_, mut engine) = match self.engine.take().filter(|(at, _)| (from..=generation).contains(at)) {
                Some(running) => running,
                None => (from, self.resources.start(EngineKind::Auto, &self.space.universe(cells, from))?),
            };
            self.space.advance(&mut *engine, generation)?;
            cells = engine.snapshot(Rect::EVERYTHING)?.cells;
            self.engine = Some((generation, engine));
        }
        self.space.budget.check()?;
        self.kept.insert(generation, cells.clone());
        Ok(cells)
    }

    /// The first generation from which `holds` is true, given that it is true now.
    pub fn first_where(&mut self, mut holds: impl FnMut(&mut Self, u64) -> Attempt<bool>) -> Attempt<u64> {
        self.kept.insert(self.generation, self.frame.clone());
        let (mut low, mut high) = (0, self.generation);
        while low < high {
            // A frame that is kept costs nothing to look at.
            let quarter = (high - low) / 4;
            let kept = self.kept.range(low + quarter..high - quarter).next_back();
            let middle = kept.map_or(low + (high - low) / 2, |(&generation, _)| generation);
            if holds(self, middle)? { high = middle } else { low = middle + 1 }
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

    fn tick(&mut self) -> Attempt<()> {
        self.space.budget.pass(self.generation + 1)?;
        self.frame = self.space.tick(&self.frame, self.generation);
        self.generation += 1;
        self.allowance = self.allowance.saturating_sub(self.frame.leaves().max(4));
        self.populations.push(self.frame.population() as u64);
        Ok(())
    }

    fn populations(&self) -> &[u64] {
        &self.populations
    }
}
