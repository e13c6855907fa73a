//! Handing a document over to be saved or autosaved, and taking one back after a crash.

use super::Player;
use crate::engine::EngineKind;
use crate::error::{Result, bad_input};
use crate::session::Version;
use crate::session::history::{Checkpoint, Operation};
use crate::session::unsaved::Document;
use crate::session::{DocumentFile, Journal, Metadata, SavePlan, Start};

/// Past this much engine memory, reading a universe back for an autosave would hold up its run.
const MOST_AUTOSAVED_BYTES: u64 = 128 << 20;

impl Player {
    pub(super) fn document<'a>(&'a self, metadata: &'a Metadata) -> Document<'a> {
        Document { history: &self.history, head: &self.head, metadata }
    }

    pub fn plan_save(&mut self) -> SavePlan {
        let metadata = self.history.metadata(&self.head).clone();
        self.document(&metadata).plan_save(&self.now)
    }

    pub fn record_save(&mut self, document: u64, file: DocumentFile) {
        if let Some(metadata) = self.history.metadata_of(document) {
            metadata.record_save(file);
        }
    }

    /// The shortest journal that leads to `start`, and the version there.
    pub fn journal_to(&mut self, start: &Start) -> Result<(Journal, Version)> {
        let moment = self.history.last_edit_in(&self.head, &start.generation);
        let moment = moment.unwrap_or_else(|| self.history.at_generation(&self.head, &start.generation));
        let version = self.history.version(&moment);
        if version.document != start.document || moment.generation != start.generation {
            return Err(bad_input!("nothing was saved: generation {} is no longer on the timeline", start.generation));
        }
        let is_on_screen = self.now.generation == moment.generation && self.version() == version;
        let (universe, operations) = if is_on_screen {
            (self.universe()?, Vec::new())
        } else {
            let (base, universe) = self.history.base(&moment);
            (universe.clone(), self.history.operations_between(&base, &moment))
        };
        let metadata = self.history.metadata(&self.head).clone();
        Ok((Journal { start: universe, metadata, operations, end: None }, version))
    }

    /// The whole document, from its opening to its last edit.
    pub fn journal(&mut self) -> Journal {
        let mut metadata = self.history.metadata(&self.head).clone();
        let (opened, start) = self.history.opened(&self.head);
        let start = start.clone();
        // When a timeline outgrows its budget, it begins again from a universe with the earlier edits in it.
        let Version { document, revision: first_revision } = self.history.version(&opened);
        metadata.opens_unsaved |= first_revision != document;

        let last_edit = self.history.last_edit(&self.head);
        let follows_a_run = last_edit.generation != opened.generation;
        let is_small = self.engine.memory() <= MOST_AUTOSAVED_BYTES || self.engine.kind() == EngineKind::Hashlife;
        let is_worth_reading = follows_a_run && is_small && self.now >= last_edit && !self.is_replaying();
        // If the engine cannot be read, the operations still lead there.
        let end = if is_worth_reading { self.engine.finish().and_then(|()| self.universe()).ok() } else { None };
        let operations = self.history.operations_between(&opened, if end.is_some() { &self.now } else { &last_edit });
        Journal { start, metadata, operations, end }
    }

    pub fn resume(&mut self, journal: Journal) -> Result<()> {
        self.open(journal.start, Metadata { is_unsaved: true, ..journal.metadata })?;
        for (operation, generation) in journal.operations {
            // Painting is many small edits, so those with no run between them are undone as one.
            let is_edit = |operation: &Operation| matches!(operation, Operation::Edit(_));
            let joined = is_edit(&operation) && is_edit(&self.history.current(&self.head).operation);
            self.head = self.history.record(&self.head, operation, generation, joined);
        }
        if let Some(end) = journal.end.filter(|end| end.generation == self.head.generation) {
            self.history.await_checkpoint(self.head.clone());
            self.history.add_checkpoint(Checkpoint::new(self.head.clone(), end));
        }
        self.move_head(None);
        Ok(())
    }
}
