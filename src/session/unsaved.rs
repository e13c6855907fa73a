//! Which of a document's edits no file holds, and so what Save should do.
//!
//! A *start* is a generation that a design is kept at: the document's first, and that of each of its files. Edits made
//! there are only saved by a file of that generation, since a later one may hold nothing but their ash. An edit made
//! in the course of a run is saved by any file that was written after it.

use num_bigint::BigUint;

use super::history::{History, Moment};
use super::metadata::{DocumentFile, Metadata};

/// One generation of a document, with the edits made in it.
#[derive(Debug, Clone)]
pub struct Start {
    pub document: u64,
    pub generation: BigUint,
    /// Where it was last read from or saved to.
    pub file: Option<DocumentFile>,
    pub is_unsaved: bool,
}

#[derive(Debug, Clone)]
pub enum SavePlan {
    /// The generation on screen is its file's.
    Update(Start),
    /// There is no file yet, and no edit that the generation on screen would leave out.
    Name,
    /// The user must choose between the start and the generation on screen.
    Choose {
        start: Start,
        shown: BigUint,
        /// The generation of an unsaved edit that comes after the one on screen.
        later_edit: Option<BigUint>,
    },
}

/// The document that ends at `head`.
pub(super) struct Document<'a> {
    history: &'a History,
    head: &'a Moment,
    metadata: &'a Metadata,
}

impl<'a> Document<'a> {
    pub fn new(history: &'a History, head: &'a Moment) -> Self {
        Self { history, head, metadata: history.metadata(head) }
    }

    fn number(&self) -> u64 {
        self.history.version(self.head).document
    }

    fn has_unsaved_edits_at(&self, generation: &BigUint) -> bool {
        let Some(moment) = self.history.last_edit_in(self.head, generation) else { return false };
        let version = self.history.version(&moment);
        let files = self.metadata.files.iter().filter(|file| file.generation == *generation);
        let written: Vec<u64> = files.filter_map(|file| file.revision).collect();
        let is_as_opened = !version.has_edits() && !self.metadata.opens_unsaved && written.is_empty();
        !is_as_opened && !written.contains(&version.revision)
    }

    /// The earliest start that has unsaved edits.
    fn unsaved_start(&self) -> Option<BigUint> {
        let first = self.history.first_generation(self.head);
        let starts = self.metadata.files.iter().map(|file| &file.generation).chain([&first]);
        starts.filter(|generation| self.has_unsaved_edits_at(generation)).min().cloned()
    }

    fn is_last_edit_unsaved(&self) -> bool {
        let version = self.history.version(self.head);
        let is_in_a_file = self.metadata.files.iter().any(|file| file.revision == Some(version.revision));
        version.has_edits() && !is_in_a_file
    }

    pub fn is_unsaved(&self) -> bool {
        self.metadata.is_unsaved || self.is_last_edit_unsaved() || self.unsaved_start().is_some()
    }

    fn start_at(&self, generation: BigUint) -> Start {
        Start {
            document: self.number(),
            file: self.metadata.file_at(&generation).cloned(),
            is_unsaved: self.metadata.is_unsaved || self.has_unsaved_edits_at(&generation),
            generation,
        }
    }

    /// The start to offer: one with unsaved edits, or else the file's if the timeline passes through it.
    fn start_to_offer(&self) -> BigUint {
        let first = self.history.first_generation(self.head);
        let of_file = self.metadata.files.last().map(|file| file.generation.clone());
        let of_file = of_file.filter(|generation| (&first..=&self.head.generation).contains(&generation));
        self.unsaved_start().or(of_file).unwrap_or(first)
    }

    /// What Save should do while the moment `shown` is on screen.
    pub fn plan_save(&self, shown: &Moment) -> SavePlan {
        let here = self.start_at(shown.generation.clone());
        let last_edit = self.history.last_edit(self.head).generation;
        let later_edit = (last_edit > here.generation && self.is_last_edit_unsaved()).then_some(last_edit);
        let has_another_unsaved_start = self.unsaved_start().is_some_and(|generation| generation != here.generation);
        let leaves_edits_out = later_edit.is_some() || has_another_unsaved_start;
        match self.metadata.files.last() {
            None if !leaves_edits_out => SavePlan::Name,
            // Once this generation is saved, saving again leads on to the edits that it leaves out.
            Some(file) if file.generation == here.generation && (here.is_unsaved || !leaves_edits_out) => {
                SavePlan::Update(here)
            }
            _ => SavePlan::Choose { start: self.start_at(self.start_to_offer()), shown: here.generation, later_edit },
        }
    }
}
