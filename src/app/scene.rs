//! What panels and dialogs can see of the window. They cannot change any of it, except by returning actions.

use super::action::{Form, MenuAction};
use super::services::Services;
use super::settings::Settings;
use super::tools::Tools;
use super::view::View;
use crate::render::{Follow, Palette};
use crate::session::Status;
use crate::universe::Rect;

pub struct Scene<'a> {
    pub services: &'a Services,
    pub view: &'a View,
    pub tools: &'a Tools,
}

impl Scene<'_> {
    pub fn status(&self) -> &Status {
        self.services.status()
    }

    pub fn settings(&self) -> &Settings {
        &self.services.settings
    }

    pub fn palette(&self) -> Palette {
        self.settings().look.theme.palette()
    }

    pub fn selection(&self) -> Option<Rect> {
        self.tools.selection.rect()
    }

    pub fn selection_or_everything(&self) -> Option<Rect> {
        self.selection().or_else(|| self.view.everything(self.status()))
    }

    pub fn can_perform(&self, action: MenuAction) -> bool {
        let status = self.status();
        let rule = &status.shape.rule;
        // An edit that is still on its way may be there to undo.
        let is_behind = !self.services.document.is_current();
        match action {
            MenuAction::Undo => status.can_undo || is_behind,
            MenuAction::Redo => status.can_redo || is_behind,
            MenuAction::OnSelection(_) | MenuAction::Ask(Form::RandomFill | Form::Tile | Form::Repeat) => {
                self.selection().is_some()
            }
            MenuAction::Turn(_) => self.selection().is_some() || self.tools.hand.stamp().is_some(),
            MenuAction::SwapColour => rule.has_colours(),
            MenuAction::Slice(_) => rule.is_solid(),
            MenuAction::Ask(Form::Torus) => !rule.is_solid() && self.selection_or_everything().is_some(),
            MenuAction::Ask(Form::Agar | Form::Wick | Form::Parent) => {
                rule.variation().is_none() && self.selection_or_everything().is_some()
            }
            MenuAction::Follow(Follow::BurningEnd) => {
                status.shape.background.as_ref().is_some_and(|background| background.step.is_some())
            }
            _ => true,
        }
    }

    /// For an action that turns something on and off, whether it is on.
    pub fn is_on(&self, action: MenuAction) -> bool {
        match action {
            MenuAction::Use(tool) => self.tools.tool() == tool && self.tools.hand.stamp().is_none(),
            MenuAction::Follow(follow) => self.view.follow() == follow,
            MenuAction::ToggleLibrary => self.settings().library,
            MenuAction::SwapColour => self.tools.state() > 1,
            _ => false,
        }
    }
}
