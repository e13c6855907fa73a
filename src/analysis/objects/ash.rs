//! Proving that cells have settled: that they fall into groups which each recur alone and never meet.
//!
//! 1. The cells are cut into clusters, and each is run alone for a short while. Most come back.
//! 2. Those that do not are *restless*. They are run again together with whatever they come near, for longer.
//! 3. Groups with the same velocity that come near each other are merged, and the merged group must come back too.
//! 4. Groups with different velocities must never come near each other at all.
//!
//! [`groups`] does the first three, and [`keep_apart`] the last. No group can then disturb another, so each goes on
//! for ever as it does alone.

use super::connectivity::{DisjointSets, OwnedCell, clusters, clusters_of_envelope};
use super::object::{Object, common_period};
use super::trajectory::{NEAR, Trajectory};
use crate::analysis::budget::Attempt;
use crate::analysis::sets::{SetAlgebra, bounds_of};
use crate::analysis::stepping::context::Context;
use crate::universe::{Pattern, Point, Rect};

/// How long a cluster gets to recur by itself. The few objects that need longer are found with their surroundings.
pub const QUICK: u64 = 32;
/// The longest common period that merged groups are run for, unless the caller has more patience.
const LONGEST_MERGED_PERIOD: u64 = 1024;
/// The most cells that are sorted into clusters; each takes about 100 bytes meanwhile.
const MOST_CELLS: u128 = 1 << 25;

/// Clusters of cells, sorted by whether they recur when alone.
#[derive(Default)]
pub struct Clusters {
    pub objects: Vec<Object>,
    pub restless: Vec<Vec<Point>>,
}

impl Clusters {
    /// `None` if more than `most_restless` clusters do not recur, or there are too many cells.
    pub fn of(context: &Context, cells: &Pattern, most_restless: usize) -> Attempt<Option<Self>> {
        if cells.population() > MOST_CELLS {
            return Ok(None);
        }
        let mut sorted = Self::default();
        for cluster in clusters(&context.topology, cells.cells()) {
            match Object::find(context, &cluster, QUICK)? {
                Some(object) => sorted.objects.push(object),
                None if sorted.restless.len() < most_restless => sorted.restless.push(cluster),
                None => return Ok(None),
            }
        }
        Ok(Some(sorted))
    }

    /// Tries each restless cluster as part of something larger: whatever it comes near in `patience` generations.
    pub fn regrouped(self, context: &Context, patience: u64, most_restless: usize) -> Attempt<Option<Self>> {
        let Self { mut objects, restless } = self;
        let margin = (patience as i64 / 8).max(8);
        let zones: Vec<Rect> = restless.iter().map(|cluster| bounds_of(cluster).grown(margin)).collect();
        let is_close = |object: &mut Object| zones.iter().any(|&zone| object.reaches(zone));
        let close_objects = objects.extract_if(.., is_close).map(|object| object.after(0).cells());
        let unsettled = merged(restless.into_iter().chain(close_objects));

        let mut sorted = Self { objects, restless: Vec::new() };
        for group in clusters_of_future(context, unsettled, patience)? {
            if let Some(object) = Object::find(context, &group, patience)? {
                sorted.objects.push(object);
                continue;
            }
            if most_restless == 0 {
                return Ok(None);
            }
            // Together they are no object either, so they go back to being clusters.
            let Some(parts) = Self::of(context, &group.into_iter().collect(), most_restless)? else { return Ok(None) };
            sorted.objects.extend(parts.objects);
            sorted.restless.extend(parts.restless);
        }
        Ok(Some(sorted))
    }
}

/// All the cells, in reading order.
fn merged(groups: impl IntoIterator<Item = Vec<Point>>) -> Vec<Point> {
    let mut cells: Vec<Point> = groups.into_iter().flatten().collect();
    cells.sort_unstable_by_key(Point::reading_order);
    cells
}

/// Groups that each recur alone within `patience` generations, and that stay clear of those with the same velocity.
pub fn groups(context: &Context, cells: &Pattern, patience: u64) -> Attempt<Option<Vec<Object>>> {
    // A soup that is still burning has many restless clusters, and is given up on at once.
    let most_restless = 8 + patience as usize / 2;
    let Some(clusters) = Clusters::of(context, cells, most_restless)? else { return Ok(None) };
    let Some(settled) = clusters.regrouped(context, patience, 0)? else { return Ok(None) };
    merged_where_close(context, settled.objects, patience)
}

/// Splits cells by what comes near what in the next `generations`.
fn clusters_of_future(context: &Context, cells: Vec<Point>, generations: u64) -> Attempt<Vec<Vec<Point>>> {
    if cells.is_empty() {
        return Ok(Vec::new());
    }
    let mut now: Pattern = cells.iter().copied().collect();
    let mut envelope = now.clone();
    for generation in 0..generations {
        context.budget.check()?;
        now = context.step(&now, generation);
        envelope = envelope.with(&now);
    }
    Ok(clusters_of_envelope(&context.topology, cells, &envelope.cells()))
}

/// Objects that keep pace and come near each other are one group, which must recur in its turn. It may reach further
/// than its parts did, so this goes on until nothing more is merged.
fn merged_where_close(context: &Context, mut objects: Vec<Object>, patience: u64) -> Attempt<Option<Vec<Object>>> {
    loop {
        let count = objects.len();
        let mut sets = DisjointSets::new(count);
        join_close_at_rest(context, &objects, &mut sets);
        join_close_in_flight(&objects, &mut sets);
        let groups = sets.into_groups(objects);

        objects = Vec::with_capacity(groups.len());
        for group in groups {
            if group.len() == 1 {
                objects.extend(group);
                continue;
            }
            let limit = common_period(1, &group).min(LONGEST_MERGED_PERIOD).max(patience);
            let cells = merged(group.iter().map(|object| object.after(0).cells()));
            let Some(object) = Object::find(context, &cells, limit)? else { return Ok(None) };
            objects.push(object);
        }
        if objects.len() == count {
            return Ok(Some(objects));
        }
    }
}

/// Joins still lifes and oscillators whose envelopes are near each other.
fn join_close_at_rest(context: &Context, objects: &[Object], sets: &mut DisjointSets) {
    let mut envelopes = Vec::new();
    for (owner, object) in objects.iter().enumerate() {
        if !object.moves() {
            envelopes.extend(object.envelope().map(|cell| OwnedCell { cell, owner }));
        }
    }
    sets.join_near(&context.topology, envelopes);
}

/// Joins ships with the same velocity whose boxes are near each other. The boxes are swept from west to east.
fn join_close_in_flight(objects: &[Object], sets: &mut DisjointSets) {
    struct Candidate {
        member: usize,
        trajectory: Trajectory,
    }

    // On a cylinder a ship may go round and round, and so keep pace with what is at rest.
    let is_any_circling = objects.iter().any(|object| object.moves() && !object.trajectory().moves());
    let mut candidates = Vec::new();
    for (member, object) in objects.iter().enumerate() {
        if object.moves() || is_any_circling {
            candidates.push(Candidate { member, trajectory: object.trajectory() });
        }
    }
    candidates.sort_by_key(|candidate| candidate.trajectory.bounds().min.x);

    for (place, Candidate { member, trajectory }) in candidates.iter().enumerate() {
        let is_in_reach = |other: &&Candidate| other.trajectory.bounds().min.x <= trajectory.bounds().max.x + NEAR;
        for other in candidates[place + 1..].iter().take_while(is_in_reach) {
            if trajectory.drift_of(&other.trajectory) == Point::ZERO && trajectory.may_meet(&other.trajectory) {
                sets.join(*member, other.member);
            }
        }
    }
}

/// Whether no two of these with different velocities will ever come near each other.
pub fn keep_apart(context: &Context, trajectories: impl Iterator<Item = Trajectory>) -> Attempt<bool> {
    let (at_rest, moving): (Vec<Trajectory>, Vec<Trajectory>) = trajectories.partition(Trajectory::is_at_rest);
    // A ship that has left the ash behind need not be held against each object in it.
    let ash_bounds = Rect::around(at_rest.iter().map(Trajectory::bounds)).unwrap_or_default();
    let all_at_rest = Trajectory::on_plane(ash_bounds, Point::ZERO, 1);
    for (index, ship) in moving.iter().enumerate() {
        context.budget.check()?;
        let may_hit = |other: &Trajectory| !ship.keeps_pace(other) && ship.may_meet(other);
        if moving[..index].iter().any(may_hit) || (ship.may_meet(&all_at_rest) && at_rest.iter().any(may_hit)) {
            return Ok(false);
        }
    }
    Ok(true)
}
