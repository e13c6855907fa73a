//! A universe as a value: a rule, a topology, what fills it, and the cells that differ from that.

mod background;
pub(crate) mod cells;
pub(crate) mod census;
mod change;
mod fill;
mod gaps;
mod geometry;
mod grid_suffix;
pub(crate) mod interleave;
mod packed;
pub(crate) mod pattern;
mod ranged_grid;
pub mod raster;
mod sample;
pub(crate) mod soup;
mod topology;
mod torus_3d;
mod translation;

use num_bigint::BigUint;

pub use background::{Background, MAX_UNIT_SIDE, Repeat};
pub use cells::{CellSet, Cells, CellsBuilder};
use census::Countable;
pub use census::{Census, Tally};
pub use change::{Change, PlaneEdit, check_states};
pub use fill::Fill;
pub use gaps::Gaps;
pub use geometry::{Axis, Isometry, MAX_COORDINATE, Orientation, Point, Rect};
pub use grid_suffix::{MAX_GRID_SIDE, parse_rule_and_grid};
pub use packed::Packed;
pub(crate) use pattern::check_can_fill;
pub use pattern::{Blend, MAX_LEAVES, Pattern, PatternBuilder};
pub use soup::{Soup, Symmetry};
pub use topology::{Edges, Image, Topology};
pub use torus_3d::{MAX_3D_SIDE, Torus3d};

use crate::error::{Result, bad_input};
use crate::rule::Rule;

/// The longest side of a board that is filled with a soup or tiled with an agar.
pub const MAX_FILLED_SIDE: i64 = 1 << 20;

/// Everything that decides the future. Files, engines and the window all trade in these.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Universe {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: BigUint,
    pub fill: Fill,
    /// The difference of the true cells from the fill, as [`Cells::xor`] gives it. In a vacuum these are the true cells.
    /// All lie on the board.
    pub cells: Cells,
}

pub(crate) fn check_fillable(topology: &Topology) -> Result<()> {
    let Point { x: width, y: height } = topology.size;
    if !topology.is_finite() {
        return Err(bad_input!("only a board with two finite sides can be filled"));
    }
    if width.max(height) > MAX_FILLED_SIDE {
        return Err(bad_input!(
            "a {width} x {height} board is too large to fill: the limit is {MAX_FILLED_SIDE} a side"
        ));
    }
    Ok(())
}

impl Universe {
    /// `cells` on the unbounded plane.
    pub fn plane(rule: Rule, cells: impl Into<Cells>) -> Self {
        Self { rule, cells: cells.into(), ..Self::default() }
    }

    /// A finite board of random cells.
    pub fn soup(rule: Rule, topology: Topology, soup: Soup) -> Result<Self> {
        check_fillable(&topology)?;
        if !rule.has_two_sides() {
            return Ok(Self { rule, topology, fill: Fill::Soup(soup), ..Self::default() });
        }
        check_can_fill(topology.board(), "a soup of two colours")?;
        let cells = soup.cells_for(&rule, topology.anchor(), topology.board());
        Ok(Self { rule, topology, cells, ..Self::default() })
    }

    /// A finite board filled with `agar`, which need not meet itself across the seams.
    pub fn tiled(rule: Rule, topology: Topology, agar: Background) -> Result<Self> {
        check_fillable(&topology)?;
        Ok(Self { rule, topology, fill: agar.into(), ..Self::default() })
    }

    /// The same rule, grid, generation and fill, with other cells differing from the fill.
    pub fn with_cells(&self, cells: impl Into<Cells>) -> Self {
        Self { cells: cells.into(), ..self.clone() }
    }

    /// The agar or wick that fills it, if one does.
    pub fn background(&self) -> Option<&Background> {
        self.fill.background()
    }

    /// The background's unit as a small universe of its own.
    pub fn unit_universe(&self) -> Option<Self> {
        let background = self.background()?;
        Some(Self { topology: background.lattice, fill: Fill::Vacuum, ..self.with_cells(background.unit.clone()) })
    }

    /// The rule with its grid suffix, as in `B3/S23:T64,64`.
    pub fn rule_name(&self) -> String {
        format!("{}{}", self.rule, self.topology.suffix())
    }

    /// Refuses a grid that the rule cannot run on, such as one with other dimensions.
    pub fn check_grid(&self) -> Result<()> {
        torus_3d::check_dimensions(&self.rule, &self.topology)?;
        ranged_grid::check(self)
    }

    /// Refuses what no engine can run: as [`Self::check_grid`], or cells in a state that the rule does not have.
    pub fn check(&self) -> Result<()> {
        self.check_grid()?;
        if let Some(background) = self.background() {
            check_states(&background.unit, &self.rule)?;
        }
        // Any state that the planes can hold is then the rule's, so the fill need not be spelt out.
        let fills_planes = self.rule.states().is_power_of_two();
        check_states(&if fills_planes { self.cells.clone() } else { self.disturbed_cells()? }, &self.rule)
    }

    /// The memory that its patterns take.
    pub fn bytes(&self) -> u64 {
        self.cells.bytes() + self.background().map_or(0, |background| background.unit.bytes())
    }

    /// The cells within `rect`, those of the fill included.
    pub fn true_cells(&self, rect: Rect) -> Cells {
        let Some(rect) = rect.intersection(self.topology.board()) else { return Cells::default() };
        self.fill.cells(&self.topology, rect).xor(&self.cells.crop(rect))
    }

    /// As [`Self::true_cells`], for a rectangle that a user chose.
    pub fn region(&self, rect: Rect) -> Result<Cells> {
        let on_board = rect.intersection(self.topology.board()).unwrap_or_default();
        match &self.fill {
            Fill::Vacuum => {}
            Fill::Background(background) => background.check_affordable(on_board)?,
            Fill::Soup(_) => check_can_fill(on_board, "this part of a soup")?,
        }
        Ok(self.true_cells(on_board))
    }

    /// As [`Self::region`], where the rectangle may lie across the seams of a board.
    pub(crate) fn unfolded_region(&self, rect: Rect) -> Result<Cells> {
        self.topology.unfold(rect, |part| self.region(part))
    }

    /// The same universe with a finite board's agar or soup turned into ordinary cells.
    pub fn flattened(&self) -> Self {
        if !self.topology.is_finite() {
            return self.clone();
        }
        Self { fill: Fill::Vacuum, ..self.with_cells(self.true_cells(self.topology.board())) }
    }

    /// As [`Self::flattened`], unless that would take too much memory.
    pub fn spelt_out(&self) -> Result<Self> {
        if let Some(agar) = self.background()
            && self.topology.is_finite()
        {
            agar.check_affordable(self.topology.board())?;
        }
        Ok(self.flattened())
    }

    /// The same cells on another grid, and how many of them lay outside it.
    pub fn regridded(self, topology: Topology) -> Result<(Self, u128)> {
        if topology == self.topology {
            return Ok((self, 0));
        }
        if self.background().is_some() && self.topology.is_plane() {
            check_fillable(&topology)?;
            let cells = self.true_cells(topology.board());
            return Ok((Self { topology, fill: Fill::Vacuum, cells, ..self }, 0));
        }
        let flat = self.flattened();
        let cells = flat.cells.crop(topology.board());
        let clipped = flat.cells.population() - cells.population();
        Ok((Self { topology, cells, ..flat }, clipped))
    }

    /// The pattern up to `start` along a wick, and from there the wick's next unit repeated without end.
    pub fn with_endless_wick(&self, step: Point, start: i64) -> Result<Self> {
        let unit = Background::unit_of(&self.cells, step, start);
        let (wick, first_copy) = Background::one_way_wick(&unit, step)?;
        let axis = wick.axis();
        let behind =
            if step[axis] > 0 { Rect::slab(axis, -Rect::FAR, start) } else { Rect::slab(axis, start + 1, Rect::FAR) };
        let cells = first_copy.xor(&self.cells.crop(behind));
        Ok(Self { topology: Topology::PLANE, fill: wick.into(), ..self.with_cells(cells) })
    }

    /// The same universe described with other gaps in its wick. They must be endless in the same directions.
    pub(crate) fn with_gaps(&self, gaps: Gaps) -> Self {
        let Some(old) = self.background() else { return self.clone() };
        let new = old.with_gaps(gaps);
        let mut cells = self.cells.clone();
        if let Some(changed) = Rect::around([old, &new].into_iter().filter_map(Background::cut_bounds)) {
            cells = cells.xor(&old.cells(changed).xor(&new.cells(changed)));
        }
        Self { fill: new.into(), ..self.with_cells(cells) }
    }

    /// The live cells of a finite board or of the plane; the cells that differ from an endless agar or a
    /// two-way wick; the live cells of the burnt and burning part of a one-way wick.
    pub fn census(&self) -> Result<Census> {
        census::of_universe(self)
    }

    /// The furthest cell along a wick that has burnt.
    pub fn burning_end(&self) -> Result<Option<Point>> {
        (&mut &*self).front()
    }

    /// The cells within `rect` that are in different states in two universes.
    pub fn difference(&self, other: &Self, rect: Rect) -> Pattern {
        if self.fill == other.fill {
            return self.cells.xor(&other.cells).occupied().crop(rect);
        }
        let suspect = if self.topology.is_finite() {
            Some(self.topology.board())
        } else {
            Rect::around([self, other].into_iter().filter_map(Self::extent_with_unit))
        };
        let Some(rect) = suspect.and_then(|suspect| suspect.intersection(rect)) else { return Pattern::default() };
        self.true_cells(rect).xor(&other.true_cells(rect)).occupied()
    }

    /// Backgrounds that differ at all differ within their own units.
    pub(crate) fn extent_with_unit(&self) -> Option<Rect> {
        let unit = self.background().and_then(|background| background.unit.bounds());
        Rect::around(self.extent().into_iter().chain(unit))
    }
}
