//! The session's thread: takes commands, moves the engine along the timeline, and publishes what it sees.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::checker::Checker;
use super::clock::{Clock, SLICE};
use super::history::{Deed, History, Moment};
use super::publish::Publisher;
use super::strobe::{flash_period, may_flash};
use super::{Changes, Command, Label, Status};
use crate::engine::{Engine, EngineKind, Resources};
use crate::universe::{Blend, Pattern, Rect, Universe};
use crate::{Error, Result};

/// Stepping time between checkpoints, which is about what going back costs.
const CHECKPOINT_WORK: Duration = Duration::from_millis(200);

pub struct Worker {
    engine: Box<dyn Engine>,
    kind: EngineKind,
    resources: Resources,
    /// The rule, topology and background that the engine was loaded with.
    shape: Universe,
    history: History,
    now: Moment,
    /// Where the engine is being taken, and the generation that it set out from.
    goal: Option<(Moment, BigUint)>,
    /// Whether the goal is new ground, which leaves no trace if it is not reached.
    is_exploring: bool,
    running: bool,
    clock: Clock,
    strobe: Option<u32>,
    flash_period: u32,
    /// Whether the next run or edit is undone along with the last one.
    run_continues: bool,
    gesture: Option<bool>,
    checker: Option<Checker>,
    work_to_checkpoint: Duration,

    publisher: Publisher,
}

impl Worker {
    pub fn new(
        universe: Universe,
        label: Label,
        kind: EngineKind,
        resources: Resources,
        publisher: Publisher,
    ) -> Result<Self> {
        let mut worker = Self {
            engine: resources.start(kind, &universe)?,
            kind,
            resources,
            shape: Universe::default(),
            history: History::default(),
            now: Moment::default(),
            goal: None,
            is_exploring: false,
            running: false,
            clock: Clock::new(),
            strobe: None,
            flash_period: 1,
            run_continues: false,
            gesture: None,
            checker: None,
            work_to_checkpoint: CHECKPOINT_WORK,

            publisher,
        };
        worker.loaded(&universe)?;
        worker.record(Deed::Open(universe, label));
        worker.publish(false)?;
        Ok(worker)
    }

    pub fn serve(mut self, inbox: &Receiver<Command>) {
        let mut wait = Duration::ZERO;
        loop {
            let first = match inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let mut commands = 0;
            for command in first.into_iter().chain(inbox.try_iter()) {
                self.attempt(|worker| worker.obey(command));
                commands += 1;
            }
            // An edit is shown before the universe moves on, and a short journey after it is over.
            wait = Duration::ZERO;
            if commands == 0 || !self.running {
                wait = self.attempt(Self::work).unwrap_or_default();
            }
            self.publisher.handled += commands;
            if self.attempt(|worker| worker.publish(commands > 0)) == Some(false) {
                wait = wait.min(SLICE);
            }
        }
    }

    /// Stops and reports on any error. If the engine itself has failed, the timeline is replayed on the CPU.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let error = match work(self) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        self.halt();
        if self.engine.kind() == EngineKind::Gpu && self.resources.gpu.opened().is_some_and(|gpu| gpu.check().is_err())
        {
            (self.kind, self.checker) = (EngineKind::Cpu, None);
            let now = self.now.clone();
            let _ = self.restore(&now).map(|()| self.set_goal(now, false));
        }
        self.publisher.report(error);
        let status = self.status();
        self.publisher.post(status, None);
        None
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        // These speak of the universe that the user is waiting to see.
        if matches!(
            command,
            Command::Edit(_)
                | Command::EditWith(_)
                | Command::Transform(_)
                | Command::Inspect(_)
                | Command::Save(_)
                | Command::Forward(_)
                | Command::Run(true)
        ) {
            while self.goal.is_some() && !self.is_exploring {
                self.work()?;
            }
        }
        match command {
            Command::Open(universe, label) => {
                self.halt();
                self.load(&universe)?;
                self.record(Deed::Open(*universe, label));
            }
            Command::Transform(transform) => {
                let universe = transform(self.universe()?)?;
                self.load(&universe)?;
                self.record(Deed::Replace(universe));
            }
            Command::Edit(changes) => self.edit(changes)?,
            Command::EditWith(errand) => errand(&mut *self.engine).and_then(|changes| self.edit(changes))?,
            Command::Gesture(on) => self.gesture = on.then_some(false),
            Command::Inspect(errand) => errand(&mut *self.engine)?,
            Command::Save(save) => {
                save(self.universe(), self.history.label(&self.now).clone(), self.history.revisions(&self.now)[1])
            }
            Command::Saved { revision, path } => {
                if revision >= self.history.revisions(&self.now)[0] {
                    let label = self.history.label(&self.now);
                    (label.path, label.is_unsaved, label.saved_revision) = (Some(path), false, Some(revision));
                }
            }
            Command::SetNotes(notes) => {
                let label = self.history.label(&self.now);
                (label.is_unsaved, label.notes) = (label.is_unsaved || label.notes != notes, notes);
            }
            Command::Run(true) => {
                (self.running, self.run_continues) = (true, false);
                self.clock.restart();
            }
            Command::Run(false) => self.halt(),
            Command::SetSpeed(speed) => self.clock.speed = speed,
            Command::SetStrobe(strobe) => self.strobe = strobe,
            Command::Forward(generations) => self.run_to(self.destination().generation + generations),
            Command::Back(generations) => {
                self.go_to(self.destination().generation.max(generations.into()) - generations)
            }
            Command::GoTo(generation) => self.go_to(generation),
            Command::Reset => self.seek(|history, now| Some(history.beginning(now))),
            Command::Undo => self.seek(History::undone),
            Command::Redo => self.seek(History::redone),
            Command::SetEngine(kind) => {
                let universe = self.universe()?;
                self.engine = self.resources.start(kind, &universe)?;
                self.kind = kind;
            }
            Command::SetMemoryLimit(bytes) => {
                self.resources.memory_limit = bytes;
                self.engine.set_memory_limit(bytes);
            }
            Command::Compare(against) => {
                self.checker =
                    against.map(|against| Checker::new(against, &mut *self.engine, &self.resources)).transpose()?;
            }
            Command::PlantFault(cell) => {
                let fault = vec![(self.shape.topology.wrap(&[cell].into_iter().collect()), Blend::Xor)];
                self.checker.iter_mut().try_for_each(|checker| checker.edit(&mut *self.engine, &fault))?;
            }
            Command::Look(view) => self.publisher.look(view),
        }
        Ok(())
    }

    /// The present universe, with no reading back if it is stored already.
    fn universe(&mut self) -> Result<Universe> {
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
                self.publisher.report(Error::Unsupported(format!("The engine is now auto, because {reason}")));
                self.kind = EngineKind::Auto;
                engine
            }
            started => started?,
        };
        self.loaded(universe)
    }

    fn loaded(&mut self, universe: &Universe) -> Result<()> {
        self.shape = Universe { cells: Default::default(), ..universe.clone() };
        self.flash_period = flash_period(universe);
        self.publisher.changed();
        if let Some(old) = self.checker.take() {
            match Checker::new(old.state.against, &mut *self.engine, &self.resources) {
                Ok(checker) => self.checker = Some(checker),
                Err(error) => self.publisher.report(error),
            }
        }
        Ok(())
    }

    /// Adds what has just been done to the timeline. A run that was under way goes on afterwards.
    fn record(&mut self, deed: Deed) {
        let interrupted = self.goal.take().filter(|_| self.is_exploring);
        let joined = self.gesture.as_mut().is_some_and(|begun| std::mem::replace(begun, true));
        self.now = self.history.record(&self.now, deed, self.engine.generation().clone(), joined);
        self.run_continues = false;
        if let Some((goal, _)) = interrupted {
            self.explore(goal.generation);
        }
    }

    fn apply(&mut self, changes: &Changes) -> Result<()> {
        self.publisher.changed();
        changes.iter().try_for_each(|(cells, blend)| self.engine.edit(cells, *blend))?;
        self.checker.iter_mut().try_for_each(|checker| checker.edit(&mut *self.engine, changes))
    }

    fn edit(&mut self, changes: Changes) -> Result<()> {
        let on_board = |(cells, blend): (Pattern, Blend)| (self.shape.topology.wrap(&cells.crop(Rect::ALLOWED)), blend);
        let changes: Changes = changes.into_iter().map(on_board).filter(|(cells, _)| !cells.is_empty()).collect();
        if let Err(error) = self.apply(&changes) {
            // A move must not lose what it lifted because it could not put it down.
            let now = self.now.clone();
            self.publisher.report(error);
            self.halt();
            return self.restore(&now).map(|()| self.set_goal(now, false));
        } else if !changes.is_empty() {
            self.record(Deed::Edit(changes));
        }
        Ok(())
    }

    /// Stops where the engine is.
    fn halt(&mut self) {
        if self.goal.take().is_some() && self.is_exploring {
            self.history.truncate(&self.now);
        }
        self.running = false;
    }

    /// Where the engine will be once it has caught up.
    fn destination(&self) -> Moment {
        self.goal.as_ref().filter(|_| !self.running).map_or(&self.now, |(goal, _)| goal).clone()
    }

    fn set_goal(&mut self, goal: Moment, is_exploring: bool) {
        (self.goal, self.is_exploring) = (Some((goal, self.now.generation.clone())), is_exploring);
    }

    fn seek(&mut self, choose: impl FnOnce(&History, &Moment) -> Option<Moment>) {
        let from = if self.is_exploring { self.now.clone() } else { self.destination() };
        self.halt();
        self.set_goal(choose(&self.history, &from).unwrap_or(from), false);
    }

    /// Runs on to new ground. Whatever had been undone can no longer be redone.
    fn explore(&mut self, generation: BigUint) {
        let joined = self.run_continues || self.gesture == Some(true);
        let goal = self.history.record(&self.now, Deed::Run, generation, joined);
        self.now.done = goal.done;
        self.run_continues = self.running;
        self.set_goal(goal, true);
    }

    fn run_to(&mut self, generation: BigUint) {
        self.halt();
        self.run_continues = false;
        self.explore(generation);
    }

    /// Along the timeline if it reaches that far, with the edits that are on it.
    fn go_to(&mut self, generation: BigUint) {
        self.halt();
        if generation <= self.history.span(&self.now)[1] {
            self.set_goal(self.history.at_generation(&self.now, &generation), false);
        } else {
            self.run_to(generation);
        }
    }

    /// Loads the stored universe nearest before `moment`.
    fn restore(&mut self, moment: &Moment) -> Result<()> {
        let (base, universe) = self.history.base(moment);
        let universe = universe.clone();
        self.load(&universe)?;
        self.now = base;
        Ok(())
    }

    /// Does one slice of work. Returns how long there is nothing to do for.
    fn work(&mut self) -> Result<Duration> {
        if self.goal.is_none() && self.running {
            let strobe = self.strobe.unwrap_or(if may_flash(self.clock.speed) { self.flash_period } else { 1 });
            match self.clock.next_leg(&self.now.generation, strobe) {
                Ok(generation) => self.explore(generation),
                Err(wait) => return Ok(wait),
            }
            self.publisher.is_strobing = strobe > 1;
        }
        let Some((goal, _)) = self.goal.clone() else { return Ok(Duration::from_secs(3600)) };
        if goal < self.now || self.history.base(&goal).0 > self.now {
            self.restore(&goal)?;
            self.set_goal(goal.clone(), false);
        }
        let start = Instant::now();
        while self.now < goal && start.elapsed() < SLICE {
            let end =
                if self.now.done == goal.done { &goal.generation } else { &self.history.current(&self.now).generation }
                    .clone();
            if self.now.generation < end {
                self.advance(&end, start)?;
            } else {
                if let Deed::Edit(changes) = &self.history.upcoming(&self.now).deed {
                    self.apply(&changes.clone())?;
                }
                self.now.done += 1;
            }
            if self.checker.as_ref().is_some_and(|checker| !checker.state.differing.is_empty()) {
                self.halt();
                break;
            }
        }
        if self.now == goal {
            self.goal = None;
        }
        self.checkpoint(start.elapsed());
        Ok(Duration::ZERO)
    }

    fn advance(&mut self, generation: &BigUint, start: Instant) -> Result<()> {
        let keep_going = &mut || start.elapsed() < SLICE;
        let before = self.engine.cell_updates();
        let outcome = match &mut self.checker {
            Some(checker) => checker.advance(&mut *self.engine, generation, self.publisher.focus(), keep_going),
            None => self.engine.advance_to(generation, keep_going),
        };
        let generations = (self.engine.generation() - &self.now.generation).to_f64().unwrap_or(0.0);
        self.publisher
            .advanced(generations, self.engine.cell_updates().zip(before).map(|(after, before)| after - before));
        self.now.generation.clone_from(self.engine.generation());
        outcome
    }

    /// Stores the universe now and then, for a few percent of the time at most.
    fn checkpoint(&mut self, worked: Duration) {
        self.work_to_checkpoint = self.work_to_checkpoint.saturating_sub(worked);
        if self.work_to_checkpoint.is_zero() && History::has_room_for(self.engine.memory()) {
            let start = Instant::now();
            if let Ok(universe) = self.engine.snapshot(Rect::EVERYTHING) {
                self.history.add_checkpoint(self.now.clone(), universe);
            }
            self.work_to_checkpoint = CHECKPOINT_WORK.max(30 * start.elapsed());
        }
    }

    fn status(&mut self) -> Status {
        let [document, revision] = self.history.revisions(&self.now);
        let label = self.history.label(&self.now).clone();
        let journey = self.goal.as_ref().filter(|_| !self.running).map(|(goal, from)| {
            let since = |generation: &BigUint| (generation - from.min(generation)).to_f64().unwrap_or(f64::MAX);
            (goal.generation.clone(), (since(&self.now.generation) / since(&goal.generation).max(1.0)) as f32)
        });
        let [first, last] = self.history.span(&self.now);
        Status {
            shape: Universe { generation: self.now.generation.clone(), ..self.shape.clone() },
            is_unsaved: label.is_unsaved || revision != label.saved_revision.unwrap_or(document),
            label,
            document,
            revision,
            is_running: self.running,
            journey,
            span: [first, if self.running { self.now.generation.clone() } else { last }],
            can_undo: self.history.undone(&self.now).is_some(),
            can_redo: self.goal.is_none() && self.history.redone(&self.now).is_some(),
            chosen_engine: self.kind,
            engine: self.engine.kind(),
            memory: self.engine.memory(),
            comparison: self.checker.as_ref().map(|checker| checker.state.clone()),
            ..Status::default()
        }
    }

    /// Returns whether everything has been said.
    fn publish(&mut self, is_urgent: bool) -> Result<bool> {
        let is_moving = self.running || self.goal.is_some();
        let is_between_flashes = self.running && self.goal.is_some() && self.publisher.is_strobing;
        // A replay passes through moments that the user did not ask to see.
        let is_replaying = self.goal.is_some() && !self.is_exploring;
        if !is_urgent && !self.publisher.is_due(is_moving, is_between_flashes) {
            return Ok(self.publisher.is_up_to_date());
        }
        let status = self.status();
        self.publisher.publish(&mut *self.engine, &self.resources, status, is_moving, !is_replaying)?;
        Ok(self.publisher.is_up_to_date())
    }
}
