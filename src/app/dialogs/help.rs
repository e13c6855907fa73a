//! Every key, from the same table as the menus.

use egui::{Grid, Ui};

use super::dialog::{Dialog, Flow};
use crate::app::action::Actions;
use crate::app::action::menu::items;
use crate::app::scene::Scene;
use crate::app::widgets::buttons;

const COLUMNS: usize = 3;
/// What is done, and its effect, for all that no menu lists.
const UNLISTED: &[(&str, &str)] = &[
    ("Left drag", "Use the tool"),
    ("Right drag", "Erase, when drawing"),
    ("Middle drag, arrows", "Pan"),
    ("Wheel, pinch", "Zoom about the cursor"),
    ("Two fingers", "Pan"),
    ("Alt+click", "Paint that cell's state"),
    ("0 to 255", "Paint that state"),
    ("Drop a file", "Open it"),
];

struct Row {
    keys: String,
    effect: &'static str,
}

fn rows(context: &egui::Context) -> Vec<Row> {
    let unlisted = UNLISTED.iter().map(|&(keys, effect)| Row { keys: keys.into(), effect });
    let listed = items().map(|item| Row { keys: item.keys.name(context), effect: item.label.trim_end_matches('…') });
    unlisted.chain(listed).filter(|row| !row.keys.is_empty()).collect()
}

pub struct Help;

impl Dialog for Help {
    fn title(&self) -> &'static str {
        "Keys and mouse"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, _: &mut Actions) -> Flow {
        let rows = rows(ui.ctx());
        ui.horizontal_top(|ui| {
            for (number, column) in rows.chunks(rows.len().div_ceil(COLUMNS)).enumerate() {
                Grid::new(number).striped(true).spacing([14.0, 2.0]).show(ui, |ui| {
                    for row in column {
                        ui.strong(&row.keys);
                        ui.label(row.effect);
                        ui.end_row();
                    }
                });
                ui.add_space(16.0);
            }
        });
        Flow::after(buttons(ui, None, None, "Close"))
    }
}
