//! Telling a text's format from its content.

use super::apgcode::is_apgcode;
use super::draft::Draft;
use super::line_kinds::{
    is_comment, is_coordinate_pair, is_dblife_move, is_runs, is_surely_cells, is_words, start_of_runs, tagged,
};
use super::picture::Picture;
use super::source::Source;
use super::text::{Line, lines, strip_prefix};
use super::{apgcode, dblife, header, life, macrocell, mcell, pasted, plaintext, rle};
use crate::error::{Error, Result, bad_input, excerpt};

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

pub fn read(source: Source) -> Result<Draft> {
    let mut draft = Draft::default();
    if pasted::is_wrapped(source.head) {
        let pasted::Unwrapped { before, pattern, after } = pasted::unwrap(&source.into_text()?);
        for (text, number) in &before {
            draft.read_note(&numbered(text, *number))?;
        }
        read_text(&pattern, &mut draft)?;
        for (text, number) in &after {
            draft.read_afterword(&numbered(text, *number))?;
        }
    } else {
        read_source(source, &mut draft)?;
    }
    draft.finish();
    Ok(draft)
}

fn numbered(text: &str, number: usize) -> Line<'_> {
    Line { text: text.trim(), indent: "", number, start: 0, end: 0 }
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
    let is_whole = |&first: &usize| {
        let runs = text[first..start].split_once('!').map(|(runs, _)| runs);
        runs.is_some_and(|runs| runs.contains(['o', 'A']) && runs.contains(|c: char| c == '$' || c.is_ascii_digit()))
    };
    Ok(start_of_bare_rle(&text[..start]).filter(is_whole).map_or(kind, Kind::Rle))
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
        } else if start.is_none() || !(is_runs(line.text) || line.text.bytes().all(|byte| byte.is_ascii_digit())) {
            start = start_of_runs(line.text).map(|at| line.offset() + at);
        }
        if start.is_some() && line.text.contains(['$', '!']) {
            return start;
        }
    }
    None
}

/// The format of a text that has no header.
fn unsigned_kind(text: &str) -> Result<Kind<'_>> {
    let is_life_tag = |line: &str| {
        strip_prefix(line, "#Life 1.0").is_some()
            || tagged(line, 'P').is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    let cell_lines =
        || lines(text).filter(|line| !line.text.is_empty() && !is_comment(line.text) && !is_words(line.text));
    let first = cell_lines().next();

    if let Some(start) = start_of_bare_rle(text) {
        // A count or a row just above the runs may belong to them.
        let doubtful = cell_lines().take_while(|line| line.end <= start).find(|line| !is_surely_cells(line.text));
        return doubtful.map_or(Ok(Kind::Rle(start)), |line| Err(unknown(Some(line))));
    } else if lines(text).any(|line| tagged(line.text, 'L').is_some()) && first.is_none() {
        return Ok(Kind::MCell);
    } else if lines(text).any(|line| is_life_tag(line.text)) || first.is_some_and(|line| is_coordinate_pair(line.text))
    {
        return Ok(Kind::Life);
    } else if let Some(line) = lines(text).find(|line| is_apgcode(line.text))
        && cell_lines().all(|line| is_apgcode(line.text))
    {
        return Ok(Kind::Apgcode(line));
    }
    let is_counted = |line: Line| {
        (dblife::is_row(line.text) && line.text.contains(|c: char| c.is_ascii_digit())) || is_dblife_move(line.text)
    };
    if first.is_some_and(|line| dblife::is_row(line.text) || is_dblife_move(line.text)) && cell_lines().any(is_counted)
    {
        return Ok(Kind::Dblife);
    } else if let Some(picture) = Picture::in_plaintext(text) {
        return Ok(Kind::Plaintext(picture));
    }
    match first {
        Some(line) if is_runs(line.text) && cell_lines().nth(1).is_none() => Ok(Kind::Rle(line.offset())),
        Some(line) if is_runs(line.text) => {
            Err(bad_input!("these runs have no $ or ! to show where their rows end").at_line(line.number))
        }
        Some(line) => Err(unknown(Some(line))),
        None => lines(text)
            .filter(|line| line.text.starts_with('#'))
            .find_map(|line| Some(Kind::RunTogether(line.offset() + header::find(line.text)?)))
            .ok_or_else(|| unknown(None)),
    }
}

/// `line` is the first that is neither words nor a comment.
fn unknown(line: Option<Line>) -> Error {
    let detail = match line {
        Some(line) => format!("line {} is {}", line.number, excerpt(line.text)),
        None => "it has no cells, or is cut short before them".to_owned(),
    };
    bad_input!(
        "not a pattern in a known format (RLE, plaintext, Life 1.05 or 1.06, macrocell, dblife, MCell, apgcode): {detail}"
    )
}
