//! Reading `@ICONS`: small pictures that stand for the states when cells are large on the screen.

use foldhash::HashMap;

use super::sections::{Line, Section};
use crate::error::{Result, bad_input, excerpt};
use crate::rule::State;

/// The sizes that the format has. Pictures of any other are passed over.
const SIDES: [usize; 3] = [7, 15, 31];
/// The size at which the shapes that have names are drawn.
const SHAPE_SIDE: usize = 31;

/// A rule's icons, at each size that its file has.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Icons {
    sets: Vec<IconSet>,
}

/// Square pictures of one size, for state 1 onwards.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IconSet {
    pub side: usize,
    /// Whether pixels show their own colours, with black for the ground. Otherwise they are greys, which say how much
    /// of the state's colour to put on the ground.
    pub is_coloured: bool,
    /// There is at least one picture.
    pixels: Vec<u32>,
}

impl Icons {
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The set for cells of `side` pixels: the smallest that is at least as large, or else the largest.
    pub fn for_side(&self, side: usize) -> Option<&IconSet> {
        self.sets.iter().find(|set| set.side >= side).or(self.sets.last())
    }

    pub(super) fn read(section: Section) -> Result<Self> {
        let lines: Vec<Line> = section.lines_with(|line| line).collect();
        let mut sets = Vec::new();
        for part in lines.chunk_by(|_, next| !next.text.starts_with(char::is_alphabetic)) {
            match part[0].text {
                "XPM" => sets.extend(read_xpm(part)?),
                "circles" => sets.push(shapes(&[|x, y| x * x + y * y <= 0.85])),
                "diamonds" => sets.push(shapes(&[|x, y| x.abs() + y.abs() <= 0.97])),
                "hexagons" => sets.push(shapes(&[|x, y| x.abs().max(y.abs()).max((x - y).abs()) <= 0.92])),
                // A square stands for two triangles, and state 3 for both of them.
                "triangles" => sets.push(shapes(&[|x, y| y > x, |x, y| y < x, |x, y| (x - y).abs() > 0.06])),
                _ => {}
            }
        }
        sets.sort_by_key(|set| set.side);
        Ok(Self { sets })
    }
}

impl IconSet {
    /// The picture for any state but 0, row by row, as 0xRRGGBB. States past the last picture share it.
    pub fn icon(&self, state: State) -> &[u32] {
        let area = self.side * self.side;
        let number = usize::from(state).clamp(1, self.pixels.len() / area) - 1;
        &self.pixels[number * area..][..area]
    }
}

/// Draws smooth grey shapes. Each says whether it covers a point, where the icon runs from -1 to 1 rightwards and downwards.
fn shapes(shapes: &[fn(f32, f32) -> bool]) -> IconSet {
    const SAMPLES: usize = 4;
    let position =
        |pixel: usize, sample: usize| (2 * (pixel * SAMPLES + sample) + 1) as f32 / (SHAPE_SIDE * SAMPLES) as f32 - 1.0;
    let mut pixels = Vec::new();
    for covers in shapes {
        for pixel in 0..SHAPE_SIDE * SHAPE_SIDE {
            let is_covered = |&sample: &usize| {
                covers(position(pixel % SHAPE_SIDE, sample % SAMPLES), position(pixel / SHAPE_SIDE, sample / SAMPLES))
            };
            let grey = 255 * (0..SAMPLES * SAMPLES).filter(is_covered).count() / (SAMPLES * SAMPLES);
            pixels.push(0x010101 * grey as u32);
        }
    }
    IconSet { side: SHAPE_SIDE, is_coloured: false, pixels }
}

/// Reads the lines from one that says `XPM`. Their quoted strings are a header, the colours, and the rows of pixels.
fn read_xpm(lines: &[Line]) -> Result<Option<IconSet>> {
    let mut strings =
        lines.iter().filter_map(|line| Some(Line { text: line.text.strip_prefix('"')?.split('"').next()?, ..*line }));
    let mut next_string =
        || strings.next().ok_or_else(|| bad_input!("the icons end too soon").at_line(lines[lines.len() - 1].number));

    let header = next_string()?;
    let numbers: Vec<usize> = header.text.split_whitespace().map_while(|word| word.parse().ok()).collect();
    let [side, height @ (1..), colours, code_length @ 1..=2, ..] = numbers[..] else {
        return header
            .locate(Err(bad_input!("icons start with their width, height, colours and 1 or 2 characters a pixel")));
    };
    if !SIDES.contains(&side) {
        return Ok(None);
    }
    if height % side != 0 {
        return header.locate(Err(bad_input!("the icons' height, {height}, is not a multiple of their width, {side}")));
    }

    let mut palette: HashMap<&[u8], u32> = HashMap::default();
    for _ in 0..colours {
        let line = next_string()?;
        let (code, colour) = line.locate(read_colour(line.text, code_length))?;
        palette.insert(code, colour);
    }
    let mut pixels = Vec::new();
    for _ in 0..height {
        let row = next_string()?;
        if row.text.len() != side * code_length {
            return row.locate(Err(bad_input!("a row of these icons needs {} characters", side * code_length)));
        }
        for code in row.text.as_bytes().chunks(code_length) {
            let unknown = || bad_input!("the icons have no colour {:?}", String::from_utf8_lossy(code));
            pixels.push(row.locate(palette.get(code).copied().ok_or_else(unknown))?);
        }
    }
    let is_coloured = palette.values().any(|&colour| colour != 0x010101 * (colour & 0xff));
    Ok(Some(IconSet { side, is_coloured, pixels }))
}

/// Reads a string such as `A c #FF8000`. Painting programs may write `None`, or four digits for each channel.
fn read_colour(text: &str, code_length: usize) -> Result<(&[u8], u32)> {
    let read = || {
        let (code, rest) = text.split_at_checked(code_length)?;
        let value = rest.split_whitespace().last()?;
        if value.eq_ignore_ascii_case("none") {
            return Some((code.as_bytes(), 0));
        }
        let digits = value.strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 12))?;
        let channel = |number: usize| u8::from_str_radix(digits.get(number * digits.len() / 3..)?.get(..2)?, 16).ok();
        Some((code.as_bytes(), u32::from_be_bytes([0, channel(0)?, channel(1)?, channel(2)?])))
    };
    read().ok_or_else(|| bad_input!("{} is not a colour such as \"A c #FF8000\"", excerpt(text)))
}
