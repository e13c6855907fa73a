//! The bars and panels around the view.

mod hunt;
mod identify;
mod insights;
mod library;
mod menus;
mod solid;
mod status;
mod toolbar;

use egui::{Frame, Panel, Ui};
pub use hunt::Hunting;

pub use library::Browser;

use super::Explorer;

const LIBRARY_WIDTH: f32 = 264.0;
const ANALYSIS_WIDTH: f32 = 330.0;
const LEAST_VIEW_WIDTH: f32 = 300.0;

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let frame = Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 5));
    Panel::top("bars").frame(frame).show(ui, |ui| {
        menus::show(explorer, ui);
        toolbar::show(explorer, ui);
    });
    Panel::bottom("status").frame(frame).show(ui, |ui| status::show(explorer, ui));
    let is_analysing = explorer.identifying.is_some() || explorer.hunting.is_shown;
    // In a narrow window the library gives way, so that some of the universe is still seen.
    let is_crowded = is_analysing && ui.available_width() < LIBRARY_WIDTH + ANALYSIS_WIDTH + LEAST_VIEW_WIDTH;
    if explorer.settings.library && !is_crowded {
        Panel::left("library")
            .frame(frame)
            .resizable(false)
            .exact_size(LIBRARY_WIDTH)
            .show(ui, |ui| library::show(explorer, ui));
    }
    if is_analysing {
        Panel::right("analysis").frame(frame).resizable(false).exact_size(ANALYSIS_WIDTH).show(ui, |ui| {
            // A hunt goes on underneath, so that its finds can be identified one by one.
            if explorer.identifying.is_some() { identify::show(explorer, ui) } else { hunt::show(explorer, ui) }
        });
    }
    if explorer.settings.plot || explorer.settings.minimap {
        Panel::right("insights")
            .frame(frame)
            .resizable(false)
            .exact_size(232.0)
            .show(ui, |ui| insights::show(explorer, ui));
    }
    solid::show(explorer, ui, frame);
}

/// A panel's name, and a button to close it. Says whether it stays open.
fn title_row(ui: &mut Ui, title: &str) -> bool {
    !egui::Sides::new().show(ui, |ui| ui.strong(title), |ui| ui.small_button("Close")).1.clicked()
}
