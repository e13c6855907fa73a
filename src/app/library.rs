//! The patterns on offer: the built-in ones and those of the user's folders, with their thumbnails.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::action::{Action, LibraryAction, Next, Opening, ToolAction};
use super::jobs::Job;
use super::services::Services;
use super::stamp::{Origin, PickedUp};
use super::thumbnail::Thumbnail;
use crate::Result;
use crate::format::{Draft, Notes, PatternFile, RuleFolders};
use crate::library::{self, Entry};
use crate::render::Theme;
use crate::session::Edit;
use crate::universe::Rect;

pub const PREVIEW_SIDE: u32 = 52;
/// Previews are dropped, to be made again, once there are this many.
const MOST_PREVIEWS: usize = 1000;

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    pub words: String,
    /// `None` for every kind.
    pub kind: Option<String>,
}

/// What is known of an entry once its file has been read.
#[derive(Clone)]
pub struct Preview {
    pub picture: Thumbnail,
    pub notes: Notes,
}

enum PreviewState {
    Coming(Job<Result<Preview>>),
    Made(Preview),
    Unreadable,
}

pub struct Library {
    entries: Vec<Entry>,
    filter: Filter,
    /// The indices of the entries that pass the filter.
    matching: Vec<usize>,
    /// By the entry's index.
    previews: HashMap<usize, PreviewState>,
}

impl Library {
    pub fn new() -> Self {
        let entries = library::built_in().to_vec();
        let matching = (0..entries.len()).collect();
        Self { entries, filter: Filter::default(), matching, previews: HashMap::default() }
    }

    pub fn entry(&self, index: usize) -> &Entry {
        &self.entries[index]
    }

    /// In the order in which they first come.
    pub fn kinds(&self) -> Vec<&str> {
        let mut seen = HashSet::default();
        self.entries.iter().map(|entry| entry.kind.as_str()).filter(|&kind| seen.insert(kind)).collect()
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn matching(&self) -> &[usize] {
        &self.matching
    }

    pub fn set_filter(&mut self, filter: Filter) {
        let passes =
            |entry: &Entry| filter.kind.as_ref().is_none_or(|kind| *kind == entry.kind) && entry.matches(&filter.words);
        self.matching = (0..self.entries.len()).filter(|&index| passes(&self.entries[index])).collect();
        self.filter = filter;
    }

    pub fn forget_previews(&mut self) {
        self.previews.clear();
    }

    /// An entry's preview, if it is ready. The first call has it made on another thread.
    pub fn preview(&mut self, index: usize, services: &Services) -> Option<Preview> {
        if self.previews.len() > MOST_PREVIEWS {
            self.forget_previews();
        }
        let state = self.previews.entry(index).or_insert_with(|| {
            let entry = self.entries[index].clone();
            let context = services.context.clone();
            let folders = services.rule_folders.clone();
            let theme = services.settings.look.theme;
            PreviewState::Coming(services.jobs.spawn(move |_| make_preview(&entry, &folders, &context, theme)))
        });
        if let PreviewState::Coming(job) = state
            && let Some(made) = job.poll()
        {
            *state = made.map_or(PreviewState::Unreadable, PreviewState::Made);
        }
        match state {
            PreviewState::Made(preview) => Some(preview.clone()),
            _ => None,
        }
    }

    pub fn perform(&mut self, action: LibraryAction, services: &mut Services) {
        let folders = services.rule_folders.clone();
        match action {
            LibraryAction::Open(entry) => services.later(move || {
                let path = entry.path();
                let opening = Opening { file: open(&entry, &folders)?, runs: path.is_none(), path };
                Ok(Action::OnceWorkIsSafe(Next::Open(Box::new(opening))))
            }),
            LibraryAction::Place(entry) => {
                let destination = services.destination();
                services.later(move || {
                    let picked_up = PickedUp::new(draft(&entry, &folders)?, Origin::Library, &destination)?;
                    Ok(ToolAction::Hold(Box::new(picked_up)).into())
                });
            }
            LibraryAction::Fill(entry) => {
                services.later(move || Ok(LibraryAction::FillWith(Box::new(draft(&entry, &folders)?.place()?)).into()))
            }
            LibraryAction::FillWith(file) => {
                services.notices.warn_of_losses("Filled with it", &file.losses);
                services.document.edit(Edit::FillWithAgar(file));
            }
            LibraryAction::AddFolder(folder) => services.later(|| {
                let entries = library::folder(&folder)?;
                Ok(LibraryAction::AddEntries(folder, entries).into())
            }),
            LibraryAction::AddEntries(folder, entries) => {
                self.add_entries(entries);
                if let Some(folder) = services.settings.remember_folder(&folder) {
                    services.notices.say(format!("Added {} to the library", folder.display()));
                    services.settings.library = true;
                }
            }
            LibraryAction::ForgetFolders => {
                services.settings.folders.clear();
                *self = Self::new();
            }
        }
    }

    fn add_entries(&mut self, entries: Vec<Entry>) {
        let known: HashSet<PathBuf> = self.entries.iter().filter_map(Entry::path).collect();
        let is_new = |entry: &Entry| entry.path().is_some_and(|path| !known.contains(&path));
        self.entries.extend(entries.into_iter().filter(is_new));
        self.set_filter(self.filter.clone());
    }
}

/// A user's file may name a rule that is in one of their folders.
fn draft(entry: &Entry, folders: &RuleFolders) -> Result<Draft> {
    Ok(entry.draft()?.with_rule_folders(folders))
}

fn open(entry: &Entry, folders: &RuleFolders) -> Result<PatternFile> {
    if entry.is_endless() { entry.open() } else { draft(entry, folders)?.place() }
}

fn make_preview(entry: &Entry, folders: &RuleFolders, context: &egui::Context, theme: Theme) -> Result<Preview> {
    let file = open(entry, folders)?;
    let bounds = file.universe.cells.bounds();
    let rect = match file.universe.background() {
        // An endless pattern is shown at two pixels a cell, around its disturbance or its end.
        Some(background) => {
            let middle = bounds.or(background.cut_bounds()).unwrap_or_default().centre();
            Rect::square(middle, 0).grown(i64::from(PREVIEW_SIDE) / 4)
        }
        None => bounds.unwrap_or_default().grown(1),
    };
    Ok(Preview { picture: Thumbnail::new(context, &file.universe, rect, PREVIEW_SIDE, theme), notes: file.notes })
}
