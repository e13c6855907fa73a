//! Small pictures of cells, for lists, previews, ghosts and the minimap.

use egui::emath::GuiRounding;
use egui::{Color32, ColorImage, Context, TextureHandle, TextureOptions, Ui, Vec2};

use super::style::colour;
use crate::engine::{Raster, Texels};
use crate::render::Palette;
use crate::universe::raster::{Blocks, DENSITY_SHIFT, DIFFERING};
use crate::universe::{Rect, Universe};

/// How opaque a full block is: of cells, and of an undisturbed background.
const CELL_ALPHA: f32 = 255.0;
const BACKGROUND_ALPHA: f32 = 130.0;
/// The share of that which a block with one cell has, so that it is still seen.
const FAINTEST: f32 = 0.45;

pub struct Thumbnail {
    pub image: ColorImage,
    /// The rectangle that the image really covers.
    pub covered: Rect,
}

/// White where there are cells and clear where there are none, to be tinted. A background is fainter.
pub fn of_raster(raster: &Raster) -> ColorImage {
    let Texels::Host(texels) = &raster.cells else { return ColorImage::filled([1, 1], Color32::TRANSPARENT) };
    let pixels = texels.iter().enumerate().map(|(index, &texel)| match &raster.background {
        Some(background) if texel < DIFFERING => shade(background[index], BACKGROUND_ALPHA),
        _ => shade(texel % DIFFERING, CELL_ALPHA),
    });
    ColorImage::new([raster.blocks.columns as usize, raster.blocks.rows as usize], pixels.collect())
}

fn shade(live: u32, full_alpha: f32) -> Color32 {
    if live == 0 {
        return Color32::TRANSPARENT;
    }
    let density = live as f32 / (1 << DENSITY_SHIFT) as f32;
    Color32::from_white_alpha((full_alpha * (FAINTEST + (1.0 - FAINTEST) * density.sqrt())) as u8)
}

/// The cells of `rect`, in at most `side` pixels each way.
pub fn of(universe: &Universe, rect: Rect, side: u32) -> Thumbnail {
    let blocks = Blocks::within_side(rect, rect.min, side);
    Thumbnail { image: of_raster(&Raster::of(universe, blocks)), covered: blocks.rect() }
}

pub fn upload(context: &Context, image: ColorImage) -> TextureHandle {
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture("cells", image, options)
}

/// As [`of`], ready to be shown.
pub fn texture(context: &Context, universe: &Universe, rect: Rect, side: u32) -> TextureHandle {
    upload(context, of(universe, rect, side).image)
}

/// Shows a thumbnail as large as fits in `size`, on the theme's ground. Returns where the image went.
pub fn show(ui: &mut Ui, texture: Option<&TextureHandle>, size: Vec2, palette: &Palette) -> egui::Rect {
    let (frame, _) = ui.allocate_exact_size(size, egui::Sense::hover());
    ui.painter().rect_filled(frame, 3.0, colour(palette.dead));
    let Some(texture) = texture else { return frame };
    let fitting_zoom = (size / texture.resolution_vec2()).min_elem();
    // Whole pixels a cell keep an agar even.
    let pixels_a_cell = fitting_zoom * ui.pixels_per_point();
    let zoom = if pixels_a_cell >= 1.0 { pixels_a_cell.floor() / ui.pixels_per_point() } else { fitting_zoom };
    let rect = egui::Rect::from_center_size(frame.center(), texture.resolution_vec2() * zoom);
    let rect = rect.round_to_pixels(ui.pixels_per_point());
    egui::Image::from_texture(texture).tint(colour(palette.live)).paint_at(ui, rect);
    rect
}
