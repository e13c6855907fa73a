//! What a file says. `tags` reads its other lines into it, and `placement` makes it a universe.

use std::mem::discriminant;
use std::sync::OnceLock;

use num_bigint::BigUint;

use super::carried::{CarriedRule, before_end_mark};
use super::disk::rule_folders::RuleFolders;
use super::loss::Loss;
use super::notes::Notes;
use super::stated_rule::StatedRule;
use super::text::OwnedLine;
use crate::error::{Result, bad_input};
use crate::rule::{Rule, State};
use crate::universe::{Cells, MAX_3D_SIDE, Point, Topology};

/// How far down a reader goes for each slice of a pattern with three dimensions: more than any slice's height.
pub const SLICE_PITCH: i64 = 2 * MAX_3D_SIDE;

/// Where a state first comes. Whether the rule has it can only be told once the rule is settled.
#[derive(Debug, Clone, Copy)]
pub(super) struct NewState {
    pub state: State,
    pub line: usize,
}

/// A file as read, before its rule is parsed and its cells are placed.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub notes: Notes,
    /// What has been dropped so far. Placing the cells may drop more.
    pub(super) losses: Vec<Loss>,
    /// From the corner of the pattern's rectangle.
    pub(super) cells: Cells,
    /// Each state above 1 that was higher than all before it.
    pub(super) new_states: Vec<NewState>,
    /// 0 unless the file has three dimensions. Each slice of `cells` is then [`SLICE_PITCH`] below the last.
    pub(super) stated_depth: i64,
    pub(super) position: Option<Point>,
    pub(super) stated_size: Point,
    pub(super) rule: StatedRule,
    /// The text of the rules that the file carries, as far as it has been read, and the line on which that starts.
    pub(super) rule_text: String,
    pub(super) rule_text_line: Option<usize>,
    pub(super) is_rule_end_announced: bool,
    pub(super) carried_rules: Vec<CarriedRule>,
    /// Where else its rule is looked for.
    pub(super) rule_folders: RuleFolders,
    pub(super) found_rule: OnceLock<Result<Rule>>,
    /// The lines after the pattern's end that may give its rule.
    pub(super) afterwords: Vec<OwnedLine>,
    pub(super) generation: BigUint,
    /// The lines that describe a background, less their mark.
    pub(super) background_lines: Vec<OwnedLine>,
}

impl Draft {
    /// Whether the file names a rule at all.
    pub fn states_rule(&self) -> bool {
        self.rule.is_given()
    }

    /// The grid that its rule names, which is the plane if it names none.
    pub fn grid(&self) -> Result<Topology> {
        self.rule.grid()
    }

    /// The highest state so far, or 1.
    #[inline]
    pub(super) fn highest_state(&self) -> State {
        self.new_states.last().map_or(1, |new| new.state)
    }

    /// A reader calls this for each state that it comes to.
    #[inline]
    pub(super) fn note_state(&mut self, state: State, line: usize) {
        if state > self.highest_state() {
            self.new_states.push(NewState { state, line });
        }
    }

    /// Records the first loss of each kind.
    pub(super) fn lose(&mut self, loss: Loss) {
        if !self.losses.iter().any(|known| discriminant(known) == discriminant(&loss)) {
            self.losses.push(loss);
        }
    }

    /// Records that a file of the pattern's zip is left out.
    pub(super) fn lose_file(&mut self, name: String) {
        for loss in &mut self.losses {
            if let Loss::OtherFiles(names) = loss {
                return names.push(name);
            }
        }
        self.losses.push(Loss::OtherFiles(vec![name]));
    }

    /// Settles what can only be told once every line has been read.
    pub(super) fn finish(&mut self) -> Result<()> {
        // With more patterns below, the rule may be theirs.
        let has_others = self.losses.iter().any(|loss| matches!(loss, Loss::OtherPattern { .. }));
        let afterwords = std::mem::take(&mut self.afterwords);
        if !has_others {
            for line in afterwords {
                self.rule.look_in(&line.text, line.number);
            }
        }

        let first_line = self.rule_text_line.unwrap_or(1);
        let rule_text = std::mem::take(&mut self.rule_text);
        self.carried_rules = CarriedRule::all_in(before_end_mark(&rule_text, self.is_rule_end_announced)?, first_line);
        // States that Life lacks must be those of the rule that comes with them.
        if !self.states_rule()
            && self.highest_state() > 1
            && let Some(carried) = self.carried_rules.first()
        {
            self.rule.mention(&carried.name, first_line);
        }
        if let Some(command) = self.notes.cell_command() {
            self.lose(Loss::Script { program: "LifeViewer", command });
        }
        Ok(())
    }

    /// Fails if the file says that it has more cells than were read.
    pub(super) fn check_population(&self, stated: Option<u128>) -> Result<()> {
        let Some(stated) = stated else { return Ok(()) };
        let found = self.cells.population();
        if found < stated {
            return Err(bad_input!("the pattern is cut short: it ends after {found} of its {stated} cells"));
        }
        Ok(())
    }
}
