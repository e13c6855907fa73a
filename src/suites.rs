//! The standard workloads of `agarium bench`.

use std::time::Instant;

use crate::analysis::hunt::{Hunt, MAX_SOUPS, Plan};
use crate::engine::bench::Workload;
use crate::engine::{EngineKind, Resources};
use crate::error::{Result, bad_input};
use crate::library;
use crate::rule::Rule;
use crate::universe::{Fill, Pattern, Point, Soup, Topology, Universe, parse_rule_and_grid};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Suite {
    /// Life soups of two sizes
    Dense,
    /// One soup under B/S and Hensel rules
    Rules,
    /// One soup under rules of more than two states, each after its two-state base
    Families,
    /// One soup under Larger than Life rules of several ranges and neighbourhoods
    Ranged,
    /// Soups under rule tables and trees
    Tables,
    /// One virus in agars of period 1 and 3: endless, and on a small and a huge torus
    Agars,
    /// Endless fuses, young and old
    Fuses,
    /// Soups under Immigration and under Lerman's 3D rule
    Variations,
    /// Soups a second in a hunt on an 8 x 8 torus
    Hunt,
}

pub(crate) fn open(name: &str) -> Result<Universe> {
    Ok(library::find(name).ok_or_else(|| bad_input!("the library has no {name}"))?.open()?.universe)
}

/// Hunts on an 8 x 8 torus for a second and a half, from nothing, so that judging its first finds is in the time.
pub fn measure_hunt(engine: EngineKind, resources: &Resources) -> Result<(Hunt, f64)> {
    let (torus, soup) = (Topology::torus(Point::new(8, 8)), Soup::new(0.5, 1)?);
    let plan = Plan { rule: Default::default(), torus, soup, symmetry: Default::default(), soups: MAX_SOUPS };
    let (mut hunt, began) = (Hunt::new(plan, engine, resources)?, Instant::now());
    while began.elapsed().as_secs_f64() < 1.5 {
        hunt.go_on(&|| true)?;
    }
    Ok((hunt, began.elapsed().as_secs_f64()))
}

impl Suite {
    pub fn workloads(self) -> Result<Vec<Workload>> {
        match self {
            Self::Dense => [4096, 16_384].into_iter().map(|side| Workload::dense(side, Default::default())).collect(),
            Self::Rules => soups(&["B3/S23", "B36/S23", "B3678/S34678", "B3/S2-i34q", "B2-a/S12"]),
            Self::Families => families(),
            Self::Ranged => ranged(),
            Self::Tables => tables(),
            Self::Agars => agars(),
            Self::Fuses => fuses(),
            Self::Variations => variations(),
            Self::Hunt => Ok(Vec::new()),
        }
    }
}

fn soups(rules: &[&str]) -> Result<Vec<Workload>> {
    rules.iter().map(|rule| Workload::dense(2048, rule.parse()?)).collect()
}

fn families() -> Result<Vec<Workload>> {
    let on_life = ["Life", "Immigration", "LifeHistory", "LifeSuper", "LifeInvestigator"];
    let generations = ["B2/S", "Brian's Brain", "B2/S345", "Star Wars", "B34678/S234", "Bloomerang"];
    soups(&[&on_life[..], &generations].concat())
}

/// Bosco's rule, and then rules under which crowded cells die and others are born, so that a soup stays busy everywhere.
fn ranged() -> Result<Vec<Workload>> {
    let squares = ["R5,C0,S33-57,B34-45", "R5,C0,S20-62,B20-58", "R50,C0,S9-5110,B9-5090", "R5,C8,S10-62,B10-58"];
    let others = ["R5,C0,S10-31,B10-29,NN", "R5,C0,S15-49,B15-47,NC", "R20,C0,S9-660,B9-650,NC"];
    let workloads = soups(&[&squares[..], &others].concat())?;
    Ok(workloads.into_iter().map(|workload| Workload { generations: 128, ..workload }).collect())
}

/// A rule tree under which a soup never settles: a cell becomes a weighted sum of itself and its eight neighbours.
pub fn chaotic_tree(states: usize) -> Result<Rule> {
    let nodes = 8 * states + 1;
    let mut text = format!("@RULE Sum{states}\n@TREE\nnum_states={states}\nnum_neighbors=8\nnum_nodes={nodes}\n");
    // Each depth has a node for every sum so far.
    for node in 0..nodes {
        let depth = 1 + node / states;
        let first_child = depth.saturating_sub(2) * states;
        let weight = 1 + depth % (states - 1);
        let branches = (0..states).map(|state| format!(" {}", first_child + (node + weight * state) % states));
        text += &format!("{depth}{}\n", branches.collect::<String>());
    }
    Rule::from_rule_file(&text)
}

fn tables() -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    for rule in ["WireWorld".parse()?, chaotic_tree(4)?, chaotic_tree(11)?, chaotic_tree(256)?] {
        let Workload { name, universe, .. } = Workload::dense(1024, rule)?;
        // Three quarters of the cells are filled.
        let cells = Soup::new(0.75, 1)?.cells_in_all_states(&universe.rule, universe.topology.board());
        let universe = Universe { fill: Fill::Vacuum, cells, ..universe };
        workloads.push(Workload { name, universe, lead: 0, generations: 64 });
    }
    Ok(workloads)
}

fn agars() -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    for agar in ["block agar", "period-3 agar"] {
        let endless = open(agar)?.with_cells(Pattern::from_iter([Point::new(1, 0)]));
        let torus = |side: i64| Topology::torus(Point::new(side, side));
        for (place, topology) in
            [("6000x6000", torus(6000)), ("60000x60000", torus(60_000)), ("endless", Topology::PLANE)]
        {
            let universe = Universe { topology, ..endless.clone() };
            workloads.push(Workload {
                name: format!("virus in {agar}, {place}"),
                universe,
                lead: 0,
                generations: 2048,
            });
        }
    }
    Ok(workloads)
}

fn fuses() -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    for fuse in ["diagonal fuse", "baker", "washerwoman"] {
        for (age, lead) in [("10^4", 10_000), ("10^6", 1_000_000)] {
            workloads.push(Workload {
                name: format!("{fuse} at {age}"),
                universe: open(fuse)?,
                lead,
                generations: 4320,
            });
        }
    }
    Ok(workloads)
}

fn variations() -> Result<Vec<Workload>> {
    let (rule, cube) = parse_rule_and_grid("Lerman2:T256")?;
    let name = format!("soup 256x256x256 {rule}");
    let universe = Universe::soup(rule, cube.unwrap_or_default(), Soup::new(0.25, 1)?)?;
    Ok(vec![Workload::dense(2048, "Immigration".parse()?)?, Workload { name, universe, lead: 0, generations: 256 }])
}
