//! The standard workloads of `agarium bench`.

use crate::engine::bench::Workload;
use crate::error::{Result, bad_input};
use crate::library;
use crate::universe::{Point, Topology, Universe};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Suite {
    /// Life soups of two sizes
    Dense,
    /// One soup under B/S and Hensel rules
    Rules,
    /// One virus in agars of period 1 and 3: endless, and on a small and a huge torus
    Agars,
    /// Endless fuses, young and old
    Fuses,
}

fn open(name: &str) -> Result<Universe> {
    Ok(library::find(name).ok_or_else(|| bad_input!("the library has no {name}"))?.open()?.universe)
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
