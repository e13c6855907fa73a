//! The stamp in hand, and what becomes of its rule.

use crate::app::notices::{Notices, Offer};
use crate::app::services::Services;
use crate::app::stamp::{Origin, PickedUp, Stamp, StatedRule};
use crate::rule::Rule;
use crate::session::{Edit, Status};
use crate::universe::Orientation;

#[derive(Default)]
pub struct Hand {
    stamp: Option<Stamp>,
    /// The rule that an empty universe takes when the stamp is put down.
    rule_to_take: Option<Rule>,
}

/// Whether a pattern that was made for `own` is at home under the rule that is `in_use`.
fn suits(own: Rule, in_use: Rule) -> bool {
    // Immigration is Life with colours added.
    own == in_use.flat() || (own == Rule::life() && in_use.has_colours())
}

/// Whether the universe is empty, so that a change of rule spoils nothing.
fn takes_any_rule(status: &Status) -> bool {
    let is_empty = status.is_counted && status.census.bbox.is_none() && status.shape.background.is_none();
    is_empty && !status.shape.rule.is_solid()
}

fn offer_rule(rule: Rule, status: &Status, notices: &mut Notices) {
    let in_use = &status.shape.rule;
    let text = format!("This pattern's rule is {rule}, but the universe's is {in_use}");
    // Only a new universe can have another number of dimensions.
    let can_change = !in_use.is_solid();
    notices.warn(text, can_change.then_some(Offer { label: "Use its rule", edit: Edit::SetRule(rule) }));
}

impl Hand {
    pub fn stamp(&self) -> Option<&Stamp> {
        self.stamp.as_ref()
    }

    pub fn rule_to_take(&self) -> Option<&Rule> {
        self.rule_to_take.as_ref()
    }

    pub fn hold(&mut self, picked_up: PickedUp, status: &Status, notices: &mut Notices) {
        let PickedUp { stamp, rule, grid, losses } = picked_up;
        *self = Self { stamp: Some(stamp), rule_to_take: None };
        notices.clear_warnings();
        notices.warn_of_losses("Picked it up", &losses);
        if let Some(grid) = grid
            && grid != status.shape.topology
        {
            notices.say(format!("It was made for the grid {grid}. Open it to have that too"));
        }
        match rule {
            StatedRule::None => {}
            StatedRule::Known(rule) if suits(rule, status.shape.rule) => {}
            StatedRule::Known(rule) if takes_any_rule(status) => self.rule_to_take = Some(rule),
            StatedRule::Known(rule) => offer_rule(rule, status, notices),
            StatedRule::Unknown(error) => notices.warn(format!("Only its cells were picked up: {error}"), None),
        }
    }

    pub fn let_go(&mut self) {
        *self = Self::default();
    }

    pub fn turn(&mut self, context: &egui::Context, orientation: Orientation) {
        self.stamp = self.stamp.as_ref().map(|stamp| stamp.turned(context, orientation));
    }

    /// Makes the edit that pastes the stamp. A rule that comes with it is undone with it.
    pub fn put_down(&mut self, paste: Edit, services: &mut Services) {
        let Services { document, notices, .. } = services;
        document.begin_gesture();
        match self.rule_to_take.take() {
            Some(rule) if takes_any_rule(document.status()) => {
                notices.say(format!("The rule is now {rule}"));
                document.edit(Edit::SetRule(rule));
            }
            Some(rule) => offer_rule(rule, document.status(), notices),
            None => {}
        }
        document.edit(paste);
        document.end_gesture();
        self.stamp.take_if(|stamp| stamp.origin == Origin::Clipboard);
    }
}
