//! Endless agars and wicks: one unit, repeated without end, that evolves on a small grid of its own.

use super::pattern::node::{LEAF_LEVEL, LEAF_SIDE};
use super::{Axis, Blend, Edges, Gaps, MAX_LEAVES, Pattern, Point, Rect, Topology};
use crate::error::{Result, bad_input};

/// The longest side of an agar's or wick's unit, and the longest step of a wick.
pub const MAX_UNIT_SIDE: i64 = 1 << 16;

#[derive(Debug, Clone, PartialEq)]
pub struct Background {
    /// The grid that the unit evolves on: a torus for an agar, a shifted cylinder for a wick.
    pub lattice: Topology,
    /// The cells of that grid in the current generation.
    pub unit: Pattern,
    /// For a wick, the offset from each copy to the next.
    pub step: Option<Point>,
    /// For a wick, the stretches of [`Self::axis`] where it is absent.
    pub gaps: Gaps,
}

fn check_size(size: Point, what: &str) -> Result<()> {
    if size.x.unsigned_abs().max(size.y.unsigned_abs()) > MAX_UNIT_SIDE as u64 {
        return Err(bad_input!("{what} is too large: the limit is {MAX_UNIT_SIDE} cells each way"));
    }
    Ok(())
}

impl Background {
    /// The cells of a torus, shifted or not, repeated over the plane.
    pub fn agar(lattice: Topology, cells: &Pattern) -> Result<Self> {
        if !lattice.is_torus() {
            return Err(bad_input!("an agar must be a finite torus, like B3/S23:T8,8, not {lattice}"));
        }
        check_size(lattice.size, "the agar's torus")?;
        Ok(Self { lattice, unit: lattice.wrap(cells), step: None, gaps: Gaps::default() })
    }

    /// Copies of `cells` at every multiple of `step`, negative ones too.
    pub fn wick(cells: &Pattern, step: Point) -> Result<Self> {
        if step == Point::ZERO {
            return Err(bad_input!("a wick's step cannot be 0,0"));
        }
        check_size(step, "the wick's step")?;
        let axis = Axis::longer(step);
        check_size(Point::new(cells.bounds().unwrap_or_default().size()[axis], 0), "the wick's unit")?;
        let shift = Point::on(axis, 0, -step[axis.other()] * step[axis].signum());
        let lattice = Topology { size: Point::on(axis, step[axis].abs(), 0), edges: Edges::Torus { shift } };
        Ok(Self { lattice, unit: lattice.wrap(cells), step: Some(step), gaps: Gaps::default() })
    }

    /// Copies of `cells` at 0, `step`, 2 `step` and so on. A gap has a straight edge and the first copies need not,
    /// so this also gives the cells to toggle there.
    pub fn one_way_wick(cells: &Pattern, step: Point) -> Result<(Self, Pattern)> {
        let mut wick = Self::wick(cells, step)?;
        let (axis, bounds) = (Axis::longer(step), cells.bounds().unwrap_or_default());
        // Past the far side of copy 0, no earlier copy shows.
        let gap = if step[axis] > 0 { -Rect::FAR..bounds.max[axis] } else { bounds.min[axis]..Rect::FAR };
        let first_copies = (0..=bounds.size()[axis] / step[axis].abs())
            .fold(Pattern::default(), |all, copy| all.blend(&cells.moved(step * copy), Blend::Or));
        let toggles = first_copies.crop(Rect::slab(axis, gap.start, gap.end));
        wick.gaps.set(gap, true);
        Ok((wick, toggles))
    }

    /// One step's length of a finite wick, from `start` on.
    pub fn unit_of(cells: &Pattern, step: Point, start: i64) -> Pattern {
        let axis = Axis::longer(step);
        let first = if step[axis] > 0 { start } else { start + step[axis] + 1 };
        cells.crop(Rect::slab(axis, first, first + step[axis].abs()))
    }

    /// The axis that a wick mostly runs along.
    pub fn axis(&self) -> Axis {
        Axis::longer(self.step.unwrap_or_default())
    }

    /// A rectangle around the wick's cells from `start` up to `end` along its axis, if the unit's cells all lie
    /// in `unit_bounds`.
    pub fn stretch_bounds(&self, unit_bounds: Rect, start: i64, end: i64) -> Rect {
        let (axis, step) = (self.axis(), self.step.unwrap_or(Point::new(1, 0)));
        let across = axis.other();
        let copy = |position: i64| (position - self.lattice.anchor()[axis]).div_euclid(self.lattice.size[axis]);
        let drift = self.lattice.size[axis] / step[axis] * step[across];
        let [first, last] = [copy(start) * drift, copy(end - 1) * drift];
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
        Self { lattice, unit: self.undisturbed(lattice.board()), ..self.clone() }
    }

    /// Refuses a rectangle of an agar that would take more than about 1 GiB as a pattern. Squares are shared only
    /// where they start at the same cell of the unit, so it takes a large unit and a vast rectangle.
    pub fn check_affordable(&self, rect: Rect) -> Result<()> {
        let distinct = |level: u32| rect.squares(1 << level).area().min(self.lattice.board().area());
        if self.step.is_none()
            && distinct(LEAF_LEVEL) + (LEAF_LEVEL..60).map(distinct).sum::<u128>() / 5 > MAX_LEAVES as u128
        {
            return Err(bad_input!("so much of so large an agar would pass the memory limit of 1 GiB for a pattern"));
        }
        Ok(())
    }

    /// The cells within `rect`, with no gaps.
    pub fn undisturbed(&self, rect: Rect) -> Pattern {
        let Some(unit_bounds) = self.unit.bounds() else { return Pattern::default() };
        let axis = self.axis();
        let occupied = |rect: Rect| match self.step {
            Some(_) => self.stretch_bounds(unit_bounds, rect.min[axis], rect.max[axis]).intersection(rect),
            None => Some(rect),
        };
        let leaf = |corner: Point| {
            let mut rows = [0; LEAF_SIDE as usize];
            self.lattice.for_each_image(Rect::square(corner, LEAF_SIDE), |image| {
                self.unit.copy_bits(image.to_board.rect(image.part), image.to_board.point(corner), &mut rows, 1);
            });
            rows
        };
        // A wick that has sent ships out to the side is mostly empty between them.
        let (across, is_wide) =
            (axis.other(), self.step.is_some() && unit_bounds.size()[axis.other()] > 16 * LEAF_SIDE);
        let has_cells = |square: Rect| {
            let drift = self.stretch_bounds(Rect::default(), square.min[axis], square.max[axis]);
            !self
                .unit
                .crop(Rect::slab(
                    across,
                    square.min[across] - drift.max[across],
                    square.max[across] - drift.min[across],
                ))
                .is_empty()
        };
        let phase = |square: Rect| {
            occupied(square).filter(|_| !is_wide || has_cells(square)).and_then(|_| self.lattice.fold(square.min))
        };
        occupied(rect).map_or_else(Pattern::default, |rect| Pattern::repeating(rect, &phase, &leaf))
    }

    /// The cells within `rect`.
    pub fn cells(&self, rect: Rect) -> Pattern {
        self.without_gaps(&self.undisturbed(rect))
    }

    /// `cells` less those that lie in a gap.
    pub fn without_gaps(&self, cells: &Pattern) -> Pattern {
        let gaps = self.gaps.ranges().iter().map(|gap| Rect::slab(self.axis(), gap.start, gap.end));
        gaps.fold(cells.clone(), |cells, gap| cells.blend(&cells.crop(gap), Blend::AndNot))
    }

    /// A rectangle around the wick's cells on both sides of each cut.
    pub fn cut_bounds(&self) -> Option<Rect> {
        let unit_bounds = self.unit.bounds()?;
        Rect::around(self.gaps.cuts().map(|cut| self.stretch_bounds(unit_bounds, cut - 1, cut + 1)))
    }

    /// Whether this agar, cut to the board of `topology`, meets itself rightly across the seams.
    pub fn fits(&self, topology: &Topology) -> bool {
        let Edges::Torus { shift } = topology.edges else { return topology.is_plane() };
        let repeats = |offset: Point| self.lattice.wrap(&self.unit.moved(offset)) == self.unit;
        repeats(Point::new(topology.size.x, -shift.y)) && repeats(Point::new(-shift.x, topology.size.y))
    }
}
