//! The dialog of Help > Test this GPU: the report of `agarium selftest`, as it comes.

use egui::{RichText, ScrollArea, Ui};

use super::dialog::{Dialog, Flow};
use crate::Result;
use crate::app::action::{Action, Actions};
use crate::app::jobs::Job;
use crate::app::scene::Scene;
use crate::app::widgets::{Pressed, buttons, problem};
use crate::selftest::{self, Line, Summary};

struct ReportLine {
    text: String,
    is_failure: bool,
}

enum Progress {
    Line(ReportLine),
    Ended(Result<Summary>),
}

pub struct Selftest {
    /// Closing the dialog ends it after the check in hand.
    job: Job<Progress>,
    lines: Vec<ReportLine>,
    ending: Option<Result<Summary>>,
}

impl Selftest {
    pub fn start(scene: &Scene) -> Self {
        let resources = scene.services.document.resources().clone();
        let job = scene.services.jobs.stream(move |reporter| {
            let summary = selftest::run(&resources, &mut |line| {
                let is_failure = matches!(line, Line::Check { outcome: Err(_), .. });
                reporter.report(Progress::Line(ReportLine { text: line.to_string(), is_failure }));
                !reporter.control.is_cancelled()
            });
            reporter.report(Progress::Ended(summary));
        });
        Self { job, lines: Vec::new(), ending: None }
    }

    fn report(&self) -> String {
        let mut report: String = self.lines.iter().map(|line| format!("{}\n", line.text)).collect();
        if let Some(Ok(summary)) = &self.ending {
            report += &format!("{summary}\n");
        }
        report
    }

    fn show_lines(&self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        for line in &self.lines {
            let colour = if line.is_failure { ui.visuals().warn_fg_color } else { ui.visuals().text_color() };
            ui.label(RichText::new(&line.text).monospace().size(11.5).color(colour));
        }
    }
}

impl Dialog for Selftest {
    fn title(&self) -> &'static str {
        "Test this GPU"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, actions: &mut Actions) -> Flow {
        while let Some(progress) = self.job.poll() {
            match progress {
                Progress::Line(line) => self.lines.push(line),
                Progress::Ended(summary) => self.ending = Some(summary),
            }
        }
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 80.0).min(860.0));
        ui.weak("Every kernel is checked against the reference engine, and then timed. It takes a few minutes.");
        let height = (room.y - 220.0).clamp(80.0, 420.0);
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
        area.stick_to_bottom(true).show(ui, |ui| self.show_lines(ui));
        match &self.ending {
            None => {
                ui.weak("Testing…");
            }
            Some(Ok(summary)) => {
                ui.strong(summary.to_string());
            }
            Some(Err(error)) => problem(ui, error),
        }
        match buttons(ui, None, Some("Copy the report"), if self.ending.is_some() { "Close" } else { "Stop" }) {
            Some(Pressed::Other) => {
                actions.push(Action::Copy(self.report()));
                actions.push(Action::Say("The report is on the clipboard".into()));
                Flow::Stay
            }
            pressed => Flow::after(pressed),
        }
    }
}
