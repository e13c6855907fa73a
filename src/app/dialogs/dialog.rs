//! What every dialog is.

use egui::Ui;

use crate::Result;
use crate::app::action::{Action, Actions};
use crate::app::scene::Scene;
use crate::app::widgets::{Pressed, buttons, problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

impl Flow {
    /// For a dialog that any of its buttons closes.
    pub fn after(pressed: Option<Pressed>) -> Self {
        if pressed.is_some() { Self::Close } else { Self::Stay }
    }
}

/// A dialog owns its fields. All else that it changes, it changes by adding to `actions`.
pub trait Dialog {
    fn title(&self) -> &'static str;

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow;

    /// Whether it stays open when another document comes. A form does not, since it would apply its fields to that.
    fn outlives_document(&self) -> bool {
        false
    }
}

/// Ends a form whose fields come to `action`: shows its button, or else what is wrong with them.
pub fn finish(ui: &mut Ui, label: &str, action: Result<impl Into<Action>>, actions: &mut Actions) -> Flow {
    if let Err(error) = &action {
        problem(ui, error);
    }
    let pressed = buttons(ui, action.is_ok().then_some(label), None, "Cancel");
    if let (Some(Pressed::Accept), Ok(action)) = (pressed, action) {
        actions.push(action);
    }
    Flow::after(pressed)
}
