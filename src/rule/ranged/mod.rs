//! Larger than Life and HROT: rules that count the live cells of a wide neighbourhood.
//!
//! Each cell within range has a weight, which is 1 or 0 in all but the weighted neighbourhoods. A cell's *count* is the
//! sum of the weights of the live ones. An empty cell is born on some counts, and a live one survives on others.
//! With more than two states, a cell that does not survive goes through the dying states, as under Generations.

mod counts;
mod notation;
mod shape;

pub use counts::Counts;
pub(super) use notation::{is_ranged, parse};
use shape::Shape;
pub use shape::{Kernel, Tiling};

use super::family::Generations;
use super::state::planes_for;
use super::{BinaryRule, Family, Layered, Neighbourhood, Role, State, StateInfo};

/// The furthest that a neighbour may be.
pub const MAX_RANGE: i64 = 500;

const RED: u32 = 0xff0000;

/// How a rule was written. It keeps that notation in its name, as in Golly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Notation {
    /// `R5,C0,M1,S34..58,B34..45,NM`
    LargerThanLife { counts_middle: bool },
    /// `R5,C0,S33-57,B34-45`
    Hrot,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ranged {
    notation: Notation,
    states: usize,
    survival: Counts,
    birth: Counts,
    shape: Shape,
    /// What a neighbour's weight is multiplied by, for each state. Without these, only state 1 counts.
    state_weights: Option<Vec<u8>>,
    vacuum: Vacuum,
}

/// What becomes of empty space. Cells are stored as their difference from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Vacuum {
    Dead,
    /// It comes to life and stays so. It is taken to have been live from the start.
    Live,
    /// It is live in odd generations.
    Flashing,
}

impl Ranged {
    pub fn states(&self) -> usize {
        self.states
    }

    /// How many bits a state takes.
    pub fn planes(&self) -> usize {
        planes_for(self.states)
    }

    /// With more than two states, a Generations rule whose cells die in the same way. Its base is of no account.
    pub fn as_generations(&self) -> Option<Layered> {
        let family = Family::Generations(Generations::with_states(self.states)?);
        Some(Layered { base: BinaryRule::life(), family })
    }

    /// How far away the furthest neighbours may be, across or down.
    pub fn range(&self) -> i64 {
        self.shape.range()
    }

    pub fn tiling(&self) -> Tiling {
        self.shape.tiling()
    }

    pub(super) fn neighbourhood(&self) -> Neighbourhood {
        self.shape.nearest_small_neighbourhood()
    }

    /// The counts on which an empty cell is born.
    pub fn birth(&self) -> &Counts {
        &self.birth
    }

    /// The counts on which a live cell survives.
    pub fn survival(&self) -> &Counts {
        &self.survival
    }

    /// The weights around a cell, its own included. See [`Tiling::Triangular`] for cells that are upside down.
    pub fn kernel(&self) -> Kernel {
        self.shape.kernel(self.notation == Notation::LargerThanLife { counts_middle: true })
    }

    /// Whether it counts any but live cells, or counts those more than once.
    pub fn has_state_weights(&self) -> bool {
        (0..=State::MAX).take(self.states).any(|state| self.state_weight(state) != u8::from(state == 1))
    }

    /// How many times a cell in this state counts: from 0 to 15.
    pub fn state_weight(&self, state: State) -> u8 {
        match &self.state_weights {
            Some(weights) => weights[usize::from(state)],
            None => (state == 1).into(),
        }
    }

    /// The definition of the rule, on true states.
    pub fn next(&self, state: State, count: i64) -> State {
        match state {
            0 => self.birth.contains(count).into(),
            1 if self.survival.contains(count) => 1,
            _ if usize::from(state) + 1 == self.states => 0,
            _ => state + 1,
        }
    }

    /// The true state of empty space in an even or an odd generation. A cell is stored as its XOR with that.
    pub fn vacuum_state(&self, is_odd: bool) -> State {
        match self.vacuum {
            Vacuum::Dead => 0,
            Vacuum::Live => 1,
            Vacuum::Flashing => is_odd.into(),
        }
    }

    pub(super) fn alternates(&self) -> bool {
        self.vacuum == Vacuum::Flashing
    }

    /// `total` is the sum of the kernel's weights.
    fn fate_of_vacuum(&self, total: i64) -> Vacuum {
        let next_if_all = |state: State| self.next(state, total * i64::from(self.state_weight(state)));
        if next_if_all(0) == 0 {
            Vacuum::Dead
        } else if next_if_all(1) == 1 {
            Vacuum::Live
        } else {
            Vacuum::Flashing
        }
    }

    /// See [`super::Rule::is_unchanged_by`].
    pub(super) fn is_unchanged_by(&self, place: impl Fn(i64, i64) -> (i64, i64)) -> bool {
        let kernel = self.kernel();
        let is_triangular = self.tiling() == Tiling::Triangular;
        kernel.offsets().all(|(dx, dy)| {
            let (x, y) = place(dx, dy);
            let keeps_upright = kernel.weight(x, y) == kernel.weight(dx, dy);
            let keeps_upside_down = kernel.weight(x, -y) == kernel.weight(dx, -dy);
            keeps_upright && (keeps_upside_down || !is_triangular)
        })
    }

    /// Yellow turns to red as a cell dies. `state` is not 0.
    pub(super) fn state_info(&self, state: State) -> StateInfo {
        if self.states == 2 {
            return StateInfo::LIVE;
        }
        let last = self.states as u32 - 1;
        let green = 255 * last.saturating_sub(state.into()) / (last - 1);
        let colour = RED | green << 8;
        if state == 1 {
            StateInfo::customary("live", Role::Live, colour)
        } else {
            StateInfo::customary("dying", Role::Dead, colour)
        }
    }
}
