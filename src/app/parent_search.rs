//! Running the selection backward, on another thread.

use std::time::{Duration, Instant};

use super::jobs::{Control, Job, Jobs};
use crate::analysis::ancestry::{Ancestry, Answer, Demand, Question};
use crate::error::{Result, bad_input};
use crate::session::{self, Edit, PasteMode, Snapshot};
use crate::universe::{Blend, Pattern, Rect, Universe};

#[derive(Clone, Copy)]
pub struct ParentQuery {
    pub rect: Rect,
    pub generations: u16,
    pub demand: Demand,
    pub time_limit: Duration,
}

pub struct Verdict {
    /// The answer in words.
    pub statement: String,
    pub ancestor: Option<Universe>,
}

impl ParentQuery {
    pub fn start(self, snapshot: session::Answer<Snapshot>, jobs: &Jobs) -> Job<Result<Verdict>> {
        jobs.spawn(move |control| self.search(snapshot.wait()?.universe, control))
    }

    fn search(self, universe: Universe, control: &Control) -> Result<Verdict> {
        let began = Instant::now();
        let keep_going = &mut || !control.is_cancelled() && began.elapsed() < self.time_limit;
        // Marks and colours have no past to find, so it is the live cells that are run backward.
        let universe = universe
            .live_part()?
            .ok_or_else(|| bad_input!("a parent can only be found where all cells live and die by a two-state rule"))?;
        let question = Question { universe, rect: self.rect, generations: self.generations, demand: self.demand };
        let answer = Ancestry::new(question.universe.rule.clone())?.answer(&question, keep_going)?;
        let mut statement = question.describe(&answer);
        let Answer::Found(ancestor) = answer else { return Ok(Verdict { statement, ancestor: None }) };
        if self.has_neighbours(&ancestor, &question.universe)? {
            statement +=
                " That is when it is alone: here, live cells outside the selection are near enough to upset it.";
        }
        Ok(Verdict { statement, ancestor: Some(*ancestor) })
    }

    /// Whether cells outside the rectangle could meet the ancestor in the time that it takes.
    fn has_neighbours(&self, ancestor: &Universe, universe: &Universe) -> Result<bool> {
        let reach = 2 * i64::from(self.generations);
        let around = ancestor.cells.bounds().unwrap_or(self.rect).union(self.rect).grown(reach);
        let near = universe.topology.wrap(&universe.unfolded_region(around)?.occupied());
        let selected = universe.topology.wrap(&Pattern::filled(self.rect));
        Ok(!near.blend(&selected, Blend::AndNot).is_empty())
    }

    /// The edit that puts the ancestor in the rectangle's place. There is none under a rule that alternates, where
    /// the ancestor only works in a generation of its own parity.
    pub fn replacement(&self, ancestor: &Universe) -> Option<Edit> {
        if ancestor.rule.alternates() && self.generations % 2 == 1 {
            return None;
        }
        let frame = match self.demand {
            Demand::RectangleAlone => self.rect.grown(self.generations.into()),
            Demand::EmptySpace { .. } => self.rect,
        };
        Some(Edit::Paste { cells: ancestor.cells.clone(), rule: ancestor.rule.clone(), frame, mode: PasteMode::Copy })
    }
}
