//! Rules of more than two states: every engine equals the reference, and the reference equals Golly.

use agarium::engine::EngineKind::{self, Auto, Cpu, Gpu, Hashlife, Reference};
use agarium::engine::gpu::Shape;
use agarium::engine::{Raster, Resources};
use agarium::render::Theme;
use agarium::rule::{Family, Rule};
use agarium::universe::raster::Blocks;
use agarium::universe::{Background, Cells, Change, Fill, Pattern, Point, Rect, Universe};
use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::sample::select;

use crate::engines::{equal_to_the_reference, follows, follows_the_reference, start_as_on_hardware, texels};
use crate::strategies::*;
use crate::support::*;

const ENGINES: [EngineKind; 5] = [Reference, Cpu, Gpu, Hashlife, Auto];

pub fn named(names: &[&'static str]) -> BoxedStrategy<Rule> {
    select(names.to_vec()).prop_map(|name| name.parse().unwrap()).boxed()
}

fn on_any_base(family: Family) -> BoxedStrategy<Rule> {
    any_rule().prop_map(move |base| Rule::layered(*base.binary().unwrap(), family).unwrap()).boxed()
}

fn generations() -> BoxedStrategy<Rule> {
    let states = prop_oneof![3..10usize, 3..=256usize, select(vec![16, 17, 128, 255, 256])];
    let rules = (any_rule(), states).prop_map(|(base, states)| format!("{base}/{states}").parse().ok());
    rules.prop_filter_map("no B0", |rule| rule).boxed()
}

fn any_family() -> BoxedStrategy<Rule> {
    let suffixed = select(vec![Family::History, Family::Super, Family::Investigator]).prop_flat_map(on_any_base);
    prop_oneof![3 => generations(), 6 => suffixed, 1 => Just(Rule::immigration())].boxed()
}

/// One of each, because the GPU compiles shaders for each.
fn few_families() -> BoxedStrategy<Rule> {
    named(&["345/2/4", "12/2/21H", "Immigration", "LifeHistory", "LifeSuper", "LifeInvestigator"])
}

/// The same without Super, whose kernels take a software adapter half a minute to compile for each kind of edge.
fn light_families() -> BoxedStrategy<Rule> {
    few_families().prop_filter("not Super", |rule| rule.family() != Some(Family::Super)).boxed()
}

/// Those that keep Life's agars and wicks, more or less.
fn families_of_life() -> BoxedStrategy<Rule> {
    named(&["LifeHistory", "LifeHistory", "Immigration", "LifeSuper", "LifeInvestigator", "345/2/4"])
}

/// A two-state universe with its live cells, and those of its background, put in random states of another rule.
fn restated(universe: &Universe, rule: Rule, seed: u64) -> Universe {
    let universe = if universe.fill.soup().is_some() { universe.flattened() } else { universe.clone() };
    let fill = match universe.background() {
        Some(old) => Background { unit: in_random_states(&old.unit.occupied(), &rule, seed), ..old.clone() }.into(),
        None => Fill::Vacuum,
    };
    let undisturbed = Universe { rule, fill, cells: Cells::default(), ..universe.clone() };
    let mask = universe.cells.occupied();
    let before = undisturbed.true_cells(mask.bounds().unwrap_or_default()).within(&mask);
    let after = in_random_states(&universe.disturbed_cells().unwrap().occupied(), &undisturbed.rule, !seed);
    undisturbed.with_cells(before.xor(&after))
}

pub fn under(rule: BoxedStrategy<Rule>, universes: impl Strategy<Value = Universe>) -> impl Strategy<Value = Universe> {
    (rule, universes, any::<u64>()).prop_map(|(rule, universe, seed)| restated(&universe, rule, seed))
}

pub fn life() -> BoxedStrategy<Rule> {
    Just(Rule::life()).boxed()
}

pub fn on_planes(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    under(rule, patch(60).prop_map(|cells| Universe::plane(Rule::life(), cells)))
}

pub fn on_grids(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    let with_own_soup = soups(rule.clone());
    let grids =
        prop_oneof![2 => under(rule.clone(), soups(life())), 3 => under(rule, sparse(life())), 1 => with_own_soup];
    grids.prop_filter("the reference is slow", |universe| {
        !(100_000..1 << 40).contains(&universe.topology.board().area())
    })
}

pub fn on_backgrounds(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    let small_agars =
        agars().prop_filter("the reference is slow", |agar| agar.topology.size.x * agar.topology.size.y < 100_000);
    under(rule, prop_oneof![small_agars, wicks()])
}

equal_to_the_reference! {
    cpu_under_generations: 30, [Cpu], on_grids(generations()), 80;
    cpu_under_history: 25, [Cpu], on_grids(on_any_base(Family::History)), 80;
    cpu_under_super: 25, [Cpu], on_grids(on_any_base(Family::Super)), 80;
    cpu_under_investigator: 25, [Cpu], on_grids(on_any_base(Family::Investigator)), 80;
    cpu_under_immigration: 15, [Cpu], on_grids(named(&["Immigration"])), 80;
    cpu_on_backgrounds: 40, [Cpu], on_backgrounds(families_of_life()), 80;
    gpu_on_grids: 24, [Gpu], on_grids(light_families()), 80;
    gpu_on_backgrounds: 18, [Gpu], on_backgrounds(families_of_life()), 80;
    hashlife_on_the_plane: 60, [Hashlife], on_planes(any_family()), 70;
    hashlife_on_grids: 25, [Hashlife], on_grids(any_family()), 70;
    hashlife_on_backgrounds: 30, [Hashlife], on_backgrounds(families_of_life()), 70;
    across_changes_of_engine: 18, [Hashlife, Gpu, Auto, Cpu], on_planes(few_families()), 70;
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_shape_equals_the_reference_with_its_tiles_spread_over_pages(
        universe in on_planes(named(&["345/2/4", "LifeHistory"])),
        turns in turns(60),
        shape in select(&Shape::ALL[..]),
        page_tiles in 2..5usize,
    ) {
        let resources = Resources { gpu: resources_in(shape).gpu.with_pages_of(page_tiles), memory_limit: None };
        follows(Reference, |kind, universe| resources.start_exactly(kind, universe).unwrap(), &[Gpu], &universe, &turns);
    }

    /// Tiles fall asleep, wake and are dropped over more generations than the reference has time for.
    #[test]
    fn the_cpu_equals_hashlife_for_thousands_of_generations(
        universe in on_planes(named(&["LifeHistory", "LifeSuper", "Immigration", "23/3/5", "012345/458/3"])),
        turns in turns(3000),
    ) {
        follows(Hashlife, start, &[Cpu, Auto], &universe, &turns);
    }

    #[test]
    fn the_gpu_equals_the_cpu_with_the_long_epochs_of_real_hardware(
        universe in prop_oneof![on_planes(named(&["LifeHistory"])), on_backgrounds(named(&["LifeHistory"]))],
        turns in turns(500),
    ) {
        follows(Cpu, start_as_on_hardware, &[Gpu], &universe, &turns);
    }

    #[test]
    fn each_block_has_the_mean_colour_of_its_cells(universe in on_planes(few_families()), scale in 0..11u32) {
        let colours = Theme::Agar.state_colours(&universe.rule);
        // All within one tile, since a GPU mixes no colours across tiles.
        let universe = universe.with_cells(universe.cells.moved(Point::new(100, 50)));
        let blocks = Blocks::covering(universe.cells.bounds().unwrap_or(Rect::new(0, 0, 1, 1)), Point::ZERO, scale);
        let rasters = [Cpu, Gpu].map(|kind| start(kind, &universe).rasters(&[blocks], &colours).unwrap().remove(0));
        let on_host = (scale <= 6).then(|| Raster::of(&universe, blocks, &colours));
        for words in rasters.into_iter().chain(on_host).map(texels) {
            for (index, at) in Rect::new(0, 0, blocks.columns.into(), blocks.rows.into()).points().enumerate() {
                let cells = universe.cells.crop(Rect::square(blocks.corner + at.map(|n| n << scale), 1 << scale)).to_vec();
                prop_assert_eq!(words[index] == 0, cells.is_empty());
                for shift in [0, 8, 16].into_iter().filter(|_| !cells.is_empty()) {
                    let sum: u32 = cells.iter().map(|&(_, state)| colours.of(state) >> shift & 255).sum();
                    let drawn = words[blocks.count() + index] >> shift & 255;
                    let slack = if scale > 7 { 40 } else { 8 };
                    prop_assert!(drawn.abs_diff(sum / cells.len() as u32) <= slack, "{drawn} at {at:?}");
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn names_parse_back(rule in any_family()) {
        prop_assert_eq!(&rule.to_string().parse::<Rule>().unwrap(), &rule);
        prop_assert_eq!(rule.portable_name().parse::<Rule>().unwrap(), rule);
    }

    #[test]
    fn cells_give_back_their_states(mask in patch(150), rule in any_family(), seed: u64) {
        let listed = in_random_states(&mask, &rule, seed).to_vec();
        let cells: Cells = listed.iter().copied().collect();
        prop_assert_eq!(listed.iter().map(|&(cell, _)| cell).collect::<Vec<_>>(), mask.cells());
        prop_assert!(listed.iter().step_by(7).all(|&(cell, state)| cells.state_at(cell) == state));
        let counts = cells.counts();
        for (state, pattern) in cells.by_state() {
            let expected: Pattern = listed.iter().filter(|it| it.1 == state).map(|it| it.0).collect();
            prop_assert_eq!((&pattern, &cells.with_state(state)), (&expected, &expected));
            prop_assert_eq!(counts[usize::from(state)], expected.population());
        }
        prop_assert_eq!(counts.iter().sum::<u128>(), mask.population());
    }

    /// That is what lets `identify` work on a marked pattern.
    #[test]
    fn marks_leave_the_live_cells_to_the_base_rule(universe in on_planes(named(&["LifeHistory", "B36/S23Super", "Immigration"]))) {
        if let Some(live) = universe.live_part().unwrap() {
            assert_same(&after(Cpu, &universe, 30).live_part().unwrap().unwrap(), &after(Cpu, &live, 30));
        } else {
            prop_assert!(!universe.cells.with_state(6).is_empty());
        }
    }

    #[test]
    fn another_rule_translates_the_true_cells(universe in on_backgrounds(families_of_life()), rule in any_family()) {
        let rect = Rect::default().grown(90);
        let expected = universe.true_cells(rect).map_states(|state| universe.rule.translate(state, &rule));
        prop_assert_eq!(universe.under_rule(rule).unwrap().true_cells(rect), expected);
    }
}

/// Live cells with a sprinkling of every state, by a formula that is easy to give to another program.
fn scattered(rule: &str) -> Universe {
    let rule: Rule = rule.parse().unwrap();
    let state_at = |Point { x, y }| match (x * x * y + 29 * x * y * y + 73 * x + 151 * y) % 1009 {
        0..600 => 0,
        600..950 => 1,
        rest => (rest as usize % rule.states()) as u8,
    };
    let cells: Cells = Rect::new(0, 0, 64, 64).points().map(|cell| (cell, state_at(cell))).collect();
    Universe::plane(rule, cells)
}

/// The counts are those of Golly 5.1, given the same cells.
#[test]
fn every_engine_counts_the_states_that_golly_does() {
    for (rule, expected) in GOLLY_COUNTS {
        let universe = scattered(rule);
        // One Super rule is all that a software adapter has time to compile.
        for kind in ENGINES.into_iter().filter(|&kind| (kind, rule) != (Gpu, "B2/S34HSuper")) {
            let mut engine = start(kind, &universe);
            engine.advance(25).unwrap();
            let expected: Vec<BigUint> = expected.iter().map(|&count| count.into()).collect();
            assert_eq!(engine.census().unwrap().states, expected, "{rule} on {kind}");
        }
    }
}

#[rustfmt::skip]
const GOLLY_COUNTS: [(&str, &[u32]); 8] = [
    ("345/2/4", &[0, 718, 386, 388]),
    ("12/2/21H", &[0, 1392, 517, 424, 398, 296, 110, 105, 115, 119, 107, 85, 92, 107, 105, 81, 116, 113, 129, 123, 145]),
    ("B2-a/S12/C5", &[0, 457, 67, 51, 57]),
    ("LifeHistory", &[0, 643, 3533, 13, 79, 0, 34]),
    ("B36/S23History", &[0, 733, 3489, 17, 75, 0, 34]),
    ("LifeSuper", &[0, 685, 3438, 5, 18, 0, 9, 2, 21, 0, 0, 0, 4, 0, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0]),
    ("B2/S34HSuper", &[0, 727, 3838, 0, 23, 0, 9, 4, 19, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]),
    ("LifeInvestigator", &[0, 1126, 10, 8, 6, 16, 18, 16, 15, 17, 12, 12, 8, 4, 7, 16, 8, 10, 13, 10, 11]),
];

#[test]
fn history_counts_its_live_cells_and_frames_its_marks() {
    let cells: Cells = [((0, 0), 1), ((1, 0), 3), ((2, 0), 5), ((9, 7), 4)]
        .map(|((x, y), state)| (Point::new(x, y), state))
        .into_iter()
        .collect();
    for kind in ENGINES {
        let census = start(kind, &Universe::plane("LifeHistory".parse().unwrap(), cells.clone())).census().unwrap();
        assert_eq!(census.population, 3u32.into(), "{kind}");
        assert_eq!(
            (census.bounds(), census.allowed_bounds()),
            (Some(Rect::new(0, 0, 3, 1)), Some(Rect::new(0, 0, 10, 8)))
        );
        let census =
            start(kind, &Universe::plane("LifeInvestigator".parse().unwrap(), cells.clone())).census().unwrap();
        assert_eq!(census.population, 4u32.into(), "{kind}");
    }
}

#[test]
fn a_state_that_the_rule_lacks_is_refused() {
    let cell = points(&[(0, 0)]);
    for (rule, state) in [("Life", 2), ("Immigration", 3), ("LifeHistory", 7), ("345/2/4", 4)] {
        let empty = Universe::plane(rule.parse().unwrap(), Cells::default());
        for kind in ENGINES {
            let refused = resources().start(kind, &empty.with_cells(Cells::in_state(&cell, state))).err().unwrap();
            assert!(refused.to_string().contains(&format!("state {state}")), "{refused}");
            let mut engine = start(kind, &empty);
            assert!(engine.edit(&Change::fill(cell.clone(), state)).is_err());
            assert!(snapshot(&mut *engine).cells.is_empty());
        }
    }
}

#[test]
fn settled_cells_sleep_in_every_family() {
    for rule in ["Immigration", "LifeHistory", "LifeSuper", "LifeInvestigator", "23/3/4"] {
        let universe = Universe::plane(rule.parse().unwrap(), cells("2o$2o8$3o!"));
        for kind in [Cpu, Gpu] {
            let mut engine = start(kind, &universe);
            engine.advance(400).unwrap();
            let updates = engine.cell_updates();
            engine.advance(1_000_001).unwrap();
            assert_eq!(engine.cell_updates(), updates, "{rule} on {kind}");
            assert_eq!(snapshot(&mut *engine).cells, after(Reference, &universe, 21).cells);
        }
    }
}

#[test]
fn hashlife_counts_a_gun_of_two_colours_past_any_machine_word() {
    let gun = Cells::in_state(&open("Gosper glider gun").cells.occupied(), 2);
    let mut engine = start(Hashlife, &Universe::plane(Rule::immigration(), gun));
    let periods = BigUint::from(10u32).pow(30);
    engine.advance_to(&(&periods * 30u32), &mut || true).unwrap();
    assert_eq!(engine.census().unwrap().states, [0u32.into(), 0u32.into(), periods * 5u32 + 36u32]);
}

#[test]
fn hashlife_collects_garbage_with_several_planes() {
    let acorn = Universe::plane("LifeHistory".parse().unwrap(), open("acorn").cells);
    let mut engine = Resources { memory_limit: Some(900_000), ..Default::default() }.start(Hashlife, &acorn).unwrap();
    engine.advance(3000).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Cpu, &acorn, 3000));
}
