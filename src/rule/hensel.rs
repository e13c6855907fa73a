//! Hensel's classes: the arrangements of some neighbours that are the same but for turns and flips.

use super::Table;
use super::cell::*;

/// Each letter, with one of its arrangements, for up to four neighbours.
#[rustfmt::skip]
pub(super) const EXAMPLES: &[(char, usize)] = &[
    ('c', NW), ('e', N),
    ('a', NW | N), ('c', NW | NE), ('e', N | W), ('i', W | E), ('k', NW | E), ('n', NE | SW),
    ('a', NW | N | W), ('c', NW | NE | SW), ('e', N | W | E), ('i', NW | N | NE), ('j', N | NE | W),
    ('k', N | E | SW), ('n', NW | NE | W), ('q', N | NE | SW), ('r', NW | W | E), ('y', NW | E | SW),
    ('a', NW | N | NE | W), ('c', NW | NE | SW | SE), ('e', N | W | E | S), ('i', NW | NE | W | E),
    ('j', N | W | E | SW), ('k', NW | N | E | SW), ('n', NW | N | NE | SW), ('q', N | NE | E | SW),
    ('r', NW | N | W | E), ('t', NW | W | E | SW), ('w', N | NE | W | SW), ('y', NW | NE | E | SW),
    ('z', NE | W | E | SW),
];

/// The examples of fewer than four neighbours. Each also stands for the class with that many dead ones.
const SPARSE_EXAMPLES: usize = 18;

#[derive(Debug, Clone, Copy)]
pub struct Class {
    /// How many neighbours are live.
    pub count: u32,
    /// The first `distinct` are its arrangements. Each has the [`super::cell`] bits of its live neighbours, or those of
    /// its dead ones if they are fewer.
    pub minorities: [usize; 8],
    pub distinct: usize,
}

/// Every class of from one to seven neighbours. They are constants, so that code can be compiled for each.
pub const CLASSES: [Class; EXAMPLES.len() + SPARSE_EXAMPLES] = {
    let mut classes = [Class::of(0); EXAMPLES.len() + SPARSE_EXAMPLES];
    let mut number = 0;
    while number < EXAMPLES.len() {
        let class = Class::of(EXAMPLES[number].1);
        classes[number] = class;
        if number < SPARSE_EXAMPLES {
            classes[EXAMPLES.len() + number] = Class { count: 8 - class.count, ..class };
        }
        number += 1;
    }
    classes
};

/// An arrangement with its top and bottom rows swapped.
const fn flipped(cells: usize) -> usize {
    (cells & (NW | N | NE)) >> 6 | cells & (W | E) | (cells & (SW | S | SE)) << 6
}

/// An arrangement with its rows for columns.
const fn transposed(cells: usize) -> usize {
    cells & (NW | SE) | (cells & (N | E)) >> 2 | (cells & (W | S)) << 2 | (cells & NE) >> 4 | (cells & SW) << 4
}

impl Class {
    const fn of(example: usize) -> Self {
        let mut class = Self { count: example.count_ones(), minorities: [0; 8], distinct: 0 };
        // Flipping and transposing by turns goes through all eight symmetries.
        let mut image = example;
        let mut symmetry = 0;
        while symmetry < 8 {
            let mut earlier = 0;
            while earlier < class.distinct && class.minorities[earlier] != image {
                earlier += 1;
            }
            if earlier == class.distinct {
                class.minorities[earlier] = image;
                class.distinct += 1;
            }
            image = if symmetry % 2 == 0 { flipped(image) } else { transposed(image) };
            symmetry += 1;
        }
        class
    }

    /// Whether its minorities are the dead neighbours.
    pub const fn is_crowded(&self) -> bool {
        self.count > 4
    }

    /// What `table` does to a live or a dead cell in this class. `None` if it treats the arrangements differently.
    pub fn outcome(&self, table: &Table, is_live: bool) -> Option<bool> {
        let inversion = if self.is_crowded() { 511 & !CENTRE } else { 0 };
        let centre = if is_live { CENTRE } else { 0 };
        let mut outcomes = self.minorities[..self.distinct].iter().map(|cells| table.get(cells ^ inversion | centre));
        let first = outcomes.next()?;
        outcomes.all(|outcome| outcome == first).then_some(first)
    }
}
