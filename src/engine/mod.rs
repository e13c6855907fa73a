//! The engines, behind one interface that works in regions and batches.

mod allowance;
mod auto;
pub mod bench;
pub mod compare;
mod counting;
mod cpu;
pub(crate) mod gates;
pub mod gpu;
mod hashlife;
mod later;
pub(crate) mod layered;
pub mod lerman;
mod raster;
mod recurrence;
mod reference;
mod resources;
mod row;
mod shortcut;
pub(crate) mod simd;
mod start;
mod strategy;
mod tick;
mod tiled;
pub(crate) mod trust;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::error::Result;
use crate::rule::Rule;
use crate::universe::raster::{Blocks, StateColours};
use crate::universe::{
    Axis, Background, Cells, Census, Change, Packed, PlaneEdit, Point, Rect, Topology, Torus3d, Universe,
};
use allowance::default_host_memory;
use gpu::Shape;
pub use later::{Later, Task};
pub use raster::{Raster, Texels};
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
    /// Remembers what repeats, and so goes far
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

/// A universe in motion.
pub trait Engine: Send {
    /// The engine that is doing the work; never [`EngineKind::Auto`].
    fn kind(&self) -> EngineKind;

    fn rule(&self) -> &Rule;

    fn topology(&self) -> Topology;

    fn generation(&self) -> &BigUint;

    /// Steps until `generation`, or until told to stop. The work may still be queued when this returns.
    /// After [`crate::Error::Memory`] the universe is whole, at [`Self::generation`].
    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()>;

    /// Waits for queued work.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Changes the true cells. The change must lie on the board. If there is no room for it, a part may have been made.
    fn edit(&mut self, change: &Change) -> Result<()> {
        change.check_states(self.rule())?;
        let edits = change.plane_edits(self.rule().planes(), |rect| self.snapshot(rect)?.region(rect))?;
        edits.iter().try_for_each(|edit| self.edit_plane(edit))
    }

    /// One part of [`Self::edit`]. Cells may be in states that the rule does not have until the last part is done.
    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()>;

    /// The universe as a value. Its cells may be left out beyond `within`.
    fn snapshot(&mut self, within: Rect) -> Result<Universe>;

    /// The agar or wick that it has, as that is now.
    fn background(&mut self) -> Result<Option<Background>> {
        Ok(self.snapshot(Rect::default())?.background().cloned())
    }

    /// The whole universe as it is now. On a GPU this does not wait, and the engine may step on meanwhile.
    fn snapshot_later(&mut self) -> Result<Later<Universe>> {
        self.snapshot(Rect::EVERYTHING).map(Later::Ready)
    }

    /// See [`Universe::census`].
    fn census(&mut self) -> Result<Census> {
        self.snapshot(Rect::EVERYTHING)?.census()
    }

    /// As [`Self::snapshot_later`], for the census. A fuse's front is always waited for.
    fn census_later(&mut self) -> Result<Later<Census>> {
        self.census().map(Later::Ready)
    }

    /// See [`Universe::burning_end`].
    fn burning_end(&mut self) -> Result<Option<Point>> {
        if self.topology().is_finite() {
            return Ok(None);
        }
        self.snapshot(Rect::EVERYTHING)?.burning_end()
    }

    /// `colours` may be empty, to draw cells of any state alike.
    fn rasters(&mut self, patches: &[Blocks], colours: &StateColours) -> Result<Vec<Raster>> {
        self.rasters_later(patches, colours)?.wait()
    }

    /// As [`Self::snapshot_later`], for rasters.
    fn rasters_later(&mut self, patches: &[Blocks], colours: &StateColours) -> Result<Later<Vec<Raster>>> {
        let universe = self.snapshot(Rect::around(patches.iter().map(Blocks::rect)).unwrap_or_default())?;
        Ok(Later::Ready(patches.iter().map(|&blocks| Raster::of(&universe, blocks, colours)).collect()))
    }

    /// The shape of the GPU's step that is in use, if that is what steps.
    fn kernel_shape(&self) -> Option<Shape> {
        None
    }

    /// The cells of a universe with three dimensions.
    fn voxels(&mut self) -> Result<Option<(Torus3d, Arc<Packed>)>> {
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
pub fn unfolded(engine: &mut dyn Engine, rect: Rect) -> Result<Cells> {
    let topology = engine.topology();
    let goes_round = Axis::BOTH.into_iter().any(|axis| (1..rect.size()[axis]).contains(&topology.size[axis]));
    if goes_round && topology.is_glued() {
        // Past one lap each way, the same tiles would be read again and again.
        return engine.snapshot(Rect::EVERYTHING)?.unfolded_region(rect);
    }
    topology.unfold(rect, |part| engine.snapshot(part)?.region(part))
}
