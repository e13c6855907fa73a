//! An engine that is moved along its timeline: forward into new ground, or to any moment of the past.
//!
//! Three moments say where things stand. The engine is at `now`. The `head` is the end of what has been done and not
//! undone. The `goal` is where the engine is being taken, a slice of work at a time. Engines only go forward, so a
//! goal in the past is reached by loading an earlier universe and replaying from there.

mod runner;
mod saving;
mod vacant;

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use self::runner::Activity;
use self::runner::Runner;
use super::checkpointer::Checkpointer;
use super::clock::SLICE;
use super::edit::{Edit, Effect, Outcome, Source, outcome_of};
use super::history::{History, Moment, Operation, Version};
use super::metadata::Metadata;
use super::shape::UniverseShape;
use super::status::{Notice, Seek, Status};
use crate::Result;
use crate::engine::{EngineKind, Resources, unfolded};
use crate::universe::{Cells, Change, Point, Rect, Universe};

/// Where the engine is being taken.
struct Goal {
    moment: Moment,
    /// The generation that it set out from.
    from: BigUint,
    route: Route,
}

#[derive(PartialEq)]
enum Route {
    /// Past the end of the timeline. What is not reached leaves no trace.
    NewGround,
    /// Along the timeline.
    Replay,
    /// Along the timeline to its end, and then on to this generation.
    ReplayThenRunTo(BigUint),
}

/// Whether edits are being gathered, to be undone as one.
#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    None,
    /// It has begun, and has done nothing yet.
    Empty,
    UnderWay,
}

pub struct Player {
    pub runner: Runner,
    history: History,
    checkpointer: Checkpointer,
    now: Moment,
    /// Looking back moves `now` and leaves this.
    head: Moment,
    goal: Option<Goal>,
    /// Whether the next stretch of new ground is undone along with the last one.
    run_continues: bool,
    gesture: Gesture,
}

impl Player {
    pub fn new(universe: Universe, metadata: Metadata, kind: EngineKind, resources: Resources) -> Result<Self> {
        let mut player = Self {
            runner: Runner::new(&universe, kind, resources)?,
            history: History::default(),
            checkpointer: Checkpointer::new(),
            now: Moment::default(),
            head: Moment::default(),
            goal: None,
            run_continues: false,
            gesture: Gesture::None,
        };
        player.record(Operation::Open(universe, metadata));
        Ok(player)
    }

    pub fn is_moving(&self) -> bool {
        self.goal.is_some()
    }

    fn is_breaking_new_ground(&self) -> bool {
        self.goal.as_ref().is_some_and(|goal| goal.route == Route::NewGround)
    }

    /// Whether the engine is passing through moments that nobody asked to see.
    pub fn is_replaying(&self) -> bool {
        self.is_moving() && !self.is_breaking_new_ground()
    }

    fn is_looking_back(&self) -> bool {
        let shown = self.goal.as_ref().map_or(&self.now, |goal| &goal.moment);
        *shown != self.head
    }

    /// The document, and its last edit before the present moment.
    fn version(&self) -> Version {
        self.history.version(&self.now)
    }

    /// The generation that the engine will be at once it has caught up.
    pub fn destination(&self) -> BigUint {
        match &self.goal {
            Some(Goal { route: Route::ReplayThenRunTo(generation), .. }) => generation.clone(),
            Some(goal) => goal.moment.generation.clone(),
            None => self.now.generation.clone(),
        }
    }

    pub fn set_engine(&mut self, kind: EngineKind) -> Result<()> {
        let present = self.universe()?;
        self.runner.switch_to(kind, &present)
    }

    pub fn open(&mut self, universe: Universe, metadata: Metadata) -> Result<()> {
        self.halt();
        self.runner.load(&universe)?;
        // Undoing this brings back the whole of the other document, however far back it was being looked at.
        self.now = self.head.clone();
        self.record(Operation::Open(universe, metadata));
        Ok(())
    }

    pub fn begin_gesture(&mut self) {
        self.gesture = Gesture::Empty;
    }

    pub fn end_gesture(&mut self) {
        self.gesture = Gesture::None;
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let Outcome { effect, remarks } = outcome_of(edit, self)?;
        match effect {
            Effect::Changes(changes) if changes.is_empty() => {}
            Effect::Changes(changes) => self.change_cells(changes)?,
            Effect::Replace(universe) => {
                self.make_room_in_history()?;
                self.runner.load(&universe)?;
                self.record(Operation::Replace(*universe));
            }
        }
        for remark in remarks {
            self.runner.report(Notice::Remark(remark));
        }
        Ok(())
    }

    fn change_cells(&mut self, changes: Vec<Change>) -> Result<()> {
        self.make_room_in_history()?;
        match self.runner.apply(&changes) {
            Ok(()) => self.record(Operation::Edit(changes)),
            // A move must not lose what it lifted because it could not put it down.
            Err(error) => {
                self.rebuild(self.runner.kind())?;
                self.runner.report(Notice::Fault(error));
            }
        }
        Ok(())
    }

    /// Adds what has just been done to the timeline. A run that was under way goes on afterwards.
    fn record(&mut self, operation: Operation) {
        let interrupted = self.goal.take().filter(|goal| goal.route == Route::NewGround);
        let is_joined = self.gesture == Gesture::UnderWay;
        if self.gesture == Gesture::Empty {
            self.gesture = Gesture::UnderWay;
        }
        self.now = self.history.record(&self.now, operation, self.runner.engine.generation().clone(), is_joined);
        self.head = self.now.clone();
        self.run_continues = false;
        if let Some(goal) = interrupted {
            self.go_to(goal.moment.generation);
        }
    }

    fn make_room_in_history(&mut self) -> Result<()> {
        if self.history.is_full() && self.goal.is_none() {
            let universe = self.universe()?;
            self.now = self.history.restart(&self.now, universe);
            self.head = self.now.clone();
            self.runner.report(Notice::Remark("Earlier edits can no longer be undone: they took over 1 GiB".into()));
        }
        Ok(())
    }

    /// Stops where the engine is.
    pub fn halt(&mut self) {
        if self.is_breaking_new_ground() {
            self.history.truncate(&self.now);
            self.head = self.now.clone();
        }
        self.goal = None;
    }

    /// Gives up an engine that can no longer be trusted, and comes back to the present in a fresh one.
    pub fn rebuild(&mut self, kind: EngineKind) -> Result<()> {
        let present = match &self.goal {
            Some(goal) if self.is_replaying() => goal.moment.clone(),
            _ => self.now.clone(),
        };
        self.halt();
        self.runner.prefer(kind);
        self.restore(&present)?;
        self.head_for(present, Route::Replay);
        Ok(())
    }

    fn head_for(&mut self, moment: Moment, route: Route) {
        self.goal = Some(Goal { moment, from: self.now.generation.clone(), route });
    }

    /// Goes along the timeline, with the edits that are on it, and on into new ground if it ends too soon.
    pub fn go_to(&mut self, generation: BigUint) {
        self.halt();
        if generation <= self.head.generation {
            self.head_for(self.history.at_generation(&self.head, &generation), Route::Replay);
        } else if self.now != self.head {
            self.head_for(self.head.clone(), Route::ReplayThenRunTo(generation));
        } else {
            let is_joined = self.run_continues || self.gesture == Gesture::UnderWay;
            self.run_continues = false;
            self.head = self.history.record(&self.now, Operation::Run, generation, is_joined);
            self.now.done = self.head.done;
            self.head_for(self.head.clone(), Route::NewGround);
        }
    }

    /// As [`Self::go_to`], for one leg of a run. All the legs up to [`Self::end_run`] are undone as one.
    pub fn run_on_to(&mut self, generation: BigUint) {
        self.go_to(generation);
        self.run_continues = true;
    }

    pub fn end_run(&mut self) {
        self.run_continues = false;
    }

    /// Looking back is the first thing to be undone.
    pub fn undo(&mut self) {
        let was_looking_back = self.is_looking_back();
        self.halt();
        if !was_looking_back && let Some(earlier) = self.history.undone(&self.head) {
            self.head = earlier;
        }
        self.replay_to_head();
    }

    pub fn redo(&mut self) {
        self.halt();
        if let Some(later) = self.history.redone(&self.head) {
            self.head = later;
        }
        self.replay_to_head();
    }

    /// Starts the document afresh, as it was just before it first ran.
    pub fn reset(&mut self) {
        self.halt();
        let end = (&self.head).max(&self.now);
        if let Some(beginning) = self.history.begin_again(end) {
            self.head = beginning;
        }
        self.replay_to_head();
    }

    fn replay_to_head(&mut self) {
        self.head_for(self.head.clone(), Route::Replay);
    }

    /// Loads the stored universe nearest before `moment`.
    fn restore(&mut self, moment: &Moment) -> Result<()> {
        if self.is_in_this_document(moment) {
            self.runner.make_room_on_gpu(&self.now.generation);
        }
        let base = self.history.base(moment);
        self.runner.load(base.universe)?;
        self.now = base.moment;
        Ok(())
    }

    fn is_in_this_document(&self, moment: &Moment) -> bool {
        self.history.version(moment).document == self.version().document
    }

    /// Does one slice of the way to the goal. A sampled comparison looks around `focus`.
    pub fn work(&mut self, focus: Point) -> Result<()> {
        let Some(goal) = &self.goal else { return Ok(()) };
        let target = goal.moment.clone();
        self.checkpointer.collect(&mut self.history);
        if self.must_jump_towards(&target) {
            self.jump_towards(&target)?;
        }

        let began = Instant::now();
        while self.now < target && began.elapsed() < SLICE {
            self.step_towards(&target, focus, began)?;
            if self.runner.has_found_difference() {
                self.halt();
                break;
            }
        }
        if self.now == target {
            self.arrive();
        }
        self.checkpointer.after_work(began.elapsed(), &mut *self.runner.engine, &self.now, &mut self.history);
        Ok(())
    }

    /// Whether a stored universe has to be loaded: there is no engine, or the target is behind it, or one lies between.
    fn must_jump_towards(&self, target: &Moment) -> bool {
        self.runner.is_vacant() || *target < self.now || self.history.base(target).moment > self.now
    }

    fn jump_towards(&mut self, target: &Moment) -> Result<()> {
        let is_undoing = *target < self.now && *target == self.head;
        let has_moved_head = is_undoing || !self.is_in_this_document(target);
        if let Err(error) = self.restore(target) {
            // That universe no longer fits, so an undo, a redo or a reset must not seem to have happened.
            if has_moved_head {
                self.head = self.now.clone();
            }
            return Err(error);
        }
        if let Some(goal) = &mut self.goal {
            goal.from = self.now.generation.clone();
        }
        Ok(())
    }

    /// Runs on within the present entry of the timeline or, if that is over, enters the next.
    fn step_towards(&mut self, target: &Moment, focus: Point, slice_began: Instant) -> Result<()> {
        let is_in_last_entry = self.now.done == target.done;
        let end = if is_in_last_entry { &target.generation } else { &self.history.current(&self.now).generation };
        if self.now.generation < *end {
            let outcome = self.runner.advance(end, focus, &mut || slice_began.elapsed() < SLICE);
            self.now.generation.clone_from(self.runner.engine.generation());
            return outcome;
        }
        // An entry that replaces the universe is never entered: the jump has passed it.
        if let Operation::Edit(changes) = &self.history.upcoming(&self.now).operation {
            self.runner.apply(changes)?;
        }
        self.now.done += 1;
        Ok(())
    }

    fn arrive(&mut self) {
        if let Some(Goal { route: Route::ReplayThenRunTo(generation), .. }) = self.goal.take() {
            self.go_to(generation);
        }
    }

    fn seek(&self) -> Option<Seek> {
        let from = &self.goal.as_ref()?.from;
        let distance_to = |generation: &BigUint| (generation.max(from) - from).to_f64().unwrap_or(f64::MAX);
        let generation = self.destination();
        let progress = distance_to(&self.now.generation) / distance_to(&generation).max(1.0);
        Some(Seek { generation, progress: progress as f32 })
    }

    /// All but the counts and rates, which the publisher fills in.
    pub fn status(&self, is_running: bool) -> Status {
        let latest = self.history.version(&self.head);
        let furthest = if self.is_breaking_new_ground() { &self.now } else { &self.head };
        let engine = &self.runner.engine;
        Status {
            shape: self.shape(),
            metadata: self.history.metadata(&self.head).clone(),
            document: latest.document,
            revision: latest.revision,
            shown_revision: self.version().revision,
            is_unsaved: self.document().is_unsaved(),
            shows_last_edit: self.version() == latest && !self.is_replaying(),
            is_running,
            seek: if is_running { None } else { self.seek() },
            first_generation: self.history.first_generation(&self.head),
            last_generation: furthest.generation.clone(),
            can_undo: self.is_looking_back() || self.history.undone(&self.head).is_some(),
            can_redo: !self.is_breaking_new_ground() && self.history.redone(&self.head).is_some(),
            chosen_engine: self.runner.kind(),
            engine: engine.kind(),
            kernel_shape: engine.kernel_shape(),
            memory: engine.memory(),
            comparison: self.runner.comparison().cloned(),
            ..Status::default()
        }
    }
}

impl Source for Player {
    fn shape(&self) -> UniverseShape {
        UniverseShape { generation: self.now.generation.clone(), ..self.runner.shape().clone() }
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        unfolded(&mut *self.runner.engine, rect)
    }

    /// Nothing is read back if the present universe is stored already.
    fn universe(&mut self) -> Result<Universe> {
        let base = self.history.base(&self.now);
        if base.moment == self.now { Ok(base.universe.clone()) } else { self.runner.engine.snapshot(Rect::EVERYTHING) }
    }
}
