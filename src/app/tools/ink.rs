//! The state that is painted, and the ways of choosing it.

use std::time::{Duration, Instant};

use crate::rule::{Rule, State};

/// Digits that come this soon after one another make one number.
const DIGIT_INTERVAL: Duration = Duration::from_millis(800);

pub struct Ink {
    state: State,
    /// The rule that the state is one of.
    rule: Rule,
    /// When a digit was typed, if that is how the state was chosen.
    typed_at: Option<Instant>,
}

impl Default for Ink {
    fn default() -> Self {
        Self { state: 1, rule: Rule::default(), typed_at: None }
    }
}

impl Ink {
    pub fn state(&self) -> State {
        self.state
    }

    /// The state for an edit that has to make cells: state 1 in place of 0.
    pub fn visible_state(&self) -> State {
        self.state.max(1)
    }

    /// Under another rule the same number means something else, so it starts again from state 1.
    pub fn keep_to(&mut self, rule: &Rule) {
        if self.rule != *rule {
            *self = Self { rule: rule.clone(), ..Self::default() };
        }
    }

    /// Under a two-state rule there is no picker to show a choice, so the brush always paints live cells.
    pub fn choose(&mut self, state: State) {
        if self.rule.has_many_states() && usize::from(state) < self.rule.states() {
            self.state = state;
        }
        self.typed_at = None;
    }

    /// Goes round the states other than 0, by this many.
    pub fn step(&mut self, by: i8) {
        let others = self.rule.states() as i32 - 1;
        let from = if self.state == 0 && by < 0 { 1 } else { i32::from(self.state) };
        self.choose(((from - 1 + i32::from(by)).rem_euclid(others) + 1) as State);
    }

    /// Adds a digit to the number that is being typed, or starts another if the rule has no such state.
    pub fn type_digit(&mut self, digit: u8) {
        let goes_on = self.typed_at.is_some_and(|at| at.elapsed() < DIGIT_INTERVAL);
        let longer = usize::from(self.state) * 10 + usize::from(digit);
        self.choose(if goes_on && longer < self.rule.states() { longer as State } else { digit });
        self.typed_at = Some(Instant::now());
    }
}
