//! Rules with two states on the 3 x 3 neighbourhood.

use std::fmt;

use super::notation::{self, Spelling};
use super::{Neighbourhood, Table, cell};

/// The index of the neighbourhood in which every cell is live.
const ALL_LIVE: usize = 511;

/// A two-state rule. It is a [`super::Rule`] by itself, and the base of every layered one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BinaryRule {
    table: Table,
    neighbourhood: Neighbourhood,
}

impl BinaryRule {
    pub(super) fn new(table: Table, neighbourhood: Neighbourhood) -> Self {
        Self { table, neighbourhood }
    }

    /// Conway's rule, B3/S23.
    pub fn life() -> Self {
        let table = Table::from_fn(|index| {
            let count = (index & !cell::CENTRE).count_ones();
            count == 3 || (count == 2 && index & cell::CENTRE != 0)
        });
        Self::new(table, Neighbourhood::Moore)
    }

    /// The true next state of every neighbourhood.
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// Whether a cell with no live neighbours is born (B0), so that the vacuum comes to life.
    pub fn lights_vacuum(&self) -> bool {
        self.table.get(0)
    }

    /// Whether even and odd generations have different tables, as they do when the vacuum flashes.
    pub fn alternates(&self) -> bool {
        self.lights_vacuum() && !self.table.get(ALL_LIVE)
    }

    /// The tables that take even, then odd, generations forward when cells are stored as their difference
    /// from the vacuum. Both keep empty space empty, so no engine needs to know about B0.
    pub fn phases(&self) -> [Table; 2] {
        if !self.lights_vacuum() {
            return [self.table; 2];
        }
        let from_live_vacuum = Table::from_fn(|index| self.table.get(ALL_LIVE - index));
        if self.alternates() { [!self.table, from_live_vacuum] } else { [!from_live_vacuum; 2] }
    }

    /// Whether stored cells evolve as in Life, which has circuits of its own.
    pub fn steps_as_life(&self) -> bool {
        self.phases() == Self::life().phases()
    }

    /// `make` of each of [`Self::phases`], which is worked out once if they are the same.
    pub(crate) fn map_phases<T: Clone>(&self, make: impl Fn(&Table) -> T) -> [T; 2] {
        let [even, odd] = self.phases();
        let for_even = make(&even);
        let for_odd = if even == odd { for_even.clone() } else { make(&odd) };
        [for_even, for_odd]
    }

    pub(super) fn name(&self, spelling: Spelling) -> String {
        match notation::conditions(&self.table, self.neighbourhood, spelling) {
            Some(notation::Conditions { birth, survival }) => {
                format!("B{birth}/S{survival}{}", self.neighbourhood.suffix())
            }
            None => notation::map_name(&self.table, self.neighbourhood),
        }
    }
}

impl Default for BinaryRule {
    fn default() -> Self {
        Self::life()
    }
}

impl fmt::Display for BinaryRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name(Spelling::Readable))
    }
}
