use std::io::{Cursor, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use agarium::engine::gpu::{Gpu, GpuSource, Shape, Tuning, adapters, instance};
use agarium::engine::{Engine, EngineKind, Resources};
use agarium::universe::{Pattern, Point, Rect, Soup, Universe, parse_rule_and_grid};
use proptest::test_runner::{Config, RngSeed};

/// Its step keeps wgpu's runtime checks. The program, which the command tests run, does without them.
static GPU: LazyLock<GpuSource> = LazyLock::new(|| fresh_gpu().with_checked_steps().into());

/// Keeps to one shape, so that no test depends on timing.
pub fn resources() -> Resources {
    resources_in(Shape::ALL[0])
}

pub fn resources_in(shape: Shape) -> Resources {
    Resources { gpu: GPU.tuned(Tuning::Fixed(shape)), memory_limit: None }
}

/// A device that no other test uses. Panics, naming what to install, if there is none: GPU tests are never skipped.
pub fn fresh_gpu() -> Gpu {
    GpuSource::default().open().unwrap_or_else(|error| panic!("{error}"))
}

/// The same adapter, opened afresh with other limits.
pub fn gpu_with(limits: wgpu::Limits) -> Gpu {
    resources();
    Gpu::open(adapters(&instance(wgpu::InstanceDescriptor::new_without_display_handle())).remove(0), limits).unwrap()
}

/// Resources that keep to one shape on this device.
pub fn on(gpu: Gpu) -> Resources {
    Resources { gpu: GpuSource::from(gpu).tuned(Tuning::Fixed(Shape::ALL[0])), memory_limit: None }
}

pub fn start(kind: EngineKind, universe: &Universe) -> Box<dyn Engine> {
    if kind == EngineKind::Gpu { resources() } else { Resources::default() }.start(kind, universe).unwrap()
}

pub fn universe(text: &str) -> Universe {
    agarium::format::parse(text).unwrap().place().unwrap().universe
}

/// A soup on the grid that `rule` ends with.
pub fn soup_of(rule: &str, density: f64, seed: u64) -> Universe {
    let (rule, grid) = parse_rule_and_grid(rule).unwrap();
    Universe::soup(rule, grid.unwrap(), Soup::new(density, seed).unwrap()).unwrap()
}

pub fn life_soup(grid: &str) -> Universe {
    soup_of(&format!("Life:{grid}"), 0.5, 1)
}

pub fn cells(text: &str) -> Pattern {
    universe(text).cells.occupied()
}

pub fn open(name: &str) -> Universe {
    agarium::library::find(name).unwrap().open().unwrap().universe
}

pub fn points(cells: &[(i64, i64)]) -> Pattern {
    cells.iter().map(|&(x, y)| Point::new(x, y)).collect()
}

pub fn snapshot(engine: &mut dyn Engine) -> Universe {
    engine.snapshot(Rect::EVERYTHING).unwrap()
}

pub fn after(kind: EngineKind, universe: &Universe, generations: u64) -> Universe {
    let mut engine = start(kind, universe);
    engine.advance(generations).unwrap();
    snapshot(&mut *engine)
}

#[track_caller]
pub fn assert_same(actual: &Universe, expected: &Universe) {
    assert_eq!(actual.generation, expected.generation);
    let wrong = actual.difference(expected, Rect::EVERYTHING);
    assert!(wrong.is_empty(), "generation {}: {wrong:?}, first {:?}", actual.generation, wrong.first_cell());
}

/// The same cases in every run. `AGARIUM_TEST_SEED` picks others, and `AGARIUM_TEST_SCALE` multiplies them.
pub fn seeded(cases: u32) -> Config {
    let setting = |name: &str| std::env::var(name).map_or(1, |value| value.parse::<u32>().unwrap());
    let rng_seed = RngSeed::Fixed(setting("AGARIUM_TEST_SEED").into());
    Config {
        cases: cases * setting("AGARIUM_TEST_SCALE"),
        rng_seed,
        failure_persistence: None,
        max_shrink_time: 20_000,
        ..Config::default()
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

/// A zip of these names and texts.
pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
