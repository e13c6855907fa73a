//! What a file says, and how that becomes a universe.

use std::mem::discriminant;

use num_bigint::BigUint;

use super::endless::Description;
use super::stated_rule::StatedRule;
use super::{Loss, Notes, PatternFile, solid};
use crate::error::{Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Pattern, Point, Rect, Solid, Topology, Universe, parse_rule_and_grid};

/// A file as read, before its rule is parsed and its cells are placed.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub notes: Notes,
    /// What has been dropped so far. Placing the cells may drop more.
    pub(super) losses: Vec<Loss>,
    /// From the corner of the pattern's rectangle.
    pub(super) cells: Pattern,
    /// Those of Immigration's second colour.
    pub(super) second: Pattern,
    /// 0 unless the file has three dimensions. Each slice of `cells` is then [`solid::SLICE_PITCH`] below the last.
    pub(super) stated_depth: i64,
    pub(super) position: Option<Point>,
    pub(super) stated_size: Point,
    pub(super) rule: StatedRule,
    /// The lines after the pattern's end that may give its rule, each with its number.
    pub(super) afterwords: Vec<(String, usize)>,
    pub(super) generation: BigUint,
    pub(super) directives: Vec<(String, usize)>,
}

impl Draft {
    pub fn states_rule(&self) -> bool {
        self.rule.is_given()
    }

    /// The file's own rule, which is Life if it states none.
    pub fn rule(&self) -> Result<Rule> {
        self.rule.check_agreed().and_then(|()| self.rule.parsed())
    }

    /// The grid that its rule names, which is the plane if it names none.
    pub fn grid(&self) -> Result<Topology> {
        self.rule.grid()
    }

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
        let background =
            Description::of(&self.directives)?.filter(|background| !(is_remade && background.is_only_a_shortcut()));

        let is_solid = self.rule.parsed().is_ok_and(|own| own.is_solid());
        if rule.is_solid() {
            if background.is_some() {
                self.lose(Loss::Background);
            }
            let own = if is_solid { self.own_solid()? } else { None };
            let wanted = topology.and_then(|grid| Solid::of(&rule, &grid));
            return solid::place(self, rule, own, wanted);
        } else if is_solid
            || (self.stated_depth > 0 && self.cells.bounds().is_some_and(|bounds| bounds.max.y > solid::SLICE_PITCH))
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
            return Err(bad_input!("the pattern reaches past the coordinate limit of ±10^17"));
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

    /// Records the first loss of each kind.
    pub(super) fn lose(&mut self, loss: Loss) {
        if !self.losses.iter().any(|known| discriminant(known) == discriminant(&loss)) {
            self.losses.push(loss);
        }
    }

    /// Settles what can only be told once every line has been read.
    pub(super) fn finish(&mut self) {
        // With more patterns below, the rule may be theirs.
        let has_others = self.losses.iter().any(|loss| matches!(loss, Loss::OtherPattern { .. }));
        for (text, line) in std::mem::take(&mut self.afterwords).into_iter().filter(|_| !has_others) {
            self.rule.look_in(&text, line);
        }
        if self.rule.is_annotated() {
            self.lose(Loss::Marks);
        }
        if let Some(command) = self.notes.cell_command() {
            self.lose(Loss::Script { program: "LifeViewer", command });
        }
    }

    /// Fails if the file says that it has more cells than were read.
    pub(super) fn check_population(&self, stated: Option<u128>) -> Result<()> {
        let found = self.cells.population();
        match stated.filter(|&stated| stated > found) {
            Some(stated) => Err(bad_input!("the pattern is cut short: it ends after {found} of its {stated} cells")),
            None => Ok(()),
        }
    }

    pub(super) fn has_colours(&self) -> bool {
        self.rule.parsed().is_ok_and(|rule| rule.has_colours())
    }

    /// Whether a cell in this state is live.
    pub(super) fn is_live(&self, state: u32) -> Result<bool> {
        if state == 6 && self.rule.is_annotated() {
            return Err(bad_input!(
                "state 6 (F) of a History or Super rule kills its neighbours, so two states cannot stand for it"
            ));
        } else if state <= 1 || self.rule.is_annotated() {
            return Ok(state % 2 == 1);
        } else if self.has_colours() {
            return Err(bad_input!(
                "a cell has state {state}, but Immigration is read only from RLE, with states 0 to 2"
            ));
        }
        // The rule is the better explanation, if it is one with more states.
        parse_rule_and_grid(self.rule.text())?;
        Err(bad_input!("a cell has state {state}, but the rule has only two states"))
    }
}
