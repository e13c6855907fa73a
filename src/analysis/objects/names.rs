//! Apgcodes, and the names of common objects. Nothing but the name is ever looked up.

use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::format::apgcode_strips;
use crate::rule::Neighbourhood;
use crate::universe::{Isometry, Point, Rect};

/// An apgcode and a name to a line.
const NAMES: &str = include_str!("names.txt");
/// Past these, a code gives only the kind of object, as Catagolue's `ov_` codes do.
const LONGEST_SIDE: i64 = 4096;
const MOST_CELLS: u128 = 1 << 20;

pub fn name(context: &Context, apgcode: &str) -> Option<&'static str> {
    // The names are of shapes on the square grid.
    if context.rule.neighbourhood() == Neighbourhood::Hexagonal {
        return None;
    }
    NAMES.lines().find_map(|line| line.strip_prefix(apgcode)?.strip_prefix(' '))
}

/// The shortest spelling of any phase in any orientation that the rule allows, and of those the first.
pub fn apgcode(context: &Context, orbit: &Orbit) -> String {
    let code = |spelling| join_apgcode(orbit.displacement, orbit.period(), orbit.phases[0].population(), spelling);
    let total_population = orbit.total_population();
    if !orbit.phases.iter().all(|phase| can_spell(phase.bounds().unwrap_or_default(), total_population)) {
        return code(None);
    }
    // Under a B0 rule a code is read as an even generation.
    let is_readable = |generation: u64| context.rule_period == 1 || !context.is_odd(generation);
    let readable_phases = (0..).zip(&orbit.phases).filter(|&(generation, _)| is_readable(generation));
    let spellings = readable_phases.flat_map(|(_, phase)| {
        let cells = phase.cells();
        let bounds = phase.bounds().unwrap_or_default();
        context.symmetries.iter().map(move |&orientation| {
            let laid = Isometry::laying(bounds, orientation, Point::ZERO);
            apgcode_strips(Point::ZERO, cells.iter().map(|&cell| laid.point(cell)))
        })
    });
    code(Some(canonical(spellings)))
}

/// Whether a phase with these `bounds` is spelt, in an object that has so many cells over all its phases.
pub fn can_spell(bounds: Rect, total_population: u128) -> bool {
    bounds.size().reach() <= LONGEST_SIDE && total_population <= MOST_CELLS
}

/// The shortest, and of those the first in the order of ASCII.
pub fn canonical(spellings: impl Iterator<Item = String>) -> String {
    spellings.min_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b))).unwrap_or_default()
}

/// A code starts with `s` and the population for a still life, `p` and the period for an oscillator, and `q` and the
/// period for a ship. With no `spelling`, that is all that it says.
pub fn join_apgcode(displacement: Point, period: u64, population: u128, spelling: Option<String>) -> String {
    let kind = if displacement != Point::ZERO {
        format!("q{period}")
    } else if period > 1 {
        format!("p{period}")
    } else {
        format!("s{population}")
    };
    match spelling {
        Some(spelling) => format!("x{kind}_{spelling}"),
        None => format!("ov_{kind}"),
    }
}
