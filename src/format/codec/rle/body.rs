//! Reading the runs of an RLE, a piece of text at a time.

use super::letters::{CAPITALS, Letters};
use super::short_runs::{self, SHORT, Word};
use crate::error::{Result, bad_input};
use crate::format::draft::{Draft, SLICE_PITCH};
use crate::format::limits::{count_too_large, state_numbered};
use crate::format::loss::Loss;
use crate::format::text::{Line, count_line_ends, lines};
use crate::rule::State;
use crate::universe::{Cells, CellsBuilder, MAX_3D_SIDE, MAX_COORDINATE, Point};

/// A piece of text, and how far it has been read.
pub struct Reader<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The line of the byte `counted_to`. Counting from the start each time would take quadratic time.
    line: usize,
    counted_to: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, at: usize, lines_before: usize) -> Self {
        Self { text, at, line: lines_before + 1, counted_to: 0 }
    }

    /// The number of the line that it has reached.
    pub fn line(&mut self) -> usize {
        self.line += count_line_ends(&self.text[self.counted_to..self.at]);
        self.counted_to = self.at;
        self.line
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}

/// The runs that have been read so far.
#[derive(Default)]
pub struct Body {
    cells: CellsBuilder,
    cursor: Point,
    /// The digits that wait for their letter.
    count: u64,
    /// The length of the longest row that has ended.
    widest: i64,
    /// Whether the final `!` has come.
    is_finished: bool,
}

impl Body {
    /// Reads to just past the `!`, to the byte that is wrong, or to the end of the piece.
    pub fn read(&mut self, reader: &mut Reader, draft: &mut Draft) -> Result<()> {
        while !self.is_finished {
            self.read_short_runs(reader, draft.highest_state())?;
            let Some(next) = reader.rest().chars().next() else { break };
            self.read_one(next, reader, draft)?;
        }
        Ok(())
    }

    /// Reads for as long as there are only short runs of the states up to `highest`.
    fn read_short_runs(&mut self, reader: &mut Reader, highest: State) -> Result<()> {
        let bytes = reader.text.as_bytes();
        // Locals stay in registers.
        let mut at = reader.at;
        let mut count = self.count;
        loop {
            let length = if highest <= 1 {
                let (live, length) = short_runs::read_two_states(bytes, &mut at, &mut count);
                self.add_word(0, live)?;
                length
            } else {
                let word = Word::read(bytes, &mut at, &mut count, highest);
                for bit in 0..=highest.ilog2() as usize {
                    self.add_word(bit, word.plane(bit))?;
                }
                word.length
            };
            self.cursor.x += length as i64;
            reader.at = at;
            if count.max(self.cursor.x as u64).max(self.cursor.y as u64) > 2 * MAX_COORDINATE as u64 + 1 {
                return Err(count_too_large());
            }
            if length <= SHORT {
                self.count = count;
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn add_word(&mut self, bit: usize, cells: u64) -> Result<()> {
        let plane = self.cells.plane(bit);
        plane.add_word(self.cursor, cells);
        plane.check_room(0)
    }

    /// Reads whatever starts with `next`: a digit, a run, the end of a row, or a comment.
    fn read_one(&mut self, next: char, reader: &mut Reader, draft: &mut Draft) -> Result<()> {
        let run = self.count.max(1) as i64;
        if let Some((state, width)) = state_at(reader.rest().as_bytes(), draft.highest_state())? {
            if state > draft.highest_state() {
                draft.note_state(state, reader.line());
            }
            self.cells.add_run(self.cursor, run, state)?;
            self.cursor.x += run;
            self.count = 0;
            reader.at += width;
            return Ok(());
        }
        match next {
            '$' | '/' => {
                self.widest = self.widest.max(self.cursor.x);
                self.cursor = Point::new(0, next_row(next, self.cursor.y, run, draft.stated_depth > 0)?);
                self.count = 0;
                self.cells.share_rows_above(self.cursor.y);
            }
            '0'..='9' => self.count = 10 * self.count + u64::from(next as u8 - b'0'),
            '!' => self.is_finished = true,
            '#' => {
                let note = lines(reader.rest()).next().expect("the mark is a line");
                draft.read_note_among_runs(&Line { number: reader.line(), ..note })?;
                reader.at += note.end;
                return Ok(());
            }
            _ if next.is_whitespace() => {}
            _ => return Err(bad_input!("{next:?} has no meaning in an RLE pattern")),
        }
        reader.at += next.len_utf8();
        Ok(())
    }

    /// Refuses runs that are plainly not all that were written.
    pub fn check_whole(&self, draft: &mut Draft) -> Result<()> {
        let stated = draft.stated_size;
        let width = self.widest.max(self.cursor.x);
        let rows = self.cursor.y + i64::from(self.cursor.x > 0);
        // Text between two dollars is a formula to some programs, which then show it without them.
        if self.cursor.y == 0 && stated.y > 1 && width > stated.x && width <= stated.x.saturating_mul(stated.y) {
            return Err(bad_input!("the header gives {} rows, but there is no $ to end any of them", stated.y));
        }
        if self.is_finished {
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

    pub fn into_cells(self) -> Cells {
        self.cells.build()
    }
}

/// The state that `bytes` start with, and how many of them spell it. `highest` is the highest state so far.
fn state_at(bytes: &[u8], highest: State) -> Result<Option<(State, usize)>> {
    let (letters, width) = match *bytes {
        [b'b' | b'.', ..] => return Ok(Some((0, 1))),
        [b'o', ..] => return Ok(Some((1, 1))),
        [letter @ b'A'..=b'X', ..] => (Letters::single(letter), 1),
        [prefix @ b'p'..=b'y', ref rest @ ..] => {
            // A program that wraps lines may have parted a prefix from its letter.
            let after_gap = rest.trim_ascii_start();
            match *after_gap {
                [letter @ b'A'..=b'X', ..] => {
                    (Letters { prefix: Some(prefix), letter }, bytes.len() - after_gap.len() + 1)
                }
                _ if highest > CAPITALS => return Err(bad_input!("{:?} has no capital after it", char::from(prefix))),
                // Old files use these letters, above all x, for live cells.
                _ => return Ok(Some((1, 1))),
            }
        }
        _ => return Ok(None),
    };
    Ok(Some((state_numbered(letters.number())?, width)))
}

/// The row that `run` ends of a row (`$`) or of a slice (`/`) lead to.
fn next_row(tag: char, row: i64, run: i64, has_slices: bool) -> Result<i64> {
    match tag {
        '/' if has_slices => Ok((row / SLICE_PITCH + run).saturating_mul(SLICE_PITCH)),
        '/' => Err(bad_input!("'/' has no meaning in an RLE pattern")),
        _ if has_slices && row % SLICE_PITCH + run > MAX_3D_SIDE => {
            Err(bad_input!("a slice is past the limit of {MAX_3D_SIDE} rows"))
        }
        _ => Ok(row + run),
    }
}
