//! Working out what an edit does to the universe in hand.
//!
//! Under History and Super, some states are only *marks* on dead cells. Pasting and inverting do to the live cells just
//! what they would do under the plain rule, and a pasted mark never takes a live cell's place except in Copy mode.

use super::remake::{self, Remade};
use super::shapes::{repeated, stroke, symmetric_soup, torus_of, turning};
use super::value::{Edit, PasteMode};
use crate::error::{Result, bad_input};
use crate::rule::{Rule, State};
use crate::session::shape::UniverseShape;
use crate::universe::{
    Background, Blend, Cells, Change, Isometry, Pattern, Point, Rect, Topology, Universe, check_states,
};

/// The universe that is being edited.
pub trait Source {
    fn shape(&self) -> UniverseShape;

    /// The true cells of a rectangle that may lie across seams.
    fn read(&mut self, rect: Rect) -> Result<Cells>;

    /// All of it, which may take long to fetch from a GPU.
    fn universe(&mut self) -> Result<Universe>;
}

/// What an edit comes to. It is this that the timeline keeps, so that replaying needs no reading.
pub enum Effect {
    /// To be made one after another. They lie on the board, and none is empty.
    Changes(Vec<Change>),
    Replace(Box<Universe>),
}

pub struct Outcome {
    pub effect: Effect,
    /// What the user should be told once it is done.
    pub remarks: Vec<String>,
}

pub fn outcome_of(edit: Edit, source: &mut dyn Source) -> Result<Outcome> {
    let mut editor = Editor { shape: source.shape(), source, slice: None, remarks: Vec::new() };
    let effect = editor.effect(edit)?;
    Ok(Outcome { effect, remarks: editor.remarks })
}

struct Editor<'a> {
    source: &'a mut dyn Source,
    shape: UniverseShape,
    /// The slice of a 3D torus that the edit is kept within.
    slice: Option<Rect>,
    remarks: Vec<String>,
}

fn minus(cells: &Pattern, others: &Pattern) -> Pattern {
    cells.blend(others, Blend::AndNot)
}

impl Editor<'_> {
    fn effect(&mut self, edit: Edit) -> Result<Effect> {
        edit.check(&self.shape.topology)?;
        let changes = match edit {
            Edit::Paint { from, to, brush, state } => vec![Change::fill(stroke(from, to, brush), state)],
            Edit::Clear(rect) => vec![Change::clear(self.occupied(rect)?)],
            Edit::ClearOutside(rect) => match self.slice {
                Some(slice) => vec![Change::clear(minus(&Pattern::filled(slice), &Pattern::filled(rect)))],
                None => return self.remake(|old| remake::cropped(&old, rect)),
            },
            Edit::Fill { rect, state } => vec![Change::fill(Pattern::filled(rect), state)],
            Edit::RandomFill { rect, soup, symmetry, state } => {
                let states = Cells::in_state(&symmetric_soup(rect, soup, symmetry)?, state);
                vec![Change::Set { mask: Pattern::filled(rect), states }]
            }
            Edit::Invert { rect, state } => self.invert(rect, state)?,
            Edit::Move { rect, by } => self.carry(rect, Isometry { offset: by, ..Isometry::IDENTITY })?,
            Edit::Turn { rect, orientation } => self.carry(rect, turning(rect, orientation))?,
            Edit::Paste { cells, rule, frame, mode } => {
                let cells = self.translate(&cells, &rule)?;
                self.paste(cells, frame, mode)?
            }
            Edit::Tile { rect, copies, row_offset } => self.tile(rect, copies, row_offset)?,
            Edit::Repeat { rect, step, copies } => self.repeat(rect, step, copies)?,
            Edit::InSlice { z, edit } => {
                let torus_3d =
                    self.shape.topology.torus_3d().ok_or_else(|| bad_input!("only a 3D torus has slices"))?;
                self.slice = Some(torus_3d.slice(z));
                return self.effect(*edit);
            }

            Edit::SetRule(rule) => return self.set_rule_and_grid(rule, Some(self.shape.topology)),
            Edit::SetGrid(grid) => return self.set_rule_and_grid(self.shape.rule.clone(), Some(grid)),
            Edit::SetRuleAndGrid { rule, grid } => return self.set_rule_and_grid(rule, grid),
            Edit::ToggleFamily(family) => {
                let rule = remake::toggled(&self.shape.rule, family)?;
                return self.effect(Edit::SetRule(rule));
            }
            Edit::MakeTorus { rect, row_offset } => return self.remake(|old| remake::torus(&old, rect, row_offset)),
            Edit::MakeAgar { rect, row_offset } => return self.remake(|old| remake::agar(&old, rect, row_offset)),
            Edit::MakeWick { rect, step, both_ways } => {
                return self.remake(|old| remake::wick(&old, rect, step, both_ways));
            }
            Edit::FillWithAgar(file) => return self.replace_with(remake::filled_with(&self.shape, &file)?),
            Edit::Replace(universe) => {
                universe.check()?;
                return Ok(Effect::Replace(Box::new(remake::not_before(*universe, &self.shape.generation))));
            }
        };
        self.on_the_board(changes).map(Effect::Changes)
    }

    fn remake(&mut self, remake: impl FnOnce(Universe) -> Result<Universe>) -> Result<Effect> {
        let universe = remake(self.source.universe()?)?;
        self.replace_with(Remade { universe, remarks: Vec::new() })
    }

    fn set_rule_and_grid(&mut self, rule: Rule, grid: Option<Topology>) -> Result<Effect> {
        let remade = remake::with_rule_and_grid(self.source.universe()?, rule, grid)?;
        self.replace_with(remade)
    }

    fn replace_with(&mut self, Remade { universe, remarks }: Remade) -> Result<Effect> {
        universe.check_grid()?;
        self.remarks.extend(remarks);
        Ok(Effect::Replace(Box::new(universe)))
    }

    fn has_marks(&self) -> bool {
        self.shape.rule.counted_planes() < self.shape.rule.planes()
    }

    /// All of `cells` but the marks on dead ones.
    fn live(&self, cells: &Cells) -> Pattern {
        cells.lowest_planes(self.shape.rule.counted_planes()).occupied()
    }

    /// The cells to clear so that `area` is empty. On a plane, that is usually far fewer than all of them.
    fn occupied(&mut self, area: Rect) -> Result<Pattern> {
        // Past a slice's edge lies the next slice, which must not be read in place of the far side of this one.
        if self.slice.is_some() { Ok(Pattern::filled(area)) } else { Ok(self.source.read(area)?.occupied()) }
    }

    /// As [`Self::occupied`], less any marks.
    fn live_in(&mut self, area: Rect) -> Result<Pattern> {
        if !self.has_marks() {
            return self.occupied(area);
        }
        let there = self.source.read(area)?;
        Ok(self.live(&there))
    }

    fn invert(&mut self, rect: Rect, state: State) -> Result<Vec<Change>> {
        if state == 0 {
            return Err(bad_input!("inverting needs a state other than 0 to give to the empty cells"));
        }
        let whole = Pattern::filled(rect);
        if !self.has_marks() {
            return Ok(vec![Change::Toggle(Cells::in_state(&whole, state))]);
        }
        let dead = minus(&whole, &self.live_in(rect)?);
        Ok(vec![Change::Set { mask: whole, states: Cells::in_state(&dead, state) }])
    }

    /// Lifts a rectangle and puts it down elsewhere, in place of what is there.
    fn carry(&mut self, rect: Rect, isometry: Isometry) -> Result<Vec<Change>> {
        let lifted = self.source.read(rect)?;
        let in_the_way = self.occupied(isometry.rect(rect))?;
        let cleared = lifted.occupied().blend(&in_the_way, Blend::Or);
        Ok(vec![Change::clear(cleared), Change::paint(lifted.transformed(isometry))])
    }

    /// Cells of another rule, in the states of this one.
    fn translate(&mut self, cells: &Cells, own_rule: &Rule) -> Result<Cells> {
        check_states(cells, own_rule)?;
        let rule = &self.shape.rule;
        if cells.lose_states(own_rule, rule) {
            self.remarks.push(remake::states_dropped(own_rule, rule));
        }
        Ok(cells.translated(own_rule, rule))
    }

    fn paste(&mut self, cells: Cells, frame: Rect, mode: PasteMode) -> Result<Vec<Change>> {
        let bounds = cells.bounds().unwrap_or_default();
        let live = self.live(&cells);
        Ok(match mode {
            PasteMode::Copy => {
                vec![Change::clear(minus(&self.occupied(frame)?, &cells.occupied())), Change::paint(cells)]
            }
            PasteMode::And => vec![Change::clear(minus(&self.live_in(frame)?, &live))],
            PasteMode::Or if live.population() == cells.population() => vec![Change::paint(cells)],
            PasteMode::Or => vec![Change::paint(cells.without(&minus(&self.live_in(bounds)?, &live)))],
            PasteMode::Xor if !self.has_marks() => vec![Change::Toggle(cells)],
            PasteMode::Xor => {
                let live_there = self.live_in(bounds)?;
                vec![Change::paint(cells.without(&live_there)), Change::clear(live.common(&live_there))]
            }
        })
    }

    fn tile(&mut self, rect: Rect, copies: Point, row_offset: i64) -> Result<Vec<Change>> {
        let area = Rect::sized(rect.min, Point::new(rect.size().x * copies.x, rect.size().y * copies.y));
        let agar = Background::agar(torus_of(rect, row_offset), &self.source.read(rect)?)?;
        agar.check_affordable(area)?;
        Ok(vec![Change::clear(self.occupied(area)?), Change::paint(agar.undisturbed(area))])
    }

    /// The copies are pasted as in Or mode. Marks go first, so that where copies overlap they hide no live cell.
    fn repeat(&mut self, rect: Rect, step: Point, copies: i64) -> Result<Vec<Change>> {
        let unit = self.source.read(rect)?;
        let live = self.live(&unit);
        let marks = repeated(&unit.without(&live), step, copies);
        let all = marks.overlaid(&repeated(&unit.within(&live), step, copies));
        self.paste(all, rect, PasteMode::Or)
    }

    /// Brings cells that lie across seams, or over a slice's edge, round to where they belong.
    fn on_the_board(&self, changes: Vec<Change>) -> Result<Vec<Change>> {
        // A slice is wrapped as a torus of its own size, which lies about the origin.
        let grid = self.slice.map_or(self.shape.topology, |slice| Topology::torus(slice.size()));
        let to_grid = self.slice.map_or(Point::ZERO, |slice| grid.anchor() - slice.min);
        let mut placed = Vec::new();
        for change in changes {
            change.check_states(&self.shape.rule)?;
            let wrapped = change.placed(|cells| cells.moved(to_grid)).wrapped(&grid)?;
            if wrapped.bounds().is_some() {
                placed.push(wrapped.placed(|cells| cells.moved(-to_grid)));
            }
        }
        Ok(placed)
    }
}
