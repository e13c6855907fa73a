//! `agarium parent`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::json;

use super::input::Input;
use super::output;
use super::progress::Progress;
use super::values;
use super::{Outcome, print};
use crate::analysis::ancestry::{Ancestry, Answer, Demand, Question};
use crate::error::bad_input;
use crate::format::{Format, Notes, Target};
use crate::units::exact;
use crate::universe::{Fill, Rect, Universe};

#[derive(Args)]
pub struct Parent {
    #[command(flatten)]
    input: Input,
    /// How many generations back
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::generations_back)]
    gens: u16,
    /// The ancestor lies within this many cells of the pattern, and leads to nothing else [default: 1 more than --gens]
    #[arg(long, value_name = "M")]
    margin: Option<u16>,
    /// Ask for the pattern's rectangle alone, whatever lies around it. With no father, it is a Garden of Eden
    #[arg(long, conflicts_with = "margin")]
    rectangle: bool,
    /// The rectangle to ask about [default: the file's]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Answer "unknown" after this long
    #[arg(long, value_name = "S", value_parser = values::seconds, default_value = "60")]
    seconds: Duration,
    /// Write the ancestor, if there is one
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

impl Parent {
    pub fn execute(&self) -> Outcome {
        let target = self.output.as_deref().map(Target::new).transpose()?;
        let file = self.input.load_to_write(self.output.as_deref())?;
        let universe = file.universe;
        let board = if universe.topology.is_finite() { universe.topology.board() } else { file.frame };
        if self.region.is_none() && universe.background().is_some() && universe.topology.is_plane() {
            return Err(bad_input!("the universe is endless, so choose a rectangle of it with --region").into());
        }
        let plain = Universe { fill: Fill::Vacuum, ..universe.clone() };
        if let Some(target) = &target {
            target.check(&plain)?;
        }
        let margin = self.margin.unwrap_or(self.gens + 1);
        let demand = if self.rectangle { Demand::RectangleAlone } else { Demand::EmptySpace { margin } };
        let question = Question { rect: self.region.unwrap_or(board), universe, generations: self.gens, demand };

        let began = Instant::now();
        let mut progress = Progress::timed(self.seconds);
        let answer = Ancestry::new(question.universe.rule.clone())?.answer(&question, &mut || {
            progress.tell(|| "searching".into());
            began.elapsed() < self.seconds
        })?;
        progress.hide();
        let found = if let Answer::Found(ancestor) = &answer { Some(&**ancestor) } else { None };
        if let Some(target) = target
            && let Some(ancestor) = found
        {
            target.save(ancestor, &Notes::default())?;
        }
        if self.json {
            return output::line(json!({
                "result": match answer {
                    Answer::Found(_) => "found",
                    Answer::None => "none",
                    Answer::Unknown => "unknown",
                },
                "statement": question.describe(&answer),
                "generations": self.gens,
                "margin": (!self.rectangle).then_some(margin),
                "population": found.map(|ancestor| exact(ancestor.cells.lowest_planes(ancestor.rule.counted_planes()).population())),
                "rle": found.map(|ancestor| Format::Rle.text_of(ancestor, &Notes::default())).transpose()?,
                "seconds": began.elapsed().as_secs_f64(),
            }));
        }
        output::line(question.describe(&answer))?;
        if let Some(ancestor) = found {
            print::board(ancestor, ancestor.cells.bounds())?;
        }
        Ok(())
    }
}
