//! The real window, under Xvfb, driven by a real pointer and keyboard.
#![cfg(target_os = "linux")]

use std::process::Command;

use agarium::universe::Point;

use crate::desktop::Desktop;
use crate::support::*;

#[test]
fn a_glider_painted_with_the_mouse_flies() {
    let desktop = Desktop::new();
    let xdotool = |arguments: &str| desktop.xdotool(arguments);

    // A board this small is shown at the closest zoom, 64 pixels a cell.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("board.rle");
    std::fs::write(&path, "x = 0, y = 0, rule = B3/S23:T8,8\n!").unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_agarium"));
    let mut program = desktop.start(program.arg(&path).args(["--engine", "gpu"]).env("XDG_CONFIG_HOME", folder.path()));
    let titled = |title: &str| desktop.titled(title);
    xdotool(&format!("windowfocus --sync {}", titled("^board.rle"))).unwrap();

    let at = |x: i32, y: i32| format!("mousemove {} {}", 772 + 32 + 64 * x, 364 + 32 + 64 * y);
    xdotool(&format!("{} click 1 {} click 1 {} mousedown 1 {} mouseup 1", at(0, -1), at(1, 0), at(-1, 1), at(1, 1)))
        .unwrap();
    let saved = || {
        titled("^[*]board.rle");
        xdotool("key ctrl+s").unwrap();
        titled("^board.rle");
        agarium::format::read_file(&path).unwrap().place().unwrap().universe
    };
    let painted = saved();
    assert_eq!(painted.cells, cells("bo$2bo$3o!").moved(Point::new(-1, -1)));

    xdotool("key Return").unwrap();
    let flown = eventually("the glider to fly", || {
        xdotool("key ctrl+s").unwrap();
        Some(agarium::format::read_file(&path).unwrap().place().unwrap().universe)
            .filter(|saved| saved.generation > 20u32.into())
    });
    assert_eq!(
        flown,
        after(agarium::engine::EngineKind::Reference, &painted, u64::try_from(&flown.generation).unwrap())
    );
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
