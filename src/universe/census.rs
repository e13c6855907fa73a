//! What "population" and "bounding box" mean in each kind of universe.

use num_bigint::{BigInt, BigUint};

use super::{Background, Blend, Pattern, Point, Rect, Topology, Universe};
use crate::Result;
use crate::rule::circuit::Bits;

/// Which cells to count, given the true cells and the undisturbed background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Select {
    Live,
    Differing,
    /// Live in the background only.
    Missing,
    /// Live, but not in the background.
    Extra,
}

impl Select {
    #[inline(always)]
    pub fn apply<T: Bits>(self, live: T, background: T) -> T {
        match self {
            Self::Live => live,
            Self::Differing => live ^ background,
            Self::Missing => background & !live,
            Self::Extra => live & !background,
        }
    }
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

    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, bounds: Rect::around(self.bounds.into_iter().chain(other.bounds)) }
    }
}

/// A universe's population and bounding box, exact however large.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Census {
    pub population: BigUint,
    /// x, y, width and height.
    pub bbox: Option<[BigInt; 4]>,
    /// Under Immigration, the population of each colour.
    pub colours: Option<[u128; 2]>,
}

impl From<Tally> for Census {
    fn from(tally: Tally) -> Self {
        let bbox = tally.bounds.map(|rect| [rect.min.x, rect.min.y, rect.size().x, rect.size().y].map(BigInt::from));
        Self { population: tally.count.into(), bbox, colours: None }
    }
}

impl Census {
    /// The part of the bounding box that can be shown or selected.
    pub fn allowed_bounds(&self) -> Option<Rect> {
        self.bounds()?.intersection(Rect::ALLOWED)
    }

    /// All that there is to see: a finite board, or else the pattern or disturbance.
    pub fn everything(&self, topology: &Topology) -> Option<Rect> {
        if topology.is_finite() { Some(topology.board()) } else { self.allowed_bounds() }
    }

    /// The bounding box, if it is within the coordinate limit.
    pub fn bounds(&self) -> Option<Rect> {
        let [x, y, width, height] =
            self.bbox.as_ref()?.each_ref().map(|n| i64::try_from(n).ok().filter(|n| n.abs() < Rect::FAR));
        Some(Rect::new(x?, y?, width?, height?))
    }
}

/// Cells that can be counted where they are, on the host or on a GPU.
pub(crate) trait Countable {
    fn topology(&self) -> Topology;
    /// The background's shape and gaps. Its unit may be out of date.
    fn background(&self) -> Option<&Background>;
    /// A rectangle that holds every cut and every cell that differs from the background with its gaps.
    fn extent(&self) -> Option<Rect>;
    fn tally(&mut self, select: Select, within: Rect) -> Result<Tally>;

    /// The one tally that gives the census. A fuse has none, and nor has a universe with nothing in it.
    fn sole_tally(&self) -> Option<(Select, Rect)> {
        if self.topology().is_finite() {
            return Some((Select::Live, self.topology().board()));
        }
        let is_fuse = self.background().is_some_and(|wick| wick.gaps.is_endless());
        if is_fuse { None } else { Some((Select::Differing, self.extent()?)) }
    }

    fn count(&mut self) -> Result<Census> {
        if let Some((select, within)) = self.sole_tally() {
            return Ok(self.tally(select, within)?.into());
        }
        let (Some(wick), Some(extent)) = (self.background(), self.extent()) else { return Ok(Census::default()) };
        // A fuse: every live cell up to the front, and those beyond it that are not the wick's.
        let (axis, forward) = (wick.axis(), wick.step.is_some_and(|step| step[wick.axis()] > 0));
        let Some(front) = self.front()? else { return Ok(self.tally(Select::Live, extent)?.into()) };
        let cut = front[axis] + i64::from(forward);
        // Unburnt cells behind the front may lie to one side of everything that differs.
        let sides = [Rect::slab(axis, extent.min[axis], cut), Rect::slab(axis, cut, extent.max[axis])];
        let selects = if forward { [Select::Live, Select::Extra] } else { [Select::Extra, Select::Live] };
        let mut total = Tally::default();
        for (side, select) in sides.into_iter().zip(selects).filter(|(side, _)| !side.is_empty()) {
            total = total.plus(self.tally(select, side)?);
        }
        Ok(total.into())
    }

    /// The burning end of a wick: how far along its step a cell of the wick is missing.
    fn front(&mut self) -> Result<Option<Point>> {
        let (Some(wick), Some(extent)) = (self.background(), self.extent()) else { return Ok(None) };
        let (Some(step), axis) = (wick.step, wick.axis()) else { return Ok(None) };
        let (forward, period) = (step[axis] > 0, step[axis].abs());
        // Look back from the far end in doubling slices, so that a long trail costs nothing.
        let reach = extent.size()[axis] + period;
        let (mut seen, mut slice) = (0, 2048);
        while seen < reach {
            let (start, end) = match forward {
                true => (extent.max[axis] - seen - slice, extent.max[axis] - seen),
                false => (extent.min[axis] + seen, extent.min[axis] + seen + slice),
            };
            if let Some(missing) = self.tally(Select::Missing, Rect::slab(axis, start, end))?.bounds {
                let along = if forward { missing.max[axis] - 1 } else { missing.min[axis] };
                let tip = self.tally(Select::Missing, Rect::slab(axis, along, along + 1))?;
                return Ok(tip.bounds.map(|tip| tip.centre()));
            }
            (seen, slice) = (seen + slice, 2 * slice);
        }
        Ok(None)
    }
}

impl Countable for &Universe {
    fn topology(&self) -> Topology {
        self.topology
    }

    fn background(&self) -> Option<&Background> {
        self.background.as_ref()
    }

    fn extent(&self) -> Option<Rect> {
        Rect::around(self.cells.bounds().into_iter().chain(self.background.as_ref().and_then(Background::cut_bounds)))
    }

    fn tally(&mut self, select: Select, within: Rect) -> Result<Tally> {
        let live = self.true_cells(within);
        let whole = || self.background.as_ref().map(|background| background.undisturbed(within)).unwrap_or_default();
        Ok(Tally::of(&match select {
            Select::Live => live,
            Select::Differing => live.blend(&whole(), Blend::Xor),
            Select::Missing => whole().blend(&live, Blend::AndNot),
            Select::Extra => live.blend(&whole(), Blend::AndNot),
        }))
    }
}
