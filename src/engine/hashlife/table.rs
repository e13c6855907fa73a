//! A set of records, each a few words long, that numbers them and that many threads can add to at once.
//!
//! A thread *claims* a run of unused numbers. It writes a new record under the next of those, and then enters it in an
//! open-addressed index with one compare-and-swap. If another thread has just entered the same record, it takes that
//! number instead. Nothing is ever locked, and nothing moves while the table is shared: when the numbers run out, every
//! thread stops, and the table is given more room.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::slab::Slab;

/// Numbers in one claim.
const CLAIM: usize = 128;
const LEAST_SLOTS: usize = 1024;
/// An index with fewer slots than this is rebuilt on one thread.
const SLOTS_FOR_A_THREAD: usize = 1 << 15;
/// Unused room costs nothing, so records are given this many times what they need, and are seldom copied.
const AMPLE: usize = 8;

/// The table has no more numbers to give.
#[derive(Debug, Clone, Copy)]
pub struct Cramped;

/// Unused numbers that belong to one thread.
pub type Claim = Range<u32>;

#[inline(always)]
pub fn hash_of(key: &[u64]) -> u32 {
    let hasher = FixedState::default();
    match *key {
        [low, high] => hasher.hash_one(u128::from(high) << 64 | u128::from(low)) as u32,
        _ => hasher.hash_one(key) as u32,
    }
}

/// Record 0 is all zeros, and is not in the index.
pub struct Table {
    records: Slab,
    record_words: usize,
    /// A slot holds a hash above a number, so that a search reads no record in vain. An empty one is 0.
    slots: Slab,
    /// Every number below this has been claimed.
    claimed: AtomicUsize,
}

impl Table {
    /// `count` records of zeros, which [`Self::index_all`] must follow once they have been written.
    pub fn with_records(record_words: usize, count: usize) -> Self {
        let slots = (3 * (count + CLAIM) / 2).next_power_of_two().max(LEAST_SLOTS);
        Self {
            records: Slab::zeroed(2 * (count + LEAST_SLOTS) * record_words),
            record_words,
            slots: Slab::zeroed(slots),
            claimed: count.into(),
        }
    }

    /// More than any number.
    pub fn count(&self) -> usize {
        self.claimed.load(Relaxed)
    }

    pub fn record_words(&self) -> usize {
        self.record_words
    }

    pub fn bytes(&self) -> u64 {
        bytes_of(self.count(), self.record_words, self.slots.words().len())
    }

    /// About what a record takes, with its share of the index.
    pub fn bytes_each(&self) -> u64 {
        bytes_of(1, self.record_words, 2)
    }

    #[inline(always)]
    pub fn record(&self, number: usize) -> &[u64] {
        &self.records.words()[number * self.record_words..][..self.record_words]
    }

    pub fn record_mut(&mut self, number: usize) -> &mut [u64] {
        &mut self.records.words_mut()[number * self.record_words..][..self.record_words]
    }

    /// Enters every record, by its first `key_words`. They must all differ.
    pub fn index_all(&mut self, key_words: usize) {
        let count = self.count();
        let records = self.records.words();
        let slots = self.slots.shared();
        let enter_record = |number: usize| {
            let hash = hash_of(&records[number * self.record_words..][..key_words]);
            enter(slots, slot_of(hash, number as u32));
        };
        for_each_in_parallel(1..count, enter_record);
    }

    /// Makes sure that there is a claim to be had. The records are not given room past `most_bytes` before they need it.
    pub fn make_room(&mut self, most_bytes: u64) {
        let needed = self.count() + CLAIM;
        if needed > most_records_in(self.slots.words().len()) {
            let mut larger = Slab::zeroed(2 * self.slots.words().len());
            let old = self.slots.words();
            let new = larger.shared();
            for_each_in_parallel(0..old.len(), |at| {
                if old[at] != 0 {
                    enter(new, old[at]);
                }
            });
            self.slots = larger;
        }
        let needed_words = needed * self.record_words;
        if needed_words > self.records.words().len() {
            let most_words = usize::try_from(most_bytes).unwrap_or(usize::MAX) / size_of::<u64>();
            let words = (AMPLE * needed_words).min(most_words).max(needed_words + needed_words / 2);
            self.records = Slab::starting_with(&self.records.words()[..self.count() * self.record_words], words);
        }
    }

    #[inline(always)]
    pub fn shared(&mut self) -> SharedTable<'_> {
        SharedTable {
            records: self.records.shared(),
            record_words: self.record_words,
            slots: self.slots.shared(),
            claimed: &self.claimed,
        }
    }
}

fn most_records_in(slots: usize) -> usize {
    slots / 4 * 3
}

fn bytes_of(records: usize, record_words: usize, slots: usize) -> u64 {
    ((records * record_words + slots) * size_of::<u64>()) as u64
}

/// Small jobs never start the pool of threads.
fn for_each_in_parallel(range: Range<usize>, work: impl Fn(usize) + Sync + Send) {
    if range.len() < 2 * SLOTS_FOR_A_THREAD {
        range.for_each(work);
    } else {
        range.into_par_iter().with_min_len(SLOTS_FOR_A_THREAD).for_each(work);
    }
}

#[inline(always)]
fn slot_of(hash: u32, number: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(number)
}

#[inline(always)]
fn hash_in(slot: u64) -> u32 {
    (slot >> 32) as u32
}

/// Enters a record that is not in the index yet.
#[inline(always)]
fn enter(slots: &[AtomicU64], slot: u64) {
    let mask = slots.len() - 1;
    let mut at = hash_in(slot) as usize & mask;
    while slots[at].load(Relaxed) != 0 || slots[at].compare_exchange(0, slot, Relaxed, Relaxed).is_err() {
        at = (at + 1) & mask;
    }
}

#[derive(Clone, Copy)]
pub struct SharedTable<'a> {
    records: &'a [AtomicU64],
    record_words: usize,
    slots: &'a [AtomicU64],
    claimed: &'a AtomicUsize,
}

impl<'a> SharedTable<'a> {
    pub fn bytes(&self) -> u64 {
        bytes_of(self.claimed.load(Relaxed), self.record_words, self.slots.len())
    }

    /// `N` words of the records, from this one on.
    #[inline(always)]
    pub fn words<const N: usize>(&self, first: usize) -> &'a [AtomicU64; N] {
        self.records[first..first + N].try_into().expect("it has that length")
    }

    #[inline(always)]
    pub fn record_words(&self) -> usize {
        self.record_words
    }

    /// The number that a search for `hash` will probably end at, or else 0. It is found with no branch.
    #[inline(always)]
    pub fn likely(&self, hash: u32) -> u32 {
        let mask = self.slots.len() - 1;
        let number_at = |at: usize| {
            let slot = self.slots[at & mask].load(Acquire);
            slot as u32 * u32::from(hash_in(slot) == hash)
        };
        number_at(hash as usize).max(number_at(hash as usize + 1))
    }

    /// The number of the record that starts with `key`, which is added if it is new.
    #[inline(always)]
    pub fn find_or_add(&self, key: &[u64], hash: u32, claim: &mut Claim) -> Result<u32, Cramped> {
        let words_of = |number: u32| &self.records[number as usize * self.record_words..][..key.len()];
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        loop {
            let mut slot = self.slots[at].load(Acquire);
            if slot == 0 {
                if claim.start == claim.end {
                    *claim = self.claim()?;
                }
                for (stored, &word) in words_of(claim.start).iter().zip(key) {
                    stored.store(word, Relaxed);
                }
                // Releasing and acquiring here lets whoever finds the number see the record too.
                match self.slots[at].compare_exchange(0, slot_of(hash, claim.start), Release, Acquire) {
                    Ok(_) => return claim.next().ok_or(Cramped),
                    Err(other) => slot = other,
                }
            }
            if hash_in(slot) == hash {
                let stored = words_of(slot as u32).iter();
                let differences = stored.zip(key).fold(0, |any, (stored, word)| any | stored.load(Relaxed) ^ word);
                if differences == 0 {
                    return Ok(slot as u32);
                }
            }
            at = (at + 1) & mask;
        }
    }

    #[cold]
    fn claim(&self) -> Result<Claim, Cramped> {
        let most = most_records_in(self.slots.len()).min(self.records.len() / self.record_words);
        let take = |claimed: usize| Some(claimed + CLAIM).filter(|&end| end <= most);
        let start = self.claimed.try_update(Relaxed, Relaxed, take).map_err(|_| Cramped)?;
        Ok(start as u32..(start + CLAIM) as u32)
    }
}
