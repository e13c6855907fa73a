//! Compare mode: a second engine, kept in step with the one that is shown.

use num_bigint::BigUint;

use super::{Changes, Comparison};
use crate::Result;
use crate::engine::compare::{WINDOW_GENERATIONS, WINDOW_SIDE, check_windows, differences};
use crate::engine::{Engine, EngineKind, KeepGoing, Resources};
use crate::universe::{Point, Rect};

/// Past this many cells the reference cannot keep up with a window, so it follows a sample.
const MOST_REFERENCE_CELLS: u128 = 1 << 21;

pub struct Checker {
    pub state: Comparison,
    /// `None` while sampling.
    second: Option<Box<dyn Engine>>,
}

impl Checker {
    pub fn new(against: EngineKind, shown: &mut dyn Engine, resources: &Resources) -> Result<Self> {
        let topology = shown.snapshot(Rect::default())?.topology;
        let area =
            if topology.is_finite() { topology.board() } else { shown.census()?.bounds().unwrap_or_default() }.area();
        let is_sampled = against == EngineKind::Reference && area > MOST_REFERENCE_CELLS;
        let second =
            if is_sampled { None } else { Some(resources.start(against, &shown.snapshot(Rect::EVERYTHING)?)?) };
        Ok(Self { state: Comparison { against, is_sampled, ..Comparison::default() }, second })
    }

    /// Compares the engines as they stand.
    pub fn check(&mut self, shown: &mut dyn Engine) -> Result<()> {
        if let Some(second) = &mut self.second {
            self.state.differing = differences(shown, &mut **second)?.differing;
        }
        Ok(())
    }

    pub fn edit(&mut self, shown: &mut dyn Engine, changes: &Changes) -> Result<()> {
        if let Some(second) = &mut self.second {
            changes.iter().try_for_each(|(cells, blend)| second.edit(cells, *blend))?;
        }
        self.check(shown)
    }

    /// Moves both engines some way towards `generation`, and compares them. A sample is taken around `focus`.
    pub fn advance(
        &mut self,
        shown: &mut dyn Engine,
        generation: &BigUint,
        focus: Point,
        keep_going: KeepGoing,
    ) -> Result<()> {
        let before = shown.generation().clone();
        if self.second.as_ref().is_some_and(|second| {
            second.kind() == EngineKind::Reference && u128::from(second.memory()) > 2 * MOST_REFERENCE_CELLS
        }) {
            (self.second, self.state.is_sampled) = (None, true);
        }
        match &mut self.second {
            Some(second) => {
                // The slower engine, as a rule, sets the pace.
                let stepped = second.advance_to(generation, keep_going);
                shown.advance_to(second.generation(), &mut || true)?;
                stepped?;
                self.check(shown)?;
            }
            None => {
                let generations = u64::try_from(generation - &before).unwrap_or(u64::MAX).min(WINDOW_GENERATIONS);
                self.state.differing =
                    check_windows(shown, &[Rect::square(focus, 0).grown(WINDOW_SIDE / 2)], generations)?.differing;
            }
        }
        self.state.generations =
            self.state.generations.saturating_add(u64::try_from(shown.generation() - before).unwrap_or(u64::MAX));
        Ok(())
    }
}
