//! Losing the console that Windows opens when the program is double-clicked.
//!
//! The program must be a console one, or shells would neither wait for its commands nor show their output.

use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Error;

/// The flag of `CreateProcess` for a process with no console.
const DETACHED_PROCESS: u32 = 8;
/// Set in the environment of the copy that has none.
const DETACHED: &str = "AGARIUM_DETACHED";

fn parent_name() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing());
    let parent = system.process(sysinfo::get_current_pid().ok()?)?.parent()?;
    Some(system.process(parent)?.name().to_string_lossy().to_lowercase())
}

/// If the desktop started this program, starts a copy with no console, and says that this one should end.
pub fn hand_over_to_a_detached_copy() -> bool {
    let start_copy = || {
        Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(DETACHED, "1")
            .creation_flags(DETACHED_PROCESS)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    parent_name().is_some_and(|name| name == "explorer.exe") && start_copy().is_ok()
}

/// With no console, an error has to go in a box.
pub fn show_if_detached(error: &Error) {
    if std::env::var_os(DETACHED).is_some() {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Agarium");
        dialog.set_description(error.to_string()).show();
    }
}
