//! The pointer in the view: painting, selecting, stamping, panning and zooming.

use egui::{Context, CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, TextureHandle, Ui};

use super::selection::Operation;
use super::{Explorer, thumbnail};
use crate::engine::unfolded;
use crate::render::{Follow, Pixel};
use crate::session::Command;
use crate::session::editing::{locked_to_eighths, stroke, turning, within_slice};
use crate::universe::{Axis, Blend, Orientation, Pattern, Point, Rect, Universe};

/// Further out than this, a brush would paint cells that cannot be seen.
const LEAST_PAINTING_ZOOM: f64 = 1.0 / 128.0;
/// The logarithm of the zoom for one notch of a wheel.
const NOTCH: f64 = std::f64::consts::LN_2 / 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Draw,
    Erase,
    Line,
    Select,
    Pan,
}

/// What a held button is doing.
#[derive(Debug, Clone, Copy)]
pub enum Drag {
    Paint { last: Point, live: bool },
    Line { from: Point, to: Point, live: bool },
    Select { from: Point, has_moved: bool },
    Move { from: Point, to: Point },
    Pan { last: Pixel },
}

/// A pattern that follows the cursor until it is put down.
pub struct Stamp {
    /// About the cell under the cursor.
    cells: Pattern,
    /// Those of Immigration's second colour.
    tinted: Pattern,
    pub frame: Rect,
    pub ghost: (TextureHandle, Rect),
    /// The second colour, to go over that.
    pub tinted_ghost: Option<TextureHandle>,
    once: bool,
}

impl Stamp {
    pub fn new(context: &Context, colours: [Pattern; 2], frame: Rect, once: bool) -> Self {
        let ([cells, tinted], frame) =
            (colours.map(|cells| cells.moved(-frame.centre())), frame.moved(-frame.centre()));
        let picture = |cells: &Pattern| {
            let (image, covered) =
                thumbnail::of(&Universe { cells: cells.clone(), ..Universe::default() }, frame, 1024);
            (thumbnail::upload(context, image), covered)
        };
        let (ghost, tinted_ghost) = (picture(&cells), (!tinted.is_empty()).then(|| picture(&tinted).0));
        Self { cells, tinted, frame, ghost, tinted_ghost, once }
    }

    /// A pattern with no colours of its own takes the brush's.
    pub fn is_all_tinted(&self, explorer: &Explorer) -> bool {
        explorer.is_tinting() && self.tinted.is_empty()
    }

    pub fn turned(self, context: &Context, orientation: Orientation) -> Self {
        let isometry = turning(self.frame, orientation);
        Self::new(
            context,
            [self.cells, self.tinted].map(|cells| cells.transformed(isometry)),
            isometry.rect(self.frame),
            self.once,
        )
    }
}

impl Explorer {
    pub(super) fn to_screen(&self, [x, y]: Pixel) -> Pos2 {
        Pos2::new(x as f32 + self.corner[0], y as f32 + self.corner[1]) / self.context.pixels_per_point()
    }

    fn to_pixel(&self, position: Pos2) -> Pixel {
        let position = position * self.context.pixels_per_point();
        [position.x - self.corner[0], position.y - self.corner[1]].map(f64::from)
    }

    /// Whether a position is in the view, and not under a panel or a dialog.
    fn is_in_view(&self, view: egui::Rect, position: Pos2) -> bool {
        view.shrink(3.0).contains(position)
            && self.context.layer_id_at(position).is_none_or(|layer| layer.order == egui::Order::Background)
    }

    pub(super) fn pan(&mut self, by: Pixel) {
        self.camera.drag(by);
        self.follow = Follow::Nothing;
    }

    /// Takes this frame's events one by one, so that a fast stroke keeps every bend and a key acts after it.
    pub(super) fn operate_canvas(&mut self, ui: &mut Ui, view: egui::Rect, events: Vec<Event>, is_covered: bool) {
        let pixels = view * ui.pixels_per_point();
        self.corner = [pixels.min.x.floor(), pixels.min.y.floor()];
        self.camera.size = [pixels.max.x.ceil() - self.corner[0], pixels.max.y.ceil() - self.corner[1]]
            .map(|side| f64::from(side).max(1.0));
        self.frame_subject();
        let (hover, pinch) = ui.input(|input| (input.pointer.latest_pos(), input.multi_touch()));
        let hover = hover
            .filter(|&position| self.is_in_view(view, position) && !is_covered)
            .map(|position| self.to_pixel(position));
        for event in events {
            match (event, hover) {
                (Event::PointerButton { pos, button, pressed: true, .. }, _)
                    if self.is_in_view(view, pos) && !is_covered =>
                {
                    self.press(self.to_pixel(pos), button)
                }
                (Event::PointerButton { pressed: false, .. } | Event::WindowFocused(false), _) => self.release(),
                (Event::PointerMoved(position), _) => self.drag_to(self.to_pixel(position)),
                (Event::Zoom(factor), Some(pixel)) => self.zoom_now(pixel, factor.into()),
                // A trackpad scrolls by points, and a wheel by lines.
                (Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. }, Some(pixel)) => {
                    match modifiers.command {
                        true => self.zoom_now(pixel, f64::from(delta.y / 150.0).exp()),
                        false => self.pan([delta.x, delta.y].map(|n| f64::from(n * ui.pixels_per_point()))),
                    }
                }
                (Event::MouseWheel { delta, .. }, Some(pixel)) => {
                    self.zooming = (self.zooming.0 + NOTCH * f64::from(delta.y), pixel)
                }
                (event, _) => self.take_key(event),
            }
        }
        if let Some(pinch) = pinch {
            self.zoom_now(self.to_pixel(pinch.center_pos), pinch.zoom_delta.into());
        }
        if self.zooming.0 != 0.0 {
            let eased = 1.0 - f64::from(-20.0 * ui.input(|input| input.stable_dt.min(0.1))).exp();
            let part = if self.zooming.0.abs() < 0.01 { self.zooming.0 } else { self.zooming.0 * eased };
            self.zooming.0 -= part;
            self.zoom_now(self.zooming.1, part.exp());
            ui.ctx().request_repaint();
        }

        self.cursor = hover.map(|pixel| self.camera.cell_at(pixel));
        if let Some(cell) = self.cursor {
            ui.ctx().set_cursor_icon(match (self.drag, self.tool) {
                (Some(Drag::Pan { .. }), _) => CursorIcon::Grabbing,
                _ if self.stamp.is_some() => CursorIcon::Default,
                (_, Tool::Pan) => CursorIcon::Grab,
                (None | Some(Drag::Move { .. }), Tool::Select)
                    if self.selection.is_some_and(|rect| rect.contains(cell)) =>
                {
                    CursorIcon::Move
                }
                _ => CursorIcon::Crosshair,
            });
        }
    }

    fn zoom_now(&mut self, pixel: Pixel, factor: f64) {
        if self.follow == Follow::Everything {
            self.follow = Follow::Nothing;
        }
        let pixel = if self.follow == Follow::Nothing { pixel } else { self.camera.size.map(|side| side / 2.0) };
        self.camera.zoom_about(pixel, factor, self.status.shape.topology.board());
    }

    fn press(&mut self, pixel: Pixel, button: PointerButton) {
        let (cell, is_primary) = (self.camera.cell_at(pixel), button == PointerButton::Primary);
        let live = is_primary != (self.tool == Tool::Erase);
        self.release();
        self.drag = match self.tool {
            _ if button == PointerButton::Middle => Some(Drag::Pan { last: pixel }),
            _ if self.stamp.is_some() => return self.put_down(cell, is_primary),
            Tool::Select if is_primary && self.selection.is_some_and(|rect| rect.contains(cell)) => {
                Some(Drag::Move { from: cell, to: cell })
            }
            Tool::Select if is_primary => {
                self.whole_selection = None;
                Some(Drag::Select { from: cell, has_moved: false })
            }
            Tool::Select | Tool::Pan => Some(Drag::Pan { last: pixel }),
            _ if self.camera.zoom < LEAST_PAINTING_ZOOM => return self.say("Zoom in to paint"),
            Tool::Line => Some(Drag::Line { from: cell, to: cell, live }),
            Tool::Draw | Tool::Erase => {
                self.send(Command::Gesture(true));
                self.paint(cell, cell, live);
                Some(Drag::Paint { last: cell, live })
            }
        };
    }

    fn drag_to(&mut self, pixel: Pixel) {
        let (Some(drag), cell) = (self.drag, self.camera.cell_at(pixel)) else { return };
        self.drag = Some(match drag {
            Drag::Paint { last, live } => {
                if last != cell {
                    self.paint(last, cell, live);
                }
                Drag::Paint { last: cell, live }
            }
            Drag::Line { from, live, .. } => Drag::Line { from, to: locked_to_eighths(from, cell), live },
            Drag::Move { from, .. } => Drag::Move { from, to: cell },
            Drag::Select { from, has_moved } => {
                // No cell of a bounded grid may be selected twice.
                let (size, mut to) = (self.status.shape.topology.size, cell);
                for axis in Axis::BOTH
                    .into_iter()
                    .filter(|&axis| size[axis] > 0 && !self.status.shape.topology.has_dead_edges())
                {
                    to[axis] = to[axis].clamp(from[axis] - size[axis] + 1, from[axis] + size[axis] - 1);
                }
                self.selection = Rect::spanning(from, to).intersection(self.slice_rect().unwrap_or(Rect::ALLOWED));
                Drag::Select { from, has_moved: has_moved || cell != from }
            }
            Drag::Pan { last } => {
                self.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                Drag::Pan { last: pixel }
            }
        });
    }

    fn release(&mut self) {
        match self.drag.take() {
            Some(Drag::Paint { .. }) => self.send(Command::Gesture(false)),
            Some(Drag::Line { from, to, live }) => self.paint(from, to, live),
            Some(Drag::Move { from, to }) if from != to => self.operate(Operation::Move(to - from)),
            Some(Drag::Select { has_moved: false, .. }) => self.selection = None,
            _ => {}
        }
    }

    pub(super) fn is_tinting(&self) -> bool {
        self.paints_second && self.status.shape.rule.has_colours()
    }

    fn paint(&mut self, from: Point, to: Point, live: bool) {
        let cells = stroke(from, to, self.brush);
        self.wet_paint.push((cells.clone(), live));
        let tint = (live && self.is_tinting()).then(|| (cells.clone(), Blend::Tint));
        let changes = [(cells, if live { Blend::Or } else { Blend::AndNot })].into_iter().chain(tint).collect();
        match within_slice(self.slice_rect(), changes) {
            Ok(changes) => self.send(Command::Edit(changes)),
            Err(error) => self.complain(&error),
        }
    }

    fn put_down(&mut self, cell: Point, is_wanted: bool) {
        let Some(stamp) = self.stamp.take().filter(|_| is_wanted) else { return };
        let (cells, frame, mode) = (stamp.cells.moved(cell), stamp.frame.moved(cell), self.paste_mode);
        let slice = self.slice_rect();
        let frame = slice.and_then(|slice| slice.intersection(frame)).unwrap_or(frame);
        let tinted = if stamp.is_all_tinted(self) { cells.clone() } else { stamp.tinted.moved(cell) };
        // A rule that comes with the pattern is undone with it.
        self.send(Command::Gesture(true));
        self.take_its_rule();
        self.send(Command::EditWith(Box::new(move |engine| {
            let mut changes = mode.changes(cells, || unfolded(engine, frame))?;
            if !tinted.is_empty() && engine.snapshot(Rect::default())?.rule.has_colours() {
                changes.push((tinted, Blend::Tint));
            }
            within_slice(slice, changes)
        })));
        self.send(Command::Gesture(false));
        self.stamp = Some(stamp).filter(|stamp| !stamp.once);
    }
}
