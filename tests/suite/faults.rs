//! When the machine or the user gets in the way: a clear message, no panic, and nothing lost.
//! A lost GPU is in `timeline`, the memory limit in `cli`, damaged settings in `ui`, and no display in `window`.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::cli::{agarium, last};

const PROGRAM: &str = env!("CARGO_BIN_EXE_agarium");

/// Runs a line of shell, in which `$0` is the program. Returns its status and its errors.
fn shell(folder: &Path, script: &str) -> (i32, String) {
    let output = Command::new("sh").current_dir(folder).args(["-c", script, PROGRAM]).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(!errors.contains("panicked"), "{errors}");
    (output.status.code().unwrap(), errors)
}

fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Starts the program, and waits until it has printed a line.
fn under_way(folder: &Path, arguments: &str) -> Child {
    let mut command = Command::new(PROGRAM);
    let mut child = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

fn interrupt(child: &Child) {
    shell(Path::new("."), &format!("kill -INT {}", child.id()));
}

#[test]
fn a_full_disk_spares_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, command) in [("a.rle", "run --gens 1"), ("b.mc.gz", "run --gens 1"), ("c.png", "render")] {
        std::fs::write(folder.path().join(name), "kept").unwrap();
        // Past this limit a write fails just as it does with no room left.
        let (status, errors) = shell(
            folder.path(),
            &format!(
                "trap '' XFSZ; ulimit -f 16; MESA_SHADER_CACHE_DISABLE=true \"$0\" {command} --soup 600x600 -o {name}"
            ),
        );
        assert!(status == 3 && errors.contains(name) && errors.contains("too large"), "{errors}");
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), b"kept");
    }
    assert_eq!(files_in(folder.path()), ["a.rle", "b.mc.gz", "c.png"]);
    let (status, errors) = shell(folder.path(), "\"$0\" run glider --gens 1 > /dev/full");
    assert!(status == 3 && errors.contains("No space left"), "{errors}");
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_work() {
    // Nobody may write there, not even root.
    for command in [
        "run --soup 900x900 --gens 1e15 -o /proc/a.rle",
        "parent glider -o /proc/a.rle",
        "hunt --seconds 1e6 -o /proc",
        "identify baker -o /proc/a.rle",
    ] {
        let (status, errors) = shell(Path::new("."), &format!("\"$0\" {command}"));
        assert!(status == 2 && errors.contains("cannot write /proc/"), "{command}: {errors}");
    }
}

#[test]
fn a_save_never_replaces_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let (status, errors) = shell(folder.path(), "mkfifo pipe.rle; \"$0\" run glider --gens 1 -o pipe.rle");
    assert!(status == 2 && errors.contains("pipe") && !folder.path().join("pipe.rle").is_file(), "{errors}");
}

#[test]
fn a_closed_pipe_ends_the_output_but_not_the_save() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["run glider --gens 1e15 --every 1 --print", "run glider --gens 20000 --every 1 -o end.rle"] {
        let (_, errors) = shell(folder.path(), &format!("(\"$0\" {command}; echo status $? >&2) | head -1"));
        assert_eq!(errors, "status 0\n");
    }
    assert_eq!(agarium(folder.path(), "run end.rle --gens 0").lines[0]["generation"], json!(20_000));
}

#[test]
fn ctrl_c_in_a_long_run_saves_what_has_been_done() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out.rle"), "kept").unwrap();
    let child = under_way(folder.path(), "run --soup 700x700 --gens 1e15 --every 100 --engine cpu -o out.rle");
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    let names = files_in(folder.path());
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(130) && errors.contains(&names[0]), "{errors}");
    assert_eq!(std::fs::read(folder.path().join("out.rle")).unwrap(), b"kept");
    let saved = agarium(folder.path(), &format!("run {} --gens 0", names[0])).lines.remove(0);
    assert_eq!(saved["population"], last(&format!("run --soup 700x700 --gens {}", saved["generation"]))["population"]);
}

#[test]
fn being_stopped_during_a_save_leaves_the_old_file_or_the_new_one() {
    let folder = tempfile::tempdir().unwrap();
    for is_killed in [false, true] {
        std::fs::write(folder.path().join("out.rle"), "o!").unwrap();
        let mut child = under_way(folder.path(), "run --soup 3000x3000 --gens 2 --every 1 --engine cpu -o out.rle");
        let has_temporary_file = || {
            let open = Path::new(&format!("/proc/{}/fd", child.id())).read_dir().into_iter().flatten().flatten();
            open.filter_map(|link| link.path().read_link().ok()).any(|path| path.starts_with(folder.path()))
        };
        while !has_temporary_file() && std::fs::metadata(folder.path().join("out.rle")).unwrap().len() == 2 {}
        if is_killed {
            child.kill().unwrap()
        } else {
            interrupt(&child)
        }
        child.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
        child.wait().unwrap();
        let generation = agarium(folder.path(), "run out.rle --gens 0").lines.remove(0)["generation"].clone();
        assert!(generation == json!(2) || (is_killed && generation == json!(0)), "one Ctrl+C lets a save finish");
    }
}

#[test]
fn drawing_many_frames_takes_no_more_memory_than_a_few() {
    let folder = tempfile::tempdir().unwrap();
    let [few, many] = [20, 500].map(|frames| {
        let arguments = format!("render --soup 50x50 --engine gpu --size 32x32 --frames {frames} -o a.apng");
        let mut child = Command::new(PROGRAM).current_dir(folder.path()).args(arguments.split(' ')).spawn().unwrap();
        let mut kilobytes: u64 = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
            kilobytes = peak.unwrap_or(kilobytes);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        kilobytes
    });
    assert!(few > 0 && many < few + 100_000, "{few} kB, then {many} kB");
}

#[test]
fn two_signals_at_once_still_save_what_has_been_done() {
    let folder = tempfile::tempdir().unwrap();
    for (signal, name) in [("TERM", "job.1"), ("INT", "job.2")] {
        let child = under_way(
            folder.path(),
            &format!("run --soup 1500x1500 --gens 1e15 --every 10 --engine cpu -o {name}.rle"),
        );
        // Two signals of one kind may be merged, so this sends both kinds too.
        shell(
            Path::new("."),
            &format!("kill -{signal} {0}; kill -{signal} {0}; kill -INT {0}; kill -TERM {0}", child.id()),
        );
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
        let rescue = files_in(folder.path()).pop().unwrap();
        assert!(rescue.starts_with(&format!("{name}-generation-")), "{rescue}");
        assert_eq!(agarium(folder.path(), &format!("run {rescue} --gens 0")).status, 0);
    }
}

#[test]
fn a_save_goes_through_a_link_even_if_nothing_is_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let script = "umask 022; mkdir sub; ln -s real.rle sub/second.rle; ln -s sub/second.rle link.rle; \"$0\" run glider --gens 1 -o link.rle";
    assert_eq!(shell(folder.path(), script).0, 0);
    assert!(folder.path().join("link.rle").is_symlink() && folder.path().join("sub/second.rle").is_symlink());
    let saved = folder.path().join("sub/real.rle").metadata().unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&saved) & 0o777, 0o644);

    let (status, errors) = shell(folder.path(), "ln -s loop.rle loop.rle; \"$0\" run glider --gens 1 -o loop.rle");
    assert!(status == 2 && errors.contains("circle") && folder.path().join("loop.rle").is_symlink(), "{errors}");
}

#[test]
fn a_file_that_was_not_read_whole_is_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let two_patterns = "x = 3, y = 3\nbo$2bo$3o!\nx = 2, y = 2\n2o$2o!\n";
    std::fs::write(folder.path().join("a.rle"), two_patterns).unwrap();
    shell(folder.path(), "mkdir sub; ln -s a.rle soft.rle; ln a.rle hard.rle; ln -s a.rle a.png");
    for command in [
        "\"$0\" run a.rle --gens 1 -o a.rle",
        "\"$0\" run a.rle --gens 1 -o sub/../a.rle",
        "\"$0\" run a.rle --gens 1 -o soft.rle",
        "\"$0\" run soft.rle --gens 1 -o \"$PWD/a.rle\"",
        "\"$0\" run hard.rle --gens 1 -o a.rle",
        "\"$0\" run - --gens 1 -o a.rle < a.rle",
        "cat a.rle | \"$0\" run - --gens 1 -o a.rle",
        "\"$0\" run a.rle --tile 9x9 --gens 1 -o a.rle",
        "\"$0\" run glider --agar a.rle --gens 1 -o a.rle",
        "\"$0\" run a.rle --wick blinker --wick-step=9,0 --gens 1 -o a.rle",
        "\"$0\" identify a.rle -o a.rle",
        "\"$0\" parent a.rle -o a.rle",
        "\"$0\" render a.rle -o a.png",
    ] {
        let (status, errors) = shell(folder.path(), command);
        assert!(
            status == 2 && errors.contains("more than one pattern") && errors.contains("another name"),
            "{command}: {errors}"
        );
        assert_eq!(std::fs::read_to_string(folder.path().join("a.rle")).unwrap(), two_patterns);
    }
    // Another file may be written, and that one is read whole.
    let script = "cp a.rle b.rle; \"$0\" run a.rle --gens 1 -o b.rle && \"$0\" run b.rle --gens 1 -o b.rle";
    assert_eq!(shell(folder.path(), script).0, 0);
    assert_eq!(agarium(folder.path(), "run b.rle --gens 0").lines[0]["generation"], json!(2));
}

#[test]
fn what_was_written_in_little_memory_is_read_in_little() {
    let folder = tempfile::tempdir().unwrap();
    for (start, name) in [
        ("block-agar --tile 300000x300000 --gens 10", "tiled.mc"),
        ("block-agar --tile 300000x300000 --gens 10", "tiled.rle"),
        ("gosper-glider-gun --gens 6e7 --engine hashlife", "stream.rle"),
        ("gosper-glider-gun --gens 6e4 --engine hashlife", "dots.cells"),
    ] {
        let written = agarium(folder.path(), &format!("run {start} -o {name}")).lines.remove(0);
        let script = format!("ulimit -d 100000; RAYON_NUM_THREADS=1 \"$0\" run {name} --gens 0 --json > report.json");
        assert_eq!(shell(folder.path(), &script), (0, String::new()), "{name}");
        let read: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
        assert_eq!((&read["population"], &read["bbox"]), (&written["population"], &written["bbox"]), "{name}");
    }
}

#[test]
fn a_file_whose_marks_a_rule_would_drop_is_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let marked = "x = 5, y = 3, rule = LifeHistory\n.A2B$2BAB$2CE.D!\n";
    std::fs::write(folder.path().join("a.rle"), marked).unwrap();
    for start in ["\"$0\" run a.rle", "cat a.rle | \"$0\" run -"] {
        let (status, errors) = shell(folder.path(), &format!("{start} --rule Life --gens 1 -o a.rle"));
        assert!(status == 2 && errors.contains("marks") && errors.contains("another name"), "{start}: {errors}");
        assert_eq!(std::fs::read_to_string(folder.path().join("a.rle")).unwrap(), marked);
    }
    assert_eq!(shell(folder.path(), "\"$0\" run a.rle --gens 1 -o a.rle"), (0, String::new()));
}
