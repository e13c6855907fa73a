//! What pictures and counts share while they are on their way back from a GPU.

use std::time::{Duration, Instant};

use crate::engine::Task;
use crate::error::{ErrorKind, Result};

/// Work for a GPU waits about this long behind the steps that are queued.
const QUEUE_TIME: Duration = Duration::from_millis(12);

/// About how much of a GPU's time went on work that was queued at `began`, and has just ended.
pub fn cost_since(began: Instant) -> Duration {
    began.elapsed().saturating_sub(QUEUE_TIME)
}

/// What a task gave, or `None` if its GPU failed. The engine finds that for itself, and may have been replaced already.
pub fn outcome_of<T: Send + 'static>(task: Task<Result<T>>) -> Result<Option<T>> {
    match task.wait() {
        Err(error) if error.kind() == ErrorKind::Failure => Ok(None),
        outcome => outcome.map(Some),
    }
}
