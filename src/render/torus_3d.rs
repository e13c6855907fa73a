//! The 3D view. `shaders/torus_3d.wgsl` walks a ray from each pixel through the cells, and this sets it up.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages, TextureFormat, TextureView};

use super::passes::{begin_pass, render_pipeline, rgba};
use super::{Palette, Pixel};
use crate::Result;
use crate::engine::gpu::{BindCache, Commands, Gpu, Lease};
use crate::universe::{Packed, Torus3d};

/// The side of the cubes that a ray skips when they are empty. A row of one is a byte.
const BRICK: usize = 8;
/// The tangent of half the angle that the view's shorter side spans.
const LENS: f32 = 0.36;

/// Where the 3D view looks from. It always looks at the middle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewpoint {
    /// Radians round the upright axis, and up from level.
    pub turn: f32,
    pub tilt: f32,
    /// At 1 the whole torus just fits.
    pub zoom: f32,
    pub marked_slice: Option<i64>,
    /// Whether to leave out the slices between the eye and the marked one.
    pub cuts_away: bool,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { turn: 0.6, tilt: 0.42, zoom: 1.0, marked_slice: None, cuts_away: false }
    }
}

impl Viewpoint {
    pub fn orbit(&mut self, turn: f32, tilt: f32) {
        self.turn = (self.turn + turn) % std::f32::consts::TAU;
        // It stops just short of looking straight down or up.
        self.tilt = (self.tilt + tilt).clamp(-1.55, 1.55);
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.3, 200.0);
    }

    fn axes(&self) -> Axes {
        let (sin_turn, cos_turn) = self.turn.sin_cos();
        let (sin_tilt, cos_tilt) = self.tilt.sin_cos();
        Axes {
            forward: [-sin_turn * cos_tilt, sin_tilt, cos_turn * cos_tilt],
            right: [cos_turn, 0.0, sin_turn],
            down: [sin_turn * sin_tilt, cos_tilt, -cos_turn * sin_tilt],
        }
    }
}

/// The eye's directions, as unit vectors.
struct Axes {
    forward: [f32; 3],
    right: [f32; 3],
    down: [f32; 3],
}

/// The twin of `View` in `shaders/torus_3d.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct View {
    ground: [f32; 4],
    live: [f32; 4],
    deep: [f32; 4],
    accent: [f32; 4],
    eye: [f32; 3],
    pixel_size: f32,
    forward: [f32; 3],
    cuts_away: f32,
    right: [f32; 3],
    marked_slice: f32,
    down: [f32; 3],
    row_words: u32,
    size: [f32; 3],
    padding: f32,
}

impl View {
    /// For a picture of `size` pixels.
    fn new(voxels: &Voxels, size: Pixel, viewpoint: &Viewpoint, palette: &Palette) -> Self {
        let sides = voxels.torus_3d.sides().map(|side| side as f32);
        let Axes { forward, right, down } = viewpoint.axes();
        // At a zoom of 1, the ball around the torus just touches the sides of the view.
        let radius = sides[0].hypot(sides[1]).hypot(sides[2]) / 2.0;
        let distance = radius * (1.0 + LENS * LENS).sqrt() / LENS / viewpoint.zoom;
        let [width, height] = size.map(|side| side as f32);
        let pixel_size = 2.0 * LENS / width.min(height);
        Self {
            ground: rgba(palette.dead),
            live: rgba(palette.live),
            deep: rgba(palette.old),
            accent: rgba(palette.accent),
            eye: [0, 1, 2].map(|axis| sides[axis] / 2.0 - forward[axis] * distance),
            pixel_size,
            forward,
            cuts_away: viewpoint.cuts_away.into(),
            right: right.map(|part| part * (pixel_size * width / 2.0)),
            marked_slice: viewpoint.marked_slice.unwrap_or(-1) as f32,
            down: down.map(|part| part * (pixel_size * height / 2.0)),
            row_words: voxels.row_words,
            size: sides,
            padding: 0.0,
        }
    }
}

pub struct Renderer3d {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    view: Buffer,
    /// By the buffers of cells and of bricks.
    groups: BindCache<[Buffer; 2]>,
    shown: Option<Voxels>,
}

struct Voxels {
    torus_3d: Torus3d,
    /// Words of 32 bits in a row of `cells`.
    row_words: u32,
    cells: Arc<Lease>,
    bricks: Arc<Lease>,
}

pub fn shader_source() -> String {
    format!("const BRICK = {BRICK}u;\n{}", include_str!("../../shaders/torus_3d.wgsl"))
}

/// A word for each brick, slice by slice and row by row, that is not 0 if the brick has a live cell.
fn bricks_of(torus_3d: Torus3d, cells: &Packed) -> Vec<u32> {
    let [across, down, deep] = torus_3d.sides().map(|side| (side as usize).div_ceil(BRICK));
    let mut bricks = vec![0; across * down * deep];
    for (number, row) in cells.words.chunks(cells.stride).enumerate() {
        let y = number % torus_3d.height as usize;
        let z = number / torus_3d.height as usize;
        let row_of_bricks = &mut bricks[(z / BRICK * down + y / BRICK) * across..][..across];
        for (brick, &byte) in row_of_bricks.iter_mut().zip(bytemuck::cast_slice::<u64, u8>(row)) {
            *brick |= u32::from(byte);
        }
    }
    bricks
}

impl Renderer3d {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: render_pipeline(gpu, "the 3D view", shader_source(), &[], format)?,
            view: gpu.buffer("the 3D view", size_of::<View>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            groups: BindCache::new(gpu),
            shown: None,
        })
    }

    pub fn update(&mut self, commands: &mut Commands, torus_3d: Torus3d, cells: &Packed) -> Result<()> {
        self.shown = Some(Voxels {
            torus_3d,
            row_words: 2 * cells.stride as u32,
            cells: commands.storage_of(&cells.words)?,
            bricks: commands.storage_of(&bricks_of(torus_3d, cells))?,
        });
        Ok(())
    }

    /// Draws over the rectangle of `target` with this corner and size.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        target: &TextureView,
        [corner, size]: [Pixel; 2],
        viewpoint: &Viewpoint,
        palette: &Palette,
    ) -> Result<()> {
        let Some(voxels) = &self.shown else { return Ok(()) };
        commands.upload(&self.view, &[View::new(voxels, size, viewpoint, palette)])?;
        let cells: &Buffer = &voxels.cells;
        let bricks: &Buffer = &voxels.bricks;
        let group = self.groups.get([cells.clone(), bricks.clone()], || {
            let resources = [&self.view, cells, bricks].map(Buffer::as_entire_binding);
            self.gpu.bind_group(&self.pipeline.get_bind_group_layout(0), resources)
        });
        let mut pass = begin_pass(&mut commands.encoder, target, None);
        pass.set_viewport(corner[0] as f32, corner[1] as f32, size[0] as f32, size[1] as f32, 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..4, 0..1);
        Ok(())
    }
}
