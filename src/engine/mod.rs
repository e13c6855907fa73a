//! The engines, behind one interface that works in regions and batches.

mod allowance;
mod auto;
pub mod bench;
pub mod compare;
mod cpu;
pub mod gpu;
mod hashlife;
mod later;
mod reference;
mod resources;
mod shortcut;
pub(crate) mod simd;
mod strategy;
mod tick;
mod tiled;
pub(crate) mod trust;
pub mod variation;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::error::Result;
use crate::universe::raster::{Blocks, DIFFERING, Densities, LIVE};
use crate::universe::{Axis, Background, Blend, Census, Packed, Pattern, Point, Rect, Solid, Universe};
use allowance::default_host_memory;
use gpu::{GpuSource, Lease, Shape};
pub use later::{Later, Task};
pub use resources::Resources;
pub use tick::Ticker;

/// Asked between pieces of work; `false` ends an advance early, at a whole generation.
pub type KeepGoing<'a> = &'a mut dyn FnMut() -> bool;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum EngineKind {
    /// Whichever of the next three is fastest for the work in hand
    #[default]
    Auto,
    /// A compute shader
    Gpu,
    /// SIMD on all cores
    Cpu,
    /// Remembers what repeats; for the empty plane only
    Hashlife,
    /// Slow and simple; the others are checked against it
    Reference,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Hashlife => "hashlife",
            Self::Reference => "reference",
        })
    }
}

/// The texels of a raster, wherever the engine made them.
#[derive(Debug, Clone)]
pub enum Texels {
    Host(Vec<u32>),
    Device(Arc<Lease>),
}

/// The densities of one rectangle. Where no cell differs, the background's density is the one to show.
#[derive(Debug, Clone)]
pub struct Raster {
    pub blocks: Blocks,
    pub cells: Texels,
    pub background: Option<Vec<u32>>,
    /// Whether the texels' high halves count Immigration's second colour.
    pub has_colours: bool,
}

impl Raster {
    fn new(blocks: Blocks, cells: Texels, background: Option<&Background>) -> Self {
        Self {
            blocks,
            cells,
            background: background.map(|background| Densities::of_background(background, blocks).texels),
            has_colours: false,
        }
    }

    /// The same raster with its texels brought to the host.
    pub fn on_host(self, gpu: &GpuSource) -> Result<Self> {
        let Texels::Device(buffer) = &self.cells else { return Ok(self) };
        let texels = gpu.open()?.commands().read(buffer, self.blocks.count())?;
        Ok(Self { cells: Texels::Host(texels), ..self })
    }

    /// The raster of a universe that is on the host.
    pub fn of(universe: &Universe, blocks: Blocks) -> Self {
        let mut densities = Densities::new(blocks);
        if universe.rule.has_colours() {
            let live = universe.true_cells(blocks.rect());
            densities.add_pattern(&live, LIVE);
            densities.add_pattern(&universe.second.crop(blocks.rect()).common(&live), DIFFERING);
            return Self { has_colours: true, ..Self::new(blocks, Texels::Host(densities.texels), None) };
        } else if universe.background.is_some() {
            // Live cells are only read where some differ.
            let disturbed =
                universe.cells.bounds().and_then(|bounds| bounds.grown(1 << blocks.scale).intersection(blocks.rect()));
            densities.add_pattern(&disturbed.map(|rect| universe.true_cells(rect)).unwrap_or_default(), LIVE);
            densities.add_pattern(&universe.cells, DIFFERING);
        } else if universe.soup.is_some() {
            densities.add_pattern(&universe.true_cells(blocks.rect()), LIVE | DIFFERING);
        } else {
            densities.add_pattern(&universe.cells, LIVE | DIFFERING);
        }
        Self::new(blocks, Texels::Host(densities.texels), universe.background.as_ref())
    }
}

/// A universe in motion.
pub trait Engine: Send {
    /// The engine that is doing the work; never [`EngineKind::Auto`].
    fn kind(&self) -> EngineKind;

    fn generation(&self) -> &BigUint;

    /// Steps until `generation`, or until told to stop. The work may still be queued when this returns.
    /// After [`crate::Error::Memory`] the universe is whole, at [`Self::generation`].
    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()>;

    /// Waits for queued work.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Blends `cells`, which must lie on the board, into the true cells.
    fn edit(&mut self, cells: &Pattern, blend: Blend) -> Result<()>;

    /// The universe as a value. Its cells may be left out beyond `within`.
    fn snapshot(&mut self, within: Rect) -> Result<Universe>;

    /// The whole universe as it is now. On a GPU this does not wait, and the engine may step on meanwhile.
    fn snapshot_later(&mut self) -> Result<Later<Universe>> {
        self.snapshot(Rect::EVERYTHING).map(Later::Ready)
    }

    /// See [`Universe::census`].
    fn census(&mut self) -> Result<Census> {
        self.snapshot(Rect::EVERYTHING)?.census()
    }

    /// As [`Self::snapshot_later`], for the census. That of a fuse is always waited for.
    fn census_later(&mut self) -> Result<Later<Census>> {
        self.census().map(Later::Ready)
    }

    /// See [`Universe::burning_end`].
    fn burning_end(&mut self) -> Result<Option<Point>> {
        self.snapshot(Rect::EVERYTHING)?.burning_end()
    }

    fn rasters(&mut self, patches: &[Blocks]) -> Result<Vec<Raster>> {
        self.rasters_later(patches)?.wait()
    }

    /// As [`Self::snapshot_later`], for rasters.
    fn rasters_later(&mut self, patches: &[Blocks]) -> Result<Later<Vec<Raster>>> {
        let universe = self.snapshot(Rect::around(patches.iter().map(Blocks::rect)).unwrap_or_default())?;
        Ok(Later::Ready(patches.iter().map(|&blocks| Raster::of(&universe, blocks)).collect()))
    }

    /// The shape of the GPU's step that is in use, if that is what steps.
    fn kernel_shape(&self) -> Option<Shape> {
        None
    }

    /// The cells of a universe with three dimensions.
    fn voxels(&mut self) -> Result<Option<(Solid, Arc<Packed>)>> {
        Ok(None)
    }

    /// Cells of the board that have really been computed, once for each generation. HashLife has no such number.
    fn cell_updates(&self) -> Option<u128>;

    /// Bytes held for cells.
    fn memory(&self) -> u64;

    /// Changes the limit that [`Resources::memory_limit`] set.
    fn set_memory_limit(&mut self, _bytes: Option<u64>) {}

    /// Says how much of the memory limit is now taken by what is held outside the engine.
    fn set_memory_beside(&mut self, _bytes: u64) {}

    /// Steps `generations` and waits for them.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_to(&(self.generation() + generations), &mut || true)?;
        self.finish()
    }
}

/// The true cells of a rectangle that may reach across seams.
pub fn unfolded(engine: &mut dyn Engine, rect: Rect) -> Result<Pattern> {
    let topology = engine.snapshot(Rect::default())?.topology;
    // Past one lap each way, the same tiles would be read again and again.

    let goes_round = Axis::BOTH.into_iter().any(|axis| (1..rect.size()[axis]).contains(&topology.size[axis]));
    let whole = (goes_round && !topology.has_dead_edges()).then(|| engine.snapshot(Rect::EVERYTHING)).transpose()?;
    topology.unfold(rect, |part| whole.clone().map_or_else(|| engine.snapshot(part), Ok)?.region(part))
}

/// Those of [`unfolded`] that have Immigration's second colour.
pub fn unfolded_tinted(engine: &mut dyn Engine, rect: Rect) -> Result<Pattern> {
    let Universe { rule, topology, .. } = engine.snapshot(Rect::default())?;
    if rule.has_colours() {
        topology.unfold(rect, |part| Ok(engine.snapshot(part)?.tinted().crop(part)))
    } else {
        Ok(Pattern::default())
    }
}
