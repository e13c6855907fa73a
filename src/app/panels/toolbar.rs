//! The controls that are used most: running, speed, tools and zoom.

use egui::{Button, DragValue, Label, Slider, Ui, vec2};
use num_traits::ToPrimitive;

use super::states::paint_swatch;
use crate::app::action::menu::items;
use crate::app::action::{Action, Actions, DocumentAction, Form, MenuAction, Tool, ToolAction, ViewAction};
use crate::app::scene::Scene;
use crate::app::settings::Settings;
use crate::app::widgets::{list, named};
use crate::session::edit::MAX_BRUSH;
use crate::session::{PasteMode, Speed};
use crate::units::{grouped, parse_generations};

const TOOLS: [(Tool, &str); 5] =
    [(Tool::Draw, "Draw"), (Tool::Erase, "Erase"), (Tool::Line, "Line"), (Tool::Select, "Select"), (Tool::Pan, "Pan")];
const LONGEST_STEP: u64 = 1_000_000_000_000;
/// The zoom slider reaches at least this many doublings to each side of one pixel a cell.
const ZOOM_DOUBLINGS: f64 = 6.0;

pub fn show(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().slider_width = 72.0;
        running(ui, scene, actions);
        ui.separator();
        speed(ui, scene, actions);
        ui.separator();
        tools(ui, scene, actions);
        ui.separator();
        zoom(ui, scene, actions);
        ui.separator();
        shortcuts(ui, scene, actions);
    });
}

/// A button that does the same as an item of a menu, and names that on hover.
fn button(ui: &mut Ui, button: Button, action: MenuAction, scene: &Scene, actions: &mut Actions) {
    let item = items().find(|item| item.action == action);
    let hint = item.map(|item| format!("{}   {}", item.label, item.keys.name(ui.ctx())));
    if ui.add(button.selected(scene.is_on(action))).on_hover_text(hint.unwrap_or_default()).clicked() {
        actions.push(action);
    }
}

fn running(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let label = if scene.status().is_moving() { "Pause" } else { "Run" };
    let run = Button::new(label).fill(ui.visuals().selection.bg_fill).min_size(vec2(58.0, 0.0));
    button(ui, run, MenuAction::RunOrPause, scene, actions);
    button(ui, Button::new("+1"), MenuAction::Generation, scene, actions);
    button(ui, Button::new("Step"), MenuAction::Step, scene, actions);
    step_size(ui, scene, actions);
    button(ui, Button::new("Reset"), MenuAction::Reset, scene, actions);
}

/// The generations in a step, and whether a run goes by such steps too.
fn step_size(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let mut step = scene.settings().step;
    let parse = |text: &str| parse_generations(text.trim()).ok()?.to_f64();
    let field = DragValue::new(&mut step).range(1..=LONGEST_STEP).speed(0.2).custom_parser(parse);
    named(ui.add(field), "Generations in one step", "Such as 30, 1e6 or 2^16");
    if step != scene.settings().step {
        actions.push(Action::ChangeSettings(Settings { step, ..scene.settings().clone() }));
    }

    let old_step = scene.services.document.fixed_step();
    let toggle = ui.add(Button::new("Fix").selected(old_step.is_some()));
    let is_toggled = named(toggle, "Run in fixed steps", "Each picture is one step after the last").clicked();
    let fixed_step = (old_step.is_some() != is_toggled).then_some(step);
    if fixed_step != old_step {
        actions.push(DocumentAction::SetFixedStep(fixed_step));
    }
}

fn speed(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let mut speed = scene.services.document.speed();
    let slider = ui.add(Slider::new(&mut speed.0, 0..=Speed::FULL.0).show_value(false));
    if named(slider, "Speed", "+ and -").changed() {
        actions.push(DocumentAction::SetSpeed(speed));
    }
    let is_in_steps = scene.services.document.fixed_step().is_some();
    let rate = match speed.rate() {
        Some(_) if is_in_steps => format!("{} steps/s", speed.steps_a_second()),
        None => "full speed".into(),
        Some(rate @ ..1_000_000) => format!("{} gen/s", grouped(rate)),
        Some(rate) => format!("1e{} gen/s", rate.ilog10()),
    };
    ui.add_sized([84.0, 20.0], Label::new(rate));
}

fn tools(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    for (tool, name) in TOOLS {
        button(ui, Button::new(name), MenuAction::Use(tool), scene, actions);
    }
    if scene.status().shape.rule.has_many_states() {
        button(ui, Button::new("Pick"), MenuAction::Use(Tool::Eyedropper), scene, actions);
        state_button(ui, scene, actions);
    }
    if scene.tools.hand.stamp().is_some() {
        let mut mode = scene.tools.paste_mode();
        named(list(ui, "paste mode", 78.0, &mut mode, &PasteMode::ALL), "Paste mode", "");
        if mode != scene.tools.paste_mode() {
            actions.push(ToolAction::SetPasteMode(mode));
        }
    } else {
        let mut brush = scene.tools.brush();
        let field = DragValue::new(&mut brush).range(1..=MAX_BRUSH).speed(0.1).prefix("brush ");
        named(ui.add_sized([78.0, 20.0], field), "Brush size", "");
        if brush != scene.tools.brush() {
            actions.push(ToolAction::SetBrush(brush));
        }
    }
}

/// Shows the state that is painted, and opens or closes the States panel.
fn state_button(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    let state = scene.tools.ink.state();
    let response = ui.add(Button::new("").min_size(vec2(26.0, 0.0)));
    paint_swatch(ui, response.rect.shrink(4.0), scene.colour_of(state));
    let name = format!("Painting state {state}: {}", scene.status().shape.rule.state_name(state));
    if named(response, &name, "Click to show or hide the states").clicked() {
        actions.push(MenuAction::ToggleStates);
    }
}

fn zoom(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    button(ui, Button::new("Fit"), MenuAction::Fit, scene, actions);
    let camera = scene.view.camera();
    let mut doublings = camera.zoom.log2();
    let fitting_zoom = camera.zoom_for(scene.view.everything(scene.status()).unwrap_or_default());
    let least = (fitting_zoom / 4.0).log2().min(-ZOOM_DOUBLINGS).min(doublings);
    let slider = ui.add(Slider::new(&mut doublings, least..=ZOOM_DOUBLINGS).show_value(false));
    if named(slider, "Zoom", "[ and ]").changed() {
        actions.push(ViewAction::EaseZoomTo(doublings.exp2()));
    }
}

fn shortcuts(ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
    button(ui, Button::new("New…"), MenuAction::Ask(Form::NewUniverse), scene, actions);
    button(ui, Button::new("Identify"), MenuAction::Identify, scene, actions);
    button(ui, Button::new("Benchmark"), MenuAction::Ask(Form::Benchmark), scene, actions);
    let compare = ui.add(Button::new("Compare").selected(scene.status().comparison.is_some()));
    let hint = "Run the reference engine in step, and mark any cell that differs. The Engine menu picks the engines";
    if compare.on_hover_text(hint).clicked() {
        actions.push(DocumentAction::ToggleCompare);
    }
}
