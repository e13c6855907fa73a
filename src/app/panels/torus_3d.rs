//! The 3D view's place in the window, and its controls. The slice that is painted is in the ordinary view beside it.

use egui::{Align2, Frame, Panel, Sense, Slider, TextStyle, Ui, vec2};

use crate::app::action::{Actions, ViewAction};
use crate::app::scene::Scene;
use crate::app::widgets::name_for_readers;
use crate::render::Viewpoint;

/// The share of the room that the 3D view takes.
const SHARE: f32 = 0.55;
/// Radians for each point that the pointer is dragged.
const ORBIT_SPEED: f32 = 0.008;
/// Scrolling this far zooms by a factor of e.
const POINTS_PER_ZOOM: f32 = 300.0;

/// Returns where the 3D view goes, if the universe has one.
pub fn show(ui: &mut Ui, frame: Frame, scene: &Scene, actions: &mut Actions) -> Option<egui::Rect> {
    let depth = scene.status().shape.topology.torus_3d()?.depth;
    let slice = scene.view.slice()?;
    let mut viewpoint = scene.view.viewpoint();
    let width = (SHARE * ui.available_width()).round();
    let panel = Panel::left("torus_3d").frame(Frame::NONE).resizable(false).exact_size(width).show(ui, |ui| {
        Panel::bottom("slice").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                slice_slider(ui, slice, depth, actions);
                ui.checkbox(&mut viewpoint.cuts_away, "Cut away").on_hover_text("Hide the slices in front of this one");
            });
        });
        orbit_area(ui, &mut viewpoint)
    });
    if viewpoint != scene.view.viewpoint() {
        actions.push(ViewAction::SetViewpoint(viewpoint));
    }
    Some(panel.inner.intersect(ui.ctx().content_rect()))
}

fn slice_slider(ui: &mut Ui, mut slice: i64, depth: i64, actions: &mut Actions) {
    let label = ui.label("Slice").id;
    ui.spacing_mut().slider_width = (ui.available_width() - 160.0).max(40.0);
    let slider = ui.add(Slider::new(&mut slice, 0..=depth - 1));
    if slider.labelled_by(label).on_hover_text("Page Up and Page Down").changed() {
        actions.push(ViewAction::ShowSlice(slice));
    }
}

/// Takes up the rest of the panel, and moves `viewpoint` as it is dragged and scrolled.
fn orbit_area(ui: &mut Ui, viewpoint: &mut Viewpoint) -> egui::Rect {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::drag());
    name_for_readers(&response, "3D view");
    let font = TextStyle::Small.resolve(ui.style());
    let hint = "Drag to orbit, scroll to zoom";
    ui.painter().text(rect.min + vec2(8.0, 6.0), Align2::LEFT_TOP, hint, font, ui.visuals().weak_text_color());

    let turn = ORBIT_SPEED * response.drag_delta();
    viewpoint.orbit(-turn.x, turn.y);
    if response.hovered() {
        viewpoint.zoom_by(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / POINTS_PER_ZOOM).exp()));
    }
    rect
}
