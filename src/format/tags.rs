//! The lines of a file that are not cells. Some of them still say where the cells go, or under which rule.

use super::carried;
use super::draft::Draft;
use super::limits::{MAX_BACKGROUND_LINES, MAX_COMMENTS, MAX_GENERATION_DIGITS, too_many_background_lines};
use super::loss::Loss;
use super::text::line_kinds::{LIVE, is_coordinate_pair, tagged};
use super::text::rule_text::RULE_MARK;
use super::text::rule_words::{looks_like_rule, rule_in};
use super::text::signs::is_surely_cells;
use super::text::{Line, OwnedLine, point, starts_with_number, strip_prefix};
use crate::error::{Result, bad_input, excerpt};

/// What starts a line that describes a background.
pub const BACKGROUND_MARK: &str = "#CAGARIUM ";

/// Whether a line is XLife's `#I NAME X Y`, which includes a pattern, or `#B NAME`, which starts one to include.
fn is_xlife_part(line: &str) -> bool {
    let is_name_and_numbers =
        |rest: &str| !rest.is_empty() && rest.split_whitespace().skip(1).all(|word| word.parse::<i64>().is_ok());
    ['I', 'B'].into_iter().filter_map(|letter| tagged(line, letter)).any(is_name_and_numbers)
}

fn may_be_row(line: &str) -> bool {
    line.contains('.') && line.contains(LIVE) && line.chars().all(|c| "#.".contains(c) || LIVE.contains(&c))
}

/// The point of `#P X Y` or `#R X Y`, which is the top-left corner of the cells.
fn position_tag(line: &str) -> Option<&str> {
    let p_tag = tagged(line, 'P').filter(|rest| starts_with_number(rest));
    let r_tag = tagged(line, 'R').filter(|rest| is_coordinate_pair(rest));
    p_tag.or(r_tag)
}

/// The rule of `#r RULE`, `#R RULE`, XLife's `#U RULE` or `#Rule RULE`.
fn rule_tag(line: &str) -> Option<&str> {
    let body = line.strip_prefix('#')?;
    if strip_prefix(body, "rule").is_some() {
        return rule_in(body);
    }
    let rest = body.strip_prefix(['r', 'R', 'U'])?;
    let rule = rest.trim();
    let is_tag = rest.starts_with(char::is_whitespace);
    let is_sentence = rule.split_whitespace().count() > 2;
    (looks_like_rule(rule) || (is_tag && !is_sentence)).then_some(rule)
}

impl Draft {
    /// Reads a line above or among the cells: a tag such as `#N`, a comment, or loose text.
    pub(super) fn read_note(&mut self, line: &Line) -> Result<()> {
        line.locate(self.read_any_note(line))
    }

    /// As [`Self::read_note`], for a line between the runs of an RLE. The error has no line number.
    pub(super) fn read_note_among_runs(&mut self, line: &Line) -> Result<()> {
        if position_tag(line.text).is_some() {
            return Err(bad_input!("{} would move the rest of the runs, which RLE cannot do", excerpt(line.text)));
        }
        self.read_any_note(line)
    }

    fn read_any_note(&mut self, line: &Line) -> Result<()> {
        if self.read_carried_rule(line) {
            Ok(())
        } else if line.text.starts_with('#') {
            self.read_tag(line)
        } else if let Some(note) = line.text.strip_prefix('!') {
            self.read_plaintext_note(note, line.number)
        } else if line.text.is_empty() {
            Ok(())
        } else {
            self.watch_for_losses(line);
            self.rule.look_in(line.text, line.number);
            self.add_comment(line.text)
        }
    }

    /// Reads a line that comes after the pattern has ended, and so can no longer move it.
    pub(super) fn read_afterword(&mut self, line: &Line) -> Result<()> {
        if line.text.is_empty() || self.read_carried_rule(line) {
            return Ok(());
        }
        self.watch_for_losses(line);
        if is_xlife_part(line.text) {
            self.lose(Loss::OtherPattern { line: line.number });
        } else if !line.text.starts_with('#') {
            self.afterwords.push(OwnedLine::new(line.text, line.number));
        } else if let Some(rule) = rule_tag(line.text).filter(|rule| !is_coordinate_pair(rule)) {
            self.afterwords.push(OwnedLine::new(format!("Rule: {rule}"), line.number));
        }
        self.add_comment(line.text.strip_prefix("#C").unwrap_or(line.text).trim_start())
    }

    /// Returns whether the line is part of a rule file that the pattern carries, or stands in the place of one.
    fn read_carried_rule(&mut self, line: &Line) -> bool {
        if line.text == carried::END_ANNOUNCEMENT {
            self.is_rule_end_announced = true;
            return true;
        }
        let is_rule = line.text == RULE_MARK || carried::read_comment(line.text, &mut self.rule_text);
        if is_rule {
            self.rule_text_line.get_or_insert(line.number);
        }
        is_rule
    }

    fn watch_for_losses(&mut self, line: &Line) {
        if is_surely_cells(line.text) {
            self.lose(Loss::OtherPattern { line: line.number });
        }
    }

    /// Reads a line that starts with `#`.
    fn read_tag(&mut self, line: &Line) -> Result<()> {
        let text = line.text;
        if let Some(extension) = strip_prefix(text, "#CXRLE") {
            self.read_extension(extension)?;
        } else if let Some(description) = text.strip_prefix(BACKGROUND_MARK) {
            if self.background_lines.len() >= MAX_BACKGROUND_LINES {
                return Err(too_many_background_lines());
            }
            self.background_lines.push(OwnedLine::new(description, line.number));
        } else if let Some(position) = position_tag(text) {
            // `#CXRLE` outranks it, wherever that comes.
            self.position.get_or_insert(point(position)?);
        } else if let Some(rule) = rule_tag(text) {
            self.rule.state(rule, line.number);
        } else if is_xlife_part(text) {
            return Err(bad_input!("{} builds the pattern from XLife's includes, which are not read", excerpt(text)));
        } else if may_be_row(text) {
            return Err(bad_input!("{} may be a row of cells, but '#' starts a comment", excerpt(text)));
        } else {
            self.read_words(line)?;
        }
        Ok(())
    }

    /// Reads a name, an author or a comment, behind its `#`.
    fn read_words(&mut self, line: &Line) -> Result<()> {
        let text = line.text;
        let (tag, rest) = text.split_at_checked(2).unwrap_or((text, ""));
        let words = rest.strip_prefix(' ').unwrap_or(rest);
        match tag {
            "#N" if self.notes.name.is_empty() => words.clone_into(&mut self.notes.name),
            "#O" if self.notes.author.is_empty() => words.clone_into(&mut self.notes.author),
            "#C" | "#c" if rule_in(words).is_some_and(looks_like_rule) => {
                self.add_comment_or_rule(words, line.number)?
            }
            "#N" | "#O" | "#C" | "#c" | "#D" => self.add_comment(words)?,
            _ => self.add_comment_or_rule(text.trim_start_matches('#').trim_start(), line.number)?,
        }
        Ok(())
    }

    /// `note` is what follows the `!`.
    fn read_plaintext_note(&mut self, note: &str, line: usize) -> Result<()> {
        if let Some(name) = strip_prefix(note, "Name:").filter(|_| self.notes.name.is_empty()) {
            name.trim().clone_into(&mut self.notes.name);
        } else if let Some(author) = strip_prefix(note, "Author:").filter(|_| self.notes.author.is_empty()) {
            author.trim().clone_into(&mut self.notes.author);
        } else if let Some(extension) = note.strip_prefix("CXRLE") {
            self.read_extension(extension)?;
        } else if let Some(rule) = rule_in(note).filter(|_| !note.starts_with(' ')) {
            self.rule.state(rule, line);
        } else {
            self.add_comment_or_rule(note.strip_prefix(' ').unwrap_or(note), line)?;
        }
        Ok(())
    }

    /// Reads the `Pos=X,Y Gen=N` of a `#CXRLE` line.
    fn read_extension(&mut self, text: &str) -> Result<()> {
        let compact = text.split_whitespace().collect::<String>().to_lowercase();
        let value = |key: &str| compact.split(key).nth(1).and_then(|rest| rest.split(char::is_alphabetic).next());
        if let Some(position) = value("pos=") {
            self.position = Some(point(position)?);
        }
        if let Some(digits) = value("gen=") {
            self.set_generation(digits)?;
        }
        Ok(())
    }

    pub(super) fn set_generation(&mut self, digits: &str) -> Result<()> {
        let digits = digits.trim().replace(',', "");
        let generation = if digits.len() <= MAX_GENERATION_DIGITS { digits.parse().ok() } else { None };
        self.generation = generation.ok_or_else(|| {
            bad_input!("{} is not a generation count within the limit of 20,000 digits", excerpt(&digits))
        })?;
        Ok(())
    }

    fn add_comment_or_rule(&mut self, text: &str, line: usize) -> Result<()> {
        if let Some(rule) = rule_in(text) {
            self.rule.mention(rule, line);
        }
        self.add_comment(text)
    }

    pub(super) fn add_comment(&mut self, text: &str) -> Result<()> {
        if self.notes.comments.len() >= MAX_COMMENTS {
            return Err(bad_input!("the file passes the limit of 100,000 lines of comment"));
        }
        self.notes.comments.push(text.to_owned());
        Ok(())
    }
}
