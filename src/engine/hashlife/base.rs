//! The bottom of the recursion: 64 x 64 cells stepped by brute force, in eight vectors for each plane.
//!
//! Vector n holds rows n, n + 8 and so on, each as its west half and its east half. The rows above and below a vector's
//! are then whole vectors.

use std::array;
use std::sync::Arc;

use fearless_simd::{Bytes, Level, Simd, SimdBase, dispatch, u32x16, u64x8};

use super::id::Id;
use super::leaf::Leaf;
use super::nodes::Nodes;
use super::patch;
use super::table::Cramped;
use super::writer::Writer;
use crate::engine::layered::{Sheets, Stages};
use crate::engine::simd::{self, Line, Row, Stepper, life_in_row};
use crate::rule::family::logic::Probe;
use crate::rule::{BinaryRule, Form, MAX_PLANES, Rule, RuleFile};

const SIDE: usize = 64;
const VECTORS: usize = 8;

/// One plane of 64 x 64 cells.
type Square<S> = [u32x16<S>; VECTORS];

/// A rule, and the room to run it in.
#[derive(Clone)]
pub enum BaseCase {
    Planes(OnPlanes),
    /// See [`patch`].
    Patches(Level, Arc<RuleFile>),
}

#[derive(Clone)]
pub struct OnPlanes {
    level: Level,
    stepper: Stepper,
    registers: Vec<Row>,
    /// For a layered rule.
    stages: Option<Stages>,
    sheets: Vec<Row>,
}

/// At most 16 generations.
#[derive(Clone, Copy)]
pub struct Generations {
    pub count: u32,
    pub is_first_odd: bool,
}

impl Generations {
    /// Whether each is odd.
    #[inline(always)]
    fn parities(self) -> impl Iterator<Item = bool> {
        (0..self.count).map(move |done| self.is_first_odd ^ (done % 2 == 1))
    }
}

impl BaseCase {
    /// `None` for a rule that HashLife does not run.
    pub fn new(rule: &Rule) -> Option<Self> {
        match rule.as_stepped().form() {
            Form::Binary(rule) => Some(Self::Planes(OnPlanes::new(rule, None))),
            Form::Layered(rule) => Some(Self::Planes(OnPlanes::new(&rule.base, Some(Stages::new(rule))))),
            Form::Tree(file) => Some(Self::Patches(simd::level(), file.clone())),
            Form::Lerman { .. } | Form::Ranged(_) => None,
        }
    }

    /// Nodes with the kind of leaves that it works on.
    pub fn empty_nodes(&self, planes: usize) -> Nodes {
        match self {
            Self::Planes(_) => Nodes::new(planes),
            Self::Patches(_, file) => Nodes::of_patches(planes, &file.lookup().passive),
        }
    }

    pub fn is_life(&self) -> bool {
        matches!(self, Self::Planes(OnPlanes { stepper: Stepper::Life, stages: None, .. }))
    }

    /// The middle of four leaves, some generations on.
    #[inline(always)]
    pub fn advance(&mut self, nodes: &mut Writer, quarters: [Id; 4], generations: Generations) -> Result<Id, Cramped> {
        match self {
            Self::Planes(rule) => rule.advance(nodes, quarters, generations),
            Self::Patches(level, file) => {
                let [nw, ne, sw, se] = quarters;
                let patches = [&nodes.patch(nw), &nodes.patch(ne), &nodes.patch(sw), &nodes.patch(se)];
                let middle = dispatch!(*level, _simd => patch::advance(file.lookup(), patches, generations.count));
                nodes.add_patch(middle)
            }
        }
    }
}

impl OnPlanes {
    fn new(base: &BinaryRule, stages: Option<Stages>) -> Self {
        let stepper = Stepper::new(base);
        let registers = vec![Row::default(); stepper.registers()];
        let sheets = vec![Row::default(); VECTORS * stages.as_ref().map_or(0, Stages::sheets)];
        Self { level: simd::level(), stepper, registers, stages, sheets }
    }

    #[inline(always)]
    fn advance(&mut self, nodes: &mut Writer, quarters: [Id; 4], generations: Generations) -> Result<Id, Cramped> {
        if let Some(stages) = self.stages {
            let middle =
                dispatch!(self.level, simd => self.advance_layers(simd, &stages, nodes, quarters, generations));
            return nodes.add_leaf(&middle[..nodes.planes()]);
        }
        let middle = dispatch!(self.level, simd => self.advance_two_states(simd, nodes, quarters, generations));
        nodes.add_leaf(&[middle])
    }

    #[inline(always)]
    fn advance_two_states<S: Simd>(
        &mut self,
        simd: S,
        nodes: &Writer,
        quarters: [Id; 4],
        generations: Generations,
    ) -> Leaf {
        let mut square = load(simd, nodes, quarters, 0);
        if let Stepper::Life = self.stepper {
            for _ in 0..generations.count {
                step_life(&mut square);
            }
            return middle_of(square);
        }
        for is_odd in generations.parities() {
            self.stepper.step(simd, is_odd, &mut self.registers, &lines_of(&square), &mut square);
        }
        middle_of(square)
    }

    #[inline(always)]
    fn advance_layers<S: Simd>(
        &mut self,
        simd: S,
        stages: &Stages,
        nodes: &Writer,
        quarters: [Id; 4],
        generations: Generations,
    ) -> [Leaf; MAX_PLANES] {
        let mut sheets = Sheets { rows: &mut self.sheets, height: VECTORS };
        for plane in 0..nodes.planes() {
            write(load(simd, nodes, quarters, plane), sheets.sheet(plane));
        }
        let mut signals = stages.signal(simd, &mut sheets, 0..VECTORS);
        for is_odd in generations.parities() {
            for (sheet, probe) in stages.probes_of(signals) {
                let mut square = read(simd, sheets.sheet(sheet));
                let lines = lines_of(&square);
                match probe {
                    Probe::Base => self.stepper.step(simd, is_odd, &mut self.registers, &lines, &mut square),
                    Probe::Count(threshold) => stages.with_counter(
                        threshold,
                        #[inline(always)]
                        |counter| {
                            for n in 0..VECTORS {
                                square[n] = counter.is_reached(&lines[n], &lines[n + 1], &lines[n + 2]);
                            }
                        },
                    ),
                }
                write(square, sheets.sheet(sheet));
            }
            signals = stages.update(simd, &mut sheets, 0..VECTORS);
        }
        let mut middle = [Leaf::default(); MAX_PLANES];
        for (plane, leaf) in middle[..nodes.planes()].iter_mut().enumerate() {
            *leaf = middle_of(read(simd, sheets.sheet(plane)));
        }
        middle
    }
}

/// The rows of four leaves, with each cell that is live under Life while it could still affect their middle's future.
pub fn visited_in_life(nodes: &Writer, quarters: [Id; 4]) -> [u64; SIDE] {
    dispatch!(simd::level(), simd => {
        let mut square = load(simd, nodes, quarters, 0);
        let mut visited = [0; SIDE];
        for margin in 0..SIDE / 4 {
            let vectors: [[u64; VECTORS]; VECTORS] = bytemuck::cast(square.map(Row::of));
            for y in margin..SIDE - margin {
                visited[y] |= vectors[y % VECTORS][y / VECTORS] & u64::MAX << margin & u64::MAX >> margin;
            }
            step_life(&mut square);
        }
        visited
    })
}

/// Each line is made only when it is needed. With narrow registers, all of [`lines_of`] would go through memory.
#[inline(always)]
fn step_life<S: Simd>(square: &mut Square<S>) {
    let [first, .., last] = *square;
    let mut lines = [line(rows_above(last)), line(first)];
    let below_last = rows_below(first);
    seq_macro::seq!(N in 0..8 {
        let n: usize = N;
        let below = line(square.get(n + 1).copied().unwrap_or(below_last));
        let [above, own] = lines;
        square[n] = life_in_row(n, &above, &own, &below);
        lines.copy_from_slice(&[own, below]);
    });
}

/// Given the last vector, the rows just above those of the first.
#[inline(always)]
fn rows_above<S: Simd>(last: u32x16<S>) -> u32x16<S> {
    last.slide::<14>(last)
}

/// Given the first vector, the rows just below those of the last.
#[inline(always)]
fn rows_below<S: Simd>(first: u32x16<S>) -> u32x16<S> {
    first.slide::<2>(first)
}

#[inline(always)]
fn load<S: Simd>(simd: S, nodes: &Writer, quarters: [Id; 4], plane: usize) -> Square<S> {
    // The array is written out because its `map` is not inlined.
    let leaf = |index: usize| nodes.leaf_plane(quarters[index], plane);
    let leaves = [leaf(0), leaf(1), leaf(2), leaf(3)];
    let mut square = [u32x16::splat(simd, 0); VECTORS];
    for (n, cells) in square.iter_mut().enumerate() {
        *cells = Row(array::from_fn(|word| leaves[word / 8 * 2 + word % 2].0[4 * n + word / 2 % 4])).load(simd);
    }
    square
}

#[inline(always)]
fn read<S: Simd>(simd: S, sheet: &[Row]) -> Square<S> {
    let mut square = [u32x16::splat(simd, 0); VECTORS];
    for (cells, row) in square.iter_mut().zip(&sheet[..VECTORS]) {
        *cells = row.load(simd);
    }
    square
}

#[inline(always)]
fn write<S: Simd>(square: Square<S>, sheet: &mut [Row]) {
    for (row, cells) in sheet[..VECTORS].iter_mut().zip(square) {
        *row = Row::of(cells);
    }
}

#[inline(always)]
fn line<S: Simd>(cells: u32x16<S>) -> Line<S> {
    let rows: u64x8<S> = cells.bitcast();
    Line::new((rows << 1).bitcast(), cells, (rows >> 1).bitcast())
}

/// The line of each vector, after the line above the first and before the line below the last.
#[inline(always)]
fn lines_of<S: Simd>(square: &Square<S>) -> [Line<S>; VECTORS + 2] {
    let [first, .., last] = *square;
    let mut lines = [line(rows_above(last)); VECTORS + 2];
    for n in 0..VECTORS {
        lines[n + 1] = line(square[n]);
    }
    lines[VECTORS + 1] = line(rows_below(first));
    lines
}

#[inline(always)]
fn middle_of<S: Simd>(square: Square<S>) -> Leaf {
    let mut middle = Leaf::default();
    for (words, cells) in middle.0.as_chunks_mut::<4>().0.iter_mut().zip(square) {
        let shifted: u32x16<S> = (cells.bitcast::<u64x8<S>>() >> 16).bitcast();
        *words = [shifted[4], shifted[6], shifted[8], shifted[10]];
    }
    middle
}
