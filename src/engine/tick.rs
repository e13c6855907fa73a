//! One generation of a [`Pattern`] at a time, for work that looks at every generation of something small.
//! There is nothing to set up or read back, so a glider takes a microsecond where an engine would take hundreds.

use std::array;
use std::cell::RefCell;

use fearless_simd::{Bytes, Simd, SimdBase, dispatch, u32x16, u64x8};

use super::simd::{Line, Row, Stepper, level};
use crate::rule::BinaryRule;
use crate::universe::pattern::node::Leaf;
use crate::universe::{Pattern, Topology};

thread_local! {
    static REGISTERS: RefCell<Vec<Row>> = const { RefCell::new(Vec::new()) };
}

pub struct Ticker(Stepper);

impl Ticker {
    pub fn new(rule: &BinaryRule) -> Self {
        Self(Stepper::new(rule))
    }

    /// The generation after `cells`, which is an `odd` one or not.
    pub fn tick(&self, topology: &Topology, cells: &Pattern, odd: bool) -> Pattern {
        let on_plane = |cells: &Pattern| {
            cells.map_neighbourhoods(&|around| {
                REGISTERS.with_borrow_mut(|registers| {
                    registers.resize(self.0.registers().max(registers.len()), Row::default());
                    dispatch!(level(), simd => next_leaf(simd, around, &self.0, odd, registers))
                })
            })
        };
        let board = topology.board();
        let bounds = cells.bounds().unwrap_or_default();
        if !topology.is_glued() || board.encloses(bounds.grown(1)) {
            return on_plane(cells).crop(board);
        }
        on_plane(&topology.unfolded(cells, topology.reach_of(bounds).grown(1))).crop(board)
    }
}

#[inline(always)]
fn next_leaf<S: Simd>(simd: S, around: [&Leaf; 9], stepper: &Stepper, odd: bool, registers: &mut [Row]) -> Box<Leaf> {
    // The west, own and east words of each row from the one above the leaf to the one below.
    let mut columns = [[0; 66]; 3];
    for (side, column) in columns.iter_mut().enumerate() {
        column[1..65].copy_from_slice(around[3 + side]);
        column[0] = around[side][63];
        column[65] = around[6 + side][0];
    }
    // Vector n holds rows n, n + 8 and so on, so that the rows above and below are whole vectors.
    let zero = u32x16::splat(simd, 0);
    let mut lines = [Line::new(zero, zero, zero); 10];
    let mut rows = [zero; 8];
    for (n, line) in lines.iter_mut().enumerate() {
        let words = |side: usize| -> [u64; 8] { array::from_fn(|lane| columns[side][8 * lane + n]) };
        let west = u64x8::load_array(simd, words(0));
        let own = u64x8::load_array(simd, words(1));
        let east = u64x8::load_array(simd, words(2));
        *line = Line::new((own << 1 | west >> 63).bitcast(), own.bitcast(), (own >> 1 | east << 63).bitcast());
    }
    stepper.step(simd, odd, registers, &lines, &mut rows);
    let words: [[u64; 8]; 8] = bytemuck::cast(rows.map(Row::of));
    Box::new(array::from_fn(|y| words[y % 8][y / 8]))
}
