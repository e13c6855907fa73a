//! Pictures, counts and rates for the window, as often as it can use them and the run can afford them.
//!
//! While a GPU runs, pictures and counts are finished on other threads, so that it is never left with nothing to do.

mod counts;
mod pending;
mod pictures;
mod speedometer;

use self::counts::Counts;
use self::pictures::Pictures;
use self::speedometer::Speedometer;
use super::command::View;
use super::mailbox::Outlet;
use super::player::Activity;
use super::status::{Notice, Status};
use crate::engine::Engine;
use crate::engine::gpu::GpuSource;
use crate::error::Result;
use crate::render::Picture;
use crate::universe::Point;

#[derive(Clone, Copy)]
pub struct Occasion {
    /// Whether the user is waiting to see what a command did.
    pub is_urgent: bool,
    pub is_moving: bool,
    /// False while the engine passes through moments that nobody asked to see.
    pub may_show: bool,
}

pub struct Publisher {
    outlet: Outlet,
    /// How many commands have been obeyed or dropped.
    handled: u64,
    pictures: Pictures,
    counts: Counts,
    speedometer: Speedometer,
    /// The document that was last shown.
    document: u64,
}

impl Publisher {
    pub fn new(outlet: Outlet) -> Self {
        Self {
            outlet,
            handled: 0,
            pictures: Pictures::new(),
            counts: Counts::new(),
            speedometer: Speedometer::new(),
            document: 0,
        }
    }

    pub fn count_handled(&mut self, commands: usize) {
        self.handled += commands as u64;
    }

    pub fn look(&mut self, view: View) {
        let needs_a_count =
            self.pictures.view().is_none_or(|old| view.minimap && (!old.minimap || view.theme != old.theme));
        self.counts.is_stale |= needs_a_count;
        self.counts.minimap_theme = view.minimap.then_some(view.theme);
        self.pictures.look(view);
    }

    /// The cell at the middle of the view.
    pub fn focus(&self) -> Point {
        self.pictures.view().map_or(Point::ZERO, |view| view.camera.centre)
    }

    pub fn note(&mut self, activity: Activity) {
        self.pictures.is_stale |= activity.has_changed;
        self.counts.is_stale |= activity.has_changed;
        self.speedometer.add(activity.generations, activity.cell_updates);
        for notice in activity.notices {
            self.report(notice);
        }
    }

    pub fn report(&self, notice: Notice) {
        self.outlet.report(notice);
    }

    pub fn is_up_to_date(&self) -> bool {
        self.pictures.is_up_to_date() && self.counts.is_up_to_date()
    }

    pub fn is_due(&self, is_moving: bool) -> bool {
        if is_moving { self.pictures.is_due(&self.outlet) } else { self.pictures.is_stale || self.counts.is_due() }
    }

    /// Takes in the picture and the count that were on their way, if they have come or if it `must_wait` for them.
    pub fn deliver(&mut self, must_wait: bool) -> Result<()> {
        self.pictures.collect(must_wait)?;
        if self.counts.collect(must_wait)? {
            self.outlet.post(|contents| self.counts.fill_in(&mut contents.status));
        }
        Ok(())
    }

    /// Posts the status, with a fresh picture and count if they are due.
    pub fn publish(
        &mut self,
        engine: &mut dyn Engine,
        gpu: &GpuSource,
        status: Status,
        occasion: Occasion,
    ) -> Result<()> {
        let Occasion { is_urgent, is_moving, may_show } = occasion;
        let is_new_document = status.document != self.document;

        let mut picture = None;
        if !may_show {
            self.pictures.skip();
        } else if let Some(taken) = self.pictures.take(engine, is_new_document)? {
            let may_wait = is_urgent || !is_moving;
            picture = if may_wait { Some(taken.wait()?) } else { self.pictures.pass_on(taken, gpu, &self.outlet)? };
        }

        if may_show && is_new_document {
            self.document = status.document;
            self.counts.start_afresh();
        }
        if may_show && (is_new_document || self.counts.is_due()) {
            self.counts.count(engine, gpu, &status, is_moving)?;
        } else if !is_moving {
            self.counts.hurry();
        }

        self.speedometer.update(is_moving);
        self.post(status, picture);
        Ok(())
    }

    pub fn post(&self, mut status: Status, picture: Option<Picture>) {
        self.counts.fill_in(&mut status);
        self.speedometer.fill_in(&mut status);
        self.outlet.post(|contents| {
            contents.status = status;
            contents.handled = self.handled;
            if picture.is_some() {
                contents.picture = picture;
            }
        });
    }
}
