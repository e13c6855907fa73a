//! The Hunt panel: soups on a small torus, and the agars that come of them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use egui::{Button, ScrollArea, TextureHandle, Ui, vec2};
use foldhash::HashMap;

use crate::analysis::hunt::{Find, Hunt, MAX_SIDE, MAX_SOUPS, Plan, Totals};
use crate::analysis::velocity;
use crate::app::dialogs::widgets::{choice, density, number, pair, problem};
use crate::app::{Explorer, thumbnail};
use crate::format::{Notes, PatternFile};
use crate::units::{grouped, rate};
use crate::universe::{Edges, Point, Rect, Soup, Symmetry, Topology};

const ROW: f32 = 52.0;
const NEWS_INTERVAL: Duration = Duration::from_millis(200);
/// The most finds that are listed; they are those with the longest periods.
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

pub struct Hunting {
    size: Point,
    shift: i64,
    symmetry: Symmetry,
    percent: u32,
    seed: u32,
    run: Arc<Run>,
    /// By each find's first soup.
    pictures: HashMap<u64, TextureHandle>,
}

impl Default for Hunting {
    fn default() -> Self {
        let run = Arc::new(Run { is_over: true.into(), ..Run::default() });
        Self {
            size: Point::new(8, 8),
            shift: 0,
            symmetry: Symmetry::None,
            percent: 50,
            seed: 1,
            run,
            pictures: HashMap::default(),
        }
    }
}

impl Drop for Hunting {
    fn drop(&mut self) {
        self.run.is_over.store(true, Ordering::Relaxed);
    }
}

impl Hunting {
    fn plan(&self, explorer: &Explorer) -> crate::Result<Plan> {
        let torus =
            Topology { size: self.size, edges: Edges::Torus { shift: Point::new(self.shift % self.size.x, 0) } };
        let soup = Soup::new(f64::from(self.percent) / 100.0, self.seed.into())?;
        let plan = Plan { rule: explorer.status.shape.rule, torus, soup, symmetry: self.symmetry, soups: MAX_SOUPS };
        plan.check().map(|()| plan)
    }

    fn start(&mut self, explorer: &Explorer, plan: Plan) {
        (self.run, self.pictures) = Default::default();
        let (run, resources, postbox) = (self.run.clone(), explorer.resources.clone(), explorer.postbox.clone());
        std::thread::spawn(move || {
            let hunted = Hunt::new(plan, Default::default(), &resources).and_then(|mut hunt| {
                let (began, is_wanted) = (Instant::now(), || !run.is_over.load(Ordering::Relaxed));
                while is_wanted() && !hunt.is_done() {
                    let due = Instant::now() + NEWS_INTERVAL;
                    while Instant::now() < due && !hunt.is_done() && is_wanted() {
                        hunt.go_on(&is_wanted)?;
                    }
                    let (totals, seconds, all) = (hunt.totals(), began.elapsed().as_secs_f64(), hunt.finds());
                    let finds = all.iter().take(MOST_LISTED).map(|&find| find.clone()).collect();
                    *run.news.lock().unwrap_or_else(PoisonError::into_inner) =
                        News { totals, seconds, agars: all.len(), finds };
                    postbox.post(|_| ());
                }
                Ok(())
            });
            run.is_over.store(true, Ordering::Relaxed);
            postbox.post(|explorer| hunted.err().iter().for_each(|error| explorer.complain(error)));
        });
    }
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let Some(mut panel) = explorer.hunting.take() else { return };
    let (is_open, is_over) = (super::title_row(ui, "Hunt for agars"), panel.run.is_over.load(Ordering::Relaxed));
    ui.add_enabled_ui(is_over, |ui| {
        pair(ui, "Torus", &mut panel.size, 1..=MAX_SIDE);
        number(ui, "Shift", &mut panel.shift, -MAX_SIDE..=MAX_SIDE);
        choice(ui, "Symmetry", &mut panel.symmetry, &Symmetry::ALL);
        density(ui, &mut panel.percent);
        number(ui, "Seed", &mut panel.seed, 0..=u32::MAX);
    });
    match panel.plan(explorer) {
        _ if !is_over => panel
            .run
            .is_over
            .store(ui.button("Stop").clicked() | panel.run.is_over.load(Ordering::Relaxed), Ordering::Relaxed),
        Ok(plan) if ui.add(Button::new("Start").fill(ui.visuals().selection.bg_fill)).clicked() => {
            panel.start(explorer, plan)
        }
        Ok(_) => {}
        Err(error) => problem(ui, &error),
    }
    let run = panel.run.clone();
    let news = run.news.lock().unwrap_or_else(PoisonError::into_inner);
    if news.totals.soups > 0 {
        let speed = rate(news.totals.soups as f64 / news.seconds);
        ui.weak(format!("{} agars in {} soups, {speed} a second", grouped(news.agars), grouped(news.totals.soups)));
        ui.separator();
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, news.finds.len(), |ui, rows| {
        for find in &news.finds[rows] {
            ui.push_id(find.first_soup, |ui| ui.horizontal(|ui| row(explorer, ui, find, &mut panel.pictures)));
        }
    });
    explorer.hunting = is_open.then_some(panel);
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
            let motion = find.identity.motion().map(|(offset, period)| format!(", {}", velocity(offset, period)));
            ui.small(format!("seen {} x{}", grouped(find.count), motion.unwrap_or_default()));
        });
    });
}
