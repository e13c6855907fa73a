//! Undoing what forums, chat and e-mail do to a pattern: quotes, code boxes, escapes and invisible characters.
//! Comments are the user's text, so they are left as they are.

use std::ops::Range;

use super::line_kinds::{is_comment, is_words};
use super::signs::is_surely_cells;
use super::{Line, OwnedLine, header, lines, strip_prefix};

/// What opens or closes a box. Those that end in `=` or a space go on to a closing bracket.
const BOX_MARKS: [&str; 17] = [
    "```",
    "~~~",
    "[code]",
    "[code=",
    "[/code]",
    "[quote]",
    "[quote=",
    "[/quote]",
    "<pre>",
    "<pre ",
    "</pre>",
    "<code>",
    "<code ",
    "</code>",
    "Code: Select all",
    "Code:Select all",
    "Code:",
];
/// The line above an e-mail's signature.
const SIGNATURE: &str = "--";
const ENTITIES: [(&str, &str); 5] = [("&nbsp;", " "), ("&#36;", "$"), ("&#42;", "*"), ("&amp;", "&"), ("<br>", "\n")];

/// A text taken apart into its pattern and the rest.
pub struct Unwrapped {
    /// The lines before and after the pattern's box.
    pub before: Vec<OwnedLine>,
    pub after: Vec<OwnedLine>,
    /// What is in the box, after enough empty lines to keep the numbers of its own.
    pub pattern: String,
}

/// Whether [`unwrap`] has anything to do.
pub fn is_wrapped(text: &str) -> bool {
    let is_odd = |byte: u8| !byte.is_ascii() | matches!(byte, b'>' | b'|' | b'`' | b'~' | b'[' | b'\\' | b'&' | b':');
    // With no early exit, this is done many bytes at a time.
    let has_odd_byte = |text: &str| text.bytes().fold(false, |any, byte| any | is_odd(byte));
    lines(text).filter(|line| !is_kept(line.text)).any(|line| {
        let is_suspect = has_odd_byte(line.text) || !line.indent.is_ascii();
        line.text == SIGNATURE
            || (is_suspect && (find_mark(line.text).is_some() || cleaned(&unquoted(&line)) != whole(&line)))
    })
}

/// `is_code` says whether a line is a whole pattern in one word, as an apgcode is.
pub fn unwrap(text: &str, is_code: fn(&str) -> bool) -> Unwrapped {
    let mut boxes = split_into_boxes(text);
    let chosen = box_with_pattern(&boxes, is_code);
    let after = boxes.split_off(chosen + 1).concat();
    let inside = boxes.pop().unwrap_or_default();
    let lines_before = inside.first().map_or(0, |line| line.number - 1);
    let mut pattern = "\n".repeat(lines_before);
    for line in inside {
        pattern += &line.text;
        pattern.push('\n');
    }
    Unwrapped { before: boxes.concat(), after, pattern }
}

/// The first box that surely has cells, or else the first that may have, or else the first with anything in it.
fn box_with_pattern(boxes: &[Vec<OwnedLine>], is_code: fn(&str) -> bool) -> usize {
    let first_with =
        |test: &dyn Fn(&str) -> bool| boxes.iter().position(|lines| lines.iter().any(|line| test(line.text.trim())));
    let has_header = |line: &str| !is_comment(line) && header::find(line).is_some();
    let is_cells = |line: &str| is_surely_cells(line) || is_code(line) || has_header(line);
    let may_be_cells = |line: &str| {
        !is_comment(line) && !is_words(line) && line.contains(|c: char| c.is_alphanumeric() || "*#".contains(c))
    };
    first_with(&is_cells)
        .or_else(|| first_with(&may_be_cells))
        .or_else(|| first_with(&|line| !line.is_empty()))
        .unwrap_or(0)
}

/// The cleaned lines, cut apart wherever a box opens or closes.
fn split_into_boxes(text: &str) -> Vec<Vec<OwnedLine>> {
    let mut boxes = Vec::new();
    let mut current = Vec::new();
    for line in lines(text) {
        let unquoted = unquoted(&line);
        let mut rest = unquoted.as_str();
        let mut has_mark = false;
        while let Some((before, after)) = split_at_mark(rest, !boxes.is_empty()) {
            if !before.trim().is_empty() {
                current.push(OwnedLine::new(cleaned(before), line.number));
            }
            boxes.push(std::mem::take(&mut current));
            has_mark = true;
            rest = after;
        }
        if !has_mark || !rest.trim().is_empty() {
            current.push(OwnedLine::new(cleaned(rest), line.number));
        }
    }
    boxes.push(current);
    boxes
}

/// Whether a line is a comment that holds no cells.
fn is_kept(line: &str) -> bool {
    is_comment(line) && !line.starts_with("#L ")
}

fn whole(line: &Line) -> String {
    format!("{}{}", line.indent, line.text)
}

/// A line less its `>` or `|` marks. The space after the last one stays, since it may be a dead cell.
fn unquoted(line: &Line) -> String {
    let whole = whole(line);
    let mut rest = whole.trim_start_matches(is_invisible);
    while let Some(inner) =
        rest.trim_start().strip_prefix(['>', '|']).or_else(|| rest.trim_start().strip_prefix("&gt;"))
    {
        rest = inner;
    }
    rest.to_owned()
}

/// The byte range of the first mark of a box.
fn find_mark(line: &str) -> Option<Range<usize>> {
    line.match_indices(['`', '~', '[', '<', 'C', 'c']).find_map(|(start, _)| {
        let (mark, rest) = BOX_MARKS.iter().find_map(|mark| Some((mark, strip_prefix(&line[start..], mark)?)))?;
        let rest = match *mark {
            "```" | "~~~" => without_language(rest.trim_start_matches(['`', '~'])),
            "Code:" if start > 0 => return None,
            _ if mark.ends_with(['=', ' ']) => rest.split_once([']', '>']).unwrap_or_default().1,
            _ => rest,
        };
        Some(start..line.len() - rest.len())
    })
}

/// A fence may name the language of its box, as in "```rle".
fn without_language(rest: &str) -> &str {
    if rest.chars().all(|c| c.is_ascii_lowercase()) && rest.contains(|c| !"box".contains(c)) { "" } else { rest }
}

/// What comes before and after the first mark. A comment holds none, but for one at its end that closes a box.
fn split_at_mark(line: &str, is_after_mark: bool) -> Option<(&str, &str)> {
    if line.trim() == SIGNATURE {
        return Some(("", ""));
    }
    let mark = find_mark(line)?;
    let closes_box = is_after_mark && (mark.end == line.len() || line.trim_start().starts_with("!["));
    if is_kept(line.trim_start()) && !closes_box {
        return None;
    }
    Some((&line[..mark.start], &line[mark.end..]))
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn without_html(mut line: &str) -> String {
    for ending in ["<br>", "<br/>", "<br />"] {
        line = line.strip_suffix(ending).unwrap_or(line);
    }
    let mut line = line.to_owned();
    for (entity, plain) in ENTITIES {
        line = line.replace(entity, plain);
    }
    line
}

/// A line with the characters that were typed in place of those that a program made of them.
fn cleaned(line: &str) -> String {
    if is_kept(line.trim_start()) {
        return line.to_owned();
    }
    let line = without_html(line);
    let mut plain = String::with_capacity(line.len());
    let mut characters = line.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\\' if characters.peek().is_some_and(char::is_ascii_punctuation) => {}
            '`' => {}
            '…' => plain.push_str("..."),
            '−' | '‐' | '‑' | '–' => plain.push('-'),
            _ if is_invisible(c) => {}
            _ if c.is_whitespace() && !c.is_ascii() => plain.push(' '),
            _ => plain.push(c),
        }
    }
    // A sentence keeps its dashes and its emoji.
    let is_sentence = is_words(plain.trim()) && !plain.contains(['=', '/', '_', '#', '!']);
    if is_sentence { line } else { plain }
}
