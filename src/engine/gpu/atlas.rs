//! The two textures that hold the tiles.

use wgpu::{Extent3d, Texture, TextureUsages, TextureView};

use super::Gpu;
use crate::engine::default_host_memory;
use crate::engine::tiled::job::TILE;
use crate::engine::tiled::store::SLOT_BYTES;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// Tiles across and down one array layer.
pub const ATLAS_COLUMNS: usize = 16;
pub const ATLAS_ROWS: usize = 32;
const LAYER_SLOTS: usize = ATLAS_COLUMNS * ATLAS_ROWS;
/// Mesa's software adapters refuse textures of more than 1 GiB.
const SOFTWARE_MEMORY: u64 = 2_000_000_000;

pub struct Atlas {
    textures: [Texture; 2],
    pub views: [TextureView; 2],
    pub slots: usize,
}

/// The most bytes that the adapter could give to tiles. A card's real memory is only found by allocating.
pub fn memory_ceiling(gpu: &Gpu) -> u64 {
    let addressable = u64::from(gpu.device.limits().max_texture_array_layers) * LAYER_SLOTS as u64 * SLOT_BYTES;
    match gpu.adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => addressable,
        wgpu::DeviceType::Cpu => addressable.min(default_host_memory()).min(SOFTWARE_MEMORY),
        _ => addressable.min(default_host_memory()),
    }
}

/// The side of the largest square board whose textures the GPU will allocate now.
pub fn largest_board(gpu: &Gpu) -> i64 {
    let sides: Vec<usize> = (1..=((memory_ceiling(gpu) / SLOT_BYTES).saturating_sub(1) as usize).isqrt()).collect();
    let fits =
        |side: &usize| Atlas::new(gpu, side * side + 1).inspect(Atlas::destroy).is_some() && gpu.wait(None).is_ok();
    // A software adapter would take seconds to clear each trial, and its ceiling is known.
    TILE * if gpu.is_software() { sides.len() } else { sides.partition_point(fits) } as i64
}

impl Atlas {
    /// Zeroed room for at least `slots`, if the GPU has it.
    pub fn new(gpu: &Gpu, slots: usize) -> Option<Self> {
        let (rows, layers) = (slots.div_ceil(ATLAS_COLUMNS).min(ATLAS_ROWS), slots.div_ceil(LAYER_SLOTS));
        let descriptor = wgpu::TextureDescriptor {
            label: Some("tiles"),
            // OpenGL takes a texture of one layer for no array at all.
            size: Extent3d {
                width: (ATLAS_COLUMNS * 120) as u32,
                height: 16 * rows as u32,
                depth_or_array_layers: layers.max(2) as u32,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let textures = gpu.try_allocate(|| [(); 2].map(|()| gpu.device.create_texture(&descriptor)))?;
        let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        Some(Self { textures, views, slots: ATLAS_COLUMNS * rows * layers })
    }

    pub fn bytes(&self) -> u64 {
        let size = self.textures[0].size();
        2 * 16 * u64::from(size.width) * u64::from(size.height) * u64::from(size.depth_or_array_layers)
    }

    pub fn copy_into(&self, larger: &Self, encoder: &mut wgpu::CommandEncoder) {
        for (from, to) in self.textures.iter().zip(&larger.textures) {
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
        }
    }

    fn destroy(&self) {
        self.textures.iter().for_each(Texture::destroy);
    }
}
