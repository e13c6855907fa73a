//! A rule file's text, cut into its sections.

use crate::error::{Error, Result};

/// The lines from one that starts with `@` up to the next.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    /// The word after the `@`.
    name: &'a str,
    /// The rest of that line.
    pub argument: &'a str,
    /// The number of that line.
    pub line: usize,
    /// All of it, that line included.
    pub text: &'a str,
}

/// A line that says something, without its comment or the space around it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    /// Puts the number of the line on an error.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error: Error| error.at_line(self.number))
    }
}

impl<'a> Section<'a> {
    /// A sentence of the description that happens to start with a section's name does not start that section.
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) && (self.argument.is_empty() || name == "RULE")
    }

    /// The lines after the first, but for those that are empty once `strip_comment` has been at them.
    pub fn lines_with(&self, strip_comment: fn(&str) -> &str) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        let lines = (self.line..).zip(self.text.lines()).skip(1);
        lines
            .map(move |(number, text)| Line { number, text: strip_comment(text).trim() })
            .filter(|line| !line.text.is_empty())
    }

    /// The same, where `#` starts a comment.
    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        self.lines_with(before_hash)
    }
}

fn before_hash(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

/// Undoes what editors, forums and chats do to a text. Every line keeps its number.
pub fn tidied(text: &str) -> String {
    let is_invisible = |c: char| matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0');
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(is_invisible, "").replace('\u{a0}', " ");
    let mut tidy = String::with_capacity(text.len());
    for line in text.lines() {
        let mut line = line.trim();
        for mark in ["[code]", "[/code]", "```"] {
            line = line.trim_start_matches(mark).trim_end_matches(mark);
        }
        tidy += line.trim();
        tidy.push('\n');
    }
    tidy
}

/// The sections of a text that has been [`tidied`]. What comes before the first is left out.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut offset = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        if let Some(heading) = before_hash(content).trim().strip_prefix('@') {
            let (name, argument) = heading.split_once(char::is_whitespace).unwrap_or((heading, ""));
            let rest = &text[offset..];
            let length = rest.find("\n@").map_or(rest.len(), |newline| newline + 1);
            sections.push(Section { name, argument: argument.trim(), line, text: &rest[..length] });
        }
        offset += content.len();
    }
    sections
}
