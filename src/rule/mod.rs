//! Two-state rules on the 3 x 3 neighbourhood: strings, transition tables and circuits.

pub mod circuit;
mod notation;
mod parse;
pub(crate) mod spelling;
mod synthesis;
mod table;

use std::fmt;

pub(crate) use parse::without_annotation;
pub use table::Table;

/// The bit of each cell in a [`Table`] index. This is the order of Golly's MAP strings.
pub mod cell {
    pub const NW: usize = 256;
    pub const N: usize = 128;
    pub const NE: usize = 64;
    pub const W: usize = 32;
    pub const CENTRE: usize = 16;
    pub const E: usize = 8;
    pub const SW: usize = 4;
    pub const S: usize = 2;
    pub const SE: usize = 1;
}

/// Which of the eight surrounding cells a rule looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    Moore,
    /// The square grid sheared into hexagons: NE and SW are ignored.
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    fn neighbours(self) -> usize {
        use cell::*;
        match self {
            Self::Moore => 511 & !CENTRE,
            Self::Hexagonal => 511 & !(CENTRE | NE | SW),
            Self::VonNeumann => N | W | E | S,
        }
    }
}

/// A game that is built on Life's table, but is more than two states on a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variation {
    /// Live cells have one of two colours, and a newborn takes that of most of its parents.
    Immigration,
    /// Three dimensions. A cell is live if Life says so in this many of the three planes through it. The board is a
    /// stack of `depth` slices, or 0 if the torus has not been chosen yet.
    Lerman { planes: u8, depth: u16 },
}

/// A rule, parsed from any of its spellings and displayed in the canonical one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    table: Table,
    neighbourhood: Neighbourhood,
    variation: Option<Variation>,
}

impl Rule {
    /// Conway's rule, B3/S23.
    pub fn life() -> Self {
        let table = Table::from_fn(|index| {
            let count = (index & !cell::CENTRE).count_ones();
            count == 3 || (count == 2 && index & cell::CENTRE != 0)
        });
        Self::new(table, Neighbourhood::Moore)
    }

    fn new(table: Table, neighbourhood: Neighbourhood) -> Self {
        Self { table, neighbourhood, variation: None }
    }

    pub fn of(variation: Variation) -> Self {
        Self { variation: Some(variation), ..Self::life() }
    }

    pub fn variation(&self) -> Option<Variation> {
        self.variation
    }

    pub fn has_colours(&self) -> bool {
        self.variation == Some(Variation::Immigration)
    }

    pub fn is_solid(&self) -> bool {
        matches!(self.variation, Some(Variation::Lerman { .. }))
    }

    /// The rule for a pattern with two dimensions: Life in place of Lerman's.
    pub fn flat(self) -> Self {
        if self.is_solid() { Self::life() } else { self }
    }

    /// `make` of each of [`Self::phases`], which is worked out once if they are the same.
    pub(crate) fn map_phases<T: Clone>(&self, make: impl Fn(&Table) -> T) -> [T; 2] {
        let [even, odd] = self.phases();
        let first = make(&even);
        [first.clone(), if even == odd { first } else { make(&odd) }]
    }

    /// Refuses a variation, for a `job` that needs an ordinary rule.
    pub fn check_plain(&self, job: &str) -> crate::Result<()> {
        self.variation.map_or(Ok(()), |_| {
            Err(crate::error::bad_input!("{job} needs a rule with two states and two dimensions, not {self}"))
        })
    }

    /// The true next state of every neighbourhood.
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// The tables that take even, then odd, generations forward when cells are stored as their difference
    /// from the vacuum. Both keep empty space empty, so no engine needs to know about B0.
    pub fn phases(&self) -> [Table; 2] {
        let table = self.table;
        let from_live_vacuum = Table::from_fn(|index| table.get(511 - index));
        match (table.get(0), table.get(511)) {
            (false, _) => [table; 2],
            (true, true) => [!from_live_vacuum; 2],
            (true, false) => [!table, from_live_vacuum],
        }
    }

    /// Whether even and odd generations have different tables, as they do when the vacuum flashes.
    pub fn alternates(&self) -> bool {
        self.table.get(0) && !self.table.get(511)
    }

    /// The spelling for files. Golly has no letters for hexagonal rules, so those are written as MAP.
    pub fn portable_name(&self) -> String {
        if self.neighbourhood == Neighbourhood::Hexagonal { notation::name(self, false) } else { self.to_string() }
    }

    /// The names that parse as rules, each with its B/S spelling.
    pub fn well_known() -> &'static [(&'static str, &'static str)] {
        parse::NAMED
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.variation {
            None => f.write_str(&notation::name(self, true)),
            Some(Variation::Immigration) => f.write_str("Immigration"),
            Some(Variation::Lerman { planes, .. }) => write!(f, "Lerman{planes}"),
        }
    }
}
