//! A rule's table as prime implicants: the smallest sets of cells whose states settle what a cell becomes.
//!
//! With all of them as clauses, the solver draws each local conclusion as soon as it can be drawn.

use crate::rule::Table;

/// Each set of cells is nine bits, as in an index of a [`Table`].
const ALL_CELLS: usize = 511;

/// Some of a neighbourhood's cells, and their states, which settle its fate whatever the others are.
#[derive(Clone, Copy)]
pub struct Implicant {
    /// The cells that matter.
    pub known: usize,
    /// Those of them that are live.
    pub live: usize,
    /// The next state of the middle cell.
    pub lives: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Dies,
    Lives,
    /// It depends on cells that are not known.
    Open,
}

/// The fate of every partly known neighbourhood.
struct Fates(Vec<Fate>);

impl Fates {
    /// It works down from the whole neighbourhoods. A fate is settled if it is the same for both states of one more
    /// cell.
    fn of(table: &Table) -> Self {
        let mut fates = Self(vec![Fate::Open; (ALL_CELLS + 1) * (ALL_CELLS + 1)]);
        for live in 0..=ALL_CELLS {
            fates.0[Self::index(ALL_CELLS, live)] = if table.get(live) { Fate::Lives } else { Fate::Dies };
        }
        for known in (0..ALL_CELLS).rev() {
            let one_more = 1 << known.trailing_ones();
            for live in subsets(known) {
                let if_dead = fates.get(known | one_more, live);
                let if_live = fates.get(known | one_more, live | one_more);
                if if_dead == if_live {
                    fates.0[Self::index(known, live)] = if_dead;
                }
            }
        }
        fates
    }

    fn index(known: usize, live: usize) -> usize {
        (ALL_CELLS + 1) * known + live
    }

    fn get(&self, known: usize, live: usize) -> Fate {
        self.0[Self::index(known, live)]
    }

    /// Whether the fate would be open without any one of the known cells.
    fn needs_every_cell(&self, known: usize, live: usize) -> bool {
        let mut cells = (0..9).map(|bit| 1 << bit).filter(|cell| known & cell != 0);
        cells.all(|cell| self.get(known & !cell, live & !cell) == Fate::Open)
    }
}

/// Every subset of some bits, from all of them down to none.
fn subsets(bits: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(bits), move |&subset| Some(subset.checked_sub(1)? & bits))
}

/// Every implicant that has no cell to spare.
pub fn prime_implicants(table: &Table) -> Vec<Implicant> {
    let fates = Fates::of(table);
    let mut implicants = Vec::new();
    for known in 0..=ALL_CELLS {
        for live in subsets(known) {
            let fate = fates.get(known, live);
            if fate != Fate::Open && fates.needs_every_cell(known, live) {
                implicants.push(Implicant { known, live, lives: fate == Fate::Lives });
            }
        }
    }
    implicants
}
