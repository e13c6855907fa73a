//! Asking the user for a path.

use super::Explorer;
use super::dialogs::Dialog;
use super::postbox::Letter;
use crate::render::export::Export;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// No person dismisses a dialog sooner than this, so it never opened.
const NEVER_OPENED: Duration = Duration::from_millis(700);

/// What a path is wanted for.
pub enum Purpose {
    Open,
    /// With what to do once the file is written.
    Save(Option<Letter>),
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

impl Explorer {
    fn suggested_path(&self, purpose: &Purpose) -> PathBuf {
        let label = &self.status.label;
        let known = label.path.as_ref().or(self.settings.recent.first());
        let folder = known.and_then(|path| std::path::absolute(path).ok()?.parent().map(PathBuf::from));
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let words: Vec<&str> =
            label.notes.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
        let stem =
            label.path.as_deref().and_then(|path| path.file_prefix()).map(|stem| stem.to_string_lossy().into_owned());
        let stem =
            stem.unwrap_or_else(|| if words.is_empty() { "untitled".into() } else { words.join("-").to_lowercase() });
        folder.join(match purpose {
            Purpose::Open | Purpose::AddFolder => String::new(),
            Purpose::Save(_) => format!("{stem}.rle"),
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
        self.postbox.spawn(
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
            Purpose::Save(next) => self.save_to(Some(path), next),
            Purpose::Export(export) => self.export(Export { path, ..export }),
            Purpose::AddFolder => self.add_folder(path),
        }
    }
}
