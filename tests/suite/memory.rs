//! The memory limit holds for the whole process, and a run that reaches it is saved.
#![cfg(target_os = "linux")]

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use agarium::engine::EngineKind::Cpu;
use agarium::format::Format;
use agarium::universe::{Soup, Universe};

use crate::support::*;

/// What the program takes with no pattern, and the tables and buffers of a fixed size.
const FIXED_BYTES: u64 = 48_000_000;

struct Ended {
    status: i32,
    errors: String,
    peak_bytes: u64,
}

/// Runs the program after the shell command `setup`.
fn run(folder: &Path, setup: &str, arguments: &str) -> Ended {
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args([
        "-c",
        &format!("{setup}; exec \"$0\" run {arguments}"),
        env!("CARGO_BIN_EXE_agarium"),
    ]);
    let mut child = shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut peak_bytes = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        if let Some(kibibytes) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")) {
            peak_bytes = 1024 * kibibytes.trim().parse::<u64>().unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let output = child.wait_with_output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    Ended { status: output.status.code().unwrap_or_else(|| panic!("it was killed: {errors}")), errors, peak_bytes }
}

/// Gliders in rows of 100, each in a tile of its own, and all in different places in their tiles.
fn write_gliders(folder: &Path, count: i64) {
    let mut text = "#Life 1.06\n".to_owned();
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..count {
        let [left, top] = [number % 100, number / 100].map(|place| place * 4800 + random.i64(100..300));
        for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
            writeln!(text, "{} {}", left + x, top + y).unwrap();
        }
    }
    std::fs::write(folder.join("gliders.lif"), text).unwrap();
}

#[test]
fn the_whole_process_keeps_to_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    write_gliders(folder.path(), 15_000);
    let limit = 100_000_000;
    for (arguments, status) in [
        ("gliders.lif --gens 64", 0),
        ("--soup 13000x13000 --gens 2 --engine cpu", 0),
        ("--soup 9000x9000 --gens 1 --engine reference", 2),
    ] {
        let ended = run(folder.path(), ":", &format!("{arguments} --memory {limit} -o out.mc"));
        assert_eq!(ended.status, status, "{arguments}: {}", ended.errors);
        assert!(ended.peak_bytes < limit + FIXED_BYTES, "{arguments}: {}", ended.peak_bytes);
    }
}

#[test]
fn under_a_ulimit_the_run_is_rescued() {
    for setup in ["ulimit -v 700000", "ulimit -d 700000"] {
        let folder = tempfile::tempdir().unwrap();
        // Under this rule each glider grows into more tiles.
        write_gliders(folder.path(), 1000);
        let setup = format!("{setup}; export RAYON_NUM_THREADS=2");
        let ended = run(folder.path(), &setup, "gliders.lif --rule B2/S --gens 5000 --engine cpu -o out.rle");
        assert!(ended.status == 3 && ended.errors.contains("ulimit"), "{}", ended.errors);
        let name = ended.errors.split("saved as ").nth(1).unwrap().split(';').next().unwrap();
        let read =
            |name: &str| agarium::format::read_file(&folder.path().join(name)).unwrap().place().unwrap().universe;
        let rescued = read(name);
        let start = Universe { rule: rescued.rule.clone(), ..read("gliders.lif") };
        assert_same(&rescued, &after(Cpu, &start, u64::try_from(&rescued.generation).unwrap()));
    }
}

#[test]
fn a_pattern_that_is_written_in_pieces_is_read_back_whole() {
    let soup = Universe::soup(Default::default(), "T6001,6003".parse().unwrap(), Soup::new(0.5, 1).unwrap()).unwrap();
    let soup = soup.flattened();
    assert_eq!(universe(&Format::Macrocell.text_of(&soup, &Default::default()).unwrap()), soup);
}
