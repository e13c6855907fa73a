//! The folders in which rule files are kept.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::atomic::write_atomically;
use super::bytes::read_at_most;
use crate::error::{Error, Result, bad_input};
use crate::rule::tree::{BUILT_IN, Borrowed};
use crate::rule::{Rule, RuleFile};

/// A tree with the most branches fits in this.
pub(super) const MAX_RULE_BYTES: u64 = 256 << 20;

/// Where Golly's packages put the rules that come with it.
const SUPPLIED_WITH_GOLLY: &[&str] = &[
    "/usr/share/golly/Rules",
    "/usr/local/share/golly/Rules",
    "/Applications/Golly/Rules",
    r"C:\Program Files\Golly\Rules",
];

/// Places to look for `NAME.rule`, in order. The default has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RuleFolders {
    folders: Vec<PathBuf>,
    /// The one of them that rules are installed in.
    own: Option<PathBuf>,
}

/// A rule file's bytes as text. It may be UTF-16, or have comments in an old encoding.
pub fn decode_rule_file(bytes: &[u8]) -> String {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if had_errors { encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned() } else { text.into_owned() }
}

fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| Error::unusable("open it", error))?;
    let bytes = read_at_most(file, MAX_RULE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_RULE_BYTES {
        return Err(bad_input!("a rule file may have at most {} MiB", MAX_RULE_BYTES >> 20));
    }
    Ok(decode_rule_file(&bytes))
}

/// The rule files of a folder, each with the name of its rule. A folder that is not there has none.
fn rule_files(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let path = entry.path();
        let is_rule = path.extension()?.eq_ignore_ascii_case("rule") && path.is_file();
        let name = path.file_stem()?.to_str()?.to_owned();
        (is_rule && RuleFile::is_valid_name(&name)).then_some((name, path))
    })
}

/// The file of the rule `name` in one folder. Capitals matter only if there are several.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(format!("{name}.rule"));
    if exact.is_file() {
        return Some(exact);
    }
    rule_files(folder).filter(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, path)| path).min()
}

impl RuleFolders {
    /// The user's own folder, then the user's folder in Golly, and then the rules that come with Golly.
    pub fn standard() -> Self {
        let mut folders = Self::default();
        if let Ok(base) = etcetera::choose_base_strategy() {
            folders = Self::with_own(base.config_dir().join("agarium").join("rules"));
            let home = base.home_dir();
            let golly = if cfg!(windows) {
                base.config_dir().join("Golly")
            } else if cfg!(target_os = "macos") {
                home.join("Library/Application Support/Golly")
            } else {
                home.join(".golly")
            };
            folders.folders.push(golly.join("Rules"));
        }
        folders.folders.extend(SUPPLIED_WITH_GOLLY.iter().map(PathBuf::from).filter(|folder| folder.is_absolute()));
        folders
    }

    /// One folder, in which rules are also installed. It is made when the first is.
    pub fn with_own(folder: PathBuf) -> Self {
        Self { folders: vec![folder.clone()], own: Some(folder) }
    }

    /// The same, but looking in `folders` first.
    pub fn after(&self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { folders: folders.into_iter().chain(self.folders.iter().cloned()).collect(), own: self.own.clone() }
    }

    /// The same, less the rules that come with Golly.
    pub(crate) fn without_gollys_own(&self) -> Self {
        let mut rest = self.clone();
        rest.folders.retain(|folder| !SUPPLIED_WITH_GOLLY.iter().any(|supplied| folder == Path::new(supplied)));
        rest
    }

    /// The rule of one file, with what it borrows from those beside it and in these folders.
    pub(crate) fn read_file(&self, path: &Path) -> Result<Rule> {
        let text = read_text(path).map_err(|error| error.in_file(path))?;
        let name = path.file_stem().and_then(|stem| stem.to_str());
        let shared = self.after(path.parent().map(Path::to_owned)).shared_with(name)?;
        let file = RuleFile::read(&text, Borrowed { shared: &shared, ..Borrowed::default() });
        file.map(Rule::from).map_err(|error| error.in_file(path))
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn own(&self) -> Option<&Path> {
        self.own.as_deref()
    }

    fn files_of(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.folders
            .iter()
            .filter(move |_| RuleFile::is_valid_name(name))
            .filter_map(move |folder| file_in(folder, name))
    }

    /// The rule of the first file with this name, or `None` if no folder has one.
    ///
    /// As in Golly, a file with no table or tree lends its names, colours and icons to a later one, or to a built-in
    /// rule. What a rule such as `Worm-1` lacks of those comes from `Worm-shared`.
    pub fn find(&self, name: &str) -> Result<Option<Rule>> {
        let mut overriding = Vec::new();
        for path in self.files_of(name) {
            let text = read_text(&path).map_err(|error| error.in_file(&path))?;
            if RuleFile::defines_a_rule(&text) {
                let name = path.file_stem().and_then(|stem| stem.to_str());
                let borrowed = Borrowed { name, overriding: &overriding, shared: &self.shared_with(name)? };
                return RuleFile::read(&text, borrowed)
                    .map(|file| Some(file.into()))
                    .map_err(|error| error.in_file(&path));
            }
            overriding.push(text);
        }
        let Some(path) = self.files_of(name).next() else { return Ok(None) };
        let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name.eq_ignore_ascii_case(name)) else {
            return Err(bad_input!("the rule {name} has neither a @TABLE nor a @TREE").in_file(path));
        };
        Ok(Some(RuleFile::read(built_in.text, Borrowed { overriding: &overriding, ..Borrowed::default() })?.into()))
    }

    /// The texts of the files that a rule shares with its relatives.
    fn shared_with(&self, name: Option<&str>) -> Result<Vec<String>> {
        let Some((family, _)) = name.and_then(|name| name.rsplit_once('-')) else { return Ok(Vec::new()) };
        let name = format!("{family}-shared");
        self.files_of(&name).map(|path| read_text(&path).map_err(|error| error.in_file(path))).collect()
    }

    /// Saves a rule's file in the user's own folder, and says where. If another rule there has its name, that one is
    /// kept as `NAME.rule.1`, or under the next number that is free.
    pub fn install(&self, rule: &Rule) -> Result<PathBuf> {
        let file = rule.file().ok_or_else(|| bad_input!("the rule {rule} has no file to install"))?;
        let folder = self.own().ok_or_else(|| bad_input!("there is no folder of your own to install {rule} in"))?;
        let path = folder.join(format!("{}.rule", file.name));
        fs::create_dir_all(folder).map_err(|error| Error::write(&path, error))?;
        if path.is_file() {
            if read_text(&path).and_then(|text| Rule::from_rule_file(&text)).is_ok_and(|installed| installed == *rule) {
                return Ok(path);
            }
            let mut backups = (1u64..).map(|number| path.with_extension(format!("rule.{number}")));
            let backup = backups.find(|backup| !backup.exists()).expect("some number is free");
            fs::copy(&path, &backup).map_err(|error| Error::write(&backup, error))?;
        }
        write_atomically(&path, file.text.as_bytes())?;
        Ok(path)
    }

    /// The names of the rules in all the folders, in alphabetical order. No file is read.
    pub fn list(&self) -> Vec<String> {
        let files = self.folders.iter().flat_map(|folder| rule_files(folder));
        let mut names: Vec<String> = files.map(|(name, _)| name).filter(|name| !name.ends_with("-shared")).collect();
        names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
        names.dedup();
        names
    }
}
