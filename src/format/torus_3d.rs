//! Placing a file's cells in three dimensions.

use std::array;

use super::draft::{Draft, SLICE_PITCH};
use super::pattern_file::PatternFile;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Axis, Blend, MAX_3D_SIDE, Pattern, Point, Rect, Torus3d, Universe};

/// A file that names no torus gets one with this much room on every side.
const MARGIN: i64 = 15;

/// A file's slices, one below another from the origin.
struct Stack {
    cells: Pattern,
    /// The rows from the top of one slice to the top of the next.
    pitch: i64,
    /// The most rows that there may be in all.
    most_rows: i64,
    /// The width, height and depth that the file gives, or 0 for each that it does not.
    stated: [i64; 3],
}

impl Stack {
    /// `own` is the torus that the file names.
    fn of(draft: &Draft, own: Option<Torus3d>) -> Self {
        let cells = draft.cells.plane(0);
        let stated = [draft.stated_size.x, draft.stated_size.y, draft.stated_depth];
        if draft.stated_depth > 0 {
            return Self { cells: cells.clone(), pitch: SLICE_PITCH, most_rows: MAX_3D_SIDE * SLICE_PITCH, stated };
        }
        // A macrocell file has no slices of its own, and holds the whole board.
        if let Some(own) = own
            && let Some(position) = draft.position
        {
            let cells = cells.moved(position - own.topology().anchor());
            return Self { cells, pitch: own.height, most_rows: MAX_3D_SIDE * own.height, stated: own.sides() };
        }
        // A flat pattern is one slice. Formats that give each cell's place may put some before the origin.
        let corner =
            if draft.stated_size == Point::ZERO { cells.bounds().unwrap_or_default().min } else { Point::ZERO };
        Self { cells: cells.moved(-corner), pitch: SLICE_PITCH, most_rows: MAX_3D_SIDE, stated }
    }

    /// Each slice at the origin, down to the last that has a cell.
    fn slices(&self) -> Result<Vec<Pattern>> {
        let extent = self.cells.bounds().unwrap_or_default().max;
        if extent.x > MAX_3D_SIDE || extent.y > self.most_rows {
            return Err(bad_input!("the pattern is past the limit of {MAX_3D_SIDE} cells a side for three dimensions"));
        }
        let slice_from =
            |top: i64| self.cells.crop(Rect::slab(Axis::Y, top, top + self.pitch)).moved(Point::new(0, -top));
        Ok((0..extent.y).step_by(self.pitch as usize).map(slice_from).collect())
    }
}

/// Centres the file's box in the `wanted` torus, or else in its own, or else in a roomy one.
pub fn place(draft: Draft, rule: Rule, wanted: Option<Torus3d>) -> Result<PatternFile> {
    let own = draft.rule.torus_3d()?;
    let stack = Stack::of(&draft, own);
    let slices = stack.slices()?;
    let extent = Rect::around(slices.iter().filter_map(Pattern::bounds)).unwrap_or_default().max;
    let [width, height, depth] = stack.stated;
    let size = [width.max(extent.x), height.max(extent.y), depth.max(slices.len() as i64)];
    let torus_3d = match wanted.or(own) {
        Some(torus_3d) => torus_3d,
        None => Torus3d::new(size.map(|side| side.max((side + 2 * MARGIN).min(MAX_3D_SIDE))))?,
    };

    let [left, top, front] = array::from_fn(|axis| (torus_3d.sides()[axis] - size[axis]).max(0) / 2);
    let mut placed = Pattern::default();
    for (z, cells) in (front..torus_3d.depth).zip(&slices) {
        let slice = torus_3d.slice(z);
        placed = placed.blend(&cells.moved(slice.min + Point::new(left, top)).crop(slice), Blend::Or);
    }
    let clipped = stack.cells.population() - placed.population();
    let topology = torus_3d.topology();
    let universe = Universe { topology, generation: draft.generation, ..Universe::plane(rule, placed) };
    let mut file = PatternFile { universe, notes: draft.notes, frame: topology.board(), losses: draft.losses };
    file.count_clipped(clipped);
    Ok(file)
}
