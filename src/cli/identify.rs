//! `agarium identify`

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::input::Input;
use super::output;
use super::progress::Progress;
use super::values;
use super::{Hardware, Outcome};
use crate::analysis::{Identity, Limits, identify};
use crate::error::bad_input;
use crate::format::{Target, check_writable};
use crate::units::grouped;
use crate::universe::{Fill, Rect, Topology, Universe};

#[derive(Args)]
pub struct Identify {
    #[command(flatten)]
    input: Input,
    /// Look no further ahead than this
    #[arg(long, value_name = "N", value_parser = values::count)]
    gens: Option<u64>,
    /// Answer "unknown" after this long
    #[arg(long, value_name = "S", value_parser = values::seconds, default_value = "20")]
    seconds: Duration,
    /// Identify the live cells of this rectangle, alone on the plane
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// If it is a fuse, write it with an endless wick: .rle or .mc
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// One JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

impl Identify {
    pub fn execute(&self) -> Outcome {
        let target = self.output.as_deref().map(Target::new).transpose()?;
        if let Some(target) = &target {
            check_writable(&target.path)?;
        }
        let file = self.input.load_to_write(self.output.as_deref())?;
        let universe = match self.region {
            Some(region) => {
                let cells = file.universe.region(region)?;
                Universe { cells, topology: Topology::PLANE, fill: Fill::Vacuum, ..file.universe }
            }
            None => file.universe,
        };
        let limits = Limits { generations: self.gens.unwrap_or(Limits::MAX_GENERATIONS), time: self.seconds };
        let mut progress = Progress::timed(self.seconds);
        let identity = identify(&universe, &self.hardware.resources(), limits, &mut |generation| {
            progress.tell(|| format!("generation {}", grouped(generation)));
            true
        })?;
        progress.hide();
        self.report(&identity)?;
        if let Some(target) = target {
            let Some(burn) = &identity.burn else {
                return Err(bad_input!("-o writes an endless fuse, but this is no fuse ({})", identity.kind).into());
            };
            target.save(&burn.endless, &file.notes)?;
        }
        Ok(())
    }

    fn report(&self, identity: &Identity) -> Outcome {
        if self.json {
            return output::line(identity.to_json());
        }
        output::line(identity.headline())?;
        for (label, value) in identity.facts() {
            output::line(format_args!("  {label:<18}{value}"))?;
        }
        if let Some(census) = identity.listed_census() {
            output::line("Census")?;
            for species in census {
                let row =
                    format!("{:>10}  {}  {}", grouped(species.sightings.len()), species.name, species.directions());
                output::line(row.trim_end())?;
            }
        }
        Ok(())
    }
}
