//! Whether what is on a board is a scattering of separate objects, or needs the board.

use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::objects::connectivity::{DisjointSets, OwnedCell, clusters};
use crate::analysis::objects::object::Object;
use crate::analysis::objects::{ash, census};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::shifts::{shortest, unrolled};
use crate::universe::{Pattern, Point};

/// The most live cells, over all phases, of a board that is taken apart as one group.
const MOST_CELLS_AS_ONE: u128 = 1 << 22;
/// The longest that a group gets to recur, before the board is taken as one.
const MOST_PATIENCE: u64 = 1024;

/// What a board's cycle is made of.
pub enum Contents {
    Objects(Vec<Object>),
    /// Some part of it could not live on the plane.
    BoundToBoard,
}

impl Contents {
    pub fn objects(&self) -> Option<&[Object]> {
        match self {
            Self::Objects(objects) => Some(objects),
            Self::BoundToBoard => None,
        }
    }
}

/// Takes a cycle apart. `cells` are one of its even generations.
pub fn contents_of(context: &Context, cells: &Pattern, cycle: &Cycle, exact_period: u128) -> Attempt<Contents> {
    let groups = match ash::groups(context, cells, cycle.period.clamp(ash::QUICK, MOST_PATIENCE))? {
        Some(groups) if !groups.iter().any(Object::moves) => groups,
        // With ships about, only the whole cycle shows what meets what.
        _ => vec![whole_orbit(context, cells, cycle, exact_period)?.into()],
    };
    let mut objects = Vec::new();
    for group in groups {
        if group.orbit.topology.is_plane() {
            objects.push(group);
        } else {
            objects.extend(census::split(context, &group.orbit)?);
        }
    }
    // What leans on a wall is still an object.
    let are_free = context.topology.has_dead_edges() || objects.iter().all(|object| object.orbit.topology.is_plane());
    Ok(if are_free { Contents::Objects(objects) } else { Contents::BoundToBoard })
}

/// Every phase of the whole board, from `cells` on.
fn whole_orbit(context: &Context, cells: &Pattern, cycle: &Cycle, exact_period: u128) -> Attempt<Orbit> {
    // A shift that is faster than c/2 is more likely one object taking another's place than anything travelling.
    let is_travel = 2 * cycle.displacement.reach() as u64 <= cycle.period;
    let period = if is_travel { cycle.period.into() } else { exact_period };
    let displacement = if is_travel { cycle.displacement } else { Point::ZERO };
    if period.saturating_mul(cells.population()) > MOST_CELLS_AS_ONE {
        return Err(Halt::GaveUp);
    }
    let mut phases = vec![cells.clone()];
    for generation in 1..period as u64 {
        context.budget.check()?;
        phases.push(context.step(&phases[phases.len() - 1], generation - 1));
    }
    Ok(Orbit::new(context.topology, phases, displacement))
}

/// A quick test that passes most scatterings on a torus: each cluster rests on the plane, well clear of all others.
pub fn is_at_rest_and_apart(context: &Context, cells: &Pattern) -> Attempt<bool> {
    let topology = &context.topology;
    let clusters = clusters(topology, cells.cells());
    let mut envelopes = Vec::new();
    for (owner, cluster) in clusters.iter().enumerate() {
        let Some(cells) = unrolled(topology, cluster) else { return Ok(false) };
        let Some(object) = Object::find_on_plane(context, &cells, ash::QUICK)? else { return Ok(false) };
        // It must also keep clear of itself, round the torus.
        let room = object.trajectory().bounds().grown(1).size();
        if object.moves() || room.x > topology.size.x || room.y > topology.size.y {
            return Ok(false);
        }
        envelopes.extend(object.envelope().map(|cell| OwnedCell { cell: shortest(topology, cell), owner }));
    }
    let mut sets = DisjointSets::new(clusters.len());
    sets.join_near(topology, envelopes);
    Ok(sets.into_groups(&clusters).len() == clusters.len())
}
