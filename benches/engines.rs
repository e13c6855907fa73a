//! The workloads of `agarium bench`, and reading and writing files, under criterion.

use std::time::{Duration, Instant};

use agarium::engine::bench::Workload;
use agarium::engine::{EngineKind, Resources};
use agarium::format::{self, Format, Notes};
use agarium::render::{Camera, Picture};
use agarium::suites::Suite;
use agarium::universe::{Point, Rect, Soup, Universe};
use agarium::{Result, library};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn timed_runs(workload: &Workload, kind: EngineKind, resources: &Resources, runs: u64) -> Result<Duration> {
    (0..runs).try_fold(Duration::ZERO, |total, _| {
        let mut engine = workload.prepare(kind, resources)?;
        let start = Instant::now();
        engine.advance(workload.generations)?;
        Ok(total + start.elapsed())
    })
}

fn stepping(criterion: &mut Criterion) {
    let resources = Resources::default();
    let mut kinds = vec![EngineKind::Cpu];
    match resources.gpu.open() {
        Ok(gpu) if !gpu.is_software() => kinds.push(EngineKind::Gpu),
        _ => eprintln!("There is no real GPU, so the gpu engine is not timed."),
    }
    let suites = [Suite::Dense, Suite::Rules, Suite::Families, Suite::Tables, Suite::Agars]
        .map(|suite| suite.workloads().expect("the library has them"));
    let acorn = library::find("acorn").expect("the library has it").open().expect("it is valid").universe;
    let long = Workload { name: "acorn to 10^9".into(), universe: acorn, lead: 0, generations: 1_000_000_000 };
    let cases = suites.iter().flatten().flat_map(|workload| kinds.iter().map(move |&kind| (workload, kind)));
    let mut group = criterion.benchmark_group("step");
    for (workload, kind) in cases.chain([(&long, EngineKind::Hashlife)]) {
        group.sample_size(10).throughput(Throughput::Elements(workload.generations));
        group.bench_function(format!("{kind} {}", workload.name), |bencher| {
            bencher.iter_custom(|runs| timed_runs(workload, kind, &resources, runs).expect("it runs"));
        });
    }
}

fn soup() -> Universe {
    Universe::plane(
        Default::default(),
        Soup::new(0.5, 1).expect("it is a density").cells(Point::ZERO, Rect::new(0, 0, 4096, 4096)),
    )
}

fn files(criterion: &mut Criterion) {
    let universe = soup();
    let mut group = criterion.benchmark_group("files");
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext] {
        let write = || {
            let mut bytes = Vec::new();
            format.write(&universe, &Notes::default(), &mut bytes).map(|()| bytes).expect("the format holds it")
        };
        let bytes = write();
        group.sample_size(10).throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function(format!("read {format:?}"), |bencher| bencher.iter(|| format::read(&bytes[..])));
        group.bench_function(format!("write {format:?}"), |bencher| bencher.iter(write));
    }
}

fn pictures(criterion: &mut Criterion) {
    let universe = soup();
    let mut engine = Resources::default().start(EngineKind::Cpu, &universe).expect("it fits");
    for zoom in [8.0, 1.0, 0.5, 0.25, 0.125, 0.0625] {
        let camera = Camera { centre: Point::new(2048, 2048), zoom, ..Camera::new([1920.0, 1080.0]) };
        criterion.bench_function(&format!("picture at zoom {zoom}"), |bencher| {
            bencher.iter(|| Picture::take(&mut *engine, camera, Default::default()))
        });
    }
}

criterion_group!(benches, stepping, files, pictures);
criterion_main!(benches);
