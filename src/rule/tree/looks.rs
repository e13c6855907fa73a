//! Reading `@NAMES` and `@COLORS`. As in Golly, a line that means nothing is passed over.

use std::array;

use super::sections::Section;
use crate::rule::Colour;

/// Red, green and blue.
type Rgb = [u8; 3];

/// Where a file gives no colours, its states go from red to yellow, as in Golly.
const DEFAULT_GRADIENT: [Rgb; 2] = [[255, 0, 0], [255, 255, 0]];

/// The name of each state that has one.
pub fn names(section: Option<Section>, states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for line in section.iter().flat_map(|section| section.lines_with(|line| line)) {
        if let Some((state, name)) = line.text.split_once(char::is_whitespace)
            && let Some(slot) = state.parse().ok().and_then(|state: usize| names.get_mut(state))
        {
            *slot = Some(name.trim().to_owned());
        }
    }
    names
}

/// The colour of each state. Empty space always has the theme's.
pub fn colours(section: Option<Section>, states: usize) -> Vec<Colour> {
    if states == 2 {
        return vec![Colour::Dead, Colour::Live];
    }
    let mut given: Vec<Option<Rgb>> = vec![None; states];
    for line in section.iter().flat_map(Section::lines) {
        let words = line.text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
        let numbers: Vec<u8> = words.map_while(|word| word.parse().ok()).collect();
        match numbers[..] {
            [r1, g1, b1, r2, g2, b2, ..] => {
                for (state, colour) in given.iter_mut().enumerate().skip(1) {
                    *colour = Some(along([[r1, g1, b1], [r2, g2, b2]], state, states));
                }
            }
            [state, red, green, blue, ..] if usize::from(state) < states => {
                given[usize::from(state)] = Some([red, green, blue])
            }
            _ => {}
        }
    }

    let has_light_ground = given[0].is_some_and(|ground| twice_lightness(ground) > 350);
    let colour_of = |state: usize| {
        let [red, green, blue] = match given[state] {
            Some(rgb) if has_light_ground => for_black_ground(rgb),
            Some(rgb) => rgb,
            None => along(DEFAULT_GRADIENT, state, states),
        };
        Colour::Customary(u32::from_be_bytes([0, red, green, blue]))
    };
    [Colour::Dead].into_iter().chain((1..states).map(colour_of)).collect()
}

/// The colour of `state` in a gradient that runs from state 1 to the last.
fn along([first, last]: [Rgb; 2], state: usize, states: usize) -> Rgb {
    let gone = state - 1;
    let left = states - 1 - state;
    array::from_fn(|channel| {
        ((usize::from(first[channel]) * left + usize::from(last[channel]) * gone) / (gone + left)) as u8
    })
}

fn twice_lightness([red, green, blue]: Rgb) -> i16 {
    i16::from(red.max(green).max(blue)) + i16::from(red.min(green).min(blue))
}

/// Themes take colours that were chosen for a black ground. So those for a light one have light and dark swapped.
fn for_black_ground(rgb: Rgb) -> Rgb {
    rgb.map(|channel| (i16::from(channel) + 255 - twice_lightness(rgb)) as u8)
}
