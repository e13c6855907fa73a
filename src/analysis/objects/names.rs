//! Apgcodes, and the names of common objects. Nothing but the name is ever looked up.

use super::orbit::Orbit;
use crate::analysis::stepping::space::Space;
use crate::format::apgcode_strips;
use crate::rule::Neighbourhood;
use crate::universe::{Pattern, Point};

/// An apgcode and a name to a line.
const NAMES: &str = include_str!("names.txt");
/// Past these, a code gives only the kind of object, as Catagolue's `ov_` codes do.
const LONGEST_SIDE: i64 = 4096;
const MOST_CELLS: u128 = 1 << 20;

/// The names are of shapes on the square grid.
pub(in crate::analysis) fn name(space: &Space, apgcode: &str) -> Option<&'static str> {
    NAMES
        .lines()
        .filter(|_| space.rule.neighbourhood() != Neighbourhood::Hexagonal)
        .find_map(|line| line.strip_prefix(apgcode)?.strip_prefix(' '))
}

/// The shortest spelling of any phase in any orientation that the rule allows, and of those the first.
pub(in crate::analysis) fn apgcode(space: &Space, orbit: &Orbit) -> String {
    let prefix = match (orbit.moves(), orbit.period()) {
        (true, period) => format!("q{period}"),
        (false, 1) => format!("s{}", orbit.phases[0].population()),
        (false, period) => format!("p{period}"),
    };
    let is_small = |phase: &Pattern| phase.bounds().unwrap_or_default().size().reach() <= LONGEST_SIDE;
    let is_spelt =
        orbit.phases.iter().all(is_small) && orbit.phases.iter().map(Pattern::population).sum::<u128>() <= MOST_CELLS;
    if !is_spelt {
        return format!("ov_{prefix}");
    }
    // Under a B0 rule a code is read as an even generation.
    let is_readable = |generation: u64| space.beat == 1 || !space.is_odd(generation);
    let phases = (0..).zip(&orbit.phases).filter(|&(generation, _)| is_readable(generation));
    let spellings = phases.map(|(_, phase)| phase.cells()).flat_map(|cells: Vec<Point>| {
        space.symmetries.iter().map(move |turn| apgcode_strips(cells.iter().map(|&cell| turn.apply(cell))))
    });
    format!("x{prefix}_{}", spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default())
}
