//! A document as how it began and what was done to it. A soup of billions of cells takes a few lines this way,
//! and needs no reading back.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::history::Deed;
use crate::error::{Result, bad_input};
use crate::format::{self, Format, Notes, PatternFile};
use crate::universe::{Blend, Soup, Universe};

pub struct Journal {
    pub start: Universe,
    pub notes: Notes,
    /// Edits and runs, each with the generation at its end.
    pub(super) deeds: Vec<(Deed, BigUint)>,
}

/// As JSON. Patterns are the text of files, and a deed with no changes is a run.
#[derive(Serialize, Deserialize)]
enum Stored {
    Version1 { start: String, soup: Option<Soup>, deeds: Vec<(Vec<(Blend, String)>, String)> },
}

fn as_text(universe: &Universe, notes: &Notes) -> Result<String> {
    Format::fullest_for(universe).text_of(universe, notes)
}

impl From<PatternFile> for Journal {
    fn from(file: PatternFile) -> Self {
        Self { start: file.universe, notes: file.notes, deeds: Vec::new() }
    }
}

impl Journal {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let stored = |(deed, generation): &(Deed, BigUint)| {
            let changes = if let Deed::Edit(changes) = deed { &changes[..] } else { &[] };
            let texts = changes.iter().map(|(cells, blend)| {
                Ok((*blend, as_text(&Universe { cells: cells.clone(), ..Universe::default() }, &Notes::default())?))
            });
            Ok((texts.collect::<Result<_>>()?, generation.to_string()))
        };
        let start = as_text(&Universe { soup: None, ..self.start.clone() }, &self.notes)?;
        let deeds = self.deeds.iter().map(stored).collect::<Result<_>>()?;
        serde_json::to_vec(&Stored::Version1 { start, soup: self.start.soup, deeds })
            .map_err(|error| bad_input!("{error}"))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |error: &dyn std::fmt::Display| bad_input!("the journal is damaged: {error}");
        let Stored::Version1 { start, soup, deeds } = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        let file = format::parse(&start)?.place()?;
        let deed = |(texts, generation): (Vec<(Blend, String)>, String)| {
            let changes = texts.iter().map(|(blend, text)| Ok((format::parse(text)?.place()?.universe.cells, *blend)));
            let deed = if texts.is_empty() { Deed::Run } else { Deed::Edit(changes.collect::<Result<_>>()?) };
            Ok((deed, generation.parse().map_err(|error| damaged(&error))?))
        };
        Ok(Self {
            start: Universe { soup, ..file.universe },
            notes: file.notes,
            deeds: deeds.into_iter().map(deed).collect::<Result<_>>()?,
        })
    }
}
