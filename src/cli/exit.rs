//! How a command ends, and the exit status that says so.

use crate::{Error, ErrorKind};

/// What a shell reports for a program that Ctrl+C has ended.
pub const INTERRUPTED: u8 = 130;

/// Why a command ended early.
pub enum Exit {
    /// A comparison or a check found a difference, and has said so.
    Different,
    /// Nothing ran: the input or the usage is at fault.
    Refused(Error),
    Failed(Error),
    /// By Ctrl+C, with what was kept.
    Interrupted(Option<Error>),
    /// Whoever was reading the output has seen enough.
    PipeClosed,
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        if matches!(error.kind(), ErrorKind::Failure | ErrorKind::Untrusted) {
            Self::Failed(error)
        } else {
            Self::Refused(error)
        }
    }
}

impl Exit {
    pub fn status(&self) -> u8 {
        match self {
            Self::PipeClosed => 0,
            Self::Different => 1,
            Self::Refused(_) => 2,
            Self::Failed(_) => 3,
            Self::Interrupted(_) => INTERRUPTED,
        }
    }

    /// For errors that arise once a run is under way, when running out of memory is no fault of the input.
    pub fn while_running(error: Error) -> Self {
        if error.kind() == ErrorKind::Memory { Self::Failed(error) } else { error.into() }
    }
}

pub type Outcome = Result<(), Exit>;
