//! The 3D view.

use std::sync::Arc;

use wgpu::{Buffer, BufferUsages, TextureFormat, TextureView};

use super::passes::{begin_pass, render_pipeline, rgba};
use super::{Palette, Pixel};
use crate::Result;
use crate::engine::gpu::{BindCache, Commands, Gpu, Lease};
use crate::universe::{Packed, Solid};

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
        (self.turn, self.tilt) = ((self.turn + turn) % std::f32::consts::TAU, (self.tilt + tilt).clamp(-1.55, 1.55));
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.3, 200.0);
    }
}

pub struct SolidRenderer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    view: Buffer,
    /// By the buffers of cells and of bricks.
    groups: BindCache<[Buffer; 2]>,
    shown: Option<Voxels>,
}

struct Voxels {
    solid: Solid,
    /// Words in a row.
    stride: usize,
    cells: Arc<Lease>,
    bricks: Arc<Lease>,
}

pub fn shader_source() -> String {
    format!("const BRICK = {BRICK}u;\n{}", include_str!("../../shaders/solid.wgsl"))
}

impl SolidRenderer {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: render_pipeline(gpu, "the 3D view", shader_source(), &[], format)?,
            view: gpu.buffer("the 3D view", 0, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            groups: BindCache::new(gpu),
            shown: None,
        })
    }

    pub fn update(&mut self, commands: &mut Commands, solid: Solid, cells: &Packed) -> Result<()> {
        let [across, down, deep] = solid.sides().map(|side| (side as usize).div_ceil(BRICK));
        let mut bricks = vec![0u32; across * down * deep];
        for (number, row) in cells.words.chunks(cells.stride).enumerate() {
            let (y, z) = (number % solid.height as usize, number / solid.height as usize);
            let bricks = &mut bricks[(z / BRICK * down + y / BRICK) * across..][..across];
            bricks
                .iter_mut()
                .zip(bytemuck::cast_slice::<u64, u8>(row))
                .for_each(|(brick, &byte)| *brick |= u32::from(byte));
        }
        let stride = 2 * cells.stride;
        let cells = commands.storage_of(&cells.words)?;
        self.shown = Some(Voxels { solid, stride, cells, bricks: commands.storage_of(&bricks)? });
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
        let Some(Voxels { solid, stride, cells, bricks }) = &self.shown else { return Ok(()) };
        let sides = solid.sides().map(|side| side as f32);
        let ((sin_turn, cos_turn), (sin_tilt, cos_tilt)) = (viewpoint.turn.sin_cos(), viewpoint.tilt.sin_cos());
        let forward = [-sin_turn * cos_tilt, sin_tilt, cos_turn * cos_tilt];
        let (right, down) = ([cos_turn, 0.0, sin_turn], [sin_turn * sin_tilt, cos_tilt, -cos_turn * sin_tilt]);
        let distance =
            sides[0].hypot(sides[1]).hypot(sides[2]) / 2.0 * (1.0 + LENS * LENS).sqrt() / LENS / viewpoint.zoom;
        let eye = [0, 1, 2].map(|axis| sides[axis] / 2.0 - forward[axis] * distance);
        let pixel = 2.0 * LENS / size[0].min(size[1]) as f32;
        let scaled = |[x, y, z]: [f32; 3], factor: f32| [x * factor, y * factor, z * factor, 0.0];
        // In the order of `View` in `shaders/solid.wgsl`.
        let view = [
            [palette.dead, palette.live, palette.old, palette.accent].map(rgba).as_flattened(),
            &scaled(eye, 1.0),
            &scaled(forward, 1.0),
            &scaled(right, pixel * size[0] as f32 / 2.0),
            &scaled(down, pixel * size[1] as f32 / 2.0),
            &sides,
            &[viewpoint.marked_slice.unwrap_or(-1) as f32, *stride as f32, pixel, viewpoint.cuts_away.into()],
        ]
        .concat();
        commands.upload(&self.view, &view)?;
        let group = self.groups.get([Buffer::clone(cells), Buffer::clone(bricks)], || {
            let resources = [&self.view, &***cells, &***bricks].map(Buffer::as_entire_binding);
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
