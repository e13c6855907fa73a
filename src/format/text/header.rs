//! The header of an RLE, `x = 3, y = 3, rule = B3/S23`. It may be wrapped, or run together with the cells.

use super::line_kinds::{before_end_mark, is_runs};
use super::rule_words::looks_like_rule;
use super::{coordinate, first_line, is_digits, lines, split_while};
use crate::error::{Error, Result, bad_input, excerpt};

/// No rule is as long as this, so its end is not looked for any further.
const LONGEST_RULE: usize = 1000;

#[derive(Default)]
pub struct Header<'a> {
    pub width: Option<i64>,
    pub height: Option<i64>,
    pub depth: Option<i64>,
    pub rule: Option<&'a str>,
    pub generation: Option<&'a str>,
    /// Keys that other programs add, and words at the end of the line.
    pub remarks: Vec<&'a str>,
}

fn is_separator(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r'
}

/// The key that `text` starts with, and what follows its `=`.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = split_while(text, |c| c.is_ascii_alphabetic());
    let rest = rest.trim_start();
    match rest.strip_prefix('=') {
        _ if key.is_empty() => None,
        Some(value) => Some((key, value)),
        // People also write `rule: B3/S23` and `rule B3/S23`.
        None if key.eq_ignore_ascii_case("rule") => Some((key, rest.trim_start_matches(':'))),
        None => None,
    }
}

/// Whether a header starts at the very start of `text`.
fn starts(text: &str) -> bool {
    let is_size = |value: &str| value.trim_start().starts_with(|c: char| c.is_ascii_digit());
    text.starts_with(['x', 'X']) && split_key(text).is_some_and(|(key, value)| key.len() == 1 && is_size(value))
}

/// Where a header starts in the first line of `text`.
pub fn find(text: &str) -> Option<usize> {
    let line = first_line(text);
    if starts(text) {
        return if is_sentence_about_x(line) { None } else { Some(0) };
    }
    if !line.contains('=') {
        return None;
    }
    let starts_word = |at: usize| !line[..at].ends_with(char::is_alphanumeric);
    let every_x = line.match_indices(['x', 'X']).map(|(at, _)| at);
    let candidates = every_x.filter(|&at| starts_word(at) && starts(&line[at..]));
    // A few tries are enough, and keep a long line from taking quadratic time.
    candidates.take(8).find(|&at| is_surely_header(&text[at..]))
}

/// As in "x = 5 is too wide".
fn is_sentence_about_x(line: &str) -> bool {
    let after_number = line.trim_start_matches(['x', 'X', '=', ' ']).trim_start_matches(char::is_numeric);
    let Some(rest) = after_number.strip_prefix(' ') else { return false };
    rest.starts_with(char::is_alphabetic) && split_key(rest).is_none() && !is_runs(rest)
}

/// After other words a header must have both sizes and be followed by runs, since a sentence may give a place as
/// `x = 3, y = 4`.
fn is_surely_header(text: &str) -> bool {
    let Ok((header, rest)) = Header::parse(text) else { return false };
    let next_line = lines(rest).find(|line| !line.text.is_empty() && !line.text.starts_with('#'));
    header.height.is_some()
        && (header.rule.is_some() || header.remarks.is_empty())
        && next_line.is_some_and(|line| is_runs(line.text))
}

impl<'a> Header<'a> {
    /// The header at the start of `text`, and what follows it. It is empty if `text` starts with runs.
    pub fn parse(text: &'a str) -> Result<(Self, &'a str)> {
        let mut header = Self::default();
        if !starts(text) {
            return Ok((header, text));
        }
        let mut rest = text;
        loop {
            let field = rest.trim_start_matches(is_separator);
            let Some((key, value)) = split_key(field) else { break };
            rest = match key.to_ascii_lowercase().as_str() {
                "x" => read_size(value, &mut header.width)?,
                "y" => read_size(value, &mut header.height)?,
                "z" => read_size(value, &mut header.depth)?,
                "rule" if header.rule.is_some() => return Err(bad_input!("the header gives the rule twice")),
                "rule" => header.read_rule(value)?,
                key => {
                    let value = value.trim_start_matches(is_blank);
                    let (word, after) = split_while(value, |c| !is_separator(c));
                    if word.contains(['$', '!']) {
                        return Err(runs_into_cells());
                    } else if key == "gen" || key == "generation" {
                        header.generation = Some(word);
                    } else {
                        header.remarks.push(&field[..field.len() - after.len()]);
                    }
                    after
                }
            };
        }
        let rest = header.read_end_of_line(rest)?;
        Ok((header, rest))
    }

    fn read_rule(&mut self, value: &'a str) -> Result<&'a str> {
        let mut value = value.trim_start_matches(is_blank);
        // The line may have been wrapped just before the rule.
        if first_line(value).is_empty() && looks_like_rule(first_line(value.trim_start()).trim()) {
            value = value.trim_start();
        }
        let line = first_line(value);
        let (rule, rest) = value.split_at(rule_length(line));
        if rule.contains(['$', '!']) {
            return Err(runs_into_cells());
        }
        self.rule = Some(rule);
        Ok(rest)
    }

    /// Reads what is left of the header's last line, unless it is the start of the body.
    fn read_end_of_line(&mut self, text: &'a str) -> Result<&'a str> {
        let text = text.trim_start_matches(|c| c == ',' || c == ';' || is_blank(c));
        let line = first_line(text);
        let runs = before_end_mark(line);
        let has_cells = !runs.contains(' ') && runs.contains(['$', '/']) && !looks_like_rule(runs);
        if is_digits(line) || line.starts_with(['#', '!']) || is_runs(line) || has_cells {
            return Ok(text);
        }
        let last_word = line.rsplit(' ').next().unwrap_or_default();
        let ends_in_runs = is_runs(last_word) && line.ends_with('!');
        if line.contains(['=', '$']) || ends_in_runs {
            return Err(bad_input!("{} has no meaning in a header", excerpt(line)));
        }
        // A rule with no label counts if it is spelt out, or is all that there is but for brackets.
        let mut words = line.split(|c: char| (is_separator(c) && c != ',') || c == '(' || c == ')');
        let is_rule =
            |word: &&str| looks_like_rule(word) && (word.contains('/') || word.len() + 2 >= line.trim().len());
        self.rule = self.rule.or(words.find(is_rule));
        self.remarks.push(line.trim());
        Ok(&text[line.len()..])
    }
}

fn runs_into_cells() -> Error {
    bad_input!("there is no telling where the header ends; start the cells on a new line")
}

/// Reads a number into `size`, and returns what follows it.
fn read_size<'a>(value: &'a str, size: &mut Option<i64>) -> Result<&'a str> {
    let value = value.trim_start();
    let (digits, rest) = split_while(value, |c| c.is_ascii_digit());
    if digits.is_empty() {
        return Err(bad_input!("{} is not a size, so the header is damaged or cut short", excerpt(first_line(value))));
    } else if digits.len() > 1 && !rest.starts_with(is_separator) && is_runs(first_line(rest)) {
        // In `y = 33o$`, the second 3 may be the count of the first run.
        return Err(runs_into_cells());
    } else if size.replace(coordinate(digits)?).is_some() {
        return Err(bad_input!("there are two headers, and no cells between them"));
    }
    Ok(rest)
}

/// How much of a line is the rule that it starts with.
///
/// A rule may hold spaces and commas itself, so it ends only at one that is followed by a comment, a key or cells.
fn rule_length(line: &str) -> usize {
    let has_cells = line.contains(['$', '!']);
    let separators = line.char_indices().take(LONGEST_RULE).filter(|&(_, c)| is_separator(c));
    for (at, separator) in separators {
        let next = line[at..].trim_start_matches(is_separator);
        let word = next.split(char::is_whitespace).next().unwrap_or_default();
        let is_unfinished = line[..at].trim_end().ends_with(['/', ':', ',']);
        let could_be_cells = is_runs(word) || (has_cells && is_digits(word));
        let starts_cells = word.contains(['$', '!']) || (could_be_cells && !is_unfinished);
        if next.starts_with(['#', '(']) || split_key(next).is_some() || (separator.is_whitespace() && starts_cells) {
            return at;
        }
    }
    line.len()
}
