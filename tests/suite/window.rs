//! The real window, under Xvfb, driven by a real pointer and keyboard.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;

use agarium::universe::{Point, Universe};

use crate::desktop::{Desktop, Process};
use crate::support::*;

fn read(path: &Path) -> Universe {
    agarium::format::read_file(path).unwrap().place().unwrap().universe
}

fn open_window(desktop: &Desktop, path: &Path, options: [&str; 2]) -> Process {
    let folder = path.parent().unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_agarium"));
    program.arg(path).args(options).env("XDG_CONFIG_HOME", folder);
    // With no session bus there is no system file dialog, so the window shows its own.
    program.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", folder.display()));
    let program = desktop.start(&mut program);
    let window = desktop.titled(&format!("^{}", path.file_name().unwrap().display()));
    desktop.xdotool(&format!("windowfocus --sync {window}")).unwrap();
    program
}

/// Saves, and presses Enter at each question. Waits for a file whose name starts as given.
fn save_under_another_name(desktop: &Desktop, folder: &Path, name: &str) -> PathBuf {
    let path = eventually("a file with another name", || {
        desktop.xdotool("key ctrl+s sleep 0.5 key Return sleep 1 key Return sleep 0.5").unwrap();
        let mut files = folder.read_dir().unwrap().map(Result::unwrap);
        files.find(|file| file.file_name().to_str().unwrap().starts_with(name)).map(|file| file.path())
    });
    desktop.titled(&format!("^{name}"));
    path
}

#[test]
fn a_rule_from_the_command_line_is_not_saved_over_the_files_own() {
    let desktop = Desktop::new();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("blinker.rle");
    std::fs::write(&path, "x = 3, y = 1, rule = B3/S23\n3o!").unwrap();
    let _program = open_window(&desktop, &path, ["--rule", "B36/S23"]);
    assert_eq!(read(&save_under_another_name(&desktop, folder.path(), "blinker-copy")).rule_name(), "B36/S23");
    assert_eq!(read(&path).rule_name(), "B3/S23");
}

#[test]
fn a_glider_painted_with_the_mouse_flies() {
    let desktop = Desktop::new();
    let xdotool = |arguments: &str| desktop.xdotool(arguments);

    // A board this small is shown at the closest zoom, 64 pixels a cell.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("board.rle");
    std::fs::write(&path, "x = 0, y = 0, rule = B3/S23:T8,8\n!").unwrap();
    let mut program = open_window(&desktop, &path, ["--engine", "gpu"]);
    let titled = |title: &str| desktop.titled(title);

    let at = |x: i32, y: i32| format!("mousemove {} {}", 772 + 32 + 64 * x, 364 + 32 + 64 * y);
    xdotool(&format!("{} click 1 {} click 1 {} mousedown 1 {} mouseup 1", at(0, -1), at(1, 0), at(-1, 1), at(1, 1)))
        .unwrap();
    titled("^[*]board.rle");
    xdotool("key ctrl+s").unwrap();
    titled("^board.rle");
    let painted = read(&path);
    assert_eq!(painted.cells.occupied(), cells("bo$2bo$3o!").moved(Point::new(-1, -1)));

    xdotool("key Tab Tab Tab").unwrap();
    let flown = read(&save_under_another_name(&desktop, folder.path(), "board-generation-"));
    let generations = u64::try_from(&flown.generation).unwrap();
    assert!(generations > 0);
    assert_eq!(flown, after(agarium::engine::EngineKind::Reference, &painted, generations));
    assert_eq!(read(&path), painted);
    xdotool("key ctrl+q").unwrap();
    assert!(eventually("the program to end", || program.0.try_wait().unwrap()).success());
}

#[test]
fn with_no_display_the_message_says_so() {
    let output = Command::new(env!("CARGO_BIN_EXE_agarium"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot open a window"));
}
