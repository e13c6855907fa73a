//! The people on the game's board, and their generations under the Immigration rule.
//!
//! The computer's player tries thousands of futures for each move, and an engine would take longer to start than all
//! of them take to run. So the board is kept in two vectors for each plane, with a row in each word, and goes through
//! the same stages that the engines run the rule with.

use std::sync::LazyLock;

use fearless_simd::{Simd, SimdBase, dispatch, u32x16};

use super::board::{SIDE, Side};
use crate::engine::layered::{Sheets, Stages};
use crate::engine::simd::{Line, Row, level, life};
use crate::rule::family::logic::Probe;
use crate::rule::{BinaryRule, Family, Layered};
use crate::universe::Point;

const ROWS: usize = SIDE as usize;
const ROW_MASK: u32 = (1 << SIDE) - 1;
const LANES: usize = 16;
/// The vectors, and the words, in one sheet. The words past the board's rows are 0.
const VECTORS: usize = ROWS.div_ceil(LANES);
const WORDS: usize = VECTORS * LANES;

static IMMIGRATION: LazyLock<Stages> =
    LazyLock::new(|| Stages::new(&Layered { base: BinaryRule::life(), family: Family::Immigration }));

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct People {
    /// The rule's two planes. The first side is state 1 and the second is state 2, so each has a plane to itself.
    /// Cell x of row y is bit x of word y.
    planes: [[u32; WORDS]; 2],
}

fn plane_of(side: Side) -> usize {
    match side {
        Side::First => 0,
        Side::Second => 1,
    }
}

impl People {
    /// `cell` must be on the board.
    pub fn owner(&self, cell: Point) -> Option<Side> {
        let is_there = |side: &Side| self.planes[plane_of(*side)][cell.y as usize] >> cell.x & 1 == 1;
        [Side::First, Side::Second].into_iter().find(is_there)
    }

    pub fn count(&self, side: Side) -> u32 {
        self.planes[plane_of(side)].iter().map(|row| row.count_ones()).sum()
    }

    /// `cell` must be an empty cell of the board.
    pub fn add(&mut self, cell: Point, side: Side) {
        self.planes[plane_of(side)][cell.y as usize] |= 1 << cell.x;
    }

    pub fn advance(&mut self, generations: u32) {
        dispatch!(level(), simd => self.advance_with(simd, generations));
    }

    #[inline(always)]
    fn advance_with<S: Simd>(&mut self, simd: S, generations: u32) {
        let stages = &*IMMIGRATION;
        let planes: &mut [u32] = self.planes.as_flattened_mut();
        let mut rows = vec![Row::default(); VECTORS * stages.sheets()];
        words_of(&mut rows)[..planes.len()].copy_from_slice(planes);

        let mut sheets = Sheets { rows: &mut rows, height: VECTORS };
        let mut signals = stages.signal(simd, &mut sheets, 0..VECTORS);
        for _ in 0..generations {
            for (sheet, probe) in stages.probes_of(signals) {
                run_probe(simd, stages, probe, sheets.sheet(sheet));
            }
            signals = stages.update(simd, &mut sheets, 0..VECTORS);
        }
        planes.copy_from_slice(&words_of(&mut rows)[..planes.len()]);
    }
}

fn words_of(rows: &mut [Row]) -> &mut [u32] {
    bytemuck::cast_slice_mut(rows)
}

/// Replaces the signal in a sheet with what the probe sees of it around each cell.
#[inline(always)]
fn run_probe<S: Simd>(simd: S, stages: &Stages, probe: Probe, sheet: &mut [Row]) {
    // The rows, with the last one again before them and the first one again after.
    let rows = &words_of(sheet)[..ROWS];
    let mut ring = [0; WORDS + 2];
    ring[0] = rows[ROWS - 1];
    ring[1..=ROWS].copy_from_slice(rows);
    ring[ROWS + 1] = rows[0];

    for (vector, seen) in sheet.iter_mut().enumerate() {
        let above = line_of(simd, &ring[vector * LANES..]);
        let own = line_of(simd, &ring[vector * LANES + 1..]);
        let below = line_of(simd, &ring[vector * LANES + 2..]);
        match probe {
            Probe::Base => *seen = Row::of(life(&above, &own, &below)),
            Probe::Count(threshold) => stages.with_counter(
                threshold,
                #[inline(always)]
                |counter| *seen = Row::of(counter.is_reached(&above, &own, &below)),
            ),
        }
    }
    words_of(sheet)[ROWS..].fill(0);
}

/// The first sixteen of `rows`, with their cells' neighbours to the west and the east round the torus.
#[inline(always)]
fn line_of<S: Simd>(simd: S, rows: &[u32]) -> Line<S> {
    let own = u32x16::from_slice(simd, &rows[..LANES]);
    let last = SIDE as u32 - 1;
    let west = (own << 1 | own >> last) & ROW_MASK;
    let east = (own >> 1 | own << last) & ROW_MASK;
    Line::new(west, own, east)
}
