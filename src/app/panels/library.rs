//! The pattern browser.

use egui::{ComboBox, Label, RichText, ScrollArea, TextEdit, Ui, Vec2};

use crate::app::action::{Actions, FileAction, LibraryAction, Purpose};
use crate::app::library::{Library, PREVIEW_SIDE};
use crate::app::scene::Scene;
use crate::app::thumbnail;
use crate::app::widgets::named;
use crate::format::Notes;
use crate::library::Entry;

const ROW: f32 = PREVIEW_SIDE as f32;
const ALL_KINDS: &str = "all kinds";
/// The most lines of a pattern's notes that are shown on hover.
const MOST_LINES: usize = 12;

pub fn show(ui: &mut Ui, library: &mut Library, scene: &Scene, actions: &mut Actions) {
    ui.horizontal(|ui| search(ui, library));
    let count = library.matching().len();
    let list = ScrollArea::vertical().auto_shrink(false).max_height(ui.available_height() - 28.0);
    list.show_rows(ui, ROW, count, |ui, rows| {
        for row in rows {
            let index = library.matching()[row];
            ui.push_id(index, |ui| ui.horizontal(|ui| entry_row(ui, library, index, scene, actions)));
        }
        if count == 0 {
            ui.weak("No pattern matches.");
        }
    });
    ui.horizontal(|ui| {
        if ui.button("Add a folder…").clicked() {
            actions.push(FileAction::ChoosePath(Purpose::AddFolder));
        }
        if !scene.settings().folders.is_empty() && ui.button("Forget folders").clicked() {
            actions.push(LibraryAction::ForgetFolders);
        }
    });
}

fn search(ui: &mut Ui, library: &mut Library) {
    let mut filter = library.filter().clone();
    ui.add(TextEdit::singleline(&mut filter.words).hint_text("Search patterns").desired_width(128.0));
    let chosen = library.filter().kind.as_deref().unwrap_or(ALL_KINDS);
    let kinds = ComboBox::from_id_salt("kind").width(104.0).truncate().selected_text(chosen).show_ui(ui, |ui| {
        ui.selectable_value(&mut filter.kind, None, ALL_KINDS);
        for kind in library.kinds() {
            ui.selectable_value(&mut filter.kind, Some(kind.to_owned()), kind);
        }
    });
    named(kinds.response, "Kind of pattern", "");
    if filter != *library.filter() {
        library.set_filter(filter);
    }
}

fn entry_row(ui: &mut Ui, library: &mut Library, index: usize, scene: &Scene, actions: &mut Actions) {
    let preview = library.preview(index, scene.services);
    let entry = library.entry(index);
    thumbnail::show(ui, preview.as_ref().map(|preview| &preview.picture), Vec2::splat(ROW), &scene.palette());
    ui.vertical(|ui| {
        ui.add_space(2.0);
        let name = Label::new(RichText::new(&entry.notes.name).strong()).truncate().show_tooltip_when_elided(false);
        let notes = preview.as_ref().map_or(&entry.notes, |preview| &preview.notes);
        ui.add(name).on_hover_ui(|ui| describe(ui, notes));
        ui.horizontal(|ui| entry_buttons(ui, entry, actions));
    });
}

fn describe(ui: &mut Ui, notes: &Notes) {
    ui.strong(&notes.name);
    let lines = std::iter::once(&notes.author).chain(&notes.comments);
    for line in lines.filter(|line| !line.is_empty()).take(MOST_LINES) {
        ui.label(line);
    }
}

fn entry_buttons(ui: &mut Ui, entry: &Entry, actions: &mut Actions) {
    let description = entry.notes.comments.first().map_or("Open it in place of this universe", String::as_str);
    if ui.button("Open").on_hover_text(description).clicked() {
        actions.push(LibraryAction::Open(entry.clone()));
    }
    if ui.button("Place").on_hover_text("Stamp it into this universe").clicked() {
        actions.push(LibraryAction::Place(entry.clone()));
    }
    let may_be_an_agar = entry.kind == "agars" || entry.path().is_some();
    if may_be_an_agar && ui.button("Fill").on_hover_text("Fill the board with this agar").clicked() {
        actions.push(LibraryAction::Fill(entry.clone()));
    }
    ui.add(Label::new(RichText::new(&entry.kind).small().weak()).truncate());
}
