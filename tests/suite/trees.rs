//! Rule tables and trees: every engine equals the reference.

use agarium::engine::EngineKind::{Auto, Cpu, Gpu, Hashlife, Reference};
use agarium::engine::Resources;
use agarium::rule::Rule;
use agarium::universe::{Rect, Soup, Universe};
use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::sample::select;

use crate::engines::{equal_to_the_reference, follows, follows_the_reference};
use crate::families::{named, on_backgrounds, on_grids, on_planes};
use crate::random_tables::*;
use crate::strategies::*;
use crate::support::*;

fn random_tree(states: usize, neighbours: usize, seed: u64) -> Rule {
    Rule::from_rule_file(&tree_text(&random_nodes(states, neighbours, 5, seed))).unwrap()
}

fn built_in() -> BoxedStrategy<Rule> {
    named(&Rule::built_in_files().collect::<Vec<_>>())
}

fn any_tree() -> BoxedStrategy<Rule> {
    let tables = (select(vec![2, 3, 4, 5, 9, 17]), any::<u64>()).prop_map(|(states, seed)| random_table(states, seed));
    let trees = (select(vec![2, 3, 4, 8, 11, 40, 256]), select(vec![4, 8]), any::<u64>())
        .prop_map(|(states, neighbours, seed)| random_tree(states, neighbours, seed));
    prop_oneof![2 => tables, 2 => trees, 1 => built_in()].boxed()
}

/// Only a few, because the GPU compiles shaders for each.
fn few_trees() -> BoxedStrategy<Rule> {
    select(vec![random_tree(3, 8, 1), random_tree(200, 4, 2)]).boxed()
}

equal_to_the_reference! {
    cpu_on_grids: 50, [Cpu], on_grids(any_tree()), 50;
    cpu_on_backgrounds: 25, [Cpu], on_backgrounds(any_tree()), 50;
    gpu_on_grids: 8, [Gpu], on_grids(few_trees()), 50;
    gpu_on_backgrounds: 5, [Gpu], on_backgrounds(few_trees()), 50;
    hashlife_on_the_plane: 40, [Hashlife], on_planes(any_tree()), 50;
    across_changes_of_engine: 6, [Hashlife, Gpu, Auto, Cpu], on_planes(few_trees()), 50;
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Tiles fall asleep, wake and are dropped over more generations than the reference has time for.
    #[test]
    fn the_cpu_equals_hashlife_for_hundreds_of_generations(universe in on_planes(built_in()), turns in turns(600)) {
        follows(Hashlife, start, &[Cpu, Auto], &universe, &turns);
    }
}

fn ant() -> Universe {
    universe("x = 1, y = 1, rule = Langtons-Ant\nB!")
}

#[test]
fn hashlife_follows_an_ant_past_any_machine_word() {
    let mut engine = start(Hashlife, &ant());
    engine.advance(11_000).unwrap();
    let on_highway = engine.census().unwrap().population;
    // Every 104 steps paint 12 more squares.
    let periods = BigUint::from(10u32).pow(25);
    engine.advance_to(&(&periods * 104u32 + 11_000u32), &mut || true).unwrap();
    assert_eq!(engine.census().unwrap().population, on_highway + periods * 12u32);
}

#[test]
fn hashlife_collects_garbage_among_patches() {
    let mut engine = Resources { memory_limit: Some(400_000), ..Default::default() }.start(Hashlife, &ant()).unwrap();
    engine.advance(10_000).unwrap();
    assert!(engine.memory() < 400_000);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &ant(), 10_000));
}

#[test]
fn bare_wire_sleeps() {
    let wire = universe("x = 9, y = 1, rule = WireWorld\nBA7C!");
    let mut engine = start(Cpu, &wire);
    engine.advance(400).unwrap();
    let updates = engine.cell_updates();
    engine.advance(1_000_001).unwrap();
    assert_eq!(engine.cell_updates(), updates);
    assert_eq!(snapshot(&mut *engine).cells, after(Reference, &wire, 20).cells);
}

#[test]
fn a_table_of_two_states_runs_as_the_rule_that_it_spells_out() {
    let table = "@RULE Conway\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n\
        0111000001\n1110000001\n1111000001\nvar a={0,1}\nvar b=a\nvar c=a\nvar d=a\nvar e=a\nvar f=a\nvar g=a\nvar h=a\n\
        1,a,b,c,d,e,f,g,h,0";
    let life = Universe::plane(
        Rule::life(),
        Soup::new(0.4, 1).unwrap().cells_in_all_states(&Rule::life(), Rect::new(0, 0, 90, 70)),
    );
    let as_table = life.under_rule(Rule::from_rule_file(table).unwrap()).unwrap();
    for kind in [Reference, Cpu, Gpu, Hashlife] {
        assert_eq!(after(kind, &as_table, 40).cells, after(Cpu, &life, 40).cells, "{kind}");
    }
}
