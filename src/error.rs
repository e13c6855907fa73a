//! The one error type. Its variants are what a caller would do next, not where the fault arose.

/// Why an operation was refused or failed. The message is written for the user.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The input is malformed, or past a stated limit.
    #[error("{0}")]
    Input(String),
    /// This engine cannot run this universe; another may.
    #[error("{0}")]
    Unsupported(String),
    /// A kernel of the GPU's failed its check. The CPU can do the work.
    #[error("{0}")]
    Untrusted(String),
    /// Going on needs more memory than is allowed. The universe is whole.
    #[error("{0}")]
    Memory(String),
    /// The GPU, the disk or the display failed.
    #[error("{0}")]
    Failure(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The same error with `place` (a file, a line) in front.
    pub fn at(mut self, place: impl std::fmt::Display) -> Self {
        let (Self::Input(message)
        | Self::Unsupported(message)
        | Self::Untrusted(message)
        | Self::Memory(message)
        | Self::Failure(message)) = &mut self;
        *message = format!("{place}: {message}");
        self
    }
}

/// Builds an [`Error::Input`] from format arguments.
macro_rules! bad_input {
    ($($arguments:tt)*) => { $crate::Error::Input(format!($($arguments)*)) };
}
pub(crate) use bad_input;

/// The start of a user's text, safe to show inside a message.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 48;
    let start: String = text.chars().take(SHOWN).collect();
    format!("{start:?}{}", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
