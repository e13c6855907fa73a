//! Investigator: a two-state rule, with fixed cells that act on it. They kill their neighbours, give birth to them, or
//! only count as live. Some swap with a twin in every generation, and the rest never change.

use super::definition::{Definition, Surroundings, suffixed_name};
use super::logic::{Logic, Planes, Probe, Signals, for_each, is_among, is_state, padded, set_state};
use crate::rule::circuit::Bits;
use crate::rule::notation::Spelling;
use crate::rule::{BinaryRule, Role, State, StateInfo};

const LIVE: State = 1;
const KILLERS: [State; 6] = [2, 3, 6, 7, 14, 16];
const EGGS: [State; 5] = [8, 9, 12, 13, 14];
/// Beside one of these, a birth needs a parent in state 1.
const CATALYSTS: [State; 2] = [15, 16];
/// The states that count as live neighbours for every cell, for a dead cell only, and for a live cell only.
const ALWAYS_LIVE: [State; 9] = [LIVE, 2, 4, 6, 8, 10, 12, 15, 16];
const LIVE_FOR_BIRTHS: [State; 2] = [17, 19];
const LIVE_FOR_SURVIVAL: [State; 2] = [18, 20];
const TWINS: [[State; 2]; 4] = [[6, 7], [10, 11], [12, 13], [19, 20]];

const STATES: [StateInfo; 21] = [
    StateInfo::DEAD,
    StateInfo::customary("live", Role::Live, 0x00ec5b),
    StateInfo::customary("killer, live", Role::Live, 0x00c0fe),
    StateInfo::customary("killer, dead", Role::Wall, 0xfe0000),
    StateInfo::customary("always live", Role::Live, 0xfefefe),
    StateInfo::customary("always dead", Role::Dead, 0x4b4b4b),
    StateInfo::customary("blinking killer, live", Role::Live, 0xef29fe),
    StateInfo::customary("blinking killer, dead", Role::Dead, 0x400080),
    StateInfo::customary("egg, live", Role::Live, 0xfee600),
    StateInfo::customary("egg, dead", Role::Dead, 0x968000),
    StateInfo::customary("blinking, live", Role::Live, 0x82c800),
    StateInfo::customary("blinking, dead", Role::Dead, 0x007828),
    StateInfo::customary("blinking egg, live", Role::Live, 0xfe8c00),
    StateInfo::customary("blinking egg, dead", Role::Dead, 0x8c4600),
    StateInfo::customary("inverter", Role::Dead, 0x0000fe),
    StateInfo::customary("catalyst", Role::Live, 0xc0c0c0),
    StateInfo::customary("killing catalyst", Role::Live, 0x808080),
    StateInfo::customary("live for births", Role::Dead, 0xfe708c),
    StateInfo::customary("live for survival", Role::Dead, 0xae00a8),
    StateInfo::customary("blinking, live for births", Role::Dead, 0x00987f),
    StateInfo::customary("blinking, live for survival", Role::Dead, 0x00493b),
];

#[derive(Clone, Copy)]
pub struct Investigator;

impl Definition for Investigator {
    fn states(&self) -> usize {
        STATES.len()
    }

    fn state_info(&self, state: State) -> StateInfo {
        STATES[usize::from(state)]
    }

    fn next(&self, around: &Surroundings) -> State {
        let lives_counting = |also: [State; 2]| {
            State::from(around.base_says_live(|state| ALWAYS_LIVE.contains(&state) || also.contains(&state)))
        };
        match around.centre() {
            0 if around.touches(&EGGS) => LIVE,
            0 if around.touches(&CATALYSTS) && !around.touches(&[LIVE]) => 0,
            0 => lives_counting(LIVE_FOR_BIRTHS),
            LIVE if around.touches(&KILLERS) => 0,
            LIVE => lives_counting(LIVE_FOR_SURVIVAL),
            fixed => match TWINS.iter().find(|twins| twins.contains(&fixed)) {
                Some([first, second]) => first + second - fixed,
                None => fixed,
            },
        }
    }

    fn name(&self, base: &BinaryRule, spelling: Spelling) -> String {
        suffixed_name(base, spelling, "Investigator")
    }

    fn follows_base(&self, state: State) -> bool {
        state == LIVE
    }
}

impl Logic for Investigator {
    const PLANES: usize = 5;
    const PROBES: &'static [Probe] = &[Probe::Base, Probe::Base, Probe::ANY, Probe::ANY, Probe::ANY, Probe::ANY];

    #[inline(always)]
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W> {
        let always_live = is_among::<Self, W, _>(cell, ALWAYS_LIVE);
        padded([
            always_live | is_among::<Self, W, _>(cell, LIVE_FOR_BIRTHS),
            always_live | is_among::<Self, W, _>(cell, LIVE_FOR_SURVIVAL),
            is_among::<Self, W, _>(cell, KILLERS),
            is_among::<Self, W, _>(cell, EGGS),
            is_among::<Self, W, _>(cell, CATALYSTS),
            is_state::<Self, W>(cell, LIVE),
        ])
    }

    #[inline(always)]
    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W> {
        let [base_is_born, base_survives, touches_killer, touches_egg, touches_catalyst, touches_live, ..] = *seen;
        let is_born = touches_egg | (base_is_born & (touches_live | !touches_catalyst));
        let dies = touches_killer | !base_survives;
        let mut next = *cell;
        set_state::<Self, W>(&mut next, is_state::<Self, W>(cell, 0) & is_born, LIVE);
        set_state::<Self, W>(&mut next, is_state::<Self, W>(cell, LIVE) & dies, 0);
        for_each!([first, second] in TWINS => {
            set_state::<Self, W>(&mut next, is_state::<Self, W>(cell, first), second);
            set_state::<Self, W>(&mut next, is_state::<Self, W>(cell, second), first);
        });
        next
    }
}
