//! The engine for Lerman's three dimensions. The torus is stepped whole, as plain rows of bits, on the GPU or the CPU.

mod cpu;
mod gpu;

use std::sync::Arc;

pub use gpu::source as shader_source;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::allowance::Allowance;
use super::gpu::GpuSource;
use super::{Engine, EngineKind, KeepGoing};
use crate::error::Result;
use crate::rule::{Form, Rule};
use crate::universe::census::Survey;
use crate::universe::{Census, Packed, PlaneEdit, Rect, Topology, Torus3d, Universe};

/// Words that the CPU steps between looks at whether to go on.
const WORDS_BETWEEN_LOOKS: usize = 1 << 14;

/// A universe with three dimensions, but for its cells.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub torus_3d: Torus3d,
    /// In how many of its three planes a cell must live.
    pub planes_needed: u8,
}

impl Setting {
    /// `None` for a flat universe.
    pub fn of(universe: &Universe) -> Option<Self> {
        let Form::Lerman { planes_needed } = *universe.rule.form() else { return None };
        Some(Self { torus_3d: universe.topology.torus_3d()?, planes_needed })
    }
}

/// Which copy of the cells is up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshest {
    Host,
    Device,
    Both,
}

pub struct Lerman {
    rule: Rule,
    setting: Setting,
    generation: BigUint,
    cells: Arc<Packed>,
    /// What the CPU steps into.
    spare: Vec<u64>,
    device: Option<gpu::Board>,
    freshest: Freshest,
    cell_updates: u128,
}

impl Lerman {
    /// It steps on the GPU if it is given one.
    pub(super) fn new(
        universe: &Universe,
        setting: Setting,
        source: Option<&GpuSource>,
        allowance: Allowance,
    ) -> Result<Self> {
        let kind = if source.is_some() { EngineKind::Gpu } else { EngineKind::Cpu };
        // Two buffers to step between, and a copy as a pattern, which takes nearly twice as much as one.
        allowance.check(kind, 4 * Packed::bytes_for(&universe.topology))?;
        let device = source.map(|source| gpu::Board::new(source.open()?, setting)).transpose()?;
        Ok(Self {
            rule: universe.rule.clone(),
            setting,
            generation: universe.generation.clone(),
            cells: Arc::new(Packed::of(universe)),
            spare: Vec::new(),
            device,
            freshest: Freshest::Host,
            cell_updates: 0,
        })
    }

    fn on_host(&mut self) -> Result<&mut Arc<Packed>> {
        if let Some(device) = &mut self.device
            && self.freshest == Freshest::Device
        {
            self.cells = Arc::new(Packed { words: device.read()?, ..*self.cells });
            self.freshest = Freshest::Both;
        }
        Ok(&mut self.cells)
    }

    /// Runs some of the `wanted` generations, and says how many.
    fn step(&mut self, wanted: u64) -> Result<u64> {
        if let Some(device) = &mut self.device {
            if self.freshest == Freshest::Host {
                device.write(&self.cells.words)?;
            }
            self.freshest = Freshest::Device;
            return device.step(wanted);
        }
        let cells = Arc::make_mut(&mut self.cells);
        let count = wanted.min(WORDS_BETWEEN_LOOKS.div_ceil(cells.words.len()) as u64);
        for _ in 0..count {
            cpu::step(cells, self.setting, &mut self.spare);
        }
        Ok(count)
    }
}

impl Engine for Lerman {
    fn kind(&self) -> EngineKind {
        if self.device.is_some() { EngineKind::Gpu } else { EngineKind::Cpu }
    }

    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn topology(&self) -> Topology {
        self.setting.torus_3d.topology()
    }

    fn generation(&self) -> &BigUint {
        &self.generation
    }

    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        while self.generation < *generation {
            let done = self.step((generation - &self.generation).to_u64().unwrap_or(u64::MAX))?;
            self.generation += done;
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

    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()> {
        Arc::make_mut(self.on_host()?).blend(&edit.cells, edit.blend);
        self.freshest = Freshest::Host;
        Ok(())
    }

    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        let cells = self.on_host()?.pattern(within);
        Ok(Universe {
            topology: self.topology(),
            generation: self.generation.clone(),
            ..Universe::plane(self.rule.clone(), cells)
        })
    }

    fn census(&mut self) -> Result<Census> {
        Ok(Survey { tally: self.on_host()?.tally(), ..Survey::default() }.into())
    }

    fn voxels(&mut self) -> Result<Option<(Torus3d, Arc<Packed>)>> {
        Ok(Some((self.setting.torus_3d, self.on_host()?.clone())))
    }

    fn cell_updates(&self) -> Option<u128> {
        Some(self.cell_updates)
    }

    fn memory(&self) -> u64 {
        16 * self.cells.words.len() as u64
    }
}
