//! The parts that dialogs and panels are made of.

use std::ops::RangeInclusive;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, ComboBox, DragValue, Id, Key, Label, Layout, Response, RichText, TextEdit, Ui, vec2};

use crate::Error;
use crate::universe::Point;

/// The width of the column that the names of fields are in.
const NAME_WIDTH: f32 = 104.0;

/// Which of a dialog's buttons was pressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pressed {
    Accept,
    Other,
    Cancel,
}

/// A dialog's last row. Enter accepts, and Escape cancels.
pub fn buttons(ui: &mut Ui, accept: Option<&str>, other: Option<&str>, cancel: &str) -> Option<Pressed> {
    // A box of several lines, or a list, has its own use for these keys.
    let has_open_list = egui::Popup::is_any_open(ui.ctx());
    let has_focus = ui.memory(|memory| memory.focused().is_some());
    let is_entered = !has_open_list && !has_focus && ui.input(|input| input.key_pressed(Key::Enter));
    let is_escaped = !has_open_list && ui.input(|input| input.key_pressed(Key::Escape));

    ui.add_space(8.0);
    let row = ui.horizontal(|ui| {
        let is_accepted = accept.is_some_and(|label| main_button(ui, label).clicked() || is_entered);
        let is_other = other.is_some_and(|label| ui.button(label).clicked());
        let is_cancelled = ui.button(cancel).clicked() || is_escaped;
        if is_other {
            Some(Pressed::Other)
        } else if is_cancelled {
            Some(Pressed::Cancel)
        } else {
            is_accepted.then_some(Pressed::Accept)
        }
    });
    row.inner
}

/// A button that stands out as the likely one.
pub fn main_button(ui: &mut Ui, label: &str) -> Response {
    ui.add(Button::new(label).fill(ui.visuals().selection.bg_fill))
}

pub fn problem(ui: &mut Ui, error: &Error) {
    ui.add(Label::new(RichText::new(error.to_string()).color(ui.visuals().warn_fg_color)).wrap());
}

/// A panel's name, and a button to close it. Says whether that was pressed.
pub fn closable_title(ui: &mut Ui, title: &str) -> bool {
    let (_, close) = egui::Sides::new().show(ui, |ui| ui.strong(title), |ui| ui.small_button("Close"));
    close.clicked()
}

/// Gives a control with no label of its own a name for screen readers.
pub fn name_for_readers(response: &Response, name: &str) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
}

/// As [`name_for_readers`], and shows the name on hover with `more`.
pub fn named(response: Response, name: &str, more: &str) -> Response {
    name_for_readers(&response, name);
    response.on_hover_text(format!("{name}   {more}").trim_end())
}

/// A row with its name in a column of one width. `add` is given the name's id, to label its controls with.
pub fn field(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui, Id)) {
    ui.horizontal(|ui| {
        let label = ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 21.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(NAME_WIDTH);
            ui.label(name).id
        });
        add(ui, label.inner);
    });
}

pub fn text_box(ui: &mut Ui, name: &str, text: &mut String, width: f32) {
    field(ui, name, |ui, label| {
        ui.add(TextEdit::singleline(text).desired_width(width)).labelled_by(label);
    });
}

/// A box that has the keyboard, with its text selected, when its dialog opens.
pub fn focused_text_box(ui: &mut Ui, name: &str, text: &mut String, width: f32) {
    field(ui, name, |ui, label| {
        // A dialog's first frame only measures it.
        let takes_focus = has_just_appeared(ui, label) || ui.is_sizing_pass();
        text_box_taking_focus(ui, text, width, takes_focus).labelled_by(label);
    });
}

/// A box with no name. If it `takes_focus`, it gets the keyboard with its text selected.
pub fn text_box_taking_focus(ui: &mut Ui, text: &mut String, width: f32, takes_focus: bool) -> Response {
    let mut output = TextEdit::singleline(text).desired_width(width).show(ui);
    if takes_focus {
        let id = output.response.id;
        ui.memory_mut(|memory| memory.request_focus(id));
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        output.state.cursor.set_char_range(Some(all));
        output.state.store(ui.ctx(), id);
    }
    output.response.response
}

/// Whether a widget was missing from the last frame. Call it in every frame that has the widget.
fn has_just_appeared(ui: &Ui, id: Id) -> bool {
    let frame = ui.ctx().cumulative_frame_nr();
    let key = id.with("last shown");
    let last_shown: Option<u64> = ui.data(|data| data.get_temp(key));
    ui.data_mut(|data| data.insert_temp(key, frame));
    last_shown.is_none_or(|last| frame > last + 1)
}

pub fn rule_box(ui: &mut Ui, rule: &mut String) {
    text_box(ui, "Rule", rule, 182.0);
}

pub fn number<T: egui::emath::Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) {
    field(ui, name, |ui, label| {
        ui.add(DragValue::new(value).range(range).speed(0.2)).labelled_by(label);
    });
}

pub fn pair(ui: &mut Ui, name: &str, value: &mut Point, range: RangeInclusive<i64>) {
    field(ui, name, |ui, label| {
        for (part, prefix) in [(&mut value.x, "x "), (&mut value.y, "y ")] {
            ui.add(DragValue::new(part).range(range.clone()).speed(0.2).prefix(prefix)).labelled_by(label);
        }
    });
}

/// A list to choose from, with no name beside it.
pub fn list<T: Copy + PartialEq>(ui: &mut Ui, id: &str, width: f32, value: &mut T, options: &[(T, &str)]) -> Response {
    let chosen = options.iter().find(|(option, _)| option == value).map_or("", |(_, text)| text);
    let list = ComboBox::from_id_salt(id).width(width).height(320.0).selected_text(chosen);
    let shown = list.show_ui(ui, |ui| {
        for &(option, text) in options {
            ui.selectable_value(value, option, text);
        }
    });
    shown.response
}

pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) {
    field(ui, name, |ui, label| {
        list(ui, name, 190.0, value, options).labelled_by(label);
    });
}

pub fn density(ui: &mut Ui, percent: &mut u32) {
    field(ui, "Density", |ui, label| {
        ui.add(egui::Slider::new(percent, 0..=100).suffix("%")).labelled_by(label);
    });
}
