//! The toggles for a rule that is built on births and survivals.

use egui::{Button, DragValue, Label, Stroke, Ui, vec2};

use crate::Result;
use crate::app::action::{Action, Actions};
use crate::app::widgets::{list, name_for_readers, named};
use crate::rule::{BinaryRule, Condition, Coverage, Family, MAX_STATES, Neighbourhood, Rule};
use crate::session::Edit;

const NEIGHBOURHOODS: [(Neighbourhood, &str); 3] = [
    (Neighbourhood::Moore, "8, square"),
    (Neighbourhood::Hexagonal, "6, hexagonal"),
    (Neighbourhood::VonNeumann, "4, von Neumann"),
];

pub fn show(ui: &mut Ui, rule: &Rule, actions: &mut Actions) {
    let Some(base) = rule.base() else { return };
    digits(ui, "Born", Condition::Birth, rule, base, actions);
    digits(ui, "Survives", Condition::Survival, rule, base, actions);
    ui.horizontal(|ui| {
        row_name(ui, "Neighbours");
        let mut neighbourhood = base.neighbourhood();
        name_for_readers(&list(ui, "neighbours", 124.0, &mut neighbourhood, &NEIGHBOURHOODS), "Neighbourhood");
        if neighbourhood != base.neighbourhood() {
            change_to(rule.with_base(base.with_neighbourhood(neighbourhood)), actions);
        }
        if matches!(rule.family(), None | Some(Family::Generations(_))) {
            states(ui, rule, base, actions);
        }
    });
}

fn change_to(rule: Result<Rule>, actions: &mut Actions) {
    actions.push(rule.map_or_else(Action::Complain, |rule| Edit::SetRule(rule).into()));
}

fn row_name(ui: &mut Ui, name: &str) {
    ui.allocate_ui_with_layout(vec2(72.0, 21.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
        ui.set_min_width(72.0);
        ui.add(Label::new(name));
    });
}

/// A toggle for each number of neighbours. One that holds for only some of their arrangements is outlined.
fn digits(ui: &mut Ui, name: &str, with: fn(u32) -> Condition, rule: &Rule, base: &BinaryRule, actions: &mut Actions) {
    ui.horizontal(|ui| {
        row_name(ui, name);
        ui.spacing_mut().item_spacing.x = 2.0;
        for count in 0..=base.neighbourhood().size() {
            let coverage = base.coverage(with(count));
            let mut button =
                Button::new(count.to_string()).selected(coverage == Coverage::All).min_size(vec2(24.0, 0.0));
            let mut more = "";
            if coverage == Coverage::Some {
                button = button.stroke(Stroke::new(1.5, ui.visuals().selection.bg_fill));
                more = "only in some arrangements";
            }
            if named(ui.add(button), &format!("{name} with {count}"), more).clicked() {
                change_to(rule.with_base(base.with_condition(with(count), coverage != Coverage::All)), actions);
            }
        }
    });
}

/// The rule changes only when the user has finished, since passing through a lower number would drop cells.
fn states(ui: &mut Ui, rule: &Rule, base: &BinaryRule, actions: &mut Actions) {
    let dragged_to = ui.scope_id().with("states dragged to");
    let mut states = ui.data_mut(|data| data.remove_temp(dragged_to)).unwrap_or(rule.states());
    let field =
        DragValue::new(&mut states).range(2..=MAX_STATES).speed(0.1).suffix(" states").update_while_editing(false);
    let response = named(ui.add(field), "Number of states", "With more than 2, cells fade as they die");
    if response.dragged() {
        ui.data_mut(|data| data.insert_temp(dragged_to, states));
    } else if states != rule.states() {
        change_to(Rule::generations(*base, states), actions);
    }
}
