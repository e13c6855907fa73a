//! What the flat view and the 3D view both ask of wgpu.

use wgpu::{CommandEncoder, TextureFormat, TextureView};

use crate::Result;
use crate::engine::gpu::Gpu;

/// The channels of 0xRRGGBB from 0 to 1, and an alpha of 1.
pub(super) fn rgba(colour: u32) -> [f32; 4] {
    [colour >> 16, colour >> 8, colour, 255].map(|channel| f32::from(channel as u8) / 255.0)
}

/// For a shader that draws rectangles as strips of two triangles.
pub(super) fn render_pipeline(
    gpu: &Gpu,
    name: &str,
    source: String,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    format: TextureFormat,
) -> Result<wgpu::RenderPipeline> {
    gpu.compiling(name, || {
        let module = &gpu.shader(name, source);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    })
}

/// A pass that draws over what is in `target`, or clears it to a colour first.
pub fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    target: &TextureView,
    clear: Option<u32>,
) -> wgpu::RenderPass<'a> {
    let load = match clear {
        Some(colour) => {
            let [r, g, b, a] = rgba(colour).map(f64::from);
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
        }
        None => wgpu::LoadOp::Load,
    };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor)
}
