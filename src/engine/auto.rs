//! The engine that picks an engine, and picks again as the run goes on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::EngineKind::{Cpu, Gpu, Hashlife};
use super::hashlife::HashLife;
use super::shortcut::Shortcut;
use super::strategy::{FIRST_STINT, GPU_FLOOR, LONG_RUN, Standing, Strategy, WORTH_OPENING_GPU};
use super::{Engine, EngineKind, KeepGoing, Raster, Resources};
use crate::error::{Error, Result};
use crate::universe::raster::Blocks;
use crate::universe::{Blend, Census, Packed, Pattern, Point, Rect, Solid, Universe};

/// A pattern of this few leaves goes to HashLife at once for a long run.
const FEW_LEAVES: u128 = 64;
/// Rough figures for when there is no measurement: the CPU's cell updates a second, and bytes handed over a second.
const CPU_UPDATES: f64 = 2e11;
const HANDOVER_BYTES: f64 = 5e8;
/// The CPU steps about this many cells for the smallest of patterns.
const LEAST_AREA: f64 = 2e5;

/// Where a stint began, and how long it has run of its `length`.
struct Stint {
    generation: BigUint,
    cell_updates: u128,
    elapsed: f64,
    length: f64,
}

impl Stint {
    fn new(engine: &dyn Engine, length: f64) -> Self {
        Self {
            generation: engine.generation().clone(),
            cell_updates: engine.cell_updates().unwrap_or(0),
            elapsed: 0.0,
            length,
        }
    }
}

pub struct Auto {
    engine: Box<dyn Engine>,
    resources: Resources,
    strategy: Strategy,
    stint: Stint,
    /// The universe as loaded, until it changes. A soup is far cheaper to hand over this way.
    untouched: Option<Universe>,
    /// By engines that have been dropped.
    earlier_updates: u128,
    shortcut: Shortcut,
}

fn float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::MAX)
}

/// About how many cells a tiled engine would step at first.
fn area(universe: &Universe) -> f64 {
    if universe.soup.is_some() || universe.rule.is_solid() {
        universe.topology.board().area() as f64
    } else {
        universe.cells.leaves() as f64 * 4096.0
    }
}

impl Resources {
    /// As [`Self::start`], but a software adapter does not count as a GPU.
    fn start_for_speed(&self, kind: EngineKind, universe: &Universe) -> Result<Box<dyn Engine>> {
        if kind == Gpu && self.gpu.open()?.is_software() {
            return Err(Error::Unsupported("there is no real GPU".into()));
        }
        self.start(kind, universe)
    }
}

impl Auto {
    pub fn new(universe: &Universe, resources: Resources) -> Result<Self> {
        if resources.gpu.is_named() {
            resources.gpu.open()?;
        }
        let mut strategy = Strategy::default();
        let can_hash = HashLife::check_runs(universe).is_ok();
        let (area, leaves) = (area(universe), universe.cells.leaves());
        let mut order = vec![Cpu];
        if area >= if resources.gpu.opened().is_some() { GPU_FLOOR } else { 2e9 } {
            order.insert(0, Gpu);
        }
        if !can_hash {
            strategy.rule_out(Hashlife);
        } else if leaves > 1024 && leaves > 4 * universe.cells.distinct_leaves() as u128 {
            strategy.tiled = Some((Cpu, CPU_UPDATES / area));
            order.insert(0, Hashlife);
        } else {
            order.push(Hashlife);
        }
        let mut started = resources.start_for_speed(order[0], universe);
        for &kind in &order[1..] {
            started = started.or_else(|_| resources.start_for_speed(kind, universe));
        }
        let engine = started?;
        let length = if engine.kind() == Cpu { FIRST_STINT } else { (area / CPU_UPDATES * LONG_RUN).clamp(0.25, 10.0) };
        let stint = Stint::new(&*engine, length);
        // The variations' engines have no soups of their own, so a snapshot of one is always plain cells.
        let untouched = Some(universe.clone()).filter(|universe| universe.rule.variation().is_none());
        Ok(Self { engine, resources, strategy, stint, untouched, earlier_updates: 0, shortcut: Shortcut::default() })
    }

    fn take_over(&mut self, engine: Box<dyn Engine>) {
        log::debug!("{} takes over at generation {}", engine.kind(), engine.generation());
        self.earlier_updates += std::mem::replace(&mut self.engine, engine).cell_updates().unwrap_or(0);
    }

    /// Moves to another engine, or rules it out if it cannot take the universe.
    fn switch(&mut self, kind: EngineKind) -> bool {
        let universe = self.untouched.clone().map_or_else(|| self.engine.snapshot(Rect::EVERYTHING), Ok);
        match universe.and_then(|universe| self.resources.start_for_speed(kind, &universe)) {
            Ok(engine) => self.take_over(engine),
            Err(_) => self.strategy.rule_out(kind),
        }
        self.engine.kind() == kind
    }

    /// Takes the length of the first run into account, while a handover still costs next to nothing.
    fn prepare_for(&mut self, target: &BigUint) {
        if let Some(universe) = self.untouched.as_ref().filter(|_| self.engine.kind() == Cpu) {
            let (area, generations) = (area(universe), float(&(target - &universe.generation)));
            let can_hash = self.strategy.next_hashlife == 0.0;
            if can_hash && generations >= LONG_RUN && universe.cells.leaves() <= FEW_LEAVES && self.switch(Hashlife) {
                let rate = CPU_UPDATES / area.max(LEAST_AREA);
                self.strategy.tiled = Some((Cpu, rate));
                self.stint = Stint::new(&*self.engine, self.strategy.trial(generations / rate));
            } else if !can_hash
                && area >= GPU_FLOOR
                && area * generations / CPU_UPDATES > WORTH_OPENING_GPU
                && self.switch(Gpu)
            {
                self.stint = Stint::new(&*self.engine, 0.25);
            }
        }
        self.untouched = None;
    }

    fn review(&mut self, target: &BigUint) {
        let generations = float(&(self.engine.generation() - &self.stint.generation));
        let standing = Standing {
            rate: generations / self.stint.elapsed,
            awake_cells: (self.engine.cell_updates().unwrap_or(0) - self.stint.cell_updates) as f64 / generations,
            generations_left: float(&(target - self.engine.generation())),
            handover: self.engine.memory() as f64
                / HANDOVER_BYTES
                / if self.engine.kind() == Hashlife { 16.0 } else { 1.0 },
            gpu_is_open: self.resources.gpu.opened().is_some(),
        };
        let (kind, length) = self.strategy.choose(self.engine.kind(), standing);
        let length = if kind == self.engine.kind() || self.switch(kind) { length } else { FIRST_STINT };
        self.stint = Stint::new(&*self.engine, length);
    }
}

impl Engine for Auto {
    fn kind(&self) -> EngineKind {
        self.engine.kind()
    }

    fn generation(&self) -> &BigUint {
        self.engine.generation()
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        if self.generation() < generation {
            self.prepare_for(generation);
        }
        let mut going = true;
        while going && self.generation() < generation {
            if self.stint.elapsed >= self.stint.length {
                self.review(generation);
            }
            // One short step makes HashLife's later ones double from there, so its progress can be seen.
            let is_new_hashlife = self.kind() == Hashlife && *self.generation() == self.stint.generation;
            let stop = self.shortcut.next_stop(&*self.engine, generation);
            let stop = if is_new_hashlife { (self.generation() + 256u32).min(stop) } else { stop };
            let (start, allowed) = (Instant::now(), Duration::from_secs_f64(self.stint.length - self.stint.elapsed));
            let outcome = self.engine.advance_to(&stop, &mut || {
                going = keep_going();
                going && start.elapsed() < allowed
            });
            let elapsed = start.elapsed().as_secs_f64();
            self.stint.elapsed += elapsed;
            self.strategy.age += elapsed;
            if let Err(Error::Memory(_)) = outcome {
                // Another engine may have room. Each is ruled out in turn, so this ends.
                let full = self.kind();
                self.strategy.rule_out(full);
                let hashlife = (self.strategy.next_hashlife < f64::INFINITY).then_some(Hashlife);
                if (full != Cpu).then_some(Cpu).into_iter().chain(hashlife).any(|kind| self.switch(kind)) {
                    self.stint = Stint::new(&*self.engine, self.strategy.age);
                    continue;
                }
            }
            outcome?;
            // If there is no room for a second engine, the run just goes on.
            let leapt = self.shortcut.leap(&mut *self.engine, start.elapsed(), generation)?;
            if let Some(Ok(engine)) = leapt.map(|universe| self.resources.start(self.kind(), &universe)) {
                self.take_over(engine);
                self.stint = Stint::new(&*self.engine, self.stint.length);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        (self.untouched, self.shortcut) = Default::default();
        self.engine.edit(cells, blend)
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.untouched.clone().map_or_else(|| self.engine.snapshot(within), Ok)
    }

    fn census(&mut self) -> Result<Census> {
        self.engine.census()
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        self.engine.burning_end()
    }

    fn rasters(&mut self, patches: &[Blocks]) -> Result<Vec<Raster>> {
        self.engine.rasters(patches)
    }

    fn voxels(&mut self) -> Result<Option<(Solid, Arc<Packed>)>> {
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
        (self.strategy.next_gpu, self.strategy.next_hashlife) = (self.strategy.age, self.strategy.age);
        self.engine.set_memory_limit(bytes);
    }
}
