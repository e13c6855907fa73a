//! The minimap and the population plot.

use std::sync::Arc;

use egui::{Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use egui_plot::{GridMark, Line, Plot};

use crate::app::action::{Actions, ViewAction};
use crate::app::scene::Scene;
use crate::app::style::colour;
use crate::app::thumbnail::{self, Thumbnail};
use crate::app::widgets::named;
use crate::engine::Raster;
use crate::units::rate;
use crate::universe::{Point, Rect};

pub fn show(ui: &mut Ui, minimap: &mut Minimap, scene: &Scene, actions: &mut Actions) {
    if scene.settings().minimap {
        ui.weak("Minimap");
        minimap.show(ui, scene, actions);
    }
    if scene.settings().plot {
        ui.weak("Population");
        population_plot(ui, scene);
    }
}

fn population_plot(ui: &mut Ui, scene: &Scene) {
    let samples = scene.status().populations.iter();
    let points: Vec<[f64; 2]> = samples.map(|sample| [sample.generation, sample.population]).collect();
    let line = Line::new("population", points).color(colour(scene.palette().accent));
    let label = |mark: GridMark, _: &_| if mark.value < 0.0 { String::new() } else { rate(mark.value) };
    Plot::new("population")
        .height(200.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .include_y(0.0)
        .x_axis_formatter(label)
        .y_axis_formatter(label)
        .show(ui, |plot| plot.line(line));
}

/// The session's overview, kept as a texture until there is another.
#[derive(Default)]
pub struct Minimap {
    overview: Option<Arc<Raster>>,
    picture: Option<Thumbnail>,
}

fn as_vector(offset: Point) -> Vec2 {
    vec2(offset.x as f32, offset.y as f32)
}

impl Minimap {
    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        let latest = &scene.status().overview;
        if self.overview.as_ref().map(Arc::as_ptr) != latest.as_ref().map(Arc::as_ptr) {
            self.overview = latest.clone();
            self.picture = latest.as_ref().map(|raster| Thumbnail::of_raster(ui.ctx(), raster));
        }
        let palette = scene.palette();
        let map = thumbnail::show(ui, self.picture.as_ref(), Vec2::splat(ui.available_width()), &palette);
        let Some(overview) = latest else { return };
        let covered = overview.blocks.rect();
        let points_a_cell = map.size() / as_vector(covered.size());

        let on_map = |cell: Point| map.min + as_vector(cell - covered.min) * points_a_cell;
        let visible = visible_on_board(scene);
        let outline = egui::Rect::from_min_max(on_map(visible.min), on_map(visible.max)).expand(1.0);
        let stroke = Stroke::new(1.0, colour(palette.accent));
        ui.painter().rect_stroke(outline.intersect(map.expand(1.0)), 0.0, stroke, StrokeKind::Inside);

        let response = ui.interact(map, ui.scope_id().with("minimap"), Sense::click_and_drag());
        if let Some(position) = named(response, "Minimap", "Click to go there").interact_pointer_pos() {
            let offset = (map.clamp(position) - map.min) / points_a_cell;
            actions.push(ViewAction::CentreOn(covered.min + Point::new(offset.x as i64, offset.y as i64)));
        }
    }
}

/// What is in view, moved so that its middle is on the board itself and not on a copy of it.
fn visible_on_board(scene: &Scene) -> Rect {
    let camera = scene.view.camera();
    let home = scene.status().shape.topology.fold(camera.centre).unwrap_or(camera.centre);
    camera.visible(0.0).moved(home - camera.centre)
}
