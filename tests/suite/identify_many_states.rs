//! Identification under rules of many states, rule files and Larger than Life, against the reference engine and against Catagolue's codes.

use std::collections::HashMap;

use agarium::analysis::{Class, Fate, Kind};
use agarium::engine::EngineKind::Reference;
use agarium::rule::{Family, Rule};
use agarium::universe::{Background, Cells, Isometry, Orientation, Point, Rect, Soup, Topology, Universe};
use proptest::prelude::*;
use proptest::sample::select;

use crate::identify::{identity, named, within};
use crate::strategies::*;
use crate::support::*;

const WALL: u8 = 6;
const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";
/// It goes south.
const BUG: &str = "3.4A$2.2A2.2A$.2A4.2A$3A4.3A$3A4.3A$10A$.8A$.8A$2.6A$2.6A!";

fn under(rule: &str, runs: &str) -> Universe {
    universe(&format!("x = 0, y = 0, rule = {rule}\n{runs}"))
}

fn with_rule(universe: &Universe, rule: &str) -> Universe {
    universe.under_rule(rule.parse().unwrap()).unwrap()
}

fn with_cell(universe: &Universe, x: i64, y: i64, state: u8) -> Universe {
    universe.with_cells(universe.cells.overlaid(&Cells::in_state(&points(&[(x, y)]), state)))
}

/// The codes are those that Adam P. Goucher's lifelib 2.5.6 gives, which is what Catagolue's searches are made with.
#[test]
fn objects_have_catagolues_codes_in_every_phase_and_orientation() {
    for (rule, runs, apgcode, displacement) in [
        ("/2/3", "2A$2B!", "xq1_03_3", (0, -1)),
        ("/2/3", "B$A.A$.2B$2.A!", "xq4_20a_144", (1, -1)),
        ("/2/3", "2.AB$.AB2.B$AB.AB$AB!", "xq2_19i4_2i48", (-2, 0)),
        ("345/2/4", ".A$3A$.A!", "xs5_272", (0, 0)),
        ("345/2/4", "CBA$CBA!", "xq1_11_66_22", (1, 0)),
        ("345/2/4", "ABC$.A$3A$.A!", "xp12_05e4_6_2", (0, 0)),
        ("345/2/4", ".B$C.C$B.B$ACA$.B$.A2C$2.2B$2.2A!", "xq2_1h4g_66oz0343_228z0141", (0, 2)),
        ("345/2/7", "FEDCBA$FEDCBA!", "xq1_z11_vv_aa_cc_gg", (1, 0)),
        ("345/2/7", ".EF$D.A$C3A$B.A$.A!", "xp12_04f4_eh_a_6_01", (0, 0)),
        ("0123456/6/3H", "5A$A2.2A!", "xs8_jv", (0, 0)),
        (BOSCO, "6A$6A$6A$6A$6A$6A!", "xs36_vvvvvvz111111", (0, 0)),
        (BOSCO, "5A$5A$5A$5A$5A$5A$5A!", "xp2_vvvvvvv", (0, 0)),
        (BOSCO, BUG, "xq6_gsvvvvvvsgz37foggof73", (0, 5)),
        ("R2,C0,M1,S20..20,B4..4,NM", ".2A$A2.2A$.2A!", "xq2_6p6", (1, 0)),
    ] {
        let upright = under(rule, runs);
        let orientations = Orientation::all().filter(|orientation| orientation.preserves(&upright.rule));
        for (generation, orientation) in (0..).zip(orientations) {
            let turned = upright.cells.transformed(Isometry { orientation, offset: Point::new(-70, 5) });
            let found = identity(&after(Reference, &upright.with_cells(turned), generation));
            assert_eq!(found.apgcode.as_deref(), Some(apgcode), "{orientation:?}");
            assert_eq!(found.lifespan, Some(0), "{apgcode}");
            let (x, y) = displacement;
            assert_eq!(found.displacement.unwrap_or_default(), orientation.apply(Point::new(x, y)), "{apgcode}");
        }
    }
}

#[test]
fn each_kind_of_object_has_its_class() {
    for (runs, kind, class, velocity) in [
        (".A$3A$.A!", Kind::StillLife, Some(Class::FullySymmetric), None),
        ("2.A$.3A$3A$.A!", Kind::StillLife, Some(Class::TwoDiagonalMirrors), None),
        ("ABC$.A$3A$.A!", Kind::Oscillator, None, None),
        ("CBA$CBA!", Kind::Spaceship, Some(Class::Orthogonal), Some("c E")),
    ] {
        let found = identity(&under("345/2/4", runs));
        assert_eq!((found.kind, found.class, found.velocity().as_deref()), (kind, class, velocity), "{runs}");
    }
}

#[test]
fn a_pattern_has_only_died_when_its_last_dying_cell_has_gone() {
    let found = identity(&under("345/2/200", "A!"));
    assert_eq!((found.kind, found.class, found.lifespan), (Kind::Unstable, Some(Class::Dies), Some(199)));
    assert_eq!((found.becomes, found.final_population, found.mip()), (None, Some(0), Some(1.0)));
}

#[test]
fn what_grows_or_flies_apart_is_unknown() {
    for runs in ["2A!", "2A$2B9$2B$2A!"] {
        let found = within(200, &under("/2/3", runs));
        assert_eq!((found.kind, found.looked, found.period), (Kind::Unknown, Some(200), None), "{runs}");
    }
}

#[test]
fn a_ship_on_a_board_is_told_from_oscillators_that_take_turns() {
    let ship = under("/2/3", "2A$2B!");
    for (grid, period) in [("T20,30", 30u32), ("T20+1,30", 600), ("K20*,30", 60), ("T0,30", 1), ("P20,0", 1)] {
        let topology: Topology = grid.parse().unwrap();
        // It lies across the seam, where there is one.
        let cells = topology.wrap(&ship.cells.moved(Point::new(3, 14)));
        let found = identity(&Universe { topology, ..ship.with_cells(cells) });
        assert_eq!((found.kind, found.period), (Kind::Spaceship, Some(period.into())), "{grid}");
        assert_eq!(found.apgcode.as_deref(), Some("xq1_03_3"), "{grid}");
    }

    // Three oscillators of period 30 round a cylinder, each ten generations ahead of the last.
    let shuttle = with_cell(&with_rule(&named("queen bee shuttle"), "LifeInvestigator"), 60, 0, 5);
    let topology: Topology = "T0,30".parse().unwrap();
    let phases = (0..3).map(|n| after(Reference, &shuttle, 10 * n as u64).cells.moved(Point::new(0, 10 * n)));
    let cells = phases.fold(Cells::default(), |all, phase| all.overlaid(&topology.wrap(&phase)));
    let found = identity(&Universe { topology, ..shuttle.with_cells(cells) });
    assert_eq!((found.kind, found.period, found.shift_period), (Kind::Oscillator, Some(30u32.into()), Some(10)));
}

#[test]
fn a_code_opens_as_the_object_that_it_was_made_from() {
    for start in [named("wireworld diodes"), under("345/2/7", "FEDCBA$FEDCBA!"), under(&copying(3, 3, 4), "A!")] {
        let settled = after(Reference, &start, 20);
        let apgcode = identity(&settled).apgcode.unwrap();
        let opened = universe(&format!("{apgcode}/{}", start.rule));
        assert_eq!((opened.cells.population(), identity(&opened).apgcode), (settled.cells.population(), Some(apgcode)));
    }
}

/// A rule of this `range` and so many `states`, in which a cell's only neighbour is `distance` cells along its row.
/// Each live cell gives birth there, and does not survive.
fn copying(range: usize, distance: usize, states: usize) -> String {
    let side = 2 * range + 1;
    let mut weights = vec!["0"; side * side];
    weights[side * side / 2 - distance] = "1";
    format!("R{range},C{states},S,B1,NW{}", weights.concat())
}

#[test]
fn a_ship_may_outrun_one_cell_a_generation_under_a_rule_of_longer_range() {
    for grid in ["", ":T40,30", ":T0,30", ":T40,0"] {
        let found = identity(&under(&format!("{}{grid}", copying(3, 3, 2)), "A!"));
        assert_eq!((found.kind, found.velocity().as_deref()), (Kind::Spaceship, Some("3c E")), "{grid}");
        assert_eq!(found.apgcode.as_deref(), Some("xq1_1"), "{grid}");
    }
    let lone = under(&copying(3, 3, 2), "A!");
    let wick = Universe {
        fill: Background::wick(&lone.cells, Point::new(20, 0)).unwrap().into(),
        ..under(&copying(3, 3, 2), "!")
    };
    assert_eq!((identity(&wick).kind, identity(&wick).velocity().as_deref()), (Kind::Wick, Some("3c E")));

    let bug = identity(&under(&format!("{BOSCO}:T60,60"), BUG));
    assert_eq!(
        (bug.kind, bug.velocity().as_deref(), bug.period),
        (Kind::Spaceship, Some("5c/6 S"), Some(72u32.into()))
    );
}

#[test]
fn a_pattern_of_triangles_has_not_come_back_while_it_is_upside_down() {
    // A cell's only neighbour is the next in its row, which points the other way.
    let rule = format!("{}L", copying(1, 1, 2));
    for grid in ["", ":T20,6", ":T22,4"] {
        let start = under(&format!("{rule}{grid}"), "A!");
        let found = identity(&start);
        assert_eq!(found.motion().map(|(offset, period)| (offset.reach(), period)), Some((2, 2)), "{grid}");
        assert_eq!(found.apgcode.as_deref(), Some("xq2_1"), "{grid}");
    }
}

#[test]
fn rule_files_have_still_lifes_oscillators_and_ships() {
    let wire = identity(&under("WireWorld", "3C!"));
    assert_eq!((wire.kind, wire.apgcode.as_deref()), (Kind::StillLife, Some("xs3_7_7")));
    let diodes = identity(&after(Reference, &named("wireworld diodes"), 20));
    assert_eq!((diodes.kind, diodes.period), (Kind::Oscillator, Some(10u32.into())));
    // The ant's highway grows for ever.
    assert_eq!(within(300, &named("langtons ant")).kind, Kind::Unknown);

    // Each cell takes its western neighbour's state, and swaps 1 with 2. No turn leaves that rule as it is.
    let table = "@RULE Conveyor\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n\
        var a={0,1,2}\nvar b=a\nvar c=a\nvar d=a\na,b,c,d,0,0\na,b,c,d,1,2\na,b,c,d,2,1\n";
    let ship = identity(&Universe::plane(Rule::from_rule_file(table).unwrap(), cells("3o!")));
    assert_eq!((ship.kind, ship.motion()), (Kind::Spaceship, Some((Point::new(2, 0), 2))));
    assert_eq!(ship.apgcode.as_deref(), Some("xq2_111"));
}

#[test]
fn marks_that_change_nothing_leave_the_answer_as_it_is_in_life() {
    for name in ["r-pentomino", "gosper glider gun", "glider", "washerwoman", "forth glider", "deadly virus"] {
        let plain = named(name);
        for rule in ["LifeHistory", "LifeSuper", "LifeInvestigator", "Immigration"] {
            // By then it has a trail, under the first two.
            let [expected, found] =
                [plain.clone(), with_rule(&plain, rule)].map(|start| identity(&after(Reference, &start, 4)).to_json());
            assert_eq!(found, expected, "{name} {rule}");
        }
    }
    let endless = with_rule(&open("washerwoman"), "LifeHistory");
    assert_eq!(identity(&after(Reference, &endless, 40)).to_json()["burn"]["velocity"], "2c/3 E");
}

#[test]
fn a_marked_fuse_that_is_made_endless_keeps_its_rule_and_its_marks() {
    let fuse = with_rule(&named("washerwoman"), "LifeHistory");
    let bounds = fuse.cells.bounds().unwrap();
    let live = fuse.cells.occupied().first_cell().unwrap();
    let marked = with_cell(&with_cell(&fuse, live.x, live.y, 3), bounds.min.x, bounds.max.y + 5, 4);
    let endless = identity(&marked).burn.unwrap().endless;
    assert_eq!(endless.rule, marked.rule);
    assert_eq!(endless.true_cells(marked.cells.bounds().unwrap()), marked.cells);

    let plain = identity(&named("washerwoman")).burn.unwrap().endless;
    let view = bounds.grown(300);
    assert_eq!(
        *after(Reference, &endless, 90).true_cells(view).plane(0),
        after(Reference, &plain, 90).true_cells(view).occupied()
    );
}

#[test]
fn a_wall_is_never_overlooked() {
    for rule in ["LifeHistory", "LifeSuper"] {
        let block = identity(&under(rule, "2AF$2A!"));
        assert_eq!((block.kind, block.population), (Kind::Unstable, Some(4)), "{rule}");

        // The trail that a blinker leaves is no part of its cycle.
        let blinker = identity(&under(rule, "3A4.F!"));
        assert_eq!((blinker.kind, blinker.class, blinker.lifespan), (Kind::Oscillator, Some(Class::FlipFlop), Some(0)));

        // A wall across its stream makes an oscillator of a gun, and the same wall elsewhere leaves it unproved.
        let gun = with_rule(&named("gosper glider gun"), rule);
        let walled = |y: i64| {
            let wall = Cells::in_state(&agarium::universe::Pattern::filled(Rect::new(-100, y, 200, 2)), WALL);
            within(1500, &gun.with_cells(gun.cells.overlaid(&wall)))
        };
        assert_eq!((walled(40).becomes, walled(40).period), (Some(Kind::Oscillator), Some(30u32.into())), "{rule}");
        assert_eq!(walled(-40).kind, Kind::Unknown, "{rule}");
    }
}

#[test]
fn the_colours_of_immigration_must_come_back_too() {
    // The middle of a blinker survives, and has the casting vote among the ends.
    let found = identity(&under("Immigration", "BAA!"));
    assert_eq!((found.kind, found.becomes, found.lifespan), (Kind::Unstable, Some(Kind::Oscillator), Some(1)));
    assert_eq!(identity(&under("Immigration", "BAB!")).apgcode.as_deref(), Some("xp2_2_5"));
    assert_eq!(identity(&under("Immigration", ".B$2.B$3B!")).apgcode.as_deref(), Some("xq4_0_153"));
}

#[test]
fn endless_agars_and_wicks_are_identified_by_their_units() {
    let waves = under("345/2/4:T8,3", "CBA.CBA$CBA.CBA$CBA.CBA!");
    let agar =
        Universe { fill: Background::agar(waves.topology, &waves.cells).unwrap().into(), ..under("345/2/4", "!") };
    let ships = under("345/2/4", "CBA$CBA!");
    let wick = |step| Universe { fill: Background::wick(&ships.cells, step).unwrap().into(), ..under("345/2/4", "!") };

    // Three live cells in a line give birth to nothing, so the waves die out.
    let found = identity(&agar);
    assert_eq!((found.kind, found.class, found.lifespan), (Kind::Unstable, Some(Class::Dies), Some(3)));

    let torus = Topology::torus(Point::new(12, 10));
    let copies = Rect::new(0, 0, 2, 2).points().map(|copy| ships.cells.moved(Point::new(6 * copy.x, 5 * copy.y)));
    let unit = copies.fold(Cells::default(), |all, copy| all.overlaid(&copy));
    let agar = Universe { fill: Background::agar(torus, &unit).unwrap().into(), ..agar };
    let found = identity(&agar);
    assert_eq!((found.kind, found.unit_cell, found.population), (Kind::Agar, Some(Point::new(6, 5)), Some(6)));
    assert_eq!((found.velocity().as_deref(), found.period), (Some("c E"), Some(6u32.into())));

    // A dying cell between the lanes is in nobody's way.
    let lane = ships.cells.bounds().unwrap().max.y + 1;
    let damage = identity(&with_cell(&agar, 0, lane, 2)).damage.unwrap();
    assert_eq!((damage.fate, damage.generation), (Fate::Heals, 2));

    let found = identity(&wick(Point::new(7, 0)));
    assert_eq!((found.kind, found.wick_step, found.period), (Kind::Wick, Some(Point::new(7, 0)), Some(7u32.into())));
    assert_eq!(identity(&wick(Point::new(0, 9))).velocity().as_deref(), Some("c E"));
    let disturbed = identity(&with_cell(&wick(Point::new(7, 0)), 0, 30, 1));
    assert_eq!((disturbed.kind, disturbed.period), (Kind::Unknown, None));
}

fn many_state_rule() -> impl Strategy<Value = Rule> {
    let generations = ["/2/3", "345/2/4", "23/3/5", "34/2/4H", "012345/2/9", "2-i34q/3/3"];
    let marked = ["LifeHistory", "LifeSuper", "LifeInvestigator", "B36/S23History", "B2o/S2m34HSuper", "Immigration"];
    let others = ["WireWorld", "Langtons-Ant", "R2,C0,M1,S5..9,B7..8,NM", "R2,C4,S3-6,B4-5,NN", "R2,C0,S3-5,B4,NH"];
    select([&generations[..], &marked, &others].concat()).prop_map(|name| name.parse().unwrap())
}

/// A soup in random states. Under History and Super it often has a wall.
fn soup_in(rule: Rule, topology: Topology, rect: Rect, seed: u64) -> Universe {
    let mut cells = in_random_states(&Soup::new(0.45, seed).unwrap().cells(rect.min, rect), &rule, seed);
    if has_idle_marks(&rule) && !seed.is_multiple_of(4) {
        cells = cells.overlaid(&Cells::in_state(&points(&[(rect.min.x, rect.min.y)]), WALL));
    }
    Universe { topology, ..Universe::plane(rule, topology.wrap(&cells)) }
}

fn has_idle_marks(rule: &Rule) -> bool {
    matches!(rule.family(), Some(Family::History | Family::Super))
}

/// What has to come back: under History and Super the live cells and the walls, and otherwise every state.
fn what_counts(rule: &Rule, cells: &Cells) -> Cells {
    if has_idle_marks(rule) {
        cells.map_states(|state| if state == WALL { WALL } else { state % 2 })
    } else {
        cells.clone()
    }
}

/// The first `count` generations, from the reference engine.
fn generations_of(universe: &Universe, count: usize) -> Vec<Cells> {
    let mut reference = start(Reference, universe);
    let next = |_| {
        let cells = snapshot(&mut *reference).cells;
        reference.advance(1).unwrap();
        cells
    };
    (0..count).map(next).collect()
}

/// What brute force finds.
#[derive(Debug, PartialEq)]
struct Repeat {
    lifespan: u64,
    period: u64,
    displacement: Point,
}

/// The first of the `frames` that is an earlier one again: anywhere on the plane, or in place on a board.
fn first_repeat(frames: &[Cells], topology: &Topology) -> Option<Repeat> {
    let corner_of =
        |cells: &Cells| if topology.is_plane() { cells.bounds().unwrap_or_default().min } else { Point::ZERO };
    let mut seen = HashMap::new();
    frames.iter().enumerate().find_map(|(generation, cells)| {
        let first = seen.insert(cells.moved(-corner_of(cells)).to_vec(), generation)?;
        let displacement = corner_of(cells) - corner_of(&frames[first]);
        Some(Repeat { lifespan: first as u64, period: (generation - first) as u64, displacement })
    })
}

/// The repeat that `identify` should report, if it comes within `count` generations.
fn expected_repeat(universe: &Universe, count: usize) -> Option<Repeat> {
    let whole = generations_of(universe, count);
    let counted: Vec<Cells> = whole.iter().map(|cells| what_counts(&universe.rule, cells)).collect();
    // Where a mark beside a wall changes the first step, marks are not idle, and all of them count.
    let unmarked_step = after(Reference, &universe.with_cells(counted[0].clone()), 1).cells;
    let are_marks_idle = what_counts(&universe.rule, &unmarked_step) == counted[1];
    first_repeat(if are_marks_idle { &counted } else { &whole }, &universe.topology)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_boards_cycle_is_the_references(
        rule in many_state_rule(),
        grid in select(vec!["TW,H", "TW+1,H", "TW,H-2", "PW,H", "KW*,H", "CW,H", "SW"]),
        width in 3..10i64,
        height in 3..10i64,
        seed: u64,
    ) {
        let topology: Topology = grid.replace('W', &width.to_string()).replace('H', &height.to_string()).parse().unwrap();
        let board = soup_in(rule, topology, topology.board(), seed);
        // Larger than Life has no twisted grids.
        prop_assume!(board.check_grid().is_ok());
        let Some(expected) = expected_repeat(&board, 400) else { return Ok(()) };
        let found = identity(&board);
        prop_assert_eq!((found.lifespan, found.period), (Some(expected.lifespan), Some(expected.period.into())));
    }

    #[test]
    fn on_the_plane_the_answer_is_the_references_or_none(rule in many_state_rule(), side in 2..6i64, seed: u64) {
        const SEEN: u64 = 120;
        let soup = soup_in(rule, Topology::PLANE, Rect::new(-2, -2, side, side), seed);
        let found = within(SEEN, &soup);
        // Only the proofs for two states take a census, and tests of their own hold those.
        if found.census.is_some() {
            return Ok(());
        }
        let claimed = found.lifespan.map(|lifespan| Repeat {
            lifespan,
            period: found.period.unwrap().try_into().unwrap(),
            displacement: found.displacement.unwrap_or_default(),
        });
        // A look finds any cycle that has begun, and that fits in it. The last whole one is from 72 to 108.
        match expected_repeat(&soup, SEEN as usize + 1) {
            Some(expected) if claimed.is_some() || (expected.lifespan <= 72 && expected.period <= 30) => {
                prop_assert_eq!(claimed, Some(expected));
            }
            _ => prop_assert_eq!(claimed, None),
        }
    }

    #[test]
    fn an_endless_agar_comes_back_when_it_is_said_to(rule in many_state_rule(), side in 3..8i64, seed: u64) {
        let torus = Topology::torus(Point::new(side, 6));
        let unit = soup_in(rule.clone(), torus, torus.board(), seed);
        let Some(expected) = expected_repeat(&unit, 300) else { return Ok(()) };
        let agar = Universe { rule, fill: Background::agar(torus, &unit.cells).unwrap().into(), ..Universe::default() };
        let found = identity(&agar);
        prop_assert_eq!((found.lifespan, found.period), (Some(expected.lifespan), Some(expected.period.into())));
    }
}
