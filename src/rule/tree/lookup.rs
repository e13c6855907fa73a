//! A tree, made quick to walk.
//!
//! Several levels are taken at once, as one *stage*. The states of a stage's cells are the digits of one number, which
//! vector instructions work out for many cells together. So a cell costs one read of a table for each stage: one under
//! Langton's loops, and two under any rule with up to four states.

use super::diagram::{Level, Tree};
use super::passive::passive_states;
use super::selects::Selects;
use crate::rule::State;

/// A stage of several levels has at most 2 to this power entries, so its digits add up within 16 bits.
const MOST_STAGE_BITS: u32 = 16;

pub struct Lookup {
    pub stages: Vec<Vec<Digit>>,
    /// The entries of each stage, one stage after another. A walk starts at 0, and at each stage adds the number that
    /// the digits make. The entry there says where to go on from, or in the last stage gives the next state.
    pub entries: Vec<u32>,
    /// See [`passive_states`].
    pub passive: Vec<State>,
    /// The same rule as a circuit, if it is small.
    pub selects: Option<Selects>,
}

#[derive(Debug, Clone, Copy)]
pub struct Digit {
    /// Which of the nine cells it is the state of.
    pub cell: usize,
    pub weight: u16,
}

/// How many entries it takes to walk `levels` in one stage.
fn stage_size(levels: &[Level], states: usize) -> usize {
    levels[1..].iter().fold(levels[0].branches.len(), |size, _| size.saturating_mul(states))
}

/// Cuts the levels into as few stages as have at most `limit` entries each. One level may have any number.
fn cut(tree: &Tree, limit: usize) -> Vec<&[Level]> {
    let mut stages = Vec::new();
    let mut rest = tree.levels();
    while !rest.is_empty() {
        let fitting = (2..=rest.len()).take_while(|&count| stage_size(&rest[..count], tree.states()) <= limit);
        stages.extend(rest.split_off(..fitting.last().unwrap_or(1)));
    }
    stages
}

impl Lookup {
    pub(super) fn new(tree: &Tree) -> Self {
        let states = tree.states();
        // Of the cuts with the fewest stages, the first is the kindest to the cache.
        let cuts = (1..=MOST_STAGE_BITS).map(|bits| cut(tree, 1 << bits));
        let cut = cuts.min_by_key(Vec::len).expect("there are several");

        let mut lookup =
            Self { stages: Vec::new(), entries: Vec::new(), passive: passive_states(tree), selects: Selects::of(tree) };
        for (number, levels) in cut.iter().enumerate() {
            let mut nodes = levels[0].branches.clone();
            for level in &levels[1..] {
                nodes = nodes
                    .iter()
                    .flat_map(|&node| &level.branches[node as usize * states..][..states])
                    .copied()
                    .collect();
            }
            if let Some(next) = cut.get(number + 1) {
                let next_start = lookup.entries.len() + nodes.len();
                let entries_each = states.pow(next.len() as u32);
                for node in &mut nodes {
                    *node = (next_start + *node as usize * entries_each) as u32;
                }
            }
            lookup.entries.append(&mut nodes);
            let digit = |(place, level): (u32, &Level)| Digit { cell: level.cell, weight: states.pow(place) as u16 };
            lookup.stages.push((0..).zip(levels.iter().rev()).map(digit).collect());
        }
        lookup
    }

    /// Works out the next states of some of `N` cells, and leaves the rest of `next` as it is. `around` gives, for each
    /// of the nine positions, the states that the cells have there.
    #[inline(always)]
    pub fn advance<'a, const N: usize>(
        &self,
        around: impl Fn(usize) -> &'a [State; N],
        wanted: impl Iterator<Item = usize> + Clone,
        next: &mut [State; N],
    ) {
        // Only a cell in a state that the rule lacks could lead past the end.
        let entry = |node: u32, number: u16| self.entries.get(node as usize + usize::from(number)).map_or(0, |&it| it);
        let (last, earlier) = self.stages.split_last().expect("a tree has a level");
        let mut reached = [0; N];
        for stage in earlier {
            let numbers = numbers_of(stage, &around);
            wanted.clone().for_each(|cell| reached[cell] = entry(reached[cell], numbers[cell]));
        }
        let numbers = numbers_of(last, &around);
        // `for_each` unrolls a nested range, where a `for` loop would not.
        wanted.for_each(|cell| next[cell] = entry(reached[cell], numbers[cell]) as State);
    }
}

#[inline(always)]
fn numbers_of<'a, const N: usize>(stage: &[Digit], around: &impl Fn(usize) -> &'a [State; N]) -> [u16; N] {
    let mut numbers = [0u16; N];
    for &Digit { cell, weight } in stage {
        for (number, &state) in numbers.iter_mut().zip(around(cell)) {
            *number = number.wrapping_add(weight.wrapping_mul(state.into()));
        }
    }
    numbers
}
