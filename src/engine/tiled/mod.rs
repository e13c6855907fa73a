//! The bookkeeping that the GPU and CPU engines share: which tiles exist, and which are awake.
//!
//! A tile that does not exist is the background. Time passes in *epochs*, and after each the store reports two
//! things for every tile that it stepped: where cells are *changing* (not as they are two generations away) and
//! where they *differ* from the background. Neither can spread faster than a cell a generation. So a plan for the
//! next epoch wakes whatever lies within reach of a changing cell, and makes a tile wherever one lies within reach
//! of a differing one. The reach allows for a report being an epoch old, so stepping need not wait for one.
//!
//! Passes have an odd number of generations. Each buffer therefore always holds generations of one parity, and a
//! sleeping blinker shows its right phase to neighbours, edits and drawing at no cost. Once a whole board is awake
//! none of this is needed, and the engine *coasts* for a while: 16 generations a pass, and no reports. Some longer
//! periods sleep too, in a long run: see [`doze`].
//!
//! A ranged rule spreads by its range in a generation, so its reach is that much longer and its epochs are short. A
//! store may read a tile's [`surroundings`] for it in place of the window, for one generation a pass.

mod assemble;
mod backdrop;
mod census;
pub mod doze;
mod edit;
pub mod job;
mod layer;
mod plan;
mod read;
pub mod store;
pub mod surroundings;

use std::collections::VecDeque;

use num_bigint::BigUint;

use self::assemble::Scene;
use self::backdrop::Backdrop;
use self::doze::{DOZING_PASS, Doze};
use self::job::HALO;
use self::layer::Layer;
use self::plan::{EpochPlan, Unread};
use self::read::Pace;
use self::store::{Run, Store};
use super::allowance::Allowance;
use super::gpu::Shape;
use super::{Engine, EngineKind, KeepGoing, Later, Raster};
use crate::error::Result;
use crate::rule::Rule;
use crate::universe::census::Countable;
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{Census, PlaneEdit, Point, Rect, Topology, Universe};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Which {
    Main,
    Backdrop,
}

pub struct Tiled<S> {
    store: S,
    rule: Rule,
    generation: BigUint,
    /// Whether a twisted seam would mirror a lopsided rule. Only one generation a pass is right then.
    has_unsuited_seams: bool,
    main: Layer,
    backdrop: Option<Backdrop>,
    slots: usize,
    free_slots: Vec<u32>,
    allowance: Allowance,
    plan: EpochPlan,
    doze: Doze,
    epoch: u64,
    unread: VecDeque<Unread>,
    cell_updates: u128,
}

impl<S: Store> Tiled<S> {
    pub(super) fn new(store: S, universe: &Universe, allowance: Allowance) -> Result<Self> {
        let universe = &match universe.background() {
            Some(background) => universe.with_gaps(backdrop::aligned(background.gaps())),
            None => universe.clone(),
        };
        let topology = universe.topology;
        let mut engine = Self {
            store,
            rule: universe.rule.clone(),
            generation: universe.generation.clone(),
            has_unsuited_seams: !topology.suits(&universe.rule),
            main: Layer::new(topology),
            backdrop: universe.background().map(|background| Backdrop::new(background, &topology, &universe.rule)),
            slots: 1,
            free_slots: Vec::new(),
            allowance,
            plan: EpochPlan::new(universe.fill.soup().is_some()),
            doze: Doze::default(),
            epoch: 0,
            unread: VecDeque::new(),
            cell_updates: 0,
        };
        engine.load(universe)?;
        // If there is no room for it, the first advance will say so.
        let _ = engine.replan(0);
        Ok(engine)
    }

    fn layer(&mut self, which: Which) -> &mut Layer {
        match (which, &mut self.backdrop) {
            (Which::Backdrop, Some(backdrop)) => &mut backdrop.layer,
            _ => &mut self.main,
        }
    }

    fn scene(&self, which: Which) -> Scene<'_> {
        match (which, &self.backdrop) {
            (Which::Backdrop, Some(backdrop)) => Scene { layer: &backdrop.layer, backdrop: None },
            (_, backdrop) => Scene { layer: &self.main, backdrop: backdrop.as_ref() },
        }
    }

    /// Cuts some of `limit` generations into `passes`, and returns how many.
    fn plan_passes(&self, limit: u32, passes: &mut Vec<u32>) -> u32 {
        let most_passes = self.store.passes_at_once(self.plan.jobs.jobs.len());
        let has_margin = !self.has_unsuited_seams && !self.store.reads_surroundings();
        let deepest_pass = if has_margin { HALO as u32 / self.rule.range() as u32 } else { 1 };
        let mut generations = 0;
        passes.clear();
        while generations < limit && passes.len() < most_passes {
            let longest = (limit - generations).min(deepest_pass);
            let longest_odd = (longest - 1) | 1;
            let pass = if self.plan.is_coasting { longest } else { longest_odd };
            passes.push(pass);
            generations += pass;
        }
        generations
    }

    /// The generations from one buffer to the other, once no tile is awake.
    fn idle_pass(&self) -> u32 {
        if self.doze.is_on() { DOZING_PASS } else { 1 }
    }

    /// Runs at most `wanted` generations, and returns how many.
    fn run(&mut self, wanted: u64, passes: &mut Vec<u32>) -> Result<u64> {
        if !self.plan.is_current || self.must_end_doze(wanted) {
            self.replan(wanted)?;
        }
        let is_odd = self.generation.bit(0);
        let has_same_jobs = self.plan.is_known_to_store;
        let is_dozing = self.doze.is_on();
        if self.plan.is_idle() {
            // Swapping the buffers is all that a pass does.
            let count = wanted / u64::from(self.idle_pass());
            let passes: &[u32] = if count % 2 == 1 { &[self.idle_pass()] } else { &[] };
            self.store.step(&self.plan.jobs, Run { passes, is_odd, has_same_jobs, has_report: false, is_dozing })?;
            return Ok(count * u64::from(self.idle_pass()));
        }
        let generations = self.plan_passes(wanted.min(self.plan.remaining.into()) as u32, passes);
        let ends_epoch = generations == self.plan.remaining;
        let has_report = ends_epoch && !self.plan.is_coasting;
        self.store.step(&self.plan.jobs, Run { passes, is_odd, has_same_jobs, has_report, is_dozing })?;
        self.doze = self.doze.after_passes(passes);
        self.plan.is_known_to_store = true;
        self.cell_updates += u128::from(self.plan.awake_cells) * u128::from(generations);
        self.plan.remaining -= generations;
        if ends_epoch {
            self.end_epoch();
        }
        Ok(generations.into())
    }
}

impl<S: Store> Engine for Tiled<S> {
    fn kind(&self) -> EngineKind {
        S::KIND
    }

    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn topology(&self) -> Topology {
        self.main.grid.topology
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        let mut passes = Vec::new();
        while self.generation < *generation {
            let mut left = u64::try_from(generation - &self.generation).unwrap_or(u64::MAX);
            while left > 0 {
                let done = self.run(left, &mut passes)?;
                self.generation += done;
                left -= done;
                if self.plan.is_idle() {
                    self.generation = generation - (generation - &self.generation) % (2 * self.idle_pass());
                    break;
                }
                if !keep_going() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.store.finish()
    }

    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()> {
        self.blend(Which::Main, edit)
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.read_universe(within, Pace::SliceBySlice)?.wait()
    }

    fn snapshot_later(&mut self) -> Result<Later<Universe>> {
        self.read_universe(Rect::EVERYTHING, Pace::AllAtOnce)
    }

    fn census(&mut self) -> Result<Census> {
        self.census_later()?.wait()
    }

    fn census_later(&mut self) -> Result<Later<Census>> {
        self.take_census()
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        self.front()
    }

    fn rasters_later(&mut self, patches: &[Blocks], colours: &StateColours) -> Result<Later<Vec<Raster>>> {
        self.draw(patches, colours)
    }

    fn kernel_shape(&self) -> Option<Shape> {
        self.store.shape()
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.cell_updates)
    }

    fn memory(&self) -> u64 {
        self.store.memory()
    }

    fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.allowance.limit = bytes;
    }

    fn set_memory_beside(&mut self, bytes: u64) {
        self.allowance.beside = bytes;
    }
}
