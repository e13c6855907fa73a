//! How far a running universe should have got by now.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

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

pub struct Clock {
    pub speed: Speed,
    /// When the last leg was handed out, and the generations that were owed but not in it.
    since: Instant,
    owed: f64,
    /// The length of a leg at full speed. HashLife is the faster, the longer it is.
    stride: u64,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock {
    pub fn new() -> Self {
        Self { speed: Speed::default(), since: Instant::now(), owed: 0.0, stride: 16 }
    }

    /// Forgets the time that has passed. The first generation is due at once.
    pub fn restart(&mut self) {
        *self = Self { speed: self.speed, owed: 1.0, ..Self::new() };
    }

    /// The generation to run to next, a multiple of `strobe`, or else how long to wait before asking again.
    pub fn next_leg(&mut self, generation: &BigUint, strobe: u32) -> Result<BigUint, Duration> {
        let (elapsed, strobe) = (self.since.elapsed(), u64::from(strobe.max(1)));
        let to_flash = strobe - u64::try_from(generation % strobe).unwrap_or(0);
        let legs = match self.speed.rate() {
            None if self.stride == LONGEST_STRIDE && elapsed < SLICE => return Err(SLICE - elapsed),
            None => {
                let wanted = if elapsed < 4 * SLICE {
                    self.stride * 2
                } else if elapsed > 16 * SLICE {
                    self.stride / 2
                } else {
                    self.stride
                };
                self.stride = wanted.clamp(64, LONGEST_STRIDE);
                self.stride.div_ceil(strobe)
            }
            Some(rate) => {
                // A universe that cannot keep up does not save up its debt.
                let owed =
                    (self.owed + rate as f64 * elapsed.as_secs_f64()).min((rate as f64 / 8.0).max(2.0 * strobe as f64));
                let least = (to_flash as f64).max(rate as f64 / 120.0);
                if owed < least {
                    return Err(Duration::from_secs_f64((least - owed) / rate as f64));
                }
                // Round numbers are far quicker for HashLife.
                let legs = (owed as u64 - to_flash) / strobe + 1;
                let legs = if legs > 64 { 1 << legs.ilog2() } else { legs };
                self.owed = owed - (to_flash + (legs - 1) * strobe) as f64;
                legs
            }
        };
        self.since = Instant::now();
        Ok(generation + to_flash + (legs - 1) * strobe)
    }
}
