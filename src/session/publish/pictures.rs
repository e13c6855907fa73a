//! Taking pictures for the window.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::pending::{cost_since, outcome_of};
use crate::Result;
use crate::engine::gpu::GpuSource;
use crate::engine::{Engine, Later, Task};
use crate::render::{Follow, Picture};
use crate::session::command::View;
use crate::session::mailbox::Outlet;

const FRAME: Duration = Duration::from_millis(15);
/// Drawing takes one part in this many of the engine's time, at most.
const THRIFT: u32 = 4;

pub struct Pictures {
    view: Option<View>,
    pub is_stale: bool,
    /// The generation that the camera was last steered for.
    steered: BigUint,
    last_taken: Instant,
    next: Instant,
    /// Finishes a GPU's picture, and says what it cost.
    coming: Option<Task<Result<Duration>>>,
    /// Whether the next may be started before the window has taken the last. A GPU's takes most of a frame to come.
    may_run_ahead: bool,
}

impl Pictures {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            view: None,
            is_stale: true,
            steered: BigUint::ZERO,
            last_taken: now,
            next: now,
            coming: None,
            may_run_ahead: false,
        }
    }

    pub fn view(&self) -> Option<View> {
        self.view
    }

    pub fn look(&mut self, mut view: View) {
        // The window's idea of where a following camera is lags behind.
        if let Some(old) = self.view
            && view.follow == old.follow
            && view.follow != Follow::Nothing
        {
            view.camera.centre = old.camera.centre;
            view.camera.fraction = old.camera.fraction;
        }
        self.view = Some(view);
        self.is_stale = true;
    }

    pub fn is_up_to_date(&self) -> bool {
        !self.is_stale && self.coming.is_none()
    }

    /// Whether a moving universe should have another. One that is not taken means that the window is hidden or behind.
    pub fn is_due(&self, outlet: &Outlet) -> bool {
        let is_wanted = self.may_run_ahead || !outlet.holds_picture();
        self.is_stale && self.coming.is_none() && Instant::now() >= self.next && is_wanted
    }

    /// Notes the end of the picture that was on its way, if it has come or if this `must_wait` for it.
    pub fn collect(&mut self, must_wait: bool) -> Result<()> {
        let Some(task) = self.coming.take_if(|task| must_wait || task.is_done()) else { return Ok(()) };
        match outcome_of(task)? {
            Some(cost) => self.next = self.next.max(self.last_taken + THRIFT * cost),
            None => self.is_stale = true,
        }
        Ok(())
    }

    /// Takes no picture, and looks again in a while.
    pub fn skip(&mut self) {
        self.next = Instant::now() + 4 * FRAME;
    }

    /// Moves a following camera, and starts a picture if there is a view.
    pub fn take(&mut self, engine: &mut dyn Engine, is_new_document: bool) -> Result<Option<Later<Picture>>> {
        // A failure below must not be tried again and again.
        let is_wanted = std::mem::take(&mut self.is_stale);
        let Some(view) = self.view.as_mut().filter(|_| is_wanted) else {
            self.skip();
            return Ok(None);
        };
        // Following waits for the queue, which is no cost of the picture.
        if matches!(view.follow, Follow::BurningEnd | Follow::Everything) {
            engine.finish()?;
        }
        self.last_taken = Instant::now();
        let generations =
            if is_new_document { 0.0 } else { Picture::generations_since(engine.generation(), &self.steered) };
        view.follow.steer(&mut view.camera, engine, generations)?;
        self.steered.clone_from(engine.generation());
        let picture = Picture::take_later(engine, view.camera, view.theme)?;
        self.next = self.last_taken + FRAME.max(THRIFT * self.last_taken.elapsed());
        self.may_run_ahead = false;
        Ok(Some(picture))
    }

    /// Gives a picture that is on the host. Another thread hands a GPU's to the window, and times its drawing.
    pub fn pass_on(&mut self, picture: Later<Picture>, gpu: &GpuSource, outlet: &Outlet) -> Result<Option<Picture>> {
        let picture = match picture {
            Later::Ready(picture) if picture.is_on_host() || !gpu.open()?.serves_threads() => return Ok(Some(picture)),
            picture => picture,
        };
        let gpu = gpu.open()?;
        let drawn = gpu.commands().submit()?;
        let began = self.last_taken;
        let outlet = outlet.clone();
        self.may_run_ahead = !outlet.holds_picture();
        self.coming = Some(Task::spawn(move || {
            let picture = picture.wait()?;
            outlet.post(|contents| contents.picture = Some(picture));
            gpu.wait(&drawn)?;
            Ok(cost_since(began))
        }));
        Ok(None)
    }
}
