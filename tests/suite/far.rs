//! Fuses, agars and grids, far into the future.

use agarium::engine::EngineKind::{Auto, Cpu, Hashlife};
use agarium::engine::Resources;
use agarium::format::{Format, Notes};
use agarium::universe::{Background, Change, Point, Rect, Topology, Universe};
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::engines::follows;
use crate::formats::written;
use crate::strategies::*;
use crate::support::*;

const TRILLION: u64 = 1_000_000_000_000;

fn glider_on(grid: &str) -> Universe {
    Universe { topology: grid.parse().unwrap(), ..Universe::plane(Default::default(), cells("bo$2bo$3o!")) }
}

proptest! {
    #![proptest_config(seeded(30))]

    /// Steps are then longer than the board, or than the wick's unit, many times over.
    #[test]
    fn hashlife_equals_the_cpu_for_thousands_of_generations(universe in slow_to_spread(), turns in turns(3000)) {
        follows(Cpu, start, &[Hashlife, Auto], &universe, &turns);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// The patterns are large enough to wake the other threads, and the limit low enough for collections in mid-step.
    #[test]
    fn hashlife_is_the_same_on_any_number_of_threads(
        universe in prop_oneof![soups(common_rule()), agars(), wicks(), large_patches()],
        turns in turns(400),
        threads in proptest::sample::select(vec![1, 2, 5, 16]),
    ) {
        let memory_limit = universe.topology.is_plane().then_some(24 << 20).filter(|_| universe.fill.is_vacuum());
        let start = |kind, universe: &Universe| Resources { memory_limit, ..Default::default() }.start(kind, universe).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| follows(Cpu, start, &[Hashlife], &universe, &turns));
    }
}

fn large_patches() -> impl Strategy<Value = Universe> {
    patch(700).prop_map(|cells| Universe::plane(Default::default(), cells))
}

#[test]
fn a_step_goes_on_from_where_it_was_after_a_collection() {
    let soup = Universe::plane(Default::default(), life_soup("T400,400").flattened().cells);
    for threads in [1, 4] {
        let mut engine =
            Resources { memory_limit: Some(4 << 20), ..Default::default() }.start(Hashlife, &soup).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| engine.advance(4096)).unwrap();
        assert!(engine.memory() < 4 << 20);
        assert_same(&snapshot(&mut *engine), &after(Cpu, &soup, 4096));
    }
}

fn slow_to_spread() -> impl Strategy<Value = Universe> {
    let life = || Just(Default::default()).boxed();
    let small_soups = soups(life()).prop_filter("small", |soup| soup.topology.board().area() < 10_000);
    prop_oneof![small_soups, sparse(life()), wicks()]
}

#[test]
fn every_fuse_of_the_library_burns_for_a_trillion_generations_in_little_memory() {
    let resources = Resources { memory_limit: Some(100 << 20), ..Default::default() };
    let mut fuses = 0;
    for entry in agarium::library::built_in() {
        let universe = entry.open().unwrap().universe;
        if !universe.background().is_some_and(|wick| wick.gaps().is_endless()) {
            continue;
        }
        fuses += 1;
        let mut engine = resources.start(Hashlife, &universe).unwrap();
        engine.advance(TRILLION).unwrap();
        assert_eq!(engine.burning_end().unwrap(), snapshot(&mut *engine).burning_end().unwrap());
        assert!(engine.memory() < 40 << 20, "{}: {}", entry.id, engine.memory());
    }
    assert!(fuses > 20, "{fuses}");
}

/// The baker burns one cell a generation, and leaves a loaf of seven cells every four.
#[test]
fn a_far_fuse_can_be_counted_edited_saved_and_reopened() {
    let early = after(Cpu, &open("baker"), 400);
    let laps = TRILLION as i64 - 400;
    let mut engine = start(Auto, &open("baker"));
    engine.advance(TRILLION).unwrap();
    let population = early.census().unwrap().population + BigUint::from(laps as u64 / 4 * 7);
    assert_eq!(engine.census().unwrap().population, population);
    let front = early.burning_end().unwrap().unwrap() + Point::new(laps, -laps);
    assert_eq!(engine.burning_end().unwrap(), Some(front));

    let block = cells("2o$2o!").moved(front + Point::new(50, 50));
    engine.edit(&Change::paint(block)).unwrap();
    let saved = written(Format::Macrocell, &snapshot(&mut *engine), &Notes::default());
    let mut reopened = start(Auto, &universe(str::from_utf8(&saved).unwrap()));
    reopened.advance(4).unwrap();
    assert_eq!(reopened.census().unwrap().population, population + 11u32);
}

#[test]
fn a_far_fuse_keeps_its_history_in_a_file() {
    let far = after(Hashlife, &open("baker").under_rule("LifeHistory".parse().unwrap()).unwrap(), TRILLION);
    let saved = written(Format::Macrocell, &far, &Notes::default());
    assert_same(&universe(str::from_utf8(&saved).unwrap()), &far);
}

#[test]
fn a_clean_fuse_stays_small_enough_for_any_engine() {
    let far = after(Hashlife, &open("diagonal fuse"), TRILLION);
    assert!(far.cells.population() < 200, "{:?}", far.cells);
    assert_same(&after(Cpu, &far, 1000), &after(Hashlife, &far, 1000));
}

#[test]
fn a_fuse_is_refused_past_the_coordinate_limit() {
    let mut engine = start(Auto, &open("baker"));
    let refusal = engine.advance_to(&BigUint::from(10u32).pow(30), &mut || true).unwrap_err();
    assert!(refusal.to_string().contains("cannot be followed past"), "{refusal}");
}

#[test]
fn a_glider_goes_round_any_torus_or_cylinder_at_once() {
    for grid in ["T101,103", "T1000003,999983", "T101+7,103", "T101,0", "T0,1000003", "T2000000000,9"] {
        let start = glider_on(grid);
        let distance = TRILLION as i64 / 4;
        let corner = start.topology.fold(Point::new(distance, distance)).unwrap();
        let expected = start.topology.wrap(&start.cells.moved(corner));
        assert_eq!(after(Auto, &start, TRILLION).cells, expected, "{grid}");
    }
}

#[test]
fn hashlife_takes_a_torus_past_any_machine_word() {
    let generations = BigUint::from(10u32).pow(40);
    let glider = glider_on("T24,20");
    let mut engine = start(Hashlife, &glider);
    engine.advance_to(&generations, &mut || true).unwrap();
    let within_lap = u64::try_from(generations % 480u32).unwrap();
    assert_eq!(snapshot(&mut *engine).cells, after(Cpu, &glider, within_lap).cells);
}

#[test]
fn hashlife_takes_long_steps_until_a_ship_nears_a_dead_edge() {
    // It becomes a block in the corner.
    let crashed = after(Hashlife, &glider_on("P2000000000,2000000000"), 4_000_001_000);
    let nearby = after(Cpu, &glider_on("P200,200"), 1000);
    assert_eq!(crashed.cells, nearby.cells.moved(Point::new(999_999_900, 999_999_900)));
}

#[test]
fn a_gun_fires_between_the_rows_of_an_endless_agar() {
    let blinker = cells("3o!").moved(Point::new(-30, 10));
    let agar = Background::agar(Topology::torus(Point::new(75, 75)), &blinker.into()).unwrap();
    let gun = Universe { fill: agar.into(), ..open("Gosper glider gun") };
    let population_at = |kind, generations| {
        let mut engine = start(kind, &gun);
        engine.advance(generations).unwrap();
        engine.census().unwrap().population
    };
    assert_eq!(population_at(Cpu, 3000), population_at(Cpu, 0) + 500u32);
    assert_eq!(population_at(Hashlife, 30 * TRILLION), population_at(Cpu, 0) + 5 * TRILLION);
    assert!(after(Hashlife, &gun, TRILLION).true_cells(Rect::new(-30, 10, 3, 1)).population() == 3);
}
