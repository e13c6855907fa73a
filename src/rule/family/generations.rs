//! Generations: a cell that does not survive goes through the dying states, one each generation, before it is empty
//! again. Dying cells are nobody's live neighbours, and nothing is born on them.

use super::definition::{Definition, Surroundings};
use super::logic::{Logic, LogicUser, Planes, Probe, Signals, is_state, padded, zero};
use crate::rule::circuit::Bits;
use crate::rule::notation::{self, Conditions, Spelling};
use crate::rule::state::planes_for;
use crate::rule::{BinaryRule, Role, State, StateInfo};

const RED: u32 = 0xff0000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Generations {
    /// The last dying state.
    last: State,
}

impl Generations {
    /// `None` unless there are from 3 to 256.
    pub fn with_states(states: usize) -> Option<Self> {
        let last = State::try_from(states.checked_sub(1)?).ok()?;
        (last >= 2).then_some(Self { last })
    }

    #[inline(always)]
    pub(super) fn with_logic<U: LogicUser>(self, user: U) -> U::Output {
        let last = self.last;
        match planes_for(self.states()) {
            2 => user.use_logic(Counter::<2> { last }),
            3 => user.use_logic(Counter::<3> { last }),
            4 => user.use_logic(Counter::<4> { last }),
            5 => user.use_logic(Counter::<5> { last }),
            6 => user.use_logic(Counter::<6> { last }),
            7 => user.use_logic(Counter::<7> { last }),
            _ => user.use_logic(Counter::<8> { last }),
        }
    }
}

impl Definition for Generations {
    fn states(&self) -> usize {
        usize::from(self.last) + 1
    }

    /// Red turns to yellow as a cell dies.
    fn state_info(&self, state: State) -> StateInfo {
        if state == 1 {
            return StateInfo::customary("live", Role::Live, RED);
        }
        let green = 255 * u32::from(state - 1) / u32::from(self.last - 1);
        StateInfo::customary("dying", Role::Dead, RED | green << 8)
    }

    fn next(&self, around: &Surroundings) -> State {
        match around.centre() {
            0 | 1 if around.base_says_live(|state| state == 1) => 1,
            0 => 0,
            state if state == self.last => 0,
            state => state + 1,
        }
    }

    fn name(&self, base: &BinaryRule, spelling: Spelling) -> String {
        let states = self.states();
        let neighbourhood = base.neighbourhood();
        match notation::conditions(base.table(), neighbourhood, spelling) {
            Some(Conditions { birth, survival }) => format!("{survival}/{birth}/{states}{}", neighbourhood.suffix()),
            None => format!("{}/{states}", notation::map_name(base.table(), neighbourhood)),
        }
    }

    fn follows_base(&self, _: State) -> bool {
        false
    }

    fn refusal_of(&self, base: &BinaryRule) -> Option<&'static str> {
        base.lights_vacuum().then_some("a Generations rule cannot have B0")
    }
}

/// The state as a binary counter of `N` bits.
#[derive(Clone, Copy)]
struct Counter<const N: usize> {
    last: State,
}

impl<const N: usize> Logic for Counter<N> {
    const PLANES: usize = N;
    const PROBES: &'static [Probe] = &[Probe::Base];

    #[inline(always)]
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W> {
        padded([is_state::<Self, W>(cell, 1)])
    }

    #[inline(always)]
    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W> {
        let mut is_dying = zero(cell[0]);
        for &bits in &cell[1..N] {
            is_dying = is_dying | bits;
        }
        let lives = seen[0] & !is_dying;

        // No state is above the last, so a cell is in it if it has all of its bits.
        let mut is_last = cell[N - 1];
        for (plane, &bits) in cell[..N - 1].iter().enumerate() {
            if self.last >> plane & 1 == 1 {
                is_last = is_last & bits;
            }
        }

        let mut next = *cell;
        let mut carry = (cell[0] | is_dying) & !lives;
        for plane in 0..N {
            next[plane] = (cell[plane] ^ carry) & !is_last;
            carry = carry & cell[plane];
        }
        next[0] = next[0] | lives;
        next
    }
}
