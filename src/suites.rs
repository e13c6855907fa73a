//! The standard workloads of `agarium bench`.

use std::time::Instant;

use crate::analysis::hunt::{Hunt, MAX_SOUPS, Plan};
use crate::engine::bench::Workload;
use crate::engine::{EngineKind, Resources};
use crate::error::{Result, bad_input};
use crate::library;
use crate::universe::{Point, Soup, Topology, Universe, parse_rule_and_grid};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Suite {
    /// Life soups of two sizes
    Dense,
    /// One soup under B/S and Hensel rules
    Rules,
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
        let mut workloads = Vec::new();
        match self {
            Self::Dense => {
                return [4096, 16_384].into_iter().map(|side| Workload::dense(side, Default::default())).collect();
            }
            Self::Rules => {
                let rules = ["B3/S23", "B36/S23", "B3678/S34678", "B3/S2-i34q", "B2-a/S12"];
                return rules.into_iter().map(|rule| Workload::dense(2048, rule.parse()?)).collect();
            }
            Self::Agars => {
                for name in ["block agar", "period-3 agar"] {
                    let endless = Universe { cells: [Point::new(1, 0)].into_iter().collect(), ..open(name)? };
                    for (place, side) in [("6000x6000", 6000), ("60000x60000", 60_000), ("endless", 0)] {
                        let topology =
                            if side == 0 { Topology::PLANE } else { Topology::torus(Point::new(side, side)) };
                        let universe = Universe { topology, ..endless.clone() };
                        workloads.push(Workload {
                            name: format!("virus in {name}, {place}"),
                            universe,
                            lead: 0,
                            generations: 2048,
                        });
                    }
                }
            }
            Self::Variations => {
                let (rule, cube) = parse_rule_and_grid("Lerman2:T256")?;
                let universe = Universe::soup(rule, cube.unwrap_or_default(), Soup::new(0.25, 1)?)?;
                let cube = Workload { name: format!("soup 256x256x256 {rule}"), universe, lead: 0, generations: 256 };
                return Ok(vec![Workload::dense(2048, "Immigration".parse()?)?, cube]);
            }
            Self::Hunt => {}
            Self::Fuses => {
                for name in ["diagonal fuse", "baker", "washerwoman"] {
                    for (age, lead) in [("10^4", 10_000), ("10^6", 1_000_000)] {
                        workloads.push(Workload {
                            name: format!("{name} at {age}"),
                            universe: open(name)?,
                            lead,
                            generations: 4320,
                        });
                    }
                }
            }
        }
        Ok(workloads)
    }
}
