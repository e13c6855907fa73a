//! Cell coordinates. x grows to the right and y downward.

use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use crate::rule::Rule;

/// No cell that is read, stored or written lies further than this from the origin along either axis.
pub const MAX_COORDINATE: i64 = 100_000_000_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::X, Self::Y];

    /// The axis that an offset mostly runs along.
    pub fn longer(offset: Point) -> Self {
        if offset.x.abs() >= offset.y.abs() { Self::X } else { Self::Y }
    }

    pub fn other(self) -> Self {
        match self {
            Self::X => Self::Y,
            Self::Y => Self::X,
        }
    }
}

/// A cell, or the offset from one cell to another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const ZERO: Self = Self::new(0, 0);

    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The point that is `along` on `axis` and `across` on the other one.
    pub fn on(axis: Axis, along: i64, across: i64) -> Self {
        match axis {
            Axis::X => Self::new(along, across),
            Axis::Y => Self::new(across, along),
        }
    }

    pub fn map(self, f: impl Fn(i64) -> i64) -> Self {
        Self::new(f(self.x), f(self.y))
    }

    /// How many king's moves this offset is.
    pub fn reach(self) -> i64 {
        self.x.abs().max(self.y.abs())
    }

    /// Whether it is an odd number of steps, across and down together.
    pub fn is_odd(self) -> bool {
        (self.x ^ self.y) & 1 == 1
    }

    /// Zero if the two offsets are parallel.
    pub fn cross(self, other: Self) -> i128 {
        i128::from(self.x) * i128::from(other.y) - i128::from(self.y) * i128::from(other.x)
    }

    /// A key that sorts cells row by row.
    pub fn reading_order(&self) -> (i64, i64) {
        (self.y, self.x)
    }

    fn zip(self, other: Self, f: impl Fn(i64, i64) -> i64) -> Self {
        Self::new(f(self.x, other.x), f(self.y, other.y))
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.zip(other, i64::add)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::sub)
    }
}

impl Mul<i64> for Point {
    type Output = Self;
    fn mul(self, factor: i64) -> Self {
        self.map(|n| n * factor)
    }
}

impl Neg for Point {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(i64::neg)
    }
}

impl Index<Axis> for Point {
    type Output = i64;
    fn index(&self, axis: Axis) -> &i64 {
        match axis {
            Axis::X => &self.x,
            Axis::Y => &self.y,
        }
    }
}

impl IndexMut<Axis> for Point {
    fn index_mut(&mut self, axis: Axis) -> &mut i64 {
        match axis {
            Axis::X => &mut self.x,
            Axis::Y => &mut self.y,
        }
    }
}

/// The cells from `min` up to, but not including, `max`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    /// Stands for an infinite extent: well outside [`MAX_COORDINATE`], and safe to add to.
    pub const FAR: i64 = 1 << 58;
    pub const EVERYTHING: Self =
        Self { min: Point::new(-Self::FAR, -Self::FAR), max: Point::new(Self::FAR, Self::FAR) };
    /// The cells that a pattern may use.
    pub const ALLOWED: Self =
        Self::new(-MAX_COORDINATE, -MAX_COORDINATE, 2 * MAX_COORDINATE + 1, 2 * MAX_COORDINATE + 1);

    pub const fn new(x: i64, y: i64, width: i64, height: i64) -> Self {
        Self { min: Point::new(x, y), max: Point::new(x + width, y + height) }
    }

    pub fn sized(min: Point, size: Point) -> Self {
        Self { min, max: min + size }
    }

    pub fn square(min: Point, side: i64) -> Self {
        Self::new(min.x, min.y, side, side)
    }

    /// The smallest rectangle that holds both cells.
    pub fn spanning(a: Point, b: Point) -> Self {
        Self { min: a.zip(b, i64::min), max: a.zip(b, i64::max).map(|n| n + 1) }
    }

    /// Everything whose coordinate on `axis` is from `start` up to `end`.
    pub fn slab(axis: Axis, start: i64, end: i64) -> Self {
        Self { min: Point::on(axis, start, -Self::FAR), max: Point::on(axis, end, Self::FAR) }
    }

    pub fn size(&self) -> Point {
        self.max - self.min
    }

    pub fn area(&self) -> u128 {
        if self.is_empty() { 0 } else { self.size().x as u128 * self.size().y as u128 }
    }

    pub fn centre(&self) -> Point {
        self.min + self.size().map(|side| side / 2)
    }

    pub fn is_empty(&self) -> bool {
        self.min.x >= self.max.x || self.min.y >= self.max.y
    }

    pub fn contains(&self, cell: Point) -> bool {
        self.encloses(Self::square(cell, 1))
    }

    pub fn encloses(&self, other: Self) -> bool {
        self.min.x <= other.min.x && self.min.y <= other.min.y && other.max.x <= self.max.x && other.max.y <= self.max.y
    }

    pub fn intersection(&self, other: Self) -> Option<Self> {
        let common = Self { min: self.min.zip(other.min, i64::max), max: self.max.zip(other.max, i64::min) };
        (!common.is_empty()).then_some(common)
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, i64::min), max: self.max.zip(other.max, i64::max) }
    }

    /// The smallest rectangle around all of `rects`, if there are any.
    pub fn around(rects: impl IntoIterator<Item = Self>) -> Option<Self> {
        rects.into_iter().reduce(Self::union)
    }

    /// With `margin` more cells on every side, or fewer if it is negative.
    pub fn grown(&self, margin: i64) -> Self {
        Self { min: self.min.map(|n| n - margin), max: self.max.map(|n| n + margin) }
    }

    pub fn moved(&self, by: Point) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// The numbers of the squares of a grid, with a corner at the origin, that this rectangle touches.
    #[inline]
    pub fn squares(&self, side: i64) -> Self {
        let first = self.min.map(|n| n.div_euclid(side));
        let last = self.max.map(|n| (n - 1).div_euclid(side));
        Self { min: first, max: last.map(|n| n + 1) }
    }

    /// Every cell, in reading order.
    #[inline]
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| Point::new(x, y)))
    }
}

/// One of the eight ways to turn or flip the grid: swap the axes, then negate each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Orientation {
    pub transpose: bool,
    pub flip_x: bool,
    pub flip_y: bool,
}

impl Orientation {
    pub const UPRIGHT: Self = Self { transpose: false, flip_x: false, flip_y: false };
    pub const FLIP_X: Self = Self { flip_x: true, ..Self::UPRIGHT };
    pub const FLIP_Y: Self = Self { flip_y: true, ..Self::UPRIGHT };
    pub const HALF_TURN: Self = Self { flip_x: true, ..Self::FLIP_Y };
    pub const TRANSPOSE: Self = Self { transpose: true, ..Self::UPRIGHT };
    pub const CLOCKWISE: Self = Self { transpose: true, ..Self::FLIP_X };
    pub const ANTICLOCKWISE: Self = Self { transpose: true, ..Self::FLIP_Y };

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(|bits| Self { transpose: bits & 4 != 0, flip_x: bits & 1 != 0, flip_y: bits & 2 != 0 })
    }

    /// Whether `rule` is the same when turned this way.
    pub fn preserves(self, rule: &Rule) -> bool {
        rule.is_unchanged_by(|x, y| {
            let turned = self.apply(Point::new(x, y));
            (turned.x, turned.y)
        })
    }

    pub fn apply(self, point: Point) -> Point {
        let Point { x, y } = if self.transpose { Point::new(point.y, point.x) } else { point };
        Point::new(if self.flip_x { -x } else { x }, if self.flip_y { -y } else { y })
    }

    pub fn inverse(self) -> Self {
        if self.transpose { Self { transpose: true, flip_x: self.flip_y, flip_y: self.flip_x } } else { self }
    }
}

/// An [`Orientation`] about the cell (0, 0), then a move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Isometry {
    pub orientation: Orientation,
    pub offset: Point,
}

impl Isometry {
    pub const IDENTITY: Self = Self { orientation: Orientation::UPRIGHT, offset: Point::ZERO };

    /// The isometry of this orientation that lays `from` on the rectangle whose top-left cell is `to`.
    pub fn laying(from: Rect, orientation: Orientation, to: Point) -> Self {
        let turned = Self { orientation, offset: Point::ZERO }.rect(from);
        Self { orientation, offset: to - turned.min }
    }

    pub fn point(&self, point: Point) -> Point {
        self.orientation.apply(point) + self.offset
    }

    pub fn rect(&self, rect: Rect) -> Rect {
        Rect::spanning(self.point(rect.min), self.point(rect.max.map(|n| n - 1)))
    }

    pub fn inverse(&self) -> Self {
        let orientation = self.orientation.inverse();
        Self { orientation, offset: -orientation.apply(self.offset) }
    }
}
