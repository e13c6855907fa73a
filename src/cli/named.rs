//! From a PATTERN on the command line to what it names: a file, standard input, a library pattern or an apgcode.

use std::path::Path;

use super::output;
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Draft, PatternFile, RuleFolders};
use crate::library::{self, Entry};
use crate::rule::Rule;
use crate::universe::Topology;

const STANDARD_INPUT: &str = "-";

fn looks_like_path(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}

/// The library's entry for a name, unless a file has that name.
pub fn library_entry(name: &str) -> Option<&'static Entry> {
    if Path::new(name).is_file() || looks_like_path(name) { None } else { library::find(name) }
}

pub fn names_a_pattern(name: &str) -> bool {
    name == STANDARD_INPUT
        || looks_like_path(name)
        || Path::new(name).exists()
        || library_entry(name).is_some()
        || format::is_apgcode(name)
}

fn draft(name: &str) -> Result<Draft> {
    let path = Path::new(name);
    if name == STANDARD_INPUT {
        format::read(std::io::stdin().lock())
    } else if let Some(entry) = library_entry(name) {
        entry.draft()
    } else if format::is_apgcode(name) && !path.exists() {
        format::parse(name)
    } else if names_a_pattern(name) {
        format::read_file(path)
    } else {
        Err(bad_input!("no such file, library pattern or apgcode; `agarium patterns` lists the library"))
    }
}

fn label(name: &str) -> &str {
    if name == STANDARD_INPUT { "standard input" } else { name }
}

/// Says which pattern an error is about.
pub fn blame(name: &str, error: Error) -> Error {
    if name == STANDARD_INPUT { error.at(label(name)) } else { error.in_file(name) }
}

/// A pattern that has been read, and not yet placed.
pub struct Named<'a> {
    name: &'a str,
    pub draft: Draft,
}

impl<'a> Named<'a> {
    pub fn read(name: &'a str, rule_folders: &RuleFolders) -> Result<Self> {
        let draft = draft(name).map_err(|error| blame(name, error))?;
        Ok(Self { name, draft: draft.with_rule_folders(rule_folders) })
    }

    /// As [`Draft::place_replacing`]. If anything is lost on the way, the pattern must not be the `output` file.
    pub fn place(self, rule: Option<Rule>, grid: Option<Topology>, output: Option<&Path>) -> Result<PatternFile> {
        let Self { name, draft } = self;
        let file = draft.place_replacing(rule, grid).map_err(|error| blame(name, error))?;
        for loss in &file.losses {
            output::note(format_args!("{}: {loss}", label(name)));
        }
        if let Some(output) = output
            && !file.losses.is_empty()
            && is_read_from(name, output, &file)
        {
            return Err(bad_input!(
                "{} was not read whole, so writing over it would lose the rest; give -o another name",
                output.display()
            ));
        }
        Ok(file)
    }
}

/// Whether the pattern that was read as `name` came from the file at `path`.
fn is_read_from(name: &str, path: &Path, read: &PatternFile) -> bool {
    let source = Path::new(if name == STANDARD_INPUT { "/dev/stdin" } else { name });
    // A file inside a zip has a path that goes through the zip's.
    if source.ancestors().any(|source| format::is_same_file(source, path)) {
        return true;
    }
    if source.is_file() || !path.is_file() {
        return false;
    }
    // A pipe does not say where its text came from, so a file that loses the same is taken to be it.
    let place_alike = |draft: Draft| draft.place_replacing(Some(read.universe.rule.clone()), None);
    let file = format::read_file(path).and_then(place_alike);
    file.is_ok_and(|file| file.losses.iter().any(|loss| read.losses.contains(loss)))
}

/// A pattern as it must be to become part of a universe with a background of its own.
pub fn finite(name: &str, file: PatternFile) -> Result<PatternFile> {
    let universe = file.universe.spelt_out().map_err(|error| blame(name, error))?;
    if universe.background().is_some() {
        return Err(already_endless(name));
    }
    Ok(PatternFile { universe, ..file })
}

pub fn already_endless(name: &str) -> Error {
    blame(name, bad_input!("it has an endless background already"))
}
