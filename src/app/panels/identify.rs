//! The Identify panel: what the selection or the universe is, with its census.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use egui::{Button, Grid, Label, ProgressBar, RichText, ScrollArea, TextureHandle, Ui, vec2};
use num_bigint::BigUint;

use crate::analysis::{Identity, Limits, Species, identify};
use crate::app::{Explorer, thumbnail};

use crate::render::Follow;
use crate::session::Command;
use crate::units::grouped;
use crate::universe::{Point, Rect, Universe};

const ROW: f32 = 30.0;

/// What was asked about.
#[derive(Clone)]
struct Subject {
    selection: Option<Rect>,
    generation: BigUint,
    /// The document and the revision that the answer is true of.
    version: [u64; 2],
}

#[derive(Default)]
struct Progress {
    generation: AtomicU64,
    is_cancelled: AtomicBool,
}

pub struct Identifying {
    progress: Arc<Progress>,
    began: Instant,
    time: Duration,
    answer: Option<(Subject, Identity, Vec<Option<TextureHandle>>)>,
    /// The census row that is marked in the view, and which of its objects was last gone to.
    marked: Option<(usize, Option<usize>)>,
}

impl Drop for Identifying {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Explorer {
    pub(in crate::app) fn identify(&mut self, time: Duration) {
        let (progress, selection) = (Arc::new(Progress::default()), self.selection);

        self.identifying =
            Some(Identifying { progress: progress.clone(), began: Instant::now(), time, answer: None, marked: None });
        let (postbox, resources) = (self.postbox.clone(), self.resources.clone());
        self.send(Command::Run(false));
        self.send(Command::Save(Box::new(move |universe, _, version| {
            let watched = progress.clone();
            let work = move || {
                let whole = universe?;
                let universe = match selection {
                    None => whole,
                    Some(rect) => Universe {
                        generation: whole.generation.clone(),
                        ..Universe::plane(whole.rule, whole.unfolded_region(rect)?)
                    },
                };
                let identity =
                    identify(&universe, &resources, Limits { time, ..Limits::default() }, &mut |generation| {
                        watched.generation.store(generation, Ordering::Relaxed);
                        !watched.is_cancelled.load(Ordering::Relaxed)
                    })?;
                Ok((Subject { selection, generation: universe.generation, version }, identity))
            };
            postbox.spawn(
                move || Ok(work()),
                move |explorer, answer: crate::Result<_>| {
                    let Some(panel) =
                        explorer.identifying.as_mut().filter(|panel| Arc::ptr_eq(&panel.progress, &progress))
                    else {
                        return;
                    };
                    match answer {
                        Ok((subject, identity)) => panel.answer = Some((subject, identity, Vec::new())),
                        Err(error) => {
                            explorer.identifying = None;
                            explorer.complain(&error);
                        }
                    }
                },
            );
        })));
    }

    /// Where the objects of the marked census row are now. Ships are moved on; an edit makes it all out of date.
    pub(in crate::app) fn marked_objects(&self) -> Vec<Rect> {
        let found = self.identifying.as_ref().and_then(|panel| Some((panel.answer.as_ref()?, panel.marked?.0)));
        let Some(((subject, identity, _), row)) = found.filter(|((subject, ..), _)| self.is_still(subject)) else {
            return Vec::new();
        };
        let (settled, now) = (&subject.generation + identity.lifespan.unwrap_or(0), &self.status.shape.generation);
        let since = (*now >= settled).then(|| u32::try_from(now - settled).ok()).flatten();
        let Some((species, since)) = identity.census.as_ref().map(|census| &census[row]).zip(since) else {
            return Vec::new();
        };
        let travel = |displacement: Point| displacement.map(|n| n * i64::from(since) / species.period as i64);
        species.sightings.iter().map(|sighting| sighting.bounds.moved(travel(sighting.displacement))).collect()
    }

    fn is_still(&self, subject: &Subject) -> bool {
        subject.version == [self.status.document, self.status.revision]
    }
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let Some(mut panel) = explorer.identifying.take() else { return };
    let (mut again, is_open) = (None, super::title_row(ui, "Identify"));
    match &mut panel.answer {
        None => {
            let generation = panel.progress.generation.load(Ordering::Relaxed);
            let share = panel.began.elapsed().div_duration_f32(panel.time);
            ui.add(ProgressBar::new(share).text(format!("generation {}", grouped(generation))));
            if ui.button("Cancel").clicked() {
                panel.progress.is_cancelled.store(true, Ordering::Relaxed);
            }
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        Some((subject, identity, pictures)) => {
            let what = if subject.selection.is_some() { "The selection, by itself," } else { "The universe" };
            let edited = if explorer.is_still(subject) { "" } else { ", as it was then" };
            ui.weak(format!("{what} at generation {}{edited}", grouped(&subject.generation)));
            ui.add(Label::new(RichText::new(identity.headline()).heading()).wrap());
            facts(ui, identity);
            ui.horizontal_wrapped(|ui| {
                again = ui.button("Identify again").clicked().then_some(Limits::default().time);
                if identity.looked.is_some() && ui.button("Look longer").clicked() {
                    again = Some(panel.time.saturating_mul(10));
                }
                offers(explorer, ui, subject, identity);
            });
            if let Some(census) = identity.listed_census() {
                ui.separator();
                pictures.resize(census.len(), None);
                let mut clicked = None;
                ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, census.len(), |ui, rows| {
                    for row in rows {
                        let is_marked = panel.marked.is_some_and(|(marked, _)| marked == row);
                        clicked = clicked
                            .or(census_row(explorer, ui, &census[row], &mut pictures[row], is_marked).then_some(row));
                    }
                });
                if let Some(row) = clicked.filter(|_| explorer.is_still(subject)) {
                    // The first click shows them all, and each later one goes to the next.
                    let (sightings, visited) =
                        (&census[row].sightings, panel.marked.filter(|&(marked, _)| marked == row));
                    let next = visited.map(|(_, last)| last.map_or(0, |last| (last + 1) % sightings.len()));
                    let shown =
                        sightings.iter().enumerate().filter(|&(number, _)| next.is_none_or(|next| next == number));
                    explorer
                        .camera
                        .fit(Rect::around(shown.map(|(_, sighting)| sighting.bounds)).unwrap_or_default().grown(16));
                    explorer.send(Command::GoTo(&subject.generation + identity.lifespan.unwrap_or(0)));
                    (explorer.follow, panel.marked) = (Follow::Nothing, Some((row, next)));
                } else if clicked.is_some() {
                    explorer.say("The universe has changed since; identify it again");
                }
            }
        }
    }
    explorer.identifying = is_open.then_some(panel);
    again.into_iter().for_each(|time| explorer.identify(time));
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
    let is_endless = subject.selection.is_none() && explorer.status.shape.background.is_some();
    if !explorer.is_still(subject) {
        return;
    }
    if let Some(burn) = identity.burn.as_ref().filter(|_| !is_endless)
        && ui.button("Make it endless").clicked()
    {
        let endless = Universe { generation: subject.generation.clone(), ..burn.endless.clone() };
        explorer.send(Command::Transform(Box::new(move |_| Ok(endless))));
        (explorer.follow, explorer.selection) = (Follow::BurningEnd, None);
    }
    let motion = identity.burn.as_ref().map(|burn| (burn.displacement, burn.period)).or(identity.motion());
    if let Some((offset, period)) = motion.and_then(|(offset, period)| Some((offset, period.try_into().ok()?))) {
        let follow =
            if identity.burn.is_some() && is_endless { Follow::BurningEnd } else { Follow::Drift { offset, period } };
        if ui.add(Button::new("Follow").selected(explorer.follow == follow)).clicked() {
            explorer.follow = if explorer.follow == follow { Follow::Nothing } else { follow };
            if let Some(burn) = identity.burn.as_ref().filter(|_| !is_endless) {
                let since = (&explorer.status.shape.generation).max(&subject.generation) - &subject.generation;
                explorer.camera.centre = burn.front_after(since.try_into().unwrap_or(0));
            }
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
