//! When `auto` changes engine.
//!
//! No engine's speed can be told from a pattern, so a run is cut into stints that are timed. A rival gets a stint
//! when the work that is left would pay for the handover many times over. If it turns out slower, it is not tried
//! again until the run is three times as old, which bounds the time that trials can waste.

use super::EngineKind::{self, Cpu, Gpu, Hashlife};

pub const FIRST_STINT: f64 = 0.0002;
/// HashLife starts slowly, and cannot be judged on less.
const LEAST_TRIAL: f64 = 0.008;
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

/// What is known when a stint ends. Times are seconds of stepping.
#[derive(Debug, Clone, Copy, Default)]
pub struct Standing {
    /// Generations a second in the stint, and cells computed in each.
    pub rate: f64,
    pub awake_cells: f64,
    pub generations_left: f64,
    pub handover: f64,
    /// Less than that, while the GPU could run from the start instead.
    pub gpu_handover: f64,
    pub gpu_is_open: bool,
}

/// The decisions, apart from the engines so that they can be tested for hardware that is not there.
#[derive(Debug, Default)]
pub struct Strategy {
    pub age: f64,
    /// The engine that HashLife took over from, and its rate.
    pub tiled: Option<(EngineKind, f64)>,
    pub cpu_rate: f64,
    /// The ages before which each is not tried.
    pub next_gpu: f64,
    pub next_hashlife: f64,
}

impl Strategy {
    /// The engine for the next stint, and the stint's length.
    pub fn choose(&mut self, kind: EngineKind, now: Standing) -> (EngineKind, f64) {
        // Someone who asks for a little at a time will probably go on for as long again.
        let time_left = (now.generations_left / now.rate).max(self.age);
        let usual = FIRST_STINT.max(self.age / 2.0);
        if kind == Hashlife {
            let (tiled, tiled_rate) = self.tiled.unwrap_or((Cpu, 0.0));
            if now.rate * 1.5 >= tiled_rate || time_left < 8.0 * now.handover && now.rate > 0.0 {
                return (Hashlife, usual.max(LEAST_TRIAL));
            }
            self.next_hashlife = 3.0 * self.age;
            return (tiled, usual);
        }
        if kind == Cpu {
            self.cpu_rate = now.rate;
        } else if now.rate < self.cpu_rate || now.awake_cells < GPU_FLOOR {
            self.next_gpu = 3.0 * self.age;
            return (Cpu, usual);
        }

        let is_long = now.generations_left >= LONG_RUN && time_left > (32.0 * now.handover).max(LEAST_TRIAL / 4.0);
        if is_long && self.age >= self.next_hashlife.max(8.0 * now.handover) {
            self.tiled = Some((kind, now.rate));
            return (Hashlife, self.trial(time_left));
        }
        // While a GPU takes its time to start, HashLife may well finish.
        let worth_gpu = (8.0 * now.gpu_handover).max(if now.gpu_is_open { WORTH_USING_GPU } else { WORTH_OPENING_GPU });
        let is_heavy = now.rate < GPU_CEILING && now.awake_cells >= GPU_FLOOR;
        let is_turn = self.age >= self.next_gpu && (!is_long || self.next_hashlife > 0.0 || now.gpu_is_open);
        if kind == Cpu && is_heavy && time_left > worth_gpu && is_turn {
            return (Gpu, usual.max(0.25));
        }
        (kind, usual)
    }

    /// How long HashLife gets to prove itself, when its rival would need `time_left`.
    pub fn trial(&self, time_left: f64) -> f64 {
        (time_left / 8.0).min(self.age / 2.0).max((time_left / 64.0).clamp(LEAST_TRIAL, 1.0))
    }

    pub fn rule_out(&mut self, kind: EngineKind) {
        match kind {
            Gpu => self.next_gpu = f64::INFINITY,
            Hashlife => self.next_hashlife = f64::INFINITY,
            _ => self.tiled = None,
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
        handover: 0.1,
        gpu_handover: 0.1,
        gpu_is_open: false,
    };

    #[test]
    fn heavy_work_goes_to_the_gpu_unless_it_is_nearly_done() {
        let on_a_torus = || Strategy { next_hashlife: f64::INFINITY, ..Strategy::default() };
        assert_eq!(on_a_torus().choose(Cpu, DENSE).0, Gpu);
        assert_eq!(on_a_torus().choose(Cpu, Standing { generations_left: 500.0, ..DENSE }).0, Cpu);
    }

    #[test]
    fn a_slower_gpu_hands_back_and_must_wait() {
        let mut strategy = Strategy { age: 1.0, next_hashlife: f64::INFINITY, ..Strategy::default() };
        assert_eq!(strategy.choose(Cpu, DENSE).0, Gpu);
        assert_eq!(strategy.choose(Gpu, Standing { rate: 1000.0, ..DENSE }).0, Cpu);
        assert_eq!(strategy.choose(Cpu, DENSE).0, Cpu);
        strategy.age = 3.0;
        assert_eq!(strategy.choose(Cpu, DENSE).0, Gpu);
        assert_eq!(strategy.choose(Gpu, Standing { rate: 1e5, ..DENSE }).0, Gpu);
    }

    #[test]
    fn hashlife_stays_only_while_it_keeps_up() {
        let light = Standing {
            rate: 1e6,
            awake_cells: 1e5,
            generations_left: 1e9,
            handover: 1e-4,
            gpu_handover: 1e-4,
            gpu_is_open: true,
        };
        let mut strategy = Strategy { age: 0.001, ..Strategy::default() };
        assert_eq!(strategy.choose(Cpu, light).0, Hashlife);
        assert_eq!(strategy.choose(Hashlife, Standing { rate: 1e8, ..light }).0, Hashlife);
        assert_eq!(strategy.choose(Hashlife, Standing { rate: 1e4, ..light }).0, Cpu);
        assert_eq!(strategy.choose(Cpu, light).0, Cpu);
    }
}
