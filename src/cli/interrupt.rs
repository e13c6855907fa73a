//! Ctrl+C, or `kill`. The first asks a command to stop where it can and keep what it has; a second ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Exit, Outcome};

/// What a shell reports for a program that Ctrl+C has ended.
pub const STATUS: u8 = 130;

static ASKED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// For commands that look at [`is_asked`]. The others just end, and their files are written whole or not at all.
pub fn listen() {
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal still ends the program.
        let _ = flag::register_conditional_shutdown(signal, STATUS.into(), ASKED.clone())
            .and_then(|_| flag::register(signal, ASKED.clone()));
    }
}

pub fn is_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}

pub fn check() -> Outcome {
    if is_asked() { Err(Exit::Interrupted(None)) } else { Ok(()) }
}
