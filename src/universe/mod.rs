//! A universe as a value: a rule, a topology, a background, and the cells that differ from it.

mod background;
pub(crate) mod census;
mod gaps;
mod geometry;
mod grid_suffix;
pub(crate) mod interleave;
mod packed;
pub(crate) mod pattern;
pub mod raster;
mod sample;
mod solid;
pub(crate) mod soup;
mod topology;

use num_bigint::BigUint;

pub use background::{Background, MAX_UNIT_SIDE};
use census::Countable;
pub use census::{Census, Tally};
pub use gaps::Gaps;
pub use geometry::{Axis, Isometry, MAX_COORDINATE, Orientation, Point, Rect};
pub use grid_suffix::{MAX_GRID_SIDE, parse_rule_and_grid};
pub use packed::Packed;
pub(crate) use pattern::check_can_fill;
pub use pattern::{Blend, MAX_LEAVES, Pattern, PatternBuilder};
pub use solid::{MAX_SOLID_SIDE, Solid};
pub use soup::{Soup, Symmetry};
pub use topology::{Edges, Image, Topology};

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
    /// What is there where nothing has been disturbed; `None` is the vacuum.
    pub background: Option<Background>,
    /// Random cells that fill a finite board, in place of a background. Each engine makes them for itself.
    pub soup: Option<Soup>,
    /// The cells that differ from the background or the soup. All lie on the board.
    pub cells: Pattern,
    /// Under Immigration, a live cell that is also here has the second colour.
    pub second: Pattern,
}

pub(crate) fn check_fillable(topology: &Topology) -> Result<()> {
    let Point { x: width, y: height } = topology.size;
    if !topology.is_finite() {
        return Err(bad_input!("only a board with two finite sides can be filled"));
    } else if width.max(height) > MAX_FILLED_SIDE {
        return Err(bad_input!(
            "a {width} x {height} board is too large to fill: the limit is {MAX_FILLED_SIDE} a side"
        ));
    }
    Ok(())
}

impl Universe {
    /// `cells` on the unbounded plane.
    pub fn plane(rule: Rule, cells: Pattern) -> Self {
        Self { rule, cells, ..Self::default() }
    }

    /// A finite board of random cells.
    pub fn soup(rule: Rule, topology: Topology, soup: Soup) -> Result<Self> {
        check_fillable(&topology)?;
        let universe = Self { rule, topology, soup: Some(soup), ..Self::default() };
        if !rule.has_colours() {
            return Ok(universe);
        }
        check_can_fill(topology.board(), "a soup of two colours")?;
        Ok(Self { second: soup.coin_tosses().cells(topology.anchor(), topology.board()), ..universe.flattened() })
    }

    /// A finite board filled with `agar`, which need not meet itself across the seams.
    pub fn tiled(rule: Rule, topology: Topology, agar: Background) -> Result<Self> {
        check_fillable(&topology)?;
        Ok(Self { rule, topology, background: Some(agar), ..Self::default() })
    }

    /// The rule with its grid suffix, as in `B3/S23:T64,64`.
    pub fn rule_name(&self) -> String {
        format!("{}{}", self.rule, self.grid_suffix())
    }

    pub fn grid_suffix(&self) -> String {
        match self.solid() {
            Some(Solid { width, height, depth }) => format!(":T{width},{height},{depth}"),
            None => self.topology.suffix(),
        }
    }

    /// The memory that its patterns take.
    pub fn bytes(&self) -> u64 {
        let unit = self.background.as_ref().map_or(0, |background| background.unit.bytes());
        self.cells.bytes() + self.second.bytes() + unit
    }

    /// Everything but the cells.
    pub fn shape(&self) -> Self {
        Self { cells: Pattern::default(), second: Pattern::default(), ..self.clone() }
    }

    /// The live cells of Immigration's second colour.
    pub fn tinted(&self) -> Pattern {
        if self.rule.has_colours() { self.cells.common(&self.second) } else { Pattern::default() }
    }

    /// Makes another universe of this one with `remake`, which knows nothing of colours.
    pub fn in_both_colours(&self, remake: impl Fn(&Self) -> Result<Self>) -> Result<Self> {
        let (remade, tinted) = (remake(self)?, self.tinted());
        if tinted.is_empty() {
            return Ok(Self { second: tinted, ..remade });
        }
        Ok(Self { second: remake(&Self { cells: tinted, ..self.shape() })?.flattened().cells, ..remade.flattened() })
    }

    /// The live cells within `rect`, background included.
    pub fn true_cells(&self, rect: Rect) -> Pattern {
        let Some(rect) = rect.intersection(self.topology.board()) else { return Pattern::default() };
        let beneath = match (&self.background, &self.soup) {
            (Some(background), _) => background.cells(rect),
            (None, Some(soup)) => soup.cells(self.topology.anchor(), rect),
            (None, None) => Pattern::default(),
        };
        beneath.blend(&self.cells.crop(rect), Blend::Xor)
    }

    /// As [`Self::true_cells`], for a rectangle that a user chose.
    pub fn region(&self, rect: Rect) -> Result<Pattern> {
        let on_board = rect.intersection(self.topology.board()).unwrap_or_default();
        if self.soup.is_some() {
            check_can_fill(on_board, "this part of a soup")?;
        }
        self.background.iter().try_for_each(|background| background.check_affordable(on_board))?;
        Ok(self.true_cells(on_board))
    }

    /// As [`Self::region`], where the rectangle may lie across the seams of a board.
    pub(crate) fn unfolded_region(&self, rect: Rect) -> Result<Pattern> {
        self.topology.unfold(rect, |part| self.region(part))
    }

    /// The same universe with a finite board's agar or soup turned into ordinary cells.
    pub fn flattened(&self) -> Self {
        if !self.topology.is_finite() {
            return self.clone();
        }
        Self { cells: self.true_cells(self.topology.board()), background: None, soup: None, ..self.clone() }
    }

    /// As [`Self::flattened`], unless that would take too much memory.
    pub fn spelt_out(&self) -> Result<Self> {
        if let Some(agar) = self.background.as_ref().filter(|_| self.topology.is_finite()) {
            agar.check_affordable(self.topology.board())?;
        }
        Ok(self.flattened())
    }

    /// The same cells on another grid, and how many of them lay outside it.
    pub fn regridded(self, topology: Topology) -> Result<(Self, u128)> {
        if topology == self.topology {
            return Ok((self, 0));
        } else if self.background.is_some() && self.topology.is_plane() {
            check_fillable(&topology)?;
            return Ok((Self { topology, cells: self.true_cells(topology.board()), background: None, ..self }, 0));
        }
        let flat = self.flattened();
        let cells = flat.cells.crop(topology.board());
        let clipped = flat.cells.population() - cells.population();
        Ok((Self { topology, cells, ..flat }, clipped))
    }

    /// The pattern up to `start` along a wick, and from there the wick's next unit repeated without end.
    pub fn with_endless_wick(&self, step: Point, start: i64) -> Result<Self> {
        let (wick, toggles) = Background::one_way_wick(&Background::unit_of(&self.cells, step, start), step)?;
        let (axis, forward) = (wick.axis(), step[wick.axis()] > 0);
        let behind = if forward { Rect::slab(axis, -Rect::FAR, start) } else { Rect::slab(axis, start + 1, Rect::FAR) };
        let cells = toggles.blend(&self.cells.crop(behind), Blend::Xor);
        Ok(Self { topology: Topology::PLANE, background: Some(wick), cells, ..self.clone() })
    }

    /// The same universe described with other gaps in its wick. They must be endless in the same directions.
    pub(crate) fn with_gaps(&self, gaps: Gaps) -> Self {
        let Some(old) = &self.background else { return self.clone() };
        let new = Background { gaps, ..old.clone() };
        let mut cells = self.cells.clone();
        if let Some(changed) = Rect::around([old, &new].into_iter().filter_map(Background::cut_bounds)) {
            cells = cells.blend(&old.cells(changed).blend(&new.cells(changed), Blend::Xor), Blend::Xor);
        }
        Self { background: Some(new), cells, ..self.clone() }
    }

    /// The live cells of a finite board or of the plane; the cells that differ from an endless agar or a
    /// two-way wick; the live cells of the burnt and burning part of a one-way wick.
    pub fn census(&self) -> Result<Census> {
        let second = self.rule.has_colours().then(|| self.tinted().population());
        let colours = second.map(|second| [self.cells.population() - second, second]);
        Ok(Census { colours, ..(&mut &*self).count()? })
    }

    /// The furthest cell along a wick that has burnt.
    pub fn burning_end(&self) -> Result<Option<Point>> {
        (&mut &*self).front()
    }

    /// The cells within `rect` that are live in exactly one of two universes, or have another colour in each.
    pub fn difference(&self, other: &Self, rect: Rect) -> Pattern {
        if (&self.background, &self.soup) == (&other.background, &other.soup) {
            let recoloured = self.tinted().blend(&other.tinted(), Blend::Xor);
            return self.cells.blend(&other.cells, Blend::Xor).blend(&recoloured, Blend::Or).crop(rect);
        }
        let finite = match self.topology.is_finite() {
            true => Some(self.topology.board()),
            // Backgrounds that differ at all differ on their own grid.
            false => Rect::around([self, other].into_iter().flat_map(|universe| {
                let unit = universe.background.as_ref().and_then(|background| background.unit.bounds());
                universe.extent().into_iter().chain(unit)
            })),
        };
        let Some(rect) = finite.and_then(|finite| finite.intersection(rect)) else { return Pattern::default() };
        self.true_cells(rect).blend(&other.true_cells(rect), Blend::Xor)
    }
}
