//! The timeline: everything that was done, in order, and checkpoints to redo it from.
//!
//! Any moment is a checkpoint and a replay away, so undoing an edit of a billion cells, or a run of a billion
//! generations, stores nothing but the deed.

use num_bigint::BigUint;

use super::{Changes, Label};
use crate::universe::Universe;

/// Bytes for checkpoints, and as many again for the deeds of earlier documents.
const BUDGET: u64 = 256 << 20;
/// Bytes for the deeds of the current document.
const DOCUMENT_BUDGET: u64 = 1 << 30;

#[derive(Clone)]
pub enum Deed {
    Open(Universe, Label),
    Replace(Universe),
    Edit(Changes),
    /// Up to its entry's generation.
    Run,
    /// Dropped to keep within the budget.
    Forgotten,
}

#[derive(Clone)]
pub struct Entry {
    pub deed: Deed,
    /// When it was over.
    pub generation: BigUint,
    /// Whether it is undone along with the entry before.
    joined: bool,
    /// Numbers for its document, and for the last edit up to and including it.
    revisions: [u64; 2],
    bytes: u64,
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
        let label = (1..self.entries.len()).contains(&moment.done).then(|| self.label(moment).clone());
        self.bytes -= self.entries.drain(moment.done..).map(|entry| entry.bytes).sum::<u64>();
        self.checkpoints.retain(|checkpoint| checkpoint.moment <= *moment);
        self.awaited.take_if(|awaited| *awaited > *moment);
        if let Some(last) = self.entries.last_mut() {
            last.generation.clone_from(&moment.generation);
        }
        if let Some(label) = label {
            *self.label(moment) = label;
        }
    }

    /// Adds a deed in place of whatever came after `moment`, and returns the moment after it.
    pub fn record(&mut self, moment: &Moment, deed: Deed, generation: BigUint, joined: bool) -> Moment {
        self.truncate(moment);
        if let (Deed::Run, true, Some(last @ Entry { deed: Deed::Run, .. })) = (&deed, joined, self.entries.last_mut())
        {
            last.generation = generation;
        } else {
            let bytes = match &deed {
                Deed::Open(universe, _) | Deed::Replace(universe) => universe.bytes(),
                Deed::Edit(changes) => changes.iter().map(|(cells, _)| cells.bytes()).sum(),
                Deed::Run | Deed::Forgotten => 0,
            };
            self.last_revision += 1;
            let revisions = match (&deed, self.entries.last()) {
                // Running is not editing: it can be done again.
                (Deed::Run, Some(last)) => last.revisions,
                (Deed::Edit(_) | Deed::Replace(_), Some(last)) => [last.revisions[0], self.last_revision],
                _ => [self.last_revision; 2],
            };
            self.push(Entry { deed, generation, joined, revisions, bytes });
        }
        self.end_of(self.entries.len())
    }

    fn push(&mut self, entry: Entry) {
        self.bytes += entry.bytes;
        self.entries.push(entry);
        self.forget_old_documents();
    }

    /// Does again what was done to the document before it first ran, as one deed. Returns the moment after that,
    /// unless it has not run.
    pub fn begin_again(&mut self, moment: &Moment) -> Option<Moment> {
        let opening = self.opening(moment);
        let count = self.entries[opening..moment.done].iter().position(|entry| matches!(entry.deed, Deed::Run))?;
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
        let (revisions, label, bytes) = (self.revisions(moment), self.label(moment).clone(), universe.bytes());
        *self = Self { last_revision: self.last_revision, ..Self::default() };
        self.push(Entry {
            generation: moment.generation.clone(),
            deed: Deed::Open(universe, label),
            joined: false,
            revisions,
            bytes,
        });
        self.end_of(1)
    }

    fn forget_old_documents(&mut self) {
        let current = self.opening(&self.end_of(self.entries.len()));
        for index in 0..current {
            if self.bytes <= BUDGET && matches!(self.entries[index].deed, Deed::Open(..)) {
                break;
            }
            self.bytes -= std::mem::take(&mut self.entries[index].bytes);
            self.entries[index].deed = Deed::Forgotten;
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
            self.entries[..moment.done].iter().enumerate().rev().find_map(|(index, entry)| match &entry.deed {
                Deed::Open(universe, _) | Deed::Replace(universe) => Some((self.end_of(index + 1), universe)),
                _ => None,
            });
        loaded.expect("a timeline starts by opening a universe")
    }

    /// What was done between two moments, each deed with the generation at its end.
    pub fn deeds_between(&self, from: &Moment, to: &Moment) -> Vec<(Deed, BigUint)> {
        let is_in_a_run = from.generation < self.current(from).generation;
        let entries = &self.entries[from.done - usize::from(is_in_a_run)..to.done];
        let mut deeds: Vec<_> = entries.iter().map(|entry| (entry.deed.clone(), entry.generation.clone())).collect();
        if let Some((_, end)) = deeds.last_mut() {
            end.clone_from(&to.generation);
        }
        deeds
    }

    /// The moment at which the document was opened, and its universe then.
    pub fn opened(&self, moment: &Moment) -> (Moment, &Universe) {
        self.last_load(&self.end_of(self.opening(moment) + 1))
    }

    /// The count of entries done by the opening and by each edit up to `head`, the latest first.
    fn edits(&self, head: &Moment) -> impl Iterator<Item = usize> {
        let dones = (self.opening(head) + 1..=head.done).rev();
        dones.filter(|&done| !matches!(self.entries[done - 1].deed, Deed::Run))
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
        self.entries[..moment.done].iter().rposition(|entry| matches!(entry.deed, Deed::Open(..))).unwrap_or(0)
    }

    pub fn label(&mut self, moment: &Moment) -> &mut Label {
        self.label_of(self.revisions(moment)[0]).expect("only whole documents are forgotten")
    }

    /// A reset opens the same document again, so the label is kept with its latest opening on the timeline.
    pub fn label_of(&mut self, document: u64) -> Option<&mut Label> {
        self.entries.iter_mut().rev().find_map(|entry| match &mut entry.deed {
            Deed::Open(_, label) if entry.revisions[0] == document => Some(label),
            _ => None,
        })
    }

    pub fn revisions(&self, moment: &Moment) -> [u64; 2] {
        self.current(moment).revisions
    }

    pub fn undone(&self, moment: &Moment) -> Option<Moment> {
        let first = self.entries[..moment.done].iter().rposition(|entry| !entry.joined).filter(|&first| first > 0)?;
        // Recovered work has no other home, so its opening stays.
        let is_recovery = matches!(&self.entries[first], Entry { deed: Deed::Open(_, label), revisions: [document, _], .. }
            if label.is_unsaved && *document != self.entries[first - 1].revisions[0]);
        (!is_recovery && !matches!(self.entries[first - 1].deed, Deed::Forgotten)).then(|| self.end_of(first))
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
