//! Ctrl+C, or `kill`. The first asks a command to stop where it can and keep what it has; a later one ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::exit::{Exit, INTERRUPTED, Outcome};

/// Signals that come this close together are one request: `timeout` signals the program and then its whole group.
const SAME_REQUEST: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(50);

static ASKED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// For commands that look at [`is_asked`]. The others just end, and their files are written whole or not at all.
pub fn listen() {
    let next_signal_ends_it = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal still ends the program.
        let _ = flag::register_conditional_shutdown(signal, INTERRUPTED.into(), next_signal_ends_it.clone())
            .and_then(|_| flag::register(signal, ASKED.clone()));
    }
    // A handler may only set a flag, so a thread keeps the time. Without the thread, every signal only asks.
    let _ = thread::Builder::new().spawn(move || {
        while !is_asked() {
            thread::sleep(POLL);
        }
        thread::sleep(SAME_REQUEST);
        next_signal_ends_it.store(true, Ordering::Relaxed);
    });
}

pub fn is_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}

pub fn check() -> Outcome {
    if is_asked() { Err(Exit::Interrupted(None)) } else { Ok(()) }
}
