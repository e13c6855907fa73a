//! Counting objects by name.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::connectivity::by_envelope;
use super::names;
use super::orbit::{Object, Orbit};
use super::separation::objects_in;
use crate::analysis::budget::{Attempt, Halt};
use crate::analysis::stepping::space::Space;
use crate::universe::{Pattern, Point, Rect};

/// The most live cells, over all phases, of a group that is split into objects.
const MOST_SPLIT_CELLS: u128 = 1 << 21;

/// All the objects of one kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Species {
    /// In lower case; the apgcode if it has no name.
    pub name: String,
    pub apgcode: String,
    pub period: u64,
    /// One of them, for a picture.
    pub specimen: Pattern,
    pub sightings: Vec<Sighting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    pub bounds: Rect,
    /// In one period.
    pub displacement: Point,
}

impl Species {
    pub fn is_ship(&self) -> bool {
        self.sightings.iter().any(|sighting| sighting.displacement != Point::ZERO)
    }

    /// How many go each way, by compass point.
    pub fn headings(&self) -> BTreeMap<&'static str, usize> {
        let mut headings = BTreeMap::new();
        for heading in self
            .sightings
            .iter()
            .filter_map(|sighting| crate::analysis::answer::description::heading(sighting.displacement))
        {
            *headings.entry(heading).or_default() += 1;
        }
        headings
    }
}

/// The single objects of a group. Each is on the plane if it can live there.
pub(in crate::analysis) fn split(space: &Space, group: &Orbit) -> Attempt<Vec<Object>> {
    let space = &space.on(group.topology);
    let mut objects = Vec::new();
    // Parts that never come near each other have shorter periods of their own, and are far cheaper to go through.
    let apart = if group.moves() {
        Vec::new()
    } else {
        by_envelope(&group.topology, group.phases[0].cells(), group.envelope())
    };
    if apart.len() > 1 {
        for cells in apart {
            let part = Object::of(space, &cells, group.period())?.ok_or(Halt::Spent)?;
            objects.extend(split(space, &part.orbit)?.iter().map(|object| object.moved(part.at)));
        }
        return Ok(objects);
    }
    let is_affordable = group.phases.iter().map(Pattern::population).sum::<u128>() <= MOST_SPLIT_CELLS;
    let parts = if is_affordable { objects_in(space, group)? } else { vec![group.phases[0].cells()] };
    for cells in parts {
        // It recurs with its group or sooner, so only room for its phases can be lacking.
        let own = Object::of(space, &cells, group.period())?.ok_or(Halt::Spent)?;
        let free = match space.unrolled(&cells).filter(|_| !own.orbit.topology.is_plane()) {
            Some(cells) => Object::on_plane(space, &cells, 4 * own.orbit.period())?,
            None => None,
        };
        let lives_alike = |free: &Object| {
            let period = crate::analysis::lcm(free.orbit.period(), own.orbit.period()) as i64;
            (0..=period).all(|generation| space.topology.wrap(&free.after(generation)) == own.after(generation))
        };
        objects.push(free.filter(lives_alike).unwrap_or(own));
    }
    Ok(objects)
}

/// The objects in `groups` as they are `generations` on, the commonest first.
pub(in crate::analysis) fn take(space: &Space, groups: &[Object], generations: i64) -> Attempt<Vec<Species>> {
    let mut all: Vec<Species> = Vec::new();
    let mut by_code: HashMap<String, usize> = HashMap::default();
    let mut by_group: HashMap<*const Orbit, Vec<(usize, Object)>> = HashMap::default();
    for group in groups {
        let parts = match by_group.entry(Rc::as_ptr(&group.orbit)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let with_species = |object: Object| {
                    let species = *by_code.entry(names::apgcode(space, &object.orbit)).or_insert_with_key(|code| {
                        let (name, period) = (names::name(space, code).unwrap_or(code).into(), object.orbit.period());
                        let specimen = object.orbit.phases[0].clone();
                        all.push(Species { name, apgcode: code.clone(), period, specimen, sightings: Vec::new() });
                        all.len() - 1
                    });
                    (species, object)
                };
                unknown.insert(split(space, &group.orbit)?.into_iter().map(with_species).collect())
            }
        };
        for (species, object) in parts {
            let bounds = object.moved(group.at).after(generations).bounds().unwrap_or_default();
            let home = space.topology.fold(bounds.min).map_or(Point::ZERO, |corner| corner - bounds.min);
            all[*species]
                .sightings
                .push(Sighting { bounds: bounds.moved(home), displacement: object.orbit.displacement });
        }
    }
    all.sort_by(|a, b| b.sightings.len().cmp(&a.sightings.len()).then(a.name.cmp(&b.name)));
    Ok(all)
}
