//! The dialog of Help > Test this GPU: the report of `agarium selftest`, as it comes.

use std::sync::mpsc;

use egui::{RichText, ScrollArea};

use super::Body;
use super::widgets::{Reply, buttons, problem};
use crate::app::Explorer;
use crate::selftest::{self, Line, Summary};
use crate::session::Command;

enum Progress {
    Line { text: String, is_failure: bool },
    Ended(crate::Result<Summary>),
}

pub fn form(explorer: &mut Explorer) -> Body {
    // The universe would take a share of the hardware.
    explorer.send(Command::Run(false));
    let (sender, arrivals) = mpsc::channel();
    let resources = explorer.resources.clone();
    let context = explorer.context.clone();
    explorer.run_in_background(move || {
        // Closing the dialog drops the receiver, which ends this after the check in hand.
        let tell = |progress: Progress| sender.send(progress).map(|()| context.request_repaint()).is_ok();
        let summary = selftest::run(&resources, &mut |line| {
            let is_failure = matches!(line, Line::Check { outcome: Err(_), .. });
            tell(Progress::Line { text: line.to_string(), is_failure })
        });
        tell(Progress::Ended(summary));
    });

    let mut lines: Vec<(String, bool)> = Vec::new();
    let mut ending = None;
    Box::new(move |explorer, ui| {
        for progress in arrivals.try_iter() {
            match progress {
                Progress::Line { text, is_failure } => lines.push((text, is_failure)),
                Progress::Ended(summary) => ending = Some(summary),
            }
        }
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 80.0).min(860.0));
        ui.weak("Every kernel is checked against the reference engine, and then timed. It takes a few minutes.");
        let height = (room.y - 220.0).clamp(80.0, 420.0);
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
        area.stick_to_bottom(true).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (text, is_failure) in &lines {
                let colour = if *is_failure { ui.visuals().warn_fg_color } else { ui.visuals().text_color() };
                ui.label(RichText::new(text).monospace().size(11.5).color(colour));
            }
        });
        match &ending {
            None => drop(ui.weak("Testing…")),
            Some(Ok(summary)) => drop(ui.strong(summary.to_string())),
            Some(Err(error)) => problem(ui, error),
        }
        let reply = buttons(ui, None, Some("Copy the report"), if ending.is_some() { "Close" } else { "Stop" });
        if reply == Reply::Other {
            let summary = ending.iter().flatten().map(Summary::to_string);
            let report: Vec<String> = lines.iter().map(|(text, _)| text.clone()).chain(summary).collect();
            ui.ctx().copy_text(report.join("\n") + "\n");
            explorer.say("The report is on the clipboard");
        }
        reply != Reply::Cancel
    })
}
