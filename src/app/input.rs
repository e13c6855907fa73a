//! Turning the keys and the pointer into actions.

use egui::{Context, Event, MouseWheelUnit, Pos2, Ui};

use super::action::MenuAction;
use super::action::{Action, Actions, SelectionAction, StateChoice, ToolAction, ViewAction, menu};
use super::view::View;
use crate::render::Pixel;

/// The zoom for one notch of a wheel.
const NOTCH: f64 = std::f64::consts::SQRT_2;
/// With Ctrl held, scrolling a trackpad this far zooms by a factor of e.
const POINTS_PER_ZOOM: f32 = 150.0;

/// One frame's events, in order, so that a fast stroke keeps every bend and a key acts after it.
pub struct Input {
    events: Vec<Event>,
    /// Whether a dialog or a menu has the pointer and the keys.
    is_covered: bool,
}

fn is_key(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::Paste(_))
}

impl Input {
    /// Call before any widget is drawn. If the keys are the universe's, they are kept from the widgets.
    pub fn take(context: &Context, has_dialog: bool) -> Self {
        let is_covered = has_dialog || egui::Popup::is_any_open(context);
        let mut events = context.input(|input| input.events.clone());
        if is_covered || context.text_edit_focused() {
            events.retain(|event| !is_key(event));
        } else {
            context.input_mut(|input| input.events.retain(|event| !is_key(event)));
            // Tab and the arrows belong to the universe too, not to moving between buttons.
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        Self { events, is_covered }
    }

    /// The pixel of the view at a position, unless that is outside `area` or under something.
    fn pixel_at(&self, position: Pos2, ui: &Ui, view: &View, area: egui::Rect) -> Option<Pixel> {
        let is_uncovered = ui.ctx().layer_id_at(position).is_none_or(|layer| layer.order == egui::Order::Background);
        let is_in_view = !self.is_covered && is_uncovered && area.shrink(3.0).contains(position);
        is_in_view.then(|| view.to_pixel(position))
    }

    /// Where the pointer is, if it is over the view.
    pub fn pointer(&self, ui: &Ui, view: &View, area: egui::Rect) -> Option<Pixel> {
        let position = ui.input(|input| input.pointer.latest_pos())?;
        self.pixel_at(position, ui, view, area)
    }

    pub fn actions(&self, ui: &Ui, view: &View, area: egui::Rect) -> Actions {
        let mut actions = Actions::default();
        let pointer = self.pointer(ui, view, area);
        for event in &self.events {
            match *event {
                Event::PointerButton { pos, button, pressed: true, modifiers } => {
                    if let Some(pixel) = self.pixel_at(pos, ui, view, area) {
                        actions.push(if modifiers.alt {
                            ToolAction::Sample(pixel)
                        } else {
                            ToolAction::Press(pixel, button)
                        });
                    }
                }
                Event::PointerButton { .. } | Event::WindowFocused(false) => actions.push(ToolAction::Release),
                Event::PointerMoved(position) => actions.push(ToolAction::MoveTo(view.to_pixel(position))),
                Event::Zoom(_) | Event::MouseWheel { .. } => {
                    if let Some(action) = pointer.and_then(|about| scrolling(event, about, ui.pixels_per_point())) {
                        actions.push(action);
                    }
                }
                Event::Copy => actions.push(MenuAction::OnSelection(SelectionAction::Copy)),
                Event::Cut => actions.push(MenuAction::OnSelection(SelectionAction::Cut)),
                Event::Paste(ref text) => actions.push(Action::Paste(text.clone())),
                Event::Text(ref text) if let &[digit @ b'0'..=b'9'] = text.as_bytes() => {
                    actions.push(ToolAction::ChooseState(StateChoice::Digit(digit - b'0')))
                }
                _ => {
                    if let Some(action) = menu::action_for(event) {
                        actions.push(action);
                    }
                }
            }
        }
        if let Some(pinch) = ui.input(|input| input.multi_touch()) {
            actions.push(ViewAction::Zoom { about: view.to_pixel(pinch.center_pos), factor: pinch.zoom_delta.into() });
        }
        actions
    }
}

/// A trackpad scrolls by points, and pans. A wheel scrolls by lines, and zooms.
fn scrolling(event: &Event, about: Pixel, pixels_per_point: f32) -> Option<ViewAction> {
    Some(match *event {
        Event::Zoom(factor) => ViewAction::Zoom { about, factor: factor.into() },
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } if modifiers.command => {
            ViewAction::Zoom { about, factor: f64::from(delta.y / POINTS_PER_ZOOM).exp() }
        }
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
            let pixels = delta * pixels_per_point;
            ViewAction::Pan([pixels.x.into(), pixels.y.into()])
        }
        Event::MouseWheel { delta, .. } => ViewAction::EaseZoom { about, factor: NOTCH.powf(delta.y.into()) },
        _ => return None,
    })
}
