//! From a draft to a universe: the rule, the grid, the position and the background.

use super::draft::{Draft, SLICE_PITCH};
use super::endless::Description;
use super::limits::reaches_too_far;
use super::loss::Loss;
use super::pattern_file::PatternFile;
use super::torus_3d;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Fill, Point, Rect, Topology, Universe};

impl Draft {
    /// Places the cells under the file's own rule and grid.
    pub fn place(self) -> Result<PatternFile> {
        self.place_replacing(None, None)
    }

    /// Places the cells with another rule, another grid or both. What is replaced need not be valid.
    ///
    /// Under a rule of another family, each cell takes the state that is nearest in meaning, as [`Rule::translate`] says.
    pub fn place_replacing(mut self, rule: Option<Rule>, topology: Option<Topology>) -> Result<PatternFile> {
        let rule = match rule {
            Some(rule) => rule,
            None => self.rule()?,
        };
        let mut background = Description::of(&mut self)?;
        // Knowing how a board was tiled is of use only on that board.
        let is_on_other_grid = rule.is_3d() || topology.is_some_and(|grid| self.grid().ok() != Some(grid));
        if is_on_other_grid && background.as_ref().is_some_and(Description::is_only_a_shortcut) {
            background = None;
        }
        self.put_in_states_of(&rule, background.as_mut().map(|background| &mut background.unit))?;
        self.lose_rules_other_than(&rule);

        if rule.is_3d() {
            if background.is_some() {
                self.lose(Loss::Background);
            }
            return torus_3d::place(self, rule, topology.and_then(|grid| grid.torus_3d()));
        }
        if self.has_three_dimensions() {
            return Err(bad_input!("the pattern has three dimensions, so it needs the rule Lerman2 or Lerman3"));
        }
        match (background, topology) {
            (Some(background), _) => self.place_over(background, rule, topology),
            (None, Some(topology)) => self.place_on(rule, topology),
            (None, None) => {
                let own = self.grid()?;
                self.place_on(rule, own)
            }
        }
    }

    fn has_three_dimensions(&self) -> bool {
        let has_second_slice = self.cells.bounds().is_some_and(|bounds| bounds.max.y > SLICE_PITCH);
        self.rule.is_3d() || (self.stated_depth > 0 && has_second_slice)
    }

    /// As in Golly, a pattern with no position is centred on a bounded grid if its stated size fits.
    fn corner_on(&self, topology: &Topology) -> Point {
        if let Some(position) = self.position {
            return position;
        }
        let size = self.stated_size;
        let fits = |side: i64, room: i64| side > 0 && (room == 0 || side <= room);
        let is_centred = !topology.is_plane() && fits(size.x, topology.size.x) && fits(size.y, topology.size.y);
        if is_centred { size.map(|side| -(side / 2)) } else { topology.anchor() }
    }

    fn place_on(self, rule: Rule, topology: Topology) -> Result<PatternFile> {
        let corner = self.corner_on(&topology);
        let placed = self.cells.moved(corner);
        let bounds = placed.bounds();
        if bounds.is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(reaches_too_far());
        }
        let stated = Some(Rect::sized(corner, self.stated_size)).filter(|stated| !stated.is_empty());
        let frame = Rect::around(stated.into_iter().chain(bounds)).unwrap_or(Rect::square(corner, 1));
        let cells = placed.crop(topology.board());
        let is_whole = cells.bounds() == bounds;
        let clipped = if is_whole { 0 } else { placed.population() - cells.population() };
        let universe = Universe { rule, topology, generation: self.generation, fill: Fill::Vacuum, cells };
        let mut file = PatternFile { universe, notes: self.notes, frame, losses: self.losses };
        file.count_clipped(clipped);
        Ok(file)
    }

    /// The body only has its meaning on the file's own grid, so any other is taken afterwards.
    fn place_over(self, background: Description, rule: Rule, wanted: Option<Topology>) -> Result<PatternFile> {
        let own = self.grid()?;
        let mut file = self.place_on(rule, own)?;
        file.universe = background.restore(file.universe)?;
        if own.is_finite() {
            file.frame = own.board();
        }
        let restored = file.universe.topology;
        let wanted = wanted.unwrap_or(restored);
        if restored.is_plane() && !wanted.is_plane() {
            return Err(bad_input!("the background is endless, so the rule cannot have a bounded grid"));
        }
        if wanted != restored {
            let (universe, clipped) = file.universe.spelt_out()?.regridded(wanted)?;
            file.universe = universe;
            file.count_clipped(clipped);
        }
        Ok(file)
    }
}
