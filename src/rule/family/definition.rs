//! What a family says of itself, in plain terms.

use crate::rule::notation::Spelling;
use crate::rule::{BinaryRule, Neighbourhood, State, StateInfo};

pub trait Definition {
    fn states(&self) -> usize;

    /// For any state but 0.
    fn state_info(&self, state: State) -> StateInfo;

    /// The next state of one cell.
    fn next(&self, around: &Surroundings) -> State;

    /// The name of its rule on `base`.
    fn name(&self, base: &BinaryRule, spelling: Spelling) -> String;

    /// See [`crate::rule::Rule::follows_base`].
    fn follows_base(&self, state: State) -> bool;

    /// See [`crate::rule::Rule::counted_planes`].
    fn counts_only_odd_states(&self) -> bool {
        false
    }

    /// Why the family has no rule on `base`, if it has none.
    fn refusal_of(&self, _base: &BinaryRule) -> Option<&'static str> {
        None
    }
}

/// A cell and the eight around it.
pub struct Surroundings<'a> {
    /// In reading order.
    pub cells: [State; 9],
    pub neighbourhood: Neighbourhood,
    pub base_lives: &'a dyn Fn(usize) -> bool,
}

impl Surroundings<'_> {
    pub fn centre(&self) -> State {
        self.cells[4]
    }

    pub fn neighbours(&self) -> impl Iterator<Item = State> {
        (0..9).filter(|&position| self.neighbourhood.includes(position)).map(|position| self.cells[position])
    }

    pub fn touches(&self, states: &[State]) -> bool {
        self.neighbours().any(|neighbour| states.contains(&neighbour))
    }

    /// Whether the base rule makes the centre live, if it takes these states for live.
    pub fn base_says_live(&self, is_live: impl Fn(State) -> bool) -> bool {
        let index = self.cells.iter().fold(0, |index, &state| 2 * index + usize::from(is_live(state)));
        (self.base_lives)(index)
    }
}

/// A name such as `LifeHistory` or `B36/S23History`.
pub fn suffixed_name(base: &BinaryRule, spelling: Spelling, suffix: &str) -> String {
    if *base == BinaryRule::life() { format!("Life{suffix}") } else { format!("{}{suffix}", base.name(spelling)) }
}
