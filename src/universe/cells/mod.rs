//! Cells with up to 256 states, as one [`Pattern`] for each bit of the state.

mod build;
mod scan;

use std::sync::LazyLock;

pub use build::CellsBuilder;
pub(crate) use scan::for_each_state;

use super::{Blend, Isometry, Pattern, Point, Rect};
use crate::rule::{MAX_PLANES, MAX_STATES, State};

/// A finite set of cells that are not in state 0. Like a [`Pattern`], it is immutable, and cheap to clone or move.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cells {
    /// Plane n holds the cells whose state has bit n set. The last is never empty.
    planes: Vec<Pattern>,
}

/// The pattern's cells, in state 1.
impl From<Pattern> for Cells {
    fn from(pattern: Pattern) -> Self {
        Self::from_planes(vec![pattern])
    }
}

impl Cells {
    /// The lowest bit comes first. There may be at most [`MAX_PLANES`].
    pub fn from_planes(mut planes: Vec<Pattern>) -> Self {
        assert!(planes.len() <= MAX_PLANES, "a state has only {MAX_PLANES} bits");
        while planes.last().is_some_and(Pattern::is_empty) {
            planes.pop();
        }
        Self { planes }
    }

    /// The pattern's cells, all in one state.
    pub fn in_state(pattern: &Pattern, state: State) -> Self {
        let plane = |bit: usize| if state >> bit & 1 == 1 { pattern.clone() } else { Pattern::default() };
        Self::from_planes((0..MAX_PLANES).map(plane).collect())
    }

    /// Up to the highest plane that has a cell.
    pub fn planes(&self) -> &[Pattern] {
        &self.planes
    }

    /// The cells whose state has this bit set. Under a two-state rule, plane 0 is all that there is.
    pub fn plane(&self, bit: usize) -> &Pattern {
        static EMPTY: LazyLock<Pattern> = LazyLock::new(Pattern::default);
        self.planes.get(bit).unwrap_or(&EMPTY)
    }

    /// Remakes each plane alike. Cells may move or go, but no two may come together.
    pub fn map_planes(&self, remake: impl FnMut(&Pattern) -> Pattern) -> Self {
        Self::from_planes(self.planes.iter().map(remake).collect())
    }

    /// The same cells with only the lowest `count` bits of their states.
    pub fn lowest_planes(&self, count: usize) -> Self {
        Self::from_planes(self.planes.iter().take(count).cloned().collect())
    }

    /// The cells that are not in state 0.
    pub fn occupied(&self) -> Pattern {
        self.planes.iter().fold(Pattern::default(), |all, plane| all.blend(plane, Blend::Or))
    }

    pub fn is_empty(&self) -> bool {
        self.planes.is_empty()
    }

    /// How many cells are not in state 0.
    pub fn population(&self) -> u128 {
        self.occupied().population()
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.planes.iter().filter_map(Pattern::bounds))
    }

    /// See [`Pattern::leaves`]. This is the figure of the fullest plane.
    pub fn leaves(&self) -> u128 {
        self.planes.iter().map(Pattern::leaves).max().unwrap_or(0)
    }

    /// See [`Pattern::distinct_leaves`]. This is the figure of the plane that has the most.
    pub fn distinct_leaves(&self) -> usize {
        self.planes.iter().map(Pattern::distinct_leaves).max().unwrap_or(0)
    }

    /// The memory that it takes, at most.
    pub fn bytes(&self) -> u64 {
        self.planes.iter().map(Pattern::bytes).sum()
    }

    pub fn state_at(&self, cell: Point) -> State {
        let bits = self.planes.iter().enumerate();
        bits.map(|(bit, plane)| State::from(plane.contains(cell)) << bit).sum()
    }

    pub fn moved(&self, by: Point) -> Self {
        self.map_planes(|plane| plane.moved(by))
    }

    pub fn crop(&self, rect: Rect) -> Self {
        self.map_planes(|plane| plane.crop(rect))
    }

    pub fn transformed(&self, isometry: Isometry) -> Self {
        self.map_planes(|plane| plane.transformed(isometry))
    }

    /// Only the cells under `mask`.
    pub fn within(&self, mask: &Pattern) -> Self {
        self.map_planes(|plane| plane.common(mask))
    }

    /// All but the cells under `mask`.
    pub fn without(&self, mask: &Pattern) -> Self {
        self.map_planes(|plane| plane.blend(mask, Blend::AndNot))
    }

    /// These cells, with those of `top` in their place wherever it has one.
    pub fn overlaid(&self, top: &Self) -> Self {
        let has_one_state = self.planes.len() <= 1 && top.planes.len() <= 1;
        if has_one_state || self.is_empty() {
            return self.blend(top, Blend::Or);
        }
        self.without(&top.occupied()).blend(top, Blend::Or)
    }

    /// The difference of two sets of cells, bit by bit. Its states may be none of the rule's, and it gives either set
    /// back when it is combined with the other in the same way.
    pub fn xor(&self, other: &Self) -> Self {
        self.blend(other, Blend::Xor)
    }

    fn blend(&self, other: &Self, blend: Blend) -> Self {
        let count = self.planes.len().max(other.planes.len());
        Self::from_planes((0..count).map(|bit| self.plane(bit).blend(other.plane(bit), blend)).collect())
    }

    /// The cells that are in `state`, which is not 0.
    pub fn with_state(&self, state: State) -> Pattern {
        let mut cells = self.plane(state.trailing_zeros() as usize).clone();
        for bit in 0..MAX_PLANES {
            let plane = self.plane(bit);
            cells = if state >> bit & 1 == 1 { cells.common(plane) } else { cells.blend(plane, Blend::AndNot) };
        }
        cells
    }

    /// The cells of each state that there is, but 0, in ascending order.
    pub fn by_state(&self) -> Vec<(State, Pattern)> {
        let mut groups: Vec<(State, Pattern)> = vec![(0, self.occupied())];
        for (bit, plane) in self.planes.iter().enumerate().rev() {
            let mut halves = Vec::new();
            for (state, cells) in groups {
                let clear = cells.blend(plane, Blend::AndNot);
                let set = cells.blend(&clear, Blend::AndNot);
                halves.extend([(state, clear), (state | 1 << bit, set)]);
            }
            halves.retain(|(_, cells)| !cells.is_empty());
            groups = halves;
        }
        groups.retain(|(state, _)| *state != 0);
        groups
    }

    /// Puts each cell that is not in state 0 in the state that `translate` gives for its own.
    pub fn map_states(&self, translate: impl Fn(State) -> State) -> Self {
        let groups = self.by_state().into_iter().map(|(state, cells)| Self::in_state(&cells, translate(state)));
        groups.fold(Self::default(), |all, group| all.blend(&group, Blend::Or))
    }

    /// The states that there are cells in, but 0, in ascending order.
    pub fn states(&self) -> Vec<State> {
        let counts = self.counts();
        (1..=State::MAX).filter(|&state| counts[usize::from(state)] > 0).collect()
    }

    /// How many cells are in each state. The count for state 0 is 0.
    pub fn counts(&self) -> [u128; MAX_STATES] {
        scan::counts(self)
    }
}

/// What is needed to carry cells across the seams of a board, whether they have states or not.
pub trait CellSet: Default {
    fn bounds(&self) -> Option<Rect>;
    /// The part within `rect`, moved by `isometry`.
    fn image(&self, rect: Rect, isometry: Isometry) -> Self;
    fn overlaid(&self, top: &Self) -> Self;
}

impl CellSet for Pattern {
    fn bounds(&self) -> Option<Rect> {
        self.bounds()
    }

    fn image(&self, rect: Rect, isometry: Isometry) -> Self {
        self.crop(rect).transformed(isometry)
    }

    fn overlaid(&self, top: &Self) -> Self {
        self.blend(top, Blend::Or)
    }
}

impl CellSet for Cells {
    fn bounds(&self) -> Option<Rect> {
        self.bounds()
    }

    fn image(&self, rect: Rect, isometry: Isometry) -> Self {
        self.map_planes(|plane| plane.image(rect, isometry))
    }

    fn overlaid(&self, top: &Self) -> Self {
        self.overlaid(top)
    }
}
