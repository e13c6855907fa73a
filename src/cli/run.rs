//! `agarium run`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use num_bigint::BigUint;
use serde_json::json;

use super::input::Input;
use super::output;
use super::progress::Progress;
use super::values;
use super::watch::{self, Watch};
use super::{Exit, Hardware, Outcome, interrupt, print};
use crate::analysis::death;
use crate::engine::{Engine, EngineKind, Resources};
use crate::error::bad_input;
use crate::format::{Notes, PatternFile, Target};
use crate::units::{exact, grouped, parse_generations};
use crate::universe::{Census, Rect, Universe};
use crate::{Error, ErrorKind, Result};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    /// How many generations, like 1000, 1e9 or 2^30
    #[arg(long, value_name = "N", value_parser = parse_generations, allow_hyphen_values = true, required_unless_present = "watch")]
    gens: Option<BigUint>,
    /// Report every K generations as well as at the end
    #[arg(long, value_name = "K", value_parser = values::interval)]
    every: Option<BigUint>,
    /// Report and write the true live cells of this rectangle only
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Write the result: .rle, .cells, .lif or .mc, with .gz if wanted
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the board, with rulers, at each report. With --every, at the start too
    #[arg(long, conflicts_with_all = ["json", "watch"])]
    print: bool,
    /// Animate it in the terminal until q is pressed
    #[arg(long)]
    watch: bool,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    /// A named engine is used or refused, never swapped
    #[arg(long, value_enum, default_value_t)]
    engine: EngineKind,
    #[command(flatten)]
    hardware: Hardware,
}

/// A run that is under way.
struct Running<'a> {
    options: &'a Run,
    engine: Box<dyn Engine>,
    resources: Resources,
    shape: Universe,
    notes: Notes,
    target: Option<Target>,
    /// The start, for as long as it may yet turn out to have died.
    mortal: Option<Universe>,
    died_at: Option<BigUint>,
    seconds: f64,
}

impl Run {
    pub fn execute(&self) -> Outcome {
        let target = self.output.as_deref().map(Target::new).transpose()?;
        self.watch.then(watch::check_terminal).transpose()?;
        let PatternFile { universe, notes, .. } = self.input.load_to_write(self.output.as_deref())?;
        if self.region.is_some() && universe.rule.is_solid() {
            return Err(bad_input!("--region needs a pattern with two dimensions").into());
        } else if let Some(target) = &target {
            let background = universe.background.clone().filter(|_| self.region.is_none());
            let generation = &universe.generation + self.gens.clone().unwrap_or_default();
            target.check(&Universe { background, generation, ..universe.clone() })?;
        }
        let resources = self.hardware.resources();
        self.hardware.warn_if_unusable(&resources, self.engine);
        let (engine, shape) = (resources.start(self.engine, &universe)?, universe.shape());
        let mortal = Some(universe).filter(death::can_die);
        interrupt::listen();
        Running { options: self, engine, resources, shape, notes, target, mortal, died_at: None, seconds: 0.0 }.run()
    }
}

impl Running<'_> {
    fn run(mut self) -> Outcome {
        let Run { gens, every, region, print, watch, .. } = self.options;
        let last = gens.as_ref().map(|gens| self.engine.generation() + gens);
        if *watch {
            let (stride, start) =
                (every.as_ref().map_or(1, |every| every.try_into().unwrap_or(u32::MAX)), Instant::now());
            let watched = Watch::new(&mut *self.engine, &self.resources.gpu, *region)?.run(last.as_ref(), stride);
            self.seconds = start.elapsed().as_secs_f64();
            return match watched {
                Ok(()) => self.finish(),
                Err(error) => Err(self.rescue(error)),
            };
        }
        let last = last.unwrap_or_default();
        let mut progress = Progress::new(self.engine.generation(), &(&last - self.engine.generation()));
        if *print && every.is_some() && *self.engine.generation() < last {
            self.arrive()?;
        }
        loop {
            // Once it has died there is nothing more to print.
            let every = every.as_ref().filter(|_| !(*print && self.died_at.is_some()));
            let (next, start) = (
                every.map_or(last.clone(), |every| (self.engine.generation() + every).min(last.clone())),
                Instant::now(),
            );
            if let Err(error) = progress.advance(&mut *self.engine, &next) {
                return Err(self.rescue(error));
            }
            self.seconds += start.elapsed().as_secs_f64();
            progress.hide();
            if *self.engine.generation() < last && interrupt::is_asked() {
                return Err(Exit::Interrupted(Some(self.set_aside("interrupted", ""))));
            }
            if next == last {
                return self.finish();
            }
            self.arrive()?;
        }
    }

    /// Reports on the last generation, and saves it. Each is worth having even if the other fails.
    fn finish(mut self) -> Outcome {
        let reported = self.arrive();
        self.save()?;
        reported
    }

    /// Reports on the present generation.
    fn arrive(&mut self) -> Outcome {
        let region = self.options.region;
        let census = match region {
            Some(_) => self.result()?.census()?,
            None => self.engine.census()?,
        };
        let is_dead = census.population == BigUint::ZERO
            && (region.is_none() || self.engine.census()?.population == BigUint::ZERO);
        if let Some(start) = self.mortal.take_if(|_| is_dead) {
            let (born, keep_going) = (start.generation.clone(), &mut || !interrupt::is_asked());
            match death::generation_of_death(
                start,
                self.engine.generation(),
                self.options.engine,
                &self.resources,
                keep_going,
            ) {
                Ok(died_at) => self.died_at = died_at.filter(|died_at| *died_at > born),
                Err(error) => output::note(format_args!("cannot tell when it died: {error}")),
            }
        }
        match self.report(&census) {
            // The file is still wanted.
            Err(Exit::PipeClosed) if self.target.is_some() => Ok(()),
            outcome => outcome,
        }
    }

    /// Writes the output file. A result that has outgrown its format is saved beside it instead.
    fn save(mut self) -> Outcome {
        let Some(target) = self.target.take() else { return Ok(()) };
        let result = self.result()?;
        match target.save_or_divert(&result, &self.into_notes())? {
            Some(diverted) => Err(Error::Failure(diverted.to_string()).into()),
            None => Ok(()),
        }
    }

    /// Frees the engine and the start, which makes room for writing a file.
    fn into_notes(self) -> Notes {
        self.notes
    }

    fn result(&mut self) -> Result<Universe> {
        let universe = self.engine.snapshot(self.options.region.unwrap_or(Rect::EVERYTHING))?;
        Ok(match self.options.region {
            Some(region) => Universe { cells: universe.region(region)?, background: None, soup: None, ..universe },
            None => universe,
        })
    }

    fn report(&mut self, census: &Census) -> Outcome {
        // The corner, then the size.
        let bbox: Option<Vec<String>> = match self.shape.solid() {
            Some(solid) => solid.bounds(&self.result()?.cells).map(|bounds| bounds.map(|n| n.to_string()).into()),
            None => census.bbox.as_ref().map(|bbox| bbox.each_ref().map(|n| n.to_string()).into()),
        };
        let (generation, kind, rule, seconds) =
            (self.engine.generation(), self.engine.kind(), self.shape.rule_name(), self.seconds);
        if self.options.json {
            let mut report = json!({
                "generation": exact(generation),
                "population": exact(&census.population),
                "bbox": bbox.map(|bbox| bbox.iter().map(exact).collect::<Vec<_>>()),
                "rule": rule,
                "engine": kind.to_string(),
                "seconds": seconds,
            });
            if let Some(colours) = census.colours {
                report["colours"] = json!(colours.map(exact));
            }
            if let Some(died_at) = &self.died_at {
                report["died_at"] = exact(died_at);
            }
            return output::line(report);
        }
        let place = bbox
            .map(|bbox| format!(", {} at {}", bbox[bbox.len() / 2..].join(" x "), bbox[..bbox.len() / 2].join(",")));
        let colours = census.colours.map(|[first, second]| format!(" ({} A, {} B)", grouped(first), grouped(second)));
        let death = self.died_at.as_ref().map(|died_at| format!(", died at generation {}", grouped(died_at)));
        let details: String = [colours, place, death].into_iter().flatten().collect();
        let (generation, population) = (grouped(generation), grouped(&census.population));
        output::line(format_args!(
            "generation {generation}: population {population}{details} ({rule}, {kind}, {seconds:.3} s)"
        ))?;
        if self.options.print && (self.died_at.is_none() || self.options.region.is_some()) {
            // Cells past the coordinate limit are too far off to print.
            let everything = census.everything(&self.shape.topology).or(census.bbox.as_ref().map(|_| Rect::ALLOWED));
            let rect = self.options.region.or(everything);
            let needed =
                rect.filter(|&rect| print::is_printable(rect) || self.shape.rule.is_solid()).unwrap_or_default();
            print::board(&self.engine.snapshot(needed)?, rect)?;
        }
        Ok(())
    }

    fn rescue(self, error: Error) -> Exit {
        if error.kind() == ErrorKind::Memory {
            Exit::Failed(self.set_aside(&output::with_hint(&error), " with a larger --memory"))
        } else {
            error.into()
        }
    }

    /// A run that stops early is whole, so it is saved beside the output file, which is left as it was.
    fn set_aside(mut self, reason: &str, remedy: &str) -> Error {
        let generation = self.engine.generation().clone();
        let mut message = format!("stopped at generation {generation}: {reason}");
        if let Some(target) = self.target.take() {
            let universe = self.engine.snapshot(Rect::EVERYTHING);
            message += &match universe.and_then(|universe| target.save_beside(&universe, &self.into_notes())) {
                Ok(path) => format!(". It is saved as {}; run that{remedy} to go on", path.display()),
                Err(error) => format!(". It could not be saved: {error}"),
            };
        }
        Error::Failure(message)
    }
}
