//! Pattern files. `docs/formats.md` describes each format and the limits.

mod apgcode;
mod draft;
mod endless;
mod files;
mod life;
mod macrocell;
mod plaintext;
mod rle;
mod runs;
mod solid;
mod text;

use std::io::Write;

pub use apgcode::{apgcode_strips, is_apgcode};
pub use draft::{Draft, Notes, PatternFile};
pub use files::{MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, Target, read, read_file};
pub(crate) use files::{check_writable, open_atomically, write_atomically, write_failure};
use text::lines;

use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Point, Rect, Universe};

/// Reads a pattern in any format, told by its content.
pub fn parse(text: &str) -> Result<Draft> {
    let marked = |mark: &str| lines(text).take(100).any(|line| text::strip_prefix(line.text, mark).is_some());
    let mut body = lines(text).map(|line| line.text).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    let first = body.next().unwrap_or_default();
    if marked("[M2]") {
        macrocell::read(text)
    } else if marked("#MCell") {
        Err(bad_input!("this is MCell's format, which Agarium does not read; open it in Golly and save it as RLE"))
    } else if let Some(header) = lines(text).find(|line| rle::is_header(line.text)) {
        rle::read(text, header)
    } else if marked("#Life 1.0") || life::is_coordinate_pair(first) || (marked("#P ") && plaintext::is_row(first)) {
        life::read(text)
    } else if is_apgcode(first) && body.next().is_none() {
        apgcode::read(first)
    } else if plaintext::is_row(first) && !body.any(|line| line.contains('$')) {
        plaintext::read(text)
    } else if let Some(start) = lines(text).find(|line| line.text == first).filter(|_| rle::is_bare_body(first)) {
        rle::read(text, start)
    } else {
        Err(bad_input!("not a pattern in a known format (RLE, plaintext, Life 1.05 or 1.06, macrocell, apgcode)"))
    }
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

    /// Fails if this format would lose the universe's rule, grid or background.
    pub fn check_holds(self, universe: &Universe) -> Result<()> {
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
        if let Some(agar) = universe.background.as_ref().filter(|_| universe.topology.is_finite()) {
            agar.check_affordable(universe.topology.board())?;
        }
        let (directives, cells) = endless::describe(&universe.flattened())?;
        if cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(bad_input!("the pattern has moved past the coordinate limit of ±10^17, so it cannot be saved"));
        }
        let contents = draft::Contents { universe, cells: &cells, notes, directives: &directives };
        let written = match self {
            Self::Rle => rle::write(&contents, out),
            Self::Plaintext => plaintext::write(&contents, out),
            Self::Life106 => life::write(&contents, out),
            Self::Macrocell => macrocell::write(&contents, out),
        };
        written.map_err(|error| error.downcast::<Error>().unwrap_or_else(|error| Error::Failure(error.to_string())))
    }
}

/// Writes bare RLE for a clipboard: the rectangle of this `size` at the origin, which holds all the cells.
pub fn write_clipping(universe: &Universe, size: Point, out: &mut dyn Write) -> Result<()> {
    rle::write_framed(universe, Rect::sized(Point::ZERO, size), out).map_err(|error| Error::Failure(error.to_string()))
}

/// The error for a pattern that `format` would have to spell out at unreadable length.
fn too_large_for(format: &str) -> std::io::Error {
    std::io::Error::other(bad_input!("the pattern is too large for {format}; save it as .mc, or save a region"))
}
