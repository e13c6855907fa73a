//! The colour of each state, within a theme.

use super::Theme;
use crate::rule::{Colour, Rule, State};
use crate::universe::raster::StateColours;

/// On a light ground, no state is brighter than this.
const BRIGHTEST_INK: f32 = 0.55;
/// On a dark ground, no state is darker than this.
const DARKEST_INK: f32 = 0.07;

/// Red, green and blue, from 0 to 1.
type Rgb = [f32; 3];

fn luma([red, green, blue]: Rgb) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

/// Customary colours were chosen for a black ground. On a light one, what stood out must still do so, and what was faint
/// must still be faint. So light and dark are swapped, and hues are kept.
fn for_light_ground(rgb: Rgb) -> Rgb {
    let [red, green, blue] = rgb;
    let twice_lightness = red.max(green).max(blue) + red.min(green).min(blue);
    let swapped = rgb.map(|channel| channel + 1.0 - twice_lightness);
    let was_faint = luma(rgb) < 0.2 && twice_lightness < 0.9;
    if was_faint {
        return swapped.map(|channel| 0.5 * channel + 0.42);
    }
    let dimming = (BRIGHTEST_INK / luma(swapped)).min(1.0);
    swapped.map(|channel| channel * dimming)
}

/// The theme's ground is not quite black, so the darkest colours are lifted clear of it.
fn for_dark_ground(rgb: Rgb) -> Rgb {
    let lift = (2.0 * DARKEST_INK - luma(rgb)).max(0.0);
    rgb.map(|channel| channel + lift)
}

/// Greens become blues, so that they are told from reds and yellows.
fn for_colour_blind_eyes([red, green, blue]: Rgb) -> Rgb {
    let greenness = (green - red.max(blue)).max(0.0);
    [red + 0.3 * greenness, green - 0.25 * greenness, blue + greenness]
}

impl Theme {
    /// sRGB, as 0xRRGGBB. `state` must be one of the rule's.
    pub fn colour_of(self, rule: &Rule, state: State) -> u32 {
        let palette = self.palette();
        match rule.state_info(state).colour {
            Colour::Dead => palette.dead,
            Colour::Live => palette.live,
            Colour::Second => palette.second,
            Colour::Customary(colour) => self.adapted(colour),
        }
    }

    /// What an engine needs to draw the rule's cells.
    pub fn state_colours(self, rule: &Rule) -> StateColours {
        let coloured_states = if rule.has_many_states() { rule.states() } else { 0 };
        (0..=State::MAX).take(coloured_states).map(|state| self.colour_of(rule, state)).collect()
    }

    /// A customary colour, as it is drawn on this theme's ground.
    pub(super) fn adapted(self, colour: u32) -> u32 {
        let [_, bytes @ ..] = colour.to_be_bytes();
        let mut rgb = bytes.map(|channel| f32::from(channel) / 255.0);
        if self == Self::Clear {
            rgb = for_colour_blind_eyes(rgb);
        }
        rgb = if self.palette().is_dark { for_dark_ground(rgb) } else { for_light_ground(rgb) };
        let [red, green, blue] = rgb.map(|channel| (255.0 * channel).round() as u8);
        u32::from_be_bytes([0, red, green, blue])
    }
}
