//! Which rectangles of the board a view needs.

use super::Camera;
use crate::universe::raster::Blocks;
use crate::universe::{Axis, Image, Rect, Topology};

/// Copies of a very thin board are drawn only this far each way.
const MOST_LAPS: i64 = 1024;
const MOST_LAPS_BOTH_WAYS: i64 = 128;
/// The longest side of a texture that every GPU has, and the most words in a patch.
const MOST_SIDE: u32 = 8192;
const MOST_WORDS: usize = 24 << 20;
/// One block of this scale is about as large as the coordinate limit.
const COARSEST_SCALE: u32 = 56;
/// Pixels beyond the view that are made ready, for the drag that comes before the next picture.
const MARGIN: f64 = 48.0;

/// The copies of the board that show within `margin` pixels of the view.
pub fn images(camera: &Camera, topology: &Topology, margin: f64) -> Vec<Image> {
    let mut view = camera.visible(margin);
    let is_crowded = Axis::BOTH.iter().all(|&axis| (1..view.size()[axis] / 16).contains(&topology.size[axis]));
    let laps = if is_crowded { MOST_LAPS_BOTH_WAYS } else { MOST_LAPS };
    for axis in Axis::BOTH.into_iter().filter(|&axis| topology.size[axis] > 0 && topology.is_glued()) {
        let reach = laps * topology.size[axis];
        view.min[axis] = view.min[axis].max(camera.centre[axis] - reach);
        view.max[axis] = view.max[axis].min(camera.centre[axis] + reach);
    }
    let mut images = Vec::new();
    topology.for_each_image(view, |image| images.push(image));
    images
}

/// Rasters that together show the view, with blocks about the size of a pixel.
pub fn patches(camera: &Camera, topology: &Topology, has_colours: bool) -> Vec<Blocks> {
    let mut rects: Vec<Rect> = Vec::new();
    for image in images(camera, topology, MARGIN) {
        let mut rect = image.on_board();
        while let Some(index) = rects.iter().position(|other| other.intersection(rect).is_some()) {
            rect = rect.union(rects.swap_remove(index));
        }
        rects.push(rect);
    }
    let at_scale = |scale: u32| rects.iter().map(move |&rect| Blocks::covering(rect, topology.anchor(), scale));
    let fits = |blocks: Blocks| blocks.columns.max(blocks.rows) <= MOST_SIDE && blocks.words(has_colours) <= MOST_WORDS;
    let finest = (-camera.zoom.log2()).round().max(0.0) as u32;
    let scale = (finest..COARSEST_SCALE).find(|&scale| at_scale(scale).all(fits)).unwrap_or(COARSEST_SCALE);
    at_scale(scale).collect()
}
