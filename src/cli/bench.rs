//! `agarium bench`

use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use num_bigint::BigUint;
use serde_json::json;

use super::input::{self, Input};
use super::{Hardware, Outcome, output};
use crate::engine::EngineKind;
use crate::engine::bench::{DENSE_GENERATIONS, Measurement, Workload, measure};
use crate::error::{Result, bad_input};
use crate::suites::Suite;
use crate::units::rate;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    input: Input,
    /// Generations in each timed run of PATTERN or the soup [default: 1024]
    #[arg(long, value_name = "N", value_parser = input::interval)]
    gens: Option<BigUint>,
    /// Standard workloads; may be repeated [default, with no PATTERN: all]
    #[arg(long, value_enum, conflicts_with_all = ["pattern", "soup", "agar", "wick", "gens", "rule"])]
    suite: Vec<Suite>,
    /// May be repeated [default: cpu, and gpu if there is a real one]
    #[arg(long, value_enum)]
    engine: Vec<EngineKind>,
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
            let suites = if self.suite.is_empty() { Suite::value_variants() } else { &self.suite };
            return Ok(suites.iter().map(|suite| suite.workloads()).collect::<Result<Vec<_>>>()?.concat());
        }
        let universe = self.input.load(false)?.universe;
        let size = universe.topology.size;
        let unnamed = if universe.soup.is_some() {
            format!("soup {}x{} {}", size.x, size.y, universe.rule)
        } else {
            "background".into()
        };
        let name = self.input.pattern.clone().unwrap_or(unnamed);
        Ok(vec![Workload { name, universe, lead: 0, generations: generations.unwrap_or(DENSE_GENERATIONS) }])
    }

    pub fn execute(&self) -> Outcome {
        let (workloads, resources) = (self.workloads()?, self.hardware.resources());
        let mut engines = self.engine.clone();
        if engines.is_empty() {
            let has_gpu = resources.gpu.is_named() || resources.gpu.open().is_ok_and(|gpu| !gpu.is_software());
            engines.extend(has_gpu.then_some(EngineKind::Gpu).into_iter().chain([EngineKind::Cpu]));
        }
        if !self.json {
            output::line(format_args!(
                "{:<38}{:<11}{:>13}{:>16}{:>11}{:>12}",
                "workload", "engine", "generations/s", "cell updates/s", "seconds", "memory"
            ))?;
        }
        for workload in &workloads {
            for &kind in &engines {
                self.report(workload, &measure(workload, kind, &resources)?)?;
            }
        }
        match resources.gpu.opened().filter(|_| !self.json && engines.contains(&EngineKind::Gpu)) {
            Some(gpu) => output::line(format_args!(
                "gpu: {}{}",
                gpu.name(),
                if gpu.is_software() { ", which is software" } else { "" }
            )),
            None => Ok(()),
        }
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
            }));
        }
        output::line(format_args!(
            "{:<38}{:<11}{:>13}{:>16}{:>11.4}{:>12}",
            workload.name,
            measurement.engine,
            rate(measurement.generations_per_second()),
            measurement.cell_updates_per_second().map_or("-".into(), rate),
            measurement.seconds,
            HumanBytes(measurement.memory).to_string(),
        ))
    }
}
