//! What the user is told.

use std::time::{Duration, Instant};

use egui::{Align2, Frame, Ui, vec2};

use super::Explorer;
use super::dispatcher::Callback;
use crate::format::Loss;
use crate::{Error, ErrorKind};

const NOTICE_TIME: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Severity {
    /// It fades.
    Remark,
    /// It is about the pattern in hand, and stays until it is dismissed or there is another pattern.
    Warning,
    /// It stays until it is dismissed.
    Error,
}

/// A button on a notice.
pub(super) struct Offer {
    pub label: &'static str,
    pub accept: Callback,
}

pub(super) struct Toast {
    text: String,
    pub severity: Severity,
    offer: Option<Offer>,
    since: Instant,
}

impl Toast {
    /// Returns whether it stays. If its offer is taken, that goes in `accepted`.
    fn show(&mut self, ui: &mut Ui, accepted: &mut Option<Offer>) -> bool {
        if self.severity == Severity::Remark {
            ui.ctx().request_repaint_after(NOTICE_TIME.saturating_sub(self.since.elapsed()));
            return !ui.label(&self.text).clicked();
        }
        ui.colored_label(ui.visuals().warn_fg_color, &self.text);
        let row = ui.horizontal(|ui| {
            if let Some(offer) = self.offer.take_if(|offer| ui.button(offer.label).clicked()) {
                *accepted = Some(offer);
                return false;
            }
            !ui.button("Dismiss").clicked()
        });
        row.inner
    }
}

impl Explorer {
    fn notify(&mut self, text: String, severity: Severity, offer: Option<Offer>) {
        self.notices.retain(|notice| notice.text != text);
        if self.notices.len() >= 3 {
            let remark = self.notices.iter().position(|notice| notice.severity == Severity::Remark);
            self.notices.remove(remark.unwrap_or(0));
        }
        self.notices.push(Toast { text, severity, offer, since: Instant::now() });
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Severity::Remark, None);
    }

    pub(super) fn warn(&mut self, text: String, offer: Option<Offer>) {
        self.notify(text, Severity::Warning, offer);
    }

    /// Says what was dropped in reading, if anything was. `done` starts the sentence.
    pub(super) fn warn_of_losses(&mut self, done: &str, losses: &[Loss]) {
        let clauses: Vec<String> = losses.iter().map(Loss::to_string).collect();
        if !clauses.is_empty() {
            self.warn(format!("{done}, but {}", clauses.join("; ")), None);
        }
    }

    pub(super) fn clear_warnings(&mut self) {
        self.notices.retain(|notice| notice.severity != Severity::Warning);
    }

    pub(super) fn complain(&mut self, error: &Error) {
        let advice = match error.kind() {
            ErrorKind::Memory => ". Nothing is lost: save, or raise Engine > Memory limit and go on",
            ErrorKind::Untrusted => "; see Help > Test this GPU",
            _ => "",
        };
        self.notify(format!("{error}{advice}"), Severity::Error, None);
    }

    /// Over the top of the view.
    pub(super) fn show_notices(&mut self, view: egui::Rect) {
        self.notices.retain(|notice| notice.severity != Severity::Remark || notice.since.elapsed() < NOTICE_TIME);
        let has_dialog = self.dialog.is_some();
        let floats = |notice: &Toast| notice.severity == Severity::Remark || !has_dialog;
        let has_notices = self.notices.iter().any(floats);
        if !has_notices && self.stamp.is_none() {
            return;
        }
        // A notice must be seen over a dialog, but must not cover a menu.
        let order = if has_dialog { egui::Order::Tooltip } else { egui::Order::Middle };
        let area = egui::Area::new(egui::Id::unique("notices"))
            .order(order)
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(view.center_top() + vec2(0.0, 10.0));
        area.default_width(view.width() * 0.7).interactable(has_notices).show(&self.context.clone(), |ui| {
            ui.set_max_width(view.width() * 0.7);
            if self.stamp.is_some() {
                Frame::popup(ui.style()).show(ui, |ui| {
                    ui.label("Click to place.   X and Y flip, < and > rotate, Esc cancels.");
                    if let Some(rule) = self.rule_to_take {
                        ui.label(format!("This empty universe will take its rule, {rule}."));
                    }
                });
            }
            self.list_notices(ui, floats);
        });
    }

    pub(super) fn list_notices(&mut self, ui: &mut Ui, is_listed: impl Fn(&Toast) -> bool) {
        let mut accepted = None;
        self.notices.retain_mut(|notice| {
            !is_listed(notice) || Frame::popup(ui.style()).show(ui, |ui| notice.show(ui, &mut accepted)).inner
        });
        if let Some(offer) = accepted {
            (offer.accept)(self);
        }
    }
}
