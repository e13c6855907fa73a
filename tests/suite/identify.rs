//! Identification, against Lifeline's tables and against brute force.

use agarium::analysis::{Class, Fate, Identity, Kind, Limits, Species, identify, velocity};
use agarium::engine::EngineKind::{Cpu, Reference};
use agarium::engine::{Resources, Ticker};
use agarium::universe::{Background, Blend, Isometry, Orientation, Pattern, Point, Rect, Soup, Topology, Universe};
use proptest::prelude::*;
use serde_json::Value;

use crate::strategies::*;
use crate::support::*;

pub fn within(generations: u64, universe: &Universe) -> Identity {
    let limits = Limits { generations, time: std::time::Duration::MAX };
    identify(universe, &Resources::default(), limits, &mut |_| true).unwrap()
}

pub fn identity(universe: &Universe) -> Identity {
    within(100_000, universe)
}

pub fn named(name: &str) -> Universe {
    agarium::library::find(name).unwrap().draft().unwrap().place().unwrap().universe
}

pub fn life(parts: &[(&str, i64, i64)]) -> Universe {
    let placed = parts.iter().map(|&(text, x, y)| cells(text).moved(Point::new(x, y)));
    Universe::plane(Default::default(), placed.fold(Pattern::default(), |all, part| all.blend(&part, Blend::Or)))
}

/// A universe with some more cells differing from its fill.
pub fn plus(universe: &Universe, parts: &[(&str, i64, i64)]) -> Universe {
    universe.with_cells(universe.cells.overlaid(&life(parts).cells))
}

fn turned(text: &str, orientation: Orientation) -> Universe {
    let cells = cells(text).transformed(Isometry::laying(Rect::default(), orientation, Point::ZERO));
    Universe::plane(Default::default(), cells)
}

pub fn census_line(census: &Option<Vec<Species>>) -> String {
    let rows = census.as_ref().unwrap().iter().map(|species| format!("{} {}", species.sightings.len(), species.name));
    rows.collect::<Vec<_>>().join(", ")
}

pub const BLOCK: &str = "2o$2o!";
/// It goes south-east.
pub const GLIDER: &str = "bo$2bo$3o!";
/// These go west.
pub const LWSS: &str = "bo2bo$o$o3bo$4o!";
pub const BLINKER_PUFFER: &str = "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!";

#[track_caller]
fn assert_holds(name: &str, report: &Value, expected: &Value, turn: Orientation) {
    for (key, value) in expected.as_object().unwrap() {
        let pair = || turn.apply(Point::new(value[0].as_i64().unwrap(), value[1].as_i64().unwrap()));
        match key.as_str() {
            "burn" => assert_holds(name, &report[key], value, turn),
            "ef" | "mip" => assert!((report[key].as_f64().unwrap() - value.as_f64().unwrap()).abs() < 0.001, "{name}"),
            "displacement" => assert_eq!(report[key], serde_json::json!([pair().x, pair().y]), "{name} {turn:?}"),
            "unit_cell" => assert_eq!(report[key], serde_json::json!([pair().x.abs(), pair().y.abs()]), "{name}"),
            _ => assert_eq!(&report[key], value, "{key} of {name} {turn:?}"),
        }
    }
}

/// These include the tables of 1971: the heptominoes, the R-pentomino, the eight classes of still life, and the fuses.
#[test]
fn the_classics_are_what_they_are_known_to_be_however_they_are_turned() {
    for (number, line) in include_str!("../classics.jsonl").lines().enumerate() {
        let classic: Value = serde_json::from_str(line).unwrap();
        let upright = universe(classic["rle"].as_str().unwrap());
        let turns: Vec<Orientation> = Orientation::all().filter(|turn| turn.preserves(&upright.rule)).collect();
        for turn in [Orientation::UPRIGHT, turns[1 + number % (turns.len() - 1)]] {
            let topology = Topology { size: turn.apply(upright.topology.size).map(i64::abs), ..upright.topology };
            let cells = upright.cells.transformed(Isometry { orientation: turn, offset: Point::new(-70, 5) });
            let turned = Universe { topology, cells: topology.wrap(&cells), ..upright.clone() };
            assert_holds(classic["name"].as_str().unwrap(), &identity(&turned).to_json(), &classic["expected"], turn);
        }
    }
}

#[test]
fn every_name_belongs_to_one_object_with_that_very_code() {
    let names: Vec<(&str, &str)> = include_str!("../../src/analysis/objects/names.txt")
        .lines()
        .map(|line| line.split_once(' ').unwrap())
        .collect();
    assert!(names.len() > 100);
    for &(code, name) in &names {
        let found = identity(&universe(code));
        assert_eq!((found.apgcode.as_deref(), census_line(&found.census)), (Some(code), format!("1 {name}")));
        assert_eq!(names.iter().filter(|other| other.1 == name).count(), 1);
    }
}

#[test]
fn objects_are_separated_as_page_12_says() {
    for (text, census) in [
        ("2o$o2bo$2b2o!", "1 aircraft carrier"),
        ("2ob2o$2ob2o!", "2 block"),
        // The halves of a beacon are apart in this phase.
        ("2o$o$3bo$2b2o!", "1 beacon"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", "4 blinker"),
        // The table cannot stand without the block.
        ("2o$2o2$4o$o2bo!", "1 block on table"),
    ] {
        assert_eq!(census_line(&identity(&universe(text)).census), census);
    }
}

#[test]
fn a_ship_has_only_escaped_if_it_will_never_hit_anything() {
    let distant = identity(&life(&[(GLIDER, 0, 0), (BLOCK, 5000, 5001)]));
    assert!(distant.lifespan.unwrap() > 19_900 && distant.class != Some(Class::LeavesShipsAndMore));
    let missed = identity(&life(&[(GLIDER, 0, 0), (BLOCK, 5000, 5020)]));
    assert_eq!(
        (missed.kind, missed.class, missed.lifespan),
        (Kind::Unstable, Some(Class::LeavesShipsAndMore), Some(0))
    );
    assert_eq!(missed.census.unwrap()[1].directions(), "1 SE");
}

#[test]
fn a_spent_budget_gives_no_guess() {
    let short = within(1000, &named("acorn"));
    assert_eq!((short.kind, short.class, short.looked), (Kind::Unknown, Some(Class::Unknown), Some(1000)));
    assert!(short.census.is_none() && short.lifespan.is_none());
    let cancelled =
        identify(&named("acorn"), &Resources::default(), Limits::default(), &mut |seen| seen < 300).unwrap();
    assert_eq!((cancelled.kind, cancelled.looked), (Kind::Unknown, Some(300)));
}

/// By Nicolay Beluchenko and by Paul Schick. Cells from the Life Lexicon (Stephen Silver and others, CC BY-SA 3.0).
#[test]
fn a_wick_that_is_stretched_has_two_ends() {
    let tubstretcher = "7b3o$7bo$8bo$10b2o$11bo2$8b2o3bo$3o5b2o2bobo$o6bobo3bo$bo4b2o$3b4obo$4b2o!";
    let blinker_ship = "10b4o$10bo3bo$10bo$b2o8bo2bo$2ob2o$b4o3bo$2b2o3bob2o8bo4b3o$6bo3bo8bo4bobo$\
        2b2o3bob2o8bo4b3o$b4o3bo$2ob2o$b2o8bo2bo$10bo$10bo3bo$10b4o!";
    for (text, period, ends) in [(tubstretcher, 4u32, [(-1, -1), (0, 0)]), (blinker_ship, 156, [(-78, 0), (-72, 0)])] {
        for orientation in [Orientation::UPRIGHT, Orientation::CLOCKWISE, Orientation::FLIP_X] {
            let found = identity(&turned(text, orientation));
            assert_eq!((found.class, found.period), (Some(Class::Puffer), Some(period.into())));
            let [a, b] = ends.map(|(x, y)| orientation.apply(Point::new(x, y)));
            assert!([Some([a, b]), Some([b, a])].contains(&found.ends) && found.emits.is_none(), "{:?}", found.ends);
        }
    }
    let with_a_spark = identity(&life(&[(tubstretcher, 0, 0), ("o!", 30, 30)]));
    assert_eq!((with_a_spark.class, with_a_spark.becomes), (Some(Class::Propagates), Some(Kind::Puffer)));
    let two = identity(&life(&[(tubstretcher, 0, 0), (tubstretcher, 100, 0), (GLIDER, 200, 0)]));
    assert_eq!((two.kind, two.emits), (Kind::Puffer, None), "they never let go of a tub");
    // A block far ahead will stop it.
    assert_eq!(within(4000, &life(&[(tubstretcher, 0, 0), (BLOCK, -2000, -2000)])).kind, Kind::Unknown);
}

#[test]
fn guns_and_puffers_say_what_they_emit() {
    let gun = named("gosper glider gun");
    for generation in [0, 7, 200] {
        let found = identity(&after(Reference, &gun, generation));
        assert_eq!(
            (found.kind, found.period, census_line(&found.emits)),
            (Kind::Gun, Some(30u32.into()), "1 glider".into())
        );
    }
    // A block far down the stream is hit in the end, so this is not yet a gun of any period.
    assert_eq!(within(4000, &plus(&gun, &[(BLOCK, 2014, 2000)])).kind, Kind::Unknown);

    let puffer = identity(&universe(BLINKER_PUFFER));
    assert_eq!(
        (puffer.kind, puffer.motion(), census_line(&puffer.emits)),
        (Kind::Puffer, Some((Point::new(-4, 0), 8)), "1 blinker".into())
    );
    let switch_engine = identity(&universe("6bo$4bob2o$4bobo$4bo$2bo$obo!"));
    assert_eq!((switch_engine.class, switch_engine.becomes), (Some(Class::Propagates), Some(Kind::Puffer)));
    assert_eq!((switch_engine.period, census_line(&switch_engine.emits)), (Some(288u32.into()), "8 block".into()));
}

#[test]
fn velocities_are_in_their_lowest_terms() {
    let speeds = [((-2, 0), 4), ((1, 1), 4), ((12, 0), 18), ((-1, -2), 6), ((4, -4), 4)];
    let words = speeds.map(|((x, y), period)| velocity(Point::new(x, y), period));
    assert_eq!(words, ["c/2 W", "c/4 SE", "2c/3 E", "(2,1)c/6 NW", "c NE"]);
}

#[test]
fn a_large_soup_is_counted_to_the_last_cell() {
    let cells = Soup::new(0.5, 3).unwrap().cells(Point::ZERO, Rect::new(0, 0, 3000, 800));
    let found = identity(&Universe::plane(Default::default(), cells));
    let still = found.census.as_ref().unwrap().iter().filter(|species| species.period == 1);
    let cells: u128 = still.map(|species| species.specimen.population() * species.sightings.len() as u128).sum();
    assert!(cells > found.final_population.unwrap() * 7 / 10 && cells < found.final_population.unwrap());
    assert_eq!(found.mip(), None, "not every generation of so large a pattern is seen");
}

fn small_board() -> impl Strategy<Value = Universe> {
    (finite_grid(), 2..9i64, 2..9i64, common_rule(), any::<u64>()).prop_filter_map(
        "fits",
        |(grid, width, height, rule, seed)| {
            let text = format!("{rule}{}", Topology { size: Point::new(width, height), ..grid }.suffix());
            let topology = agarium::universe::parse_rule_and_grid(&text).ok()?.1?;
            Some(Universe::soup(rule, topology, Soup::new(0.4, seed).unwrap()).unwrap().flattened())
        },
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn ticking_a_pattern_equals_the_reference(universe in prop_oneof![sparse(any_rule()), small_board()]) {
        let ticker = Ticker::new(universe.rule.binary().unwrap());
        let mut cells = universe.cells.occupied();
        for generation in 0..5u32 {
            cells = ticker.tick(&universe.topology, &cells, (&universe.generation + generation).bit(0));
        }
        prop_assert_eq!(cells, after(Cpu, &universe, 5).cells.occupied());
    }

    #[test]
    fn a_boards_cycle_is_the_one_that_brute_force_finds(universe in small_board()) {
        let mut reference = start(Reference, &universe);
        let mut seen = std::collections::HashMap::new();
        let alternates = universe.rule.alternates();
        let cycle = (0..2000u64).find_map(|generation| {
            let state = (snapshot(&mut *reference).cells.to_vec(), alternates && generation % 2 == 1);
            reference.advance(1).unwrap();
            seen.insert(state, generation).map(|first| (Some(first), Some((generation - first).into())))
        });
        prop_assume!(cycle.is_some());
        let found = identity(&universe);
        prop_assert_eq!(Some((found.lifespan, found.period)), cycle);
    }

    #[test]
    fn the_census_is_what_is_there_at_the_end_and_long_after(seed: u64, cylinder: bool) {
        let topology = if cylinder { Topology::torus(Point::new(0, 21)) } else { Topology::PLANE };
        let cells = Soup::new(0.4, seed).unwrap().cells(Point::ZERO, Rect::new(0, 0, 12, 10));
        let soup = Universe { topology, ..Universe::plane(Default::default(), cells) };
        let found = identity(&soup);
        let lifespan = found.lifespan.unwrap();
        let objects = census_line(&found.census);
        let at = |generation| after(Cpu, &soup, generation);
        prop_assert_eq!(Some(at(lifespan).cells.population()), found.final_population);
        prop_assert_eq!(identity(&at(lifespan)).lifespan, Some(0));
        prop_assert_eq!(census_line(&identity(&at(lifespan + 3001)).census), objects);
        if lifespan > 0 {
            prop_assert_eq!(identity(&at(lifespan - 1)).lifespan, Some(1));
        }
    }
}

#[test]
fn an_empty_agar_is_the_plane_and_a_flashing_board_oscillates() {
    let vacuum = Background::agar(Topology::torus(Point::new(4, 4)), &Default::default()).unwrap();
    assert_eq!(identity(&Universe { fill: vacuum.into(), ..named("glider") }).name, Some("glider"));
    assert_eq!(identity(&universe("x = 0, y = 0, rule = B0/S:T8,8\n!")).kind, Kind::Oscillator);
}

#[test]
fn what_is_too_much_to_take_apart_or_to_follow_is_not_called_an_agar() {
    let blocks = (0..300).map(|number| (BLOCK, 20 + number % 20 * 5 + number / 20, 200 + number / 20 * 5));
    let parts: Vec<_> = blocks.chain([(GLIDER, 0, 0)]).collect();
    let board = Universe { topology: Topology::torus(Point::new(1000, 1000)), ..life(&parts) };
    assert_eq!(identity(&board).kind, Kind::Oscillator);
    let virus = open("block agar").with_cells(points(&[(1, 0)]));
    assert_eq!(within(100, &virus).damage.unwrap().fate, Fate::Unknown);
}

pub fn one_way(unit: &Pattern, x: i64, y: i64) -> Universe {
    let (wick, cells) = Background::one_way_wick(&unit.clone().into(), Point::new(x, y)).unwrap();
    Universe { fill: wick.into(), cells, ..Universe::default() }
}

pub fn two_way(unit: &Pattern, x: i64, y: i64) -> Universe {
    let wick = Background::wick(&unit.clone().into(), Point::new(x, y)).unwrap();
    Universe { fill: wick.into(), ..Universe::default() }
}

#[test]
fn a_ship_on_its_way_to_any_part_of_a_gun_or_a_wick_is_waited_for() {
    let gun = named("gosper glider gun");
    for y in -8..12 {
        let start = plus(&gun, &[(LWSS, 600, y)]);
        let is_wrecked = after(Cpu, &start, 3000).cells.crop(gun.cells.bounds().unwrap()) != gun.cells;
        assert!(!is_wrecked || within(800, &start).kind == Kind::Unknown, "{y}");
    }
    let diagonal = two_way(&cells("o!"), 1, 1);
    for (text, x, y) in [("bo$o$3o!", 300, 0), ("b2o$obo$2bo!", 0, 300), (LWSS, 300, 0)] {
        assert_eq!(within(400, &plus(&diagonal, &[(text, x, y)])).kind, Kind::Unknown);
    }
}

#[test]
fn a_block_that_is_not_needed_to_prevent_a_birth_is_its_own_object() {
    let crowded = "xs39_g8o1v0v90ggz11wju0vg5d";
    for orientation in (0..4).flat_map(|_| Orientation::all()) {
        assert_eq!(census_line(&identity(&turned(crowded, orientation)).census), "1 block, 1 xs35_g8o1v0v9z11wju0vg4c");
    }
}

#[test]
fn a_distant_collision_is_skipped_to() {
    let [near, far] = [100, 1_000_000_100].map(|far| within(1 << 36, &life(&[(GLIDER, 0, 0), (BLOCK, far, far)])));
    assert_eq!((far.lifespan, far.class), (near.lifespan.map(|lifespan| lifespan + 4_000_000_000), near.class));
}

#[test]
fn oscillators_are_taken_apart_long_before_they_all_come_back() {
    let twin_bees = cells("17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!");
    let others = (1..).zip(["queen bee shuttle", "tumbler", "hertz oscillator"]);
    let all = others.fold(twin_bees, |all, (place, name)| {
        all.blend(&named(name).cells.occupied().moved(Point::new(0, 100 * place)), Blend::Or)
    });
    assert_eq!(within(2000, &Universe::plane(Default::default(), all)).period, Some(19_320u32.into()));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_gun_or_a_puffer_really_goes_on_for_ever(
        is_gun: bool,
        grid in prop::sample::select(vec!["", "", ":T0,N", ":TN,0", ":P0,N", ":PN,0"]),
        side in 100..300i64,
        ship in prop::option::of((-60..60i64, -8..20i64)),
    ) {
        let source = if is_gun { named("gosper glider gun") } else { universe(BLINKER_PUFFER) };
        let ship = ship.map(|(x, y)| if grid.is_empty() { (LWSS, 400 + x, y) } else { (GLIDER, x, y - 40) });
        let grid = format!("B3/S23{}", grid.replace('N', &side.to_string()));
        let empty = universe(&format!("x = 0, y = 0, rule = {grid}\n!"));
        let start = empty.with_cells(empty.topology.wrap(&plus(&source, ship.as_slice()).cells));
        let found = within(1500, &start);
        let [a, b, c] = [4800, 6000, 7200].map(|generation| after(Cpu, &start, generation).cells.population());
        let is_said_to_grow = matches!(found.becomes.unwrap_or(found.kind), Kind::Gun | Kind::Puffer);
        prop_assert!(!is_said_to_grow || (a < b && a + c == 2 * b), "{} {} {}", a, b, c);
    }
}

#[test]
fn a_smaller_budget_gives_the_same_answer_or_none() {
    let short_fuse = named("washerwoman");
    let healing = sparse_blocks().with_cells(cells("o$bo$2bo$3bo$4bo$5bo$6bo$7bo$8bo$9bo!"));
    for universe in [short_fuse, named("baker"), named("beacon maker"), named("forth glider"), healing] {
        let answer = |identity: Identity| (identity.kind, identity.damage.map(|damage| damage.fate));
        let (kind, fate) = answer(identity(&universe));
        assert!(kind != Kind::Unknown && fate != Some(Fate::Unknown));
        let mut unknowns = 0;
        for checks in (0..40).map(|step| 1.4f64.powi(step) as u64) {
            // Counting how often it asks to go on stands for a clock.
            let mut asked = 0;
            let keep_going = &mut |_| {
                asked += 1;
                asked < checks
            };
            let timed = identify(
                &universe,
                &Resources::default(),
                Limits { time: std::time::Duration::MAX, ..Limits::default() },
                keep_going,
            );
            for (short_kind, short_fate) in [answer(timed.unwrap()), answer(within(checks, &universe))] {
                assert!(short_kind == kind || short_kind == Kind::Unknown, "{short_kind} for {kind} within {checks}");
                assert!([fate, None, Some(Fate::Unknown)].contains(&short_fate), "{short_fate:?} within {checks}");
                unknowns += usize::from(short_kind == Kind::Unknown);
            }
        }
        assert!(unknowns > 0);
    }
}

fn sparse_blocks() -> Universe {
    let unit = cells(BLOCK).moved(Point::new(-15, 10));
    let agar = Background::agar(Topology::torus(Point::new(40, 40)), &unit.into()).unwrap();
    Universe { fill: agar.into(), ..Universe::default() }
}

#[test]
fn a_shift_of_half_a_tile_has_no_direction() {
    for text in ["x = 6, y = 2, rule = B3/S23:T6-2,2\nobo!", "x = 6, y = 2, rule = B3/S23:T6-2,2\n2o!"] {
        let found = identity(&universe(text));
        assert_eq!((found.shift_period, found.motion()), (Some(1), None));
        assert!(found.velocity().unwrap().starts_with("shift "), "{text}");
    }
    assert_eq!(identity(&named("kraus field 5")).velocity().as_deref(), Some("c E"));
    assert_eq!(identity(&named("forth glider")).motion().map(|(_, period)| period), Some(4));
}

#[test]
fn a_half_turn_round_a_cylinder_is_no_travel() {
    // A cell is born between two others and none survives, so two cells on a ring of four hop one step, either way.
    for text in ["x = 1, y = 4, rule = B2i/S:T0,4\no2$o!", "x = 4, y = 1, rule = B2i/S:T4,0\nobo!"] {
        let found = identity(&universe(text));
        assert_eq!((found.kind, found.velocity()), (Kind::Oscillator, None), "{text}");
        assert_eq!(found.period, Some(2u32.into()));
    }
}
