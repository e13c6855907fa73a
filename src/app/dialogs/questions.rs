//! The questions that come up in opening, saving and exporting.

use std::path::PathBuf;
use std::time::Duration;

use egui::{ProgressBar, Ui};
use num_bigint::BigUint;

use super::dialog::{Dialog, Flow};
use crate::app::action::{Action, Actions, DocumentAction, FileAction, Next, Purpose, Saving};
use crate::app::files::{check_can_save_to, file_name};
use crate::app::jobs::Control;
use crate::app::scene::Scene;
use crate::app::widgets::{Pressed, buttons, focused_text_box, problem};
use crate::render::export::Export;
use crate::session::{DocumentFile, Start};
use crate::units::grouped;

/// With what to do once the work is saved or given up.
pub struct SaveEdits(pub Next);

impl Dialog for SaveEdits {
    fn title(&self) -> &'static str {
        "Save your edits?"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        ui.label("This universe has edits that no file holds.");
        let pressed = buttons(ui, Some("Save"), Some("Discard edits"), "Cancel");
        match pressed {
            Some(Pressed::Accept) => actions.push(FileAction::Save(Some(self.0.clone()))),
            Some(Pressed::Other) => actions.push(Action::Proceed(self.0.clone())),
            _ => {}
        }
        Flow::after(pressed)
    }

    fn outlives_document(&self) -> bool {
        true
    }
}

/// With the autosave that was left behind.
pub struct Recover(pub PathBuf);

impl Dialog for Recover {
    fn title(&self) -> &'static str {
        "Recover your work?"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        ui.label("Agarium stopped while there were unsaved edits.");
        let pressed = buttons(ui, Some("Recover"), Some("Delete them"), "Not now");
        match pressed {
            Some(Pressed::Accept) => actions.push(FileAction::Recover(self.0.clone())),
            Some(Pressed::Other) => actions.push(FileAction::DeleteAutosave(self.0.clone())),
            _ => {}
        }
        Flow::after(pressed)
    }

    fn outlives_document(&self) -> bool {
        true
    }
}

/// A box to type a path in, where the system has no dialog for that.
pub struct WhichFile {
    pub purpose: Purpose,
    pub text: String,
}

impl Dialog for WhichFile {
    fn title(&self) -> &'static str {
        "Which file?"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        focused_text_box(ui, "Path", &mut self.text, 460.0);
        let path = PathBuf::from(self.text.trim());
        let checked = match self.purpose {
            Purpose::Save(_) => check_can_save_to(&path, scene.status()),
            Purpose::Export(_) => Export::extension(&path).map(drop),
            Purpose::Open | Purpose::AddFolder => Ok(()),
        };
        let replaces = matches!(self.purpose, Purpose::Save(_) | Purpose::Export(_)) && path.exists();
        let pressed = match checked {
            Err(error) => {
                problem(ui, &error);
                buttons(ui, None, None, "Cancel")
            }
            // Enter alone never replaces a file.
            Ok(()) if replaces => buttons(ui, None, Some("Replace the file"), "Cancel"),
            Ok(()) => buttons(ui, Some(self.purpose.verb()), None, "Cancel"),
        };
        if let Some(Pressed::Accept | Pressed::Other) = pressed {
            actions.push(FileAction::UsePath(self.purpose.clone(), path));
        }
        Flow::after(pressed)
    }

    fn outlives_document(&self) -> bool {
        true
    }
}

pub struct WhichGeneration {
    pub start: Start,
    pub shown: BigUint,
    /// The generation of an unsaved edit that comes after the one on screen.
    pub later_edit: Option<BigUint>,
    pub next: Option<Next>,
}

const SAVE_START: &str = "Save the start";
const SAVE_SHOWN: &str = "Save this generation as…";

fn describe(start: &Start) -> String {
    let state = match &start.file {
        Some(file) if start.is_unsaved => format!("has edits to save to {}", file_name(&file.path)),
        Some(file) => format!("is in {} and has no new edits", file_name(&file.path)),
        None if start.is_unsaved => "has edits that no file holds".into(),
        None => "has no edits".into(),
    };
    format!("The start, generation {}, {state}.", grouped(&start.generation))
}

impl Dialog for WhichGeneration {
    fn title(&self) -> &'static str {
        "Save which generation?"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        ui.label(format!("Generation {} is on screen.", grouped(&self.shown)));
        ui.label(describe(&self.start));
        if let Some(generation) = &self.later_edit
            && *generation != self.start.generation
        {
            ui.label(format!("Neither holds the edits that you made at generation {}.", grouped(generation)));
            if ui.button("Go to those edits").clicked() {
                actions.push(DocumentAction::GoTo(generation.clone()));
                actions.push(FileAction::Save(self.next.clone()));
                return Flow::Close;
            }
        }
        // Enter takes the one that has something new to save.
        let [likely, other] = if self.start.is_unsaved { [SAVE_START, SAVE_SHOWN] } else { [SAVE_SHOWN, SAVE_START] };
        let chosen = match buttons(ui, Some(likely), Some(other), "Cancel") {
            Some(Pressed::Accept) => likely,
            Some(Pressed::Other) => other,
            pressed => return Flow::after(pressed),
        };
        let next = self.next.clone();
        if chosen == SAVE_START {
            actions.push(FileAction::SaveStart(self.start.clone(), next));
        } else {
            actions.push(FileAction::ChoosePath(Purpose::Save(Saving { start: None, next })));
        }
        Flow::Close
    }
}

/// Asked before saving over a file that was not read whole.
pub struct KeepOriginal {
    pub file: DocumentFile,
    pub saving: Saving,
}

impl Dialog for KeepOriginal {
    fn title(&self) -> &'static str {
        "Keep the original?"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        ui.label(format!("{} was not opened just as it is:", file_name(&self.file.path)));
        for loss in &self.file.losses {
            ui.label(format!("  •  {loss}"));
        }
        ui.label("If you replace the file, the original is lost for good.");
        let purpose = Purpose::Save(self.saving.clone());
        let pressed = buttons(ui, Some("Save as…"), Some("Replace the file"), "Cancel");
        match pressed {
            Some(Pressed::Accept) => actions.push(FileAction::ChoosePath(purpose)),
            Some(Pressed::Other) => actions.push(FileAction::UsePath(purpose, self.file.path.clone())),
            _ => {}
        }
        Flow::after(pressed)
    }
}

pub struct Exporting {
    /// Its progress is in frames.
    pub job: Control,
    pub frames: u32,
}

impl Dialog for Exporting {
    fn title(&self) -> &'static str {
        "Exporting"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, _: &mut Actions) -> Flow {
        ui.add(ProgressBar::new(self.job.progress() as f32 / self.frames as f32).desired_width(300.0));
        ui.ctx().request_repaint_after(Duration::from_millis(100));
        if buttons(ui, None, None, "Cancel").is_some() {
            self.job.cancel();
        }
        if self.job.is_cancelled() || self.job.is_finished() { Flow::Close } else { Flow::Stay }
    }

    fn outlives_document(&self) -> bool {
        true
    }
}
