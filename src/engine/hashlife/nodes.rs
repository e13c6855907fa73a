//! Every distinct square, stored once.

use std::array;
use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};
use foldhash::fast::FixedState;

use super::index::{BranchIndex, Index, Key};
use super::patch::{PATCH_SIDE, Patch, bits_of, states_of};
use crate::rule::{MAX_STATES, State};

/// A square. 0 is the empty one of any size, and a leaf's has [`LEAF`] set.
pub type Id = u32;
pub const EMPTY: Id = 0;
const LEAF: Id = 1 << 31;
/// Among patches, this is set for a square with a cell that is not in a passive state. No other square can change.
const RESTLESS: Id = 1 << 30;
pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// One plane of 32 x 32 cells, with row y at [`row_index`]`(y)`. In this order a vector holds every eighth row, so that a row's
/// neighbours are whole vectors.
#[derive(Clone, Copy, PartialEq, Eq, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Leaf(pub [u32; LEAF_SIDE]);

macro_rules! rowwise {
    ($operator:ident, $method:ident) => {
        impl $operator for Leaf {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|row| self.0[row].$method(other.0[row])))
            }
        }
    };
}
rowwise!(BitAnd, bitand);
rowwise!(BitOr, bitor);
rowwise!(BitXor, bitxor);

impl Not for Leaf {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(u32::not))
    }
}

impl Leaf {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, row| any | row) == 0
    }

    pub fn population(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }
}

/// Where a square is among the branches, or among the leaves.
#[inline(always)]
pub fn number_of(id: Id) -> usize {
    (id & !(LEAF | RESTLESS)) as usize
}

/// Whether any of four squares of patches has a cell that is not in a passive state.
#[inline(always)]
pub fn is_restless([nw, ne, sw, se]: [Id; 4]) -> bool {
    (nw | ne | sw | se) & RESTLESS != 0
}

pub fn row_index(y: usize) -> usize {
    y % 8 * 4 + y / 8
}

#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// NW, NE, SW, SE.
    pub children: [Id; 4],
    /// Its middle, some generations on. `stride` says how many, and is 0 if there is no result yet.
    pub result: Id,
    pub stride: u32,
}

pub struct Nodes {
    /// Children come before their parents.
    branches: Vec<Branch>,
    /// The planes of each leaf, one after another.
    leaves: Vec<Leaf>,
    /// For a rule tree, these are the leaves in place of those. A square of [`LEAF_LEVEL`] is then a branch, which is
    /// turned into planes when it is asked for as a leaf. Otherwise there are none.
    patches: Vec<Patch>,
    /// For each state, whether it is one of the rule tree's passive ones.
    is_passive: [bool; MAX_STATES],
    planes: usize,
    branch_index: BranchIndex,
    leaf_index: Index,
}

#[inline(always)]
fn key_of(children: [Id; 4]) -> Key {
    let hash = FixedState::default().hash_one(bytemuck::cast::<_, u128>(children)) as u32;
    let newest = children.iter().fold(0, |newest, &child| newest.max(child & !RESTLESS));
    // Leaves are numbered apart from branches.
    Key { hash, newest: if newest & LEAF == 0 { newest } else { 0 } }
}

#[inline(always)]
fn hash_leaf(leaf: &[Leaf]) -> u32 {
    FixedState::default().hash_one(bytemuck::cast_slice::<Leaf, u32>(leaf)) as u32
}

#[inline(always)]
fn hash_patch(patch: &Patch) -> u32 {
    FixedState::default().hash_one(bytemuck::cast::<_, u128>(*patch)) as u32
}

impl Nodes {
    pub fn new(planes: usize) -> Self {
        Self {
            branches: vec![Branch::default()],
            leaves: vec![Leaf::default(); planes],
            patches: Vec::new(),
            is_passive: [false; MAX_STATES],
            planes,
            branch_index: BranchIndex::new(),
            leaf_index: Index::with_room(0),
        }
    }

    /// Nodes whose leaves are patches.
    pub fn of_patches(planes: usize, passive: &[State]) -> Self {
        let is_passive = array::from_fn(|state| passive.contains(&(state as State)));
        Self { leaves: Vec::new(), patches: vec![Patch::default()], is_passive, ..Self::new(planes) }
    }

    #[inline(always)]
    pub fn has_patches(&self) -> bool {
        !self.patches.is_empty()
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.planes
    }

    #[inline(always)]
    pub fn branch(&self, id: Id) -> &Branch {
        &self.branches[number_of(id)]
    }

    /// The planes of a square of [`LEAF_LEVEL`].
    pub fn leaf(&self, id: Id) -> Cow<'_, [Leaf]> {
        if self.has_patches() {
            let mut leaf = vec![Leaf::default(); self.planes];
            self.draw_patches(id, LEAF_SIDE, 0, 0, &mut leaf);
            return leaf.into();
        }
        self.leaves[number_of(id) * self.planes..][..self.planes].into()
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
        self.add_patch(patch)
    }

    #[inline(always)]
    pub fn patch(&self, id: Id) -> &Patch {
        &self.patches[number_of(id)]
    }

    #[inline(always)]
    pub fn add_patch(&mut self, patch: Patch) -> Id {
        if patch == Patch::default() {
            return EMPTY;
        }
        let fresh = self.patches.len() as Id;
        let id = self.leaf_index.find_or_add(hash_patch(&patch), fresh, |id| self.patches[id] == patch);
        if id == fresh {
            self.patches.push(patch);
        }
        let is_still =
            patch.as_flattened().iter().fold(true, |is_still, &state| is_still & self.is_passive[usize::from(state)]);
        if is_still { id | LEAF } else { id | LEAF | RESTLESS }
    }

    /// Only where leaves are not patches.
    #[inline(always)]
    pub fn leaf_plane(&self, id: Id, plane: usize) -> &Leaf {
        &self.leaves[number_of(id) * self.planes + plane]
    }

    /// The cells of a leaf that are not in state 0.
    pub fn occupied(&self, id: Id) -> Leaf {
        self.leaf(id).iter().fold(Leaf::default(), |any, &plane| any | plane)
    }

    #[inline(always)]
    pub fn remember(&mut self, id: Id, result: Id, stride: u32) {
        let branch = &mut self.branches[number_of(id)];
        branch.result = result;
        branch.stride = stride;
    }

    #[inline(always)]
    pub fn join(&mut self, children: [Id; 4]) -> Id {
        self.join_all([children])[0]
    }

    /// Joins several at once. Reading ahead lets their cache misses, which are most of HashLife's time, overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, groups: [[Id; 4]; N]) -> [Id; N] {
        let mut keys = [Key::default(); N];
        let mut ids = [EMPTY; N];
        for index in 0..N {
            keys[index] = key_of(groups[index]);
            ids[index] = self.branch_index.likely(keys[index]);
        }
        let mut is_found = [false; N];
        for index in 0..N {
            is_found[index] = self.branches.get(ids[index] as usize).is_some_and(|it| it.children == groups[index]);
        }
        for index in 0..N {
            if !is_found[index] {
                ids[index] = self.find_or_add_branch(groups[index], keys[index]);
            }
            ids[index] |= groups[index].iter().fold(0, |any, child| any | child) & RESTLESS;
        }
        ids
    }

    #[inline(never)]
    fn find_or_add_branch(&mut self, children: [Id; 4], key: Key) -> Id {
        if children == [EMPTY; 4] {
            return EMPTY;
        }
        let fresh = self.branches.len() as Id;
        let id = self.branch_index.find_or_add(key, fresh, |id| self.branches[id].children == children);
        if id == fresh {
            self.branches.push(Branch { children, ..Branch::default() });
        }
        id
    }

    /// `leaf` has every plane.
    #[inline(always)]
    pub fn add_leaf(&mut self, leaf: &[Leaf]) -> Id {
        if leaf.iter().all(Leaf::is_empty) {
            return EMPTY;
        }
        if self.has_patches() {
            return self.cut_into_patches(leaf, LEAF_SIDE, 0, 0);
        }
        // This is `self.planes`, but the compiler may know it.
        let planes = leaf.len();
        let fresh = (self.leaves.len() / planes) as Id;
        let is_same = |id: usize| {
            let known = &self.leaves[id * planes..][..planes];
            known.iter().zip(leaf).all(|(&known, &new)| (known ^ new).is_empty())
        };
        let id = self.leaf_index.find_or_add(hash_leaf(leaf), fresh, is_same);
        if id == fresh {
            self.leaves.extend_from_slice(leaf);
        }
        id | LEAF
    }

    pub fn branch_count(&self) -> usize {
        self.branches.len()
    }

    pub fn bytes(&self) -> u64 {
        let index = self.branch_index.bytes() + self.leaf_index.bytes();
        (size_of_val(&self.branches[..]) + size_of_val(&self.leaves[..]) + size_of_val(&self.patches[..]) + index)
            as u64
    }

    /// Drops every node that `roots` do not need, and gives them their new ids. Results are kept where they are
    /// themselves kept, and are followed too if `follow_results`.
    pub fn collect(&mut self, roots: &mut [&mut Id], follow_results: bool) {
        let mut moves = self.mark(roots.iter().map(|root| **root).collect(), follow_results);
        moves.number_kept_nodes();
        keep(&mut self.branches, &moves.branches);
        self.branch_index = BranchIndex::new();
        let kept_leaves = if self.has_patches() {
            keep(&mut self.patches, &moves.leaves)
        } else {
            keep(&mut self.leaves, &moves.leaves)
        };
        self.leaf_index = Index::with_room(kept_leaves);
        for (id, branch) in (0..).zip(&mut self.branches).skip(1) {
            let is_result_lost = branch.result != EMPTY && moves.new_id(branch.result) == EMPTY;
            *branch = Branch {
                children: branch.children.map(|child| moves.new_id(child)),
                result: moves.new_id(branch.result),
                stride: if is_result_lost { 0 } else { branch.stride },
            };
            self.branch_index.find_or_add(key_of(branch.children), id, |_| false);
        }
        for (id, leaf) in (0..).zip(self.leaves.chunks(self.planes)).skip(1) {
            self.leaf_index.find_or_add(hash_leaf(leaf), id, |_| false);
        }
        for (id, patch) in (0..).zip(&self.patches).skip(1) {
            self.leaf_index.find_or_add(hash_patch(patch), id, |_| false);
        }
        for root in roots {
            **root = moves.new_id(**root);
        }
    }

    fn mark(&self, mut pending: Vec<Id>, follow_results: bool) -> Moves {
        let leaves = self.leaves.len() / self.planes + self.patches.len();
        let mut moves = Moves { branches: vec![EMPTY; self.branches.len()], leaves: vec![EMPTY; leaves] };
        while let Some(id) = pending.pop() {
            if id == EMPTY || moves.new_id(id) != EMPTY {
                continue;
            }
            if id & LEAF != 0 {
                moves.leaves[number_of(id)] = Moves::KEPT;
                continue;
            }
            moves.branches[number_of(id)] = Moves::KEPT;
            pending.extend(self.branch(id).children);
            if follow_results {
                pending.push(self.branch(id).result);
            }
        }
        moves
    }
}

/// The id that each node has after a collection, or [`EMPTY`] if it is dropped.
struct Moves {
    branches: Vec<Id>,
    leaves: Vec<Id>,
}

impl Moves {
    /// Marks a node that has no new id yet.
    const KEPT: Id = 1;

    fn new_id(&self, id: Id) -> Id {
        let new = if id & LEAF == 0 { self.branches[number_of(id)] } else { self.leaves[number_of(id)] };
        if new == EMPTY { EMPTY } else { new | id & RESTLESS }
    }

    fn number_kept_nodes(&mut self) {
        for (ids, first) in [(&mut self.branches, 1), (&mut self.leaves, LEAF | 1)] {
            for (id, new) in ids.iter_mut().filter(|id| **id == Self::KEPT).zip(first..) {
                *id = new;
            }
        }
    }
}

/// Keeps the empty node and those that have new ids, and says how many that is. A node may be several `items`.
fn keep<T>(items: &mut Vec<T>, new_ids: &[Id]) -> usize {
    let items_each = items.len() / new_ids.len();
    let mut position = 0;
    items.retain(|_| {
        let number = position / items_each;
        position += 1;
        number == 0 || new_ids[number] != EMPTY
    });
    items.shrink_to_fit();
    items.len() / items_each
}
