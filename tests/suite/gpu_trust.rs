//! A driver that miscompiles a kernel is caught before its first use, and shapes are timed and remembered.

use std::sync::{Arc, Mutex};

use agarium::Error;
use agarium::analysis::hunt::{Hunt, Plan};
use agarium::engine::EngineKind::{Auto, Cpu, Gpu, Reference};
use agarium::engine::Resources;
use agarium::engine::gpu::{GpuSource, Layout, Shape, Tuning};
use agarium::session::Notice;
use agarium::universe::{Point, Soup, Topology, Universe};

use crate::support::*;
use crate::timeline::{session, until};

type Warnings = Arc<Mutex<Vec<String>>>;

/// A GPU whose compiler takes one piece of WGSL for another.
pub fn faulty(right: &'static str, wrong: &'static str) -> agarium::engine::gpu::Gpu {
    fresh_gpu().with_shaders_edited(move |source| source.replace(right, wrong))
}

fn listening(resources: &Resources) -> Warnings {
    let warnings = Warnings::default();
    let heard = warnings.clone();
    resources.gpu.on_warning(move |text| heard.lock().unwrap().push(text.into()));
    warnings
}

fn soup(rule: &str) -> Universe {
    soup_of(rule, 0.4, 9)
}

#[test]
fn a_wrong_kernel_of_any_kind_is_named_once_and_the_cpu_runs() {
    for (rule, right, wrong) in [
        ("Life:T90,90", "return h & (g | f);", "return h & g;"),
        ("Life:T90,90", "texel(at.west, down) >> vec4u(30u)", "texel(at.west, down) >> vec4u(31u)"),
        ("Life:T90,90", "row = fetch_from(other_page_0, origin);", ""),
        ("Life:T90,90", "add_bands(0u, y, row_bands(row_xor(now, later)) & TILE_BANDS);", ""),
        ("Life:T90,90", "0x7feb352du", "0x7feb352fu"),
        ("Life:T90,90", "dot(countOneBits(cells), vec4u(1u))", "countOneBits(cells).x"),
        ("Life:T90,90", "atomicAdd(&sums[sum], ", "atomicMax(&sums[sum], "),
        ("Life:T90,90", "fn evolve(", "this does not compile fn evolve("),
        ("Immigration:T90,90", "= at_least_two_rows(", "= rule_rows("),
        ("Immigration:T90,90", "atomicAdd(&sums[state], ", "atomicMax(&sums[state], "),
        ("Immigration:T90,90", "(mean.x << 16u)", "(mean.y << 16u)"),
        ("Bosco:T90,90", "clamp(thread + down,", "clamp(thread + down + 1u,"),
        ("R9,C0,S100-180,B110-150:T90,90", "cells_from(x + SIDE)", "cells_from(x + SIDE + 1u)"),
        ("R9,C0,S90-150,B100-140,NC:T90,90", "count - least <= most - least", "count - least < most - least"),
        ("Lerman2:T12", "votes.yyyy", "votes.xxxx"),
    ] {
        let resources = on(faulty(right, wrong));
        let warnings = listening(&resources);
        let universe = soup(rule);
        assert!(matches!(resources.start_exactly(Gpu, &universe), Err(Error::Untrusted(_))), "{right}");
        for _ in 0..2 {
            let mut engine = resources.start(Gpu, &universe).unwrap();
            engine.advance(9).unwrap();
            assert_eq!(engine.kind(), Cpu);
            assert_same(&snapshot(&mut *engine), &after(Reference, &universe, 9));
        }
        let warnings = warnings.lock().unwrap();
        let name = resources.gpu.open().unwrap().name();
        assert!(matches!(&warnings[..], [only] if only.contains(&name) && only.contains("the CPU")), "{warnings:?}");
    }
}

#[test]
fn auto_and_the_window_hear_of_a_wrong_kernel() {
    let resources = on(faulty("return h & (g | f);", "return h;").treated_as_hardware());
    let universe = soup("Life:T2100,2100");
    drop(resources.start(Auto, &universe));
    resources.gpu.finish_checks();
    let session = session(&universe, Auto, resources);
    let news = until(&session, |news| !news.notices.is_empty());
    assert!(matches!(&news.notices[0], Notice::Fault(Error::Untrusted(text)) if text.contains("wrong cells")));
    assert_eq!(news.status.engine, Cpu);
}

#[test]
fn a_wrong_hunt_runs_on_the_cpu() {
    let resources = on(faulty("(own << 1u) | (west_row", "(own << 2u) | (west_row"));
    let warnings = listening(&resources);
    let torus = Topology::torus(Point::new(6, 6));
    let soup = Soup::new(0.5, 1).unwrap();
    let plan = Plan { rule: Default::default(), torus, soup, symmetry: Default::default(), soups: 100 };
    assert_eq!(Hunt::new(plan, Gpu, &resources).unwrap().engine(), Cpu);
    assert!(warnings.lock().unwrap()[0].contains("the hunt"));
}

fn shape_after_a_step(source: &GpuSource, universe: &Universe) -> Shape {
    let mut engine = Resources { gpu: source.clone(), memory_limit: None }.start_exactly(Gpu, universe).unwrap();
    engine.advance(20).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Cpu, universe, 20));
    engine.kernel_shape().unwrap()
}

#[test]
fn the_winning_shape_is_remembered_for_its_size_of_work() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cache/shapes.json");
    let remembering = |tuning: Tuning| {
        let source = GpuSource::from(resources().gpu.open().unwrap());
        source.remember_shapes_in(file.clone());
        source.tuned(tuning)
    };
    let small = soup("Life:T600,600");
    let winner = shape_after_a_step(&remembering(Tuning::AtOnce), &small);
    let mut stored: std::collections::BTreeMap<String, Shape> =
        serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert_eq!(stored.values().collect::<Vec<_>>(), [&winner]);
    assert!(stored.keys().all(|key| key.contains(&resources().gpu.open().unwrap().driver())));

    // No guess for a small board is this shape, so it can only have come from the file.
    stored.values_mut().for_each(|shape| *shape = Shape::ALL[0]);
    std::fs::write(&file, serde_json::to_vec(&stored).unwrap()).unwrap();
    assert_eq!(shape_after_a_step(&remembering(Tuning::AtOnce), &small), Shape::ALL[0]);
    shape_after_a_step(&remembering(Tuning::AtOnce), &soup("Life:T3000,3000"));
    assert_eq!(std::fs::read_to_string(&file).unwrap().matches("tiles").count(), 2);

    std::fs::write(&file, "damaged").unwrap();
    shape_after_a_step(&remembering(Tuning::Gradual), &small);
}

#[test]
fn a_wrong_shape_never_wins() {
    // Taking no generation at all would make this layout the fastest by far.
    let gpu = fresh_gpu().with_shaders_edited(|source| match source.contains("const ROWS = 4u") {
        true => source.replace("i < generations", "i < 0u"),
        false => source,
    });
    let source = GpuSource::from(gpu).tuned(Tuning::AtOnce);
    let warnings = listening(&Resources { gpu: source.clone(), memory_limit: None });
    assert_ne!(shape_after_a_step(&source, &soup("Life:T600,600")).layout, Layout::FourRows);
    assert_eq!(warnings.lock().unwrap().len(), 2);
}

#[test]
fn an_automatic_hunt_starts_on_the_cpu_and_moves_once_its_kernel_is_ready() {
    let torus = Topology::torus(Point::new(6, 6));
    let soup = Soup::new(0.5, 1).unwrap();
    let plan = Plan { rule: Default::default(), torus, soup, symmetry: Default::default(), soups: 1 << 36 };
    let mut hunt = Hunt::new(plan, Auto, &on(fresh_gpu().treated_as_hardware())).unwrap();
    assert_eq!(hunt.engine(), Cpu);
    eventually("the GPU", || (hunt.go_on(&|| true).is_ok() && hunt.engine() == Gpu).then_some(()));
    assert!(hunt.totals().soups > 0);
}

#[test]
fn a_panic_that_comes_with_the_loss_of_the_device_is_an_error() {
    let gpu = fresh_gpu();
    let outcome = gpu.surviving_loss(|| {
        gpu.device.destroy();
        panic!("as egui does before wgpu has reported the loss");
    });
    assert!(matches!(outcome, Err::<(), _>(Error::Gpu(agarium::GpuError::Lost { .. }))));
}
