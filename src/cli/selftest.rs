//! `agarium selftest`

use clap::Args;

use super::{Exit, Hardware, Outcome, output};
use crate::selftest;

#[derive(Args)]
pub struct Selftest {
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

impl Selftest {
    pub fn execute(&self) -> Outcome {
        let mut printed = Ok(());
        let summary = selftest::run(&self.hardware.resources(), &mut |line| {
            printed = output::line(if self.json { line.to_json().to_string() } else { line.to_string() });
            printed.is_ok()
        })?;
        printed?;
        output::line(if self.json { summary.to_json().to_string() } else { summary.to_string() })?;
        if summary.has_passed() { Ok(()) } else { Err(Exit::Different) }
    }
}
