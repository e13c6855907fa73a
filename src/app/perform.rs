//! What each action does.

use egui::ViewportCommand;

use super::dialogs::Form;
use super::identifying::Identifying;
use super::paths::Purpose;
use super::saving::Saving;
use super::selection::Operation;
use super::{Action, Explorer};
use crate::analysis::Limits;
use crate::render::Follow;
use crate::session::{Command, Speed};
use crate::universe::Rect;

impl Explorer {
    pub fn perform(&mut self, action: Action) {
        if !self.can_perform(action) {
            return;
        }
        let step = self.settings.step.max(1);
        match action {
            Action::Ask(form) => self.ask(form),
            Action::Open => self.choose_path(Purpose::Open),
            Action::Paste | Action::OpenClipboard => {
                self.opens_clipboard = action == Action::OpenClipboard;
                self.context.send_viewport_cmd(ViewportCommand::RequestPaste);
            }
            Action::Save => self.save(None),
            Action::SaveAs => self.choose_path(Purpose::Save(Saving::default())),
            Action::Quit => self.once_work_is_safe(Box::new(|explorer| explorer.is_quitting = true)),
            Action::Undo => self.send(Command::Undo),
            Action::Redo => self.send(Command::Redo),
            Action::SelectAll => self.select_all(),
            Action::Escape => {
                self.drag.take().inspect(|_| self.send(Command::Gesture(false)));
                if self.stamp.take().is_none() && self.selection.take().is_none() {
                    self.identifying.iter().for_each(Identifying::cancel);
                    self.send(Command::Run(false));
                }
            }
            Action::OnSelection(operation) => self.operate(operation),
            Action::Turn(orientation) => match self.stamp.take() {
                Some(stamp) => self.stamp = Some(stamp.turned(&self.context, orientation)),
                None => self.operate(Operation::Turn(orientation)),
            },
            Action::Use(tool) => (self.tool, self.stamp) = (tool, None),
            Action::RunOrPause => {
                let is_moving = self.status.is_running || self.status.seek.is_some();
                self.send(Command::Run(!is_moving));
                self.status.is_running = !is_moving;
            }
            Action::Generation => self.send(Command::Forward(1)),
            Action::Step => self.send(Command::Forward(step)),
            Action::GenerationBack => self.send(Command::Back(1)),
            Action::StepBack => self.send(Command::Back(step)),
            Action::Reset => self.send(Command::Reset),
            Action::Faster => self.set_speed(Speed(self.speed.0 + 1).min(Speed::FULL)),
            Action::Slower => self.set_speed(Speed(self.speed.0.saturating_sub(1))),
            Action::Fit => {
                self.camera.fit(self.everything().unwrap_or(Rect::default().grown(32)));
                (self.follow, self.zooming.0) = (Follow::Nothing, 0.0);
            }
            Action::Zoom(factor) => {
                self.zooming = (self.zooming.0 + factor.ln(), self.camera.size.map(|side| side / 2.0))
            }
            Action::Scroll(x, y) => {
                self.pan([-f64::from(x) * self.camera.size[0] / 10.0, -f64::from(y) * self.camera.size[1] / 10.0])
            }
            Action::Follow(follow) => self.follow = if self.follow == follow { Follow::Nothing } else { follow },
            Action::ToggleLibrary => self.settings.library ^= true,
            Action::SwapColour => self.paints_second ^= true,
            Action::Slice(count) => self.move_by_slices(count.into()),
            Action::Identify => self.identify(Limits::default().time),
            Action::Hunt => {
                self.identifying = None;
                self.hunting.open(self.status.shape.rule);
            }
        }
        self.context.request_repaint();
    }

    pub(super) fn can_perform(&self, action: Action) -> bool {
        match action {
            Action::Undo => self.status.can_undo || !self.is_current,
            Action::Redo => self.status.can_redo || !self.is_current,
            Action::OnSelection(_) | Action::Ask(Form::RandomFill | Form::Tile | Form::Repeat) => {
                self.selection.is_some()
            }
            Action::Turn(_) => self.selection.is_some() || self.stamp.is_some(),
            Action::SwapColour => self.status.shape.rule.has_colours(),
            Action::Slice(_) => self.status.shape.rule.is_solid(),
            Action::Ask(Form::Torus) if self.status.shape.rule.is_solid() => false,
            Action::Ask(Form::Agar | Form::Wick | Form::Parent) if self.status.shape.rule.variation().is_some() => {
                false
            }
            Action::Ask(Form::Torus | Form::Agar | Form::Wick | Form::Parent) => {
                self.selection_or_everything().is_some()
            }
            Action::Follow(Follow::BurningEnd) => {
                self.status.shape.background.as_ref().is_some_and(|background| background.step.is_some())
            }
            _ => true,
        }
    }

    /// For an action that turns something on and off, whether it is on.
    pub(super) fn is_on(&self, action: Action) -> bool {
        match action {
            Action::Use(tool) => self.tool == tool && self.stamp.is_none(),
            Action::Follow(follow) => self.follow == follow,
            Action::ToggleLibrary => self.settings.library,
            Action::SwapColour => self.is_tinting(),
            _ => false,
        }
    }

    pub(super) fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        self.send(Command::SetSpeed(speed));
    }

    /// A finite board or its present slice, or else the pattern or disturbance.
    pub(super) fn everything(&self) -> Option<Rect> {
        self.slice_rect().or(self.status.census.everything(&self.status.shape.topology))
    }

    /// What an operation on the selection applies to.
    pub(super) fn selection_or_everything(&self) -> Option<Rect> {
        self.selection.or_else(|| self.everything())
    }
}
