//! Reading run-length encoding, the usual format for Life patterns.

use super::source::Source;
use crate::error::{Result, bad_input};
use crate::format::draft::Draft;
use crate::format::draft::SLICE_PITCH;
use crate::format::limits::count_too_large;
use crate::format::loss::Loss;
use crate::format::text::header::Header;
use crate::format::text::{Line, count_line_ends, lines, lines_after};
use crate::universe::{MAX_COORDINATE, MAX_SOLID_SIDE, Pattern, PatternBuilder, Point};

/// Reads a text whose header, or first run, is at the byte `start`.
pub fn read(source: Source, start: usize, draft: &mut Draft) -> Result<()> {
    let head = source.head;
    for line in lines(&head[..start]) {
        draft.read_note(&line)?;
    }
    let header_line = count_line_ends(&head[..start]) + 1;
    let at_header = |error: crate::Error| error.at_line(header_line);
    let (header, after_header) = Header::parse(&head[start..]).map_err(at_header)?;
    take_header(&header, header_line, draft).map_err(at_header)?;

    let mut body = Body::default();
    let mut skipped = head.len() - after_header.len();
    source.for_each_piece(|piece, lines_before| {
        let mut at = std::mem::take(&mut skipped);
        if !body.is_finished {
            let outcome = body.read(piece, &mut at, lines_before, draft);
            outcome.map_err(|error| error.at_line(line_at(piece, at, lines_before)))?;
        }
        if at < piece.len() {
            for line in lines_after(line_at(piece, at, lines_before) - 1, &piece[at..]) {
                draft.read_afterword(&line)?;
            }
        }
        Ok(())
    })?;
    body.check_whole(draft)?;
    draft.cells = body.cells.build();
    draft.second = body.second.build();
    Ok(())
}

/// Gives what a header says to the draft. `line` is where it starts.
fn take_header(header: &Header, line: usize, draft: &mut Draft) -> Result<()> {
    if header.width.is_some() {
        draft.rule.note_header();
    }
    draft.stated_size = Point::new(header.width.unwrap_or(0), header.height.unwrap_or(0));
    draft.stated_depth = header.depth.unwrap_or(0);
    if let Some(rule) = header.rule.filter(|rule| !rule.trim().is_empty()) {
        draft.rule.state(rule, line);
    }
    if let Some(generation) = header.generation {
        draft.set_generation(generation)?;
    }
    for remark in &header.remarks {
        draft.add_comment(remark)?;
    }
    Ok(())
}

/// The number of the line that holds the byte `at` of a piece of text.
fn line_at(piece: &str, at: usize, lines_before: usize) -> usize {
    lines_before + count_line_ends(&piece[..at]) + 1
}

/// Reads runs alone, as the lines that describe a background hold them.
pub fn read_runs(text: &str) -> Result<Pattern> {
    let mut body = Body::default();
    body.read(text, &mut 0, 0, &mut Draft::default())?;
    Ok(body.cells.build())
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

/// The runs that have been read so far.
#[derive(Default)]
struct Body {
    cells: PatternBuilder,
    /// Those of Immigration's second colour.
    second: PatternBuilder,
    cursor: Point,
    /// The digits that wait for their letter.
    count: u64,
    /// The length of the longest row that has ended.
    widest: i64,
    /// Whether the final `!` has come.
    is_finished: bool,
}

impl Body {
    /// Reads from `at` to just past the `!`, to the byte that is wrong, or to the end of this piece of text.
    fn read(&mut self, text: &str, at: &mut usize, lines_before: usize, draft: &mut Draft) -> Result<()> {
        let bytes = text.as_bytes();
        let has_colours = draft.has_colours() || !draft.states_rule();
        // Locals stay in registers.
        let mut cursor = self.cursor;
        let mut count = self.count;
        // Counting lines from the start for every comment would take quadratic time.
        let mut last_note = Line { text: "", indent: "", number: lines_before + 1, start: 0, end: 0 };
        while !self.is_finished {
            let (bits, length) = read_short_runs(bytes, at, &mut count);
            self.cells.add_word(cursor, bits);
            self.cells.check_room(0)?;
            cursor.x += length;
            if count.max(cursor.x as u64).max(cursor.y as u64) > 2 * MAX_COORDINATE as u64 + 1 {
                return Err(count_too_large());
            } else if length > SHORT as i64 {
                continue;
            }
            let Some(tag) = text[*at..].chars().next() else { break };
            let run = count.max(1) as i64;
            if let Some((state, width)) = state_at(&bytes[*at..]) {
                let is_second_colour = state == 2 && has_colours;
                if is_second_colour {
                    self.second.add_run(cursor, run)?;
                }
                if is_second_colour || draft.is_live(state)? {
                    self.cells.add_run(cursor, run)?;
                }
                cursor.x += run;
                count = 0;
                *at += width;
                continue;
            }
            match tag {
                '$' | '/' => {
                    self.widest = self.widest.max(cursor.x);
                    cursor = Point::new(0, next_row(tag, cursor.y, run, draft.stated_depth > 0)?);
                    count = 0;
                    self.cells.share_rows_above(cursor.y);
                }
                '0'..='9' => count = 10 * count + u64::from(tag as u8 - b'0'),
                '!' => self.is_finished = true,
                '#' => {
                    let number = last_note.number + count_line_ends(&text[last_note.start..*at]);
                    let note = lines(&text[*at..]).next().expect("the mark is a line");
                    last_note = Line { number, start: *at, ..note };
                    draft.read_note_among_runs(&last_note)?;
                    *at += note.end;
                    continue;
                }
                _ if tag.is_whitespace() => {}
                _ => return Err(bad_input!("{tag:?} has no meaning in an RLE pattern")),
            }
            *at += tag.len_utf8();
        }
        self.cursor = cursor;
        self.count = count;
        Ok(())
    }

    /// Refuses runs that are plainly not all that were written.
    fn check_whole(&self, draft: &mut Draft) -> Result<()> {
        let stated = draft.stated_size;
        let width = self.widest.max(self.cursor.x);
        let rows = self.cursor.y + i64::from(self.cursor.x > 0);
        // Text between two dollars is a formula to some programs, which then show it without them.
        if self.cursor.y == 0 && stated.y > 1 && width > stated.x && width <= stated.x.saturating_mul(stated.y) {
            return Err(bad_input!("the header gives {} rows, but there is no $ to end any of them", stated.y));
        } else if self.is_finished {
            return Ok(());
        }
        let shortfall = if self.count > 0 {
            "in the middle of a run".to_owned()
        } else if draft.stated_depth > 0 && self.cursor.y / SLICE_PITCH + 1 < draft.stated_depth {
            format!("before the last of its {} slices", draft.stated_depth)
        } else if rows < stated.y {
            format!("after {rows} of its {} rows", stated.y)
        } else if width < stated.x {
            format!("before any row is {} cells wide, as its header says", stated.x)
        } else if !draft.background_lines.is_empty() {
            "though Agarium wrote one".to_owned()
        } else {
            draft.lose(Loss::NoEndMark);
            return Ok(());
        };
        Err(bad_input!("the pattern is cut short: it ends with no !, {shortfall}"))
    }
}

/// The state that the first letter or two stand for, and how many they are.
fn state_at(bytes: &[u8]) -> Option<(u32, usize)> {
    match *bytes {
        [b'b' | b'.', ..] => Some((0, 1)),
        [high @ b'p'..=b'y', low @ b'A'..=b'X', ..] => Some((24 * u32::from(high - b'o') + u32::from(low - b'@'), 2)),
        [b'o'..=b'y', ..] => Some((1, 1)),
        [letter @ b'A'..=b'X', ..] => Some((u32::from(letter - b'@'), 1)),
        _ => None,
    }
}

/// The row that `run` ends of a row (`$`) or of a slice (`/`) lead to.
fn next_row(tag: char, row: i64, run: i64, has_slices: bool) -> Result<i64> {
    match tag {
        '/' if has_slices => Ok((row / SLICE_PITCH + run).saturating_mul(SLICE_PITCH)),
        '/' => Err(bad_input!("'/' has no meaning in an RLE pattern")),
        _ if has_slices && row % SLICE_PITCH + run > MAX_SOLID_SIDE => {
            Err(bad_input!("a slice is past the limit of {MAX_SOLID_SIDE} rows"))
        }
        _ => Ok(row + run),
    }
}
