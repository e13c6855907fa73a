//! The search for a small circuit.
//!
//! An attempt works from the output down. It asks whether one gate over existing signals already gives the
//! wanted values wherever they matter. If not, it either lets two signals settle as many neighbourhoods as they
//! can and builds a third for the rest, or splits on one signal and builds both halves. Attempts make these
//! choices at random from a fixed seed, and the smallest result wins.
//!
//! A signal is known by its [`Table`]: its value in each of the 512 neighbourhoods.

use fastrand::Rng;

use super::Table;
use super::circuit::{Circuit, Gate, Gates, INPUTS, LINE_INPUTS, MAJORITY, ONES, PARITY, TWOS, apply, input_tables};

/// Candidate gates to try before settling, which takes some tens of milliseconds.
const EFFORT: u64 = 6_000_000;
const MOST_ATTEMPTS: u32 = 300;
/// The input that is the cell itself.
const CENTRE: usize = LINE_INPUTS + 1;

impl Circuit {
    /// The smallest circuit for `table` that a short, repeatable search finds.
    pub fn compile(table: &Table) -> Self {
        Self::compile_for(table, Gates::ThreeInput)
    }

    /// The same, for hardware with these gates.
    pub fn compile_for(table: &Table, gates: Gates) -> Self {
        let mut start = Attempt::with_counts();
        let counts = start.usable.clone();
        let cells: Vec<usize> = (0..INPUTS).filter(|input| input % LINE_INPUTS < ONES).collect();
        let is_totalistic = start.decides(&counts, table);
        if !is_totalistic {
            start.usable.extend((0..INPUTS).filter(|&input| input != CENTRE));
        }

        let mut random = Rng::with_seed(1971);
        let mut best: Option<Self> = None;
        let mut effort = 0;
        for number in 0..MOST_ATTEMPTS {
            let mut splits = shuffled(&counts, &mut random);
            // Every other attempt at such a rule splits on single cells from the start.
            if !is_totalistic && number % 2 == 1 {
                splits.clear();
            }
            splits.extend(shuffled(&cells, &mut random));
            let style = Style { splits, greed: 0.35 + 0.5 * random.f32() };

            let mut attempt = start.clone();
            let output = attempt.build(Goal { on: *table, off: !*table }, &style, &mut random);
            let circuit = attempt.pruned(output);
            if best.as_ref().is_none_or(|best| circuit.cost(gates) < best.cost(gates)) {
                best = Some(circuit);
            }
            effort += attempt.effort;
            if effort > EFFORT {
                break;
            }
        }
        best.expect("there is always one attempt")
    }
}

fn shuffled(signals: &[usize], random: &mut Rng) -> Vec<usize> {
    let mut signals = signals.to_vec();
    random.shuffle(&mut signals);
    signals
}

/// The random choices that hold throughout one attempt.
struct Style {
    /// The signals to split on, in order of preference.
    splits: Vec<usize>,
    /// Two signals are used alone when they leave at most this share of the work.
    greed: f32,
}

/// The neighbourhoods that must give 1 and those that must give 0. The others do not matter.
#[derive(Clone, Copy)]
struct Goal {
    on: Table,
    off: Table,
}

impl Goal {
    /// The neighbourhoods that matter.
    #[inline]
    fn cared_for(&self) -> Table {
        self.on | self.off
    }

    #[inline]
    fn within(&self, part: Table) -> Self {
        Self { on: self.on & part, off: self.off & part }
    }

    /// Whether `signal` or its complement is right wherever it matters.
    #[inline]
    fn is_met_by(&self, signal: &Table) -> bool {
        let (on, off) = (&self.on.0, &self.off.0);
        let is_right = |flip: u64| (0..8).all(|word| (signal.0[word] ^ flip) & (on[word] | off[word]) == on[word]);
        is_right(0) || is_right(u64::MAX)
    }

    /// A guess at how much work it is: the geometric mean of the sizes of its two sides.
    #[inline]
    fn difficulty(&self) -> f32 {
        (self.on.count() as f32 * self.off.count() as f32).sqrt()
    }

    /// One goal that stands for separate `parts`. The gate that reads it can invert each part, so the rarer value of
    /// each goes on the same side.
    fn merged(parts: &[Self]) -> Self {
        let mut all = Self { on: Table::NEVER, off: Table::NEVER };
        for &Self { on, off } in parts {
            let (rarer, commoner) = if on.count() <= off.count() { (on, off) } else { (off, on) };
            all = Self { on: all.on | rarer, off: all.off | commoner };
        }
        all
    }
}

/// Two signals, and the difficulty of what they leave undecided.
struct Pair {
    signals: [usize; 2],
    difficulty: f32,
}

/// What the signals that exist can do for a goal.
enum Prospect {
    /// One gate over these meets it.
    Finished([usize; 3]),
    /// None does. This is the pair that settles the most, if any settles anything.
    Unfinished(Option<Pair>),
}

#[derive(Clone)]
struct Attempt {
    /// The inputs, then the output of each gate.
    signals: Vec<Table>,
    gates: Vec<Gate>,
    /// The signals that a new gate may read.
    usable: Vec<usize>,
    /// About how many candidate gates have been tried.
    effort: u64,
}

impl Attempt {
    /// An attempt that can use the cell itself, and the four bits that add up the sums of the three lines.
    fn with_counts() -> Self {
        let mut attempt = Self { signals: input_tables().to_vec(), gates: Vec::new(), usable: Vec::new(), effort: 0 };
        for bit in [ONES, TWOS] {
            for truth in [PARITY, MAJORITY] {
                attempt.add(Gate { inputs: [0, 1, 2].map(|line| line * LINE_INPUTS + bit), truth });
            }
        }
        attempt.usable.push(CENTRE);
        attempt
    }

    /// Adds a gate, and gives its output's signal.
    fn add(&mut self, gate: Gate) -> usize {
        let output = self.signals.len();
        self.signals.push(apply(gate.truth, gate.inputs.map(|input| self.signals[input])));
        self.gates.push(gate);
        self.usable.push(output);
        output
    }

    /// Whether the values of `signals` are enough to tell the value of `table`.
    fn decides(&self, signals: &[usize], table: &Table) -> bool {
        let mut value_by_key = vec![None; 1 << signals.len()];
        (0..512).all(|index| {
            let key = signals.iter().fold(0, |key, &signal| key << 1 | usize::from(self.signals[signal].get(index)));
            *value_by_key[key].get_or_insert(table.get(index)) == table.get(index)
        })
    }

    /// Adds the gate over `inputs` that is true wherever the goal must be.
    fn add_gate_for(&mut self, inputs: [usize; 3], goal: Goal) -> usize {
        let tables = inputs.map(|input| self.signals[input]);
        let is_true_in = |row: &u8| !(apply(1 << row, tables) & goal.on).is_never();
        let truth = (0..8).filter(is_true_in).map(|row| 1 << row).sum();
        self.add(Gate { inputs, truth })
    }

    /// What is still in doubt once two signals are known: up to four separate goals.
    fn undecided(&self, pair: [usize; 2], goal: Goal, into: &mut Vec<Goal>) {
        let [a, b] = pair.map(|signal| self.signals[signal]);
        let parts = [a & b, a & !b, !a & b, !a & !b].map(|part| goal.within(part));
        into.clear();
        into.extend(parts.into_iter().filter(|part| !part.on.is_never() && !part.off.is_never()));
    }

    /// Tries every gate over the usable signals.
    fn prospect(&mut self, goal: Goal, random: &mut Rng) -> Prospect {
        let mut parts = Vec::new();
        let mut best: Option<Pair> = None;
        for (place_of_a, &a) in self.usable.iter().enumerate() {
            for (place_of_b, &b) in self.usable[..place_of_a].iter().enumerate() {
                self.undecided([a, b], goal, &mut parts);
                self.effort += 16 + place_of_b as u64;
                let finishes = |&&c: &&usize| parts.iter().all(|part| part.is_met_by(&self.signals[c]));
                if let Some(&c) = self.usable[..place_of_b].iter().find(finishes) {
                    return Prospect::Finished([a, b, c]);
                }

                // A little noise makes each attempt prefer other pairs.
                let difficulty = parts.iter().map(Goal::difficulty).sum::<f32>() * (1.0 + 0.15 * random.f32());
                let is_easiest = best.as_ref().is_none_or(|best| difficulty < best.difficulty);
                let in_doubt = || parts.iter().map(|part| part.cared_for().count()).sum::<u32>();
                if is_easiest && in_doubt() < goal.cared_for().count() {
                    best = Some(Pair { signals: [a, b], difficulty });
                }
            }
        }
        Prospect::Unfinished(best)
    }

    /// A signal that meets the goal. Unless it is a new gate, it may be the complement.
    fn build(&mut self, goal: Goal, style: &Style, random: &mut Rng) -> usize {
        // The circuit's output is its last gate, so the first goal always gets a new one.
        let is_output = self.effort == 0;
        self.effort += 1;
        if !is_output && let Some(&signal) = self.usable.iter().find(|&&signal| goal.is_met_by(&self.signals[signal])) {
            return signal;
        }

        let inputs = match self.prospect(goal, random) {
            Prospect::Finished(inputs) => inputs,
            Prospect::Unfinished(Some(pair)) if pair.difficulty <= style.greed * goal.difficulty() => {
                let mut parts = Vec::new();
                self.undecided(pair.signals, goal, &mut parts);
                let [a, b] = pair.signals;
                [a, b, self.build(Goal::merged(&parts), style, random)]
            }
            Prospect::Unfinished(_) => {
                let split = self.signal_to_split_on(goal, style);
                let is_set = self.signals[split];
                let where_set = self.build(goal.within(is_set), style, random);
                let where_clear = self.build(goal.within(!is_set), style, random);
                [split, where_set, where_clear]
            }
        };
        self.add_gate_for(inputs, goal)
    }

    /// The first of the style's signals that has some of the goal on each side.
    fn signal_to_split_on(&self, goal: Goal, style: &Style) -> usize {
        let matters = |side: Table| !(side & goal.cared_for()).is_never();
        let divides = |&signal: &usize| matters(self.signals[signal]) && matters(!self.signals[signal]);
        style.splits.iter().copied().find(divides).expect("some cell differs")
    }

    /// The gates that `output` depends on, renumbered.
    fn pruned(&self, output: usize) -> Circuit {
        let mut is_needed = vec![false; self.signals.len()];
        is_needed[output] = true;
        for (number, gate) in self.gates.iter().enumerate().rev() {
            if is_needed[INPUTS + number] {
                for input in gate.inputs {
                    is_needed[input] = true;
                }
            }
        }

        let kept_before = |signal: usize| (INPUTS..signal).filter(|&earlier| is_needed[earlier]).count();
        let renumbered = |signal: usize| if signal < INPUTS { signal } else { INPUTS + kept_before(signal) };
        let mut gates = Vec::new();
        for (number, gate) in self.gates.iter().enumerate() {
            if is_needed[INPUTS + number] {
                gates.push(Gate { inputs: gate.inputs.map(renumbered), ..*gate });
            }
        }
        Circuit { gates }
    }
}
