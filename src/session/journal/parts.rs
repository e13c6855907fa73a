//! What every version of the journal's file is made of. Patterns are the text of files, and generations decimal text.

use std::ffi::OsString;
use std::path::PathBuf;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, bad_input};
use crate::format::{self, Format, Notes, PatternFile};
use crate::rule::{MAX_PLANES, Rule};
use crate::session::metadata::DocumentFile;
use crate::session::shape::UniverseShape;
use crate::universe::{Cells, Fill, Pattern, Soup, Universe};

pub fn damaged(error: impl std::fmt::Display) -> Error {
    bad_input!("the journal is damaged: {error}")
}

pub fn read_generation(text: &str) -> Result<BigUint> {
    text.parse().map_err(damaged)
}

/// A set of cells, as a two-state macrocell file.
#[derive(Serialize, Deserialize)]
pub struct StoredPattern(String);

impl StoredPattern {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let universe = Universe::plane(Rule::life(), pattern.clone());
        Ok(Self(Format::Macrocell.text_of(&universe, &Notes::default())?))
    }

    pub fn read(&self) -> Result<Pattern> {
        Ok(format::parse(&self.0)?.place()?.universe.cells.occupied())
    }
}

/// Cells, as a pattern for each bit of their states. That is several times smaller than a many-state file, and can hold
/// the difference from a background too.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredCells(Vec<StoredPattern>);

impl StoredCells {
    pub fn new(cells: &Cells) -> Result<Self> {
        cells.planes().iter().map(StoredPattern::new).collect::<Result<_>>().map(Self)
    }

    pub fn read(&self) -> Result<Cells> {
        if self.0.len() > MAX_PLANES {
            return Err(damaged(format!("a state has only {MAX_PLANES} bits")));
        }
        self.0.iter().map(StoredPattern::read).collect::<Result<_>>().map(Cells::from_planes)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredUniverse {
    /// A pattern file. From version 3 on, it has the rule, grid, generation, background and notes, but no other cells.
    text: String,
    soup: Option<Soup>,
    /// The cells' difference from what the text and the soup give.
    #[serde(default)]
    planes: StoredCells,
}

impl StoredUniverse {
    pub fn new(universe: &Universe, notes: &Notes) -> Result<Self> {
        let text = Format::Macrocell.text_of(&UniverseShape::of(universe).undisturbed(), notes)?;
        Ok(Self { text, soup: universe.fill.soup(), planes: StoredCells::new(&universe.cells)? })
    }

    pub fn from_text(text: String, soup: Option<Soup>) -> Self {
        Self { text, soup, planes: StoredCells::default() }
    }

    pub fn read(self) -> Result<PatternFile> {
        let mut file = format::parse(&self.text)?.place()?;
        let universe = &mut file.universe;
        if let Some(soup) = self.soup {
            universe.fill = Fill::Soup(soup);
        }
        universe.cells = universe.cells.xor(&self.planes.read()?.crop(universe.topology.board()));
        universe.check().map_err(damaged)?;
        Ok(file)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredFile {
    path: StoredPath,
    generation: String,
    losses: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum StoredPath {
    Text(String),
    /// For a name that is not Unicode.
    Raw(OsString),
}

impl StoredFile {
    pub fn new(file: &DocumentFile) -> Self {
        // The program that recovers it may be started in another folder.
        let path = std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone());
        let path = path.into_os_string().into_string().map_or_else(StoredPath::Raw, StoredPath::Text);
        Self { path, generation: file.generation.to_string(), losses: file.losses.clone() }
    }

    pub fn read(self) -> Result<DocumentFile> {
        let path = match self.path {
            StoredPath::Text(text) => PathBuf::from(text),
            StoredPath::Raw(raw) => PathBuf::from(raw),
        };
        Ok(DocumentFile { path, generation: read_generation(&self.generation)?, revision: None, losses: self.losses })
    }
}
