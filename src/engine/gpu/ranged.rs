//! The dispatches that step a long-ranged rule, and their scratch memory. `ranged_wgsl.rs` has the kernels.
//!
//! A kernel has one buffer of its own, so the step's buffer holds everything: the reports, what each job has found to
//! be changing, the taps, and an *area* for each job of one share. A share goes through all its kernels before the next
//! share uses the same areas.

use std::sync::Arc;

use super::pipelines::TilePipeline;
use super::ranged_wgsl::{HAS_REPORT, IS_ODD, RangedKernels, Stage};
use super::script::{Call, Parameters, Script, Share};
use super::shaders::Kernel;
use super::{Commands, Gpu, Lease, Purpose};
use crate::engine::tiled::job::{Report, TILE};
use crate::engine::tiled::store::Run;
use crate::error::{Error, Result};
use crate::rule::Ranged;
use crate::universe::{Rect, Universe};

const TEXEL_BYTES: usize = 16;
/// Enough for a few hundred tiles at a short range, which keeps a large GPU busy.
const MOST_AREA_BYTES: usize = 64 << 20;
/// The step's buffer has room for this many, so that it need not grow as a small pattern moves.
const LEAST_JOBS: usize = 8;
/// Each row of a tile's surroundings looks at every piece, and there is one at least for each copy of a torus.
const MOST_COPIES_IN_RANGE: u128 = 4096;

/// Refuses a torus that is tiny beside its rule's range.
pub fn check_runs(universe: &Universe) -> Result<()> {
    let Universe { rule, topology, .. } = universe;
    let tile = Rect::square(topology.anchor(), TILE).intersection(topology.board()).unwrap_or_default();
    if rule.ranged().is_some() && topology.images_in(tile.grown(rule.range() as i64)) > MOST_COPIES_IN_RANGE {
        let cause = format!("a range of {} goes round {topology} too many times for a GPU", rule.range());
        return Err(Error::Unsupported(format!("{cause}; use the cpu engine")));
    }
    Ok(())
}

pub struct RangedStep {
    remember: TilePipeline,
    stages: Vec<TilePipeline>,
    pub report: Kernel,
    /// How many tile passes one generation of one job counts as.
    pub cost: usize,
    taps: Vec<[u32; 4]>,
    area_texels: usize,
    /// How many jobs the step's buffer is laid out for.
    capacity: usize,
}

impl RangedStep {
    pub fn new(gpu: &Gpu, rule: &Ranged) -> Result<Self> {
        let kernels = RangedKernels::new(rule);
        let pipeline = |&stage: &Stage| gpu.pipeline(&Kernel::Ranged(rule.clone(), stage));
        Ok(Self {
            remember: pipeline(&Stage::Remember)?,
            stages: kernels.stepping_stages().iter().map(pipeline).collect::<Result<_>>()?,
            report: Kernel::Ranged(rule.clone(), Stage::Report),
            cost: kernels.cost(),
            taps: kernels.tap_texels(),
            area_texels: kernels.area_texels(),
            capacity: 0,
        })
    }

    /// The most jobs in a share, if a submission has room for `budget` tile passes.
    pub fn jobs_at_once(&self, budget: usize) -> usize {
        (budget / self.cost).clamp(1, self.most_areas())
    }

    fn most_areas(&self) -> usize {
        MOST_AREA_BYTES / TEXEL_BYTES / self.area_texels
    }

    /// Replaces the step's buffer, unless it has room for this many jobs.
    pub fn make_room(
        &mut self,
        gpu: &Gpu,
        commands: &mut Commands,
        buffer: &mut Arc<Lease>,
        jobs: usize,
    ) -> Result<()> {
        if jobs <= self.capacity {
            return Ok(());
        }
        let capacity = jobs.next_power_of_two().max(LEAST_JOBS);
        let places = self.places(capacity);
        let texels = places.areas + capacity.min(self.most_areas()) * self.area_texels;
        let larger = gpu.lease(Purpose::Storage, texels * TEXEL_BYTES)?;
        let taps = commands.storage_of(&self.taps)?;
        let tap_bytes = size_of_val(&self.taps[..]) as u64;
        commands.encoder.copy_buffer_to_buffer(&taps, 0, &larger, (places.taps * TEXEL_BYTES) as u64, tap_bytes);
        commands.keep(buffer);
        *buffer = Arc::new(larger);
        self.capacity = capacity;
        Ok(())
    }

    fn places(&self, capacity: usize) -> Places {
        let changes = (capacity * size_of::<Report>()).div_ceil(TEXEL_BYTES);
        let taps = changes + capacity;
        Places { changes, taps, areas: taps + self.taps.len() }
    }

    fn parameters(&self, mode: u32) -> Parameters {
        let Places { changes, taps, areas } = self.places(self.capacity);
        Parameters { mode, values: [areas, changes, taps, 0].map(|place| place as u32), ..Parameters::default() }
    }

    pub fn report_parameters(&self) -> Parameters {
        self.parameters(0)
    }

    /// The dispatches of a run that starts in the texture `from`, cut into submissions of about `budget` tile passes.
    pub fn batches(
        &self,
        script: &mut Script,
        shares: &[Share],
        mut from: usize,
        run: &Run,
        budget: usize,
    ) -> Vec<Batch> {
        let mut batches = Vec::new();
        let mut batch = Batch::default();
        let mut is_odd = run.is_odd;
        for generations_left in (0..run.passes.len()).rev() {
            let has_report = run.has_report && generations_left == 0;
            let parameters = self.parameters((u32::from(is_odd) * IS_ODD) | (u32::from(has_report) * HAS_REPORT));
            for share in shares {
                let work = share.jobs.len() * self.cost;
                if batch.work > 0 && batch.work + work > budget {
                    batches.push(std::mem::take(&mut batch));
                }
                let call = script.call(share, from, &parameters);
                if has_report {
                    batch.calls.push((self.remember.clone(), Call { from: 1 - from, ..call.clone() }));
                }
                batch.calls.extend(self.stages.iter().map(|stage| (stage.clone(), call.clone())));
                batch.work += work;
            }
            from = 1 - from;
            is_odd = !is_odd;
        }
        batches.push(batch);
        batches
    }
}

/// The dispatches of one submission, and how many tile passes they count as.
#[derive(Default)]
pub struct Batch {
    pub calls: Vec<(TilePipeline, Call)>,
    pub work: usize,
}

/// Where the parts of the step's buffer start, in texels. The reports come first.
struct Places {
    changes: usize,
    taps: usize,
    areas: usize,
}
