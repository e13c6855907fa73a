//! Immigration: Life in two colours. A survivor keeps its colour, and a newborn takes that of most of its three parents.

use super::definition::{Definition, Surroundings};
use super::logic::{Logic, Planes, Probe, Signals, padded};
use crate::rule::circuit::Bits;
use crate::rule::notation::Spelling;
use crate::rule::{BinaryRule, Colour, Role, State, StateInfo};

const FIRST: State = 1;
const SECOND: State = 2;

#[derive(Clone, Copy)]
pub struct Immigration;

impl Definition for Immigration {
    fn states(&self) -> usize {
        3
    }

    fn state_info(&self, state: State) -> StateInfo {
        match state {
            FIRST => StateInfo { name: "first colour", role: Role::Live, colour: Colour::Live },
            _ => StateInfo { name: "second colour", role: Role::Live, colour: Colour::Second },
        }
    }

    fn next(&self, around: &Surroundings) -> State {
        if !around.base_says_live(|state| state != 0) {
            return 0;
        }
        match around.centre() {
            0 if around.neighbours().filter(|&parent| parent == SECOND).count() >= 2 => SECOND,
            0 => FIRST,
            survivor => survivor,
        }
    }

    fn name(&self, _: &BinaryRule, _: Spelling) -> String {
        "Immigration".into()
    }

    fn follows_base(&self, _: State) -> bool {
        true
    }

    fn refusal_of(&self, base: &BinaryRule) -> Option<&'static str> {
        (*base != BinaryRule::life()).then_some("Immigration goes only with Life")
    }
}

impl Logic for Immigration {
    const PLANES: usize = 2;
    const PROBES: &'static [Probe] = &[Probe::Base, Probe::SEVERAL];

    #[inline(always)]
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W> {
        let [first, second, ..] = *cell;
        padded([first | second, second])
    }

    #[inline(always)]
    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W> {
        let [first, second, ..] = *cell;
        let [lives, second_has_majority, ..] = *seen;
        let is_second = second | (second_has_majority & !first);
        padded([lives & !is_second, lives & is_second])
    }
}
