//! What an engine hands over to be drawn.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Camera, Theme, layout};
use crate::Result;
use crate::engine::{Engine, Later, Raster, Texels};
use crate::universe::{Packed, Solid, Topology};

/// One generation, as seen through one camera.
#[derive(Debug, Clone)]
pub struct Picture {
    pub rasters: Vec<Raster>,
    pub camera: Camera,
    pub topology: Topology,
    pub generation: BigUint,
    pub voxels: Option<(Solid, Arc<Packed>)>,
}

impl Picture {
    /// Under a rule of more than two states, the cells' colours are those of `theme`.
    pub fn take(engine: &mut dyn Engine, camera: Camera, theme: Theme) -> Result<Self> {
        Self::take_later(engine, camera, theme)?.wait()
    }

    /// The present generation. A GPU may step on while its background is read and drawn.
    pub fn take_later(engine: &mut dyn Engine, camera: Camera, theme: Theme) -> Result<Later<Self>> {
        let topology = engine.topology();
        let colours = theme.state_colours(engine.rule());
        let rasters = engine.rasters_later(&layout::patches(&camera, &topology, !colours.is_empty()), &colours)?;
        let voxels = engine.voxels()?;
        let generation = engine.generation().clone();
        Ok(rasters.map(move |rasters| Self { rasters, camera, topology, voxels, generation }))
    }

    /// Whether any GPU can draw it, and not only the one that made it.
    pub fn is_on_host(&self) -> bool {
        self.rasters.iter().all(|raster| matches!(raster.cells, Texels::Host(_)))
    }

    /// How many generations after `earlier` it is; negative if before.
    pub fn generations_since(generation: &BigUint, earlier: &BigUint) -> f64 {
        (BigInt::from(generation.clone()) - BigInt::from(earlier.clone())).to_f64().unwrap_or(0.0)
    }
}
