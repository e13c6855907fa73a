//! Every distinct square, stored once.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// A square. 0 is the empty one of any size, and a leaf's has [`LEAF`] set.
pub type Id = u32;
pub const EMPTY: Id = 0;
const LEAF: Id = 1 << 31;
pub const LEAF_LEVEL: u32 = 5;

/// 32 x 32 cells, with row y at [`row_index`]`(y)`. In this order a vector holds every eighth row, so that a row's
/// neighbours are whole vectors.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
#[repr(align(64))]
pub struct Leaf(pub [u32; 32]);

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
        for slot in
            std::mem::replace(self, Self::with_room(self.slots.len())).slots.into_iter().filter(|&slot| slot != 0)
        {
            self.find_or_add((slot >> 32) as u32, slot as u32, |_| false);
        }
    }
}

pub struct Nodes {
    /// Children come before their parents.
    branches: Vec<Branch>,
    leaves: Vec<Leaf>,
    branch_index: Index,
    leaf_index: Index,
}

impl Default for Nodes {
    fn default() -> Self {
        let (branches, leaves) = (vec![Branch::default()], vec![Leaf::default()]);
        Self { branches, leaves, branch_index: Index::with_room(0), leaf_index: Index::with_room(0) }
    }
}

#[inline(always)]
fn hash_children(children: [Id; 4]) -> u32 {
    FixedState::default().hash_one(bytemuck::cast::<_, u128>(children)) as u32
}

#[inline(always)]
fn hash_leaf(leaf: &Leaf) -> u32 {
    FixedState::default().hash_one(leaf.0) as u32
}

impl Nodes {
    #[inline(always)]
    pub fn branch(&self, id: Id) -> &Branch {
        &self.branches[id as usize]
    }

    #[inline(always)]
    pub fn leaf(&self, id: Id) -> &Leaf {
        &self.leaves[(id & !LEAF) as usize]
    }

    #[inline(always)]
    pub fn remember(&mut self, id: Id, result: Id, stride: u32) {
        let branch = &mut self.branches[id as usize];
        (branch.result, branch.stride) = (result, stride);
    }

    #[inline(always)]
    pub fn join(&mut self, children: [Id; 4]) -> Id {
        self.join_hashed(children, hash_children(children))
    }

    /// Joins several at once. Reading ahead lets their cache misses, which are most of HashLife's time, overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, groups: [[Id; 4]; N]) -> [Id; N] {
        let (mut hashes, mut ids) = ([0; N], [EMPTY; N]);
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

    #[inline(always)]
    pub fn add_leaf(&mut self, leaf: &Leaf) -> Id {
        if leaf.0.iter().fold(0, |any, row| any | row) == 0 {
            return EMPTY;
        }
        let fresh = self.leaves.len() as Id;
        let same = |other: &Leaf| other.0.iter().zip(leaf.0).fold(0, |any, (a, b)| any | a ^ b) == 0;
        let id = self.leaf_index.find_or_add(hash_leaf(leaf), fresh, |id| same(&self.leaves[id]));
        if id == fresh {
            self.leaves.push(*leaf);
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
        // Non-zero marks a kept node, and then becomes its new id.
        let mut moved = [vec![EMPTY; self.branches.len()], vec![EMPTY; self.leaves.len()]];
        let place = |id: Id| (usize::from(id & LEAF != 0), (id & !LEAF) as usize);
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let (kind, number) = place(id);
            if id != EMPTY && std::mem::replace(&mut moved[kind][number], 1) == 0 && kind == 0 {
                pending.extend(self.branches[number].children);
                pending.extend(follow_results.then_some(self.branches[number].result));
            }
        }
        for (ids, first) in moved.iter_mut().zip([1, LEAF | 1]) {
            ids.iter_mut().filter(|id| **id != 0).zip(first..).for_each(|(id, new)| *id = new);
        }
        let new_id = |id: Id| moved[place(id).0][place(id).1];

        fn keep<T>(nodes: &mut Vec<T>, moved: &[Id]) -> Index {
            let mut numbers = 0..;
            nodes.retain(|_| numbers.next().is_some_and(|number| number == 0 || moved[number] != 0));
            nodes.shrink_to_fit();
            Index::with_room(nodes.len())
        }
        self.branch_index = keep(&mut self.branches, &moved[0]);
        self.leaf_index = keep(&mut self.leaves, &moved[1]);
        for (id, branch) in (0..).zip(&mut self.branches).skip(1) {
            let is_lost = branch.result != EMPTY && new_id(branch.result) == EMPTY;
            *branch = Branch {
                children: branch.children.map(new_id),
                result: new_id(branch.result),
                stride: if is_lost { 0 } else { branch.stride },
            };
            self.branch_index.find_or_add(hash_children(branch.children), id, |_| false);
        }
        for (id, leaf) in (0..).zip(&self.leaves).skip(1) {
            self.leaf_index.find_or_add(hash_leaf(leaf), id, |_| false);
        }
        new_id(root)
    }
}
