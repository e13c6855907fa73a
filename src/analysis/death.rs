//! When a pattern died.

use num_bigint::BigUint;

use crate::Result;
use crate::engine::{Engine, EngineKind, KeepGoing, Resources};
use crate::universe::{Rect, Universe};

/// Whether a population of 0 means that there is nothing but the vacuum, for good. That holds under B0 too, where
/// the population is the cells that differ from the vacuum.
pub fn can_die(universe: &Universe) -> bool {
    universe.background().is_none() || universe.topology.is_finite()
}

/// The first generation with no live cell, for a universe that has none at `dead`. It costs a few runs up to then,
/// and is `None` if `keep_going` stops them.
///
/// One run takes ever longer strides until it finds the universe dead, so that an early death is found cheaply.
/// The last stride is then bisected.
pub fn generation_of_death(
    start: Universe,
    dead: &BigUint,
    kind: EngineKind,
    resources: &Resources,
    keep_going: KeepGoing,
) -> Result<Option<BigUint>> {
    let mut alive = start.generation.clone();
    let mut dead = dead.clone();

    let mut engine = resources.start(kind, &start)?;
    let mut next = start.generation.clone();
    while next < dead {
        match look_at(&mut *engine, &next, keep_going)? {
            Finding::Dead => dead.clone_from(&next),
            Finding::Alive => {
                alive.clone_from(&next);
                next += &alive - &start.generation + 1u32;
            }
            Finding::Stopped => return Ok(None),
        }
    }
    drop(engine);

    let mut latest_alive = start;
    while &alive + 1u32 < dead {
        let middle = (&alive + &dead) / 2u32;
        let mut engine = resources.start(kind, &latest_alive)?;
        match look_at(&mut *engine, &middle, keep_going)? {
            Finding::Dead => dead = middle,
            Finding::Alive => {
                alive = middle;
                latest_alive = engine.snapshot(Rect::EVERYTHING)?;
            }
            Finding::Stopped => return Ok(None),
        }
    }
    Ok(Some(dead))
}

enum Finding {
    Alive,
    Dead,
    /// The engine was stopped before it got there.
    Stopped,
}

fn look_at(engine: &mut dyn Engine, generation: &BigUint, keep_going: KeepGoing) -> Result<Finding> {
    engine.advance_to(generation, keep_going)?;
    if engine.generation() != generation {
        return Ok(Finding::Stopped);
    }
    Ok(if engine.census()?.population == BigUint::ZERO { Finding::Dead } else { Finding::Alive })
}
