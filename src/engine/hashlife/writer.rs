//! One thread's way of reading and adding squares, while other threads do the same.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::id::{BRANCH_KEY_WORDS, BRANCH_WORDS, EMPTY, Future, Id, LEAF, RESTLESS, number_of, restlessness};
use super::leaf::{LEAF_WORDS, Leaf};
use super::patch::{PATCH_WORDS, Patch};
use super::table::{Claim, Cramped, SharedTable, hash_of};
use crate::rule::MAX_STATES;

/// What belongs to one thread. The alignment keeps two threads' out of one cache line.
#[derive(Clone, Default)]
#[repr(align(128))]
pub struct Claims {
    branches: Claim,
    leaves: Claim,
    pub notes: Claim,
    /// The squares that it was in the midst of when it last paused.
    pub held: Vec<Id>,
}

pub struct Writer<'a> {
    pub branches: SharedTable<'a>,
    pub leaves: SharedTable<'a>,
    pub notes: SharedTable<'a>,
    /// For each state, whether it is one of the rule tree's passive ones.
    pub is_passive: &'a [bool; MAX_STATES],
    pub claims: &'a mut Claims,
}

#[inline(always)]
fn read<const N: usize>(stored: &[AtomicU64; N]) -> [u64; N] {
    let mut words = [0; N];
    for (word, stored) in words.iter_mut().zip(stored) {
        *word = stored.load(Relaxed);
    }
    words
}

impl Writer<'_> {
    pub fn bytes(&self) -> u64 {
        self.branches.bytes() + self.leaves.bytes() + self.notes.bytes()
    }

    /// Keeps these squares and their futures through a collection, so that the step can go on from where it was.
    #[cold]
    pub fn hold(&mut self, ids: &[Id]) {
        self.claims.held.extend(ids);
    }

    /// Only where leaves are not patches.
    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.leaves.record_words() / LEAF_WORDS
    }

    #[inline(always)]
    fn key(&self, number: usize) -> [u64; BRANCH_KEY_WORDS] {
        read(self.branches.words(number * BRANCH_WORDS))
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> [Id; 4] {
        bytemuck::cast(self.key(number_of(id)))
    }

    #[inline(always)]
    fn future_word(&self, id: Id) -> &AtomicU64 {
        &self.branches.words::<1>(number_of(id) * BRANCH_WORDS + BRANCH_KEY_WORDS)[0]
    }

    #[inline(always)]
    pub fn future(&self, id: Id) -> Future {
        bytemuck::cast(self.future_word(id).load(Acquire))
    }

    #[inline(always)]
    pub fn remember(&self, id: Id, future: Future) {
        self.future_word(id).store(bytemuck::cast(future), Release);
    }

    /// Only where leaves are not patches.
    #[inline(always)]
    pub fn leaf_plane(&self, id: Id, plane: usize) -> Leaf {
        let first = number_of(id) * self.leaves.record_words() + plane * LEAF_WORDS;
        bytemuck::cast(read::<LEAF_WORDS>(self.leaves.words(first)))
    }

    #[inline(always)]
    pub fn patch(&self, id: Id) -> Patch {
        bytemuck::cast(read::<PATCH_WORDS>(self.leaves.words(number_of(id) * PATCH_WORDS)))
    }

    #[inline(always)]
    pub fn join(&mut self, children: [Id; 4]) -> Result<Id, Cramped> {
        self.join_all([children]).map(|[id]| id)
    }

    /// Joins several at once. Reading ahead lets their cache misses, which are most of HashLife's time, overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, groups: [[Id; 4]; N]) -> Result<[Id; N], Cramped> {
        let key_of = |index: usize| -> [u64; BRANCH_KEY_WORDS] { bytemuck::cast(groups[index]) };
        let mut hashes = [0; N];
        let mut ids = [EMPTY; N];
        for index in 0..N {
            hashes[index] = hash_of(&key_of(index));
            ids[index] = self.branches.likely(hashes[index]);
        }
        let mut is_found = [false; N];
        for index in 0..N {
            let [low, high] = self.key(ids[index] as usize);
            is_found[index] = (low ^ key_of(index)[0] | high ^ key_of(index)[1]) == 0;
        }
        for index in 0..N {
            if !is_found[index] {
                ids[index] = self.find_or_add_branch(key_of(index), hashes[index])?;
            }
            ids[index] |= restlessness(groups[index]);
        }
        Ok(ids)
    }

    #[inline(never)]
    fn find_or_add_branch(&mut self, key: [u64; BRANCH_KEY_WORDS], hash: u32) -> Result<Id, Cramped> {
        if key == [0; BRANCH_KEY_WORDS] {
            return Ok(EMPTY);
        }
        self.branches.find_or_add(&key, hash, &mut self.claims.branches)
    }

    /// `leaf` has every plane. Only where leaves are not patches.
    #[inline(always)]
    pub fn add_leaf(&mut self, leaf: &[Leaf]) -> Result<Id, Cramped> {
        if leaf.iter().all(Leaf::is_empty) {
            return Ok(EMPTY);
        }
        let key = bytemuck::cast_slice(leaf);
        Ok(self.leaves.find_or_add(key, hash_of(key), &mut self.claims.leaves)? | LEAF)
    }

    #[inline(always)]
    pub fn add_patch(&mut self, patch: Patch) -> Result<Id, Cramped> {
        let key: [u64; PATCH_WORDS] = bytemuck::cast(patch);
        if key == [0; PATCH_WORDS] {
            return Ok(EMPTY);
        }
        let id = self.leaves.find_or_add(&key, hash_of(&key), &mut self.claims.leaves)? | LEAF;
        let is_still =
            patch.as_flattened().iter().fold(true, |is_still, &state| is_still & self.is_passive[usize::from(state)]);
        Ok(if is_still { id } else { id | RESTLESS })
    }
}
