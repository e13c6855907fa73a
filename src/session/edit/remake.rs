//! The edits that make another universe out of this one.

use super::shapes::torus_of;
use crate::error::{Result, bad_input};
use crate::format::PatternFile;
use crate::rule::Rule;
use crate::universe::{Background, MAX_GRID_SIDE, Point, Rect, Solid, Topology, Universe};

/// The empty plane, with the same rule and generation.
fn emptied(old: &Universe) -> Universe {
    Universe { rule: old.rule, generation: old.generation.clone(), ..Universe::default() }
}

/// The same grid, with nothing on it but the cells of a rectangle.
pub fn cropped(old: &Universe, rect: Rect) -> Result<Universe> {
    old.in_both_colours(|old| {
        let cells = old.topology.wrap(&old.unfolded_region(rect)?);
        Ok(Universe { topology: old.topology, cells, ..emptied(old) })
    })
}

/// The torus that repeats a rectangle. A whole board keeps its own shift, unless another is asked for.
fn lattice(old: &Universe, rect: Rect, row_offset: i64) -> Topology {
    let is_whole_torus = old.topology.is_torus() && rect == old.topology.board();
    if is_whole_torus && row_offset == 0 { old.topology } else { torus_of(rect, row_offset) }
}

pub fn torus(old: &Universe, rect: Rect, row_offset: i64) -> Result<Universe> {
    if rect.size().reach() > MAX_GRID_SIDE {
        return Err(bad_input!("a torus is at most 2,000,000,000 cells each way"));
    }
    old.in_both_colours(|old| {
        let cells = old.unfolded_region(rect)?.moved(-rect.centre());
        Ok(Universe { topology: lattice(old, rect, row_offset), cells, ..emptied(old) })
    })
}

pub fn agar(old: &Universe, rect: Rect, row_offset: i64) -> Result<Universe> {
    let agar = Background::agar(lattice(old, rect, row_offset), &old.unfolded_region(rect)?)?;
    Ok(Universe { background: Some(agar), ..emptied(old) })
}

pub fn wick(old: &Universe, rect: Rect, step: Point, both_ways: bool) -> Result<Universe> {
    let unit = old.unfolded_region(rect)?;
    if both_ways {
        return Ok(Universe { background: Some(Background::wick(&unit, step)?), ..emptied(old) });
    }
    let (wick, cells) = Background::one_way_wick(&unit, step)?;
    Ok(Universe { background: Some(wick), cells, ..emptied(old) })
}

/// The board of `shape`, or else the plane, filled with a file's agar.
pub fn filled_with(shape: &Universe, file: &PatternFile) -> Result<Universe> {
    shape.rule.check_plain("filling with an agar")?;
    if shape.topology.is_finite() {
        return file.tiled_over_at(shape.topology, &shape.generation);
    }
    let background = Some(file.as_agar_at(&shape.generation)?);
    Ok(Universe { rule: file.universe.rule, background, ..emptied(shape) })
}

pub fn with_rule(old: Universe, rule: Rule) -> Result<Universe> {
    let grid = old.solid().is_none().then_some(old.topology);
    let (universe, _) = with_rule_and_grid(old, rule, grid)?;
    Ok(universe)
}

/// Also says how many cells lay outside the new grid.
pub fn with_rule_and_grid(old: Universe, mut rule: Rule, mut grid: Option<Topology>) -> Result<(Universe, u128)> {
    if let Some(solid) = old.solid()
        && rule.is_solid()
        && grid.is_none()
    {
        rule = solid.rule(rule)?;
        grid = Some(solid.topology());
    }
    let grid = grid.unwrap_or(Topology::PLANE);
    if Solid::of(&rule, &grid) != old.solid() || rule.is_solid() != old.rule.is_solid() {
        return Err(bad_input!("only New universe can change a 3D torus's size, or the number of dimensions"));
    }
    let (regridded, clipped) = old.regridded(grid)?;
    Ok((Universe { rule, second: regridded.tinted(), ..regridded }, clipped))
}
