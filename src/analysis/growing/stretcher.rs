//! Proving that a pattern is two ends and an ever longer wick between them: a wickstretcher, or a growing ship.
//!
//! Suppose that one period turns the pattern into itself with one more unit of wick, and that the wick is already too
//! long for either end to affect the other in that time. Then a longer wick changes nothing, so every period does the same.

use super::growth::MOST_MULTIPLES;
use crate::analysis::budget::Attempt;
use crate::analysis::objects::connectivity::clusters;
use crate::analysis::stepping::recording::Frames;
use crate::analysis::stepping::space::{Space, bounds_of};
use crate::universe::{Axis, Blend, Pattern, Point, Rect};

/// By this many periods, a rake has been known for what it is.
const RAKE_PERIODS: u64 = 64;

pub(in crate::analysis) struct Stretcher {
    pub period: u64,
    /// How far each end moves in a period. The second is further along the wick's longer axis.
    pub ends: [Point; 2],
}

impl Stretcher {
    /// Watches frames whose population grows with the period `hint`.
    pub fn find(space: &Space, frames: &mut dyn Frames, hint: u64) -> Attempt<Option<Self>> {
        if !space.topology.is_plane() {
            return Ok(None);
        }
        let first = frames.frame().clone();
        for period in 1..=(hint * MOST_MULTIPLES).min(frames.generation() / 4) {
            frames.tick()?;
            if period % hint == 0 && period % space.beat == 0 {
                let found = Axis::BOTH
                    .into_iter()
                    .find_map(|axis| Self::between([&first, frames.frame()], axis, period, frames.generation()));
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// The wick that each period adds.
    pub fn step(&self) -> Point {
        self.ends[1] - self.ends[0]
    }

    fn between([before, after]: [&Pattern; 2], axis: Axis, period: u64, generation: u64) -> Option<Self> {
        // A corner of the first line of cells, and of the last.
        let tips = |cells: &Pattern| {
            let bounds = cells.bounds()?;
            let tip = |line: i64| Some(cells.crop(Rect::slab(axis, line, line + 1)).bounds()?.min);
            Some([tip(bounds.min[axis])?, tip(bounds.max[axis] - 1)?])
        };
        let (old, new, light) = (tips(before)?, tips(after)?, period as i64);
        let stretcher = Self { period, ends: [new[0] - old[0], new[1] - old[1]] };
        let unit = stretcher.step()[axis];
        if unit <= 0 || stretcher.ends.iter().any(|end| end.reach() > light) {
            return None;
        }
        // The wick is what comes back when either end is followed.
        let changed = |end: Point| before.blend(&after.moved(-end), Blend::Xor).bounds();
        let (start, stop) = (changed(stretcher.ends[1])?.max[axis], changed(stretcher.ends[0])?.min[axis]);
        if stop - start < 2 * light + 3 * unit {
            return None;
        }
        // Separate objects may be a gun's, if they lead to a fixed end, or a rake's that is still to be proved.

        let sample = before.crop(Rect::slab(axis, start, start + 3 * unit));
        let spans = |cluster: &Vec<Point>| bounds_of(cluster).size()[axis] > 2 * unit;
        let is_joined = || clusters(&Default::default(), sample.cells()).iter().any(spans);
        ((!stretcher.ends.contains(&Point::ZERO) && generation >= RAKE_PERIODS * period) || is_joined())
            .then_some(stretcher)
    }
}
