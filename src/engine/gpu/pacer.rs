//! Keeps the GPU's queue neither empty nor long: a window shares it, and Windows resets a GPU that is busy for 2 s.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use wgpu::SubmissionIndex;

use super::Gpu;
use crate::error::Result;

/// How long a submission should take. Two are queued at a time.
const SLICE: Duration = Duration::from_millis(4);

pub struct Pacer {
    /// Tile passes that fit in a slice, as measured.
    pub budget: usize,
    least_budget: usize,
    queued: VecDeque<(SubmissionIndex, Instant, usize)>,
    last_finished: Instant,
}

impl Pacer {
    pub fn new(gpu: &Gpu) -> Self {
        let (budget, least_budget) = if gpu.is_software() { (64, 32) } else { (4096, 256) };
        Self { budget, least_budget, queued: VecDeque::new(), last_finished: Instant::now() }
    }

    /// Notes a submission of this many tile passes, and waits for the one before it.
    pub fn pace(&mut self, gpu: &Gpu, submission: SubmissionIndex, work: usize) -> Result<()> {
        self.queued.push_back((submission, Instant::now(), work));
        while self.queued.len() > 1 {
            let Some((submission, queued_at, work)) = self.queued.pop_front() else { break };
            let asked = Instant::now();
            gpu.wait(Some(submission))?;
            let took = queued_at.max(self.last_finished).elapsed();
            self.last_finished = Instant::now();
            // Work that was done before it was waited for took less than it seems to.
            let fitting = (work as f64 * SLICE.as_secs_f64() / took.as_secs_f64()) as usize;
            if fitting > self.budget || asked.elapsed() > SLICE {
                self.budget = fitting.clamp(self.budget / 2, self.budget * 2).clamp(self.least_budget, 1 << 24);
            }
        }
        Ok(())
    }
}
