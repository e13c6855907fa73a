//! The Rule and grid dialog.

use egui::Ui;

use super::dialog::{Dialog, Flow, finish};
use crate::app::action::Actions;
use crate::app::scene::Scene;
use crate::app::widgets::{choice, focused_text_box};
use crate::rule::Rule;
use crate::session::Edit;
use crate::universe::parse_rule_and_grid;

const HINT: &str = "B/S, Hensel, hexagonal (H), von Neumann (V), MAP or Immigration.\n\
    Add a number of states for Generations, as in B2/S/3.\n\
    Add History, Super or Investigator for marks, as in LifeHistory.\n\
    Add a grid such as :T200,100 for a torus.";

pub struct RuleAndGrid {
    text: String,
}

impl RuleAndGrid {
    pub fn new(scene: &Scene) -> Self {
        Self { text: scene.status().shape.rule_name() }
    }

    /// Replaces the rule in the box, and keeps the grid after it.
    fn set_rule(&mut self, rule: &str) {
        let end = self.text.find(':').unwrap_or(self.text.len());
        self.text.replace_range(..end, rule);
    }
}

impl Dialog for RuleAndGrid {
    fn title(&self) -> &'static str {
        "Rule and grid"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        focused_text_box(ui, "Rule", &mut self.text, 280.0);
        let well_known: Vec<_> = Rule::well_known().iter().map(|&(name, spelling)| (Some(spelling), name)).collect();
        let mut chosen = None;
        choice(ui, "Well known", &mut chosen, &well_known);
        if let Some(spelling) = chosen {
            self.set_rule(spelling);
        }
        ui.weak(HINT);
        let edit = parse_rule_and_grid(&self.text).map(|(rule, grid)| Edit::SetRuleAndGrid { rule, grid });
        finish(ui, "Change", edit, actions)
    }
}
