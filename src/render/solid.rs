//! The 3D view.

use wgpu::{Buffer, BufferUsages, RenderPass, TextureFormat};

use super::passes::{render_pipeline, rgba};
use super::{Palette, Pixel};
use crate::engine::gpu::Gpu;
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
    /// The size, the words in a row, the cells and the bricks.
    shown: Option<(Solid, usize, [Buffer; 2])>,
}

pub fn shader_source() -> String {
    format!("const BRICK = {BRICK}u;\n{}", include_str!("../../shaders/solid.wgsl"))
}

impl SolidRenderer {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        Self { gpu: gpu.clone(), pipeline: render_pipeline(gpu, &shader_source(), &[], format), shown: None }
    }

    pub fn update(&mut self, solid: Solid, cells: &Packed) {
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
        let buffers = [
            self.gpu.buffer_of(&cells.words, BufferUsages::STORAGE),
            self.gpu.buffer_of(&bricks, BufferUsages::STORAGE),
        ];
        self.shown = Some((solid, 2 * cells.stride, buffers));
    }

    /// Fills the pass's viewport, which is of this `size`.
    pub fn draw(&self, pass: &mut RenderPass, size: Pixel, viewpoint: &Viewpoint, palette: &Palette) {
        let Some((solid, stride, [cells, bricks])) = &self.shown else { return };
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
        let view = self.gpu.buffer_of(&view, BufferUsages::UNIFORM);
        let resources = [&view, cells, bricks].map(Buffer::as_entire_binding);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.gpu.bind_group(&self.pipeline.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..4, 0..1);
    }
}
