//! Finding the wick in a finite pattern.
//!
//! A few cells along the pattern serve as *probes*. If a probe lies in a wick, the same cell of the next unit is among
//! the live cells near it, so the offsets to those are the steps to try. Laying the pattern on itself one step on then
//! shows how far the repeat goes each way.

use crate::analysis::sets::SetAlgebra;
use crate::universe::{Axis, Pattern, Point, Rect};

/// The fewest units that make a wick.
const LEAST_UNITS: i64 = 4;
/// The most cells that a pattern is searched with, the most steps that are tried from one cell, and the longest.
const MOST_CELLS: u128 = 1 << 22;
const MOST_STEPS: usize = 2000;
const LONGEST_STEP: i64 = 4096;
/// How many eighths of the cells come before each probe. The middle is the likeliest to be wick.
const PROBES: [usize; 7] = [4, 2, 6, 1, 7, 3, 5];

/// A stretch of a pattern that repeats.
#[derive(Debug, Clone, Copy)]
pub struct Stretch {
    /// It points forward along its longer axis.
    pub step: Point,
    /// The first and the last coordinate on that axis.
    pub first: i64,
    pub last: i64,
}

impl Stretch {
    pub fn length(&self) -> i64 {
        self.last - self.first
    }

    /// Whether trying `step` at `probe` would only find this stretch again.
    fn covers(&self, probe: Point, step: Point) -> bool {
        let is_multiple = self.step.cross(step) == 0 && step.reach() % self.step.reach() == 0;
        is_multiple && (self.first..=self.last).contains(&probe[Axis::longer(self.step)])
    }
}

/// The longest stretch in which the whole width of the pattern repeats, of those that pass a probe.
pub fn longest_stretch(pattern: &Pattern) -> Option<Stretch> {
    if pattern.population() > MOST_CELLS {
        return None;
    }
    let size = pattern.bounds()?.size();
    let longest_step = (size.reach() / LEAST_UNITS).min(LONGEST_STEP);
    let mut cells = pattern.cells();
    cells.sort_by_key(|cell| cell[Axis::longer(size)]);

    let mut found: Vec<Stretch> = Vec::new();
    for eighths in PROBES {
        let index = cells.len() * eighths / 8;
        let probe = cells[index];
        for step in steps_from(&cells, index, longest_step) {
            let is_known = || found.iter().any(|known| known.covers(probe, step));
            if !pattern.contains(probe - step) || is_known() || !repeats_at(pattern, probe, step) {
                continue;
            }
            let stretch = stretch_through(pattern, probe, step)?;
            if stretch.length() + 1 >= LEAST_UNITS * step.reach() {
                found.push(stretch);
            }
        }
    }
    found.into_iter().max_by_key(|stretch| stretch.length() - stretch.step.reach())
}

/// The forward offsets from one of the sorted `cells` to those around it in the list, the shortest first.
fn steps_from(cells: &[Point], index: usize, longest: i64) -> Vec<Point> {
    let nearby = cells[index.saturating_sub(MOST_STEPS)..].iter().take(2 * MOST_STEPS);
    let mut steps: Vec<Point> = nearby.map(|&cell| cell - cells[index]).collect();
    steps.retain(|&step| (1..=longest).contains(&step.reach()) && step[Axis::longer(step)] > 0);
    steps.sort_by_key(|step| step.reach());
    steps
}

/// Whether the unit that starts at `probe` is a copy of the one before it.
fn repeats_at(pattern: &Pattern, probe: Point, step: Point) -> bool {
    let axis = Axis::longer(step);
    let unit = Rect::slab(axis, probe[axis], probe[axis] + step[axis]);
    let unit_before = Rect::slab(axis, probe[axis] - step[axis], probe[axis]);
    pattern.crop(unit_before).moved(step) == pattern.crop(unit)
}

/// The stretch from the last flaw before `probe` to the first one after it. A finite pattern's ends are flaws.
fn stretch_through(pattern: &Pattern, probe: Point, step: Point) -> Option<Stretch> {
    let axis = Axis::longer(step);
    let flaws = pattern.xor(&pattern.moved(step));
    let copies_start = flaws.crop(Rect::slab(axis, -Rect::FAR, probe[axis])).bounds()?.max[axis];
    let copies_end = flaws.crop(Rect::slab(axis, probe[axis], Rect::FAR)).bounds()?.min[axis];
    // The first unit is a copy of nothing, but is part of the wick.
    Some(Stretch { step, first: copies_start - step[axis], last: copies_end - 1 })
}
