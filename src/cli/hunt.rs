//! `agarium hunt`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::json;

use super::output;
use super::progress::Progress;
use super::values;
use super::{Exit, Hardware, Outcome, interrupt};
use crate::analysis::hunt::{self, Find, MAX_SOUPS, Plan};
use crate::engine::EngineKind;
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Format, Notes, Target};
use crate::units::{exact, grouped, rate};
use crate::universe::{Edges, Point, Soup, Symmetry, Topology, parse_rule_and_grid};

const DEFAULT_SOUPS: u64 = 1_000_000;

#[derive(Args)]
pub struct Hunt {
    /// The torus, up to 32x32 [default: the rule's grid, or 8x8]
    #[arg(value_name = "WxH", value_parser = values::size)]
    size: Option<Point>,
    /// Cells that cross the top or bottom move this far to the side
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    shift: Option<i8>,
    /// The rule, with a torus if wanted, like B36/S23 or B3/S23:T8+1,8
    #[arg(long, value_name = "R")]
    rule: Option<String>,
    /// How many soups [default: 1e6, or no limit with --seconds]
    #[arg(long, value_name = "N", value_parser = values::count)]
    soups: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "S", value_parser = values::seconds)]
    seconds: Option<Duration>,
    /// Which soups
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Each soup's share of live cells
    #[arg(long, value_name = "D", default_value_t = 0.5, allow_hyphen_values = true)]
    density: f64,
    #[arg(long, value_enum, default_value_t)]
    symmetry: Symmetry,
    /// Leave out agars with a shorter period
    #[arg(long, value_name = "P", default_value_t = 1)]
    min_period: u32,
    /// Write each find into this folder, as an endless agar
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// One JSON object for each find, then one for the totals
    #[arg(long)]
    json: bool,
    /// auto, gpu or cpu; all give the same finds
    #[arg(long, value_enum, default_value_t, hide_possible_values = true)]
    engine: EngineKind,
    #[command(flatten)]
    hardware: Hardware,
}

impl Hunt {
    fn plan(&self) -> Result<Plan> {
        let (rule, grid) = self.rule.as_deref().map(parse_rule_and_grid).transpose()?.unwrap_or_default();
        let shift = Point::new(self.shift.unwrap_or(0).into(), 0);
        let torus = match grid {
            None => Topology { size: self.size.unwrap_or(Point::new(8, 8)), edges: Edges::Torus { shift } },
            Some(grid) if self.shift.is_none() && self.size.is_none_or(|size| size == grid.size) => grid,
            Some(grid) => {
                return Err(bad_input!("the rule gives the torus as {grid}, so leave out the size and --shift"));
            }
        };
        let soups = self.soups.unwrap_or(if self.seconds.is_some() { MAX_SOUPS } else { DEFAULT_SOUPS });
        Ok(Plan { rule, torus, soup: Soup::new(self.density, self.seed)?, symmetry: self.symmetry, soups })
    }

    pub fn execute(&self) -> Outcome {
        let plan = self.plan()?;
        let mut hunt = hunt::Hunt::new(plan.clone(), self.engine, &self.hardware.resources())?;
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder)
                .map_err(|error| Error::unusable(format!("make {}", folder.display()), error))?;
            format::check_writable(&folder.join("agar.rle"))?;
        }
        interrupt::listen();
        let began = Instant::now();
        // Whatever goes wrong, what has been found is still reported.
        let mut outcome = self.search(&mut hunt, plan.soups);
        let seconds = began.elapsed().as_secs_f64();
        let mut finds = hunt.finds();
        finds.retain(|find| find.identity.period >= Some(self.min_period.into()));
        let mut files = Vec::new();
        for find in &finds {
            match self.save(find) {
                Ok(file) => files.push(file),
                Err(error) => {
                    files.push(None);
                    outcome = Err(error);
                }
            }
        }

        if !self.json && !finds.is_empty() {
            output::line(format_args!(
                "{:>11}{:>8}  {:<12}{:<9}{:<12}cells",
                "count", "period", "velocity", "density", "unit"
            ))?;
        }
        for (find, file) in finds.iter().zip(files) {
            self.report(find, file)?;
        }
        self.report_totals(&hunt, &plan, finds.len(), seconds)?;
        outcome.map_err(Exit::while_running)?;
        interrupt::check()
    }

    /// Goes on until all the `soups` have been tried, the time is up, or the user interrupts.
    fn search(&self, hunt: &mut hunt::Hunt, soups: u64) -> Result<()> {
        let began = Instant::now();
        let limit = self.seconds.unwrap_or(Duration::MAX);
        let keep_going = || began.elapsed() < limit && !interrupt::is_asked();
        // The bar is given a share, from 0 to 1.
        let mut progress = Progress::timed(Duration::from_secs(1));
        while !hunt.is_done() && keep_going() {
            hunt.go_on(&keep_going)?;
            let tried = hunt.totals().soups;
            let share = (tried as f64 / soups as f64).max(began.elapsed().div_duration_f64(limit));
            progress.draw(share, || format!("{} soups, {} agars", grouped(tried), hunt.finds().len()));
        }
        Ok(())
    }

    fn report_totals(&self, hunt: &hunt::Hunt, plan: &Plan, agars: usize, seconds: f64) -> Outcome {
        let totals = hunt.totals();
        let speed = totals.soups as f64 / seconds;
        let engine = hunt.engine().to_string();
        if self.json {
            return output::line(json!({
                "soups": totals.soups,
                "agars": agars,
                "unsettled": totals.unsettled,
                "rule": format!("{}{}", plan.rule, plan.torus.suffix()),
                "engine": engine,
                "seconds": seconds,
                "soups_per_second": speed,
            }));
        }
        output::line(format_args!(
            "{agars} agars in {} soups on {}; {} did not settle ({}, {engine}, {seconds:.2} s, {} soups a second)",
            grouped(totals.soups),
            plan.torus,
            grouped(totals.unsettled),
            plan.rule,
            rate(speed)
        ))
    }

    /// The name comes from the agar alone, so that hunts into one folder replace nothing but the same find.
    fn save(&self, find: &Find) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.output else { return Ok(None) };
        let mut checksum = flate2::Crc::new();
        checksum.update(rle_of(find)?.as_bytes());
        let size = find.unit.topology.size;
        let period = find.identity.period.clone().unwrap_or_default();
        let path = folder.join(format!("p{period}-{}x{}-{:08x}.rle", size.x, size.y, checksum.sum()));
        Target::new(&path)?.save(&find.endless()?, &Notes { name: find.name(), ..Notes::default() })?;
        Ok(Some(path))
    }

    fn report(&self, find: &Find, file: Option<PathBuf>) -> Outcome {
        let identity = &find.identity;
        let rle = rle_of(find)?;
        if self.json {
            return output::line(json!({
                "kind": identity.kind.to_string(),
                "period": identity.period.as_ref().map(exact),
                "shift_period": identity.shift_period,
                "displacement": identity.displacement.map(|offset| [offset.x, offset.y]),
                "unit_cell": identity.unit_cell.map(|unit| [unit.x, unit.y]),
                "density": identity.density,
                "count": find.count,
                "first_soup": find.first_soup,
                "rle": rle,
                "file": file.map(|path| path.display().to_string()),
            }));
        }
        let runs: String = rle.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
        output::line(format_args!(
            "{:>11}{:>8}  {:<12}{:<9.3}{:<12}{}",
            grouped(find.count),
            identity.period.clone().unwrap_or_default(),
            identity.velocity().unwrap_or_default(),
            identity.density.unwrap_or_default(),
            find.unit.topology.suffix(),
            runs,
        ))
    }
}

fn rle_of(find: &Find) -> Result<String> {
    Format::Rle.text_of(&find.unit, &Notes::default())
}
