//! Run-length encoding, the usual format for Life patterns.

use std::io::{self, Write};

use super::draft::{Contents, Draft};
use super::runs::Runs;
use super::solid::SLICE_PITCH;
use super::text::{Line, coordinate, lines, strip_prefix};
use crate::error::{Result, bad_input};
use crate::universe::{
    MAX_COORDINATE, MAX_LEAVES, MAX_SOLID_SIDE, Pattern, PatternBuilder, Point, Rect, Solid, Universe,
};

const LINE_LENGTH: usize = 70;

pub fn is_header(line: &str) -> bool {
    let value = strip_prefix(strip_prefix(line, "[code]").unwrap_or(line), "x")
        .and_then(|rest| rest.trim_start().strip_prefix('='));
    value.is_some_and(|value| value.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether a line with no header above it is surely RLE, and not a word that happens to use its letters.
pub fn is_bare_body(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default();
    let letters = if runs.contains('$') { "bo.AB$ \tpqrstuvwxy" } else { "bo.A" };
    runs.contains(['b', 'o', 'A', '$']) && runs.chars().all(|c| c.is_ascii_digit() || letters.contains(c))
}

/// Reads a file whose header, or first line of runs, is `start`.
pub fn read(text: &str, start: Line) -> Result<Draft> {
    let mut draft = Draft::default();
    lines(&text[..start.start]).try_for_each(|line| draft.read_note(&line))?;
    let mut at = start.start;
    if is_header(start.text) {
        // Chat and forums run the lines of a pasted pattern together.
        let header = &text[start.start..start.end];
        let runs = header.find(['$', '!']).and_then(|mark| header[..mark].rfind([' ', '\t'])).unwrap_or(header.len());
        start.locate(read_header(&mut draft, &Line { text: header[..runs].trim(), ..start }))?;
        at += runs;
    }
    let cells = read_body(text, &mut at, &mut draft);
    draft.cells =
        cells.map_err(|error| error.at(format_args!("line {}", lines(text).take_while(|l| l.start <= at).count())))?;
    for line in lines(&text[at..]).map(|line| line.text).filter(|line| !line.is_empty()) {
        draft.add_comment(line.strip_prefix("#C").unwrap_or(line).trim_start())?;
    }
    Ok(draft)
}

fn read_header(draft: &mut Draft, line: &Line) -> Result<()> {
    let lower = line.text.to_ascii_lowercase();
    let (sizes, rule) = line.text.split_at(lower.find("rule").unwrap_or(lower.len()));
    let mut numbers = sizes.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).map(coordinate);
    draft.stated_size = Point::new(numbers.next().unwrap_or(Ok(0))?, numbers.next().unwrap_or(Ok(0))?);
    if sizes.contains(['z', 'Z']) {
        draft.stated_depth = numbers.next().unwrap_or(Ok(0))?;
    }
    if let Some(rule) = strip_prefix(rule, "rule") {
        draft.set_rule(rule.trim_start_matches(['=', ' ', '\t']), line);
    }
    Ok(())
}

/// Reads runs alone, as the lines that describe a background hold them.
pub fn read_runs(text: &str) -> Result<Pattern> {
    read_body(text, &mut 0, &mut Draft::default())
}

/// What a common byte does, as arithmetic: a soup's runs are too irregular to branch on.
#[derive(Clone, Copy)]
struct Effect {
    /// The count becomes `count * times + plus`.
    times: u32,
    plus: u32,
    /// All ones if the byte ends a run, and if that run is live.
    run: u32,
    live: u32,
}

static EFFECTS: [Option<Effect>; 256] = {
    let mut effects = [None; 256];
    let mut byte = 0;
    while byte < 256 {
        effects[byte] = match byte as u8 {
            digit @ b'0'..=b'9' => Some(Effect { times: 10, plus: (digit - b'0') as u32, run: 0, live: 0 }),
            b'b' | b'.' => Some(Effect { times: 0, plus: 0, run: u32::MAX, live: 0 }),
            b'o' | b'A' => Some(Effect { times: 0, plus: 0, run: u32::MAX, live: u32::MAX }),
            b' ' | b'\t' | b'\r' | b'\n' => Some(Effect { times: 1, plus: 0, run: 0, live: 0 }),
            _ => None,
        };
        byte += 1;
    }
    effects
};

/// The longest run that [`read_short_runs`] takes.
const SHORT: u64 = 32;

/// Reads short runs into one word. Returns the word and the number of cells that it covers.
#[inline]
fn read_short_runs(bytes: &[u8], at: &mut usize, count: &mut u64) -> (u64, i64) {
    let (mut bits, mut length) = (0, 0);
    while length <= SHORT && *count <= SHORT {
        let Some(effect) = bytes.get(*at).and_then(|&byte| EFFECTS[usize::from(byte)]) else { break };
        let run = (*count).max(1) & u64::from(effect.run);
        bits |= (((1 << run) - 1) & u64::from(effect.live)) << length;
        length += run;
        *count = *count * u64::from(effect.times) + u64::from(effect.plus);
        *at += 1;
    }
    (bits, length as i64)
}

/// Reads from `at` to just past the `!`, or to the byte that is wrong.
fn read_body(text: &str, at: &mut usize, draft: &mut Draft) -> Result<Pattern> {
    let bytes = text.as_bytes();
    let (mut builder, mut cursor, mut count) = (PatternBuilder::default(), Point::ZERO, 0);
    let (mut second, has_colours) = (PatternBuilder::default(), draft.has_colours() || !draft.states_rule());
    loop {
        let (bits, length) = read_short_runs(bytes, at, &mut count);
        builder.add_word(cursor, bits);
        builder.check_room(0)?;
        cursor.x += length;
        if count.max(cursor.x as u64).max(cursor.y as u64) > 2 * MAX_COORDINATE as u64 + 1 {
            return Err(bad_input!("a count is too large: it passes the coordinate limit of ±10^17"));
        } else if length > SHORT as i64 {
            continue;
        }
        let Some(tag) = text[*at..].chars().next() else { break };
        let (run, mut width) = (count.max(1) as i64, tag.len_utf8());
        let state = match (tag, bytes.get(*at + 1)) {
            ('b' | '.', _) => Some(0),
            ('p'..='y', Some(&low @ b'A'..=b'X')) => {
                width = 2;
                Some(24 * (tag as u32 - 'o' as u32) + u32::from(low - b'@'))
            }
            ('o'..='y', _) => Some(1),
            ('A'..='X', _) => Some(tag as u32 - '@' as u32),
            _ => None,
        };
        match (state, tag) {
            (Some(state), _) => {
                if state == 2 && has_colours {
                    second.add_run(cursor, run)?;
                }
                if (state == 2 && has_colours) || draft.is_live(state)? {
                    builder.add_run(cursor, run)?;
                }
                (cursor.x, count) = (cursor.x + run, 0);
            }
            (_, '$') if draft.stated_depth > 0 && cursor.y % SLICE_PITCH + run > MAX_SOLID_SIDE => {
                return Err(bad_input!("a slice is past the limit of {MAX_SOLID_SIDE} rows"));
            }
            (_, '$') => (cursor, count) = (Point::new(0, cursor.y + run), 0),
            (_, '/') if draft.stated_depth > 0 => {
                (cursor, count) = (Point::new(0, (cursor.y / SLICE_PITCH + run).saturating_mul(SLICE_PITCH)), 0);
            }
            (_, '0'..='9') => count = 10 * count + u64::from(tag as u8 - b'0'),
            (_, '!') => {
                *at += 1;
                break;
            }
            (_, '#') => {
                let note = lines(&text[*at..]).next().expect("the mark is a line");
                draft.read_note(&note)?;
                width = note.end;
            }
            _ if tag.is_whitespace() => {}
            _ => return Err(bad_input!("{tag:?} has no meaning in an RLE pattern")),
        }
        *at += width;
    }
    draft.second = second.build();
    Ok(builder.build())
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let Contents { universe, cells, .. } = contents;
    if cells.leaves() > MAX_LEAVES as u128 {
        return Err(super::too_large_for("RLE"));
    }
    // A torus may be used as an agar, whose blank margin matters.
    let frame =
        if universe.topology.is_finite() { universe.topology.board() } else { cells.bounds().unwrap_or_default() };
    let position =
        if universe.solid().is_some() { String::new() } else { format!(" Pos={},{}", frame.min.x, frame.min.y) };
    writeln!(out, "#CXRLE{position} Gen={}", universe.generation)?;
    contents.write_notes(["#N", "#O", "#C"], out)?;
    write_framed(&Universe { cells: (*cells).clone(), ..(*universe).clone() }, frame, out)
}

/// Writes the header and the runs.
pub fn write_framed(universe: &Universe, frame: Rect, out: &mut dyn Write) -> io::Result<()> {
    let size = match universe.solid() {
        Some(Solid { width, height, depth }) => format!("x = {width}, y = {height}, z = {depth}"),
        None => format!("x = {}, y = {}", frame.size().x, frame.size().y),
    };
    writeln!(out, "{size}, rule = {}{}", universe.rule.portable_name(), universe.grid_suffix())?;
    let mut runs = Runs::new(frame, LINE_LENGTH, out);
    runs.slice_height = universe.solid().map(|solid| solid.height);
    if universe.rule.has_colours() {
        runs.write_coloured(&universe.cells, &universe.tinted())
    } else {
        runs.write(&universe.cells)
    }
}
