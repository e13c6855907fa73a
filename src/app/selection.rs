//! What can be done to the selected rectangle. It may lie across seams, so it is read and written unfolded.

use super::Explorer;
use crate::Result;
use crate::engine::{Engine, unfolded, unfolded_tinted};
use crate::error::bad_input;
use crate::format::{Format, Notes};
use crate::session::editing;
use crate::session::{Changes, Command};
use crate::universe::{Background, Blend, Isometry, Orientation, Pattern, Point, Rect, Soup, Symmetry, Universe};

/// Past this many leaves, RLE is too long for a clipboard, and macrocell is tried.
const MOST_RLE_LEAVES: u128 = 1 << 19;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation {
    Cut,
    Copy,
    Shrink,
    ClearInside,
    ClearOutside,
    Invert,
    Turn(Orientation),
    Move(Point),
    RandomFill(Soup, Symmetry),
    /// Copies across and down, and how far each row is to the right of the one above.
    Tile(Point, i64),
    /// The step, and the number of copies in all.
    Repeat(Point, i64),
    /// With rows offset as for `Tile`.
    MakeTorus(i64),
    MakeAgar(i64),
    /// The step, and whether it goes both ways.
    MakeWick(Point, bool),
}

fn clipboard_format(cells: &Pattern) -> Result<Format> {
    if cells.leaves() <= MOST_RLE_LEAVES {
        Ok(Format::Rle)
    } else if cells.distinct_leaves() as u128 <= MOST_RLE_LEAVES / 16 {
        Ok(Format::Macrocell)
    } else {
        Err(bad_input!("the selection is too large for the clipboard; drag it to move it, or save the universe"))
    }
}

/// The cells as another program would want them, with their rectangle.
fn clipboard_text(shape: &Universe, [cells, second]: [&Pattern; 2], rect: Rect) -> Result<String> {
    let copy =
        Universe { second: second.moved(-rect.min), ..Universe::plane(shape.rule.flat(), cells.moved(-rect.min)) };
    match clipboard_format(cells)? {
        Format::Rle => {
            let mut bytes = Vec::new();
            crate::format::write_clipping(&copy, rect.size(), &mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        format => format.text_of(&copy, &Notes::default()),
    }
}

/// An undisturbed agar's unit as a torus, or a good length of a wick. `None` for any other universe.
fn sample_text(engine: &mut dyn Engine) -> Result<Option<String>> {
    let Some(sample) = engine.snapshot(Rect::EVERYTHING)?.background_sample() else { return Ok(None) };
    clipboard_format(&sample.cells)?.text_of(&sample, &Notes::default()).map(Some)
}

/// Lifts the cells and puts them down elsewhere, in place of what is there.
fn carried(cells: Pattern, there: Pattern, isometry: Isometry) -> Changes {
    vec![(cells.blend(&there, Blend::Or), Blend::AndNot), (cells.transformed(isometry), Blend::Or)]
}

impl Explorer {
    /// Where nothing disturbs an endless background, one unit stands for it all.
    pub(super) fn select_all(&mut self) {
        let unit = self.status.shape.background.as_ref().and_then(|background| match background.step {
            Some(_) => background.unit.bounds(),
            None => Some(background.lattice.board()),
        });
        self.whole_selection = self.everything().or(unit);
        self.selection = self.whole_selection.or(self.selection);
    }

    pub(super) fn operate(&mut self, operation: Operation) {
        use Operation::*;
        let Some(rect) = self.selection_or_everything() else { return };
        let slice = self.slice_rect();
        if matches!(operation, ClearOutside if slice.is_none())
            || matches!(operation, MakeTorus(_) | MakeAgar(_) | MakeWick(..))
        {
            return self.remake(operation, rect);
        }
        let (dispatcher, shape, is_tinting) = (self.dispatcher.clone(), self.status.shape.clone(), self.is_tinting());
        let is_endless = shape.background.is_some() && shape.topology.is_plane();
        let copies_background = operation == Copy && is_endless && self.whole_selection == Some(rect);
        let isometry = match operation {
            Turn(orientation) => editing::turning(rect, orientation),
            Move(offset) => Isometry { offset, ..Isometry::IDENTITY },
            _ => Isometry::IDENTITY,
        };
        self.selection = isometry.rect(rect).intersection(slice.unwrap_or(Rect::EVERYTHING));
        self.send(Command::EditWith(Box::new(move |engine| {
            let select = |rect: Option<Rect>| dispatcher.post(move |explorer| explorer.selection = rect);
            let check_fits = |area: Rect| match Rect::ALLOWED.encloses(area) {
                true => shape.topology.check_laps(area),
                false => Err(bad_input!("that would reach past the coordinate limit of ±10^17")),
            };
            // Past a slice's edge lies the next slice, which must not be read in place of the far side of this one.
            let in_the_way = |engine: &mut dyn Engine, area| {
                if slice.is_some() { Ok(Pattern::filled(area)) } else { unfolded(engine, area) }
            };
            let tinted = unfolded_tinted(engine, rect)?;
            let mut changes = match operation {
                Invert => vec![(Pattern::filled(rect), Blend::Xor)],
                RandomFill(soup, symmetry) => editing::random_fill(rect, soup, symmetry)?,
                ClearInside => vec![(unfolded(engine, rect)?, Blend::AndNot)],
                ClearOutside => vec![(
                    Pattern::filled(slice.unwrap_or(rect)).blend(&Pattern::filled(rect), Blend::AndNot),
                    Blend::AndNot,
                )],
                Cut | Copy => {
                    let cells = unfolded(engine, rect)?;
                    let sample = if copies_background { sample_text(engine)? } else { None };
                    let text = sample.map_or_else(|| clipboard_text(&shape, [&cells, &tinted], rect), Ok)?;
                    dispatcher.post(|explorer| explorer.context.copy_text(text));
                    if operation == Cut { vec![(cells, Blend::AndNot)] } else { Vec::new() }
                }
                Shrink => {
                    select(unfolded(engine, rect)?.bounds().or(Some(rect)));
                    Vec::new()
                }
                Tile(copies, offset) => {
                    let (cells, area) = editing::tiled(&unfolded(engine, rect)?, rect, copies, offset)?;
                    check_fits(area)?;
                    select(Some(area));
                    vec![(in_the_way(engine, area)?, Blend::AndNot), (cells, Blend::Or)]
                }
                Repeat(step, count) => {
                    let area = rect.union(rect.moved(step * (count - 1)));
                    check_fits(area)?;
                    select(Some(area));
                    vec![(editing::repeated(&unfolded(engine, rect)?, step, count), Blend::Or)]
                }
                _ => carried(unfolded(engine, rect)?, in_the_way(engine, isometry.rect(rect))?, isometry),
            };
            // The second colour goes wherever its cells have gone.
            let tinted = match operation {
                Invert | RandomFill(..) if is_tinting => Pattern::filled(rect),
                _ if tinted.is_empty() => tinted,
                Tile(copies, offset) => editing::tiled(&tinted, rect, copies, offset)?.0,
                Repeat(step, count) => editing::repeated(&tinted, step, count),
                Turn(_) | Move(_) => tinted.transformed(isometry),
                _ => Pattern::default(),
            };
            changes.push((tinted, Blend::Tint));
            editing::within_slice(slice, changes)
        })));
    }

    /// The operations that make another universe out of the rectangle.
    fn remake(&mut self, operation: Operation, rect: Rect) {
        if operation != Operation::ClearOutside {
            self.selection = None;
        }
        if let Operation::MakeTorus(_) = operation {
            self.camera.centre = self.camera.centre - rect.centre();
        }
        let remake = move |universe: &Universe| {
            let cells = universe.unfolded_region(rect)?;
            let empty =
                Universe { rule: universe.rule, generation: universe.generation.clone(), ..Universe::default() };
            // A whole board keeps its own shift.
            let torus = |offset| {
                if rect == universe.topology.board() && offset == 0 && universe.topology.is_torus() {
                    universe.topology
                } else {
                    editing::torus_of(rect, offset)
                }
            };
            Ok(match operation {
                Operation::MakeTorus(_) if rect.size().reach() > crate::universe::MAX_GRID_SIDE => {
                    return Err(bad_input!("a torus is at most 2,000,000,000 cells each way"));
                }
                Operation::MakeTorus(offset) => {
                    Universe { topology: torus(offset), cells: cells.moved(-rect.centre()), ..empty }
                }
                Operation::MakeAgar(offset) => {
                    Universe { background: Some(Background::agar(torus(offset), &cells)?), ..empty }
                }
                Operation::MakeWick(step, true) => {
                    Universe { background: Some(Background::wick(&cells, step)?), ..empty }
                }
                Operation::MakeWick(step, false) => {
                    let (wick, cells) = Background::one_way_wick(&cells, step)?;
                    Universe { background: Some(wick), cells, ..empty }
                }
                _ => Universe { topology: universe.topology, cells: universe.topology.wrap(&cells), ..empty },
            })
        };
        self.send(Command::Transform(Box::new(move |universe| universe.in_both_colours(remake))));
    }
}
