//! From a draft to a universe: the rule, the grid, the position and the background.

use super::draft::{Draft, SLICE_PITCH};
use super::endless::Description;
use super::limits::reaches_too_far;
use super::loss::Loss;
use super::pattern_file::PatternFile;
use super::solid;
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Pattern, Rect, Solid, Topology, Universe, parse_rule_and_grid};

impl Draft {
    /// Places the cells under the file's own rule and grid.
    pub fn place(self) -> Result<PatternFile> {
        self.place_replacing(None, None)
    }

    /// Places the cells with another rule, another grid or both. What is replaced need not be valid.
    pub fn place_replacing(mut self, rule: Option<Rule>, topology: Option<Topology>) -> Result<PatternFile> {
        let rule = rule.map_or_else(|| self.rule(), Ok)?;
        if !self.second.is_empty() && !rule.has_colours() {
            if !self.states_rule() {
                return Err(bad_input!(
                    "a cell has state 2, but the rule has only two states; is it meant for Immigration?"
                ));
            }
            self.lose(Loss::Colours);
        }
        // Only a plain rule on the file's own grid gains from knowing how a board was tiled.
        let is_remade = rule.variation().is_some() || topology.is_some_and(|grid| self.rule.grid().ok() != Some(grid));
        let background = Description::of(&self.background_lines)?
            .filter(|background| !(is_remade && background.is_only_a_shortcut()));

        let is_solid = self.rule.parsed().is_ok_and(|own| own.is_solid());
        if rule.is_solid() {
            if background.is_some() {
                self.lose(Loss::Background);
            }
            let own = if is_solid { self.own_solid()? } else { None };
            let wanted = topology.and_then(|grid| Solid::of(&rule, &grid));
            return solid::place(self, rule, own, wanted);
        } else if is_solid
            || (self.stated_depth > 0 && self.cells.bounds().is_some_and(|bounds| bounds.max.y > SLICE_PITCH))
        {
            return Err(bad_input!("the pattern has three dimensions, so it needs the rule Lerman2 or Lerman3"));
        }
        match background {
            Some(background) => self.place_over(background, rule, topology),
            None => {
                let topology = topology.map_or_else(|| self.rule.grid(), Ok)?;
                self.place_on(rule, topology)
            }
        }
    }

    fn own_solid(&self) -> Result<Option<Solid>> {
        let (rule, grid) = self.rule.locate(parse_rule_and_grid(self.rule.text()))?;
        Ok(Solid::of(&rule, &grid.unwrap_or_default()))
    }

    fn place_on(self, rule: Rule, topology: Topology) -> Result<PatternFile> {
        let size = self.stated_size;
        let fits = |side: i64, room: i64| side > 0 && (room == 0 || side <= room);
        let is_centred = !topology.is_plane() && fits(size.x, topology.size.x) && fits(size.y, topology.size.y);
        let corner = self.position.unwrap_or(if is_centred { size.map(|side| -(side / 2)) } else { topology.anchor() });
        let placed = self.cells.moved(corner);
        if placed.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(reaches_too_far());
        }
        let stated = Some(Rect::sized(corner, size)).filter(|stated| !stated.is_empty());
        let frame = Rect::around(stated.into_iter().chain(placed.bounds())).unwrap_or(Rect::square(corner, 1));
        let cells = placed.crop(topology.board());
        let clipped = placed.population() - cells.population();
        let second =
            if rule.has_colours() { self.second.moved(corner).crop(topology.board()) } else { Pattern::default() };
        let universe = Universe { rule, topology, generation: self.generation, cells, second, ..Universe::default() };
        let mut file = PatternFile { universe, notes: self.notes, frame, losses: self.losses };
        file.count_clipped(clipped);
        Ok(file)
    }

    /// The body only has its meaning on the file's own grid, so any other is taken afterwards.
    fn place_over(self, background: Description, rule: Rule, wanted: Option<Topology>) -> Result<PatternFile> {
        let own = self.rule.grid()?;
        let mut file = self.place_on(rule, own)?;
        file.universe = background.restore(file.universe)?;
        if own.is_finite() {
            file.frame = own.board();
        }
        let restored = file.universe.topology;
        let wanted = wanted.unwrap_or(restored);
        if restored.is_plane() && !wanted.is_plane() {
            return Err(bad_input!("the background is endless, so the rule cannot have a bounded grid"));
        } else if wanted != restored {
            let (universe, clipped) = file.universe.spelt_out()?.regridded(wanted)?;
            file.universe = universe;
            file.count_clipped(clipped);
        }
        Ok(file)
    }
}
