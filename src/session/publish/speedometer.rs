//! How fast the universe is going.

use std::time::{Duration, Instant};

use crate::engine::EngineKind;
use crate::session::status::Status;

const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Work {
    generations: f64,
    cell_updates: f64,
}

pub struct Speedometer {
    session_began: Instant,
    session_cell_updates: f64,
    interval_began: Instant,
    in_this_interval: Work,
    /// In the last whole interval.
    per_second: Work,
}

impl Speedometer {
    pub fn new() -> Self {
        Self {
            session_began: Instant::now(),
            session_cell_updates: 0.0,
            interval_began: Instant::now(),
            in_this_interval: Work::default(),
            per_second: Work::default(),
        }
    }

    pub fn add(&mut self, generations: f64, cell_updates: f64) {
        self.session_cell_updates += cell_updates;
        self.in_this_interval.generations += generations;
        self.in_this_interval.cell_updates += cell_updates;
    }

    /// Works out the rates if an interval is over. Those of a universe that has stopped are 0 at once.
    pub fn update(&mut self, is_moving: bool) {
        let elapsed = self.interval_began.elapsed();
        if is_moving && elapsed < INTERVAL {
            return;
        }
        let work = std::mem::take(&mut self.in_this_interval);
        let rate = |amount: f64| if is_moving { amount / elapsed.as_secs_f64() } else { 0.0 };
        self.per_second = Work { generations: rate(work.generations), cell_updates: rate(work.cell_updates) };
        self.interval_began = Instant::now();
    }

    pub fn fill_in(&self, status: &mut Status) {
        let counts_updates = status.engine != EngineKind::Hashlife;
        status.generations_per_second = self.per_second.generations;
        status.cell_updates_per_second = counts_updates.then_some(self.per_second.cell_updates);
        status.age = self.session_began.elapsed();
        status.cell_updates = self.session_cell_updates;
    }
}
