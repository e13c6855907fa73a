//! Pictures, counts and rates for the window, as often as it can use them and the run can afford them.
//!
//! While a GPU runs, pictures and counts are finished on other threads, so that it is never left with nothing to do.

mod counts;
mod pictures;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::counts::Counts;
use self::pictures::Pictures;
use super::player::Activity;
use super::{Notice, Shared, Status, View};
use crate::engine::{Engine, EngineKind, Resources, Task};
use crate::error::{ErrorKind, Result};
use crate::render::{Follow, Picture};
use crate::universe::Point;

const RATE_INTERVAL: Duration = Duration::from_millis(500);
/// Work for a GPU waits about this long behind the steps that are queued.
const QUEUE_TIME: Duration = Duration::from_millis(12);

#[derive(Default)]
struct Meter {
    generations: f64,
    cell_updates: f64,
}

#[derive(Clone, Copy)]
pub struct Occasion {
    /// Whether the user is waiting to see what a command did.
    pub is_urgent: bool,
    pub is_moving: bool,
    /// False while the engine passes through moments that nobody asked to see.
    pub may_show: bool,
}

/// The way to the window.
struct Outlet {
    shared: Arc<Shared>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Outlet {
    fn holds_picture(&self) -> bool {
        self.shared.lock().picture.is_some()
    }

    fn post_picture(&self, picture: Picture) {
        self.shared.lock().picture = Some(picture);
        (self.wake)();
    }
}

/// About how much of a GPU's time went on work that was queued at `began`, and has just ended.
fn cost_since(began: Instant) -> Duration {
    began.elapsed().saturating_sub(QUEUE_TIME)
}

/// What a task gave, or `None` if its GPU failed. The engine finds that for itself, and may have been replaced already.
fn outcome_of<T: Send + 'static>(task: Task<Result<T>>) -> Result<Option<T>> {
    match task.wait() {
        Err(error) if error.kind() == ErrorKind::Failure => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub struct Publisher {
    outlet: Arc<Outlet>,
    pub handled: u64,
    pictures: Pictures,
    counts: Counts,
    /// The document that was last counted.
    document: u64,
    began: Instant,
    metered_from: Instant,
    meter: Meter,
    rates: Meter,
    cell_updates: f64,
}

impl Publisher {
    pub fn new(shared: Arc<Shared>, wake: Box<dyn Fn() + Send + Sync>) -> Self {
        let now = Instant::now();
        Self {
            outlet: Arc::new(Outlet { shared, wake }),
            handled: 0,
            pictures: Pictures::new(),
            counts: Counts::new(),
            document: 0,
            began: now,
            metered_from: now,
            meter: Meter::default(),
            rates: Meter::default(),
            cell_updates: 0.0,
        }
    }

    pub fn look(&mut self, mut view: View) {
        if let Some(old) = self.pictures.view {
            self.counts.is_stale |= view.minimap && !old.minimap;
            // The window's idea of where a following camera is lags behind.
            if view.follow == old.follow && view.follow != Follow::Nothing {
                view.camera.centre = old.camera.centre;
                view.camera.fraction = old.camera.fraction;
            }
        }
        self.counts.is_stale |= self.pictures.view.is_none();
        self.counts.wants_minimap = view.minimap;
        self.pictures.view = Some(view);
        self.pictures.is_stale = true;
    }

    pub fn focus(&self) -> Point {
        self.pictures.view.map_or(Point::ZERO, |view| view.camera.centre)
    }

    pub fn note(&mut self, activity: Activity) {
        self.pictures.is_stale |= activity.has_changed;
        self.counts.is_stale |= activity.has_changed;
        self.cell_updates += activity.cell_updates;
        self.meter.generations += activity.generations;
        self.meter.cell_updates += activity.cell_updates;
        for notice in activity.notices {
            self.report(notice);
        }
    }

    pub fn report(&self, notice: Notice) {
        self.outlet.shared.lock().notices.push(notice);
    }

    pub fn is_up_to_date(&self) -> bool {
        self.pictures.is_up_to_date() && self.counts.is_up_to_date()
    }

    pub fn is_due(&self, is_moving: bool, is_between_flashes: bool) -> bool {
        if is_moving {
            !is_between_flashes && self.pictures.is_due(&self.outlet)
        } else {
            self.pictures.is_stale || self.counts.is_due()
        }
    }

    /// Takes in the picture and the count that were on their way, if they have come or if it `must_wait` for them.
    pub fn deliver(&mut self, must_wait: bool) -> Result<()> {
        self.pictures.collect(must_wait)?;
        if self.counts.collect(must_wait)? {
            self.counts.fill_in(&mut self.outlet.shared.lock().status);
            (self.outlet.wake)();
        }
        Ok(())
    }

    pub fn publish(
        &mut self,
        engine: &mut dyn Engine,
        resources: &Resources,
        status: Status,
        Occasion { is_urgent, is_moving, may_show }: Occasion,
    ) -> Result<()> {
        let is_new = status.document != self.document;
        let mut picture = None;
        if !may_show {
            self.pictures.skip();
        } else if let Some(taken) = self.pictures.take(engine, status.shape.topology, is_new)? {
            picture = if is_urgent || !is_moving {
                Some(taken.wait()?)
            } else {
                self.pictures.pass_on(taken, &resources.gpu, &self.outlet)?
            };
        }
        if may_show && (is_new || self.counts.is_due()) {
            if is_new {
                self.document = status.document;
                self.counts.start_afresh();
            }
            self.counts.count(engine, &resources.gpu, &status, is_moving)?;
        } else if !is_moving {
            self.counts.hurry();
        }
        self.measure(is_moving);
        self.post(status, picture);
        Ok(())
    }

    fn measure(&mut self, is_moving: bool) {
        let elapsed = self.metered_from.elapsed();
        if elapsed >= RATE_INTERVAL || !is_moving {
            let meter = std::mem::take(&mut self.meter);
            let per_second = |amount: f64| if is_moving { amount / elapsed.as_secs_f64() } else { 0.0 };
            self.rates =
                Meter { generations: per_second(meter.generations), cell_updates: per_second(meter.cell_updates) };
            self.metered_from = Instant::now();
        }
    }

    pub fn post(&self, mut status: Status, picture: Option<Picture>) {
        self.counts.fill_in(&mut status);
        let shared = &self.outlet.shared;
        let mut mailbox = shared.lock();
        mailbox.status = Status {
            generations_per_second: self.rates.generations,
            cell_updates_per_second: (status.engine != EngineKind::Hashlife).then_some(self.rates.cell_updates),
            age: self.began.elapsed(),
            cell_updates: self.cell_updates,
            ..status
        };
        mailbox.picture = picture.or(mailbox.picture.take());
        mailbox.handled = self.handled;
        drop(mailbox);
        shared.changed.notify_all();
        (self.outlet.wake)();
    }
}
