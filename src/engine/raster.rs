//! What an engine hands over of one rectangle, to be drawn.

use std::sync::Arc;

use super::gpu::{GpuSource, Lease};
use crate::error::Result;
use crate::universe::raster::{Blocks, DIFFERING, Densities, Ink, LIVE, StateColours};
use crate::universe::{Background, Universe};

/// The texels of a raster, wherever the engine made them.
#[derive(Debug, Clone)]
pub enum Texels {
    Host(Vec<u32>),
    Device(Arc<Lease>),
}

/// The densities and colours of one rectangle. Where no cell differs, the background's are the ones to show.
#[derive(Debug, Clone)]
pub struct Raster {
    pub blocks: Blocks,
    pub cells: Texels,
    pub background: Option<Vec<u32>>,
    /// Whether the densities are followed by a colour for each block, as 0xRRGGBB with any top byte.
    pub has_colours: bool,
}

impl Raster {
    pub(super) fn new(blocks: Blocks, cells: Texels, background: Option<&Background>, colours: &StateColours) -> Self {
        let background = background.map(|background| Densities::of_background(background, blocks, colours).texels);
        Self { blocks, cells, background, has_colours: !colours.is_empty() }
    }

    /// The same raster with its texels brought to the host.
    pub fn on_host(self, gpu: &GpuSource) -> Result<Self> {
        let Texels::Device(buffer) = &self.cells else { return Ok(self) };
        let texels = gpu.open()?.commands().read(buffer, self.blocks.words(self.has_colours))?;
        Ok(Self { cells: Texels::Host(texels), ..self })
    }

    /// The raster of a universe that is on the host.
    pub fn of(universe: &Universe, blocks: Blocks, colours: &StateColours) -> Self {
        let mut densities = Densities::new(blocks, colours);
        let rect = blocks.rect();
        if universe.background().is_some() {
            // True cells are only read where some differ.
            let disturbed =
                universe.cells.bounds().and_then(|bounds| bounds.grown(1 << blocks.scale).intersection(rect));
            densities.add_cells(&universe.true_cells(disturbed.unwrap_or_default()), LIVE);
            densities.add_pattern(&universe.cells.occupied(), Ink::plain(DIFFERING));
        } else if universe.fill.is_vacuum() {
            densities.add_cells(&universe.cells, LIVE | DIFFERING);
        } else {
            densities.add_cells(&universe.true_cells(rect), LIVE | DIFFERING);
        }
        Self::new(blocks, Texels::Host(densities.texels), universe.background(), colours)
    }
}
