//! The timeline and the live figures.

use egui::{Align, Button, Label, Layout, ProgressBar, RichText, Slider, Ui, vec2};
use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::app::action::{Actions, DocumentAction, MenuAction, ViewAction};
use crate::app::scene::Scene;
use crate::app::widgets::named;
use crate::engine::EngineKind;
use crate::session::{Comparison, Seek, Status, UniverseShape};
use crate::units::{grouped, rate};

/// A longer rule, such as a MAP, is cut short.
const LONGEST_RULE: usize = 36;

pub fn show(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let status = scene.status();
    if let Some(comparison) = &status.comparison {
        ui.horizontal(|ui| compare(ui, comparison, scene, actions));
    }
    ui.horizontal(|ui| {
        rule_button(ui, &status.shape, actions);
        let is_scrubbing = ui.input(|input| input.pointer.any_down());
        match &status.seek {
            Some(seek) if !is_scrubbing => seek_progress(ui, seek, actions),
            _ => timeline(ui, status, actions),
        }
    });
    ui.horizontal_wrapped(|ui| {
        figures(ui, scene);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| engine(ui, scene));
    });
}

/// A name and a value, in a space that does not shrink as the value changes.
fn figure(ui: &mut Ui, name: &str, value: String, width: f32) {
    ui.allocate_ui_with_layout(vec2(width, 18.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        ui.weak(name);
        ui.label(RichText::new(value).strong());
    });
}

fn figures(ui: &mut Ui, scene: &Scene) {
    let status = scene.status();
    figure(ui, "Generation", grouped(&status.shape.generation), 150.0);
    figure(ui, what_is_counted(&status.shape), grouped(&status.census.population), 165.0);
    figure(ui, "Gen/s", rate(status.generations_per_second), 90.0);
    figure(ui, "Cell updates/s", status.cell_updates_per_second.map_or("-".into(), rate), 140.0);
    figure(ui, "Zoom", zoom_ratio(scene.view.camera().zoom), 90.0);
    figure(ui, "Cursor", cursor_place(scene).unwrap_or_default(), 130.0);
    if let Some(rect) = scene.selection() {
        figure(ui, "Selection", format!("{} x {}", rect.size().x, rect.size().y), 0.0);
    }
}

fn what_is_counted(shape: &UniverseShape) -> &'static str {
    match &shape.background {
        Some(background) if shape.topology.is_plane() && background.gaps().is_endless() => "Burnt part",
        Some(_) if shape.topology.is_plane() => "Disturbed",
        _ => "Population",
    }
}

/// Pixels to cells.
fn zoom_ratio(zoom: f64) -> String {
    if zoom >= 1.0 { format!("{}:1", (zoom * 10.0).round() / 10.0) } else { format!("1:{}", rate(1.0 / zoom)) }
}

fn cursor_place(scene: &Scene) -> Option<String> {
    let shape = &scene.status().shape;
    let cell = shape.topology.fold(scene.view.cursor()?)?;
    Some(match shape.topology.torus_3d().map(|torus_3d| torus_3d.cell(cell)) {
        Some([x, y, z]) => format!("{x}, {y}, {z}"),
        None => format!("{}, {}", cell.x, cell.y),
    })
}

fn engine(ui: &mut Ui, scene: &Scene) {
    let status = scene.status();
    let mut text = status.engine.to_string();
    if status.chosen_engine == EngineKind::Auto {
        text += " (auto)";
    }
    if let Some(gpu) = scene.services.document.resources().gpu.opened() {
        text += &format!("   {}", gpu.name());
    }
    let label = ui.add(Label::new(text).truncate());
    if let Some(shape) = status.kernel_shape {
        label.on_hover_text(format!("The step has the shape {shape}"));
    }
}

fn rule_button(ui: &mut Ui, shape: &UniverseShape, actions: &mut Actions) {
    let place = match &shape.background {
        _ if !shape.topology.is_plane() => "",
        Some(background) if background.is_wick() => ", endless wick",
        Some(_) => ", endless agar",
        None => ", endless plane",
    };
    let rule = shape.rule_name();
    let shown = if rule.len() > LONGEST_RULE { format!("{}…", &rule[..LONGEST_RULE - 4]) } else { rule.clone() };
    let hint = format!("{rule}\nClick to change the rule or grid");
    if ui.button(format!("{shown}{place}")).on_hover_text(hint).clicked() {
        actions.push(MenuAction::ExploreRules);
    }
}

fn seek_progress(ui: &mut Ui, seek: &Seek, actions: &mut Actions) {
    if ui.button("Cancel").clicked() {
        actions.push(DocumentAction::Pause);
    }
    let text = format!("Going to generation {}", grouped(&seek.generation));
    ui.add(ProgressBar::new(seek.progress).desired_height(16.0).text(text));
}

fn timeline(ui: &mut Ui, status: &Status, actions: &mut Actions) {
    let first = &status.first_generation;
    let since_first = |generation: &BigUint| (generation.max(first) - first).to_f64().unwrap_or(f64::MAX);
    let length = since_first(&status.last_generation);
    let mut position = since_first(status.seek.as_ref().map_or(&status.shape.generation, |seek| &seek.generation));

    ui.weak("Timeline");
    ui.spacing_mut().slider_width = ui.available_width() - 8.0;
    let slider = Slider::new(&mut position, 0.0..=length.max(1.0)).integer().smart_aim(false).show_value(false);
    if named(ui.add_enabled(length > 0.0, slider), "Scrub", "Drag to go back, and forward again").changed() {
        let generation = first + BigUint::from_f64(position).unwrap_or_default();
        actions.push(DocumentAction::GoTo(generation.min(status.last_generation.clone())));
    }
}

fn compare(ui: &mut Ui, comparison: &Comparison, scene: &Scene, actions: &mut Actions) {
    let engines = format!("{} and {}", scene.status().engine, comparison.against);
    if let Some(cell) = comparison.differing.first_cell() {
        let count = grouped(comparison.differing.population());
        let text = format!("{engines} differ. Wrong cells: {count}, the first at {}, {}", cell.x, cell.y);
        ui.colored_label(ui.visuals().error_fg_color, text);
        if ui.button("Show").clicked() {
            actions.push(ViewAction::Reveal(cell));
        }
        if ui.button("Compare afresh").clicked() {
            actions.push(DocumentAction::Compare(Some(comparison.against)));
        }
    } else {
        let scope = if comparison.is_sampled { "in a sample at the middle of the view" } else { "on every cell" };
        ui.label(format!("{engines} agree {scope}, over {} generations", grouped(comparison.generations)));
        let plant = ui.add_enabled(!comparison.is_sampled, Button::new("Plant a wrong cell"));
        if plant.on_hover_text("In the second engine only, to see the comparison catch it").clicked() {
            actions.push(DocumentAction::PlantFault(scene.view.camera().centre));
        }
    }
}
