//! `agarium bench`

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use num_bigint::BigUint;
use serde_json::json;

use super::input::Input;
use super::values;
use super::{Hardware, Outcome, output};
use crate::engine::bench::{DENSE_GENERATIONS, Measurement, Workload, measure};
use crate::engine::{EngineKind, Resources};
use crate::error::{Result, bad_input};
use crate::render::Camera;
use crate::render::export::checked_size;
use crate::session::frame_bench::measure_frames;
use crate::suites::{Suite, measure_hunt};
use crate::units::rate;
use crate::universe::Point;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    input: Input,
    /// Generations in each timed run of PATTERN or the soup [default: 1024]
    #[arg(long, value_name = "N", value_parser = values::interval)]
    gens: Option<BigUint>,
    /// Standard workloads; may be repeated [default, with no PATTERN: all]
    #[arg(long, value_enum, conflicts_with_all = ["pattern", "soup", "agar", "wick", "gens", "rule"])]
    suite: Vec<Suite>,
    /// May be repeated [default: cpu, and gpu if there is a real one]
    #[arg(long, value_enum)]
    engine: Vec<EngineKind>,
    /// Run the window's frame loop off screen at this size, at three zooms, and compare it with no drawing
    #[arg(long, value_name = "WxH", value_parser = values::size, conflicts_with = "suite")]
    view: Option<Point>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

impl Bench {
    fn workloads(&self) -> Result<Vec<Workload>> {
        let generations = self
            .gens
            .as_ref()
            .map(u64::try_from)
            .transpose()
            .map_err(|_| bad_input!("--gens is past the limit of 2^64"))?;
        if !self.input.is_given() {
            if generations.is_some() || self.input.rule.is_some() {
                return Err(bad_input!("--gens and --rule need a PATTERN or --soup"));
            }
            if self.view.is_some() {
                return Suite::Dense.workloads();
            }
            let suites = if self.suite.is_empty() { Suite::value_variants() } else { &self.suite };
            return Ok(suites.iter().map(|suite| suite.workloads()).collect::<Result<Vec<_>>>()?.concat());
        }
        let universe = self.input.load(false)?.universe;
        let Point { x, y } = universe.topology.size;
        let size = universe
            .topology
            .torus_3d()
            .map_or(format!("{x}x{y}"), |torus_3d| torus_3d.sides().map(|side| side.to_string()).join("x"));
        let unnamed = if self.input.is_soup() { format!("soup {size} {}", universe.rule) } else { "background".into() };
        let name = self.input.pattern.clone().unwrap_or(unnamed);
        Ok(vec![Workload { name, universe, lead: 0, generations: generations.unwrap_or(DENSE_GENERATIONS) }])
    }

    pub fn execute(&self) -> Outcome {
        let workloads = self.workloads()?;
        let resources = self.hardware.resources();
        let mut engines = self.engine.clone();
        if engines.is_empty() {
            let has_gpu = resources.gpu.is_named() || resources.gpu.open().is_ok_and(|gpu| !gpu.is_software());
            if has_gpu {
                engines.push(EngineKind::Gpu);
            }
            engines.push(EngineKind::Cpu);
        }
        if !self.json {
            output::line(format_args!(
                "{:<38}{:<11}{:>13}{:>16}{:>11}{:>12}",
                "workload", "engine", "generations/s", "cell updates/s", "seconds", "memory"
            ))?;
        }
        for workload in &workloads {
            for &kind in &engines {
                let headless = measure(workload, kind, &resources)?;
                self.report(workload, &headless)?;
                if let Some(size) = self.view {
                    self.report_views(workload, kind, &resources, size, &headless)?;
                }
            }
        }
        let is_everything = self.suite.is_empty() && self.view.is_none() && !self.input.is_given();
        if is_everything || self.suite.contains(&Suite::Hunt) {
            for &kind in &engines {
                let can_hunt = !matches!(kind, EngineKind::Hashlife | EngineKind::Reference);
                if can_hunt || !is_everything {
                    self.report_hunt(kind, &resources)?;
                }
            }
        }
        let names_gpu = !self.json && engines.contains(&EngineKind::Gpu);
        if names_gpu && let Some(gpu) = resources.gpu.opened() {
            let remark = if gpu.is_software() { ", which is software" } else { "" };
            output::line(format_args!("gpu: {}{remark}", gpu.name()))?;
        }
        Ok(())
    }

    fn report_hunt(&self, kind: EngineKind, resources: &Resources) -> Outcome {
        let name = "hunt 8x8 B3/S23";
        let (hunt, seconds) = measure_hunt(kind, resources)?;
        let totals = hunt.totals();
        let engine = hunt.engine();
        let generations = totals.generations as f64 / seconds;
        let soups = totals.soups as f64 / seconds;
        if self.json {
            return output::line(json!({
                "engine": engine.to_string(),
                "adapter": resources.gpu.opened().filter(|_| engine == EngineKind::Gpu).map(|gpu| gpu.name()),
                "workload": name,
                "generations": totals.generations,
                "seconds": seconds,
                "generations_per_second": generations,
                "cell_updates_per_second": 64.0 * generations,
                "soups_per_second": soups,
            }));
        }
        output::line(format_args!(
            "{name:<38}{engine:<11}{:>13}{:>16}{seconds:>11.4}   {} soups/s",
            rate(generations),
            rate(64.0 * generations),
            rate(soups)
        ))
    }

    fn report_views(
        &self,
        workload: &Workload,
        kind: EngineKind,
        resources: &Resources,
        size: Point,
        headless: &Measurement,
    ) -> Outcome {
        let whole = Camera::framing(&workload.universe, checked_size(size)?.map(f64::from));
        for (name, zoom) in [("whole", whole.zoom), ("1:1", 1.0), ("16:1", 16.0)] {
            let times = measure_frames(&workload.universe, kind, resources, Camera { zoom, ..whole })?;
            let generations = times.generations as f64 / times.seconds;
            let updates = times.cell_updates.map(|updates| updates / times.seconds);
            let share = match (updates, headless.cell_updates_per_second()) {
                (Some(with_view), Some(without)) => with_view / without,
                _ => generations / headless.generations_per_second(),
            };
            let pictures = times.pictures as f64 / times.seconds;
            if self.json {
                output::line(json!({
                    "engine": times.engine.to_string(),
                    "adapter": resources.gpu.opened().map(|gpu| gpu.name()),
                    "workload": format!("{}, view {name}", workload.name),
                    "generations": times.generations,
                    "seconds": times.seconds,
                    "generations_per_second": generations,
                    "cell_updates_per_second": updates,
                    "share_of_headless": share,
                    "frame_ms_median": times.frame_milliseconds(50),
                    "frame_ms_99": times.frame_milliseconds(99),
                    "pictures_per_second": pictures,
                }))?;
            } else {
                output::line(format_args!(
                    "  view {name}: {:.0}% of that rate; frames take {:.1} ms, 99% within {:.1} ms; {pictures:.0} new pictures a second",
                    100.0 * share,
                    times.frame_milliseconds(50),
                    times.frame_milliseconds(99)
                ))?;
            }
        }
        Ok(())
    }

    fn report(&self, workload: &Workload, measurement: &Measurement) -> Outcome {
        if self.json {
            return output::line(json!({
                "engine": measurement.engine.to_string(),
                "adapter": measurement.adapter,
                "workload": workload.name,
                "generations": measurement.generations,
                "seconds": measurement.seconds,
                "generations_per_second": measurement.generations_per_second(),
                "cell_updates_per_second": measurement.cell_updates_per_second(),
                "memory_bytes": measurement.memory,
                "runs": measurement.runs,
                "shape": measurement.shape.map(|shape| shape.to_string()),
                "traffic": measurement.traffic,
            }));
        }
        output::line(format_args!(
            "{:<38}{:<11}{:>13}{:>16}{:>11.4}{:>12}",
            workload.name,
            measurement.engine,
            rate(measurement.generations_per_second()),
            measurement.cell_updates_per_second().map_or("-".into(), rate),
            measurement.seconds,
            ByteSize(measurement.memory).to_string(),
        ))
    }
}
