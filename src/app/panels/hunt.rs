//! The Hunt panel: soups on a small torus, and the agars that come of them.

use egui::{Label, RichText, ScrollArea, Ui, Vec2};
use foldhash::HashMap;

use crate::Result;
use crate::analysis::hunt::{Find, MAX_SIDE, MAX_SOUPS, Plan};
use crate::app::action::{Action, Actions, AnalysisAction};
use crate::app::hunting::Hunting;
use crate::app::scene::Scene;
use crate::app::services::Services;
use crate::app::thumbnail::{self, Thumbnail};
use crate::app::widgets::{choice, closable_title, density, main_button, number, pair, problem, rule_box};
use crate::format::{Notes, PatternFile};
use crate::rule::Rule;
use crate::units::{grouped, rate};
use crate::universe::{Edges, Point, Rect, Soup, Symmetry, Topology};

const ROW: f32 = 52.0;

struct Fields {
    rule: String,
    size: Point,
    shift: i64,
    symmetry: Symmetry,
    percent: u32,
    seed: u32,
}

impl Default for Fields {
    fn default() -> Self {
        Self { rule: String::new(), size: Point::new(8, 8), shift: 0, symmetry: Symmetry::None, percent: 50, seed: 1 }
    }
}

impl Fields {
    fn show(&mut self, ui: &mut Ui) {
        rule_box(ui, &mut self.rule);
        pair(ui, "Torus", &mut self.size, 1..=MAX_SIDE);
        number(ui, "Shift", &mut self.shift, -MAX_SIDE..=MAX_SIDE);
        choice(ui, "Symmetry", &mut self.symmetry, &Symmetry::ALL);
        density(ui, &mut self.percent);
        number(ui, "Seed", &mut self.seed, 0..=u32::MAX);
    }

    fn plan(&self) -> Result<Plan> {
        let shift = Point::new(self.shift % self.size.x, 0);
        let plan = Plan {
            rule: self.rule.parse()?,
            torus: Topology { size: self.size, edges: Edges::Torus { shift } },
            soup: Soup::new(f64::from(self.percent) / 100.0, self.seed.into())?,
            symmetry: self.symmetry,
            soups: MAX_SOUPS,
        };
        plan.check()?;
        Ok(plan)
    }
}

#[derive(Default)]
pub struct HuntPanel {
    pub hunting: Hunting,
    is_open: bool,
    fields: Fields,
    /// The only period that is listed, unless it is 0.
    period: u32,
    /// By each find's first soup.
    pictures: HashMap<u64, Thumbnail>,
}

impl HuntPanel {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Until there has been a hunt, it offers the two-state rule that is `in_use`.
    pub fn open(&mut self, in_use: &Rule) {
        if !self.hunting.is_under_way() && self.hunting.haul().totals.soups == 0 {
            self.fields.rule = in_use.base().map_or_else(Rule::life, |&base| base.into()).to_string();
        }
        self.is_open = true;
    }

    /// Stops the hunt, and keeps its finds.
    pub fn close(&mut self) {
        self.hunting.stop();
        self.is_open = false;
    }

    pub fn start(&mut self, plan: Plan, services: &Services) {
        self.forget_pictures();
        self.hunting.start(plan, services);
    }

    pub fn forget_pictures(&mut self) {
        self.pictures.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) {
        if closable_title(ui, "Hunt for agars") {
            actions.push(AnalysisAction::CloseHunt);
        }
        let room = (ui.available_height() - 2.0 * ROW).max(ROW);
        ScrollArea::vertical().id_salt("plan").max_height(room).show(ui, |ui| self.controls(ui, actions));
        ui.separator();
        let is_listed = |find: &&Find| self.period == 0 || find.identity.period == Some(self.period.into());
        let finds: Vec<&Find> = self.hunting.haul().finds.iter().filter(is_listed).collect();
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, finds.len(), |ui, rows| {
            for find in &finds[rows] {
                ui.push_id(find.first_soup, |ui| ui.horizontal(|ui| row(ui, find, &mut self.pictures, scene, actions)));
            }
        });
    }

    fn controls(&mut self, ui: &mut Ui, actions: &mut Actions) {
        let is_under_way = self.hunting.is_under_way();
        ui.add_enabled_ui(!is_under_way, |ui| self.fields.show(ui));
        match self.fields.plan() {
            _ if is_under_way => {
                if ui.button("Stop").clicked() {
                    actions.push(AnalysisAction::StopHunt);
                }
            }
            Ok(plan) => {
                if main_button(ui, "Start").clicked() {
                    actions.push(AnalysisAction::StartHunt(Box::new(plan)));
                }
            }
            Err(error) => problem(ui, &error),
        }
        let haul = self.hunting.haul();
        if haul.totals.soups > 0 {
            let speed = rate(haul.totals.soups as f64 / haul.seconds);
            ui.weak(format!("{} agars in {} soups, {speed} a second", grouped(haul.agars), grouped(haul.totals.soups)));
            number(ui, "Period (0: any)", &mut self.period, 0..=u32::MAX);
        }
    }
}

fn row(ui: &mut Ui, find: &Find, pictures: &mut HashMap<u64, Thumbnail>, scene: &Scene, actions: &mut Actions) {
    let Ok(universe) = find.endless() else { return };
    let draw = || scene.thumbnail(&universe, Rect::default().grown(13), ROW as u32);
    let picture = pictures.entry(find.first_soup).or_insert_with(draw);
    thumbnail::show(ui, Some(picture), Vec2::splat(ROW), &scene.palette());
    ui.vertical(|ui| {
        ui.add_space(2.0);
        ui.add(Label::new(RichText::new(find.name()).strong()).truncate());
        ui.horizontal(|ui| {
            if ui.button("Open").on_hover_text("Open it as an endless agar").clicked() {
                let notes = Notes { name: find.name(), ..Notes::default() };
                actions.push(Action::open(PatternFile { universe, notes, ..PatternFile::default() }, true));
            }
            let motion = find.identity.velocity().map(|velocity| format!(", {velocity}"));
            ui.small(format!("seen {} x{}", grouped(find.count), motion.unwrap_or_default()));
        });
    });
}
