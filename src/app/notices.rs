//! What the user is told. Errors stay until they are dismissed, and other notices fade.

use std::time::{Duration, Instant};

use egui::{Align2, Frame, Ui, vec2};

use super::Explorer;
use crate::Error;

const NOTICE_TIME: Duration = Duration::from_secs(4);

pub(super) struct Toast {
    text: String,
    pub is_error: bool,
    since: Instant,
}

impl Explorer {
    fn notify(&mut self, text: String, is_error: bool) {
        self.notices.retain(|notice| notice.text != text);
        self.notices.drain(..self.notices.len().saturating_sub(2));
        self.notices.push(Toast { text, is_error, since: Instant::now() });
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.notify(text.into(), false);
    }

    pub(super) fn complain(&mut self, error: &Error) {
        let advice = if matches!(error, Error::Memory(_)) {
            ". Nothing is lost: save, or raise Engine > Memory limit and go on"
        } else {
            ""
        };
        self.notify(format!("{error}{advice}"), true);
    }

    /// Over the top of the view.
    pub(super) fn show_notices(&mut self, view: egui::Rect) {
        self.notices.retain(|notice| notice.is_error || notice.since.elapsed() < NOTICE_TIME);
        let has_dialog = self.dialog.is_some();
        let floats = |notice: &Toast| !(notice.is_error && has_dialog);
        let has_notices = self.notices.iter().any(floats);
        if !has_notices && self.stamp.is_none() {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("notices"))
            .order(egui::Order::Tooltip)
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(view.center_top() + vec2(0.0, 10.0));
        area.default_width(view.width() * 0.7).interactable(has_notices).show(&self.context.clone(), |ui| {
            ui.set_max_width(view.width() * 0.7);
            if self.stamp.is_some() {
                Frame::popup(ui.style())
                    .show(ui, |ui| ui.label("Click to place.   X and Y flip, < and > rotate, Esc cancels."));
            }
            self.list_notices(ui, floats);
        });
    }

    pub(super) fn list_notices(&mut self, ui: &mut Ui, is_listed: impl Fn(&Toast) -> bool) {
        let is_dismissed = |ui: &mut Ui, notice: &Toast| {
            if !notice.is_error {
                ui.ctx().request_repaint_after(NOTICE_TIME.saturating_sub(notice.since.elapsed()));
                return ui.label(&notice.text).clicked();
            }
            ui.colored_label(ui.visuals().warn_fg_color, &notice.text);
            ui.button("Dismiss").clicked()
        };
        self.notices.retain(|notice| {
            !is_listed(notice) || !Frame::popup(ui.style()).show(ui, |ui| is_dismissed(ui, notice)).inner
        });
    }
}
