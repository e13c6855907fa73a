//! The Identify panel: what the selection or the universe is, with its census.

use std::time::Duration;

use egui::{Button, Grid, Label, ProgressBar, RichText, ScrollArea, Ui, Vec2, vec2};

use crate::analysis::{Identity, Limits, Species};
use crate::app::action::{Actions, AnalysisAction, ViewAction};
use crate::app::identification::{Chase, Finding, Identification};
use crate::app::scene::Scene;
use crate::app::thumbnail::{self, Thumbnail};
use crate::app::widgets::closable_title;
use crate::render::Follow;
use crate::rule::Rule;
use crate::units::grouped;
use crate::universe::Universe;

const ROW: f32 = 30.0;
/// How many times as long "Look longer" looks.
const LONGER: u32 = 10;

pub fn show(
    ui: &mut Ui,
    identification: &mut Identification,
    covers_a_hunt: bool,
    scene: &Scene,
    actions: &mut Actions,
) {
    if closable_title(ui, "Identify") {
        actions.push(AnalysisAction::CloseIdentify);
    }
    if covers_a_hunt {
        ui.weak("The hunt is still going on. Close this to see it.");
    }
    let Some(finding) = &mut identification.finding else { return progress(ui, identification, actions) };

    // The census takes up to a third of the panel, and more if the answer leaves room.
    let rows = finding.identity.listed_census().map_or(0, |census| census.len());
    let census_height = (rows as f32 * (ROW + 8.0)).min(ui.available_height() / 3.0);
    ScrollArea::vertical().id_salt("answer").max_height(ui.available_height() - census_height).show(ui, |ui| {
        headline(ui, finding, scene);
        facts(ui, &finding.identity);
        ui.horizontal_wrapped(|ui| {
            if ui.button("Identify again").clicked() {
                actions.push(AnalysisAction::Identify(Limits::default().time));
            }
            if finding.identity.looked.is_some() && ui.button("Look longer").clicked() {
                actions.push(AnalysisAction::Identify(identification.time_limit.saturating_mul(LONGER)));
            }
            if finding.still_holds(scene.status()) {
                offers(ui, finding, scene, actions);
            }
        });
    });
    census_list(ui, finding, scene, actions);
}

fn progress(ui: &mut Ui, identification: &Identification, actions: &mut Actions) {
    let text = format!("generation {}", grouped(identification.generation_reached()));
    ui.add(ProgressBar::new(identification.share_of_time_used()).text(text));
    if ui.button("Cancel").clicked() {
        actions.push(AnalysisAction::CancelIdentify);
    }
    ui.ctx().request_repaint_after(Duration::from_millis(100));
}

fn headline(ui: &mut Ui, finding: &Finding, scene: &Scene) {
    let what = if finding.subject.is_selection { "The selection, by itself," } else { "The universe" };
    let edited = if finding.still_holds(scene.status()) { "" } else { ", as it was then" };
    ui.weak(format!("{what} at generation {}{edited}", grouped(&finding.subject.universe.generation)));
    let headline = if finding.was_cancelled { "Cancelled, so unknown".into() } else { finding.identity.headline() };
    ui.add(Label::new(RichText::new(headline).heading()).wrap());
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
fn offers(ui: &mut Ui, finding: &Finding, scene: &Scene, actions: &mut Actions) {
    let status = scene.status();
    if finding.obstacle(status).is_some() {
        replace_button(ui, "Isolate it", finding.subject.universe.clone(), actions);
    }
    if let Some(endless) = finding.made_endless(status) {
        replace_button(ui, "Make it endless", endless, actions);
    }
    if let Some(chase) = finding.chase(status) {
        follow_button(ui, &chase, scene, actions);
    }
}

fn replace_button(ui: &mut Ui, label: &str, universe: Universe, actions: &mut Actions) {
    if ui.button(label).on_hover_text("Nothing else is kept. Undo brings it all back").clicked() {
        actions.push(AnalysisAction::GoOnWith(Box::new(universe)));
    }
}

/// Following stops of itself where a finite fuse burns out.
fn follow_button(ui: &mut Ui, chase: &Chase, scene: &Scene, actions: &mut Actions) {
    let is_following = scene.view.follow() == chase.follow;
    let is_clicked = ui.add(Button::new("Follow").selected(is_following)).clicked();
    if is_clicked || (is_following && chase.has_burnt_out) {
        if let Some(flame) = chase.flame {
            actions.push(ViewAction::CentreOn(flame));
        }
        actions.push(ViewAction::Follow(if is_following { Follow::Nothing } else { chase.follow }));
    }
}

fn census_list(ui: &mut Ui, finding: &mut Finding, scene: &Scene, actions: &mut Actions) {
    let marked_row = finding.marked_row();
    let Some(census) = finding.identity.listed_census() else { return };
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, census.len(), |ui, rows| {
        for row in rows {
            let species = &census[row];
            let picture =
                finding.pictures.entry(row).or_insert_with(|| portrait(species, &finding.subject.universe.rule, scene));
            ui.horizontal(|ui| {
                thumbnail::show(ui, Some(picture), Vec2::splat(ROW), &scene.palette());
                if species_button(ui, species, marked_row == Some(row)).clicked() {
                    actions.push(AnalysisAction::Visit(row));
                }
            });
        }
    });
}

fn portrait(species: &Species, rule: &Rule, scene: &Scene) -> Thumbnail {
    let universe = Universe::plane(rule.clone(), species.specimen.clone());
    scene.thumbnail(&universe, species.specimen.bounds().unwrap_or_default().grown(1), ROW as u32)
}

fn species_button(ui: &mut Ui, species: &Species, is_marked: bool) -> egui::Response {
    let text = format!("{} x {}", grouped(species.sightings.len()), species.name);
    let button = Button::selectable(is_marked, text)
        .right_text(RichText::new(species.directions()).small().weak())
        .truncate()
        .min_size(vec2(ui.available_width(), ROW));
    ui.add(button).on_hover_text("Show them. Click again to visit each in turn")
}
