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
//! none of this is needed, and the engine *coasts* for a while: 16 generations a pass, and no reports.

mod assemble;
mod backdrop;
mod edit;
mod inspect;
pub mod job;
mod layer;
mod plan;
pub mod store;

use std::collections::VecDeque;

use num_bigint::BigUint;

use self::assemble::Scene;
use self::backdrop::Backdrop;
use self::job::HALO;
use self::layer::Layer;
use self::plan::{EpochPlan, Unread};
use self::store::{Run, Store};
use super::allowance::Allowance;
use super::gpu::Shape;
use super::{Engine, EngineKind, KeepGoing, Later, Raster};
use crate::error::Result;
use crate::universe::census::Countable;
use crate::universe::raster::Blocks;
use crate::universe::{Blend, Census, Pattern, Point, Rect, Universe};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Which {
    Main,
    Backdrop,
}

pub struct Tiled<S> {
    store: S,
    /// The rule, topology and generation.
    shape: Universe,
    /// One generation a pass is all that is right where a twisted seam would mirror a lopsided rule.
    deepest_pass: u32,
    main: Layer,
    backdrop: Option<Backdrop>,
    slots: usize,
    free_slots: Vec<u32>,
    allowance: Allowance,
    plan: EpochPlan,
    epoch: u64,
    unread: VecDeque<Unread>,
    cell_updates: u128,
}

impl<S: Store> Tiled<S> {
    pub fn new(store: S, universe: &Universe, memory_limit: Option<u64>) -> Result<Self> {
        Self::within(store, universe, Allowance { limit: memory_limit, beside: 0 })
    }

    pub(super) fn within(store: S, universe: &Universe, allowance: Allowance) -> Result<Self> {
        let universe = &match &universe.background {
            Some(background) => universe.with_gaps(backdrop::aligned(&background.gaps)),
            None => universe.clone(),
        };
        let Universe { rule, topology, .. } = *universe;
        let mut engine = Self {
            store,
            shape: Universe { rule, topology, generation: universe.generation.clone(), ..Universe::default() },
            deepest_pass: if topology.suits(&rule) { HALO as u32 } else { 1 },
            main: Layer::new(topology),
            backdrop: universe.background.as_ref().map(|background| Backdrop::new(background, &topology)),
            slots: 1,
            free_slots: Vec::new(),
            allowance,
            plan: EpochPlan::new(universe.soup.is_some()),
            epoch: 0,
            unread: VecDeque::new(),
            cell_updates: 0,
        };
        engine.load(universe)?;
        // If there is no room for it, the first advance will say so.
        let _ = engine.replan();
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

    /// Runs at most `wanted` generations, the first of them `odd` or not, and returns how many.
    fn run(&mut self, wanted: u64, odd: bool, passes: &mut Vec<u32>) -> Result<u64> {
        if !self.plan.is_current {
            self.replan()?;
        }
        let same_jobs = self.plan.is_known_to_store;
        if self.plan.is_idle() {
            // Nothing will ever change. Swapping the buffers is all that an odd generation does.
            let passes = &[1][..(wanted % 2) as usize];
            self.store.step(&self.plan.jobs, Run { passes, odd, same_jobs, report: false })?;
            return Ok(wanted);
        }
        let limit = wanted.min(self.plan.remaining.into()) as u32;
        let (mut generations, most_passes) = (0, self.store.passes_at_once(self.plan.jobs.jobs.len()));
        passes.clear();
        while generations < limit && passes.len() < most_passes {
            let pass = (limit - generations).min(self.deepest_pass);
            passes.push(if self.plan.is_coasting { pass } else { (pass - 1) | 1 });
            generations += passes[passes.len() - 1];
        }
        let ends_epoch = generations == self.plan.remaining;
        self.store
            .step(&self.plan.jobs, Run { passes, odd, same_jobs, report: ends_epoch && !self.plan.is_coasting })?;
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

    fn generation(&self) -> &BigUint {
        &self.shape.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        let mut passes = Vec::new();
        while self.shape.generation < *generation {
            let mut left = u64::try_from(generation - &self.shape.generation).unwrap_or(u64::MAX);
            while left > 0 {
                let done = self.run(left, self.shape.generation.bit(0), &mut passes)?;
                self.shape.generation += done;
                left -= done;
                if self.plan.is_idle() && self.shape.generation.bit(0) == generation.bit(0) {
                    self.shape.generation = generation.clone();
                    return Ok(());
                } else if !keep_going() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.store.finish()
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        self.blend(Which::Main, cells, blend)
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        // A slice at a time, so that the store needs no room for a copy.
        let cells = self.read(Which::Main, within, |slices| slices.wait().map(Later::Ready))?;
        self.universe_of(cells)?.wait()
    }

    fn snapshot_later(&mut self) -> Result<Later<Universe>> {
        let cells = self.read(Which::Main, Rect::EVERYTHING, Ok)?;
        self.universe_of(cells)
    }

    fn census(&mut self) -> Result<Census> {
        self.count()
    }

    fn census_later(&mut self) -> Result<Later<Census>> {
        match self.sole_tally() {
            Some((select, within)) => Ok(self.tally_later(select, within)?.map(Census::from)),
            None => self.count().map(Later::Ready),
        }
    }

    fn burning_end(&mut self) -> Result<Option<Point>> {
        self.front()
    }

    fn rasters_later(&mut self, patches: &[Blocks]) -> Result<Later<Vec<Raster>>> {
        let background = self.current_background()?;
        let texels = patches.iter().map(|&blocks| Ok((blocks, self.texels(blocks)?))).collect::<Result<Vec<_>>>()?;
        Ok(background.map(|background| {
            texels.into_iter().map(|(blocks, texels)| Raster::new(blocks, texels, background.as_ref())).collect()
        }))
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
