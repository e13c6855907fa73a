//! Carrying cells from one rule to another, which may have other states.

use super::{Background, Cells, Change, Fill, Universe};
use crate::error::Result;
use crate::rule::{Rule, State};

impl Cells {
    /// Cells of the rule `from`, in the states of `to` that are nearest in meaning. See [`Rule::translate`].
    pub fn translated(&self, from: &Rule, to: &Rule) -> Self {
        if keeps_states(self.planes().len(), from, to) {
            return self.clone();
        }
        self.map_states(|state| from.translate(state, to))
    }

    /// Whether [`Self::translated`] would drop something, so that translating back would give other cells.
    pub fn lose_states(&self, from: &Rule, to: &Rule) -> bool {
        let is_lost = |state: State| to.translate(from.translate(state, to), from) != state;
        !keeps_states(self.planes().len(), from, to) && self.states().into_iter().any(is_lost)
    }
}

/// Whether every state of this many bits has the same number under both rules.
fn keeps_states(planes: usize, from: &Rule, to: &Rule) -> bool {
    let mut states = (0..=State::MAX).take(from.states().min(1 << planes));
    states.all(|state| from.translate(state, to) == state)
}

impl Universe {
    /// The same universe under another rule, with its cells and its background translated.
    pub fn under_rule(&self, rule: Rule) -> Result<Self> {
        let unit_planes = self.background().map_or(0, |background| background.unit.planes().len());
        if keeps_states(self.cells.planes().len().max(unit_planes), &self.rule, &rule) {
            return Ok(Self { rule, ..self.clone() });
        }
        let translate = |cells: &Cells| cells.translated(&self.rule, &rule);
        let fill = match &self.fill {
            Fill::Background(background) => {
                Background { unit: translate(&background.unit), ..background.clone() }.into()
            }
            fill => fill.clone(),
        };
        let disturbed = self.disturbed_cells()?;
        let undisturbed = disturbed.xor(&self.cells);
        let cells = translate(&disturbed).xor(&translate(&undisturbed));
        Ok(Self { rule, topology: self.topology, generation: self.generation.clone(), fill, cells })
    }

    /// The same universe after a [`Change::Toggle`] of its true cells.
    pub(crate) fn toggled(&self, toggles: &Cells) -> Result<Self> {
        if !self.rule.has_many_states() {
            // This comes to the same, and need not spell out the fill.
            return Ok(self.with_cells(self.cells.xor(toggles)));
        }
        let before = self.region(toggles.bounds().unwrap_or_default())?;
        let after = Change::toggle(toggles.clone()).applied_to(&before);
        Ok(self.with_cells(self.cells.xor(&before.xor(&after))))
    }

    /// The true states of the cells that differ from the fill.
    pub fn disturbed_cells(&self) -> Result<Cells> {
        if self.fill.is_vacuum() {
            return Ok(self.cells.clone());
        }
        Ok(self.region(self.cells.bounds().unwrap_or_default())?.within(&self.cells.occupied()))
    }

    /// The states that its cells or its fill have, but 0, in ascending order.
    pub fn states(&self) -> Result<Vec<State>> {
        let mut states = self.disturbed_cells()?.states();
        match &self.fill {
            Fill::Vacuum => {}
            Fill::Background(background) => states.extend(background.unit.states()),
            Fill::Soup(_) => states.push(1),
        }
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    /// Whether [`Self::under_rule`] would drop something.
    pub fn loses_states_under(&self, rule: &Rule) -> Result<bool> {
        let unit_loses = self.background().is_some_and(|background| background.unit.lose_states(&self.rule, rule));
        Ok(unit_loses || (self.rule.has_many_states() && self.disturbed_cells()?.lose_states(&self.rule, rule)))
    }

    /// Its live cells alone, under the two-state rule that they follow. `None` if they follow none, as under Generations
    /// or beside a wall.
    pub fn live_part(&self) -> Result<Option<Self>> {
        let Some(&base) = self.rule.base() else { return Ok(None) };
        if self.rule.has_many_states() && !self.states()?.into_iter().all(|state| self.rule.follows_base(state)) {
            return Ok(None);
        }
        self.under_rule(base.into()).map(Some)
    }
}
