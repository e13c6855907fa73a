//! Work and memory follow the activity. These count cell updates and bytes, never seconds.

use agarium::engine::Engine;
use agarium::engine::EngineKind::{Cpu, Gpu, Hashlife, Reference};
use agarium::universe::{Background, Blend, Change, Pattern, Point, Rect, Topology, Universe};

use crate::support::*;

fn work(engine: &mut dyn Engine, generations: u64) -> u128 {
    let before = engine.cell_updates().unwrap();
    engine.advance(generations).unwrap();
    engine.cell_updates().unwrap() - before
}

#[test]
fn blinkers_on_tile_edges_sleep_in_the_right_phase_and_wake_for_an_edit() {
    let blinkers = points(&[(-1, 0), (0, 0), (1, 0), (100, -1), (101, -1), (102, -1), (479, 30), (479, 31), (479, 32)]);
    let universe = Universe::plane(Default::default(), blinkers);
    for kind in [Cpu, Gpu] {
        let (mut engine, mut reference) = (start(kind, &universe), start(Reference, &universe));
        engine.advance(1000).unwrap();
        reference.advance(1000).unwrap();
        for generations in [1, 2, 16, 7] {
            assert_eq!(work(&mut *engine, generations), 0);
            reference.advance(generations).unwrap();
            assert_same(&snapshot(&mut *engine), &snapshot(&mut *reference));
        }
        for engine in [&mut engine, &mut reference] {
            engine.edit(&Change::paint(cells("bo$2bo$3o!").moved(Point::new(70, -30)))).unwrap();
            engine.advance(401).unwrap();
        }
        assert_same(&snapshot(&mut *engine), &snapshot(&mut *reference));
    }
}

#[test]
fn a_settled_universe_reaches_any_generation_at_once() {
    let far = after(Cpu, &open("blinker"), u64::MAX);
    assert_eq!(far.cells, after(Reference, &open("blinker"), 1).cells);
}

#[test]
fn a_virus_costs_the_same_on_any_size_of_agar() {
    for (kind, name) in [(Cpu, "block agar"), (Cpu, "period-3 agar"), (Gpu, "period-3 agar")] {
        let costs = [6000, 60_000, 0].map(|side| {
            let topology = if side == 0 { Topology::PLANE } else { Topology::torus(Point::new(side, side)) };
            work(&mut *start(kind, &Universe { topology, cells: points(&[(1, 0)]).into(), ..open(name) }), 300)
        });
        assert!(costs.iter().all(|&cost| cost <= 9 * 480 * 480 * 300), "{kind}, {name}: {costs:?}");
    }
}

#[test]
fn an_old_fuse_costs_no_more_than_a_young_one() {
    for (name, is_clean) in [("diagonal fuse", true), ("blinker fuse", true), ("beacon maker", false)] {
        let mut engine = start(Cpu, &open(name));
        engine.advance(5000).unwrap();
        let (young, memory) = (work(&mut *engine, 4320), engine.memory());
        engine.advance(50_000).unwrap();
        assert!(work(&mut *engine, 4320) < young * 5 / 4, "{name}");
        assert!(!is_clean || engine.memory() <= memory * 5 / 4, "{name}");
    }
}

#[test]
fn the_gap_in_a_wick_that_is_lit_in_the_middle_takes_no_memory() {
    let mut engine = start(Cpu, &Universe { cells: points(&[(0, 0)]).into(), ..open("diagonal") });
    engine.advance(5000).unwrap();
    let memory = engine.memory();
    engine.advance(45_000).unwrap();
    assert!(engine.memory() <= memory * 5 / 4);
    assert_eq!(engine.census().unwrap().population, 100_001u32.into());
}

#[test]
fn a_glider_costs_a_sliver_of_a_tile_and_leaves_no_tiles_behind() {
    let mut engine = start(Cpu, &open("glider"));
    assert!(work(&mut *engine, 40_000) < 40_000 * 480 * 480 / 4);
    assert!(engine.memory() < 10 * 61_440);
}

#[test]
fn far_coordinates_are_as_good_as_near_ones() {
    let far = Point::new(1_000_000_000_000, -99_999_999_999_999_000);
    let expected = after(Reference, &open("R-pentomino"), 120).cells.moved(far);
    for kind in [Cpu, Gpu, Hashlife, Reference] {
        assert_eq!(
            after(kind, &Universe::plane(Default::default(), open("R-pentomino").cells.moved(far)), 120).cells,
            expected
        );
    }
}

/// The middle of a long finite row, where its ends cannot be felt, is the oracle.
#[test]
fn wicks_that_move_or_grow_sideways_run_exactly() {
    for (name, step) in
        [("Gosper glider gun", Point::new(50, 0)), ("LWSS", Point::new(0, 9)), ("glider", Point::new(7, -7))]
    {
        let unit = open(name).cells;
        let row = (-400..400)
            .fold(Pattern::default(), |row, copy| row.blend(&unit.occupied().moved(step.map(|n| n * copy)), Blend::Or));
        let block =
            points(&[(0, 0), (0, 1), (1, 0), (1, 1)]).moved(Point::new(-200, if name == "LWSS" { 0 } else { -200 }));
        let finite = after(Hashlife, &Universe::plane(Default::default(), row.blend(&block, Blend::Or)), 1100);
        let endless = Universe {
            fill: Background::wick(&unit, step).unwrap().into(),
            ..Universe::plane(Default::default(), block)
        };
        let middle = Rect::default().grown(900);
        for kind in [Cpu, Gpu] {
            assert_eq!(after(kind, &endless, 1100).true_cells(middle), finite.true_cells(middle), "{name} on {kind}");
        }
    }
}
