//! Every engine equals the reference, whatever is done to it.

use agarium::engine::EngineKind::{self, Auto, Cpu, Gpu, Hashlife, Reference};
use agarium::engine::compare::{Pair, check_samples, check_windows};
use agarium::engine::gpu::Shape;
use agarium::engine::{Engine, KeepGoing, Raster, Resources, Texels};
use agarium::universe::raster::Blocks;
use agarium::universe::{Blend, Change, Pattern, PlaneEdit, Point, Rect, Soup, Topology, Universe};
use agarium::{Error, Result};
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::strategies::*;
use crate::support::*;

pub fn follows_the_reference(kinds: &[EngineKind], universe: &Universe, turns: &[Turn]) {
    follows(Reference, start, kinds, universe, turns);
}

pub fn start_as_on_hardware(kind: EngineKind, universe: &Universe) -> Box<dyn Engine> {
    as_on_hardware().start(kind, universe).unwrap()
}

fn as_on_hardware() -> Resources {
    on(resources().gpu.open().unwrap().treated_as_hardware())
}

/// Runs `kinds[0]` beside the oracle; each handover moves on to the next kind.
pub fn follows(
    oracle: EngineKind,
    start: impl Fn(EngineKind, &Universe) -> Box<dyn Engine>,
    kinds: &[EngineKind],
    universe: &Universe,
    turns: &[Turn],
) {
    let mut kinds = kinds.iter().cycle();
    let (mut engine, mut reference) = (start(*kinds.next().unwrap(), universe), start(oracle, universe));
    for turn in turns {
        for engine in [&mut engine, &mut reference] {
            match turn {
                Turn::Advance(generations) => engine.advance(*generations).unwrap(),
                Turn::Creep(generations) => (0..*generations).for_each(|_| engine.advance(1).unwrap()),
                Turn::Edit(edit) => engine.edit(&edit.change(universe)).unwrap(),
                Turn::HandOver => {}
            }
        }
        let actual = snapshot(&mut *engine);
        assert_same(&actual, &snapshot(&mut *reference));
        if let Turn::HandOver = turn {
            engine = start(*kinds.next().unwrap(), &actual);
        }
    }
    assert_eq!(engine.census().unwrap(), reference.census().unwrap());
    assert_eq!(engine.census_later().unwrap().wait().unwrap(), reference.census().unwrap());
    assert_eq!(engine.burning_end().unwrap(), reference.burning_end().unwrap());
}

fn planes(rule: BoxedStrategy<agarium::rule::Rule>) -> impl Strategy<Value = Universe> {
    (rule, patch(60), 0..3u32).prop_map(|(rule, cells, generation)| Universe {
        generation: generation.into(),
        ..Universe::plane(rule, cells)
    })
}

macro_rules! equal_to_the_reference {
    ($($name:ident: $cases:expr, $kinds:expr, $universes:expr, $longest:expr;)*) => {$(
        proptest! {
            #![proptest_config(seeded($cases))]
            #[test]
            fn $name(universe in $universes, turns in turns($longest)) {
                follows_the_reference(&$kinds, &universe, &turns);
            }
        }
    )*};
}

pub(crate) use equal_to_the_reference;

equal_to_the_reference! {
    cpu_on_soups: 80, [Cpu], soups(any_rule()), 150;
    cpu_on_sparse_grids: 80, [Cpu], sparse(any_rule()), 120;
    cpu_on_agars: 40, [Cpu], agars(), 100;
    cpu_on_wicks: 50, [Cpu], wicks(), 250;
    gpu_on_soups: 40, [Gpu], soups(common_rule()), 150;
    gpu_under_any_rule: 8, [Gpu], soups(any_rule()), 60;
    gpu_on_sparse_grids: 30, [Gpu], sparse(common_rule()), 150;
    gpu_on_agars: 25, [Gpu], agars(), 120;
    gpu_on_wicks: 25, [Gpu], wicks(), 250;
    hashlife_on_the_plane: 60, [Hashlife], planes(any_rule()), 100;
    hashlife_on_soups: 50, [Hashlife], soups(any_rule()), 70;
    hashlife_on_sparse_grids: 80, [Hashlife], sparse(any_rule()), 120;
    hashlife_on_agars: 40, [Hashlife, Cpu], agars(), 100;
    hashlife_on_wicks: 60, [Hashlife, Cpu], wicks(), 250;
    across_changes_of_engine: 25, [Hashlife, Gpu, Auto, Cpu], planes(common_rule()), 120;
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_shape_equals_the_reference_with_its_tiles_spread_over_pages(
        universe in prop_oneof![soups(Just(Default::default()).boxed()).boxed(), sparse(Just(Default::default()).boxed()).boxed(), agars().boxed(), wicks().boxed()],
        turns in turns(120),
        shape in proptest::sample::select(&Shape::ALL[..]),
        page_tiles in 5..9usize,
    ) {
        let resources = Resources { gpu: resources_in(shape).gpu.with_pages_of(page_tiles), memory_limit: None };
        follows(Reference, |kind, universe| resources.start_exactly(kind, universe).unwrap(), &[Gpu], &universe, &turns);
    }
}

// Tiles fall asleep, wake and are dropped over more generations than the reference has time for.
proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn the_cpu_equals_hashlife_for_thousands_of_generations(cells in patch(90), turns in turns(6000)) {
        follows(Hashlife, start, &[Cpu, Auto], &Universe::plane(Default::default(), cells), &turns);
    }

    #[test]
    fn the_gpu_equals_the_cpu_with_the_long_epochs_of_real_hardware(
        universe in prop_oneof![sparse(Just(Default::default()).boxed()).boxed(), soups(common_rule()).boxed(), agars().boxed(), wicks().boxed()],
        turns in turns(700),
    ) {
        follows(Cpu, start_as_on_hardware, &[Gpu], &universe, &turns);
    }
}

#[test]
fn auto_takes_a_large_board_to_a_real_gpu() {
    let soup = Universe::soup(Default::default(), Topology::torus(Point::new(2100, 2100)), Soup::new(0.5, 1).unwrap())
        .unwrap();
    let resources = as_on_hardware();
    assert_eq!(resources.start(Auto, &soup).unwrap().kind(), Cpu, "it does not wait for the compiler");
    resources.gpu.finish_checks();
    let mut engine = resources.start(Auto, &soup).unwrap();
    assert_eq!(engine.kind(), Gpu);
    engine.advance(600).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Cpu, &soup, 600));
}

#[test]
fn a_period_seven_agar_is_right_at_one_and_at_many_generations_a_pass() {
    let universe = open("Wainwright field").with_cells(points(&[(0, 0), (1, 0)]));
    for kind in [Cpu, Gpu] {
        follows_the_reference(&[kind], &universe, &[Turn::Creep(50), Turn::Advance(16), Turn::Advance(160)]);
    }
}

#[test]
fn the_tiled_engines_agree_on_long_runs_of_fuses_and_soups() {
    let soup = Universe::soup(Default::default(), "T1000,500".parse().unwrap(), Soup::new(0.5, 3).unwrap()).unwrap();
    let lit_both_ways = open("diagonal").with_cells(points(&[(0, 0)]));
    for universe in [open("beacon maker"), open("blinker fuse"), lit_both_ways, soup] {
        let (mut cpu, mut gpu) = (start(Cpu, &universe), start(Gpu, &universe));
        for generations in [1201, 1400] {
            cpu.advance(generations).unwrap();
            gpu.advance(generations).unwrap();
            assert_same(&snapshot(&mut *gpu), &snapshot(&mut *cpu));
            assert_eq!(gpu.census().unwrap(), snapshot(&mut *cpu).census().unwrap());
        }
    }
}

pub fn texels(raster: Raster) -> Vec<u32> {
    let Texels::Host(texels) = raster.on_host(&resources().gpu).unwrap().cells else { panic!("still on the GPU") };
    texels
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn rasters_show_the_density_of_each_block(universe in prop_oneof![soups(common_rule()).boxed(), agars().boxed()], scale in 0..12u32, x in -300..0i64) {
        let blocks = Blocks::covering(Rect::new(x, -70, 400, 150), universe.topology.anchor(), scale);
        let differing = if universe.background().is_some() { universe.cells.clone() } else { universe.true_cells(blocks.rect()) }.occupied();
        let live = universe.true_cells(blocks.rect()).occupied();
        for kind in [Cpu, Gpu] {
            let texels = texels(start(kind, &universe).rasters(&[blocks], &Default::default()).unwrap().remove(0));
            for (at, texel) in Rect::new(0, 0, blocks.columns.into(), blocks.rows.into()).points().zip(texels) {
                let block = Rect::square(blocks.corner + at.map(|n| n << scale), 1 << scale);
                let density = |cells: &Pattern| (cells.crop(block).population() << 14).div_ceil(block.area()) as u32;
                // Parts of a large block are rounded up one by one.
                let slack = if scale > 7 { 200 } else { 0 };
                prop_assert!((density(&differing)..=density(&differing) + slack).contains(&(texel >> 16)), "{kind} at {at:?}");
                prop_assert_eq!(texel >> 16 == 0, density(&differing) == 0);
                if texel >> 16 != 0 && scale <= 5 {
                    prop_assert_eq!(texel & 0xffff, density(&live));
                }
            }
        }
    }
}

#[test]
fn soups_have_their_density_and_depend_on_their_seed() {
    let board = Rect::new(0, 0, 700, 700);
    for density in [0.0, 0.03, 0.37, 0.5, 1.0] {
        let share = Soup::new(density, 7).unwrap().cells(Point::ZERO, board).population() as f64 / 490_000.0;
        assert!((share - density).abs() < 0.003, "{share} for {density}");
    }
    let [first, second] = [1, 1 + (1 << 32)].map(|seed| Soup::new(0.5, seed).unwrap().cells(Point::ZERO, board));
    assert!(first.blend(&second, Blend::Xor).population().abs_diff(245_000) < 2000);
}

/// An engine that gets one cell wrong in one generation.
struct Faulty(Box<dyn Engine>);

const FAULT: (u32, Point) = (23, Point::new(3, -2));

impl Engine for Faulty {
    fn kind(&self) -> EngineKind {
        self.0.kind()
    }
    fn generation(&self) -> &BigUint {
        self.0.generation()
    }
    fn advance_to(&mut self, generation: &BigUint, keep_going: KeepGoing) -> Result<()> {
        let wrong = BigUint::from(FAULT.0);
        if *self.generation() < wrong && wrong <= *generation {
            self.0.advance_to(&wrong, keep_going)?;
            self.0.edit(&Change::toggle(Pattern::from_iter([FAULT.1])))?;
        }
        self.0.advance_to(generation, keep_going)
    }
    fn rule(&self) -> &agarium::rule::Rule {
        self.0.rule()
    }
    fn topology(&self) -> Topology {
        self.0.topology()
    }
    fn edit_plane(&mut self, edit: &PlaneEdit) -> Result<()> {
        self.0.edit_plane(edit)
    }
    fn snapshot(&mut self, within: Rect) -> Result<Universe> {
        self.0.snapshot(within)
    }
    fn cell_updates(&self) -> Option<u128> {
        None
    }
    fn memory(&self) -> u64 {
        0
    }
}

/// Under this rule a wrong cell never heals.
fn replicating_soup() -> Universe {
    Universe::soup("Replicator".parse().unwrap(), Topology::torus(Point::new(301, 93)), Soup::new(0.5, 1).unwrap())
        .unwrap()
}

#[test]
fn compare_names_the_first_wrong_generation_and_cell() {
    let starter = |universe: &Universe| {
        Ok([Box::new(Faulty(start(Gpu, universe))) as Box<dyn Engine>, start(Reference, universe)])
    };
    let mut pair = Pair::new(&replicating_soup(), &starter).unwrap();
    assert!(pair.check_at(&10u32.into(), &starter).unwrap().differing.is_empty());
    let verdict = pair.check_at(&70u32.into(), &starter).unwrap();
    assert_eq!((verdict.generation, verdict.differing.cells()), (FAULT.0.into(), vec![FAULT.1]));
}

#[test]
fn a_sampled_window_finds_a_wrong_cell_in_it() {
    let mut engine = Faulty(start(Cpu, &replicating_soup()));
    let verdict = check_windows(&mut engine, &[Rect::new(-20, -20, 40, 40)], FAULT.0.into()).unwrap();
    assert_eq!(verdict.differing.cells(), [FAULT.1]);
}

proptest! {
    #![proptest_config(seeded(20))]
    #[test]
    fn sampled_windows_pass_a_sound_engine(universe in prop_oneof![soups(common_rule()).boxed(), wicks().boxed(), agars().boxed()]) {
        prop_assume!(universe.topology.board().area() > 100);
        prop_assert!(check_samples(&mut *start(Cpu, &universe), 4, 19).unwrap().differing.is_empty());
    }
}

#[test]
fn at_the_memory_limit_the_universe_is_whole_and_can_go_on() {
    let universe = universe("x = 0, y = 0, rule = B2/S\n2o$o2bo$bo!");
    for (kind, limit) in [(Cpu, 400_000), (Gpu, 400_000), (Hashlife, 60_000)] {
        let mut engine = Resources { memory_limit: Some(limit), ..resources() }.start(kind, &universe).unwrap();
        assert!(
            matches!(engine.advance(900), Err(Error::Memory(agarium::Shortage::OverLimit { needed, limit, .. })) if needed > limit),
            "{kind}"
        );
        let reached = u64::try_from(engine.generation()).unwrap();
        assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, reached));
        engine.set_memory_limit(None);
        engine.advance(900 - reached).unwrap();
        assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, 900));
    }
}

#[test]
fn hashlife_collects_garbage_to_stay_in_its_memory() {
    let mut engine =
        Resources { memory_limit: Some(300_000), ..Default::default() }.start(Hashlife, &open("acorn")).unwrap();
    engine.advance(20_000).unwrap();
    assert!(engine.memory() < 600_000);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &open("acorn"), 20_000));
}

#[test]
fn hashlife_can_be_stopped_and_resumed() {
    let (mut engine, target, mut calls) = (start(Hashlife, &open("acorn")), BigUint::from(4096u32), 0);
    while *engine.generation() < target {
        engine.advance_to(&target, &mut || false).unwrap();
        calls += 1;
    }
    assert!(calls > 3);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &open("acorn"), 4096));
}

#[test]
fn hashlife_counts_exactly_past_any_machine_word() {
    let periods = BigUint::from(10u32).pow(40);
    for kind in [Hashlife, Auto] {
        let mut gun = start(kind, &open("Gosper glider gun"));
        gun.advance_to(&(&periods * 30u32), &mut || true).unwrap();
        assert_eq!(gun.census().unwrap().population, &periods * 5u32 + 36u32);
        assert!(matches!(gun.snapshot(Rect::EVERYTHING), Err(Error::Input(_))));
    }
    let mut glider = start(Hashlife, &universe("bo$2bo$3o!"));
    glider.advance_to(&(&periods * 4u32), &mut || true).unwrap();
    assert_eq!(glider.census().unwrap().bbox, Some([periods.clone().into(), periods.into(), 3.into(), 3.into()]));
}

#[test]
fn hashlife_says_what_it_cannot_run() {
    let far_spark = open("baker").with_cells(points(&[(1 << 55, 0)]));
    for (universe, what) in [(soup_of("Lerman2:T9", 0.3, 1), "two dimensions"), (far_spark, "only within")] {
        assert!(
            matches!(Resources::default().start(Hashlife, &universe), Err(Error::Unsupported(message)) if message.contains(what))
        );
    }
}

#[test]
fn a_small_job_never_opens_the_gpu() {
    let resources = Resources::default();
    resources.start(Auto, &open("acorn")).unwrap().advance(5206).unwrap();
    assert!(resources.gpu.opened().is_none());
}

#[test]
fn a_destroyed_device_is_an_error() {
    let own = Resources::default();
    let mut engine = own.start(Gpu, &open("acorn")).unwrap();
    engine.advance(100).unwrap();
    own.gpu.open().unwrap().device.destroy();
    assert!(matches!(engine.advance(1000), Err(Error::Gpu(_))));
    assert!(matches!(engine.census(), Err(Error::Gpu(_))));
}

#[test]
fn every_fuse_is_counted_alike_on_the_host_and_in_tiles() {
    for entry in agarium::library::built_in().iter().filter(|entry| entry.kind == "fuses") {
        let universe = entry.open().unwrap().universe;
        follows_the_reference(&[Cpu], &universe, &[Turn::Advance(5)]);
        follows_the_reference(&[Cpu], &universe, &[Turn::Advance(50)]);
    }
}

#[test]
fn hashlife_stops_at_a_limit_that_nothing_fits_in() {
    let resources = Resources { memory_limit: Some(1024), ..Default::default() };
    assert!(matches!(resources.start(Hashlife, &open("acorn")).unwrap().advance(1 << 30), Err(Error::Memory(_))));
}

#[test]
fn a_wolfram_rule_draws_its_rows() {
    assert_eq!(
        after(Cpu, &universe("x = 1, y = 1, rule = W110\no!"), 3).cells.occupied(),
        cells("3bo$2b2o$b3o$2obo!").moved(Point::new(-3, 0))
    );
}

#[test]
fn auto_skips_whole_cycles_of_a_board_or_an_agar() {
    let far = num_bigint::BigUint::from(10u32).pow(30) + 77u32;
    let coloured = universe("x = 3, y = 3, rule = Immigration:T9,7\n.A$2.B$2BA!");
    for (universe, period) in [(open("forth demo"), 64u32), (open("herringbone agar"), 14), (coloured, 2520)] {
        let mut engine = start(EngineKind::Auto, &universe);
        engine.advance_to(&far, &mut || true).unwrap();
        let expected = after(EngineKind::Reference, &universe, (&far % period + period).try_into().unwrap());
        assert_same(&snapshot(&mut *engine), &Universe { generation: far.clone(), ..expected });
    }
}
