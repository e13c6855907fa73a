//! The compute pass that turns a picture's rasters into textures, with the age and the trail of each cell.

use bytemuck::{Pod, Zeroable};
use num_bigint::BigUint;
use wgpu::{BindingResource, Buffer, BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::Picture;
use crate::Result;
use crate::engine::gpu::{BindCache, Commands, Gpu, shaders};
use crate::engine::{Raster, Texels};
use crate::universe::raster::Blocks;
use crate::universe::{Point, Topology};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// Mirrors `Settings` in `shaders/resolve.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Settings {
    size: [i32; 2],
    earlier_offset: [i32; 2],
    earlier_size: [i32; 2],
    scale: u32,
    has_background: u32,
    has_colours: u32,
    generations: f32,
}

/// A raster that is ready to draw.
#[derive(Clone)]
pub struct Resolved {
    pub blocks: Blocks,
    /// Brightness, disturbance, age and trail.
    pub shades: TextureView,
    /// If the rule has more than two states, each block's colour times its brightness.
    pub colours: Option<TextureView>,
    pub has_background: bool,
}

/// What one dispatch binds, besides its settings.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Bindings {
    cells: Buffer,
    background: Buffer,
    earlier: TextureView,
    shades: TextureView,
    colours: TextureView,
}

pub struct Resolver {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    settings: Buffer,
    /// Bound where there is no earlier picture, and where there are no colours to write.
    blank: TextureView,
    unwritten: TextureView,
    groups: BindCache<Bindings>,
    /// The textures of the picture before last, to be written again.
    spare: Vec<TextureView>,
    pub patches: Vec<Resolved>,
    pub topology: Topology,
    generation: BigUint,
}

pub fn shader_source() -> String {
    shaders::constants() + include_str!("../../shaders/resolve.wgsl")
}

impl Resolver {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: gpu.compute_pipeline("the kernel that shades cells", shader_source())?,
            settings: gpu.buffer("the view", 0, BufferUsages::STORAGE | BufferUsages::COPY_DST)?,
            blank: gpu.texture("the view", [1, 1], FORMAT, TextureUsages::TEXTURE_BINDING)?,
            unwritten: gpu.texture("the view", [1, 1], FORMAT, TextureUsages::STORAGE_BINDING)?,
            groups: BindCache::new(gpu),
            spare: Vec::new(),
            patches: Vec::new(),
            topology: Topology::default(),
            generation: BigUint::ZERO,
        })
    }

    /// A texture with room for `blocks`, and a row and a column more.
    fn texture_for(&mut self, blocks: Blocks) -> Result<TextureView> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = [blocks.columns, blocks.rows].map(|side| (side + 1).next_multiple_of(256).min(most));
        match self.spare.iter().position(|view| [view.texture().width(), view.texture().height()] == size) {
            Some(index) => Ok(self.spare.swap_remove(index)),
            None => {
                // They would keep the textures of other sizes alive.
                self.groups.clear();
                let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
                self.gpu.texture("the view", size, FORMAT, usage)
            }
        }
    }

    /// Takes in a new picture. On failure the last one stays.
    pub fn update(&mut self, picture: &Picture, commands: &mut Commands) -> Result<()> {
        let resolved = picture.rasters.iter().map(|raster| self.resolve(picture, raster, commands));
        let patches = resolved.collect::<Result<Vec<Resolved>>>()?;
        let earlier = std::mem::replace(&mut self.patches, patches);
        self.spare = earlier.into_iter().flat_map(|patch| [Some(patch.shades), patch.colours]).flatten().collect();
        self.topology = picture.topology;
        self.generation.clone_from(&picture.generation);
        Ok(())
    }

    fn resolve(&mut self, picture: &Picture, raster: &Raster, commands: &mut Commands) -> Result<Resolved> {
        let blocks = raster.blocks;
        let shades = self.texture_for(blocks)?;
        let colours = raster.has_colours.then(|| self.texture_for(blocks)).transpose()?;
        let generations = Picture::generations_since(&picture.generation, &self.generation);
        let overlaps = |patch: &&Resolved| {
            patch.blocks.scale == blocks.scale && patch.blocks.rect().intersection(blocks.rect()).is_some()
        };
        let follows_on = generations >= 0.0 && self.topology == picture.topology;
        let before = self.patches.iter().find(overlaps).filter(|_| follows_on);
        let offset =
            before.map_or(Point::ZERO, |before| (blocks.corner - before.blocks.corner).map(|n| n >> blocks.scale));
        let size = |blocks: Blocks| [blocks.columns as i32, blocks.rows as i32];
        let settings = Settings {
            size: size(blocks),
            earlier_offset: [offset.x as i32, offset.y as i32],
            earlier_size: before.map_or([0; 2], |before| size(before.blocks)),
            scale: blocks.scale,
            has_background: raster.background.is_some().into(),
            has_colours: raster.has_colours.into(),
            generations: generations.min(1e6) as f32,
        };
        commands.upload(&self.settings, &[settings])?;
        let cells = match &raster.cells {
            Texels::Host(texels) => commands.storage_of(texels)?,
            Texels::Device(texels) => texels.clone(),
        };
        commands.keep(&cells);
        let background = match &raster.background {
            Some(texels) => commands.storage_of(texels)?,
            None => cells.clone(),
        };

        let bindings = Bindings {
            cells: Buffer::clone(&cells),
            background: Buffer::clone(&background),
            earlier: before.map_or(&self.blank, |before| &before.shades).clone(),
            shades: shades.clone(),
            colours: colours.as_ref().unwrap_or(&self.unwritten).clone(),
        };
        let group = self.groups.get(bindings.clone(), || {
            let resources = [
                self.settings.as_entire_binding(),
                bindings.cells.as_entire_binding(),
                bindings.background.as_entire_binding(),
                BindingResource::TextureView(&bindings.earlier),
                BindingResource::TextureView(&bindings.shades),
                BindingResource::TextureView(&bindings.colours),
            ];
            self.gpu.bind_group(&self.pipeline.get_bind_group_layout(0), resources)
        });
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(blocks.columns / 16 + 1, blocks.rows / 16 + 1, 1);
        Ok(Resolved { blocks, shades, colours, has_background: raster.background.is_some() })
    }
}
