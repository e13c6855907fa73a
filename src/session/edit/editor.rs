//! Working out what an edit does to the universe in hand.

use super::remake;
use super::shapes::{repeated, stroke, symmetric_soup, torus_of, turning};
use super::value::{Edit, PasteMode};
use crate::error::{Result, bad_input};
use crate::universe::{Background, Blend, Isometry, Pattern, Point, Rect, Topology, Universe};

/// Blends to make one after another.
pub type Changes = Vec<(Pattern, Blend)>;

/// The universe that is being edited.
pub trait Source {
    /// Its rule, topology, background and generation.
    fn shape(&self) -> Universe;

    /// The true cells of a rectangle that may lie across seams.
    fn read(&mut self, rect: Rect) -> Result<Pattern>;

    fn read_tinted(&mut self, rect: Rect) -> Result<Pattern>;

    /// All of it, which may take long to fetch from a GPU.
    fn universe(&mut self) -> Result<Universe>;
}

/// What an edit comes to. It is this that the timeline keeps, so that replaying needs no reading.
pub enum Effect {
    /// They lie on the board, and none is empty.
    Changes(Changes),
    Replace {
        universe: Box<Universe>,
        /// What the user should be told about it.
        remark: Option<String>,
    },
}

pub fn effect_of(edit: Edit, source: &mut dyn Source) -> Result<Effect> {
    Editor { source, slice: None }.effect(edit)
}

struct Editor<'a> {
    source: &'a mut dyn Source,
    /// The slice of a 3D torus that the edit is kept within.
    slice: Option<Rect>,
}

fn painted(mask: Pattern, state: u8) -> Changes {
    match state {
        0 => vec![(mask, Blend::AndNot)],
        1 => vec![(mask, Blend::Or)],
        _ => vec![(mask.clone(), Blend::Or), (mask, Blend::Tint)],
    }
}

impl Editor<'_> {
    fn effect(&mut self, edit: Edit) -> Result<Effect> {
        edit.check(&self.source.shape().topology)?;
        let changes = match edit {
            Edit::Paint { from, to, brush, state } => painted(stroke(from, to, brush), state),
            Edit::Clear(rect) => painted(self.source.read(rect)?, 0),
            Edit::ClearOutside(rect) => match self.slice {
                Some(slice) => painted(Pattern::filled(slice).blend(&Pattern::filled(rect), Blend::AndNot), 0),
                None => return self.remake(|old| remake::cropped(&old, rect)),
            },
            Edit::Fill { rect, state } => painted(Pattern::filled(rect), state),
            Edit::RandomFill { rect, soup, symmetry, state } => {
                [painted(Pattern::filled(rect), 0), painted(symmetric_soup(rect, soup, symmetry)?, state)].concat()
            }
            Edit::Invert { rect, state } => {
                let tinted = if state > 1 { Pattern::filled(rect) } else { Pattern::default() };
                vec![(Pattern::filled(rect), Blend::Xor), (tinted, Blend::Tint)]
            }
            Edit::Move { rect, by } => self.carry(rect, Isometry { offset: by, ..Isometry::IDENTITY })?,
            Edit::Turn { rect, orientation } => self.carry(rect, turning(rect, orientation))?,
            Edit::Paste { cells, tinted, frame, mode } => {
                let mut changes = self.paste(cells, frame, mode)?;
                changes.push((tinted, Blend::Tint));
                changes
            }
            Edit::Tile { rect, copies, row_offset } => self.tile(rect, copies, row_offset)?,
            Edit::Repeat { rect, step, copies } => vec![
                (repeated(&self.source.read(rect)?, step, copies), Blend::Or),
                (repeated(&self.source.read_tinted(rect)?, step, copies), Blend::Tint),
            ],
            Edit::InSlice { z, edit } => {
                let solid = self.source.shape().solid().ok_or_else(|| bad_input!("only a 3D torus has slices"))?;
                self.slice = Some(solid.slice(z));
                return self.effect(*edit);
            }

            Edit::SetRule(rule) => return self.remake(|old| remake::with_rule(old, rule)),
            Edit::SetGrid(grid) => {
                let rule = self.source.shape().rule;
                return self.effect(Edit::SetRuleAndGrid { rule, grid: Some(grid) });
            }
            Edit::SetRuleAndGrid { rule, grid } => {
                let (universe, clipped) = remake::with_rule_and_grid(self.source.universe()?, rule, grid)?;
                let remark = format!("{clipped} cells outside the grid were clipped; Undo brings them back");
                return Ok(Effect::Replace { universe: Box::new(universe), remark: (clipped > 0).then_some(remark) });
            }
            Edit::MakeTorus { rect, row_offset } => return self.remake(|old| remake::torus(&old, rect, row_offset)),
            Edit::MakeAgar { rect, row_offset } => return self.remake(|old| remake::agar(&old, rect, row_offset)),
            Edit::MakeWick { rect, step, both_ways } => {
                return self.remake(|old| remake::wick(&old, rect, step, both_ways));
            }
            Edit::FillWithAgar(file) => {
                let universe = remake::filled_with(&self.source.shape(), &file)?;
                let is_new_rule = universe.rule != self.source.shape().rule;
                let remark = is_new_rule.then(|| format!("The rule is now {}", universe.rule));
                return Ok(Effect::Replace { universe: Box::new(universe), remark });
            }
            Edit::Replace(universe) => return Ok(Effect::Replace { universe, remark: None }),
        };
        self.on_the_board(changes).map(Effect::Changes)
    }

    fn remake(&mut self, remake: impl FnOnce(Universe) -> Result<Universe>) -> Result<Effect> {
        let universe = remake(self.source.universe()?)?;
        Ok(Effect::Replace { universe: Box::new(universe), remark: None })
    }

    /// The cells to clear so that `area` is empty. On a plane, that is usually far fewer than all of them.
    fn occupied(&mut self, area: Rect) -> Result<Pattern> {
        // Past a slice's edge lies the next slice, which must not be read in place of the far side of this one.
        if self.slice.is_some() { Ok(Pattern::filled(area)) } else { self.source.read(area) }
    }

    /// Lifts a rectangle and puts it down elsewhere, in place of what is there.
    fn carry(&mut self, rect: Rect, isometry: Isometry) -> Result<Changes> {
        let lifted = self.source.read(rect)?;
        let in_the_way = self.occupied(isometry.rect(rect))?;
        Ok(vec![
            (lifted.blend(&in_the_way, Blend::Or), Blend::AndNot),
            (lifted.transformed(isometry), Blend::Or),
            (self.source.read_tinted(rect)?.transformed(isometry), Blend::Tint),
        ])
    }

    fn paste(&mut self, cells: Pattern, frame: Rect, mode: PasteMode) -> Result<Changes> {
        let mut unmatched = || self.occupied(frame).map(|there| there.blend(&cells, Blend::AndNot));
        Ok(match mode {
            PasteMode::Or => vec![(cells, Blend::Or)],
            PasteMode::Xor => vec![(cells, Blend::Xor)],
            PasteMode::Copy => vec![(unmatched()?, Blend::AndNot), (cells, Blend::Or)],
            PasteMode::And => vec![(unmatched()?, Blend::AndNot)],
        })
    }

    fn tile(&mut self, rect: Rect, copies: Point, row_offset: i64) -> Result<Changes> {
        let area = Rect::sized(rect.min, Point::new(rect.size().x * copies.x, rect.size().y * copies.y));
        let agar = Background::agar(torus_of(rect, row_offset), &self.source.read(rect)?)?;
        agar.check_affordable(area)?;
        let tinted = Background::agar(agar.lattice, &self.source.read_tinted(rect)?)?;
        Ok(vec![
            (self.occupied(area)?, Blend::AndNot),
            (agar.undisturbed(area), Blend::Or),
            (tinted.undisturbed(area), Blend::Tint),
        ])
    }

    /// Brings cells that lie across seams, or over a slice's edge, round to where they belong.
    fn on_the_board(&self, changes: Changes) -> Result<Changes> {
        let shape = self.source.shape();
        // A slice is wrapped as a torus of its own size, which lies about the origin.
        let grid = self.slice.map_or(shape.topology, |slice| Topology::torus(slice.size()));
        let to_grid = self.slice.map_or(Point::ZERO, |slice| grid.anchor() - slice.min);
        let mut wrapped = Changes::new();
        for (cells, blend) in changes {
            let cells = cells.crop(Rect::ALLOWED).moved(to_grid);
            grid.check_laps(cells.bounds().unwrap_or_default())?;
            let cells = grid.wrap(&cells).moved(-to_grid);
            if !cells.is_empty() && (blend != Blend::Tint || shape.rule.has_colours()) {
                wrapped.push((cells, blend));
            }
        }
        Ok(wrapped)
    }
}
