//! Storing the universe now and then, so that going back is a short replay.
//!
//! A GPU copies its tiles aside in one dispatch and steps on. Another thread brings the copy back, in slices.

use std::time::{Duration, Instant};

use super::history::{Checkpoint, History, Moment};
use crate::Result;
use crate::engine::{Engine, EngineKind, Task};

/// The least stepping time between checkpoints, which is about what going back costs.
const LEAST_WORK: Duration = Duration::from_millis(200);
/// Stepping takes at least this many times as long as a checkpoint holds it up,
const THRIFT: u32 = 30;
/// and this many times as long as one keeps another core busy.
const BACKGROUND_THRIFT: u32 = 4;

/// A checkpoint, and how long it took to come.
struct Arrival {
    checkpoint: Checkpoint,
    took: Duration,
}

pub struct Checkpointer {
    /// Stepping that is still to be done before the next.
    work_left: Duration,
    coming: Option<Task<Result<Arrival>>>,
}

impl Checkpointer {
    pub fn new() -> Self {
        Self { work_left: LEAST_WORK, coming: None }
    }

    /// Starts a checkpoint of `engine`, which is at `now`, if one is due. One that fails is only a longer replay.
    pub fn after_work(&mut self, worked: Duration, engine: &mut dyn Engine, now: &Moment, history: &mut History) {
        self.work_left = self.work_left.saturating_sub(worked);
        let is_small = engine.kind() == EngineKind::Hashlife || History::has_room_for(engine.memory());
        if self.work_left.is_zero() && is_small && self.coming.is_none() {
            let began = Instant::now();
            if let Ok(universe) = engine.snapshot_later() {
                history.await_checkpoint(now.clone());
                let moment = now.clone();
                let arrive =
                    move |universe| Arrival { checkpoint: Checkpoint::new(moment, universe), took: began.elapsed() };
                self.coming = Some(universe.map(arrive).spawn());
            }
            self.work_left = LEAST_WORK.max(THRIFT * began.elapsed());
        }
        self.collect(history);
    }

    /// Adds the checkpoint that was on its way, if it has come.
    pub fn collect(&mut self, history: &mut History) {
        let Some(task) = self.coming.take_if(|task| task.is_done()) else { return };
        if let Ok(Arrival { checkpoint, took }) = task.wait() {
            history.add_checkpoint(checkpoint);
            self.work_left = self.work_left.max(BACKGROUND_THRIFT * took);
        }
    }
}
