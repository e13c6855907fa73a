//! What panels and dialogs can see of the window. They cannot change any of it, except by returning actions.

use egui::Color32;

use super::action::{Form, MenuAction, Tool};
use super::services::Services;
use super::settings::Settings;
use super::style::colour;
use super::thumbnail::Thumbnail;
use super::tools::Tools;
use super::view::View;
use crate::render::{Follow, Palette, Theme};
use crate::rule::State;
use crate::session::Status;
use crate::universe::{Background, Rect, Universe};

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

    pub fn theme(&self) -> Theme {
        self.settings().look.theme
    }

    pub fn palette(&self) -> Palette {
        self.theme().palette()
    }

    /// The colour of one of the present rule's states.
    pub fn colour_of(&self, state: State) -> Color32 {
        colour(self.theme().colour_of(&self.status().shape.rule, state))
    }

    /// See [`Thumbnail::new`].
    pub fn thumbnail(&self, universe: &Universe, rect: Rect, side: u32) -> Thumbnail {
        Thumbnail::new(&self.services.context, universe, rect, side, self.theme())
    }

    /// Whether the States panel is open.
    pub fn shows_states(&self) -> bool {
        self.settings().states && self.status().shape.rule.has_many_states()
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
        let has_plain_base = rule.base().is_some() && rule.follows_base(1);
        // An edit that is still on its way may be there to undo.
        let is_behind = !self.services.document.is_current();
        match action {
            MenuAction::Undo => status.can_undo || is_behind,
            MenuAction::Redo => status.can_redo || is_behind,
            MenuAction::OnSelection(_) | MenuAction::Ask(Form::RandomFill | Form::Tile | Form::Repeat) => {
                self.selection().is_some()
            }
            MenuAction::Turn(_) => self.selection().is_some() || self.tools.hand.stamp().is_some(),
            MenuAction::StepState(_) | MenuAction::ToggleStates | MenuAction::Use(Tool::Eyedropper) => {
                rule.has_many_states()
            }
            MenuAction::ToggleFamily(_) => has_plain_base,
            MenuAction::Slice(_) => rule.is_3d(),
            MenuAction::Ask(Form::Torus | Form::Agar | Form::Wick) => {
                !rule.is_3d() && self.selection_or_everything().is_some()
            }
            MenuAction::Ask(Form::Parent) => has_plain_base && self.selection_or_everything().is_some(),
            MenuAction::Follow(Follow::BurningEnd) => status.shape.background.as_ref().is_some_and(Background::is_wick),
            _ => true,
        }
    }

    /// For an action that turns something on and off, whether it is on.
    pub fn is_on(&self, action: MenuAction) -> bool {
        match action {
            MenuAction::Use(tool) => self.tools.tool() == tool && self.tools.hand.stamp().is_none(),
            MenuAction::Follow(follow) => self.view.follow() == follow,
            MenuAction::ToggleLibrary => self.settings().library,
            MenuAction::ToggleStates => self.shows_states(),
            MenuAction::ToggleFamily(family) => self.status().shape.rule.family() == Some(family),
            _ => false,
        }
    }
}
