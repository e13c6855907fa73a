//! The rest of the CPU's SIMD code, with no GPU and no child process, so that it can run under an emulator.
//! The step itself is in `engines`.

use agarium::analysis::hunt::{Hunt, Plan};
use agarium::engine::EngineKind::{Cpu, Reference};
use agarium::engine::{Resources, Ticker};
use agarium::universe::{Point, Soup, Topology, Universe};

use crate::support::*;

fn soup(rule: &str) -> Universe {
    soup_of(rule, 0.3, 1)
}

#[test]
#[cfg(target_arch = "aarch64")]
fn neon_is_in_use() {
    assert!(fearless_simd::Level::new().as_neon().is_some());
}

#[test]
fn the_variations_equal_the_reference() {
    for universe in [
        "Immigration:T700,50",
        "Lerman2:T70,9,8",
        "R3,C4,S10-20,B12-16,NH:T500,20",
        "R8,C0,S1-85,B1-88:T500,9",
        "R16,C0,S1-25000,B1-25500,NG:T40,8",
    ]
    .map(soup)
    {
        assert_same(&after(Cpu, &universe, 6), &after(Reference, &universe, 6));
    }
}

#[test]
fn a_tick_equals_the_reference() {
    for universe in ["Life:T150,90", "B3/S2-i34q:K70*,99"].map(soup).map(|soup| soup.flattened()) {
        let ticked =
            Ticker::new(universe.rule.binary().unwrap()).tick(&universe.topology, universe.cells.plane(0), false);
        assert_eq!(ticked, after(Reference, &universe, 1).cells.occupied());
    }
}

#[test]
fn the_sieve_finds_agars_that_the_reference_confirms() {
    let (torus, soup) = (Topology::torus(Point::new(6, 6)), Soup::new(0.5, 1).unwrap());
    let plan = Plan { rule: Default::default(), torus, soup, symmetry: Default::default(), soups: 3000 };
    let mut hunt = Hunt::new(plan, Cpu, &Resources::default()).unwrap();
    while !hunt.is_done() {
        hunt.go_on(&|| true).unwrap();
    }
    assert!(!hunt.finds().is_empty());
    for find in hunt.finds() {
        assert!(!after(Reference, &find.unit, 50).cells.is_empty());
    }
}

#[test]
fn each_count_of_a_b_s_rule_is_obeyed() {
    let rules = (0..9).flat_map(|count| [format!("B{count}/S"), format!("B/S{count}"), format!("B2{count}/S148")]);
    for rule in rules.map(|rule| rule.replace("B22", "B2")) {
        for density in [0.2, 0.8] {
            let universe = soup_of(&format!("{rule}:T90,61"), density, 3);
            for generations in [1, 2] {
                assert_same(&after(Cpu, &universe, generations), &after(Reference, &universe, generations));
            }
        }
    }
}
