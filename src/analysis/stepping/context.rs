//! What every part of an analysis of two states works with: a rule, a grid, and a budget.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::orbit::Orbit;
use super::shifts::Recurrences;
use super::simulation::Simulation;
use crate::analysis::budget::{Attempt, Budget};
use crate::analysis::sets::bounds_of;
use crate::engine::{Engine, EngineKind, Resources, Ticker};
use crate::error::Result;
use crate::rule::{BinaryRule, Rule, Table};
use crate::universe::{Orientation, Pattern, Point, Rect, Topology, Universe};

/// The most 64 x 64 squares that are kept as the phases of one orbit: about 600 MB.
const MOST_PHASE_LEAVES: u128 = 1 << 20;

/// What a shape did when it was tried alone on the plane.
#[derive(Clone)]
enum Trial {
    Recurs(Rc<Orbit>),
    /// It did not come back in this many generations.
    NotWithin(u64),
}

/// Generations count from the one that is being identified, and objects are only picked out at even ones.
#[derive(Clone)]
pub struct Context<'a> {
    pub rule: BinaryRule,
    pub topology: Topology,
    /// The orientations that leave the rule as it is.
    pub symmetries: Rc<[Orientation]>,
    /// 2 if even and odd generations have different rules, so that nothing truly recurs in an odd number; or else 1.
    pub rule_period: u64,
    pub budget: &'a Budget<'a>,
    pub resources: &'a Resources,
    /// By the cells of each shape. Ash is mostly the same few shapes.
    trials: Rc<RefCell<HashMap<Vec<Point>, Trial>>>,
    ticker: Arc<Ticker>,
    /// For the universe's even generations, then for its odd ones.
    tables: [Table; 2],
    starts_odd: bool,
    /// See [`Recurrences::counts_half_turns`].
    counts_half_turns: bool,
}

impl<'a> Context<'a> {
    pub fn new(universe: &Universe, resources: &'a Resources, budget: &'a Budget<'a>) -> Result<Self> {
        let rule = *universe.rule.need_binary("this proof")?;
        let context = Self::with_ticker(rule, universe.topology, resources, budget, Arc::new(Ticker::new(&rule)));
        Ok(Self { starts_odd: universe.generation.bit(0), ..context })
    }

    /// For many contexts with one rule, whose circuit is slow to make. It starts at an even generation.
    pub fn with_ticker(
        rule: BinaryRule,
        topology: Topology,
        resources: &'a Resources,
        budget: &'a Budget<'a>,
        ticker: Arc<Ticker>,
    ) -> Self {
        let as_rule = Rule::from(rule);
        Self {
            rule,
            topology,
            symmetries: Orientation::all().filter(|orientation| orientation.preserves(&as_rule)).collect(),
            rule_period: if rule.alternates() { 2 } else { 1 },
            budget,
            resources,
            trials: Rc::default(),
            ticker,
            tables: rule.phases(),
            starts_odd: false,
            counts_half_turns: true,
        }
    }

    /// The same rule and budget on another grid.
    pub fn on(&self, topology: Topology) -> Self {
        Self { topology, counts_half_turns: true, ..self.clone() }
    }

    /// For telling ships from oscillators. Half a turn round a cylinder goes neither way, so it takes two to come back.
    pub fn with_whole_turns(&self) -> Self {
        Self { counts_half_turns: false, ..self.clone() }
    }

    /// Whether one of this analysis's generations is an odd one of the universe.
    pub fn is_odd(&self, generation: u64) -> bool {
        self.starts_odd ^ (generation % 2 == 1)
    }

    /// The table that takes `generation` to the next.
    pub fn table_at(&self, generation: u64) -> &Table {
        &self.tables[usize::from(self.is_odd(generation))]
    }

    /// What follows `cells`, which are those of `generation`.
    pub fn step(&self, cells: &Pattern, generation: u64) -> Pattern {
        self.ticker.tick(&self.topology, cells, self.is_odd(generation))
    }

    /// `cells`, which are those of `generation`, as something that an engine can run.
    pub fn universe(&self, cells: Pattern, generation: u64) -> Universe {
        let generation = self.engine_generation(generation).into();
        Universe { topology: self.topology, generation, ..Universe::plane(self.rule.into(), cells) }
    }

    /// An engine's count must be odd whenever the real universe's is.
    fn engine_generation(&self, generation: u64) -> u64 {
        generation + u64::from(self.starts_odd)
    }

    /// Any universe, some generations on.
    pub fn run(&self, universe: &Universe, generations: u64) -> Attempt<Universe> {
        let mut engine = self.resources.start(EngineKind::Cpu, universe)?;
        self.budget.advance(&mut *engine, &(&universe.generation + generations))?;
        Ok(engine.snapshot(Rect::EVERYTHING)?)
    }

    /// The orbit of `cells`, if they come back within `limit` generations.
    pub fn find_orbit(&self, cells: Pattern, limit: u64) -> Attempt<Option<Orbit>> {
        let recurrences = self.recurrences();
        let mut phases = vec![cells];
        let mut leaves = 0;
        for generation in 1..=limit {
            let next = self.step(&phases[phases.len() - 1], generation - 1);
            if let Some(displacement) = recurrences.displacement(&phases[0], &next, generation) {
                return Ok(Some(Orbit::new(self.topology, phases, displacement)));
            }
            leaves += next.leaves();
            // Most of what does not come back soon dies, or falls into a cycle of 1 or 2 that it cannot leave.
            let is_stuck = self.rule_period == 1 && generation >= 2 && next == phases[phases.len() - 2];
            if next.is_empty() || is_stuck || leaves > MOST_PHASE_LEAVES {
                break;
            }
            self.budget.check()?;
            phases.push(next);
        }
        Ok(None)
    }

    /// As [`Self::find_orbit`], for a `shape` that is alone on the plane. Each shape is only tried once.
    pub fn find_orbit_on_plane(&self, shape: Vec<Point>, limit: u64) -> Attempt<Option<Rc<Orbit>>> {
        match self.trials.borrow().get(&shape) {
            Some(Trial::Recurs(orbit)) => return Ok(Some(orbit.clone())),
            Some(&Trial::NotWithin(tried)) if tried >= limit => return Ok(None),
            _ => {}
        }
        // Away from a leaf's corner, most objects stay within the one leaf.
        let corner = bounds_of(&shape).min - Point::new(16, 16);
        let in_one_leaf: Pattern = shape.iter().map(|&cell| cell - corner).collect();
        let orbit = self.on(Topology::PLANE).find_orbit(in_one_leaf.moved(corner), limit)?.map(Rc::new);
        let trial = orbit.clone().map_or(Trial::NotWithin(limit), Trial::Recurs);
        self.trials.borrow_mut().insert(shape, trial);
        Ok(orbit)
    }
}

impl Simulation for Context<'_> {
    type Cells = Pattern;

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn recurrences(&self) -> Recurrences {
        let Self { topology, rule_period, counts_half_turns, .. } = *self;
        Recurrences { topology, rule_period, counts_half_turns, light_speed: 1, is_triangular: false }
    }

    fn population(&self, cells: &Pattern) -> u128 {
        cells.population()
    }

    fn cost_of_step(&self, cells: &Pattern) -> u128 {
        cells.leaves().max(1)
    }

    fn next(&self, cells: &Pattern, generation: u64) -> Attempt<Pattern> {
        Ok(self.step(cells, generation))
    }

    fn start_engine(&self, cells: &Pattern, generation: u64) -> Attempt<Box<dyn Engine>> {
        Ok(self.resources.start(EngineKind::Auto, &self.universe(cells.clone(), generation))?)
    }

    fn run_engine(&self, engine: &mut dyn Engine, generation: u64) -> Attempt<Pattern> {
        self.budget.advance(engine, &self.engine_generation(generation).into())?;
        Ok(engine.snapshot(Rect::EVERYTHING)?.cells.plane(0).clone())
    }
}
