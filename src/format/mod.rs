//! Pattern files. `docs/formats.md` describes each format and the limits.

mod apgcode;
mod bundle;
mod contents;
mod dblife;
mod detect;
mod draft;
mod endless;
mod files;
mod header;
mod life;
mod line_kinds;
mod loss;
mod macrocell;
mod mcell;
mod notes;
mod pasted;
mod pattern_file;
mod picture;
mod plaintext;
mod rle;
mod runs;
mod solid;
mod source;
mod stated_rule;
mod target;
mod text;

use std::io::Write;

use num_bigint::BigUint;

pub use apgcode::{apgcode_strips, is_apgcode};
pub use draft::Draft;
pub use files::{MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, has_pattern_extension, read, read_file};
pub use loss::Loss;
pub use notes::Notes;
pub use pattern_file::PatternFile;
pub use target::{Diverted, Target, is_same_file};
pub use target::{check_writable, write_atomically};
pub(crate) use target::{open_atomically, stem};

use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Point, Rect, Universe};

/// Longer numbers take quadratic time to read.
const MAX_GENERATION_DIGITS: usize = 20_000;

/// Reads a pattern in any format, told by its content. The text may be as a forum, a chat or an e-mail hands it over.
pub fn parse(text: &str) -> Result<Draft> {
    detect::read(source::Source::new(text, &mut std::iter::empty()))
}

/// Fails if a file with this generation could not be read back.
pub fn check_generation(generation: &BigUint) -> Result<()> {
    // A digit is more than three bits, so an ordinary number need not be spelt out.
    if generation.bits() > 3 * MAX_GENERATION_DIGITS as u64 && generation.to_string().len() > MAX_GENERATION_DIGITS {
        return Err(bad_input!("the generation passes the limit of 20,000 digits for a file"));
    }
    Ok(())
}

/// The formats that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
}

impl Format {
    /// The most compact format that holds all of a universe.
    pub fn fullest_for(universe: &Universe) -> Self {
        if universe.rule.has_colours() { Self::Rle } else { Self::Macrocell }
    }

    /// Fails if this format would lose the universe's rule, grid, background or generation.
    pub fn check_holds(self, universe: &Universe) -> Result<()> {
        check_generation(&universe.generation)?;
        let name = match self {
            Self::Rle => return Ok(()),
            _ if universe.rule.has_colours() => {
                return Err(bad_input!("only RLE can hold Immigration's colours; save as .rle"));
            }
            Self::Macrocell => return Ok(()),
            Self::Plaintext => "plaintext",
            Self::Life106 => "Life 1.06",
        };
        if universe.rule != Rule::life() || !universe.topology.is_plane() {
            Err(bad_input!("{name} cannot hold the rule {}; save as .rle or .mc", universe.rule_name()))
        } else if universe.background.is_some() {
            Err(bad_input!("{name} cannot hold an endless background; save as .rle or .mc"))
        } else {
            Ok(())
        }
    }

    pub fn text_of(self, universe: &Universe, notes: &Notes) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(universe, notes, &mut bytes).map(|()| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn write(self, universe: &Universe, notes: &Notes, out: &mut dyn Write) -> Result<()> {
        self.check_holds(universe)?;
        let (directives, body) = endless::describe(universe, self)?;
        if body.cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(bad_input!("the pattern has moved past the coordinate limit of ±10^17, so it cannot be saved"));
        }
        let contents = contents::Contents { universe: &body, cells: &body.cells, notes, directives: &directives };
        let written = match self {
            Self::Rle => runs::write(&contents, out),
            Self::Plaintext => plaintext::write(&contents, out),
            Self::Life106 => life::write(&contents, out),
            Self::Macrocell => macrocell::write(&contents, out),
        };
        written.map_err(|error| {
            error.downcast::<Error>().unwrap_or_else(|error| Error::system("write the pattern", error))
        })
    }
}

/// Writes bare RLE for a clipboard: the rectangle of this `size` at the origin, which holds all the cells.
pub fn write_clipping(universe: &Universe, size: Point, out: &mut dyn Write) -> Result<()> {
    runs::write_framed(universe, Rect::sized(Point::ZERO, size), out)
        .map_err(|error| Error::system("write the pattern", error))
}

/// The error for a pattern that `format` would have to spell out at unreadable length.
fn too_large_for(format: &str) -> std::io::Error {
    std::io::Error::other(bad_input!("the pattern is too large for {format}; macrocell (.mc) holds far more"))
}

/// The error for a format with no end mark, in which the cells of two patterns would run together.
fn second_pattern() -> Error {
    bad_input!("a second pattern starts here; save each in a file of its own")
}
