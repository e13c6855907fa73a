//! Families of many-state rules that are layered on a two-state rule.
//!
//! Each family is defined twice, and tests hold the two equal. Its [`Definition`] gives the next state of one cell, for
//! the reference engine. Its [`Logic`] does the same for many cells at once, and every other engine runs that: the CPU
//! on vectors, and the GPU as WGSL that the same code writes.

mod definition;
mod generations;
mod history;
mod immigration;
mod investigator;
pub mod logic;
mod super_history;

pub(super) use definition::Definition;
use definition::Surroundings;
pub use generations::Generations;
use logic::{Logic, LogicUser, Probe};

use super::state::planes_for;
use super::{BinaryRule, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Generations(Generations),
    History,
    Super,
    Investigator,
    Immigration,
}

impl Family {
    pub(super) fn definition(&self) -> &dyn Definition {
        match self {
            Self::Generations(generations) => generations,
            Self::History => &history::History,
            Self::Super => &super_history::Super,
            Self::Investigator => &investigator::Investigator,
            Self::Immigration => &immigration::Immigration,
        }
    }

    /// Hands the family's [`Logic`] to `user`, which is compiled afresh for each.
    #[inline(always)]
    pub fn with_logic<U: LogicUser>(self, user: U) -> U::Output {
        match self {
            Self::Generations(generations) => generations.with_logic(user),
            Self::History => user.use_logic(history::History),
            Self::Super => user.use_logic(super_history::Super),
            Self::Investigator => user.use_logic(investigator::Investigator),
            Self::Immigration => user.use_logic(immigration::Immigration),
        }
    }

    /// How many bits a state takes.
    pub fn planes(self) -> usize {
        planes_for(self.definition().states())
    }

    /// See [`Logic::PROBES`].
    pub fn probes(self) -> &'static [Probe] {
        struct Probes;
        impl LogicUser for Probes {
            type Output = &'static [Probe];
            fn use_logic<L: Logic>(self, _: L) -> Self::Output {
                L::PROBES
            }
        }
        self.with_logic(Probes)
    }
}

/// A family's rule on one two-state base.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layered {
    pub base: BinaryRule,
    pub family: Family,
}

impl Layered {
    /// The next state of the middle of nine cells, in reading order. `base_lives` is the base rule's verdict on a
    /// [`super::Table`] index.
    pub fn next(&self, cells: [State; 9], base_lives: &dyn Fn(usize) -> bool) -> State {
        self.family.definition().next(&Surroundings { cells, neighbourhood: self.base.neighbourhood(), base_lives })
    }
}
