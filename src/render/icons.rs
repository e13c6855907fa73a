//! A rule file's icons, at the size that cells are on the screen and in the colours of a theme.

use super::Theme;
use crate::rule::tree::IconSet;
use crate::rule::{Rule, State};

/// Below this many pixels a cell, an icon cannot be made out.
const LEAST_ZOOM: f64 = 7.0;
/// Beyond this, an icon's pixels are simply drawn larger.
const LARGEST_SIDE: f64 = 128.0;

/// Red, green and blue, each already multiplied by the opacity that follows them.
pub type IconPixel = [u8; 4];

/// Whether the rule has icons, and cells are large enough for them.
pub(super) fn has_icons_at(rule: &Rule, zoom: f64) -> bool {
    zoom >= LEAST_ZOOM && rule.file().is_some_and(|file| !file.icons.is_empty())
}

/// The side of the icons to draw at this zoom, in pixels.
pub(super) fn side_at(zoom: f64) -> usize {
    zoom.round().clamp(1.0, LARGEST_SIDE) as usize
}

fn opaque(colour: u32) -> IconPixel {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue, u8::MAX]
}

/// A state's icon, row by row. `None` if the rule has no icons, and for state 0.
pub fn icon(rule: &Rule, state: State, theme: Theme, side: usize) -> Option<Vec<IconPixel>> {
    let set = rule.file()?.icons.for_side(side).filter(|_| state != 0)?;
    Some(resized(&coloured(set, state, theme.colour_of(rule, state), theme), set.side, side))
}

/// The picture of every state, one after another. With no `side`, each is one pixel of the state's colour.
pub(super) fn atlas(rule: &Rule, theme: Theme, side: Option<usize>) -> Vec<IconPixel> {
    let picture = |state: State| {
        let plain = || vec![opaque(theme.colour_of(rule, state)); side.unwrap_or(1).pow(2)];
        side.and_then(|side| icon(rule, state, theme, side)).unwrap_or_else(plain)
    };
    (0..=State::MAX).take(rule.states()).flat_map(picture).collect()
}

fn coloured(set: &IconSet, state: State, state_colour: u32, theme: Theme) -> Vec<IconPixel> {
    let pixel = |&source: &u32| match source {
        0 => [0; 4],
        colour if set.is_coloured => opaque(theme.adapted(colour)),
        grey => opaque(state_colour).map(|channel| (u32::from(channel) * (grey & 0xff) / 0xff) as u8),
    };
    set.icon(state).iter().map(pixel).collect()
}

/// Each new pixel is the mean of the old ones under it, weighted by how much of them it covers.
fn resized(pixels: &[IconPixel], old_side: usize, new_side: usize) -> Vec<IconPixel> {
    // Along an axis, an old pixel is `new_side` units long, and a new one `old_side`.
    let under = |new: usize| {
        let start = new * old_side;
        let end = start + old_side;
        let overlap = move |old: usize| end.min((old + 1) * new_side) - start.max(old * new_side);
        (start / new_side..end.div_ceil(new_side)).map(move |old| (old, overlap(old)))
    };
    let mean_at = |index: usize| {
        let mut sums = [0; 4];
        for (y, height) in under(index / new_side) {
            for (x, width) in under(index % new_side) {
                for (sum, channel) in sums.iter_mut().zip(pixels[y * old_side + x]) {
                    *sum += usize::from(channel) * width * height;
                }
            }
        }
        sums.map(|sum| (sum / (old_side * old_side)) as u8)
    };
    (0..new_side * new_side).map(mean_at).collect()
}
