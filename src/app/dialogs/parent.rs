//! The dialog that runs the selection backward.

use std::time::{Duration, Instant};

use egui::{Label, ProgressBar, Ui, vec2};

use super::dialog::{Dialog, Flow};
use crate::analysis::ancestry::Demand;
use crate::app::action::{Action, Actions, AnalysisAction};
use crate::app::jobs::Job;
use crate::app::parent_search::{ParentQuery, Verdict};
use crate::app::scene::Scene;
use crate::app::thumbnail::{self, Thumbnail};
use crate::app::widgets::{Pressed, buttons, choice, number, problem};
use crate::format::PatternFile;
use crate::universe::{Rect, Universe};
use crate::{Error, Result};

const WIDTH: f32 = 380.0;
const PICTURE_SIDE: u32 = 160;

#[derive(Clone, Copy, PartialEq)]
struct Fields {
    generations: u16,
    is_alone: bool,
    margin: u16,
    seconds: u64,
}

impl Fields {
    fn show(&mut self, ui: &mut Ui) {
        // The margin keeps pace with the generations, until the user sets another.
        let has_usual_margin = self.margin == self.generations + 1;
        number(ui, "Generations back", &mut self.generations, 1..=100);
        if has_usual_margin {
            self.margin = self.generations + 1;
        }
        let demands = [(false, "The pattern, in empty space"), (true, "The rectangle alone")];
        choice(ui, "It must give", &mut self.is_alone, &demands);
        ui.add_enabled_ui(!self.is_alone, |ui| number(ui, "Margin", &mut self.margin, 0..=101));
        number(ui, "Seconds at most", &mut self.seconds, 1..=86_400);
    }
}

enum Stage {
    Asking,
    Searching { job: Job<Result<Verdict>>, began: Instant },
    Answered { verdict: Box<Verdict>, picture: Option<Thumbnail> },
    Failed(Error),
}

pub struct FindParent {
    rect: Rect,
    fields: Fields,
    stage: Stage,
}

impl FindParent {
    pub fn new(scene: &Scene) -> Self {
        Self {
            rect: scene.selection_or_everything().unwrap_or_default(),
            fields: Fields { generations: 1, is_alone: false, margin: 2, seconds: 60 },
            stage: Stage::Asking,
        }
    }

    fn query(&self) -> ParentQuery {
        let Fields { generations, is_alone, margin, seconds } = self.fields;
        let demand = if is_alone { Demand::RectangleAlone } else { Demand::EmptySpace { margin } };
        ParentQuery { rect: self.rect, generations, demand, time_limit: Duration::from_secs(seconds) }
    }

    pub fn await_search(&mut self, job: Job<Result<Verdict>>) {
        self.stage = Stage::Searching { job, began: Instant::now() };
    }

    fn collect(&mut self, scene: &Scene) {
        let Stage::Searching { job, .. } = &self.stage else { return };
        let draw = |ancestor: &Universe| {
            let rect = ancestor.cells.bounds().unwrap_or_default().grown(1);
            scene.thumbnail(ancestor, rect, PICTURE_SIDE)
        };
        self.stage = match job.poll() {
            Some(Ok(verdict)) => {
                Stage::Answered { picture: verdict.ancestor.as_ref().map(draw), verdict: Box::new(verdict) }
            }
            Some(Err(error)) => Stage::Failed(error),
            None => return,
        };
    }

    fn show_stage(&self, ui: &mut Ui, scene: &Scene) {
        match &self.stage {
            Stage::Asking => {}
            Stage::Searching { began, .. } => {
                ui.add(ProgressBar::new(began.elapsed().as_secs_f32() / self.fields.seconds as f32).text("Searching"));
                ui.ctx().request_repaint_after(Duration::from_millis(100));
            }
            Stage::Answered { verdict, picture } => {
                ui.add(Label::new(&verdict.statement).wrap());
                if picture.is_some() {
                    thumbnail::show(ui, picture.as_ref(), vec2(WIDTH, PICTURE_SIDE as f32), &scene.palette());
                }
            }
            Stage::Failed(error) => problem(ui, error),
        }
    }

    fn ancestor(&self) -> Option<&Universe> {
        match &self.stage {
            Stage::Answered { verdict, .. } => verdict.ancestor.as_ref(),
            _ => None,
        }
    }

    /// An ancestor that cannot be pasted in is opened.
    fn replace_with(&self, ancestor: &Universe) -> Action {
        match self.query().replacement(ancestor) {
            Some(edit) => edit.into(),
            None => Action::open(PatternFile { universe: ancestor.clone(), ..PatternFile::default() }, false),
        }
    }
}

impl Dialog for FindParent {
    fn title(&self) -> &'static str {
        "Find a parent"
    }

    fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Actions) -> Flow {
        ui.set_width(WIDTH);
        ui.weak("For the selection, or else the whole pattern.");
        let before = self.fields;
        self.fields.show(ui);
        if self.fields != before {
            self.stage = Stage::Asking;
        }
        self.collect(scene);
        self.show_stage(ui, scene);

        if let Some(ancestor) = self.ancestor() {
            let pressed = buttons(ui, Some("Replace it"), None, "Cancel");
            if pressed == Some(Pressed::Accept) {
                actions.push(self.replace_with(ancestor));
            }
            return Flow::after(pressed);
        }
        let can_search = matches!(self.stage, Stage::Asking);
        match buttons(ui, can_search.then_some("Search"), None, "Cancel") {
            Some(Pressed::Accept) => {
                actions.push(AnalysisAction::SearchForParent(self.query()));
                Flow::Stay
            }
            pressed => Flow::after(pressed),
        }
    }
}
