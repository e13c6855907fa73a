//! The census, the history of the population, and the minimap.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::pending::{cost_since, outcome_of};
use crate::Result;
use crate::engine::gpu::GpuSource;
use crate::engine::{Engine, Later, Raster, Task};
use crate::render::Theme;
use crate::session::status::{PopulationSample, Status};
use crate::universe::Census;
use crate::universe::raster::Blocks;

const INTERVAL: Duration = Duration::from_millis(50);
/// Counting takes one part in this many of a run's time, at most.
const THRIFT: u32 = 30;
/// The longer side of the minimap, in blocks, at most.
const OVERVIEW_SIDE: u32 = 212;
const MOST_POPULATIONS: usize = 1200;

struct Count {
    generation: BigUint,
    census: Census,
    overview: Option<Arc<Raster>>,
}

/// A count that another thread has finished, and how much of the GPU's time it took.
struct LateCount {
    count: Count,
    cost: Duration,
}

pub struct Counts {
    pub is_stale: bool,
    /// `None` if no minimap is wanted.
    pub minimap_theme: Option<Theme>,
    next: Instant,
    coming: Option<Task<Result<LateCount>>>,
    census: Census,
    populations: Arc<Vec<PopulationSample>>,
    overview: Option<Arc<Raster>>,
}

impl Counts {
    pub fn new() -> Self {
        Self {
            is_stale: true,
            minimap_theme: None,
            next: Instant::now(),
            coming: None,
            census: Census::default(),
            populations: Arc::default(),
            overview: None,
        }
    }

    pub fn is_up_to_date(&self) -> bool {
        !self.is_stale && self.coming.is_none()
    }

    pub fn is_due(&self) -> bool {
        self.is_stale && self.coming.is_none() && Instant::now() >= self.next
    }

    /// A universe that has stopped need not wait out the thrift of its run.
    pub fn hurry(&mut self) {
        self.next = self.next.min(Instant::now() + INTERVAL);
    }

    /// Forgets the last document's.
    pub fn start_afresh(&mut self) {
        self.coming = None;
        self.populations = Arc::default();
    }

    /// Takes in the count that was on its way, if it has come or if this `must_wait` for it. Says whether it did.
    pub fn collect(&mut self, must_wait: bool) -> Result<bool> {
        let Some(task) = self.coming.take_if(|task| must_wait || task.is_done()) else { return Ok(false) };
        let Some(LateCount { count, cost }) = outcome_of(task)? else {
            self.is_stale = true;
            return Ok(false);
        };
        self.take_in(count);
        self.next = self.next.max(Instant::now() + THRIFT * cost);
        Ok(true)
    }

    /// Counts the present generation. While a GPU runs, another thread finishes the count.
    pub fn count(&mut self, engine: &mut dyn Engine, gpu: &GpuSource, status: &Status, is_moving: bool) -> Result<()> {
        self.is_stale = false;
        let began = Instant::now();
        match self.start_counting(engine, gpu, status)? {
            Later::Ready(count) => self.take_in(count),
            pending => {
                self.coming = Some(pending.map(move |count| LateCount { count, cost: cost_since(began) }).spawn())
            }
        }
        let rest = if is_moving { INTERVAL.max(THRIFT * began.elapsed()) } else { 2 * began.elapsed() };
        self.next = Instant::now() + rest;
        Ok(())
    }

    fn start_counting(&self, engine: &mut dyn Engine, gpu: &GpuSource, status: &Status) -> Result<Later<Count>> {
        let generation = engine.generation().clone();
        let mut census = engine.census_later()?;
        if !status.is_running || self.populations.is_empty() {
            census = Later::Ready(census.wait()?);
        }
        // While a census is on its way, the minimap is framed by the one before.
        let topology = status.shape.topology;
        let everything = match &census {
            Later::Ready(census) => census.everything(&topology),
            Later::Pending(_) => self.census.everything(&topology),
        };
        let mut overview = Later::Ready(None);
        if let Some(theme) = self.minimap_theme
            && let Some(rect) = everything
        {
            let blocks = Blocks::within_side(rect, topology.anchor(), OVERVIEW_SIDE);
            let rasters = engine.rasters_later(&[blocks], &theme.state_colours(&status.shape.rule))?;
            let gpu = gpu.clone();
            let finish = move || {
                let raster = rasters.wait()?.swap_remove(0);
                Ok(Some(Arc::new(raster.on_host(&gpu)?)))
            };
            overview = match census {
                Later::Ready(_) => Later::Ready(finish()?),
                Later::Pending(_) => Later::pending(finish),
            };
        }
        Ok(census.zip(overview).map(|(census, overview)| Count { generation, census, overview }))
    }

    fn take_in(&mut self, Count { generation, census, overview }: Count) {
        let sample = PopulationSample {
            generation: generation.to_f64().unwrap_or(f64::MAX),
            population: census.population.to_f64().unwrap_or(f64::MAX),
        };
        let populations = Arc::make_mut(&mut self.populations);
        // After going back in time, the later samples no longer hold.
        populations.truncate(populations.partition_point(|earlier| earlier.generation < sample.generation));
        populations.drain(..populations.len().saturating_sub(MOST_POPULATIONS));
        populations.push(sample);
        self.census = census;
        self.overview = overview;
    }

    pub fn fill_in(&self, status: &mut Status) {
        status.census = self.census.clone();
        status.is_counted = self.is_up_to_date() || status.is_running;
        status.populations = self.populations.clone();
        status.overview = self.overview.clone();
    }
}
