//! The session's thread: takes commands, keeps the player moving, and publishes what it shows.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::clock::{Clock, SLICE};
use super::player::Player;
use super::publish::{Occasion, Publisher};
use super::strobe::may_flash;
use super::{Command, Notice, SavePlan};
use crate::engine::EngineKind;
use crate::{Error, Result};

pub struct Worker {
    player: Player,
    publisher: Publisher,
    /// Commands that are waiting for a replay to end, or behind one that is.
    waiting: VecDeque<Command>,
    running: bool,
    clock: Clock,
    /// The user's choice, and what is in force.
    strobe: Option<u32>,
    is_strobing: bool,
}

impl Command {
    pub(super) fn may_edit(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::EditWith(_) | Self::Transform(_) | Self::SetNotes(_))
    }

    /// Whether it speaks of the universe that the user is waiting to see.
    fn needs_arrival(&self) -> bool {
        self.may_edit() || matches!(self, Self::Inspect(_) | Self::PlanSave(_) | Self::Save(_) | Self::Run(true))
    }
}

impl Worker {
    pub fn new(player: Player, publisher: Publisher) -> Result<Self> {
        let mut worker = Self {
            player,
            publisher,
            waiting: VecDeque::new(),
            running: false,
            clock: Clock::new(),
            strobe: None,
            is_strobing: false,
        };
        worker.publish(true)?;
        Ok(worker)
    }

    pub fn serve(mut self, inbox: &Receiver<Command>) {
        let mut wait = Duration::ZERO;
        loop {
            let first = match inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let handled = self.publisher.handled;
            first.into_iter().chain(inbox.try_iter()).for_each(|command| self.receive(command));
            while let Some(command) =
                self.waiting.pop_front_if(|command| !(command.needs_arrival() && self.player.is_replaying()))
            {
                self.publisher.handled += 1;
                self.attempt(|worker| worker.obey(command));
            }
            // An edit is shown before the universe moves on, and a short seek after it is over.
            let has_obeyed = self.publisher.handled > handled;
            wait =
                if has_obeyed && self.running { Duration::ZERO } else { self.attempt(Self::work).unwrap_or_default() };
            if self.attempt(|worker| worker.publish(has_obeyed)) == Some(false) {
                wait = wait.min(SLICE);
            }
        }
    }

    fn receive(&mut self, command: Command) {
        // A long replay can be cancelled, whatever is waiting for it. Edits were meant for where it would have ended.
        let is_held_up =
            !self.running && self.player.is_replaying() && self.waiting.front().is_some_and(Command::needs_arrival);
        if is_held_up && matches!(command, Command::Run(false)) {
            self.halt();
            let before = self.waiting.len();
            self.waiting.retain(|command| !command.may_edit());
            self.publisher.handled += (before - self.waiting.len()) as u64;
        }
        self.waiting.push_back(command);
    }

    fn halt(&mut self) {
        self.player.halt();
        self.running = false;
    }

    /// Stops and reports on any error. If the engine itself has failed, the timeline is replayed on the CPU.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (error, is_broken) = match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => {
                let is_lost = self.player.resources.gpu.opened().is_some_and(|gpu| gpu.check().is_err());
                (error, is_lost && self.player.engine.kind() == EngineKind::Gpu)
            }
            Err(_) => {
                (Error::Failure("Agarium hit a bug, and has gone back to just before it. Please save".into()), true)
            }
        };
        if !is_broken
            || !catch_unwind(AssertUnwindSafe(|| self.player.rebuild(EngineKind::Cpu)))
                .is_ok_and(|rebuilt| rebuilt.is_ok())
        {
            self.player.halt();
        }
        self.running = false;
        self.publisher.report(Notice::Fault(error));
        self.publisher.post(self.player.status(false), None);
        None
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        if matches!(
            command,
            Command::Open(..)
                | Command::Resume(_)
                | Command::Forward(_)
                | Command::Back(_)
                | Command::GoTo(_)
                | Command::Reset
                | Command::Undo
                | Command::Redo
        ) {
            if self.running {
                self.halt();
            }
            self.player.run_continues = false;
        }
        let player = &mut self.player;
        match command {
            Command::Open(universe, metadata) => player.open(*universe, metadata)?,
            Command::Transform(transform) => player.transform(transform)?,
            Command::Edit(changes) => player.edit(changes)?,
            Command::EditWith(job) => job(&mut *player.engine).and_then(|changes| player.edit(changes))?,
            Command::Gesture(on) => player.gesture = on.then_some(false),
            Command::Inspect(job) => job(&mut *player.engine)?,
            Command::Save(save) => save(player.universe(), player.metadata().clone(), player.version()),
            Command::PlanSave(answer) => {
                let plan = player.plan_save();
                if matches!(plan, SavePlan::Choose { .. }) {
                    self.halt();
                }
                answer(plan);
            }
            Command::SaveStart(start, save) => save(player.journal_to(&start)),
            Command::Saved { document, file } => player.record_save(document, file),
            Command::Journal(take) => take(player.journal()),
            Command::Resume(journal) => player.resume(*journal)?,
            Command::SetNotes(notes) => {
                let metadata = player.metadata();
                (metadata.is_unsaved, metadata.notes) = (metadata.is_unsaved || metadata.notes != notes, notes);
            }
            Command::Run(true) => {
                (self.running, player.run_continues) = (true, false);
                self.clock.restart();
            }
            Command::Run(false) => self.halt(),
            Command::SetSpeed(speed) => self.clock.speed = speed,
            Command::SetStrobe(strobe) => self.strobe = strobe,
            Command::Forward(generations) => player.go_to(player.destination() + generations),
            Command::Back(generations) => player.go_to(player.destination().max(generations.into()) - generations),
            Command::GoTo(generation) => player.go_to(generation),
            Command::Reset => player.reset(),
            Command::Undo => player.undo(),
            Command::Redo => player.redo(),
            Command::SetEngine(kind) => player.set_engine(kind)?,
            Command::SetMemoryLimit(bytes) => {
                player.resources.memory_limit = bytes;
                player.engine.set_memory_limit(bytes);
            }
            Command::Compare(against) => player.compare(against)?,
            Command::PlantFault(cell) => player.plant_fault(cell)?,
            Command::Look(view) => self.publisher.look(view),
        }
        Ok(())
    }

    /// Does one slice of work. Returns how long there is nothing to do for.
    fn work(&mut self) -> Result<Duration> {
        if !self.player.is_moving() {
            if !self.running {
                return Ok(Duration::from_secs(3600));
            }
            let strobe = self.strobe.unwrap_or(if may_flash(self.clock.speed) { self.player.flash_period } else { 1 });
            match self.clock.next_leg(self.player.engine.generation(), strobe) {
                Ok(generation) => self.player.go_to(generation),
                Err(wait) => return Ok(wait),
            }
            (self.player.run_continues, self.is_strobing) = (true, strobe > 1);
        }
        self.player.work(self.publisher.focus())?;
        self.running &= !self.player.has_found_difference();
        Ok(Duration::ZERO)
    }

    /// Returns whether everything has been said.
    fn publish(&mut self, is_urgent: bool) -> Result<bool> {
        let player = &mut self.player;
        self.publisher.note(std::mem::take(&mut player.activity));
        let is_moving = self.running || player.is_moving();
        self.publisher.deliver(is_urgent || !is_moving)?;
        if is_urgent || self.publisher.is_due(is_moving, self.running && player.is_moving() && self.is_strobing) {
            let occasion = Occasion { is_urgent, is_moving, may_show: self.running || !player.is_replaying() };
            let status = player.status(self.running);
            self.publisher.publish(&mut *player.engine, &player.resources, status, occasion)?;
        }
        Ok(self.publisher.is_up_to_date())
    }
}
