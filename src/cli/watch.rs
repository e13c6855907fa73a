//! `agarium run --watch`: the universe, animated in the terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::style::{Color, Print, ResetColor, SetColors};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use num_bigint::BigUint;

use super::interrupt;
use crate::engine::gpu::GpuSource;
use crate::engine::{Engine, Texels};
use crate::error::{Error, Result, bad_input};
use crate::render::Follow;
use crate::session::{Clock, Speed};
use crate::units::grouped;
use crate::universe::raster::{Blocks, DIFFERING};
use crate::universe::{Point, Rect, Universe};

const FRAME: Duration = Duration::from_millis(33);
const KEYS: &str = "q quit  space pause  n next  + - speed  [ ] zoom  arrows move  f fit";

/// The terminal, taken over until this is dropped, however that comes about.
struct Screen;

impl Screen {
    fn take() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide).map(|()| screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ =
            execute!(io::stdout(), ResetColor, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

pub struct Watch<'a> {
    engine: &'a mut dyn Engine,
    gpu: &'a GpuSource,
    shape: Universe,
    region: Option<Rect>,
    /// The middle of the view and its scale, once the user has chosen them.
    chosen: Option<(Point, u32)>,
    shown: (Point, u32),
    clock: Clock,
    is_paused: bool,
}

fn failure(error: io::Error) -> Error {
    Error::system("use the terminal", error)
}

pub fn check_terminal() -> Result<()> {
    io::stdout()
        .is_terminal()
        .then_some(())
        .ok_or_else(|| bad_input!("--watch needs a terminal; use --print for a file or a pipe"))
}

impl<'a> Watch<'a> {
    pub fn new(engine: &'a mut dyn Engine, gpu: &'a GpuSource, region: Option<Rect>) -> Result<Self> {
        let (shape, mut clock) = (engine.snapshot(Rect::default())?.shape(), Clock::new());
        clock.speed = Speed(3);
        Ok(Self { engine, gpu, shape, region, chosen: None, shown: (Point::ZERO, 0), clock, is_paused: false })
    }

    /// Shows every `stride` generations until the user quits. It stays at the `last`, if there is one.
    pub fn run(mut self, last: Option<&BigUint>, stride: u32) -> Result<()> {
        let (_screen, mut goal) = (Screen::take().map_err(failure)?, self.engine.generation().clone());
        let mut is_stale = true;
        while !interrupt::is_asked() {
            let began = Instant::now();
            if std::mem::take(&mut is_stale) {
                self.draw(last == Some(self.engine.generation()))?;
            }
            if !self.is_paused && goal == *self.engine.generation() {
                goal += self.clock.next_leg(&BigUint::ZERO, 1).unwrap_or_default() * stride;
            }
            goal = last.map_or(&goal, |last| last.min(&goal)).clone();
            if goal > *self.engine.generation() {
                self.engine.advance_to(&goal, &mut || began.elapsed() < 3 * FRAME)?;
                is_stale = true;
            }
            while event::poll(FRAME.saturating_sub(began.elapsed())).map_err(failure)? {
                is_stale = true;
                let Event::Key(key) = event::read().map_err(failure)? else { continue };
                match key.code {
                    _ if key.kind == KeyEventKind::Release => {}
                    KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(()),
                    KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
                    KeyCode::Char(' ') => {
                        (self.is_paused, goal) = (!self.is_paused, self.engine.generation().clone());
                        self.clock.restart();
                    }
                    KeyCode::Char('n') => (self.is_paused, goal) = (true, self.engine.generation() + stride),
                    code => self.adjust(code),
                }
            }
        }
        Ok(())
    }

    fn adjust(&mut self, key: KeyCode) {
        let (middle, scale) = self.chosen.unwrap_or(self.shown);
        let moved = |x: i64, y: i64| {
            Some((
                (middle + Point::new(x, y) * (8 << scale)).map(|n| n.clamp(Rect::ALLOWED.min.x, Rect::ALLOWED.max.x)),
                scale,
            ))
        };
        match key {
            KeyCode::Char('+' | '=') => self.clock.speed = Speed(self.clock.speed.0 + 1).min(Speed::FULL),
            KeyCode::Char('-' | '_') => self.clock.speed = Speed(self.clock.speed.0.saturating_sub(1)),
            KeyCode::Char('[') => self.chosen = Some((middle, (scale + 1).min(44))),
            KeyCode::Char(']') => self.chosen = Some((middle, scale.saturating_sub(1))),
            KeyCode::Char('f') => self.chosen = None,
            KeyCode::Left => self.chosen = moved(-1, 0),
            KeyCode::Right => self.chosen = moved(1, 0),
            KeyCode::Up => self.chosen = moved(0, -1),
            KeyCode::Down => self.chosen = moved(0, 1),
            _ => {}
        }
    }

    /// The view that shows `subject` in `room` blocks. It stays as it is for as long as it can.
    fn fitting(&self, subject: Rect, room: Point) -> (Point, u32) {
        let covers = |(middle, scale): (Point, u32)| {
            Rect::sized(middle - room.map(|n| (n / 2) << scale), room.map(|n| (n - 1) << scale)).encloses(subject)
        };
        let fitting = (0..=44)
            .map(|scale| (subject.centre(), scale))
            .find(|&view| covers(view))
            .unwrap_or((subject.centre(), 44));
        if covers(self.shown)
            && self.shown.1 <= fitting.1 + 1
            && self.region.is_none()
            && !self.shape.topology.is_finite()
        {
            self.shown
        } else {
            fitting
        }
    }

    fn draw(&mut self, is_at_end: bool) -> Result<()> {
        let (columns, lines) = terminal::size().map_err(failure)?;
        // A character is two cells, one above the other.
        let room = Point::new(columns.max(2).into(), 2 * i64::from(lines.max(3) - 2));
        let (census, topology) = (self.engine.census()?, self.shape.topology);
        let flame =
            if Follow::for_opening(&self.shape) == Follow::BurningEnd { self.engine.burning_end()? } else { None };
        let slice = self.shape.solid().map(|solid| solid.slice(solid.depth / 2));
        let subject =
            self.region.or(slice).or(flame.map(|cell| Rect::square(cell, 1).grown(8))).or(census.everything(&topology));
        self.shown = self.chosen.unwrap_or(subject.map_or(self.shown, |subject| self.fitting(subject, room)));
        let (middle, scale) = self.shown;
        let view = Rect::sized(middle - room.map(|n| (n / 2) << scale), room.map(|n| n << scale));
        let corner = Blocks::covering(view, topology.anchor(), scale).corner;

        let mut colours = vec![None; (room.x * room.y) as usize];
        let bounds = self.region.unwrap_or(Rect::EVERYTHING).intersection(topology.board());
        if let Some(visible) = bounds.and_then(|bounds| bounds.intersection(Rect::sized(corner, view.size()))) {
            let raster = self
                .engine
                .rasters(&[Blocks::covering(visible, topology.anchor(), scale)])?
                .swap_remove(0)
                .on_host(self.gpu)?;
            let Texels::Host(texels) = &raster.cells else { unreachable!("it was brought to the host") };
            let places = Rect::sized(
                (raster.blocks.corner - corner).map(|n| n >> scale),
                visible.moved(-corner).squares(1 << scale).size(),
            );
            for (number, (at, &texel)) in places.points().zip(texels).enumerate() {
                let is_background =
                    texel < DIFFERING && raster.background.as_ref().is_some_and(|background| background[number] > 0);
                colours[(at.y * room.x + at.x) as usize] = match (texel % DIFFERING, texel / DIFFERING) {
                    _ if is_background => Some(Color::DarkCyan),
                    (0, _) => (!topology.is_plane() || self.region.is_some()).then_some(Color::Black),
                    (live, second) if raster.has_colours && 2 * second > live => Some(Color::Magenta),
                    _ => Some(Color::Reset),
                };
            }
        }

        let speed = self.clock.speed.rate().map_or("full speed".into(), |rate| format!("{} steps/s", grouped(rate)));
        let state = if is_at_end {
            "done".into()
        } else if self.is_paused {
            "paused".into()
        } else {
            speed
        };
        let (generation, population) = (grouped(self.engine.generation()), grouped(&census.population));
        let status = format!(
            "generation {generation}  population {population}  {}  1:{}  {state}",
            self.shape.rule_name(),
            grouped(1u64 << scale)
        );
        paint(&colours, room.x as usize, [&status, KEYS]).map_err(failure)
    }
}

/// Live cells are `Some`, in the terminal's own colour if that is `Reset`. A board's dead cells are `Black`.
fn paint(colours: &[Option<Color>], width: usize, footer: [&str; 2]) -> io::Result<()> {
    let mut frame = Vec::new();
    for (line, rows) in (0..).zip(colours.chunks(2 * width)) {
        queue!(frame, cursor::MoveTo(0, line))?;
        let mut last = None;
        for (&upper, &lower) in rows[..width].iter().zip(&rows[width..]) {
            let live = |colour: Option<Color>| colour.filter(|&colour| colour != Color::Black);
            let (symbol, ink, paper) = match (live(upper), live(lower)) {
                (None, None) if upper.or(lower).is_some() => ('·', Color::DarkGrey, Color::Reset),
                (None, None) => (' ', Color::Reset, Color::Reset),
                (Some(upper), Some(lower)) if upper == lower => ('█', upper, Color::Reset),
                // The terminal's own ink cannot be a background.
                (upper, Some(lower)) if upper.is_none() || lower == Color::Reset => {
                    ('▄', lower, upper.unwrap_or(Color::Reset))
                }
                (upper, lower) => ('▀', upper.unwrap_or(Color::Reset), lower.unwrap_or(Color::Reset)),
            };
            if last.replace((ink, paper)) != Some((ink, paper)) {
                queue!(frame, SetColors(crossterm::style::Colors::new(ink, paper)))?;
            }
            queue!(frame, Print(symbol))?;
        }
    }
    for text in footer {
        queue!(
            frame,
            ResetColor,
            cursor::MoveToNextLine(1),
            Clear(ClearType::CurrentLine),
            Print(text.chars().take(width).collect::<String>())
        )?;
    }
    io::stdout().write_all(&frame).and_then(|()| io::stdout().flush())
}
