//! The menu bar.

use egui::{Button, Ui};

use crate::app::actions::{Item, MENUS};
use crate::app::{Explorer, style};
use crate::engine::EngineKind;
use crate::render::Theme;
use crate::session::Command;

const ENGINES: [(EngineKind, &str); 5] = [
    (EngineKind::Auto, "Automatic"),
    (EngineKind::Gpu, "GPU"),
    (EngineKind::Cpu, "CPU"),
    (EngineKind::Hashlife, "HashLife"),
    (EngineKind::Reference, "Reference"),
];

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (name, groups) in MENUS {
            ui.menu_button(name, |ui| {
                ui.set_min_width(220.0);
                if name == "Engine" {
                    engines(explorer, ui);
                }
                for (number, group) in groups.iter().enumerate() {
                    if number > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|item| button(explorer, ui, item));
                    if name == "File" && number == 0 {
                        recent(explorer, ui);
                    }
                }
                if name == "View" {
                    looks(explorer, ui);
                }
            });
        }
    });
}

fn button(explorer: &mut Explorer, ui: &mut Ui, item: &Item) {
    let button = Button::new(item.label).shortcut_text(item.keys.name(ui.ctx())).selected(explorer.is_on(item.action));
    if ui.add_enabled(explorer.can_perform(item.action), button).clicked() {
        explorer.perform(item.action);
    }
}

fn recent(explorer: &mut Explorer, ui: &mut Ui) {
    let paths = explorer.settings.recent.clone();
    ui.add_enabled_ui(!paths.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in paths {
                if ui
                    .button(path.file_name().unwrap_or_default().to_string_lossy())
                    .on_hover_text(path.display().to_string())
                    .clicked()
                {
                    explorer.open_path(path);
                }
            }
        });
    });
}

fn looks(explorer: &mut Explorer, ui: &mut Ui) {
    let settings = &mut explorer.settings;
    ui.checkbox(&mut settings.minimap, "Minimap");
    ui.checkbox(&mut settings.plot, "Population plot");
    ui.separator();
    ui.checkbox(&mut settings.look.dim_background, "Dim the background");
    ui.checkbox(&mut settings.look.ageing, "Colour by age, with trails");
    ui.checkbox(&mut settings.look.grid_lines, "Grid lines");
    ui.separator();
    for (theme, name) in Theme::ALL {
        if ui.radio_value(&mut settings.look.theme, theme, name).clicked() {
            style::apply(ui.ctx(), theme);
        }
    }
}

fn engines(explorer: &mut Explorer, ui: &mut Ui) {
    for (kind, name) in ENGINES {
        if ui.radio(explorer.status.chosen_engine == kind, name).clicked() {
            explorer.send(Command::SetEngine(kind));
        }
    }
    ui.separator();
    ui.menu_button("Compare against", |ui| {
        let against = explorer.status.comparison.as_ref().map(|comparison| comparison.against);
        for (kind, name) in
            [(None, "Nothing")].into_iter().chain(ENGINES[1..].iter().map(|&(kind, name)| (Some(kind), name)))
        {
            if ui.radio(against == kind, name).clicked() {
                explorer.send(Command::Compare(kind));
            }
        }
    });
}
