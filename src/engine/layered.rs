//! The stages of a layered rule that look at one cell at a time, on vectors. See [`crate::rule::family::logic`].
//!
//! The cells lie in *sheets* of rows: one for each plane, and then one for each signal. Whoever owns the sheets knows
//! which cells are neighbours, and runs the probes on the signals' sheets in place.

use std::array;
use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Simd, SimdBase, u32x16};

use super::simd::{Line, Row};
use crate::rule::family::logic::{Logic, LogicUser, MAX_SIGNALS, Planes, Probe, Signals, Threshold};
use crate::rule::{Family, Layered, MAX_PLANES, Neighbourhood};

/// Sheets of equal height, one after another.
pub struct Sheets<'a> {
    pub rows: &'a mut [Row],
    pub height: usize,
}

impl Sheets<'_> {
    #[inline(always)]
    pub fn sheet(&mut self, number: usize) -> &mut [Row] {
        &mut self.rows[number * self.height..][..self.height]
    }
}

/// Which signals some cell gives. A probe would find nothing of the others.
#[derive(Debug, Clone, Copy, Default)]
pub struct SignalSet(u32);

#[derive(Debug, Clone, Copy)]
pub struct Stages {
    family: Family,
    neighbourhood: Neighbourhood,
    planes: usize,
    probes: &'static [Probe],
}

impl Stages {
    pub fn new(rule: &Layered) -> Self {
        let Layered { base, family } = *rule;
        Self { family, neighbourhood: base.neighbourhood(), planes: family.planes(), probes: family.probes() }
    }

    pub fn sheets(&self) -> usize {
        self.planes + self.probes.len()
    }

    /// The probes that have something to look at, each with the number of its sheet.
    #[inline(always)]
    pub fn probes_of(&self, given: SignalSet) -> impl Iterator<Item = (usize, Probe)> {
        let probes = self.probes.iter().enumerate().filter(move |(signal, _)| given.0 >> signal & 1 == 1);
        probes.map(|(signal, &probe)| (self.planes + signal, probe))
    }

    /// Works out the signals of some rows from their planes.
    #[inline(never)]
    pub fn signal<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) -> SignalSet {
        self.family.with_logic(Sweep::<S, false> { simd, sheets, rows })
    }

    /// Moves some rows on to their next states, once the probes have run, and then works out their signals.
    #[inline(never)]
    pub fn update<S: Simd>(&self, simd: S, sheets: &mut Sheets, rows: Range<usize>) -> SignalSet {
        self.family.with_logic(Sweep::<S, true> { simd, sheets, rows })
    }

    /// Runs `work` with a counting probe as constants, so that it compiles to a few gates.
    #[inline(always)]
    pub fn with_counter(&self, threshold: Threshold, work: impl FnOnce(Counter)) {
        use Neighbourhood::{Hexagonal, Moore, VonNeumann};
        use Threshold::{One, Two};
        match (threshold, self.neighbourhood) {
            (One, Moore) => work(Counter { threshold: One, neighbourhood: Moore }),
            (One, Hexagonal) => work(Counter { threshold: One, neighbourhood: Hexagonal }),
            (One, VonNeumann) => work(Counter { threshold: One, neighbourhood: VonNeumann }),
            (Two, Moore) => work(Counter { threshold: Two, neighbourhood: Moore }),
            (Two, Hexagonal) => work(Counter { threshold: Two, neighbourhood: Hexagonal }),
            (Two, VonNeumann) => work(Counter { threshold: Two, neighbourhood: VonNeumann }),
        }
    }
}

/// A probe that counts.
#[derive(Clone, Copy)]
pub struct Counter {
    threshold: Threshold,
    neighbourhood: Neighbourhood,
}

impl Counter {
    #[inline(always)]
    pub fn is_reached<S: Simd>(self, above: &Line<S>, own: &Line<S>, below: &Line<S>) -> u32x16<S> {
        self.threshold.is_reached(self.neighbourhood, [above.cells, own.cells, below.cells])
    }
}

/// One pass down some rows of every sheet.
struct Sweep<'a, 'b, S, const UPDATES: bool> {
    simd: S,
    sheets: &'a mut Sheets<'b>,
    rows: Range<usize>,
}

impl<S: Simd, const UPDATES: bool> LogicUser for Sweep<'_, '_, S, UPDATES> {
    type Output = SignalSet;

    #[inline(always)]
    fn use_logic<L: Logic>(self, logic: L) -> SignalSet {
        self.simd.vectorize(
            #[inline(always)]
            || self.run(logic),
        )
    }
}

impl<S: Simd, const UPDATES: bool> Sweep<'_, '_, S, UPDATES> {
    #[inline(always)]
    fn run<L: Logic>(self, logic: L) -> SignalSet {
        let Self { simd, sheets, rows } = self;
        let signal_count = L::PROBES.len();
        let height = sheets.height;
        let all = Cell::from_mut(&mut *sheets.rows).as_slice_of_cells();
        let sheet = |number: usize| &all[number * height + rows.start..][..rows.len()];
        // The loops below stop short of the spare entries.
        let planes: [&[Cell<Row>]; MAX_PLANES] = array::from_fn(|plane| sheet(plane.min(L::PLANES - 1)));
        let signals: [&[Cell<Row>]; MAX_SIGNALS] =
            array::from_fn(|signal| sheet(L::PLANES + signal.min(signal_count - 1)));

        let zero = u32x16::splat(simd, 0);
        let mut given: Signals<u32x16<S>> = [zero; MAX_SIGNALS];
        for row in 0..rows.len() {
            let mut cell: Planes<u32x16<S>> = [zero; MAX_PLANES];
            for plane in 0..L::PLANES {
                cell[plane] = planes[plane][row].get().load(simd);
            }
            if UPDATES {
                let mut seen: Signals<u32x16<S>> = [zero; MAX_SIGNALS];
                for signal in 0..signal_count {
                    seen[signal] = signals[signal][row].get().load(simd);
                }
                cell = logic.next(&cell, &seen);
                for plane in 0..L::PLANES {
                    planes[plane][row].set(Row::of(cell[plane]));
                }
            }
            let next_signals = logic.signals(&cell);
            for signal in 0..signal_count {
                signals[signal][row].set(Row::of(next_signals[signal]));
                given[signal] |= next_signals[signal];
            }
        }
        let mut set = SignalSet::default();
        for (signal, &cells) in given[..signal_count].iter().enumerate() {
            set.0 |= u32::from(!Row::of(cells).is_empty()) << signal;
        }
        set
    }
}
