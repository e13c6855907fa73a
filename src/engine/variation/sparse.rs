//! Immigration on any grid, as two patterns.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::patch::Patch;
use crate::engine::allowance::Allowance;
use crate::engine::{Engine, EngineKind, KeepGoing, Ticker};
use crate::error::Result;
use crate::rule::Rule;
use crate::universe::pattern::node::LEAF_BYTES;
use crate::universe::{Blend, Pattern, Rect, Universe};

/// A generation holds the cells about this many times over while it is worked out. So does writing them.
const COPIES: u64 = 4;

pub struct Sparse {
    universe: Universe,
    life: Ticker,
    /// Picks out the cells with two or three neighbours: of a newborn's three parents, a majority.
    majority: Ticker,
    allowance: Allowance,
    cell_updates: u128,
}

impl Sparse {
    pub fn new(universe: &Universe, allowance: Allowance) -> Self {
        let universe = Universe { second: universe.tinted(), ..universe.flattened() };
        let majority = Ticker::new(&"B23/S".parse().expect("the rule is valid"));
        Self { universe, life: Ticker::new(&Rule::life()), majority, allowance, cell_updates: 0 }
    }

    /// The bytes that are free for a patch, if there is room for another generation.
    fn spare_bytes(&self) -> Result<u64> {
        let spare = |held: u64| {
            let needed = held.saturating_mul(COPIES);
            self.allowance.check(EngineKind::Cpu, needed).map(|room| room - needed)
        };
        // The patterns are only walked when they might not fit.
        let Universe { cells, second, .. } = &self.universe;
        spare(cells.most_bytes().saturating_add(second.most_bytes())).or_else(|_| spare(self.universe.bytes()))
    }

    /// Returns the cell updates that it took.
    fn tick(&mut self) -> u128 {
        let Universe { topology, cells, second, .. } = &self.universe;
        let live = self.life.tick(topology, cells, false);
        let inherits = self.majority.tick(topology, second, false).blend(cells, Blend::AndNot);
        let cell_updates = 64 * 64 * cells.leaves();
        (self.universe.second, self.universe.cells) = (live.common(&second.blend(&inherits, Blend::Or)), live);
        self.universe.generation += 1u32;
        cell_updates
    }
}

impl Engine for Sparse {
    fn kind(&self) -> EngineKind {
        EngineKind::Cpu
    }

    fn generation(&self) -> &BigUint {
        &self.universe.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        while self.universe.generation < *generation {
            let spare = self.spare_bytes()?;
            let wanted = (generation - &self.universe.generation).to_u64().unwrap_or(u64::MAX);
            let (cell_updates, going) = match Patch::new(&self.universe, wanted, spare) {
                Some(patch) => patch.advance(&mut self.universe, keep_going),
                None => (self.tick(), keep_going()),
            };
            self.cell_updates += cell_updates;
            if self.universe.cells.is_empty() {
                self.universe.generation.clone_from(generation);
            } else if !going {
                break;
            }
        }
        Ok(())
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        self.universe.cells = self.universe.cells.blend(cells, blend);
        self.universe.second = self.universe.cells.common(&self.universe.second.blend(cells, blend.of_second_colour()));
        Ok(())
    }

    fn snapshot(&mut self, _within: Rect) -> Result<Universe> {
        Ok(self.universe.clone())
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.cell_updates)
    }

    fn memory(&self) -> u64 {
        ((self.universe.cells.leaves() + self.universe.second.leaves()) as u64).saturating_mul(LEAF_BYTES)
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.allowance.limit = bytes;
    }

    fn set_memory_beside(&mut self, bytes: u64) {
        self.allowance.beside = bytes;
    }
}
