//! Asking the user for a path.

use super::Explorer;
use super::dialogs::Dialog;
use super::saving::Saving;
use crate::format::stem;
use crate::render::export::Export;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// No person dismisses a dialog sooner than this, so it never opened.
const NEVER_OPENED: Duration = Duration::from_millis(700);

/// What a path is wanted for.
pub enum Purpose {
    Open,
    Save(Saving),
    Export(Export),
    AddFolder,
}

impl Purpose {
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Save(_) => "Save",
            Self::Export(_) => "Export",
            Self::AddFolder => "Add folder",
        }
    }
}

/// The last part of a path, to show.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Explorer {
    /// What to add to the document's name, so that the name on offer is not that of a file which should be kept.
    fn name_ending(&self, saving: &Saving) -> String {
        let generation = saving.start.as_ref().map_or(&self.status.shape.generation, |start| &start.generation);
        match self.status.metadata.files.last() {
            Some(file) if file.generation != *generation && generation.bits() > 64 => "-later".into(),
            Some(file) if file.generation != *generation => format!("-generation-{generation}"),
            Some(file) if !file.losses.is_empty() => "-copy".into(),
            _ => String::new(),
        }
    }

    fn suggested_path(&self, purpose: &Purpose) -> PathBuf {
        let metadata = &self.status.metadata;
        let known = metadata.path().or(self.settings.recent.first().map(PathBuf::as_path));
        let folder = known.and_then(|path| std::path::absolute(path).ok()?.parent().map(PathBuf::from));
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let words: Vec<&str> =
            metadata.notes.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
        let stem = match metadata.path().map(stem) {
            // A name that came from `name_ending` gets a new ending, not a second one.
            Some(stem) => match (purpose, stem.rsplit_once("-generation-")) {
                (Purpose::Save(saving), Some((base, _))) if self.name_ending(saving).starts_with("-generation-") => {
                    base.to_owned()
                }
                _ => stem,
            },
            None if words.is_empty() => "untitled".into(),
            None => words.join("-").to_lowercase(),
        };
        folder.join(match purpose {
            Purpose::Open | Purpose::AddFolder => String::new(),
            Purpose::Save(saving) => format!("{stem}{}.rle", self.name_ending(saving)),
            Purpose::Export(export) => format!("{stem}.{}", if export.frames > 1 { "gif" } else { "png" }),
        })
    }

    /// Asks with the system's own dialog, or with a box to type in where there is none.
    pub(super) fn choose_path(&mut self, purpose: Purpose) {
        let suggestion = self.suggested_path(&purpose);
        let typed = |purpose, suggestion: &PathBuf| Some(Dialog::Path(purpose, suggestion.display().to_string()));
        if !self.has_system_dialogs {
            self.dialog = typed(purpose, &suggestion);
            return;
        }
        let dialog = (self.new_file_dialog)().set_title(purpose.verb());
        let named = || {
            dialog
                .clone()
                .set_directory(suggestion.parent().unwrap_or(&suggestion))
                .set_file_name(suggestion.file_name().unwrap_or_default().to_string_lossy())
        };
        let choosing: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match purpose {
            Purpose::Open => Box::pin(dialog.clone().set_directory(&suggestion).pick_file()),
            Purpose::AddFolder => Box::pin(dialog.clone().set_directory(&suggestion).pick_folder()),
            Purpose::Save(_) | Purpose::Export(_) => Box::pin(named().save_file()),
        };
        let start = Instant::now();
        self.dispatcher.spawn(
            move || Ok((pollster::block_on(choosing).map(PathBuf::from), start.elapsed())),
            move |explorer, chosen| match chosen {
                (Some(path), _) => explorer.use_path(purpose, path),
                (None, took) if took < NEVER_OPENED => {
                    (explorer.has_system_dialogs, explorer.dialog) = (false, typed(purpose, &suggestion))
                }
                (None, _) => {}
            },
        );
    }

    pub(super) fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.open_path(path),
            Purpose::Save(saving) => self.save_to(path, saving),
            Purpose::Export(export) => self.export(Export { path, ..export }),
            Purpose::AddFolder => self.add_folder(path),
        }
    }
}
