//! Golly's notation for bounded grids: the `T30,20` of `B3/S23:T30,20`.

use std::fmt;
use std::str::FromStr;

use super::{Axis, Edges, Point, Topology, Torus3d};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::rule::Rule;

/// The longest side of a bounded grid, as in Golly.
pub const MAX_GRID_SIDE: i64 = 2_000_000_000;

/// Parses a rule and, if it has one, its grid suffix.
pub fn parse_rule_and_grid(text: &str) -> Result<(Rule, Option<Topology>)> {
    let Some((rule, grid)) = text.split_once(':') else { return Ok((text.parse()?, None)) };
    let rule: Rule = rule.parse()?;
    let topology = if rule.is_3d() { grid_3d(grid, &rule)?.topology() } else { grid.parse()? };
    Ok((rule, Some(topology)))
}

/// `T64,64,32`, or `T64` for a cube.
fn grid_3d(grid: &str, rule: &Rule) -> Result<Torus3d> {
    let numbers = grid.trim().strip_prefix(['T', 't']).unwrap_or_default();
    let sides: Option<Vec<i64>> = numbers.split(',').map(|side| side.trim().parse().ok()).collect();
    match sides.as_deref() {
        Some(&[side]) => Torus3d::new([side; 3]),
        Some(&[width, height, depth]) => Torus3d::new([width, height, depth]),
        _ => Err(bad_input!(
            "cannot use the rule's grid {}: {rule} needs a torus with three sides, like T64,64,64",
            excerpt(grid)
        )),
    }
}

impl Topology {
    /// The colon and grid that follow a rule's name; nothing for the plane.
    pub fn suffix(&self) -> String {
        if self.is_plane() { String::new() } else { format!(":{self}") }
    }
}

/// One of a grid's two numbers, as in `30*+1`. A length of 0 is infinite.
#[derive(Clone, Copy)]
struct Side {
    length: i64,
    twisted: bool,
    shift: i64,
}

fn side(text: &str) -> Result<Side, &'static str> {
    let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let twisted = length.ends_with('*');
    let length = length.trim_end_matches('*');
    if length.is_empty() || !length.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("write it like T30,20");
    }
    let Ok(length @ ..=MAX_GRID_SIDE) = length.parse() else { return Err("a side is past the limit of 2,000,000,000") };
    let shift = if shift.is_empty() { 0 } else { shift.parse().map_err(|_| "the shift is not a number")? };
    Ok(Side { length, twisted, shift })
}

/// Parses a grid that is in capitals, with no spaces. The error is a clause that says what is wrong.
fn grid(text: &str) -> Result<Topology, &'static str> {
    let Some((kind, sides)) = text.split_at_checked(1) else { return Ok(Topology::PLANE) };
    let (width, height) = match sides.split_once(',') {
        Some((width, height)) => (side(width)?, side(height)?),
        None => {
            let width = side(sides)?;
            (width, Side { twisted: false, shift: 0, ..width })
        }
    };
    let size = Point::new(width.length, height.length);
    let shift = Point::new(width.shift, height.shift);
    let infinite = size.x == 0 || size.y == 0;
    let edges = match kind {
        _ if shift.x != 0 && shift.y != 0 => return Err("only one side may shift"),
        _ if shift != Point::ZERO && infinite => return Err("a grid with an infinite side cannot shift"),
        "K" | "C" | "S" if infinite => return Err("only P and T grids may have an infinite side"),
        "P" | "C" | "S" if shift != Point::ZERO => return Err("only T and K grids may shift"),
        "P" | "T" | "C" | "S" if width.twisted || height.twisted => return Err("only a K grid has a twisted side"),
        "P" => Edges::Dead,
        "T" if size == Point::ZERO => Edges::Dead,
        "T" => Edges::Torus { shift: Point::new(shift.x % size.x.max(1), shift.y % size.y.max(1)) },
        "K" if width.twisted && height.twisted => return Err("only one side may be twisted; C twists both"),
        "K" => {
            let twisted = if width.twisted { Axis::X } else { Axis::Y };
            if shift[twisted.other()] != 0 {
                return Err("the shift must be on the twisted side");
            }
            // As in Golly, any shift of an even side is a shift of 1, and an odd side has none.
            let is_shifted = shift[twisted] % size[twisted] != 0 && size[twisted] % 2 == 0;
            Edges::Klein { twisted, shift: is_shifted.into() }
        }
        "C" => Edges::CrossSurface,
        "S" if size.x != size.y => return Err("a sphere has one number, like S30"),
        "S" => Edges::Sphere,
        _ => return Err("it must start with P, T, K, C or S"),
    };
    Ok(Topology { size, edges })
}

impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let compact = text.split_whitespace().collect::<String>().to_uppercase();
        grid(&compact).map_err(|reason| bad_input!("cannot use the rule's grid {}: {reason}", excerpt(text)))
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Point { x: width, y: height } = self.size;
        let signed = |shift: i64| if shift == 0 { String::new() } else { format!("{shift:+}") };
        match self.edges {
            Edges::Dead => write!(f, "P{width},{height}"),
            Edges::Torus { shift } => write!(f, "T{width}{},{height}{}", signed(shift.x), signed(shift.y)),
            Edges::Klein { twisted: Axis::X, shift } => write!(f, "K{width}*{},{height}", signed(shift)),
            Edges::Klein { twisted: Axis::Y, shift } => write!(f, "K{width},{height}*{}", signed(shift)),
            Edges::CrossSurface => write!(f, "C{width},{height}"),
            Edges::Sphere => write!(f, "S{width}"),
            Edges::Slices { depth } => write!(f, "T{width},{},{depth}", height / depth),
        }
    }
}
