//! Standard output and standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use super::exit::{Exit, Outcome};
use crate::{Error, GpuError, Shortage};

pub fn line(text: impl Display) -> Outcome {
    writeln!(std::io::stdout(), "{text}").map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Exit::PipeClosed,
        _ => Exit::Failed(Error::system("write to standard output", error)),
    })
}

/// A line on standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// An error's message, and the option or command that would help. The library knows of neither.
pub fn with_hint(error: &Error) -> String {
    let hint = match error.innermost() {
        Error::Gpu(GpuError::NoAdapter) => ". Commands without a window also run with --engine cpu",
        Error::Memory(Shortage::GpuFull { .. }) => " (`agarium adapters` shows what fits)",
        Error::RuleNotFound { .. } => ". Put its file beside the pattern, or name its folder with --rules",
        _ => "",
    };
    format!("{error}{hint}")
}
