//! How the CPU and the GPU find the counts of a ranged rule without visiting every neighbour.
//!
//! First, each cell of a row is given the sum of all the cells to its left. The number of live cells in any run of that
//! row is then the difference of two such *row sums*, however long the run is. So a count is a few row sums for each row
//! of the neighbourhood, each times a weight. Those are the *taps*: one wherever the weight along a row changes.
//!
//! Sums wrap round. Only their differences are used, and those come out right.

use std::ops::RangeInclusive;

use crate::rule::ranged::{Counts, Kernel, Tiling};
use crate::rule::{Ranged, State};

/// No tap is further than this beyond the range on the left, and on the right.
pub const LEFT_OVERHANG: i64 = 1;
pub const RIGHT_OVERHANG: i64 = 3;

/// What is added up along each row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowSums {
    /// All the cells to the left.
    Plain,
    /// Every other one of them, which suits a checkerboard.
    Alternate,
    /// Their plain sums, which suits weights that rise and fall steadily.
    Twice,
}

impl RowSums {
    /// The weight of the tap at (dx, dy).
    fn tap_weight(self, kernel: &Kernel, dx: i64, dy: i64) -> i32 {
        let weight = |back: i64| kernel.weight(dx - back, dy);
        match self {
            Self::Plain => weight(1) - weight(0),
            Self::Alternate => weight(2) - weight(0),
            Self::Twice => weight(2) - 2 * weight(1) + weight(0),
        }
    }

    /// In reading order.
    fn taps(self, kernel: &Kernel) -> impl Iterator<Item = Tap> {
        let range = kernel.range();
        let places = (-range..=range).flat_map(move |dy| (-range..=range + 2).map(move |dx| (dx, dy)));
        let taps = places.map(move |(dx, dy)| Tap { dx, dy, weight: self.tap_weight(kernel, dx, dy) });
        taps.filter(|tap| tap.weight != 0)
    }
}

/// One term of a count: the sum at this offset from the cell, times the weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tap {
    pub dx: i64,
    pub dy: i64,
    pub weight: i32,
}

/// A ranged rule, in the terms that the engines work in.
#[derive(Debug, Clone)]
pub struct Counting {
    /// The rule's weights, but for the middle one, which `survival` allows for.
    pub kernel: Kernel,
    pub row_sums: RowSums,
    /// For upright cells, and then for upside-down ones. They are the same unless the rule is triangular.
    pub taps: [Vec<Tap>; 2],
    /// Whether a count is simply the number of live cells in the whole square.
    pub is_plain_square: bool,
    /// Each true state that counts, and how many times.
    pub state_weights: Vec<(State, u8)>,
    /// No count is outside these.
    pub possible: RangeInclusive<i64>,
    pub birth: Counts,
    pub survival: Counts,
}

impl Counting {
    pub fn new(rule: &Ranged) -> Self {
        let written = rule.kernel();
        let candidates = [RowSums::Plain, RowSums::Alternate, RowSums::Twice].map(|row_sums| {
            let kernel = written.clone().with_middle(smoothest_middle(rule, &written, row_sums));
            (row_sums, kernel)
        });
        let cheapest = candidates.into_iter().min_by_key(|(row_sums, kernel)| row_sums.taps(kernel).count());
        let (row_sums, kernel) = cheapest.expect("there are three");

        let upright: Vec<Tap> = row_sums.taps(&kernel).collect();
        let mut upside_down = upright.clone();
        if rule.tiling() == Tiling::Triangular {
            upside_down = row_sums.taps(&kernel.upside_down()).collect();
        }
        let states = (0..=State::MAX).take(rule.states());
        let state_weights: Vec<(State, u8)> =
            states.map(|state| (state, rule.state_weight(state))).filter(|&(_, weight)| weight > 0).collect();
        let heaviest = state_weights.iter().map(|&(_, weight)| i64::from(weight)).max().unwrap_or(0);
        let sums = kernel.sums();
        let possible = sums.start() * heaviest..=sums.end() * heaviest;
        let added_by_live_middle = kernel.weight(0, 0) - written.weight(0, 0);
        Self {
            row_sums,
            taps: [upright, upside_down],
            is_plain_square: kernel.is_plain_square() && !rule.has_state_weights(),
            state_weights,
            birth: rule.birth().within(&possible),
            survival: rule.survival().plus(added_by_live_middle.into()).within(&possible),
            possible,
            kernel,
        }
    }

    /// How many bits a state's weight takes: at least 1.
    pub fn weight_bits(&self) -> usize {
        let all_bits = self.state_weights.iter().fold(1, |bits, (_, weight)| bits | weight);
        all_bits.ilog2() as usize + 1
    }
}

/// The weight for the middle cell that needs the fewest taps. Where only live cells count, it can be anything, since
/// it just adds to the counts that they survive on.
fn smoothest_middle(rule: &Ranged, kernel: &Kernel, row_sums: RowSums) -> i32 {
    match row_sums {
        _ if rule.has_state_weights() => kernel.weight(0, 0),
        RowSums::Plain => kernel.weight(1, 0),
        RowSums::Alternate => kernel.weight(2, 0),
        RowSums::Twice => kernel.weight(0, 0),
    }
}
