//! Endless backgrounds, kept in comment lines so that other programs still open the file.
//! The body holds the true cells of the disturbed parts, and these lines say where those parts are.

use super::rle;
use super::text::{coordinate, point};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::universe::{Background, Blend, MAX_LEAVES, Pattern, Point, Rect, Universe};

pub const MARK: &str = "#CAGARIUM ";
const VERSION: &str = "1";
/// A disturbance is cut into parts of at most `1 << PART_LEVEL` cells a side.
const PART_LEVEL: u32 = 12;
/// Undisturbed cells kept around a part, so that it looks right in a program that shows only the body.
const MARGIN: i64 = 16;

/// The lines that describe a universe's background, and the cells for the body.
pub fn describe(universe: &Universe) -> Result<(Vec<String>, Pattern)> {
    let Some(background) = &universe.background else { return Ok((Vec::new(), universe.cells.clone())) };
    if universe.cells.leaves() > MAX_LEAVES as u128 {
        return Err(bad_input!("the disturbance is too large to save with its background; save a region"));
    }
    let mut lines = vec![format!("version {VERSION}")];
    lines.push(match background.step {
        Some(step) => format!("wick {},{}", step.x, step.y),
        None => format!("agar {}", background.lattice),
    });
    let frame = background.unit.bounds().unwrap_or_default();
    let mut runs = Vec::new();
    super::runs::Runs::new(frame, 54, &mut runs)
        .write(&background.unit)
        .map_err(|error| Error::Failure(error.to_string()))?;
    lines.push(format!("unit {},{}", frame.min.x, frame.min.y));
    lines.extend(String::from_utf8_lossy(&runs).lines().map(|line| format!("runs {line}")));
    let end = |end: i64| if end.abs() < Rect::FAR { end.to_string() } else { String::new() };
    lines.extend(background.gaps.ranges().iter().map(|gap| format!("gap {}..{}", end(gap.start), end(gap.end))));

    let mut parts = Vec::new();
    universe.cells.descend(Rect::EVERYTHING, &mut |corner, level, node| {
        if level <= PART_LEVEL {
            parts.extend(node.bounds.moved(corner).grown(MARGIN).intersection(Rect::ALLOWED));
        }
        level > PART_LEVEL
    });
    lines.extend(
        parts.iter().map(|part| format!("part {},{} {},{}", part.min.x, part.min.y, part.size().x, part.size().y)),
    );
    let body = within(background, &parts).blend(&universe.cells, Blend::Xor);
    Ok((lines.into_iter().map(|line| format!("{MARK}{line}")).collect(), body))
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

#[derive(Default)]
struct Description {
    /// With an empty unit.
    shape: Option<Background>,
    unit_corner: Point,
    runs: String,
    gaps: Vec<std::ops::Range<i64>>,
    parts: Vec<Rect>,
}

impl Description {
    fn read(&mut self, directive: &str) -> Result<()> {
        let malformed = || bad_input!("the background line {} is damaged", excerpt(directive));
        let (key, value) = directive.trim().split_once(' ').ok_or_else(malformed)?;
        match key {
            "version" if value == VERSION => {}
            "version" => {
                return Err(bad_input!("the background has format version {}; upgrade Agarium", excerpt(value)));
            }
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
}

/// Gives a universe that was read from a file's body the background that its `directives` describe.
pub fn restore(universe: Universe, directives: &[(String, usize)]) -> Result<Universe> {
    let Some((_, first_line)) = directives.first() else { return Ok(universe) };
    let mut description = Description::default();
    for (directive, line) in directives {
        description.read(directive).map_err(|error| error.at(format_args!("line {line}")))?;
    }
    let refuse = |reason: &str| bad_input!("line {first_line}: the background {reason}");
    let shape = description.shape.ok_or_else(|| refuse("has no agar or wick line"))?;
    let unit = rle::read_runs(&description.runs).map_err(|error| refuse(&format!("has a damaged unit: {error}")))?;
    let unit = unit.moved(description.unit_corner);
    let oversized = |part: &Rect| part.is_empty() || part.size().reach() > 2 << PART_LEVEL;
    if !universe.topology.is_plane() {
        return Err(refuse("is endless, so the rule cannot have a bounded grid"));
    } else if unit.crop(shape.lattice.board()).crop(Rect::ALLOWED).population() != unit.population() {
        return Err(refuse("has a unit that is outside its grid"));
    } else if description.parts.iter().any(oversized) || (shape.step.is_none() && !description.gaps.is_empty()) {
        return Err(refuse("has a damaged part or gap line"));
    }
    let background = Background { unit, gaps: description.gaps.into_iter().collect(), ..shape };
    let cells = within(&background, &description.parts).blend(&universe.cells, Blend::Xor);
    Ok(Universe { background: Some(background), cells, ..universe })
}
