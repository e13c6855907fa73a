//! Lifeline's definition of one object (number 2, page 12). Cells that touch are one. So are parts that between them
//! cause a birth that none would cause alone, or prevent one that one of them would. Parts that are joined in any
//! phase are joined in all.
//!
//! Every live cell of every phase starts as a part of its own. Each neighbourhood with a live cell in it is then
//! looked at once. Round a live cell or a birth, all is joined. Round a cell that stays dead, the parts are joined
//! only if one of them would cause a birth there alone, which is decided last, since it depends on what the parts are.

use foldhash::HashMap;

use super::connectivity::DisjointSets;
use crate::analysis::budget::Attempt;
use crate::analysis::sets::cells_around;
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::orbit::Orbit;
use crate::rule::{Table, cell};
use crate::universe::{Pattern, Point, Topology};

/// A live cell of some neighbourhood.
#[derive(Clone, Copy)]
struct Neighbour {
    /// Its bit in an index of a rule's table.
    bit: usize,
    /// Its number in the sets.
    member: usize,
}

/// The live cells of one neighbourhood. There is at least one.
type Neighbours = Vec<Neighbour>;

/// A cell that stays dead, with several parts around it.
struct Meeting<'a> {
    table: &'a Table,
    neighbours: Neighbours,
}

/// The live cells of some generations, as far as they have been joined into parts.
struct Parts<'a> {
    sets: DisjointSets,
    meetings: Vec<Meeting<'a>>,
}

impl<'a> Parts<'a> {
    fn new(cells: usize) -> Self {
        Self { sets: DisjointSets::new(cells), meetings: Vec::new() }
    }

    /// Joins the parts around a cell that is live or is being born. Any other neighbourhood is left for later.
    fn look_at(&mut self, table: &'a Table, neighbours: Neighbours) {
        let index: usize = neighbours.iter().map(|neighbour| neighbour.bit).sum();
        if index & cell::CENTRE != 0 || table.get(index) {
            join_all(&mut self.sets, &neighbours);
            return;
        }
        let first_part = self.sets.find(neighbours[0].member);
        if neighbours.iter().any(|neighbour| self.sets.find(neighbour.member) != first_part) {
            self.meetings.push(Meeting { table, neighbours });
        }
    }

    /// Joins the parts that prevent births, and then sorts `first_cells`, which are the first members, into objects.
    ///
    /// Joining two parts may leave a third with nothing to prevent. So the smallest meetings go first, and all at
    /// once, which makes the result the same in any order and orientation.
    fn into_objects(mut self, first_cells: Vec<Point>) -> Vec<Vec<Point>> {
        loop {
            let sizes: Vec<Option<usize>> =
                self.meetings.iter().map(|meeting| meeting.parts_preventing_birth(&mut self.sets)).collect();
            let Some(&smallest) = sizes.iter().flatten().min() else { return self.sets.into_groups(first_cells) };
            for (meeting, size) in self.meetings.iter().zip(sizes) {
                if size == Some(smallest) {
                    join_all(&mut self.sets, &meeting.neighbours);
                }
            }
        }
    }
}

impl Meeting<'_> {
    /// How many parts there are, if one of them would cause a birth here alone.
    fn parts_preventing_birth(&self, sets: &mut DisjointSets) -> Option<usize> {
        let mut index_by_part: HashMap<usize, usize> = HashMap::default();
        for neighbour in &self.neighbours {
            *index_by_part.entry(sets.find(neighbour.member)).or_default() += neighbour.bit;
        }
        let is_birth_prevented = index_by_part.values().any(|&alone| self.table.get(alone));
        is_birth_prevented.then_some(index_by_part.len())
    }
}

fn join_all(sets: &mut DisjointSets, neighbours: &Neighbours) {
    for neighbour in neighbours {
        sets.join(neighbours[0].member, neighbour.member);
    }
}

/// Numbers the live cells from `first_member`, and lists them under every cell that they are a neighbour of.
fn neighbourhoods(topology: &Topology, cells: &[Point], first_member: usize) -> HashMap<Point, Neighbours> {
    let members: HashMap<Point, usize> = cells.iter().copied().zip(first_member..).collect();
    let around = |cell: Point| cells_around(cell, 1).map(|near| topology.fold(near));
    let live_around = |centre: Point| {
        let neighbour = |(place, near): (usize, Option<Point>)| {
            let member = *members.get(&near?)?;
            Some(Neighbour { bit: cell::NW >> place, member })
        };
        around(centre).enumerate().filter_map(neighbour).collect()
    };
    let mut by_centre: HashMap<Point, Neighbours> = HashMap::default();
    for &cell in cells {
        for centre in around(cell).flatten() {
            by_centre.entry(centre).or_insert_with(|| live_around(centre));
        }
    }
    by_centre
}

/// Whether one generation's cells are a single object, with no regard to other phases.
pub fn is_one_piece(context: &Context, cells: &Pattern, generation: u64) -> bool {
    let cells = cells.cells();
    let table = context.table_at(generation);
    let mut parts = Parts::new(cells.len());
    for neighbours in neighbourhoods(&context.topology, &cells, 0).into_values() {
        parts.look_at(table, neighbours);
    }
    parts.into_objects(cells).len() == 1
}

/// The first phase of each object in an orbit, in reading order.
pub fn objects_in(context: &Context, orbit: &Orbit) -> Attempt<Vec<Vec<Point>>> {
    let topology = &orbit.topology;
    let mut phases: Vec<Vec<Point>> = orbit.phases.iter().map(Pattern::cells).collect();
    let members = phases.iter().map(Vec::len).sum();
    let mut parts = Parts::new(members);

    let mut first_member = 0;
    for (generation, cells) in phases.iter().enumerate() {
        let by_centre = neighbourhoods(topology, cells, first_member);
        first_member += cells.len();

        // A cell belongs with its parents. The last phase's children are the first phase, moved on.
        let is_last = generation + 1 == phases.len();
        let children = if is_last { &phases[0] } else { &phases[generation + 1] };
        let first_child = if is_last { 0 } else { first_member };
        let moved = if is_last { orbit.displacement } else { Point::ZERO };
        for (member, &child) in (first_child..).zip(children) {
            if let Some(parents) = topology.fold(child + moved).and_then(|child| by_centre.get(&child)) {
                parts.sets.join(member, parents[0].member);
            }
        }

        for neighbours in by_centre.into_values() {
            parts.look_at(context.table_at(generation as u64), neighbours);
        }
        context.budget.check()?;
    }
    Ok(parts.into_objects(phases.swap_remove(0)))
}
