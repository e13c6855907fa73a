//! Stepping cells of any rule, with nothing but an engine.

use std::cell::RefCell;

use crate::analysis::budget::{Attempt, Budget};
use crate::analysis::sets::population_under;
use crate::analysis::stepping::shifts::Recurrences;
use crate::analysis::stepping::simulation::{IdleEngine, Simulation};
use crate::engine::{Engine, EngineKind, Resources};
use crate::rule::{Rule, State};
use crate::universe::{Cells, Rect, Topology, Universe};

/// What stepping an engine once and reading it back costs, and what each square of each plane adds.
/// See [`Simulation::cost_of_step`].
const COST_OF_READING: u128 = 300;
const COST_OF_SQUARE: u128 = 8;

/// The future of one universe. Every set of cells that it is given must be of that one history, since the engine that
/// made a generation is used again for the next.
pub struct Runner<'a> {
    /// Generation 0. It has no background.
    start: Universe,
    resources: &'a Resources,
    budget: &'a Budget<'a>,
    /// Whether marks that change nothing are taken off every generation. The trail of a History rule would otherwise
    /// keep a ship from ever coming back.
    drops_marks: bool,
    last_used: RefCell<Option<IdleEngine>>,
}

impl<'a> Runner<'a> {
    pub fn new(start: Universe, resources: &'a Resources, budget: &'a Budget<'a>) -> Attempt<Self> {
        let has_marks = start.rule.counted_planes() < start.rule.planes();
        let mut runner = Self { start, resources, budget, drops_marks: false, last_used: RefCell::default() };
        if has_marks {
            let unmarked = without_idle_marks(runner.rule(), &runner.start.cells);
            // Under Super, a label that starts beside a wall prevents a birth as it goes. No later one can be there.
            if runner.first_step_of(&unmarked)? == runner.first_step_of(&runner.start.cells)? {
                runner.start.cells = unmarked;
                runner.drops_marks = true;
            }
        }
        Ok(runner)
    }

    /// The live cells and the walls that follow `cells`, if those are generation 0.
    fn first_step_of(&self, cells: &Cells) -> Attempt<Cells> {
        let next = self.run_engine(&mut *self.start_engine(cells, 0)?, 1)?;
        Ok(without_idle_marks(self.rule(), &next))
    }

    /// A runner for other cells, alone on the plane, with the same count of generations.
    pub fn for_plane(&self) -> Self {
        let start = Universe { topology: Topology::PLANE, ..self.start.with_cells(Cells::default()) };
        Self { start, last_used: RefCell::default(), ..*self }
    }

    pub fn rule(&self) -> &Rule {
        &self.start.rule
    }

    pub fn topology(&self) -> &Topology {
        &self.start.topology
    }

    pub fn first_cells(&self) -> &Cells {
        &self.start.cells
    }

    /// Whether one of this analysis's generations is an odd one of the universe.
    pub fn is_odd(&self, generation: u64) -> bool {
        self.start.generation.bit(0) ^ (generation % 2 == 1)
    }
}

/// Puts each cell whose mark changes nothing in state 0 or 1.
fn without_idle_marks(rule: &Rule, cells: &Cells) -> Cells {
    let is_live = |state: State| rule.state_info(state).role.is_live();
    cells.map_states(|state| if rule.follows_base(state) { is_live(state).into() } else { state })
}

impl Simulation for Runner<'_> {
    type Cells = Cells;

    fn budget(&self) -> &Budget<'_> {
        self.budget
    }

    fn recurrences(&self) -> Recurrences {
        Recurrences::new(self.rule(), *self.topology())
    }

    fn population(&self, cells: &Cells) -> u128 {
        population_under(self.rule(), cells)
    }

    fn cost_of_step(&self, cells: &Cells) -> u128 {
        COST_OF_READING + COST_OF_SQUARE * cells.leaves() * self.rule().planes() as u128
    }

    fn next(&self, cells: &Cells, generation: u64) -> Attempt<Cells> {
        let mut engine = match self.last_used.take() {
            Some(idle) if idle.generation == generation => idle.engine,
            _ => self.start_engine(cells, generation)?,
        };
        let next = self.run_engine(&mut *engine, generation + 1)?;
        self.last_used.replace(Some(IdleEngine { generation: generation + 1, engine }));
        Ok(next)
    }

    fn start_engine(&self, cells: &Cells, generation: u64) -> Attempt<Box<dyn Engine>> {
        let generation = &self.start.generation + generation;
        Ok(self.resources.start(EngineKind::Auto, &Universe { generation, ..self.start.with_cells(cells.clone()) })?)
    }

    fn run_engine(&self, engine: &mut dyn Engine, generation: u64) -> Attempt<Cells> {
        self.budget.advance(engine, &(&self.start.generation + generation))?;
        let cells = engine.snapshot(Rect::EVERYTHING)?.cells;
        Ok(if self.drops_marks { without_idle_marks(self.rule(), &cells) } else { cells })
    }
}
