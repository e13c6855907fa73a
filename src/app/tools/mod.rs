//! What the pointer does in the view: painting, selecting, stamping and panning. The tools make [`Edit`]s, and leave
//! it to the session to say what those do to the cells.

mod hand;
mod ink;
mod selection;

use egui::{CursorIcon, PointerButton};

use self::hand::Hand;
use self::ink::Ink;
use self::selection::Selection;
use super::action::{Action, SelectionAction, StateChoice, Tool, ToolAction};
use super::services::Services;
use super::view::View;
use crate::render::Pixel;
use crate::rule::State;
use crate::session::edit::shapes::{locked_to_eighths, parity_step, stroke};
use crate::session::{Edit, PasteMode, Status};
use crate::universe::{Cells, Orientation, Pattern, Point, Rect};

/// Further out than this, a brush would paint cells that cannot be seen.
const LEAST_PAINTING_ZOOM: f64 = 1.0 / 128.0;
const MOST_WET_STROKES: usize = 64;

/// What a held button is doing.
#[derive(Debug, Clone, Copy)]
pub enum Drag {
    Paint { last: Point, state: State },
    Line { from: Point, to: Point, state: State },
    Select { from: Point, has_moved: bool },
    Move { from: Point, to: Point },
    Pan { last: Pixel },
}

/// Painted cells that the picture does not show yet.
pub struct WetStroke {
    pub cells: Pattern,
    pub state: State,
}

pub struct Tools {
    tool: Tool,
    brush: i64,
    paste_mode: PasteMode,
    drag: Option<Drag>,
    wet_strokes: Vec<WetStroke>,
    pub ink: Ink,
    pub hand: Hand,
    pub selection: Selection,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Draw,
            brush: 1,
            paste_mode: PasteMode::default(),
            drag: None,
            wet_strokes: Vec::new(),
            ink: Ink::default(),
            hand: Hand::default(),
            selection: Selection::default(),
        }
    }
}

/// The same edit, kept within the slice that is shown if there is one.
fn within_view(edit: Edit, view: &View) -> Edit {
    match view.slice() {
        Some(z) => Edit::InSlice { z, edit: Box::new(edit) },
        None => edit,
    }
}

/// Asks for a cell's state, to paint with.
fn sample(cell: Point, services: &mut Services) {
    let cells = services.document.read(Rect::square(cell, 1));
    services.later(move || {
        let state = cells.wait()?.state_at(cell);
        Ok(ToolAction::ChooseState(StateChoice::Exactly(state)).into())
    });
}

impl Tools {
    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub fn brush(&self) -> i64 {
        self.brush
    }

    pub fn paste_mode(&self) -> PasteMode {
        self.paste_mode
    }

    pub fn drag(&self) -> Option<Drag> {
        self.drag
    }

    pub fn wet_strokes(&self) -> &[WetStroke] {
        &self.wet_strokes
    }

    pub fn cursor_icon(&self, cell: Point) -> CursorIcon {
        match (self.drag, self.tool) {
            (Some(Drag::Pan { .. }), _) => CursorIcon::Grabbing,
            _ if self.hand.stamp().is_some() => CursorIcon::Default,
            (_, Tool::Pan) => CursorIcon::Grab,
            (None | Some(Drag::Move { .. }), Tool::Select) if self.selection.contains(cell) => CursorIcon::Move,
            _ => CursorIcon::Crosshair,
        }
    }

    pub fn choose(&mut self, tool: Tool) {
        self.tool = tool;
        self.hand.let_go();
    }

    /// Keeps in step with the universe that is shown, which `is_current` if it takes in every edit.
    pub fn catch_up(&mut self, view: &View, status: &Status, is_current: bool) {
        if is_current {
            self.wet_strokes.clear();
        }
        self.ink.keep_to(&status.shape.rule);
        if self.tool == Tool::Eyedropper && !status.shape.rule.has_many_states() {
            self.tool = Tool::Draw;
        }
        if let (Some(slice), Some(torus_3d)) = (view.slice_rect(), status.shape.topology.torus_3d()) {
            self.selection.carry_to(slice, torus_3d);
        }
    }

    pub fn perform(&mut self, action: ToolAction, view: &mut View, services: &mut Services) {
        match action {
            ToolAction::Press(pixel, button) => {
                self.release(view, services);
                self.press(pixel, button, view, services);
            }
            ToolAction::Sample(pixel) => sample(view.camera().cell_at(pixel), services),
            ToolAction::MoveTo(pixel) => self.drag_to(pixel, view, services),
            ToolAction::Release => self.release(view, services),
            ToolAction::SetBrush(brush) => self.brush = brush,
            ToolAction::ChooseState(choice) if services.status().shape.rule.has_many_states() => {
                self.ink.choose(choice);
                // Whoever chooses a state means to paint with it.
                if matches!(self.tool, Tool::Erase | Tool::Eyedropper) {
                    self.tool = Tool::Draw;
                }
            }
            // With two states there is no picker to show a choice, so the brush always paints live cells.
            ToolAction::ChooseState(_) => {}
            ToolAction::SetPasteMode(mode) => self.paste_mode = mode,
            ToolAction::Select(rect) => self.selection.set(rect),
            ToolAction::Hold(picked_up) => {
                self.hand.hold(*picked_up, services.document.status(), &mut services.notices)
            }
        }
    }

    /// Makes an edit, and takes the selection along.
    pub fn edit(&mut self, edit: Edit, view: &View, services: &mut Services) {
        self.selection.follow(&edit, &services.status().shape.topology, view.slice_rect());
        services.document.edit(within_view(edit, view));
    }

    pub fn work_on_selection(&mut self, action: SelectionAction, view: &View, services: &mut Services) {
        let (Some(rect), Some(clipping)) = (self.selection.rect(), self.selection.clipping()) else { return };
        match action {
            SelectionAction::ClearInside => self.edit(Edit::Clear(rect), view, services),
            SelectionAction::ClearOutside => self.edit(Edit::ClearOutside(rect), view, services),
            SelectionAction::Fill => self.edit(Edit::Fill { rect, state: self.ink.state() }, view, services),
            SelectionAction::Invert => {
                self.edit(Edit::Invert { rect, state: self.ink.visible_state() }, view, services)
            }
            SelectionAction::Cut => {
                let text = services.document.cut(rect);
                services.later(|| text.wait().map(Action::Copy));
            }
            SelectionAction::Copy => {
                let text = services.document.copy(clipping);
                services.later(|| text.wait().map(Action::Copy));
            }
            SelectionAction::Shrink => {
                let cells = services.document.read(rect);
                services.later(move || Ok(ToolAction::Select(cells.wait()?.bounds().unwrap_or(rect)).into()));
            }
        }
    }

    /// Turns the stamp, or else the selection.
    pub fn turn(&mut self, orientation: Orientation, view: &View, services: &mut Services) {
        if self.hand.stamp().is_some() {
            self.hand.turn(orientation, &services.destination());
        } else if let Some(rect) = self.selection.rect() {
            self.edit(Edit::Turn { rect, orientation }, view, services);
        }
    }

    /// Calls off a drag, and drops the stamp or else the selection. Says whether there was either of those.
    pub fn escape(&mut self, services: &mut Services) -> bool {
        if self.drag.take().is_some() {
            services.document.end_gesture();
        }
        if self.hand.stamp().is_some() {
            self.hand.let_go();
            return true;
        }
        let had_selection = self.selection.rect().is_some();
        self.selection.clear();
        had_selection
    }

    fn press(&mut self, pixel: Pixel, button: PointerButton, view: &View, services: &mut Services) {
        let cell = view.camera().cell_at(pixel);
        let is_primary = button == PointerButton::Primary;
        // The other button does the opposite.
        let erases = is_primary == (self.tool == Tool::Erase);
        let state = if erases { 0 } else { self.ink.state() };
        match self.tool {
            _ if button == PointerButton::Middle => self.drag = Some(Drag::Pan { last: pixel }),
            _ if self.hand.stamp().is_some() && is_primary => self.put_down(cell, view, services),
            _ if self.hand.stamp().is_some() => self.hand.let_go(),
            Tool::Select if is_primary && self.selection.contains(cell) => {
                self.drag = Some(Drag::Move { from: cell, to: cell })
            }
            Tool::Select if is_primary => self.drag = Some(Drag::Select { from: cell, has_moved: false }),
            Tool::Eyedropper if is_primary => sample(cell, services),
            Tool::Select | Tool::Pan | Tool::Eyedropper => self.drag = Some(Drag::Pan { last: pixel }),
            _ if view.camera().zoom < LEAST_PAINTING_ZOOM => services.notices.say("Zoom in to paint"),
            Tool::Line => self.drag = Some(Drag::Line { from: cell, to: cell, state }),
            Tool::Draw | Tool::Erase => {
                services.document.begin_gesture();
                self.paint(cell, cell, state, view, services);
                self.drag = Some(Drag::Paint { last: cell, state });
            }
        }
    }

    fn drag_to(&mut self, pixel: Pixel, view: &mut View, services: &mut Services) {
        let Some(drag) = self.drag else { return };
        let cell = view.camera().cell_at(pixel);
        self.drag = Some(match drag {
            Drag::Paint { last, state } => {
                if last != cell {
                    self.paint(last, cell, state, view, services);
                }
                Drag::Paint { last: cell, state }
            }
            Drag::Line { from, state, .. } => Drag::Line { from, to: locked_to_eighths(from, cell), state },
            Drag::Move { from, .. } => {
                Drag::Move { from, to: cell + parity_step(&services.status().shape.rule, cell - from) }
            }
            Drag::Select { from, has_moved } => {
                self.selection.span(from, cell, &services.status().shape.topology, view.slice_rect());
                Drag::Select { from, has_moved: has_moved || cell != from }
            }
            Drag::Pan { last: [last_x, last_y] } => {
                let [x, y] = pixel;
                view.pan([x - last_x, y - last_y]);
                Drag::Pan { last: pixel }
            }
        });
    }

    fn release(&mut self, view: &View, services: &mut Services) {
        match self.drag.take() {
            Some(Drag::Paint { .. }) => services.document.end_gesture(),
            Some(Drag::Line { from, to, state }) => self.paint(from, to, state, view, services),
            Some(Drag::Move { from, to }) if from != to => {
                if let Some(rect) = self.selection.rect() {
                    self.edit(Edit::Move { rect, by: to - from }, view, services);
                }
            }
            Some(Drag::Select { has_moved: false, .. }) => self.selection.clear(),
            _ => {}
        }
    }

    fn paint(&mut self, from: Point, to: Point, state: State, view: &View, services: &mut Services) {
        if self.wet_strokes.len() == MOST_WET_STROKES {
            self.wet_strokes.remove(0);
        }
        self.wet_strokes.push(WetStroke { cells: stroke(from, to, self.brush), state });
        self.edit(Edit::Paint { from, to, brush: self.brush, state }, view, services);
    }

    /// Under a rule with two sides, a stamp whose cells are all in state 1 is put down in the brush's state.
    pub fn side_for_stamp(&self, status: &Status) -> Option<State> {
        let is_plain = self.hand.stamp()?.cells.planes().len() <= 1;
        let keeps_the_rule = self.hand.rule_to_take().is_none();
        (is_plain && keeps_the_rule && status.shape.rule.has_two_sides()).then(|| self.ink.visible_state())
    }

    fn put_down(&mut self, cell: Point, view: &View, services: &mut Services) {
        let Some(stamp) = self.hand.stamp() else { return };
        let cell = stamp.place_near(cell, services.status().shape.topology.anchor());
        let mut cells = stamp.cells.moved(cell);
        let mut rule = stamp.rule.clone();
        if let Some(side) = self.side_for_stamp(services.status()) {
            cells = Cells::in_state(&cells.occupied(), side);
            rule = services.status().shape.rule.clone();
        }
        let paste = Edit::Paste { cells, rule, frame: stamp.frame.moved(cell), mode: self.paste_mode };
        self.hand.put_down(within_view(paste, view), services);
    }
}
