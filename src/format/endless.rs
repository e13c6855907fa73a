//! Backgrounds, kept in comment lines so that other programs still open the file.
//! The body holds true cells, and these lines say which parts of the universe they are.

use super::codec::rle;
use super::codec::runs::Runs;
use super::limits::{MAX_BACKGROUND_LINES, too_many_background_lines};
use super::tags::BACKGROUND_MARK;
use super::text::{OwnedLine, coordinate, point};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::universe::{Background, Blend, MAX_LEAVES, Pattern, Point, Rect, Topology, Universe, check_fillable};

/// Version 2 adds finite boards and the `body` line. A file has the lowest version that can say what it holds.
const VERSIONS: [&str; 2] = ["1", "2"];
/// A disturbance is cut into parts of at most `1 << PART_LEVEL` cells a side.
const PART_LEVEL: u32 = 12;
/// Undisturbed cells kept around a part, so that it looks right in a program that shows only the body.
const MARGIN: i64 = 16;
/// The largest tiled board that RLE spells out, in 64 x 64 squares. A larger one would take far more memory to read
/// than to run.
const MOST_SPELT_SQUARES: u128 = 1 << 14;
/// The side of the corner that stands for a larger one.
const CORNER_SIDE: i64 = 256;

/// The lines that describe a universe's background, and the universe without one that the rest of the file holds.
/// A format that `shares_repeats` writes a part once, however often it comes.
pub fn describe(universe: &Universe, shares_repeats: bool) -> Result<(Vec<String>, Universe)> {
    let Some(background) = &universe.background else { return Ok((Vec::new(), universe.flattened())) };
    let board = universe.topology.board();
    let is_tiled = universe.topology.is_finite();
    if is_tiled && universe.rule.variation().is_some() {
        return Ok((Vec::new(), universe.spelt_out()?));
    }
    let can_spell_board = if shares_repeats {
        background.check_affordable(board).is_ok()
    } else {
        board.squares(64).area() <= MOST_SPELT_SQUARES
    };
    let mut lines = Vec::new();
    let body = if let Some(torus) = universe.as_torus() {
        lines.extend(["version 2".to_owned(), "body unit".to_owned()]);
        torus
    } else if is_tiled && can_spell_board {
        lines.extend(["version 2".to_owned(), "body board".to_owned()]);
        lines.extend(background_lines(background)?);
        universe.flattened()
    } else {
        let parts = parts_of(universe)?;
        lines.push(format!("version {}", if is_tiled { 2 } else { 1 }));
        lines.extend(background_lines(background)?);
        for part in &parts {
            lines.push(format!("part {},{} {},{}", part.min.x, part.min.y, part.size().x, part.size().y));
        }
        let cells = within(background, &parts).blend(&universe.cells, Blend::Xor);
        Universe { cells, background: None, ..universe.clone() }
    };
    if lines.len() > MAX_BACKGROUND_LINES {
        return Err(too_many_background_lines());
    }
    Ok((lines.into_iter().map(|line| format!("{BACKGROUND_MARK}{line}")).collect(), body))
}

fn background_lines(background: &Background) -> Result<Vec<String>> {
    let mut lines = vec![match background.step {
        Some(step) => format!("wick {},{}", step.x, step.y),
        None => format!("agar {}", background.lattice),
    }];
    let frame = background.unit.bounds().unwrap_or_default();
    let mut runs = Vec::new();
    Runs::new(frame, 54, &mut runs)
        .write(&background.unit)
        .map_err(|error| Error::system("write the background", error))?;
    lines.push(format!("unit {},{}", frame.min.x, frame.min.y));
    lines.extend(String::from_utf8_lossy(&runs).lines().map(|line| format!("runs {line}")));
    let end = |end: i64| if end.abs() < Rect::FAR { end.to_string() } else { String::new() };
    lines.extend(background.gaps.ranges().iter().map(|gap| format!("gap {}..{}", end(gap.start), end(gap.end))));
    Ok(lines)
}

/// The rectangles whose true cells the body holds: the disturbance, and enough of the rest to show what it is.
fn parts_of(universe: &Universe) -> Result<Vec<Rect>> {
    if universe.cells.leaves() > MAX_LEAVES as u128 {
        return Err(bad_input!("the disturbance is too large to save with its background; save a region"));
    }
    let board = universe.topology.board();
    let mut parts = Vec::new();
    for (cells, margin) in [(&universe.cells, MARGIN), (&universe.unburnt_wick(), 0)] {
        cells.descend(Rect::EVERYTHING, &mut |corner, level, node| {
            if level <= PART_LEVEL {
                parts.push(node.bounds.moved(corner).grown(margin));
            }
            level > PART_LEVEL
        });
    }
    if universe.topology.is_finite() {
        parts.push(Rect::square(board.min, CORNER_SIDE));
    }
    Ok(parts.iter().filter_map(|part| part.intersection(board)?.intersection(Rect::ALLOWED)).collect())
}

/// The background's cells inside any of `parts`.
fn within(background: &Background, parts: &[Rect]) -> Pattern {
    match parts {
        [] => Pattern::default(),
        [part] => background.cells(*part),
        _ => {
            let (first, second) = parts.split_at(parts.len() / 2);
            within(background, first).blend(&within(background, second), Blend::Or)
        }
    }
}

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
    unit_corner: Point,
    runs: String,
    gaps: Vec<std::ops::Range<i64>>,
    parts: Vec<Rect>,
}

impl Description {
    /// `None` if there are no such lines.
    pub fn of(lines: &[OwnedLine]) -> Result<Option<Self>> {
        let Some(first) = lines.first() else { return Ok(None) };
        let mut description = Self { first_line: first.number, ..Self::default() };
        for line in lines {
            description.read(&line.text).map_err(|error| error.at_line(line.number))?;
        }
        Ok(Some(description))
    }

    /// Whether the body means the same without these lines.
    pub fn is_only_a_shortcut(&self) -> bool {
        self.body == Body::Board
    }

    fn read(&mut self, directive: &str) -> Result<()> {
        let malformed = || bad_input!("the background line {} is damaged", excerpt(directive));
        let (key, value) = directive.trim().split_once(' ').ok_or_else(malformed)?;
        match key {
            "version" if VERSIONS.contains(&value) => {}
            "version" => {
                return Err(bad_input!("the background has format version {}; upgrade Agarium", excerpt(value)));
            }
            "body" if value == "board" => self.body = Body::Board,
            "body" if value == "unit" => self.body = Body::Unit,
            "agar" => self.shape = Some(Background::agar(value.parse()?, &Pattern::default())?),
            "wick" => self.shape = Some(Background::wick(&Pattern::default(), point(value)?)?),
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
        let refuse = |reason: &str| bad_input!("the background {reason}").at_line(self.first_line);
        if self.body == Body::Unit {
            let agar = Background::agar(body.topology, &body.cells)
                .map_err(|error| refuse(&format!("is damaged: {error}")))?;
            return Ok(Universe { topology: Topology::PLANE, background: Some(agar), ..body.shape() });
        }
        let shape = self.shape.ok_or_else(|| refuse("has no agar or wick line"))?;
        let unit = rle::read_runs(&self.runs).map_err(|error| refuse(&format!("has a damaged unit: {error}")))?;
        let unit = unit.moved(self.unit_corner);
        let is_tiled = body.topology.is_finite() && shape.step.is_none();
        let oversized = |part: &Rect| part.is_empty() || part.size().reach() > 2 << PART_LEVEL;
        if !is_tiled && (!body.topology.is_plane() || self.body == Body::Board) {
            return Err(refuse("does not suit the rule's grid"));
        } else if unit.crop(shape.lattice.board()).crop(Rect::ALLOWED).population() != unit.population() {
            return Err(refuse("has a unit that is outside its grid"));
        } else if self.parts.iter().any(oversized) || (shape.step.is_none() && !self.gaps.is_empty()) {
            return Err(refuse("has a damaged part or gap line"));
        }
        let background = Background { unit, gaps: self.gaps.into_iter().collect(), ..shape };
        let board = body.topology.board();
        if is_tiled {
            check_fillable(&body.topology)?;
        }
        let replaced = if self.body == Body::Board {
            background.check_affordable(board)?;
            background.cells(board)
        } else {
            within(&background, &self.parts).crop(board)
        };
        let cells = replaced.blend(&body.cells, Blend::Xor);
        Ok(Universe { background: Some(background), cells, ..body })
    }
}
