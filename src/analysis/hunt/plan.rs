//! What to hunt, and what every sieve does with it.

use crate::analysis::live_cells::rule_without_marks;
use crate::error::{Result, bad_input};
use crate::rule::{BinaryRule, Rule};
use crate::universe::{Edges, Isometry, Point, Rect, Soup, Symmetry, Topology};

/// A row is one word.
pub const MAX_SIDE: i64 = 32;
/// Soups are made sixteen at a time, and the groups are numbered in one word.
pub const MAX_SOUPS: u64 = GROUP << 32;
pub const GROUP: u64 = 16;
/// The most soups in a batch.
pub const LARGEST_BATCH: u64 = 1 << 20;
/// A soup is watched for this many generations, then twice as many, and so on up to the last.
pub const FIRST_SPAN: u32 = 8;
pub const LAST_SPAN: u32 = 4096;

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// Under a rule with marks, the hunt is of its live cells.
    pub rule: Rule,
    pub torus: Topology,
    pub soup: Soup,
    pub symmetry: Symmetry,
    pub soups: u64,
}

/// A torus in the terms of the sieves, which keep each row in a word with cell x as bit x.
#[derive(Clone, Copy)]
pub struct WordTorus {
    pub width: u32,
    pub height: u32,
    /// Each is from 0 up to its side, and at most one is not 0.
    pub shift_x: u32,
    pub shift_y: u32,
}

impl WordTorus {
    /// The bits of a word that are cells.
    #[inline(always)]
    pub fn row_mask(&self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    #[inline(always)]
    pub fn is_shifted(&self) -> bool {
        self.shift_x != 0 || self.shift_y != 0
    }
}

/// What a sieve kept of a batch.
#[derive(Default)]
pub struct Sifted {
    /// For each survivor, its number in the batch and then its rows.
    pub survivors: Vec<u32>,
    pub unsettled: u64,
    pub generations: u64,
}

impl Plan {
    pub fn check(&self) -> Result<()> {
        let Point { x: width, y: height } = self.torus.size;
        rule_without_marks(&self.rule, "a hunt")?;
        if !self.torus.is_torus() {
            Err(bad_input!("a hunt runs only on a finite torus, shifted or not, and {} is not one", self.torus))
        } else if width.max(height) > MAX_SIDE {
            Err(bad_input!("a hunt needs a torus of at most {MAX_SIDE} x {MAX_SIDE}, not {}", self.torus))
        } else if self.symmetry == Symmetry::QuarterTurn && width != height {
            Err(bad_input!("quarter-turn symmetry needs a square torus, not {width} x {height}"))
        } else if self.soups > MAX_SOUPS {
            Err(bad_input!("the limit is 2^36 soups for one seed"))
        } else {
            Ok(())
        }
    }

    /// The rule that the soups follow.
    pub(super) fn binary_rule(&self) -> BinaryRule {
        *self.rule.base().expect("a plan that passes its check has a two-state rule")
    }

    pub(super) fn word_torus(&self) -> WordTorus {
        let size = self.torus.size;
        let shift = if let Edges::Torus { shift } = self.torus.edges { shift } else { Point::ZERO };
        WordTorus {
            width: size.x as u32,
            height: size.y as u32,
            shift_x: shift.x.rem_euclid(size.x) as u32,
            shift_y: shift.y.rem_euclid(size.y) as u32,
        }
    }

    /// The words that [`Sifted::survivors`] has for each survivor.
    pub(super) fn survivor_words(&self) -> usize {
        self.torus.size.y as usize + 1
    }

    /// For each cell in reading order, the number of the first cell that the symmetry makes equal to it.
    pub(super) fn symmetry_sources(&self) -> Vec<u32> {
        let board = Rect::sized(Point::ZERO, self.torus.size);
        let source_of = |cell: Point| {
            let mut images = vec![cell];
            for &turn in self.symmetry.turns() {
                let isometry = Isometry::laying(board, turn, Point::ZERO);
                images = images.into_iter().flat_map(|image| [image, isometry.point(image)]).collect();
            }
            images.iter().map(|image| (image.y * board.max.x + image.x) as u32).min().unwrap_or(0)
        };
        board.points().map(source_of).collect()
    }
}
