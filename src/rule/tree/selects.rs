//! A small tree as a circuit, which works on the bit planes of many cells at once.
//!
//! There is one kind of gate, which takes each bit from one signal or from another, as a third says. Each node of the
//! tree becomes a few such gates for each plane of the next state, and gates that come out the same are shared.

use foldhash::HashMap;

use super::diagram::Tree;
use super::state_set::StateSet;
use crate::rule::State;
use crate::rule::state::planes_for;

/// With more gates than this, looking each cell up is as quick.
const MOST_GATES: usize = 400;

/// Signals are kept in numbered registers. The first two are constants, and then come the inputs.
pub type Register = u8;
pub const REGISTERS: usize = 256;
const ZEROS: usize = 0;
pub const ONES: usize = 1;

/// The register for one plane of one of the nine cells.
#[inline(always)]
pub fn input(plane: usize, cell: usize) -> usize {
    2 + 9 * plane + cell
}

#[derive(Debug, Clone, Copy)]
pub struct Select {
    pub output: Register,
    /// The condition, then what is taken where it is set, and then what is taken where it is clear.
    pub inputs: [Register; 3],
}

pub struct Selects {
    pub gates: Vec<Select>,
    /// For each plane of the next state.
    pub outputs: Vec<Register>,
}

/// The constants and the inputs are numbered as their registers are, and then come the gates.
type Signal = usize;

struct Builder {
    states: usize,
    planes: usize,
    gates: Vec<[Signal; 3]>,
    known: HashMap<[Signal; 3], Signal>,
}

impl Selects {
    /// `None` if the tree is too large to gain.
    pub(super) fn of(tree: &Tree) -> Option<Self> {
        let states = tree.states();
        let planes = planes_for(states);
        let mut builder = Builder { states, planes, gates: Vec::new(), known: HashMap::default() };
        let mut outputs = Vec::new();
        for plane in 0..planes {
            // What each node of the level below gives for this plane. Below the last level are the states.
            let mut signals: Vec<Signal> = (0..states).map(|state| state >> plane & 1).collect();
            for level in tree.levels().iter().rev() {
                let signal_of = |node: &[u32]| {
                    let children: Vec<Signal> = node.iter().map(|&child| signals[child as usize]).collect();
                    (builder.gates.len() <= MOST_GATES).then(|| builder.choose(level.cell, &children))
                };
                signals = level.branches.chunks(states).map(signal_of).collect::<Option<_>>()?;
            }
            outputs.push(signals[0]);
        }
        builder.into_registers(&outputs)
    }
}

impl Builder {
    fn first_gate(&self) -> Signal {
        input(self.planes, 0)
    }

    fn select(&mut self, condition: Signal, if_set: Signal, if_clear: Signal) -> Signal {
        if if_set == if_clear {
            return if_set;
        }
        if if_set == ONES && if_clear == ZEROS {
            return condition;
        }
        let gate = [condition, if_set, if_clear];
        let fresh = self.first_gate() + self.gates.len();
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            fresh
        })
    }

    /// The one of `children` that the state of `cell` picks.
    fn choose(&mut self, cell: usize, children: &[Signal]) -> Signal {
        let mut others = children.to_vec();
        others.sort_unstable();
        others.dedup();
        // The child of state 0 is what is left when no other is picked.
        others.retain(|&child| child != children[0]);
        let mut chosen = children[0];
        for other in others {
            let states = (0..=State::MAX).zip(children).filter(|&(_, &child)| child == other).map(|(state, _)| state);
            let is_picked = self.is_among(cell, states.collect(), 0, self.planes);
            chosen = self.select(is_picked, other, chosen);
        }
        chosen
    }

    /// Whether `cell` is in one of `states`, given that it differs from `first` only in the lowest `planes`.
    fn is_among(&mut self, cell: usize, states: StateSet, first: usize, planes: usize) -> Signal {
        let Some(plane) = planes.checked_sub(1) else { return states.contains(first as State).into() };
        let if_clear = self.is_among(cell, states, first, plane);
        let second = first + (1 << plane);
        if second >= self.states {
            return if_clear;
        }
        let if_set = self.is_among(cell, states, second, plane);
        self.select(input(plane, cell), if_set, if_clear)
    }

    /// The gates' signals, those nearest to the inputs first. In that order a gate seldom waits for the one before it.
    fn by_depth(&self) -> Vec<Signal> {
        let mut depths = vec![0; self.first_gate()];
        for inputs in &self.gates {
            depths.push(inputs.iter().fold(0, |depth, &signal| depth.max(depths[signal] + 1)));
        }
        let mut order: Vec<Signal> = (self.first_gate()..depths.len()).collect();
        order.sort_by_key(|&signal| depths[signal]);
        order
    }

    /// Gives each gate a register, which is used again once the last gate that reads it has run.
    fn into_registers(self, outputs: &[Signal]) -> Option<Selects> {
        let first_gate = self.first_gate();
        let mut readers = vec![0; first_gate + self.gates.len()];
        for &signal in self.gates.as_flattened().iter().chain(outputs) {
            readers[signal] += 1;
        }
        let mut registers: Vec<Register> = (0..first_gate as Register).collect();
        registers.resize(readers.len(), 0);
        let mut free: Vec<Register> = (first_gate as Register..=Register::MAX).rev().collect();
        let mut gates = Vec::new();
        for gate in self.by_depth() {
            let inputs = self.gates[gate - first_gate];
            for signal in inputs {
                readers[signal] -= 1;
                if readers[signal] == 0 && signal >= first_gate {
                    free.push(registers[signal]);
                }
            }
            registers[gate] = free.pop()?;
            gates.push(Select { output: registers[gate], inputs: inputs.map(|signal| registers[signal]) });
        }
        Some(Selects { gates, outputs: outputs.iter().map(|&signal| registers[signal]).collect() })
    }
}
