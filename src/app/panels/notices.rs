//! Notices, over the top of the view or inside a dialog.

use egui::{Align2, Area, Frame, Id, Order, Ui, vec2};

use crate::app::action::{Action, Actions};
use crate::app::notices::{Severity, Toast};
use crate::app::scene::Scene;

/// With a dialog open, only remarks float over it. It shows errors itself, and warnings wait.
pub fn show(ui: &Ui, view: egui::Rect, scene: &Scene, has_dialog: bool, actions: &mut Actions) {
    let floats = |toast: &&Toast| toast.severity == Severity::Remark || !has_dialog;
    let toasts: Vec<&Toast> = scene.services.notices.iter().filter(floats).collect();
    let hand = &scene.tools.hand;
    if toasts.is_empty() && hand.stamp().is_none() {
        return;
    }
    let width = view.width() * 0.7;
    let area = Area::new(Id::unique("notices"))
        // A notice must be seen over a dialog, but must not cover a menu.
        .order(if has_dialog { Order::Tooltip } else { Order::Middle })
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(view.center_top() + vec2(0.0, 10.0))
        .default_width(width)
        .interactable(!toasts.is_empty());
    area.show(ui.ctx(), |ui| {
        ui.set_max_width(width);
        if hand.stamp().is_some() {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.label("Click to place.   X and Y flip, < and > rotate, Esc cancels.");
                if let Some(rule) = hand.rule_to_take() {
                    ui.label(format!("This empty universe will take its rule, {rule}."));
                }
            });
        }
        for toast in toasts {
            show_toast(ui, toast, actions);
        }
    });
}

pub fn show_toast(ui: &mut Ui, toast: &Toast, actions: &mut Actions) {
    Frame::popup(ui.style()).show(ui, |ui| {
        if let Some(time_left) = toast.time_left() {
            ui.ctx().request_repaint_after(time_left);
            if ui.label(&toast.text).clicked() {
                actions.push(Action::DismissNotice(toast.text.clone()));
            }
            return;
        }
        ui.colored_label(ui.visuals().warn_fg_color, &toast.text);
        ui.horizontal(|ui| {
            if let Some(offer) = &toast.offer
                && ui.button(offer.label).clicked()
            {
                actions.push(Action::AcceptOffer(toast.text.clone()));
            }
            if ui.button("Dismiss").clicked() {
                actions.push(Action::DismissNotice(toast.text.clone()));
            }
        });
    });
}
