//! What the bookkeeping asks of whatever holds the cells.

use super::job::{Count, Jobs, Report, TILE};
use crate::engine::gpu::Shape;
use crate::engine::{EngineKind, Later, Texels};
use crate::error::Result;
use crate::universe::census::Select;
use crate::universe::interleave::InterleavedRow;
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{Blend, Point, Soup};

pub const TILE_ROWS: usize = TILE as usize;
/// What one plane of one slot costs, in both buffers.
pub const PLANE_BYTES: u64 = 2 * (TILE_ROWS * size_of::<InterleavedRow>()) as u64;

/// A report from surroundings needs two generations since its tiles were made.
const SHORTEST_EPOCH: u32 = 3;

/// How far a store runs between looks at its tiles.
#[derive(Debug, Clone, Copy)]
pub struct Cadence {
    /// Generations between reports. It is odd, so that two reports see both phases of a blinker.
    pub epoch: u32,
    /// How many later epochs are under way by the time that a report is read.
    pub lag: usize,
    /// Generations to run with no reports once a whole board is awake. It grows to 8 times this if that lasts.
    pub coast: u32,
}

impl Cadence {
    /// The same with shorter epochs, so that a rule of a longer range wakes no more than it must.
    pub fn for_range(self, range: u64) -> Self {
        Self { epoch: (self.epoch / range as u32).max(SHORTEST_EPOCH) | 1, ..self }
    }

    /// How many ranges an influence can have travelled from a report by the end of the epoch that is planned from it.
    pub fn reach(&self) -> i64 {
        i64::from(self.epoch) * (self.lag as i64 + 1) + 1
    }
}

pub enum Rewrite<'a> {
    /// The tile becomes its backdrop.
    Backdrop,
    /// The tile becomes its part of a soup on a board with this top-left cell.
    Soup { soup: Soup, anchor: Point },
    /// Each job's [`TILE_ROWS`] rows are blended into one plane of its tile.
    Blend { plane: usize, blend: Blend, rows: &'a [InterleavedRow] },
}

/// Passes over the jobs. Each reads one buffer and writes the other, and then they swap.
pub struct Run<'a> {
    /// Generations in each pass, from 1 to as many as the margin allows. From surroundings it is 1.
    pub passes: &'a [u32],
    /// Whether the first generation is odd.
    pub is_odd: bool,
    /// Whether the jobs are those of the previous run.
    pub has_same_jobs: bool,
    /// Whether to queue a report after the last pass.
    pub has_report: bool,
    /// Whether that takes the changing cells to be those that differ from what the pass writes over.
    pub is_dozing: bool,
}

/// Numbered slots, each a tile in two buffers, with a plane for each bit of the rule's states.
/// Cells outside a job's clip are stored as dead.
///
/// Jobs must be in the order of their slots. After [`crate::Error::Memory`], no tile has changed.
pub trait Store: Send {
    const KIND: EngineKind;
    /// Whether stepping a job costs only its awake rows.
    const SKIPS_ROWS: bool;

    fn cadence(&self) -> Cadence;
    /// Whether it steps a tile from its [`super::surroundings`], and not in its window.
    fn reads_surroundings(&self) -> bool;
    /// Whether it can report as [`Run::is_dozing`] asks. Its epochs must then be single passes, with no lag.
    fn can_doze(&self) -> bool {
        false
    }
    /// The most bytes to use when the user has set no limit.
    fn default_memory_limit(&self) -> u64;
    fn memory(&self) -> u64;
    /// The shape of the kernel that steps, if there is a choice.
    fn shape(&self) -> Option<Shape> {
        None
    }
    /// Makes room for `slots`, and perhaps for more, up to `at_most`. On failure nothing changes.
    fn reserve(&mut self, slots: usize, at_most: usize) -> Result<()>;
    /// Changes tiles in the current buffer. The other buffer's copy of them is spoilt.
    fn rewrite(&mut self, jobs: &Jobs, with: Rewrite) -> Result<()>;
    /// How many passes over this many jobs to ask for at a time.
    fn passes_at_once(&self, jobs: usize) -> usize;
    fn step(&mut self, jobs: &Jobs, run: Run) -> Result<()>;
    /// The oldest queued report, a line for each of its jobs.
    fn take_report(&mut self) -> Result<Vec<Report>>;
    fn finish(&mut self) -> Result<()>;
    /// Goes by only the lowest `planes`.
    fn count(&mut self, jobs: &Jobs, select: Select, planes: usize) -> Result<Later<Vec<Count>>>;
    /// For each job, the selected cells in each state that the planes can hold. The count for state 0 is 0.
    fn count_states(&mut self, jobs: &Jobs, select: Select) -> Result<Later<Vec<u32>>>;
    /// Each job's [`TILE_ROWS`] rows of one plane, as their difference from its backdrop.
    fn read(&mut self, jobs: &Jobs, plane: usize) -> Result<Later<Vec<InterleavedRow>>>;
    fn raster(&mut self, jobs: &Jobs, blocks: Blocks, colours: &StateColours) -> Result<Texels>;
}
