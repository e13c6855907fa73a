//! Small pictures of cells, for lists, previews, ghosts and the minimap.

use egui::emath::GuiRounding;
use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureOptions, Ui, Vec2};

use super::style::colour;
use crate::engine::{Raster, Texels};
use crate::render::{Palette, Theme};
use crate::universe::raster::{Blocks, DENSITY_SHIFT, DIFFERING};
use crate::universe::{Rect, Universe};

/// How opaque a full block of an undisturbed background is.
const BACKGROUND_OPACITY: f32 = 0.5;
/// The share of a full block's opacity that a block with one cell has, so that it is still seen.
const FAINTEST: f32 = 0.45;

/// It is clear where there are no cells.
#[derive(Clone)]
pub struct Thumbnail {
    pub texture: TextureHandle,
    /// The cells that it really covers.
    pub covered: Rect,
    /// Whether it is in the colours of its states. If not, it is white, to be tinted.
    has_colours: bool,
}

impl Thumbnail {
    /// The cells of `rect`, in at most `side` pixels each way.
    pub fn new(context: &Context, universe: &Universe, rect: Rect, side: u32, theme: Theme) -> Self {
        let blocks = Blocks::within_side(rect, rect.min, side);
        Self::of_raster(context, &Raster::of(universe, blocks, &theme.state_colours(&universe.rule)))
    }

    pub fn of_raster(context: &Context, raster: &Raster) -> Self {
        let options = TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };
        let texture = context.load_texture("cells", image_of(raster), options);
        Self { texture, covered: raster.blocks.rect(), has_colours: raster.has_colours }
    }

    /// The tint to draw it with, where cells with no colours of their own are to be `plain`.
    pub fn tint(&self, plain: Color32) -> Color32 {
        if self.has_colours { Color32::WHITE } else { plain }
    }
}

fn image_of(raster: &Raster) -> ColorImage {
    let Texels::Host(cells) = &raster.cells else { return ColorImage::filled([1, 1], Color32::TRANSPARENT) };
    let count = raster.blocks.count();
    let pixel = |texels: &[u32], index: usize| {
        let live = texels[index] % DIFFERING;
        if live == 0 {
            return Color32::TRANSPARENT;
        }
        let density = live as f32 / (1 << DENSITY_SHIFT) as f32;
        let ink = if raster.has_colours { colour(texels[count + index]) } else { Color32::WHITE };
        ink.gamma_multiply((FAINTEST + (1.0 - FAINTEST) * density.sqrt()).min(1.0))
    };
    let pixels = (0..count).map(|index| match &raster.background {
        Some(background) if cells[index] < DIFFERING => pixel(background, index).gamma_multiply(BACKGROUND_OPACITY),
        _ => pixel(cells, index),
    });
    ColorImage::new([raster.blocks.columns as usize, raster.blocks.rows as usize], pixels.collect())
}

/// Shows a thumbnail as large as fits in `size`, on the theme's ground. Returns where the image went.
pub fn show(ui: &mut Ui, thumbnail: Option<&Thumbnail>, size: Vec2, palette: &Palette) -> egui::Rect {
    let (frame, _) = ui.allocate_exact_size(size, egui::Sense::hover());
    ui.painter().rect_filled(frame, 3.0, colour(palette.dead));
    let Some(thumbnail) = thumbnail else { return frame };
    let resolution = thumbnail.texture.resolution_vec2();
    let fitting_zoom = (size / resolution).min_elem();
    // Whole pixels a cell keep an agar even.
    let pixels_a_cell = fitting_zoom * ui.pixels_per_point();
    let zoom = if pixels_a_cell >= 1.0 { pixels_a_cell.floor() / ui.pixels_per_point() } else { fitting_zoom };
    let rect = egui::Rect::from_center_size(frame.center(), resolution * zoom).round_to_pixels(ui.pixels_per_point());
    egui::Image::from_texture(&thumbnail.texture).tint(thumbnail.tint(colour(palette.live))).paint_at(ui, rect);
    rect
}
