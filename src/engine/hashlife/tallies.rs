//! The population and bounds of squares, remembered so that a census costs only what has changed since the last.

use foldhash::HashMap;
use num_bigint::{BigInt, BigUint};

use super::id::{EMPTY, Id};
use super::leaf::{LEAF_LEVEL, Leaf};
use super::nodes::Nodes;
use super::square::{MOST_WORD_LEVEL, Square};
use crate::universe::pattern::node::quadrant;
use crate::universe::{Point, Tally};

/// Smaller squares are counted again each time. They are many, and quickly done.
const LEAST_REMEMBERED_LEVEL: u32 = LEAF_LEVEL + 2;

/// A [`Tally`] in numbers of any size.
pub struct Count {
    pub population: BigUint,
    /// The x, y, width and height.
    pub bbox: Option<[BigInt; 4]>,
}

/// By square and number of planes. Bounds are from the square's corner.
#[derive(Default)]
pub struct Tallies(HashMap<(Id, usize), Tally>);

impl Tallies {
    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * size_of::<((Id, usize), Tally)>()) as u64
    }

    /// Of the cells that have a bit in one of the lowest `planes`.
    pub fn count(&mut self, nodes: &mut Nodes, square: Square, planes: usize) -> Count {
        if square.level > MOST_WORD_LEVEL {
            let counted = nodes.lowest_planes(square.id, square.level, planes, &mut HashMap::default());
            let population = nodes.count_states(counted, square.level).into_iter().sum();
            return Count { population, bbox: nodes.exact_bounds(square.with_id(counted)) };
        }
        let tally = moved(self.tally(nodes, square.id, square.level, planes), square.corner());
        Count { population: tally.count.into(), bbox: tally.bbox() }
    }

    fn tally(&mut self, nodes: &Nodes, id: Id, level: u32, planes: usize) -> Tally {
        if id == EMPTY {
            return Tally::default();
        }
        if level == LEAF_LEVEL {
            let cells = nodes.leaf(id)[..planes].iter().fold(Leaf::default(), |any, &plane| any | plane);
            return Tally { count: cells.population().into(), bounds: cells.bounds() };
        }
        let is_remembered = level >= LEAST_REMEMBERED_LEVEL;
        if is_remembered && let Some(&tally) = self.0.get(&(id, planes)) {
            return tally;
        }
        let mut total = Tally::default();
        for (index, child) in nodes.branch(id).children.into_iter().enumerate() {
            total = total.plus(moved(self.tally(nodes, child, level - 1, planes), quadrant(index, level)));
        }
        if is_remembered {
            self.0.insert((id, planes), total);
        }
        total
    }
}

fn moved(tally: Tally, by: Point) -> Tally {
    Tally { bounds: tally.bounds.map(|bounds| bounds.moved(by)), ..tally }
}
