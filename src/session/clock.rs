//! How far a running universe should have got by now.
//!
//! A run is cut into *legs*. Each ends on a *flash*, which is a generation that may be shown: with a strobe of 3,
//! every third one. With a *fixed step*, each leg is one step, and the speed counts steps.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::engine::EngineKind;

/// Generations a second, from 1 to as many as the hardware gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(pub usize);

const RATES: [u64; 20] = [
    1,
    2,
    5,
    10,
    20,
    30,
    60,
    120,
    250,
    500,
    1000,
    2500,
    5000,
    10_000,
    30_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
    1_000_000_000,
];

impl Speed {
    pub const FULL: Self = Self(RATES.len());

    /// `None` at full speed.
    pub fn rate(self) -> Option<u64> {
        RATES.get(self.0).copied()
    }

    /// What it comes to when the step is fixed.
    pub fn steps_a_second(self) -> f64 {
        self.rate().map_or(MOST_LEGS_A_SECOND, |rate| MOST_LEGS_A_SECOND.min(rate as f64))
    }

    pub fn faster(self) -> Self {
        Self(self.0 + 1).min(Self::FULL)
    }

    pub fn slower(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(5)
    }
}

/// How long the engine works between looks at the commands.
pub const SLICE: Duration = Duration::from_millis(6);
/// At this stride a glider takes days to reach the coordinate limit.
const LONGEST_STRIDE: u64 = 1 << 32;
const SHORTEST_STRIDE: u64 = 64;
/// At full speed, the stride doubles if a leg took less than this, and halves if it took four times as long.
const SHORTEST_LEG: Duration = Duration::from_millis(24);
/// The same for HashLife, which gains much from longer steps, though it has nothing to show until one is over.
const SHORTEST_HASHED_LEG: Duration = Duration::from_millis(120);
/// On a large pattern, even a short step of HashLife takes long. A leg may grow to this while doubling costs little.
const PATIENT_HASHED_LEG: Duration = Duration::from_millis(700);
/// More legs than this would never be seen.
const MOST_LEGS_A_SECOND: f64 = 120.0;
/// A universe that cannot keep up is owed no more than this many seconds of generations.
const LONGEST_DEBT: f64 = 0.125;

pub struct Clock {
    pub speed: Speed,
    pub fixed_step: Option<u64>,
    /// When the last leg was handed out.
    since: Instant,
    /// The generations that were due then, but not in it.
    owed: f64,
    stride: Stride,
}

/// The length of a leg at full speed. HashLife is the faster, the longer it is.
struct Stride {
    generations: u64,
    /// How long the last leg of half the length took, if there has been one since the stride last shrank.
    half_leg: Option<Duration>,
}

impl Stride {
    const FIRST: Self = Self { generations: 16, half_leg: None };

    /// Goes by the time of the last leg.
    fn adjust(&mut self, leg: Duration, engine: EngineKind) {
        let shortest_leg = if engine != EngineKind::Hashlife {
            SHORTEST_LEG
        } else if self.half_leg.is_some_and(|half_leg| leg > half_leg.mul_f64(1.6)) {
            SHORTEST_HASHED_LEG
        } else {
            PATIENT_HASHED_LEG
        };
        let longest_leg = if engine == EngineKind::Hashlife { 2 * PATIENT_HASHED_LEG } else { 4 * SHORTEST_LEG };
        if leg < shortest_leg {
            *self = Self { generations: 2 * self.generations, half_leg: Some(leg) };
        } else if leg > longest_leg {
            *self = Self { generations: self.generations / 2, half_leg: None };
        }
        self.generations = self.generations.clamp(SHORTEST_STRIDE, LONGEST_STRIDE);
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock {
    pub fn new() -> Self {
        Self { speed: Speed::default(), fixed_step: None, since: Instant::now(), owed: 0.0, stride: Stride::FIRST }
    }

    /// Forgets the time that has passed. The first generation is due at once.
    pub fn restart(&mut self) {
        *self = Self { speed: self.speed, fixed_step: self.fixed_step, owed: 1.0, ..Self::new() };
    }

    /// The generation to run to next, a multiple of `strobe`, or else how long to wait before asking again.
    pub fn next_leg(&mut self, generation: &BigUint, strobe: u32, engine: EngineKind) -> Result<BigUint, Duration> {
        if let Some(step) = self.fixed_step {
            self.wait_for_step()?;
            return Ok(generation + step.max(1));
        }
        let strobe = u64::from(strobe.max(1));
        let to_first_flash = strobe - u64::try_from(generation % strobe).unwrap_or(0);
        let flashes = match self.speed.rate() {
            None => self.next_stride(engine)?.div_ceil(strobe),
            Some(rate) => self.flashes_due(rate as f64, to_first_flash, strobe)?,
        };
        self.since = Instant::now();
        Ok(generation + to_first_flash + (flashes - 1) * strobe)
    }

    /// Fails with the time that is left until the next fixed step is due.
    fn wait_for_step(&mut self) -> Result<(), Duration> {
        let rate = self.speed.steps_a_second();
        let owed = self.owed + rate * self.since.elapsed().as_secs_f64();
        if owed < 1.0 {
            return Err(Duration::from_secs_f64((1.0 - owed) / rate));
        }
        self.owed = (owed - 1.0).min(1.0);
        self.since = Instant::now();
        Ok(())
    }

    fn next_stride(&mut self, engine: EngineKind) -> Result<u64, Duration> {
        let last_leg = self.since.elapsed();
        if self.stride.generations == LONGEST_STRIDE && last_leg < SLICE {
            return Err(SLICE - last_leg);
        }
        self.stride.adjust(last_leg, engine);
        Ok(self.stride.generations)
    }

    /// How many flashes have come due at `rate` generations a second.
    fn flashes_due(&mut self, rate: f64, to_first_flash: u64, strobe: u64) -> Result<u64, Duration> {
        let most_owed = (rate * LONGEST_DEBT).max(2.0 * strobe as f64);
        let owed = (self.owed + rate * self.since.elapsed().as_secs_f64()).min(most_owed);
        let shortest_leg = (to_first_flash as f64).max(rate / MOST_LEGS_A_SECOND);
        if owed < shortest_leg {
            return Err(Duration::from_secs_f64((shortest_leg - owed) / rate));
        }
        let mut flashes = (owed as u64 - to_first_flash) / strobe + 1;
        if flashes > SHORTEST_STRIDE {
            // Powers of two are far quicker for HashLife.
            flashes = 1 << flashes.ilog2();
        }
        self.owed = owed - (to_first_flash + (flashes - 1) * strobe) as f64;
        Ok(flashes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where HashLife's stride settles, if a leg takes `fixed` milliseconds, and one more for each `pace` generations.
    fn settled(fixed: u64, pace: u64) -> u64 {
        let mut stride = Stride::FIRST;
        for _ in 0..40 {
            stride.adjust(Duration::from_millis(fixed + stride.generations / pace), EngineKind::Hashlife);
        }
        stride.generations
    }

    #[test]
    fn legs_grow_longer_only_where_that_costs_little() {
        assert_eq!(settled(0, 100), 16_384);
        assert_eq!(settled(300, 100), 65_536);
    }
}
