//! The real window loses its GPU, as when a driver is reset, and goes on with nothing lost.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use agarium::app::Launch;
use agarium::engine::{EngineKind, Resources};

use crate::desktop::Desktop;
use crate::support::*;

/// Set for the copy of this program that has the window. It names the folder that the two share.
const FOLDER: &str = "AGARIUM_TEST_WINDOW_FOLDER";

/// Shows the folder's pattern, and destroys the device when a file says so.
fn open_the_window(folder: &Path) {
    let path = folder.join("glider.rle");
    let file = agarium::format::read_file(&path).unwrap().place().unwrap();
    let resources = Resources::default();
    let launch =
        Launch { file, path: Some(path), engine: EngineKind::Gpu, resources: resources.clone(), ..Default::default() };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually("the word", || folder.join("destroy").exists().then_some(()));
            let gpu = resources.gpu.opened().unwrap();
            gpu.device.destroy();
            eventually("wgpu to report the loss", || gpu.check_afresh().err());
            std::fs::write(folder.join("destroyed"), "").unwrap();
        });
        agarium::app::run(launch).unwrap();
    });
}

#[test]
fn the_window_outlives_its_gpu() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        return open_the_window(Path::new(&folder));
    }
    let desktop = Desktop::new();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle");
    std::fs::write(&path, "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!").unwrap();
    let mut copy = Command::new(std::env::current_exe().unwrap());
    copy.args(["--exact", "lost_gpu::the_window_outlives_its_gpu"]).env(FOLDER, folder.path());
    // Its tally of one test is not part of this run's.
    copy.arg("--nocapture").stdout(std::process::Stdio::null());
    let mut program = desktop.start(&mut copy);
    desktop.xdotool(&format!("windowfocus --sync {}", desktop.titled("^glider.rle"))).unwrap();
    desktop.xdotool("key ctrl+a x").unwrap();
    desktop.titled("^[*]glider.rle");

    std::fs::write(folder.path().join("destroy"), "").unwrap();
    eventually("the loss", || folder.path().join("destroyed").exists().then_some(()));
    desktop.xdotool("key y ctrl+s").unwrap();
    desktop.titled("^glider.rle");
    let saved = agarium::format::read_file(&path).unwrap().place().unwrap().universe.cells.occupied();
    assert_eq!(saved.moved(-saved.bounds().unwrap().min), cells("3o$o$bo!"));
    desktop.xdotool("key ctrl+q").unwrap();
    assert!(eventually("the program to end", || program.0.try_wait().unwrap()).success());
}
