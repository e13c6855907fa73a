//! History: a two-state rule, with marks. Odd states are live and even ones dead. Only the wall changes what lives.

use super::definition::{Definition, Surroundings, suffixed_name};
use super::logic::{Logic, Planes, Probe, Signals, padded};
use crate::rule::circuit::Bits;
use crate::rule::notation::Spelling;
use crate::rule::{BinaryRule, Role, State, StateInfo};

pub const LIVE: State = 1;
pub const ENVELOPE: State = 2;
pub const MARKED_LIVE: State = 3;
pub const MARKED_DEAD: State = 4;
pub const START_LIVE: State = 5;
pub const WALL: State = 6;

const STATES: [StateInfo; 7] = [
    StateInfo::DEAD,
    StateInfo::customary("live", Role::Live, 0x00ff00),
    StateInfo::customary("was live", Role::Envelope, 0x000080),
    StateInfo::customary("marked, live", Role::MarkedLive, 0xd8ffd8),
    StateInfo::customary("marked, dead", Role::MarkedDead, 0xff0000),
    StateInfo::customary("live from the start", Role::StartLive, 0xffff00),
    StateInfo::customary("wall", Role::Wall, 0x606060),
];

pub fn is_live(state: State) -> bool {
    state % 2 == 1
}

#[derive(Clone, Copy)]
pub struct History;

impl Definition for History {
    fn states(&self) -> usize {
        STATES.len()
    }

    fn state_info(&self, state: State) -> StateInfo {
        STATES[usize::from(state)]
    }

    fn next(&self, around: &Surroundings) -> State {
        let state = around.centre();
        let is_killed = is_live(state) && around.touches(&[WALL]);
        let lives = around.base_says_live(is_live) && !is_killed;
        match state {
            0 | ENVELOPE if lives => LIVE,
            MARKED_DEAD if lives => MARKED_LIVE,
            LIVE if !lives => ENVELOPE,
            MARKED_LIVE | START_LIVE if !lives => MARKED_DEAD,
            _ => state,
        }
    }

    fn name(&self, base: &BinaryRule, spelling: Spelling) -> String {
        suffixed_name(base, spelling, "History")
    }

    fn follows_base(&self, state: State) -> bool {
        state != WALL
    }

    fn counts_only_odd_states(&self) -> bool {
        true
    }
}

impl Logic for History {
    const PLANES: usize = 3;
    const PROBES: &'static [Probe] = &[Probe::Base, Probe::ANY];

    #[inline(always)]
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W> {
        let [live, twos, fours, ..] = *cell;
        // There is no state 7.
        let is_wall = twos & fours;
        padded([live, is_wall])
    }

    #[inline(always)]
    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W> {
        let [live, twos, fours, ..] = *cell;
        let [base_lives, touches_wall, ..] = *seen;
        let is_wall = twos & fours;
        let lives = base_lives & !(live & touches_wall) & !is_wall;
        let changes = lives ^ live;
        // A cell that changes swaps 1 with 2 and 3 with 4, or goes from 0 to 1 or from 5 to 4.
        let was_marked = fours | (live & twos);
        let changed_twos = was_marked ^ live;
        let changed_fours = was_marked & live;
        padded([lives, twos ^ (changes & (twos ^ changed_twos)), fours ^ (changes & (fours ^ changed_fours))])
    }
}
