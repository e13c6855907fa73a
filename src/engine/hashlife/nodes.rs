//! Every distinct square, stored once.

use std::array;
use std::hash::BuildHasher;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::{Pod, Zeroable};
use foldhash::fast::FixedState;

/// A square. 0 is the empty one of any size, and a leaf's has [`LEAF`] set.
pub type Id = u32;
pub const EMPTY: Id = 0;
const LEAF: Id = 1 << 31;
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

/// An open-addressed table of ids, each beside its hash so that a miss reads no node.
struct Index {
    slots: Vec<u64>,
    used: usize,
}

impl Index {
    fn with_room(count: usize) -> Self {
        Self { slots: vec![0; (count * 3 / 2).next_power_of_two().max(256)], used: 0 }
    }

    /// The id that a search for `hash` will probably end at, found with no branch.
    #[inline(always)]
    fn likely(&self, hash: u32) -> u32 {
        let mask = self.slots.len() - 1;
        let id_at = |at: usize| self.slots[at & mask] as u32 * u32::from((self.slots[at & mask] >> 32) as u32 == hash);
        id_at(hash as usize).max(id_at(hash as usize + 1))
    }

    /// The id with this hash that `matches`, or else `fresh`, now entered.
    #[inline(always)]
    fn find_or_add(&mut self, hash: u32, fresh: u32, matches: impl Fn(usize) -> bool) -> u32 {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while self.slots[at] != 0 {
            let slot = self.slots[at];
            if (slot >> 32) as u32 == hash && matches(slot as u32 as usize) {
                return slot as u32;
            }
            at = (at + 1) & mask;
        }
        self.slots[at] = u64::from(hash) << 32 | u64::from(fresh);
        self.used += 1;
        if self.used * 4 > self.slots.len() * 3 {
            self.grow();
        }
        fresh
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_room(self.slots.len()));
        for slot in old.slots.into_iter().filter(|&slot| slot != 0) {
            self.find_or_add((slot >> 32) as u32, slot as u32, |_| false);
        }
    }
}

pub struct Nodes {
    /// Children come before their parents.
    branches: Vec<Branch>,
    /// The planes of each leaf, one after another.
    leaves: Vec<Leaf>,
    planes: usize,
    branch_index: Index,
    leaf_index: Index,
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u32 {
    FixedState::default().hash_one(bytemuck::cast::<_, u128>(children)) as u32
}

#[inline(always)]
fn hash_leaf(leaf: &[Leaf]) -> u32 {
    FixedState::default().hash_one(bytemuck::cast_slice::<Leaf, u32>(leaf)) as u32
}

impl Nodes {
    pub fn new(planes: usize) -> Self {
        Self {
            branches: vec![Branch::default()],
            leaves: vec![Leaf::default(); planes],
            planes,
            branch_index: Index::with_room(0),
            leaf_index: Index::with_room(0),
        }
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.planes
    }

    #[inline(always)]
    pub fn branch(&self, id: Id) -> &Branch {
        &self.branches[id as usize]
    }

    /// The planes of a leaf.
    pub fn leaf(&self, id: Id) -> &[Leaf] {
        &self.leaves[(id & !LEAF) as usize * self.planes..][..self.planes]
    }

    #[inline(always)]
    pub fn leaf_plane(&self, id: Id, plane: usize) -> &Leaf {
        &self.leaves[(id & !LEAF) as usize * self.planes + plane]
    }

    /// The cells of a leaf that are not in state 0.
    pub fn occupied(&self, id: Id) -> Leaf {
        self.leaf(id).iter().fold(Leaf::default(), |any, &plane| any | plane)
    }

    #[inline(always)]
    pub fn remember(&mut self, id: Id, result: Id, stride: u32) {
        let branch = &mut self.branches[id as usize];
        branch.result = result;
        branch.stride = stride;
    }

    #[inline(always)]
    pub fn join(&mut self, children: [Id; 4]) -> Id {
        self.join_hashed(children, hash_children(children))
    }

    /// Joins several at once. Reading ahead lets their cache misses, which are most of HashLife's time, overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, groups: [[Id; 4]; N]) -> [Id; N] {
        let mut hashes = [0; N];
        let mut ids = [EMPTY; N];
        for index in 0..N {
            hashes[index] = hash_children(groups[index]);
            ids[index] = self.branch_index.likely(hashes[index]);
        }
        for id in ids {
            std::hint::black_box(self.branches[id as usize].stride);
        }
        for index in 0..N {
            ids[index] = self.join_hashed(groups[index], hashes[index]);
        }
        ids
    }

    #[inline(always)]
    fn join_hashed(&mut self, children: [Id; 4], hash: u32) -> Id {
        if children == [EMPTY; 4] {
            return EMPTY;
        }
        let fresh = self.branches.len() as Id;
        let id = self.branch_index.find_or_add(hash, fresh, |id| self.branches[id].children == children);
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
        let index = 8 * (self.branch_index.slots.len() + self.leaf_index.slots.len());
        (size_of_val(&self.branches[..]) + size_of_val(&self.leaves[..]) + index) as u64
    }

    /// Drops every node that `root` does not need, and returns its new id. Results are kept where they are
    /// themselves kept, and are followed too if `follow_results`.
    pub fn collect(&mut self, root: Id, follow_results: bool) -> Id {
        let mut moves = self.mark(root, follow_results);
        moves.number_kept_nodes();
        self.branch_index = Index::with_room(keep(&mut self.branches, &moves.branches));
        self.leaf_index = Index::with_room(keep(&mut self.leaves, &moves.leaves));
        for (id, branch) in (0..).zip(&mut self.branches).skip(1) {
            let is_result_lost = branch.result != EMPTY && moves.new_id(branch.result) == EMPTY;
            *branch = Branch {
                children: branch.children.map(|child| moves.new_id(child)),
                result: moves.new_id(branch.result),
                stride: if is_result_lost { 0 } else { branch.stride },
            };
            self.branch_index.find_or_add(hash_children(branch.children), id, |_| false);
        }
        for (id, leaf) in (0..).zip(self.leaves.chunks(self.planes)).skip(1) {
            self.leaf_index.find_or_add(hash_leaf(leaf), id, |_| false);
        }
        moves.new_id(root)
    }

    fn mark(&self, root: Id, follow_results: bool) -> Moves {
        let mut moves =
            Moves { branches: vec![EMPTY; self.branches.len()], leaves: vec![EMPTY; self.leaves.len() / self.planes] };
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if id == EMPTY || moves.new_id(id) == Moves::KEPT {
                continue;
            }
            if id & LEAF != 0 {
                moves.leaves[(id & !LEAF) as usize] = Moves::KEPT;
                continue;
            }
            moves.branches[id as usize] = Moves::KEPT;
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
        if id & LEAF == 0 { self.branches[id as usize] } else { self.leaves[(id & !LEAF) as usize] }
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
