//! One form for an agar, whatever its phase, place and orientation.

use crate::analysis::stepping::space::Space;
use crate::universe::{Orientation, Pattern, Point, Rect, Topology};

/// An agar's smallest unit, in a form that is the same whatever its phase, place and orientation.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unit {
    /// The longer side, the height, the width, and how far each row of units is to the right of the one above.
    pub shape: [i64; 4],
    /// Whether each cell is dead, in reading order.
    pub dead: Vec<bool>,
}

pub fn unit_of(space: &Space, fields: &[Field]) -> Option<Unit> {
    let shapes: Vec<([i64; 4], Orientation)> =
        space.symmetries.iter().map(|&turn| (fields[0].shape(turn), turn)).collect();
    let best = shapes.iter().filter(|(shape, _)| shapes.iter().all(|(other, _)| shape <= other));
    best.flat_map(|&(shape, turn)| fields.iter().map(move |field| field.unit(shape, turn))).min()
}

/// One phase of an agar, over the whole plane.
pub struct Field {
    torus: Topology,
    live: Vec<Point>,
    is_live: Vec<bool>,
}

impl Field {
    pub fn new(torus: Topology, cells: &Pattern) -> Self {
        let mut field = Self { torus, live: cells.cells(), is_live: vec![false; torus.board().area() as usize] };
        for place in field.live.iter().map(|&cell| field.place(cell)).collect::<Vec<_>>() {
            field.is_live[place] = true;
        }
        field
    }

    fn place(&self, cell: Point) -> usize {
        let Point { x, y } = self.torus.fold(cell).unwrap_or(cell) - self.torus.anchor();
        (y * self.torus.size.x + x) as usize
    }

    /// The torus, seen through `turn`.
    pub fn rows(&self, turn: Orientation) -> Vec<u32> {
        let bit = |x: i64, y: i64| u32::from(self.is_live[self.place(turn.apply(Point::new(x, y)))]) << x;
        (0..self.torus.size.y).map(|y| (0..self.torus.size.x).map(|x| bit(x, y)).sum()).collect()
    }

    /// The shape of the smallest unit, when the agar is seen through `turn`.
    fn shape(&self, turn: Orientation) -> [i64; 4] {
        let repeats =
            |offset: &Point| self.live.iter().all(|&cell| self.is_live[self.place(cell + turn.apply(*offset))]);
        let most = self.is_live.len() as i64;
        let width = Rect::new(1, 0, most, 1).points().find(repeats).map_or(most, |offset| offset.x);
        let down = Rect::new(0, 1, width, most).points().find(repeats).unwrap_or_default();
        [width.max(down.y), down.y, width, down.x]
    }

    /// Of the units that start at a live cell, the one that sorts first.
    fn unit(&self, shape: [i64; 4], turn: Orientation) -> Unit {
        let frame = Rect::new(0, 0, shape[2], shape[1]);
        let from = |corner: Point| frame.points().map(move |cell| !self.is_live[self.place(corner + turn.apply(cell))]);
        let corner = self.live.iter().copied().min_by(|&a, &b| from(a).cmp(from(b))).unwrap_or_default();
        Unit { shape, dead: from(corner).collect() }
    }
}
