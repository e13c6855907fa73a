//! Which rule a file's states belong to, and what becomes of them under another.

use super::draft::Draft;
use super::loss::Loss;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::Cells;

impl Draft {
    /// Puts the cells, and the `unit` of their background, in the states of `rule`.
    ///
    /// If the file's own rule has all of its states, each becomes the state of `rule` that is nearest in meaning.
    /// Otherwise the numbers are all that is known of them, so they stay as they are, and `rule` must have them.
    pub(super) fn put_in_states_of(&mut self, rule: &Rule, unit: Option<&mut Cells>) -> Result<()> {
        let own = self.likeliest_rule().ok().filter(|own| usize::from(self.highest_state()) < own.states());
        let Some(own) = own else { return self.check_states(rule) };
        let mut is_lost = self.cells.lose_states(&own, rule);
        self.cells = self.cells.translated(&own, rule);
        if let Some(unit) = unit {
            is_lost |= unit.lose_states(&own, rule);
            *unit = unit.translated(&own, rule);
        }
        if is_lost {
            self.lose(Loss::States { rule: rule.to_string() });
        }
        Ok(())
    }

    /// Refuses the first state in the file that `rule` does not have.
    fn check_states(&self, rule: &Rule) -> Result<()> {
        let mut strays = self.new_states.iter().filter(|new| usize::from(new.state) >= rule.states());
        let Some(stray) = strays.next() else { return Ok(()) };
        let reason = match rule.states() {
            2 if !self.states_rule() => {
                "the pattern names no rule with more than two states, such as LifeHistory".into()
            }
            2 => format!("{rule} has only two states"),
            states => format!("{rule} has only the states 0 to {}", states - 1),
        };
        Err(bad_input!("a cell has state {}, but {reason}", stray.state).at_line(stray.line))
    }
}
