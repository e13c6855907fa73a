//! Every key, from the same table as the menus.

use egui::Ui;

use super::widgets::{Reply, buttons};
use crate::app::actions::items;

const POINTER: [(&str, &str); 6] = [
    ("Left drag", "Use the tool"),
    ("Right drag", "Erase, when drawing"),
    ("Middle drag, arrows", "Pan"),
    ("Wheel, pinch", "Zoom about the cursor"),
    ("Two fingers", "Pan"),
    ("Drop a file", "Open it"),
];

pub fn show(ui: &mut Ui) -> bool {
    let keys = items()
        .map(|item| (item.keys.name(ui.ctx()), item.label.trim_end_matches('…')))
        .filter(|(keys, _)| !keys.is_empty());
    let rows: Vec<(String, &str)> =
        POINTER.into_iter().map(|(keys, effect)| (keys.to_owned(), effect)).chain(keys).collect();
    ui.horizontal_top(|ui| {
        for (number, column) in rows.chunks(rows.len().div_ceil(3)).enumerate() {
            egui::Grid::new(number).striped(true).spacing([14.0, 2.0]).show(ui, |ui| {
                for (keys, effect) in column {
                    ui.strong(keys);
                    ui.label(*effect);
                    ui.end_row();
                }
            });
            ui.add_space(16.0);
        }
    });
    buttons(ui, None, None, "Close") == Reply::None
}
