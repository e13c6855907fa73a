//! The built-in patterns, and folders of the user's own.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::error::{Error, Result, bad_input};
use crate::format::{self, Draft, Notes, PatternFile};
use crate::universe::{Background, Cells, Point, Universe};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/patterns");

/// The built-in folders, in the order in which they are shown. The patterns of the first few open without end.
const ENDLESS_KINDS: [&str; 3] = ["agars", "fuses", "wicks"];
const FINITE_KINDS: [&str; 10] = [
    "spaceships",
    "guns",
    "methuselahs",
    "oscillators",
    "still-lifes",
    "tori",
    "generations",
    "marked",
    "tables",
    "larger-than-life",
];
/// The most files that are listed from a user's folder.
pub const MAX_FOLDER_FILES: usize = 20_000;

#[derive(Debug, Clone)]
enum Location {
    Embedded(&'static [u8]),
    File(PathBuf),
}

/// A pattern that can be listed before it is read.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The file's name, less its extension.
    pub id: String,
    /// The name of its folder.
    pub kind: String,
    /// For a user's file, only a name: the file is not read until it is needed.
    pub notes: Notes,
    location: Location,
}

/// Every built-in pattern, a kind at a time.
pub fn built_in() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let kinds = ENDLESS_KINDS.iter().chain(&FINITE_KINDS);
        let files = kinds.filter_map(|kind| EMBEDDED.get_dir(kind)).flat_map(Dir::files);
        let entry = |file: &'static include_dir::File| {
            let notes = format::read(file.contents()).map(|draft| draft.notes).unwrap_or_default();
            Entry { notes, ..Entry::at(file.path(), Location::Embedded(file.contents())) }
        };
        files.map(entry).collect()
    });
    &ENTRIES
}

fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The built-in pattern of this name, in any case and spacing.
pub fn find(name: &str) -> Option<&'static Entry> {
    let wanted = simplified(name);
    built_in().iter().find(|entry| simplified(&entry.id) == wanted || simplified(&entry.notes.name) == wanted)
}

/// The pattern files in a folder and below it.
pub fn folder(path: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for found in walkdir::WalkDir::new(path).sort_by_file_name() {
        let found = found.map_err(|error| Error::unusable("list the folder", error))?;
        if !found.file_type().is_dir() && format::has_pattern_extension(found.path()) {
            entries.push(Entry::at(found.path(), Location::File(found.path().to_owned())));
        }
        if entries.len() > MAX_FOLDER_FILES {
            return Err(bad_input!(
                "{} has more than {MAX_FOLDER_FILES} patterns; add a folder inside it",
                path.display()
            ));
        }
    }
    Ok(entries)
}

/// An endless block agar, and the one cell that destroys it.
pub fn showcase() -> Result<PatternFile> {
    let mut file = find("block agar").ok_or_else(|| bad_input!("the library has no block agar"))?.open()?;
    file.universe.cells = [(Point::new(1, 0), 1)].into_iter().collect();
    file.notes.name = "A virus in an endless block agar".into();
    Ok(file)
}

impl Entry {
    fn at(path: &Path, location: Location) -> Self {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let id = format::stem(path);
        Self {
            id,
            kind: path.parent().map(name).unwrap_or_default(),
            notes: Notes { name: name(path), ..Notes::default() },
            location,
        }
    }

    /// Whether every word of `query` is somewhere in its name, kind, author or comments.
    pub fn matches(&self, query: &str) -> bool {
        let Notes { name, author, comments } = &self.notes;
        let text = format!("{} {} {name} {author} {}", self.id, self.kind, comments.join(" ")).to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// The user's file, if it is one.
    pub fn path(&self) -> Option<PathBuf> {
        if let Location::File(path) = &self.location { Some(path.clone()) } else { None }
    }

    /// The pattern as its file has it: an agar on its torus, and a wick with an end.
    pub fn draft(&self) -> Result<Draft> {
        match &self.location {
            Location::Embedded(bytes) => format::read(*bytes),
            Location::File(path) => format::read_file(path).map_err(|error| error.in_file(path)),
        }
    }

    /// Whether [`Self::open`] gives an endless agar or wick.
    pub fn is_endless(&self) -> bool {
        matches!(self.location, Location::Embedded(_)) && ENDLESS_KINDS.contains(&self.kind.as_str())
    }

    /// The pattern as it is best watched: an agar over the whole plane, a fuse or a wick with no end.
    pub fn open(&self) -> Result<PatternFile> {
        let file = self.draft()?.place()?;
        if !self.is_endless() {
            return Ok(file);
        }
        let finite = &file.universe;
        let undisturbed = |background: Background| Universe {
            fill: background.into(),
            ..Universe::plane(finite.rule.clone(), Cells::default())
        };
        let universe = match file.notes.comments.iter().find_map(|comment| WickNote::read(comment)) {
            None => undisturbed(Background::agar(finite.topology, &finite.cells)?),
            Some(WickNote::OneWay { step, start }) => finite.with_endless_wick(step, start)?,
            Some(WickNote::BothWays { step }) => {
                let unit = Background::unit_of(&finite.cells, step, 0);
                undisturbed(Background::wick(&unit, step)?)
            }
        };
        Ok(PatternFile { universe, ..file })
    }
}

/// A comment that says how to continue a wick without end.
enum WickNote {
    /// `Wick: step DX,DY from N`. The repetition starts at x or y = N.
    OneWay { step: Point, start: i64 },
    /// `Wick: step DX,DY both ways`
    BothWays { step: Point },
}

impl WickNote {
    fn read(comment: &str) -> Option<Self> {
        let (step, extent) = comment.strip_prefix("Wick: step ")?.split_once(' ')?;
        let (x, y) = step.split_once(',')?;
        let step = Point::new(x.parse().ok()?, y.parse().ok()?);
        match extent.strip_prefix("from ") {
            Some(start) => Some(Self::OneWay { step, start: start.parse().ok()? }),
            None => Some(Self::BothWays { step }),
        }
    }
}
