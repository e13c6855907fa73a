//! The rule files that come with a pattern: in its own text, or in its zip.

use std::io::{self, Write};

use super::text::lines;
use super::text::rule_text::rule_heading;
use crate::error::{Error, Result, bad_input};
use crate::rule::{Rule, RuleFile};

/// Golly reads nothing but comments and nodes in a macrocell file, so there each line of a rule is behind this mark.
/// A line that Golly would find too long goes on behind the second.
const LINE_MARK: &str = "#CRULE";
const CONTINUED_MARK: &str = "#CRULE+";
const LONGEST_LINE: usize = 2000;
/// A table that has lost its last lines is still a table. So an RLE says at its top that its rule ends in a section
/// with nothing in it, which other programs skip.
pub const END_ANNOUNCEMENT: &str = "#CRULE! The rule follows the pattern, and ends at @END.";
const END_MARK: &str = "@END";

#[derive(Debug, Clone)]
pub struct CarriedRule {
    pub name: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub enum Origin {
    /// The pattern's own text, from this line on.
    Line(usize),
    /// This file of the pattern's zip.
    Member(String),
}

impl CarriedRule {
    /// Each rule of a text that starts on `first_line` of its file.
    pub fn all_in(text: &str, first_line: usize) -> Vec<Self> {
        let mut rules: Vec<Self> = Vec::new();
        for line in lines(text) {
            if let Some(name) = rule_heading(line.text) {
                let origin = Origin::Line(first_line + line.number - 1);
                rules.push(Self { name: name.to_owned(), text: String::new(), origin });
            }
            if let Some(rule) = rules.last_mut() {
                rule.text += &text[line.start..line.end];
            }
        }
        rules
    }

    /// A file that has only colours or icons defines no rule.
    pub fn defines(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) && RuleFile::defines_a_rule(&self.text)
    }

    pub fn read(&self) -> Result<Rule> {
        Rule::from_rule_file(&self.text).map_err(|error| self.locate(error))
    }

    fn locate(&self, error: Error) -> Error {
        match self.origin {
            Origin::Line(first) => error.innermost().clone().at_line(first + error.line().unwrap_or(1) - 1),
            Origin::Member(ref name) => error.at(format_args!("{name:?}")),
        }
    }
}

/// The text that a file must carry for `rule` to be known on another machine.
fn text_to_carry(rule: &Rule) -> Option<&str> {
    rule.file().filter(|file| !file.is_built_in).map(|file| file.text.as_str())
}

/// Writes the comment that goes with [`write_after_runs`].
pub fn announce_end(rule: &Rule, out: &mut dyn Write) -> io::Result<()> {
    if text_to_carry(rule).is_some() {
        writeln!(out, "{END_ANNOUNCEMENT}")?;
    }
    Ok(())
}

/// The text of a rule less its end mark, which it must have if that was announced.
pub fn before_end_mark(text: &str, is_announced: bool) -> Result<&str> {
    match lines(text).filter(|line| line.text == END_MARK).last() {
        Some(mark) if is_announced || text[mark.end..].trim().is_empty() => Ok(&text[..mark.start]),
        None if is_announced && !text.is_empty() => {
            Err(bad_input!("the rule after the pattern is cut short: it has no {END_MARK}"))
        }
        _ => Ok(text),
    }
}

/// Writes the rule, if it must be carried, as Golly looks for it after an RLE.
pub fn write_after_runs(rule: &Rule, out: &mut dyn Write) -> io::Result<()> {
    match text_to_carry(rule) {
        Some(text) => writeln!(out, "\n{text}{END_MARK}"),
        None => Ok(()),
    }
}

/// Writes the rule, if it must be carried, as comments.
pub fn write_as_comments(rule: &Rule, out: &mut dyn Write) -> io::Result<()> {
    for line in text_to_carry(rule).unwrap_or_default().lines() {
        let mut mark = LINE_MARK;
        let mut rest = line;
        while rest.len() > LONGEST_LINE {
            let piece = &rest[..rest.floor_char_boundary(LONGEST_LINE)];
            // A reader trims the end of a line, so spaces there go to the next.
            let piece = if piece.trim_end().is_empty() { piece } else { piece.trim_end() };
            writeln!(out, "{mark} {piece}")?;
            mark = CONTINUED_MARK;
            rest = &rest[piece.len()..];
        }
        writeln!(out, "{}", format!("{mark} {rest}").trim_end())?;
    }
    Ok(())
}

/// Adds to `text` what [`write_as_comments`] put on one line. Returns whether it was such a line.
pub fn read_comment(line: &str, text: &mut String) -> bool {
    let (mark, piece) = line.split_once(' ').unwrap_or((line, ""));
    match mark {
        LINE_MARK => {}
        // It joins the line before.
        CONTINUED_MARK => drop(text.pop()),
        _ => return false,
    }
    *text += piece;
    text.push('\n');
    true
}
