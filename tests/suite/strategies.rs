//! Random rules, grids, backgrounds and things to do to them.

use agarium::rule::Rule;
use agarium::universe::{Background, Blend, Pattern, Point, Rect, Soup, Topology, Universe};
use base64::Engine;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{cells, open};

pub fn counts(bits: u16) -> String {
    (0..9).filter(|count| bits >> count & 1 == 1).map(|count| count.to_string()).collect()
}

pub fn any_rule() -> BoxedStrategy<Rule> {
    let totalistic =
        (any::<u16>(), any::<u16>()).prop_map(|(birth, survival)| format!("B{}/S{}", counts(birth), counts(survival)));
    let map = select(vec![4, 16, 64]).prop_flat_map(|length| prop::collection::vec(any::<u8>(), length));
    let map = map.prop_map(|bytes| format!("MAP{}", base64::engine::general_purpose::STANDARD.encode(bytes)));
    prop_oneof![3 => common_rule(), 2 => totalistic.prop_map(|text| text.parse().unwrap()), 1 => map.prop_map(|text| text.parse().unwrap())].boxed()
}

/// Few, because the GPU compiles shaders for each.
pub fn common_rule() -> BoxedStrategy<Rule> {
    select(vec!["Life", "Life", "Life", "B36/S23", "B2o/S2m34H", "B03/S23"])
        .prop_map(|text| text.parse().unwrap())
        .boxed()
}

/// Tiny, or near a whole number of tiles.
fn side() -> impl Strategy<Value = i64> {
    prop_oneof![3 => 1..40i64, 2 => 40..200i64, 2 => 462..500i64, 1 => 955..980i64]
}

pub fn finite_grid() -> impl Strategy<Value = Topology> {
    (side(), side(), 0..12, -50..50i64).prop_map(|(w, h, kind, shift)| {
        let h = if w > 900 { h.min(90) } else { h };
        let text = match kind {
            0..=2 => format!("T{w},{h}"),
            3 | 4 => format!("P{w},{h}"),
            5 => format!("T{w}{shift:+},{h}"),
            6 => format!("T{w},{h}{shift:+}"),
            7 => format!("K{w}*{:+},{h}", shift % 2),
            8 => format!("K{w},{h}*{:+}", shift % 2),
            9 => format!("C{w},{h}"),
            _ => format!("S{}", w.min(500)),
        };
        text.parse().unwrap()
    })
}

pub fn open_grid() -> impl Strategy<Value = Topology> {
    let forms = select(vec!["", "", "T0,N", "TN,0", "P0,N", "PN,0"]);
    (forms, side()).prop_map(|(form, side)| form.replace('N', &side.min(490).to_string()).parse().unwrap())
}

/// A patch of random cells near the origin, which is a corner of four tiles on the plane.
pub fn patch(largest: i64) -> impl Strategy<Value = Pattern> {
    (-40..20i64, -40..20i64, 1..largest, 1..largest, any::<u64>()).prop_map(|(x, y, width, height, seed)| {
        Soup::new(0.4, seed).unwrap().cells(Point::new(x, y), Rect::new(x, y, width, height))
    })
}

pub fn soups(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    (rule, finite_grid(), select(vec![0.5, 0.5, 0.3, 0.05]), any::<u64>())
        .prop_map(|(rule, grid, density, seed)| Universe::soup(rule, grid, Soup::new(density, seed).unwrap()).unwrap())
}

/// A few cells across the corner of a board, or near the origin of an infinite grid.
pub fn sparse(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    (rule, prop_oneof![finite_grid().boxed(), open_grid().boxed()], patch(30)).prop_map(|(rule, topology, cells)| {
        Universe { topology, ..Universe::plane(rule, topology.wrap(&cells.moved(topology.anchor()))) }
    })
}

pub fn agars() -> impl Strategy<Value = Universe> {
    let names =
        vec!["block agar", "squaredance", "period-3 agar", "Wainwright field", "herringbone agar", "Forth glider"];
    let known = select(names).prop_map(|name| agarium::library::find(name).unwrap().open().unwrap().as_agar().unwrap());
    let random = (1..14i64, 1..14i64, -5..5i64, any::<bool>(), patch(14)).prop_map(|(w, h, shift, across, cells)| {
        let grid = if across { format!("T{w}{shift:+},{h}") } else { format!("T{w},{h}{shift:+}") };
        Background::agar(grid.parse().unwrap(), &cells).unwrap()
    });
    let board = prop_oneof![4 => Just(Topology::PLANE), 1 => Just("T1008,504".parse().unwrap()), 1 => finite_grid()];
    (prop_oneof![2 => known, 1 => random], board, patch(5)).prop_map(|(agar, topology, virus)| Universe {
        topology,
        background: Some(agar),
        ..Universe::plane(Rule::life(), topology.wrap(&virus))
    })
}

pub fn wicks() -> impl Strategy<Value = Universe> {
    let fuses =
        select(vec!["baker", "washerwoman", "blinker fuse 4c/5", "pi fuse", "ants", "barber pole"]).prop_map(open);
    let units = prop_oneof![patch(7), select(vec!["bo$2bo$3o!", "3o!", "o2bo$4bo$o3bo$b4o!", "10o!"]).prop_map(cells)];
    let step = (-24..24i64, -24..24i64).prop_filter("a step", |&step| step != (0, 0));
    let random = (units, step, any::<bool>(), patch(5)).prop_map(|(unit, (x, y), both_ways, spark)| {
        let (wick, toggles) = match both_ways {
            true => (Background::wick(&unit, Point::new(x, y)).unwrap(), Pattern::default()),
            false => Background::one_way_wick(&unit, Point::new(x, y)).unwrap(),
        };
        Universe { background: Some(wick), ..Universe::plane(Rule::life(), toggles.blend(&spark, Blend::Xor)) }
    });
    prop_oneof![1 => fuses, 2 => random]
}

#[derive(Debug, Clone)]
pub enum Deed {
    Advance(u64),
    /// One generation at a time.
    Creep(u64),
    Edit(Pattern, Blend),
    /// Go on in a fresh engine, from a snapshot.
    HandOver,
}

pub fn deeds(longest: u64) -> impl Strategy<Value = Vec<Deed>> {
    let deed = prop_oneof![
        3 => (0..40u64).prop_map(Deed::Advance),
        3 => (40..longest).prop_map(Deed::Advance),
        1 => (1..20u64).prop_map(Deed::Creep),
        3 => (patch(12), select(vec![Blend::Or, Blend::Xor, Blend::AndNot])).prop_map(|(cells, blend)| Deed::Edit(cells, blend)),
        1 => Just(Deed::HandOver),
    ];
    prop::collection::vec(deed, 1..7)
}
