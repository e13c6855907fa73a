//! The states in which nothing happens, such as bare wire, or the squares that an ant has painted.

use super::diagram::{CENTRE, Tree};
use crate::rule::State;

/// More would take longer to find, and to look for, than they would save.
const MOST_PASSIVE_STATES: usize = 16;

/// States such that a cell never changes while it and its neighbours are all in them. 0 is always one.
pub fn passive_states(tree: &Tree) -> Vec<State> {
    let mut passive = Vec::new();
    for state in (0..=State::MAX).take(tree.states()) {
        passive.push(state);
        if !passive.iter().all(|&centre| stays_among(tree, centre, &passive)) {
            passive.pop();
        }
        if passive.len() == MOST_PASSIVE_STATES {
            break;
        }
    }
    passive
}

/// Whether a cell in the state `centre` keeps it, whichever of `around` its neighbours are in.
fn stays_among(tree: &Tree, centre: State, around: &[State]) -> bool {
    let mut reached = vec![0];
    for level in tree.levels() {
        let states = if level.cell == CENTRE { &[centre] } else { around };
        let branches_of =
            |node: u32| states.iter().map(move |&state| node as usize * tree.states() + usize::from(state));
        reached = reached.into_iter().flat_map(branches_of).map(|branch| level.branches[branch]).collect();
        reached.sort_unstable();
        reached.dedup();
    }
    reached == [u32::from(centre)]
}
