//! Draws an engine's rasters. A compute pass does what work there is, and the fragment shader only colours.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, TextureFormat, TextureUsages, TextureView};

use super::passes::{begin_pass, render_pipeline, rgba};
use super::solid::{self, SolidRenderer};
use super::{Camera, Look, Pixel, Viewpoint, layout};
use crate::Result;
use crate::engine::gpu::{Gpu, shaders};
use crate::engine::{Engine, Raster, Texels};
use crate::universe::raster::Blocks;
use crate::universe::{Image, Packed, Point, Solid, Topology};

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
        let rasters = engine.rasters(&layout::patches(&camera, &topology))?;
        Ok(Self { rasters, camera, topology, voxels: engine.voxels()?, generation: engine.generation().clone() })
    }

    /// How many generations after `earlier` it is; negative if before.
    pub fn generations_since(generation: &BigUint, earlier: &BigUint) -> f64 {
        (BigInt::from(generation.clone()) - BigInt::from(earlier.clone())).to_f64().unwrap_or(0.0)
    }
}

/// Mirrors `Patch` in `shaders/resolve.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PatchSettings {
    size: [i32; 2],
    earlier_offset: [i32; 2],
    earlier_size: [i32; 2],
    scale: u32,
    has_background: u32,
    has_colours: u32,
    generations: f32,
}

/// A raster that is ready to draw.
struct Patch {
    blocks: Blocks,
    texture: TextureView,
    has_background: bool,
    has_colours: bool,
}

pub struct Renderer {
    gpu: Gpu,
    resolve: wgpu::ComputePipeline,
    colour: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    patches: Vec<Patch>,
    /// The textures of the picture before last, to be written again.
    spare: Vec<TextureView>,
    topology: Topology,
    generation: BigUint,
    format: TextureFormat,
    /// Only while the picture has three dimensions.
    solid: Option<SolidRenderer>,
}

/// The WGSL of the resolving pass, the colouring pass and the 3D view.
pub fn shader_sources() -> [String; 3] {
    let resolve = shaders::constants() + include_str!("../../shaders/resolve.wgsl");
    [resolve, include_str!("../../shaders/view.wgsl").into(), solid::shader_source()]
}

impl Renderer {
    /// `format` must not be an sRGB one: colours are mixed and written as they are.
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let device = &gpu.device;
        let [resolve, view, _] = shader_sources();
        let quad = wgpu::VertexBufferLayout {
            array_stride: size_of::<[f32; 10]>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
        };
        let (resolve, colour) = (gpu.compute_pipeline(&resolve), render_pipeline(gpu, &view, &[Some(quad)], format));
        let filter = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        });
        let (patches, spare, topology, generation) = Default::default();
        Self { gpu: gpu.clone(), resolve, colour, sampler, patches, spare, topology, generation, format, solid: None }
    }

    /// A texture with room for `blocks`, and a row and a column more.
    fn texture_for(&mut self, blocks: Blocks) -> TextureView {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let [width, height] = [blocks.columns, blocks.rows].map(|side| (side + 1).next_multiple_of(256).min(most));
        match self.spare.iter().position(|view| (view.texture().width(), view.texture().height()) == (width, height)) {
            Some(index) => self.spare.swap_remove(index),
            None => self.gpu.texture(
                [width, height],
                TextureFormat::Rgba8Unorm,
                TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            ),
        }
    }

    /// Takes in a new picture.
    pub fn update(&mut self, picture: &Picture, encoder: &mut CommandEncoder) {
        let generations = Picture::generations_since(&picture.generation, &self.generation);
        let earlier = std::mem::take(&mut self.patches);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.resolve);
        for raster in &picture.rasters {
            let (blocks, texture) = (raster.blocks, self.texture_for(raster.blocks));
            let overlaps = |patch: &&Patch| {
                patch.blocks.scale == blocks.scale && patch.blocks.rect().intersection(blocks.rect()).is_some()
            };
            let before =
                earlier.iter().find(overlaps).filter(|_| generations >= 0.0 && self.topology == picture.topology);
            let offset =
                before.map_or(Point::ZERO, |before| (blocks.corner - before.blocks.corner).map(|n| n >> blocks.scale));
            let size = |blocks: Blocks| [blocks.columns as i32, blocks.rows as i32];
            let settings = PatchSettings {
                size: size(blocks),
                earlier_offset: [offset.x as i32, offset.y as i32],
                earlier_size: before.map_or([0; 2], |before| size(before.blocks)),
                scale: blocks.scale,
                has_background: raster.background.is_some().into(),
                has_colours: raster.has_colours.into(),
                generations: generations.min(1e6) as f32,
            };
            let cells = match &raster.cells {
                Texels::Host(texels) => self.gpu.buffer_of(texels, BufferUsages::STORAGE),
                Texels::Device(buffer) => buffer.clone(),
            };
            let history = before.map_or_else(
                || self.gpu.texture([1, 1], TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING),
                |before| before.texture.clone(),
            );
            let (settings, background) = (
                self.gpu.buffer_of(&[settings], BufferUsages::STORAGE),
                self.gpu.buffer_of(raster.background.as_deref().unwrap_or_default(), BufferUsages::STORAGE),
            );
            let resources = [
                settings.as_entire_binding(),
                cells.as_entire_binding(),
                background.as_entire_binding(),
                BindingResource::TextureView(&history),
                BindingResource::TextureView(&texture),
            ];
            pass.set_bind_group(0, &self.gpu.bind_group(&self.resolve.get_bind_group_layout(0), resources), &[]);
            pass.dispatch_workgroups(blocks.columns / 16 + 1, blocks.rows / 16 + 1, 1);
            self.patches.push(Patch {
                blocks,
                texture,
                has_background: raster.background.is_some(),
                has_colours: raster.has_colours,
            });
        }
        self.spare = earlier.into_iter().map(|patch| patch.texture).collect();
        (self.topology, self.generation) = (picture.topology, picture.generation.clone());
        self.solid = picture.voxels.as_ref().map(|(solid, cells)| {
            let mut renderer = self.solid.take().unwrap_or_else(|| SolidRenderer::new(&self.gpu, self.format));
            renderer.update(*solid, cells);
            renderer
        });
    }

    /// Draws the last picture's 3D view, if it has one, over a rectangle of `target`.
    pub fn draw_solid(
        &self,
        encoder: &mut CommandEncoder,
        target: &TextureView,
        [corner, size]: [Pixel; 2],
        viewpoint: &Viewpoint,
        look: &Look,
    ) {
        let Some(solid) = &self.solid else { return };
        let mut pass = begin_pass(encoder, target, None);
        pass.set_viewport(corner[0] as f32, corner[1] as f32, size[0] as f32, size[1] as f32, 0.0, 1.0);
        solid.draw(&mut pass, size, viewpoint, &look.theme.palette());
    }

    /// Clears `target` and draws the last picture with its top-left pixel at `corner`. The camera may have moved since.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        target: &TextureView,
        corner: [f32; 2],
        camera: &Camera,
        look: &Look,
    ) {
        let palette = look.theme.palette();
        let ground = if self.topology.has_dead_edges() { palette.outside } else { palette.dead };
        let mut pass = begin_pass(encoder, target, Some(ground));
        let [width, height] = camera.size.map(|side| side as f32);
        pass.set_viewport(corner[0], corner[1], width, height, 0.0, 1.0);
        pass.set_pipeline(&self.colour);
        let images = layout::images(camera, &self.topology, 0.0);
        for patch in &self.patches {
            let block = (1u64 << patch.blocks.scale) as f64;
            let quad = |image: &Image| {
                let part =
                    image.to_board.inverse().rect(image.to_board.rect(image.part).intersection(patch.blocks.rect())?);
                let [right, down] =
                    [Point::new(1, 0), Point::new(0, 1)].map(|step| image.to_board.orientation.apply(step));
                // The corner of the first cell that was its top-left before it was turned.
                let first =
                    image.to_board.point(part.min) + (right + down).map(|n| i64::from(n < 0)) - patch.blocks.corner;
                let in_blocks = |cells: Point| [cells.x as f64 / block, cells.y as f64 / block];
                let turn = [right, down].map(|step| [step.x as f64, step.y as f64]);
                Some([camera.to_pixel(part.min, [0.0; 2]), in_blocks(part.size()), turn[0], turn[1], in_blocks(first)])
            };
            let quads: Vec<f32> = images.iter().filter_map(quad).flatten().flatten().map(|n| n as f32).collect();
            let colours = [
                palette.dead,
                palette.grid,
                palette.live,
                palette.old,
                palette.trail,
                palette.dimmed,
                palette.scar,
                palette.second,
            ]
            .map(rgba);
            let steps =
                [[1.0, 0.0], [0.0, 1.0]].map(|step| camera.project(step).map(|n| (n * camera.zoom * block) as f32));
            let shows_cells = patch.blocks.scale == 0 && camera.zoom >= 4.0;
            let switches = [
                shows_cells && camera.hexagonal,
                shows_cells && look.grid_lines,
                patch.has_background && look.dim_background,
                look.ageing,
                patch.has_colours,
            ];
            // Where cells are about as small as pixels, a wide filter keeps an agar from beating against the screen.
            // Blocks of cells have been evened out already.
            let blur = if patch.blocks.scale == 0 { (1.0 - camera.zoom as f32 / 4.0).clamp(0.0, 0.5) } else { 0.25 };
            // In the order of `View` in `shaders/view.wgsl`.
            let view =
                [colours.as_flattened(), steps.as_flattened(), &[width, height], &switches.map(f32::from), &[blur]]
                    .concat();
            let view = self.gpu.buffer_of(&view, BufferUsages::UNIFORM);
            let resources = [
                view.as_entire_binding(),
                BindingResource::TextureView(&patch.texture),
                BindingResource::Sampler(&self.sampler),
            ];
            pass.set_bind_group(0, &self.gpu.bind_group(&self.colour.get_bind_group_layout(0), resources), &[]);
            pass.set_vertex_buffer(0, self.gpu.buffer_of(&quads, BufferUsages::VERTEX).slice(..));
            pass.draw(0..4, 0..quads.len() as u32 / 10);
        }
    }
}
