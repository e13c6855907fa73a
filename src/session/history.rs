//! The timeline: everything that was done, in order, and checkpoints to redo it from.
//!
//! Any moment is a checkpoint and a replay away, so undoing an edit of a billion cells, or a run of a billion
//! generations, stores nothing but the operation. Opening a document is an operation too, so one list holds
//! several documents, one after another.

use num_bigint::BigUint;

use super::metadata::Metadata;
use crate::universe::{Change, Universe};

/// Bytes for checkpoints, and as many again for the operations of earlier documents.
const BUDGET: u64 = 256 << 20;
/// Bytes for the operations of the current document.
const DOCUMENT_BUDGET: u64 = 1 << 30;
const MOST_CHECKPOINTS: usize = 1024;

#[derive(Clone)]
pub enum Operation {
    Open(Universe, Metadata),
    Replace(Universe),
    Edit(Vec<Change>),
    /// Up to its entry's generation.
    Run,
    /// Dropped to keep within the budget.
    Forgotten,
}

impl Operation {
    fn bytes(&self) -> u64 {
        match self {
            Self::Open(universe, _) | Self::Replace(universe) => universe.bytes(),
            Self::Edit(changes) => changes.iter().map(Change::bytes).sum(),
            Self::Run | Self::Forgotten => 0,
        }
    }
}

/// An operation, and the generation when it was over.
pub struct Step {
    pub operation: Operation,
    pub generation: BigUint,
}

#[derive(Clone)]
pub struct Entry {
    pub operation: Operation,
    /// When it was over.
    pub generation: BigUint,
    /// Whether it is undone along with the entry before.
    is_joined: bool,
    /// Its document, and the last edit up to and including it.
    version: Version,
    bytes: u64,
}

impl Entry {
    fn is_opening(&self) -> bool {
        matches!(self.operation, Operation::Open(..))
    }

    fn is_run(&self) -> bool {
        matches!(self.operation, Operation::Run)
    }
}

/// Which document, and which edit of it. Both are numbered from one count, so with no edit they are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    pub document: u64,
    pub revision: u64,
}

impl Version {
    pub(super) fn has_edits(self) -> bool {
        self.revision != self.document
    }
}

/// The state after `done` entries. If the last is a run, it may have got only to `generation`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub done: usize,
    pub generation: BigUint,
}

/// A universe that is kept whole, so that a replay can start from it.
pub struct Base<'a> {
    pub moment: Moment,
    pub universe: &'a Universe,
}

pub struct Checkpoint {
    moment: Moment,
    universe: Universe,
    bytes: u64,
}

impl Checkpoint {
    pub fn new(moment: Moment, universe: Universe) -> Self {
        Self { moment, bytes: universe.bytes(), universe }
    }
}

#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    /// In order of time.
    checkpoints: Vec<Checkpoint>,
    /// The moment of a checkpoint that is on its way from a GPU, for as long as it is on the timeline.
    awaited: Option<Moment>,
    last_revision: u64,
    /// Of the entries.
    bytes: u64,
}

impl History {
    /// The entry that `moment` is in or has just finished.
    pub fn current(&self, moment: &Moment) -> &Entry {
        &self.entries[moment.done - 1]
    }

    pub fn upcoming(&self, moment: &Moment) -> &Entry {
        &self.entries[moment.done]
    }

    pub fn version(&self, moment: &Moment) -> Version {
        self.current(moment).version
    }

    /// The moment when this many entries are over.
    fn after(&self, done: usize) -> Moment {
        Moment { done, generation: self.entries[done - 1].generation.clone() }
    }

    fn end(&self) -> Moment {
        self.after(self.entries.len())
    }

    /// The index of the entry that opened the document that `moment` is in.
    fn opening(&self, moment: &Moment) -> usize {
        self.entries[..moment.done].iter().rposition(Entry::is_opening).unwrap_or(0)
    }

    /// Drops all that comes after `moment`.
    pub fn truncate(&mut self, moment: &Moment) {
        // The document's metadata may be kept with a later opening, which is about to go.
        let drops_entries = (1..self.entries.len()).contains(&moment.done);
        let latest_metadata = drops_entries.then(|| self.metadata(moment).clone());

        self.bytes -= self.entries.drain(moment.done..).map(|entry| entry.bytes).sum::<u64>();
        self.checkpoints.retain(|checkpoint| checkpoint.moment <= *moment);
        self.awaited.take_if(|awaited| *awaited > *moment);
        if let Some(last) = self.entries.last_mut() {
            last.generation.clone_from(&moment.generation);
        }
        if let Some(latest) = latest_metadata
            && let Some(metadata) = self.metadata_mut(self.version(moment).document)
        {
            *metadata = latest;
        }
    }

    /// Adds an operation in place of whatever came after `moment`, and returns the moment after it.
    pub fn record(&mut self, moment: &Moment, operation: Operation, generation: BigUint, is_joined: bool) -> Moment {
        self.truncate(moment);
        let continues_a_run = is_joined && matches!(operation, Operation::Run);
        match self.entries.last_mut() {
            Some(last) if continues_a_run && last.is_run() => last.generation = generation,
            _ => {
                let version = self.next_version(&operation);
                self.push(Entry { bytes: operation.bytes(), operation, generation, is_joined, version });
            }
        }
        self.end()
    }

    fn next_version(&mut self, operation: &Operation) -> Version {
        self.last_revision += 1;
        let revision = self.last_revision;
        match (operation, self.entries.last()) {
            // Running is not editing: it can be done again.
            (Operation::Run, Some(last)) => last.version,
            (Operation::Edit(_) | Operation::Replace(_), Some(last)) => Version { revision, ..last.version },
            _ => Version { document: revision, revision },
        }
    }

    fn push(&mut self, entry: Entry) {
        self.bytes += entry.bytes;
        self.entries.push(entry);
        self.forget_old_documents();
    }

    /// Does again what was done to the document before it first ran, as one operation. Returns the moment after that,
    /// unless it has not run.
    pub fn begin_again(&mut self, moment: &Moment) -> Option<Moment> {
        let opening = self.opening(moment);
        let before_first_run = self.entries[opening..moment.done].iter().position(Entry::is_run)?;
        self.truncate(moment);
        let beginning = self.entries[opening..][..before_first_run].to_vec();
        for (number, entry) in beginning.into_iter().enumerate() {
            self.push(Entry { is_joined: number > 0, ..entry });
        }
        Some(self.end())
    }

    pub fn is_full(&self) -> bool {
        let opening = &self.entries[self.opening(&self.end())];
        self.bytes - opening.bytes > DOCUMENT_BUDGET
    }

    /// Forgets everything, and goes on with the same document from `universe`, which is its state at `moment`.
    pub fn restart(&mut self, moment: &Moment, universe: Universe) -> Moment {
        let opening = Entry {
            bytes: universe.bytes(),
            operation: Operation::Open(universe, self.metadata(moment).clone()),
            generation: moment.generation.clone(),
            is_joined: false,
            version: self.version(moment),
        };
        *self = Self { last_revision: self.last_revision, ..Self::default() };
        self.push(opening);
        self.end()
    }

    /// Forgets whole documents, the oldest first, until the rest are within the budget. The current one stays.
    fn forget_old_documents(&mut self) {
        for index in 0..self.opening(&self.end()) {
            let entry = &mut self.entries[index];
            if self.bytes <= BUDGET && entry.is_opening() {
                break;
            }
            self.bytes -= std::mem::take(&mut entry.bytes);
            entry.operation = Operation::Forgotten;
            self.checkpoints.retain(|checkpoint| checkpoint.moment.done > index + 1);
            self.awaited.take_if(|awaited| awaited.done <= index + 1);
        }
    }

    /// Whether a universe of about this size is worth making into a checkpoint.
    pub fn has_room_for(bytes: u64) -> bool {
        bytes <= BUDGET
    }

    pub fn await_checkpoint(&mut self, moment: Moment) {
        self.awaited = Some(moment);
    }

    /// Keeps the checkpoint that was awaited, unless the timeline has been rewritten meanwhile.
    pub fn add_checkpoint(&mut self, checkpoint: Checkpoint) {
        if self.awaited.take().is_none() {
            return;
        }
        let index = self.checkpoints.partition_point(|earlier| earlier.moment < checkpoint.moment);
        self.checkpoints.insert(index, checkpoint);
        while self.has_too_many_checkpoints() {
            // Every other one goes, so that the past grows coarser evenly.
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().skip(1).step_by(2).collect();
        }
    }

    fn has_too_many_checkpoints(&self) -> bool {
        let bytes: u64 = self.checkpoints.iter().map(|checkpoint| checkpoint.bytes).sum();
        bytes > BUDGET || self.checkpoints.len() > MOST_CHECKPOINTS
    }

    /// The last universe that was opened, or put in place of another, up to `moment`.
    fn last_load(&self, moment: &Moment) -> Base<'_> {
        for (index, entry) in self.entries[..moment.done].iter().enumerate().rev() {
            if let Operation::Open(universe, _) | Operation::Replace(universe) = &entry.operation {
                return Base { moment: self.after(index + 1), universe };
            }
        }
        unreachable!("a timeline starts by opening a universe")
    }

    /// The universe that the document was opened with.
    pub fn opened(&self, moment: &Moment) -> Base<'_> {
        self.last_load(&self.after(self.opening(moment) + 1))
    }

    /// The latest stored universe that `moment` can be replayed from.
    pub fn base(&self, moment: &Moment) -> Base<'_> {
        let loaded = self.last_load(moment);
        match self.checkpoints.iter().rfind(|checkpoint| checkpoint.moment <= *moment) {
            Some(latest) if latest.moment > loaded.moment => {
                Base { moment: latest.moment.clone(), universe: &latest.universe }
            }
            _ => loaded,
        }
    }

    /// What was done between two moments.
    pub fn steps_between(&self, from: &Moment, to: &Moment) -> Vec<Step> {
        let is_partway_through_a_run = from.generation < self.current(from).generation;
        let first = if is_partway_through_a_run { from.done - 1 } else { from.done };
        let step_of = |entry: &Entry| Step { operation: entry.operation.clone(), generation: entry.generation.clone() };
        let mut steps: Vec<Step> = self.entries[first..to.done].iter().map(step_of).collect();
        if let Some(last) = steps.last_mut() {
            last.generation.clone_from(&to.generation);
        }
        steps
    }

    /// The indices of the opening and of each edit up to `head`, the latest first.
    fn edits(&self, head: &Moment) -> impl Iterator<Item = usize> {
        (self.opening(head)..head.done).rev().filter(|&index| !self.entries[index].is_run())
    }

    /// The moment just after the last edit, or the opening if there is none.
    pub fn last_edit(&self, head: &Moment) -> Moment {
        let index = self.edits(head).next().expect("a document starts by opening a universe");
        self.after(index + 1)
    }

    /// As [`Self::last_edit`], among those that were made in this generation.
    pub fn last_edit_in(&self, head: &Moment, generation: &BigUint) -> Option<Moment> {
        let index = self.edits(head).find(|&index| self.entries[index].generation == *generation)?;
        Some(self.after(index + 1))
    }

    /// A reset opens the same document again, so its metadata is kept with its latest opening on the timeline.
    fn latest_opening_of(&self, document: u64) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.is_opening() && entry.version.document == document)
    }

    pub fn metadata(&self, moment: &Moment) -> &Metadata {
        let index = self.latest_opening_of(self.version(moment).document);
        match index.map(|index| &self.entries[index].operation) {
            Some(Operation::Open(_, metadata)) => metadata,
            _ => unreachable!("only whole documents are forgotten"),
        }
    }

    /// `None` if that document has left the timeline.
    pub fn metadata_mut(&mut self, document: u64) -> Option<&mut Metadata> {
        let index = self.latest_opening_of(document)?;
        match &mut self.entries[index].operation {
            Operation::Open(_, metadata) => Some(metadata),
            _ => None,
        }
    }

    /// The moment that one undo leads to.
    pub fn undone(&self, moment: &Moment) -> Option<Moment> {
        let index = self.entries[..moment.done].iter().rposition(|entry| !entry.is_joined)?;
        let first_undone = &self.entries[index];
        let last_kept = self.entries[..index].last()?;
        // Recovered work has no other home, so its opening stays.
        let opens_unsaved_work = matches!(&first_undone.operation, Operation::Open(_, metadata) if metadata.is_unsaved);
        let is_recovery = opens_unsaved_work && first_undone.version.document != last_kept.version.document;
        if is_recovery || matches!(last_kept.operation, Operation::Forgotten) {
            return None;
        }
        Some(self.after(index))
    }

    /// The moment that one redo leads to.
    pub fn redone(&self, moment: &Moment) -> Option<Moment> {
        let is_entry_over = *moment == self.after(moment.done);
        let done = if is_entry_over { moment.done + 1 } else { moment.done };
        let joined = self.entries.get(done..)?.iter().take_while(|entry| entry.is_joined).count();
        Some(self.after(done + joined))
    }

    pub fn first_generation(&self, moment: &Moment) -> BigUint {
        self.entries[self.opening(moment)].generation.clone()
    }

    /// The moment at `generation`, after any edits that were made then, or the nearest from the opening up to `head`.
    pub fn at_generation(&self, head: &Moment, generation: &BigUint) -> Moment {
        let generation = generation.clone().clamp(self.first_generation(head), head.generation.clone());
        let opening = self.opening(head);
        let over = opening + self.entries[opening..head.done].partition_point(|entry| entry.generation <= generation);
        let is_partway_through_a_run = self.entries[over - 1].generation < generation;
        Moment { done: if is_partway_through_a_run { over + 1 } else { over }, generation }
    }
}
