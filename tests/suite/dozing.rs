//! Oscillators whose period divides 30, which the CPU lets sleep in a long run.

use agarium::engine::EngineKind::{Cpu, Hashlife};
use agarium::universe::{Pattern, Point, Rect, Soup, Universe};
use proptest::prelude::*;

use crate::engines::follows;
use crate::strategies::*;
use crate::support::*;

const OSCILLATORS: [&str; 3] = ["pulsar", "pentadecathlon", "blinker"];

fn placed(name: &str, at: Point) -> Vec<Point> {
    open(name).cells.occupied().moved(at).cells()
}

/// Oscillators, with things that disturb them, near the corner where four tiles meet.
fn oscillators_in_traffic() -> impl Strategy<Value = Universe> {
    let names = [&OSCILLATORS[..], &["glider", "gosper glider gun", "r-pentomino", "queen bee shuttle"]].concat();
    let objects = proptest::collection::vec((proptest::sample::select(names), -70..70i64, -70..70i64), 1..7);
    let grids =
        proptest::sample::select(vec!["Life", "Life:T200,190", "Life:P960,960", "Life:K180*,170", "LifeHistory"]);
    (objects, grids).prop_map(|(objects, grid)| {
        let (rule, topology) = agarium::universe::parse_rule_and_grid(grid).unwrap();
        let live: Pattern = objects.into_iter().flat_map(|(name, x, y)| placed(name, Point::new(x, y))).collect();
        let topology = topology.unwrap_or_default();
        Universe { topology, ..Universe::plane(rule, live.crop(topology.board())) }
    })
}

/// Rules in which cells come and go at the speed of light, and many short periods arise.
fn small_soups() -> impl Strategy<Value = Universe> {
    let rules = proptest::sample::select(vec!["B2-a/S12", "B36/S125", "B2ce3/S1", "345/2/4", "B0123478/S01234678"]);
    (rules, any::<u64>(), -30..10i64).prop_map(|(rule, seed, corner)| {
        let live = Soup::new(0.3, seed).unwrap().cells(Point::ZERO, Rect::new(corner, corner, 14, 14));
        Universe::plane(rule.parse().unwrap(), live)
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_cpu_equals_hashlife_through_dozes_and_edits(universe in oscillators_in_traffic(), turns in turns(1200)) {
        follows(Hashlife, start, &[Cpu], &universe, &turns);
    }

    #[test]
    fn a_long_run_equals_many_that_are_too_short_to_doze(universe in small_soups(), laps in 3..8u64) {
        let mut wakeful = start(Cpu, &universe);
        for _ in 0..laps {
            wakeful.advance(101).unwrap();
        }
        assert_same(&after(Cpu, &universe, 101 * laps), &snapshot(&mut *wakeful));
    }
}

#[test]
fn a_field_of_oscillators_costs_no_more_for_a_longer_run() {
    let corners = Rect::new(-10, -10, 20, 20).points().map(|place| place * 40 + Point::new(20, 20));
    let live: Pattern = corners.zip(OSCILLATORS.iter().cycle()).flat_map(|(at, name)| placed(name, at)).collect();
    for grid in ["P0,0", "T800,800"] {
        let field = Universe { topology: grid.parse().unwrap(), ..Universe::plane(Default::default(), live.clone()) };
        let mut engine = start(Cpu, &field);
        engine.advance(30_000_000_000_000_007).unwrap();
        assert!(engine.cell_updates().unwrap() < 960 * 960 * 200, "{:?}", engine.cell_updates());
        assert_eq!(snapshot(&mut *engine).cells, after(Cpu, &field, 7).cells);
    }
}
