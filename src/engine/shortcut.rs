//! Skipping whole cycles in a long run. HashLife does that on the plane; this does it for a board, an agar or a wick,
//! and for ships that go round a torus of any size.
//!
//! The universe is compared with a marked one at every multiple of a stride, and the mark is moved on ever less often.
//! A match proves that it repeats over that distance, whatever its true period is.
//! A GPU's universe is read and compared on another thread, while the run goes on.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::recurrence::Cycle;
use super::{Engine, EngineKind, Task};
use crate::error::{Error, ErrorKind, Result};
use crate::universe::Universe;

/// A multiple of the commonest periods, so that most cycles match at once.
const FIRST_STRIDE: u64 = 1680;
/// Shorter runs are not worth watching, and larger universes not worth copying.
const LEAST_RUN: u64 = 1 << 18;
const MOST_BYTES: u64 = 256 << 20;
/// HashLife needs no help on the plane, but that its steps along a wick are no longer than about this.
const LONGEST_HASHED_RUN: u64 = 1 << 56;
/// The stride doubles until stepping takes this many times as long as comparing.
const THRIFT: u32 = 30;

/// What came of looking at the universe.
enum Finding {
    Cycle(Cycle),
    /// With the mark for next time, and how long looking took.
    NoCycle {
        mark: Universe,
        took: Duration,
    },
}

pub struct Shortcut {
    /// The earlier universe that later ones are compared with.
    mark: Option<Universe>,
    /// A comparison that is under way.
    looking: Option<Task<Result<Finding>>>,
    /// Generations from one comparison to the next.
    stride: BigUint,
    /// The generation of the next comparison.
    due: Option<BigUint>,
    /// How many comparisons have been made with this mark, and how many it gets before it is moved on.
    compared: u64,
    allowed: u64,
    /// Time spent stepping since the last comparison.
    stepping: Duration,
}

impl Default for Shortcut {
    fn default() -> Self {
        Self {
            mark: None,
            looking: None,
            stride: FIRST_STRIDE.into(),
            due: None,
            compared: 0,
            allowed: 1,
            stepping: Duration::ZERO,
        }
    }
}

impl Shortcut {
    /// Where to stop next on the way to `target`.
    pub fn next_stop(&mut self, engine: &dyn Engine, target: &BigUint) -> BigUint {
        let is_needless = engine.kind() == EngineKind::Hashlife
            && engine.topology().is_plane()
            && *target < engine.generation() + LONGEST_HASHED_RUN;
        let is_worthwhile = !is_needless && engine.memory() <= MOST_BYTES && *target > engine.generation() + LEAST_RUN;
        if !is_worthwhile {
            self.mark = None;
            self.due = None;
            return target.clone();
        }
        let due = self.due.get_or_insert_with(|| engine.generation() + &self.stride);
        target.min(due).clone()
    }

    /// After some stepping. If the universe has come back, gives it as it is as near to `target` as whole cycles go.
    pub fn leap(&mut self, engine: &mut dyn Engine, stepping: Duration, target: &BigUint) -> Result<Option<Universe>> {
        self.stepping += stepping;
        if self.due.as_ref() == Some(engine.generation()) {
            self.due = None;
            if self.looking.is_none() {
                self.look(engine)?;
            }
        }
        let Some(looked) = self.looking.take_if(|task| task.is_done()) else { return Ok(None) };
        match looked.wait() {
            Ok(Finding::Cycle(cycle)) => {
                let later = cycle.furthest_before(target);
                Ok(later.filter(|later| later.generation > *engine.generation()))
            }
            Ok(Finding::NoCycle { mark, took }) => {
                self.mark = Some(mark);
                // HashLife is the faster, the longer its steps are.
                if self.stepping < THRIFT * took || engine.kind() == EngineKind::Hashlife {
                    self.stride *= 2u32;
                }
                self.stepping = Duration::ZERO;
                Ok(None)
            }
            Err(Error::Memory(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Starts to compare the present universe with the mark. If it cannot be copied, the run just goes on.
    fn look(&mut self, engine: &mut dyn Engine) -> Result<()> {
        let began = Instant::now();
        let snapshot = match engine.snapshot_later() {
            Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::Input) => {
                self.stride *= 2u32;
                return Ok(());
            }
            snapshot => snapshot?,
        };
        let mark = self.mark.take();
        self.compared += 1;
        let moves_mark = mark.is_none() || self.compared >= self.allowed;
        if moves_mark {
            self.compared = 0;
            self.allowed += self.allowed.div_ceil(4);
        }
        let compare = move |now: Universe| {
            if let Some(cycle) = mark.as_ref().and_then(|mark| Cycle::between(mark, &now)) {
                return Finding::Cycle(cycle);
            }
            Finding::NoCycle { mark: mark.filter(|_| !moves_mark).unwrap_or(now), took: began.elapsed() }
        };
        self.looking = Some(snapshot.map(compare).spawn());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Resources;

    #[test]
    fn a_cycle_on_a_gpu_is_found_without_a_stall() {
        let pulsar = crate::library::find("pulsar").unwrap().open().unwrap().universe;
        let universe = Universe { topology: "T40,40".parse().unwrap(), ..pulsar };
        let shape = crate::engine::gpu::Tuning::Fixed(crate::engine::gpu::Shape::ALL[0]);
        let resources = Resources { gpu: crate::engine::gpu::GpuSource::default().tuned(shape), memory_limit: None };
        let mut engine = resources.start(EngineKind::Gpu, &universe).unwrap();
        let gpu = resources.gpu.open().unwrap();
        let before = gpu.traffic();
        let target = BigUint::from(3_000_000_000_000u64);
        let mut shortcut = Shortcut::default();
        let leapt = loop {
            let stop = shortcut.next_stop(&*engine, &target);
            engine.advance_to(&stop, &mut || true).unwrap();
            if let Some(leapt) = shortcut.leap(&mut *engine, Duration::from_secs(100), &target).unwrap() {
                break leapt;
            }
        };
        assert_eq!((gpu.traffic() - before).stalls, 0);
        assert!(leapt.cells == universe.cells && &target - leapt.generation < 100_000u32.into());
    }
}
