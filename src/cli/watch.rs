//! `agarium run --watch`: the universe, animated in the terminal.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::Color;
use num_bigint::BigUint;

use super::interrupt;
use super::terminal::{Dot, Screen};
use crate::engine::gpu::GpuSource;
use crate::engine::{Engine, Texels};
use crate::error::{Error, Result, bad_input};
use crate::render::{Follow, Theme};
use crate::session::{Clock, Speed};
use crate::units::grouped;
use crate::universe::raster::{Blocks, DIFFERING, StateColours};
use crate::universe::{Census, Point, Rect};

const FRAME: Duration = Duration::from_millis(33);
const KEYS: &str = "q quit  space pause  n next  + - speed  [ ] zoom  arrows move  f fit";
const MAX_SCALE: u32 = 44;
/// The dots that an arrow key moves the view by.
const MOVE: i64 = 8;

fn failure(error: io::Error) -> Error {
    Error::system("use the terminal", error)
}

pub fn check_terminal() -> Result<()> {
    if !io::stdout().is_terminal() {
        return Err(bad_input!("--watch needs a terminal; use --print for a file or a pipe"));
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct View {
    middle: Point,
    /// A dot stands for a square of side `1 << scale`.
    scale: u32,
}

impl View {
    /// The cells that `room` dots show.
    fn rect(self, room: Point) -> Rect {
        Rect::sized(self.middle - room.map(|n| (n / 2) << self.scale), room.map(|n| n << self.scale))
    }

    /// A dot is kept spare each way, since the dots lie on a grid of their own.
    fn shows(self, subject: Rect, room: Point) -> bool {
        let Rect { min, max } = self.rect(room);
        Rect { min, max: max.map(|n| n - (1 << self.scale)) }.encloses(subject)
    }

    /// The closest view of all of `subject`.
    fn around(subject: Rect, room: Point) -> Self {
        let at_scale = |scale: u32| Self { middle: subject.centre(), scale };
        (0..MAX_SCALE).map(at_scale).find(|view| view.shows(subject, room)).unwrap_or(at_scale(MAX_SCALE))
    }

    fn moved(self, x: i64, y: i64) -> Self {
        let middle = self.middle + Point::new(x, y) * (MOVE << self.scale);
        Self { middle: middle.map(|n| n.clamp(Rect::ALLOWED.min.x, Rect::ALLOWED.max.x)), ..self }
    }
}

pub struct Watch<'a> {
    engine: &'a mut dyn Engine,
    gpu: &'a GpuSource,
    region: Option<Rect>,
    follows_flame: bool,
    colours: StateColours,
    /// The view that the user has moved to, if any.
    chosen: Option<View>,
    shown: View,
    clock: Clock,
    /// The generation that the engine is on its way to.
    goal: BigUint,
    is_paused: bool,
}

impl<'a> Watch<'a> {
    pub fn new(engine: &'a mut dyn Engine, gpu: &'a GpuSource, region: Option<Rect>, follow: Follow) -> Self {
        let mut clock = Clock::new();
        clock.speed = Speed(3);
        Self {
            gpu,
            region,
            follows_flame: follow == Follow::BurningEnd,
            colours: Theme::default().state_colours(engine.rule()),
            chosen: None,
            shown: View::default(),
            clock,
            goal: engine.generation().clone(),
            is_paused: false,
            engine,
        }
    }

    /// Shows every `stride` generations until the user quits. It stays at the `last`, if there is one.
    pub fn run(mut self, last: Option<&BigUint>, stride: u32) -> Result<()> {
        let screen = Screen::take().map_err(failure)?;
        let mut is_stale = true;
        while !interrupt::is_asked() {
            let began = Instant::now();
            if is_stale {
                self.draw(&screen, last == Some(self.engine.generation()))?;
                is_stale = false;
            }
            if !self.is_paused && self.goal == *self.engine.generation() {
                self.goal += self.clock.next_leg(&BigUint::ZERO, 1, self.engine.kind()).unwrap_or_default() * stride;
            }
            if let Some(last) = last.filter(|&last| *last < self.goal) {
                self.goal = last.clone();
            }
            if self.goal > *self.engine.generation() {
                self.engine.advance_to(&self.goal, &mut || began.elapsed() < 3 * FRAME)?;
                is_stale = true;
            }
            while event::poll(FRAME.saturating_sub(began.elapsed())).map_err(failure)? {
                is_stale = true;
                if let Event::Key(key) = event::read().map_err(failure)?
                    && self.press(key, stride).is_break()
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn press(&mut self, key: KeyEvent, stride: u32) -> ControlFlow<()> {
        let view = self.chosen.unwrap_or(self.shown);
        match key.code {
            _ if key.kind == KeyEventKind::Release => {}
            KeyCode::Char('q' | 'Q') | KeyCode::Esc => return ControlFlow::Break(()),
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return ControlFlow::Break(()),
            KeyCode::Char(' ') => {
                self.is_paused = !self.is_paused;
                self.goal = self.engine.generation().clone();
                self.clock.restart();
            }
            KeyCode::Char('n') => {
                self.is_paused = true;
                self.goal = self.engine.generation() + stride;
            }
            KeyCode::Char('+' | '=') => self.clock.speed = Speed(self.clock.speed.0 + 1).min(Speed::FULL),
            KeyCode::Char('-' | '_') => self.clock.speed = Speed(self.clock.speed.0.saturating_sub(1)),
            KeyCode::Char('[') => self.chosen = Some(View { scale: (view.scale + 1).min(MAX_SCALE), ..view }),
            KeyCode::Char(']') => self.chosen = Some(View { scale: view.scale.saturating_sub(1), ..view }),
            KeyCode::Char('f') => self.chosen = None,
            KeyCode::Left => self.chosen = Some(view.moved(-1, 0)),
            KeyCode::Right => self.chosen = Some(view.moved(1, 0)),
            KeyCode::Up => self.chosen = Some(view.moved(0, -1)),
            KeyCode::Down => self.chosen = Some(view.moved(0, 1)),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    /// What to keep in view.
    fn subject(&mut self, census: &Census) -> Result<Option<Rect>> {
        let topology = self.engine.topology();
        if self.region.is_some() {
            return Ok(self.region);
        }
        if let Some(torus_3d) = topology.torus_3d() {
            return Ok(Some(torus_3d.slice(torus_3d.depth / 2)));
        }
        if self.follows_flame
            && let Some(flame) = self.engine.burning_end()?
        {
            return Ok(Some(Rect::square(flame, 1).grown(8)));
        }
        Ok(census.everything(&topology))
    }

    /// The view that shows `subject` in `room` dots. Where the subject can move, the view stays for as long as it can.
    fn fitting(&self, subject: Rect, room: Point) -> View {
        let closest = View::around(subject, room);
        let is_fixed = self.region.is_some() || self.engine.topology().is_finite();
        let still_serves = self.shown.shows(subject, room) && self.shown.scale <= closest.scale + 1;
        if still_serves && !is_fixed { self.shown } else { closest }
    }

    fn draw(&mut self, screen: &Screen, is_at_end: bool) -> Result<()> {
        let room = screen.room().map_err(failure)?;
        let census = self.engine.census()?;
        if let Some(chosen) = self.chosen {
            self.shown = chosen;
        } else if let Some(subject) = self.subject(&census)? {
            self.shown = self.fitting(subject, room);
        }
        let dots = self.dots(room)?;
        screen.paint(&dots, room.x as usize, [&self.status(&census, is_at_end), KEYS]).map_err(failure)
    }

    /// The view that is shown, in reading order.
    fn dots(&mut self, room: Point) -> Result<Vec<Dot>> {
        let topology = self.engine.topology();
        let scale = self.shown.scale;
        let view = self.shown.rect(room);
        let corner = Blocks::covering(view, topology.anchor(), scale).corner;
        let mut dots = vec![Dot::Blank; (room.x * room.y) as usize];
        let bounds = self.region.unwrap_or(Rect::EVERYTHING).intersection(topology.board());
        let Some(visible) = bounds.and_then(|bounds| bounds.intersection(Rect::sized(corner, view.size()))) else {
            return Ok(dots);
        };

        let blocks = Blocks::covering(visible, topology.anchor(), scale);
        let raster = self.engine.rasters(&[blocks], &self.colours)?.swap_remove(0).on_host(self.gpu)?;
        let Texels::Host(texels) = &raster.cells else { unreachable!("it was brought to the host") };
        let has_edges = !topology.is_plane() || self.region.is_some();
        let first_dot = (blocks.corner - corner).map(|n| n >> scale);
        let places = Rect::sized(first_dot, Point::new(blocks.columns.into(), blocks.rows.into()));
        for (index, at) in places.points().enumerate() {
            let is_disturbed = texels[index] >= DIFFERING;
            let is_occupied = !texels[index].is_multiple_of(DIFFERING);
            let is_in_background = raster.background.as_ref().is_some_and(|background| background[index] > 0);
            dots[(at.y * room.x + at.x) as usize] = if is_in_background && !is_disturbed {
                Dot::Inked(Color::DarkCyan)
            } else if is_occupied && raster.has_colours {
                Dot::in_colour(texels[blocks.count() + index])
            } else if is_occupied {
                Dot::Inked(Color::Reset)
            } else if has_edges {
                Dot::EmptyBoard
            } else {
                Dot::Blank
            };
        }
        Ok(dots)
    }

    fn status(&self, census: &Census, is_at_end: bool) -> String {
        let pace = match self.clock.speed.rate() {
            _ if is_at_end => "done".into(),
            _ if self.is_paused => "paused".into(),
            Some(rate) => format!("{} steps/s", grouped(rate)),
            None => "full speed".into(),
        };
        format!(
            "generation {}  population {}  {}{}  1:{}  {pace}",
            grouped(self.engine.generation()),
            grouped(&census.population),
            self.engine.rule(),
            self.engine.topology().suffix(),
            grouped(1u64 << self.shown.scale)
        )
    }
}
