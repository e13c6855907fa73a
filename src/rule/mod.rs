//! Rules: their names, their states, their definitions, and the circuits that run them.
//!
//! A rule has one of a few [`Form`]s, and each engine has one way of running each form. A family of many-state rules
//! is a file in `family/`, and engines know nothing of it.

mod binary;
pub mod circuit;
pub mod family;
pub(crate) mod hensel;
mod neighbourhood;
mod notation;
mod parse;
pub mod ranged;
pub(crate) mod spelling;
mod state;
mod synthesis;
mod table;
pub mod tree;
mod variants;

use std::fmt;
use std::sync::Arc;

pub use binary::BinaryRule;
pub use family::{Family, Layered};
pub use neighbourhood::{Neighbourhood, cell};
use notation::Spelling;
pub use ranged::Ranged;
pub use state::{Colour, MAX_PLANES, MAX_STATES, Role, State, StateInfo};
pub use table::Table;
pub use tree::RuleFile;
pub use variants::{Condition, Coverage};

use crate::error::{Result, bad_input};

/// A rule, parsed from any of its spellings and displayed in the canonical one. Clones share one definition.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Rule(Arc<Form>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Form {
    /// Two states.
    Binary(BinaryRule),
    /// More states, on top of a two-state rule.
    Layered(Layered),
    /// Whatever a rule file's table or tree says.
    Tree(Arc<RuleFile>),
    /// Lerman's rule in three dimensions: a cell is live if Life says so in this many of the three planes through it.
    Lerman { planes_needed: u8 },
    /// Larger than Life and HROT, which see further than the eight nearest cells.
    Ranged(Ranged),
}

impl From<Form> for Rule {
    fn from(form: Form) -> Self {
        Self(Arc::new(form))
    }
}

impl From<BinaryRule> for Rule {
    fn from(rule: BinaryRule) -> Self {
        Form::Binary(rule).into()
    }
}

impl From<RuleFile> for Rule {
    fn from(file: RuleFile) -> Self {
        Form::Tree(Arc::new(file)).into()
    }
}

impl Rule {
    /// Conway's rule, B3/S23.
    pub fn life() -> Self {
        BinaryRule::life().into()
    }

    /// Life in two colours.
    pub fn immigration() -> Self {
        Form::Layered(Layered { base: BinaryRule::life(), family: Family::Immigration }).into()
    }

    /// The rule of this family on `base`, if there is such a rule.
    pub fn layered(base: BinaryRule, family: Family) -> Result<Self> {
        match family.definition().refusal_of(&base) {
            Some(reason) => Err(bad_input!("{reason}")),
            None => Ok(Form::Layered(Layered { base, family }).into()),
        }
    }

    /// The rule that the text of a `.rule` file defines.
    pub fn from_rule_file(text: &str) -> Result<Self> {
        RuleFile::read(text, tree::Borrowed::default()).map(Self::from)
    }

    /// The names of the rule files that are built in.
    pub fn built_in_files() -> impl Iterator<Item = &'static str> {
        tree::BUILT_IN.iter().map(|built_in| built_in.name)
    }

    /// The names that parse as rules, each with its canonical spelling.
    pub fn well_known() -> &'static [(&'static str, &'static str)] {
        parse::NAMED
    }

    pub fn form(&self) -> &Form {
        &self.0
    }

    /// The file that defines it, if it is a table or a tree.
    pub fn file(&self) -> Option<&RuleFile> {
        match self.form() {
            Form::Tree(file) => Some(file),
            _ => None,
        }
    }

    /// The rule itself, if it has two states and two dimensions.
    pub fn binary(&self) -> Option<&BinaryRule> {
        match self.form() {
            Form::Binary(rule) => Some(rule),
            _ => None,
        }
    }

    /// The rule that engines run in its place. For a table of two states that is the same rule as a circuit, which is
    /// far quicker than looking cells up.
    pub(crate) fn as_stepped(&self) -> Self {
        let Some(file) = self.file().filter(|_| !self.has_many_states()) else { return self.clone() };
        let cells_of = |index: usize| std::array::from_fn(|position| State::from(index & cell::NW >> position != 0));
        BinaryRule::new(Table::from_fn(|index| file.tree().next(cells_of(index)) == 1), self.neighbourhood()).into()
    }

    /// As [`Self::binary`], for a `job` that must refuse any other rule.
    pub fn need_binary(&self, job: &str) -> Result<&BinaryRule> {
        if self.ranged().is_some() {
            return Err(bad_input!("{job} cannot use a Larger than Life rule such as {self}"));
        }
        self.binary().ok_or_else(|| bad_input!("{job} needs a rule with two states and two dimensions, not {self}"))
    }

    /// The two-state rule that it is, or that it is built on.
    pub fn base(&self) -> Option<&BinaryRule> {
        match self.form() {
            Form::Binary(base) | Form::Layered(Layered { base, .. }) => Some(base),
            Form::Tree(_) | Form::Lerman { .. } | Form::Ranged(_) => None,
        }
    }

    pub fn ranged(&self) -> Option<&Ranged> {
        match self.form() {
            Form::Ranged(rule) => Some(rule),
            _ => None,
        }
    }

    pub fn family(&self) -> Option<Family> {
        self.as_layered().map(|layered| layered.family)
    }

    fn as_layered(&self) -> Option<&Layered> {
        match self.form() {
            Form::Layered(layered) => Some(layered),
            _ => None,
        }
    }

    fn definition(&self) -> Option<&dyn family::Definition> {
        self.as_layered().map(|layered| layered.family.definition())
    }

    /// Whether it has three dimensions.
    pub fn is_3d(&self) -> bool {
        matches!(self.form(), Form::Lerman { .. })
    }

    /// The rule for a pattern with two dimensions: Life in place of Lerman's.
    pub fn flat(&self) -> Self {
        if self.is_3d() { Self::life() } else { self.clone() }
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        if let Some(file) = self.file() {
            return file.neighbourhood();
        }
        if let Some(rule) = self.ranged() {
            return rule.neighbourhood();
        }
        self.base().map_or(Neighbourhood::Moore, BinaryRule::neighbourhood)
    }

    /// Whether every other cell has its neighbourhood upside down. A pattern then evolves in another way if it is moved
    /// by an odd number of steps. See [`ranged::Tiling::Triangular`].
    pub fn is_triangular(&self) -> bool {
        self.ranged().is_some_and(|rule| rule.tiling() == ranged::Tiling::Triangular)
    }

    /// How far away a cell's furthest neighbours are. Nothing travels more cells than this in a generation.
    pub fn range(&self) -> u64 {
        self.ranged().map_or(1, |rule| rule.range() as u64)
    }

    /// See [`BinaryRule::alternates`].
    pub fn alternates(&self) -> bool {
        self.base().is_some_and(BinaryRule::alternates) || self.ranged().is_some_and(Ranged::alternates)
    }

    /// Whether the rule stays the same when each neighbour at (dx, dy) is moved to `place(dx, dy)`.
    pub fn is_unchanged_by(&self, place: impl Fn(i64, i64) -> (i64, i64)) -> bool {
        let keeps = |table: &Table| table.rearranged(&place) == *table;
        match self.form() {
            Form::Binary(rule) => keeps(rule.table()),
            Form::Layered(Layered { base, .. }) => {
                let neighbours = base.neighbourhood().neighbours();
                keeps(base.table()) && table::rearrange(neighbours, &place) == neighbours
            }
            Form::Tree(file) => file.is_unchanged_by(place),
            Form::Lerman { .. } => true,
            Form::Ranged(rule) => rule.is_unchanged_by(place),
        }
    }

    /// How many states there are, from 2 to [`MAX_STATES`].
    pub fn states(&self) -> usize {
        if let Some(file) = self.file() {
            return file.tree().states();
        }
        if let Some(rule) = self.ranged() {
            return rule.states();
        }
        self.definition().map_or(2, family::Definition::states)
    }

    pub fn has_many_states(&self) -> bool {
        self.states() > 2
    }

    /// How many bits a state takes.
    pub fn planes(&self) -> usize {
        state::planes_for(self.states())
    }

    /// The lowest planes, which say whether a cell counts towards the population. Under History and Super that is
    /// plane 0, as odd states are live. Otherwise every cell counts that is not in state 0.
    pub fn counted_planes(&self) -> usize {
        if self.definition().is_some_and(family::Definition::counts_only_odd_states) { 1 } else { self.planes() }
    }

    /// `state` must be one of the rule's.
    pub fn state_info(&self, state: State) -> StateInfo {
        match self.definition() {
            _ if state == 0 => StateInfo::DEAD,
            Some(definition) => definition.state_info(state),
            None => match self.form() {
                Form::Tree(file) => file.state_info(state),
                Form::Ranged(rule) => rule.state_info(state),
                _ => StateInfo::LIVE,
            },
        }
    }

    /// What a state is called: by the rule's file, or else as in [`Self::state_info`].
    pub fn state_name(&self, state: State) -> &str {
        self.file().and_then(|file| file.state_name(state)).unwrap_or(self.state_info(state).name)
    }

    /// Whether cells in this state, and in all that it leads to, live and die just as [`Self::base`] says.
    pub fn follows_base(&self, state: State) -> bool {
        if self.file().is_some() || self.ranged().is_some() {
            return state == 0;
        }
        self.definition().is_none_or(|definition| state == 0 || definition.follows_base(state))
    }

    /// Whether a soup's live cells are in state 1 or 2 at the toss of a coin. Otherwise all are in state 1.
    pub fn has_two_sides(&self) -> bool {
        self.family() == Some(Family::Immigration)
    }

    /// Whether the states after 1 are those of a cell that is dying.
    pub fn has_dying_states(&self) -> bool {
        matches!(self.family(), Some(Family::Generations(_))) || self.ranged().is_some()
    }

    /// The state of `other` that is nearest in meaning to this rule's `state`. Live cells stay live.
    pub fn translate(&self, state: State, other: &Self) -> State {
        let kind = |rule: &Self| rule.family().as_ref().map(std::mem::discriminant);
        let is_same_kind = kind(self) == kind(other) || (self.has_dying_states() && other.has_dying_states());
        // Nothing is known of what a file's states mean, so they keep their numbers.
        let keeps_numbers = is_same_kind || self.file().is_some() || other.file().is_some();
        if keeps_numbers && usize::from(state) < other.states() {
            return state;
        }
        let role = self.state_info(state).role;
        let mut candidates = (0..=State::MAX).take(other.states());
        candidates.find(|&candidate| other.state_info(candidate).role == role).unwrap_or(role.is_live().into())
    }

    /// The spelling for files, which Golly can read.
    pub fn portable_name(&self) -> String {
        self.name(Spelling::Portable)
    }

    fn name(&self, spelling: Spelling) -> String {
        match self.form() {
            Form::Binary(rule) => rule.name(spelling),
            Form::Layered(Layered { base, family }) => family.definition().name(base, spelling),
            Form::Tree(file) => file.name.clone(),
            Form::Lerman { planes_needed } => format!("Lerman{planes_needed}"),
            Form::Ranged(rule) => rule.to_string(),
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name(Spelling::Readable))
    }
}
