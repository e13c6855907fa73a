//! The steps of versions 1 and 2, whose edits blend two-state patterns. They are read, and never written.

use serde::Deserialize;

use super::parts::{StoredPattern, StoredUniverse, read_generation};
use crate::error::Result;
use crate::rule::Rule;
use crate::session::history::{Operation, Step};
use crate::universe::Change;

#[derive(Deserialize)]
pub enum Blend {
    Or,
    Xor,
    AndNot,
    /// Under Immigration, it gives the second colour to live cells. Under any other rule it does nothing.
    Tint,
}

pub type Blends = Vec<(Blend, StoredPattern)>;

#[derive(Deserialize)]
pub enum OldOperation {
    Run,
    Edit(Blends),
    Replace(StoredUniverse),
}

/// In version 1, an edit with no blends is a run.
impl From<Blends> for OldOperation {
    fn from(blends: Blends) -> Self {
        if blends.is_empty() { Self::Run } else { Self::Edit(blends) }
    }
}

/// Each operation comes with the generation at its end. `rule` is the one that the journal starts with.
pub fn read_steps(operations: Vec<(impl Into<OldOperation>, String)>, mut rule: Rule) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (operation, generation) in operations {
        let operation = match operation.into() {
            OldOperation::Run => Operation::Run,
            OldOperation::Edit(blends) => Operation::Edit(read_changes(blends, &rule)?),
            OldOperation::Replace(stored) => {
                let universe = stored.read()?.universe;
                rule = universe.rule.clone();
                Operation::Replace(universe)
            }
        };
        steps.push(Step { operation, generation: read_generation(&generation)? });
    }
    Ok(steps)
}

fn read_changes(blends: Blends, rule: &Rule) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (blend, pattern) in blends {
        let mask = pattern.read()?;
        changes.push(match blend {
            Blend::Or => Change::fill(mask, 1),
            Blend::Xor => Change::toggle(mask),
            Blend::AndNot => Change::clear(mask),
            Blend::Tint if *rule == Rule::immigration() => Change::Replace { mask, from: 1, to: 2 },
            Blend::Tint => continue,
        });
    }
    Ok(changes)
}
