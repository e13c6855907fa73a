//! Whether one thread or all of them should work.
//!
//! Threads can be slower together than one alone: when the pattern is busy in only one place, when their cores share no
//! cache, or when the machine has other work. So the work is cut into timed *shifts*, and now and then the other way
//! is given a short one.

use std::time::Duration;

const TRIAL: Duration = Duration::from_millis(6);
/// The time between trials doubles for as long as they fail.
const SHORTEST_SHIFT: Duration = Duration::from_millis(24);
const LONGEST_SHIFT: Duration = Duration::from_millis(400);

pub struct Shifts {
    /// The way that has been the faster.
    prefers_together: bool,
    length: Duration,
    /// During a trial of the other way, the new squares a second that it has to beat.
    rate_to_beat: Option<f64>,
    elapsed: Duration,
    squares: usize,
}

impl Default for Shifts {
    fn default() -> Self {
        Self { prefers_together: true, length: SHORTEST_SHIFT, rate_to_beat: None, elapsed: Duration::ZERO, squares: 0 }
    }
}

impl Shifts {
    fn is_trial(&self) -> bool {
        self.rate_to_beat.is_some()
    }

    pub fn is_together(&self) -> bool {
        self.prefers_together != self.is_trial()
    }

    pub fn time_left(&self) -> Duration {
        let length = if self.is_trial() { TRIAL } else { self.length };
        length.saturating_sub(self.elapsed)
    }

    /// Takes in some work of the present shift, which made this many new squares.
    pub fn record(&mut self, time: Duration, squares: usize) {
        self.elapsed += time;
        self.squares += squares;
        if !self.time_left().is_zero() {
            return;
        }
        let rate = self.squares as f64 / self.elapsed.as_secs_f64();
        self.elapsed = Duration::ZERO;
        self.squares = 0;
        match self.rate_to_beat.take() {
            None => self.rate_to_beat = Some(rate),
            Some(usual_rate) if rate > usual_rate => {
                self.prefers_together = !self.prefers_together;
                self.length = SHORTEST_SHIFT;
            }
            Some(_) => self.length = LONGEST_SHIFT.min(2 * self.length),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 2,000 milliseconds are worked together, when that and working alone make so many squares in each.
    fn time_together(shifts: &mut Shifts, together: usize, alone: usize) -> usize {
        let mut milliseconds = 0;
        for _ in 0..2000 {
            let is_together = shifts.is_together();
            milliseconds += usize::from(is_together);
            shifts.record(Duration::from_millis(1), if is_together { together } else { alone });
        }
        milliseconds
    }

    #[test]
    fn nearly_all_the_time_goes_to_the_faster_way_even_when_that_changes() {
        let mut shifts = Shifts::default();
        assert!(time_together(&mut shifts, 180, 100) > 1930);
        assert!(time_together(&mut shifts, 60, 100) < 480);
        assert!(time_together(&mut shifts, 60, 100) < 40);
    }
}
