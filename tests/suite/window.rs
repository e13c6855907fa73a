//! The real window, under Xvfb, driven by a real pointer and keyboard.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use agarium::universe::Point;

use crate::support::*;

const NEEDED: &str = "the window test needs Xvfb and xdotool (Debian: xvfb xdotool libxkbcommon-x11-0)";

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_glider_painted_with_the_mouse_flies() {
    resources();
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"])
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Process(server.expect(NEEDED));
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |arguments: &str| {
        let output =
            Command::new("xdotool").env("DISPLAY", &display).args(arguments.split(' ')).output().expect(NEEDED);
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    };

    // A board this small is shown at the closest zoom, 64 pixels a cell.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("board.rle");
    std::fs::write(&path, "x = 0, y = 0, rule = B3/S23:T8,8\n!").unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_agarium"));
    program.arg(&path).args(["--engine", "gpu"]).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
    let mut program =
        Process(program.env("XDG_CONFIG_HOME", folder.path()).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap());
    let titled = |title: &str| eventually(&format!("the title {title}"), || xdotool(&format!("search --name {title}")));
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
