//! What an engine hands over to be drawn.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Camera, Theme, icons, layout};
use crate::Result;
use crate::engine::{Engine, Later, Raster, Texels};
use crate::rule::Rule;
use crate::universe::{Packed, Topology, Torus3d};

/// One generation, as seen through one camera.
#[derive(Debug, Clone)]
pub struct Picture {
    pub rasters: Vec<Raster>,
    pub camera: Camera,
    /// If this is set, each cell's colour in the rasters is the number of its state under this rule, so that it can be
    /// drawn as an icon.
    pub states_of: Option<Rule>,
    pub topology: Topology,
    pub generation: BigUint,
    pub voxels: Option<(Torus3d, Arc<Packed>)>,
}

impl Picture {
    /// Under a rule of more than two states, the cells' colours are those of `theme`.
    pub fn take(engine: &mut dyn Engine, camera: Camera, theme: Theme) -> Result<Self> {
        Self::take_later(engine, camera, theme)?.wait()
    }

    /// The present generation. A GPU may step on while its background is read and drawn.
    pub fn take_later(engine: &mut dyn Engine, camera: Camera, theme: Theme) -> Result<Later<Self>> {
        let topology = engine.topology();
        let rule = engine.rule();
        let has_icons = icons::has_icons_at(rule, camera.zoom);
        let patches = layout::patches(&camera, &topology, has_icons || rule.has_many_states());
        let names_states = has_icons && patches.iter().all(|blocks| blocks.scale == 0);
        let colours = if names_states { (0..rule.states() as u32).collect() } else { theme.state_colours(rule) };
        let states_of = names_states.then(|| rule.clone());
        let rasters = engine.rasters_later(&patches, &colours)?;
        let voxels = engine.voxels()?;
        let generation = engine.generation().clone();
        Ok(rasters.map(move |rasters| Self { rasters, camera, states_of, topology, voxels, generation }))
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
