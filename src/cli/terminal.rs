//! Drawing cells in a terminal, two to a character.

use std::io::{self, Write};

use crossterm::style::{Color, Colors, Print, ResetColor, SetColors};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use crate::universe::Point;

/// The lines of text below the cells.
pub const FOOTER_LINES: usize = 2;

/// Half of a character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dot {
    Blank,
    /// An empty cell of a bounded grid or a region, which is marked so that its edges show.
    EmptyBoard,
    /// `Color::Reset` is the terminal's own ink.
    Inked(Color),
}

impl Dot {
    /// In the nearest of the 216 mixed colours that nearly every terminal has, given 0xRRGGBB.
    pub fn in_colour(rgb: u32) -> Self {
        const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
        let nearest = |value: u8| (0..6).min_by_key(|&level| LEVELS[usize::from(level)].abs_diff(value)).unwrap_or(0u8);
        let [_, red, green, blue] = rgb.to_be_bytes().map(nearest);
        Self::Inked(Color::AnsiValue(16 + 36 * red + 6 * green + blue))
    }
}

/// The character that shows one dot above another, and its ink and paper.
fn character(upper: Dot, lower: Dot) -> (char, Colors) {
    let plain = |ink: Color| Colors::new(ink, Color::Reset);
    match (upper, lower) {
        (Dot::Inked(upper), Dot::Inked(lower)) if upper == lower => ('█', plain(upper)),
        // The terminal's own ink cannot be used as paper.
        (Dot::Inked(upper), Dot::Inked(Color::Reset)) => ('▄', Colors::new(Color::Reset, upper)),
        (Dot::Inked(upper), Dot::Inked(lower)) => ('▀', Colors::new(upper, lower)),
        (Dot::Inked(upper), _) => ('▀', plain(upper)),
        (_, Dot::Inked(lower)) => ('▄', plain(lower)),
        (Dot::Blank, Dot::Blank) => (' ', plain(Color::Reset)),
        _ => ('·', plain(Color::DarkGrey)),
    }
}

/// The terminal, taken over until this is dropped, however that comes about.
pub struct Screen(());

impl Screen {
    pub fn take() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self(());
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }

    /// How many dots there is room for.
    pub fn room(&self) -> io::Result<Point> {
        let (columns, lines) = terminal::size()?;
        let lines_of_cells = (i64::from(lines) - FOOTER_LINES as i64).max(1);
        Ok(Point::new(columns.max(2).into(), 2 * lines_of_cells))
    }

    /// `dots` are in reading order, `width` to a row.
    pub fn paint(&self, dots: &[Dot], width: usize, footer: [&str; FOOTER_LINES]) -> io::Result<()> {
        let mut frame = Vec::new();
        for (line, two_rows) in (0..).zip(dots.chunks(2 * width)) {
            queue!(frame, cursor::MoveTo(0, line))?;
            let (upper_row, lower_row) = two_rows.split_at(width);
            let mut colours_in_use = None;
            for (&upper, &lower) in upper_row.iter().zip(lower_row) {
                let (symbol, colours) = character(upper, lower);
                if colours_in_use != Some(colours) {
                    queue!(frame, SetColors(colours))?;
                    colours_in_use = Some(colours);
                }
                queue!(frame, Print(symbol))?;
            }
        }
        for text in footer {
            let text: String = text.chars().take(width).collect();
            queue!(frame, ResetColor, cursor::MoveToNextLine(1), Clear(ClearType::CurrentLine), Print(text))?;
        }
        io::stdout().write_all(&frame)?;
        io::stdout().flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ =
            execute!(io::stdout(), ResetColor, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
