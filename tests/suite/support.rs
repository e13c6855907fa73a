use std::sync::LazyLock;

use agarium::engine::{Engine, EngineKind, Resources};
use agarium::universe::{Pattern, Point, Rect, Universe};
use proptest::test_runner::{Config, RngSeed};

static RESOURCES: LazyLock<Resources> = LazyLock::new(Resources::default);

/// Panics, naming what to install, if there is no adapter: GPU tests are never skipped.
pub fn resources() -> Resources {
    RESOURCES.gpu.open().unwrap_or_else(|error| panic!("{error}"));
    RESOURCES.clone()
}

/// The same adapter, opened afresh with other limits.
pub fn gpu_with(limits: wgpu::Limits) -> agarium::engine::gpu::Gpu {
    use agarium::engine::gpu::{Gpu, adapters, instance};
    resources();
    Gpu::open(adapters(&instance(wgpu::InstanceDescriptor::new_without_display_handle())).remove(0), limits).unwrap()
}

pub fn start(kind: EngineKind, universe: &Universe) -> Box<dyn Engine> {
    if kind == EngineKind::Gpu { resources() } else { Resources::default() }.start(kind, universe).unwrap()
}

pub fn universe(text: &str) -> Universe {
    agarium::format::parse(text).unwrap().place().unwrap().universe
}

pub fn cells(text: &str) -> Pattern {
    universe(text).cells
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
