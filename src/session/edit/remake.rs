//! The edits that make another universe out of this one.

use num_bigint::BigUint;

use super::shapes::{parity_step, torus_of};
use crate::error::{Result, bad_input};
use crate::format::PatternFile;
use crate::rule::{Family, Rule};
use crate::session::shape::UniverseShape;
use crate::units::grouped;
use crate::universe::{Background, Cells, MAX_GRID_SIDE, Point, Rect, Topology, Universe};

pub struct Remade {
    pub universe: Universe,
    /// What the user should be told of it.
    pub remarks: Vec<String>,
}

/// Whether a pattern of the rule `plain` lives and dies just the same under `rule`, which may only add marks or colours.
pub fn is_built_on(rule: &Rule, plain: &Rule) -> bool {
    plain.binary().is_some() && rule.base() == plain.binary() && rule.follows_base(1)
}

/// What to tell the user when cells that go from one rule to another lose some of their states.
pub fn states_dropped(from: &Rule, to: &Rule) -> String {
    format!("{to} lacks some of the states of {from}, so those were dropped. Live cells stay live")
}

/// The rule without this family if it has it, and otherwise the same rule in this family.
pub fn toggled(rule: &Rule, family: Family) -> Result<Rule> {
    let base = rule.base().filter(|_| rule.follows_base(1));
    let base = *base.ok_or_else(|| bad_input!("{family:?} goes only with a two-state rule, not with {rule}"))?;
    if rule.family() == Some(family) { Ok(base.into()) } else { Rule::layered(base, family) }
}

/// The same universe, in generation `present` if it was in an earlier one, since a timeline only goes forward.
pub fn not_before(universe: Universe, present: &BigUint) -> Universe {
    if universe.generation >= *present {
        return universe;
    }
    // Under a rule that alternates, cells only work in a generation of their own parity.
    let is_wrong_parity = universe.rule.alternates() && universe.generation.bit(0) != present.bit(0);
    Universe { generation: present + u32::from(is_wrong_parity), ..universe }
}

/// The empty plane, with the same rule and generation.
fn emptied(old: &Universe) -> Universe {
    Universe { rule: old.rule.clone(), generation: old.generation.clone(), ..Universe::default() }
}

/// The same grid, with nothing on it but the cells of a rectangle.
pub fn cropped(old: &Universe, rect: Rect) -> Result<Universe> {
    let cells = old.topology.wrap(&old.unfolded_region(rect)?);
    Ok(Universe { topology: old.topology, cells, ..emptied(old) })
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
    let topology = lattice(old, rect, row_offset);
    let offset = parity_step(&old.rule, rect.min - old.topology.anchor()) - rect.centre();
    let cells = topology.wrap(&old.unfolded_region(rect)?.moved(offset));
    Ok(Universe { topology, cells, ..emptied(old) })
}

/// The cells of a rectangle, placed so that they do on the plane what they did on their own grid.
pub fn cells_for_the_plane(old: &Universe, rect: Rect) -> Result<Cells> {
    Ok(old.unfolded_region(rect)?.moved(parity_step(&old.rule, old.topology.anchor())))
}

pub fn agar(old: &Universe, rect: Rect, row_offset: i64) -> Result<Universe> {
    let agar = Background::agar(lattice(old, rect, row_offset), &cells_for_the_plane(old, rect)?)?;
    Ok(Universe { fill: agar.into(), ..emptied(old) })
}

pub fn wick(old: &Universe, rect: Rect, step: Point, both_ways: bool) -> Result<Universe> {
    let unit = cells_for_the_plane(old, rect)?;
    if both_ways {
        return Ok(Universe { fill: Background::wick(&unit, step)?.into(), ..emptied(old) });
    }
    let (wick, cells) = Background::one_way_wick(&unit, step)?;
    Ok(Universe { fill: wick.into(), cells, ..emptied(old) })
}

/// The board of `shape`, or else the plane, filled with a file's agar.
pub fn filled_with(shape: &UniverseShape, file: &PatternFile) -> Result<Remade> {
    if shape.rule.is_3d() {
        return Err(bad_input!("an agar has two dimensions, and cannot fill a 3D torus"));
    }
    let filled = if shape.topology.is_finite() {
        file.tiled_over_at(shape.topology, &shape.generation)?
    } else {
        let fill = file.as_agar_at(&shape.generation)?.into();
        Universe { rule: file.universe.rule.clone(), generation: shape.generation.clone(), fill, ..Universe::default() }
    };
    if filled.rule == shape.rule || is_built_on(&shape.rule, &filled.rule) {
        return Ok(Remade { universe: filled.under_rule(shape.rule.clone())?, remarks: Vec::new() });
    }
    Ok(Remade { remarks: vec![format!("The rule is now {}", filled.rule)], universe: filled })
}

/// With no grid, a flat universe becomes the plane, and a 3D torus keeps its size.
pub fn with_rule_and_grid(old: Universe, rule: Rule, grid: Option<Topology>) -> Result<Remade> {
    let grid = grid.unwrap_or(if rule.is_3d() { old.topology } else { Topology::PLANE });
    if grid.torus_3d() != old.topology.torus_3d() || rule.is_3d() != old.rule.is_3d() {
        return Err(bad_input!("only New universe can change a 3D torus's size, or the number of dimensions"));
    }
    let mut remarks = Vec::new();
    let step = parity_step(&old.rule, grid.anchor() - old.topology.anchor());
    let (mut regridded, mut clipped) = old.regridded(grid)?;
    if step != Point::ZERO {
        let moved = grid.wrap(&regridded.cells.moved(step));
        clipped += regridded.cells.population() - moved.population();
        regridded.cells = moved;
    }
    if clipped > 0 {
        remarks.push(format!("{} cells outside the grid were clipped; Undo brings them back", grouped(clipped)));
    }
    if regridded.loses_states_under(&rule)? {
        remarks.push(format!("{}, and Undo brings the rest back", states_dropped(&regridded.rule, &rule)));
    }
    Ok(Remade { universe: regridded.under_rule(rule)?, remarks })
}
