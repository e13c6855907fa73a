//! What stands in for an engine that has been dropped to make room for the next.

use num_bigint::BigUint;

use crate::engine::{Engine, EngineKind, KeepGoing};
use crate::error::{Result, Shortage};
use crate::rule::Rule;
use crate::session::shape::UniverseShape;
use crate::universe::{PlaneEdit, Rect, Topology, Universe};

/// It refuses everything, so that nobody takes it for an empty universe.
pub struct Vacant {
    /// Of the universe that is missing.
    pub shape: UniverseShape,
}

fn not_loaded<T>() -> Result<T> {
    Err(Shortage::Reload.into())
}

impl Engine for Vacant {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn rule(&self) -> &Rule {
        &self.shape.rule
    }

    fn topology(&self) -> Topology {
        self.shape.topology
    }

    fn generation(&self) -> &BigUint {
        &self.shape.generation
    }

    fn advance_to(&mut self, _: &BigUint, _: KeepGoing) -> Result<()> {
        not_loaded()
    }

    fn edit_plane(&mut self, _: &PlaneEdit) -> Result<()> {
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
