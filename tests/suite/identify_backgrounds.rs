//! Identifying agars, wicks and fuses, and what damage does to them.

use agarium::analysis::{Fate, Kind};
use agarium::universe::{Background, Point, Rect, Topology, Universe};

use crate::identify::{BLINKER_PUFFER, BLOCK, GLIDER, LWSS, identity, life, named, one_way, plus, two_way, within};
use crate::support::*;

#[test]
fn an_endless_agars_population_is_its_unit_cells() {
    let blocks = identity(&open("block agar"));
    assert_eq!((blocks.unit_cell, blocks.population), (Some(Point::new(3, 3)), Some(4)));
    assert_eq!(identity(&Universe::default()).class, None);
}

#[test]
fn an_endless_fuse_burns_as_its_finite_form_does() {
    for entry in agarium::library::built_in().iter().filter(|entry| entry.kind == "fuses") {
        if named(&entry.id).rule.has_many_states() {
            // The meter is for two states, and must not take these for anything else.
            assert_eq!(identity(&open(&entry.id)).kind, Kind::Unknown, "{}", entry.id);
            continue;
        }
        let finite = identity(&named(&entry.id));
        let endless = identity(&open(&entry.id));
        let remade = identity(&finite.burn.as_ref().unwrap().endless);
        assert_eq!(finite.to_json()["burn"], endless.to_json()["burn"], "{}", entry.id);
        assert_eq!(finite.to_json()["burn"], remade.to_json()["burn"], "{}", entry.id);
    }
}

#[test]
fn a_fuse_must_burn_for_four_periods() {
    let tubs = |count: i64| {
        let fuse = named("washerwoman");
        let start = fuse.cells.bounds().unwrap().min;
        identity(&Universe { cells: fuse.cells.crop(Rect::sized(start, Point::new(3 + 6 * count, 5))), ..fuse }).kind
    };
    assert_eq!((tubs(6), tubs(10)), (Kind::Unstable, Kind::Fuse));
}

#[test]
fn wicks_and_agars_are_told_from_objects() {
    let ants = identity(&open("ants"));
    assert_eq!(
        (ants.kind, ants.motion(), ants.wick_step),
        (Kind::Wick, Some((Point::new(1, 0), 1)), Some(Point::new(5, 0)))
    );
    let diagonal = "x = 6, y = 6, rule = B3/S23:T6,6\no$bo$2bo$3bo$4bo$5bo!";
    assert_eq!(identity(&universe(diagonal)).kind, Kind::Wick);
    for (name, kind) in [("block agar", Kind::Agar), ("squaredance", Kind::Agar), ("forth glider", Kind::Spaceship)] {
        assert_eq!(identity(&named(name)).kind, kind, "{name}");
    }
    assert_eq!(identity(&open("zebra stripes")).density, Some(0.5));
}

#[test]
fn damage_heals_or_spreads() {
    let damage = |universe: &Universe| identity(universe).damage.unwrap();
    let healed = damage(&named("harmless virus"));
    assert_eq!((healed.fate, healed.generation), (Fate::Heals, 2));
    let zebra = damage(&open("zebra stripes").with_cells(points(&[(0, 0)])));
    assert_eq!((zebra.fate, &zebra.speeds[..2]), (Fate::Spreads, &[1.0; 2][..]));
    assert!(zebra.speeds[2..].iter().all(|speed| (speed - 2.0 / 3.0).abs() < 0.02));
    let sparse = universe("x = 2, y = 2, rule = B3/S23:T6,6\n2o$2o!");
    let fill = Background::agar(sparse.topology, &sparse.cells).unwrap().into();
    let hole = damage(&Universe { fill, ..Universe::plane(sparse.rule, sparse.cells) });
    assert_eq!((hole.fate, hole.speeds), (Fate::Stays, [0.0; 4]));
}

#[test]
fn a_disturbed_wick_is_not_called_whole() {
    let beside = |text: &str| identity(&plus(&two_way(&cells(BLOCK), 5, 0), &[(text, 0, 20)]));
    let fates = ["o!", "3o!", GLIDER].map(|text| beside(text).damage.unwrap().fate);
    assert_eq!((fates, beside("3o!").period), ([Fate::Heals, Fate::Stays, Fate::Spreads], Some(2u32.into())));
}

#[test]
fn a_wick_of_guns_is_a_gun_only_if_its_streams_miss_it() {
    let gun = named("gosper glider gun").cells.occupied();
    for (x, y, kind) in
        [(100, 0, Kind::Gun), (60, -55, Kind::Gun), (100, 100, Kind::Unstable), (200, 190, Kind::Unstable)]
    {
        assert_eq!(identity(&two_way(&gun, x, y)).kind, kind, "{x},{y}");
    }
}

#[test]
fn the_end_of_a_one_way_wick_is_damage_only_if_it_does_something() {
    for (unit, step) in
        [(cells("3o!"), 10), (named("pentadecathlon").cells.occupied(), 30), (cells(LWSS), 20), (cells(LWSS), -20)]
    {
        let found = identity(&one_way(&unit, step, 0));
        assert_eq!((found.kind, found.damage), (Kind::Wick, None), "{step}");
    }
    let found = identity(&one_way(&cells("b2o$2o$bo!"), 20, 0));
    assert_eq!((found.kind, found.lifespan, found.damage.unwrap().fate), (Kind::Unstable, None, Fate::Spreads));
}

#[test]
fn only_what_differs_from_a_wick_counts_as_its_damage() {
    let beside =
        |unit: &str, step: i64, parts: &[(&str, i64, i64)]| within(300, &plus(&two_way(&cells(unit), step, 0), parts));
    for step in [5, -5] {
        let found = beside(BLOCK, step, &[(BLINKER_PUFFER, 0, 100)]);
        assert_eq!((found.kind, found.damage.unwrap().speeds), (Kind::Wick, [0.5, 0.0, 0.0, 0.0]));
    }
    assert_eq!(beside(GLIDER, 20, &[(BLOCK, 0, -100)]).damage.unwrap().fate, Fate::Stays);
    // Each of these is still to be hit.
    assert_eq!(beside(GLIDER, 20, &[(BLOCK, 2, 1000)]).kind, Kind::Unknown);
    let wide = "2o43b2o8b2o$2o43b2o8b2o!";
    let northbound = "3o$o2bo$o$o$bobo!";
    for x in (-300..300).step_by(100) {
        assert_eq!(beside(wide, 100, &[(BLOCK, 20, 50), (northbound, x + 44, 5000)]).kind, Kind::Unknown, "{x}");
    }

    let blocks = one_way(&cells(BLOCK), 5, 0);
    let holed = plus(&blocks, &[(BLOCK, 500, 0)]);
    assert_eq!(identity(&holed).damage.unwrap().fate, Fate::Stays);
    let skew = two_way(&cells(GLIDER), 2, 2);
    assert_eq!(identity(&skew).motion().map(|(offset, period)| (offset.reach(), period)), Some((1, 2)));
}

#[test]
fn a_flame_outruns_the_glider_behind_it() {
    let wick = one_way(&cells("o!"), 1, 1);
    assert_eq!(identity(&plus(&wick, &[(GLIDER, -20, -20)])).to_json()["burn"]["velocity"], "c SE");
}

#[test]
fn a_fuse_is_measured_on_any_grid_that_leaves_it_room() {
    let fuse = named("washerwoman");
    for (grid, kind) in
        [("T0,200", Kind::Fuse), ("P400,400", Kind::Fuse), ("T400,400", Kind::Fuse), ("P0,5", Kind::Unstable)]
    {
        let topology: Topology = grid.parse().unwrap();
        let cells = fuse.cells.moved(-fuse.cells.bounds().unwrap().centre());
        assert_eq!(identity(&Universe { topology, cells, ..fuse.clone() }).kind, kind, "{grid}");
    }
}

#[test]
fn what_dies_beside_a_one_way_wick_heals() {
    let fate = |wick: &Universe, parts: &[(&str, i64, i64)]| {
        let disturbed = wick.with_cells(wick.cells.xor(&life(parts).cells));
        identity(&disturbed).damage.map(|damage| (damage.fate, damage.generation))
    };
    let beehive = "b2o$o2bo$b2o!";
    for (unit, x, y) in
        [(beehive, 5, 0), (beehive, -6, 2), (beehive, 1, 7), ("3o!", 10, 0), (LWSS, 20, 0), (LWSS, -20, 0)]
    {
        let wick = one_way(&cells(unit), x, y);
        for (dot_x, dot_y) in [(10, -20), (-30, -45), (2, -9), (300, 40)] {
            assert_eq!(fate(&wick, &[("o!", dot_x, dot_y)]), Some((Fate::Heals, 1)), "{unit} {x},{y} {dot_x},{dot_y}");
        }
        assert_eq!(fate(&wick, &[("o$bo$2bo!", 40, -60)]), Some((Fate::Heals, 2)), "{unit} {x},{y}");
    }
    // This wick's start has a block of its own.
    let wick = one_way(&cells(beehive), 5, 0);
    let capped = plus(&wick, &[(BLOCK, -5, 0)]);
    assert_eq!(fate(&capped, &[("o$bo$2bo!", 40, -60)]), Some((Fate::Heals, 2)));
    assert_eq!(fate(&wick, &[(BLOCK, 40, -60)]).unwrap().0, Fate::Stays);
    assert_eq!(fate(&wick, &[(beehive, 50, 0), ("o!", 40, -60)]).unwrap().0, Fate::Stays);
}

#[test]
fn a_burning_front_alone_does_not_make_a_fuse() {
    let endless = open("washerwoman");
    let long = Universe::plane(endless.rule.clone(), endless.true_cells(Rect::new(-20, -20, 3000, 50)));
    let early = within(1000, &long);
    assert_eq!((early.kind, early.to_json()["burn"]["velocity"].as_str()), (Kind::Unknown, Some("2c/3 E")));
    assert_eq!(identity(&long).kind, Kind::Fuse);
}
