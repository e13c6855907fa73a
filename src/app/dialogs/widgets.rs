//! The parts that dialogs are made of.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, DragValue, Key, TextEdit, Ui};

use crate::Error;
use crate::universe::Point;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    None,
    Accept,
    Other,
    Cancel,
}

/// A dialog's last row. Enter accepts, and Escape cancels.
pub fn buttons(ui: &mut Ui, accept: Option<&str>, other: Option<&str>, cancel: &str) -> Reply {
    ui.add_space(8.0);
    // A box of several lines, or a list, has its own use for these keys.
    let pressed = |ui: &Ui, key: Key| ui.input(|input| input.key_pressed(key)) && !egui::Popup::is_any_open(ui.ctx());
    let has_focus = ui.memory(|memory| memory.focused().is_some());
    let row = ui.horizontal(|ui| {
        let fill = ui.visuals().selection.bg_fill;
        let accepted = accept.is_some_and(|label| {
            ui.add(Button::new(label).fill(fill)).clicked() || (pressed(ui, Key::Enter) && !has_focus)
        });
        let chose_other = other.is_some_and(|label| ui.button(label).clicked());
        let cancelled = ui.button(cancel).clicked() || pressed(ui, Key::Escape);
        [(chose_other, Reply::Other), (cancelled, Reply::Cancel), (accepted, Reply::Accept)]
            .into_iter()
            .find(|(is_so, _)| *is_so)
    });
    row.inner.map_or(Reply::None, |(_, reply)| reply)
}

/// Ends a form whose fields came to `value`: shows its problem or its button, and calls `accept` when pressed.
/// Returns whether the form stays open.
pub fn finish<T>(ui: &mut Ui, label: &str, value: Result<T, Error>, accept: impl FnOnce(T)) -> bool {
    value.as_ref().err().inspect(|error| problem(ui, error));
    let reply = buttons(ui, value.is_ok().then_some(label), None, "Cancel");
    value.ok().filter(|_| reply == Reply::Accept).map(accept);
    reply == Reply::None
}

pub fn problem(ui: &mut Ui, error: &Error) {
    ui.add(egui::Label::new(egui::RichText::new(error.to_string()).color(ui.visuals().warn_fg_color)).wrap());
}

/// A row with its name in a column of one width.
pub fn field<T>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui, egui::Id) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let label =
            ui.allocate_ui_with_layout([104.0, 21.0].into(), egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.set_min_width(104.0);
                ui.label(name).id
            });
        add(ui, label.inner)
    });
    row.inner
}

/// A box that has the keyboard, with its text selected, when its dialog opens.
pub fn text_box(ui: &mut Ui, name: &str, text: &mut String, width: f32) {
    field(ui, name, |ui, label| {
        let mut output = TextEdit::singleline(text).desired_width(width).show(ui);
        let (id, now) = (output.response.id, ui.ctx().cumulative_frame_nr());
        let last_shown =
            ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id.with("shown"), [u64::MAX / 2; 2]), [now; 2]));
        // A dialog's first frame only measures it.
        if now.abs_diff(last_shown[0]) > 1 || ui.is_sizing_pass() {
            ui.memory_mut(|memory| memory.request_focus(id));
            let all = egui::text::CCursorRange::two(
                egui::text::CCursor::new(0),
                egui::text::CCursor::new(text.chars().count()),
            );
            output.state.cursor.set_char_range(Some(all));
            output.state.store(ui.ctx(), id);
        }
        output.response.response.labelled_by(label);
    });
}

pub fn rule_box(ui: &mut Ui, rule: &mut String) {
    field(ui, "Rule", |ui, label| ui.add(TextEdit::singleline(rule).desired_width(182.0)).labelled_by(label));
}

pub fn number<T: egui::emath::Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) {
    field(ui, name, |ui, label| ui.add(DragValue::new(value).range(range).speed(0.2)).labelled_by(label));
}

pub fn pair(ui: &mut Ui, name: &str, value: &mut Point, range: RangeInclusive<i64>) {
    field(ui, name, |ui, label| {
        for (part, prefix) in [(&mut value.x, "x "), (&mut value.y, "y ")] {
            ui.add(DragValue::new(part).range(range.clone()).speed(0.2).prefix(prefix)).labelled_by(label);
        }
    });
}

pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) {
    field(ui, name, |ui, label| {
        let current = options.iter().find(|(option, _)| option == value).map_or("", |(_, text)| text);
        let list = ComboBox::from_id_salt(name).width(190.0).height(320.0).selected_text(current);
        list.show_ui(ui, |ui| {
            options.iter().for_each(|&(option, text)| drop(ui.selectable_value(value, option, text)))
        })
        .response
        .labelled_by(label);
    });
}

pub fn density(ui: &mut Ui, percent: &mut u32) {
    field(ui, "Density", |ui, label| ui.add(egui::Slider::new(percent, 0..=100).suffix("%")).labelled_by(label));
}
