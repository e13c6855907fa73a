//! Whether a universe has come back, perhaps moved along its torus or cylinder, and where it will be many cycles on.

use num_bigint::BigUint;
use num_traits::CheckedSub;

use crate::universe::{Edges, Point, Rect, Universe};

/// In a pattern of up to this many cells, each is tried as the place where the first has gone.
const FEW_CELLS: u128 = 4096;
/// A move is only checked in full if it is right for this many cells, and only this many moves are.
const SAMPLES: usize = 16;

/// A universe that comes back every `period` generations, moved by `drift`.
pub struct Cycle {
    now: Universe,
    period: BigUint,
    drift: Point,
}

impl Cycle {
    /// The cycle that two moments of one run prove, if they do.
    pub fn between(earlier: &Universe, now: &Universe) -> Option<Self> {
        let drift = drift_between(earlier, now)?;
        Some(Self { now: now.clone(), period: &now.generation - &earlier.generation, drift })
    }

    /// The universe after as many whole cycles as fit before `target`, unless it is then past the coordinate limit.
    pub fn furthest_before(&self, target: &BigUint) -> Option<Universe> {
        let cycles = target.checked_sub(&self.now.generation)? / &self.period;
        let topology = self.now.topology;
        let mut cells = self.now.cells.clone();
        if self.drift != Point::ZERO {
            // Long multiplication in binary, going round the board at each digit so that nothing overflows.
            let mut offset = Point::ZERO;
            for digit in (0..cycles.bits()).rev() {
                let unfolded = offset * 2 + self.drift * i64::from(cycles.bit(digit));
                offset = topology.fold(unfolded).filter(|&offset| Rect::ALLOWED.contains(offset))?;
            }
            cells = topology.wrap(&cells.moved(offset));
        }
        let is_allowed = cells.bounds().is_none_or(|bounds| Rect::ALLOWED.encloses(bounds));
        is_allowed.then(|| Universe {
            generation: &self.now.generation + cycles * &self.period,
            ..self.now.with_cells(cells)
        })
    }
}

fn drift_between(earlier: &Universe, now: &Universe) -> Option<Point> {
    if earlier.fill != now.fill || earlier.cells.population() != now.cells.population() {
        return None;
    }
    if earlier.cells == now.cells {
        return Some(Point::ZERO);
    }
    let looks_alike_everywhere = matches!(now.topology.edges, Edges::Torus { .. }) && now.fill.is_vacuum();
    if !looks_alike_everywhere {
        return None;
    }
    likely_drifts(earlier, now).into_iter().find(|&drift| now.topology.wrap(&earlier.cells.moved(drift)) == now.cells)
}

fn likely_drifts(earlier: &Universe, now: &Universe) -> Vec<Point> {
    let (Some(old_bounds), Some(new_bounds)) = (earlier.cells.bounds(), now.cells.bounds()) else { return Vec::new() };
    if now.cells.population() > FEW_CELLS {
        // That is wrong while the pattern lies across a seam, but the run will look again.
        return if old_bounds.size() == new_bounds.size() { vec![new_bounds.min - old_bounds.min] } else { Vec::new() };
    }
    let old_cells = earlier.cells.to_vec();
    let samples = || old_cells.iter().step_by(old_cells.len().div_ceil(SAMPLES));
    let fits = |drift: &Point| {
        samples().all(|&(cell, state)| {
            now.topology.fold(cell + *drift).is_some_and(|cell| now.cells.state_at(cell) == state)
        })
    };
    let (first, _) = old_cells[0];
    now.cells.to_vec().into_iter().map(|(cell, _)| cell - first).filter(fits).take(SAMPLES).collect()
}
