//! The neighbourhoods of ranged rules, and the weight that each gives to the cells within range.

use std::ops::RangeInclusive;

use crate::rule::Neighbourhood;

/// What the cells of the square grid stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tiling {
    Square,
    /// Sheared, so that north-east and south-west are the far corners.
    Hexagonal,
    /// Every other cell is *upside down*, and so is its neighbourhood. They are the cells an odd number of steps,
    /// across and down together, from the board's top-left cell or from the plane's origin.
    Triangular,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    /// The number after R.
    pub radius: i64,
    pub outline: Outline,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Outline {
    Named(Named),
    /// Cells chosen one by one.
    Custom(Drawing),
    /// A weight for each cell, the middle one too.
    Weighted(Drawing),
}

/// A neighbourhood that is spelt out in the rule's name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Drawing {
    /// As they were written.
    pub digits: String,
    /// Of the whole square, in reading order.
    pub weights: Vec<i32>,
    pub tiling: Tiling,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Moore,
    VonNeumann,
    Circular,
    Euclidean,
    Checkerboard,
    AlignedCheckerboard,
    Cross,
    Saltire,
    Star,
    Hash,
    Hexagonal,
    Asterisk,
    Tripod,
    Triangular,
    Gaussian,
}

impl Named {
    /// With the sign that follows N.
    pub const ALL: [(char, Self); 15] = [
        ('M', Self::Moore),
        ('N', Self::VonNeumann),
        ('C', Self::Circular),
        ('2', Self::Euclidean),
        ('B', Self::Checkerboard),
        ('D', Self::AlignedCheckerboard),
        ('+', Self::Cross),
        ('X', Self::Saltire),
        ('*', Self::Star),
        ('#', Self::Hash),
        ('H', Self::Hexagonal),
        ('A', Self::Asterisk),
        ('3', Self::Tripod),
        ('L', Self::Triangular),
        ('G', Self::Gaussian),
    ];

    /// The weight of a cell that is within range, and is not the middle one.
    fn weight(self, radius: i64, dx: i64, dy: i64) -> i32 {
        let is_straight = dx == 0 || dy == 0;
        let is_diagonal = dx.abs() == dy.abs();
        let is_neighbour = match self {
            Self::Moore => true,
            Self::VonNeumann => dx.abs() + dy.abs() <= radius,
            Self::Circular => dx * dx + dy * dy <= radius * radius + radius,
            Self::Euclidean => dx * dx + dy * dy <= radius * radius,
            Self::Checkerboard => (dx + dy) % 2 != 0,
            Self::AlignedCheckerboard => (dx + dy) % 2 == 0,
            Self::Cross => is_straight,
            Self::Saltire => is_diagonal,
            Self::Star => is_straight || is_diagonal,
            Self::Hash => dx.abs() == 1 || dy.abs() == 1,
            Self::Hexagonal => (dx - dy).abs() <= radius,
            Self::Asterisk => is_straight || dx == dy,
            Self::Tripod => (is_straight && dx + dy < 0) || (dx == dy && dx > 0),
            Self::Triangular => {
                // The widest rows are the cell's own and the one above it.
                let rows_from_widest = if dy < 0 { -dy - 1 } else { dy };
                dy.abs() <= radius && dx.abs() <= 2 * radius - rows_from_widest
            }
            Self::Gaussian => return ((radius + 1 - dx.abs()) * (radius + 1 - dy.abs())) as i32,
        };
        is_neighbour.into()
    }
}

impl Shape {
    /// Triangles are half as wide as they are high, so twice as many lie within a radius.
    pub fn range(&self) -> i64 {
        if self.outline == Outline::Named(Named::Triangular) { 2 * self.radius } else { self.radius }
    }

    pub fn tiling(&self) -> Tiling {
        match &self.outline {
            Outline::Named(Named::Hexagonal | Named::Asterisk | Named::Tripod) => Tiling::Hexagonal,
            Outline::Named(Named::Triangular) => Tiling::Triangular,
            Outline::Named(_) => Tiling::Square,
            Outline::Custom(drawing) | Outline::Weighted(drawing) => drawing.tiling,
        }
    }

    pub fn nearest_small_neighbourhood(&self) -> Neighbourhood {
        if self.tiling() == Tiling::Hexagonal {
            Neighbourhood::Hexagonal
        } else if self.outline == Outline::Named(Named::VonNeumann) {
            Neighbourhood::VonNeumann
        } else {
            Neighbourhood::Moore
        }
    }

    /// `counts_middle` adds 1 to the middle cell's weight, unless that is spelt out.
    pub fn kernel(&self, counts_middle: bool) -> Kernel {
        let mut kernel = Kernel { range: self.range(), weights: Vec::new() };
        kernel.weights = match &self.outline {
            Outline::Named(named) => kernel.offsets().map(|(dx, dy)| named.weight(self.radius, dx, dy)).collect(),
            Outline::Custom(drawing) | Outline::Weighted(drawing) => drawing.weights.clone(),
        };
        let middle = match self.outline {
            Outline::Weighted(_) => kernel.weight(0, 0),
            Outline::Named(Named::Gaussian) => kernel.weight(0, 0) + i32::from(counts_middle),
            _ => counts_middle.into(),
        };
        kernel.with_middle(middle)
    }
}

/// The weight of each cell of the square around a cell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kernel {
    range: i64,
    /// In reading order.
    weights: Vec<i32>,
}

impl Kernel {
    pub fn range(&self) -> i64 {
        self.range
    }

    fn side(&self) -> usize {
        2 * self.range as usize + 1
    }

    /// The (dx, dy) of each cell of the square, in reading order.
    pub fn offsets(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let range = self.range;
        (-range..=range).flat_map(move |dy| (-range..=range).map(move |dx| (dx, dy)))
    }

    /// From the top one down.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[i32]> {
        self.weights.chunks(self.side())
    }

    /// It is 0 out of range.
    pub fn weight(&self, dx: i64, dy: i64) -> i32 {
        if dx.abs().max(dy.abs()) > self.range {
            return 0;
        }
        self.weights[(dy + self.range) as usize * self.side() + (dx + self.range) as usize]
    }

    /// The same with another weight for the middle cell.
    pub fn with_middle(mut self, weight: i32) -> Self {
        let middle = self.weights.len() / 2;
        self.weights[middle] = weight;
        self
    }

    pub fn upside_down(&self) -> Self {
        Self { range: self.range, weights: self.rows().rev().flatten().copied().collect() }
    }

    /// From the sum of the negative weights to that of the positive ones.
    pub fn sums(&self) -> RangeInclusive<i64> {
        let least: i64 = self.weights.iter().map(|&weight| i64::from(weight.min(0))).sum();
        let most: i64 = self.weights.iter().map(|&weight| i64::from(weight.max(0))).sum();
        least..=most
    }

    /// Whether every cell of the square has a weight of 1.
    pub fn is_plain_square(&self) -> bool {
        self.weights.iter().all(|&weight| weight == 1)
    }
}
