//! The search for a small circuit.
//!
//! An attempt works from the output down. It asks whether one gate over existing signals already gives the
//! wanted values wherever they matter. If not, it either lets two signals settle as many neighbourhoods as they
//! can and builds a third for the rest, or splits on one signal and builds both halves. Attempts make these
//! choices at random from a fixed seed, and the smallest result wins.

use super::Table;
use super::circuit::{Circuit, Gate, Gates, INPUTS, LINE_INPUTS, MAJORITY, ONES, PARITY, TWOS, apply, input_tables};

/// Candidate gates to try before settling, which takes some tens of milliseconds.
const EFFORT: u64 = 6_000_000;
const MOST_ATTEMPTS: u32 = 300;
const CENTRE: usize = LINE_INPUTS + 1;

pub(super) fn search(table: &Table, gates: Gates) -> Circuit {
    let mut start = Attempt { signals: input_tables().to_vec(), gates: Vec::new(), usable: Vec::new(), spent: 0 };
    for (bit, truth) in [(ONES, PARITY), (ONES, MAJORITY), (TWOS, PARITY), (TWOS, MAJORITY)] {
        start.add(Gate { inputs: [0, 1, 2].map(|line| line * LINE_INPUTS + bit), truth });
    }
    start.usable.push(CENTRE);
    let cells: Vec<usize> = (0..INPUTS).filter(|input| input % LINE_INPUTS < ONES).collect();
    let counts = start.usable.clone();
    let totalistic = start.decides(&counts, table);
    if !totalistic {
        start.usable.extend((0..INPUTS).filter(|&input| input != CENTRE));
    }

    let mut random = fastrand::Rng::with_seed(1971);
    let (mut best, mut spent): (Option<Circuit>, u64) = (None, 0);
    for number in 0..MOST_ATTEMPTS {
        let mut splits = [counts.clone(), cells.clone()];
        splits.iter_mut().for_each(|signals| random.shuffle(signals));
        if !totalistic && number % 2 == 1 {
            splits[0].clear();
        }
        let mut attempt = start.clone();
        let style = Style { splits: splits.concat(), greed: 0.35 + 0.5 * random.f32() };
        let output = attempt.build(*table, !*table, &style, &mut random);
        let circuit = attempt.pruned(output);
        if best.as_ref().is_none_or(|best| circuit.cost(gates) < best.cost(gates)) {
            best = Some(circuit);
        }
        spent += attempt.spent;
        if spent > EFFORT {
            break;
        }
    }
    best.expect("there is always one attempt")
}

struct Style {
    /// The signals to split on, in order of preference.
    splits: Vec<usize>,
    /// Two signals are used alone when they leave at most this share of the work.
    greed: f32,
}

#[derive(Clone)]
struct Attempt {
    signals: Vec<Table>,
    gates: Vec<Gate>,
    usable: Vec<usize>,
    spent: u64,
}

/// The neighbourhoods that must give 1 and that must give 0.
type Demand = (Table, Table);

impl Attempt {
    fn add(&mut self, gate: Gate) -> usize {
        self.signals.push(apply(gate.truth, gate.inputs.map(|input| self.signals[input])));
        self.gates.push(gate);
        self.usable.push(self.signals.len() - 1);
        self.signals.len() - 1
    }

    /// Whether the values of `signals` are enough to tell the value of `table`.
    fn decides(&self, signals: &[usize], table: &Table) -> bool {
        let mut seen = vec![None; 1 << signals.len()];
        (0..512).all(|index| {
            let key = signals.iter().fold(0, |key, &signal| key << 1 | usize::from(self.signals[signal].get(index)));
            *seen[key].get_or_insert(table.get(index)) == table.get(index)
        })
    }

    /// Adds the gate over `inputs` that is true on `on`.
    fn join(&mut self, inputs: [usize; 3], on: Table) -> usize {
        let tables = inputs.map(|input| self.signals[input]);
        let truth = (0..8).filter(|row| !(apply(1 << row, tables) & on).is_never()).map(|row| 1 << row).sum();
        self.add(Gate { inputs, truth })
    }

    /// What is still in doubt once the signals `a` and `b` are known: up to four separate demands.
    fn undecided(&self, a: usize, b: usize, (on, off): Demand, into: &mut Vec<Demand>) {
        let (a, b) = (self.signals[a], self.signals[b]);
        let parts = [a & b, a & !b, !a & b, !a & !b].map(|part| (on & part, off & part));
        into.clear();
        into.extend(parts.into_iter().filter(|(on, off)| !on.is_never() && !off.is_never()));
    }

    /// A signal that tells `on` from `off`; unless it is a new gate, it may be the complement.
    fn build(&mut self, on: Table, off: Table, style: &Style, random: &mut fastrand::Rng) -> usize {
        let separates = |signal: &Table, (on, off): &Demand| {
            let meets = |flip: u64| (0..8).all(|i| (signal.0[i] ^ flip) & (on.0[i] | off.0[i]) == on.0[i]);
            meets(0) || meets(u64::MAX)
        };
        let is_output = (on | off) == Table::ALWAYS && self.spent == 0;
        self.spent += 1;
        let existing = self.usable.iter().find(|&&signal| separates(&self.signals[signal], &(on, off)));
        if let Some(&signal) = existing.filter(|_| !is_output) {
            return signal;
        }

        let doubt = |(on, off): &Demand| (on.count() as f32 * off.count() as f32).sqrt();
        let mut parts = Vec::new();
        let mut best_pair = (f32::INFINITY, 0, 0);
        for (position, &a) in self.usable.iter().enumerate() {
            for (earlier, &b) in self.usable[..position].iter().enumerate() {
                self.undecided(a, b, (on, off), &mut parts);
                self.spent += 16 + earlier as u64;
                let finishes = |&&c: &&usize| parts.iter().all(|part| separates(&self.signals[c], part));
                if let Some(&c) = self.usable[..earlier].iter().find(finishes) {
                    return self.join([a, b, c], on);
                }
                let left = parts.iter().map(doubt).sum::<f32>() * (1.0 + 0.15 * random.f32());
                let settles_some =
                    || parts.iter().map(|&(on, off)| (on | off).count()).sum::<u32>() < (on | off).count();
                if left < best_pair.0 && settles_some() {
                    best_pair = (left, a, b);
                }
            }
        }

        let (left, a, b) = best_pair;
        if left <= style.greed * doubt(&(on, off)) {
            self.undecided(a, b, (on, off), &mut parts);
            let (rest_on, rest_off) =
                parts.iter().fold((Table::NEVER, Table::NEVER), |(all_on, all_off), &(on, off)| {
                    // The final gate can invert each part, so put the rarer value on the same side.
                    if on.count() <= off.count() { (all_on | on, all_off | off) } else { (all_on | off, all_off | on) }
                });
            let rest = self.build(rest_on, rest_off, style, random);
            return self.join([a, b, rest], on);
        }

        let divides = |signal: Table| [signal, !signal].iter().all(|&side| !(side & (on | off)).is_never());
        let split = *style.splits.iter().find(|&&signal| divides(self.signals[signal])).expect("some cell differs");
        let [high, low] =
            [self.signals[split], !self.signals[split]].map(|side| self.build(on & side, off & side, style, random));
        self.join([split, high, low], on)
    }

    /// The gates that `output` depends on, renumbered.
    fn pruned(&self, output: usize) -> Circuit {
        let mut needed = vec![false; self.signals.len()];
        needed[output] = true;
        for (number, gate) in self.gates.iter().enumerate().rev() {
            if needed[INPUTS + number] {
                gate.inputs.iter().for_each(|&input| needed[input] = true);
            }
        }
        let renumbered =
            |signal: usize| signal.min(INPUTS) + (INPUTS..signal).filter(|&earlier| needed[earlier]).count();
        let kept = self.gates.iter().zip(&needed[INPUTS..]).filter(|(_, needed)| **needed);
        Circuit { gates: kept.map(|(gate, _)| Gate { inputs: gate.inputs.map(renumbered), ..*gate }).collect() }
    }
}
