//! The endless plane that the copies of a torus or a cylinder make, as squares.
//!
//! Two squares of one size are alike if their corners stand for the same cell of the board, which is their *phase*.
//! So however large a square is, it has at most one distinct part of each size for each cell of the board.

use foldhash::HashMap;

use super::id::{EMPTY, Id};
use super::leaf::LEAF_LEVEL;
use super::nodes::Nodes;
use super::square::{MOST_WORD_LEVEL, Shift, Square};
use super::watch::{Halt, Watch};
use crate::universe::{Axis, Blend, Edges, Point, Rect, Topology};

/// Squares with the same key have the same cells.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The board's cells, or all of them that the square can show.
    cells: Id,
    level: u32,
    phase: Point,
}

/// Remembers the squares that it has built, since an agar soon comes back to cells that it has had.
#[derive(Default)]
pub struct Tiling {
    built: HashMap<Key, Id>,
    shifts: HashMap<Shift, Id>,
}

impl Tiling {
    pub fn bytes(&self) -> u64 {
        let built = self.built.capacity() * size_of::<(Key, Id)>();
        (built + self.shifts.capacity() * size_of::<(Shift, Id)>()) as u64
    }

    /// The cells that copies of `board` put where `place` is. The `lattice` and the board's centre must be the same in
    /// every call.
    pub fn square(
        &mut self,
        nodes: &mut Nodes,
        watch: &mut Watch,
        lattice: Topology,
        board: Square,
        place: Square,
    ) -> Result<Square, Halt> {
        if !lattice.is_finite() && place.level > MOST_WORD_LEVEL {
            return Err(Halt::TooFar);
        }
        let sides = sides_of_squares(&lattice, place.level);
        let [rightward, downward] = sides[place.level as usize - 1];
        let mut builder = Builder { tiling: self, nodes, watch, lattice, board, sides };
        let id = builder.square(place.centre - rightward - downward, place.level)?;
        Ok(place.with_id(id))
    }
}

/// For each level below `levels`, offsets that lead to the same phase as the top and the left side of a square do.
fn sides_of_squares(lattice: &Topology, levels: u32) -> Vec<[Point; 2]> {
    let mut sides = vec![[Point::new(1, 0), Point::new(0, 1)]];
    for level in 1..levels as usize {
        sides.push(sides[level - 1].map(|side| phase_of(lattice, side * 2)));
    }
    sides
}

fn phase_of(lattice: &Topology, cell: Point) -> Point {
    lattice.fold(cell).expect("a lattice has no dead edges")
}

struct Builder<'a, 'b> {
    tiling: &'a mut Tiling,
    nodes: &'a mut Nodes,
    watch: &'a mut Watch<'b>,
    lattice: Topology,
    board: Square,
    sides: Vec<[Point; 2]>,
}

impl Builder<'_, '_> {
    fn square(&mut self, corner: Point, level: u32) -> Result<Id, Halt> {
        let phase = phase_of(&self.lattice, corner);
        let shortest_side = self.lattice.size[self.short_axis()];
        let is_small = level <= shortest_side.ilog2().max(LEAF_LEVEL);
        let lane_key = if is_small { None } else { self.lane_key(phase, level) };
        let key = lane_key.unwrap_or(Key { cells: self.board.id, level, phase });
        if key.cells == EMPTY {
            return Ok(EMPTY);
        }
        if let Some(&id) = self.tiling.built.get(&key) {
            return Ok(id);
        }
        self.watch.tick(|| self.nodes.bytes() + self.tiling.bytes())?;
        let id = if is_small { self.overlay_copies(phase, level) } else { self.join_quarters(phase, level)? };
        self.tiling.built.insert(key, id);
        Ok(id)
    }

    /// The axis of the board's shortest finite side.
    fn short_axis(&self) -> Axis {
        let Point { x: width, y: height } = self.lattice.size;
        if height == 0 || (width != 0 && width <= height) { Axis::X } else { Axis::Y }
    }

    /// A square that goes round the board's short way many times shows only one lane of it. Going by the cells of that
    /// lane, and not by where it is, makes the empty and the repeating stretches of a long board cost nothing.
    fn lane_key(&mut self, phase: Point, level: u32) -> Option<Key> {
        let Edges::Torus { shift } = self.lattice.edges else { return None };
        if level > MOST_WORD_LEVEL {
            return None;
        }
        let short = self.short_axis();
        let long = short.other();
        let side = 1 << level;
        let laps = side / self.lattice.size[short] + 1;
        let drift = shift[long].checked_mul(laps).filter(|drift| drift.abs() <= 3 * side)?;
        let start = phase[long] + drift.min(0);
        let length = side + drift.abs();
        let board = self.lattice.board();
        let crosses_seam = start < board.min[long] || start + length > board.max[long];
        if self.lattice.is_finite() && crosses_seam {
            return None;
        }
        let lane_level = (length as u64).next_power_of_two().ilog2();
        let corner = Point::on(short, board.min[short], start);
        let cells = self.nodes.part_of(self.board, corner, lane_level, &mut self.tiling.shifts);
        // No other key has a phase that is off the board.
        Some(Key { cells, level, phase: Point::on(short, phase[short], i64::MIN) })
    }

    /// A square that touches only a few copies of the board, or a leaf.
    fn overlay_copies(&mut self, corner: Point, level: u32) -> Id {
        let mut id = EMPTY;
        self.lattice.for_each_image(Rect::square(corner, 1 << level), |image| {
            let copy = self.nodes.part_of(self.board, image.to_board.point(corner), level, &mut self.tiling.shifts);
            id = self.nodes.blend(id, copy, level, Blend::Or, &mut HashMap::default());
        });
        id
    }

    fn join_quarters(&mut self, corner: Point, level: u32) -> Result<Id, Halt> {
        let [rightward, downward] = self.sides[level as usize - 1];
        let mut children = [EMPTY; 4];
        for (child, offset) in children.iter_mut().zip([Point::ZERO, rightward, downward, rightward + downward]) {
            *child = self.square(corner + offset, level - 1)?;
        }
        Ok(self.nodes.join(children))
    }
}
