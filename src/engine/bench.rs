//! Timing an engine, for `agarium bench`, the window's button and `benches/`.

use std::time::{Duration, Instant};

use super::compare::{check_samples, window_generations};
use super::gpu::{Gpu, Shape, Traffic, Tuning};
use super::{Engine, EngineKind, Resources};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::universe::{Point, Soup, Topology, Universe};

/// The generations of a dense workload: a soup is still busy everywhere at this age.
pub const DENSE_GENERATIONS: u64 = 1024;
const LEAST_RUNS: usize = 3;
const MOST_RUNS: usize = 31;
/// Fewer where runs follow on, so that the last is still about the age that was asked for.
const MOST_FOLLOWING_RUNS: usize = 9;
/// Runs are repeated for about this long, set-up included.
const PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Debug, Clone)]
pub struct Workload {
    pub name: String,
    pub universe: Universe,
    /// Untimed generations that come first. If there are any, runs follow on from one another.
    pub lead: u64,
    pub generations: u64,
}

impl Workload {
    /// The start of a half-dense soup on a square torus.
    pub fn dense(side: i64, rule: Rule) -> Result<Self> {
        let name = format!("soup {side}x{side} {rule}");
        let universe = Universe::soup(rule, Topology::torus(Point::new(side, side)), Soup::new(0.5, 1)?)?;
        Ok(Self { name, universe, lead: 0, generations: DENSE_GENERATIONS })
    }

    /// An engine at the start of the timed part, with nothing queued.
    pub fn prepare(&self, kind: EngineKind, resources: &Resources) -> Result<Box<dyn Engine>> {
        let mut engine = resources.start_exactly(kind, &self.universe)?;
        engine.advance(self.lead)?;
        Ok(engine)
    }
}

/// The run that took the median time.
#[derive(Debug, Clone)]
pub struct Measurement {
    pub engine: EngineKind,
    pub adapter: Option<String>,
    pub generations: u64,
    pub seconds: f64,
    pub cell_updates: Option<u128>,
    pub memory: u64,
    pub runs: usize,
    /// On a GPU, the shape of the step, and what the run asked of the driver. Its last wait is a stall.
    pub shape: Option<Shape>,
    pub traffic: Option<Traffic>,
}

struct TimedRun {
    time: Duration,
    cell_updates: Option<u128>,
    traffic: Option<Traffic>,
}

impl TimedRun {
    fn of(engine: &mut dyn Engine, generations: u64, resources: &Resources) -> Result<Self> {
        let traffic = || resources.gpu.opened().map(Gpu::traffic);
        let traffic_before = traffic();
        let updates_before = engine.cell_updates();
        let start = Instant::now();
        engine.advance(generations)?;
        Ok(Self {
            time: start.elapsed(),
            cell_updates: engine.cell_updates().zip(updates_before).map(|(after, before)| after - before),
            traffic: traffic().zip(traffic_before).map(|(after, before)| after - before),
        })
    }
}

impl Measurement {
    pub fn generations_per_second(&self) -> f64 {
        self.generations as f64 / self.seconds
    }

    pub fn cell_updates_per_second(&self) -> Option<f64> {
        self.cell_updates.map(|updates| updates as f64 / self.seconds)
    }
}

/// Fails if sampled windows differ from the reference.
fn verify(engine: &mut dyn Engine) -> Result<()> {
    let generations = window_generations(engine.rule());
    let verdict = check_samples(engine, 8, generations)?;
    let Some(Point { x, y }) = verdict.differing.first_cell() else { return Ok(()) };
    Err(Error::Failure(format!(
        "{} differs from the reference at {x},{y} in generation {}, so it has no rate",
        engine.kind(),
        verdict.generation
    )))
}

/// Warms up, times several runs, and checks windows of the start and of the result against the reference.
pub fn measure(workload: &Workload, kind: EngineKind, resources: &Resources) -> Result<Measurement> {
    // The shape must not change half way through the runs.
    let resources = &match resources.gpu.tuning() {
        Tuning::Gradual => Resources { gpu: resources.gpu.tuned(Tuning::AtOnce), ..resources.clone() },
        _ => resources.clone(),
    };
    let mut engine = workload.prepare(kind, resources)?;
    verify(&mut *engine)?;
    // Long enough to compile every shader that stepping uses, and to pick a shape.
    engine.advance(workload.generations.min(DENSE_GENERATIONS / 2))?;
    let mut runs = Vec::new();
    let began = Instant::now();
    let runs_follow_on = workload.lead > 0;
    let most_runs = if runs_follow_on { MOST_FOLLOWING_RUNS } else { MOST_RUNS };
    while runs.len() < LEAST_RUNS || (runs.len() < most_runs && began.elapsed() < PATIENCE) {
        if !runs_follow_on {
            // There may not be room for two.
            drop(engine);
            engine = workload.prepare(kind, resources)?;
        }
        runs.push(TimedRun::of(&mut *engine, workload.generations, resources)?);
    }
    let memory = engine.memory();
    let shape = engine.kernel_shape();
    verify(&mut *engine)?;
    runs.sort_unstable_by_key(|run| run.time);
    let TimedRun { time, cell_updates, traffic } = runs[runs.len() / 2];
    let is_on_gpu = engine.kind() == EngineKind::Gpu;
    Ok(Measurement {
        engine: engine.kind(),
        adapter: if is_on_gpu { resources.gpu.opened().map(Gpu::name) } else { None },
        generations: workload.generations,
        seconds: time.as_secs_f64(),
        cell_updates,
        memory,
        runs: runs.len(),
        shape,
        traffic: if is_on_gpu { traffic } else { None },
    })
}
