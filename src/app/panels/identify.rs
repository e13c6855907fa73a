//! The Identify panel: what the selection or the universe is, with its census.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use egui::{Button, Grid, Label, ProgressBar, RichText, ScrollArea, TextureHandle, Ui, vec2};
use num_bigint::BigUint;

use crate::Result;
use crate::analysis::{Identity, Limits, Species, identify};
use crate::app::{Explorer, thumbnail};

use crate::render::Follow;
use crate::session::Command;
use crate::units::grouped;
use crate::universe::{Point, Rect, Universe};

const ROW: f32 = 30.0;

/// What was asked about.
struct Subject {
    universe: Universe,
    is_selection: bool,
    /// Whether it is all that there is, so that the universe on show has the same future.
    is_everything: bool,

    /// The document and the revision that the answer is true of.
    version: [u64; 2],
}

impl Subject {
    fn new(whole: Universe, selection: Option<Rect>, version: [u64; 2]) -> Result<Self> {
        let Some(rect) = selection else {
            return Ok(Self { universe: whole, is_selection: false, is_everything: true, version });
        };
        let cells = whole.unfolded_region(rect)?;
        let is_everything = whole.topology.is_plane() && whole.background.is_none() && cells == whole.cells;
        let universe = Universe { generation: whole.generation, ..Universe::plane(whole.rule, cells) };
        Ok(Self { universe, is_selection: true, is_everything, version })
    }

    /// The generation at the end of the lifespan.
    fn settled(&self, identity: &Identity) -> BigUint {
        &self.universe.generation + identity.lifespan.unwrap_or(0)
    }
}

#[derive(Default)]
struct Progress {
    generation: AtomicU64,
    is_cancelled: AtomicBool,
}

/// The census row that is marked in the view, and which of its objects was last gone to.
type Mark = Option<(usize, Option<usize>)>;

pub struct Identifying {
    progress: Arc<Progress>,
    began: Instant,
    time: Duration,
    answer: Option<(Subject, Identity, Vec<Option<TextureHandle>>)>,
    marked: Mark,
}

impl Identifying {
    pub(in crate::app) fn cancel(&self) {
        self.progress.is_cancelled.fetch_or(self.answer.is_none(), Ordering::Relaxed);
    }
}

impl Drop for Identifying {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Explorer {
    pub(in crate::app) fn identify(&mut self, time: Duration) {
        if let Err(error) = self.status.shape.rule.check_plain("Identify") {
            return self.complain(&error);
        }
        let (progress, selection) = (Arc::new(Progress::default()), self.selection);

        self.identifying =
            Some(Identifying { progress: progress.clone(), began: Instant::now(), time, answer: None, marked: None });
        let (postbox, resources) = (self.postbox.clone(), self.resources.clone());
        self.send(Command::Run(false));
        self.send(Command::Save(Box::new(move |universe, _, version| {
            let watched = progress.clone();
            let work = move || {
                let subject = Subject::new(universe?, selection, version)?;
                let identity =
                    identify(&subject.universe, &resources, Limits { time, ..Limits::default() }, &mut |generation| {
                        watched.generation.store(generation, Ordering::Relaxed);
                        !watched.is_cancelled.load(Ordering::Relaxed)
                    })?;
                Ok((subject, identity))
            };
            postbox.spawn(
                move || Ok(work()),
                move |explorer, answer: Result<_>| {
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
        let (settled, now) = (subject.settled(identity), &self.status.shape.generation);
        let since = (*now >= settled).then(|| u32::try_from(now - settled).ok()).flatten();
        let Some((species, since)) = identity.census.as_ref().map(|census| &census[row]).zip(since) else {
            return Vec::new();
        };
        let travel = |displacement: Point| displacement.map(|n| n * i64::from(since) / species.period as i64);
        species.sightings.iter().map(|sighting| sighting.bounds.moved(travel(sighting.displacement))).collect()
    }

    fn is_still(&self, subject: &Subject) -> bool {
        self.is_latest(subject) || subject.version == [self.status.document, self.status.shown_revision]
    }

    /// Whether no edit follows it on the timeline.
    fn is_latest(&self, subject: &Subject) -> bool {
        subject.version == [self.status.document, self.status.revision]
    }

    /// Why running on would not lead to the census.
    fn obstacle(&self, subject: &Subject, identity: &Identity) -> Option<&'static str> {
        match identity.lifespan {
            _ if !self.is_still(subject) => Some("The universe has changed since; identify it again"),
            None | Some(0) => None,
            _ if !subject.is_everything => Some("This is what the selection leaves by itself. Isolate it to see them"),
            _ if !self.is_latest(subject) => Some("An edit follows on the timeline. Isolate it to see them"),
            _ => None,
        }
    }

    /// Puts a universe in place of this one, and identifies that.
    fn go_on_with(&mut self, universe: Universe) {
        self.follow = Follow::for_opening(&universe);
        self.selection = None;
        self.send(Command::Transform(Box::new(move |_| Ok(universe))));
        self.identify(Limits::default().time);
    }
}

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
