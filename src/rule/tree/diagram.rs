//! A rule as a decision diagram: the form in which every rule table and rule tree is run.

use foldhash::HashMap;

use crate::rule::State;

/// The position of a cell itself among the nine of its neighbourhood, which are numbered in reading order.
pub const CENTRE: usize = 4;

/// The most branches in a tree: its nodes times its states.
pub const MAX_BRANCHES: usize = 1 << 24;

/// The most branches that are looked at to prove a symmetry.
const MOST_SWAP_WORK: usize = 1 << 25;

/// A tree reads one cell at each level, starting from node 0 of the first. A node has a branch for each state of that
/// cell, which leads to a node of the next level. The branches of the last level are the next states.
///
/// It is *reduced*: equal nodes are one node, a neighbour that never matters has no level, and nodes are numbered in the
/// order in which they are first reached. So two trees that read cells in the same order are equal if their rules are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    states: usize,
    levels: Vec<Level>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Level {
    /// Which of the nine cells it reads.
    pub cell: usize,
    /// The branches of each node, one node after another.
    pub branches: Vec<u32>,
}

/// The nodes of one level, each stored once.
#[derive(Default)]
struct DistinctNodes {
    numbers: HashMap<Box<[u32]>, u32>,
    branches: Vec<u32>,
}

impl DistinctNodes {
    fn number_of(&mut self, node: &[u32]) -> u32 {
        if let Some(&number) = self.numbers.get(node) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(node.into(), number);
        self.branches.extend_from_slice(node);
        number
    }
}

impl Tree {
    /// Reduces `levels`, whose root is the first node. One of them must read the centre.
    pub(super) fn new(states: usize, levels: Vec<Level>) -> Self {
        let mut tree = Self { states, levels };
        tree.number_from_the_root();
        tree.merge_equal_nodes();
        tree.number_from_the_root();
        tree
    }

    pub fn states(&self) -> usize {
        self.states
    }

    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The next state of the middle of nine cells, in reading order.
    pub fn next(&self, cells: [State; 9]) -> State {
        let follow =
            |node: u32, level: &Level| level.branches[node as usize * self.states + usize::from(cells[level.cell])];
        self.levels.iter().fold(0, follow) as State
    }

    /// Whether the rule stays the same when each of the nine cells is moved to its entry in `places`. A tree that is
    /// too large to be rearranged is taken to have no symmetry, which is never unsafe.
    pub(super) fn is_unchanged_by(&self, places: [usize; 9]) -> bool {
        let rank = |cell: usize| self.levels.iter().position(|level| level.cell == cell);
        if self.levels.iter().any(|level| rank(places[level.cell]).is_none()) {
            return false;
        }
        let mut moved = self.clone();
        for level in &mut moved.levels {
            level.cell = places[level.cell];
        }
        // A bubble sort puts its levels back into this tree's order.
        let mut work = 0;
        while let Some(upper) = moved.levels.windows(2).position(|pair| rank(pair[0].cell) > rank(pair[1].cell)) {
            work += moved.levels[upper].branches.len() * self.states;
            if work > MOST_SWAP_WORK {
                return false;
            }
            moved.swap_with_next_level(upper);
        }
        moved.number_from_the_root();
        moved == *self
    }

    /// Reads the cells of two levels in the other order. No other level changes.
    fn swap_with_next_level(&mut self, upper: usize) {
        let states = self.states;
        let [first, second, ..] = &mut self.levels[upper..] else { unreachable!("the last level has no next") };
        let mut lower_nodes = DistinctNodes::default();
        let mut lower_node = Vec::with_capacity(states);
        for node in first.branches.chunks_exact_mut(states) {
            let children = node.to_vec();
            for (state, branch) in node.iter_mut().enumerate() {
                lower_node.clear();
                lower_node.extend(children.iter().map(|&child| second.branches[child as usize * states + state]));
                *branch = lower_nodes.number_of(&lower_node);
            }
        }
        second.branches = lower_nodes.branches;
        std::mem::swap(&mut first.cell, &mut second.cell);
    }

    /// Works upwards, since nodes are equal only once their children have been merged.
    fn merge_equal_nodes(&mut self) {
        let states = self.states;
        // What has become of each node of the level below. Below the last level are the states.
        let mut merged: Vec<u32> = (0..states as u32).collect();
        for Level { cell, mut branches } in std::mem::take(&mut self.levels).into_iter().rev() {
            for branch in &mut branches {
                *branch = merged[*branch as usize];
            }
            let nodes = branches.chunks_exact(states);
            let matters = nodes.clone().any(|node| node.iter().any(|&branch| branch != node[0]));
            if matters || cell == CENTRE {
                let mut distinct = DistinctNodes::default();
                merged = nodes.map(|node| distinct.number_of(node)).collect();
                self.levels.insert(0, Level { cell, branches: distinct.branches });
            } else {
                merged = nodes.map(|node| node[0]).collect();
            }
        }
    }

    /// Numbers each level's nodes in the order in which they are reached, and drops those that never are.
    fn number_from_the_root(&mut self) {
        let states = self.states;
        let last = self.levels.len() - 1;
        let mut reached = vec![0];
        for (depth, level) in self.levels.iter_mut().enumerate() {
            let nodes = reached.drain(..).map(|node: u32| &level.branches[node as usize * states..][..states]);
            level.branches = nodes.flatten().copied().collect();
            if depth == last {
                break;
            }
            let children = level.branches.iter().max().map_or(0, |&last| last as usize + 1);
            let mut numbers = vec![None; children];
            for branch in &mut level.branches {
                *branch = *numbers[*branch as usize].get_or_insert_with(|| {
                    reached.push(*branch);
                    reached.len() as u32 - 1
                });
            }
        }
    }
}
