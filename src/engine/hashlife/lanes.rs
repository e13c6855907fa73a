//! The diagonal lanes that a square's gliders travel in. They suggest where to cut it in two, and prove nothing.

use bytemuck::{Pod, Zeroable};

use super::leaf::{LEAF_SIDE, Leaf, row_index};
use crate::universe::{Point, Rect};

/// Cells this many lanes apart have no neighbour in common.
pub const CLEARANCE: i32 = 5;
const BINS: i32 = u32::BITS as i32;
const GLIDER_CELLS: usize = 5;
/// A glider that heads south-east, with a byte for each row. Its other two phases are these, transposed.
const GLIDER_PHASES: [u64; 2] = [0x07_04_02, 0x02_06_05];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Diagonal {
    /// From north-west to south-east.
    Falling,
    Rising,
}

impl Diagonal {
    pub const BOTH: [Self; 2] = [Self::Falling, Self::Rising];

    /// The cells along one such diagonal are in one lane.
    pub fn lane(self, cell: Point) -> i32 {
        match self {
            Self::Falling => (cell.x - cell.y) as i32,
            Self::Rising => (cell.x + cell.y) as i32,
        }
    }

    /// The cells of a leaf that are in lanes below this one.
    pub fn mask_below(self, lane: i32) -> Leaf {
        let mut mask = Leaf::default();
        for y in 0..LEAF_SIDE {
            let width = (lane - self.lane(Point::new(0, y as i64))).clamp(0, LEAF_SIDE as i32);
            mask.0[row_index(y)] = ((1u64 << width) - 1) as u32;
        }
        mask
    }
}

/// From the first lane to the last.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Band {
    pub first: i32,
    pub last: i32,
}

impl Band {
    /// Around the cells of some rows, if they have any. Cell x is bit x.
    pub fn around(rows: &[u64], diagonal: Diagonal) -> Option<Self> {
        let of_row = |(y, row): (i64, &u64)| {
            let last = diagonal.lane(Point::new(row.checked_ilog2()?.into(), y));
            Some(Self { first: diagonal.lane(Point::new(row.trailing_zeros().into(), y)), last })
        };
        (0..).zip(rows).filter_map(of_row).reduce(Self::with)
    }

    pub fn moved(self, by: i32) -> Self {
        Self { first: self.first + by, last: self.last + by }
    }

    pub fn with(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// Sets of lanes, each as 32 *bins* of `1 << scale` lanes. The bins are as narrow as will hold all the cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Lanes {
    first_bin: i32,
    scale: u32,
    occupied: u32,
    /// Of whole gliders. What the edge of a leaf cuts through has no known heading.
    eastward: u32,
    westward: u32,
}

impl Lanes {
    pub const NONE: Self = Self { first_bin: 0, scale: 0, occupied: 0, eastward: 0, westward: 0 };
    /// For a square with anything but gliders that follow the diagonal.
    pub const MIXED: Self = Self { scale: u32::MAX, ..Self::NONE };

    pub fn of_leaf(mut leaf: Leaf, diagonal: Diagonal) -> Self {
        let inside = Rect::square(Point::ZERO, LEAF_SIDE as i64).grown(-1);
        let mut lanes = Self::NONE;
        while let Some(object) = take_object(&mut leaf) {
            let heading = heading_of(&object);
            let is_fragment = object.len() < GLIDER_CELLS && object.iter().any(|&cell| !inside.contains(cell));
            if !is_fragment && heading.is_none_or(|heading| diagonal.lane(heading) != 0) {
                return Self::MIXED;
            }
            let eastward = heading.is_some_and(|heading| heading.x > 0).into();
            let westward = heading.is_some_and(|heading| heading.x < 0).into();
            for cell in object {
                lanes = lanes.with(Self { first_bin: diagonal.lane(cell), scale: 0, occupied: 1, eastward, westward });
            }
        }
        lanes
    }

    /// Only where there are cells, and they are not [`Self::MIXED`].
    pub fn band(self) -> Band {
        Band { first: self.start_of(0), last: self.start_of(self.occupied.ilog2() + 1) - 1 }
    }

    fn start_of(self, bin: u32) -> i32 {
        (self.first_bin + bin as i32) << self.scale
    }

    /// `by` must be whole bins, as the offset of a square's quarter is.
    pub fn moved(self, by: i32) -> Self {
        if self.occupied == 0 { self } else { Self { first_bin: self.first_bin + (by >> self.scale), ..self } }
    }

    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::MIXED, _) | (_, Self::MIXED) => return Self::MIXED,
            (Self::NONE, only) | (only, Self::NONE) => return only,
            _ => {}
        }
        let Band { first, last } = self.band().with(other.band());
        let mut scale = self.scale.max(other.scale);
        while (last >> scale) - (first >> scale) >= BINS {
            scale += 1;
        }
        let first_bin = first >> scale;
        let both = |set: fn(Self) -> u32| {
            let mut joined = 0;
            for lanes in [self, other] {
                for bin in bins_of(set(lanes)) {
                    joined |= 1 << ((lanes.start_of(bin) >> scale) - first_bin);
                }
            }
            joined
        };
        let occupied = both(|lanes| lanes.occupied);
        Self { first_bin, scale, occupied, eastward: both(|it| it.eastward), westward: both(|it| it.westward) }
    }

    pub fn has_both_headings(self) -> bool {
        self.eastward != 0 && self.westward != 0
    }

    /// An empty lane to cut along, if gliders head both ways.
    pub fn parting(self) -> Option<i32> {
        if !self.has_both_headings() {
            return None;
        }
        let gaps = bins_of(self.occupied).zip(bins_of(self.occupied).skip(1));
        let clear = gaps.filter(|&(low, high)| self.start_of(high) - self.start_of(low + 1) >= CLEARANCE - 1);
        // The best leaves neither side with both headings. After that, it leaves the sides most alike in width.
        let (low, _) = clear.min_by_key(|&(low, high)| {
            let has_both = |side: u32| u8::from(self.eastward & side != 0 && self.westward & side != 0);
            let above = u32::MAX << high;
            (has_both(above) + has_both(!above), (low + high).abs_diff(self.occupied.ilog2()))
        })?;
        Some(self.start_of(low + 1))
    }

    /// The lowest lane that parts the cells just as `lane` does, which must be an empty one within their band.
    pub fn same_parting(self, lane: i32) -> i32 {
        let ends = bins_of(self.occupied).map(|bin| self.start_of(bin + 1));
        ends.take_while(|&end| end <= lane).last().unwrap_or(lane)
    }
}

/// The numbers of the set bits, from the lowest up.
fn bins_of(mut set: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bin = set.lowest_one()?;
        set ^= 1 << bin;
        Some(bin)
    })
}

/// Takes some touching cells out of a leaf. It may stop short once they are too many for a glider.
fn take_object(leaf: &mut Leaf) -> Option<Vec<Point>> {
    let first = (0..LEAF_SIDE).find_map(|y| Some(Point::new(leaf.0[row_index(y)].lowest_one()?.into(), y as i64)))?;
    let whole = Rect::square(Point::ZERO, LEAF_SIDE as i64);
    let mut take = |cell: &Point| {
        let row = &mut leaf.0[row_index(cell.y as usize)];
        let was_live = *row >> cell.x & 1 == 1;
        *row &= !(1 << cell.x);
        was_live
    };
    take(&first);
    let mut object = vec![first];
    for number in 0..GLIDER_CELLS {
        let Some(&cell) = object.get(number) else { break };
        let near = Rect::square(cell, 1).grown(1).points().filter(|&near| whole.contains(near));
        object.extend(near.filter(&mut take));
    }
    Some(object)
}

/// Which way some cells move, if they are a glider.
fn heading_of(cells: &[Point]) -> Option<Point> {
    let cells: [Point; GLIDER_CELLS] = cells.try_into().ok()?;
    let heads_south_east = |cells: [Point; GLIDER_CELLS]| {
        let corner = cells.iter().fold(cells[0], |least, cell| Point::new(least.x.min(cell.x), least.y.min(cell.y)));
        let bits = cells.map(|cell| 1 << (8 * (cell.y - corner.y) + cell.x - corner.x));
        GLIDER_PHASES.contains(&bits.iter().sum())
    };
    let headings = [Point::new(1, 1), Point::new(1, -1), Point::new(-1, 1), Point::new(-1, -1)];
    headings.into_iter().find(|heading| {
        let flipped = cells.map(|cell| Point::new(cell.x * heading.x, cell.y * heading.y));
        heads_south_east(flipped) || heads_south_east(flipped.map(|cell| Point::new(cell.y, cell.x)))
    })
}
