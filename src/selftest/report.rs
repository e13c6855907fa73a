//! The self-test's report, as text and as JSON.

use std::fmt;

use serde_json::{Map, Value, json};

use crate::error::Result;

pub enum Line {
    /// About the machine.
    Fact { name: &'static str, value: String },
    /// With what it covered, or else what was wrong.
    Check { name: String, outcome: Result<String>, seconds: f64 },
    /// `words` and `figures` say the same.
    Timing { name: String, words: String, figures: Map<String, Value> },
}

impl Line {
    pub fn to_json(&self) -> Value {
        match self {
            Self::Fact { name, value } => json!({"fact": name, "value": value}),
            Self::Check { name, outcome, seconds } => {
                let detail = outcome.clone().unwrap_or_else(|fault| fault.to_string());
                json!({"check": name, "ok": outcome.is_ok(), "detail": detail, "seconds": seconds})
            }
            Self::Timing { name, figures, .. } => {
                let mut object = Map::from_iter([("workload".into(), json!(name))]);
                object.extend(figures.clone());
                object.into()
            }
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fact { name, value } => write!(f, "{name:<10}{value}"),
            Self::Check { name, outcome: Ok(detail), .. } => write!(f, "{:<10}{name}: {detail}", "ok"),
            Self::Check { name, outcome: Err(fault), .. } => write!(f, "{:<10}{name}: {fault}", "FAILED"),
            Self::Timing { name, words, .. } => write!(f, "{:<10}{name}: {words}", "speed"),
        }
    }
}

pub struct Summary {
    pub adapter: String,
    pub backend: &'static str,
    pub driver: String,
    pub checks: usize,
    pub failures: usize,
    /// False if it was stopped early.
    pub is_whole: bool,
    pub seconds: f64,
}

impl Summary {
    pub fn has_passed(&self) -> bool {
        self.is_whole && self.failures == 0
    }

    pub fn to_json(&self) -> Value {
        json!({
            "passed": self.has_passed(),
            "adapter": self.adapter,
            "backend": self.backend,
            "driver": self.driver,
            "checks": self.checks,
            "failures": self.failures,
            "seconds": self.seconds,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { checks, failures, seconds, .. } = self;
        match (failures, self.is_whole) {
            (0, true) => write!(f, "Passed all {checks} checks, in {seconds:.0} s."),
            (0, false) => write!(f, "Stopped after {checks} checks."),
            _ => write!(f, "FAILED {failures} of {checks} checks. Please report this, with every line above."),
        }
    }
}
