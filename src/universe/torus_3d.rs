//! Three dimensions as a stack of slices. A W x H x D torus is held as one W x (H D) board, slice 0 at the top, so that
//! files, painting and the timeline need nothing of their own. Only stepping and the 3D view know better.

use super::{Edges, Pattern, Point, Rect, Topology};
use crate::error::{Result, bad_input};
use crate::rule::Rule;

/// The longest side. A cube of this size takes 128 MiB.
pub const MAX_3D_SIDE: i64 = 1024;

/// The size of a torus with three sides. Its cells count from 0, 0, 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Torus3d {
    pub width: i64,
    pub height: i64,
    pub depth: i64,
}

impl Torus3d {
    pub fn new([width, height, depth]: [i64; 3]) -> Result<Self> {
        if ![width, height, depth].iter().all(|side| (1..=MAX_3D_SIDE).contains(side)) {
            return Err(bad_input!(
                "a {width} x {height} x {depth} torus is past the limit: each side is from 1 to {MAX_3D_SIDE}"
            ));
        }
        Ok(Self { width, height, depth })
    }

    pub fn sides(&self) -> [i64; 3] {
        [self.width, self.height, self.depth]
    }

    pub fn topology(&self) -> Topology {
        Topology { size: Point::new(self.width, self.height * self.depth), edges: Edges::Slices { depth: self.depth } }
    }

    pub fn slice(&self, z: i64) -> Rect {
        Rect::sized(self.point([0, 0, z]), Point::new(self.width, self.height))
    }

    /// Where a cell is on the board. Coordinates wrap round.
    pub fn point(&self, [x, y, z]: [i64; 3]) -> Point {
        let row = y.rem_euclid(self.height) + z.rem_euclid(self.depth) * self.height;
        self.topology().anchor() + Point::new(x.rem_euclid(self.width), row)
    }

    pub fn cell(&self, point: Point) -> [i64; 3] {
        let Point { x, y } = point - self.topology().anchor();
        [x, y.rem_euclid(self.height), y.div_euclid(self.height)]
    }

    /// The least x, y and z of some cells, then their width, height and depth.
    pub fn bounds(&self, cells: &Pattern) -> Option<[i64; 6]> {
        let all = cells.bounds()?;
        let [_, _, first] = self.cell(all.min);
        let [_, _, last] = self.cell(all.max.map(|n| n - 1));
        let bounds_in = |slice: Rect| cells.crop(slice).bounds().map(|bounds| bounds.moved(-slice.min));
        let flat = Rect::around((first..=last).filter_map(|z| bounds_in(self.slice(z))))?;
        Some([flat.min.x, flat.min.y, first, flat.size().x, flat.size().y, last - first + 1])
    }
}

impl Topology {
    /// Its three sides, if it has three.
    pub fn torus_3d(&self) -> Option<Torus3d> {
        let Edges::Slices { depth } = self.edges else { return None };
        Some(Torus3d { width: self.size.x, height: self.size.y / depth, depth })
    }
}

pub(super) fn check_dimensions(rule: &Rule, topology: &Topology) -> Result<()> {
    match topology.torus_3d() {
        None if rule.is_3d() => Err(bad_input!("{rule} needs a torus with three sides, like {rule}:T64,64,64")),
        Some(_) if !rule.is_3d() => {
            Err(bad_input!("{rule} has two dimensions; a torus with three sides needs Lerman2 or Lerman3"))
        }
        _ => Ok(()),
    }
}
