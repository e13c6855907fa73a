//! The rule explorer: a box to type a rule in, its conditions as toggles, random rules, and a gallery of named ones.

mod conditions;
mod gallery;
mod preview;

use egui::{Button, Key, Ui};

use self::gallery::Gallery;
use crate::app::action::{Actions, RuleAction};
use crate::app::notices::Offer;
use crate::app::rule_trail::{RuleTrail, run_new_soup};
use crate::app::rulebook::{Received, RuleAndGrid, RuleLookup};
use crate::app::scene::Scene;
use crate::app::services::Services;
use crate::app::widgets::{closable_title, main_button, name_for_readers, problem, text_box_taking_focus};
use crate::session::Edit;

const HINT: &str = "B3/S23, B2-a/S12, B2/S34H or a MAP\n\
    B2/S/3 for Generations\n\
    LifeHistory, LifeSuper or LifeInvestigator for marks\n\
    R5,C0,M1,S34..58,B34..45,NM for Larger than Life\n\
    A name, such as HighLife or WireWorld, or that of a rule file\n\
    Add a grid such as :T200,100 for a torus";

#[derive(Default)]
struct RuleBox {
    text: String,
    /// The universe's rule and grid, when the text was last set from them.
    in_use: String,
    lookup: RuleLookup,
    wants_focus: bool,
    /// Whether the rule is to be used as soon as it has been found.
    is_entered: bool,
}

impl RuleBox {
    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        let in_use = scene.status().shape.rule_name();
        if in_use != self.in_use {
            self.text.clone_from(&in_use);
            self.in_use = in_use;
            self.lookup = RuleLookup::default();
        }
        ui.horizontal(|ui| {
            let takes_focus = std::mem::take(&mut self.wants_focus);
            let width = ui.available_width() - 72.0;
            let response = text_box_taking_focus(ui, &mut self.text, width, takes_focus);
            name_for_readers(&response, "Rule");
            self.is_entered |= response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            response.on_hover_text(HINT);
            let is_changed = self.text != self.in_use;
            self.is_entered |= ui.add_enabled_ui(is_changed, |ui| main_button(ui, "Change")).inner.clicked();
        });
        let Some(found) = self.lookup.get(&self.text, scene.services) else { return };
        let is_entered = std::mem::take(&mut self.is_entered);
        match found {
            Ok(RuleAndGrid { rule, grid }) if is_entered && self.text != self.in_use => {
                actions.push(Edit::SetRuleAndGrid { rule, grid })
            }
            Ok(_) => {}
            Err(error) => problem(ui, &error),
        }
    }
}

#[derive(Default)]
pub struct RulesPanel {
    /// `None` while the panel is closed.
    gallery: Option<Gallery>,
    rule_box: RuleBox,
    trail: RuleTrail,
}

impl RulesPanel {
    pub fn is_open(&self) -> bool {
        self.gallery.is_some()
    }

    /// Opens it if need be, and gives its box the keyboard.
    pub fn open(&mut self, services: &Services) {
        self.gallery.get_or_insert_with(|| Gallery::new(services));
        self.rule_box = RuleBox { wants_focus: true, ..RuleBox::default() };
    }

    pub fn close(&mut self) {
        self.gallery = None;
    }

    /// Call in a frame that does not show it.
    pub fn stop_previews(&mut self) {
        if let Some(gallery) = &mut self.gallery {
            gallery.stop_previews();
        }
    }

    pub fn perform(&mut self, action: RuleAction, services: &mut Services) {
        let outcome = match action {
            RuleAction::NextRandom => self.trail.go_on(services),
            RuleAction::PreviousRandom => self.trail.go_back(services),
            RuleAction::NewSoup => run_new_soup(services),
            RuleAction::Receive(received) => return self.receive(received, services),
            RuleAction::Close => return self.close(),
        };
        if let Err(error) = outcome {
            services.notices.complain(&error);
        }
    }

    /// An empty universe takes the rule, and any other is offered it.
    fn receive(&mut self, Received { rule, failure }: Received, services: &mut Services) {
        let mut news = match failure {
            None => format!("Installed the rule {rule}"),
            Some(error) => format!("Read the rule {rule}, but {error}"),
        };
        if let Some(fault) = rule.file().and_then(|file| file.icon_fault.as_ref()) {
            news += &format!(". Its icons are damaged, and are not used: {fault}");
        }
        if services.status().takes_any_rule() {
            services.notices.warn(format!("{news}. It is now in use"), None);
            services.document.edit(Edit::SetRule(rule));
        } else {
            services.notices.warn(news, Some(Offer { label: "Use it", edit: Edit::SetRule(rule) }));
        }
        if let Some(gallery) = &mut self.gallery {
            gallery.refresh(services);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        let Some(gallery) = &mut self.gallery else { return };
        if closable_title(ui, "Rule and grid") {
            actions.push(RuleAction::Close);
        }
        self.rule_box.show(ui, scene, actions);
        let rule = &scene.status().shape.rule;
        if rule.is_3d() {
            ui.weak("A 3D torus runs Lerman2 or Lerman3. For any other rule, make a new universe.");
            return;
        }
        conditions::show(ui, rule, actions);
        ui.separator();
        random_rules(ui, &self.trail, actions);
        ui.separator();
        gallery.show(ui, scene, actions);
    }
}

fn random_rules(ui: &mut Ui, trail: &RuleTrail, actions: &mut Actions) {
    ui.horizontal(|ui| {
        let previous = ui.add_enabled(trail.can_go_back(), Button::new("Previous rule"));
        if previous.on_hover_text("Run from the start under the rule before").clicked() {
            actions.push(RuleAction::PreviousRandom);
        }
        let hint = "Run from the start under a random rule of the same family";
        if ui.button("Next random rule").on_hover_text(hint).clicked() {
            actions.push(RuleAction::NextRandom);
        }
        if ui.button("New soup").on_hover_text("Run random cells in place of these. Undo brings them back").clicked() {
            actions.push(RuleAction::NewSoup);
        }
    });
}
