//! When `auto` changes engine.
//!
//! No engine's speed can be told from a pattern, so a run is cut into stints that are timed. A rival gets a stint
//! when the work that is left would pay for the handover many times over. If it turns out slower, it is not tried
//! again until the run is three times as old, which bounds the time that trials can waste.

use super::EngineKind::{self, Cpu, Gpu, Hashlife};

pub const FIRST_STINT: f64 = 0.0002;
/// HashLife starts slowly, and cannot be judged on less.
const LEAST_TRIAL: f64 = 0.008;
pub const LEAST_GPU_STINT: f64 = 0.25;
/// Seconds of work left that are worth the time that a GPU takes to start.
const WORTH_OPENING_GPU: f64 = 1.5;
/// The same, once it is open.
pub const WORTH_USING_GPU: f64 = 0.05;
/// A GPU's pass has a least cost, so it is no use where the CPU does this many generations a second,
const GPU_CEILING: f64 = 100_000.0;
/// or where fewer cells than this are awake.
pub const GPU_FLOOR: f64 = 4e6;
/// HashLife gains nothing on runs shorter than this.
pub const LONG_RUN: f64 = 512.0;
/// HashLife may be this many times slower than its rival, and yet stay.
const LEAST_LAG: f64 = 1.5;
const MOST_LAG: f64 = 8.0;
/// On a grid the CPU goes first for this long. By then a small one has settled or been seen to repeat.
const CPU_FIRST_ON_GRID: f64 = 0.01;

/// What is known when a stint ends. Times are seconds of stepping.
#[derive(Debug, Clone, Copy, Default)]
pub struct Standing {
    /// Generations a second in the stint, and cells computed in each.
    pub rate: f64,
    pub awake_cells: f64,
    pub generations_left: f64,
    /// Whether the run is asked for a little at a time. It will then probably go on for as long again.
    pub is_piecemeal: bool,
    /// Whether the run is long enough for HashLife to be worth a trial.
    pub is_long_run: bool,
    pub handover: f64,
    /// Less than that, while the GPU could run from the start instead.
    pub gpu_handover: f64,
    pub gpu_is_open: bool,
}

/// When an engine may next be given a stint.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Turn {
    /// It has not been tried.
    #[default]
    Now,
    /// Once the run is this old.
    After(f64),
    Never,
}

impl Turn {
    pub fn has_come(self, age: f64) -> bool {
        match self {
            Self::Now => true,
            Self::After(then) => age >= then,
            Self::Never => false,
        }
    }
}

/// An engine that HashLife has taken over from.
#[derive(Debug, Clone, Copy)]
pub struct Rival {
    pub kind: EngineKind,
    /// Generations a second.
    pub rate: f64,
}

/// The engine for the next stint, and the stint's length.
#[derive(Debug, Clone, Copy)]
pub struct Choice {
    pub kind: EngineKind,
    pub seconds: f64,
}

/// The decisions, apart from the engines so that they can be tested for hardware that is not there.
#[derive(Debug, Default)]
pub struct Strategy {
    pub age: f64,
    /// There nothing escapes, so the CPU may finish at any moment, however many generations are left.
    is_on_grid: bool,
    pub rival: Option<Rival>,
    pub cpu_rate: f64,
    pub gpu_turn: Turn,
    pub hashlife_turn: Turn,
}

impl Strategy {
    pub fn on_grid() -> Self {
        Self { is_on_grid: true, hashlife_turn: Turn::After(CPU_FIRST_ON_GRID), ..Self::default() }
    }

    /// What to do after a stint of the engine `kind`.
    pub fn choose(&mut self, kind: EngineKind, now: Standing) -> Choice {
        let likely_sequel = if now.is_piecemeal { self.age } else { 0.0 };
        let time_left = (now.generations_left / now.rate).max(likely_sequel);
        if kind == Hashlife {
            return self.after_hashlife(now, time_left);
        }
        if kind == Cpu {
            self.cpu_rate = now.rate;
        } else if now.rate < self.cpu_rate || now.awake_cells < GPU_FLOOR {
            self.gpu_turn = self.turn_of_loser();
            return self.usual_stint(Cpu, 0.0);
        }

        let is_long = now.is_long_run && time_left > (8.0 * now.handover).max(LEAST_TRIAL / 4.0);
        if is_long && self.hashlife_turn.has_come(self.age) && self.age >= 2.0 * now.handover {
            self.rival = Some(Rival { kind, rate: now.rate });
            return Choice { kind: Hashlife, seconds: self.trial(time_left) };
        }
        // While a GPU takes its time to start, HashLife may well finish.
        let is_hashlife_first = is_long && self.hashlife_turn == Turn::Now && !now.gpu_is_open;
        let worth_gpu = (8.0 * now.gpu_handover).max(if now.gpu_is_open { WORTH_USING_GPU } else { WORTH_OPENING_GPU });
        let is_heavy = now.rate < GPU_CEILING && now.awake_cells >= GPU_FLOOR && time_left > worth_gpu;
        if kind == Cpu && is_heavy && self.gpu_turn.has_come(self.age) && !is_hashlife_first {
            return self.usual_stint(Gpu, LEAST_GPU_STINT);
        }
        self.usual_stint(kind, 0.0)
    }

    fn after_hashlife(&mut self, now: Standing, time_left: f64) -> Choice {
        let rival = self.rival.unwrap_or(Rival { kind: Cpu, rate: 0.0 });
        // HashLife speeds up as it goes, so it may lag the further, the longer its rival would still need.
        let rival_needs = now.generations_left / rival.rate.max(f64::MIN_POSITIVE);
        let times_as_long = if self.is_on_grid { 0.0 } else { rival_needs / self.age.max(FIRST_STINT) };
        let allowed_lag = (times_as_long.sqrt() / 2.0).clamp(LEAST_LAG, MOST_LAG);
        let keeps_up = now.rate * allowed_lag >= rival.rate;
        let is_nearly_done = time_left < 8.0 * now.handover && now.rate > 0.0;
        if keeps_up || is_nearly_done {
            return self.usual_stint(Hashlife, LEAST_TRIAL);
        }
        self.hashlife_turn = self.turn_of_loser();
        self.usual_stint(rival.kind, 0.0)
    }

    fn usual_stint(&self, kind: EngineKind, least_seconds: f64) -> Choice {
        Choice { kind, seconds: (self.age / 2.0).max(FIRST_STINT).max(least_seconds) }
    }

    fn turn_of_loser(&self) -> Turn {
        Turn::After(3.0 * self.age)
    }

    /// How long HashLife gets to prove itself, when its rival would need `time_left`.
    pub fn trial(&self, time_left: f64) -> f64 {
        if self.is_on_grid {
            return self.age.min(time_left) / 8.0;
        }
        (time_left / 8.0).min(self.age / 2.0).max((time_left / 64.0).clamp(LEAST_TRIAL, 1.0))
    }

    pub fn rule_out(&mut self, kind: EngineKind) {
        match kind {
            Gpu => self.gpu_turn = Turn::Never,
            Hashlife => self.hashlife_turn = Turn::Never,
            _ => self.rival = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DENSE: Standing = Standing {
        rate: 2000.0,
        awake_cells: 2e8,
        generations_left: 1e5,
        is_piecemeal: false,
        is_long_run: true,
        handover: 0.1,
        gpu_handover: 0.1,
        gpu_is_open: false,
    };

    #[test]
    fn heavy_work_goes_to_the_gpu_unless_it_is_nearly_done() {
        let on_a_torus = || Strategy { hashlife_turn: Turn::Never, ..Strategy::default() };
        assert_eq!(on_a_torus().choose(Cpu, DENSE).kind, Gpu);
        assert_eq!(on_a_torus().choose(Cpu, Standing { generations_left: 500.0, ..DENSE }).kind, Cpu);
    }

    #[test]
    fn a_slower_gpu_hands_back_and_must_wait() {
        let mut strategy = Strategy { age: 1.0, hashlife_turn: Turn::Never, ..Strategy::default() };
        assert_eq!(strategy.choose(Cpu, DENSE).kind, Gpu);
        assert_eq!(strategy.choose(Gpu, Standing { rate: 1000.0, ..DENSE }).kind, Cpu);
        assert_eq!(strategy.choose(Cpu, DENSE).kind, Cpu);
        strategy.age = 3.0;
        assert_eq!(strategy.choose(Cpu, DENSE).kind, Gpu);
        assert_eq!(strategy.choose(Gpu, Standing { rate: 1e5, ..DENSE }).kind, Gpu);
    }

    #[test]
    fn hashlife_stays_only_while_it_keeps_up() {
        let light = Standing {
            rate: 1e6,
            awake_cells: 1e5,
            generations_left: 1e9,
            is_piecemeal: false,
            is_long_run: true,
            handover: 1e-4,
            gpu_handover: 1e-4,
            gpu_is_open: true,
        };
        let mut strategy = Strategy { age: 0.001, ..Strategy::default() };
        assert_eq!(strategy.choose(Cpu, light).kind, Hashlife);
        assert_eq!(strategy.choose(Hashlife, Standing { rate: 1e7, ..light }).kind, Hashlife);
        assert_eq!(strategy.choose(Hashlife, Standing { rate: 2e5, ..light }).kind, Hashlife);
        assert_eq!(strategy.choose(Hashlife, Standing { rate: 1e4, ..light }).kind, Cpu);
        assert_eq!(strategy.choose(Cpu, light).kind, Cpu);
    }
}
