//! Random rule tables and trees, and what a table means, worked out the slow way.

use std::collections::HashMap;
use std::fmt::Write;

use agarium::rule::{Rule, State};
use fastrand::Rng;

/// Each neighbourhood, with its inputs as positions in reading order, and its symmetries.
pub const KINDS: [(&str, &[usize], &[&str]); 4] = [
    (
        "Moore",
        &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        &["none", "rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal", "permute"],
    ),
    ("vonNeumann", &[4, 1, 5, 7, 3], &["none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"]),
    ("hexagonal", &[4, 1, 5, 8, 7, 3, 0], &["none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"]),
    ("oneDimensional", &[4, 3, 5], &["none", "reflect", "permute"]),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Entry {
    State(State),
    /// They are named a, b, c and so on.
    Variable(usize),
}

#[derive(Debug)]
pub struct RandomTable {
    pub states: usize,
    neighbourhood: &'static str,
    cells: &'static [usize],
    symmetry: &'static str,
    variables: Vec<Vec<State>>,
    /// The inputs, and then the output.
    transitions: Vec<Vec<Entry>>,
}

impl RandomTable {
    /// Empty space stays empty.
    pub fn new(kind: usize, symmetry: &'static str, states: usize, rng: &mut Rng) -> Self {
        let (neighbourhood, cells, _) = KINDS[kind];
        let mut variables: Vec<Vec<State>> = Vec::new();
        for _ in 0..16 {
            let mut all: Vec<State> = (0..=State::MAX).take(states).collect();
            rng.shuffle(&mut all);
            all.truncate(if rng.bool() { states } else { rng.usize(1..=states) });
            variables.push(all);
        }
        let mut transitions = vec![vec![Entry::State(0); cells.len() + 1]];
        for _ in 0..rng.usize(3..12) {
            let any_state = |rng: &mut Rng| Entry::State(rng.usize(..states) as State);
            let mut unused: Vec<usize> = (0..variables.len()).collect();
            rng.shuffle(&mut unused);
            let mut entries: Vec<Entry> = unused[..cells.len()].iter().map(|&name| Entry::Variable(name)).collect();
            for _ in 0..rng.usize(1..4) {
                entries[rng.usize(..cells.len())] = any_state(rng);
            }
            // Naming a variable again binds it.
            if states < 10 && rng.bool() {
                entries[rng.usize(..cells.len())] = entries[rng.usize(..cells.len())];
            }
            entries.push(if states < 10 && rng.bool() { entries[rng.usize(..cells.len())] } else { any_state(rng) });
            transitions.push(entries);
        }
        Self { states, neighbourhood, cells, symmetry, variables, transitions }
    }

    pub fn text(&self) -> String {
        let name = |variable: usize| char::from(b'a' + variable as u8).to_string();
        let mut text = format!("@RULE Random\n@TABLE\nn_states:{}\n", self.states);
        writeln!(text, "neighborhood:{}\nsymmetries:{}", self.neighbourhood, self.symmetry).unwrap();
        for (variable, states) in self.variables.iter().enumerate() {
            let states: Vec<String> = states.iter().map(State::to_string).collect();
            writeln!(text, "var {}={{{}}}", name(variable), states.join(",")).unwrap();
        }
        for entries in &self.transitions {
            let spell = |entry: &Entry| match *entry {
                Entry::State(state) => state.to_string(),
                Entry::Variable(variable) => name(variable),
            };
            writeln!(text, "{}", entries.iter().map(spell).collect::<Vec<_>>().join(",")).unwrap();
        }
        text
    }

    /// The output of the first transition that matches nine cells, in reading order.
    pub fn next(&self, cells: [State; 9]) -> State {
        let ring: Vec<State> = self.cells[1..].iter().map(|&cell| cells[cell]).collect();
        for entries in &self.transitions {
            for sets in self.bindings(entries) {
                if sets[0].contains(&cells[4]) && self.ring_matches(&sets[1..self.cells.len()], &ring) {
                    return sets[self.cells.len()][0];
                }
            }
        }
        cells[4]
    }

    /// The states that each entry allows, for each choice of the bound variables. The first of those changes fastest.
    fn bindings(&self, entries: &[Entry]) -> Vec<Vec<Vec<State>>> {
        let allowed = |entry: &Entry| match *entry {
            Entry::State(state) => vec![state],
            Entry::Variable(variable) => self.variables[variable].clone(),
        };
        let mut bindings: Vec<Vec<Vec<State>>> = vec![entries.iter().map(allowed).collect()];
        for (variable, states) in self.variables.iter().enumerate() {
            let uses: Vec<usize> = (0..entries.len()).filter(|&at| entries[at] == Entry::Variable(variable)).collect();
            if uses.len() > 1 {
                let earlier = std::mem::take(&mut bindings);
                for &state in states {
                    for mut sets in earlier.clone() {
                        for &at in &uses {
                            sets[at] = vec![state];
                        }
                        bindings.push(sets);
                    }
                }
            }
        }
        bindings
    }

    fn ring_matches(&self, sets: &[Vec<State>], ring: &[State]) -> bool {
        let (turns, is_mirrored) = match self.symmetry {
            "permute" => return matches_in_any_order(sets, ring),
            "none" => (1, false),
            "reflect" => (2, false),
            "reflect_horizontal" => (1, true),
            rotate => (rotate[6..7].parse().unwrap(), rotate.ends_with("reflect")),
        };
        let matches = |ring: &[State]| sets.iter().zip(ring).all(|(set, state)| set.contains(state));
        let mut ring = ring.to_vec();
        (0..turns).any(|_| {
            ring.rotate_left(sets.len() / turns);
            let mut mirrored = ring.clone();
            mirrored[1..].reverse();
            matches(&ring) || (is_mirrored && matches(&mirrored))
        })
    }
}

/// By Hall's theorem, each set can have a cell of its own if every group of sets has enough cells between them.
fn matches_in_any_order(sets: &[Vec<State>], ring: &[State]) -> bool {
    let cells_of = |set: &Vec<State>| (0..).zip(ring).map(|(bit, state)| u32::from(set.contains(state)) << bit).sum();
    let cells: Vec<u32> = sets.iter().map(cells_of).collect();
    (0..1u32 << sets.len()).all(|group| {
        let members = (0..sets.len()).filter(|set| group >> set & 1 == 1);
        members.fold(0, |union, set| union | cells[set]).count_ones() >= group.count_ones()
    })
}

/// A table of any kind.
pub fn random_table(states: usize, seed: u64) -> Rule {
    let mut rng = Rng::with_seed(seed);
    let kind = rng.usize(..KINDS.len());
    let symmetry = if states > 5 { "none" } else { rng.choice(KINDS[kind].2).unwrap() };
    Rule::from_rule_file(&RandomTable::new(kind, symmetry, states, &mut rng).text()).unwrap()
}

/// The nodes of a random `@TREE`, with `width` at each depth but the root's. Each starts with its depth.
pub fn random_nodes(states: usize, neighbours: usize, width: usize, seed: u64) -> Vec<Vec<usize>> {
    let mut rng = Rng::with_seed(seed);
    let mut nodes = Vec::new();
    let mut first_of_depth = HashMap::from([(0, 0)]);
    for depth in 1..=neighbours + 1 {
        first_of_depth.insert(depth, nodes.len());
        let targets = if depth == 1 { 0..states } else { first_of_depth[&(depth - 1)]..nodes.len() };
        for number in 0..if depth > neighbours { 1 } else { width } {
            let mut node: Vec<usize> = (0..=states).map(|_| rng.usize(targets.clone())).collect();
            node[0] = depth;
            // Empty space goes through the first node of each depth.
            if number == 0 {
                node[1] = targets.start;
            }
            nodes.push(node);
        }
    }
    nodes
}

pub fn tree_text(nodes: &[Vec<usize>]) -> String {
    let root = &nodes[nodes.len() - 1];
    let mut text = format!("@RULE Random\n@TREE\nnum_states={}\n", root.len() - 1);
    writeln!(text, "num_neighbors={}\nnum_nodes={}", root[0] - 1, nodes.len()).unwrap();
    for node in nodes {
        writeln!(text, "{}", node.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")).unwrap();
    }
    text
}
