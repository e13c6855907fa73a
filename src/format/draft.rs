//! What a file says. `tags` reads its other lines into it, and `placement` makes it a universe.

use std::mem::discriminant;

use num_bigint::BigUint;

use super::loss::Loss;
use super::notes::Notes;
use super::stated_rule::StatedRule;
use super::text::OwnedLine;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{MAX_SOLID_SIDE, Pattern, Point, Topology, parse_rule_and_grid};

/// How far down a reader goes for each slice of a pattern with three dimensions: more than any slice's height.
pub const SLICE_PITCH: i64 = 2 * MAX_SOLID_SIDE;

/// A file as read, before its rule is parsed and its cells are placed.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub notes: Notes,
    /// What has been dropped so far. Placing the cells may drop more.
    pub(super) losses: Vec<Loss>,
    /// From the corner of the pattern's rectangle.
    pub(super) cells: Pattern,
    /// Those of Immigration's second colour.
    pub(super) second: Pattern,
    /// 0 unless the file has three dimensions. Each slice of `cells` is then [`SLICE_PITCH`] below the last.
    pub(super) stated_depth: i64,
    pub(super) position: Option<Point>,
    pub(super) stated_size: Point,
    pub(super) rule: StatedRule,
    /// The lines after the pattern's end that may give its rule.
    pub(super) afterwords: Vec<OwnedLine>,
    pub(super) generation: BigUint,
    /// The lines that describe a background, less their mark.
    pub(super) background_lines: Vec<OwnedLine>,
}

impl Draft {
    pub fn states_rule(&self) -> bool {
        self.rule.is_given()
    }

    /// The file's own rule, which is Life if it states none.
    pub fn rule(&self) -> Result<Rule> {
        self.rule.check_agreed()?;
        self.rule.parsed()
    }

    /// The grid that its rule names, which is the plane if it names none.
    pub fn grid(&self) -> Result<Topology> {
        self.rule.grid()
    }

    /// Records the first loss of each kind.
    pub(super) fn lose(&mut self, loss: Loss) {
        if !self.losses.iter().any(|known| discriminant(known) == discriminant(&loss)) {
            self.losses.push(loss);
        }
    }

    /// Settles what can only be told once every line has been read.
    pub(super) fn finish(&mut self) {
        // With more patterns below, the rule may be theirs.
        let has_others = self.losses.iter().any(|loss| matches!(loss, Loss::OtherPattern { .. }));
        let afterwords = std::mem::take(&mut self.afterwords);
        if !has_others {
            for line in afterwords {
                self.rule.look_in(&line.text, line.number);
            }
        }
        if self.rule.is_annotated() {
            self.lose(Loss::Marks);
        }
        if let Some(command) = self.notes.cell_command() {
            self.lose(Loss::Script { program: "LifeViewer", command });
        }
    }

    /// Fails if the file says that it has more cells than were read.
    pub(super) fn check_population(&self, stated: Option<u128>) -> Result<()> {
        let found = self.cells.population();
        match stated.filter(|&stated| stated > found) {
            Some(stated) => Err(bad_input!("the pattern is cut short: it ends after {found} of its {stated} cells")),
            None => Ok(()),
        }
    }

    pub(super) fn has_colours(&self) -> bool {
        self.rule.parsed().is_ok_and(|rule| rule.has_colours())
    }

    /// Whether a cell in this state is live.
    pub(super) fn is_live(&self, state: u32) -> Result<bool> {
        if state == 6 && self.rule.is_annotated() {
            return Err(bad_input!(
                "state 6 (F) of a History or Super rule kills its neighbours, so two states cannot stand for it"
            ));
        } else if state <= 1 || self.rule.is_annotated() {
            return Ok(state % 2 == 1);
        } else if self.has_colours() {
            return Err(bad_input!(
                "a cell has state {state}, but Immigration is read only from RLE, with states 0 to 2"
            ));
        }
        // The rule is the better explanation, if it is one with more states.
        parse_rule_and_grid(self.rule.text())?;
        Err(bad_input!("a cell has state {state}, but the rule has only two states"))
    }
}
