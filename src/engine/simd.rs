//! A rule applied to 512 cells at a time: the part that all stepping on the CPU shares.
//! Here a circuit's lines are rows, so it is compiled from the transposed table.

use std::cell::Cell;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, SimdBase, u32x8, u32x16};

use super::gates::{gate, gate_rows, has_native_gates};
pub use super::row::Row;
use crate::rule::circuit::{Circuit, INPUTS, LINE_INPUTS};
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
        let mut west = centre.slide::<15>(centre) << first;
        let mut east = centre.slide::<1>(centre) >> last;
        if !has_native_gates(simd) {
            // In narrower registers, the half that does not wrap round is cheaper to read again than to shuffle.
            west = simd.combine_u32x8(simd.split_u32x16(west).0, u32x8::from_slice(simd, &row.0[7..15]));
            east = simd.combine_u32x8(u32x8::from_slice(simd, &row.0[1..9]), simd.split_u32x16(east).1);
        }
        Self::new(west, centre, east)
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

/// Conway's rule.
#[inline(always)]
pub fn life<S: Simd>(above: &Line<S>, own: &Line<S>, below: &Line<S>) -> u32x16<S> {
    life_in_row(0, above, own, below)
}

/// The same, in a loop over rows. Where that is unrolled, an even row and the one after it share some gates.
#[inline(always)]
pub fn life_in_row<S: Simd>(number: usize, above: &Line<S>, own: &Line<S>, below: &Line<S>) -> u32x16<S> {
    if has_native_gates(own.ones.simd) {
        life_in_three_input_gates(above, own, below)
    } else if number.is_multiple_of(2) {
        life_in_two_input_gates(own.centre(), [own, below], above)
    } else {
        life_in_two_input_gates(own.centre(), [above, own], below)
    }
}

/// Fourteen gates, which a search found. The cell is in the middle of one of the `pair`, and `outer` is the third line.
#[inline(always)]
fn life_in_two_input_gates<S: Simd>(cell: u32x16<S>, [upper, lower]: [&Line<S>; 2], outer: &Line<S>) -> u32x16<S> {
    // These four serve both rows of the pair.
    let pair_ones = upper.ones ^ lower.ones;
    let pair_twos = upper.twos ^ lower.twos;
    let pair_fours = upper.twos & lower.twos;
    let mixed = pair_twos ^ lower.ones;

    // The sum of all nine cells must be 3, or else 4 with the cell live. Each of three tests rules out some other sums.
    let ones_differ = pair_ones | (upper.ones ^ outer.ones);
    let is_odd_or_live = (pair_ones ^ outer.ones) | cell;
    let has_wrong_twos = ones_differ ^ pair_twos ^ outer.twos;
    let has_right_fours = (mixed | ones_differ) ^ pair_fours;
    is_odd_or_live & has_right_fours & !has_wrong_twos
}

/// Six gates: the circuit of `shaders/life.wgsl`, on its side.
#[inline(always)]
fn life_in_three_input_gates<S: Simd>(above: &Line<S>, own: &Line<S>, below: &Line<S>) -> u32x16<S> {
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
#[derive(Clone)]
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
                *row = life_in_row(number, &lines[number], &lines[number + 1], &lines[number + 2]);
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
                    gate_rows(simd, truth, [a, b, c], &cells[output..][..rows]);
                }
            },
        );
        &registers[self.steps[self.steps.len() - 1].output..][..rows]
    }
}
