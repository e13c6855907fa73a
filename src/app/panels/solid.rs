//! The 3D view's place in the window, and its controls. The slice that is painted is in the ordinary view beside it.

use egui::{Frame, Panel, Sense, Slider, Ui};

use crate::app::Explorer;

use crate::universe::{Point, Rect, Solid};

/// Radians for each point that the pointer is dragged.
const ORBIT_SPEED: f32 = 0.008;

impl Explorer {
    /// The slice at the middle of the flat view.
    pub(in crate::app) fn slice(&self, solid: Solid) -> i64 {
        solid.cell(self.camera.centre)[2].clamp(0, solid.depth - 1)
    }

    pub(in crate::app) fn slice_rect(&self) -> Option<Rect> {
        self.status.shape.solid().map(|solid| solid.slice(self.slice(solid)))
    }

    pub(in crate::app) fn move_by_slices(&mut self, count: i64) {
        let Some(solid) = self.status.shape.solid() else { return };
        let moved = (self.slice(solid) + count).rem_euclid(solid.depth) - self.slice(solid);
        self.camera.centre = self.camera.centre + Point::new(0, moved * solid.height);
    }
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui, frame: Frame) {
    explorer.solid_view = None;
    let Some(solid) = explorer.status.shape.solid() else { return };
    // A selection goes along to whichever slice is shown, and stays within it.
    let slice = solid.slice(explorer.slice(solid));
    let carried =
        |rect: Rect| rect.moved(slice.min - solid.slice(solid.cell(rect.centre())[2]).min).intersection(slice);
    explorer.selection = explorer.selection.and_then(carried);
    let width = (0.55 * ui.available_width()).round();
    Panel::left("solid").frame(Frame::NONE).resizable(false).exact_size(width).show(ui, |ui| {
        Panel::bottom("slice").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                let (label, mut z) = (ui.label("Slice").id, explorer.slice(solid));
                ui.spacing_mut().slider_width = (ui.available_width() - 160.0).max(40.0);
                let slider = ui.add(Slider::new(&mut z, 0..=solid.depth - 1));
                slider.labelled_by(label).on_hover_text("Page Up and Page Down");
                explorer.move_by_slices(z - explorer.slice(solid));
                ui.checkbox(&mut explorer.viewpoint.cuts_away, "Cut away")
                    .on_hover_text("Hide the slices in front of this one");
            });
        });
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::drag());
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("3D view"));
        let (corner, font) = (rect.min + egui::vec2(8.0, 6.0), egui::TextStyle::Small.resolve(ui.style()));
        ui.painter().text(
            corner,
            egui::Align2::LEFT_TOP,
            "Drag to orbit, scroll to zoom",
            font,
            ui.visuals().weak_text_color(),
        );
        explorer.viewpoint.orbit(-ORBIT_SPEED * response.drag_delta().x, ORBIT_SPEED * response.drag_delta().y);
        if response.hovered() {
            explorer
                .viewpoint
                .zoom_by(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
        }
        explorer.viewpoint.marked_slice = Some(explorer.slice(solid));
        let pixels = (rect.intersect(ui.ctx().content_rect()) * ui.pixels_per_point()).shrink(0.01);
        let [corner, size] = [pixels.min.floor().to_vec2(), pixels.max.floor() - pixels.min.floor()]
            .map(|pair| [pair.x.into(), pair.y.into()]);
        explorer.solid_view = pixels.is_positive().then_some([corner, size]).filter(|_| size[0] > 0.0 && size[1] > 0.0);
    });
}
