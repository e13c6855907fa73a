//! The session's thread. Each turn of its loop takes the commands that have come, obeys those that can be obeyed
//! now, gives the player a few milliseconds of work, and publishes what there is to show.
//!
//! Commands are obeyed in order. One that speaks of the universe on screen has to wait while the player is replaying
//! its way there, and so all those behind it wait too.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::clipboard::Clipping;
use super::clock::{Clock, SLICE};
use super::command::Command;
use super::edit::{Edit, Source};
use super::player::Player;
use super::publish::{Occasion, Publisher};
use super::reply::Reply;
use super::status::Notice;
use super::strobe::may_flash;
use super::unsaved::SavePlan;
use crate::engine::EngineKind;
use crate::universe::Rect;
use crate::{Error, Result};

/// How long to sleep when only a command can bring more work.
const IDLE: Duration = Duration::from_secs(3600);

pub struct Worker {
    player: Player,
    publisher: Publisher,
    /// Commands that have come, and have not been obeyed yet.
    waiting: VecDeque<Command>,
    is_running: bool,
    clock: Clock,
    /// The user's choice of strobe. With none, it follows the universe.
    strobe: Option<u32>,
    /// Whether only the end of the present leg of the run may be shown.
    is_strobing: bool,
}

impl Worker {
    pub fn new(player: Player, publisher: Publisher) -> Result<Self> {
        let mut worker = Self {
            player,
            publisher,
            waiting: VecDeque::new(),
            is_running: false,
            clock: Clock::new(),
            strobe: None,
            is_strobing: false,
        };
        worker.publish(true)?;
        Ok(worker)
    }

    /// Returns when the session is dropped.
    pub fn serve(mut self, inbox: &Receiver<Command>) {
        let mut rest = Duration::ZERO;
        loop {
            match inbox.recv_timeout(rest) {
                Ok(command) => self.receive(command),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            for command in inbox.try_iter() {
                self.receive(command);
            }
            rest = self.take_a_turn();
        }
    }

    /// Returns how long there is nothing more to do for.
    fn take_a_turn(&mut self) -> Duration {
        let has_obeyed = self.obey_waiting_commands();
        // During a run, an edit is shown before the universe moves on. Otherwise the work comes first, so that a
        // short seek is shown only when it is over.
        let mut rest = Duration::ZERO;
        if !(has_obeyed && self.is_running) {
            rest = self.attempt(Self::work).unwrap_or_default();
        }
        let has_published = self.attempt(|worker| worker.publish(has_obeyed)).is_some();
        if has_published && !self.publisher.is_up_to_date() {
            rest = rest.min(SLICE);
        }
        rest
    }

    fn receive(&mut self, command: Command) {
        // A long replay can be cancelled, whatever is waiting for it.
        if matches!(command, Command::Run(false)) && !self.is_running && self.is_held_up() {
            self.halt();
            // Edits were meant for where it would have ended.
            let before = self.waiting.len();
            self.waiting.retain(|command| !command.may_edit());
            self.publisher.count_handled(before - self.waiting.len());
        }
        self.waiting.push_back(command);
    }

    /// Whether the next command is waiting for a replay to end.
    fn is_held_up(&self) -> bool {
        self.player.is_replaying() && self.waiting.front().is_some_and(Command::waits_for_replay)
    }

    /// Says whether there were any that could be obeyed.
    fn obey_waiting_commands(&mut self) -> bool {
        let mut has_obeyed = false;
        while !self.is_held_up()
            && let Some(command) = self.waiting.pop_front()
        {
            self.publisher.count_handled(1);
            self.attempt(|worker| worker.obey(command));
            has_obeyed = true;
        }
        has_obeyed
    }

    fn halt(&mut self) {
        self.player.halt();
        self.is_running = false;
    }

    /// Gives the result of `work`. After an error or a panic it gives `None`, with the run stopped and the user told.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let error = match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => {
                if self.player.runner.has_lost_its_gpu() {
                    self.start_again_on_the_cpu();
                } else {
                    self.player.halt();
                }
                error
            }
            Err(_panic) => {
                self.start_again_on_the_cpu();
                Error::Failure("Agarium hit a bug, and has gone back to just before it. Please save".into())
            }
        };
        self.is_running = false;
        self.publisher.report(Notice::Fault(error));
        self.publisher.post(self.player.status(false), None);
        None
    }

    /// Replays the timeline in a fresh engine, because the old one cannot be trusted.
    fn start_again_on_the_cpu(&mut self) {
        let rebuilt = catch_unwind(AssertUnwindSafe(|| self.player.rebuild(EngineKind::Cpu)));
        if !matches!(rebuilt, Ok(Ok(()))) {
            self.player.halt();
        }
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        if command.moves_in_time() {
            if self.is_running {
                self.halt();
            }
            self.player.end_run();
        }
        let player = &mut self.player;
        match command {
            Command::Open(universe, metadata) => player.open(*universe, metadata)?,
            Command::Resume(journal) => player.resume(*journal)?,
            Command::Edit(edit) => player.edit(edit)?,
            Command::BeginGesture => player.begin_gesture(),
            Command::EndGesture => player.end_gesture(),
            Command::SetNotes(notes) => player.set_notes(notes),

            Command::Copy(clipping, reply) => reply.send(clipping.text(player)),
            Command::Cut(rect, reply) => self.cut(rect, reply)?,
            Command::Read(rect, reply) => reply.send(player.read(rect)),
            Command::Snapshot(reply) => reply.send(player.snapshot()),
            Command::Inspect(inspect) => inspect(&mut *player.runner.engine)?,

            Command::PlanSave(reply) => self.plan_save(reply),
            Command::JournalToStart(start, reply) => reply.send(player.journal_to(&start)),
            Command::Journal(reply) => reply.send(Ok(player.journal())),
            Command::Saved { document, file } => player.record_save(document, file),

            Command::Run(true) => self.start_running(),
            Command::Run(false) => self.halt(),
            Command::SetSpeed(speed) => self.clock.speed = speed,
            Command::SetFixedStep(step) => self.clock.fixed_step = step,
            Command::SetStrobe(strobe) => self.strobe = strobe,
            Command::Forward(generations) => player.go_to(player.destination() + generations),
            Command::Back(generations) => player.go_to(player.destination().max(generations.into()) - generations),
            Command::GoTo(generation) => player.go_to(generation),
            Command::Reset => player.reset(),
            Command::Undo => player.undo(),
            Command::Redo => player.redo(),

            Command::SetEngine(kind) => player.set_engine(kind)?,
            Command::SetMemoryLimit(bytes) => player.runner.set_memory_limit(bytes),
            Command::Compare(against) => player.runner.compare(against)?,
            Command::PlantFault(cell) => player.runner.plant_fault(cell)?,
            Command::Look(view) => self.publisher.look(view),
        }
        Ok(())
    }

    fn cut(&mut self, rect: Rect, reply: Reply<String>) -> Result<()> {
        let text = Clipping::Rect(rect).text(&mut self.player);
        let is_copied = text.is_ok();
        reply.send(text);
        if is_copied { self.player.edit(Edit::Clear(rect)) } else { Ok(()) }
    }

    fn plan_save(&mut self, reply: Reply<SavePlan>) {
        let plan = self.player.plan_save();
        if matches!(plan, SavePlan::Choose { .. }) {
            self.halt();
        }
        reply.send(Ok(plan));
    }

    fn start_running(&mut self) {
        self.is_running = true;
        self.player.end_run();
        self.clock.restart();
    }

    /// Does one slice of work. Returns how long there is nothing to do for.
    fn work(&mut self) -> Result<Duration> {
        if !self.player.is_moving() {
            if !self.is_running {
                return Ok(IDLE);
            }
            let strobe = self.strobe_in_force();
            let engine = &self.player.runner.engine;
            match self.clock.next_leg(engine.generation(), strobe, engine.kind()) {
                Ok(generation) => self.player.run_on_to(generation),
                Err(rest) => return Ok(rest),
            }
            self.is_strobing = strobe > 1 || self.clock.fixed_step.is_some();
        }
        self.player.work(self.publisher.focus())?;
        if self.player.runner.has_found_difference() {
            self.is_running = false;
        }
        Ok(Duration::ZERO)
    }

    fn strobe_in_force(&self) -> u32 {
        match self.strobe {
            Some(chosen) => chosen,
            None if may_flash(self.clock.speed) => self.player.runner.flash_period(),
            None => 1,
        }
    }

    /// It is urgent if the user is waiting to see what a command did. Otherwise it is done only when it is due.
    fn publish(&mut self, is_urgent: bool) -> Result<()> {
        self.publisher.note(self.player.runner.take_activity());
        let is_moving = self.is_running || self.player.is_moving();
        self.publisher.deliver(is_urgent || !is_moving)?;

        let is_between_flashes = self.is_running && self.is_strobing && self.player.is_moving();
        if is_urgent || (!is_between_flashes && self.publisher.is_due(is_moving)) {
            let may_show = self.is_running || !self.player.is_replaying();
            let status = self.player.status(self.is_running);
            let runner = &mut self.player.runner;
            let occasion = Occasion { is_urgent, is_moving, may_show };
            self.publisher.publish(&mut *runner.engine, &runner.resources.gpu, status, occasion)?;
        }
        Ok(())
    }
}
