//! Finding the wick in a finite pattern.

use crate::universe::{Axis, Blend, Pattern, Point, Rect};

/// The fewest units that make a wick.
const LEAST_UNITS: i64 = 4;
/// The most cells that a pattern is searched with, the most steps that are tried from one cell, and the longest.
const MOST_CELLS: u128 = 1 << 22;
const MOST_STEPS: usize = 2000;
const LONGEST_STEP: i64 = 4096;

/// A stretch of a pattern that repeats.
#[derive(Debug, Clone, Copy)]
pub(in crate::analysis) struct Stretch {
    /// It points forward along its longer axis.
    pub step: Point,
    /// The first and the last coordinate on that axis.
    pub first: i64,
    pub last: i64,
}

/// The longest stretch in which the whole width of the pattern repeats, of those that pass a few sample cells.
pub(in crate::analysis) fn longest_stretch(cells: &Pattern) -> Option<Stretch> {
    let size = cells.bounds().filter(|_| cells.population() <= MOST_CELLS)?.size();
    let (mut list, longest) = (cells.cells(), (size.reach() / LEAST_UNITS).min(LONGEST_STEP));
    let axis = Axis::longer(size);
    list.sort_by_key(|cell| cell[axis]);
    let mut found: Vec<Stretch> = Vec::new();
    for at in [4, 2, 6, 1, 7, 3, 5].map(|eighths| list.len() * eighths / 8) {
        let probe = list[at];
        let mut steps: Vec<Point> =
            list[at.saturating_sub(MOST_STEPS)..].iter().take(2 * MOST_STEPS).map(|&cell| cell - probe).collect();
        steps.retain(|&step| (1..=longest).contains(&step.reach()) && step[Axis::longer(step)] > 0);
        steps.sort_by_key(|step| step.reach());
        for step in steps {
            let axis = Axis::longer(step);
            let is_known = |known: &Stretch| {
                (known.first..=known.last).contains(&probe[Axis::longer(known.step)])
                    && known.step.cross(step) == 0
                    && step.reach() % known.step.reach() == 0
            };
            let unit = |number: i64| {
                cells.crop(Rect::slab(axis, probe[axis] + number * step[axis], probe[axis] + (number + 1) * step[axis]))
            };
            if !cells.contains(probe - step) || found.iter().any(is_known) || unit(-1).moved(step) != unit(0) {
                continue;
            }
            let flaws = cells.blend(&cells.moved(step), Blend::Xor);
            let before = flaws.crop(Rect::slab(axis, -Rect::FAR, probe[axis])).bounds()?.max[axis];
            let after = flaws.crop(Rect::slab(axis, probe[axis], Rect::FAR)).bounds()?.min[axis];
            if after - before >= (LEAST_UNITS - 1) * step[axis] {
                found.push(Stretch { step, first: before - step[axis], last: after - 1 });
            }
        }
    }
    found.into_iter().max_by_key(|stretch| stretch.last - stretch.first - stretch.step.reach())
}
