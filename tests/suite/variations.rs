//! Immigration, and Lerman's three dimensions.

use agarium::engine::EngineKind::{self, Auto, Cpu, Gpu, Hashlife, Reference};
use agarium::engine::compare::check_samples;
use agarium::format::{Format, Notes};
use agarium::universe::{Cells, Change, Pattern, Point, Rect, Topology, Torus3d, Universe};
use proptest::prelude::*;

use crate::strategies::*;
use crate::support::*;

const ENGINES: [EngineKind; 3] = [Reference, Cpu, Gpu];
pub const FIRST: [(i64, i64); 5] = [(6, 11), (7, 10), (7, 11), (7, 12), (8, 10)];
pub const SECOND: [(i64, i64); 5] = [(14, 13), (15, 13), (15, 14), (15, 15), (16, 14)];

fn rewritten(universe: &Universe, format: Format) -> Universe {
    self::universe(&format.text_of(universe, &Notes::default()).unwrap())
}

#[test]
fn immigration_gives_the_known_counts() {
    let [first, second] = [FIRST, SECOND].map(|cells| points(&cells).moved(Point::new(-12, -12)));
    let start =
        soup_of("Immigration:T25,25", 0.0, 1).with_cells(Cells::from(first).overlaid(&Cells::in_state(&second, 2)));
    for kind in ENGINES {
        let counts = [10, 20, 50, 80, 100].map(|generation| after(kind, &start, generation));
        let counts = counts.map(|end| [1, 2].map(|state| end.cells.counts()[state]));
        assert_eq!(counts, [[11, 11], [32, 31], [23, 44], [49, 19], [22, 17]], "{kind}");
    }
}

#[test]
fn lermans_rule_gives_the_known_counts() {
    for (body, size, expected) in [
        ("2o$2o/2o$2o!", "x = 2, y = 2, z = 2", [[8, 8], [8, 8]]),
        ("2o$2o!", "x = 2, y = 2", [[0, 0], [0, 0]]),
        ("3o!", "x = 3, y = 1, z = 1", [[1, 0], [0, 0]]),
        ("3o$3o$3o/3o$3o$3o/3o$3o$3o!", "x = 3, y = 3, z = 3", [[14, 0], [8, 0]]),
        ("3o$3o/3o$3o!", "x = 3, y = 2, z = 2", [[8, 0], [8, 0]]),
        ("$bo/bo$3o$bo/$bo!", "x = 3, y = 3, z = 3", [[6, 6], [0, 0]]),
    ] {
        for (planes, expected) in [2, 3].into_iter().zip(expected) {
            let start = universe(&format!("{size}, rule = Lerman{planes}:T9,8,7\n{body}"));
            for kind in ENGINES {
                assert_eq!(
                    [1, 2].map(|generation| after(kind, &start, generation).cells.population()),
                    expected,
                    "{body} {kind}"
                );
            }
        }
    }
}

#[test]
fn colours_are_read_and_written_as_three_states() {
    let text = "x = 5, y = 2, rule = Immigration\n2A.2B$.BA!\n";
    let read = universe(text);
    assert_eq!((read.cells.population(), read.cells.with_state(2)), (6, points(&[(3, 0), (4, 0), (1, 1)])));
    assert!(Format::Rle.text_of(&read, &Notes::default()).unwrap().ends_with(text));
    for format in [Format::Plaintext, Format::Life106] {
        assert!(format.text_of(&read, &Notes::default()).unwrap_err().to_string().contains(".rle"));
    }
    let third_colour = agarium::format::parse("x = 1, y = 1, rule = Immigration\nC!").unwrap();
    assert!(third_colour.place().unwrap_err().to_string().contains("state 3"));
}

/// Files like these have been saved by users.
#[test]
fn a_3d_file_keeps_its_meaning() {
    let text = "#CXRLE Gen=7\nx = 4, y = 3, z = 5, rule = Lerman3:T4,3,5\n/bo2$3bo2/$o!\n";
    let read = universe(text);
    let cells: Vec<[i64; 3]> =
        read.cells.plane(0).cells().into_iter().map(|cell| read.topology.torus_3d().unwrap().cell(cell)).collect();
    assert_eq!(cells, [[1, 0, 1], [3, 2, 1], [0, 1, 3]]);
    assert_eq!(read.topology.torus_3d().unwrap().bounds(read.cells.plane(0)), Some([0, 0, 1, 4, 3, 3]));
    assert_eq!(Format::Rle.text_of(&read, &Notes::default()).unwrap(), text);
    assert_eq!(
        universe("x = 2, y = 1, z = 2, rule = Lerman\n2o/o!").topology.torus_3d(),
        Torus3d::new([32, 31, 32]).ok()
    );
}

/// And like these.
#[test]
fn a_3d_macrocell_file_keeps_its_meaning() {
    let read = universe(
        "[M2] (Agarium 0.2.0)\n#R Lerman3:T4,3,5\n#G 7\n$$$.......*$\n4 0 0 0 1\n5 0 0 0 2\n$$$$$.*$\n4 0 0 4 0\n5 0 0 5 0\n$$......*$\n4 0 7 0 0\n5 0 8 0 0\n6 3 6 9 0\n",
    );
    let cells: Vec<[i64; 3]> =
        read.cells.plane(0).cells().into_iter().map(|cell| read.topology.torus_3d().unwrap().cell(cell)).collect();
    assert_eq!((read.rule_name().as_str(), read.generation), ("Lerman3:T4,3,5", 7u32.into()));
    assert_eq!(cells, [[1, 0, 1], [3, 2, 1], [0, 1, 3]]);
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    let refusal = |kind, universe: &Universe| resources().start(kind, universe).err().unwrap().to_string();
    assert!(refusal(Hashlife, &soup_of("Lerman2:T9", 0.3, 1)).contains("hashlife"));
    assert!(
        refusal(Auto, &Universe { rule: Default::default(), ..soup_of("Lerman2:T9", 0.3, 1) })
            .contains("two dimensions")
    );
    assert!(refusal(Auto, &Universe::plane("Lerman2".parse().unwrap(), Pattern::default())).contains("three sides"));
    for (text, reason) in [
        ("x = 1, y = 1, z = 2, rule = B3/S23\no/o!", "three dimensions"),
        ("x = 1, y = 1, z = 2, rule = Lerman2:T5000\no/o!", "limit"),
        ("x = 1, y = 1, z = 2, rule = Lerman2\no99999999999/o!", "limit"),
        ("x = 1, y = 1, rule = Lerman2:K8,8\no!", "three sides"),
    ] {
        assert!(
            agarium::format::parse(text).and_then(|draft| draft.place()).unwrap_err().to_string().contains(reason),
            "{text}"
        );
    }
}

#[test]
fn sampled_checks_pass_on_boards_wider_than_a_sample() {
    for rule in ["Immigration:T700,300", "Lerman2:T70,40,9"] {
        assert!(check_samples(&mut *start(Cpu, &soup_of(rule, 0.25, 1)), 3, 5).unwrap().differing.is_empty());
    }
}

fn side() -> impl Strategy<Value = i64> {
    prop_oneof![1..6i64, 30..35i64, 62..67i64, 1..200i64]
}

fn varied_torus() -> impl Strategy<Value = Universe> {
    let coloured = (side(), side()).prop_map(|(width, height)| format!("Immigration:T{width},{height}"));
    let torus_3d = (2..4, side(), 1..14, 1..9)
        .prop_map(|(planes, width, height, depth)| format!("Lerman{planes}:T{width},{height},{depth}"));
    (prop_oneof![coloured, torus_3d], any::<u64>()).prop_map(|(rule, seed)| soup_of(&rule, 0.3, seed))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_engine_equals_the_reference_through_edits(universe in varied_torus(), paint in patch(40), generations in 1..9u64) {
        let [expected, others @ ..] = ENGINES.map(|kind| {
            let mut engine = start(kind, &universe);
            engine.advance(generations).unwrap();
            engine.edit(&Change::toggle(paint.crop(universe.topology.board()))).unwrap();
            engine.advance(generations + 1).unwrap();
            (snapshot(&mut *engine), engine.census().unwrap())
        });
        for (actual, census) in others {
            assert_same(&actual, &expected.0);
            prop_assert_eq!(&census, &expected.1);
        }
    }

    #[test]
    fn a_saved_variation_opens_whole(universe in varied_torus()) {
        let universe = after(Cpu, &universe, 1);
        for format in [Format::Rle, Format::Macrocell] {
            let read = rewritten(&universe, format);
            prop_assert_eq!((&read.rule, read.topology), (&universe.rule, universe.topology));
            assert_same(&read, &universe);
        }
    }
}

#[test]
fn tiling_keeps_the_colours() {
    let file = agarium::format::parse("x = 3, y = 1, rule = Immigration\nAB!").unwrap().place().unwrap();
    let tiled = file.tiled_over(Topology::torus(Point::new(9, 2))).unwrap();
    assert_eq!(
        (tiled.true_cells(Rect::EVERYTHING).population(), tiled.true_cells(Rect::EVERYTHING).counts()[2]),
        (12, 6)
    );
}

#[test]
fn another_rule_can_be_asked_of_a_file_without_losing_cells() {
    let place = |text: &str, rule: &str| agarium::format::parse(text)?.place_replacing(rule.parse().ok(), None);
    assert_eq!(place("#Life 1.06\n-5 -7\n-4 9", "Lerman2").unwrap().universe.cells.population(), 2);
    assert!(place("o2050$o!", "Lerman2").unwrap_err().to_string().contains("limit"));
    assert_eq!(place("x = 2, y = 1\nAB!", "Immigration").unwrap().universe.cells.counts()[2], 1);
    assert!(place("x = 2, y = 1\nAB!", "Life").unwrap_err().to_string().contains("two states"));
}
