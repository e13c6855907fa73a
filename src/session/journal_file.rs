//! A journal as JSON, which is what an autosave is. `docs/formats.md` describes the versions, and every one stays readable.

use std::ffi::OsString;
use std::path::PathBuf;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::edit::Changes;
use super::history::{Operation, Step};
use super::journal::Journal;
use super::metadata::{DocumentFile, Metadata};
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Format, Notes, PatternFile};
use crate::universe::{Blend, Soup, Universe};

/// Patterns are the text of files, and generations are decimal text.
#[derive(Serialize, Deserialize)]
enum Stored {
    /// An operation with no changes is a run.
    Version1 {
        start: String,
        soup: Option<Soup>,
        #[serde(rename = "deeds")]
        operations: Vec<(StoredChanges, String)>,
    },
    Version2 {
        start: StoredUniverse,
        opens_unsaved: bool,
        files: Vec<StoredFile>,
        #[serde(rename = "deeds")]
        operations: Vec<(StoredOperation, String)>,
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
enum StoredOperation {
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

impl StoredOperation {
    fn new(operation: &Operation) -> Result<Self> {
        Ok(match operation {
            Operation::Run | Operation::Forgotten => Self::Run,
            Operation::Open(universe, _) | Operation::Replace(universe) => {
                Self::Replace(StoredUniverse::new(universe, &Notes::default())?)
            }
            Operation::Edit(changes) => {
                let mut texts = Vec::new();
                for (cells, blend) in changes {
                    let universe = Universe { cells: cells.clone(), ..Universe::default() };
                    texts.push((*blend, StoredUniverse::new(&universe, &Notes::default())?.text));
                }
                Self::Edit(texts)
            }
        })
    }

    fn read(self) -> Result<Operation> {
        Ok(match self {
            Self::Run => Operation::Run,
            Self::Replace(universe) => Operation::Replace(universe.read()?.universe),
            Self::Edit(texts) => {
                let mut changes = Changes::new();
                for (blend, text) in texts {
                    changes.push((format::parse(&text)?.place()?.universe.cells, blend));
                }
                Operation::Edit(changes)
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

fn read_operations(stored: impl IntoIterator<Item = (StoredOperation, String)>) -> Result<Vec<Step>> {
    stored
        .into_iter()
        .map(|(operation, generation)| {
            Ok(Step { operation: operation.read()?, generation: read_generation(&generation)? })
        })
        .collect()
}

impl Journal {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let operations = self
            .steps
            .iter()
            .map(|Step { operation, generation }| Ok((StoredOperation::new(operation)?, generation.to_string())));
        let stored = Stored::Version2 {
            start: StoredUniverse::new(&self.start, &self.metadata.notes)?,
            opens_unsaved: self.metadata.opens_unsaved,
            files: self.metadata.files.iter().map(StoredFile::new).collect(),
            operations: operations.collect::<Result<_>>()?,
            // The journal is whole without it.
            end: self.end.as_ref().and_then(|end| StoredUniverse::new(end, &Notes::default()).ok()),
        };
        serde_json::to_vec(&stored).map_err(|error| bad_input!("{error}"))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match serde_json::from_slice(bytes).map_err(damaged)? {
            Stored::Version1 { start, soup, operations } => {
                let operations = operations.into_iter().map(|(changes, generation)| {
                    (if changes.is_empty() { StoredOperation::Run } else { StoredOperation::Edit(changes) }, generation)
                });
                let start = StoredUniverse { text: start, soup }.read()?;
                Ok(Self { steps: read_operations(operations)?, ..start.into() })
            }
            Stored::Version2 { start, opens_unsaved, files, operations, end } => {
                let start = start.read()?;
                let files = files.into_iter().map(StoredFile::read).collect::<Result<_>>()?;
                Ok(Self {
                    start: start.universe,
                    metadata: Metadata { notes: start.notes, files, opens_unsaved, ..Metadata::default() },
                    steps: read_operations(operations)?,
                    end: end.map(StoredUniverse::read).transpose()?.map(|end| end.universe),
                })
            }
        }
    }
}
