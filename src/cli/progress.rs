//! A progress bar.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::interrupt;
use crate::Result;
use crate::engine::Engine;
use crate::units::grouped;

/// A bar on a terminal's standard error, for work that turns out to take a while.
pub struct Progress {
    /// The generation at which the bar is empty.
    first: BigUint,
    /// How many generations, or seconds, fill it.
    span: f64,
    began: Instant,
    /// When it is next drawn.
    due: Duration,
    bar: Option<ProgressBar>,
}

impl Progress {
    const INTERVAL: Duration = Duration::from_millis(500);

    pub fn new(first: &BigUint, generations: &BigUint) -> Self {
        Self {
            first: first.clone(),
            span: generations.to_f64().unwrap_or(f64::MAX),
            began: Instant::now(),
            due: Self::INTERVAL,
            bar: None,
        }
    }

    /// For work that ends within `limit`.
    pub fn timed(limit: Duration) -> Self {
        Self { first: BigUint::ZERO, span: limit.as_secs_f64(), began: Instant::now(), due: Self::INTERVAL, bar: None }
    }

    pub fn show(&mut self, generation: &BigUint) {
        let done = (generation - &self.first).to_f64().unwrap_or(0.0);
        self.draw(done, || format!("generation {}", grouped(generation)));
    }

    /// Shows how much of the time has gone.
    pub fn tell(&mut self, message: impl FnOnce() -> String) {
        self.draw(self.began.elapsed().as_secs_f64(), message);
    }

    pub fn draw(&mut self, done: f64, message: impl FnOnce() -> String) {
        if self.began.elapsed() >= self.due {
            let style = || ProgressStyle::with_template("{bar:30} {msg}").expect("the template is valid");
            let bar = self.bar.get_or_insert_with(|| ProgressBar::new(1000).with_style(style()));
            bar.set_message(message());
            bar.set_position((1000.0 * done / self.span) as u64);
            self.due = self.began.elapsed() + Self::INTERVAL / 5;
        }
    }

    /// Takes the bar away, so that something else can be printed.
    pub fn hide(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// Advances an engine and waits for it. After Ctrl+C it stops short.
    pub fn advance(&mut self, engine: &mut dyn Engine, generation: &BigUint) -> Result<()> {
        while engine.generation() < generation && !interrupt::is_asked() {
            let start = Instant::now();
            let mut keep_going = || start.elapsed() < Self::INTERVAL && !interrupt::is_asked();
            if let Err(error) = engine.advance_to(generation, &mut keep_going) {
                self.hide();
                return Err(error);
            }
            self.show(engine.generation());
        }
        engine.finish()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}
