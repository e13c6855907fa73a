//! `agarium selftest`, which runs every kernel as a release does.

use agarium::selftest::{self, Line};
use serde_json::json;

use crate::cli::{command, finish};
use crate::driver::App;
use crate::gpu_trust::faulty;
use crate::support::*;

/// `scripts/test-platforms` runs it on OpenGL too.
#[test]
fn it_passes_on_the_usual_back_end() {
    let backend = fresh_gpu().adapter.get_info().backend.to_str();
    let folder = tempfile::tempdir().unwrap();
    let mut run = finish(command(folder.path(), "selftest --json").env("WGPU_BACKEND", backend));
    let summary = run.lines.pop().unwrap_or_else(|| panic!("{}", run.errors));
    assert_eq!((run.status, &summary["passed"]), (0, &json!(true)), "{:#?}", run.lines);
    assert_eq!(summary["backend"], json!(backend));
    assert!(["adapter", "driver"].iter().all(|key| !summary[key].as_str().unwrap().is_empty()));
    assert!(summary["checks"].as_u64().unwrap() > 20);
    for figure in ["cell_updates_per_second", "generations_per_second", "soups_per_second"] {
        assert!(run.lines.iter().any(|line| line[figure].as_f64() > Some(0.0)), "{figure}");
    }
}

#[test]
fn a_fault_that_the_first_check_cannot_see_is_reported() {
    // Only twisted seams mirror anything.
    let resources = on(faulty("reverseBits(plain.wzyx)", "reverseBits(plain)"));
    let mut failures = Vec::new();
    let summary = selftest::run(&resources, &mut |line| {
        failures.extend(matches!(line, Line::Check { outcome: Err(_), .. }).then(|| line.to_string()));
        failures.is_empty()
    })
    .unwrap();
    assert!(!summary.has_passed() && summary.to_string().contains("FAILED 1 of"));
    assert!(failures[0].contains("K530") && failures[0].contains("wrong cells"), "{failures:?}");
}

#[test]
fn the_window_shows_the_report_and_copies_it() {
    let mut app = App::new(open("glider"));
    app.menu("Help", "Test this GPU");
    app.until("the first check", |app| app.shows("enough to step"));
    app.click("Copy the report");
    let driver = resources().gpu.open().unwrap().driver();
    assert!(app.clipboard.as_ref().is_some_and(|report| report.contains(&driver)));
    app.click("Stop");
    assert!(!app.shows("enough to step"));
}

/// `scripts/test` turns the layer on for every test. This shows that it is there, and reads its settings.
#[test]
#[cfg(target_os = "linux")]
fn the_validation_layer_checks_synchronization() {
    let folder = tempfile::tempdir().unwrap();
    let settings = include_str!("../vk_layer_settings.txt").replace("= error", "= error,info");
    let path = folder.path().join("vk_layer_settings.txt");
    std::fs::write(&path, settings.replace(",VK_DBG_LAYER_ACTION_BREAK", "")).unwrap();
    let mut command = command(folder.path(), "run glider --gens 50 --engine gpu");
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_SETTINGS_PATH", path);
    let output = command.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let is_on = printed.contains("ENABLE_SYNCHRONIZATION_VALIDATION");
    assert!(is_on, "this test needs Vulkan's validation layer (Debian: vulkan-validationlayers): {printed}");
    assert!(output.status.success() && !printed.contains("Validation Error"), "{printed}");
}
