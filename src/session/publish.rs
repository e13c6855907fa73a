//! Pictures, counts and rates for the window, as often as it can use them and the run can afford them.
//!
//! While a GPU runs, pictures and counts are finished on other threads, so that it is never left with nothing to do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::player::Doings;
use super::{Notice, Shared, Status, View};
use crate::Result;
use crate::engine::{Engine, EngineKind, Later, Raster, Resources, Task};
use crate::render::{Follow, Picture};
use crate::universe::raster::Blocks;
use crate::universe::{Census, Point};

const FRAME: Duration = Duration::from_millis(15);
const COUNT_INTERVAL: Duration = Duration::from_millis(50);
const RATE_INTERVAL: Duration = Duration::from_millis(500);
/// The longer side of the minimap, in blocks, at most.
const OVERVIEW_SIDE: u32 = 212;
const MOST_POPULATIONS: usize = 1200;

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

/// A census, and the minimap if there is one.
struct Count {
    generation: BigUint,
    census: Census,
    overview: Option<Arc<Raster>>,
}

pub struct Publisher {
    shared: Arc<Shared>,
    wake: Box<dyn Fn() + Send>,
    pub handled: u64,

    view: Option<View>,
    /// The generation that the camera was last steered for.
    steered: BigUint,
    picture_is_stale: bool,
    count_is_stale: bool,
    next_picture: Instant,
    next_count: Instant,
    coming_picture: Option<Task<Result<Picture>>>,
    coming_count: Option<Task<Result<Count>>>,
    census: Census,
    /// The document that `populations` is of.
    document: u64,
    populations: Arc<Vec<[f64; 2]>>,
    overview: Option<Arc<Raster>>,
    began: Instant,
    metered_from: Instant,
    meter: Meter,
    rates: Meter,
    cell_updates: f64,
}

impl Publisher {
    pub fn new(shared: Arc<Shared>, wake: Box<dyn Fn() + Send>) -> Self {
        let now = Instant::now();
        Self {
            shared,
            wake,
            handled: 0,

            view: None,
            steered: BigUint::ZERO,
            picture_is_stale: true,
            count_is_stale: true,
            next_picture: now,
            next_count: now,
            coming_picture: None,
            coming_count: None,
            census: Census::default(),
            document: 0,
            populations: Arc::default(),
            overview: None,
            began: now,
            metered_from: now,
            meter: Meter::default(),
            rates: Meter::default(),
            cell_updates: 0.0,
        }
    }

    pub fn look(&mut self, mut view: View) {
        if let Some(old) = self.view {
            self.count_is_stale |= view.minimap && !old.minimap;
            // The window's idea of where a following camera is lags behind.
            if view.follow == old.follow && view.follow != Follow::Nothing {
                (view.camera.centre, view.camera.fraction) = (old.camera.centre, old.camera.fraction);
            }
        }
        self.count_is_stale |= self.view.is_none();
        (self.view, self.picture_is_stale) = (Some(view), true);
    }

    pub fn focus(&self) -> Point {
        self.view.map_or(Point::ZERO, |view| view.camera.centre)
    }

    pub fn note(&mut self, doings: Doings) {
        self.picture_is_stale |= doings.has_changed;
        self.count_is_stale |= doings.has_changed;
        self.cell_updates += doings.cell_updates;
        self.meter = Meter {
            generations: self.meter.generations + doings.generations,
            cell_updates: self.meter.cell_updates + doings.cell_updates,
        };
        doings.notices.into_iter().for_each(|notice| self.report(notice));
    }

    pub fn report(&self, notice: Notice) {
        self.shared.lock().notices.push(notice);
    }

    pub fn is_up_to_date(&self) -> bool {
        !self.picture_is_stale && !self.count_is_stale && self.coming_picture.is_none() && self.coming_count.is_none()
    }

    pub fn is_due(&self, is_moving: bool, is_between_flashes: bool) -> bool {
        let now = Instant::now();
        match is_moving {
            false => self.picture_is_stale || (self.count_is_stale && now >= self.next_count),
            // A picture that has not been taken means that the window is hidden or behind.
            true => {
                self.picture_is_stale
                    && !is_between_flashes
                    && self.coming_picture.is_none()
                    && now >= self.next_picture
                    && self.shared.lock().picture.is_none()
            }
        }
    }

    /// Passes on the picture and the count that were on their way, if they have come or if it `must_wait` for them.
    pub fn deliver(&mut self, must_wait: bool) -> Result<()> {
        let picture = self.coming_picture.take_if(|task| must_wait || task.is_done());
        let count = self.coming_count.take_if(|task| must_wait || task.is_done());
        if let Some(count) = count {
            self.take_in(count.wait()?);
        }
        if let Some(picture) = picture {
            let picture = picture.wait()?;
            self.shared.lock().picture = Some(picture);
            (self.wake)();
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
        let must_wait = is_urgent || !is_moving;
        // A failure below must not be tried again and again.
        let wants_picture = may_show && std::mem::take(&mut self.picture_is_stale);
        let mut picture = None;
        if let Some(view) = self.view.as_mut().filter(|_| wants_picture) {
            // Following waits for the queue, which is no cost of the picture.
            if matches!(view.follow, Follow::BurningEnd | Follow::Everything) {
                engine.finish()?;
            }
            let start = Instant::now();
            let same_document = status.document == self.document;
            let generations =
                if same_document { Picture::generations_since(engine.generation(), &self.steered) } else { 0.0 };
            view.follow.steer(&mut view.camera, engine, generations)?;
            self.steered.clone_from(engine.generation());
            match Picture::take_later(engine, view.camera, status.shape.topology)? {
                later @ Later::Pending(_) if !must_wait => self.coming_picture = Some(later.spawn()),
                later => picture = Some(later.wait()?),
            }
            // Drawing takes a quarter of the engine's time at most.
            self.next_picture = start + FRAME.max(4 * start.elapsed());
        } else {
            self.next_picture = Instant::now() + 4 * FRAME;
        }
        let is_new = status.document != self.document;
        let is_due = self.count_is_stale && self.coming_count.is_none() && Instant::now() >= self.next_count;
        if may_show && (is_new || is_due) {
            self.count_is_stale = false;
            let start = Instant::now();
            if is_new {
                self.document = status.document;
                self.coming_count = None;
                self.populations = Arc::default();
            }
            match self.count(engine, resources, &status)? {
                later @ Later::Pending(_) if is_moving && !is_new => self.coming_count = Some(later.spawn()),
                later => self.take_in(later.wait()?),
            }
            self.next_count =
                Instant::now() + if is_moving { COUNT_INTERVAL.max(30 * start.elapsed()) } else { 2 * start.elapsed() };
        } else if !is_moving {
            self.next_count = self.next_count.min(Instant::now() + COUNT_INTERVAL);
        }
        self.measure(is_moving);
        self.post(status, picture);
        Ok(())
    }

    fn count(&self, engine: &mut dyn Engine, resources: &Resources, status: &Status) -> Result<Later<Count>> {
        let generation = engine.generation().clone();
        let mut census = engine.census_later()?;
        if !status.is_running || self.populations.is_empty() {
            census = Later::Ready(census.wait()?);
        }
        // While a census is on its way, the minimap is framed by the one before.
        let topology = status.shape.topology;
        let everything = match &census {
            Later::Ready(census) => census.everything(&topology),
            Later::Pending(_) => self.census.everything(&topology),
        };
        let mut overview = Later::Ready(None);
        if let Some(rect) = everything.filter(|_| self.view.is_some_and(|view| view.minimap)) {
            let rasters = engine.rasters_later(&[Blocks::within_side(rect, topology.anchor(), OVERVIEW_SIDE)])?;
            let gpu = resources.gpu.clone();
            let finish = move || Ok(Some(Arc::new(rasters.wait()?.swap_remove(0).on_host(&gpu)?)));
            overview = match census {
                Later::Ready(_) => Later::Ready(finish()?),
                Later::Pending(_) => Later::pending(finish),
            };
        }
        Ok(census.zip(overview).map(|(census, overview)| Count { generation, census, overview }))
    }

    fn take_in(&mut self, Count { generation, census, overview }: Count) {
        let point = [&generation, &census.population].map(|number| number.to_f64().unwrap_or(f64::MAX));
        let populations = Arc::make_mut(&mut self.populations);
        populations.truncate(populations.partition_point(|earlier| earlier[0] < point[0]));
        populations.drain(..populations.len().saturating_sub(MOST_POPULATIONS));
        populations.push(point);
        self.census = census;
        self.overview = overview;
    }

    fn measure(&mut self, is_moving: bool) {
        let elapsed = self.metered_from.elapsed();
        if elapsed >= RATE_INTERVAL || !is_moving {
            let per_second = |amount: f64| if is_moving { amount / elapsed.as_secs_f64() } else { 0.0 };
            self.rates = Meter {
                generations: per_second(self.meter.generations),
                cell_updates: per_second(self.meter.cell_updates),
            };
            (self.metered_from, self.meter) = (Instant::now(), Meter::default());
        }
    }

    pub fn post(&self, status: Status, picture: Option<Picture>) {
        let mut mailbox = self.shared.lock();
        mailbox.status = Status {
            census: self.census.clone(),
            is_counted: (!self.count_is_stale && self.coming_count.is_none()) || status.is_running,
            populations: self.populations.clone(),
            overview: self.overview.clone(),
            generations_per_second: self.rates.generations,
            cell_updates_per_second: (status.engine != EngineKind::Hashlife).then_some(self.rates.cell_updates),
            age: self.began.elapsed(),
            cell_updates: self.cell_updates,
            ..status
        };
        mailbox.picture = picture.or(mailbox.picture.take());
        mailbox.handled = self.handled;
        drop(mailbox);
        self.shared.changed.notify_all();
        (self.wake)();
    }
}
