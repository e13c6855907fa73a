//! The two ways of making later generations, behind one interface.

use super::shifts::{Movable, Recurrences};
use crate::analysis::budget::{Attempt, Budget};
use crate::engine::Engine;

/// One rule on one grid. Generations count from the one that is being identified.
pub trait Simulation {
    type Cells: Movable;

    fn budget(&self) -> &Budget<'_>;

    /// What counts as coming back.
    fn recurrences(&self) -> Recurrences;

    /// The population, as a census would give it.
    fn population(&self, cells: &Self::Cells) -> u128;

    /// What [`Self::next`] costs. The unit is the time that stepping one 64 x 64 square of two states takes.
    fn cost_of_step(&self, cells: &Self::Cells) -> u128;

    /// What follows `cells`, which are those of `generation`.
    fn next(&self, cells: &Self::Cells, generation: u64) -> Attempt<Self::Cells>;

    /// An engine that holds `cells`, which are those of `generation`.
    fn start_engine(&self, cells: &Self::Cells, generation: u64) -> Attempt<Box<dyn Engine>>;

    /// Takes such an engine on to `generation`, and reads its cells.
    fn run_engine(&self, engine: &mut dyn Engine, generation: u64) -> Attempt<Self::Cells>;
}

/// An engine that is kept in case a later generation is asked for next.
pub struct IdleEngine {
    pub generation: u64,
    pub engine: Box<dyn Engine>,
}
