//! Life in a terminal: printed, and watched in a real one.
#![cfg(target_os = "linux")]

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::cli::{command, finish, last};
use crate::support::eventually;

#[test]
fn boards_are_printed_with_their_generation_and_rulers() {
    let output =
        command(Path::new("."), "run blinker --gens 1 --every 1 --print --region=-1,-1,13,3").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = text.lines().map(|line| line.split(':').next().unwrap()).collect();
    let ruled = |generation, rows: [&'static str; 3]| {
        [&[generation, "    0         10", "   -|----+----|-"][..], &rows, &["   -|----+----|-", ""]].concat()
    };
    let first = ruled("generation 0", ["-1 .............", " 0 .OOO.........", " 1 ............."]);
    let second = ruled("generation 1", ["-1 ..O..........", " 0 ..O..........", " 1 ..O.........."]);
    assert_eq!(lines, [first, second].concat());
}

#[test]
fn states_are_printed_as_letters_with_the_marks_in_view() {
    let mut run = command(Path::new("."), "run - --gens 0 --print");
    let output = run.write_stdin("x = 4, y = 1, rule = LifeSuper\nA.pAD!").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("generation 0: population 2 (1 A, 1 D, 1 pA), 3 x 1 at 0,0 (LifeSuper"), "{text}");
    assert!(text.contains("\n0 A.YD\n"), "{text}");
}

#[test]
fn run_says_when_a_pattern_died() {
    for (arguments, generation) in [
        ("diehard --gens 1e20", json!(130)),
        ("diehard --gens 130 --engine reference", json!(130)),
        ("forth-diehard --gens 999 --every 7", json!(130)),
        ("xs1_1 --gens 5", json!(1)),
        ("diehard --gens 129", json!(null)),
        // It has only left the region.
        ("glider --gens 99 --region=0,0,5,5", json!(null)),
    ] {
        assert_eq!(last(&format!("run {arguments}"))["died_at"], generation, "{arguments}");
    }
}

#[test]
fn watching_needs_a_terminal() {
    let run = finish(&mut command(Path::new("."), "run glider --watch"));
    assert!(run.status == 2 && run.errors.contains("--print"));
}

/// A terminal of its own, which goes when this does.
struct Tmux(tempfile::TempDir);

impl Tmux {
    fn ask(&self, arguments: &[&str]) -> String {
        let output = Command::new("tmux")
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.path().join("socket"))
            .args(arguments)
            .output();
        String::from_utf8(output.expect("this test needs tmux").stdout).unwrap()
    }

    fn shows(&self, text: &str) -> String {
        eventually(text, || Some(self.ask(&["capture-pane", "-p"])).filter(|screen| screen.contains(text)))
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.ask(&["kill-server"]);
    }
}

#[test]
fn watch_animates_until_q_and_restores_the_terminal() {
    let tmux = Tmux(tempfile::tempdir().unwrap());
    let script = format!(
        "echo before; modes=$(stty -g); '{}' run blinker --watch --gens 3; [ $modes = $(stty -g) ] && echo restored $?; sleep 100",
        env!("CARGO_BIN_EXE_agarium")
    );
    tmux.ask(&["new-session", "-d", "-x", "80", "-y", "20", "sh", "-c", &script]);
    let screen = tmux.shows("generation 3  population 3");
    assert!(screen.contains('█') && !screen.contains("before"), "{screen}");
    tmux.ask(&["send-keys", "q"]);
    let screen = tmux.shows("restored 0");
    assert!(screen.starts_with("before\ngeneration 3: population 3"), "{screen}");
    assert_eq!(tmux.ask(&["display", "-p", "#{cursor_flag}#{alternate_on}#{wrap_flag}"]).trim(), "101");
}

#[test]
fn watching_ends_when_its_terminal_closes() {
    let tmux = Tmux(tempfile::tempdir().unwrap());
    tmux.ask(&["new-session", "-d", env!("CARGO_BIN_EXE_agarium"), "run", "blinker", "--watch"]);
    tmux.shows("population 3");
    let status = format!("/proc/{}/status", tmux.ask(&["display", "-p", "#{pane_pid}"]).trim());
    drop(tmux);
    eventually("it to end", || {
        std::fs::read_to_string(&status).map_or(true, |text| text.contains("zombie")).then_some(())
    });
}

#[test]
fn watch_shows_each_state_in_a_colour_of_its_own() {
    let tmux = Tmux(tempfile::tempdir().unwrap());
    let program = env!("CARGO_BIN_EXE_agarium");
    tmux.ask(&[
        "new-session",
        "-d",
        "env",
        "-u",
        "NO_COLOR",
        program,
        "run",
        "star-wars-photon",
        "--watch",
        "--gens",
        "2",
    ]);
    tmux.shows("generation 2  population 6");
    let screen = tmux.ask(&["capture-pane", "-p", "-e"]);
    let inks: HashSet<&str> = screen.split("[38;5;").skip(1).filter_map(|rest| rest.split('m').next()).collect();
    assert_eq!(inks.len(), 3, "{screen}");
}
