//! Garbage collection: the squares that are still wanted are copied to fresh tables, under new ids.

use std::collections::VecDeque;

use super::id::{BRANCH_KEY_WORDS, Branch, EMPTY, Future, Id, LEAF, RESTLESS, number_of};
use super::nodes::Nodes;
use super::table::Table;
use super::writer::Claims;

/// The number that each square has after a collection, or 0 if it is dropped.
struct Moves {
    branches: Vec<u32>,
    leaves: Vec<u32>,
}

impl Moves {
    /// Marks a square that has no new number yet.
    const KEPT: u32 = 1;

    fn new_id(&self, id: Id) -> Id {
        let numbers = if id & LEAF == 0 { &self.branches } else { &self.leaves };
        match numbers[number_of(id)] {
            0 => EMPTY,
            number => number | id & (LEAF | RESTLESS),
        }
    }

    /// A future is forgotten if its square is dropped.
    fn update(&self, branch: &mut Branch) {
        let middle = self.new_id(branch.future.middle);
        let is_lost = middle == EMPTY && branch.future.middle != EMPTY;
        branch.future = if is_lost { Future::default() } else { Future { middle, ..branch.future } };
        branch.children = branch.children.map(|child| self.new_id(child));
    }
}

impl Nodes {
    /// Keeps the squares that `roots` need and those that are held, and gives the roots their new ids. Their futures are
    /// kept too, and the futures of those, for as long as all that is kept takes less than `budget` bytes.
    pub fn collect(&mut self, roots: &mut [&mut Id], budget: u64) {
        let mut needed: Vec<Id> = roots.iter().map(|root| **root).collect();
        for &id in self.claims.iter().flat_map(|claims| &claims.held) {
            needed.extend([id, self.branch(id).future.middle]);
        }
        self.notes = Table::with_records(self.notes.record_words(), 1);
        let mut moves = self.mark(needed, budget);
        self.branches = copy_of_kept(&self.branches, &mut moves.branches);
        self.leaves = copy_of_kept(&self.leaves, &mut moves.leaves);
        for number in 1..self.branches.count() {
            moves.update(bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(self.branches.record_mut(number))));
        }
        self.branches.index_all(BRANCH_KEY_WORDS);
        self.leaves.index_all(self.leaves.record_words());
        for claims in &mut self.claims {
            let held = claims.held.iter().map(|&id| moves.new_id(id)).collect();
            *claims = Claims::default();
            claims.held = held;
        }
        for root in roots {
            **root = moves.new_id(**root);
        }
    }

    fn mark(&self, mut needed: Vec<Id>, budget: u64) -> Moves {
        let mut moves = Moves { branches: vec![0; self.branches.count()], leaves: vec![0; self.leaves.count()] };
        let mut futures = VecDeque::new();
        let mut bytes = 0;
        while let Some(id) = needed.pop().or_else(|| futures.pop_back().filter(|_| bytes < budget)) {
            if id == EMPTY || moves.new_id(id) != EMPTY {
                continue;
            }
            if id & LEAF != 0 {
                moves.leaves[number_of(id)] = Moves::KEPT;
                bytes += self.leaves.bytes_each();
                continue;
            }
            moves.branches[number_of(id)] = Moves::KEPT;
            bytes += self.branches.bytes_each();
            needed.extend(self.branch(id).children);
            futures.push_back(self.branch(id).future.middle);
        }
        moves
    }
}

/// A table of the records that `marks` keeps, with no index yet. Each mark becomes the record's new number.
fn copy_of_kept(old: &Table, marks: &mut [u32]) -> Table {
    let kept = marks.iter().filter(|&&mark| mark == Moves::KEPT).count();
    let mut new = Table::with_records(old.record_words(), 1 + kept);
    let kept_marks = marks.iter_mut().enumerate().filter(|(_, mark)| **mark == Moves::KEPT);
    for (new_number, (old_number, mark)) in (1..).zip(kept_marks) {
        new.record_mut(new_number).copy_from_slice(old.record(old_number));
        *mark = new_number as u32;
    }
    new
}
