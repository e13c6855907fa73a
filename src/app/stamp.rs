//! A pattern from the clipboard or the library, which follows the cursor until it is put down.

use egui::{Context, TextureHandle};

use super::thumbnail;
use crate::Result;
use crate::format::{Draft, Loss};
use crate::rule::Rule;
use crate::session::edit::shapes::turning;
use crate::universe::{Orientation, Pattern, Rect, Topology, Universe};

/// The longer side of a stamp's picture, in pixels, at most.
const GHOST_SIDE: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It is put down once. Text with no rule may be meant for any.
    Clipboard,
    /// It is stamped many times. A file with no rule is Life, as when it is opened.
    Library,
}

/// Its cells and rectangles lie about the cell under the cursor.
pub struct Stamp {
    pub cells: Pattern,
    pub tinted: Pattern,
    pub frame: Rect,
    pub origin: Origin,
    /// Its picture, and the cells that the picture covers.
    pub ghost: TextureHandle,
    pub ghost_rect: Rect,
}

impl Stamp {
    fn new(context: &Context, cells: &Pattern, tinted: &Pattern, frame: Rect, origin: Origin) -> Self {
        let to_cursor = -frame.centre();
        let cells = cells.moved(to_cursor);
        let frame = frame.moved(to_cursor);
        let universe = Universe { cells: cells.clone(), ..Universe::default() };
        let picture = thumbnail::of(&universe, frame, GHOST_SIDE);
        let ghost = thumbnail::upload(context, picture.image);
        Self { cells, tinted: tinted.moved(to_cursor), frame, origin, ghost, ghost_rect: picture.covered }
    }

    pub fn turned(&self, context: &Context, orientation: Orientation) -> Self {
        let isometry = turning(self.frame, orientation);
        let cells = self.cells.transformed(isometry);
        Self::new(context, &cells, &self.tinted.transformed(isometry), isometry.rect(self.frame), self.origin)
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
    Unknown(crate::Error),
}

impl PickedUp {
    /// `in_use` is the rule of the universe that it is picked up for.
    pub fn new(draft: Draft, origin: Origin, in_use: Rule, context: &Context) -> Result<Self> {
        let rule = if origin == Origin::Library || draft.states_rule() {
            draft.rule().map_or_else(StatedRule::Unknown, StatedRule::Known)
        } else {
            StatedRule::None
        };
        let grid = draft.grid().ok().filter(|grid| !grid.is_plane());
        let read_as = match rule {
            StatedRule::Known(own) if own.has_colours() => own,
            _ => in_use.flat(),
        };
        let file = draft.place_replacing(Some(read_as), Some(Topology::PLANE))?;
        let tinted = file.universe.tinted();
        let mut losses = file.losses;
        let cells = if file.universe.background.is_some() {
            losses.push(Loss::Background);
            file.universe.true_cells(file.frame)
        } else {
            file.universe.cells
        };
        Ok(Self { stamp: Stamp::new(context, &cells, &tinted, file.frame, origin), rule, grid, losses })
    }
}
