//! The formats that can be written, and what each can hold.

use std::io::Write;

use super::codec::contents::Contents;
use super::codec::{life, macrocell, plaintext, rle};
use super::endless::{self, Described};
use super::limits::check_generation;
use super::notes::Notes;
use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Point, Rect, Universe};

/// The formats that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
}

impl Format {
    /// Fails if this format would lose the universe's rule, grid, background or generation.
    pub fn check_holds(self, universe: &Universe) -> Result<()> {
        check_generation(&universe.generation)?;
        let name = match self {
            Self::Rle | Self::Macrocell => return Ok(()),
            Self::Plaintext => "plaintext",
            Self::Life106 => "Life 1.06",
        };
        if universe.rule != Rule::life() || !universe.topology.is_plane() {
            Err(bad_input!("{name} cannot hold the rule {}; save as .rle or .mc", universe.rule_name()))
        } else if universe.background().is_some() {
            Err(bad_input!("{name} cannot hold an endless background; save as .rle or .mc"))
        } else {
            Ok(())
        }
    }

    /// The whole text of a file in this format.
    pub fn text_of(self, universe: &Universe, notes: &Notes) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(universe, notes, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn write(self, universe: &Universe, notes: &Notes, out: &mut dyn Write) -> Result<()> {
        self.check_holds(universe)?;
        let Described { lines, body } = endless::describe(universe, self == Self::Macrocell)?;
        if body.cells.bounds().is_some_and(|bounds| !Rect::ALLOWED.encloses(bounds)) {
            return Err(bad_input!("the pattern has moved past the coordinate limit of ±10^17, so it cannot be saved"));
        }
        let contents = Contents { universe: &body, notes, background_lines: &lines };
        let written = match self {
            Self::Rle => rle::write(&contents, out),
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
    rle::write_framed(universe, Rect::sized(Point::ZERO, size), out)
        .map_err(|error| Error::system("write the pattern", error))
}
