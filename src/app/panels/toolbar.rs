//! The controls that are used most: running, speed, tools and zoom.

use egui::{Button, ComboBox, DragValue, Slider, Ui};

use crate::app::actions::items;
use crate::app::canvas::Tool;
use crate::app::dialogs::Form;
use crate::app::style::{colour, named};
use crate::app::{Action, Explorer};
use crate::engine::EngineKind;
use crate::session::editing::PasteMode;
use crate::session::{Command, Speed};
use crate::units::grouped;

fn button(explorer: &mut Explorer, ui: &mut Ui, button: Button, action: Action) {
    let hint =
        items().find(|item| item.action == action).map(|item| format!("{}   {}", item.label, item.keys.name(ui.ctx())));
    if ui.add(button.selected(explorer.is_on(action))).on_hover_text(hint.unwrap_or_default()).clicked() {
        explorer.perform(action);
    }
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().slider_width = 72.0;
        let is_moving = explorer.status.is_running || explorer.status.seek.is_some();
        let run = Button::new(if is_moving { "Pause" } else { "Run" })
            .fill(ui.visuals().selection.bg_fill)
            .min_size([58.0, 0.0].into());
        button(explorer, ui, run, Action::RunOrPause);
        button(explorer, ui, Button::new("+1"), Action::Generation);
        button(explorer, ui, Button::new("Step"), Action::Step);
        let step = DragValue::new(&mut explorer.settings.step).range(1..=1_000_000_000_000u64).speed(0.2);
        named(ui.add(step), "Generations in one step", "");
        button(explorer, ui, Button::new("Reset"), Action::Reset);

        ui.separator();
        let mut speed = explorer.speed;
        let slider = named(ui.add(Slider::new(&mut speed.0, 0..=Speed::FULL.0).show_value(false)), "Speed", "+ and -");
        if slider.changed() {
            explorer.set_speed(speed);
        }
        let rate = speed.rate().map_or("full speed".into(), |rate| {
            if rate < 1_000_000 { format!("{} gen/s", grouped(rate)) } else { format!("1e{} gen/s", rate.ilog10()) }
        });
        ui.add_sized([84.0, 20.0], egui::Label::new(rate));

        ui.separator();
        for (name, tool) in [
            ("Draw", Tool::Draw),
            ("Erase", Tool::Erase),
            ("Line", Tool::Line),
            ("Select", Tool::Select),
            ("Pan", Tool::Pan),
        ] {
            button(explorer, ui, Button::new(name), Action::Use(tool));
        }
        if explorer.status.shape.rule.has_colours() {
            let palette = explorer.settings.look.theme.palette();
            let (name, ink) =
                if explorer.paints_second { ("Colour B", palette.second) } else { ("Colour A", palette.live) };
            if ui
                .button(egui::RichText::new(name).color(colour(ink)))
                .on_hover_text("Swap the colour that is painted   C")
                .clicked()
            {
                explorer.perform(Action::SwapColour);
            }
        }
        if explorer.stamp.is_some() {
            let name =
                PasteMode::ALL.iter().find(|(mode, _)| *mode == explorer.paste_mode).map_or("", |(_, name)| name);
            let list = ComboBox::from_id_salt("paste mode").width(78.0).selected_text(name).show_ui(ui, |ui| {
                PasteMode::ALL
                    .into_iter()
                    .for_each(|(mode, name)| drop(ui.selectable_value(&mut explorer.paste_mode, mode, name)));
            });
            named(list.response, "Paste mode", "");
        } else {
            let brush = DragValue::new(&mut explorer.brush).range(1..=256).speed(0.1).prefix("brush ");
            named(ui.add_sized([78.0, 20.0], brush), "Brush size", "");
        }

        ui.separator();
        button(explorer, ui, Button::new("Fit"), Action::Fit);
        let mut power = explorer.camera.zoom.log2();
        let least =
            (explorer.camera.zoom_for(explorer.everything().unwrap_or_default()).log2() - 2.0).min(-6.0).min(power);
        if named(ui.add(Slider::new(&mut power, least..=6.0).show_value(false)), "Zoom", "[ and ]").changed() {
            explorer.zooming = (
                (power - explorer.camera.zoom.log2()) * std::f64::consts::LN_2,
                explorer.camera.size.map(|side| side / 2.0),
            );
        }

        ui.separator();
        button(explorer, ui, Button::new("New…"), Action::Ask(Form::NewUniverse));
        button(explorer, ui, Button::new("Identify"), Action::Identify);
        button(explorer, ui, Button::new("Benchmark"), Action::Ask(Form::Benchmark));
        let is_comparing = explorer.status.comparison.is_some();
        let compare = ui.add(Button::new("Compare").selected(is_comparing));
        if compare
            .on_hover_text(
                "Run the reference engine in step, and mark any cell that differs. The Engine menu picks the engines",
            )
            .clicked()
        {
            // It is the GPU that is most worth checking.
            let (chosen, restores) = (explorer.status.chosen_engine, explorer.restores_auto);
            explorer.restores_auto = !is_comparing && chosen == EngineKind::Auto;
            if explorer.restores_auto {
                explorer.send(Command::SetEngine(EngineKind::Gpu));
            } else if is_comparing && restores && chosen == EngineKind::Gpu {
                explorer.send(Command::SetEngine(EngineKind::Auto));
            }
            explorer.send(Command::Compare((!is_comparing).then_some(EngineKind::Reference)));
        }
    });
}
