//! Apgcodes, and the names of common objects. Nothing but the name is ever looked up.

use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::format::apgcode_strips;
use crate::rule::Neighbourhood;
use crate::universe::{Pattern, Point};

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
    let kind = kind_in_apgcode(orbit.displacement, orbit.period(), orbit.phases[0].population());
    if !orbit.phases.iter().all(is_narrow_enough_to_spell) || orbit.total_population() > MOST_CELLS {
        return format!("ov_{kind}");
    }
    // Under a B0 rule a code is read as an even generation.
    let is_readable = |generation: u64| context.rule_period == 1 || !context.is_odd(generation);
    let readable_phases = (0..).zip(&orbit.phases).filter(|&(generation, _)| is_readable(generation));
    let spellings = readable_phases.flat_map(|(_, phase)| {
        let cells = phase.cells();
        context.symmetries.iter().map(move |turn| apgcode_strips(cells.iter().map(|&cell| turn.apply(cell))))
    });
    format!("x{kind}_{}", canonical(spellings))
}

/// `s` and the population for a still life, `p` and the period for an oscillator, `q` and the period for a ship.
fn kind_in_apgcode(displacement: Point, period: u64, population: u128) -> String {
    if displacement != Point::ZERO {
        format!("q{period}")
    } else if period > 1 {
        format!("p{period}")
    } else {
        format!("s{population}")
    }
}

fn is_narrow_enough_to_spell(phase: &Pattern) -> bool {
    phase.bounds().unwrap_or_default().size().reach() <= LONGEST_SIDE
}

/// The shortest, and of those the first in the order of ASCII.
fn canonical(spellings: impl Iterator<Item = String>) -> String {
    spellings.min_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b))).unwrap_or_default()
}
