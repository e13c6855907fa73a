//! When a pattern died.

use num_bigint::BigUint;

use crate::Result;
use crate::engine::{Engine, EngineKind, KeepGoing, Resources};
use crate::universe::{Rect, Universe};

/// Whether a population of 0 means that there is nothing but the vacuum, for good. That holds under B0 too, where
/// the population is the cells that differ from the vacuum.
pub fn can_die(universe: &Universe) -> bool {
    universe.background.is_none() || universe.topology.is_finite()
}

/// The first generation with no live cell, for a universe that has none at `dead`. It costs a few runs up to then,
/// and is `None` if `keep_going` stops them.
pub fn generation_of_death(
    start: Universe,
    dead: &BigUint,
    kind: EngineKind,
    resources: &Resources,
    keep_going: KeepGoing,
) -> Result<Option<BigUint>> {
    let mut is_dead_at = |engine: &mut dyn Engine, generation: &BigUint| -> Result<Option<bool>> {
        engine.advance_to(generation, keep_going)?;
        Ok((engine.generation() == generation).then_some(engine.census()?.population == BigUint::ZERO))
    };
    let (mut alive, mut dead, mut next) = (start.generation.clone(), dead.clone(), start.generation.clone());
    let mut engine = resources.start(kind, &start)?;
    while next < dead {
        match is_dead_at(&mut *engine, &next)? {
            Some(true) => dead.clone_from(&next),
            Some(false) => (alive, next) = (next.clone(), 2u32 * &next - &start.generation + 1u32),
            None => return Ok(None),
        }
    }
    drop(engine);
    let mut earlier = start;
    while &alive + 1u32 < dead {
        let (middle, mut engine) = ((&alive + &dead) / 2u32, resources.start(kind, &earlier)?);
        match is_dead_at(&mut *engine, &middle)? {
            Some(true) => dead = middle,
            Some(false) => (alive, earlier) = (middle, engine.snapshot(Rect::EVERYTHING)?),
            None => return Ok(None),
        }
    }
    Ok(Some(dead))
}
