//! Larger than Life and HROT: every engine equals the reference, and the reference equals Golly.

use std::ops::Range;

use agarium::Error;
use agarium::engine::EngineKind::{self, Auto, Cpu, Gpu, Hashlife, Reference};
use agarium::engine::compare::{check_windows, window_around};
use agarium::engine::{Engine, Resources};
use agarium::rule::Rule;
use agarium::universe::{Background, Orientation, Pattern, Point, Rect, Soup, Universe};
use fastrand::Rng;
use proptest::prelude::*;
use proptest::sample::select;

use crate::engines::{follows, start_as_on_hardware};
use crate::families::{life, under};
use crate::strategies::*;
use crate::support::*;

fn hexadecimal(random: &mut Rng, digits: usize) -> String {
    (0..digits).map(|_| random.digit(16)).collect()
}

/// What follows N.
fn random_neighbourhood(random: &mut Rng, radius: usize, states: usize) -> String {
    let cells = (2 * radius + 1).pow(2);
    let tiling = ["", "H", "L"][random.usize(..3)];
    match random.choice("MMMNC2BD+X*#HA3LG@WWS".chars().collect::<Vec<_>>()).unwrap() {
        '@' => format!("@{}{tiling}", hexadecimal(random, cells / 4)),
        'W' => {
            let digits = cells * random.usize(1..=2);
            format!("W{}{tiling}", hexadecimal(random, digits))
        }
        'S' => format!("W{},{}{tiling}", hexadecimal(random, cells), hexadecimal(random, states)),
        sign => sign.into(),
    }
}

/// `None` if the dice give something that is no rule.
fn random_rule(seed: u64, radius: usize) -> Option<Rule> {
    let random = &mut Rng::with_seed(seed);
    let states = [2, 2, 2, 3, 4, 7, 256][random.usize(..7)];
    let neighbourhood = random_neighbourhood(random, radius, states);
    let shape: Rule = format!("R{radius},C{states},S,B,N{neighbourhood}").parse().ok()?;
    let most = *shape.ranged()?.kernel().sums().end();
    let has_middle = random.bool();
    let has_lists = random.bool();
    let extra_birth = if random.u8(..5) == 0 { ",0" } else { "" };
    let extra_survival = if random.bool() { format!(",{most}") } else { String::new() };
    let mut span = |between: &str| {
        let least = random.i64(1..=most / 2 + 1);
        format!("{least}{between}{}", least + random.i64(0..=most / 3))
    };
    let counts = if has_lists {
        format!("S{},{}{extra_survival},B{},{}{extra_birth}", span("-"), span("-"), span("-"), span("-"))
    } else {
        format!("M{},S{},B{}", u8::from(has_middle), span(".."), span(".."))
    };
    format!("R{radius},C{states},{counts},N{neighbourhood}").parse().ok()
}

fn ranged_within(radii: Range<usize>) -> BoxedStrategy<Rule> {
    (any::<u64>(), radii).prop_filter_map("a rule", |(seed, radius)| random_rule(seed, radius)).boxed()
}

fn any_ranged() -> BoxedStrategy<Rule> {
    ranged_within(1..5)
}

/// Few, because the GPU compiles shaders for each. Two step in windows and two do not. Among them are dying states,
/// triangles and B0.
fn few_ranged() -> BoxedStrategy<Rule> {
    let in_windows = ["R2,C0,S6-9,14,B0,7-8,11", "R3,C5,S10-20,B12-16,NH"];
    let names = [in_windows, ["R9,C0,S3-40,B0,9-30", "R1,C3,S3-40,B2-7,NW1239f1310,01aL"]].concat();
    select(names).prop_map(|name| name.parse().unwrap()).boxed()
}

/// Those that the rule can run on, and that the reference has time for.
fn runnable(universes: impl Strategy<Value = Universe>) -> impl Strategy<Value = Universe> {
    universes.prop_filter("it cannot be run", |universe| {
        let is_large = universe.topology.is_finite() && universe.topology.board().area() > 40_000;
        universe.check().is_ok() && !is_large
    })
}

fn on_grids(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    runnable(prop_oneof![under(rule.clone(), soups(life())), under(rule.clone(), sparse(life())), soups(rule)])
}

fn on_backgrounds(rule: BoxedStrategy<Rule>) -> impl Strategy<Value = Universe> {
    runnable(under(rule, prop_oneof![agars(), wicks()]))
}

/// A pattern that spreads by its range in each generation soon outgrows the reference.
fn follows_briefly(
    start: impl Fn(EngineKind, &Universe) -> Box<dyn Engine>,
    kind: EngineKind,
    universe: &Universe,
    turns: &[Turn],
) {
    let shortened = |turn: &Turn| match *turn {
        Turn::Advance(generations) => Turn::Advance(generations / 3 / universe.rule.range()),
        Turn::Creep(generations) => Turn::Creep(generations / 4),
        _ => turn.clone(),
    };
    follows(Reference, start, &[kind], universe, &turns.iter().map(shortened).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_cpu_equals_the_reference_on_grids(universe in on_grids(any_ranged()), turns in turns(60)) {
        follows_briefly(start, Cpu, &universe, &turns);
    }

    #[test]
    fn the_cpu_equals_the_reference_on_backgrounds(universe in on_backgrounds(any_ranged()), turns in turns(60)) {
        follows_briefly(start, Cpu, &universe, &turns);
    }

    #[test]
    fn names_parse_back(rule in any_ranged()) {
        prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }

    #[test]
    fn no_name_panics(text in "R?[0-3],[C0-9]{1,2},[SBMN0-9,.WG@Lé-]{0,18}") {
        if let Ok(rule) = text.parse::<Rule>() {
            prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        }
    }

    #[test]
    fn a_rule_that_is_unchanged_by_a_turn_runs_a_turned_pattern_alike(rule in any_ranged(), cells in patch(12)) {
        let next = |cells: &Pattern| after(Reference, &Universe::plane(rule.clone(), cells.clone()), 1).cells.plane(0).clone();
        for orientation in Orientation::all().filter(|orientation| orientation.preserves(&rule)) {
            let turned = |cells: &Pattern| cells.cells().into_iter().map(|cell| orientation.apply(cell)).collect();
            prop_assert_eq!(next(&turned(&cells)), turned(&next(&cells)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_gpu_equals_the_reference_with_its_tiles_spread_over_pages(
        universe in prop_oneof![on_grids(few_ranged()), on_backgrounds(few_ranged())],
        turns in turns(60),
        page_tiles in 5..9usize,
    ) {
        let resources = Resources { gpu: resources().gpu.with_pages_of(page_tiles), memory_limit: None };
        follows_briefly(|kind, universe| resources.start_exactly(kind, universe).unwrap(), Gpu, &universe, &turns);
    }
}

fn life_as_ranged() -> BoxedStrategy<Rule> {
    Just("R1,C0,S2-3,B3".parse().unwrap()).boxed()
}

/// In place of the reference, the CPU runs Life as usual.
fn start_beside_life(kind: EngineKind, universe: &Universe) -> Box<dyn Engine> {
    match kind {
        Reference => start(Cpu, &Universe { rule: Rule::life(), ..universe.clone() }),
        _ => start(kind, universe),
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    /// Tiles fall asleep, wake and are dropped, and wicks burn, over more generations than the reference has time for.
    #[test]
    fn life_runs_as_a_ranged_rule_for_hundreds_of_generations(universe in on_backgrounds(life_as_ranged()), turns in turns(400)) {
        follows(Reference, start_beside_life, &[Cpu], &universe, &turns);
    }

    #[test]
    fn the_cpu_equals_the_reference_on_backgrounds_at_a_longer_range(
        universe in on_backgrounds(ranged_within(15..18)),
        turns in turns(60),
    ) {
        follows_briefly(start, Cpu, &universe, &turns[..turns.len().min(2)]);
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn life_runs_as_a_ranged_rule_on_the_gpu_too(universe in on_backgrounds(life_as_ranged()), turns in turns(100)) {
        follows(Reference, start_beside_life, &[Gpu], &universe, &turns);
    }

    #[test]
    fn the_gpu_equals_the_reference_under_any_rule(universe in on_grids(any_ranged()), turns in turns(60)) {
        follows_briefly(start, Gpu, &universe, &turns);
    }
}

/// A soup under a rule in which a cell lives if its count is above the mean. So every neighbour matters.
fn soup_on_a_knife_edge(radius: i64, neighbourhood: char) -> Universe {
    let soup = soup_of(&format!("R{radius},C0,S,B,N{neighbourhood}:T500,490"), 0.5, 7).flattened();
    let most = *soup.rule.ranged().unwrap().kernel().sums().end() as u128;
    let mean = most * soup.cells.population() / soup.topology.board().area();
    let rule = format!("R{radius},C0,S{mean}-{most},B{mean}-{most},N{neighbourhood}");
    Universe { rule: rule.parse().unwrap(), ..soup }
}

/// Each is the first or the last with so many panels, or with counts of 8 or 16 bits.
#[test]
fn long_ranges_equal_the_reference_where_tiles_and_seams_meet() {
    let squares = [7, 8, 14, 15, 127, 128, 270, 271, 500].map(|radius| (radius, 'M'));
    let others = [(14, 'N'), (15, 'B'), (50, 'G'), (100, 'L'), (130, 'H'), (271, '*'), (160, 'C')];
    for (radius, neighbourhood) in squares.into_iter().chain(others) {
        let universe = soup_on_a_knife_edge(radius, neighbourhood);
        let tiles_meet = window_around(universe.topology.anchor() + Point::new(480, 480));
        let mut engine = start(Cpu, &universe);
        assert!(check_windows(&mut *engine, &[tiles_meet], 1).unwrap().differing.is_empty(), "{}", universe.rule);
        let next = snapshot(&mut *engine);
        assert!((1000..244_000).contains(&next.cells.population()), "{} treats all cells alike", universe.rule);
        if [(8, 'M'), (15, 'B'), (500, 'M')].contains(&(radius, neighbourhood)) {
            assert_same(&after(Gpu, &universe, 1), &next);
        }
    }
}

/// Lopsided, weighted and hollow ones, for more generations than a pass has.
#[test]
fn short_ranges_on_a_gpu_equal_the_cpu_where_tiles_and_seams_meet() {
    for (radius, neighbourhood) in [(7, 'C'), (4, '3'), (2, 'G'), (2, 'D')] {
        let universe = soup_on_a_knife_edge(radius, neighbourhood);
        let mut engine = start(Gpu, &universe);
        engine.advance(9).unwrap();
        assert!(engine.kernel_shape().is_some(), "{} does not step in windows", universe.rule);
        assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, 9));
    }
}

#[test]
fn one_cell_gives_birth_to_all_within_the_longest_range() {
    let cell = Point::new(470, -3);
    let universe = Universe::plane("R500,C0,S0,B1".parse().unwrap(), Pattern::from_iter([cell]));
    assert_eq!(after(Auto, &universe, 1).cells, Pattern::filled(Rect::square(cell, 1).grown(500)).into());
}

/// Each cell takes the state of the one at the bottom left of its range, so all move up and right as fast as can be.
fn conveyor(range: usize) -> Rule {
    let side = 2 * range + 1;
    let weights = format!("{}1{}", "0".repeat(side * (side - 1)), "0".repeat(side - 1));
    format!("R{range},C0,S1,B1,NW{weights}").parse().unwrap()
}

#[test]
fn tiles_are_made_ahead_of_cells_at_the_speed_of_light_and_dropped_behind() {
    let cells = Soup::new(0.5, 1).unwrap().cells(Point::ZERO, Rect::new(0, 0, 20, 20));
    for (range, mut engine, generations) in [
        (21, start(Cpu, &Universe::plane(conveyor(21), cells.clone())), 2000),
        (21, start_as_on_hardware(Gpu, &Universe::plane(conveyor(21), cells.clone())), 60),
        (3, start_as_on_hardware(Gpu, &Universe::plane(conveyor(3), cells.clone())), 400),
        (2, start(Cpu, &Universe::plane(conveyor(2), cells.clone())), 2000),
    ] {
        engine.advance(generations as u64).unwrap();
        assert_eq!(snapshot(&mut *engine).cells, cells.moved(Point::new(range, -range) * generations).into());
        assert!(engine.kind() == Gpu || engine.memory() < 2 << 20);
    }
}

#[test]
fn settled_cells_sleep() {
    let blob = Pattern::filled(Rect::new(-15, -15, 30, 30));
    let universe = Universe::plane("Majority".parse().unwrap(), blob);
    for kind in [Cpu, Gpu] {
        let mut engine = start(kind, &universe);
        engine.advance(100).unwrap();
        let updates = engine.cell_updates();
        engine.advance(1_000_001).unwrap();
        assert_eq!(engine.cell_updates(), updates, "{kind}");
        assert_eq!(snapshot(&mut *engine).cells, after(Reference, &universe, 101).cells);
    }
}

/// The populations are those of Golly 5.1 after six generations, given the same cells.
#[test]
fn the_reference_has_the_populations_that_golly_does() {
    for (rule, expected) in GOLLY_POPULATIONS {
        let (rule, grid) = agarium::universe::parse_rule_and_grid(rule).unwrap();
        let topology = grid.unwrap_or_default();
        let cells = Soup::new(0.4, 1).unwrap().cells(Point::ZERO, Rect::new(0, 0, 40, 40)).moved(topology.anchor());
        let universe = Universe { topology, ..Universe::plane(rule, cells) };
        assert_eq!(after(Reference, &universe, 6).cells.population(), expected, "{}", universe.rule);
    }
}

const GOLLY_POPULATIONS: [(&str, u128); 23] = [
    ("R3,C0,M1,S16..28,B16..22,NM", 125),
    ("R3,C5,S10-20,B12-16:T40,40", 643),
    ("R3,C0,S3-6,B3-5,N+:P40,40", 741),
    ("R2,C0,S6-9,B0,7-8,11", 724),
    ("R2,C0,S4-9,12,B0-3,NN", 1900),
    ("R3,C0,M1,S90..130,B80..110,NG", 30),
    ("R3,C3,S90-130,B80-110,NG", 32),
    ("R2,C0,S10-18,B11-14,NL:P42,40", 334),
    ("R2,C0,S2-4,B3,N@89189EL", 797),
    ("R1,C4,S3-12,B4-7,NW1239f1310,012AL", 788),
    ("R1,C0,S9-30,B10-20,NW0810080a850a081008", 848),
    ("R3,C0,S7-12,B8-10,NN", 431),
    ("R3,C0,S10-18,B11-14,NC", 532),
    ("R3,C0,S8-14,B9-11,N2", 511),
    ("R3,C0,S7-12,B8-10,NB", 200),
    ("R3,C0,S7-12,B8-10,ND", 450),
    ("R3,C0,S3-6,B4-5,NX", 854),
    ("R3,C0,S7-12,B8-10,N*", 530),
    ("R3,C0,S7-12,B8-10,N#", 567),
    ("R3,C0,S10-18,B11-14,NH", 473),
    ("R3,C0,S5-9,B6-7,NA", 771),
    ("R3,C0,S2-4,B3-4,N3", 1090),
    ("R3,C0,S20-36,B22-29,NL", 268),
];

#[test]
fn what_cannot_be_run_exactly_is_refused_by_name() {
    let refusal = |kind: EngineKind, universe: &Universe| resources().start(kind, universe).err().unwrap();
    let triangles = "R1,C0,S1,B1,NL";
    for (rule, cause) in
        [("Bosco:K40*,40", "twisted"), ("Bosco:S40", "twisted"), ("R1,C0,S1,B1,NL:T41,40", "even sides")]
    {
        assert!(refusal(Auto, &soup_of(rule, 0.5, 1)).to_string().contains(cause), "{rule}");
    }
    let agar = Background::agar("T6,4".parse().unwrap(), &points(&[(0, 0)]).into()).unwrap();
    let on_agar = Universe { fill: agar.into(), ..Universe::plane(triangles.parse().unwrap(), Pattern::default()) };
    assert!(refusal(Cpu, &on_agar).to_string().contains("multiples of 4"));
    assert!(matches!(refusal(Gpu, &soup_of("R500,C0,S1,B1:T4,4", 0.5, 1)), Error::Unsupported(_)));
    assert!(matches!(
        refusal(Hashlife, &Universe::plane("Bosco".parse().unwrap(), points(&[(0, 0)]))),
        Error::Unsupported(_)
    ));
}

#[test]
fn dying_cells_keep_their_age_under_generations() {
    let [ranged, generations, history]: [Rule; 3] =
        ["R3,C5,S1,B1", "23/3/4", "LifeHistory"].map(|it| it.parse().unwrap());
    assert_eq!([1, 3, 4].map(|state| ranged.translate(state, &generations)), [1, 3, 0]);
    assert_eq!([1, 3].map(|state| generations.translate(state, &ranged)), [1, 3]);
    assert_eq!([1, 2, 3].map(|state| history.translate(state, &ranged)), [1, 0, 1]);
}
