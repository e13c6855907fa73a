//! The definition of what every other engine must compute: a byte a cell, one cell at a time.
//! It shares no stepping or edge logic with them.

use std::sync::Arc;

use num_bigint::BigUint;

use super::allowance::Allowance;
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, Shortage};
use crate::rule::Variation;
use crate::universe::{Axis, Background, Blend, Edges, Packed, Pattern, Point, Rect, Solid, Topology, Universe};

/// The largest rectangle that the reference will hold.
pub const MAX_CELLS: u128 = 1 << 29;

/// A dead cell is 0 and a live one 1, but for those that have this colour under Immigration.
const SECOND_COLOUR: u8 = 2;

pub struct Reference {
    /// Everything but the cells, which are in `grid` and `unit`.
    shape: Universe,
    /// The true cells of a rectangle. All others are the background's.
    grid: Grid,
    /// The background's own small universe.
    unit: Option<Box<Reference>>,
    allowance: Allowance,
    cell_updates: u128,
}

struct Grid {
    rect: Rect,
    cells: Vec<u8>,
}

fn check_size(rect: Rect) -> Result<()> {
    if rect.area() > MAX_CELLS {
        let Point { x, y } = rect.size();
        return Err(Shortage::ReferenceArea { width: x, height: y }.into());
    }
    Ok(())
}

/// A step holds three grids. A copy of the cells takes less than the two that are gone by then.
fn check_room(rect: Rect, allowance: &Allowance) -> Result<()> {
    check_size(rect)?;
    allowance.check(EngineKind::Reference, 3 * rect.area() as u64).map(drop)
}

impl Grid {
    fn from_fn(rect: Rect, cell: impl FnMut(Point) -> u8) -> Result<Self> {
        check_size(rect)?;
        let mut cells = Vec::with_capacity(rect.area() as usize);
        cells.extend(rect.points().map(cell));
        Ok(Self { rect, cells })
    }

    fn get(&self, cell: Point) -> Option<u8> {
        let at = cell - self.rect.min;
        self.rect.contains(cell).then(|| self.cells[(at.y * self.rect.size().x + at.x) as usize])
    }
}

/// The cell of the board that a cell outside it stands for, by Golly's rules.
fn wrap(topology: &Topology, cell: Point) -> Option<Point> {
    let Point { x: w, y: h } = topology.size;
    let Point { x, y } = cell + Point::new(w / 2, h / 2);
    let turns = |n: i64, side: i64| if side == 0 { 0 } else { n.div_euclid(side) };
    let wrapped = |n: i64, side: i64| n - turns(n, side) * side;
    let (past_side, past_end) = (turns(x, w) != 0, turns(y, h) != 0);
    let (x, y) = match topology.edges {
        _ if !past_side && !past_end => (x, y),
        Edges::Dead => return None,
        Edges::Torus { shift } => (x + shift.x * turns(y, h), y + shift.y * turns(x, w)),
        Edges::Klein { twisted: Axis::X, shift } if past_end => (w - 1 - shift - x, y),
        Edges::Klein { twisted: Axis::Y, shift } if past_side => (x, h - 1 - shift - y),
        Edges::Klein { .. } => (x, y),
        Edges::CrossSurface | Edges::Sphere if past_side && past_end => (x.clamp(0, w - 1), y.clamp(0, h - 1)),
        Edges::CrossSurface if past_side => (x, h - 1 - y),
        Edges::CrossSurface => (w - 1 - x, y),
        Edges::Sphere if past_side => (y, x.clamp(0, w - 1)),
        Edges::Sphere => (y.clamp(0, h - 1), x),
    };
    Some(Point::new(wrapped(x, w) - w / 2, wrapped(y, h) - h / 2))
}

impl Reference {
    pub fn new(universe: &Universe) -> Result<Self> {
        Self::within(universe, Allowance::default())
    }

    pub(super) fn within(universe: &Universe, allowance: Allowance) -> Result<Self> {
        if universe.topology.is_finite() {
            check_room(universe.topology.board(), &allowance)?;
        }
        let universe = universe.flattened();
        let unit = universe.background.as_ref().map(|background| {
            let own = Universe {
                topology: background.lattice,
                cells: background.unit.clone(),
                background: None,
                ..universe.clone()
            };
            Self::within(&own, allowance).map(Box::new)
        });
        let shape = universe.shape();
        let grid = Grid { rect: Rect::default(), cells: Vec::new() };
        let mut reference = Self { shape, grid, unit: unit.transpose()?, allowance, cell_updates: 0 };
        reference.edit(&universe.cells, Blend::Xor)?;
        reference.edit(&universe.tinted(), Blend::Tint)?;
        Ok(reference)
    }

    fn background(&self, cell: Point) -> u8 {
        match (&self.shape.background, &self.unit) {
            (Some(background), Some(unit)) if !background.gaps.contains(cell[background.axis()]) => unit.cell(cell),
            _ => 0,
        }
    }

    /// Any cell, on the board or off it. Under a B0 rule, 1 means that it differs from the vacuum.
    fn cell(&self, cell: Point) -> u8 {
        self.grid.get(cell).unwrap_or_else(|| {
            wrap(&self.shape.topology, cell)
                .map_or(0, |cell| self.grid.get(cell).unwrap_or_else(|| self.background(cell)))
        })
    }

    fn differing(&self) -> impl Iterator<Item = Point> {
        let cells = self.grid.rect.points().zip(&self.grid.cells);
        cells.filter(|&(cell, &state)| state != self.background(cell)).map(|(cell, _)| cell)
    }

    /// A rectangle that holds every cell that may differ from the background in the next generation.
    fn reach(&self) -> Rect {
        let topology = &self.shape.topology;
        if topology.is_finite() {
            return topology.board();
        }
        let cuts =
            self.shape.background.iter().zip(&self.unit).flat_map(|(wick, unit)| {
                wick.gaps.cuts().map(|cut| wick.stretch_bounds(unit.grid.rect, cut - 1, cut + 1))
            });
        let Some(rect) = Rect::around(self.differing().map(|cell| Rect::square(cell, 1)).chain(cuts)) else {
            return Rect::default();
        };
        let slide = if let Edges::Torus { shift } = topology.edges { shift.x.abs() + shift.y.abs() } else { 0 };
        let mut rect = rect.grown(1 + slide);
        for axis in Axis::BOTH.into_iter().filter(|&axis| topology.size[axis] > 0) {
            (rect.min[axis], rect.max[axis]) = (topology.board().min[axis], topology.board().max[axis]);
        }
        rect
    }

    /// Lerman's rule: Life is asked about each of the three planes through a cell.
    fn next_in_solid(&self, solid: Solid, planes_needed: u8) -> Result<Grid> {
        let old = Grid::from_fn(solid.topology().board(), |cell| self.cell(cell))?;
        let sides = solid.sides();
        Grid::from_fn(old.rect, |cell| {
            let Point { x, y: row } = cell - old.rect.min;
            let centre = [x, row % sides[1], row / sides[1]];
            let lives_in = |&[first, second]: &[usize; 2]| {
                let state = |near: Point| {
                    let mut at = centre;
                    at[first] = (at[first] + near.x).rem_euclid(sides[first]);
                    at[second] = (at[second] + near.y).rem_euclid(sides[second]);
                    old.cells[((at[2] * sides[1] + at[1]) * sides[0] + at[0]) as usize]
                };
                let neighbours: u8 =
                    Rect::new(-1, -1, 3, 3).points().filter(|&near| near != Point::ZERO).map(state).sum();
                neighbours == 3 || (neighbours == 2 && state(Point::ZERO) == 1)
            };
            u8::from([[0, 1], [0, 2], [1, 2]].into_iter().filter(lives_in).count() >= planes_needed.into())
        })
    }

    fn next_on_plane(&self) -> Result<Grid> {
        let (table, has_colours) = (self.shape.rule.table(), self.shape.rule.has_colours());
        let vacuum = |odd: bool| u8::from(table.get(0) && (table.get(511) || odd));
        let (vacuum_now, vacuum_next) = (vacuum(self.shape.generation.bit(0)), vacuum(!self.shape.generation.bit(0)));

        let rect = self.reach();
        check_room(rect, &self.allowance)?;
        let old = Grid::from_fn(rect.grown(1), |cell| self.cell(cell) ^ vacuum_now)?;
        let stride = old.rect.size().x as usize;
        Grid::from_fn(rect, |cell| {
            let north_west = (cell.y - rect.min.y) as usize * stride + (cell.x - rect.min.x) as usize;
            let (mut index, mut seconds) = (0, 0);
            for row in 0..3 {
                for &state in &old.cells[north_west + row * stride..][..3] {
                    index = 2 * index + usize::from(state != 0);
                    seconds += state / SECOND_COLOUR;
                }
            }
            match (table.get(index), old.cells[north_west + stride + 1]) {
                (true, 0) if has_colours && seconds >= 2 => SECOND_COLOUR,
                (true, SECOND_COLOUR) => SECOND_COLOUR,
                (is_live, _) => u8::from(is_live) ^ vacuum_next,
            }
        })
    }

    fn step(&mut self) -> Result<()> {
        let new = match (self.shape.solid(), self.shape.rule.variation()) {
            (Some(solid), Some(Variation::Lerman { planes, .. })) => self.next_in_solid(solid, planes)?,
            _ => self.next_on_plane()?,
        };
        if let Some(unit) = &mut self.unit {
            unit.step()?;
        }
        self.grid = new;
        self.shape.generation += 1u32;
        self.cell_updates += self.grid.rect.area();
        Ok(())
    }
}

impl Engine for Reference {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn generation(&self) -> &BigUint {
        &self.shape.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        while self.shape.generation < *generation {
            self.step()?;
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        let rect = if self.grid.rect.is_empty() { bounds } else { bounds.union(self.grid.rect) };
        check_room(rect, &self.allowance)?;
        let mut grid = Grid::from_fn(rect, |cell| self.cell(cell))?;
        cells.try_for_each_run::<Error>(|start, length| {
            let first = ((start.y - rect.min.y) * rect.size().x + start.x - rect.min.x) as usize;
            grid.cells[first..][..length as usize].iter_mut().for_each(|state| {
                *state = if blend == Blend::Tint && *state != 0 {
                    SECOND_COLOUR
                } else {
                    blend.apply(u8::from(*state != 0), 1)
                };
            });
            Ok(())
        })?;
        self.grid = grid;
        Ok(())
    }

    fn snapshot(&mut self, _within: Rect) -> Result<Universe> {
        let background = self.shape.background.as_ref().zip(self.unit.as_ref());
        let background =
            background.map(|(shape, unit)| Background { unit: unit.differing().collect(), ..shape.clone() });
        let second = self.grid.rect.points().zip(&self.grid.cells).filter(|&(_, &state)| state == SECOND_COLOUR);
        let second =
            if self.shape.rule.has_colours() { second.map(|(cell, _)| cell).collect() } else { Pattern::default() };
        Ok(Universe { background, cells: self.differing().collect(), second, ..self.shape.clone() })
    }

    fn voxels(&mut self) -> Result<Option<(Solid, Arc<Packed>)>> {
        self.shape.solid().map(|solid| Ok((solid, Arc::new(Packed::of(&self.snapshot(Rect::EVERYTHING)?))))).transpose()
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.cell_updates)
    }

    fn memory(&self) -> u64 {
        self.grid.cells.len() as u64
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.allowance.limit = bytes;
    }
}
