//! The one error type. Its variants say what went wrong, and [`Error::kind`] says what a caller can do next.

use std::fmt::Display;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::ByteSize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused or failed.
///
/// Its message is written for the user, and is whole: it names the file, the line and the cause. Those can also be had
/// as data, from [`Error::path`], [`Error::line`] and [`std::error::Error::source`].
///
/// ```
/// let error = agarium::format::parse("x = 3, y = 1\n3o?!").err().unwrap();
/// assert_eq!(error.kind(), agarium::ErrorKind::Input);
/// assert_eq!(error.line(), Some(2));
/// assert!(error.to_string().starts_with("line 2: "));
/// ```
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is malformed, or past a stated limit.
    #[error("{0}")]
    Input(String),
    /// Something that the user named is missing, damaged or out of reach.
    #[error("cannot {action}: {source}")]
    Unusable { action: String, source: Cause },
    /// No file can be made at the path that the user gave. This is found before any work is done.
    #[error("cannot write {}: {source}", path.display())]
    Unwritable { path: PathBuf, source: Cause },
    /// A name is that of no rule that is built in, and of no rule file in the places that were looked in.
    #[error("cannot run the rule {}: it is not built in, and no .rule file has that name", excerpt(name))]
    RuleNotFound { name: String },
    /// This engine cannot run this universe; another may.
    #[error("{0}")]
    Unsupported(String),
    /// A kernel of the GPU's failed its check. The CPU can do the work.
    #[error("{0}")]
    Untrusted(String),
    /// Going on needs more room than there is. The universe is whole.
    #[error(transparent)]
    Memory(#[from] Shortage),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A file could not be written. What it held before is still there.
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: Cause },
    /// The operating system, the terminal or the display failed.
    #[error("cannot {action}: {source}")]
    System { action: String, source: Cause },
    /// The caller asked for the work to stop.
    #[error("the {0} was cancelled")]
    Cancelled(&'static str),
    /// A failure with no other error behind it, such as a result that did not pass its check.
    #[error("{0}")]
    Failure(String),
    /// Another error, and where it was found.
    #[error("{place}: {source}")]
    At { place: Place, source: Box<Error> },
}

/// What a caller can do about an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// Mend the input.
    Input,
    /// Try another engine.
    Unsupported,
    /// Use the CPU in place of this GPU.
    Untrusted,
    /// Save the universe, which is whole, or go on with more memory.
    Memory,
    /// Report it: the GPU, the disk or the display failed.
    Failure,
}

/// Where an error was found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Place {
    #[error("{}", .0.display())]
    File(PathBuf),
    /// Counting from 1.
    #[error("line {0}")]
    Line(usize),
    /// Anything else, such as the clipboard or one member of a zip.
    #[error("{0}")]
    Named(String),
}

/// What there was too little of. Sizes are in bytes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Shortage {
    /// An engine needs more than it is allowed. The limit is the process's own if `is_ulimit`.
    #[error(
        "the universe is too large for the {engine} engine: it needs at least {}, and the memory limit is {}{}",
        ByteSize(*needed),
        ByteSize(*limit),
        if *is_ulimit { ", which is all that this process's ulimit leaves" } else { "" }
    )]
    OverLimit { engine: String, needed: u64, limit: u64, is_ulimit: bool },
    /// The tiles do not fit on the GPU.
    #[error("the universe is too large for {gpu}: it has no room for {}", ByteSize(*needed))]
    GpuFull { gpu: String, needed: u64 },
    /// The GPU's driver refused to make a buffer, a texture or a shader.
    #[error("{gpu} has no memory left for {purpose}")]
    GpuRefused { gpu: String, purpose: String },
    /// The cells fit in their engine, but a copy of them would not fit in the machine.
    #[error(
        "a copy of these cells may take {}, and the machine has room for {}; a smaller region would fit",
        ByteSize(*needed),
        ByteSize(*room)
    )]
    Copy { needed: u64, room: u64 },
    /// The reference engine holds every cell of a rectangle, and this one has too many.
    #[error("{width} x {height} cells is too large for the reference engine; use another")]
    ReferenceArea { width: i64, height: i64 },
    #[error("the pattern has reached the coordinate limit of ±10^17")]
    Coordinates,
    /// A universe whose engine was lost did not fit in another.
    #[error("there was no room to load the universe again")]
    Reload,
}

/// How a GPU failed.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    #[error(
        "no usable graphics adapter: install a Vulkan, Metal or DirectX 12 driver (on Debian, mesa-vulkan-drivers)"
    )]
    NoAdapter,
    #[error("cannot open the GPU {name}: {source}")]
    Open { name: String, source: Cause },
    /// The device is gone, as when its driver is reset.
    #[error("the GPU failed: {reason}")]
    Lost { reason: String },
    /// The device reported an error, after which its results cannot be trusted.
    #[error("the GPU failed: {}", source.to_string().trim())]
    Fault { source: Cause },
    #[error("the GPU failed: a buffer could not be mapped")]
    Unmappable { source: Cause },
}

/// An error from the system or from another crate. It is shared, so that an [`Error`] can be cloned.
///
/// [`std::error::Error::source`] gives the error inside, which can be downcast to its own type.
#[derive(Debug, Clone)]
pub struct Cause(Arc<dyn std::error::Error + Send + Sync>);

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Cause {
    fn from(error: E) -> Self {
        Self(Arc::new(error))
    }
}

impl Deref for Cause {
    type Target = dyn std::error::Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Error {
    /// "cannot `action`: `cause`", where the input is at fault.
    pub fn unusable(action: impl Into<String>, cause: impl Into<Cause>) -> Self {
        Self::Unusable { action: action.into(), source: cause.into() }
    }

    /// "cannot `action`: `cause`", where the machine is at fault.
    pub fn system(action: impl Into<String>, cause: impl Into<Cause>) -> Self {
        Self::System { action: action.into(), source: cause.into() }
    }

    /// "cannot write `path`: `cause`".
    pub fn write(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Write { path: path.to_owned(), source: cause.into() }
    }

    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        self.found_at(Place::File(path.into()))
    }

    pub fn at_line(self, line: usize) -> Self {
        self.found_at(Place::Line(line))
    }

    /// The same error in a place that is neither a file nor a line.
    pub fn at(self, place: impl Display) -> Self {
        self.found_at(Place::Named(place.to_string()))
    }

    fn found_at(self, place: Place) -> Self {
        Self::At { place, source: Box::new(self) }
    }

    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Input(_) | Self::Unusable { .. } | Self::Unwritable { .. } | Self::RuleNotFound { .. } => {
                ErrorKind::Input
            }
            Self::Unsupported(_) => ErrorKind::Unsupported,
            Self::Untrusted(_) => ErrorKind::Untrusted,
            Self::Memory(_) => ErrorKind::Memory,
            Self::Gpu(_) | Self::Write { .. } | Self::System { .. } | Self::Cancelled(_) | Self::Failure(_) => {
                ErrorKind::Failure
            }
            Self::At { source, .. } => source.kind(),
        }
    }

    /// The error itself, without the places that it was found in.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::At { source, .. } => source.innermost(),
            _ => self,
        }
    }

    /// The file that could not be read or written.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::At { place: Place::File(path), .. } | Self::Unwritable { path, .. } | Self::Write { path, .. } => {
                Some(path)
            }
            Self::At { source, .. } => source.path(),
            _ => None,
        }
    }

    /// The line of the text that is at fault, counting from 1.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::At { place: Place::Line(line), .. } => Some(*line),
            Self::At { source, .. } => source.line(),
            _ => None,
        }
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
    let ellipsis = if start.len() < text.len() { "..." } else { "" };
    format!("{start:?}{ellipsis}")
}
