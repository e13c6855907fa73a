//! The Benchmark dialog: the dense workload of `agarium bench`, under the current rule.

use std::sync::mpsc;

use super::Body;
use super::widgets::{Reply, buttons, problem};
use crate::app::Explorer;
use crate::engine::EngineKind;
use crate::engine::bench::{DENSE_GENERATIONS, Workload, measure};
use crate::session::Command;
use crate::units::rate;

pub fn form(explorer: &mut Explorer) -> Body {
    // The universe would take a share of the hardware.
    explorer.send(Command::Run(false));
    let gpu_sides: &[i64] =
        if explorer.resources.gpu.opened().is_some_and(|gpu| gpu.is_software()) { &[1024] } else { &[4096, 16_384] };
    let mut runs: Vec<(EngineKind, i64)> = gpu_sides.iter().map(|&side| (EngineKind::Gpu, side)).collect();
    runs.extend([(EngineKind::Cpu, 4096), (EngineKind::Reference, 128)]);

    let (sender, arrivals) = mpsc::channel();
    let (rule, resources, context, planned) =
        (explorer.status.shape.rule.flat(), explorer.resources.clone(), explorer.context.clone(), runs.clone());
    explorer.run_in_background(move || {
        for (kind, side) in planned {
            let measured = Workload::dense(side, rule).and_then(|workload| measure(&workload, kind, &resources));
            // Closing the dialog drops the receiver, which ends this after the run in hand.
            if sender.send(measured).is_err() {
                return;
            }
            context.request_repaint();
        }
    });
    let mut results = Vec::new();
    Box::new(move |_, ui| {
        results.extend(arrivals.try_iter());
        ui.set_width(440.0);
        ui.weak(format!("{DENSE_GENERATIONS} generations of a fresh soup on a torus, under {rule}. Each is the median of several runs, checked against the reference."));
        egui::Grid::new("results").striped(true).spacing([24.0, 6.0]).show(ui, |ui| {
            ["Engine", "Board", "Generations/s", "Cell updates/s"]
                .into_iter()
                .for_each(|heading| drop(ui.strong(heading)));
            ui.end_row();
            for (number, (kind, side)) in runs.iter().enumerate() {
                ui.label(kind.to_string());
                ui.label(format!("{side} x {side}"));
                match results.get(number) {
                    Some(Ok(measured)) => {
                        ui.label(rate(measured.generations_per_second()));
                        ui.label(measured.cell_updates_per_second().map(rate).unwrap_or_default());
                    }
                    Some(Err(error)) => problem(ui, error),
                    None => drop(ui.weak(if number == results.len() { "running…" } else { "" })),
                }
                ui.end_row();
            }
        });
        buttons(ui, None, None, "Close") == Reply::None
    })
}
