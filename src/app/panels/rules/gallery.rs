//! Named rules by family, each shown running.

use egui::{Label, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use foldhash::HashMap;

use super::preview::{Preview, SIDE};
use crate::app::action::{Action, Actions};
use crate::app::jobs::Job;
use crate::app::scene::Scene;
use crate::app::services::Services;
use crate::app::style::colour;
use crate::app::thumbnail;
use crate::rule::{Family, Rule};
use crate::session::Edit;

const COLUMNS: usize = 3;
const NAME_HEIGHT: f32 = 18.0;
const MARKED_RULES: [&str; 4] = ["LifeHistory", "LifeSuper", "LifeInvestigator", "Immigration"];

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    LifeLike,
    Generations,
    Marks,
    Ranged,
    Tables,
}

/// Each with its name, and what it holds.
const SHELVES: [(Shelf, &str, &str); 5] = [
    (Shelf::LifeLike, "Life-like", "Cells are born and survive by their nearest neighbours"),
    (Shelf::Generations, "Generations", "Cells fade through more states as they die"),
    (Shelf::Marks, "Marks", "Life, with marks or colours"),
    (Shelf::Ranged, "Larger", "Larger than Life: cells count a wide neighbourhood"),
    (Shelf::Tables, "Tables", "Rule files. Paste or drop one to add it"),
];

impl Shelf {
    fn of(rule: &Rule) -> Self {
        match rule.family() {
            Some(Family::Generations(_)) => Self::Generations,
            Some(_) => Self::Marks,
            None if rule.ranged().is_some() => Self::Ranged,
            None if rule.file().is_some() => Self::Tables,
            None => Self::LifeLike,
        }
    }
}

struct Named {
    name: String,
    shelf: Shelf,
}

fn built_in_rules() -> Vec<Named> {
    let spelt_out = Rule::well_known().iter().map(|&(name, _)| name).chain(MARKED_RULES);
    let spelt_out =
        spelt_out.filter_map(|name| Some(Named { name: name.into(), shelf: Shelf::of(&name.parse().ok()?) }));
    spelt_out.chain(Rule::built_in_files().map(|name| Named { name: name.into(), shelf: Shelf::Tables })).collect()
}

/// The rules in the user's folders, but for those whose names already mean something.
fn list_files(services: &Services) -> Job<Vec<Named>> {
    let folders = services.rule_folders.clone();
    services.jobs.spawn(move |_| {
        let names = folders.list().into_iter().filter(|name| name.parse::<Rule>().is_err());
        names.map(|name| Named { name, shelf: Shelf::Tables }).collect()
    })
}

pub struct Gallery {
    shelf: Shelf,
    rules: Vec<Named>,
    listing: Job<Vec<Named>>,
    /// Of the rules that are in sight, by name.
    previews: HashMap<String, Preview>,
    /// The name of a rule that was clicked before it had been loaded.
    chosen: Option<String>,
}

impl Gallery {
    /// It opens at the family of the rule in use.
    pub fn new(services: &Services) -> Self {
        Self {
            shelf: Shelf::of(&services.status().shape.rule),
            rules: built_in_rules(),
            listing: list_files(services),
            previews: HashMap::default(),
            chosen: None,
        }
    }

    /// Call when the folders have changed.
    pub fn refresh(&mut self, services: &Services) {
        *self = Self { shelf: self.shelf, ..Self::new(services) };
    }

    pub fn stop_previews(&mut self) {
        self.previews.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        self.rules.extend(self.listing.poll().unwrap_or_default());
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for (shelf, name, description) in SHELVES {
                ui.selectable_value(&mut self.shelf, shelf, name).on_hover_text(description);
            }
        });
        let names: Vec<&String> =
            self.rules.iter().filter(|rule| rule.shelf == self.shelf).map(|rule| &rule.name).collect();
        let rows: Vec<&[&String]> = names.chunks(COLUMNS).collect();
        // Those that do not come back into this are out of sight, and stop.
        let mut running = std::mem::take(&mut self.previews);
        let list = ScrollArea::vertical().id_salt(self.shelf as usize).auto_shrink(false);
        list.show_rows(ui, SIDE as f32 + NAME_HEIGHT, rows.len(), |ui, in_sight| {
            for row in &rows[in_sight] {
                ui.horizontal(|ui| {
                    for &name in *row {
                        let mut preview = running.remove(name).unwrap_or_else(|| Preview::start(name, scene));
                        preview.collect();
                        if ui.push_id(name, |ui| tile(ui, name, &preview, scene)).inner {
                            self.chosen = Some(name.clone());
                        }
                        self.previews.insert(name.clone(), preview);
                    }
                });
            }
        });
        self.use_the_chosen_rule(actions);
    }

    fn use_the_chosen_rule(&mut self, actions: &mut Actions) {
        let Some(name) = self.chosen.take() else { return };
        match self.previews.get(&name).map(|preview| &preview.rule) {
            Some(Some(Ok(rule))) => actions.push(Edit::SetRule(rule.clone())),
            Some(Some(Err(error))) => actions.push(Action::Complain(error.clone())),
            Some(None) => self.chosen = Some(name),
            None => {}
        }
    }
}

/// Says whether it was clicked.
fn tile(ui: &mut Ui, name: &str, preview: &Preview, scene: &Scene) -> bool {
    let side = SIDE as f32;
    let palette = scene.palette();
    let drawn =
        ui.allocate_ui_with_layout(vec2(side, side + NAME_HEIGHT), egui::Layout::top_down(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.set_min_size(vec2(side, side + NAME_HEIGHT));
            thumbnail::show(ui, preview.picture.as_ref(), Vec2::splat(side), &palette);
            ui.add(Label::new(RichText::new(name).size(12.0)).truncate().show_tooltip_when_elided(false));
        });
    let rect = drawn.response.rect;
    let response = ui.interact(rect, ui.scope_id().with("tile"), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));

    let is_in_use = matches!(&preview.rule, Some(Ok(rule)) if *rule == scene.status().shape.rule);
    if is_in_use || response.hovered() {
        let stroke = Stroke::new(if is_in_use { 2.0 } else { 1.0 }, colour(palette.accent));
        ui.painter().rect_stroke(
            egui::Rect::from_min_size(rect.min, Vec2::splat(side)),
            3.0,
            stroke,
            StrokeKind::Inside,
        );
    }
    let hint = match &preview.rule {
        Some(Ok(rule)) if rule.to_string() != name => format!("{name}\n{rule}"),
        Some(Err(error)) => format!("{name}\n{error}"),
        _ => name.into(),
    };
    response.on_hover_text(hint).clicked()
}
