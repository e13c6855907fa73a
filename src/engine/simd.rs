//! A rule applied to 512 cells at a time: the part that all stepping on the CPU shares.
//! Here a circuit's lines are rows, so it is compiled from the transposed table.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi32};
use std::cell::Cell;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, SimdBase, u32x16};

use crate::rule::circuit::{Circuit, INPUTS, LINE_INPUTS, apply_constant};
use crate::rule::{BinaryRule, Table};

/// The best instruction set that the processor has, unless `AGARIUM_SIMD` holds it down to `avx2` or `baseline`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("AGARIUM_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

/// 512 cells in memory, on a cache line of their own.
#[repr(C, align(64))]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Row(pub [u32; 16]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(cells: u32x16<S>) -> Self {
        Self(cells.to_array())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn ternary<const TRUTH: i32>(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<TRUTH>(a, b, c)
    }
);

/// A three-input gate as one instruction, where there is one. Left to itself, the compiler spends 13 on Life's 8.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has such an instruction"))]
pub fn native_gate<S: Simd, const TRUTH: i32>(inputs: [u32x16<S>; 3]) -> Option<u32x16<S>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = inputs[0].simd.level().as_avx512() {
        let native = |cells: u32x16<S>| bytemuck::cast(cells.to_array());
        let output = ternary::<TRUTH>(avx512, native(inputs[0]), native(inputs[1]), native(inputs[2]));
        return Some(Row(bytemuck::cast(output)).load(inputs[0].simd));
    }
    None
}

/// The three-input gate with this truth table.
#[inline(always)]
pub fn constant_gate<S: Simd, const TRUTH: i32>(inputs: [u32x16<S>; 3]) -> u32x16<S> {
    match native_gate::<S, TRUTH>(inputs) {
        Some(output) => output,
        None => apply_constant::<_, TRUTH>(inputs),
    }
}

/// An expression in three named vectors, as one gate.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $expression:expr) => {
        match native_gate::<
            S,
            {
                let ($a, $b, $c) = (0xf0, 0xcc, 0xaa);
                $expression & 0xff
            },
        >([$a, $b, $c])
        {
            Some(output) => output,
            None => $expression,
        }
    };
}

pub(crate) use gate;

/// Three cells side by side, with their sum.
#[derive(Clone, Copy)]
pub struct Line<S: Simd> {
    /// West, centre and east.
    pub cells: [u32x16<S>; 3],
    pub ones: u32x16<S>,
    pub twos: u32x16<S>,
}

impl<S: Simd> Line<S> {
    #[inline(always)]
    pub fn new(west: u32x16<S>, centre: u32x16<S>, east: u32x16<S>) -> Self {
        let ones = gate!(west, centre, east => west ^ east ^ centre);
        Self {
            cells: [west, centre, east],
            ones,
            twos: gate!(west, centre, east => (west & east) | ((west ^ east) & centre)),
        }
    }

    /// The line of a tile's row, whose cell x is bit x / 16 of word x % 16.
    #[inline(always)]
    pub fn of_row(simd: S, row: &Row) -> Self {
        // Only the word that wraps round moves by a bit.
        let first = Row([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]).load(simd);
        let last = Row([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]).load(simd);
        let centre = row.load(simd);
        Self::new(centre.slide::<15>(centre) << first, centre, centre.slide::<1>(centre) >> last)
    }

    #[inline(always)]
    pub fn rows(&self) -> [Row; 3] {
        let [west, centre, east] = self.cells;
        [Row::of(west), Row::of(centre), Row::of(east)]
    }

    #[inline(always)]
    pub fn centre(&self) -> u32x16<S> {
        self.cells[1]
    }
}

/// Conway's rule in six three-input gates: the circuit of `shaders/life.wgsl`, on its side.
#[inline(always)]
pub fn life<S: Simd>(above: &Line<S>, own: &Line<S>, below: &Line<S>) -> u32x16<S> {
    let [west, centre, east] = own.cells;
    let upper = above.twos;
    let lower = below.twos;
    let Line { ones, twos, .. } = Line::new(above.ones, west, below.ones);
    let f = gate!(ones, centre, east => east ^ (ones | (centre & !east)));
    let g = gate!(twos, centre, f => (centre | f) & !(f ^ twos));
    let h = gate!(upper, g, lower => (g ^ upper ^ lower) & !(g & upper));
    gate!(h, g, f => h & (g | f))
}

/// How a two-state rule is run on lines that are at hand.
pub enum Stepper {
    Life,
    /// For even generations, then for odd ones.
    Programs([Program; 2]),
}

impl Stepper {
    pub fn new(rule: &BinaryRule) -> Self {
        if rule.steps_as_life() { Self::Life } else { Self::Programs(rule.map_phases(Program::new)) }
    }

    /// Steps `rows`, whose lines are `lines` less the first and the last.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, odd: bool, registers: &mut [Row], lines: &[Line<S>], rows: &mut [u32x16<S>]) {
        let Self::Programs(programs) = self else {
            for (number, row) in rows.iter_mut().enumerate() {
                *row = life(&lines[number], &lines[number + 1], &lines[number + 2]);
            }
            return;
        };
        for (batch, rows) in rows.chunks_mut(BATCH).enumerate() {
            for (number, line) in lines[batch * BATCH..][..rows.len() + 2].iter().enumerate() {
                Program::set_line(registers, number, line);
            }
            let next = programs[usize::from(odd)].run(simd, registers, rows.len());
            for (row, next) in rows.iter_mut().zip(next) {
                *row = next.load(simd);
            }
        }
    }

    /// How many rows of registers the programs need.
    pub fn registers(&self) -> usize {
        match self {
            Self::Life => 0,
            Self::Programs([even, odd]) => even.registers.max(odd.registers),
        }
    }
}

/// Rows that a program takes through each gate before the next, to spread the cost of choosing the gate.
pub const BATCH: usize = 16;
/// Rows in a register: a batch, and the lines above and below it.
const REGISTER: usize = BATCH + 2;

/// A circuit with a place in the registers for each signal. Places are reused, so that they stay in cache.
#[derive(Clone)]
pub struct Program {
    steps: Vec<Instruction>,
    registers: usize,
}

/// A gate, with the first rows of its registers.
#[derive(Clone, Copy)]
struct Instruction {
    truth: u8,
    inputs: [usize; 3],
    output: usize,
}

impl Program {
    pub fn new(table: &Table) -> Self {
        let gates = Circuit::compile(&table.rearranged(|x, y| (y, x))).gates;
        // The three lines of a row are one register, read from its first, second and third rows on.
        let mut places: Vec<usize> =
            (0..INPUTS).map(|input| input % LINE_INPUTS * REGISTER + input / LINE_INPUTS).collect();
        let mut program = Self { steps: Vec::new(), registers: LINE_INPUTS * REGISTER };
        let mut free = Vec::new();
        for (number, gate) in gates.iter().enumerate() {
            let output = free.pop().unwrap_or(program.registers);
            program.registers = program.registers.max(output + REGISTER);
            program.steps.push(Instruction {
                truth: gate.truth,
                inputs: gate.inputs.map(|input| places[input]),
                output,
            });
            places.push(output);
            for input in gate.inputs {
                let is_read_later = gates[number + 1..].iter().any(|later| later.inputs.contains(&input));
                if input >= INPUTS && !is_read_later && !free.contains(&places[input]) {
                    free.push(places[input]);
                }
            }
        }
        program
    }

    /// How many rows of registers it needs.
    pub fn registers(&self) -> usize {
        self.registers
    }

    /// Sets one of the batch's lines. Line 0 is above its first row.
    #[inline(always)]
    pub fn set_line<S: Simd>(registers: &mut [Row], number: usize, line: &Line<S>) {
        let [west, centre, east] = line.cells;
        for (input, cells) in [west, centre, east, line.ones, line.twos].into_iter().enumerate() {
            registers[input * REGISTER + number] = Row::of(cells);
        }
    }

    /// The next state of `rows` rows, whose lines have been set.
    pub fn run<'a, S: Simd>(&self, simd: S, registers: &'a mut [Row], rows: usize) -> &'a [Row] {
        let cells = Cell::from_mut(&mut *registers).as_slice_of_cells();
        simd.vectorize(
            #[inline(always)]
            || {
                for &Instruction { truth, inputs, output } in &self.steps {
                    let a = &cells[inputs[0]..][..rows];
                    let b = &cells[inputs[1]..][..rows];
                    let c = &cells[inputs[2]..][..rows];
                    let output = &cells[output..][..rows];
                    seq_macro::seq!(TRUTH in 0..=255 {
                        match truth {
                            #(TRUTH => for row in 0..rows {
                                let inputs = [a[row].get().load(simd), b[row].get().load(simd), c[row].get().load(simd)];
                                output[row].set(Row::of(constant_gate::<S, TRUTH>(inputs)));
                            },)*
                        }
                    });
                }
            },
        );
        &registers[self.steps[self.steps.len() - 1].output..][..rows]
    }
}
