//! The fast path of reading RLE: short runs, gathered a word of cells at a time.
//!
//! A soup's runs are too irregular for the processor to guess which byte comes next, so each common byte is looked up in
//! a table and applied as arithmetic, with no branch. Anything else ends the word, and is left for the caller.

use super::letters::Letters;
use crate::rule::State;

/// The longest run that is taken. A word is full once it has more cells than this, so it never has more than 64.
pub const SHORT: u64 = 32;

/// What a common byte does.
#[derive(Clone, Copy)]
struct Effect {
    /// The count becomes `count * times + plus`.
    times: u32,
    plus: u32,
    /// All ones if the byte ends a run.
    run: u32,
    /// All ones if that run is in state 1.
    live: u32,
    state: State,
}

impl Effect {
    const BLANK: Self = Self { times: 1, plus: 0, run: 0, live: 0, state: 0 };

    const fn run_of(state: State) -> Self {
        Self { times: 0, plus: 0, run: u32::MAX, live: if state == 1 { u32::MAX } else { 0 }, state }
    }

    /// Moves the count on. Returns the length of the run that has ended, or 0.
    #[inline(always)]
    fn apply(self, count: &mut u64) -> u64 {
        let run = (*count).max(1) & u64::from(self.run);
        *count = *count * u64::from(self.times) + u64::from(self.plus);
        run
    }
}

/// The effect of each byte, for the states up to that of the letter `last`.
const fn effects_up_to(last: u8) -> [Option<Effect>; 256] {
    let mut effects = [None; 256];
    let mut byte = 0;
    while byte < 256 {
        effects[byte] = match byte as u8 {
            digit @ b'0'..=b'9' => Some(Effect { times: 10, plus: (digit - b'0') as u32, ..Effect::BLANK }),
            b'b' | b'.' => Some(Effect::run_of(0)),
            b'o' => Some(Effect::run_of(1)),
            letter @ b'A'.. if letter <= last => Some(Effect::run_of(letter - b'A' + 1)),
            b' ' | b'\t' | b'\r' | b'\n' => Some(Effect::BLANK),
            _ => None,
        };
        byte += 1;
    }
    effects
}

static TWO_STATES: [Option<Effect>; 256] = effects_up_to(b'A');
static MANY_STATES: [Option<Effect>; 256] = effects_up_to(b'X');

/// Reads runs of states 0 and 1 from the byte `at`. Returns their live cells, and how many cells they cover.
#[inline]
pub fn read_two_states(bytes: &[u8], at: &mut usize, count: &mut u64) -> (u64, u64) {
    let mut live = 0;
    let mut length = 0;
    while length <= SHORT && *count <= SHORT {
        let Some(effect) = bytes.get(*at).and_then(|&byte| TWO_STATES[usize::from(byte)]) else { break };
        let run = effect.apply(count);
        live |= (((1 << run) - 1) & u64::from(effect.live)) << length;
        length += run;
        *at += 1;
    }
    (live, length)
}

/// Up to 64 cells side by side.
pub struct Word {
    /// Those from `length` on mean nothing.
    states: [State; 64],
    pub length: u64,
}

impl Word {
    /// As [`read_two_states`], for the states up to `highest`.
    #[inline]
    pub fn read(bytes: &[u8], at: &mut usize, count: &mut u64, highest: State) -> Self {
        let mut word = Self { states: [0; 64], length: 0 };
        while word.length <= SHORT && *count <= SHORT {
            let Some(&byte) = bytes.get(*at) else { break };
            let (effect, width) = match (MANY_STATES[usize::from(byte)], bytes.get(*at + 1)) {
                (Some(effect), _) => (effect, 1),
                (None, Some(&letter @ b'A'..=b'X')) if (b'p'..=b'y').contains(&byte) => {
                    let Ok(state) = Letters { prefix: Some(byte), letter }.number().try_into() else { break };
                    (Effect::run_of(state), 2)
                }
                _ => break,
            };
            if effect.state > highest {
                break;
            }
            // It is quickest to fill as much as the longest run would. The next run overwrites what is spare.
            word.states[word.length as usize..][..SHORT as usize].fill(effect.state);
            word.length += effect.apply(count);
            *at += width;
        }
        word
    }

    /// The cells whose state has this bit set.
    #[inline]
    pub fn plane(&self, bit: usize) -> u64 {
        const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;
        // Multiplying by this brings the lowest bit of each byte together in the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut cells = 0;
        for (group, &states) in self.states.as_chunks::<8>().0.iter().enumerate() {
            let bits = u64::from_le_bytes(states) >> bit & LOWEST_BITS;
            cells |= (bits.wrapping_mul(GATHER) >> 56) << (8 * group);
        }
        cells & !u64::MAX.unbounded_shl(self.length as u32)
    }
}
