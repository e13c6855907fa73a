//! Patterns and lists of cells as sets, in the words that the proofs use.

use crate::rule::Rule;
use crate::universe::{Blend, Cells, Pattern, Point, Rect};

pub trait SetAlgebra {
    /// The cells that are in either.
    fn with(&self, other: &Self) -> Self;
    /// The cells that are not also in `other`.
    fn without(&self, other: &Self) -> Self;
    /// The cells that are in just one of the two.
    fn xor(&self, other: &Self) -> Self;
    /// Whether every cell of `other` is here.
    fn includes(&self, other: &Self) -> bool;
}

impl SetAlgebra for Pattern {
    fn with(&self, other: &Self) -> Self {
        self.blend(other, Blend::Or)
    }

    fn without(&self, other: &Self) -> Self {
        self.blend(other, Blend::AndNot)
    }

    fn xor(&self, other: &Self) -> Self {
        self.blend(other, Blend::Xor)
    }

    fn includes(&self, other: &Self) -> bool {
        other.without(self).is_empty()
    }
}

/// All the cells of some patterns.
pub fn union(patterns: impl IntoIterator<Item = Pattern>) -> Pattern {
    patterns.into_iter().fold(Pattern::default(), |all, pattern| all.with(&pattern))
}

/// The population of some cells as a census gives it: under History and Super, only the live ones count.
pub fn population_under(rule: &Rule, cells: &Cells) -> u128 {
    cells.lowest_planes(rule.counted_planes()).population()
}

/// The bounding box of some cells; an empty one if there are none.
pub fn bounds_of(cells: &[Point]) -> Rect {
    Rect::around(cells.iter().map(|&cell| Rect::square(cell, 1))).unwrap_or_default()
}

/// A cell and those within `distance` of it, in reading order.
pub fn cells_around(cell: Point, distance: i64) -> impl Iterator<Item = Point> {
    Rect::square(cell, 1).grown(distance).points()
}
