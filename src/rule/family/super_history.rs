//! Super: History with 19 more states. Live cells come in kinds, which newborns inherit, so that a signal can be followed
//! through a circuit. Some kinds leave a trail of their own colour, and the *tracers* leave none. Dead *labels* change
//! when they are touched. As in History, odd states are live, and only the wall changes what lives.

use super::definition::{Definition, Surroundings, suffixed_name};
use super::history::{ENVELOPE, LIVE, MARKED_DEAD, MARKED_LIVE, START_LIVE, WALL, is_live};
use super::logic::{Logic, MAX_SIGNALS, Planes, Probe, Signals, for_each, is_among, is_state, set_state, zero};
use crate::rule::circuit::Bits;
use crate::rule::notation::Spelling;
use crate::rule::{BinaryRule, Role, State, StateInfo};

/// A line of these takes the trail off whatever crosses it.
const GATE_LIVE: State = 7;
const GATE_DEAD: State = 8;
/// Live cells that leave the state above their own as a trail.
const TRAILERS: [State; 2] = [9, 11];
const TRACERS: [State; 7] = [13, 15, 17, 19, 21, 23, 25];
/// The child of tracers that differ.
const PLAIN_TRACER: State = TRACERS[0];

const VANISHING_LABEL: State = 14;
const REMOVABLE_LABEL: State = 16;
/// Each of these turns into the one before it, on touching that. The first turns into the last.
const CYCLING_LABELS: [State; 3] = [18, 20, 22];
const HIDDEN_LABEL: State = 24;
const SHOWN_LABEL: State = CYCLING_LABELS[0];
const LABELS: [State; 6] = [14, 16, 18, 20, 22, 24];

/// What each live state that leaves something behind dies into.
const REMAINS: [[State; 2]; 6] = [
    [LIVE, ENVELOPE],
    [MARKED_LIVE, MARKED_DEAD],
    [START_LIVE, MARKED_DEAD],
    [GATE_LIVE, GATE_DEAD],
    [9, 10],
    [11, 12],
];

const STATES: [StateInfo; 26] = [
    StateInfo::DEAD,
    StateInfo::customary("live", Role::Live, 0x00ff00),
    StateInfo::customary("was live", Role::Envelope, 0x0000a0),
    StateInfo::customary("marked, live", Role::MarkedLive, 0xffd8ff),
    StateInfo::customary("marked, dead", Role::MarkedDead, 0xff0000),
    StateInfo::customary("live from the start", Role::StartLive, 0xffff00),
    StateInfo::customary("wall", Role::Wall, 0x606060),
    StateInfo::customary("trail stopper, live", Role::MarkedLive, 0xff69b4),
    StateInfo::customary("trail stopper, dead", Role::MarkedDead, 0x800080),
    StateInfo::customary("live, second trail", Role::Live, 0x00bfff),
    StateInfo::customary("second trail", Role::Envelope, 0x004080),
    StateInfo::customary("live, third trail", Role::Live, 0x40e0d0),
    StateInfo::customary("third trail", Role::Envelope, 0x008040),
    StateInfo::customary("tracer 1", Role::Live, 0xffffff),
    StateInfo::customary("vanishing label", Role::Dead, 0xff6347),
    StateInfo::customary("tracer 2", Role::Live, 0xfa8072),
    StateInfo::customary("removable label", Role::MarkedDead, 0xdb7093),
    StateInfo::customary("tracer 3", Role::Live, 0xffa500),
    StateInfo::customary("cycling label 1", Role::MarkedDead, 0xf5deb3),
    StateInfo::customary("tracer 4", Role::Live, 0x00ffff),
    StateInfo::customary("cycling label 2", Role::MarkedDead, 0xc0c0c0),
    StateInfo::customary("tracer 5", Role::Live, 0xc0ff80),
    StateInfo::customary("cycling label 3", Role::MarkedDead, 0xffb6c1),
    StateInfo::customary("tracer 6", Role::Live, 0x00ff7f),
    StateInfo::customary("hidden label", Role::Dead, 0x010101),
    StateInfo::customary("tracer 7", Role::Live, 0xff007f),
];

#[derive(Clone, Copy)]
pub struct Super;

/// The state of a cell that is born on no mark.
fn newborn(around: &Surroundings) -> State {
    let mut kinds: Vec<State> = around.neighbours().filter(|&state| is_live(state)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let leaves_no_trail = |kind: &State| *kind == GATE_LIVE || TRACERS.contains(kind);
    match kinds[..] {
        [kind] if kind > GATE_LIVE => kind,
        [MARKED_LIVE, kind] if TRACERS.contains(&kind) => kind,
        [GATE_LIVE, kind] if TRAILERS.contains(&kind) => kind,
        [_, ..] if kinds.iter().all(leaves_no_trail) => PLAIN_TRACER,
        _ => LIVE,
    }
}

/// The next state of a dead cell that stays dead.
fn still_dead(around: &Surroundings) -> State {
    let is_disturbed = around.neighbours().any(is_live) || around.touches(&[VANISHING_LABEL]);
    let state = around.centre();
    if let Some(number) = CYCLING_LABELS.iter().position(|&label| label == state) {
        let before = CYCLING_LABELS[(number + 2) % 3];
        return if around.touches(&[before]) { before } else { state };
    }
    match state {
        VANISHING_LABEL => 0,
        REMOVABLE_LABEL if is_disturbed => VANISHING_LABEL,
        HIDDEN_LABEL if is_disturbed || around.touches(&[SHOWN_LABEL]) => SHOWN_LABEL,
        _ => state,
    }
}

impl Definition for Super {
    fn states(&self) -> usize {
        STATES.len()
    }

    fn state_info(&self, state: State) -> StateInfo {
        STATES[usize::from(state)]
    }

    fn next(&self, around: &Surroundings) -> State {
        let state = around.centre();
        let touches_wall = around.touches(&[WALL]);
        if touches_wall && (state == GATE_LIVE || state == GATE_DEAD || state >= PLAIN_TRACER) {
            return 0;
        }
        let lives = around.base_says_live(is_live);
        if is_live(state) {
            let remains = REMAINS.iter().find(|[live, _]| *live == state).map_or(0, |[_, dead]| *dead);
            return if lives && !touches_wall { state } else { remains };
        }
        match state {
            WALL => WALL,
            MARKED_DEAD if lives => MARKED_LIVE,
            GATE_DEAD if lives => GATE_LIVE,
            _ if lives => newborn(around),
            _ => still_dead(around),
        }
    }

    fn name(&self, base: &BinaryRule, spelling: Spelling) -> String {
        suffixed_name(base, spelling, "Super")
    }

    fn follows_base(&self, state: State) -> bool {
        state != WALL
    }

    fn counts_only_odd_states(&self) -> bool {
        true
    }
}

/// After the live cells, and the plain ones among them, each of these states is a signal.
const WATCHED: [State; 16] = [WALL, MARKED_LIVE, GATE_LIVE, 9, 11, 13, 15, 17, 19, 21, 23, 25, 14, 18, 20, 22];
const FIRST_WATCHED: usize = 2;

/// What the probes saw, by state.
#[derive(Clone, Copy)]
struct Seen<'a, W>(&'a Signals<W>);

/// Which of some kinds of live cell are among the neighbours.
struct Kinds<W> {
    any: W,
    several: W,
}

impl<W: Bits> Seen<'_, W> {
    #[inline(always)]
    fn base_lives(self) -> W {
        self.0[0]
    }

    /// State 1 or 5.
    #[inline(always)]
    fn plain_live(self) -> W {
        self.0[1]
    }

    #[inline(always)]
    fn touches(self, state: State) -> W {
        const SIGNAL_OF: [usize; STATES.len()] = {
            let mut signals = [usize::MAX; STATES.len()];
            let mut number = 0;
            while number < WATCHED.len() {
                signals[WATCHED[number] as usize] = FIRST_WATCHED + number;
                number += 1;
            }
            signals
        };
        self.0[SIGNAL_OF[usize::from(state)]]
    }

    #[inline(always)]
    fn kinds<const N: usize>(self, states: [State; N]) -> Kinds<W> {
        let mut any = zero(self.0[0]);
        let mut several = any;
        for_each!(state in states => {
            several = several | (any & self.touches(state));
            any = any | self.touches(state);
        });
        Kinds { any, several }
    }
}

/// Gives the `born` cells the states that their parents decide.
#[inline(always)]
fn set_newborns<W: Bits>(next: &mut Planes<W>, born: W, seen: Seen<W>) {
    let trailers = seen.kinds(TRAILERS);
    let tracers = seen.kinds(TRACERS);
    let may_leave_trail = born & !seen.plain_live() & !seen.touches(MARKED_LIVE);
    let inherits_trail = may_leave_trail & !tracers.any & !trailers.several;
    let inherits_tracer = born & !seen.plain_live() & !seen.touches(GATE_LIVE) & !trailers.any & !tracers.several;
    let has_no_trail = may_leave_trail & !trailers.any & (tracers.any | seen.touches(GATE_LIVE));

    set_state::<Super, W>(next, born, LIVE);
    set_state::<Super, W>(next, has_no_trail, PLAIN_TRACER);
    for_each!(state in TRAILERS => {
        set_state::<Super, W>(next, inherits_trail & seen.touches(state), state);
    });
    for_each!(state in TRACERS => {
        set_state::<Super, W>(next, inherits_tracer & seen.touches(state), state);
    });
}

/// Changes the labels, as if none were born.
#[inline(always)]
fn set_labels<W: Bits>(next: &mut Planes<W>, cell: &Planes<W>, seen: Seen<W>) {
    let touches_marked = seen.touches(MARKED_LIVE) | seen.touches(GATE_LIVE);
    let touches_live = seen.plain_live() | touches_marked | seen.kinds(TRAILERS).any | seen.kinds(TRACERS).any;
    let is_disturbed = touches_live | seen.touches(VANISHING_LABEL);
    let is_shown = is_disturbed | seen.touches(SHOWN_LABEL);

    set_state::<Super, W>(next, is_state::<Super, W>(cell, VANISHING_LABEL), 0);
    set_state::<Super, W>(next, is_state::<Super, W>(cell, REMOVABLE_LABEL) & is_disturbed, VANISHING_LABEL);
    set_state::<Super, W>(next, is_state::<Super, W>(cell, HIDDEN_LABEL) & is_shown, SHOWN_LABEL);
    for number in 0..3 {
        let before = CYCLING_LABELS[(number + 2) % 3];
        set_state::<Super, W>(next, is_state::<Super, W>(cell, CYCLING_LABELS[number]) & seen.touches(before), before);
    }
}

impl Logic for Super {
    const PLANES: usize = 5;
    const PROBES: &'static [Probe] = &{
        let mut probes = [Probe::ANY; FIRST_WATCHED + WATCHED.len()];
        probes[0] = Probe::Base;
        probes
    };

    #[inline(always)]
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W> {
        let mut signals = [cell[0]; MAX_SIGNALS];
        signals[1] = is_among::<Self, W, _>(cell, [LIVE, START_LIVE]);
        let watched = &mut signals[FIRST_WATCHED..];
        // The compiler would not write out so long a loop, and each state would then be tested bit by bit.
        seq_macro::seq!(NUMBER in 0..16 {
            watched[NUMBER] = is_state::<Self, W>(cell, WATCHED[NUMBER]);
        });
        signals
    }

    /// Each change overrides those before it.
    #[inline(always)]
    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W> {
        let seen = Seen(seen);
        let mut next = *cell;
        set_labels(&mut next, cell, seen);

        let born = seen.base_lives() & !cell[0] & !is_state::<Self, W>(cell, WALL);
        set_newborns(&mut next, born, seen);
        set_state::<Self, W>(&mut next, born & is_state::<Self, W>(cell, MARKED_DEAD), MARKED_LIVE);
        set_state::<Self, W>(&mut next, born & is_state::<Self, W>(cell, GATE_DEAD), GATE_LIVE);

        let dies = cell[0] & (seen.touches(WALL) | !seen.base_lives());
        set_state::<Self, W>(&mut next, dies, 0);
        for_each!([live, dead] in REMAINS => {
            set_state::<Self, W>(&mut next, dies & is_state::<Self, W>(cell, live), dead);
        });

        let is_fragile = is_among::<Self, W, _>(cell, [GATE_LIVE, GATE_DEAD]) | is_among::<Self, W, _>(cell, LABELS);
        set_state::<Self, W>(&mut next, is_fragile & seen.touches(WALL), 0);
        next
    }
}
