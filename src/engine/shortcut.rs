//! Skipping whole cycles in a long run. HashLife does that on the plane; this does it for a board, an agar or a wick.
//!
//! The universe is compared with a marked one at every multiple of a stride, and the mark is moved on ever less often.
//! A match proves that it repeats over that distance, whatever its true period is.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::{Engine, EngineKind};
use crate::Result;
use crate::universe::{Rect, Universe};

/// A multiple of the commonest periods, so that most cycles match at once.
const FIRST_STRIDE: u64 = 1680;
/// Shorter runs are not worth watching, and larger universes not worth copying.
const LEAST_RUN: u64 = 1 << 18;
const MOST_BYTES: u64 = 256 << 20;
/// The stride doubles until stepping takes this many times as long as comparing.
const THRIFT: u32 = 30;

pub struct Shortcut {
    mark: Option<Universe>,
    stride: u64,
    /// The generation of the next comparison, and how many have been made with this mark, of those that it gets.
    due: Option<BigUint>,
    compared: u64,
    allowed: u64,
    stepping: Duration,
}

impl Default for Shortcut {
    fn default() -> Self {
        Self { mark: None, stride: FIRST_STRIDE, due: None, compared: 0, allowed: 1, stepping: Duration::ZERO }
    }
}

impl Shortcut {
    /// Where to stop next on the way to `target`.
    pub fn next_stop(&mut self, engine: &dyn Engine, target: &BigUint) -> BigUint {
        let is_worthwhile = engine.kind() != EngineKind::Hashlife
            && engine.memory() <= MOST_BYTES
            && *target > engine.generation() + LEAST_RUN;
        if !is_worthwhile {
            (self.mark, self.due) = (None, None);
            return target.clone();
        }
        self.due.get_or_insert_with(|| engine.generation() + self.stride).clone().min(target.clone())
    }

    /// After some stepping. If the universe has come back, gives it as it is as near to `target` as whole cycles go.
    pub fn leap(&mut self, engine: &mut dyn Engine, stepping: Duration, target: &BigUint) -> Result<Option<Universe>> {
        self.stepping += stepping;
        if self.due.take_if(|due| due == engine.generation()).is_none() {
            return Ok(None);
        }
        let (began, now) = (Instant::now(), engine.snapshot(Rect::EVERYTHING)?);
        let is_same = |mark: &mut Universe| {
            (&mark.cells, &mark.background, mark.tinted()) == (&now.cells, &now.background, now.tinted())
        };
        if let Some(mark) = self.mark.take_if(is_same) {
            let generation = target - (target - &now.generation) % (&now.generation - mark.generation);
            return Ok(Some(Universe { generation, ..now }));
        }
        if std::mem::take(&mut self.stepping) < THRIFT * began.elapsed() {
            self.stride = self.stride.saturating_mul(2).min(1 << 40);
        }
        self.compared += 1;
        if self.mark.is_none() || self.compared >= self.allowed {
            (self.mark, self.compared, self.allowed) = (Some(now), 0, self.allowed + self.allowed.div_ceil(4));
        }
        Ok(None)
    }
}
