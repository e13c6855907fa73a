//! The timeline and the live figures.

use egui::{Align, Layout, ProgressBar, RichText, Slider, Ui};
use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::app::Explorer;
use crate::app::style::named;
use crate::engine::EngineKind;
use crate::session::{Command, Comparison};
use crate::units::{grouped, rate};

/// A name and a value, in a space that does not shrink as the value changes.
fn figure(ui: &mut Ui, name: &str, value: String, width: f32) {
    ui.allocate_ui_with_layout([width, 18.0].into(), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        ui.weak(name);
        ui.label(RichText::new(value).strong());
    });
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    if let Some(comparison) = explorer.status.comparison.clone() {
        ui.horizontal(|ui| compare(explorer, ui, &comparison));
    }
    ui.horizontal(|ui| timeline(explorer, ui));
    let status = &explorer.status;
    ui.horizontal_wrapped(|ui| {
        let counted = match status.shape.background.as_ref().filter(|_| status.shape.topology.is_plane()) {
            Some(background) if background.gaps.is_endless() => "Burnt part",
            Some(_) => "Disturbed",
            None => "Population",
        };
        figure(ui, "Generation", grouped(&status.shape.generation), 150.0);
        figure(ui, counted, grouped(&status.census.population), 165.0);
        for (name, count) in ["A", "B"].into_iter().zip(status.census.colours.into_iter().flatten()) {
            figure(ui, name, grouped(count), 80.0);
        }
        figure(ui, "Gen/s", rate(status.generations_per_second), 90.0);
        figure(ui, "Cell updates/s", status.cell_updates_per_second.map_or("-".into(), rate), 140.0);
        let zoom = explorer.camera.zoom;
        figure(
            ui,
            "Zoom",
            if zoom >= 1.0 { format!("{}:1", (zoom * 10.0).round() / 10.0) } else { format!("1:{}", rate(1.0 / zoom)) },
            90.0,
        );
        let cell = explorer.cursor.and_then(|cell| status.shape.topology.fold(cell));
        let place = cell.map(|cell| match status.shape.solid() {
            Some(solid) => solid.cell(cell).map(|n| n.to_string()).join(", "),
            None => format!("{}, {}", cell.x, cell.y),
        });
        figure(ui, "Cursor", place.unwrap_or_default(), 130.0);
        if let Some(size) = explorer.selection.map(|rect| rect.size()) {
            figure(ui, "Selection", format!("{} x {}", size.x, size.y), 0.0);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let automatic = if status.chosen_engine == EngineKind::Auto { " (auto)" } else { "" };
            let adapter = explorer.resources.gpu.opened().map(|gpu| format!("   {}", gpu.name())).unwrap_or_default();
            let label = ui.add(egui::Label::new(format!("{}{automatic}{adapter}", status.engine)).truncate());
            if let Some(shape) = status.kernel_shape {
                label.on_hover_text(format!("The step has the shape {shape}"));
            }
        });
    });
}

fn timeline(explorer: &mut Explorer, ui: &mut Ui) {
    let status = &explorer.status;
    let place = match (&status.shape.background, status.shape.topology.is_plane()) {
        (Some(background), true) if background.step.is_some() => ", endless wick",
        (Some(_), true) => ", endless agar",
        (None, true) => ", endless plane",
        (_, false) => "",
    };
    let rule = status.shape.rule_name();
    let shown = if rule.len() > 36 { format!("{}…", &rule[..32]) } else { rule.clone() };
    if ui.button(format!("{shown}{place}")).on_hover_text(format!("{rule}\nClick to change the rule or grid")).clicked()
    {
        return explorer.ask(crate::app::dialogs::Form::Rule);
    }
    let is_scrubbing = ui.input(|input| input.pointer.any_down());
    match status.seek.clone().filter(|_| !is_scrubbing) {
        Some((goal, done)) => {
            if ui.button("Cancel").clicked() {
                explorer.send(Command::Run(false));
            }
            ui.add(ProgressBar::new(done).desired_height(16.0).text(format!("Going to generation {}", grouped(goal))));
        }
        None => {
            let [first, last] = status.span.clone();
            let since_first =
                |generation: &BigUint| (generation - (&first).min(generation)).to_f64().unwrap_or(f64::MAX);
            let (mut at, length) = (
                since_first(status.seek.as_ref().map_or(&status.shape.generation, |(goal, _)| goal)),
                since_first(&last),
            );
            ui.weak("Timeline");
            ui.spacing_mut().slider_width = ui.available_width() - 8.0;
            let slider = Slider::new(&mut at, 0.0..=length.max(1.0)).integer().smart_aim(false).show_value(false);
            if named(ui.add_enabled(length > 0.0, slider), "Scrub", "Drag to go back, and forward again").changed() {
                explorer.send(Command::GoTo((first + BigUint::from_f64(at).unwrap_or_default()).min(last)));
            }
        }
    }
}

fn compare(explorer: &mut Explorer, ui: &mut Ui, comparison: &Comparison) {
    let pair = format!("{} and {}", explorer.status.engine, comparison.against);
    let scope = if comparison.is_sampled { "in a sample at the middle of the view" } else { "on every cell" };
    if let Some(cell) = comparison.differing.first_cell() {
        let count = grouped(comparison.differing.population());
        ui.colored_label(
            ui.visuals().error_fg_color,
            format!("{pair} differ. Wrong cells: {count}, the first at {}, {}", cell.x, cell.y),
        );
        if ui.button("Show").clicked() {
            (explorer.camera.centre, explorer.camera.zoom, explorer.follow) =
                (cell, explorer.camera.zoom.max(8.0), Default::default());
        }
        if ui.button("Compare afresh").clicked() {
            explorer.send(Command::Compare(Some(comparison.against)));
        }
    } else {
        ui.label(format!("{pair} agree {scope}, over {} generations", grouped(comparison.generations)));
        let plant = ui.add_enabled(!comparison.is_sampled, egui::Button::new("Plant a wrong cell"));
        if plant.on_hover_text("In the second engine only, to see the comparison catch it").clicked() {
            explorer.send(Command::PlantFault(explorer.camera.centre));
        }
    }
}
