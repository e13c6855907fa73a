//! One form for an agar, whatever its phase, place and orientation.
//!
//! The moves that lay an agar on itself form a lattice. Any such lattice is that of bricks laid in rows, each row
//! slid along from the one above, and that brick is the agar's smallest unit. The standard form is the unit that sorts
//! first, over every orientation, every phase, and every live cell that could be its corner.

use crate::universe::{Edges, Orientation, Pattern, Point, Rect, Topology};

/// The shape of a unit. The order of the fields makes the squarest sort first, and of those the flattest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Brick {
    longer_side: i64,
    height: i64,
    width: i64,
    /// How far each row of units is to the right of the one above.
    slide: i64,
}

/// An agar's smallest unit, in its standard form.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unit {
    brick: Brick,
    /// Whether each cell is dead, in reading order. Live cells thus sort first.
    dead: Vec<bool>,
}

impl Unit {
    /// The unit of the agar with these `phases`, under a rule with these `symmetries`.
    pub fn of(phases: &[AgarPhase], symmetries: &[Orientation]) -> Option<Self> {
        let bricks: Vec<Brick> = symmetries.iter().map(|&turn| phases[0].brick(turn)).collect();
        let best = *bricks.iter().min()?;
        let turns = symmetries.iter().zip(bricks).filter(|&(_, brick)| brick == best).map(|(&turn, _)| turn);
        turns.flat_map(|turn| phases.iter().map(move |phase| phase.first_unit(best, turn))).min()
    }

    /// The torus that one unit fills, with the smallest shift that will do.
    pub fn torus(&self) -> Topology {
        let Brick { width, height, slide, .. } = self.brick;
        let shift = if 2 * slide < width { -slide } else { width - slide };
        Topology { size: Point::new(width, height), edges: Edges::Torus { shift: Point::new(shift, 0) } }
    }

    /// Its live cells on that torus.
    pub fn cells(&self) -> Pattern {
        let cells = self.torus().board().points().zip(&self.dead);
        cells.filter(|&(_, &is_dead)| !is_dead).map(|(cell, _)| cell).collect()
    }
}

/// One phase of an agar, over the whole plane.
pub struct AgarPhase {
    torus: Topology,
    live: Vec<Point>,
    /// For each cell of the torus, in reading order.
    is_live: Vec<bool>,
}

impl AgarPhase {
    pub fn new(torus: Topology, cells: &Pattern) -> Self {
        let live = cells.cells();
        let mut is_live = vec![false; torus.board().area() as usize];
        for &cell in &live {
            is_live[index_on(&torus, cell)] = true;
        }
        Self { torus, live, is_live }
    }

    fn contains(&self, cell: Point) -> bool {
        self.is_live[index_on(&self.torus, cell)]
    }

    /// The torus, seen through `turn`, with a word for each row.
    pub fn rows(&self, turn: Orientation) -> Vec<u32> {
        let bit = |x: i64, y: i64| u32::from(self.contains(turn.apply(Point::new(x, y)))) << x;
        let row = |y: i64| (0..self.torus.size.x).map(|x| bit(x, y)).sum();
        (0..self.torus.size.y).map(row).collect()
    }

    /// The shape of the smallest unit, when the agar is seen through `turn`: the shortest repeat along a row, and the
    /// first repeat in any later row.
    fn brick(&self, turn: Orientation) -> Brick {
        let repeats = |offset: &Point| self.live.iter().all(|&cell| self.contains(cell + turn.apply(*offset)));
        let furthest = self.is_live.len() as i64;
        let width = (1..=furthest).find(|&x| repeats(&Point::new(x, 0))).unwrap_or(furthest);
        let next_row = Rect::new(0, 1, width, furthest).points().find(repeats).unwrap_or_default();
        Brick { longer_side: width.max(next_row.y), height: next_row.y, width, slide: next_row.x }
    }

    /// Of the units that start at a live cell, the one that sorts first.
    fn first_unit(&self, brick: Brick, turn: Orientation) -> Unit {
        let frame = Rect::new(0, 0, brick.width, brick.height);
        let dead_from = |corner: Point| frame.points().map(move |cell| !self.contains(corner + turn.apply(cell)));
        let corner = self.live.iter().copied().min_by(|&a, &b| dead_from(a).cmp(dead_from(b))).unwrap_or_default();
        Unit { brick, dead: dead_from(corner).collect() }
    }
}

/// The place in reading order of the cell of a torus that any cell of the plane stands for.
fn index_on(torus: &Topology, cell: Point) -> usize {
    let Point { x, y } = torus.fold(cell).unwrap_or(cell) - torus.anchor();
    (y * torus.size.x + x) as usize
}
