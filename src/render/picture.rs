//! What an engine hands over to be drawn.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Camera, layout};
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
    pub fn take(engine: &mut dyn Engine, camera: Camera, topology: Topology) -> Result<Self> {
        Self::take_later(engine, camera, topology)?.wait()
    }

    /// The present generation. A GPU may step on while its background is read and drawn.
    pub fn take_later(engine: &mut dyn Engine, camera: Camera, topology: Topology) -> Result<Later<Self>> {
        let rasters = engine.rasters_later(&layout::patches(&camera, &topology))?;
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
