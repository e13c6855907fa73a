//! The state that is painted, and the ways of choosing it.

use std::time::{Duration, Instant};

use crate::app::action::StateChoice;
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

    pub fn choose(&mut self, choice: StateChoice) {
        let chosen = match choice {
            StateChoice::Exactly(state) => state.into(),
            StateChoice::Step(by) => self.stepped(by),
            StateChoice::Digit(digit) => self.typed(digit.into()),
        };
        if chosen < self.rule.states() {
            self.state = chosen as State;
            self.typed_at = matches!(choice, StateChoice::Digit(_)).then(Instant::now);
        }
    }

    fn stepped(&self, by: i8) -> usize {
        let others = self.rule.states() as isize - 1;
        // State 0 lies between the last and the first.
        let from = if by < 0 { self.visible_state() } else { self.state };
        (isize::from(from) - 1 + isize::from(by)).rem_euclid(others) as usize + 1
    }

    /// The number that is being typed, with another digit. If the rule has no such state, the digit starts afresh.
    fn typed(&self, digit: usize) -> usize {
        let goes_on = self.typed_at.is_some_and(|at| at.elapsed() < DIGIT_INTERVAL);
        let longer = usize::from(self.state) * 10 + digit;
        if goes_on && longer < self.rule.states() { longer } else { digit }
    }
}
