//! `agarium run`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use num_bigint::BigUint;

use super::input::Input;
use super::output;
use super::progress::Progress;
use super::report::Report;
use super::values;
use super::watch::{self, Watch};
use super::{Exit, Hardware, Outcome, interrupt, print};
use crate::analysis::death;
use crate::engine::{Engine, EngineKind, Resources};
use crate::error::bad_input;
use crate::format::{Notes, PatternFile, Target};
use crate::render::Follow;
use crate::units::parse_generations;
use crate::universe::{Census, Fill, Rect, Universe};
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
    /// What the view of --watch keeps up with.
    follow: Follow,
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
        if self.watch {
            watch::check_terminal()?;
        }
        let PatternFile { universe, notes, .. } = self.input.load_to_write(self.output.as_deref())?;
        if self.region.is_some() && universe.rule.is_3d() {
            return Err(bad_input!("--region needs a pattern with two dimensions").into());
        }
        if let Some(target) = &target {
            target.check(&self.likely_result(&universe))?;
        }
        let resources = self.hardware.resources();
        self.hardware.warn_if_unusable(&resources, self.engine);
        let engine = resources.start(self.engine, &universe)?;
        let follow = Follow::for_opening(&universe);
        let mortal = Some(universe).filter(death::can_die);
        interrupt::listen();
        let running =
            Running { options: self, engine, resources, follow, notes, target, mortal, died_at: None, seconds: 0.0 };
        if self.watch { running.watch() } else { running.run() }
    }

    /// The result as far as it is known before the run, which is all but its cells.
    fn likely_result(&self, start: &Universe) -> Universe {
        let fill = if self.region.is_some() { Fill::Vacuum } else { start.fill.clone() };
        let generation = &start.generation + self.gens.clone().unwrap_or_default();
        Universe { fill, generation, ..start.clone() }
    }
}

impl Running<'_> {
    fn watch(mut self) -> Outcome {
        let Run { gens, every, region, .. } = self.options;
        let last = gens.as_ref().map(|gens| self.engine.generation() + gens);
        let stride = every.as_ref().map_or(1, |every| every.try_into().unwrap_or(u32::MAX));
        let began = Instant::now();
        let watched =
            Watch::new(&mut *self.engine, &self.resources.gpu, *region, self.follow).run(last.as_ref(), stride);
        self.seconds = began.elapsed().as_secs_f64();
        match watched {
            Ok(()) => self.finish(),
            Err(error) => Err(self.rescue(error)),
        }
    }

    fn run(mut self) -> Outcome {
        let generations = self.options.gens.clone().unwrap_or_default();
        let last = self.engine.generation() + &generations;
        let mut progress = Progress::new(self.engine.generation(), &generations);
        if self.options.print && self.options.every.is_some() && *self.engine.generation() < last {
            self.arrive()?;
        }
        loop {
            let next = self.next_report(&last);
            let began = Instant::now();
            if let Err(error) = progress.advance(&mut *self.engine, &next) {
                return Err(self.rescue(error));
            }
            self.seconds += began.elapsed().as_secs_f64();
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

    fn next_report(&self, last: &BigUint) -> BigUint {
        // Once it has died there is nothing more to print.
        let is_over = self.options.print && self.died_at.is_some();
        match &self.options.every {
            Some(every) if !is_over => (self.engine.generation() + every).min(last.clone()),
            _ => last.clone(),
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
        if is_dead && let Some(start) = self.mortal.take() {
            self.find_death(start);
        }
        match self.report(&census) {
            // The file is still wanted.
            Err(Exit::PipeClosed) if self.target.is_some() => Ok(()),
            outcome => outcome,
        }
    }

    /// Runs again from the start, to find when the last cell died.
    fn find_death(&mut self, start: Universe) {
        let born = start.generation.clone();
        let now = self.engine.generation();
        match death::generation_of_death(start, now, self.options.engine, &self.resources, &mut || {
            !interrupt::is_asked()
        }) {
            Ok(died_at) => self.died_at = died_at.filter(|died_at| *died_at > born),
            Err(error) => output::note(format_args!("cannot tell when it died: {error}")),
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

    /// The universe, or the true cells of --region.
    fn result(&mut self) -> Result<Universe> {
        let universe = self.engine.snapshot(self.options.region.unwrap_or(Rect::EVERYTHING))?;
        Ok(match self.options.region {
            Some(region) => Universe { cells: universe.region(region)?, fill: Fill::Vacuum, ..universe },
            None => universe,
        })
    }

    fn report(&mut self, census: &Census) -> Outcome {
        let topology = self.engine.topology();
        let bbox = match topology.torus_3d() {
            Some(torus_3d) => torus_3d.bounds(self.result()?.cells.plane(0)).map(|bounds| as_texts(&bounds)),
            None => census.bbox.as_ref().map(|bbox| as_texts(bbox)),
        };
        let report = Report {
            generation: self.engine.generation(),
            census,
            bbox,
            rule: self.engine.rule(),
            topology,
            engine: self.engine.kind(),
            seconds: self.seconds,
            died_at: self.died_at.as_ref(),
        };
        if self.options.json {
            return output::line(report.to_json());
        }
        output::line(report)?;
        let is_blank = self.died_at.is_some() && census.marked_bounds.is_none();
        if self.options.print && (!is_blank || self.options.region.is_some()) {
            self.print(census)?;
        }
        Ok(())
    }

    fn print(&mut self, census: &Census) -> Outcome {
        let mut rect = self.options.region.or(census.everything(&self.engine.topology()));
        if rect.is_none() && census.bbox.is_some() {
            // The cells are past the coordinate limit, which is too far off to print.
            rect = Some(Rect::ALLOWED);
        }
        let needed = rect.filter(|&rect| print::is_printable(rect) || self.engine.rule().is_3d());
        print::board(&self.engine.snapshot(needed.unwrap_or_default())?, rect)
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
            let notes = self.into_notes();
            let saved = universe.and_then(|universe| target.save_beside(&universe, &notes));
            message += &match saved {
                Ok(path) => format!(". It is saved as {}; run that{remedy} to go on", path.display()),
                Err(error) => format!(". It could not be saved: {error}"),
            };
        }
        Error::Failure(message)
    }
}

fn as_texts(numbers: &[impl ToString]) -> Vec<String> {
    numbers.iter().map(ToString::to_string).collect()
}
