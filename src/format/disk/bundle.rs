//! Zip files, in which Golly's users bundle a pattern with its rules and scripts.

use std::io::Cursor;
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::bytes::read_at_most;
use super::names::{extension, has_pattern_extension};
use super::rule_folders::{MAX_RULE_BYTES, decode_rule_file};
use super::stream;
use crate::error::{Error, Result, bad_input};
use crate::format::carried::{CarriedRule, Origin};
use crate::format::draft::Draft;
use crate::format::limits::{MAX_UNZIPPED_BYTES, too_many_bytes};
use crate::format::loss::{Loss, listed};

/// A zip starts with a file, or else with the end of its empty directory.
pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

fn damaged(error: ZipError) -> Error {
    Error::unusable("read it as a zip, which may be damaged or cut short", error)
}

/// Whether a name is a folder's, or one that an operating system added for itself.
fn is_clutter(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default();
    file.is_empty() || file.starts_with('.') || name.starts_with("__MACOSX/") || file == "Thumbs.db"
}

/// Reads the file called `wanted`, or else the only pattern. Nothing else is unpacked but the file of its rule.
pub fn read(bytes: &[u8], wanted: Option<&Path>) -> Result<Draft> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut names = Vec::new();
    for name in archive.file_names() {
        names.push(name.map_err(damaged)?.into_owned());
    }
    names.retain(|name| !is_clutter(name));
    let name = match wanted {
        Some(wanted) => named(&names, wanted)?.clone(),
        None => only_pattern(&names)?.clone(),
    };

    let mut member = archive.by_name(&name).map_err(damaged)?;
    let in_member = |error: Error| error.at(format_args!("{name:?}"));
    if member.size() > MAX_UNZIPPED_BYTES {
        return Err(in_member(too_many_bytes(MAX_UNZIPPED_BYTES)));
    }
    let mut draft = stream::read(&mut member, MAX_UNZIPPED_BYTES).map_err(in_member)?;
    drop(member);
    names.retain(|other| *other != name);
    if let Some(index) = names.iter().position(|other| is_file_of_rule(other, draft.rule.name())) {
        let member = names.remove(index);
        let bytes = read_at_most(archive.by_name(&member).map_err(damaged)?, MAX_RULE_BYTES + 1)?;
        if bytes.len() as u64 > MAX_RULE_BYTES {
            return Err(bad_input!("{member:?} passes the limit of {} MiB for a rule", MAX_RULE_BYTES >> 20));
        }
        let name = draft.rule.name().to_owned();
        draft.carried_rules.push(CarriedRule { name, text: decode_rule_file(&bytes), origin: Origin::Member(member) });
    }
    if !names.is_empty() {
        draft.lose(Loss::OtherFiles(names));
    }
    Ok(draft)
}

fn is_file_of_rule(member: &str, rule: &str) -> bool {
    let file = member.rsplit('/').next().unwrap_or_default();
    file.eq_ignore_ascii_case(&format!("{rule}.rule"))
}

fn named<'a>(names: &'a [String], wanted: &Path) -> Result<&'a String> {
    let found = names.iter().find(|name| Path::new(name) == wanted);
    found.ok_or_else(|| bad_input!("the zip has no such file, only {}", listed(names)))
}

fn only_pattern(names: &[String]) -> Result<&String> {
    let has_extension = |name: &str, wanted: &str| extension(Path::new(name)).is_some_and(|own| own == wanted);
    let mut patterns: Vec<&String> =
        names.iter().filter(|name| has_pattern_extension(Path::new(name)) && !has_extension(name, "zip")).collect();
    // Beside a pattern, a .txt file is its documentation.
    if patterns.iter().any(|name| !has_extension(name, "txt")) {
        patterns.retain(|name| !has_extension(name, "txt"));
    }
    match (&patterns[..], names) {
        ([only], _) => Ok(only),
        ([], [only]) if extension(Path::new(only)).is_none() => Ok(only),
        ([], []) => Err(bad_input!("the zip holds no pattern")),
        ([], _) => Err(bad_input!("the zip holds no pattern, only {}", listed(names))),
        _ => {
            let patterns: Vec<String> = patterns.into_iter().cloned().collect();
            Err(bad_input!(
                "the zip holds several patterns; add /NAME to its path to choose one of {}",
                listed(&patterns)
            ))
        }
    }
}
