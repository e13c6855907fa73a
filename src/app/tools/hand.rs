//! The stamp in hand, and what becomes of its rule.

use crate::app::notices::{Notices, Offer};
use crate::app::services::Services;
use crate::app::stamp::{Destination, Origin, PickedUp, Stamp, StatedRule};
use crate::rule::Rule;
use crate::session::edit::is_built_on;
use crate::session::{Edit, Status};
use crate::universe::Orientation;

#[derive(Default)]
pub struct Hand {
    stamp: Option<Stamp>,
    /// The rule that an empty universe takes when the stamp is put down.
    rule_to_take: Option<Rule>,
}

/// Whether live cells do the same under both rules, as under Life, LifeHistory and Immigration.
fn run_alike(first: &Rule, second: &Rule) -> bool {
    let Some(&base) = first.base() else { return false };
    is_built_on(first, &base.into()) && is_built_on(second, &base.into())
}

/// Offers the stamp's own `rule`, unless it would make no difference to the stamp.
fn offer_rule(rule: Rule, stamp: &Stamp, status: &Status, notices: &mut Notices) {
    let in_use = &status.shape.rule;
    let loses_states = stamp.cells.lose_states(&stamp.rule, in_use);
    if run_alike(&rule, in_use) && !loses_states {
        return;
    }
    let mut text = format!("This pattern's rule is {rule}, but the universe's is {in_use}");
    if loses_states {
        text += ", which lacks some of its states";
    }
    // Only a new universe can have another number of dimensions.
    let can_change = !in_use.is_3d();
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
        self.rule_to_take = None;
        notices.clear_warnings();
        notices.warn_of_losses("Picked it up", &losses);
        if let Some(grid) = grid
            && grid != status.shape.topology
        {
            notices.say(format!("It was made for the grid {grid}. Open it to have that too"));
        }
        let in_use = status.shape.rule.flat();
        match rule {
            StatedRule::None => {}
            StatedRule::Known(rule) if rule == in_use || is_built_on(&in_use, &rule) => {}
            StatedRule::Known(rule) if status.takes_any_rule() => self.rule_to_take = Some(rule),
            StatedRule::Known(rule) => offer_rule(rule, &stamp, status, notices),
            StatedRule::Unknown(error) => notices.warn(format!("Only its cells were picked up: {error}"), None),
        }
        self.stamp = Some(stamp);
    }

    pub fn let_go(&mut self) {
        *self = Self::default();
    }

    pub fn turn(&mut self, orientation: Orientation, destination: &Destination) {
        self.stamp = self.stamp.as_ref().map(|stamp| stamp.turned(orientation, destination));
    }

    /// Makes the edit that pastes the stamp. A rule that comes with it is undone with it.
    pub fn put_down(&mut self, paste: Edit, services: &mut Services) {
        let Some(stamp) = &self.stamp else { return };
        let Services { document, notices, .. } = services;
        document.begin_gesture();
        match self.rule_to_take.take() {
            Some(rule) if document.status().takes_any_rule() => {
                notices.say(format!("The rule is now {rule}"));
                document.edit(Edit::SetRule(rule));
            }
            Some(rule) => offer_rule(rule, stamp, document.status(), notices),
            None => {}
        }
        document.edit(paste);
        document.end_gesture();
        if stamp.origin == Origin::Clipboard {
            self.let_go();
        }
    }
}
