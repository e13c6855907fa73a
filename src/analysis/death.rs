//! When a pattern died.

use num_bigint::BigUint;

use crate::Result;
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Rect, Universe};

/// Whether a population of 0 means that there is nothing alive, for good.
pub fn can_die(universe: &Universe) -> bool {
    !universe.rule.table().get(0) && (universe.background.is_none() || universe.topology.is_finite())
}

/// The first generation with no live cell, for a universe that has none at `dead`. It costs a few runs up to then.
pub fn generation_of_death(
    start: &Universe,
    dead: &BigUint,
    kind: EngineKind,
    resources: &Resources,
) -> Result<BigUint> {
    let is_dead_at = |engine: &mut dyn Engine, generation: &BigUint| -> Result<bool> {
        engine.advance_to(generation, &mut || true)?;
        Ok(engine.census()?.population == BigUint::ZERO)
    };
    let mut engine = resources.start(kind, start)?;
    let (mut alive, mut dead, mut next) = (start.generation.clone(), dead.clone(), start.generation.clone());
    while next < dead && !is_dead_at(&mut *engine, &next)? {
        (alive, next) = (next.clone(), 2u32 * &next - &start.generation + 1u32);
    }
    dead = dead.min(next);
    let mut earlier = start.clone();
    while &alive + 1u32 < dead {
        let middle = (&alive + &dead) / 2u32;
        engine = resources.start(kind, &earlier)?;
        if is_dead_at(&mut *engine, &middle)? {
            dead = middle;
        } else {
            (alive, earlier) = (middle, engine.snapshot(Rect::EVERYTHING)?);
        }
    }
    Ok(dead)
}
