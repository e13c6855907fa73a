//! What the user is told.

use std::time::{Duration, Instant};

use crate::format::Loss;
use crate::session::Edit;
use crate::{Error, ErrorKind};

const REMARK_TIME: Duration = Duration::from_secs(4);
const MOST_NOTICES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// It fades.
    Remark,
    /// It is about the pattern in hand, and stays until it is dismissed or there is another pattern.
    Warning,
    /// It stays until it is dismissed.
    Error,
}

/// A button on a notice.
pub struct Offer {
    pub label: &'static str,
    pub edit: Edit,
}

pub struct Toast {
    pub text: String,
    pub severity: Severity,
    pub offer: Option<Offer>,
    since: Instant,
}

impl Toast {
    /// `None` if it does not fade.
    pub fn time_left(&self) -> Option<Duration> {
        (self.severity == Severity::Remark).then(|| REMARK_TIME.saturating_sub(self.since.elapsed()))
    }
}

/// No two have the same text.
#[derive(Default)]
pub struct Notices(Vec<Toast>);

impl Notices {
    pub fn iter(&self) -> impl Iterator<Item = &Toast> {
        self.0.iter()
    }

    fn add(&mut self, text: String, severity: Severity, offer: Option<Offer>) {
        self.dismiss(&text);
        if self.0.len() >= MOST_NOTICES {
            let oldest_remark = self.0.iter().position(|toast| toast.severity == Severity::Remark);
            self.0.remove(oldest_remark.unwrap_or(0));
        }
        self.0.push(Toast { text, severity, offer, since: Instant::now() });
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.add(text.into(), Severity::Remark, None);
    }

    pub fn warn(&mut self, text: String, offer: Option<Offer>) {
        self.add(text, Severity::Warning, offer);
    }

    /// Says what was dropped in reading, if anything was. `done` starts the sentence.
    pub fn warn_of_losses(&mut self, done: &str, losses: &[Loss]) {
        let clauses: Vec<String> = losses.iter().map(Loss::to_string).collect();
        if !clauses.is_empty() {
            self.warn(format!("{done}, but {}", clauses.join("; ")), None);
        }
    }

    pub fn complain(&mut self, error: &Error) {
        let advice = match error.kind() {
            ErrorKind::Memory => ". Nothing is lost: save, or raise Engine > Memory limit and go on",
            ErrorKind::Untrusted => "; see Help > Test this GPU",
            _ if matches!(error.innermost(), Error::RuleNotFound { .. }) => {
                ". Drop that file on the window to install it"
            }
            _ => "",
        };
        self.add(format!("{error}{advice}"), Severity::Error, None);
    }

    /// Takes down the notice with this text, and gives it.
    pub fn dismiss(&mut self, text: &str) -> Option<Toast> {
        let index = self.0.iter().position(|toast| toast.text == text)?;
        Some(self.0.remove(index))
    }

    pub fn clear_warnings(&mut self) {
        self.0.retain(|toast| toast.severity != Severity::Warning);
    }

    pub fn drop_faded(&mut self) {
        self.0.retain(|toast| toast.time_left() != Some(Duration::ZERO));
    }
}
