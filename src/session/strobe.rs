//! Keeping an oscillating agar from flashing the whole screen.

use super::clock::Speed;
use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::universe::{Pattern, Rect, Universe};

/// The longest period that is looked for, and the largest unit, in leaves.
const LONGEST_PERIOD: u32 = 32;
const LARGEST_UNIT: u128 = 64;

/// Whether showing every generation at this speed would be flashing, and not merely change.
pub fn may_flash(speed: Speed) -> bool {
    speed.rate().is_none_or(|rate| rate > 2)
}

/// The period of an agar that covers the universe, or 1.
pub fn flash_period(universe: &Universe) -> u32 {
    let own = match &universe.background {
        Some(agar) if agar.step.is_none() => {
            Universe { topology: agar.lattice, cells: agar.unit.clone(), background: None, ..universe.clone() }
        }
        // A small torus repeats across the screen as an agar does.
        None if (1..=32 * 32).contains(&universe.topology.board().area()) && !universe.topology.has_dead_edges() => {
            universe.flattened()
        }
        _ => return 1,
    };
    period(&own).ok().flatten().unwrap_or(1)
}

fn period(agar: &Universe) -> Result<Option<u32>> {
    if agar.cells.leaves() > LARGEST_UNIT {
        return Ok(None);
    }
    let mut engine = Resources::default().start(EngineKind::Cpu, agar)?;
    let next = |_| engine.advance(1).and_then(|()| engine.snapshot(Rect::EVERYTHING)).map(|later| later.cells);
    let phases: Vec<Pattern> = (0..LONGEST_PERIOD).map(next).collect::<Result<_>>()?;
    let period = (1..).zip(&phases).find(|(_, cells)| **cells == agar.cells).map(|(period, _)| period);
    // A broad pattern that only slides along is motion, not flashing.
    let slides = Rect::new(-1, -1, 3, 3).points().any(|by| agar.topology.wrap(&agar.cells.moved(by)) == phases[0]);
    Ok(period.filter(|&period| period <= 4 || !slides))
}
