//! Counting objects by name.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::connectivity::clusters_of_envelope;
use super::names;
use super::object::Object;
use super::separation::objects_in;
use crate::analysis::budget::{Attempt, Halt, capped_lcm};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::analysis::stepping::shifts::unrolled;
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

/// Where one object is, and where it is going.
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
        for sighting in &self.sightings {
            if let Some(heading) = heading(sighting.displacement) {
                *headings.entry(heading).or_default() += 1;
            }
        }
        headings
    }
}

/// The compass point that an offset goes towards, with north at the top. Anything oblique counts as diagonal.
pub fn heading(offset: Point) -> Option<&'static str> {
    match (offset.x.signum(), offset.y.signum()) {
        (0, -1) => Some("N"),
        (1, -1) => Some("NE"),
        (1, 0) => Some("E"),
        (1, 1) => Some("SE"),
        (0, 1) => Some("S"),
        (-1, 1) => Some("SW"),
        (-1, 0) => Some("W"),
        (-1, -1) => Some("NW"),
        _ => None,
    }
}

/// The single objects of a group. Each is on the plane if it can live there.
pub fn split(context: &Context, group: &Orbit) -> Attempt<Vec<Object>> {
    let context = &context.on(group.topology);
    // A part recurs with its group or sooner, so only room for its phases can be lacking.
    let part_of = |cells: &[Point]| Object::find(context, cells, group.period())?.ok_or(Halt::GaveUp);
    let mut objects = Vec::new();

    // Parts that never come near each other have shorter periods of their own, and are far cheaper to go through.
    if !group.moves() {
        let far_apart = clusters_of_envelope(&group.topology, group.phases[0].cells(), group.envelope());
        if far_apart.len() > 1 {
            for cells in far_apart {
                let part = part_of(&cells)?;
                objects.extend(split(context, &part.orbit)?.iter().map(|object| object.moved(part.offset)));
            }
            return Ok(objects);
        }
    }

    let is_affordable = group.total_population() <= MOST_SPLIT_CELLS;
    let parts = if is_affordable { objects_in(context, group)? } else { vec![group.phases[0].cells()] };
    for cells in parts {
        let object = part_of(&cells)?;
        objects.push(lifted_to_plane(context, &object, &cells)?.unwrap_or(object));
    }
    Ok(objects)
}

/// An `object` that lies across a seam or beside a wall, as an object of the plane, if it lives just the same there.
fn lifted_to_plane(context: &Context, object: &Object, cells: &[Point]) -> Attempt<Option<Object>> {
    if object.orbit.topology.is_plane() {
        return Ok(None);
    }
    let Some(cells) = unrolled(&context.topology, cells) else { return Ok(None) };
    // A board may hide part of a period, as when a glider comes back flipped.
    let Some(lifted) = Object::find_on_plane(context, &cells, 4 * object.period())? else { return Ok(None) };
    let period = capped_lcm(lifted.period(), object.period()) as i64;
    let agrees_at = |generation| context.topology.wrap(&lifted.after(generation)) == object.after(generation);
    Ok((0..=period).all(agrees_at).then_some(lifted))
}

/// One object of a group, and its place in the list of species.
struct Member {
    object: Object,
    species: usize,
}

/// The species that have been seen so far.
#[derive(Default)]
struct Catalogue {
    species: Vec<Species>,
    by_apgcode: HashMap<String, usize>,
}

impl Catalogue {
    fn classify(&mut self, context: &Context, object: Object) -> Member {
        let apgcode = names::apgcode(context, &object.orbit);
        let species = *self.by_apgcode.entry(apgcode).or_insert_with_key(|apgcode| {
            self.species.push(Species {
                name: names::name(context, apgcode).unwrap_or(apgcode).into(),
                apgcode: apgcode.clone(),
                period: object.period(),
                specimen: object.orbit.phases[0].clone(),
                sightings: Vec::new(),
            });
            self.species.len() - 1
        });
        Member { object, species }
    }
}

/// The objects in `groups` as they are `generations` on, the commonest first.
pub fn take(context: &Context, groups: &[Object], generations: i64) -> Attempt<Vec<Species>> {
    let mut catalogue = Catalogue::default();
    // Groups of one shape share an orbit, which is split only once.
    let mut members_by_orbit: HashMap<*const Orbit, Vec<Member>> = HashMap::default();
    for group in groups {
        let members = match members_by_orbit.entry(Rc::as_ptr(&group.orbit)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let objects = split(context, &group.orbit)?;
                unknown.insert(objects.into_iter().map(|object| catalogue.classify(context, object)).collect())
            }
        };
        for Member { object, species } in members {
            let sighting = sighting(context, &object.moved(group.offset), generations);
            catalogue.species[*species].sightings.push(sighting);
        }
    }
    let mut census = catalogue.species;
    census.sort_by(|a, b| b.sightings.len().cmp(&a.sightings.len()).then(a.name.cmp(&b.name)));
    Ok(census)
}

/// Where an object is some generations on, with its top-left corner on the board.
fn sighting(context: &Context, object: &Object, generations: i64) -> Sighting {
    let bounds = object.after(generations).bounds().unwrap_or_default();
    let corner = context.topology.fold(bounds.min).unwrap_or(bounds.min);
    Sighting { bounds: Rect::sized(corner, bounds.size()), displacement: object.orbit.displacement }
}
