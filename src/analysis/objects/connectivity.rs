//! Which cells hang together.

use super::track::NEAR;
use crate::universe::{Point, Rect, Topology};

/// Disjoint sets of the numbers below some count.
pub(in crate::analysis) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least member of the set that holds `member`.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// Sorts `items`, which stand for the first members, into their sets. Their order is kept.
    pub fn gather<T>(mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (mut groups, mut places): (Vec<Vec<T>>, Vec<usize>) = (Vec::new(), Vec::new());
        for (member, item) in items.into_iter().enumerate() {
            let place = places.get(self.find(member)).copied().unwrap_or(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(item);
            places.push(place);
        }
        groups
    }

    /// Joins the owners of any two cells that are near each other, across seams too.
    pub fn join_near(&mut self, topology: &Topology, mut cells: Vec<(Point, usize)>) {
        let inland = topology.board().grown(-NEAR);
        let on_coast: Vec<(Point, usize)> = cells.iter().copied().filter(|&(cell, _)| !inland.contains(cell)).collect();
        if let Some(coast) = Rect::around(on_coast.iter().map(|&(cell, _)| Rect::square(cell, 1))) {
            let around = topology.reach_of(coast).grown(NEAR);
            topology.for_each_image(around, |image| {
                let images = on_coast.iter().map(|&(cell, owner)| (image.to_board.inverse().point(cell), owner));
                cells.extend(images.filter(|&(cell, _)| image.part.contains(cell) && !topology.board().contains(cell)));
            });
        }
        cells.sort_by_key(|(cell, _)| cell.reading_order());
        // For this row and each above it, the first cell that is not yet too far to the left.
        let mut cursors = [0; NEAR as usize + 1];
        for (index, &(cell, owner)) in cells.iter().enumerate() {
            for (up, cursor) in (0..).zip(&mut cursors) {
                while cells[*cursor].0.reading_order() < (cell.y - up, cell.x - NEAR) {
                    *cursor += 1;
                }
                let earlier = cells[*cursor..index].iter();
                for &(_, other) in
                    earlier.take_while(|(other, _)| other.reading_order() <= (cell.y - up, cell.x + NEAR))
                {
                    self.join(owner, other);
                }
            }
        }
    }
}

/// Splits cells into the groups that cannot affect each other in the next generation. Each keeps their order.
pub(in crate::analysis) fn clusters(topology: &Topology, cells: Vec<Point>) -> Vec<Vec<Point>> {
    let mut sets = Sets::new(cells.len());
    sets.join_near(topology, cells.iter().copied().zip(0..).collect());
    sets.gather(cells)
}

/// Splits cells by the cluster of their `envelope` that each is in.
pub(in crate::analysis) fn by_envelope(topology: &Topology, cells: Vec<Point>, envelope: &[Point]) -> Vec<Vec<Point>> {
    let mut sets = Sets::new(cells.len() + envelope.len());
    sets.join_near(topology, cells.iter().chain(envelope).copied().zip(0..).collect());
    sets.gather(cells)
}
