//! From the lines that describe a background to the universe that had it.

use std::ops::Range;

use super::parts::{MAX_PART_SIDE, area_of, background_within};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::format::codec::rle;
use crate::format::draft::Draft;
use crate::format::text::{coordinate, point};
use crate::universe::{Background, Cells, Point, Rect, Topology, Universe, check_fillable};

/// Version 2 adds finite boards and the `body` line. Version 3 adds units with more than two states.
const VERSIONS: [&str; 3] = ["1", "2", "3"];

/// What the cells of a file stand for.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum Body {
    /// The true cells of some rectangles.
    #[default]
    Parts,
    /// Every true cell of a finite board.
    Board,
    /// A torus that is repeated over the plane.
    Unit,
}

/// What the lines of a file say about its background.
#[derive(Default)]
pub struct Description {
    first_line: usize,
    body: Body,
    /// With an empty unit.
    shape: Option<Background>,
    pub unit: Cells,
    unit_corner: Point,
    /// The lines of the unit, joined.
    runs: String,
    gaps: Vec<Range<i64>>,
    parts: Vec<Rect>,
}

impl Description {
    /// `None` if the draft has no such lines. The draft is told of the unit's states.
    pub fn of(draft: &mut Draft) -> Result<Option<Self>> {
        let Some(first) = draft.background_lines.first() else { return Ok(None) };
        let mut description = Self { first_line: first.number, ..Self::default() };
        for line in &draft.background_lines {
            description.read(&line.text).map_err(|error| error.at_line(line.number))?;
        }
        let unit = rle::read_runs(&description.runs);
        let unit = unit.map_err(|error| description.refusal(&format!("has a damaged unit: {error}")))?;
        if unit.planes().len() > 1 {
            for state in unit.states() {
                draft.note_state(state, description.first_line);
            }
        }
        description.unit = unit.moved(description.unit_corner);
        Ok(Some(description))
    }

    fn refusal(&self, reason: &str) -> Error {
        bad_input!("the background {reason}").at_line(self.first_line)
    }

    /// Whether the body means the same without these lines.
    pub fn is_only_a_shortcut(&self) -> bool {
        self.body == Body::Board
    }

    fn read(&mut self, line: &str) -> Result<()> {
        let malformed = || bad_input!("the background line {} is damaged", excerpt(line));
        let (key, value) = line.trim().split_once(' ').ok_or_else(malformed)?;
        match key {
            "version" if VERSIONS.contains(&value) => {}
            "version" => {
                return Err(bad_input!("the background has format version {}; upgrade Agarium", excerpt(value)));
            }
            "body" if value == "board" => self.body = Body::Board,
            "body" if value == "unit" => self.body = Body::Unit,
            "agar" => self.shape = Some(Background::agar(value.parse()?, &Cells::default())?),
            "wick" => self.shape = Some(Background::wick(&Cells::default(), point(value)?)?),
            "unit" => self.unit_corner = point(value)?,
            "runs" => self.runs += value,
            "gap" => {
                let (start, end) = value.split_once("..").ok_or_else(malformed)?;
                let end_or = |text: &str, endless: i64| if text.is_empty() { Ok(endless) } else { coordinate(text) };
                self.gaps.push(end_or(start, -Rect::FAR)?..end_or(end, Rect::FAR)?);
            }
            "part" => {
                let (corner, size) = value.split_once(' ').ok_or_else(malformed)?;
                self.parts.push(Rect::sized(point(corner)?, point(size)?));
            }
            _ => return Err(malformed()),
        }
        Ok(())
    }

    /// Gives the background to a universe that holds the file's body, on the file's own grid.
    pub fn restore(self, body: Universe) -> Result<Universe> {
        if self.body == Body::Unit {
            let agar = Background::agar(body.topology, &body.cells);
            let agar = agar.map_err(|error| self.refusal(&format!("is damaged: {error}")))?;
            return Ok(Universe { topology: Topology::PLANE, fill: agar.into(), cells: Cells::default(), ..body });
        }
        let background = self.background_on(&body.topology)?;
        let board = body.topology.board();
        if self.body == Body::Board {
            background.check_affordable(board)?;
            return Ok(Universe { cells: background.cells(board).xor(&body.cells), fill: background.into(), ..body });
        }
        let replaced = background_within(&background, &self.parts).crop(board);
        // With two states, replacing the background and toggling it are done alike.
        let outside =
            if body.rule.has_many_states() { body.cells.without(&area_of(&self.parts)) } else { Cells::default() };
        let cells = replaced.xor(&body.cells).xor(&outside);
        Universe { fill: background.into(), cells, ..body }.toggled(&outside)
    }

    /// The background, if the lines agree with each other and with the file's grid.
    fn background_on(&self, topology: &Topology) -> Result<Background> {
        let shape = self.shape.as_ref().ok_or_else(|| self.refusal("has no agar or wick line"))?;
        if topology.is_finite() && shape.is_agar() {
            check_fillable(topology)?;
        } else if !topology.is_plane() || self.body == Body::Board {
            return Err(self.refusal("does not suit the rule's grid"));
        }
        let is_on_lattice = |bounds: Rect| shape.lattice.board().encloses(bounds) && Rect::ALLOWED.encloses(bounds);
        if !self.unit.bounds().is_none_or(is_on_lattice) {
            return Err(self.refusal("has a unit that is outside its grid"));
        }
        let is_damaged = |part: &Rect| part.is_empty() || part.size().reach() > MAX_PART_SIDE;
        if self.parts.iter().any(is_damaged) || (shape.is_agar() && !self.gaps.is_empty()) {
            return Err(self.refusal("has a damaged part or gap line"));
        }
        Ok(Background { unit: self.unit.clone(), ..shape.with_gaps(self.gaps.iter().cloned().collect()) })
    }
}
