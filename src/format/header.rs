//! The header of an RLE, `x = 3, y = 3, rule = B3/S23`. It may be wrapped, or run together with the cells.

use super::draft::Draft;
use super::line_kinds::is_runs;
use super::stated_rule::looks_like_rule;
use super::text::{coordinate, first_line, lines};
use crate::error::{Result, bad_input, excerpt};
use crate::universe::Point;

/// No rule is as long as this, so its end is not looked for any further.
const LONGEST_RULE: usize = 1000;

#[derive(Default)]
pub struct Header<'a> {
    width: Option<i64>,
    height: Option<i64>,
    depth: Option<i64>,
    rule: Option<&'a str>,
    generation: Option<&'a str>,
    /// Keys that other programs add, and words at the end of the line.
    remarks: Vec<&'a str>,
}

fn is_separator(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r'
}

/// The key that `text` starts with, and what follows its `=`.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let is_rule = key.eq_ignore_ascii_case("rule");
    let rest = rest.trim_start();
    let value = rest.strip_prefix('=').or(is_rule.then(|| rest.trim_start_matches(':')))?;
    (!key.is_empty()).then_some((key, value))
}

/// Whether a header starts at the very start of `text`.
fn starts(text: &str) -> bool {
    text.starts_with(['x', 'X'])
        && split_key(text)
            .is_some_and(|(key, value)| key.len() == 1 && value.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

/// Where a header starts in the first line of `text`. After other words it must have both sizes and be followed by
/// runs, since a sentence may give a place as `x = 3, y = 4`.
pub fn find(text: &str) -> Option<usize> {
    let line = first_line(text);
    if starts(text) {
        // As in "x = 5 is too wide".
        let after_number = line.trim_start_matches(|c: char| "xX= ".contains(c)).trim_start_matches(char::is_numeric);
        let is_sentence = after_number
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && split_key(rest).is_none() && !is_runs(rest));
        return (!is_sentence).then_some(0);
    } else if !line.contains('=') {
        return None;
    }
    let starts_word = |at: usize| !line[..at].ends_with(char::is_alphanumeric);
    let is_header = |at: usize| {
        Header::parse(&text[at..]).is_ok_and(|(header, rest)| {
            let mut following = lines(rest).filter(|line| !line.text.is_empty() && !line.text.starts_with('#'));
            header.height.is_some()
                && (header.rule.is_some() || header.remarks.is_empty())
                && following.next().is_some_and(|line| is_runs(line.text))
        })
    };
    // A few tries are enough, and keep a long line from taking quadratic time.
    let mut candidates =
        line.match_indices(['x', 'X']).map(|(at, _)| at).filter(|&at| starts_word(at) && starts(&line[at..])).take(8);
    candidates.find(|&at| is_header(at))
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
                    let (word, after) = value.split_at(value.find(is_separator).unwrap_or(value.len()));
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
        let is_count = line.bytes().all(|byte| byte.is_ascii_digit());
        let has_cells = line
            .split('!')
            .next()
            .is_some_and(|runs| !runs.contains(' ') && runs.contains(['$', '/']) && !looks_like_rule(runs));
        if is_count || line.starts_with(['#', '!']) || is_runs(line) || has_cells {
            return Ok(text);
        } else if line.contains(['=', '$'])
            || is_runs(line.rsplit(' ').next().unwrap_or_default()) && line.ends_with('!')
        {
            return Err(bad_input!("{} has no meaning in a header", excerpt(line)));
        }
        let mut words = line.split(|c: char| is_separator(c) && c != ',' || c == '(' || c == ')');
        let is_rule =
            |word: &&str| looks_like_rule(word) && (word.contains('/') || word.len() + 2 >= line.trim().len());
        self.rule = self.rule.or(words.find(is_rule));
        self.remarks.push(line.trim());
        Ok(&text[line.len()..])
    }

    /// Gives what the header says to the draft. `line` is where it starts.
    pub fn apply(&self, draft: &mut Draft, line: usize) -> Result<()> {
        if self.width.is_some() {
            draft.rule.note_header();
        }
        draft.stated_size = Point::new(self.width.unwrap_or(0), self.height.unwrap_or(0));
        draft.stated_depth = self.depth.unwrap_or(0);
        if let Some(rule) = self.rule.filter(|rule| !rule.trim().is_empty()) {
            draft.rule.state(rule, line);
        }
        if let Some(generation) = self.generation {
            draft.set_generation(generation)?;
        }
        self.remarks.iter().try_for_each(|remark| draft.add_comment(remark))
    }
}

fn runs_into_cells() -> crate::Error {
    bad_input!("there is no telling where the header ends; start the cells on a new line")
}

/// Reads a number into `size`, and returns what follows it.
fn read_size<'a>(value: &'a str, size: &mut Option<i64>) -> Result<&'a str> {
    let value = value.trim_start();
    let (digits, rest) = value.split_at(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()));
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

/// How much of a line is the rule that it starts with. A rule may hold spaces and commas itself.
fn rule_length(line: &str) -> usize {
    let has_cells = line.contains(['$', '!']);
    let is_end = |&(at, separator): &(usize, char)| {
        let next = line[at..].trim_start_matches(is_separator);
        let word = next.split(char::is_whitespace).next().unwrap_or_default();
        let is_unfinished = line[..at].trim_end().ends_with(['/', ':', ',']);
        let could_be_cells = is_runs(word) || (has_cells && word.bytes().all(|byte| byte.is_ascii_digit()));
        let starts_cells = word.contains(['$', '!']) || (could_be_cells && !is_unfinished);
        next.starts_with(['#', '(']) || split_key(next).is_some() || (separator.is_whitespace() && starts_cells)
    };
    let mut separators = line.char_indices().take(LONGEST_RULE).filter(|&(_, c)| is_separator(c));
    separators.find(is_end).map_or(line.len(), |(at, _)| at)
}
