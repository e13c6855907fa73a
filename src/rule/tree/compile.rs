//! From a table's transitions to a tree.
//!
//! The tree is grown from its root, a level at a time. A node stands for the *candidates* that are left after the cells
//! above it have been read: the transitions that still match, in their order, each with what it asks of the cells to
//! come. Nodes with the same candidates are one node, so the work follows the size of the tree and not the number of
//! neighbourhoods.
//!
//! Under `permute`, a transition's neighbours are an unordered bag. A cell may use up any set in the bag that has its
//! state, so the 40,320 orders of eight neighbours are never written out.

use foldhash::{HashMap, HashMapExt};

use super::diagram::{Level, MAX_BRANCHES, Tree};
use super::state_set::StateSet;
use crate::error::{Error, Result, bad_input};
use crate::rule::State;

/// The most transitions, once bound variables and symmetries other than `permute` have been written out.
pub const MAX_TRANSITIONS: usize = 1 << 20;
/// The most comparisons of a candidate with a state, and the most candidates that one level may hold.
const MAX_STEPS: usize = 1 << 28;
const MAX_CANDIDATES: usize = 1 << 24;

/// What a transition asks of the cells that have not been read yet. It is an index into [`Compiler::demands`].
type DemandId = u32;
/// The demand that is left when all cells have been read.
const MET: DemandId = 0;

/// A list of sets of states, one for each cell. Lists share their tails.
#[derive(Clone, Copy)]
struct Demand {
    first: StateSet,
    rest: DemandId,
    /// Whether any cells at all will do.
    is_certain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Candidate {
    demand: DemandId,
    output: State,
}

/// A candidate goes on as `then` if the cell that is being read is in one of `states`.
#[derive(Clone, Copy)]
struct Move {
    states: StateSet,
    then: Candidate,
}

pub struct Compiler {
    states: usize,
    all_states: StateSet,
    /// The centre, and then the neighbours, in the order of a transition's inputs.
    cells: &'static [usize],
    is_permuted: bool,
    demands: Vec<Demand>,
    demand_ids: HashMap<(StateSet, DemandId), DemandId>,
    /// For each demand that has been opened as a bag, the ways in which one cell can meet a part of it.
    bag_moves: HashMap<DemandId, Vec<(StateSet, DemandId)>>,
    /// For each demand, the last list of candidates that had it.
    last_listed: Vec<usize>,
    lists_made: usize,
    transitions: Vec<Candidate>,
    steps: usize,
}

fn too_large(limit: usize, what: &str) -> Error {
    bad_input!("the table is too large to run: it passes the limit of {limit} {what}")
}

impl Compiler {
    pub fn new(states: usize, cells: &'static [usize], is_permuted: bool) -> Self {
        Self {
            states,
            all_states: StateSet::all(states),
            cells,
            is_permuted,
            demands: vec![Demand { first: StateSet::default(), rest: MET, is_certain: true }],
            demand_ids: HashMap::new(),
            bag_moves: HashMap::new(),
            last_listed: vec![0],
            lists_made: 0,
            transitions: Vec::new(),
            steps: 0,
        }
    }

    /// Fails unless there is room for `count` more transitions.
    pub fn check_room(&self, count: usize) -> Result<()> {
        if self.transitions.len().saturating_add(count) > MAX_TRANSITIONS {
            return Err(too_large(MAX_TRANSITIONS, "transitions, with bound variables and symmetries written out"));
        }
        Ok(())
    }

    /// Adds a transition, which yields to all earlier ones.
    pub fn add(&mut self, inputs: &[StateSet], output: State) {
        let mut inputs = inputs.to_vec();
        if self.is_permuted {
            inputs[1..].sort_unstable();
        }
        let demand = self.demand_of(&inputs);
        self.transitions.push(Candidate { demand, output });
    }

    pub fn finish(mut self) -> Result<Tree> {
        // A cell that matches no transition stays as it is.
        let mut inputs = vec![self.all_states; self.cells.len()];
        for state in self.all_states.iter() {
            inputs[0] = StateSet::of(state);
            self.add(&inputs, state);
        }

        let mut nodes = vec![std::mem::take(&mut self.transitions)];
        let mut levels = Vec::new();
        let mut total_branches = 0;
        for (depth, &cell) in self.cells.iter().enumerate() {
            total_branches += nodes.len() * self.states;
            let is_last = depth + 1 == self.cells.len();
            let room = if is_last { usize::MAX } else { (MAX_BRANCHES - total_branches) / self.states };
            let (mut branches, children) = self.grow_level(&nodes, self.is_permuted && depth > 0, room)?;
            if is_last {
                for branch in &mut branches {
                    *branch = children[*branch as usize][0].output.into();
                }
            }
            levels.push(Level { cell, branches });
            nodes = children;
        }
        Ok(Tree::new(self.states, levels))
    }

    /// The branches of `nodes`, and the nodes that those lead to, of which there may be at most `room`.
    fn grow_level(
        &mut self,
        nodes: &[Vec<Candidate>],
        is_bag: bool,
        room: usize,
    ) -> Result<(Vec<u32>, Vec<Vec<Candidate>>)> {
        let mut branches = vec![0; nodes.len() * self.states];
        let mut numbers: HashMap<Vec<Candidate>, u32> = HashMap::new();
        let mut candidates_held = 0;
        for (candidates, node) in nodes.iter().zip(branches.chunks_exact_mut(self.states)) {
            let moves = self.moves_of(candidates, is_bag);
            let classes = classes_of(self.all_states, &moves);
            self.steps += moves.len() * classes.len();
            if self.steps > MAX_STEPS {
                return Err(too_large(MAX_STEPS, "steps to make its decision tree"));
            }
            for class in classes {
                let child = self.candidates_after(&moves, class.iter().next().expect("no class is empty"));
                let fresh = numbers.len() as u32;
                let number = *numbers.entry(child).or_insert_with_key(|child| {
                    candidates_held += child.len();
                    fresh
                });
                for state in class.iter() {
                    node[usize::from(state)] = number;
                }
            }
            if numbers.len() > room {
                return Err(too_large(MAX_BRANCHES, "branches in its decision tree"));
            }
            if candidates_held > MAX_CANDIDATES {
                return Err(too_large(MAX_CANDIDATES, "partly matched transitions in its decision tree"));
            }
        }
        let mut children = vec![Vec::new(); numbers.len()];
        for (child, number) in numbers {
            children[number as usize] = child;
        }
        Ok((branches, children))
    }

    fn moves_of(&mut self, candidates: &[Candidate], is_bag: bool) -> Vec<Move> {
        let mut moves = Vec::with_capacity(candidates.len());
        for &Candidate { demand, output } in candidates {
            let move_to = |states: StateSet, demand: DemandId| Move { states, then: Candidate { demand, output } };
            if is_bag {
                moves.extend(self.open_bag(demand).iter().map(|&(states, rest)| move_to(states, rest)));
            } else {
                let Demand { first, rest, .. } = self.demands[demand as usize];
                moves.push(move_to(first, rest));
            }
        }
        moves
    }

    /// Each set that a cell may use up, and what is then left. A cell never uses up a set if a part of that set would
    /// do, as it is always better to leave the larger one for the other cells.
    fn open_bag(&mut self, bag: DemandId) -> &[(StateSet, DemandId)] {
        if !self.bag_moves.contains_key(&bag) {
            let sets = self.sets_of(bag);
            let mut moves = Vec::new();
            for (index, &set) in sets.iter().enumerate().filter(|&(index, set)| !sets[..index].contains(set)) {
                let parts = sets.iter().filter(|&&other| other != set && other.without(set).is_empty());
                let states = parts.fold(set, |states, &part| states.without(part));
                let others = [&sets[..index], &sets[index + 1..]].concat();
                moves.push((states, self.demand_of(&others)));
            }
            self.bag_moves.insert(bag, moves);
        }
        &self.bag_moves[&bag]
    }

    /// The candidates that are left if the cell is in `state`, in a form that makes equal nodes likely to look equal.
    fn candidates_after(&mut self, moves: &[Move], state: State) -> Vec<Candidate> {
        self.lists_made += 1;
        let mut candidates = Vec::new();
        for &Move { then, .. } in moves.iter().filter(|way| way.states.contains(state)) {
            // An earlier candidate with the same demand would always win.
            if std::mem::replace(&mut self.last_listed[then.demand as usize], self.lists_made) == self.lists_made {
                continue;
            }
            if self.demands[then.demand as usize].is_certain {
                // No later candidate is ever reached, and those just before with the same output make no difference.
                while candidates.pop_if(|last: &mut Candidate| last.output == then.output).is_some() {}
                candidates.push(then);
                break;
            }
            candidates.push(then);
        }
        for run in candidates.chunk_by_mut(|first, second| first.output == second.output) {
            run.sort_unstable();
        }
        candidates
    }

    fn demand_of(&mut self, sets: &[StateSet]) -> DemandId {
        let mut rest = MET;
        for &first in sets.iter().rev() {
            rest = *self.demand_ids.entry((first, rest)).or_insert_with(|| {
                let is_certain = first == self.all_states && self.demands[rest as usize].is_certain;
                self.demands.push(Demand { first, rest, is_certain });
                self.last_listed.push(0);
                self.demands.len() as DemandId - 1
            });
        }
        rest
    }

    fn sets_of(&self, mut demand: DemandId) -> Vec<StateSet> {
        let mut sets = Vec::new();
        while demand != MET {
            let Demand { first, rest, .. } = self.demands[demand as usize];
            sets.push(first);
            demand = rest;
        }
        sets
    }
}

/// Splits the states into classes that no move tells apart.
fn classes_of(all_states: StateSet, moves: &[Move]) -> Vec<StateSet> {
    let mut classes = vec![all_states];
    for run in moves.chunk_by(|first, second| first.states == second.states) {
        for index in 0..classes.len() {
            let inside = classes[index].within(run[0].states);
            if !inside.is_empty() && inside != classes[index] {
                classes[index] = classes[index].without(inside);
                classes.push(inside);
            }
        }
    }
    classes
}
