//! What is known of a document besides its cells: its notes, and the files that it was read from or saved to.

use std::path::{Path, PathBuf};

use num_bigint::BigUint;

use crate::format::{Notes, PatternFile, is_same_file};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    pub notes: Notes,
    /// The one that was used last comes last.
    pub files: Vec<DocumentFile>,
    /// Whether it is unsaved whatever its edits, as after a recovery or a change of notes.
    pub is_unsaved: bool,
    /// Whether the universe that it opened with is itself work that no file holds.
    pub opens_unsaved: bool,
}

/// A file that holds one generation of a document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DocumentFile {
    pub path: PathBuf,
    pub generation: BigUint,
    /// The last edit that it holds. `None` if it has not been written since the document was opened.
    pub revision: Option<u64>,
    /// What was dropped in reading it, and would be destroyed by saving over it. Each is a clause.
    pub losses: Vec<String>,
}

impl Metadata {
    /// For a pattern that has just been read, from `path` if it came from a file.
    pub fn of(pattern: &PatternFile, path: Option<PathBuf>) -> Self {
        let file = path.map(|path| DocumentFile {
            path,
            generation: pattern.universe.generation.clone(),
            revision: None,
            losses: pattern.losses.iter().map(ToString::to_string).collect(),
        });
        Self { notes: pattern.notes.clone(), files: file.into_iter().collect(), ..Self::default() }
    }

    /// The file that the document goes by.
    pub fn path(&self) -> Option<&Path> {
        self.files.last().map(|file| file.path.as_path())
    }

    /// The file that this generation was last read from or saved to.
    pub(super) fn file_at(&self, generation: &BigUint) -> Option<&DocumentFile> {
        self.files.iter().rfind(|file| file.generation == *generation)
    }

    pub(super) fn set_notes(&mut self, notes: Notes) {
        self.is_unsaved |= self.notes != notes;
        self.notes = notes;
    }

    pub(super) fn record_save(&mut self, file: DocumentFile) {
        self.files.retain(|old| old.path != file.path && !is_same_file(&old.path, &file.path));
        self.files.push(file);
        self.is_unsaved = false;
    }
}
