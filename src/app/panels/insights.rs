//! The minimap and the population plot.

use std::sync::Arc;

use egui::{Sense, Stroke, StrokeKind, Ui, vec2};
use egui_plot::{Line, Plot};

use crate::app::style::{colour, named};
use crate::app::{Explorer, thumbnail};
use crate::render::Follow;
use crate::units::rate;
use crate::universe::Point;

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    if explorer.settings.minimap {
        ui.weak("Minimap");
        minimap(explorer, ui);
    }
    if explorer.settings.plot {
        ui.weak("Population");
        let line = Line::new("population", explorer.status.populations.to_vec())
            .color(colour(explorer.settings.look.theme.palette().accent));
        let label = |mark: egui_plot::GridMark, _: &_| if mark.value < 0.0 { String::new() } else { rate(mark.value) };
        let plot = Plot::new("population")
            .height(200.0)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .include_y(0.0);
        plot.x_axis_formatter(label).y_axis_formatter(label).show(ui, |plot| plot.line(line));
    }
}

fn minimap(explorer: &mut Explorer, ui: &mut Ui) {
    let (overview, theme) = (explorer.status.overview.clone(), explorer.settings.look.theme);
    if explorer.minimap.as_ref().map(|(shown, _)| Arc::as_ptr(shown)) != overview.as_ref().map(Arc::as_ptr) {
        explorer.minimap =
            overview.map(|overview| (overview.clone(), thumbnail::upload(ui.ctx(), thumbnail::of_raster(&overview))));
    }
    let side = ui.available_width();
    let place = thumbnail::show(ui, explorer.minimap.as_ref().map(|(_, texture)| texture), vec2(side, side), theme);
    let Some(covered) = explorer.minimap.as_ref().map(|(overview, _)| overview.blocks.rect()) else { return };
    let size = vec2(covered.size().x as f32, covered.size().y as f32);
    let on_map = |cell: Point| {
        place.min + vec2((cell.x - covered.min.x) as f32, (cell.y - covered.min.y) as f32) / size * place.size()
    };
    let centre = explorer.camera.centre;
    let visible =
        explorer.camera.visible(0.0).moved(explorer.status.shape.topology.fold(centre).unwrap_or(centre) - centre);
    let outline =
        egui::Rect::from_min_max(on_map(visible.min), on_map(visible.max)).expand(1.0).intersect(place.expand(1.0));
    ui.painter().rect_stroke(outline, 0.0, Stroke::new(1.0, colour(theme.palette().accent)), StrokeKind::Inside);
    if let Some(position) = named(
        ui.interact(place, ui.scope_id().with("minimap"), Sense::click_and_drag()),
        "Minimap",
        "Click to go there",
    )
    .interact_pointer_pos()
    {
        let offset = (place.clamp(position) - place.min) / place.size() * size;
        (explorer.camera.centre, explorer.follow) =
            (covered.min + Point::new(offset.x as i64, offset.y as i64), Follow::Nothing);
    }
}
