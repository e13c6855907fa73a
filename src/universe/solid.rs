//! Three dimensions as a stack of slices. A W x H x D torus is held as one W x (H D) board, slice 0 at the top, so that
//! files, painting and the timeline need nothing of their own. Only stepping and the 3D view know better.

use super::{Edges, Pattern, Point, Rect, Topology, Universe};
use crate::error::{Result, bad_input};
use crate::rule::{Rule, Variation};

/// The longest side. A cube of this size takes 128 MiB.
pub const MAX_SOLID_SIDE: i64 = 1024;

/// The size of a torus with three sides. Its cells count from 0, 0, 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Solid {
    pub width: i64,
    pub height: i64,
    pub depth: i64,
}

impl Solid {
    pub fn new([width, height, depth]: [i64; 3]) -> Result<Self> {
        if ![width, height, depth].iter().all(|side| (1..=MAX_SOLID_SIDE).contains(side)) {
            return Err(bad_input!(
                "a {width} x {height} x {depth} torus is past the limit: each side is from 1 to {MAX_SOLID_SIDE}"
            ));
        }
        Ok(Self { width, height, depth })
    }

    /// The solid that a rule and a board stand for, if they do.
    pub fn of(rule: &Rule, topology: &Topology) -> Option<Self> {
        let Some(Variation::Lerman { depth, .. }) = rule.variation() else { return None };
        let height = topology.size.y.checked_div(depth.into())?;
        Self::new([topology.size.x, height, depth.into()]).ok().filter(|solid| solid.topology() == *topology)
    }

    pub fn sides(&self) -> [i64; 3] {
        [self.width, self.height, self.depth]
    }

    pub fn topology(&self) -> Topology {
        Topology { size: Point::new(self.width, self.height * self.depth), edges: Edges::Dead }
    }

    /// Lerman's `rule` for this depth.
    pub fn rule(&self, rule: Rule) -> Result<Rule> {
        let Some(Variation::Lerman { planes, .. }) = rule.variation() else {
            return Err(bad_input!("{rule} has two dimensions; a torus with three sides needs Lerman2 or Lerman3"));
        };
        Ok(Rule::of(Variation::Lerman { planes, depth: self.depth as u16 }))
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
        let [first, last] = [all.min, all.max.map(|n| n - 1)].map(|corner| self.cell(corner)[2]);
        let slices = (first..=last).filter_map(|z| Some(cells.crop(self.slice(z)).bounds()?.moved(-self.slice(z).min)));
        let flat = Rect::around(slices)?;
        Some([flat.min.x, flat.min.y, first, flat.size().x, flat.size().y, last - first + 1])
    }
}

impl Universe {
    pub fn solid(&self) -> Option<Solid> {
        Solid::of(&self.rule, &self.topology)
    }
}
