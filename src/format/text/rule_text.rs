//! Taking the text of a rule file out of the text of a pattern, before anything else looks at it.
//!
//! A rule's description and icons can pass for cells, so the readers of patterns never see them. In their place they get
//! the one word `@RULE`, and then blank lines that keep the numbers of any lines below.

use std::borrow::Cow;

use super::signs::is_surely_cells;
use super::{Line, header, lines, pasted, strip_prefix};

/// What starts a rule file, and what is left in its place.
pub const RULE_MARK: &str = "@RULE";

/// It is given each piece of a text in turn.
#[derive(Default)]
pub struct RuleSplitter {
    /// From the first `@RULE` on.
    pub rule_text: String,
    /// Whether that may go on in the next piece.
    is_open: bool,
}

impl RuleSplitter {
    /// The first piece, less its rule. That may come before the pattern or after it, and in a box or a quote.
    pub fn split_head<'a>(&mut self, head: &'a str) -> Cow<'a, str> {
        let Some(start) = first_heading(head) else { return head.into() };
        let (before, rest) = head.split_at(start);
        let quote = &rest[..rest.find('@').unwrap_or_default()];
        let length = rule_length(before, rest, quote);
        let mut pattern = format!("{before}{quote}{RULE_MARK}");
        for line in lines(&rest[..length]) {
            let (own, closing_mark) = split_at_closing_mark(unquoted(&rest[line.start..line.end], quote), before);
            self.rule_text += own.trim_end();
            self.rule_text.push('\n');
            pattern += closing_mark.trim_end();
            pattern.push('\n');
        }
        self.is_open = length == rest.len();
        (pattern + &rest[length..]).into()
    }

    /// A later piece. A text that long is a file as a program wrote it, so a rule goes on to its end.
    pub fn split_piece(&mut self, mut piece: String) -> String {
        if self.is_open {
            self.rule_text += &piece;
            return String::new();
        }
        if self.rule_text.is_empty()
            && let Some(start) = first_heading(&piece)
        {
            self.rule_text = piece.split_off(start);
            self.is_open = true;
            piece += RULE_MARK;
        }
        piece
    }
}

/// The name that a line gives a rule, if it is the first line of one.
pub fn rule_heading(line: &str) -> Option<&str> {
    let rest = strip_prefix(line.trim_start(), RULE_MARK)?;
    if rest.starts_with(char::is_whitespace) { rest.split_whitespace().next() } else { None }
}

/// The byte at which the first line starts that has `@RULE NAME`, with nothing before it but a quote or a box's mark.
fn first_heading(text: &str) -> Option<usize> {
    // Searching for one byte is fast, and hardly any pattern has this one.
    if !text.contains('@') {
        return None;
    }
    let is_heading = |line: &Line| {
        let Some(at) = line.text.find('@') else { return false };
        let lead = line.text[..at].trim_matches(|c: char| c == '>' || c.is_whitespace() || pasted::is_invisible(c));
        (lead.is_empty() || lead.to_lowercase().ends_with("[code]")) && rule_heading(&line.text[at..]).is_some()
    };
    lines(text).find(is_heading).map(|line| line.start)
}

/// A line of the rule less what came before `@RULE` on the first, or less its `>` marks if it is otherwise blank.
fn unquoted<'a>(line: &'a str, quote: &str) -> &'a str {
    line.strip_prefix(quote).or_else(|| line.strip_prefix(quote.trim_end())).unwrap_or(line)
}

const CLOSING_MARKS: [&str; 5] = ["[/code]", "```", "~~~", "</pre>", "</code>"];

fn closing_mark_in(line: &str) -> Option<usize> {
    let line = line.to_ascii_lowercase();
    CLOSING_MARKS.iter().filter_map(|mark| line.find(mark)).min()
}

/// A saved file has no box, so there such a mark is part of the rule's description.
fn split_at_closing_mark<'a>(line: &'a str, before: &str) -> (&'a str, &'a str) {
    match closing_mark_in(line) {
        Some(at) if !is_saved_pattern(before) => line.split_at(at),
        _ => (line, ""),
    }
}

fn is_saved_pattern(before: &str) -> bool {
    has_cells(before) && !pasted::is_wrapped(before)
}

fn has_cells(text: &str) -> bool {
    lines(text).any(|line| is_surely_cells(line.text) || header::find(line.text).is_some())
}

/// How much of `rest`, which starts with `@RULE`, is the rule: up to the end of its box or quote, or to the pattern.
fn rule_length(before: &str, rest: &str, quote: &str) -> usize {
    if is_saved_pattern(before) {
        return rest.len();
    }
    let is_quoted = quote.contains('>');
    let is_pattern_to_come = !has_cells(before);
    // A description may show a pattern, so none counts until the table or the tree has begun.
    let mut has_definition = false;
    // Where the comments start that are just above this line.
    let mut comments = None;
    for line in lines(rest) {
        let text = unquoted(&rest[line.start..line.end], quote).trim();
        if is_quoted && !line.text.starts_with('>') {
            return line.start;
        }
        if closing_mark_in(text).is_some() {
            return line.end;
        }
        if is_pattern_to_come && has_definition && (header::find(text) == Some(0) || text.starts_with("[M2]")) {
            return comments.unwrap_or(line.start);
        }
        has_definition |= ["@TABLE", "@TREE"].iter().any(|section| strip_prefix(text, section).is_some());
        let is_pattern_comment = ["#C", "#N", "#O"].iter().any(|tag| text.starts_with(tag));
        comments = if is_pattern_comment { comments.or(Some(line.start)) } else { None };
    }
    rest.len()
}
