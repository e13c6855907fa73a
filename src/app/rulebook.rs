//! Finding rules by name, and taking in rule files. A file may take a second to compile, so that is done by a job.

use std::path::Path;

use super::action::{Action, RuleAction};
use super::jobs::Job;
use super::services::Services;
use crate::format::{self, RuleFolders};
use crate::rule::Rule;
use crate::universe::{Topology, parse_rule_and_grid};
use crate::{Error, Result};

#[derive(Clone)]
pub struct RuleAndGrid {
    pub rule: Rule,
    pub grid: Option<Topology>,
}

impl RuleAndGrid {
    /// `rule`, on the grid that ends `text`.
    fn with_grid_of(rule: Rule, text: &str) -> Result<Self> {
        let grid = text.split_once(':').map(|(_, grid)| grid.parse()).transpose()?;
        Ok(Self { rule, grid })
    }

    /// See [`RuleFolders::rule_and_grid`].
    pub fn find(text: &str, folders: &RuleFolders) -> Result<Self> {
        folders.rule_and_grid(text).map(|(rule, grid)| Self { rule, grid })
    }
}

fn name_in(text: &str) -> &str {
    text.split(':').next().unwrap_or_default().trim()
}

/// What the text in a rule box means, kept until the text changes.
#[derive(Default)]
pub struct RuleLookup {
    text: Option<String>,
    search: Option<Job<Result<RuleAndGrid>>>,
    found: Option<Result<RuleAndGrid>>,
}

impl RuleLookup {
    /// `None` while the folders are being searched.
    pub fn get(&mut self, text: &str, services: &Services) -> Option<Result<RuleAndGrid>> {
        if self.text.as_deref() != Some(text) {
            *self = Self::start(text.to_owned(), services);
        }
        if let Some(found) = self.search.as_ref().and_then(Job::poll) {
            self.found = Some(found);
        }
        self.found.clone()
    }

    fn start(text: String, services: &Services) -> Self {
        let mut lookup = Self { text: Some(text.clone()), ..Self::default() };
        let in_use = &services.status().shape.rule;
        // The rule in use may have come with its pattern, and be in no folder.
        if in_use.file().is_some_and(|file| file.name == name_in(&text)) {
            lookup.found = Some(RuleAndGrid::with_grid_of(in_use.clone(), &text));
        } else if let Ok((rule, grid)) = parse_rule_and_grid(&text)
            && rule.file().is_none()
        {
            lookup.found = Some(Ok(RuleAndGrid { rule, grid }));
        } else {
            let folders = services.rule_folders.clone();
            lookup.search = Some(services.jobs.spawn(move |_| RuleAndGrid::find(&text, &folders)));
        }
        lookup
    }
}

pub fn is_rule_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rule"))
}

/// Whether the text is a rule file, and not a pattern that is followed by its rule.
pub fn is_rule_text(text: &str) -> bool {
    let Some((before, _)) = text.split_once("@RULE") else { return false };
    before.trim().is_empty() || format::parse(before).is_err()
}

/// A rule that the user has pasted or dropped.
pub struct Received {
    pub rule: Rule,
    /// Why it could not be kept for another day, if it could not.
    pub failure: Option<Error>,
}

/// Puts a rule in the user's own folder, and gives the action that tells of that.
pub fn install(rule: Rule, folders: &RuleFolders) -> Action {
    let failure = folders.install(&rule).err();
    RuleAction::Receive(Received { rule, failure }).into()
}
