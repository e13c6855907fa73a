//! What "population" and "bounding box" mean in each kind of universe.

use num_bigint::{BigInt, BigUint};

use super::{Axis, Background, Cells, Pattern, Point, Rect, Topology, Universe};
use crate::Result;
use crate::rule::Rule;
use crate::rule::circuit::Bits;

/// A wick's front is first looked for in a slice this long.
const FIRST_SLICE: i64 = 2048;

/// Which cells to count, given the true cells and the undisturbed background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Select {
    Live,
    Differing,
    /// Cells of the background that are not as they should be.
    Missing,
    /// Cells that are not as in the background, and not empty.
    Extra,
    /// The background's own cells, in its own states.
    Background,
}

impl Select {
    /// Given the cells that are not in state 0, those that are not in the background, and those where the two differ.
    #[inline(always)]
    pub fn apply<T: Bits>(self, occupied: T, in_background: T, differing: T) -> T {
        match self {
            Self::Live => occupied,
            Self::Differing => differing,
            Self::Missing => in_background & differing,
            Self::Extra => occupied & differing,
            Self::Background => in_background,
        }
    }
}

/// Some of the cells of a rectangle.
#[derive(Debug, Clone, Copy)]
pub struct Selection {
    pub select: Select,
    pub within: Rect,
}

/// How many cells were selected, and where.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u128,
    pub bounds: Option<Rect>,
}

impl Tally {
    pub fn of(pattern: &Pattern) -> Self {
        Self { count: pattern.population(), bounds: pattern.bounds() }
    }

    /// The x, y, width and height of the bounds.
    pub(crate) fn bbox(&self) -> Option<[BigInt; 4]> {
        self.bounds.map(|rect| [rect.min.x, rect.min.y, rect.size().x, rect.size().y].map(BigInt::from))
    }

    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, bounds: Rect::around(self.bounds.into_iter().chain(other.bounds)) }
    }
}

/// What a census finds in one or more [`Selection`]s.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// In the rule's counted planes.
    pub tally: Tally,
    /// In all its planes, if there are others.
    pub marked_bounds: Option<Rect>,
    /// The cells in each state, if there are more than two.
    pub states: Vec<u128>,
}

impl Survey {
    pub fn empty(rule: &Rule) -> Self {
        Self { states: vec![0; if rule.has_many_states() { rule.states() } else { 0 }], ..Self::default() }
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.tally = self.tally.plus(other.tally);
        self.marked_bounds = Rect::around(self.marked_bounds.into_iter().chain(other.marked_bounds));
        for (count, more) in self.states.iter_mut().zip(other.states) {
            *count += more;
        }
        self
    }
}

/// A universe's population and bounding box, exact however large.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Census {
    /// Under History and Super, the live cells. Under any other rule, those that are not in state 0.
    pub population: BigUint,
    /// The x, y, width and height of those.
    pub bbox: Option<[BigInt; 4]>,
    /// Under a rule of more than two states, how many cells are in each. The count for state 0 is 0.
    pub states: Vec<BigUint>,
    /// Under History and Super, a rectangle around the dead marks as well, as far as the coordinate limit.
    pub marked_bounds: Option<Rect>,
}

impl From<Survey> for Census {
    fn from(Survey { tally, marked_bounds, states }: Survey) -> Self {
        Self {
            population: tally.count.into(),
            bbox: tally.bbox(),
            states: states.into_iter().map(BigUint::from).collect(),
            marked_bounds,
        }
    }
}

impl Census {
    /// The part of the cells, marks included, that can be shown or selected.
    pub fn allowed_bounds(&self) -> Option<Rect> {
        self.marked_bounds.or_else(|| self.bounds())?.intersection(Rect::ALLOWED)
    }

    /// All that there is to see: a finite board, or else the pattern or disturbance.
    pub fn everything(&self, topology: &Topology) -> Option<Rect> {
        if topology.is_finite() { Some(topology.board()) } else { self.allowed_bounds() }
    }

    /// The bounding box, if it is within the coordinate limit.
    pub fn bounds(&self) -> Option<Rect> {
        let within_limit = |number: &BigInt| i64::try_from(number).ok().filter(|n| n.abs() < Rect::FAR);
        let [x, y, width, height] = self.bbox.as_ref()?.each_ref().map(within_limit);
        Some(Rect::new(x?, y?, width?, height?))
    }
}

/// Cells that can be counted where they are, on the host or on a GPU.
pub(crate) trait Countable {
    fn grid(&self) -> Topology;
    /// The background's shape and gaps. Its unit may be out of date.
    fn loaded_background(&self) -> Option<&Background>;
    /// A rectangle that holds every cut and every cell that differs from the background with its gaps.
    fn extent(&self) -> Option<Rect>;
    /// Looks only at the rule's counted planes.
    fn tally(&mut self, selection: Selection) -> Result<Tally>;

    /// The cells that a census counts. Only for a fuse does it take any counting to say.
    fn census_selections(&mut self) -> Result<Vec<Selection>> {
        if self.grid().is_finite() {
            return Ok(vec![Selection { select: Select::Live, within: self.grid().board() }]);
        }
        let Some(extent) = self.extent() else { return Ok(Vec::new()) };
        let Some(step) = self.loaded_background().filter(|wick| wick.gaps().is_endless()).and_then(Background::step)
        else {
            return Ok(vec![Selection { select: Select::Differing, within: extent }]);
        };
        // A wick that has no live cells, such as one of marks alone, has no front.
        let Some(front) = self.front()? else { return Ok(vec![Selection { select: Select::Extra, within: extent }]) };

        // A fuse: every live cell up to the front, and those beyond it that are not the wick's.
        let axis = Axis::longer(step);
        let is_forward = step[axis] > 0;
        let cut = front[axis] + i64::from(is_forward);
        let [before, after] = if is_forward { [Select::Live, Select::Extra] } else { [Select::Extra, Select::Live] };
        // Unburnt cells behind the front may lie to one side of everything that differs.
        let mut selections = vec![
            Selection { select: before, within: Rect::slab(axis, extent.min[axis], cut) },
            Selection { select: after, within: Rect::slab(axis, cut, extent.max[axis]) },
        ];
        selections.retain(|selection| !selection.within.is_empty());
        Ok(selections)
    }

    /// The burning end of a wick: how far along its step a cell of the wick is missing.
    fn front(&mut self) -> Result<Option<Point>> {
        let Some(step) = self.loaded_background().and_then(Background::step) else { return Ok(None) };
        let Some(extent) = self.extent() else { return Ok(None) };
        let axis = Axis::longer(step);
        let is_forward = step[axis] > 0;
        let mut missing_between = |start: i64, end: i64| {
            self.tally(Selection { select: Select::Missing, within: Rect::slab(axis, start, end) })
        };
        // Look back from the far end in doubling slices, so that a long trail costs nothing.
        let reach = extent.size()[axis] + step[axis].abs();
        let mut seen = 0;
        let mut slice = FIRST_SLICE;
        while seen < reach {
            let start = if is_forward { extent.max[axis] - seen - slice } else { extent.min[axis] + seen };
            if let Some(missing) = missing_between(start, start + slice)?.bounds {
                let along = if is_forward { missing.max[axis] - 1 } else { missing.min[axis] };
                return Ok(missing_between(along, along + 1)?.bounds.map(|tip| tip.centre()));
            }
            seen += slice;
            slice *= 2;
        }
        Ok(None)
    }
}

impl Countable for &Universe {
    fn grid(&self) -> Topology {
        self.topology
    }

    fn loaded_background(&self) -> Option<&Background> {
        self.fill.background()
    }

    fn extent(&self) -> Option<Rect> {
        let cuts = self.fill.background().and_then(Background::cut_bounds);
        Rect::around(self.cells.bounds().into_iter().chain(cuts))
    }

    fn tally(&mut self, selection: Selection) -> Result<Tally> {
        Ok(Tally::of(&Region::of(self, selection).selected(self.rule.counted_planes())))
    }
}

/// The true cells of a selection's rectangle, and the undisturbed background there if that matters.
struct Region {
    select: Select,
    cells: Cells,
    background: Cells,
}

impl Region {
    fn of(universe: &Universe, Selection { select, within }: Selection) -> Self {
        let background = universe.fill.background().filter(|_| select != Select::Live);
        let background = background.map(|background| background.undisturbed(within)).unwrap_or_default();
        Self { select, cells: universe.true_cells(within), background }
    }

    /// The selected cells, going by only the lowest `planes`.
    fn selected(&self, planes: usize) -> Pattern {
        let cells = self.cells.lowest_planes(planes);
        let background = self.background.lowest_planes(planes);
        let differing = || cells.xor(&background).occupied();
        match self.select {
            Select::Live => cells.occupied(),
            Select::Differing => differing(),
            Select::Missing => background.occupied().common(&differing()),
            Select::Extra => cells.occupied().common(&differing()),
            Select::Background => background.occupied(),
        }
    }

    fn survey(&self, rule: &Rule) -> Survey {
        let tally = Tally::of(&self.selected(rule.counted_planes()));
        if !rule.has_many_states() {
            return Survey { tally, ..Survey::default() };
        }
        let selected = self.selected(rule.planes());
        let marked_bounds = selected.bounds().filter(|_| rule.counted_planes() < rule.planes());
        let counts =
            if self.background.is_empty() { self.cells.counts() } else { self.cells.within(&selected).counts() };
        Survey { tally, marked_bounds, states: counts[..rule.states()].to_vec() }
    }
}

pub(super) fn of_universe(mut universe: &Universe) -> Result<Census> {
    let mut total = Survey::empty(&universe.rule);
    for selection in universe.census_selections()? {
        total = total.plus(Region::of(universe, selection).survey(&universe.rule));
    }
    Ok(total.into())
}
