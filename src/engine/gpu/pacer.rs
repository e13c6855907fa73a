//! Keeps the GPU's queue neither empty nor long: a window shares it, and Windows resets a GPU that is busy for 2 s.
//!
//! Work is counted in *tile passes*: one workgroup's worth of the step, or of a rewrite.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{Gpu, Ticket};
use crate::error::Result;

/// How long a submission should take. About two are queued at a time.
const SLICE: Duration = Duration::from_millis(4);
/// The most submissions that are queued, however little work they hold.
const MOST_QUEUED: usize = 4;
/// The most passes in one submission.
const MOST_PASSES: usize = 64;
/// An idle GPU is given this many passes at first, so that it starts while the host is recording the rest.
const FIRST_PASSES: usize = 4;
/// The most tile passes in one submission, however fast the GPU seems.
const MOST_BUDGET: usize = 1 << 24;

struct Queued {
    ticket: Ticket,
    submitted: Instant,
    work: usize,
}

pub struct Pacer {
    /// Tile passes that fit in a slice, as measured.
    pub budget: usize,
    least_budget: usize,
    most_passes: usize,
    queued: VecDeque<Queued>,
    /// When a submission was last seen to end. The next cannot have begun before that.
    last_ending: Instant,
}

impl Pacer {
    pub fn new(gpu: &Gpu) -> Self {
        let budget = if gpu.is_software() { 64 } else { 4096 };
        let least_budget = if gpu.is_software() { 32 } else { 256 };
        Self { budget, least_budget, most_passes: FIRST_PASSES, queued: VecDeque::new(), last_ending: Instant::now() }
    }

    /// How many passes over this many tiles the next submission should have.
    pub fn passes_at_once(&self, tiles: usize) -> usize {
        (self.budget / tiles.max(1)).clamp(1, self.most_passes)
    }

    /// Notes a submission, and waits for earlier ones for as long as enough is queued behind them.
    pub fn pace(&mut self, gpu: &Gpu, ticket: Ticket, work: usize) -> Result<()> {
        self.most_passes = (4 * self.most_passes).min(MOST_PASSES);
        self.queued.push_back(Queued { ticket, submitted: Instant::now(), work });
        while self.queued.len() > MOST_QUEUED || self.work_behind_the_oldest() >= self.budget / 2 {
            let Some(oldest) = self.queued.pop_front() else { break };
            self.wait_for(gpu, &oldest)?;
        }
        Ok(())
    }

    fn work_behind_the_oldest(&self) -> usize {
        self.queued.iter().skip(1).map(|queued| queued.work).sum()
    }

    /// Waits for one submission, and corrects the budget by how long it took.
    fn wait_for(&mut self, gpu: &Gpu, queued: &Queued) -> Result<()> {
        let was_done = gpu.is_done(&queued.ticket)?;
        if !was_done {
            gpu.wait(&queued.ticket)?;
        }
        let began = queued.submitted.max(self.last_ending);
        let took = began.elapsed();
        let fitting = (queued.work as f64 * SLICE.div_duration_f64(took)) as usize;
        // Work that was done before it was asked after took less than it seems to, so it can only raise the budget.
        if fitting > self.budget || (!was_done && took > SLICE) {
            let gradual = fitting.clamp(self.budget / 2, self.budget * 2);
            self.budget = gradual.clamp(self.least_budget, MOST_BUDGET);
        }
        if !was_done {
            self.last_ending = Instant::now();
        }
        Ok(())
    }

    /// Waits for all that is queued.
    pub fn drain(&mut self, gpu: &Gpu) -> Result<()> {
        self.most_passes = FIRST_PASSES;
        let latest = self.queued.pop_back();
        self.queued.clear();
        match latest {
            Some(latest) => gpu.wait(&latest.ticket),
            None => gpu.check(),
        }
    }
}
