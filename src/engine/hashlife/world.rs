//! A whole universe as squares: its grid, its agar or wick, and its cells.
//!
//! One square holds the true cells of all that has been disturbed. Outside it lies the background, whose unit is stepped
//! on a grid of its own. Before a step the square is framed with as much background as can matter, and afterwards it is
//! trimmed of whatever is still as the background should be.

use std::ops::Range;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::grid::Grid;
use super::id::{EMPTY, Id};
use super::nodes::Nodes;
use super::square::{LEAST_LEVEL, MOST_WORD_LEVEL, Square};
use super::step::Step;
use super::watch::{Halt, Watch};
use crate::universe::{Background, Blend, Cells, Pattern, PlaneEdit, Rect, Topology, Universe};

/// A burnt stretch of wick is taken to go this much further than its missing cells, so that it joins a gap beside it.
const BURNT_MARGIN: i64 = 64;
/// A stretch has burnt if one cell in this many is missing. Its ash may well lie where many of the others were.
const CELLS_PER_MISSING: u32 = 16;

/// All that changes from one generation to another.
#[derive(Clone, Copy)]
pub struct State {
    /// The true cells. Outside this square they are those of the fill.
    pub cells: Square,
    /// The fill in the same square: the background, with its gaps, as far as the board goes.
    pub fill: Id,
    /// The background's unit.
    pub unit: Square,
}

impl State {
    pub fn ids(&mut self) -> [&mut Id; 3] {
        [&mut self.cells.id, &mut self.fill, &mut self.unit.id]
    }

    /// Where the cells differ from the fill, plane by plane.
    pub fn difference(&self, nodes: &mut Nodes) -> Square {
        let Self { cells, fill, .. } = *self;
        cells.with_id(nodes.blend(cells.id, fill, cells.level, Blend::Xor, &mut HashMap::default()))
    }
}

struct Backdrop {
    /// As loaded. Its gaps stay where they are, and its unit is out of date.
    background: Background,
    grid: Grid,
}

/// What stays the same.
pub struct World {
    grid: Grid,
    backdrop: Option<Backdrop>,
}

impl World {
    pub fn new(universe: &Universe) -> Self {
        let backdrop = universe
            .background()
            .map(|background| Backdrop { background: background.clone(), grid: Grid::new(background.lattice) });
        Self { grid: Grid::new(universe.topology), backdrop }
    }

    pub fn topology(&self) -> Topology {
        self.grid.topology
    }

    /// As loaded.
    pub fn background(&self) -> Option<&Background> {
        self.backdrop.as_ref().map(|backdrop| &backdrop.background)
    }

    pub fn bytes(&self) -> u64 {
        self.grid.bytes() + self.backdrop.as_ref().map_or(0, |backdrop| backdrop.grid.bytes())
    }

    /// Forgets every id.
    pub fn forget(&mut self) {
        self.grid.forget();
        if let Some(backdrop) = &mut self.backdrop {
            backdrop.grid.forget();
        }
    }

    /// The state in which `differing` is what differs from the background as loaded.
    pub fn load(&mut self, nodes: &mut Nodes, watch: &mut Watch, differing: &Cells) -> Result<State, Halt> {
        let unit = self.background().map(|background| background.unit.clone()).unwrap_or_default();
        let unit = nodes.import_whole(&unit);
        let differing = nodes.import_whole(differing);
        let level = self.least_level(nodes, differing, unit).max(differing.level);
        let differing = nodes.resized(differing, level);
        let fill = self.fill(nodes, watch, unit, differing)?;
        let cells = differing.with_id(nodes.blend(differing.id, fill, level, Blend::Xor, &mut HashMap::default()));
        Ok(self.trimmed(nodes, State { cells, fill, unit }))
    }

    /// The fill where `place` is, when the background's unit is `unit`.
    fn fill(&mut self, nodes: &mut Nodes, watch: &mut Watch, unit: Square, place: Square) -> Result<Id, Halt> {
        let Some(Backdrop { background, grid }) = &mut self.backdrop else { return Ok(EMPTY) };
        let mut fill = grid.unrolled(nodes, watch, unit, place)?;
        for gap in background.gaps().ranges() {
            fill = without(nodes, fill, Rect::slab(background.axis(), gap.start, gap.end));
        }
        if self.grid.topology.is_finite() {
            fill = nodes.cropped(fill, self.grid.topology.board());
        }
        Ok(fill.id)
    }

    /// The square must hold all the places where the fill is not its own future: a board's edges, and a wick's cuts.
    fn least_level(&self, nodes: &Nodes, cells: Square, unit: Square) -> u32 {
        let Some(background) = self.background() else { return LEAST_LEVEL };
        let faults = if self.topology().is_finite() {
            Some(self.topology().board())
        } else if background.is_wick() {
            nodes.near_bounds(unit).and_then(|unit_bounds| background.bounds_of_cuts(unit_bounds))
        } else {
            None
        };
        faults.map_or(LEAST_LEVEL, |faults| cells.level_around(faults))
    }

    fn trimmed(&self, nodes: &mut Nodes, state: State) -> State {
        let least_level = self.least_level(nodes, state.cells, state.unit);
        let cells = nodes.shrunk(state.cells, state.fill, least_level);
        let fill = nodes.resized(state.cells.with_id(state.fill), cells.level).id;
        State { cells, fill, ..state }
    }

    /// The same state in a square of at least this level.
    fn widened(&mut self, nodes: &mut Nodes, watch: &mut Watch, state: State, level: u32) -> Result<State, Halt> {
        if level <= state.cells.level {
            return Ok(state);
        }
        let place = Square { level, ..state.cells };
        let fill = self.fill(nodes, watch, state.unit, place)?;
        let mut frames = vec![fill];
        for _ in state.cells.level + 1..level {
            frames.push(nodes.middle(frames[frames.len() - 1]));
        }
        let id = frames.into_iter().rev().fold(state.cells.id, |id, frame| nodes.framed(id, frame));
        Ok(State { cells: place.with_id(id), fill, ..state })
    }

    /// The longest step from `state` is 2 to this power.
    pub fn largest_exponent(&self, nodes: &Nodes, state: &State) -> u32 {
        let backdrop = self.backdrop.as_ref();
        let of_unit = backdrop.map_or(u32::MAX, |backdrop| backdrop.grid.largest_exponent(nodes, state.unit));
        self.grid.largest_exponent(nodes, state.cells).min(of_unit)
    }

    pub fn advance(&mut self, step: &mut Step, state: State) -> Result<State, Halt> {
        let Some(backdrop) = &mut self.backdrop else {
            return Ok(State { cells: self.grid.advance(step, state.cells)?, ..state });
        };
        let unit = backdrop.grid.advance(step, state.unit)?;
        // A slanting wick that spreads meets a cut up to twice as far away as light could travel from it.
        let spare_levels = if backdrop.background.gaps().ranges().is_empty() { 2 } else { 3 };
        let least_level = self.least_level(step.nodes, state.cells, state.unit);
        let cells = if self.topology().is_plane() {
            let level = state.cells.level.max(least_level).max(step.span.exponent + 1) + spare_levels;
            let framed = self.widened(step.nodes, &mut step.watch, state, level)?;
            step.middle_of(framed.cells)?
        } else {
            let cells = self.grid.advance(step, state.cells)?;
            step.nodes.resized(cells, least_level)
        };
        let fill = self.fill(step.nodes, &mut step.watch, unit, cells)?;
        Ok(self.trimmed(step.nodes, State { cells, fill, unit }))
    }

    pub fn edit(
        &mut self,
        nodes: &mut Nodes,
        watch: &mut Watch,
        state: State,
        edit: &PlaneEdit,
    ) -> Result<State, Halt> {
        let Some(bounds) = edit.cells.bounds() else { return Ok(state) };
        let place = Square { level: state.cells.level_around(bounds), ..state.cells };
        let state = self.widened(nodes, watch, state, place.level)?;
        let mut planes = vec![Pattern::default(); edit.plane];
        planes.push(edit.cells.clone());
        let new = nodes.import_cells(&Cells::from_planes(planes), place);
        let new = nodes.resized(new, state.cells.level);
        let id = nodes.blend(state.cells.id, new.id, new.level, edit.blend, &mut HashMap::default());
        Ok(self.trimmed(nodes, State { cells: new.with_id(id), ..state }))
    }

    /// The background as it is now, and the state with that as its fill. What has burnt of a wick becomes a gap, so that
    /// a clean fuse differs from it in only a few cells.
    pub fn described(&mut self, nodes: &mut Nodes, watch: &mut Watch, state: State) -> (Option<Background>, State) {
        let Some(loaded) = self.background() else { return (None, state) };
        let mut background = Background { unit: nodes.export_cells(state.unit, Rect::EVERYTHING), ..loaded.clone() };
        let (Some(burnt), Some(unit_bounds)) = (burnt_stretch(nodes, &background, &state), background.unit.bounds())
        else {
            return (Some(background), state);
        };
        let level = state.cells.level_around(background.stretch_bounds(unit_bounds, burnt.start, burnt.end));
        // With no room for that, the old gaps describe the same cells.
        let Ok(state) = self.widened(nodes, watch, state, level) else { return (Some(background), state) };
        let slab = Rect::slab(background.axis(), burnt.start, burnt.end);
        let fill = without(nodes, state.cells.with_id(state.fill), slab).id;
        background.set_burnt(burnt, true);
        (Some(background), State { fill, ..state })
    }
}

/// The cells outside `rect`.
fn without(nodes: &mut Nodes, square: Square, rect: Rect) -> Square {
    let within = nodes.cropped(square, rect);
    square.with_id(nodes.blend(square.id, within.id, square.level, Blend::Xor, &mut HashMap::default()))
}

/// The stretch of a wick from its first missing cell to its last, if it has burnt all along that.
fn burnt_stretch(nodes: &mut Nodes, wick: &Background, state: &State) -> Option<Range<i64>> {
    let step = wick.step().filter(|_| state.cells.level <= MOST_WORD_LEVEL)?;
    let whole = state.cells.with_id(state.fill);
    let missing = nodes.blend(whole.id, state.cells.id, whole.level, Blend::AndNot, &mut HashMap::default());
    let bounds = nodes.near_bounds(whole.with_id(missing))?.grown(BURNT_MARGIN + step.reach());
    let stretch = bounds.min[wick.axis()]..bounds.max[wick.axis()];
    let expected = nodes.cropped(whole, Rect::slab(wick.axis(), stretch.start, stretch.end));
    let population = |id: Id| nodes.count_states(id, whole.level).into_iter().sum::<BigUint>();
    (population(missing) * CELLS_PER_MISSING > population(expected.id)).then_some(stretch)
}
