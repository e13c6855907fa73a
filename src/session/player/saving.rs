//! Handing a document over to be saved or autosaved, and taking one back after a crash.

use super::Player;
use crate::engine::EngineKind;
use crate::error::{Result, bad_input};
use crate::format::Notes;
use crate::session::command::{Snapshot, StartJournal};
use crate::session::edit::Source;
use crate::session::history::{Checkpoint, Moment, Operation, Step};
use crate::session::journal::Journal;
use crate::session::metadata::{DocumentFile, Metadata};
use crate::session::unsaved::{Document, SavePlan, Start};
use crate::universe::Universe;

/// Past this much engine memory, reading a universe back for an autosave would hold up its run.
const MOST_AUTOSAVED_BYTES: u64 = 128 << 20;

impl Player {
    pub(super) fn document(&self) -> Document<'_> {
        Document::new(&self.history, &self.head)
    }

    pub fn plan_save(&self) -> SavePlan {
        self.document().plan_save(&self.now)
    }

    pub fn set_notes(&mut self, notes: Notes) {
        if let Some(metadata) = self.history.metadata_mut(self.version().document) {
            metadata.set_notes(notes);
        }
    }

    pub fn record_save(&mut self, document: u64, file: DocumentFile) {
        if let Some(metadata) = self.history.metadata_mut(document) {
            metadata.record_save(file);
        }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let metadata = self.history.metadata(&self.now).clone();
        Ok(Snapshot { universe: self.universe()?, metadata, version: self.version() })
    }

    pub fn journal_to(&mut self, start: &Start) -> Result<StartJournal> {
        let after_its_edits = self.history.last_edit_in(&self.head, &start.generation);
        let moment = after_its_edits.unwrap_or_else(|| self.history.at_generation(&self.head, &start.generation));
        let version = self.history.version(&moment);
        if version.document != start.document || moment.generation != start.generation {
            return Err(bad_input!("nothing was saved: generation {} is no longer on the timeline", start.generation));
        }
        let metadata = self.history.metadata(&self.head).clone();
        let is_on_screen = self.now.generation == moment.generation && self.version() == version;
        let journal = if is_on_screen {
            Journal { start: self.universe()?, metadata, steps: Vec::new(), end: None }
        } else {
            let base = self.history.base(&moment);
            let steps = self.history.steps_between(&base.moment, &moment);
            Journal { start: base.universe.clone(), metadata, steps, end: None }
        };
        Ok(StartJournal { journal, version })
    }

    /// The whole document, from its opening to its last edit.
    pub fn journal(&mut self) -> Journal {
        let last_edit = self.history.last_edit(&self.head);
        let end = self.end_of_journal(&last_edit);
        let opened = self.history.opened(&self.head);
        let steps = self.history.steps_between(&opened.moment, if end.is_some() { &self.now } else { &last_edit });

        let mut metadata = self.history.metadata(&self.head).clone();
        // When a timeline outgrows its budget, it begins again from a universe with the earlier edits in it.
        metadata.opens_unsaved |= self.history.version(&opened.moment).has_edits();
        Journal { start: opened.universe.clone(), metadata, steps, end }
    }

    /// The present universe, if it is cheap to read and would spare a recovery from replaying a run.
    fn end_of_journal(&mut self, last_edit: &Moment) -> Option<Universe> {
        let engine = &self.runner.engine;
        let is_small = engine.memory() <= MOST_AUTOSAVED_BYTES || engine.kind() == EngineKind::Hashlife;
        let follows_a_run = last_edit.generation != self.history.first_generation(&self.head);
        let holds_every_edit = self.now >= *last_edit && !self.is_replaying();
        if !(is_small && follows_a_run && holds_every_edit) {
            return None;
        }
        // If the engine cannot be read, the steps still lead there.
        self.runner.engine.finish().ok()?;
        self.universe().ok()
    }

    pub fn resume(&mut self, journal: Journal) -> Result<()> {
        self.open(journal.start, Metadata { is_unsaved: true, ..journal.metadata })?;
        let is_edit = |operation: &Operation| matches!(operation, Operation::Edit(_));
        for Step { operation, generation } in journal.steps {
            // Painting is many small edits, so those with no run between them are undone as one.
            let is_joined = is_edit(&operation) && is_edit(&self.history.current(&self.head).operation);
            self.head = self.history.record(&self.head, operation, generation, is_joined);
        }
        if let Some(end) = journal.end
            && end.generation == self.head.generation
        {
            self.history.await_checkpoint(self.head.clone());
            self.history.add_checkpoint(Checkpoint::new(self.head.clone(), end));
        }
        self.replay_to_head();
        Ok(())
    }
}
