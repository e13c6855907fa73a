//! Whether what is on a board is separate objects, or hangs together round it.

use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::objects::ash;
use crate::analysis::objects::census;
use crate::analysis::objects::connectivity::{Sets, clusters};
use crate::analysis::objects::orbit::{Object, Orbit, union};
use crate::analysis::objects::track::NEAR;
use crate::analysis::stepping::cycle::Cycle;
use crate::analysis::stepping::space::Space;
use crate::universe::{Pattern, Point, Rect};
use foldhash::HashMap;
use std::rc::Rc;

/// The most live cells, over all phases, of a board that is taken apart as one group.
const MOST_CELLS_AS_ONE: u128 = 1 << 22;
/// Generations that show whether moving cells hang together round the board, but too few for a ship to go round.
const GLIMPSE: u64 = 8;

/// The objects of a cycle, one of whose even generations is `cells`. `None` if some part could not live on the plane.
pub(in crate::analysis) fn objects_of(
    space: &Space,
    cells: &Pattern,
    cycle: &Cycle,
    exact_period: u128,
) -> Attempt<Option<Vec<Object>>> {
    let groups = ash::groups(space, cells, cycle.period.clamp(ash::QUICK, 1024))?;
    let groups = match groups.filter(|groups| groups.iter().all(|group| !group.orbit.moves())) {
        Some(groups) => groups,
        // With ships about, only the whole cycle shows what meets what.
        None => {
            let is_travel = 2 * cycle.displacement.reach() as u64 <= cycle.period;
            let (period, displacement) =
                if is_travel { (cycle.period.into(), cycle.displacement) } else { (exact_period, Point::ZERO) };
            if period.saturating_mul(cells.population()) > MOST_CELLS_AS_ONE {
                return Err(Halt::Spent);
            }
            let mut phases = vec![cells.clone()];
            for generation in 1..period as u64 {
                space.budget.check()?;
                phases.push(space.tick(&phases[phases.len() - 1], generation - 1));
            }
            vec![Object { orbit: Rc::new(Orbit::new(space.topology, phases, displacement)), at: Point::ZERO }]
        }
    };
    let mut objects = Vec::new();
    for group in groups {
        match group.orbit.topology.is_plane() {
            true => objects.push(group),
            false => objects.extend(census::split(space, &group.orbit)?),
        }
    }
    let is_free = |object: &Object| object.orbit.topology.is_plane() || space.topology.has_dead_edges();
    Ok(objects.iter().all(is_free).then_some(objects))
}

/// A quick test that passes most scatterings on a torus: each cluster rests on the plane, well clear of all others.
pub(in crate::analysis) fn at_rest_apart(space: &Space, cells: &Pattern) -> Attempt<bool> {
    let mut envelopes = Vec::new();
    let clusters = clusters(&space.topology, cells.cells());
    for (number, cluster) in clusters.iter().enumerate() {
        let object =
            space.unrolled(cluster).map(|cells| Object::on_plane(space, &cells, ash::QUICK)).transpose()?.flatten();
        let fits = |object: &Object| {
            space
                .topology
                .board()
                .encloses(Rect::sized(space.topology.anchor(), object.track().bounds().grown(1).size()))
        };
        let Some(object) = object.filter(|object| !object.orbit.moves() && fits(object)) else { return Ok(false) };
        envelopes.extend(object.orbit.envelope().iter().map(|&cell| (space.shortest(cell + object.at), number)));
    }
    let mut sets = Sets::new(clusters.len());
    sets.join_near(&space.topology, envelopes);
    Ok(sets.gather(&clusters).len() == clusters.len())
}

/// In how many directions, 0 to 2, the cells hang together all the way round a torus.
pub(in crate::analysis) fn directions_round(space: &Space, cells: &Pattern, period: u64) -> Option<usize> {
    let frames = (0..period.clamp(2, GLIMPSE))
        .scan(cells.clone(), |cells, generation| Some(std::mem::replace(cells, space.tick(cells, generation))));
    let envelope = Some(union(frames)).filter(|envelope| envelope.population() <= MOST_CELLS_AS_ONE)?.cells();
    // Where on the plane each cell was first reached. Reaching it somewhere else is a way round.
    let mut places: HashMap<Point, Option<Point>> = envelope.iter().map(|&cell| (cell, None)).collect();
    let mut way_round: Option<Point> = None;
    for start in envelope {
        let mut open: Vec<Point> = places[&start].is_none().then_some(start).into_iter().collect();
        places.entry(start).and_modify(|place| *place = place.or(Some(start)));
        while let Some(cell) = open.pop() {
            for near in Rect::square(cell, 1).grown(NEAR).points() {
                let Some(place) = places.get_mut(&space.shortest(near)) else { continue };
                let Some(lap) = place.map(|first| near - first) else {
                    *place = Some(near);
                    open.push(near);
                    continue;
                };
                if lap != Point::ZERO && way_round.get_or_insert(lap).cross(lap) != 0 {
                    return Some(2);
                }
            }
        }
    }
    Some(way_round.iter().count())
}
