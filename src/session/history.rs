//! The timeline: everything that was done, in order, and checkpoints to redo it from.
//!
//! Any moment is a checkpoint and a replay away, so undoing an edit of a billion cells, or a run of a billion
//! generations, stores nothing but the operation.

use num_bigint::BigUint;

use super::{Changes, Metadata};
use crate::universe::Universe;

/// Bytes for checkpoints, and as many again for the operations of earlier documents.
const BUDGET: u64 = 256 << 20;
/// Bytes for the operations of the current document.
const DOCUMENT_BUDGET: u64 = 1 << 30;

#[derive(Clone)]
pub enum Operation {
    Open(Universe, Metadata),
    Replace(Universe),
    Edit(Changes),
    /// Up to its entry's generation.
    Run,
    /// Dropped to keep within the budget.
    Forgotten,
}

#[derive(Clone)]
pub struct Entry {
    pub operation: Operation,
    /// When it was over.
    pub generation: BigUint,
    /// Whether it is undone along with the entry before.
    joined: bool,
    /// Its document, and the last edit up to and including it.
    version: Version,
    bytes: u64,
}

/// Which document, and which edit of it. Both are numbered from one count, so with no edit they are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    pub document: u64,
    pub revision: u64,
}

/// The state after `done` entries. If the last is a run, it may have got only to `generation`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub done: usize,
    pub generation: BigUint,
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

    fn end_of(&self, done: usize) -> Moment {
        Moment { done, generation: self.entries[done - 1].generation.clone() }
    }

    /// Drops all that comes after `moment`.
    pub fn truncate(&mut self, moment: &Moment) {
        let metadata = (1..self.entries.len()).contains(&moment.done).then(|| self.metadata(moment).clone());
        self.bytes -= self.entries.drain(moment.done..).map(|entry| entry.bytes).sum::<u64>();
        self.checkpoints.retain(|checkpoint| checkpoint.moment <= *moment);
        self.awaited.take_if(|awaited| *awaited > *moment);
        if let Some(last) = self.entries.last_mut() {
            last.generation.clone_from(&moment.generation);
        }
        if let Some(metadata) = metadata {
            *self.metadata(moment) = metadata;
        }
    }

    /// Adds an operation in place of whatever came after `moment`, and returns the moment after it.
    pub fn record(&mut self, moment: &Moment, operation: Operation, generation: BigUint, joined: bool) -> Moment {
        self.truncate(moment);
        if let (Operation::Run, true, Some(last @ Entry { operation: Operation::Run, .. })) =
            (&operation, joined, self.entries.last_mut())
        {
            last.generation = generation;
        } else {
            let bytes = match &operation {
                Operation::Open(universe, _) | Operation::Replace(universe) => universe.bytes(),
                Operation::Edit(changes) => changes.iter().map(|(cells, _)| cells.bytes()).sum(),
                Operation::Run | Operation::Forgotten => 0,
            };
            self.last_revision += 1;
            let version = match (&operation, self.entries.last()) {
                // Running is not editing: it can be done again.
                (Operation::Run, Some(last)) => last.version,
                (Operation::Edit(_) | Operation::Replace(_), Some(last)) => {
                    Version { revision: self.last_revision, ..last.version }
                }
                _ => Version { document: self.last_revision, revision: self.last_revision },
            };
            self.push(Entry { operation, generation, joined, version, bytes });
        }
        self.end_of(self.entries.len())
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
        let count =
            self.entries[opening..moment.done].iter().position(|entry| matches!(entry.operation, Operation::Run))?;
        self.truncate(moment);
        let beginning = self.entries[opening..][..count].to_vec();
        for (number, entry) in beginning.into_iter().enumerate() {
            self.push(Entry { joined: number > 0, ..entry });
        }
        Some(self.end_of(self.entries.len()))
    }

    pub fn is_full(&self) -> bool {
        let opening = self.opening(&self.end_of(self.entries.len()));
        self.bytes - self.entries[opening].bytes > DOCUMENT_BUDGET
    }

    /// Forgets everything, and goes on with the same document from `universe`, which is its state at `moment`.
    pub fn restart(&mut self, moment: &Moment, universe: Universe) -> Moment {
        let (version, metadata, bytes) = (self.version(moment), self.metadata(moment).clone(), universe.bytes());
        *self = Self { last_revision: self.last_revision, ..Self::default() };
        self.push(Entry {
            generation: moment.generation.clone(),
            operation: Operation::Open(universe, metadata),
            joined: false,
            version,
            bytes,
        });
        self.end_of(1)
    }

    fn forget_old_documents(&mut self) {
        let current = self.opening(&self.end_of(self.entries.len()));
        for index in 0..current {
            if self.bytes <= BUDGET && matches!(self.entries[index].operation, Operation::Open(..)) {
                break;
            }
            self.bytes -= std::mem::take(&mut self.entries[index].bytes);
            self.entries[index].operation = Operation::Forgotten;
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
        while self.checkpoints.iter().map(|checkpoint| checkpoint.bytes).sum::<u64>() > BUDGET
            || self.checkpoints.len() > 1024
        {
            // Every other one goes, so that the past grows coarser evenly.
            let mut keep = true;
            self.checkpoints.retain(|_| {
                keep = !keep;
                keep
            });
        }
    }

    fn last_load(&self, moment: &Moment) -> (Moment, &Universe) {
        let loaded =
            self.entries[..moment.done].iter().enumerate().rev().find_map(|(index, entry)| match &entry.operation {
                Operation::Open(universe, _) | Operation::Replace(universe) => Some((self.end_of(index + 1), universe)),
                _ => None,
            });
        loaded.expect("a timeline starts by opening a universe")
    }

    /// What was done between two moments, each operation with the generation at its end.
    pub fn operations_between(&self, from: &Moment, to: &Moment) -> Vec<(Operation, BigUint)> {
        let is_in_a_run = from.generation < self.current(from).generation;
        let entries = &self.entries[from.done - usize::from(is_in_a_run)..to.done];
        let mut operations: Vec<_> =
            entries.iter().map(|entry| (entry.operation.clone(), entry.generation.clone())).collect();
        if let Some((_, end)) = operations.last_mut() {
            end.clone_from(&to.generation);
        }
        operations
    }

    /// The moment at which the document was opened, and its universe then.
    pub fn opened(&self, moment: &Moment) -> (Moment, &Universe) {
        self.last_load(&self.end_of(self.opening(moment) + 1))
    }

    /// The count of entries done by the opening and by each edit up to `head`, the latest first.
    fn edits(&self, head: &Moment) -> impl Iterator<Item = usize> {
        let dones = (self.opening(head) + 1..=head.done).rev();
        dones.filter(|&done| !matches!(self.entries[done - 1].operation, Operation::Run))
    }

    /// The moment just after the last edit, or the opening if there is none.
    pub fn last_edit(&self, head: &Moment) -> Moment {
        self.end_of(self.edits(head).next().expect("a document starts by opening a universe"))
    }

    /// As [`Self::last_edit`], among those that were made in this generation.
    pub fn last_edit_in(&self, head: &Moment, generation: &BigUint) -> Option<Moment> {
        let done = self.edits(head).find(|&done| self.entries[done - 1].generation == *generation)?;
        Some(self.end_of(done))
    }

    /// The latest stored universe that `moment` can be replayed from.
    pub fn base(&self, moment: &Moment) -> (Moment, &Universe) {
        let loaded = self.last_load(moment);
        let checkpoint = self
            .checkpoints
            .iter()
            .rev()
            .find(|checkpoint| checkpoint.moment <= *moment && checkpoint.moment > loaded.0);
        checkpoint.map_or(loaded, |checkpoint| (checkpoint.moment.clone(), &checkpoint.universe))
    }

    fn opening(&self, moment: &Moment) -> usize {
        self.entries[..moment.done]
            .iter()
            .rposition(|entry| matches!(entry.operation, Operation::Open(..)))
            .unwrap_or(0)
    }

    pub fn metadata(&mut self, moment: &Moment) -> &mut Metadata {
        self.metadata_of(self.version(moment).document).expect("only whole documents are forgotten")
    }

    /// A reset opens the same document again, so the metadata is kept with its latest opening on the timeline.
    pub fn metadata_of(&mut self, document: u64) -> Option<&mut Metadata> {
        self.entries.iter_mut().rev().find_map(|entry| match &mut entry.operation {
            Operation::Open(_, metadata) if entry.version.document == document => Some(metadata),
            _ => None,
        })
    }

    pub fn version(&self, moment: &Moment) -> Version {
        self.current(moment).version
    }

    pub fn undone(&self, moment: &Moment) -> Option<Moment> {
        let first = self.entries[..moment.done].iter().rposition(|entry| !entry.joined).filter(|&first| first > 0)?;
        // Recovered work has no other home, so its opening stays.
        let is_recovery = matches!(&self.entries[first], Entry { operation: Operation::Open(_, metadata), version: Version { document, .. }, .. }
            if metadata.is_unsaved && *document != self.entries[first - 1].version.document);
        (!is_recovery && !matches!(self.entries[first - 1].operation, Operation::Forgotten)).then(|| self.end_of(first))
    }

    pub fn redone(&self, moment: &Moment) -> Option<Moment> {
        let done = moment.done + usize::from(*moment == self.end_of(moment.done));
        Some(self.end_of(done + self.entries.get(done..)?.iter().take_while(|entry| entry.joined).count()))
    }

    pub fn first_generation(&self, moment: &Moment) -> BigUint {
        self.entries[self.opening(moment)].generation.clone()
    }

    /// The moment at `generation`, after any edits that were made then, or the nearest from the opening up to `head`.
    pub fn at_generation(&self, head: &Moment, generation: &BigUint) -> Moment {
        let (opening, generation) =
            (self.opening(head), generation.clone().clamp(self.first_generation(head), head.generation.clone()));
        let done = opening + self.entries[opening..head.done].partition_point(|entry| entry.generation <= generation);
        Moment { done: done + usize::from(self.entries[done - 1].generation < generation), generation }
    }
}
