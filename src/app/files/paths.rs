//! Asking the user for a path.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};

use crate::app::action::{Action, FileAction, Purpose, Question, Saving};
use crate::app::services::Services;
use crate::format::stem;
use crate::session::{Metadata, Status};

/// No person dismisses a dialog sooner than this, so it never opened.
const NEVER_OPENED: Duration = Duration::from_millis(700);
const GENERATION_ENDING: &str = "-generation-";
/// The most words of a pattern's name that go in a file's.
const MOST_WORDS: usize = 8;

/// Makes a system dialog that belongs to the window.
pub type NewFileDialog = Box<dyn Fn() -> AsyncFileDialog>;

type Choice = Pin<Box<dyn Future<Output = Option<FileHandle>> + Send>>;

/// The last part of a path, to show.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub struct PathChooser {
    pub has_system_dialogs: bool,
    pub new_dialog: NewFileDialog,
}

impl PathChooser {
    pub fn new(has_system_dialogs: bool) -> Self {
        Self { has_system_dialogs, new_dialog: Box::new(AsyncFileDialog::new) }
    }

    /// Asks with the system's own dialog. Where there is none, it returns the question for a box to type in.
    pub fn choose(&self, purpose: Purpose, services: &mut Services) -> Option<Action> {
        let folder = suggested_folder(services);
        let name = suggested_name(&purpose, services.status());
        if !self.has_system_dialogs {
            return Some(Question::Path { purpose, suggestion: folder.join(name) }.into());
        }
        let dialog = (self.new_dialog)().set_title(purpose.verb()).set_directory(folder);
        let choice: Choice = match purpose {
            Purpose::Open => Box::pin(dialog.pick_file()),
            Purpose::AddFolder => Box::pin(dialog.pick_folder()),
            Purpose::Save(_) | Purpose::Export(_) => Box::pin(dialog.set_file_name(name).save_file()),
        };
        let began = Instant::now();
        services.later(move || {
            Ok(match pollster::block_on(choice) {
                Some(file) => FileAction::UsePath(purpose, file.into()).into(),
                None if began.elapsed() < NEVER_OPENED => FileAction::TypePath(purpose).into(),
                None => Action::Nothing,
            })
        });
        None
    }
}

/// That of the document's file, or else of the last file that was used, or else the working folder.
fn suggested_folder(services: &Services) -> PathBuf {
    let last_used = services.settings.recent.first().map(PathBuf::as_path);
    let known_file = services.status().metadata.path().or(last_used);
    let known_folder = known_file.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
    known_folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
}

fn suggested_name(purpose: &Purpose, status: &Status) -> String {
    let stem = document_stem(&status.metadata);
    match purpose {
        Purpose::Open | Purpose::AddFolder => String::new(),
        Purpose::Export(export) if export.frames > 1 => format!("{stem}.gif"),
        Purpose::Export(_) => format!("{stem}.png"),
        Purpose::Save(saving) => {
            let ending = name_ending(saving, status);
            match stem.rsplit_once(GENERATION_ENDING) {
                // A name that has a generation already gets a new one, not a second.
                Some((base, _)) if ending.starts_with(GENERATION_ENDING) => format!("{base}{ending}.rle"),
                _ => format!("{stem}{ending}.rle"),
            }
        }
    }
}

fn document_stem(metadata: &Metadata) -> String {
    if let Some(path) = metadata.path() {
        return stem(path);
    }
    let words = metadata.notes.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<&str> = words.take(MOST_WORDS).collect();
    if words.is_empty() { "untitled".into() } else { words.join("-").to_lowercase() }
}

/// What to add to the document's name, so that the name on offer is not that of a file which should be kept.
fn name_ending(saving: &Saving, status: &Status) -> String {
    let generation = saving.start.as_ref().map_or(&status.shape.generation, |start| &start.generation);
    match status.metadata.files.last() {
        Some(file) if file.generation != *generation && generation.bits() > 64 => "-later".into(),
        Some(file) if file.generation != *generation => format!("{GENERATION_ENDING}{generation}"),
        Some(file) if !file.losses.is_empty() => "-copy".into(),
        _ => String::new(),
    }
}
