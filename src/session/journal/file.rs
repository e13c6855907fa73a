//! A journal as JSON: one object, whose only key is its version.

use serde::{Deserialize, Serialize};

use super::parts::{StoredCells, StoredFile, StoredPattern, StoredUniverse, damaged, read_generation};
use super::two_state::{self, Blends, OldOperation};
use super::value::Journal;
use crate::error::{Error, Result};
use crate::format::Notes;
use crate::rule::State;
use crate::session::history::{Operation, Step};
use crate::session::metadata::Metadata;
use crate::universe::{Cells, Change, Soup};

#[derive(Serialize, Deserialize)]
enum Stored {
    #[serde(skip_serializing)]
    Version1 {
        start: String,
        soup: Option<Soup>,
        #[serde(rename = "deeds")]
        steps: Vec<(Blends, String)>,
    },
    #[serde(skip_serializing)]
    Version2(Contents<(OldOperation, String)>),
    Version3(Contents<StoredStep>),
}

/// Versions 2 and 3 differ in their steps.
#[derive(Serialize, Deserialize)]
struct Contents<S> {
    start: StoredUniverse,
    opens_unsaved: bool,
    files: Vec<StoredFile>,
    #[serde(alias = "deeds")]
    steps: Vec<S>,
    end: Option<StoredUniverse>,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    operation: StoredOperation,
    generation: String,
}

#[derive(Serialize, Deserialize)]
enum StoredOperation {
    Run,
    Edit(Vec<StoredChange>),
    Replace(StoredUniverse),
}

/// See [`Change`].
#[derive(Serialize, Deserialize)]
enum StoredChange {
    /// A `Set` whose cells all take one state, as most do.
    Fill {
        mask: StoredPattern,
        state: State,
    },
    Set {
        mask: StoredPattern,
        states: StoredCells,
    },
    Toggle(StoredCells),
    Replace {
        mask: StoredPattern,
        from: State,
        to: State,
    },
}

impl StoredChange {
    fn new(change: &Change) -> Result<Self> {
        Ok(match change {
            Change::Set { mask, states } => {
                let state = mask.first_cell().map_or(0, |cell| states.state_at(cell));
                if *states == Cells::in_state(mask, state) {
                    Self::Fill { mask: StoredPattern::new(mask)?, state }
                } else {
                    Self::Set { mask: StoredPattern::new(mask)?, states: StoredCells::new(states)? }
                }
            }
            Change::Toggle(states) => Self::Toggle(StoredCells::new(states)?),
            Change::Replace { mask, from, to } => {
                Self::Replace { mask: StoredPattern::new(mask)?, from: *from, to: *to }
            }
        })
    }

    fn read(self) -> Result<Change> {
        Ok(match self {
            Self::Fill { mask, state } => Change::fill(mask.read()?, state),
            Self::Set { mask, states } => {
                let mask = mask.read()?;
                Change::Set { states: states.read()?.within(&mask), mask }
            }
            Self::Toggle(states) => Change::Toggle(states.read()?),
            Self::Replace { mask, from, to } => Change::Replace { mask: mask.read()?, from, to },
        })
    }
}

impl StoredStep {
    fn new(step: &Step) -> Result<Self> {
        let operation = match &step.operation {
            Operation::Run | Operation::Forgotten => StoredOperation::Run,
            Operation::Open(universe, _) | Operation::Replace(universe) => {
                StoredOperation::Replace(StoredUniverse::new(universe, &Notes::default())?)
            }
            Operation::Edit(changes) => {
                StoredOperation::Edit(changes.iter().map(StoredChange::new).collect::<Result<_>>()?)
            }
        };
        Ok(Self { operation, generation: step.generation.to_string() })
    }

    fn read(self) -> Result<Step> {
        let operation = match self.operation {
            StoredOperation::Run => Operation::Run,
            StoredOperation::Replace(universe) => Operation::Replace(universe.read()?.universe),
            StoredOperation::Edit(changes) => {
                Operation::Edit(changes.into_iter().map(StoredChange::read).collect::<Result<_>>()?)
            }
        };
        Ok(Step { operation, generation: read_generation(&self.generation)? })
    }
}

impl<S> Contents<S> {
    /// The journal with no steps yet, and the steps to be read.
    fn read(self) -> Result<(Journal, Vec<S>)> {
        let start = self.start.read()?;
        let files = self.files.into_iter().map(StoredFile::read).collect::<Result<_>>()?;
        let metadata = Metadata { notes: start.notes, files, opens_unsaved: self.opens_unsaved, ..Metadata::default() };
        let end = self.end.map(StoredUniverse::read).transpose()?.map(|end| end.universe);
        Ok((Journal { start: start.universe, metadata, steps: Vec::new(), end }, self.steps))
    }
}

impl Journal {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let stored = Stored::Version3(Contents {
            start: StoredUniverse::new(&self.start, &self.metadata.notes)?,
            opens_unsaved: self.metadata.opens_unsaved,
            files: self.metadata.files.iter().map(StoredFile::new).collect(),
            steps: self.steps.iter().map(StoredStep::new).collect::<Result<_>>()?,
            // The journal is whole without it.
            end: self.end.as_ref().and_then(|end| StoredUniverse::new(end, &Notes::default()).ok()),
        });
        serde_json::to_vec(&stored).map_err(|error| Error::system("write the journal", error))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match serde_json::from_slice(bytes).map_err(damaged)? {
            Stored::Version1 { start, soup, steps } => {
                let journal = Self::from(StoredUniverse::from_text(start, soup).read()?);
                Ok(Self { steps: two_state::read_steps(steps, journal.start.rule.clone())?, ..journal })
            }
            Stored::Version2(contents) => {
                let (journal, steps) = contents.read()?;
                Ok(Self { steps: two_state::read_steps(steps, journal.start.rule.clone())?, ..journal })
            }
            Stored::Version3(contents) => {
                let (journal, steps) = contents.read()?;
                Ok(Self { steps: steps.into_iter().map(StoredStep::read).collect::<Result<_>>()?, ..journal })
            }
        }
    }
}
