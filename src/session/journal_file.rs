//! A journal as JSON, which is what an autosave is. `docs/formats.md` describes the versions, and every one stays readable.

use std::ffi::OsString;
use std::path::PathBuf;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::history::Deed;
use super::{Changes, DocumentFile, Journal, Label};
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Format, Notes, PatternFile};
use crate::universe::{Blend, Soup, Universe};

/// Patterns are the text of files, and generations are decimal text.
#[derive(Serialize, Deserialize)]
enum Stored {
    /// A deed with no changes is a run.
    Version1 { start: String, soup: Option<Soup>, deeds: Vec<(StoredChanges, String)> },
    Version2 {
        start: StoredUniverse,
        opens_unsaved: bool,
        files: Vec<StoredFile>,
        deeds: Vec<(StoredDeed, String)>,
        end: Option<StoredUniverse>,
    },
}

type StoredChanges = Vec<(Blend, String)>;

#[derive(Serialize, Deserialize)]
struct StoredUniverse {
    text: String,
    soup: Option<Soup>,
}

#[derive(Serialize, Deserialize)]
enum StoredDeed {
    Run,
    Edit(StoredChanges),
    Replace(StoredUniverse),
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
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

fn damaged(error: impl std::fmt::Display) -> Error {
    bad_input!("the journal is damaged: {error}")
}

fn read_generation(text: &str) -> Result<BigUint> {
    text.parse().map_err(damaged)
}

impl StoredUniverse {
    fn new(universe: &Universe, notes: &Notes) -> Result<Self> {
        let text = Format::fullest_for(universe).text_of(&Universe { soup: None, ..universe.clone() }, notes)?;
        Ok(Self { text, soup: universe.soup })
    }

    fn read(self) -> Result<PatternFile> {
        let mut file = format::parse(&self.text)?.place()?;
        file.universe.soup = self.soup;
        Ok(file)
    }
}

impl StoredDeed {
    fn new(deed: &Deed) -> Result<Self> {
        Ok(match deed {
            Deed::Run | Deed::Forgotten => Self::Run,
            Deed::Open(universe, _) | Deed::Replace(universe) => {
                Self::Replace(StoredUniverse::new(universe, &Notes::default())?)
            }
            Deed::Edit(changes) => {
                let mut texts = Vec::new();
                for (cells, blend) in changes {
                    let universe = Universe { cells: cells.clone(), ..Universe::default() };
                    texts.push((*blend, StoredUniverse::new(&universe, &Notes::default())?.text));
                }
                Self::Edit(texts)
            }
        })
    }

    fn read(self) -> Result<Deed> {
        Ok(match self {
            Self::Run => Deed::Run,
            Self::Replace(universe) => Deed::Replace(universe.read()?.universe),
            Self::Edit(texts) => {
                let mut changes = Changes::new();
                for (blend, text) in texts {
                    changes.push((format::parse(&text)?.place()?.universe.cells, blend));
                }
                Deed::Edit(changes)
            }
        })
    }
}

impl StoredFile {
    fn new(file: &DocumentFile) -> Self {
        // The program that recovers it may be started in another folder.
        let path = std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone());
        let path = path.into_os_string().into_string().map_or_else(StoredPath::Raw, StoredPath::Text);
        Self { path, generation: file.generation.to_string(), losses: file.losses.clone() }
    }

    fn read(self) -> Result<DocumentFile> {
        let path = match self.path {
            StoredPath::Text(text) => PathBuf::from(text),
            StoredPath::Raw(raw) => PathBuf::from(raw),
        };
        Ok(DocumentFile { path, generation: read_generation(&self.generation)?, revision: None, losses: self.losses })
    }
}

fn read_deeds(stored: impl IntoIterator<Item = (StoredDeed, String)>) -> Result<Vec<(Deed, BigUint)>> {
    stored.into_iter().map(|(deed, generation)| Ok((deed.read()?, read_generation(&generation)?))).collect()
}

impl Journal {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let deeds = self.deeds.iter().map(|(deed, generation)| Ok((StoredDeed::new(deed)?, generation.to_string())));
        let stored = Stored::Version2 {
            start: StoredUniverse::new(&self.start, &self.label.notes)?,
            opens_unsaved: self.label.opens_unsaved,
            files: self.label.files.iter().map(StoredFile::new).collect(),
            deeds: deeds.collect::<Result<_>>()?,
            // The journal is whole without it.
            end: self.end.as_ref().and_then(|end| StoredUniverse::new(end, &Notes::default()).ok()),
        };
        serde_json::to_vec(&stored).map_err(|error| bad_input!("{error}"))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match serde_json::from_slice(bytes).map_err(damaged)? {
            Stored::Version1 { start, soup, deeds } => {
                let deeds = deeds.into_iter().map(|(changes, generation)| {
                    (if changes.is_empty() { StoredDeed::Run } else { StoredDeed::Edit(changes) }, generation)
                });
                let start = StoredUniverse { text: start, soup }.read()?;
                Ok(Self { deeds: read_deeds(deeds)?, ..start.into() })
            }
            Stored::Version2 { start, opens_unsaved, files, deeds, end } => {
                let start = start.read()?;
                let files = files.into_iter().map(StoredFile::read).collect::<Result<_>>()?;
                Ok(Self {
                    start: start.universe,
                    label: Label { notes: start.notes, files, opens_unsaved, ..Label::default() },
                    deeds: read_deeds(deeds)?,
                    end: end.map(StoredUniverse::read).transpose()?.map(|end| end.universe),
                })
            }
        }
    }
}
