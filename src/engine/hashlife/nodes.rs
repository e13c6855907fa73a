//! Every distinct square, stored once.

use std::array;
use std::borrow::Cow;

use super::id::{BRANCH_WORDS, Branch, EMPTY, Id, number_of};
use super::leaf::{LEAF_SIDE, LEAF_WORDS, Leaf, row_index};
use super::notes::NOTE_WORDS;
use super::patch::{PATCH_SIDE, PATCH_WORDS, Patch, bits_of, states_of};
use super::table::{Cramped, Table};
use super::writer::{Claims, Writer};
use crate::rule::{MAX_STATES, State};

pub struct Nodes {
    pub branches: Table,
    /// The planes of each leaf, one after another. For a rule tree the leaves are patches instead. A square of
    /// 32 x 32 is then a branch, which is turned into planes when it is asked for as a leaf.
    pub leaves: Table,
    pub notes: Table,
    /// For each state, whether it is one of the rule tree's passive ones.
    is_passive: [bool; MAX_STATES],
    planes: usize,
    /// For each thread that has worked on them.
    pub claims: Vec<Claims>,
}

impl Nodes {
    pub fn new(planes: usize) -> Self {
        Self::with_leaves_of(planes * LEAF_WORDS, planes, &[])
    }

    /// Nodes whose leaves are patches.
    pub fn of_patches(planes: usize, passive: &[State]) -> Self {
        Self::with_leaves_of(PATCH_WORDS, planes, passive)
    }

    fn with_leaves_of(words: usize, planes: usize, passive: &[State]) -> Self {
        Self {
            branches: Table::with_records(BRANCH_WORDS, 1),
            leaves: Table::with_records(words, 1),
            notes: Table::with_records(NOTE_WORDS, 1),
            is_passive: array::from_fn(|state| passive.contains(&(state as State))),
            planes,
            claims: vec![Claims::default()],
        }
    }

    #[inline(always)]
    pub fn has_patches(&self) -> bool {
        self.leaves.record_words() == PATCH_WORDS
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn bytes(&self) -> u64 {
        self.branches.bytes() + self.leaves.bytes() + self.notes.bytes()
    }

    /// A writer for each of this many threads.
    #[inline(always)]
    pub fn writers(&mut self, threads: usize) -> impl Iterator<Item = Writer<'_>> {
        if self.claims.len() < threads {
            self.claims.resize(threads, Claims::default());
        }
        let branches = self.branches.shared();
        let leaves = self.leaves.shared();
        let notes = self.notes.shared();
        let is_passive = &self.is_passive;
        self.claims[..threads].iter_mut().map(move |claims| Writer { branches, leaves, notes, is_passive, claims })
    }

    /// Lets go of the squares that paused writers hold.
    pub fn release(&mut self) {
        for claims in &mut self.claims {
            claims.held.clear();
        }
    }

    /// Makes sure that a writer can add something. No table takes room past `most_bytes` before it needs to.
    pub fn make_room(&mut self, most_bytes: u64) {
        self.branches.make_room(most_bytes);
        self.leaves.make_room(most_bytes);
        self.notes.make_room(most_bytes);
    }

    #[inline(always)]
    fn with_room(&mut self, add: impl Fn(&mut Writer) -> Result<Id, Cramped>) -> Id {
        loop {
            if let Some(Ok(id)) = self.writers(1).next().map(|mut writer| add(&mut writer)) {
                return id;
            }
            self.make_room(2 * self.bytes());
        }
    }

    #[inline(always)]
    pub fn branch(&self, id: Id) -> &Branch {
        bytemuck::from_bytes(bytemuck::cast_slice(self.branches.record(number_of(id))))
    }

    pub fn join(&mut self, children: [Id; 4]) -> Id {
        self.with_room(|writer| writer.join(children))
    }

    /// The planes of a square of 32 x 32.
    pub fn leaf(&self, id: Id) -> Cow<'_, [Leaf]> {
        if self.has_patches() {
            let mut leaf = vec![Leaf::default(); self.planes];
            self.draw_patches(id, LEAF_SIDE, 0, 0, &mut leaf);
            return leaf.into();
        }
        bytemuck::cast_slice(self.leaves.record(number_of(id))).into()
    }

    /// The cells of a leaf that are not in state 0.
    pub fn occupied(&self, id: Id) -> Leaf {
        self.leaf(id).iter().fold(Leaf::default(), |any, &plane| any | plane)
    }

    /// `leaf` has every plane.
    pub fn add_leaf(&mut self, leaf: &[Leaf]) -> Id {
        if self.has_patches() && !leaf.iter().all(Leaf::is_empty) {
            return self.cut_into_patches(leaf, LEAF_SIDE, 0, 0);
        }
        self.with_room(|writer| writer.add_leaf(leaf))
    }

    fn patch(&self, id: Id) -> &Patch {
        bytemuck::from_bytes(bytemuck::cast_slice(self.leaves.record(number_of(id))))
    }

    /// Adds a square to `leaf`, with its top-left cell at `left` and `top`.
    fn draw_patches(&self, id: Id, side: usize, left: usize, top: usize, leaf: &mut [Leaf]) {
        if id == EMPTY {
            return;
        }
        if side > PATCH_SIDE {
            let half = side / 2;
            for (index, child) in self.branch(id).children.into_iter().enumerate() {
                self.draw_patches(child, half, left + index % 2 * half, top + index / 2 * half, leaf);
            }
            return;
        }
        for (y, states) in (top..).zip(self.patch(id)) {
            for (plane, rows) in leaf.iter_mut().enumerate() {
                rows.0[row_index(y)] |= bits_of(*states, plane) << left;
            }
        }
    }

    /// The part of `leaf` whose top-left cell is at `left` and `top`.
    fn cut_into_patches(&mut self, leaf: &[Leaf], side: usize, left: usize, top: usize) -> Id {
        if side > PATCH_SIDE {
            let half = side / 2;
            let quarter =
                |index: usize| self.cut_into_patches(leaf, half, left + index % 2 * half, top + index / 2 * half);
            let children = array::from_fn(quarter);
            return self.join(children);
        }
        let mut patch = Patch::default();
        for (y, states) in (top..).zip(&mut patch) {
            *states = states_of(leaf.iter().map(|rows| rows.0[row_index(y)] >> left));
        }
        self.with_room(|writer| writer.add_patch(patch))
    }
}
