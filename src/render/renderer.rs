//! Draws an engine's rasters. The resolver does what work there is, and the fragment shader only colours.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, Buffer, BufferUsages, TextureFormat, TextureView};

use super::passes::{begin_pass, render_pipeline, rgba};
use super::resolver::{self, Resolved, Resolver};
use super::torus_3d::{self, Renderer3d};
use super::{Camera, Look, Picture, Pixel, Theme, Viewpoint, icons, layout};
use crate::Result;
use crate::engine::gpu::{BindCache, Commands, Gpu};
use crate::rule::Rule;
use crate::universe::{Image, Point};

const VIEW_SHADER: &str = include_str!("../../shaders/view.wgsl");

type Rgba = [f32; 4];

/// Mirrors `View` in `shaders/view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewSettings {
    dead: Rgba,
    grid: Rgba,
    live: Rgba,
    old: Rgba,
    trail: Rgba,
    dimmed: Rgba,
    scar: Rgba,
    steps: [[f32; 2]; 2],
    size: [f32; 2],
    hexagons: f32,
    grid_lines: f32,
    dim_background: f32,
    ageing: f32,
    has_colours: f32,
    blur: f32,
    icon_side: f32,
    padding: [f32; 3],
}

// A uniform is a whole number of `vec4f`s.
const _: () = assert!(size_of::<ViewSettings>().is_multiple_of(size_of::<Rgba>()));

/// Mirrors `Quad` in `shaders/view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Quad {
    corner: [f32; 2],
    extent: [f32; 2],
    turn: [[f32; 2]; 2],
    first_texel: [f32; 2],
}

/// What one patch is drawn with. They are written afresh for each frame.
struct PatchBuffers {
    settings: Buffer,
    quads: Buffer,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Bindings {
    settings: Buffer,
    shades: TextureView,
    colours: TextureView,
    atlas: Buffer,
}

/// What the pictures of the states were made from. See [`icons::atlas`].
#[derive(PartialEq)]
struct AtlasKey {
    rule: Rule,
    theme: Theme,
    icon_side: Option<usize>,
}

pub struct Renderer {
    gpu: Gpu,
    resolver: Resolver,
    colour: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    buffers: Vec<PatchBuffers>,
    groups: BindCache<Bindings>,
    /// The sizes of the textures that those were made for.
    texture_sizes: Vec<wgpu::Extent3d>,
    /// The rule whose states the picture names, if it does.
    states_of: Option<Rule>,
    atlas: Buffer,
    atlas_key: Option<AtlasKey>,
    format: TextureFormat,
    /// Only while the picture has three dimensions.
    torus_3d: Option<Renderer3d>,
}

/// The WGSL of the resolving pass, the colouring pass and the 3D view.
pub fn shader_sources() -> [String; 3] {
    [resolver::shader_source(), VIEW_SHADER.into(), torus_3d::shader_source()]
}

/// The part of a patch that shows in one copy of the board.
fn quad(patch: &Resolved, image: &Image, camera: &Camera) -> Option<Quad> {
    let on_board = image.on_board().intersection(patch.blocks.rect())?;
    let part = image.to_board.inverse().rect(on_board);
    let [right, down] = [Point::new(1, 0), Point::new(0, 1)].map(|step| image.to_board.orientation.apply(step));
    // The corner of the first cell that was its top-left before it was turned.
    let first = image.to_board.point(part.min) + (right + down).map(|n| i64::from(n < 0)) - patch.blocks.corner;
    let block = (1u64 << patch.blocks.scale) as f64;
    let in_blocks = |cells: Point| [cells.x, cells.y].map(|n| (n as f64 / block) as f32);
    Some(Quad {
        corner: camera.to_pixel(part.min, [0.0; 2]).map(|n| n as f32),
        extent: in_blocks(part.size()),
        turn: [right, down].map(|step| [step.x as f32, step.y as f32]),
        first_texel: in_blocks(first),
    })
}

fn view_settings(patch: &Resolved, camera: &Camera, look: &Look, atlas: Option<&AtlasKey>) -> ViewSettings {
    let palette = look.theme.palette();
    let block = (1u64 << patch.blocks.scale) as f64;
    // The icons of a hexagonal rule are made for squares, and come right when those are sheared. They need no outline.
    let has_sheared_icons = camera.hexagonal && atlas.is_some_and(|atlas| atlas.icon_side.is_some());
    let shows_cells = patch.blocks.scale == 0 && camera.zoom >= 4.0 && !has_sheared_icons;
    ViewSettings {
        dead: rgba(palette.dead),
        grid: rgba(palette.grid),
        live: rgba(palette.live),
        old: rgba(palette.old),
        trail: rgba(palette.trail),
        dimmed: rgba(palette.dimmed),
        scar: rgba(palette.scar),
        steps: [[1.0, 0.0], [0.0, 1.0]].map(|step| camera.project(step).map(|n| (n * camera.zoom * block) as f32)),
        size: camera.size.map(|side| side as f32),
        hexagons: (shows_cells && camera.hexagonal).into(),
        grid_lines: (shows_cells && look.grid_lines).into(),
        dim_background: (patch.has_background && look.dim_background).into(),
        ageing: look.ageing.into(),
        has_colours: patch.colours.is_some().into(),
        // Where cells are about as small as pixels, a wide filter keeps an agar from beating against the screen.
        // Blocks of cells have been evened out already.
        blur: if patch.blocks.scale == 0 { (1.0 - camera.zoom as f32 / 4.0).clamp(0.0, 0.5) } else { 0.25 },
        icon_side: atlas.map_or(0, |atlas| atlas.icon_side.unwrap_or(1)) as f32,
        padding: [0.0; 3],
    }
}

fn atlas_buffer(gpu: &Gpu, bytes: usize) -> Result<Buffer> {
    gpu.buffer("the icons", bytes.next_power_of_two(), BufferUsages::STORAGE | BufferUsages::COPY_DST)
}

impl Renderer {
    /// `format` must not be an sRGB one: colours are mixed and written as they are.
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Result<Self> {
        let quad = wgpu::VertexBufferLayout {
            array_stride: size_of::<Quad>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
        };
        let filter = wgpu::FilterMode::Linear;
        let sampler = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
        Ok(Self {
            gpu: gpu.clone(),
            resolver: Resolver::new(gpu)?,
            colour: render_pipeline(gpu, "the view", VIEW_SHADER.into(), &[Some(quad)], format)?,
            sampler: gpu.device.create_sampler(&sampler),
            buffers: Vec::new(),
            groups: BindCache::new(gpu),
            texture_sizes: Vec::new(),
            states_of: None,
            atlas: atlas_buffer(gpu, 0)?,
            atlas_key: None,
            format,
            torus_3d: None,
        })
    }

    /// Takes in a new picture.
    pub fn update(&mut self, picture: &Picture, commands: &mut Commands) -> Result<()> {
        self.resolver.update(picture, commands)?;
        self.states_of.clone_from(&picture.states_of);
        let sizes: Vec<_> = self.resolver.patches.iter().map(|patch| patch.shades.texture().size()).collect();
        if sizes != self.texture_sizes {
            self.groups.clear();
            self.texture_sizes = sizes;
        }
        let Some((torus_3d, cells)) = &picture.voxels else {
            self.torus_3d = None;
            return Ok(());
        };
        let renderer = self.torus_3d.take().map_or_else(|| Renderer3d::new(&self.gpu, self.format), Ok)?;
        self.torus_3d.insert(renderer).update(commands, *torus_3d, cells)
    }

    /// Draws the last picture's 3D view, if it has one, over the rectangle of `target` with this corner and size.
    pub fn draw_3d(
        &mut self,
        commands: &mut Commands,
        target: &TextureView,
        place: [Pixel; 2],
        viewpoint: &Viewpoint,
        look: &Look,
    ) -> Result<()> {
        let Some(torus_3d) = &mut self.torus_3d else { return Ok(()) };
        torus_3d.draw(commands, target, place, viewpoint, &look.theme.palette())
    }

    /// Makes sure that the patch with this number has buffers, with room for `quads`.
    fn reserve(&mut self, number: usize, quads: &[Quad]) -> Result<()> {
        let bytes = size_of_val(quads);
        let buffer = |bytes: usize, usage| self.gpu.buffer("the view", bytes, usage | BufferUsages::COPY_DST);
        let for_quads = || buffer(bytes.next_power_of_two(), BufferUsages::VERTEX);
        match self.buffers.get_mut(number) {
            Some(buffers) if buffers.quads.size() < bytes as u64 => buffers.quads = for_quads()?,
            Some(_) => {}
            None => {
                self.buffers.push(PatchBuffers { settings: buffer(0, BufferUsages::UNIFORM)?, quads: for_quads()? })
            }
        }
        Ok(())
    }

    /// If the picture names its states, makes sure that the atlas has their pictures at the camera's zoom.
    fn update_atlas(&mut self, commands: &mut Commands, camera: &Camera, look: &Look) -> Result<()> {
        let Some(rule) = self.states_of.clone() else {
            self.atlas_key = None;
            return Ok(());
        };
        let shows_icons = look.icons && icons::has_icons_at(&rule, camera.zoom);
        let key = AtlasKey { rule, theme: look.theme, icon_side: shows_icons.then(|| icons::side_at(camera.zoom)) };
        if self.atlas_key.as_ref() == Some(&key) {
            return Ok(());
        }
        let pixels = icons::atlas(&key.rule, key.theme, key.icon_side);
        let bytes = size_of_val(&pixels[..]);
        if self.atlas.size() < bytes as u64 {
            self.atlas = atlas_buffer(&self.gpu, bytes)?;
            self.groups.clear();
        }
        commands.upload(&self.atlas, &pixels)?;
        self.atlas_key = Some(key);
        Ok(())
    }

    /// Clears `target` and draws the last picture with its top-left pixel at `corner`. The camera may have moved since.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        target: &TextureView,
        corner: [f32; 2],
        camera: &Camera,
        look: &Look,
    ) -> Result<()> {
        self.update_atlas(commands, camera, look)?;
        let topology = self.resolver.topology;
        let images = layout::images(camera, &topology, 0.0);
        let mut quad_counts = Vec::new();
        for (number, patch) in self.resolver.patches.clone().iter().enumerate() {
            let quads: Vec<Quad> = images.iter().filter_map(|image| quad(patch, image, camera)).collect();
            self.reserve(number, &quads)?;
            let settings = view_settings(patch, camera, look, self.atlas_key.as_ref());
            commands.upload(&self.buffers[number].settings, &[settings])?;
            commands.upload(&self.buffers[number].quads, &quads)?;
            quad_counts.push(quads.len() as u32);
        }

        let palette = look.theme.palette();
        let ground = if topology.has_dead_edges() { palette.outside } else { palette.dead };
        let mut pass = begin_pass(&mut commands.encoder, target, Some(ground));
        pass.set_viewport(corner[0], corner[1], camera.size[0] as f32, camera.size[1] as f32, 0.0, 1.0);
        pass.set_pipeline(&self.colour);
        for ((patch, buffers), quads) in self.resolver.patches.iter().zip(&self.buffers).zip(quad_counts) {
            let bindings = Bindings {
                settings: buffers.settings.clone(),
                shades: patch.shades.clone(),
                // With no colours, this is not read.
                colours: patch.colours.as_ref().unwrap_or(&patch.shades).clone(),
                atlas: self.atlas.clone(),
            };
            let group = self.groups.get(bindings.clone(), || {
                let resources = [
                    bindings.settings.as_entire_binding(),
                    BindingResource::TextureView(&bindings.shades),
                    BindingResource::Sampler(&self.sampler),
                    BindingResource::TextureView(&bindings.colours),
                    bindings.atlas.as_entire_binding(),
                ];
                self.gpu.bind_group(&self.colour.get_bind_group_layout(0), resources)
            });
            pass.set_bind_group(0, group, &[]);
            pass.set_vertex_buffer(0, buffers.quads.slice(..));
            pass.draw(0..4, 0..quads);
        }
        Ok(())
    }
}
