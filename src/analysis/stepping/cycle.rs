//! A whole pattern that comes back, perhaps moved.

use num_integer::gcd;

use super::recording::{Frames, Recording};
use super::space::Space;
use crate::analysis::budget::Attempt;
use crate::universe::{Pattern, Point};

pub(in crate::analysis) struct Cycle {
    /// The first generation that ever comes back, and its cells.
    pub start: u64,
    pub cells: Pattern,
    /// The shortest recurrence up to translation.
    pub period: u64,
    pub displacement: Point,
}

impl Cycle {
    /// The cycle that the recording is in, once it has seen a frame come back.
    pub fn of(space: &Space, recording: &mut Recording) -> Attempt<Option<Self>> {
        let Some(seen) = recording.recurrence() else { return Ok(None) };
        let (first, mut later, mut period) = (recording.frame().clone(), recording.frame().clone(), 0);
        // A large torus is only watched for an exact return, which an earlier move may lead up to.
        let displacement = loop {
            later = space.tick(&later, recording.generation() + period);
            period += 1;
            space.budget.check()?;
            if seen % period == 0
                && let Some(displacement) = space.recurrence(&first, &later, period)
            {
                break displacement;
            }
        };
        let start = recording.first_where(|recording, generation| {
            Ok(space.moved(&recording.at(generation)?, displacement) == recording.at(generation + period)?)
        })?;
        Ok(Some(Self { start, cells: recording.at(start)?, period, displacement }))
    }

    /// The period of the exact return, unless the cells move off along an infinite side.
    pub fn exact_period(&self, space: &Space) -> Option<u128> {
        Some(u128::from(self.period) * u128::from(moves_to_return(space, &self.cells, self.displacement)?))
    }

    /// Whether some other move that is no longer lays the cells in the same place. Half a tile to the left is also
    /// half a tile to the right, so such cells go neither way.
    pub fn is_shift_ambiguous(&self, space: &Space) -> bool {
        let shift = self.displacement;
        // A shift that is faster than light is never taken for travel.
        let Some(cell) = self.cells.first_cell().filter(|_| shift.reach() as u64 <= self.period) else { return false };
        let moved = space.moved(&self.cells, shift);
        let does_the_same = |other: Point| {
            let lands = space.topology.fold(cell + other).is_some_and(|cell| moved.contains(cell));
            lands && space.moved(&self.cells, other) == moved
        };
        let length = shift.x.abs() + shift.y.abs();
        let as_long = (-length..=length).flat_map(|x| [-1, 1].map(|sign| Point::new(x, sign * (length - x.abs()))));
        as_long.filter(|&other| other != shift).any(does_the_same)
    }
}

/// The fewest times that `cells` must be moved by `offset` to lie on themselves.
pub(in crate::analysis) fn moves_to_return(space: &Space, cells: &Pattern, offset: Point) -> Option<u64> {
    let times = |count: u64| {
        (0..u64::BITS).rev().fold(Point::ZERO, |sum, bit| space.shortest(sum * 2 + offset * (count >> bit & 1) as i64))
    };
    let (mut count, mut factors) = (1, Vec::new());
    for axis in space.axes_in_order() {
        let side = space.topology.size[axis].max(1);
        let laps = (side / gcd(side, times(count)[axis])) as u64;
        count *= laps;
        factors.extend(prime_factors(laps));
    }
    // That brings any cells back. Those with a repeat of their own come back sooner.
    let returns = |count: u64| space.moved(cells, times(count)) == *cells;
    returns(count).then(|| {
        factors.into_iter().fold(count, |count, factor| if returns(count / factor) { count / factor } else { count })
    })
}

fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut factors, mut trial) = (Vec::new(), 2);
    while number > 1 {
        trial = (trial..=number.isqrt()).find(|&trial| number.is_multiple_of(trial)).unwrap_or(number);
        factors.push(trial);
        number /= trial;
    }
    factors
}
