//! A transition table as a circuit of three-input gates, from which the WGSL and the SIMD code both come.
//!
//! A kernel sees a neighbourhood as three *lines* of three cells, and adds up each line once for the three
//! neighbourhoods that share it. So the inputs are the nine cells and each line's two-bit sum. Lines are
//! columns here; a kernel whose lines are rows compiles the transposed table. `synthesis.rs` finds the circuits.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::Table;

/// Inputs of one line: its three cells, then the low and the high bit of their sum.
pub const LINE_INPUTS: usize = 5;
pub const ONES: usize = 3;
pub const TWOS: usize = 4;
/// Signals below this number are inputs; signal `INPUTS + n` is the output of gate `n`.
pub const INPUTS: usize = 3 * LINE_INPUTS;

pub const PARITY: u8 = 0x96;
pub const MAJORITY: u8 = 0xe8;

/// Any function of three signals: bit `4a + 2b + c` of `truth` is its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gate {
    pub inputs: [usize; 3],
    pub truth: u8,
}

/// What the hardware does in one instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Gates {
    /// Any function of three words, as on NVIDIA's GPUs.
    ThreeInput,
    TwoInput,
}

/// Gates in an order of evaluation. The last one gives the next state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Circuit {
    pub gates: Vec<Gate>,
}

impl Circuit {
    /// How many of the hardware's gates it takes.
    pub fn cost(&self, gates: Gates) -> usize {
        match gates {
            Gates::ThreeInput => self.gates.len(),
            Gates::TwoInput => self.gates.iter().map(|gate| super::spelling::operators(gate.truth)).sum(),
        }
    }

    /// The function that the circuit computes.
    pub fn table(&self) -> Table {
        let mut signals = input_tables().to_vec();
        for gate in &self.gates {
            signals.push(apply(gate.truth, gate.inputs.map(|input| signals[input])));
        }
        signals[signals.len() - 1]
    }
}

/// Anything that holds many cells side by side.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}
impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

/// Evaluates a gate of two inputs: bit `2b + c` of `truth` is its value.
macro_rules! two_input_gate {
    ($truth:expr, $b:ident, $c:ident) => {
        match $truth {
            0 => $b ^ $b,
            1 => !($b | $c),
            2 => $c & !$b,
            3 => !$b,
            4 => $b & !$c,
            5 => !$c,
            6 => $b ^ $c,
            7 => !($b & $c),
            8 => $b & $c,
            9 => !($b ^ $c),
            10 => $c,
            11 => !($b & !$c),
            12 => $b,
            13 => !($c & !$b),
            14 => $b | $c,
            _ => !($b ^ $b),
        }
    };
}

pub(crate) use two_input_gate;

/// Evaluates a gate.
#[inline(always)]
pub fn apply<T: Bits>(truth: u8, [a, b, c]: [T; 3]) -> T {
    let without_a = two_input_gate!(truth & 15, b, c);
    let changed_by_a = two_input_gate!((truth ^ truth >> 4) & 15, b, c);
    without_a ^ (a & changed_by_a)
}

/// The same for a gate that is known when the program is compiled. The other fifteen cases of each half are dropped
/// before anything is inlined, which saves minutes of compiling where a kernel has a case for every gate.
#[inline(always)]
pub fn apply_constant<T: Bits, const TRUTH: i32>([a, b, c]: [T; 3]) -> T {
    let without_a = two_input_gate!(const { TRUTH & 15 }, b, c);
    let changed_by_a = two_input_gate!(const { (TRUTH ^ TRUTH >> 4) & 15 }, b, c);
    without_a ^ (a & changed_by_a)
}

/// The value of each input in every neighbourhood.
pub(super) fn input_tables() -> [Table; INPUTS] {
    let cell = |column: usize, row: usize| Table::from_fn(|index| index >> (8 - 3 * row - column) & 1 == 1);
    std::array::from_fn(|input| {
        let column = input / LINE_INPUTS;
        match input % LINE_INPUTS {
            ONES => apply(PARITY, [0, 1, 2].map(|row| cell(column, row))),
            TWOS => apply(MAJORITY, [0, 1, 2].map(|row| cell(column, row))),
            row => cell(column, row),
        }
    })
}
