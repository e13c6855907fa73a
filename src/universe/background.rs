//! Endless agars and wicks: one unit, repeated without end, that evolves on a small grid of its own.

use std::ops::Range;

use super::pattern::node::{LEAF_LEVEL, LEAF_SIDE, Leaf};
use super::{Axis, Cells, Edges, Gaps, MAX_LEAVES, Pattern, Point, Rect, Topology};
use crate::error::{Result, bad_input};

/// The longest side of an agar's or wick's unit, and the longest step of a wick.
pub const MAX_UNIT_SIDE: i64 = 1 << 16;
/// A wick that is wider than this has probably sent ships out to the side, and is mostly empty between them.
const WIDE_WICK: i64 = 16 * LEAF_SIDE;

#[derive(Debug, Clone, PartialEq)]
pub struct Background {
    /// The grid that the unit evolves on: a torus for an agar, a shifted cylinder for a wick.
    pub lattice: Topology,
    /// The cells of that grid in the current generation.
    pub unit: Cells,
    pub repeat: Repeat,
}

/// How a unit is repeated.
#[derive(Debug, Clone, PartialEq)]
pub enum Repeat {
    /// Over the whole plane.
    Agar,
    /// Along a line.
    Wick {
        /// The offset from each copy to the next.
        step: Point,
        /// The stretches of [`Background::axis`] where it is absent.
        gaps: Gaps,
    },
}

fn check_size(size: Point, what: &str) -> Result<()> {
    if size.x.unsigned_abs().max(size.y.unsigned_abs()) > MAX_UNIT_SIDE as u64 {
        return Err(bad_input!("{what} is too large: the limit is {MAX_UNIT_SIDE} cells each way"));
    }
    Ok(())
}

impl Background {
    /// The cells of a torus, shifted or not, repeated over the plane.
    pub fn agar(lattice: Topology, cells: &Cells) -> Result<Self> {
        if !lattice.is_torus() {
            return Err(bad_input!("an agar must be a finite torus, like B3/S23:T8,8, not {lattice}"));
        }
        check_size(lattice.size, "the agar's torus")?;
        Ok(Self { lattice, unit: lattice.wrap(cells), repeat: Repeat::Agar })
    }

    /// Copies of `cells` at every multiple of `step`, negative ones too.
    pub fn wick(cells: &Cells, step: Point) -> Result<Self> {
        if step == Point::ZERO {
            return Err(bad_input!("a wick's step cannot be 0,0"));
        }
        check_size(step, "the wick's step")?;
        let axis = Axis::longer(step);
        let length = cells.bounds().unwrap_or_default().size()[axis];
        check_size(Point::new(length, 0), "the wick's unit")?;
        let shift = Point::on(axis, 0, -step[axis.other()] * step[axis].signum());
        let lattice = Topology { size: Point::on(axis, step[axis].abs(), 0), edges: Edges::Torus { shift } };
        Ok(Self { lattice, unit: lattice.wrap(cells), repeat: Repeat::Wick { step, gaps: Gaps::default() } })
    }

    /// Copies of `cells` at 0, `step`, 2 `step` and so on. A gap has a straight edge and the first copies need not,
    /// so this also gives their cells that lie in the gap.
    pub fn one_way_wick(cells: &Cells, step: Point) -> Result<(Self, Cells)> {
        let mut wick = Self::wick(cells, step)?;
        let axis = wick.axis();
        let bounds = cells.bounds().unwrap_or_default();
        // Past the far side of copy 0, no earlier copy shows.
        let gap = if step[axis] > 0 { -Rect::FAR..bounds.max[axis] } else { bounds.min[axis]..Rect::FAR };
        let mut first_copies = Cells::default();
        for copy in 0..=bounds.size()[axis] / step[axis].abs() {
            first_copies = first_copies.overlaid(&cells.moved(step * copy));
        }
        let in_gap = first_copies.crop(Rect::slab(axis, gap.start, gap.end));
        wick.set_burnt(gap, true);
        Ok((wick, in_gap))
    }

    /// One step's length of a finite wick, from `start` on.
    pub fn unit_of(cells: &Cells, step: Point, start: i64) -> Cells {
        let axis = Axis::longer(step);
        let first = if step[axis] > 0 { start } else { start + step[axis] + 1 };
        cells.crop(Rect::slab(axis, first, first + step[axis].abs()))
    }

    pub fn is_agar(&self) -> bool {
        self.repeat == Repeat::Agar
    }

    pub fn is_wick(&self) -> bool {
        !self.is_agar()
    }

    /// For a wick, the offset from each copy to the next.
    pub fn step(&self) -> Option<Point> {
        match self.repeat {
            Repeat::Agar => None,
            Repeat::Wick { step, .. } => Some(step),
        }
    }

    /// Where a wick is absent. An agar has no gaps.
    pub fn gaps(&self) -> &Gaps {
        static NONE: Gaps = Gaps::NONE;
        match &self.repeat {
            Repeat::Agar => &NONE,
            Repeat::Wick { gaps, .. } => gaps,
        }
    }

    /// The same wick with other gaps. An agar stays as it is.
    pub fn with_gaps(&self, gaps: Gaps) -> Self {
        let repeat = self.step().map_or(Repeat::Agar, |step| Repeat::Wick { step, gaps });
        Self { repeat, ..self.clone() }
    }

    /// Makes a stretch of a wick absent or whole.
    pub fn set_burnt(&mut self, stretch: Range<i64>, is_burnt: bool) {
        if let Repeat::Wick { gaps, .. } = &mut self.repeat {
            gaps.set(stretch, is_burnt);
        }
    }

    /// Whether a cell lies in a gap.
    pub fn is_burnt(&self, cell: Point) -> bool {
        self.gaps().contains(cell[self.axis()])
    }

    /// The axis that a wick mostly runs along.
    pub fn axis(&self) -> Axis {
        Axis::longer(self.step().unwrap_or_default())
    }

    /// A rectangle around the wick's cells from `start` up to `end` along its axis, if the unit's cells all lie
    /// in `unit_bounds`.
    pub fn stretch_bounds(&self, unit_bounds: Rect, start: i64, end: i64) -> Rect {
        let axis = self.axis();
        let across = axis.other();
        let step = self.step().unwrap_or(Point::new(1, 0));
        let drift_each_lap = self.lattice.size[axis] / step[axis] * step[across];
        let drift_at = |position: i64| {
            let lap = (position - self.lattice.anchor()[axis]).div_euclid(self.lattice.size[axis]);
            lap * drift_each_lap
        };
        let first = drift_at(start);
        let last = drift_at(end - 1);
        Rect {
            min: Point::on(axis, start, unit_bounds.min[across] + first.min(last)),
            max: Point::on(axis, end, unit_bounds.max[across] + first.max(last)),
        }
    }

    /// The same background with its unit made of `copies` of this one each way.
    pub fn enlarged(&self, copies: Point) -> Self {
        let size = Point::new(self.lattice.size.x * copies.x, self.lattice.size.y * copies.y);
        let shift = match self.lattice.edges {
            Edges::Torus { shift } => Point::new(shift.x * copies.y, shift.y * copies.x),
            _ => Point::ZERO,
        };
        let lattice = Topology { size, edges: Edges::Torus { shift } };
        Self { lattice, unit: self.undisturbed(lattice.board()), repeat: self.repeat.clone() }
    }

    /// Refuses a rectangle of an agar that would take more than about 1 GiB as a pattern. Squares are shared only
    /// where they start at the same cell of the unit, so it takes a large unit and a vast rectangle.
    pub fn check_affordable(&self, rect: Rect) -> Result<()> {
        let distinct = |level: u32| rect.squares(1 << level).area().min(self.lattice.board().area());
        // A branch takes about a fifth as much as a leaf.
        let leaves_each_plane = distinct(LEAF_LEVEL) + (LEAF_LEVEL..60).map(distinct).sum::<u128>() / 5;
        let planes = self.unit.planes().len().max(1) as u128;
        if self.is_agar() && planes * leaves_each_plane > MAX_LEAVES as u128 {
            return Err(bad_input!("so much of so large an agar would pass the memory limit of 1 GiB for a pattern"));
        }
        Ok(())
    }

    /// The cells within `rect`, with no gaps.
    pub fn undisturbed(&self, rect: Rect) -> Cells {
        self.unit.map_planes(|unit| self.repeated(unit, rect))
    }

    /// One plane of the unit, repeated over `rect`.
    fn repeated(&self, unit: &Pattern, rect: Rect) -> Pattern {
        let Some(unit_bounds) = unit.bounds() else { return Pattern::default() };
        let axis = self.axis();
        let occupied_part = |rect: Rect| match self.repeat {
            Repeat::Agar => Some(rect),
            Repeat::Wick { .. } => self.stretch_bounds(unit_bounds, rect.min[axis], rect.max[axis]).intersection(rect),
        };
        let is_wide = self.is_wick() && unit_bounds.size()[axis.other()] > WIDE_WICK;
        let phase_of = |square: Rect| {
            let is_empty = occupied_part(square).is_none() || (is_wide && !self.may_reach(unit, square));
            if is_empty { None } else { self.lattice.fold(square.min) }
        };
        match occupied_part(rect) {
            Some(rect) => Pattern::repeating(rect, &phase_of, &|corner| self.leaf_at(unit, corner)),
            None => Pattern::default(),
        }
    }

    /// Whether any cell of a wick's `unit` lies level with `square`, once the wick's drift is allowed for.
    fn may_reach(&self, unit: &Pattern, square: Rect) -> bool {
        let axis = self.axis();
        let across = axis.other();
        let drift = self.stretch_bounds(Rect::default(), square.min[axis], square.max[axis]);
        let lane = Rect::slab(across, square.min[across] - drift.max[across], square.max[across] - drift.min[across]);
        !unit.crop(lane).is_empty()
    }

    fn leaf_at(&self, unit: &Pattern, corner: Point) -> Leaf {
        let mut rows = [0; LEAF_SIDE as usize];
        self.lattice.for_each_image(Rect::square(corner, LEAF_SIDE), |image| {
            unit.copy_bits(image.on_board(), image.to_board.point(corner), &mut rows, 1);
        });
        rows
    }

    /// The cells within `rect`.
    pub fn cells(&self, rect: Rect) -> Cells {
        self.without_gaps(&self.undisturbed(rect))
    }

    /// `cells` less those that lie in a gap.
    pub fn without_gaps(&self, cells: &Cells) -> Cells {
        let mut kept = cells.clone();
        for gap in self.gaps().ranges() {
            kept = kept.xor(&kept.crop(Rect::slab(self.axis(), gap.start, gap.end)));
        }
        kept
    }

    /// A rectangle around the wick's cells on both sides of each cut.
    pub fn cut_bounds(&self) -> Option<Rect> {
        self.bounds_of_cuts(self.unit.bounds()?)
    }

    /// As [`Self::cut_bounds`], if the unit's cells all lie in `unit_bounds`.
    pub(crate) fn bounds_of_cuts(&self, unit_bounds: Rect) -> Option<Rect> {
        Rect::around(self.gaps().cuts().map(|cut| self.stretch_bounds(unit_bounds, cut - 1, cut + 1)))
    }

    /// Whether this agar, cut to the board of `topology`, meets itself rightly across the seams.
    pub fn fits(&self, topology: &Topology) -> bool {
        let Edges::Torus { shift } = topology.edges else { return topology.is_plane() };
        let repeats = |offset: Point| self.lattice.wrap(&self.unit.moved(offset)) == self.unit;
        repeats(Point::new(topology.size.x, -shift.y)) && repeats(Point::new(-shift.x, topology.size.y))
    }
}
