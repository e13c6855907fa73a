//! What is remembered from one run of the program to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, bad_input};
use crate::format::write_atomically;
use crate::render::Look;

const FILE: &str = "settings.json";
const MOST_RECENT: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub look: Look,
    pub library: bool,
    /// Whether the States panel is shown, under a rule that has more than two.
    pub states: bool,
    pub plot: bool,
    pub minimap: bool,
    /// Generations in one step.
    pub step: u64,
    /// In points.
    pub window_size: [u32; 2],
    pub recent: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            look: Look::default(),
            library: true,
            states: true,
            plot: false,
            minimap: false,
            step: 10,
            window_size: [1280, 720],
            recent: Vec::new(),
            folders: Vec::new(),
        }
    }
}

/// A path that can be kept. JSON holds only Unicode.
fn storable(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
}

impl Settings {
    /// Puts a file at the top of the recent ones.
    pub fn remember(&mut self, path: &Path) {
        let Some(path) = storable(path) else { return };
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }

    /// Adds a folder of patterns. Gives its whole path if it is new.
    pub fn remember_folder(&mut self, folder: &Path) -> Option<PathBuf> {
        let folder = storable(folder).filter(|folder| !self.folders.contains(folder))?;
        self.folders.push(folder.clone());
        Some(folder)
    }
}

pub struct SettingsFile {
    folder: PathBuf,
    /// What it is known to hold.
    stored: Settings,
}

impl SettingsFile {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, stored: Settings::default() }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    /// With no file, it gives the defaults.
    fn read(&self) -> serde_json::Result<Settings> {
        let Ok(bytes) = std::fs::read(self.path()) else { return Ok(Settings::default()) };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        serde_json::from_str(&text)
    }

    /// Needed before there is a window to complain in, so damage is left for [`Self::load`] to find.
    pub fn window_size(folder: Option<&Path>) -> [u32; 2] {
        let stored = folder.and_then(|folder| Self::new(folder.to_owned()).read().ok());
        stored.unwrap_or_default().window_size.map(|side| side.clamp(400, 8192))
    }

    /// A damaged file is set aside, so that saving new settings does not lose it.
    pub fn load(&mut self) -> Result<Settings> {
        self.stored = self.read().map_err(|error| {
            let path = self.path();
            let aside = path.with_extension("damaged.json");
            let kept = if std::fs::rename(&path, &aside).is_ok() { aside } else { path };
            bad_input!(
                "The settings were damaged ({error}), so the defaults are in use. They are kept as {}",
                kept.display()
            )
        })?;
        Ok(self.stored.clone())
    }

    /// A write that fails is not tried again until there is another change.
    pub fn save_if_changed(&mut self, settings: &Settings) -> Result<()> {
        if *settings == self.stored {
            return Ok(());
        }
        self.stored = settings.clone();
        let path = self.path();
        std::fs::create_dir_all(&self.folder).map_err(|error| Error::write(&path, error))?;
        let json = serde_json::to_vec_pretty(settings).map_err(|error| Error::write(&path, error))?;
        write_atomically(&path, &json)
    }
}
