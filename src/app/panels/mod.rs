//! The bars and panels around the view.

mod insights;
mod library;
mod menus;
mod status;
mod toolbar;

use egui::{Frame, Panel, Ui};
pub use library::Browser;

use super::Explorer;

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let frame = Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 5));
    Panel::top("bars").frame(frame).show(ui, |ui| {
        menus::show(explorer, ui);
        toolbar::show(explorer, ui);
    });
    Panel::bottom("status").frame(frame).show(ui, |ui| status::show(explorer, ui));
    if explorer.settings.library {
        Panel::left("library")
            .frame(frame)
            .resizable(false)
            .exact_size(264.0)
            .show(ui, |ui| library::show(explorer, ui));
    }
    if explorer.settings.plot || explorer.settings.minimap {
        Panel::right("insights")
            .frame(frame)
            .resizable(false)
            .exact_size(232.0)
            .show(ui, |ui| insights::show(explorer, ui));
    }
}
