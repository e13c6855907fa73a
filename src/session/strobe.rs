//! Keeping an oscillating agar from flashing the whole screen.

use super::clock::Speed;
use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::universe::{Background, Cells, Point, Rect, Universe};

/// The longest period that is looked for.
const LONGEST_PERIOD: u32 = 32;
/// The largest unit that it is looked for in, in leaves.
const LARGEST_UNIT: u128 = 64;
/// A torus of up to this many cells repeats across the screen as an agar does.
const SMALL_TORUS: u128 = 32 * 32;
/// Up to this period, even an agar that only slides along is seen to flash.
const LONGEST_FLICKER: u32 = 4;

/// Whether showing every generation at this speed would be flashing, and not merely change.
pub fn may_flash(speed: Speed) -> bool {
    speed.rate().is_none_or(|rate| rate > 2)
}

/// The period of an agar that covers the universe, or 1.
pub fn flash_period(universe: &Universe) -> u32 {
    let unit = repeating_unit(universe).filter(|unit| unit.cells.leaves() <= LARGEST_UNIT);
    // An agar that cannot be stepped is simply not strobed.
    unit.and_then(|unit| period(&unit).ok()?).unwrap_or(1)
}

/// The small universe that repeats all over the screen, if there is one.
fn repeating_unit(universe: &Universe) -> Option<Universe> {
    if universe.background().is_some_and(Background::is_agar) {
        return universe.unit_universe();
    }
    let is_small_torus = universe.topology.is_glued() && universe.topology.board().area() <= SMALL_TORUS;
    is_small_torus.then(|| universe.flattened())
}

fn period(unit: &Universe) -> Result<Option<u32>> {
    let mut engine = Resources::default().start(EngineKind::Cpu, unit)?;
    let mut only_slides = false;
    for generation in 1..=LONGEST_PERIOD {
        engine.advance(1)?;
        let phase = engine.snapshot(Rect::EVERYTHING)?.cells;
        if generation == 1 {
            only_slides = is_one_cell_along(unit, &phase);
        }
        if phase == unit.cells {
            let is_motion = only_slides && generation > LONGEST_FLICKER;
            return Ok(if is_motion { None } else { Some(generation) });
        }
    }
    Ok(None)
}

fn is_one_cell_along(unit: &Universe, next: &Cells) -> bool {
    let mut offsets = Rect::square(Point::ZERO, 1).grown(1).points();
    offsets.any(|offset| unit.topology.wrap(&unit.cells.moved(offset)) == *next)
}
