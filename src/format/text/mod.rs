//! Text, whatever its format: lines and numbers, and what a line may be.

pub mod header;
pub mod line_kinds;
pub mod pasted;
pub mod picture;
pub mod rule_text;
pub mod rule_words;
pub mod signs;

use crate::error::{Result, bad_input, excerpt};
use crate::universe::{MAX_COORDINATE, Point};

/// A line with the white space around it trimmed.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// The white space before the text.
    pub indent: &'a str,
    /// Counting from 1.
    pub number: usize,
    /// The byte range that the line and its ending take in the whole text.
    pub start: usize,
    pub end: usize,
}

/// A line that is kept after the text that it came from has gone.
#[derive(Debug, Clone)]
pub struct OwnedLine {
    pub text: String,
    /// Counting from 1.
    pub number: usize,
}

impl OwnedLine {
    pub fn new(text: impl Into<String>, number: usize) -> Self {
        Self { text: text.into(), number }
    }

    pub fn borrowed(&self) -> Line<'_> {
        Line { text: self.text.trim(), indent: "", number: self.number, start: 0, end: 0 }
    }
}

impl Line<'_> {
    /// Puts this line's number on an error.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at_line(self.number))
    }

    /// Where the text starts in the whole text.
    pub fn offset(&self) -> usize {
        self.start + self.indent.len()
    }
}

pub fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Whether there is nothing but digits, which holds for an empty text too.
pub fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether text starts with a digit or a sign.
pub fn starts_with_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
}

/// The longest start of `text` whose characters all pass `test`, and the rest.
pub fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// Splits at LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    let mut number = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        let ending = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        number += 1;
        let whole = rest[..length].trim_end();
        let (indent, trimmed) = whole.split_at(whole.len() - whole.trim_start().len());
        let line = Line { text: trimmed, indent, number, start, end: text.len().min(start + length + ending) };
        start = line.end;
        Some(line)
    })
}

/// As [`lines`], for a piece of text that comes after `lines_before` others.
pub fn lines_after(lines_before: usize, text: &str) -> impl Iterator<Item = Line<'_>> {
    lines(text).map(move |line| Line { number: lines_before + line.number, ..line })
}

/// How many lines end in `text`.
pub fn count_line_ends(text: &str) -> usize {
    let count = |ending: u8| text.bytes().filter(|&byte| byte == ending).count();
    match count(b'\n') {
        0 => count(b'\r'),
        feeds => feeds,
    }
}

/// The text up to the first line end.
pub fn first_line(text: &str) -> &str {
    text.split(['\r', '\n']).next().unwrap_or_default()
}

/// What follows `prefix`, in either case.
pub fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

pub fn coordinate(text: &str) -> Result<i64> {
    let number = text.trim().parse().ok().filter(|number| (-MAX_COORDINATE..=MAX_COORDINATE).contains(number));
    number.ok_or_else(|| bad_input!("{} is not a whole number within the coordinate limit of ±10^17", excerpt(text)))
}

/// Two coordinates with a comma or white space between them.
pub fn point(text: &str) -> Result<Point> {
    let halves = text.split_once(',').or_else(|| text.trim().split_once(char::is_whitespace));
    let (x, y) = halves.ok_or_else(|| bad_input!("{} is not X Y", excerpt(text)))?;
    Ok(Point::new(coordinate(x)?, coordinate(y)?))
}
