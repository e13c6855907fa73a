//! Placing a file's cells in three dimensions.

use super::draft::{Draft, SLICE_PITCH};
use super::pattern_file::PatternFile;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Axis, Blend, MAX_SOLID_SIDE, Pattern, Point, Rect, Solid, Universe};

/// A file that names no torus gets one with this much room on every side.
const MARGIN: i64 = 15;

/// Centres the file's box in the `wanted` torus, or else in its `own`, or else in a roomy one.
pub fn place(draft: Draft, rule: Rule, own: Option<Solid>, wanted: Option<Solid>) -> Result<PatternFile> {
    // A macrocell file has no slices of its own, and holds the whole stack.
    let stack = own.zip(draft.position).filter(|_| draft.stated_depth == 0);
    let (cells, pitch, stated) = match stack {
        Some((own, position)) => (draft.cells.moved(position - own.topology().anchor()), own.height, own.sides()),
        None => {
            // Formats that give each cell's place may put some before the origin.
            let corner = draft
                .cells
                .bounds()
                .filter(|_| draft.stated_size == Point::ZERO)
                .map_or(Point::ZERO, |bounds| bounds.min);
            let corner = if draft.stated_depth == 0 { corner } else { Point::ZERO };
            (draft.cells.moved(-corner), SLICE_PITCH, [draft.stated_size.x, draft.stated_size.y, draft.stated_depth])
        }
    };
    let extent = cells.bounds().unwrap_or_default().max;
    let is_flat = stack.is_none() && draft.stated_depth == 0;
    if extent.x > MAX_SOLID_SIDE || extent.y > MAX_SOLID_SIDE * if is_flat { 1 } else { pitch } {
        return Err(bad_input!("the pattern is past the limit of {MAX_SOLID_SIDE} cells a side for three dimensions"));
    }
    let slice = |z: i64| cells.crop(Rect::slab(Axis::Y, z * pitch, (z + 1) * pitch)).moved(Point::new(0, -z * pitch));
    let slices: Vec<Pattern> = (0..(extent.y + pitch - 1) / pitch).map(slice).collect();
    let height = slices.iter().filter_map(Pattern::bounds).map(|bounds| bounds.max.y).max().unwrap_or(0);
    let size = [stated[0].max(extent.x), stated[1].max(height), stated[2].max(slices.len() as i64)];
    let roomy = || Solid::new(size.map(|side| side.max((side + 2 * MARGIN).min(MAX_SOLID_SIDE))));
    let solid = wanted.or(own).map_or_else(roomy, Ok)?;

    let [x, y, z] = [0, 1, 2].map(|axis| (solid.sides()[axis] - size[axis]).max(0) / 2);
    let placed = (z..solid.depth).zip(&slices).fold(Pattern::default(), |all, (z, cells)| {
        all.blend(&cells.moved(solid.slice(z).min + Point::new(x, y)).crop(solid.slice(z)), Blend::Or)
    });
    let (topology, clipped) = (solid.topology(), cells.population() - placed.population());
    let universe = Universe {
        rule: solid.rule(rule)?,
        topology,
        generation: draft.generation,
        cells: placed,
        ..Universe::default()
    };
    let mut file = PatternFile { universe, notes: draft.notes, frame: topology.board(), losses: draft.losses };
    file.count_clipped(clipped);
    Ok(file)
}
