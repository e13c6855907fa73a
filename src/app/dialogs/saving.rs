//! The questions that Save asks before it would destroy something.

use egui::Ui;
use num_bigint::BigUint;

use super::Dialog;
use super::widgets::{Reply, buttons};
use crate::app::Explorer;
use crate::app::dispatcher::Callback;
use crate::app::paths::{Purpose, file_name};
use crate::app::saving::Saving;
use crate::session::{Command, DocumentFile, Start};
use crate::units::grouped;

const SAVE_START: &str = "Save the start";
const SAVE_SHOWN: &str = "Save this generation as…";

fn describe(start: &Start) -> String {
    let generation = grouped(&start.generation);
    match (start.file.as_ref().map(|file| file_name(&file.path)), start.is_unsaved) {
        (Some(name), true) => format!("The start, generation {generation}, has edits to save to {name}."),
        (Some(name), false) => format!("The start, generation {generation}, is in {name} and has no new edits."),
        (None, true) => format!("The start, generation {generation}, has edits that no file holds."),
        (None, false) => format!("The start, generation {generation}, has no edits."),
    }
}

pub fn which_generation(
    start: Start,
    shown: BigUint,
    later_edit: Option<BigUint>,
    mut next: Option<Callback>,
) -> Dialog {
    let body = move |explorer: &mut Explorer, ui: &mut Ui| {
        ui.label(format!("Generation {} is on screen.", grouped(&shown)));
        ui.label(describe(&start));
        if let Some(generation) = later_edit.as_ref().filter(|&generation| *generation != start.generation) {
            ui.label(format!("Neither holds the edits that you made at generation {}.", grouped(generation)));
            if ui.button("Go to those edits").clicked() {
                explorer.send(Command::GoTo(generation.clone()));
                explorer.save(next.take());
                return false;
            }
        }
        // Enter takes the one that has something new to save.
        let [accept, other] = if start.is_unsaved { [SAVE_START, SAVE_SHOWN] } else { [SAVE_SHOWN, SAVE_START] };
        let chosen = match buttons(ui, Some(accept), Some(other), "Cancel") {
            Reply::Accept => accept,
            Reply::Other => other,
            reply => return reply == Reply::None,
        };
        if chosen == SAVE_START {
            explorer.save_start(start.clone(), next.take());
        } else {
            explorer.choose_path(Purpose::Save(Saving { start: None, next: next.take() }));
        }
        false
    };
    Dialog::Form("Save which generation?", Box::new(body))
}

pub fn replace_lossy_file(file: DocumentFile, mut saving: Saving) -> Dialog {
    let body = move |explorer: &mut Explorer, ui: &mut Ui| {
        ui.label(format!("{} was not opened just as it is:", file_name(&file.path)));
        for loss in &file.losses {
            ui.label(format!("  •  {loss}"));
        }
        ui.label("If you replace the file, the original is lost for good.");
        let reply = buttons(ui, Some("Save as…"), Some("Replace the file"), "Cancel");
        match reply {
            Reply::Accept => explorer.choose_path(Purpose::Save(std::mem::take(&mut saving))),
            Reply::Other => explorer.save_to(file.path.clone(), std::mem::take(&mut saving)),
            Reply::None | Reply::Cancel => {}
        }
        reply == Reply::None
    };
    Dialog::Form("Keep the original?", Box::new(body))
}
