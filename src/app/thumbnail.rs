//! Small pictures of cells, for lists, previews, ghosts and the minimap.

use egui::{Color32, ColorImage, Context, TextureHandle, TextureOptions, Ui, Vec2};

use crate::engine::{Raster, Texels};
use crate::render::Theme;
use crate::universe::raster::{Blocks, DENSITY_SHIFT, DIFFERING};
use crate::universe::{Rect, Universe};

/// White where there are cells and clear where there are none, to be tinted. A background is fainter.
pub fn of_raster(raster: &Raster) -> ColorImage {
    let Texels::Host(texels) = &raster.cells else { return ColorImage::filled([1, 1], Color32::TRANSPARENT) };
    let pixels = texels.iter().enumerate().map(|(index, &texel)| {
        let (live, strength) = match &raster.background {
            Some(background) if texel < DIFFERING => (background[index], 130.0),
            _ => (texel % DIFFERING, 255.0),
        };
        let density = live as f32 / (1 << DENSITY_SHIFT) as f32;
        Color32::from_white_alpha(if live == 0 { 0 } else { (strength * (0.45 + 0.55 * density.sqrt())) as u8 })
    });
    ColorImage::new([raster.blocks.columns as usize, raster.blocks.rows as usize], pixels.collect())
}

/// The cells of `rect` in at most `side` pixels each way, and the rectangle that the image really covers.
pub fn of(universe: &Universe, rect: Rect, side: u32) -> (ColorImage, Rect) {
    let blocks = Blocks::within_side(rect, rect.min, side);
    (of_raster(&Raster::of(universe, blocks)), blocks.rect())
}

pub fn upload(context: &Context, image: ColorImage) -> TextureHandle {
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture("cells", image, options)
}

/// Shows a thumbnail as large as fits in `size`, on the theme's ground. Returns where the image went.
pub fn show(ui: &mut Ui, texture: Option<&TextureHandle>, size: Vec2, theme: Theme) -> egui::Rect {
    let (palette, (frame, _)) = (theme.palette(), ui.allocate_exact_size(size, egui::Sense::hover()));
    ui.painter().rect_filled(frame, 3.0, super::style::colour(palette.dead));
    let Some(texture) = texture else { return frame };
    let fitting = (size / texture.resolution_vec2()).min_elem();
    // Whole pixels a cell keep an agar even.
    let pixels = fitting * ui.pixels_per_point();
    let zoom = if pixels >= 1.0 { pixels.floor() / ui.pixels_per_point() } else { fitting };
    let rect = egui::emath::GuiRounding::round_to_pixels(
        egui::Rect::from_center_size(frame.center(), texture.resolution_vec2() * zoom),
        ui.pixels_per_point(),
    );
    egui::Image::from_texture(texture).tint(super::style::colour(palette.live)).paint_at(ui, rect);
    rect
}
