//! The bars and panels around the view. Each draws the scene, and adds what its user asks for to the frame's actions.

mod hunt;
mod identify;
mod insights;
mod library;
mod menus;
pub mod notices;
mod rules;
mod states;
mod status;
mod toolbar;
mod torus_3d;

use egui::{Frame, Panel, Ui};

use self::hunt::HuntPanel;
use self::insights::Minimap;
use self::rules::RulesPanel;
use self::states::StatesPanel;
use super::action::Actions;
use super::identification::Identification;
use super::library::Library;
use super::notices::Notices;
use super::scene::Scene;
use super::services::Services;
use crate::session::Status;
use crate::universe::Rect;

const LIBRARY_WIDTH: f32 = 264.0;
const ANALYSIS_WIDTH: f32 = 330.0;
const STATES_WIDTH: f32 = 232.0;
const INSIGHTS_WIDTH: f32 = 232.0;
const LEAST_VIEW_WIDTH: f32 = 300.0;

/// What the side panels show, besides the scene.
pub struct Panels {
    pub library: Library,
    /// While there is one, its panel covers the hunt's, so that a hunt's finds can be identified one by one.
    pub identification: Option<Identification>,
    pub hunt: HuntPanel,
    /// It has the same place as those two.
    pub rules: RulesPanel,
    states: StatesPanel,
    minimap: Minimap,
}

/// The room that is left for the universe.
pub struct Layout {
    pub flat: egui::Rect,
    /// For the 3D view, if there is one.
    pub torus_3d: Option<egui::Rect>,
}

impl Panels {
    pub fn new() -> Self {
        Self {
            library: Library::new(),
            identification: None,
            hunt: HuntPanel::default(),
            rules: RulesPanel::default(),
            states: StatesPanel::default(),
            minimap: Minimap::default(),
        }
    }

    pub fn open_hunt(&mut self, status: &Status) {
        self.identification = None;
        self.rules.close();
        self.hunt.open(&status.shape.rule);
    }

    pub fn open_rules(&mut self, services: &Services) {
        self.identification = None;
        self.rules.open(services);
    }

    /// Call when the theme changes, since pictures of many states are drawn in its colours.
    pub fn forget_pictures(&mut self) {
        self.library.forget_previews();
        self.hunt.forget_pictures();
        self.rules.stop_previews();
        if let Some(Identification { finding: Some(finding), .. }) = &mut self.identification {
            finding.pictures.clear();
        }
    }

    /// Takes in what the hunt and Identify have found since the last frame.
    pub fn collect_results(&mut self, notices: &mut Notices) {
        self.hunt.hunting.collect(notices);
        if let Some(Err(error)) = self.identification.as_mut().map(Identification::collect) {
            self.identification = None;
            notices.complain(&error);
        }
    }

    /// The objects that Identify has been asked to show.
    pub fn marked_objects(&self, status: &Status) -> Vec<Rect> {
        let finding = self.identification.as_ref().and_then(|identification| identification.finding.as_ref());
        finding.and_then(|finding| finding.marked_objects(status)).unwrap_or_default()
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Layout {
        let frame = Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 5));
        let fixed = |panel: Panel, width: f32| panel.frame(frame).resizable(false).exact_size(width);
        Panel::top("bars").frame(frame).show(ui, |ui| {
            menus::show(ui, scene, actions);
            toolbar::show(ui, scene, actions);
        });
        Panel::bottom("status").frame(frame).show(ui, |ui| status::show(ui, scene, actions));

        let is_analysing = self.identification.is_some() || self.rules.is_open() || self.hunt.is_open();
        // In a narrow window the library gives way, and then the states, so that some of the universe is still seen.
        let mut room = ui.available_width() - LEAST_VIEW_WIDTH;
        if is_analysing {
            room -= ANALYSIS_WIDTH;
        }
        let shows_insights = scene.settings().plot || scene.settings().minimap;
        if shows_insights {
            room -= INSIGHTS_WIDTH;
        }
        let shows_states = scene.shows_states() && room >= STATES_WIDTH;
        if shows_states {
            room -= STATES_WIDTH;
        }
        if scene.settings().library && room >= LIBRARY_WIDTH {
            let panel = fixed(Panel::left("library"), LIBRARY_WIDTH);
            panel.show(ui, |ui| library::show(ui, &mut self.library, scene, actions));
        }
        if is_analysing {
            fixed(Panel::right("analysis"), ANALYSIS_WIDTH).show(ui, |ui| match &mut self.identification {
                Some(identification) => {
                    self.rules.stop_previews();
                    identify::show(ui, identification, self.hunt.hunting.is_under_way(), scene, actions)
                }
                None if self.rules.is_open() => self.rules.show(ui, scene, actions),
                None => self.hunt.show(ui, scene, actions),
            });
        }
        if shows_states {
            fixed(Panel::right("states"), STATES_WIDTH).show(ui, |ui| self.states.show(ui, scene, actions));
        }
        if shows_insights {
            let panel = fixed(Panel::right("insights"), INSIGHTS_WIDTH);
            panel.show(ui, |ui| insights::show(ui, &mut self.minimap, scene, actions));
        }
        let torus_3d = torus_3d::show(ui, frame, scene, actions);
        Layout { flat: ui.available_rect_before_wrap(), torus_3d }
    }
}
