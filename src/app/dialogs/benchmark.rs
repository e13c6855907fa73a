//! The Benchmark dialog: the dense workload of `agarium bench`, under the current rule.

use egui::{Grid, Ui};

use super::dialog::{Dialog, Flow};
use crate::Result;
use crate::app::action::Actions;
use crate::app::jobs::Job;
use crate::app::scene::Scene;
use crate::app::widgets::{buttons, problem};
use crate::engine::bench::{DENSE_GENERATIONS, Measurement, Workload, measure};
use crate::engine::{EngineKind, Resources};
use crate::rule::Rule;
use crate::units::rate;

#[derive(Clone, Copy)]
struct Run {
    engine: EngineKind,
    side: i64,
}

fn planned_runs(resources: &Resources) -> Vec<Run> {
    let is_software = resources.gpu.opened().is_some_and(|gpu| gpu.is_software());
    let gpu_sides: &[i64] = if is_software { &[1024] } else { &[4096, 16_384] };
    let mut runs: Vec<Run> = gpu_sides.iter().map(|&side| Run { engine: EngineKind::Gpu, side }).collect();
    runs.push(Run { engine: EngineKind::Cpu, side: 4096 });
    runs.push(Run { engine: EngineKind::Reference, side: 128 });
    runs
}

pub struct Benchmark {
    rule: Rule,
    runs: Vec<Run>,
    /// Closing the dialog ends it after the run in hand.
    job: Job<Result<Measurement>>,
    /// Of the first few runs.
    results: Vec<Result<Measurement>>,
}

impl Benchmark {
    pub fn start(scene: &Scene) -> Self {
        let resources = scene.services.document.resources().clone();
        let rule = scene.status().shape.rule.flat();
        let runs = planned_runs(&resources);
        let job = scene.services.jobs.stream({
            let runs = runs.clone();
            let rule = rule.clone();
            move |reporter| {
                for run in runs.iter().take_while(|_| !reporter.control.is_cancelled()) {
                    let workload = Workload::dense(run.side, rule.clone());
                    reporter.report(workload.and_then(|workload| measure(&workload, run.engine, &resources)));
                }
            }
        });
        Self { rule, runs, job, results: Vec::new() }
    }

    fn table(&self, ui: &mut Ui) {
        for heading in ["Engine", "Board", "Generations/s", "Cell updates/s"] {
            ui.strong(heading);
        }
        ui.end_row();
        for (number, Run { engine, side }) in self.runs.iter().enumerate() {
            ui.label(engine.to_string());
            ui.label(format!("{side} x {side}"));
            match self.results.get(number) {
                Some(Ok(measured)) => {
                    ui.label(rate(measured.generations_per_second()));
                    ui.label(measured.cell_updates_per_second().map(rate).unwrap_or_default());
                }
                Some(Err(error)) => problem(ui, error),
                None => {
                    ui.weak(if number == self.results.len() { "running…" } else { "" });
                }
            }
            ui.end_row();
        }
    }
}

impl Dialog for Benchmark {
    fn title(&self) -> &'static str {
        "Benchmark"
    }

    fn show(&mut self, ui: &mut Ui, _: &Scene, _: &mut Actions) -> Flow {
        while let Some(result) = self.job.poll() {
            self.results.push(result);
        }
        ui.set_width(440.0);
        ui.weak(format!(
            "{DENSE_GENERATIONS} generations of a fresh soup on a torus, under {}. Each is the median of several runs, \
             checked against the reference.",
            self.rule
        ));
        Grid::new("results").striped(true).spacing([24.0, 6.0]).show(ui, |ui| self.table(ui));
        Flow::after(buttons(ui, None, None, "Close"))
    }
}
