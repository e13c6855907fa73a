//! A pattern from the clipboard or the library, which follows the cursor until it is put down.

use egui::Context;

use super::thumbnail::Thumbnail;
use crate::format::{Draft, Loss};
use crate::render::Theme;
use crate::rule::Rule;
use crate::session::edit::shapes::{parity_step, turning};
use crate::universe::{Cells, Orientation, Point, Rect, Topology, Universe};
use crate::{Error, Result};

/// The longer side of a stamp's picture, in pixels, at most.
const GHOST_SIDE: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It is put down once. Text with no rule may be meant for any.
    Clipboard,
    /// It is stamped many times. A file with no rule is Life, as when it is opened.
    Library,
}

/// What a pattern is picked up for.
pub struct Destination {
    /// The universe's rule.
    pub rule: Rule,
    pub theme: Theme,
    pub context: Context,
}

/// Its cells and its frame lie about the cell under the cursor.
pub struct Stamp {
    pub cells: Cells,
    /// The rule that their states belong to.
    pub rule: Rule,
    pub frame: Rect,
    pub origin: Origin,
    pub ghost: Thumbnail,
}

impl Stamp {
    fn new(cells: &Cells, rule: Rule, frame: Rect, origin: Origin, destination: &Destination) -> Self {
        let to_cursor = parity_step(&rule, frame.centre()) - frame.centre();
        let cells = cells.moved(to_cursor);
        let frame = frame.moved(to_cursor);
        // Cells that are all in state 1 are drawn as two-state ones are, to be tinted.
        let drawn_as = if cells.planes().len() > 1 { rule.clone() } else { Rule::life() };
        let universe = Universe::plane(drawn_as, cells.clone());
        let ghost = Thumbnail::new(&destination.context, &universe, frame, GHOST_SIDE, destination.theme);
        Self { cells, rule, frame, origin, ghost }
    }

    /// The cell that it lies about, when the cursor is on `cell` of a grid with this `anchor`.
    pub fn place_near(&self, cell: Point, anchor: Point) -> Point {
        cell + parity_step(&self.rule, cell - anchor)
    }

    pub fn turned(&self, orientation: Orientation, destination: &Destination) -> Self {
        let isometry = turning(self.frame, orientation);
        let cells = self.cells.transformed(isometry);
        Self::new(&cells, self.rule.clone(), isometry.rect(self.frame), self.origin, destination)
    }
}

/// A stamp, with what its text said besides its cells.
pub struct PickedUp {
    pub stamp: Stamp,
    pub rule: StatedRule,
    /// The bounded grid that it was made for.
    pub grid: Option<Topology>,
    pub losses: Vec<Loss>,
}

pub enum StatedRule {
    None,
    Known(Rule),
    /// It has one that cannot be run, for this reason.
    Unknown(Error),
}

impl PickedUp {
    pub fn new(draft: Draft, origin: Origin, destination: &Destination) -> Result<Self> {
        let rule = if origin == Origin::Library || draft.states_rule() {
            draft.rule().map_or_else(StatedRule::Unknown, StatedRule::Known)
        } else {
            StatedRule::None
        };
        let grid = draft.grid().ok().filter(|grid| !grid.is_plane());
        // It keeps all its states until it is put down, in case its rule is taken too.
        let read_as = match &rule {
            StatedRule::Known(own) if own.has_many_states() || own.is_triangular() => own.clone(),
            _ => destination.rule.flat(),
        };
        let file = draft.place_replacing(Some(read_as.clone()), Some(Topology::PLANE))?;
        let mut losses = file.losses;
        let mut cells = file.universe.cells.clone();
        if file.universe.background().is_some() {
            losses.push(Loss::Background);
            cells = file.universe.true_cells(file.frame);
        }
        Ok(Self { stamp: Stamp::new(&cells, read_as, file.frame, origin, destination), rule, grid, losses })
    }
}
