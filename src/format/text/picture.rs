//! Pictures of cells, and the ways in which people draw them.

use std::borrow::Cow;

use super::line_kinds::{LIVE, is_comment, is_picture_row, is_words};
use super::{Line, lines};
use crate::error::{Result, bad_input};
use crate::universe::{PatternBuilder, Point};

/// What white space means in a picture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spaces {
    /// Dots are the dead cells, and indentation means nothing.
    Margin,
    /// As well, a space stands between each cell and the next.
    Between,
    /// Spaces are the dead cells, but for an indentation of so many bytes that every row has.
    Dead { margin: usize },
    /// Rows are indented unevenly, but dots show dead cells too.
    Unclear,
}

/// How the rows of one picture are to be read. No single row can tell.
#[derive(Clone, Copy)]
pub struct Picture {
    spaces: Spaces,
    /// Whether `#` is a live cell and not the start of a comment.
    has_hashes: bool,
}

fn is_hashes(line: &str) -> bool {
    line.contains('#') && line.chars().all(|c| "#. ".contains(c))
}

impl Picture {
    /// For a plaintext file. `None` if its first row is not one of a picture.
    pub fn in_plaintext(text: &str) -> Option<Self> {
        let is_drawn = |line: &Line| {
            is_hashes(line.text) || !(line.text.is_empty() || is_comment(line.text) || is_words(line.text))
        };
        let mut rows: Vec<Line> = lines(text).filter(is_drawn).collect();
        // Among comments that start with `#`, a line of nothing else is a divider.
        let has_hash_comments = lines(text).any(|line| line.text.starts_with('#') && !is_hashes(line.text));
        let has_letters = rows.iter().any(|row| row.text.contains(LIVE));
        let has_dots = rows.iter().any(|row| row.text.contains('.'));
        let has_row_of_hashes = rows.iter().any(|row| is_hashes(row.text) && row.text != "#");
        let has_hashes = has_row_of_hashes && !has_letters && (has_dots || !has_hash_comments);
        rows.retain(|row| has_hashes || !is_comment(row.text));
        let first = rows.first()?.text;
        // One row among sentences is more likely a divider or an ellipsis.
        let is_stray = rows.len() == 1
            && !(first.contains('.') && first.contains(LIVE))
            && lines(text).any(|line| !is_comment(line.text) && is_words(line.text));
        let is_picture = (is_picture_row(first) || is_hashes(first)) && !is_stray;
        is_picture.then(|| Self { spaces: Spaces::in_rows(&rows), has_hashes })
    }

    /// For the blocks of a Life 1.05 file.
    pub fn in_blocks(text: &str) -> Self {
        let rows: Vec<Line> = lines(text).filter(|line| is_picture_row(line.text)).collect();
        Self { spaces: Spaces::in_rows(&rows), has_hashes: false }
    }

    pub fn is_row_of_hashes(&self, line: &str) -> bool {
        self.has_hashes && is_hashes(line)
    }

    pub fn has_spaces_for_dead(&self) -> bool {
        matches!(self.spaces, Spaces::Dead { .. })
    }

    /// Adds one row from `start`, and returns its width.
    pub fn read_row(&self, line: &Line, start: Point, builder: &mut PatternBuilder) -> Result<i64> {
        let mut row = Cow::Borrowed(line.text);
        // The dead cells before the row's text.
        let mut indent = "";
        match self.spaces {
            Spaces::Margin => {}
            Spaces::Between => row = line.text.replace(' ', "").into(),
            Spaces::Dead { margin } => indent = line.indent.get(margin..).unwrap_or_default(),
            Spaces::Unclear => {
                return Err(bad_input!(
                    "the picture has both spaces and dots before its cells; use . for every dead cell"
                ));
            }
        }
        let is_cell = |c: char| {
            c == '.' || LIVE.contains(&c) || (c == '#' && self.has_hashes) || (c == ' ' && self.has_spaces_for_dead())
        };
        if let Some(stray) = indent.chars().chain(row.chars()).find(|&c| !is_cell(c)) {
            return Err(bad_input!(
                "{stray:?} has no meaning in this picture of cells: use . for dead, and O or * for live"
            ));
        }
        for (word, cells) in row.as_bytes().chunks(64).enumerate() {
            let mut bits = 0;
            for (x, &cell) in cells.iter().enumerate() {
                bits |= u64::from(cell != b'.' && cell != b' ') << x;
            }
            builder.add_word(start + Point::new((indent.len() + 64 * word) as i64, 0), bits);
        }
        builder.check_room(0)?;
        Ok((indent.len() + row.len()) as i64)
    }
}

impl Spaces {
    fn in_rows(rows: &[Line]) -> Self {
        let margin = rows.iter().map(|row| row.indent.len()).min().unwrap_or(0);
        let is_uneven = |rows: &[Line]| rows.windows(2).any(|pair| pair[0].indent != pair[1].indent);
        let has_inner_spaces = rows.iter().any(|row| row.text.contains(' '));
        let is_spaced = |row: &Line| row.text.bytes().enumerate().all(|(at, byte)| (byte == b' ') == (at % 2 == 1));
        let has_dots = rows.iter().any(|row| row.text.contains('.'));
        if !has_dots {
            if is_uneven(rows) || has_inner_spaces { Self::Dead { margin } } else { Self::Margin }
        } else if has_inner_spaces && rows.iter().all(is_spaced) {
            Self::Between
        } else if is_uneven(&rows[1..]) && !rows.iter().any(|row| row.text.starts_with('.')) {
            // The first row is left out, since copying often takes its indentation away.
            Self::Unclear
        } else {
            Self::Margin
        }
    }
}
