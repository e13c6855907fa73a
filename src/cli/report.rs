//! What `run` says about one generation, as a line of text or of JSON.

use std::fmt;

use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use crate::engine::EngineKind;
use crate::format::state_letters;
use crate::rule::{Rule, State};
use crate::units::{exact, grouped};
use crate::universe::{Census, Topology};

/// A line of text counts at most this many states.
const MOST_STATES_SHOWN: usize = 8;

pub struct Report<'a> {
    pub generation: &'a BigUint,
    pub census: &'a Census,
    /// The corner and then the size, in two dimensions or three.
    pub bbox: Option<Vec<String>>,
    pub rule: &'a Rule,
    pub topology: Topology,
    pub engine: EngineKind,
    pub seconds: f64,
    pub died_at: Option<&'a BigUint>,
}

impl Report<'_> {
    fn rule_name(&self) -> String {
        format!("{}{}", self.rule, self.topology.suffix())
    }

    /// The states that have cells, with their counts.
    fn states(&self) -> impl Iterator<Item = (State, &BigUint)> {
        (0..=State::MAX).zip(&self.census.states).filter(|(_, count)| **count != BigUint::ZERO)
    }

    pub fn to_json(&self) -> Value {
        let bbox = self.bbox.as_ref().map(|bbox| bbox.iter().map(exact).collect::<Vec<_>>());
        let mut report = json!({
            "generation": exact(self.generation),
            "population": exact(&self.census.population),
            "bbox": bbox,
            "rule": self.rule_name(),
            "engine": self.engine.to_string(),
            "seconds": self.seconds,
        });
        if self.rule.has_many_states() {
            let counts = self.states().map(|(state, count)| (state.to_string(), exact(count)));
            report["states"] = counts.collect::<Map<_, _>>().into();
        }
        if self.rule.has_two_sides() {
            report["colours"] = self.census.states.iter().skip(1).map(exact).collect();
        }
        if let Some(died_at) = self.died_at {
            report["died_at"] = exact(died_at);
        }
        report
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "generation {}: population {}", grouped(self.generation), grouped(&self.census.population))?;
        let mut counts: Vec<String> =
            self.states().map(|(state, count)| format!("{} {}", grouped(count), state_letters(state))).collect();
        if counts.len() > MOST_STATES_SHOWN {
            counts.truncate(MOST_STATES_SHOWN);
            counts.push("...".into());
        }
        if !counts.is_empty() {
            write!(f, " ({})", counts.join(", "))?;
        }
        if let Some(bbox) = &self.bbox {
            let (corner, size) = bbox.split_at(bbox.len() / 2);
            write!(f, ", {} at {}", size.join(" x "), corner.join(","))?;
        }
        if let Some(died_at) = self.died_at {
            write!(f, ", died at generation {}", grouped(died_at))?;
        }
        write!(f, " ({}, {}, {:.3} s)", self.rule_name(), self.engine, self.seconds)
    }
}
