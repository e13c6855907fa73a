//! Which cells hang together.

use super::trajectory::NEAR;
use crate::universe::{Point, Rect, Topology};

/// A cell, and the member of some [`DisjointSets`] that it belongs to.
#[derive(Clone, Copy)]
pub struct OwnedCell {
    pub cell: Point,
    pub owner: usize,
}

/// A union-find of the numbers below some count.
pub struct DisjointSets {
    /// Each member's parent is no greater than itself. The least member of a set is its own.
    parents: Vec<u32>,
}

impl DisjointSets {
    /// Each member starts in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The least member of the set that holds `member`.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            let grandparent = self.parents[self.parents[member] as usize];
            self.parents[member] = grandparent;
            member = grandparent as usize;
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    /// Sorts `items`, which stand for the first members, into their sets. Their order is kept.
    pub fn into_groups<T>(mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut groups: Vec<Vec<T>> = Vec::new();
        let mut group_of_member: Vec<usize> = Vec::new();
        for (member, item) in items.into_iter().enumerate() {
            let least = self.find(member);
            let group = if least == member {
                groups.push(Vec::new());
                groups.len() - 1
            } else {
                group_of_member[least]
            };
            groups[group].push(item);
            group_of_member.push(group);
        }
        groups
    }

    /// Joins the owners of any two cells that are near each other, across seams too.
    ///
    /// The cells are swept in reading order, and each is joined to the earlier ones that are near it. Those lie in
    /// its own row and the two above, and a cursor for each of those rows keeps up with the sweep.
    pub fn join_near(&mut self, topology: &Topology, mut cells: Vec<OwnedCell>) {
        add_copies_across_seams(topology, &mut cells);
        cells.sort_by_key(|owned| owned.cell.reading_order());
        // For this row and each above it, the first cell that is not yet too far to the left.
        let mut cursors = [0; NEAR as usize + 1];
        for (index, &OwnedCell { cell, owner }) in cells.iter().enumerate() {
            for (rows_up, cursor) in (0..).zip(&mut cursors) {
                let leftmost = (cell - Point::new(NEAR, rows_up)).reading_order();
                let rightmost = (cell - Point::new(-NEAR, rows_up)).reading_order();
                while cells[*cursor].cell.reading_order() < leftmost {
                    *cursor += 1;
                }
                let earlier = cells[*cursor..index].iter();
                for near in earlier.take_while(|other| other.cell.reading_order() <= rightmost) {
                    self.join(owner, near.owner);
                }
            }
        }
    }
}

/// Adds a copy of each cell that is near an edge, where it is seen from across the seam: just off the board.
fn add_copies_across_seams(topology: &Topology, cells: &mut Vec<OwnedCell>) {
    let board = topology.board();
    let inland = board.grown(-NEAR);
    let near_edge: Vec<OwnedCell> = cells.iter().copied().filter(|owned| !inland.contains(owned.cell)).collect();
    let Some(bounds) = Rect::around(near_edge.iter().map(|owned| Rect::square(owned.cell, 1))) else { return };
    topology.for_each_image(topology.reach_of(bounds).grown(NEAR), |image| {
        let from_board = image.to_board.inverse();
        for &OwnedCell { cell, owner } in &near_edge {
            let cell = from_board.point(cell);
            if image.part.contains(cell) && !board.contains(cell) {
                cells.push(OwnedCell { cell, owner });
            }
        }
    });
}

/// Splits cells into the groups that cannot affect each other in the next generation. Each keeps their order.
pub fn clusters(topology: &Topology, cells: Vec<Point>) -> Vec<Vec<Point>> {
    clusters_of_envelope(topology, cells, &[])
}

/// The same, when the cells of an `envelope` also join whatever they are near.
pub fn clusters_of_envelope(topology: &Topology, cells: Vec<Point>, envelope: &[Point]) -> Vec<Vec<Point>> {
    let mut sets = DisjointSets::new(cells.len() + envelope.len());
    let owned = cells.iter().chain(envelope).enumerate().map(|(owner, &cell)| OwnedCell { cell, owner });
    sets.join_near(topology, owned.collect());
    sets.into_groups(cells)
}
