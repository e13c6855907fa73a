//! The Identify panel: what the selection or the universe is, with its census.

use std::sync::atomic::Ordering;
use std::time::Duration;

use egui::{Button, Grid, Label, ProgressBar, RichText, ScrollArea, TextureHandle, Ui, vec2};

use crate::analysis::{Identity, Limits, Species};
use crate::app::identifying::{Mark, Subject};
use crate::app::{Explorer, thumbnail};
use crate::render::Follow;
use crate::session::Command;
use crate::units::grouped;
use crate::universe::{Point, Rect, Universe};

const ROW: f32 = 30.0;

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let Some(mut panel) = explorer.identifying.take() else { return };
    let is_open = super::title_row(ui, "Identify");
    if explorer.hunting.is_under_way() {
        ui.weak("The hunt is still going on. Close this to see it.");
    }
    match &mut panel.answer {
        None => {
            let generation = panel.progress.generation.load(Ordering::Relaxed);
            let share = panel.began.elapsed().div_duration_f32(panel.time);
            ui.add(ProgressBar::new(share).text(format!("generation {}", grouped(generation))));
            if ui.button("Cancel").clicked() {
                panel.cancel();
            }
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        Some((subject, identity, pictures)) => {
            let census = identity.listed_census();
            let room = ui.available_height()
                - (census.map_or(0, <[_]>::len) as f32 * (ROW + 8.0)).min(ui.available_height() / 3.0);
            ScrollArea::vertical().id_salt("answer").max_height(room).show(ui, |ui| {
                let what = if subject.is_selection { "The selection, by itself," } else { "The universe" };
                let edited = if explorer.is_still(subject) { "" } else { ", as it was then" };
                ui.weak(format!("{what} at generation {}{edited}", grouped(&subject.universe.generation)));
                let is_cancelled = identity.looked.is_some() && panel.progress.is_cancelled.load(Ordering::Relaxed);
                let headline = if is_cancelled { "Cancelled, so unknown".into() } else { identity.headline() };
                ui.add(Label::new(RichText::new(headline).heading()).wrap());
                facts(ui, identity);
                ui.horizontal_wrapped(|ui| {
                    if ui.button("Identify again").clicked() {
                        explorer.identify(Limits::default().time);
                    }
                    if identity.looked.is_some() && ui.button("Look longer").clicked() {
                        explorer.identify(panel.time.saturating_mul(10));
                    }
                    offers(explorer, ui, subject, identity);
                });
            });
            if let Some(row) = census.and_then(|census| census_list(explorer, ui, census, pictures, panel.marked)) {
                panel.marked = visit(explorer, subject, identity, row, panel.marked);
            }
        }
    }
    // A button may have started the next one.
    explorer.identifying = explorer.identifying.take().or(is_open.then_some(panel));
}

/// Returns the row that was clicked.
fn census_list(
    explorer: &Explorer,
    ui: &mut Ui,
    census: &[Species],
    pictures: &mut Vec<Option<TextureHandle>>,
    marked: Mark,
) -> Option<usize> {
    ui.separator();
    pictures.resize(census.len(), None);
    let list = ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, census.len(), |ui, rows| {
        let is_marked = |row: usize| marked.is_some_and(|(marked, _)| marked == row);
        rows.fold(None, |clicked, row| {
            census_row(explorer, ui, &census[row], &mut pictures[row], is_marked(row)).then_some(row).or(clicked)
        })
    });
    list.inner
}

/// The first click on a row shows all of its objects, and each later one goes to the next.
fn visit(explorer: &mut Explorer, subject: &Subject, identity: &Identity, row: usize, marked: Mark) -> Mark {
    if let Some(obstacle) = explorer.obstacle(subject, identity) {
        explorer.say(obstacle);
        return None;
    }
    let (sightings, visited) = (&identity.census.as_ref()?[row].sightings, marked.filter(|&(marked, _)| marked == row));
    let next = visited.map(|(_, last)| last.map_or(0, |last| (last + 1) % sightings.len()));
    let shown = sightings.iter().enumerate().filter(|&(number, _)| next.is_none_or(|next| next == number));
    explorer.camera.fit(Rect::around(shown.map(|(_, sighting)| sighting.bounds)).unwrap_or_default().grown(16));
    explorer.follow = Follow::Nothing;
    // Going to a generation passes any edit that was made in it.
    if subject.settled(identity) != explorer.status.shape.generation {
        explorer.send(Command::GoTo(subject.settled(identity)));
    }
    Some((row, next))
}

fn facts(ui: &mut Ui, identity: &Identity) {
    Grid::new("facts").num_columns(2).striped(true).show(ui, |ui| {
        for (label, value) in identity.facts() {
            ui.weak(label);
            if label != "Apgcode" {
                ui.add(Label::new(value).wrap());
            } else if ui.add(Button::new(&value).truncate()).on_hover_text("Copy").clicked() {
                ui.ctx().copy_text(value);
            }
            ui.end_row();
        }
    });
}

/// What can be done with a fuse, or with anything else that moves.
fn offers(explorer: &mut Explorer, ui: &mut Ui, subject: &Subject, identity: &Identity) {
    let is_endless = !subject.is_selection && explorer.status.shape.background.is_some();
    if !explorer.is_still(subject) {
        return;
    }
    let replaces = |ui: &mut Ui, label: &str| {
        ui.button(label).on_hover_text("Nothing else is kept. Undo brings it all back").clicked()
    };
    if explorer.obstacle(subject, identity).is_some() && replaces(ui, "Isolate it") {
        explorer.go_on_with(subject.universe.clone());
    }
    let finite_burn = identity.burn.as_ref().filter(|_| !is_endless);
    if let Some(burn) = finite_burn.filter(|_| replaces(ui, "Make it endless")) {
        explorer.go_on_with(Universe { generation: subject.universe.generation.clone(), ..burn.endless.clone() });
    }
    let motion = identity.burn.as_ref().map(|burn| (burn.displacement, burn.period)).or(identity.motion());
    let Some((offset, Ok(period))) = motion.map(|(offset, period)| (offset, period.try_into())) else { return };
    let follow =
        if identity.burn.is_some() && is_endless { Follow::BurningEnd } else { Follow::Drift { offset, period } };
    let (began, now) = (&subject.universe.generation, &explorer.status.shape.generation);
    let (since, lifespan) =
        (u64::try_from(now.max(began) - began).unwrap_or(u64::MAX), identity.lifespan.unwrap_or(u64::MAX));
    let has_burnt_out = finite_burn.is_some() && since >= lifespan && explorer.follow == follow;
    if ui.add(Button::new("Follow").selected(explorer.follow == follow)).clicked() || has_burnt_out {
        explorer.follow = if explorer.follow == follow { Follow::Nothing } else { follow };
        if let Some(burn) = finite_burn {
            let front = burn.front_after(since.min(lifespan).try_into().unwrap_or(0));
            let Rect { min, max } = subject.universe.cells.bounds().unwrap_or_default();
            explorer.camera.centre = Point::new(front.x.clamp(min.x, max.x), front.y.clamp(min.y, max.y));
        }
    }
}

/// Says whether it was clicked.
fn census_row(
    explorer: &Explorer,
    ui: &mut Ui,
    species: &Species,
    picture: &mut Option<TextureHandle>,
    is_marked: bool,
) -> bool {
    let picture = picture.get_or_insert_with(|| {
        let (universe, bounds) =
            (Universe::plane(Default::default(), species.specimen.clone()), species.specimen.bounds());
        thumbnail::upload(ui.ctx(), thumbnail::of(&universe, bounds.unwrap_or_default().grown(1), ROW as u32).0)
    });
    let row = ui.horizontal(|ui| {
        thumbnail::show(ui, Some(picture), vec2(ROW, ROW), explorer.settings.look.theme);
        let text = format!("{} x {}", grouped(species.sightings.len()), species.name);
        let button = Button::selectable(is_marked, text)
            .right_text(RichText::new(species.directions()).small().weak())
            .truncate();
        ui.add(button.min_size(vec2(ui.available_width(), ROW)))
            .on_hover_text("Show them. Click again to visit each in turn")
    });
    row.inner.clicked()
}
