//! What is remembered from one run of the program to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Result, bad_input};
use crate::format::write_atomically;
use crate::render::Look;

const FILE: &str = "settings.json";
const MOST_RECENT: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub look: Look,
    pub library: bool,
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
            plot: false,
            minimap: false,
            step: 10,
            window_size: [1280, 720],
            recent: Vec::new(),
            folders: Vec::new(),
        }
    }
}

impl Settings {
    fn read(path: &Path) -> serde_json::Result<Self> {
        std::fs::read(path)
            .map_or(Ok(Self::default()), |bytes| serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// Needed before there is a window to complain in, so damage is left for [`Self::load`] to find.
    pub fn window_size(folder: Option<&Path>) -> [u32; 2] {
        let stored = folder.and_then(|folder| Self::read(&folder.join(FILE)).ok()).unwrap_or_default();
        stored.window_size.map(|side| side.clamp(400, 8192))
    }

    /// A damaged file is set aside, so that saving new settings does not lose it.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        Self::read(&path).map_err(|error| {
            let aside = path.with_extension("damaged.json");
            let kept = std::fs::rename(&path, &aside).map_or(&path, |()| &aside);
            bad_input!(
                "The settings were damaged ({error}), so the defaults are in use. They are kept as {}",
                kept.display()
            )
        })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        let prepared = std::fs::create_dir_all(folder).and_then(|()| Ok(serde_json::to_vec_pretty(self)?));
        write_atomically(&path, &prepared.map_err(|error| crate::Error::write(&path, error))?)
    }

    pub fn remember(&mut self, path: &Path) {
        // JSON holds only Unicode.
        if let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) {
            self.recent.retain(|other| *other != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
        }
    }
}
