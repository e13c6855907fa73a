//! The menu bar.

use egui::{Button, Ui};

use crate::app::action::menu::{Item, MENUS, Menu};
use crate::app::action::{Action, Actions, DocumentAction, FileAction, Purpose};
use crate::app::files::file_name;
use crate::app::scene::Scene;
use crate::engine::EngineKind;
use crate::render::Theme;

const ENGINES: [(EngineKind, &str); 4] = [
    (EngineKind::Gpu, "GPU"),
    (EngineKind::Cpu, "CPU"),
    (EngineKind::Hashlife, "HashLife"),
    (EngineKind::Reference, "Reference"),
];

pub fn show(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    egui::MenuBar::new().ui(ui, |ui| {
        for menu in &MENUS {
            ui.menu_button(menu.name, |ui| contents(ui, menu, scene, actions));
        }
    });
}

/// Three menus have more than their table's items.
fn contents(ui: &mut Ui, menu: &Menu, scene: &Scene, actions: &mut Actions) {
    ui.set_min_width(220.0);
    if menu.name == "Engine" {
        engines(ui, scene, actions);
    }
    for (number, group) in menu.groups.iter().enumerate() {
        if number > 0 {
            ui.separator();
        }
        for item in *group {
            button(ui, item, scene, actions);
        }
        if menu.name == "File" && number == 0 {
            recent_files(ui, scene, actions);
        }
    }
    if menu.name == "View" {
        looks(ui, scene, actions);
    }
}

fn button(ui: &mut Ui, item: &Item, scene: &Scene, actions: &mut Actions) {
    let button = Button::new(item.label).shortcut_text(item.keys.name(ui.ctx())).selected(scene.is_on(item.action));
    if ui.add_enabled(scene.can_perform(item.action), button).clicked() {
        actions.push(item.action);
    }
}

fn recent_files(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let paths = &scene.settings().recent;
    ui.add_enabled_ui(!paths.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in paths {
                if ui.button(file_name(path)).on_hover_text(path.display().to_string()).clicked() {
                    actions.push(FileAction::UsePath(Purpose::Open, path.clone()));
                }
            }
        });
    });
}

fn looks(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let mut settings = scene.settings().clone();
    ui.checkbox(&mut settings.minimap, "Minimap");
    ui.checkbox(&mut settings.plot, "Population plot");
    ui.separator();
    ui.checkbox(&mut settings.look.dim_background, "Dim the background");
    ui.checkbox(&mut settings.look.ageing, "Colour by age, with trails");
    ui.checkbox(&mut settings.look.grid_lines, "Grid lines");
    ui.checkbox(&mut settings.look.icons, "Icons, where the rule has them");
    ui.separator();
    for (theme, name) in Theme::ALL {
        ui.radio_value(&mut settings.look.theme, theme, name);
    }
    if settings != *scene.settings() {
        actions.push(Action::ChangeSettings(settings));
    }
}

fn engines(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let status = scene.status();
    for (kind, name) in [(EngineKind::Auto, "Automatic")].into_iter().chain(ENGINES) {
        if ui.radio(status.chosen_engine == kind, name).clicked() {
            actions.push(DocumentAction::SetEngine(kind));
        }
    }
    ui.separator();
    ui.menu_button("Compare against", |ui| {
        let against = status.comparison.as_ref().map(|comparison| comparison.against);
        if ui.radio(against.is_none(), "Nothing").clicked() {
            actions.push(DocumentAction::Compare(None));
        }
        for (kind, name) in ENGINES {
            if ui.radio(against == Some(kind), name).clicked() {
                actions.push(DocumentAction::Compare(Some(kind)));
            }
        }
    });
}
