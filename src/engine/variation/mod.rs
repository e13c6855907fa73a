//! Engines for the rules that the tiles cannot hold: Immigration's two colours, and Lerman's three dimensions.
//!
//! A torus is stepped whole, as plain rows of bits, on the GPU or the CPU. On any other grid Immigration is stepped as
//! two patterns, which are packed for a while at a time where they are crowded.

pub(crate) mod cpu;
mod gpu;
mod patch;
mod sparse;

use std::sync::Arc;

pub use gpu::source as shader_source;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::allowance::Allowance;
use super::gpu::GpuSource;
use super::{Engine, EngineKind, KeepGoing};
use crate::error::{Error, Result, bad_input};
use crate::rule::Variation;
use crate::universe::{Blend, Census, Packed, Pattern, Rect, Solid, Topology, Universe};

/// Words that the CPU steps between looks at whether to go on.
const WORDS_BETWEEN_LOOKS: usize = 1 << 14;

/// Refuses what no engine can run under these rules.
pub fn check(universe: &Universe) -> Result<()> {
    match universe.rule.variation() {
        Some(Variation::Lerman { .. }) if universe.solid().is_none() => {
            Err(bad_input!("{0} needs a torus with three sides, like {0}:T64,64,64", universe.rule))
        }
        Some(_) if universe.background.is_some() && !universe.topology.is_finite() => {
            Err(bad_input!("{} cannot have an endless background", universe.rule))
        }
        _ => Ok(()),
    }
}

/// `kind` is the GPU or the CPU.
pub(super) fn start(
    kind: EngineKind,
    universe: &Universe,
    source: &GpuSource,
    allowance: Allowance,
) -> Result<Box<dyn Engine>> {
    let bytes = Packed::bytes_for(universe);
    let is_torus = universe.solid().is_some()
        || (universe.topology.is_torus() && universe.topology == Topology::torus(universe.topology.size));
    // A few cells on a vast torus are better off as patterns.
    let is_sparse = universe.solid().is_none()
        && universe.soup.is_none()
        && universe.background.is_none()
        && bytes > (1 << 22) + (1 << 16) * universe.cells.leaves();
    let gpu = match kind {
        EngineKind::Gpu if !is_torus => {
            return Err(Error::Unsupported(format!(
                "the GPU runs {} only on a torus with no shift; use the cpu engine",
                universe.rule
            )));
        }
        EngineKind::Gpu => Some(source.open()?),
        _ if !is_torus || is_sparse => return Ok(Box::new(sparse::Sparse::new(universe, allowance))),

        _ => None,
    };
    // Two buffers to step between, and a copy as patterns, which takes nearly twice as much as one.
    allowance.check(kind, (4 * bytes).try_into().unwrap_or(u64::MAX))?;
    let device = gpu.map(|gpu| gpu::Board::new(gpu, universe)).transpose()?;
    let (cells, shape) =
        (Arc::new(Packed::of(universe)), Universe { background: None, soup: None, ..universe.shape() });
    Ok(Box::new(Dense { shape, cells, spare: Vec::new(), device, newer: Some(Side::Host), cell_updates: 0 }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Host,
    Device,
}

struct Dense {
    shape: Universe,
    cells: Arc<Packed>,
    /// What the CPU steps into.
    spare: Vec<u64>,
    device: Option<gpu::Board>,
    /// The copy of the cells that has changed since they were last made equal.
    newer: Option<Side>,
    cell_updates: u128,
}

impl Dense {
    fn on_host(&mut self) -> Result<&mut Arc<Packed>> {
        if let Some(device) = self.device.as_mut().filter(|_| self.newer == Some(Side::Device)) {
            self.cells = Arc::new(Packed { words: device.read()?, ..*self.cells });
            self.newer = None;
        }
        Ok(&mut self.cells)
    }
}

impl Engine for Dense {
    fn kind(&self) -> EngineKind {
        if self.device.is_some() { EngineKind::Gpu } else { EngineKind::Cpu }
    }

    fn generation(&self) -> &BigUint {
        &self.shape.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        while self.shape.generation < *generation {
            let wanted = (generation - &self.shape.generation).to_u64().unwrap_or(u64::MAX);
            let done = if let Some(device) = &mut self.device {
                if self.newer == Some(Side::Host) {
                    device.write(&self.cells.words)?;
                }
                self.newer = Some(Side::Device);
                device.step(wanted)?
            } else {
                let (cells, variation) = (Arc::make_mut(&mut self.cells), self.shape.rule.variation());
                let count = wanted.min(WORDS_BETWEEN_LOOKS.div_ceil(cells.words.len()) as u64);
                (0..count).for_each(|_| cpu::step(cells, variation, &mut self.spare));
                count
            };
            self.shape.generation += done;
            self.cell_updates += u128::from(done) * self.cells.board.area();
            if !keep_going() {
                break;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.device.as_mut().map_or(Ok(()), gpu::Board::finish)
    }

    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()> {
        Arc::make_mut(self.on_host()?).blend(cells, blend);
        self.newer = Some(Side::Host);
        Ok(())
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        if within.is_empty() {
            return Ok(self.shape.clone());
        }
        let [cells, second] = self.on_host()?.patterns(within);
        Ok(Universe { cells, second, ..self.shape.clone() })
    }

    fn census(&mut self) -> Result<Census> {
        Ok(self.on_host()?.census())
    }

    fn voxels(&mut self) -> Result<Option<(Solid, Arc<Packed>)>> {
        self.shape.solid().map(|solid| Ok((solid, self.on_host()?.clone()))).transpose()
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.cell_updates)
    }

    fn memory(&self) -> u64 {
        16 * self.cells.words.len() as u64
    }
}
