//! Picking a pattern up from the clipboard or the library, and what becomes of its rule.

use super::Explorer;
use super::canvas::Stamp;
use super::notices::Offer;
use crate::Result;
use crate::format::{self, Draft, Loss};
use crate::rule::Rule;
use crate::session::Command;
use crate::universe::{Topology, Universe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It is put down once. Text with no rule may be meant for any.
    Clipboard,
    /// It is stamped many times. A file with no rule is Life, as when it is opened.
    Library,
}

struct PickedUp {
    stamp: Stamp,
    /// `None` if it has none, and an error if it has one that cannot be run.
    rule: Option<Result<Rule>>,
    /// The bounded grid that it was made for.
    grid: Option<Topology>,
    losses: Vec<Loss>,
}

fn prepare(draft: Draft, origin: Origin, in_use: Rule, context: &egui::Context) -> Result<PickedUp> {
    let rule = (origin == Origin::Library || draft.states_rule()).then(|| draft.rule());
    let grid = draft.grid().ok().filter(|grid| !grid.is_plane());
    // Its colours are kept, in case its rule is taken too.
    let coloured = rule.clone().and_then(Result::ok).filter(Rule::has_colours);
    let file = draft.place_replacing(Some(coloured.unwrap_or(in_use.flat())), Some(Topology::PLANE))?;
    let tinted = file.universe.tinted();
    let mut losses = file.losses;
    let cells = if file.universe.background.is_some() {
        losses.push(Loss::Background);
        file.universe.true_cells(file.frame)
    } else {
        file.universe.cells
    };
    let stamp = Stamp::new(context, [cells, tinted], file.frame, origin == Origin::Clipboard);
    Ok(PickedUp { stamp, rule, grid, losses })
}

/// Whether a pattern that was made for `own` is at home under the rule that is `in_use`.
fn suits(own: Rule, in_use: Rule) -> bool {
    // Immigration is Life with colours added.
    own == in_use.flat() || (own == Rule::life() && in_use.has_colours())
}

impl Explorer {
    /// Takes text from the clipboard.
    pub fn paste(&mut self, text: String) {
        let read = move || format::parse(&text).map_err(|error| error.at("The clipboard"));
        if std::mem::take(&mut self.opens_clipboard) {
            return self.open_with(None, false, move || read()?.place());
        }
        self.pick_up(read, Origin::Clipboard);
    }

    /// Puts a pattern under the cursor.
    pub(super) fn pick_up(&mut self, read: impl FnOnce() -> Result<Draft> + Send + 'static, origin: Origin) {
        let context = self.context.clone();
        let in_use = self.status.shape.rule;
        self.dispatcher.spawn(move || prepare(read()?, origin, in_use, &context), Self::hold);
    }

    fn hold(&mut self, PickedUp { stamp, rule, grid, losses }: PickedUp) {
        self.stamp = Some(stamp);
        self.rule_to_take = None;
        self.clear_warnings();
        self.warn_of_losses("Picked it up", &losses);
        if let Some(grid) = grid.filter(|&grid| grid != self.status.shape.topology) {
            self.say(format!("It was made for the grid {grid}. Open it to have that too"));
        }
        match rule {
            Some(Ok(rule)) if suits(rule, self.status.shape.rule) => {}
            Some(Ok(rule)) if self.takes_any_rule() => self.rule_to_take = Some(rule),
            Some(Ok(rule)) => self.offer_rule(rule),
            Some(Err(error)) => self.warn(format!("Only its cells were picked up: {error}"), None),
            None => {}
        }
    }

    /// Whether the universe is empty, so that a change of rule spoils nothing.
    fn takes_any_rule(&self) -> bool {
        let Universe { rule, background, .. } = &self.status.shape;
        let is_empty = self.status.is_counted && self.status.census.bbox.is_none() && background.is_none();
        is_empty && !rule.is_solid()
    }

    fn offer_rule(&mut self, rule: Rule) {
        let in_use = self.status.shape.rule;
        // Only a new universe can have another number of dimensions.
        let offer = (!in_use.is_solid())
            .then(|| Offer { label: "Use its rule", accept: Box::new(move |explorer| explorer.set_rule(rule)) });
        self.warn(format!("This pattern's rule is {rule}, but the universe's is {in_use}"), offer);
    }

    fn set_rule(&mut self, rule: Rule) {
        self.send(Command::Transform(Box::new(move |old| Ok(Universe { rule, second: old.tinted(), ..old }))));
    }

    /// Call as a pattern is put down.
    pub(super) fn take_its_rule(&mut self) {
        match self.rule_to_take.take() {
            Some(rule) if self.takes_any_rule() => {
                self.set_rule(rule);
                self.say(format!("The rule is now {rule}"));
            }
            Some(rule) => self.offer_rule(rule),
            None => {}
        }
    }
}
