//! All of a universe but its cells, which may be far too many to pass about.

use num_bigint::BigUint;

use crate::rule::Rule;
use crate::universe::{Background, Topology, Universe};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct UniverseShape {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: BigUint,
    /// The agar or wick as it was loaded. Its unit may have moved on since.
    pub background: Option<Background>,
}

impl UniverseShape {
    pub fn of(universe: &Universe) -> Self {
        Self {
            rule: universe.rule.clone(),
            topology: universe.topology,
            generation: universe.generation.clone(),
            background: universe.background().cloned(),
        }
    }

    /// The universe of this shape in which nothing differs from the background.
    pub fn undisturbed(&self) -> Universe {
        let Self { rule, topology, generation, background } = self.clone();
        Universe { rule, topology, generation, fill: background.into(), cells: Default::default() }
    }

    /// See [`Universe::rule_name`].
    pub fn rule_name(&self) -> String {
        self.undisturbed().rule_name()
    }
}
