//! Lifeline's definition of one object (number 2, page 12). Cells that touch are one. So are parts that between them
//! cause a birth that none would cause alone, or prevent one that one of them would. Parts that are joined in any
//! phase are joined in all.

use foldhash::HashMap;

use super::connectivity::Sets;
use super::orbit::Orbit;
use crate::analysis::budget::Attempt;
use crate::analysis::stepping::space::Space;
use crate::rule::{Table, cell};
use crate::universe::{Pattern, Point, Rect, Topology};

/// Live cells around one cell: the bit of each in a rule's table, and its number.
type Neighbours = Vec<(usize, usize)>;

/// Numbers the live cells from `first`, and lists them under every cell that they are a neighbour of.
fn neighbourhoods(topology: &Topology, cells: &[Point], first: usize) -> HashMap<Point, Neighbours> {
    let numbers: HashMap<Point, usize> = cells.iter().copied().zip(first..).collect();
    let around = |cell: Point| Rect::square(cell, 1).grown(1).points().map(|near| topology.fold(near));
    let mut all: HashMap<Point, Neighbours> = HashMap::default();
    for centre in cells.iter().flat_map(|&cell| around(cell).flatten()) {
        all.entry(centre).or_insert_with(|| {
            around(centre).zip(0..).filter_map(|(near, at)| Some((cell::NW >> at, *numbers.get(&near?)?))).collect()
        });
    }
    all
}

fn join_all(sets: &mut Sets, neighbours: &Neighbours) {
    for &(_, member) in neighbours {
        sets.join(neighbours[0].1, member);
    }
}

/// Joins the parts around a cell that is live or is being born. Says whether several are left around it.
fn join_if_busy(sets: &mut Sets, table: &Table, neighbours: &Neighbours) -> bool {
    let whole: usize = neighbours.iter().map(|&(bit, _)| bit).sum();
    if whole & cell::CENTRE != 0 || table.get(whole) {
        join_all(sets, neighbours);
    }
    neighbours.iter().any(|&(_, member)| sets.find(member) != sets.find(neighbours[0].1))
}

/// How many parts are around an empty cell, if one of them would cause a birth there alone.
fn preventers(sets: &mut Sets, table: &Table, neighbours: &Neighbours) -> Option<usize> {
    let mut parts: HashMap<usize, usize> = HashMap::default();
    neighbours.iter().for_each(|&(bit, member)| *parts.entry(sets.find(member)).or_default() += bit);
    parts.values().any(|&alone| table.get(alone)).then_some(parts.len())
}

/// Joining two parts may leave a third with nothing to prevent. So the smallest meetings go first, and all at once,
/// which makes the result the same in any order and orientation.
fn join_preventers(sets: &mut Sets, empty_cells: &[(&Table, Neighbours)]) {
    loop {
        let counts: Vec<_> =
            empty_cells.iter().map(|(table, neighbours)| preventers(sets, table, neighbours)).collect();
        let Some(&fewest) = counts.iter().flatten().min() else { return };
        for ((_, neighbours), _) in empty_cells.iter().zip(counts).filter(|&(_, count)| count == Some(fewest)) {
            join_all(sets, neighbours);
        }
    }
}

/// Whether one generation's cells are a single object, with no regard to other phases.
pub(in crate::analysis) fn is_one_piece(space: &Space, cells: &Pattern, generation: u64) -> bool {
    let (cells, table) = (cells.cells(), &space.rule.phases()[usize::from(space.is_odd(generation))]);
    let (around, mut sets) = (neighbourhoods(&space.topology, &cells, 0).into_values(), Sets::new(cells.len()));
    let undecided: Vec<_> =
        around.filter(|near| join_if_busy(&mut sets, table, near)).map(|near| (table, near)).collect();
    join_preventers(&mut sets, &undecided);
    sets.gather(cells).len() == 1
}

/// The first phase of each object in an orbit, in reading order.
pub(in crate::analysis) fn objects_in(space: &Space, orbit: &Orbit) -> Attempt<Vec<Vec<Point>>> {
    let (topology, tables) = (&orbit.topology, space.rule.phases());
    let phases: Vec<Vec<Point>> = orbit.phases.iter().map(Pattern::cells).collect();
    let mut sets = Sets::new(phases.iter().map(Vec::len).sum());
    let (mut undecided, mut first) = (Vec::new(), 0);
    for (generation, cells) in phases.iter().enumerate() {
        let around = neighbourhoods(topology, cells, first);
        first += cells.len();
        // A cell belongs with its parents. The last phase's children are the first phase, moved on.
        let (children, number, moved) =
            phases.get(generation + 1).map_or((&phases[0], 0, orbit.displacement), |next| (next, first, Point::ZERO));
        for (&child, number) in children.iter().zip(number..) {
            if let Some(parents) = topology.fold(child + moved).and_then(|child| around.get(&child)) {
                sets.join(number, parents[0].1);
            }
        }
        let table = &tables[usize::from(space.is_odd(generation as u64))];
        undecided
            .extend(around.into_values().filter(|near| join_if_busy(&mut sets, table, near)).map(|near| (table, near)));
        space.budget.check()?;
    }
    join_preventers(&mut sets, &undecided);
    Ok(sets.gather(phases[0].iter().copied()))
}
