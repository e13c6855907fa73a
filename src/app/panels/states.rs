//! The states of a rule that has more than two: their colours, names, keys and counts, and which one is painted.

use egui::{
    Align2, Color32, ColorImage, FontId, Response, ScrollArea, Sense, Stroke, StrokeKind, TextStyle, TextureHandle, Ui,
    Vec2, vec2,
};
use foldhash::HashMap;

use crate::app::action::{Actions, MenuAction, StateChoice, ToolAction};
use crate::app::scene::Scene;
use crate::app::widgets::closable_title;
use crate::render::{Theme, icon};
use crate::rule::{Rule, State};
use crate::units::grouped;

/// With more states than this, they are a grid of swatches and not a list.
const MOST_LISTED: usize = 32;
const ROW_HEIGHT: f32 = 20.0;
const SWATCH: f32 = 15.0;
const GRID_COLUMNS: usize = 10;
const TILE: Vec2 = vec2(20.0, 18.0);

/// It keeps the icons of the states, for as long as the rule and the theme stay the same.
#[derive(Default)]
pub struct StatesPanel {
    rule: Rule,
    theme: Theme,
    icons: HashMap<State, Option<TextureHandle>>,
}

impl StatesPanel {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        let rule = &scene.status().shape.rule;
        if self.rule != *rule || self.theme != scene.theme() {
            *self = Self { rule: rule.clone(), theme: scene.theme(), icons: HashMap::default() };
        }
        if closable_title(ui, "States") {
            actions.push(MenuAction::ToggleStates);
        }
        ui.small("Type a state's number to paint with it.");
        let states: Vec<State> = (0..=State::MAX).take(rule.states()).collect();
        let is_list = states.len() <= MOST_LISTED;
        if !is_list {
            self.row(ui, scene.tools.ink.state(), scene);
        }
        let clicked = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(1.0);
            if is_list { self.list(ui, &states, scene) } else { grid(ui, &states, scene) }
        });
        if let Some(state) = clicked.inner {
            actions.push(ToolAction::ChooseState(StateChoice::Exactly(state)));
        }
    }

    /// Returns the state that was clicked.
    fn list(&mut self, ui: &mut Ui, states: &[State], scene: &Scene) -> Option<State> {
        let mut clicked = None;
        for &state in states {
            if self.row(ui, state, scene).clicked() {
                clicked = Some(state);
            }
        }
        clicked
    }

    fn row(&mut self, ui: &mut Ui, state: State, scene: &Scene) -> Response {
        let draw_icon = || {
            let side = (SWATCH * ui.pixels_per_point()).round() as usize;
            let pixels = icon(&self.rule, state, self.theme, side)?;
            let image = ColorImage::from_rgba_premultiplied([side; 2], pixels.as_flattened());
            Some(ui.ctx().load_texture("icon", image, Default::default()))
        };
        let icon = self.icons.entry(state).or_insert_with(draw_icon);
        row(ui, state, icon.as_ref().filter(|_| scene.settings().look.icons), scene)
    }
}

/// Ten to a row, so that a state's number can be read from its place. Returns the state that was clicked.
fn grid(ui: &mut Ui, states: &[State], scene: &Scene) -> Option<State> {
    ui.spacing_mut().interact_size.y = TILE.y;
    let mut clicked = None;
    for states in states.chunks(GRID_COLUMNS) {
        ui.horizontal(|ui| {
            for &state in states {
                if tile(ui, state, scene).clicked() {
                    clicked = Some(state);
                }
            }
        });
    }
    clicked
}

/// State 0 has no count, since there may be no end of it.
fn count(state: State, scene: &Scene) -> Option<String> {
    let count = scene.status().census.states.get(usize::from(state))?;
    (state != 0).then(|| grouped(count))
}

/// Gives the state's number, name and count to screen readers, and shows them on hover.
fn described(response: Response, state: State, scene: &Scene) -> Response {
    let mut text = format!("State {state}: {}", scene.status().shape.rule.state_name(state));
    if let Some(count) = count(state, scene) {
        text += &format!(" ({count})");
    }
    let is_chosen = state == scene.tools.ink.state();
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::RadioButton, true, is_chosen, &text));
    response.on_hover_text(text)
}

/// A square of a state's colour, outlined so that a dark one is seen on a dark panel.
pub fn paint_swatch(ui: &Ui, rect: egui::Rect, colour: Color32) {
    let outline = Stroke::new(1.0, ui.visuals().weak_text_color().gamma_multiply(0.5));
    ui.painter().rect(rect, 3.0, colour, outline, StrokeKind::Inside);
}

fn row(ui: &mut Ui, state: State, icon: Option<&TextureHandle>, scene: &Scene) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let is_chosen = state == scene.tools.ink.state();
    let look = ui.style().interact_selectable(&response, is_chosen);
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, 4.0, look.weak_bg_fill);
    }
    let at = |x: f32| rect.left_center() + vec2(x, 0.0);
    let font = TextStyle::Body.resolve(ui.style());
    let weak = if is_chosen { look.text_color() } else { ui.visuals().weak_text_color() };
    let swatch = egui::Rect::from_center_size(at(11.0), Vec2::splat(SWATCH));
    match icon {
        Some(icon) => {
            ui.painter().rect_filled(swatch, 0.0, scene.colour_of(0));
            egui::Image::from_texture(icon).paint_at(ui, swatch);
        }
        None => paint_swatch(ui, swatch, scene.colour_of(state)),
    }
    ui.painter().text(at(43.0), Align2::RIGHT_CENTER, state, font.clone(), weak);

    let count = count(state, scene).filter(|count| count != "0").unwrap_or_default();
    let counted = ui.painter().text(at(rect.width() - 5.0), Align2::RIGHT_CENTER, count, font.clone(), weak);
    // A long name gives way to the count.
    let room = rect.with_max_x(counted.left() - 4.0);
    let name = scene.status().shape.rule.state_name(state);
    ui.painter_at(room).text(at(50.0), Align2::LEFT_CENTER, name, font, look.text_color());
    described(response, state, scene)
}

fn tile(ui: &mut Ui, state: State, scene: &Scene) -> Response {
    let (rect, response) = ui.allocate_exact_size(TILE, Sense::click());
    let colour = scene.colour_of(state);
    let ink = if colour.intensity() > 0.45 { Color32::BLACK } else { Color32::WHITE };
    ui.painter().rect_filled(rect, 2.0, colour);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, state, FontId::proportional(9.0), ink);
    if state == scene.tools.ink.state() || response.hovered() {
        let stroke = Stroke::new(2.0, ui.visuals().strong_text_color());
        ui.painter().rect_stroke(rect, 2.0, stroke, StrokeKind::Inside);
    }
    described(response, state, scene)
}
