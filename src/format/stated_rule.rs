//! The rule that a file gives, in any of the places where files give one.

use super::text::rule_words::{is_spelt_out, labelled_rule};
use crate::error::{Result, bad_input, excerpt};
use crate::rule::{Rule, without_annotation};
use crate::universe::{Topology, parse_rule_and_grid};

#[derive(Debug, Clone)]
struct Spelling {
    /// With its grid, but with no History or Super.
    text: String,
    line: usize,
    is_annotated: bool,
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
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        let plain = without_annotation(name);
        let name = plain.unwrap_or(name);
        let text = format!("{}{grid}", if name.is_empty() { "Life" } else { name });
        Self { text, line, is_annotated: plain.is_some(), is_firm }
    }

    /// Whether both can be meant. One may leave out the grid.
    fn agrees_with(&self, other: &Self) -> bool {
        if self.text == other.text {
            return true;
        }
        match (parse_rule_and_grid(&self.text), parse_rule_and_grid(&other.text)) {
            (Ok((rule, grid)), Ok((other_rule, other_grid))) => {
                rule.table() == other_rule.table()
                    && rule.has_colours() == other_rule.has_colours()
                    && rule.is_solid() == other_rule.is_solid()
                    && grid.zip(other_grid).is_none_or(|(grid, other_grid)| grid == other_grid)
            }
            _ => false,
        }
    }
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
        if let Some(rule) = labelled_rule(text).or(is_spelt_out(text).then_some(text)) {
            return self.mention(rule, line);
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
            Some(old) if old.is_firm == new.is_firm && !old.agrees_with(&new) => self.rival = Some(new),
            Some(old) if old.is_firm == new.is_firm => {
                old.is_annotated |= new.is_annotated;
                if new.text.contains(':') {
                    old.text = new.text;
                }
            }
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

    /// Whether it had a History or Super suffix, whose odd states are live.
    pub fn is_annotated(&self) -> bool {
        self.chosen.as_ref().is_some_and(|chosen| chosen.is_annotated)
    }

    /// The rule with its grid. It is Life if none was given.
    pub fn text(&self) -> &str {
        self.chosen.as_ref().map_or("Life", |chosen| &chosen.text)
    }

    /// The rule alone, if it can be run.
    pub fn parsed(&self) -> Result<Rule> {
        self.locate(self.text().split(':').next().unwrap_or_default().parse())
    }

    /// The grid of a rule with two dimensions.
    pub fn grid(&self) -> Result<Topology> {
        self.locate(self.text().split_once(':').unwrap_or_default().1.parse())
    }

    /// Puts the number of the rule's line on an error.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        let line = self.chosen.as_ref().map_or(0, |chosen| chosen.line);
        result.map_err(|error| error.at_line(line))
    }

    /// Fails if the file leaves its rule in doubt.
    pub fn check_agreed(&self) -> Result<()> {
        if let Some(Spelling { text, line, .. }) =
            self.suspect.as_ref().filter(|_| !self.is_given() && !self.has_header)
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
