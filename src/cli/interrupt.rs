//! Ctrl+C. The first one asks a command to stop where it can and keep what it has; a second one ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Exit, Outcome};

/// What a shell reports for a program that Ctrl+C has ended.
pub const STATUS: u8 = 130;

static ASKED: AtomicBool = AtomicBool::new(false);

/// For commands that look at [`is_asked`]. The others just end, and their files are written whole or not at all.
pub fn listen() {
    // Without a handler Ctrl+C still ends the program.
    let _ = ctrlc::set_handler(|| {
        if ASKED.swap(true, Ordering::Relaxed) {
            std::process::exit(STATUS.into());
        }
    });
}

pub fn is_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}

pub fn check() -> Outcome {
    if is_asked() { Err(Exit::Interrupted(None)) } else { Ok(()) }
}
