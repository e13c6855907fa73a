//! Immigration on any grid, as two patterns.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::patch::Patch;
use crate::engine::{Engine, EngineKind, KeepGoing, Ticker};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::universe::pattern::node::LEAF_BYTES;
use crate::universe::{Blend, Pattern, Rect, Universe};

pub struct Sparse {
    universe: Universe,
    life: Ticker,
    /// Picks out the cells with two or three neighbours: of a newborn's three parents, a majority.
    majority: Ticker,
    memory_limit: u64,
    cell_updates: u128,
}

impl Sparse {
    pub fn new(universe: &Universe, memory_limit: u64) -> Self {
        let universe = Universe { second: universe.tinted(), ..universe.flattened() };
        let majority = Ticker::new(&"B23/S".parse().expect("the rule is valid"));
        Self { universe, life: Ticker::new(&Rule::life()), majority, memory_limit, cell_updates: 0 }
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
            if 2 * self.memory() > self.memory_limit {
                return Err(Error::Memory(format!(
                    "the cells need more than the memory limit of {}",
                    indicatif::HumanBytes(self.memory_limit)
                )));
            }
            let wanted = (generation - &self.universe.generation).to_u64().unwrap_or(u64::MAX);
            let (cell_updates, going) = match Patch::new(&self.universe, wanted, self.memory_limit - 2 * self.memory())
            {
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
        self.memory_limit = bytes.unwrap_or_else(crate::engine::default_host_memory);
    }
}
