//! Proving that cells have settled: that they fall into groups which each recur alone and never meet.

use super::connectivity::{Sets, by_envelope, clusters};
use super::orbit::{Object, common_period, union};
use super::track::Track;
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::space::{Space, bounds_of};
use crate::universe::{Pattern, Point, Rect};

/// How long a cluster gets to recur by itself. The few objects that need longer are found with their surroundings.
pub(in crate::analysis) const QUICK: u64 = 32;
/// The most cells that are sorted into clusters; each takes about 100 bytes meanwhile.
const MOST_CELLS: u128 = 1 << 25;

/// Cells sorted by whether they recur when alone.
#[derive(Default)]
pub(in crate::analysis) struct Sorted {
    pub objects: Vec<Object>,
    pub restless: Vec<Vec<Point>>,
}

impl Sorted {
    /// `None` if more than `most_restless` clusters do not recur.
    pub fn of(space: &Space, cells: &Pattern, most_restless: usize) -> Attempt<Option<Self>> {
        if cells.population() > MOST_CELLS {
            return Ok(None);
        }
        let mut sorted = Self::default();
        for cluster in clusters(&space.topology, cells.cells()) {
            match Object::of(space, &cluster, QUICK)? {
                Some(object) => sorted.objects.push(object),
                None if sorted.restless.len() < most_restless => sorted.restless.push(cluster),
                None => return Ok(None),
            }
        }
        Ok(Some(sorted))
    }

    /// Tries each restless cluster as part of something larger: whatever it comes near in `patience` generations.
    pub fn regrouped(self, space: &Space, patience: u64, most_restless: usize) -> Attempt<Option<Self>> {
        let Self { mut objects, restless } = self;
        let margin = (patience as i64 / 8).max(8);
        let zones: Vec<Rect> = restless.iter().map(|cluster| bounds_of(cluster).grown(margin)).collect();
        let is_close = |object: &mut Object| zones.iter().any(|&zone| object.reaches(zone));
        let close = objects.extract_if(.., is_close).map(|object| object.after(0).cells());
        let local = merged(restless.into_iter().chain(close));
        let mut sorted = Self { objects, restless: Vec::new() };
        for group in by_future(space, local, patience)? {
            match Object::of(space, &group, patience)? {
                Some(object) => sorted.objects.push(object),
                None if most_restless == 0 => return Ok(None),
                None => {
                    let Some(parts) = Self::of(space, &group.into_iter().collect(), most_restless)? else {
                        return Ok(None);
                    };
                    sorted.objects.extend(parts.objects);
                    sorted.restless.extend(parts.restless);
                }
            }
        }
        Ok(Some(sorted))
    }
}

fn merged(groups: impl IntoIterator<Item = Vec<Point>>) -> Vec<Point> {
    let mut cells: Vec<Point> = groups.into_iter().flatten().collect();
    cells.sort_unstable_by_key(Point::reading_order);
    cells
}

/// Groups that each recur alone within `patience` generations, and that stay clear of those with the same velocity.
pub(in crate::analysis) fn groups(space: &Space, cells: &Pattern, patience: u64) -> Attempt<Option<Vec<Object>>> {
    let sorted = Sorted::of(space, cells, 8 + patience as usize / 2)?;
    match sorted.map(|sorted| sorted.regrouped(space, patience, 0)).transpose()?.flatten() {
        Some(sorted) => joined_where_close(space, sorted.objects, patience),
        None => Ok(None),
    }
}

/// Splits cells by what comes near what in the next `generations`.
fn by_future(space: &Space, cells: Vec<Point>, generations: u64) -> Attempt<Vec<Vec<Point>>> {
    let mut now: Pattern = cells.iter().copied().collect();
    let mut envelope = now.clone();
    for generation in (0..generations).take_while(|_| !cells.is_empty()) {
        space.budget.check()?;
        now = space.tick(&now, generation);
        envelope = union([envelope, now.clone()].into_iter());
    }
    Ok(by_envelope(&space.topology, cells, &envelope.cells()))
}

/// Objects that keep pace and come near each other are one group, which must recur in its turn.
fn joined_where_close(space: &Space, mut objects: Vec<Object>, patience: u64) -> Attempt<Option<Vec<Object>>> {
    loop {
        let mut sets = Sets::new(objects.len());
        let at_rest = objects.iter().enumerate().filter(|(_, object)| !object.orbit.moves());
        let envelopes = at_rest
            .flat_map(|(index, object)| object.orbit.envelope().iter().map(move |&cell| (cell + object.at, index)));
        sets.join_near(&space.topology, envelopes.collect());
        // On a cylinder a ship may go round and round, and so keep pace with what is at rest.
        let is_circling = |object: &Object| object.orbit.moves() && !object.track().moves();
        let any_circling = objects.iter().any(is_circling);
        let mut tracks: Vec<(usize, Track)> = objects.iter().map(Object::track).enumerate().collect();
        tracks.retain(|&(index, _)| objects[index].orbit.moves() || any_circling);
        tracks.sort_by_key(|(_, track)| track.bounds().min.x);
        for (place, (index, track)) in tracks.iter().enumerate() {
            let ahead =
                tracks[place + 1..].iter().take_while(|(_, other)| other.bounds().min.x <= track.bounds().max.x + 2);
            for (other, _) in ahead.filter(|(_, other)| track.drift_of(other) == Point::ZERO && track.may_meet(other)) {
                sets.join(*index, *other);
            }
        }
        let count = objects.len();
        let together = sets.gather(objects);
        if together.len() == count {
            return Ok(Some(together.into_iter().flatten().collect()));
        }
        objects = Vec::new();
        for mut group in together {
            if group.len() > 1 {
                let period = common_period(1, &group);
                let cells = merged(group.iter().map(|object| object.after(0).cells()));
                match Object::of(space, &cells, period.min(QUICK * QUICK).max(patience))? {
                    Some(object) => group = vec![object],
                    None => return Ok(None),
                }
            }
            objects.append(&mut group);
        }
    }
}

/// Whether no two of these with different velocities will ever come near each other.
pub(in crate::analysis) fn keep_apart(space: &Space, tracks: impl Iterator<Item = Track>) -> Attempt<bool> {
    let (at_rest, moving): (Vec<Track>, Vec<Track>) = tracks.partition(Track::is_at_rest);
    let all_at_rest = Rect::around(at_rest.iter().map(Track::bounds)).unwrap_or_default();
    let all_at_rest = Track::new(&crate::universe::Topology::PLANE, all_at_rest, Point::ZERO, 1);
    for (index, ship) in moving.iter().enumerate() {
        space.budget.check()?;
        let crosses = |other: &Track| !ship.keeps_pace(other) && ship.may_meet(other);
        if moving[..index].iter().any(crosses) || (ship.may_meet(&all_at_rest) && at_rest.iter().any(crosses)) {
            return Ok(false);
        }
    }
    Ok(true)
}
