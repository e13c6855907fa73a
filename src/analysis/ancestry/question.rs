//! What can be asked about a pattern's past, and what each answer means.

use crate::error::{Result, bad_input};
use crate::units::grouped;
use crate::universe::{Pattern, Point, Rect, Universe};

/// What an ancestor has to lead to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// The live and dead cells of the rectangle, whatever lies around it.
    RectangleAlone,
    /// The live cells and nothing else, from an ancestor that is within this many cells of them.
    EmptySpace { margin: u16 },
}

#[derive(Debug, Clone)]
pub struct Question {
    /// Only its cells within `rect` count.
    pub universe: Universe,
    pub rect: Rect,
    /// How far back the ancestor is.
    pub generations: u16,
    pub demand: Demand,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// It has been stepped forward by the reference engine, and does lead there.
    Found(Box<Universe>),
    None,
    Unknown,
}

impl Question {
    /// The live cells that are asked about. They may lie across the seams of a board.
    pub(super) fn target(&self) -> Result<Pattern> {
        let rule = &self.universe.rule;
        let cells = self.universe.unfolded_region(self.rect)?;
        if rule.has_many_states()
            && let Some(state) = cells.states().into_iter().find(|&state| !rule.follows_base(state))
        {
            let name = rule.state_info(state).name;
            return Err(bad_input!(
                "a parent can only be found for live cells and marks that change nothing, and this has state {state} ({name})"
            ));
        }
        // Of the states that are left, the odd ones are live.
        Ok(cells.plane(0).clone())
    }

    /// Where the cells that matter may lie, so many generations `back` from the `target`.
    pub(super) fn zone(&self, target: &Pattern, back: u16) -> Rect {
        match self.demand {
            // What can affect the rectangle.
            Demand::RectangleAlone => self.rect.grown(back.into()),
            // What the ancestor can affect.
            Demand::EmptySpace { margin } => {
                let bounds = target.bounds().unwrap_or(Rect::square(self.rect.centre(), 1));
                bounds.grown(i64::from(margin) + i64::from(self.generations - back))
            }
        }
    }

    /// Whether the generation so many `back` is an odd one.
    pub(super) fn is_odd(&self, back: u16) -> bool {
        self.universe.generation.bit(0) ^ (back % 2 == 1)
    }

    /// Exactly what an answer means.
    pub fn describe(&self, answer: &Answer) -> String {
        let ancestor = self.ancestor();
        match answer {
            Answer::Found(found) => {
                let result = match self.demand {
                    Demand::RectangleAlone => format!("{}, and perhaps more around it", self.this_rectangle()),
                    Demand::EmptySpace { .. } => "this pattern and nothing else".into(),
                };
                let cells = grouped(found.cells.population());
                format!("Found one {ancestor}, with {cells} cells. Stepping it gives {result}.")
            }
            Answer::None => format!("None: {}", self.what_none_proves()),
            Answer::Unknown => format!("Unknown: the search stopped before it found or ruled out any {ancestor}."),
        }
    }

    fn what_none_proves(&self) -> String {
        let ancestor = self.ancestor();
        let rectangle = self.this_rectangle();
        let grid = self.universe.topology;
        match self.demand {
            Demand::RectangleAlone if !grid.is_plane() => {
                format!("on the grid {grid}, nothing that has {rectangle} here has any {ancestor}.")
            }
            Demand::RectangleAlone => {
                let mut proved =
                    format!("no pattern that contains {rectangle}, dead cells included, has any {ancestor}.");
                if self.generations == 1 {
                    proved += " It is an orphan, so each such pattern is a Garden of Eden.";
                }
                proved
            }
            Demand::EmptySpace { margin } if self.covers_board(margin) => {
                format!("on the grid {grid}, it has no {ancestor}.")
            }
            Demand::EmptySpace { margin } => format!(
                "no {ancestor} that lies within a margin of {margin} around the pattern gives it and nothing else. \
                 A larger one is not ruled out."
            ),
        }
    }

    /// Whether a margin around the target takes in the whole of a finite board.
    fn covers_board(&self, margin: u16) -> bool {
        let grid = &self.universe.topology;
        let margin = i64::from(margin);
        let bounds = || self.target().ok()?.bounds();
        grid.is_finite()
            && (margin >= grid.size.reach()
                || bounds().is_some_and(|bounds| bounds.grown(margin).encloses(grid.board())))
    }

    fn ancestor(&self) -> String {
        match self.generations {
            1 => "father".into(),
            2 => "grandfather".into(),
            generations => format!("ancestor {generations} generations back"),
        }
    }

    fn this_rectangle(&self) -> String {
        let Point { x: width, y: height } = self.rect.size();
        format!("this {width} x {height} rectangle")
    }
}
