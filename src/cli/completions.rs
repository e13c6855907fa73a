//! `agarium completions`

use clap::Args;

use super::{Outcome, output};

#[derive(Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(&self, mut program: clap::Command) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "agarium", &mut script);
        output::line(String::from_utf8_lossy(&script).trim_end())
    }
}
