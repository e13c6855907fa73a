//! The definition of what every other engine must compute: a byte a cell, one cell at a time.
//! It shares no stepping, editing or edge logic with them.

use std::array;
use std::sync::Arc;

use num_bigint::BigUint;

use super::allowance::Allowance;
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, Shortage};
use crate::rule::{BinaryRule, Form, Layered, Ranged, Rule, State};
use crate::universe::{
    Axis, Background, Cells, Change, Edges, Packed, PlaneEdit, Point, Rect, Topology, Torus3d, Universe,
};

/// The largest rectangle that the reference will hold.
pub const MAX_CELLS: u128 = 1 << 29;

pub struct Reference {
    rule: Rule,
    topology: Topology,
    generation: BigUint,
    /// The true cells of a rectangle. All others are the background's.
    grid: Grid,
    beneath: Option<Beneath>,
    allowance: Allowance,
    cell_updates: u128,
}

/// An endless background.
struct Beneath {
    /// As it was loaded.
    background: Background,
    /// Its own small universe, which is stepped along with the large one.
    unit: Box<Reference>,
}

#[derive(Default)]
struct Grid {
    rect: Rect,
    cells: Vec<State>,
}

fn check_size(rect: Rect) -> Result<()> {
    if rect.area() > MAX_CELLS {
        return Err(Shortage::ReferenceArea { width: rect.size().x, height: rect.size().y }.into());
    }
    Ok(())
}

/// A step holds three grids. A copy of the cells takes less than the two that are gone by then.
fn check_room(rect: Rect, allowance: &Allowance) -> Result<()> {
    check_size(rect)?;
    allowance.check(EngineKind::Reference, 3 * rect.area() as u64).map(drop)
}

impl Grid {
    fn from_fn(rect: Rect, cell: impl FnMut(Point) -> State) -> Result<Self> {
        check_size(rect)?;
        let mut cells = Vec::with_capacity(rect.area() as usize);
        cells.extend(rect.points().map(cell));
        Ok(Self { rect, cells })
    }

    fn index_of(&self, cell: Point) -> usize {
        let at = cell - self.rect.min;
        (at.y * self.rect.size().x + at.x) as usize
    }

    fn get(&self, cell: Point) -> Option<State> {
        self.rect.contains(cell).then(|| self.cells[self.index_of(cell)])
    }

    /// A cell and the eight around it, in reading order.
    fn around(&self, cell: Point) -> [State; 9] {
        let north_west = self.index_of(cell - Point::new(1, 1));
        let width = self.rect.size().x as usize;
        array::from_fn(|position| self.cells[north_west + position / 3 * width + position % 3])
    }
}

/// The cell of the board that a cell outside it stands for, by Golly's rules.
fn wrap(topology: &Topology, cell: Point) -> Option<Point> {
    let Point { x: w, y: h } = topology.size;
    let Point { x, y } = cell + Point::new(w / 2, h / 2);
    let turns = |n: i64, side: i64| if side == 0 { 0 } else { n.div_euclid(side) };
    let wrapped = |n: i64, side: i64| n - turns(n, side) * side;
    let past_side = turns(x, w) != 0;
    let past_end = turns(y, h) != 0;
    let (x, y) = match topology.edges {
        _ if !past_side && !past_end => (x, y),
        Edges::Dead | Edges::Slices { .. } => return None,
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
        let mut beneath = None;
        if let Some((background, unit)) = universe.background().zip(universe.unit_universe()) {
            beneath = Some(Beneath { background: background.clone(), unit: Box::new(Self::within(&unit, allowance)?) });
        }
        let mut reference = Self {
            rule: universe.rule,
            topology: universe.topology,
            generation: universe.generation,
            grid: Grid::default(),
            beneath,
            allowance,
            cell_updates: 0,
        };
        reference.rewrite(&universe.cells, |old, difference| old ^ difference)?;
        Ok(reference)
    }

    /// Gives each of `cells` the state that `combine` makes of its old one and the one that it has there.
    fn rewrite(&mut self, cells: &Cells, combine: impl Fn(State, State) -> State) -> Result<()> {
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        let rect = if self.grid.rect.is_empty() { bounds } else { bounds.union(self.grid.rect) };
        check_room(rect, &self.allowance)?;
        let mut grid = Grid::from_fn(rect, |cell| self.cell(cell))?;
        cells.try_for_each_run::<Error>(|start, length, given| {
            let first = grid.index_of(start);
            for state in &mut grid.cells[first..][..length as usize] {
                *state = combine(*state, given);
            }
            Ok(())
        })?;
        self.grid = grid;
        Ok(())
    }

    fn background(&self, cell: Point) -> State {
        match &self.beneath {
            Some(Beneath { background, unit }) if !background.is_burnt(cell) => unit.cell(cell),
            _ => 0,
        }
    }

    /// Any cell, on the board or off it. Under a B0 rule, live means that it differs from the vacuum.
    fn cell(&self, cell: Point) -> State {
        if let Some(state) = self.grid.get(cell) {
            return state;
        }
        let Some(cell) = wrap(&self.topology, cell) else { return 0 };
        self.grid.get(cell).unwrap_or_else(|| self.background(cell))
    }

    /// Each cell that differs from the background, with the bits in which it does.
    fn differences(&self) -> impl Iterator<Item = (Point, State)> {
        let cells = self.grid.rect.points().zip(&self.grid.cells);
        cells.map(|(cell, state)| (cell, state ^ self.background(cell))).filter(|&(_, difference)| difference != 0)
    }

    /// A rectangle that holds every cell that may differ from the background in the next generation.
    fn reach(&self) -> Rect {
        let board = self.topology.board();
        if self.topology.is_finite() {
            return board;
        }
        let range = self.rule.range() as i64;
        let mut unsettled = Rect::around(self.differences().map(|(cell, _)| Rect::square(cell, 1)));
        if let Some(Beneath { background, unit }) = &self.beneath {
            let around_cut = |cut: i64| background.stretch_bounds(unit.grid.rect, cut - range, cut + range);
            let cuts = background.gaps().cuts().map(around_cut);
            unsettled = Rect::around(cuts.chain(unsettled));
        }
        let Some(unsettled) = unsettled else { return Rect::default() };
        let slide = if let Edges::Torus { shift } = self.topology.edges { shift.x.abs() + shift.y.abs() } else { 0 };
        let most_laps = (range - 1) / self.topology.size.reach().max(1) + 1;
        let mut rect = unsettled.grown(range + slide * most_laps);
        for axis in Axis::BOTH.into_iter().filter(|&axis| self.topology.size[axis] > 0) {
            rect.min[axis] = board.min[axis];
            rect.max[axis] = board.max[axis];
        }
        rect
    }

    /// Lerman's rule: Life is asked about each of the three planes through a cell.
    fn next_in_3d(&self, torus_3d: Torus3d, planes_needed: u8) -> Result<Grid> {
        let old = Grid::from_fn(self.topology.board(), |cell| self.cell(cell))?;
        let sides = torus_3d.sides();
        Grid::from_fn(old.rect, |cell| {
            let Point { x, y: row } = cell - old.rect.min;
            let centre = [x, row % torus_3d.height, row / torus_3d.height];
            let lives_in = |&[first, second]: &[usize; 2]| {
                let state = |near: Point| {
                    let mut at = centre;
                    at[first] = (at[first] + near.x).rem_euclid(sides[first]);
                    at[second] = (at[second] + near.y).rem_euclid(sides[second]);
                    old.cells[((at[2] * torus_3d.height + at[1]) * torus_3d.width + at[0]) as usize]
                };
                let neighbours: u8 =
                    Rect::new(-1, -1, 3, 3).points().filter(|&near| near != Point::ZERO).map(state).sum();
                neighbours == 3 || (neighbours == 2 && state(Point::ZERO) == 1)
            };
            let votes = [[0, 1], [0, 2], [1, 2]].into_iter().filter(lives_in).count();
            State::from(votes >= planes_needed.into())
        })
    }

    /// Whether `base` makes a cell live, by the index of its neighbourhood. Both are told as differences from the vacuum.
    fn verdicts(&self, base: &BinaryRule) -> impl Fn(usize) -> bool + use<> {
        let table = *base.table();
        let is_vacuum_live = |is_odd: bool| table.get(0) && (table.get(511) || is_odd);
        let is_odd = self.generation.bit(0);
        let vacuum_now = if is_vacuum_live(is_odd) { 511 } else { 0 };
        let vacuum_next = is_vacuum_live(!is_odd);
        move |index| table.get(index ^ vacuum_now) != vacuum_next
    }

    fn next_on_plane(&self, rect: Rect, next_state: impl Fn([State; 9]) -> State) -> Result<Grid> {
        check_room(rect, &self.allowance)?;
        let old = Grid::from_fn(rect.grown(1), |cell| self.cell(cell))?;
        Grid::from_fn(rect, |cell| next_state(old.around(cell)))
    }

    /// Each cell's count is added up afresh, from every cell within range.
    fn next_in_range(&self, rect: Rect, rule: &Ranged) -> Result<Grid> {
        let range = rule.range();
        check_room(rect.grown(range), &self.allowance)?;
        let is_odd = self.generation.bit(0);
        let true_state = |cell: Point| self.cell(cell) ^ rule.vacuum_state(is_odd);
        let state_weights = Grid::from_fn(rect.grown(range), |cell| rule.state_weight(true_state(cell)))?;
        let upright = rule.kernel();
        let upside_down = upright.upside_down();
        Grid::from_fn(rect, |cell| {
            let is_upside_down = self.rule.is_triangular() && (cell - self.topology.anchor()).is_odd();
            let kernel = if is_upside_down { &upside_down } else { &upright };
            let mut count = 0;
            for (dy, weights) in (-range..).zip(kernel.rows()) {
                let first = state_weights.index_of(cell + Point::new(-range, dy));
                let row = weights.iter().zip(&state_weights.cells[first..]);
                count += row.map(|(weight, &state_weight)| weight * i32::from(state_weight)).sum::<i32>();
            }
            rule.next(true_state(cell), count.into()) ^ rule.vacuum_state(!is_odd)
        })
    }

    fn next_grid(&self, rect: Rect) -> Result<Grid> {
        match self.rule.form() {
            Form::Binary(rule) => {
                let lives = self.verdicts(rule);
                let index_of = |cells: [State; 9]| cells.iter().fold(0, |index, &state| 2 * index + usize::from(state));
                self.next_on_plane(rect, |cells| lives(index_of(cells)).into())
            }
            Form::Layered(rule @ Layered { base, .. }) => {
                let base_lives = self.verdicts(base);
                self.next_on_plane(rect, |cells| rule.next(cells, &base_lives))
            }
            Form::Tree(file) => self.next_on_plane(rect, |cells| file.tree().next(cells)),
            Form::Ranged(rule) => self.next_in_range(rect, rule),
            Form::Lerman { planes_needed } => {
                self.next_in_3d(self.topology.torus_3d().expect("the dimensions have been checked"), *planes_needed)
            }
        }
    }

    /// Steps only what `window` will depend on. All other cells are wrong afterwards.
    pub(super) fn advance_only(&mut self, window: Rect, generations: u64) -> Result<()> {
        for generations_left in (0..generations).rev() {
            let cone = window.grown((generations_left * self.rule.range()) as i64);
            self.step_within(cone.intersection(self.reach()).unwrap_or_default())?;
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.step_within(self.reach())
    }

    fn step_within(&mut self, rect: Rect) -> Result<()> {
        let next = self.next_grid(rect)?;
        if let Some(beneath) = &mut self.beneath {
            beneath.unit.step()?;
        }
        self.grid = next;
        self.generation += 1u32;
        self.cell_updates += self.grid.rect.area();
        Ok(())
    }
}

impl Engine for Reference {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn topology(&self) -> Topology {
        self.topology
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        while self.generation < *generation {
            self.step()?;
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn edit(&mut self, change: &Change) -> Result<()> {
        change.check_states(&self.rule)?;
        match change {
            Change::Set { mask, states } => {
                self.rewrite(&mask.clone().into(), |_, _| 0)?;
                self.rewrite(states, |_, new| new)
            }
            Change::Toggle(states) => self.rewrite(states, |old, new| if old == 0 { new } else { 0 }),
            Change::Replace { mask, from, to } => {
                self.rewrite(&mask.clone().into(), |old, _| if old == *from { *to } else { old })
            }
        }
    }

    fn edit_plane(&mut self, PlaneEdit { plane, cells, blend }: &PlaneEdit) -> Result<()> {
        self.rewrite(&Cells::in_state(cells, 1 << plane), |old, bit| blend.apply(old, bit))
    }

    fn snapshot(&mut self, _within: Rect) -> Result<Universe> {
        let background = self.beneath.as_ref().map(|Beneath { background, unit }| Background {
            unit: unit.differences().collect(),
            ..background.clone()
        });
        Ok(Universe {
            rule: self.rule.clone(),
            topology: self.topology,
            generation: self.generation.clone(),
            fill: background.into(),
            cells: self.differences().collect(),
        })
    }

    fn voxels(&mut self) -> Result<Option<(Torus3d, Arc<Packed>)>> {
        let Some(torus_3d) = self.topology.torus_3d() else { return Ok(None) };
        Ok(Some((torus_3d, Arc::new(Packed::of(&self.snapshot(Rect::EVERYTHING)?)))))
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
