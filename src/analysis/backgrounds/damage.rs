//! What a disturbance does to an endless agar, under any rule.
//!
//! The disturbed agar is run to generations 2, 4, 8 and so on. At each, the damage is the cells that differ from the
//! agar. If there are none, it has healed. If it is small, it is watched for a while to see whether it comes back.
//! Otherwise only its size is known, and the last doubling gives the speed at which each side of it moves.

use crate::analysis::answer::identity::{Damage, Fate};
use crate::analysis::budget::{Attempt, Budget, if_finished};
use crate::analysis::stepping::shifts::{Movable, Recurrences};
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Point, Rect, Universe};

/// Damage that neither heals nor recurs is followed until it is this old, or half this much wider.
const HORIZON: u64 = 4096;
/// Damage of up to this many cells is watched at each look, for up to this many generations.
const SMALL: u128 = 4096;
const LONGEST_WATCH: u64 = 128;

/// Follows a `disturbed` agar on the plane. If the budget runs out, the answer is what was known by then.
pub fn follow(disturbed: &Universe, resources: &Resources, budget: &Budget) -> Attempt<Damage> {
    let first_size = disturbed.cells.bounds().unwrap_or_default().size();
    let mut earlier = disturbed.clone();
    let mut engine = resources.start(EngineKind::Auto, disturbed)?;
    let mut known = Damage { fate: Fate::Unknown, generation: 0, speeds: [0.0; 4] };
    loop {
        let then = known.generation;
        let generation = (2 * then).max(2);
        let target = &disturbed.generation + generation;
        let arrival = budget.reach(generation).and_then(|()| budget.advance(&mut *engine, &target));
        if then == 0 {
            // Nothing is known yet that would be worth reporting.
            arrival?;
        } else if if_finished(arrival)?.is_none() {
            return Ok(known);
        }

        let now = engine.snapshot(Rect::EVERYTHING)?;
        let elapsed = generation - then;
        let (Some(old), Some(new)) = (earlier.cells.bounds(), now.cells.bounds()) else {
            return Ok(Damage::healed_at(then + time_to_heal(&earlier, elapsed, resources, budget)?));
        };
        let gains = [old.min.x - new.min.x, new.max.x - old.max.x, old.min.y - new.min.y, new.max.y - old.max.y];
        known = Damage { fate: Fate::Unknown, generation, speeds: gains.map(|gain| gain as f64 / elapsed as f64) };

        if now.cells.population() <= SMALL {
            let watched = speeds_if_recurring(&now, generation.min(LONGEST_WATCH), resources, budget);
            let Some(recurring) = if_finished(watched)? else { return Ok(known) };
            if let Some(speeds) = recurring {
                return Ok(Damage { fate: Fate::Stays, generation, speeds });
            }
        }
        let widening = (new.size() - first_size).reach() as u64;
        if generation >= HORIZON || 2 * widening >= HORIZON {
            let fate = if new.size().reach() > old.size().reach() { Fate::Spreads } else { Fate::Lingers };
            return Ok(Damage { fate, ..known });
        }
        earlier = now;
    }
}

/// How many generations the damage takes to vanish, given that it is gone after `most`.
fn time_to_heal(damaged: &Universe, most: u64, resources: &Resources, budget: &Budget) -> Attempt<u64> {
    let mut engine = resources.start(EngineKind::Cpu, damaged)?;
    for generations in 1..=most {
        if next_generation(&mut *engine, budget)?.cells.is_empty() {
            return Ok(generations);
        }
    }
    Ok(most)
}

/// The damage's speed towards each side, if it and the agar come back together `within` so many generations.
fn speeds_if_recurring(
    now: &Universe,
    within: u64,
    resources: &Resources,
    budget: &Budget,
) -> Attempt<Option<[f64; 4]>> {
    let recurrences = Recurrences::new(&now.rule, now.topology);
    let mut engine = resources.start(EngineKind::Cpu, now)?;
    for period in 1..=within {
        let later = next_generation(&mut *engine, budget)?;
        if let Some(displacement) = recurrences.displacement(&now.cells, &later.cells, period)
            && has_moved_agar(now, &later, displacement)
        {
            let Point { x, y } = displacement;
            return Ok(Some([-x, x, -y, y].map(|cells| cells as f64 / period as f64)));
        }
    }
    Ok(None)
}

/// Whether the later agar is the earlier one, moved by `offset`.
fn has_moved_agar(earlier: &Universe, later: &Universe, offset: Point) -> bool {
    let (Some(old), Some(new)) = (earlier.background(), later.background()) else { return true };
    old.unit.shifted(&old.lattice, offset) == new.unit
}

fn next_generation(engine: &mut dyn Engine, budget: &Budget) -> Attempt<Universe> {
    budget.check()?;
    engine.advance(1)?;
    Ok(engine.snapshot(Rect::EVERYTHING)?)
}
