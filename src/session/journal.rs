//! A document as how it began and what was done to it. A soup of billions of cells takes a few lines this way,
//! and needs no reading back.

use num_bigint::BigUint;

use super::Label;
use super::history::Deed;
use crate::Result;
use crate::engine::{EngineKind, Resources};
use crate::format::PatternFile;
use crate::universe::{Rect, Universe};

pub struct Journal {
    pub start: Universe,
    pub label: Label,
    /// Edits, replacements and runs, each with the generation at its end.
    pub(super) deeds: Vec<(Deed, BigUint)>,
    /// What the deeds lead to, if it was to hand. It saves replaying a long run.
    pub(super) end: Option<Universe>,
}

/// Unsaved work with no past.
impl From<PatternFile> for Journal {
    fn from(file: PatternFile) -> Self {
        let label = Label { notes: file.notes, opens_unsaved: true, ..Label::default() };
        Self { start: file.universe, label, deeds: Vec::new(), end: None }
    }
}

impl Journal {
    /// The universe that it leads to, worked out in an engine of its own if need be.
    pub fn replay(self, resources: &Resources) -> Result<Universe> {
        if self.deeds.is_empty() {
            return Ok(self.start);
        }
        let mut engine = resources.start(EngineKind::Auto, &self.start)?;
        for (deed, generation) in self.deeds {
            match deed {
                Deed::Edit(changes) => changes.iter().try_for_each(|(cells, blend)| engine.edit(cells, *blend))?,
                Deed::Open(universe, _) | Deed::Replace(universe) => {
                    engine = resources.start(EngineKind::Auto, &universe)?
                }
                Deed::Run | Deed::Forgotten => engine.advance_to(&generation, &mut || true)?,
            }
        }
        engine.snapshot(Rect::EVERYTHING)
    }
}
