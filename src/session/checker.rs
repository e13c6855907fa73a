//! Compare mode: a second engine, kept in step with the one that is shown.

use num_bigint::BigUint;

use super::status::Comparison;
use crate::Result;
use crate::engine::compare::{check_windows, differences, reference_cost, window_around, window_generations};
use crate::engine::{Engine, EngineKind, KeepGoing, Resources};
use crate::universe::{Change, Point, Rect};

/// Past this many cells the reference cannot keep up with a window, so it follows a sample.
const MOST_REFERENCE_CELLS: u128 = 1 << 21;

pub struct Checker {
    comparison: Comparison,
    /// `None` while sampling.
    second: Option<Box<dyn Engine>>,
}

impl Checker {
    pub fn new(against: EngineKind, shown: &mut dyn Engine, resources: &Resources) -> Result<Self> {
        let topology = shown.topology();
        let extent = if topology.is_finite() { topology.board() } else { shown.census()?.bounds().unwrap_or_default() };
        let most_cells = MOST_REFERENCE_CELLS / reference_cost(shown.rule());
        let is_sampled = against == EngineKind::Reference && extent.area() > most_cells;
        let mut second = None;
        if !is_sampled {
            second = Some(resources.start(against, &shown.snapshot(Rect::EVERYTHING)?)?);
        }
        Ok(Self { comparison: Comparison { against, is_sampled, ..Comparison::default() }, second })
    }

    pub fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    /// Makes changes in the second engine, and compares the two.
    pub fn edit(&mut self, shown: &mut dyn Engine, changes: &[Change]) -> Result<()> {
        let Some(second) = &mut self.second else { return Ok(()) };
        for change in changes {
            second.edit(change)?;
        }
        self.comparison.differing = differences(shown, &mut **second)?.differing;
        Ok(())
    }

    /// Moves both engines some way towards `generation`, and compares them. A sample is taken around `focus`.
    pub fn advance(
        &mut self,
        shown: &mut dyn Engine,
        generation: &BigUint,
        focus: Point,
        keep_going: KeepGoing,
    ) -> Result<()> {
        if self.has_outgrown_the_reference() {
            self.second = None;
            self.comparison.is_sampled = true;
        }
        let before = shown.generation().clone();
        let generations_to = |later: &BigUint| u64::try_from(later - &before).unwrap_or(u64::MAX);
        self.comparison.differing = match &mut self.second {
            Some(second) => {
                // The slower engine, as a rule, sets the pace. Even if it fails, the two must stay in step.
                let stepped = second.advance_to(generation, keep_going);
                shown.advance_to(second.generation(), &mut || true)?;
                stepped?;
                differences(shown, &mut **second)?.differing
            }
            None => {
                let window = window_around(focus);
                let followed = generations_to(generation).min(window_generations(shown.rule()));
                check_windows(shown, &[window], followed)?.differing
            }
        };
        self.comparison.generations = self.comparison.generations.saturating_add(generations_to(shown.generation()));
        Ok(())
    }

    fn has_outgrown_the_reference(&self) -> bool {
        let Some(second) = &self.second else { return false };
        let most_cells = 2 * MOST_REFERENCE_CELLS / reference_cost(second.rule());
        second.kind() == EngineKind::Reference && u128::from(second.memory()) > most_cells
    }
}
