//! Hunting for agars: soups by the million on one small torus.
//!
//! A *sieve*, on the `gpu` or the `cpu`, runs each soup until it cycles, and drops those that plainly are not agars.
//! The `judge` decides whether a state that is left is an agar, and puts it in a standard form, its `unit`.
//! The `catalogue` remembers those verdicts, so that each distinct state is judged once.

mod catalogue;
mod cpu;
mod gpu;
mod judge;
mod plan;
mod unit;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use catalogue::Catalogue;
pub use gpu::source as shader_source;
pub use judge::Find;
use judge::Judge;
use plan::{GROUP, LARGEST_BATCH, Sifted};
pub use plan::{MAX_SIDE, MAX_SOUPS, Plan};

use super::budget::if_finished;
use crate::engine::{EngineKind, Resources, Task, Ticker};
use crate::error::{Error, Result, bad_input};

/// Batches grow until they take this long, which no display minds.
const BATCH_TIME: Duration = Duration::from_millis(40);
/// With fewer soups than this, the CPU has finished before a GPU has started.
const WORTH_OPENING_GPU: u64 = 20_000_000;

enum Sieve {
    Cpu(cpu::Sieve),
    Gpu(gpu::Sieve),
}

impl Sieve {
    /// The GPU's sieve, or the CPU's if that cannot be trusted.
    fn on_gpu(plan: &Plan, resources: &Resources) -> Result<Self> {
        match gpu::Sieve::new(&resources.gpu, plan) {
            Err(error @ Error::Untrusted(_)) => {
                resources.gpu.warn_if_untrusted(&error, "the CPU");
                Ok(Self::on_cpu(plan))
            }
            sieve => sieve.map(Self::Gpu),
        }
    }

    fn on_cpu(plan: &Plan) -> Self {
        Self::Cpu(cpu::Sieve::new(plan))
    }

    fn largest_batch(&self) -> u64 {
        match self {
            Self::Cpu(_) => LARGEST_BATCH,
            Self::Gpu(sieve) => sieve.capacity().min(LARGEST_BATCH),
        }
    }

    /// `first_soup` must be the first of a group.
    fn sift(&self, first_soup: u64, soups: u64) -> Result<Sifted> {
        let first_group = (first_soup / GROUP) as u32;
        match self {
            Self::Cpu(sieve) => Ok(sieve.sift(first_group, soups as u32)),
            Self::Gpu(sieve) => sieve.sift(first_group, soups as u32),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub soups: u64,
    /// Soups that had not cycled after 8,184 generations.
    pub unsettled: u64,
    /// Over all soups.
    pub generations: u64,
}

pub struct Hunt {
    plan: Plan,
    sieve: Sieve,
    /// One that is being compiled, to take over from the CPU's.
    coming_sieve: Option<Task<Result<gpu::Sieve>>>,
    resources: Resources,
    ticker: Arc<Ticker>,
    /// How many soups to run next.
    batch: u64,
    totals: Totals,
    catalogue: Catalogue,
}

impl Hunt {
    pub fn new(plan: Plan, engine: EngineKind, resources: &Resources) -> Result<Self> {
        plan.check()?;
        let mut coming_sieve = None;
        let sieve = match engine {
            EngineKind::Cpu => Sieve::on_cpu(&plan),
            EngineKind::Gpu => Sieve::on_gpu(&plan, resources)?,
            EngineKind::Auto => match resources.gpu.if_worthwhile(plan.soups >= WORTH_OPENING_GPU) {
                // A large sieve takes DirectX seconds to compile, which the CPU can spend on soups.
                Some(gpu) if gpu.serves_threads() && !resources.gpu.is_named() => {
                    let source = resources.gpu.clone();
                    let gpu_plan = plan.clone();
                    coming_sieve = Some(Task::spawn(move || gpu::Sieve::new(&source, &gpu_plan)));
                    Sieve::on_cpu(&plan)
                }
                Some(_) => Sieve::on_gpu(&plan, resources)?,
                None => Sieve::on_cpu(&plan),
            },
            other => return Err(bad_input!("a hunt runs on the gpu or the cpu, not on {other}")),
        };
        Ok(Self {
            ticker: Arc::new(Ticker::new(&plan.binary_rule())),
            plan,
            sieve,
            coming_sieve,
            resources: resources.clone(),
            batch: GROUP,
            totals: Totals::default(),
            catalogue: Catalogue::default(),
        })
    }

    pub fn engine(&self) -> EngineKind {
        match self.sieve {
            Sieve::Cpu(_) => EngineKind::Cpu,
            Sieve::Gpu(_) => EngineKind::Gpu,
        }
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn is_done(&self) -> bool {
        self.totals.soups >= self.plan.soups
    }

    /// The longest periods first, and of those the commonest.
    pub fn finds(&self) -> Vec<&Find> {
        let mut finds: Vec<&Find> = self.catalogue.finds().collect();
        finds.sort_by_key(|find| (Reverse(&find.identity.period), Reverse(find.count), find.first_soup));
        finds
    }

    /// Runs some more soups, as a rule for a few hundredths of a second. If `keep_going` says no, they do not count.
    pub fn go_on(&mut self, keep_going: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        self.take_over_if_ready();
        let began = Instant::now();
        let first_soup = self.totals.soups;
        let soups = self.batch.min(self.plan.soups - first_soup);
        let sifted = self.sieve.sift(first_soup, soups)?;

        let judge = Judge { plan: &self.plan, resources: &self.resources, ticker: &self.ticker, keep_going };
        if if_finished(self.catalogue.count(&judge, &sifted, first_soup))?.is_none() {
            return Ok(());
        }
        self.totals.soups += soups;
        self.totals.unsettled += sifted.unsettled;
        self.totals.generations += sifted.generations;
        self.resize_batch(began.elapsed());
        Ok(())
    }

    /// Changes to the GPU's sieve, if that has been compiled meanwhile.
    fn take_over_if_ready(&mut self) {
        let Some(compiled) = self.coming_sieve.take_if(|task| task.is_done()) else { return };
        match compiled.wait() {
            Ok(sieve) => {
                self.sieve = Sieve::Gpu(sieve);
                self.batch = self.batch.min(self.sieve.largest_batch());
            }
            Err(error) => self.resources.gpu.warn_if_untrusted(&error, "the CPU"),
        }
    }

    fn resize_batch(&mut self, last_took: Duration) {
        if last_took < BATCH_TIME {
            self.batch *= 2;
        } else if last_took > 3 * BATCH_TIME {
            self.batch /= 2;
        }
        self.batch = self.batch.clamp(GROUP, self.sieve.largest_batch());
    }
}
