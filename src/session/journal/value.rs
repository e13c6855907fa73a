//! A journal, and replaying it.

use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::format::PatternFile;
use crate::session::history::{Operation, Step};
use crate::session::metadata::Metadata;
use crate::universe::{Rect, Universe};

pub struct Journal {
    pub start: Universe,
    pub metadata: Metadata,
    /// Edits, replacements and runs.
    pub(in crate::session) steps: Vec<Step>,
    /// What the steps lead to, if it was to hand. It saves replaying a long run.
    pub(in crate::session) end: Option<Universe>,
}

/// Unsaved work with no past.
impl From<PatternFile> for Journal {
    fn from(file: PatternFile) -> Self {
        let metadata = Metadata { notes: file.notes, opens_unsaved: true, ..Metadata::default() };
        Self { start: file.universe, metadata, steps: Vec::new(), end: None }
    }
}

impl Journal {
    /// The universe that it leads to, worked out in an engine of its own if need be.
    pub fn replay(self, resources: &Resources) -> Result<Universe> {
        if self.steps.is_empty() {
            return Ok(self.start);
        }
        let mut engine = resources.start(EngineKind::Auto, &self.start)?;
        for Step { operation, generation } in self.steps {
            match operation {
                Operation::Edit(changes) => {
                    for change in &changes {
                        engine.edit(change)?;
                    }
                }
                Operation::Open(universe, _) | Operation::Replace(universe) => {
                    engine = resources.start(EngineKind::Auto, &universe)?
                }
                Operation::Run | Operation::Forgotten => engine.advance_to(&generation, &mut || true)?,
            }
        }
        engine.snapshot(Rect::EVERYTHING)
    }
}
