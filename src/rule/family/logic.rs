//! A family's rule as bitwise logic, on words that each hold one bit of many cells.
//!
//! A generation has three stages. Each cell works out a few *signals* from its own state, such as "I am live". Each
//! signal is then a two-state pattern, and a [`Probe`] tells every cell something about it nearby. Last, each cell works
//! out its next state from its own and from what the probes saw. Only the middle stage looks at neighbours, and engines
//! already know how to do that.

use crate::rule::circuit::Bits;
use crate::rule::{MAX_PLANES, Neighbourhood, State};

/// The most signals that a family has.
pub const MAX_SIGNALS: usize = 18;

/// The bits of the cells' states, lowest first. Planes that the family does not use are 0.
pub type Planes<W> = [W; MAX_PLANES];
/// A word for each probe, in the order of [`Logic::PROBES`]. Those past the last mean nothing.
pub type Signals<W> = [W; MAX_SIGNALS];

/// Implementations mark their methods `#[inline(always)]`, so that they are compiled for the caller's vectors.
pub trait Logic: Copy {
    const PLANES: usize;
    /// What is asked about each signal.
    const PROBES: &'static [Probe];

    /// Empty space must give no signal.
    fn signals<W: Bits>(self, cell: &Planes<W>) -> Signals<W>;

    fn next<W: Bits>(self, cell: &Planes<W>, seen: &Signals<W>) -> Planes<W>;
}

/// Something that is done with a [`Logic`] of any type.
pub trait LogicUser {
    type Output;
    fn use_logic<L: Logic>(self, logic: L) -> Self::Output;
}

/// A question about one signal, around each cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// Would the base rule make this cell live?
    Base,
    Count(Threshold),
}

/// How many of a cell and its neighbours must give a signal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Threshold {
    One,
    Two,
}

impl Probe {
    pub const ANY: Self = Self::Count(Threshold::One);
    pub const SEVERAL: Self = Self::Count(Threshold::Two);
}

impl Threshold {
    /// Whether it is reached among nine cells. They may be given row by row or column by column, since every
    /// neighbourhood is its own mirror image in the diagonal.
    #[inline(always)]
    pub fn is_reached<W: Bits>(self, neighbourhood: Neighbourhood, lines: [[W; 3]; 3]) -> W {
        let nothing = zero(lines[1][1]);
        let mut one = nothing;
        let mut two = nothing;
        // A line at a time, so that the compiler can share a line's part among the three cells that see it.
        for (number, line) in lines.into_iter().enumerate() {
            let mut one_in_line = nothing;
            let mut two_in_line = nothing;
            for (place, cell) in line.into_iter().enumerate() {
                let position = 3 * number + place;
                if position == 4 || neighbourhood.includes(position) {
                    two_in_line = two_in_line | (one_in_line & cell);
                    one_in_line = one_in_line | cell;
                }
            }
            two = two | two_in_line | (one & one_in_line);
            one = one | one_in_line;
        }
        match self {
            Self::One => one,
            Self::Two => two,
        }
    }
}

/// A `for` loop over an array of at most nine items, written out in full. Each state is then a constant, and comes to a
/// gate or two. The compiler would keep the longer loops, and test each state's bits as it ran.
macro_rules! for_each {
    ($item:pat in $array:expr => $body:block) => {{
        let array = $array;
        assert!(array.len() <= 9);
        seq_macro::seq!(INDEX in 0..9 {
            if let Some(&$item) = array.get(INDEX) $body
        });
    }};
}
pub(super) use for_each;

/// A word with no bit set. Vectors have no constant for that, so it is made from any other.
#[inline(always)]
#[expect(clippy::eq_op, reason = "the compiler folds it to a constant")]
pub fn zero<W: Bits>(any: W) -> W {
    any ^ any
}

/// `words`, and then zeros.
#[inline(always)]
pub(super) fn padded<W: Bits, const GIVEN: usize, const ALL: usize>(words: [W; GIVEN]) -> [W; ALL] {
    let mut all = [zero(words[0]); ALL];
    all[..GIVEN].copy_from_slice(&words);
    all
}

/// The cells that are in `state`.
#[inline(always)]
pub(super) fn is_state<L: Logic, W: Bits>(cell: &Planes<W>, state: State) -> W {
    let mut matches = !zero(cell[0]);
    for (plane, &bits) in cell[..L::PLANES].iter().enumerate() {
        matches = matches & if state >> plane & 1 == 1 { bits } else { !bits };
    }
    matches
}

/// The cells that are in any of `states`.
#[inline(always)]
pub(super) fn is_among<L: Logic, W: Bits, const N: usize>(cell: &Planes<W>, states: [State; N]) -> W {
    let mut matches = zero(cell[0]);
    for_each!(state in states => {
        matches = matches | is_state::<L, W>(cell, state);
    });
    matches
}

/// Puts the cells of `mask` in `state`.
#[inline(always)]
pub(super) fn set_state<L: Logic, W: Bits>(cell: &mut Planes<W>, mask: W, state: State) {
    for (plane, bits) in cell[..L::PLANES].iter_mut().enumerate() {
        *bits = if state >> plane & 1 == 1 { *bits | mask } else { *bits & !mask };
    }
}
