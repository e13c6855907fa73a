//! The Hunt panel: soups on a small torus, and the agars that come of them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use egui::{Button, ScrollArea, TextureHandle, Ui, vec2};
use foldhash::HashMap;

use crate::analysis::hunt::{Find, Hunt, MAX_SIDE, MAX_SOUPS, Plan, Totals};
use crate::app::dialogs::widgets::{choice, density, number, pair, problem, rule_box};
use crate::app::{Explorer, thumbnail};
use crate::format::{Notes, PatternFile};
use crate::rule::Rule;
use crate::units::{grouped, rate};
use crate::universe::{Edges, Point, Rect, Soup, Symmetry, Topology};

const ROW: f32 = 52.0;
const NEWS_INTERVAL: Duration = Duration::from_millis(200);
/// The most finds that are listed while a hunt goes on; they are those with the longest periods.
const MOST_LISTED: usize = 2000;

#[derive(Default)]
struct News {
    totals: Totals,
    seconds: f64,
    agars: usize,
    finds: Vec<Find>,
}

#[derive(Default)]
struct Run {
    news: Mutex<News>,
    is_over: AtomicBool,
}

impl Run {
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Closing the panel stops the hunt, and keeps its finds.
pub struct Hunting {
    pub(super) is_shown: bool,
    rule: String,
    size: Point,
    shift: i64,
    symmetry: Symmetry,
    percent: u32,
    seed: u32,
    /// The only period that is listed, unless it is 0.
    period: u32,
    run: Arc<Run>,
    /// By each find's first soup.
    pictures: HashMap<u64, TextureHandle>,
}

impl Default for Hunting {
    fn default() -> Self {
        let run = Arc::new(Run { is_over: true.into(), ..Run::default() });
        Self {
            is_shown: false,
            rule: String::new(),
            size: Point::new(8, 8),
            shift: 0,
            symmetry: Symmetry::None,
            percent: 50,
            seed: 1,
            period: 0,
            run,
            pictures: HashMap::default(),
        }
    }
}

impl Drop for Hunting {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Hunting {
    /// Until there has been a hunt, it offers the rule that is `in_use`.
    pub(in crate::app) fn open(&mut self, in_use: Rule) {
        if !self.is_under_way() && self.run.news().totals.soups == 0 {
            self.rule = if in_use.variation().is_none() { in_use } else { Rule::life() }.to_string();
        }
        self.is_shown = true;
    }

    pub(super) fn is_under_way(&self) -> bool {
        !self.run.is_over.load(Ordering::Relaxed)
    }

    fn stop(&self) {
        self.run.is_over.store(true, Ordering::Relaxed);
    }

    fn plan(&self) -> crate::Result<Plan> {
        let torus =
            Topology { size: self.size, edges: Edges::Torus { shift: Point::new(self.shift % self.size.x, 0) } };
        let soup = Soup::new(f64::from(self.percent) / 100.0, self.seed.into())?;
        let plan = Plan { rule: self.rule.parse()?, torus, soup, symmetry: self.symmetry, soups: MAX_SOUPS };
        plan.check().map(|()| plan)
    }

    fn start(&mut self, explorer: &Explorer, plan: Plan) {
        (self.run, self.pictures) = Default::default();
        let (run, resources, dispatcher) = (self.run.clone(), explorer.resources.clone(), explorer.dispatcher.clone());
        std::thread::spawn(move || {
            let hunted = Hunt::new(plan, Default::default(), &resources).and_then(|mut hunt| {
                let (began, is_wanted) = (Instant::now(), || !run.is_over.load(Ordering::Relaxed));
                let mut is_last = false;
                while !is_last {
                    let due = Instant::now() + NEWS_INTERVAL;
                    while Instant::now() < due && !hunt.is_done() && is_wanted() {
                        hunt.go_on(&is_wanted)?;
                    }
                    let (totals, seconds, all) = (hunt.totals(), began.elapsed().as_secs_f64(), hunt.finds());
                    is_last = hunt.is_done() || !is_wanted();
                    let finds = all
                        .iter()
                        .take(if is_last { all.len() } else { MOST_LISTED })
                        .map(|&find| find.clone())
                        .collect();
                    *run.news() = News { totals, seconds, agars: all.len(), finds };
                    dispatcher.post(|_| ());
                }
                Ok(())
            });
            run.is_over.store(true, Ordering::Relaxed);
            dispatcher.post(|explorer| hunted.err().iter().for_each(|error| explorer.complain(error)));
        });
    }
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let mut panel = std::mem::take(&mut explorer.hunting);
    panel.is_shown = super::title_row(ui, "Hunt for agars");
    if !panel.is_shown {
        panel.stop();
    }
    let room = (ui.available_height() - 2.0 * ROW).max(ROW);
    ScrollArea::vertical().id_salt("plan").max_height(room).show(ui, |ui| controls(explorer, ui, &mut panel));
    let run = panel.run.clone();
    let news = run.news();
    let is_listed = |find: &&Find| panel.period == 0 || find.identity.period == Some(panel.period.into());
    let finds: Vec<&Find> = news.finds.iter().filter(is_listed).collect();
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, finds.len(), |ui, rows| {
        for find in &finds[rows] {
            ui.push_id(find.first_soup, |ui| ui.horizontal(|ui| row(explorer, ui, find, &mut panel.pictures)));
        }
    });
    explorer.hunting = panel;
}

fn controls(explorer: &Explorer, ui: &mut Ui, panel: &mut Hunting) {
    ui.add_enabled_ui(!panel.is_under_way(), |ui| {
        rule_box(ui, &mut panel.rule);
        pair(ui, "Torus", &mut panel.size, 1..=MAX_SIDE);
        number(ui, "Shift", &mut panel.shift, -MAX_SIDE..=MAX_SIDE);
        choice(ui, "Symmetry", &mut panel.symmetry, &Symmetry::ALL);
        density(ui, &mut panel.percent);
        number(ui, "Seed", &mut panel.seed, 0..=u32::MAX);
    });
    if panel.is_under_way() {
        ui.button("Stop").clicked().then(|| panel.stop());
    } else {
        match panel.plan() {
            Ok(plan) if ui.add(Button::new("Start").fill(ui.visuals().selection.bg_fill)).clicked() => {
                panel.start(explorer, plan)
            }
            Ok(_) => {}
            Err(error) => problem(ui, &error),
        }
    }
    let news = panel.run.news();
    if news.totals.soups > 0 {
        let speed = rate(news.totals.soups as f64 / news.seconds);
        ui.weak(format!("{} agars in {} soups, {speed} a second", grouped(news.agars), grouped(news.totals.soups)));
        number(ui, "Period (0: any)", &mut panel.period, 0..=u32::MAX);
    }
}

fn row(explorer: &mut Explorer, ui: &mut Ui, find: &Find, pictures: &mut HashMap<u64, TextureHandle>) {
    let Ok(endless) = find.endless() else { return };
    let picture = pictures.entry(find.first_soup).or_insert_with(|| {
        thumbnail::upload(ui.ctx(), thumbnail::of(&endless, Rect::default().grown(13), ROW as u32).0)
    });
    thumbnail::show(ui, Some(picture), vec2(ROW, ROW), explorer.settings.look.theme);
    ui.vertical(|ui| {
        ui.add_space(2.0);
        ui.add(egui::Label::new(egui::RichText::new(find.name()).strong()).truncate());
        ui.horizontal(|ui| {
            if ui.button("Open").on_hover_text("Open it as an endless agar").clicked() {
                let notes = Notes { name: find.name(), ..Notes::default() };
                explorer.open_with(None, true, move || {
                    Ok(PatternFile { universe: endless, notes, ..PatternFile::default() })
                });
            }
            let motion = find.identity.velocity().map(|velocity| format!(", {velocity}"));
            ui.small(format!("seen {} x{}", grouped(find.count), motion.unwrap_or_default()));
        });
    });
}
