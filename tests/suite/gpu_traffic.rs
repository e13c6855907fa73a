//! What the host asks of a GPU. A steady run makes no buffer or bind group, and never lets the queue run dry.

use agarium::engine::Engine;
use agarium::engine::EngineKind::{Auto, Cpu, Gpu};
use agarium::engine::gpu::Traffic;
use agarium::render::export::Canvas;
use agarium::render::{Camera, Look, Picture};
use agarium::session::{Command, Speed};
use agarium::universe::{Change, Universe};

use crate::support::*;
use crate::timeline::{obey, session, until};

/// Queues generations, and does not wait for the last of them.
fn run(engine: &mut dyn Engine, generations: u64) {
    engine.advance_to(&(engine.generation() + generations), &mut || true).unwrap();
}

#[track_caller]
fn assert_steady(traffic: Traffic) {
    assert!(traffic.submissions > 0, "{traffic:?}");
    assert_eq!((traffic.stalls, traffic.allocations, traffic.bind_groups), (0, 0, 0), "{traffic:?}");
}

#[test]
fn a_fuse_is_steady_though_it_makes_and_drops_tiles() {
    let gpu = fresh_gpu().treated_as_hardware();
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &open("diagonal fuse")).unwrap();
    run(&mut *engine, 8 * 225);
    let before = gpu.traffic();
    run(&mut *engine, 12 * 225);
    let traffic = gpu.traffic() - before;
    assert_steady(traffic);
    // A slow adapter's epochs are cut into slices.
    assert!(traffic.submissions <= 2 * 12, "{traffic:?}");
}

#[test]
fn a_soup_goes_from_one_coast_to_the_next_without_a_stall() {
    let gpu = fresh_gpu();
    // This rule stays busy everywhere.
    let universe = Universe { rule: "Replicator".parse().unwrap(), ..life_soup("T501,99") };
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &universe).unwrap();
    run(&mut *engine, 1300);
    let before = gpu.traffic();
    run(&mut *engine, 6500);
    assert_steady(gpu.traffic() - before);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, 7800));
}

#[test]
fn a_ranged_rule_is_steady_though_it_makes_and_drops_tiles() {
    let gpu = fresh_gpu();
    // Every cell moves three to the right in each generation. The range is too long for a window.
    let rule = format!("R9,C0,S1,B1,NW{}1{}", "0".repeat(177), "0".repeat(183));
    let universe = Universe::plane(rule.parse().unwrap(), points(&[(300, 200)]));
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &universe).unwrap();
    run(&mut *engine, 90);
    let before = gpu.traffic();
    run(&mut *engine, 150);
    assert_steady(gpu.traffic() - before);
    assert_eq!(snapshot(&mut *engine).cells, points(&[(1020, 200)]).into());
}

#[test]
fn checkpoints_counts_pictures_and_small_edits_do_not_stall_a_run() {
    let gpu = fresh_gpu();
    let universe =
        Universe { cells: points(&[(1, 0)]).into(), topology: "T6000,6000".parse().unwrap(), ..open("block agar") };
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &universe).unwrap();
    let mut twin = start(Cpu, &universe);
    let mut canvas = Canvas::new(&gpu, [200; 2]).unwrap();
    let camera = Camera::new([200.0; 2]);
    let mut rounds = Vec::new();
    for round in 0..10 {
        let before = gpu.traffic();
        run(&mut *engine, 10);
        twin.advance(10).unwrap();
        let checkpoint = engine.snapshot_later().unwrap();
        let census = engine.census_later().unwrap();
        let picture = Picture::take_later(&mut *engine, camera, Default::default()).unwrap();
        let expected = snapshot(&mut *twin);
        // What was asked for must be of its own generation, whatever happens next.
        for engine in [&mut engine, &mut twin] {
            engine.edit(&Change::toggle(points(&[(round, 3)]))).unwrap();
            run(&mut **engine, 5);
        }
        assert_same(&checkpoint.spawn().wait().unwrap(), &expected);
        assert_eq!(census.spawn().wait().unwrap(), expected.census().unwrap());
        let picture = picture.spawn().wait().unwrap();
        canvas.draw(Some(&picture), &camera, &Look::default()).unwrap().submit().unwrap();
        rounds.push(gpu.traffic() - before);
        // How many large uploads are in flight would otherwise depend on timing.
        engine.finish().unwrap();
        gpu.wait(&gpu.commands().submit().unwrap()).unwrap();
    }
    assert!(rounds.iter().all(|traffic| traffic.stalls == 0), "{rounds:?}");
    assert!(rounds[3..].iter().all(|traffic| traffic.allocations == 0), "{rounds:?}");
    assert_steady(rounds[9]);
}

#[test]
fn a_large_checkpoint_comes_back_in_slices_after_the_run_has_moved_on() {
    let gpu = fresh_gpu();
    let blinkers: Vec<(i64, i64)> = (0..600).flat_map(|n| (0..3).map(move |x| (n * 480 + x + 100, 100))).collect();
    let universe = Universe::plane(Default::default(), points(&blinkers));
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &universe).unwrap();
    let checkpoint = engine.snapshot_later().unwrap();
    run(&mut *engine, 1);
    let before = gpu.traffic();
    assert_same(&checkpoint.spawn().wait().unwrap(), &universe);
    let traffic = gpu.traffic() - before;
    assert_eq!((traffic.submissions, traffic.stalls), (2, 0));
}

#[test]
fn a_session_at_full_speed_does_not_stall_and_can_go_back_to_its_checkpoints() {
    let gpu = fresh_gpu();
    gpu.share_with_frames();
    let universe = Universe { cells: points(&[(1, 0)]).into(), ..open("block agar") };
    let mut session = session(&universe, Gpu, on(gpu.clone()));
    session.send(Command::SetSpeed(Speed::FULL));
    session.send(Command::Run(true));
    until(&session, |news| news.status.shape.generation > 100u32.into());
    let before = gpu.traffic();
    let mut pictures = 0;
    until(&session, |news| {
        pictures += u32::from(news.picture.is_some());
        pictures > 20 && news.status.shape.generation > 1500u32.into()
    });
    assert_eq!((gpu.traffic() - before).stalls, 0);
    session.send(Command::Run(false));
    assert_same(&obey(&mut session, Command::GoTo(1400u32.into())), &after(Cpu, &universe, 1400));
}

#[test]
fn auto_steps_on_the_cpu_while_the_gpu_gets_ready_and_then_runs_the_soup_again_there() {
    let resources = on(fresh_gpu().treated_as_hardware());
    let universe = life_soup("T4000,4000");
    let mut engine = resources.start(Auto, &universe).unwrap();
    engine.advance(20).unwrap();
    assert_eq!(engine.kind(), Cpu);
    resources.gpu.finish_checks();
    let target = 1_000_000_000u32.into();
    eventually("the GPU", || (engine.advance_to(&target, &mut || false).is_ok() && engine.kind() == Gpu).then_some(()));
    let reached = u64::try_from(engine.generation()).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, reached));
}

#[test]
fn the_pictures_of_an_agar_on_a_4k_display_reuse_their_buffers() {
    let gpu = fresh_gpu();
    let universe = open("block agar");
    let camera = Camera { zoom: 0.9, ..Camera::new([3840.0, 2160.0]) };
    let picture = Picture::take(&mut *start(Cpu, &universe), camera, Default::default()).unwrap();
    let mut renderer = agarium::render::Renderer::new(&gpu, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let mut take_in = || {
        let before = gpu.traffic();
        let mut commands = gpu.commands();
        renderer.update(&picture, &mut commands).unwrap();
        gpu.wait(&commands.submit().unwrap()).unwrap();
        (gpu.traffic() - before).allocations
    };
    assert!(take_in() + take_in() > 0);
    assert_eq!(take_in(), 0);
}
