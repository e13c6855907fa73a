//! The rule that a file gives, in any of the places where files give one.

use super::text::rule_words::{is_spelt_out, labelled_rule};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::rule::Rule;
use crate::universe::{Topology, Torus3d, parse_rule_and_grid};

#[derive(Debug, Clone)]
struct Spelling {
    /// With its grid.
    text: String,
    line: usize,
    /// Whether it came from a header or a tag, and not from a comment or a sentence.
    is_firm: bool,
}

#[derive(Debug, Clone, Default)]
pub struct StatedRule {
    chosen: Option<Spelling>,
    /// Another rule that was given just as firmly.
    rival: Option<Spelling>,
    /// A rule other than Life that a sentence names in passing.
    suspect: Option<Spelling>,
    /// Whether there is an RLE header, which stands for Life if it gives no rule.
    has_header: bool,
}

impl Spelling {
    fn new(text: &str, line: usize, is_firm: bool) -> Self {
        let text = text.split(" (").next().unwrap_or_default().trim().trim_end_matches([',', ';', '.', ' ']);
        // A grid or a family's suffix alone is taken to be on Life.
        let name = text.split(':').next().unwrap_or_default().to_lowercase();
        let base = if ["", "history", "super", "investigator"].contains(&name.as_str()) { "Life" } else { "" };
        Self { text: format!("{base}{text}"), line, is_firm }
    }

    fn name(&self) -> &str {
        self.text.split(':').next().unwrap_or_default()
    }

    /// The colon and the grid, or nothing.
    fn suffix(&self) -> &str {
        &self.text[self.name().len()..]
    }

    /// The one text that both can mean, if there is one. Either may leave out the grid, or a suffix such as History.
    fn joined_with(&self, other: &Self) -> Option<String> {
        if self.text == other.text {
            return Some(self.text.clone());
        }
        let (rule, grid) = parse_rule_and_grid(&self.text).ok()?;
        let (other_rule, other_grid) = parse_rule_and_grid(&other.text).ok()?;
        if grid.is_some() && other_grid.is_some() && grid != other_grid {
            return None;
        }
        let table = |rule: &Rule| rule.base().map(|base| *base.table());
        let is_same = rule == other_rule
            || (table(&rule).is_some() && table(&rule) == table(&other_rule) && rule.family() == other_rule.family());
        let name = if is_same || extends(&rule, &other_rule) {
            self.name()
        } else if extends(&other_rule, &rule) {
            other.name()
        } else {
            return None;
        };
        let suffix = if other_grid.is_some() { other.suffix() } else { self.suffix() };
        Some(format!("{name}{suffix}"))
    }
}

/// Whether `rule` is the two-state rule `plain` with more states beside it, under which a pattern of `plain` runs as it did.
pub fn extends(rule: &Rule, plain: &Rule) -> bool {
    rule.has_many_states() && rule.follows_base(1) && rule.base() == plain.binary()
}

impl StatedRule {
    /// Takes the rule of a header or a tag.
    pub fn state(&mut self, text: &str, line: usize) {
        self.offer(Spelling::new(text, line, true));
    }

    /// Takes the rule of a comment or a sentence, which counts only if none is stated.
    pub fn mention(&mut self, text: &str, line: usize) {
        self.offer(Spelling::new(text, line, false));
    }

    /// Looks for a rule in a line of loose text. One that is labelled or stands alone is taken, and any other is a doubt.
    pub fn look_in(&mut self, text: &str, line: usize) {
        if let Some(rule) = labelled_rule(text) {
            return self.mention(rule, line);
        }
        if is_spelt_out(text) {
            return self.mention(text, line);
        }
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"/-".contains(c));
        let mut rules = words.filter(|word| is_spelt_out(word)).map(|word| Spelling::new(word, line, false));
        if self.suspect.is_none() {
            self.suspect = rules.find(|rule| rule.text.parse().is_ok_and(|rule: Rule| rule != Rule::life()));
        }
    }

    pub fn note_header(&mut self) {
        self.has_header = true;
    }

    fn offer(&mut self, new: Spelling) {
        match &mut self.chosen {
            Some(old) if old.is_firm && !new.is_firm => {}
            Some(old) if old.is_firm == new.is_firm => match old.joined_with(&new) {
                Some(text) => old.text = text,
                None => self.rival = Some(new),
            },
            _ => {
                self.chosen = Some(new);
                self.rival = None;
            }
        }
    }

    /// Adds a grid that the file gives apart from its rule.
    pub fn put_on(&mut self, grid: Topology) {
        let chosen = self.chosen.get_or_insert_with(|| Spelling::new("Life", 0, true));
        if !chosen.text.contains(':') {
            chosen.text += &grid.suffix();
        }
    }

    pub fn is_given(&self) -> bool {
        self.chosen.is_some()
    }

    /// The rule with its grid. It is Life if none was given.
    fn text(&self) -> &str {
        self.chosen.as_ref().map_or("Life", |chosen| &chosen.text)
    }

    /// The rule without its grid.
    pub fn name(&self) -> &str {
        self.chosen.as_ref().map_or("Life", Spelling::name)
    }

    /// The rule, if it is one that is built in.
    pub fn built_in(&self) -> Option<Rule> {
        self.name().parse().ok()
    }

    /// The grid of a rule with two dimensions.
    pub fn grid(&self) -> Result<Topology> {
        let (_, grid) = self.text().split_once(':').unwrap_or_default();
        grid.parse().map_err(|error| self.locate(error))
    }

    pub fn is_3d(&self) -> bool {
        self.built_in().is_some_and(|rule| rule.is_3d())
    }

    /// The torus of a rule with three dimensions, if it is one and names one.
    pub fn torus_3d(&self) -> Result<Option<Torus3d>> {
        if !self.is_3d() {
            return Ok(None);
        }
        let (_, grid) = parse_rule_and_grid(self.text()).map_err(|error| self.locate(error))?;
        Ok(grid.and_then(|grid| grid.torus_3d()))
    }

    /// Puts the number of the rule's line on an error.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(self.chosen.as_ref().map_or(0, |chosen| chosen.line))
    }

    /// Fails if the file leaves its rule in doubt.
    pub fn check_agreed(&self) -> Result<()> {
        if !self.is_given()
            && !self.has_header
            && let Some(Spelling { text, line, .. }) = &self.suspect
        {
            return Err(bad_input!(
                "it speaks of {text}, but the pattern gives no rule; add a line such as \"Rule: {text}\""
            )
            .at_line(*line));
        }
        let (Some(first), Some(second)) = (&self.chosen, &self.rival) else { return Ok(()) };
        Err(bad_input!(
            "it gives the rule {}, but line {} gives {}; remove one of them",
            excerpt(&first.text),
            second.line,
            excerpt(&second.text)
        )
        .at_line(first.line))
    }
}
