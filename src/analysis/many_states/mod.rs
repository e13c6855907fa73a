//! Identifying a universe under any rule, with no knowledge of how the rule works. That is for rules of many states,
//! and also for rule files and Larger than Life, even where those have two.
//!
//! The only proof here is that the whole pattern comes back, perhaps moved, with every cell in the same state. That
//! names what dies, still lifes, oscillators, ships, agars and wicks. Anything that grows for ever, or whose parts
//! fly apart, stays unknown.

mod apgcode;
mod free_form;
mod runner;

use free_form::FreeForm;
use runner::Runner;

use super::answer::identity::{Identity, Kind};
use super::backgrounds::agar;
use super::budget::{Attempt, Budget};
use super::finite::wrapping::{wick_or_agar, wrapping_of};
use super::objects::classes::Class;
use super::sets::population_under;
use super::stepping::cycle::Cycle;
use super::stepping::recording::Recording;
use super::stepping::simulation::Simulation;
use super::subject::Subject;
use crate::engine::Resources;
use crate::universe::{Background, Cells, Point, Universe};

pub fn identify(universe: &Universe, resources: &Resources, budget: &Budget) -> Attempt<Identity> {
    let runner_of = |start: Universe| Runner::new(start, resources, budget);
    match Subject::of(universe)? {
        Subject::Finite(flat) => {
            let population = population_under(&flat.rule, &flat.cells);
            let identity = runner_of(flat).and_then(|runner| Ending::of(&runner)?.describe(&runner));
            Ok(Identity::or_unknown(identity, budget)?.with_population(population))
        }
        Subject::Agar(background) => {
            let runner = runner_of(unit_of(universe, background))?;
            let mut of_unit = Ending::of(&runner)?.describe(&runner)?;
            if of_unit.becomes.is_some() {
                of_unit.becomes = Some(Kind::Agar);
            }
            agar::identify_endless(of_unit, background, universe, resources, budget)
        }
        Subject::Wick { wick, step } if universe.cells.is_empty() && wick.gaps().ranges().is_empty() => {
            identify_wick(&runner_of(unit_of(universe, wick))?, step)
        }
        // A wick with an end or a flaw never comes back as a whole in any way that could be checked here.
        Subject::Wick { step, .. } => {
            Ok(Identity { class: Some(Class::Unknown), wick_step: Some(step), ..Identity::default() })
        }
    }
}

/// A background's unit, as a universe of its own.
fn unit_of(universe: &Universe, background: &Background) -> Universe {
    let unit = Universe::plane(universe.rule.clone(), background.unit.clone());
    Universe { topology: background.lattice, generation: universe.generation.clone(), ..unit }
}

/// A whole wick does what its unit does on a cylinder.
fn identify_wick(runner: &Runner, step: Point) -> Attempt<Identity> {
    let Ending { cycle, .. } = Ending::of(runner)?;
    let wick = Identity::of_wick(step, &cycle, &runner.recurrences());
    if cycle.start == 0 {
        return Ok(wick);
    }
    let population = runner.population(&cycle.cells);
    let ash_class = ash_class(population, &wick, cycle.exact_period(runner.topology()).is_none());
    Ok(Identity { final_population: Some(population), ..wick }.reached_after(cycle.start, ash_class, None))
}

/// The cycle that a pattern ends in.
struct Ending {
    cycle: Cycle<Cells>,
    greatest_population: Option<u64>,
}

impl Ending {
    fn of(runner: &Runner) -> Attempt<Self> {
        let mut recording = Recording::new(runner, runner.first_cells());
        let cycle = recording.run_to_cycle()?;
        Ok(Self { cycle, greatest_population: recording.greatest_population() })
    }

    fn describe(&self, runner: &Runner) -> Attempt<Identity> {
        let cycle = &self.cycle;
        let topology = runner.topology();
        let mut steady = match self.wick_or_agar(runner)? {
            Some(kind) => self.with_periods(Identity::of_kind(kind), runner),
            None => self.describe_as_object(runner)?,
        };
        let population = runner.population(&cycle.cells);
        steady.final_population = Some(population);
        steady.unit_cell = cycle.unit_cell(&runner.recurrences());
        steady.density = topology.is_finite().then(|| population as f64 / topology.board().area() as f64);
        let ash_class = ash_class(population, &steady, steady.kind == Kind::Spaceship);
        Ok(steady.reached_after(cycle.start, ash_class, self.greatest_population))
    }

    fn wick_or_agar(&self, runner: &Runner) -> Attempt<Option<Kind>> {
        let cycle = &self.cycle;
        let wrapping = || wrapping_of(runner, &cycle.cells, cycle.start, cycle.period);
        // Only a repeat or a way round shows here that the cells need their torus.
        wick_or_agar(&runner.recurrences(), cycle, false, wrapping)
    }

    /// The cycle as a still life, an oscillator or a ship.
    fn describe_as_object(&self, runner: &Runner) -> Attempt<Identity> {
        let cycle = &self.cycle;
        let topology = runner.topology();
        let free = FreeForm::of(runner, cycle)?;
        let exact_period = cycle.exact_period(topology);
        let travel = match &free {
            Some(free) => free.displacement,
            // It goes off along an infinite side.
            None if exact_period.is_none() => cycle.displacement,
            None => Point::ZERO,
        };

        let cells = free.as_ref().map_or(&cycle.cells, |free| &free.cells);
        let (kind, class) = match exact_period {
            _ if travel != Point::ZERO => (Kind::Spaceship, Some(Class::of_ship(travel))),
            Some(1) => (Kind::StillLife, Some(Class::of_still_life(cells))),
            Some(2) => (Kind::Oscillator, Some(Class::FlipFlop)),
            // The other classes of oscillator are defined by births among two states.
            _ => (Kind::Oscillator, None),
        };
        let identity = Identity { kind, class, apgcode: free.map(|free| free.apgcode), ..Identity::default() };
        if kind != Kind::Spaceship || topology.is_finite() {
            return Ok(self.with_periods(identity, runner));
        }
        Ok(Identity {
            period: Some(cycle.period.into()),
            displacement: Some(cycle.displacement),
            is_shift_ambiguous: cycle.is_shift_ambiguous(&runner.recurrences()),
            is_faster_than_c: cycle.is_faster_than_c(&runner.recurrences()),
            ..identity
        })
    }

    fn with_periods(&self, identity: Identity, runner: &Runner) -> Identity {
        let period = self.cycle.exact_period(runner.topology()).unwrap_or(self.cycle.period.into());
        identity.with_periods(&self.cycle, period, &runner.recurrences())
    }
}

/// The class of an unstable pattern that ends as `steady`, with this `population`.
fn ash_class(population: u128, steady: &Identity, travels: bool) -> Class {
    if population == 0 {
        Class::Dies
    } else if travels {
        Class::LeavesOnlyShips
    } else if steady.period == Some(1u32.into()) {
        Class::LeavesStillLifes
    } else {
        Class::LeavesOscillators
    }
}
