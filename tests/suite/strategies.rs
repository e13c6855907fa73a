//! Random rules, grids, backgrounds and things to do to them.

use agarium::rule::Rule;
use agarium::universe::{Background, Cells, Change, Pattern, Point, Rect, Soup, Topology, Universe};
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
        Background::agar(grid.parse().unwrap(), &cells.into()).unwrap()
    });
    let board = prop_oneof![4 => Just(Topology::PLANE), 1 => Just("T1008,504".parse().unwrap()), 1 => finite_grid()];
    (prop_oneof![2 => known, 1 => random], board, patch(5)).prop_map(|(agar, topology, virus)| Universe {
        topology,
        fill: agar.into(),
        ..Universe::plane(Rule::life(), topology.wrap(&virus))
    })
}

pub fn wicks() -> impl Strategy<Value = Universe> {
    let fuses =
        select(vec!["baker", "washerwoman", "blinker fuse 4c/5", "pi fuse", "ants", "barber pole"]).prop_map(open);
    let units = prop_oneof![patch(7), select(vec!["bo$2bo$3o!", "3o!", "o2bo$4bo$o3bo$b4o!", "10o!"]).prop_map(cells)];
    let step = (-24..24i64, -24..24i64).prop_filter("a step", |&step| step != (0, 0));
    let random = (units, step, any::<bool>(), patch(5)).prop_map(|(unit, (x, y), both_ways, spark)| {
        let unit = Cells::from(unit);
        let (wick, toggles) = match both_ways {
            true => (Background::wick(&unit, Point::new(x, y)).unwrap(), Cells::default()),
            false => Background::one_way_wick(&unit, Point::new(x, y)).unwrap(),
        };
        Universe { fill: wick.into(), ..Universe::plane(Rule::life(), toggles.xor(&spark.into())) }
    });
    prop_oneof![1 => fuses, 2 => random]
}

/// The pattern's cells, in random states of the rule. Most are in state 1, so that something lives.
pub fn in_random_states(pattern: &Pattern, rule: &Rule, seed: u64) -> Cells {
    let mut random = fastrand::Rng::with_seed(seed);
    // A few states at a time meet each other more often.
    let others: Vec<u8> = (0..random.usize(1..9)).map(|_| random.usize(1..rule.states()) as u8).collect();
    let share = [0.05, 0.4, 1.0][random.usize(..3)];
    let mut state = || if random.f64() < share { *random.choice(&others).unwrap() } else { 1 };
    pattern.cells().into_iter().map(|cell| (cell, state())).collect()
}

/// A change of any kind, for any rule.
#[derive(Debug, Clone)]
pub struct Edit {
    mask: Pattern,
    kind: u8,
    seed: u64,
}

impl Edit {
    pub fn change(&self, universe: &Universe) -> Change {
        let mask = self.mask.clone();
        let states = in_random_states(&mask, &universe.rule, self.seed);
        let state = |shift: u32| ((self.seed >> shift) % universe.rule.states().min(7) as u64) as u8;
        let change = match self.kind {
            0 => Change::paint(states),
            1 => Change::clear(mask),
            2 => Change::Set { mask: Pattern::filled(mask.bounds().unwrap_or_default()), states },
            3 => Change::Replace { mask, from: state(0), to: state(32) },
            _ => Change::Toggle(states),
        };
        change.wrapped(&universe.topology).unwrap()
    }
}

#[derive(Debug, Clone)]
pub enum Turn {
    Advance(u64),
    /// One generation at a time.
    Creep(u64),
    Edit(Edit),
    /// Go on in a fresh engine, from a snapshot.
    HandOver,
}

pub fn turns(longest: u64) -> impl Strategy<Value = Vec<Turn>> {
    let turn = prop_oneof![
        3 => (0..40u64).prop_map(Turn::Advance),
        3 => (40..longest).prop_map(Turn::Advance),
        1 => (1..20u64).prop_map(Turn::Creep),
        3 => (patch(12), 0..6u8, any::<u64>()).prop_map(|(mask, kind, seed)| Turn::Edit(Edit { mask, kind, seed })),
        1 => Just(Turn::HandOver),
    ];
    prop::collection::vec(turn, 1..7)
}
