//! Pictures, counts and rates for the window, as often as it can use them and the run can afford them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::player::Doings;
use super::{Notice, Shared, Status, View};
use crate::Result;
use crate::engine::{Engine, EngineKind, Raster, Resources};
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
        !self.picture_is_stale && !self.count_is_stale
    }

    pub fn is_due(&self, is_moving: bool, is_between_flashes: bool) -> bool {
        let now = Instant::now();
        match is_moving {
            false => self.picture_is_stale || (self.count_is_stale && now >= self.next_count),
            // A picture that has not been taken means that the window is hidden or behind.
            true => {
                self.picture_is_stale
                    && !is_between_flashes
                    && now >= self.next_picture
                    && self.shared.lock().picture.is_none()
            }
        }
    }

    pub fn publish(
        &mut self,
        engine: &mut dyn Engine,
        resources: &Resources,
        status: Status,
        is_moving: bool,
        may_show: bool,
    ) -> Result<()> {
        // A failure below must not be tried again and again.
        let wants_picture = may_show && std::mem::take(&mut self.picture_is_stale);
        let mut picture = None;
        if let Some(view) = self.view.as_mut().filter(|_| wants_picture) {
            // A background is read back, and waiting for the queue is no cost of the picture.
            if status.shape.background.is_some() {
                engine.finish()?;
            }
            let start = Instant::now();
            let same_document = status.document == self.document;
            let generations =
                if same_document { Picture::generations_since(engine.generation(), &self.steered) } else { 0.0 };
            view.follow.steer(&mut view.camera, engine, generations)?;
            self.steered.clone_from(engine.generation());
            picture = Some(Picture::take(engine, view.camera, status.shape.topology)?);
            // Drawing takes a quarter of the engine's time at most.
            self.next_picture = start + FRAME.max(4 * start.elapsed());
        } else {
            self.next_picture = Instant::now() + 4 * FRAME;
        }
        let is_new = status.document != self.document;
        if may_show && (is_new || (self.count_is_stale && Instant::now() >= self.next_count)) {
            self.count_is_stale = false;
            let start = Instant::now();
            self.count(engine, resources, &status)?;
            self.next_count =
                Instant::now() + if is_moving { COUNT_INTERVAL.max(30 * start.elapsed()) } else { 2 * start.elapsed() };
        } else if !is_moving {
            self.next_count = self.next_count.min(Instant::now() + COUNT_INTERVAL);
        }
        self.measure(is_moving);
        self.post(status, picture);
        Ok(())
    }

    fn count(&mut self, engine: &mut dyn Engine, resources: &Resources, status: &Status) -> Result<()> {
        let is_new = std::mem::replace(&mut self.document, status.document) != status.document;
        self.census = engine.census()?;
        let point = [engine.generation(), &self.census.population].map(|number| number.to_f64().unwrap_or(f64::MAX));
        let populations = Arc::make_mut(&mut self.populations);
        populations.truncate(if is_new { 0 } else { populations.partition_point(|earlier| earlier[0] < point[0]) });
        populations.drain(..populations.len().saturating_sub(MOST_POPULATIONS));
        populations.push(point);

        self.overview = None;
        let topology = status.shape.topology;
        let everything = self.census.everything(&topology);
        if let Some(rect) = everything.filter(|_| self.view.is_some_and(|view| view.minimap)) {
            let raster = engine.rasters(&[Blocks::within_side(rect, topology.anchor(), OVERVIEW_SIDE)])?.swap_remove(0);
            self.overview = Some(Arc::new(raster.on_host(&resources.gpu)?));
        }
        Ok(())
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
            is_counted: !self.count_is_stale || status.is_running,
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
