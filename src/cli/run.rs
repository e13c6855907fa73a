//! `agarium run`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use num_bigint::BigUint;
use serde_json::json;

use super::input::{self, Input};
use super::output::{self, Progress};
use super::{Exit, Hardware, Outcome};
use crate::engine::{Engine, EngineKind};
use crate::format::{Notes, Target};
use crate::units::{exact, grouped, parse_generations};
use crate::universe::{Census, Rect, Tally, Universe};
use crate::{Error, Result};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    /// How many generations, like 1000, 1e9 or 2^30
    #[arg(long, value_name = "N", value_parser = parse_generations, allow_hyphen_values = true)]
    gens: BigUint,
    /// Report every K generations as well as at the end
    #[arg(long, value_name = "K", value_parser = input::interval)]
    every: Option<BigUint>,
    /// Report and write the true live cells of this rectangle only
    #[arg(long, value_name = "X,Y,W,H", value_parser = input::region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Write the result: .rle, .cells, .lif or .mc, with .gz if wanted
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    /// A named engine is used or refused, never swapped
    #[arg(long, value_enum, default_value_t)]
    engine: EngineKind,
    #[command(flatten)]
    hardware: Hardware,
}

impl Run {
    pub fn execute(&self) -> Outcome {
        let target = self.output.as_deref().map(Target::new).transpose()?;
        let file = self.input.load(false)?;
        if let Some(target) = &target {
            let background = file.universe.background.clone().filter(|_| self.region.is_none());
            target.check(&Universe { background, ..file.universe.clone() })?;
        }
        let mut engine = self.hardware.resources().start(self.engine, &file.universe)?;
        let (rule, last) = (file.universe.rule_name(), engine.generation() + &self.gens);
        drop(file.universe);

        let (mut progress, mut seconds) = (Progress::new(engine.generation(), &self.gens), 0.0);
        loop {
            let next =
                self.every.as_ref().map_or(last.clone(), |every| (engine.generation() + every).min(last.clone()));
            let start = Instant::now();
            if let Err(error) = progress.advance(&mut *engine, &next) {
                return Err(Exit::while_running(rescue(error, &mut *engine, target.as_ref(), &file.notes)));
            }
            seconds += start.elapsed().as_secs_f64();
            progress.hide();
            let census = match self.region {
                Some(_) => Tally::of(&self.result(&mut *engine)?.cells).into(),
                None => engine.census()?,
            };
            if let Some(target) = target.as_ref().filter(|_| next == last) {
                target.save(&self.result(&mut *engine)?, &file.notes)?;
            }
            match self.report(&*engine, &census, &rule, seconds) {
                // The file is still wanted.
                Err(Exit::PipeClosed) if target.is_some() => {}
                outcome => outcome?,
            }
            if next == last {
                return Ok(());
            }
        }
    }

    fn result(&self, engine: &mut dyn Engine) -> Result<Universe> {
        let universe = engine.snapshot(self.region.unwrap_or(Rect::EVERYTHING))?;
        Ok(match self.region {
            Some(region) => Universe { cells: universe.region(region)?, background: None, soup: None, ..universe },
            None => universe,
        })
    }

    fn report(&self, engine: &dyn Engine, census: &Census, rule: &str, seconds: f64) -> Outcome {
        let (generation, kind) = (engine.generation(), engine.kind());
        if self.json {
            return output::line(json!({
                "generation": exact(generation),
                "population": exact(&census.population),
                "bbox": census.bbox.as_ref().map(|bbox| bbox.each_ref().map(exact)),
                "rule": rule,
                "engine": kind.to_string(),
                "seconds": seconds,
            }));
        }
        let place = census
            .bbox
            .as_ref()
            .map(|[x, y, width, height]| format!(", {width} x {height} at {x},{y}"))
            .unwrap_or_default();
        let (generation, population) = (grouped(generation), grouped(&census.population));
        output::line(format_args!(
            "generation {generation}: population {population}{place} ({rule}, {kind}, {seconds:.3} s)"
        ))
    }
}

/// When memory runs out the universe is whole, so it is saved beside the output file, which is left as it was.
fn rescue(error: Error, engine: &mut dyn Engine, target: Option<&Target>, notes: &Notes) -> Error {
    let Error::Memory(reason) = &error else { return error };
    let mut message = format!("stopped at generation {}: {reason}", engine.generation());
    if let Some(target) = target {
        let stem = target.path.file_prefix().unwrap_or_default().to_string_lossy();
        let path = target.path.with_file_name(format!("{stem}-generation-{}.mc", engine.generation()));
        message +=
            &match Target::new(&path).and_then(|partial| partial.save(&engine.snapshot(Rect::EVERYTHING)?, notes)) {
                Ok(()) => format!(". It is saved as {}; run that with a larger --memory to go on", path.display()),
                Err(error) => format!(". It could not be saved: {error}"),
            };
    }
    Error::Memory(message)
}
