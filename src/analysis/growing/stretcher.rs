//! Proving that a pattern is two ends and an ever longer wick between them: a wickstretcher, or a growing ship.
//!
//! Suppose that one period turns the pattern into itself with one more unit of wick, and that the wick is already too
//! long for either end to affect the other in that time. Then a longer wick changes nothing, so every period does the
//! same.

use super::hint::MOST_MULTIPLES;
use crate::analysis::budget::Attempt;
use crate::analysis::objects::connectivity::clusters;
use crate::analysis::sets::{SetAlgebra, bounds_of};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::recording::Frames;
use crate::universe::{Axis, Pattern, Point, Rect, Topology};

/// By this many periods, a rake has been known for what it is.
const RAKE_PERIODS: u64 = 64;

pub struct Stretcher {
    pub period: u64,
    /// How far each end moves in a period. The far end has the greater coordinate along the wick.
    pub near_end: Point,
    pub far_end: Point,
}

impl Stretcher {
    /// Watches frames whose population grows with the period `hint`.
    pub fn find(context: &Context, frames: &mut dyn Frames, hint: u64) -> Attempt<Option<Self>> {
        if !context.topology.is_plane() {
            return Ok(None);
        }
        let first = frames.frame().clone();
        let longest_period = (hint * MOST_MULTIPLES).min(frames.generation() / 4);
        for period in 1..=longest_period {
            frames.step()?;
            if !period.is_multiple_of(hint) || !period.is_multiple_of(context.rule_period) {
                continue;
            }
            if let Some(stretcher) = Axis::BOTH.into_iter().find_map(|axis| Self::prove(&first, frames, axis, period)) {
                return Ok(Some(stretcher));
            }
        }
        Ok(None)
    }

    /// The wick that each period adds.
    pub fn wick_step(&self) -> Point {
        self.far_end - self.near_end
    }

    /// The stretcher along `axis` that turns `before` into the present frame in one `period`.
    fn prove(before: &Pattern, frames: &dyn Frames, axis: Axis, period: u64) -> Option<Self> {
        let after = frames.frame();
        let old = Tips::of(before, axis)?;
        let new = Tips::of(after, axis)?;
        let stretcher = Self { period, near_end: new.near - old.near, far_end: new.far - old.far };
        let unit = stretcher.wick_step()[axis];
        let light = period as i64;
        if unit <= 0 || stretcher.near_end.reach() > light || stretcher.far_end.reach() > light {
            return None;
        }

        // Seen from one end, all is as it was up to the other end. The wick is what is as it was from both.
        let changed_seen_from = |end: Point| before.xor(&after.moved(-end)).bounds();
        let wick_start = changed_seen_from(stretcher.far_end)?.max[axis];
        let wick_stop = changed_seen_from(stretcher.near_end)?.min[axis];
        if wick_stop - wick_start < 2 * light + 3 * unit {
            return None;
        }

        // Separate objects may be a gun's, if they lead to a fixed end, or a rake's that is still to be proved.
        let has_fixed_end = stretcher.near_end == Point::ZERO || stretcher.far_end == Point::ZERO;
        let may_be_stream = has_fixed_end || frames.generation() < RAKE_PERIODS * period;
        let is_joined = || {
            let three_units = before.crop(Rect::slab(axis, wick_start, wick_start + 3 * unit));
            let pieces = clusters(&Topology::PLANE, three_units.cells());
            pieces.iter().any(|piece| bounds_of(piece).size()[axis] > 2 * unit)
        };
        (!may_be_stream || is_joined()).then_some(stretcher)
    }
}

/// A cell of a pattern's first line along some axis, and one of its last.
struct Tips {
    near: Point,
    far: Point,
}

impl Tips {
    fn of(cells: &Pattern, axis: Axis) -> Option<Self> {
        let bounds = cells.bounds()?;
        let tip_in = |line: i64| Some(cells.crop(Rect::slab(axis, line, line + 1)).bounds()?.min);
        Some(Self { near: tip_in(bounds.min[axis])?, far: tip_in(bounds.max[axis] - 1)? })
    }
}
