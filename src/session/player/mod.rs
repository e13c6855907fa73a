//! An engine that is moved along its timeline: forward into new ground, or to any moment of the past.

mod saving;
mod vacant;

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use self::vacant::Vacant;
use super::checker::Checker;
use super::checkpointer::Checkpointer;
use super::clock::SLICE;
use super::history::{History, Moment, Operation};
use super::strobe::flash_period;
use super::{Changes, Metadata, Notice, Status};
use crate::engine::{Engine, EngineKind, Resources};
use crate::session::Version;
use crate::universe::{Blend, Pattern, Point, Rect, Universe};
use crate::{Error, Result};

/// Where the engine is being taken.
struct Goal {
    moment: Moment,
    /// The generation that it set out from.
    from: BigUint,
    /// Whether it is new ground, which leaves no trace if it is not reached.
    is_new: bool,
    /// The generation to run on to afterwards.
    onward: Option<BigUint>,
}

/// What has happened since it was last asked for.
#[derive(Default)]
pub struct Activity {
    pub has_changed: bool,
    pub generations: f64,
    pub cell_updates: f64,
    pub notices: Vec<Notice>,
}

pub struct Player {
    pub engine: Box<dyn Engine>,
    /// Whether that is only a [`Vacant`] one.
    is_vacant: bool,
    kind: EngineKind,
    pub resources: Resources,
    /// The rule, topology and background that the engine was loaded with.
    shape: Universe,
    pub flash_period: u32,
    history: History,
    now: Moment,
    /// The end of what has been done and not undone. Looking back moves `now` and leaves this.
    head: Moment,
    goal: Option<Goal>,
    /// Whether the next run is undone along with the last one.
    pub run_continues: bool,
    /// While a gesture lasts, whether it has done anything yet.
    pub gesture: Option<bool>,
    checker: Option<Checker>,
    checkpointer: Checkpointer,
    pub activity: Activity,
}

impl Player {
    pub fn new(universe: Universe, metadata: Metadata, kind: EngineKind, resources: Resources) -> Result<Self> {
        let mut player = Self {
            engine: resources.start(kind, &universe)?,
            is_vacant: false,
            kind,
            resources,
            shape: Universe::default(),
            flash_period: 1,
            history: History::default(),
            now: Moment::default(),
            head: Moment::default(),
            goal: None,
            run_continues: false,
            gesture: None,
            checker: None,
            checkpointer: Checkpointer::new(),
            activity: Activity::default(),
        };
        player.loaded(&universe);
        player.record(Operation::Open(universe, metadata));
        Ok(player)
    }

    pub fn is_moving(&self) -> bool {
        self.goal.is_some()
    }

    /// Whether the engine is passing through moments that nobody asked to see.
    pub fn is_replaying(&self) -> bool {
        self.goal.as_ref().is_some_and(|goal| !goal.is_new)
    }

    pub fn has_found_difference(&self) -> bool {
        self.checker.as_ref().is_some_and(|checker| !checker.state.differing.is_empty())
    }

    pub fn metadata(&mut self) -> &mut Metadata {
        self.history.metadata(&self.now)
    }

    /// Numbers for the document, and for its last edit before the present moment.
    pub fn version(&self) -> Version {
        self.history.version(&self.now)
    }

    /// The present universe, with no reading back if it is stored already.
    pub fn universe(&mut self) -> Result<Universe> {
        match self.history.base(&self.now) {
            (moment, universe) if moment == self.now => Ok(universe.clone()),
            _ => self.engine.snapshot(Rect::EVERYTHING),
        }
    }

    /// Puts a universe in a fresh engine. On failure the old one is untouched.
    fn load(&mut self, universe: &Universe) -> Result<()> {
        self.engine = match self.resources.start(self.kind, universe) {
            Err(Error::Unsupported(reason)) if self.kind != EngineKind::Auto => {
                let engine = self.resources.start(EngineKind::Auto, universe)?;
                self.activity.notices.push(Notice::Remark(format!("The engine is now auto, because {reason}")));
                self.kind = EngineKind::Auto;
                engine
            }
            started => started?,
        };
        self.loaded(universe);
        Ok(())
    }

    fn loaded(&mut self, universe: &Universe) {
        self.is_vacant = false;
        self.shape = universe.shape();
        (self.flash_period, self.activity.has_changed) = (flash_period(universe), true);
        let against = self.checker.take().map(|checker| checker.state.against);
        self.compare(against).unwrap_or_else(|error| self.activity.notices.push(Notice::Fault(error)));
    }

    pub fn set_engine(&mut self, kind: EngineKind) -> Result<()> {
        let universe = self.universe()?;
        self.engine = self.resources.start(kind, &universe)?;
        self.kind = kind;
        self.is_vacant = false;
        Ok(())
    }

    pub fn compare(&mut self, against: Option<EngineKind>) -> Result<()> {
        self.checker = against.map(|against| Checker::new(against, &mut *self.engine, &self.resources)).transpose()?;
        Ok(())
    }

    pub fn plant_fault(&mut self, cell: Point) -> Result<()> {
        let fault = vec![(self.shape.topology.wrap(&[cell].into_iter().collect()), Blend::Xor)];
        self.checker.iter_mut().try_for_each(|checker| checker.edit(&mut *self.engine, &fault))
    }

    pub fn open(&mut self, universe: Universe, metadata: Metadata) -> Result<()> {
        self.halt();
        self.load(&universe)?;
        // Undoing this brings back the whole of the other document, however far back it was being looked at.
        self.now = self.head.clone();
        self.record(Operation::Open(universe, metadata));
        Ok(())
    }

    pub fn transform(&mut self, transform: impl FnOnce(Universe) -> Result<Universe>) -> Result<()> {
        self.make_room_in_history()?;
        let universe = transform(self.universe()?)?;
        self.load(&universe)?;
        self.record(Operation::Replace(universe));
        Ok(())
    }

    pub fn edit(&mut self, changes: Changes) -> Result<()> {
        let topology = self.shape.topology;
        let on_board = |(cells, blend): (Pattern, Blend)| {
            let cells = cells.crop(Rect::ALLOWED);
            topology.check_laps(cells.bounds().unwrap_or_default()).map(|()| (topology.wrap(&cells), blend))
        };
        let mut changes: Changes = changes.into_iter().map(on_board).collect::<Result<_>>()?;
        changes.retain(|(cells, _)| !cells.is_empty());
        if changes.is_empty() {
            return Ok(());
        }
        self.make_room_in_history()?;
        match self.apply(&changes) {
            Ok(()) => self.record(Operation::Edit(changes)),
            // A move must not lose what it lifted because it could not put it down.
            Err(error) => self.rebuild(self.kind).map(|()| self.activity.notices.push(Notice::Fault(error)))?,
        }
        Ok(())
    }

    fn apply(&mut self, changes: &Changes) -> Result<()> {
        self.activity.has_changed = true;
        changes.iter().try_for_each(|(cells, blend)| self.engine.edit(cells, *blend))?;
        self.checker.iter_mut().try_for_each(|checker| checker.edit(&mut *self.engine, changes))
    }

    /// Adds what has just been done to the timeline. A run that was under way goes on afterwards.
    fn record(&mut self, operation: Operation) {
        let interrupted = self.goal.take().filter(|goal| goal.is_new);
        let joined = self.gesture.as_mut().is_some_and(|begun| std::mem::replace(begun, true));
        self.now = self.history.record(&self.now, operation, self.engine.generation().clone(), joined);
        (self.head, self.run_continues) = (self.now.clone(), false);
        if let Some(goal) = interrupted {
            self.go_to(goal.moment.generation);
        }
    }

    fn make_room_in_history(&mut self) -> Result<()> {
        if self.history.is_full() && self.goal.is_none() {
            let universe = self.universe()?;
            self.now = self.history.restart(&self.now, universe);
            self.head = self.now.clone();
            self.activity
                .notices
                .push(Notice::Remark("Earlier edits can no longer be undone: they took over 1 GiB".into()));
        }
        Ok(())
    }

    /// Stops where the engine is.
    pub fn halt(&mut self) {
        if self.goal.take().is_some_and(|goal| goal.is_new) {
            self.history.truncate(&self.now);
            self.head = self.now.clone();
        }
    }

    /// Gives up an engine that can no longer be trusted, and comes back to the present in a fresh one.
    pub fn rebuild(&mut self, kind: EngineKind) -> Result<()> {
        let present = self.goal.as_ref().filter(|goal| !goal.is_new).map_or(&self.now, |goal| &goal.moment).clone();
        self.halt();
        self.kind = kind;
        self.restore(&present)?;
        self.head_for(present, false, None);
        Ok(())
    }

    /// The generation that the engine will be at once it has caught up.
    pub fn destination(&self) -> BigUint {
        self.goal
            .as_ref()
            .map_or(&self.now.generation, |goal| goal.onward.as_ref().unwrap_or(&goal.moment.generation))
            .clone()
    }

    fn head_for(&mut self, moment: Moment, is_new: bool, onward: Option<BigUint>) {
        self.goal = Some(Goal { moment, from: self.now.generation.clone(), is_new, onward });
    }

    /// Along the timeline, with the edits that are on it, and on into new ground if it ends too soon.
    pub fn go_to(&mut self, generation: BigUint) {
        self.halt();
        if generation <= self.head.generation {
            self.head_for(self.history.at_generation(&self.head, &generation), false, None);
        } else if self.now != self.head {
            self.head_for(self.head.clone(), false, Some(generation));
        } else {
            let joined = std::mem::take(&mut self.run_continues) || self.gesture == Some(true);
            self.head = self.history.record(&self.now, Operation::Run, generation, joined);
            self.now.done = self.head.done;
            self.head_for(self.head.clone(), true, None);
        }
    }

    fn is_looking_back(&self) -> bool {
        *self.goal.as_ref().map_or(&self.now, |goal| &goal.moment) != self.head
    }

    /// Looking back is the first thing to be undone.
    pub fn undo(&mut self) {
        let was_looking_back = self.is_looking_back();
        self.halt();
        self.move_head(self.history.undone(&self.head).filter(|_| !was_looking_back));
    }

    pub fn redo(&mut self) {
        self.halt();
        self.move_head(self.history.redone(&self.head));
    }

    /// Starts the document afresh, as it was just before it first ran.
    pub fn reset(&mut self) {
        self.halt();
        let beginning = self.history.begin_again(&self.head.clone().max(self.now.clone()));
        self.move_head(beginning);
    }

    fn move_head(&mut self, to: Option<Moment>) {
        self.head = to.unwrap_or(self.head.clone());
        self.head_for(self.head.clone(), false, None);
    }

    /// Loads the stored universe nearest before `moment`.
    fn restore(&mut self, moment: &Moment) -> Result<()> {
        if self.history.version(moment).document == self.version().document {
            self.make_room_on_gpu();
        }
        let (base, universe) = self.history.base(moment);
        self.load(&universe.clone())?;
        self.now = base;
        Ok(())
    }

    /// Drops an engine whose GPU has no room for a second like it. The timeline can always bring its universe back.
    fn make_room_on_gpu(&mut self) {
        let bytes = self.engine.memory();
        let is_crowded = || self.resources.gpu.opened().is_some_and(|gpu| gpu.unclaimed(bytes) < bytes);
        if self.engine.kind() == EngineKind::Gpu && is_crowded() {
            self.engine = Box::new(Vacant { generation: self.now.generation.clone() });
            self.is_vacant = true;
        }
    }

    /// Does one slice of the way to the goal. A sampled comparison looks around `focus`.
    pub fn work(&mut self, focus: Point) -> Result<()> {
        let Some(goal) = self.goal.as_ref().map(|goal| goal.moment.clone()) else { return Ok(()) };
        self.checkpointer.collect(&mut self.history);
        if self.is_vacant || goal < self.now || self.history.base(&goal).0 > self.now {
            // If that universe no longer fits, an undo, a redo or a reset must not seem to have happened.
            let is_elsewhere =
                goal < self.now && goal == self.head || self.version().document != self.history.version(&goal).document;
            self.restore(&goal).inspect_err(|_| {
                if is_elsewhere {
                    self.head = self.now.clone()
                }
            })?;
            self.goal.iter_mut().for_each(|goal| goal.from.clone_from(&self.now.generation));
        }
        let start = Instant::now();
        while self.now < goal && start.elapsed() < SLICE {
            let end =
                if self.now.done == goal.done { &goal.generation } else { &self.history.current(&self.now).generation }
                    .clone();
            if self.now.generation < end {
                self.advance(&end, start, focus)?;
            } else {
                if let Operation::Edit(changes) = &self.history.upcoming(&self.now).operation {
                    self.apply(&changes.clone())?;
                }
                self.now.done += 1;
            }
            if self.has_found_difference() {
                self.halt();
                break;
            }
        }
        if let Some(onward) = self.goal.take_if(|_| self.now == goal).and_then(|goal| goal.onward) {
            self.go_to(onward);
        }
        self.checkpointer.after_work(start.elapsed(), &mut *self.engine, &self.now, &mut self.history);
        Ok(())
    }

    fn advance(&mut self, generation: &BigUint, start: Instant, focus: Point) -> Result<()> {
        let keep_going = &mut || start.elapsed() < SLICE;
        let before = self.engine.cell_updates();
        let outcome = match &mut self.checker {
            Some(checker) => checker.advance(&mut *self.engine, generation, focus, keep_going),
            None => self.engine.advance_to(generation, keep_going),
        };
        self.activity.has_changed = true;
        self.activity.generations += (self.engine.generation() - &self.now.generation).to_f64().unwrap_or(0.0);
        self.activity.cell_updates +=
            self.engine.cell_updates().zip(before).map_or(0.0, |(after, before)| (after - before) as f64);
        self.now.generation.clone_from(self.engine.generation());
        outcome
    }

    pub fn status(&mut self, is_running: bool) -> Status {
        let (Version { document, revision }, metadata) =
            (self.history.version(&self.head), self.history.metadata(&self.head).clone());
        let seek = self.goal.as_ref().filter(|_| !is_running).map(|goal| {
            let since = |generation: &BigUint| (generation - (&goal.from).min(generation)).to_f64().unwrap_or(f64::MAX);
            (self.destination(), (since(&self.now.generation) / since(&self.destination()).max(1.0)) as f32)
        });
        let is_exploring = self.goal.as_ref().is_some_and(|goal| goal.is_new);
        Status {
            shape: Universe { generation: self.now.generation.clone(), ..self.shape.clone() },
            is_unsaved: self.document(&metadata).is_unsaved(),
            shows_last_edit: self.version() == Version { document, revision } && !self.is_replaying(),
            metadata,
            document,
            revision,
            shown_revision: self.version().revision,
            is_running,
            seek,
            span: [
                self.history.first_generation(&self.head),
                if is_exploring { &self.now } else { &self.head }.generation.clone(),
            ],
            can_undo: self.is_looking_back() || self.history.undone(&self.head).is_some(),
            can_redo: !is_exploring && self.history.redone(&self.head).is_some(),
            chosen_engine: self.kind,
            engine: self.engine.kind(),
            kernel_shape: self.engine.kernel_shape(),
            memory: self.engine.memory(),
            comparison: self.checker.as_ref().map(|checker| checker.state.clone()),
            ..Status::default()
        }
    }
}
