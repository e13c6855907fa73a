//! Timing whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A command is run at least three times, and then again for as long as this, up to [`MOST_RUNS`].
const PATIENCE: Duration = Duration::from_millis(500);
const MOST_RUNS: usize = 31;

/// The median time of a command, or `None` if it takes longer than `limit`.
pub fn time(command: &mut Command, limit: Duration) -> Outcome<Option<Duration>> {
    let began = Instant::now();
    let mut times = Vec::new();
    while times.len() < 3 || (times.len() < MOST_RUNS && began.elapsed() < PATIENCE) {
        let start = Instant::now();
        let mut child = command.stdout(Stdio::null()).spawn()?;
        match child.wait_timeout(limit)? {
            Some(status) if status.success() => times.push(start.elapsed()),
            Some(status) => return Err(format!("{command:?} ended with {status}").into()),
            None => {
                child.kill()?;
                child.wait()?;
                return Ok(None);
            }
        }
    }
    times.sort_unstable();
    Ok(Some(times[times.len() / 2]))
}

/// Whether a job is to be run: its name has one of the words after `cargo bench --`, or there are none.
pub fn is_wanted(name: &str) -> bool {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}
