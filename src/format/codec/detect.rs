//! Telling a text's format from its content.
//!
//! A line that names a format, or an RLE header, settles it. With neither, each format is tried against the lines that
//! are not words or comments, starting with the one that is hardest to mistake.

use super::apgcode::is_apgcode;
use super::source::Source;
use super::{apgcode, dblife, life, macrocell, mcell, plaintext, rle};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::text::line_kinds::{
    is_comment, is_coordinate_pair, is_dblife_move, is_runs, is_words, start_of_runs, tagged,
};
use crate::format::text::picture::Picture;
use crate::format::text::rule_text::{RULE_MARK, RuleSplitter};
use crate::format::text::signs::is_surely_cells;
use crate::format::text::{Line, has_digit, header, is_digits, lines, pasted, strip_prefix};

enum Kind<'a> {
    /// From this byte on.
    Rle(usize),
    Macrocell,
    MCell,
    Life,
    Dblife,
    Plaintext(Picture),
    Apgcode(Line<'a>),
    /// Comments, and from this byte on an RLE, all on one line.
    RunTogether(usize),
}

/// Reads a pattern in any format, told by its content. The text may be as a forum, a chat or an e-mail hands it over.
pub fn parse(text: &str) -> Result<Draft> {
    read(Source::new(text, &mut std::iter::empty()))
}

pub fn read(source: Source) -> Result<Draft> {
    let mut draft = Draft::default();
    let mut splitter = RuleSplitter::default();
    let head = splitter.split_head(source.head);
    if head.trim() == RULE_MARK {
        return Err(bad_input!("it is a rule file, with no pattern"));
    }
    let mut rest = source.rest.map(|piece| piece.map(|piece| splitter.split_piece(piece)));
    read_as_pasted(Source::new(&head, &mut rest), &mut draft)?;
    draft.rule_text += &splitter.rule_text;
    draft.finish()?;
    Ok(draft)
}

fn read_as_pasted(source: Source, draft: &mut Draft) -> Result<()> {
    if !pasted::is_wrapped(source.head) {
        return read_source(source, draft);
    }
    let pasted::Unwrapped { before, pattern, after } = pasted::unwrap(&source.into_text()?, is_apgcode);
    for line in &before {
        draft.read_note(&line.borrowed())?;
    }
    read_text(&pattern, draft)?;
    for line in &after {
        draft.read_afterword(&line.borrowed())?;
    }
    Ok(())
}

fn read_text(text: &str, draft: &mut Draft) -> Result<()> {
    read_source(Source::new(text, &mut std::iter::empty()), draft)
}

fn read_source(source: Source, draft: &mut Draft) -> Result<()> {
    match kind_of(source.head)? {
        Kind::Rle(start) => rle::read(source, start, draft),
        Kind::Macrocell => macrocell::read(source, draft),
        Kind::MCell => mcell::read(source, draft),
        Kind::Life => life::read(source, draft),
        Kind::Dblife => dblife::read(source, draft),
        Kind::Plaintext(picture) => plaintext::read(source, picture, draft),
        Kind::Apgcode(line) => apgcode::read(&source.into_text()?, &line, draft),
        Kind::RunTogether(start) => {
            let text = source.into_text()?;
            let (comments, pattern) = text.split_at(start);
            read_text(&format!("{}\n{pattern}", comments.replace(" #", "\n#")), draft)
        }
    }
}

fn kind_of(text: &str) -> Result<Kind<'_>> {
    let Some((start, kind)) = first_signature(text) else { return unsigned_kind(text) };
    // A whole pattern with no header may come first.
    let above = &text[..start];
    match start_of_bare_rle(above) {
        Some(first) if is_whole_rle(&above[first..]) => Ok(Kind::Rle(first)),
        _ => Ok(kind),
    }
}

/// Whether runs have their `!`, and enough before it to be no word.
fn is_whole_rle(text: &str) -> bool {
    let Some((runs, _)) = text.split_once('!') else { return false };
    runs.contains(|c: char| matches!(c, 'o' | 'A'..='X')) && (runs.contains('$') || has_digit(runs))
}

/// The first line that names its format or is an RLE header, with the byte at which it starts.
fn first_signature(text: &str) -> Option<(usize, Kind<'_>)> {
    lines(text).find_map(|line| {
        let kind = if strip_prefix(line.text, "[M2]").is_some() {
            Kind::Macrocell
        } else if strip_prefix(line.text, "#MCell").is_some() {
            Kind::MCell
        } else if is_comment(line.text) || !line.text.contains('=') {
            return None;
        } else {
            Kind::Rle(line.offset() + header::find(&text[line.offset()..])?)
        };
        Some((line.start, kind))
    })
}

/// Where the first runs start that lead on to a `$` or a `!`.
fn start_of_bare_rle(text: &str) -> Option<usize> {
    let mut start = None;
    for line in lines(text).filter(|line| !line.text.starts_with('#')) {
        if line.text.starts_with('!') || line.text.is_empty() {
            start = None;
        } else if start.is_none() || !(is_runs(line.text) || is_digits(line.text)) {
            start = start_of_runs(line.text).map(|at| line.offset() + at);
        }
        if start.is_some() && line.text.contains(['$', '!']) {
            return start;
        }
    }
    None
}

/// The lines that are neither blank, nor comments, nor words.
fn cell_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines(text).filter(|line| !line.text.is_empty() && !is_comment(line.text) && !is_words(line.text))
}

fn is_life_tag(line: &str) -> bool {
    strip_prefix(line, "#Life 1.0").is_some()
        || tagged(line, 'P').is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

/// dblife is a picture with a count or a move somewhere in it.
fn is_dblife(text: &str) -> bool {
    let starts_well =
        cell_lines(text).next().is_some_and(|line| dblife::is_row(line.text) || is_dblife_move(line.text));
    let is_counted = |line: Line| (dblife::is_row(line.text) && has_digit(line.text)) || is_dblife_move(line.text);
    starts_well && cell_lines(text).any(is_counted)
}

/// The format of a text that has no header.
fn unsigned_kind(text: &str) -> Result<Kind<'_>> {
    if let Some(start) = start_of_bare_rle(text) {
        // A count or a row just above the runs may belong to them.
        let mut above = cell_lines(text).take_while(|line| line.end <= start);
        return match above.find(|line| !is_surely_cells(line.text)) {
            Some(doubtful) => Err(unknown(Some(doubtful))),
            None => Ok(Kind::Rle(start)),
        };
    }
    let first = cell_lines(text).next();
    if first.is_none() && lines(text).any(|line| tagged(line.text, 'L').is_some()) {
        return Ok(Kind::MCell);
    }
    if lines(text).any(|line| is_life_tag(line.text)) || first.is_some_and(|line| is_coordinate_pair(line.text)) {
        return Ok(Kind::Life);
    }
    if let Some(line) = lines(text).find(|line| is_apgcode(line.text))
        && cell_lines(text).all(|line| is_apgcode(line.text))
    {
        return Ok(Kind::Apgcode(line));
    }
    if is_dblife(text) {
        return Ok(Kind::Dblife);
    }
    if let Some(picture) = Picture::in_plaintext(text) {
        return Ok(Kind::Plaintext(picture));
    }
    match first {
        Some(line) if is_runs(line.text) && cell_lines(text).nth(1).is_none() => Ok(Kind::Rle(line.offset())),
        Some(line) if is_runs(line.text) => {
            Err(bad_input!("these runs have no $ or ! to show where their rows end").at_line(line.number))
        }
        Some(line) => Err(unknown(Some(line))),
        None => header_inside_comment(text).map(Kind::RunTogether).ok_or_else(|| unknown(None)),
    }
}

/// The byte at which a header starts on a line of comment, as it does when a program has taken the line ends away.
fn header_inside_comment(text: &str) -> Option<usize> {
    let mut comments = lines(text).filter(|line| line.text.starts_with('#'));
    comments.find_map(|line| Some(line.offset() + header::find(line.text)?))
}

/// `line` is the first that is neither words nor a comment.
fn unknown(line: Option<Line>) -> Error {
    let refusal =
        "not a pattern in a known format (RLE, plaintext, Life 1.05 or 1.06, macrocell, dblife, MCell, apgcode)";
    match line {
        Some(line) => bad_input!("{} is {refusal}", excerpt(line.text)).at_line(line.number),
        None => bad_input!("{refusal}: it has no cells, or is cut short before them"),
    }
}
