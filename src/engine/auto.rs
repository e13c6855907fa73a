//! The engine that picks an engine, and picks again as the run goes on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::EngineKind::{Cpu, Gpu, Hashlife};
use super::allowance::Allowance;
use super::gpu::{Shape, StepSpec};
use super::hashlife::HashLife;
use super::resources::busy_area;
use super::shortcut::Shortcut;
use super::strategy::{
    Choice, FIRST_STINT, GPU_FLOOR, LEAST_GPU_STINT, LONG_RUN, Rival, Standing, Strategy, Turn, WORTH_USING_GPU,
};
use super::{Engine, EngineKind, KeepGoing, Later, Raster, Resources};
use crate::error::{Error, Result};
use crate::rule::{Form, Rule};
use crate::universe::pattern::node::LEAF_SIDE;
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{Background, Cells, Census, Packed, PlaneEdit, Point, Rect, Topology, Torus3d, Universe};

/// A pattern of this few leaves goes to HashLife at once for a long run.
const FEW_LEAVES: f64 = 64.0;
/// One of this many leaves goes there from the start, if it repeats itself or is sparse.
const MANY_LEAVES: u128 = 1024;
/// Any pattern under a rule tree goes there for a run this long. Most are machines, which repeat themselves.
const MACHINE_RUN: f64 = 16_384.0;
/// What people build has fewer cells than this in a leaf. The ash of a soup has about 120.
const SPARSE_LEAF: u128 = 80;
/// On a grid or an agar, HashLife is only tried for a run of this many generations.
const VERY_LONG_RUN: f64 = 65_536.0;
/// HashLife's first step is about 2 to this power. Later ones grow from there, so that its progress can be seen.
const FIRST_HASHED_STEP: u64 = 8;
/// No step is more than 2 to this power times as long as all those before it.
const MOST_STEP_GROWTH: u64 = 3;
/// The first step may take this many times as long as loading did.
const FIRST_STEP_PER_LOAD: f64 = 10.0;
/// Rough figures for when there is no measurement: the CPU's cell updates a second, and bytes handed over a second.
const CPU_UPDATES: f64 = 2e11;
const HANDOVER_BYTES: f64 = 5e8;
/// The CPU takes as long over the smallest of patterns as over this many cells,
const LEAST_AREA: f64 = 6e5;
/// and over a sparse one as over this many times the area of its leaves.
const SPARSE_WASTE: f64 = 6.0;

/// To time the CPU, a copy is given this many generations for still parts to fall asleep, and then as many again.
const PROBE_GENERATIONS: u64 = 30;
/// That waits until the run is this many times as old as it is likely to take.
const AGE_PER_PROBE: f64 = 4.0;

/// With this many cells, loading the CPU engine would take longer than waiting for a GPU to get ready.
const WORTH_WAITING_FOR_GPU: f64 = 2e9;
/// A soup's run of up to this many seconds and generations is done again on the GPU, and not handed over.
const LONGEST_REPLAY: f64 = 1.0;
const MOST_REPLAYED_GENERATIONS: u32 = 16_384;
/// While the GPU gets ready, the CPU's stints are this long.
const WAITING_STINT: f64 = 0.01;

/// Where a stint began, and how long it has run of its `length`.
struct Stint {
    generation: BigUint,
    cell_updates: u128,
    elapsed: f64,
    length: f64,
    has_stepped: bool,
}

impl Stint {
    fn new(engine: &dyn Engine, length: f64) -> Self {
        Self {
            generation: engine.generation().clone(),
            cell_updates: engine.cell_updates().unwrap_or(0),
            elapsed: 0.0,
            length,
            has_stepped: false,
        }
    }
}

pub struct Auto {
    engine: Box<dyn Engine>,
    resources: Resources,
    strategy: Strategy,
    stint: Stint,
    /// The generation at which the present engine took over.
    takeover: BigUint,
    /// The seconds that HashLife has spent on its step in hand, where whole stints may go by.
    time_in_step: f64,
    /// When to time the CPU, while its rate as HashLife's rival is only a guess.
    probe_turn: Turn,
    spec: StepSpec,
    /// The universe as loaded, until it changes, or for as long as running again from there beats handing over.
    /// A soup costs next to nothing to start.
    origin: Option<Universe>,
    /// Bytes of the universe as loaded, which its owner may still hold.
    beside: u64,
    /// By engines that have been dropped.
    earlier_updates: u128,
    first_generation: BigUint,
    /// The first generation that it was asked to run to.
    first_target: Option<BigUint>,
    /// The generations that make a run worth trying on HashLife.
    long_run: f64,
    shortcut: Shortcut,
}

fn float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::MAX)
}

/// A rough figure for the CPU's cell updates a second.
fn cpu_updates(rule: &Rule) -> f64 {
    CPU_UPDATES / rule.planes() as f64 / weight_of_cell(rule)
}

/// How many cells of Life each of this rule's counts as, in deciding whether a GPU is worth using.
fn weight_of_cell(rule: &Rule) -> f64 {
    match rule.form() {
        Form::Ranged(_) => 16.0,
        Form::Tree(_) if rule.has_many_states() => 32.0,
        _ => 1.0,
    }
}

/// Whether tiles would take far more room than HashLife's nodes, and so far longer to load and to step.
fn is_wasteful_in_tiles(cells: &Cells) -> bool {
    let leaves = cells.leaves();
    let is_sparse = || cells.population() < SPARSE_LEAF * leaves;
    leaves > MANY_LEAVES && (is_sparse() || leaves > 4 * cells.distinct_leaves() as u128)
}

impl Auto {
    pub fn new(universe: &Universe, resources: Resources, beside: u64) -> Result<Self> {
        if resources.gpu.is_named() {
            resources.gpu.open()?;
        }
        let mut strategy = if universe.topology.is_plane() { Strategy::default() } else { Strategy::on_grid() };
        let can_hash = HashLife::check_runs(universe).is_ok();
        let area = busy_area(universe);
        let mut order = vec![Cpu];
        let spec = StepSpec::of(universe);
        let may_use_gpu = area * weight_of_cell(&universe.rule) >= GPU_FLOOR && resources.gpu.opened().is_some();
        if area >= WORTH_WAITING_FOR_GPU || (may_use_gpu && resources.is_gpu_ready(&spec, area).unwrap_or(false)) {
            order.insert(0, Gpu);
        }
        let mut probe_turn = Turn::Never;
        if !can_hash {
            strategy.rule_out(Hashlife);
        } else if is_wasteful_in_tiles(&universe.cells) {
            let rate = cpu_updates(&universe.rule) / (SPARSE_WASTE * area);
            strategy.rival = Some(Rival { kind: Cpu, rate });
            probe_turn = Turn::After(AGE_PER_PROBE * (2 * PROBE_GENERATIONS) as f64 / rate);
            order.insert(0, Hashlife);
        } else {
            order.push(Hashlife);
        }
        let began = Instant::now();
        let mut started = resources.load_for_speed(order[0], universe, beside);
        for &kind in &order[1..] {
            started = started.or_else(|_| resources.load_for_speed(kind, universe, beside));
        }
        let engine = started?;
        let long_stint = (area / CPU_UPDATES * LONG_RUN).clamp(0.25, 10.0);
        let length = match engine.kind() {
            Cpu => FIRST_STINT,
            Hashlife => long_stint.max(FIRST_STEP_PER_LOAD * began.elapsed().as_secs_f64()),
            _ => long_stint,
        };
        let stint = Stint::new(&*engine, length);
        // The 3D engine has no soups of its own, so a snapshot of it is always plain cells.
        let origin = (!universe.rule.is_3d()).then(|| universe.clone());
        let is_mostly_empty = universe.topology.is_plane() && !universe.background().is_some_and(Background::is_agar);
        Ok(Self {
            engine,
            resources,
            strategy,
            stint,
            takeover: universe.generation.clone(),
            time_in_step: 0.0,
            probe_turn,
            spec,
            origin,
            beside,
            earlier_updates: 0,
            first_generation: universe.generation.clone(),
            first_target: None,
            long_run: if is_mostly_empty { LONG_RUN } else { VERY_LONG_RUN },
            shortcut: Shortcut::default(),
        })
    }

    /// The universe as loaded, if that is still the present one.
    fn untouched(&self) -> Option<&Universe> {
        self.origin.as_ref().filter(|origin| origin.generation == *self.engine.generation())
    }

    /// Bytes of the machine's own memory that the engine holds.
    fn host_bytes(&self) -> u64 {
        if self.engine.kind() == Gpu { 0 } else { self.engine.memory() }
    }

    /// Skipping cycles takes two copies of the cells, and then a second engine.
    fn has_room_for_shortcut(&self) -> bool {
        let needed = 4 * self.host_bytes();
        Allowance { limit: self.resources.memory_limit, beside: self.beside }.room(needed) >= needed
    }

    fn take_over(&mut self, mut engine: Box<dyn Engine>) {
        engine.set_memory_beside(self.beside);
        log::debug!("{} takes over at generation {}", engine.kind(), engine.generation());
        self.takeover = engine.generation().clone();
        self.time_in_step = 0.0;
        self.probe_turn = Turn::Never;
        self.earlier_updates += std::mem::replace(&mut self.engine, engine).cell_updates().unwrap_or(0);
    }

    /// Another engine, with the present universe in it.
    fn successor(&mut self, kind: EngineKind) -> Result<Box<dyn Engine>> {
        // A GPU that is worth moving to catches up sooner than the CPU got here.
        let origin = if kind == Gpu && self.engine.kind() == Cpu { self.origin.as_ref() } else { self.untouched() };
        let is_copy = origin.is_none();
        let universe = origin.cloned().map_or_else(|| self.engine.snapshot(Rect::EVERYTHING), Ok)?;
        // Both engines exist until the new one has proved that it can go on.
        let beside = self.beside + self.host_bytes() + if is_copy { universe.bytes() } else { 0 };
        let mut successor = self.resources.load_for_speed(kind, &universe, beside)?;
        successor.advance_to(self.engine.generation(), &mut || true)?;
        successor.finish()?;
        Ok(successor)
    }

    /// Moves to another engine, or rules it out if it cannot take the universe.
    fn switch(&mut self, kind: EngineKind) -> bool {
        match self.successor(kind) {
            Ok(engine) => self.take_over(engine),
            Err(_) => self.strategy.rule_out(kind),
        }
        self.engine.kind() == kind
    }

    /// Whether the GPU could take over with no wait. If not, it is got ready in the background, or else ruled out.
    fn is_gpu_ready(&mut self, area: f64) -> bool {
        self.resources.is_gpu_ready(&self.spec, area).unwrap_or_else(|_| {
            self.strategy.rule_out(Gpu);
            false
        })
    }

    /// Takes the length of the first run into account, while a handover still costs next to nothing.
    fn prepare_for(&mut self, target: &BigUint) {
        let Some(universe) = self.untouched().filter(|_| self.engine.kind() == Cpu) else { return };
        let area = busy_area(universe);
        let generations = float(&(target - &universe.generation));
        let cpu_updates = cpu_updates(&universe.rule);
        if self.strategy.hashlife_turn == Turn::Now && generations >= self.long_run {
            let is_small = area <= FEW_LEAVES * (LEAF_SIDE * LEAF_SIDE) as f64;
            let is_machine = generations >= MACHINE_RUN && universe.rule.file().is_some();
            if (is_small || is_machine) && self.switch(Hashlife) {
                let rate = cpu_updates / area.max(LEAST_AREA);
                self.strategy.rival = Some(Rival { kind: Cpu, rate });
                self.stint = Stint::new(&*self.engine, self.strategy.trial(generations / rate));
            }
            return;
        }
        let is_wide = area * weight_of_cell(&universe.rule) >= GPU_FLOOR;
        let is_heavy = is_wide && area * generations / cpu_updates > WORTH_USING_GPU;
        if is_heavy && self.resources.gpu.opened().is_some() && self.is_gpu_ready(area) && self.switch(Gpu) {
            self.stint = Stint::new(&*self.engine, LEAST_GPU_STINT);
        }
    }

    fn end_stint(&mut self, target: &BigUint) {
        if self.stint.has_stepped {
            self.review(target);
        } else {
            // It was all spent on counting, which says nothing of the engine's rate.
            self.stint.elapsed = 0.0;
        }
    }

    /// Replaces the guess at the CPU's rate, if that could be above HashLife's. HashLife keeps what it has learnt.
    fn probe_if_due(&mut self, hashlife_rate: f64) {
        let is_in_doubt = self.strategy.rival.is_some_and(|rival| hashlife_rate < SPARSE_WASTE * rival.rate);
        if !is_in_doubt || !self.probe_turn.has_come(self.strategy.age) {
            return;
        }
        // Tiles that are far larger than the nodes are refused. The nodes may have grown by another time.
        self.probe_turn = Turn::After(3.0 * self.strategy.age);
        if let Ok(rate) = self.rate_on_cpu() {
            self.strategy.rival = Some(Rival { kind: Cpu, rate });
            self.probe_turn = Turn::Never;
        }
    }

    fn rate_on_cpu(&mut self) -> Result<f64> {
        let universe = self.engine.snapshot(Rect::EVERYTHING)?;
        let beside = self.beside + self.host_bytes() + universe.bytes();
        let limit = (beside + 2 * self.host_bytes()).min(self.resources.memory_limit.unwrap_or(u64::MAX));
        let mut cpu = Resources { memory_limit: Some(limit), ..self.resources.clone() }.load(Cpu, &universe, beside)?;
        cpu.advance(PROBE_GENERATIONS)?;
        let start = Instant::now();
        cpu.advance(PROBE_GENERATIONS)?;
        Ok(PROBE_GENERATIONS as f64 / start.elapsed().as_secs_f64())
    }

    /// Ends a stint, and chooses the engine for the next.
    fn review(&mut self, target: &BigUint) {
        let generations = float(&(self.engine.generation() - &self.stint.generation));
        let rate = if self.engine.kind() == Hashlife { 16.0 * HANDOVER_BYTES } else { HANDOVER_BYTES };
        let handover = self.engine.memory() as f64 / rate;
        let is_young = self.strategy.age <= handover.max(LONGEST_REPLAY);
        self.origin
            .take_if(|origin| !is_young || *self.engine.generation() > &origin.generation + MOST_REPLAYED_GENERATIONS);
        let cell_updates = (self.engine.cell_updates().unwrap_or(0) - self.stint.cell_updates) as f64;
        let generations_left = float(&(target - self.engine.generation()));
        let is_piecemeal = self.first_target.as_ref() != Some(target);
        let generations_done = float(&(self.engine.generation() - &self.first_generation));
        let generations_ahead = if is_piecemeal { generations_left.max(generations_done) } else { generations_left };
        let mut rate = generations / self.stint.elapsed;
        // A trial must finish a step in its first stint. Where HashLife was the first choice, it need not.
        let is_established = *self.generation() > self.takeover || self.probe_turn != Turn::Never;
        if self.kind() == Hashlife && is_established && self.time_in_step > 0.0 {
            // The step in hand may be all but done.
            let step = self.next_hashed_stop(target.clone()) - self.generation();
            rate = rate.max(float(&step) / self.time_in_step);
        }
        if self.kind() == Hashlife && generations_ahead / rate > self.strategy.age {
            self.probe_if_due(rate);
        }
        let standing = Standing {
            rate,
            awake_cells: cell_updates / generations * weight_of_cell(self.rule()),
            generations_left,
            is_piecemeal,
            is_long_run: generations_ahead >= self.long_run,
            handover,
            gpu_handover: if self.origin.is_some() { handover.min(self.strategy.age) } else { handover },
            gpu_is_open: self.resources.gpu.opened().is_some(),
        };
        let Choice { kind, seconds: length } = self.strategy.choose(self.engine.kind(), standing);
        let length = if kind == self.engine.kind() {
            length
        } else if kind == Gpu && self.engine.kind() == Cpu && !self.is_gpu_ready(standing.awake_cells) {
            WAITING_STINT
        } else if self.switch(kind) {
            length
        } else {
            FIRST_STINT
        };
        self.stint = Stint::new(&*self.engine, length);
    }

    /// The generation to run to next, on the way to `target`.
    fn next_stop(&mut self, target: &BigUint) -> BigUint {
        let stop = if self.has_room_for_shortcut() {
            self.shortcut.next_stop(&*self.engine, target)
        } else {
            self.shortcut = Shortcut::default();
            target.clone()
        };
        if self.kind() == Hashlife { self.next_hashed_stop(stop) } else { stop }
    }

    /// HashLife takes a step for each binary digit of the distance, from [`FIRST_HASHED_STEP`] up. If the next is far
    /// beyond what it has done, it first takes a shorter one. The lowest digits say little of its speed, and come last.
    fn next_hashed_stop(&self, target: BigUint) -> BigUint {
        let long_steps = (&target - self.generation()) >> FIRST_HASHED_STEP;
        let Some(lowest_digit) = long_steps.trailing_zeros() else { return target };
        let usual = ((self.generation() - &self.takeover) >> FIRST_HASHED_STEP).bits().saturating_sub(1);
        let digit = if lowest_digit <= usual + MOST_STEP_GROWTH { lowest_digit } else { usual };
        self.generation() + (BigUint::from(1u32) << (FIRST_HASHED_STEP + digit))
    }

    /// Counts time that the engine has taken.
    fn charge(&mut self, time: Duration) {
        self.stint.elapsed += time.as_secs_f64();
        self.strategy.age += time.as_secs_f64();
    }

    /// Leaves an engine that is out of memory for one that has room, if there is one. Each is ruled out in turn.
    fn leave_full_engine(&mut self) -> bool {
        let full = self.kind();
        self.strategy.rule_out(full);
        let may_hash = self.strategy.hashlife_turn != Turn::Never;
        let has_moved = (full != Cpu && self.switch(Cpu)) || (may_hash && self.switch(Hashlife));
        if has_moved {
            self.stint = Stint::new(&*self.engine, self.strategy.age);
        }
        has_moved
    }

    /// Skips whole cycles, if the universe has been seen to repeat. With no room for a second engine, the run just goes on.
    fn skip_cycles(&mut self, stepping: Duration, target: &BigUint) -> Result<()> {
        let Some(later) = self.shortcut.leap(&mut *self.engine, stepping, target)? else { return Ok(()) };
        if let Ok(engine) = self.resources.load(self.kind(), &later, later.bytes()) {
            self.take_over(engine);
            self.stint = Stint::new(&*self.engine, self.stint.length);
        }
        Ok(())
    }
}

impl Engine for Auto {
    fn kind(&self) -> EngineKind {
        self.engine.kind()
    }

    fn rule(&self) -> &Rule {
        self.engine.rule()
    }

    fn topology(&self) -> Topology {
        self.engine.topology()
    }

    fn generation(&self) -> &BigUint {
        self.engine.generation()
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        if self.generation() < generation {
            self.first_target.get_or_insert_with(|| generation.clone());
            self.prepare_for(generation);
            self.origin.take_if(|origin| origin.fill.soup().is_none());
        }
        let mut going = true;
        while going && self.generation() < generation {
            if self.stint.elapsed >= self.stint.length {
                self.end_stint(generation);
            }
            let stop = self.next_stop(generation);
            let allowed = Duration::from_secs_f64(self.stint.length - self.stint.elapsed);
            let before = self.generation().clone();
            let start = Instant::now();
            let outcome = self.engine.advance_to(&stop, &mut || {
                going = keep_going();
                going && start.elapsed() < allowed
            });
            self.charge(start.elapsed());
            self.stint.has_stepped = true;
            let is_in_step = *self.generation() == before;
            self.time_in_step = if is_in_step { self.time_in_step + start.elapsed().as_secs_f64() } else { 0.0 };
            if matches!(outcome, Err(Error::Memory(_))) && self.leave_full_engine() {
                continue;
            }
            outcome?;
            self.skip_cycles(start.elapsed(), generation)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }

    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()> {
        self.origin = None;
        self.shortcut = Shortcut::default();
        self.engine.edit_plane(edit)
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.untouched().cloned().map_or_else(|| self.engine.snapshot(within), Ok)
    }

    fn snapshot_later(&mut self) -> Result<Later<Universe>> {
        self.untouched().cloned().map_or_else(|| self.engine.snapshot_later(), |universe| Ok(Later::Ready(universe)))
    }

    fn census(&mut self) -> Result<Census> {
        // With a report at every generation, counting is much of an engine's work.
        let start = Instant::now();
        let census = self.engine.census();
        self.charge(start.elapsed());
        census
    }

    fn census_later(&mut self) -> Result<Later<Census>> {
        self.engine.census_later()
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        self.engine.burning_end()
    }

    fn rasters_later(&mut self, patches: &[Blocks], colours: &StateColours) -> Result<Later<Vec<Raster>>> {
        self.engine.rasters_later(patches, colours)
    }

    fn kernel_shape(&self) -> Option<Shape> {
        self.engine.kernel_shape()
    }

    fn voxels(&mut self) -> Result<Option<(Torus3d, Arc<Packed>)>> {
        self.engine.voxels()
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.earlier_updates + self.engine.cell_updates()?)
    }

    fn memory(&self) -> u64 {
        self.engine.memory()
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.resources.memory_limit = bytes;
        // What did not fit may now. What cannot run at all is soon ruled out again.
        self.strategy.gpu_turn = Turn::Now;
        self.strategy.hashlife_turn = Turn::Now;
        self.engine.set_memory_limit(bytes);
    }
}
