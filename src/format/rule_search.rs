//! From the name of a rule to the rule, which may be in a `.rule` file.
//!
//! A pattern's own text is looked in first. After that, a rule such as `B3/S23` or `LifeHistory` is never looked for,
//! since its name says all that there is to it. Any other name is looked for in the pattern's zip and in the folders,
//! and only then among the names that are built in, so that a user's own `Maze.rule` is not taken for ours.

use std::path::Path;

use super::carried::{CarriedRule, Origin};
use super::disk::rule_folders::RuleFolders;
use super::draft::Draft;
use super::loss::Loss;
use crate::error::{Error, Result};
use crate::rule::{Rule, RuleFile};
use crate::universe::{Topology, parse_rule_and_grid};

/// Whether `name` is the very spelling of `rule`, and no nickname.
fn spells(name: &str, rule: &Rule) -> bool {
    rule.file().is_none() && (name.eq_ignore_ascii_case("Life") || name.eq_ignore_ascii_case(&rule.to_string()))
}

/// Whether a text that is no rule is more likely a file's name than a slip in a notation such as `b3s23`.
fn is_only_a_name(name: &str) -> bool {
    let starts_notation = matches!(name.to_lowercase().as_bytes(), [b'b' | b's' | b'g' | b'r' | b'w', b'0'..=b'9', ..]);
    RuleFile::is_valid_name(name)
        && name.starts_with(char::is_alphabetic)
        && !starts_notation
        && !name.starts_with("MAP")
}

fn find(name: &str, carried: &[CarriedRule], folders: &RuleFolders) -> Result<Rule> {
    let name = name.trim();
    let built_in = name.parse::<Rule>();
    let is_spelt_out = built_in.as_ref().is_ok_and(|rule| spells(name, rule));
    let counts = |rule: &&CarriedRule| matches!(rule.origin, Origin::Line(_)) || !is_spelt_out;
    if let Some(carried) = carried.iter().filter(counts).find(|rule| rule.defines(name)) {
        return carried.read();
    }
    match built_in {
        Ok(rule) if is_spelt_out => Ok(rule),
        // Where Golly has a rule of the same name as ours, it is the same rule.
        Ok(rule) => Ok(folders.without_gollys_own().find(name)?.unwrap_or(rule)),
        Err(error) => match folders.find(name)? {
            Some(rule) => Ok(rule),
            None if is_only_a_name(name) => Err(Error::RuleNotFound { name: name.to_owned() }),
            None => Err(error),
        },
    }
}

/// A rule or the path of its file, and the grid after it if there is one.
fn find_with_grid(text: &str, carried: &[CarriedRule], folders: &RuleFolders) -> Result<(Rule, Option<Topology>)> {
    let is_path =
        |text: &str| Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rule"));
    // A path may have a colon of its own.
    let (name, grid) = match text.rsplit_once(':') {
        Some((name, grid)) if !is_path(text) => (name, Some(grid)),
        _ => (text, None),
    };
    let rule = if is_path(name) { folders.read_file(Path::new(name))? } else { find(name, carried, folders)? };
    if rule.file().is_none() {
        return parse_rule_and_grid(text);
    }
    Ok((rule, grid.map(str::parse).transpose()?))
}

impl RuleFolders {
    /// A rule as a user gives one: in any spelling, by the name of a file in these folders, or as the path of a
    /// `.rule` file. A colon and a grid may follow.
    pub fn rule_and_grid(&self, text: &str) -> Result<(Rule, Option<Topology>)> {
        find_with_grid(text, &[], self)
    }
}

impl Draft {
    /// Has the rule looked for in these folders too, after the pattern's own text, its zip and its folder.
    pub fn with_rule_folders(mut self, folders: &RuleFolders) -> Self {
        self.rule_folders = folders.after(self.rule_folders.folders().iter().cloned());
        self.found_rule.take();
        self
    }

    /// As [`RuleFolders::rule_and_grid`], looking wherever the file's own rule is looked for.
    pub fn rule_and_grid(&self, text: &str) -> Result<(Rule, Option<Topology>)> {
        find_with_grid(text, &self.carried_rules, &self.rule_folders)
    }

    /// The file's own rule, which is Life if it states none.
    pub fn rule(&self) -> Result<Rule> {
        self.rule.check_agreed()?;
        self.likeliest_rule()
    }

    /// As [`Self::rule`], even if the file leaves some doubt.
    pub(super) fn likeliest_rule(&self) -> Result<Rule> {
        // A large table takes a while to read, so that is done once.
        let found = self.found_rule.get_or_init(|| find(self.rule.name(), &self.carried_rules, &self.rule_folders));
        // An error in a rule file has a place already.
        found.clone().map_err(|error| if matches!(error, Error::At { .. }) { error } else { self.rule.locate(error) })
    }

    /// Records the loss of whatever came with the pattern and is not `rule`.
    pub(super) fn lose_rules_other_than(&mut self, rule: &Rule) {
        let mut carried = std::mem::take(&mut self.carried_rules);
        let is_used = |carried: &CarriedRule| {
            rule.file().is_some_and(|file| carried.defines(&file.name)) && self.is_read_as(carried, rule)
        };
        if let Some(used) = carried.iter().position(is_used) {
            carried.remove(used);
        }
        for unused in carried {
            match unused.origin {
                Origin::Line(line) => self.lose(Loss::RuleTable { line }),
                Origin::Member(name) => self.lose_file(name),
            }
        }
    }

    fn is_read_as(&self, carried: &CarriedRule, rule: &Rule) -> bool {
        let is_own = carried.defines(self.rule.name());
        let read = if is_own { self.likeliest_rule() } else { carried.read() };
        read.is_ok_and(|read| read == *rule)
    }
}
