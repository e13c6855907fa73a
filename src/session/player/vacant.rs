//! What stands in for an engine that has been dropped to make room for the next.

use num_bigint::BigUint;

use crate::engine::{Engine, EngineKind, KeepGoing};
use crate::error::{Result, Shortage};
use crate::universe::{Blend, Pattern, Rect, Universe};

/// It refuses everything, so that nobody takes it for an empty universe.
pub struct Vacant {
    pub generation: BigUint,
}

fn not_loaded<T>() -> Result<T> {
    Err(Shortage::Reload.into())
}

impl Engine for Vacant {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, _: &BigUint, _: KeepGoing) -> Result<()> {
        not_loaded()
    }

    fn edit(&mut self, _: &Pattern, _: Blend) -> Result<()> {
        not_loaded()
    }

    fn snapshot(&mut self, _: Rect) -> Result<Universe> {
        not_loaded()
    }

    fn cell_updates(&self) -> Option<u128> {
        None
    }

    fn memory(&self) -> u64 {
        0
    }
}
