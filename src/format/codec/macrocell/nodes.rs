//! A macrocell file's nodes, and how they become cells: each plane is built in turn, and each node only once.

use std::array;

use super::layout::{BLOCK_LEVEL, root_corner, too_many_parts};
use crate::error::{Result, bad_input};
use crate::format::limits::reaches_too_far;
use crate::rule::State;
use crate::universe::pattern::node::{LEAF_LEVEL, Leaf, Node, Tree, quadrant};
use crate::universe::{Cells, MAX_LEAVES, Pattern, Point};

/// Enough to hold every allowed coordinate.
const MAX_LEVEL: u32 = 58;
/// The numbers of four empty quarters.
const EMPTY: [u32; 4] = [0; 4];

#[derive(Clone, Copy)]
enum Content {
    /// 8 x 8 cells in states 0 and 1, a byte a row.
    Block([u8; 8]),
    /// 2 x 2 cells. Here and below the order is NW, NE, SW, SE.
    States([State; 4]),
    Quarters([u32; 4]),
}

#[derive(Clone, Copy)]
struct Entry {
    level: u32,
    /// The bits that are set in any of its states.
    bits: State,
    content: Content,
}

/// The nodes by number. Node 0 is empty, and the last is the root.
pub struct Nodes(Vec<Entry>);

impl Nodes {
    pub fn new() -> Self {
        Self(vec![Entry { level: 0, bits: 0, content: Content::Quarters(EMPTY) }])
    }

    pub fn add_block(&mut self, rows: [u8; 8]) {
        self.0.push(Entry { level: BLOCK_LEVEL, bits: State::from(rows != [0; 8]), content: Content::Block(rows) });
    }

    pub fn add_states(&mut self, states @ [nw, ne, sw, se]: [State; 4]) {
        self.0.push(Entry { level: 1, bits: nw | ne | sw | se, content: Content::States(states) });
    }

    pub fn add_branch(&mut self, level: u32, quarters: [u32; 4]) -> Result<()> {
        let mut bits = 0;
        for number in quarters.into_iter().filter(|&number| number != 0) {
            let Some(quarter) = self.0.get(number as usize) else {
                return Err(bad_input!("node {number} is used before it is defined"));
            };
            if quarter.level != level - 1 {
                return Err(bad_input!("node {number} is not one level below {level}"));
            }
            bits |= quarter.bits;
        }
        self.0.push(Entry { level, bits, content: Content::Quarters(quarters) });
        Ok(())
    }

    fn root(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    fn entry(&self, number: u32) -> Entry {
        self.0[number as usize]
    }

    pub fn root_level(&self) -> u32 {
        self.entry(self.root()).level
    }

    pub fn ends_in_leaf(&self) -> bool {
        !matches!(self.entry(self.root()).content, Content::Quarters(_))
    }

    fn quarters(&self, number: u32) -> [u32; 4] {
        match self.entry(number).content {
            Content::Quarters(quarters) => quarters,
            _ => EMPTY,
        }
    }

    /// The first node, but for the root, that is part of no other.
    pub fn first_unused(&self) -> Option<u32> {
        let mut is_used = vec![false; self.0.len()];
        for quarter in (1..=self.root()).flat_map(|number| self.quarters(number)) {
            is_used[quarter as usize] = true;
        }
        (1..self.root()).find(|&number| !is_used[number as usize])
    }

    /// The quarters of the root, once it has been cut down to [`MAX_LEVEL`] around its centre.
    fn trimmed_root(&self) -> Result<[u32; 4]> {
        let mut quarters = self.quarters(self.root());
        for _ in MAX_LEVEL..self.root_level() {
            if quarters == EMPTY {
                break;
            }
            for (index, quarter) in quarters.iter_mut().enumerate() {
                // The part of a quarter that touches the centre is the one in the opposite corner.
                let mut parts = self.quarters(*quarter);
                *quarter = std::mem::take(&mut parts[3 - index]);
                if parts != EMPTY {
                    return Err(reaches_too_far());
                }
            }
        }
        Ok(quarters)
    }

    pub fn cells(&self) -> Result<Cells> {
        let level = self.root_level().min(MAX_LEVEL);
        let quarters = self.trimmed_root()?;
        let mut planes = Vec::new();
        for bit in 0..self.entry(self.root()).bits.max(1).bit_width() as usize {
            let mut builder = PlaneBuilder { nodes: self, bit, built: vec![None; self.0.len()], leaves: 0 };
            let tree = if level <= LEAF_LEVEL {
                builder.tree(self.root(), LEAF_LEVEL)?
            } else {
                builder.branch(quarters, level)?
            };
            planes.push(Pattern::from_tree(tree, level.max(LEAF_LEVEL), root_corner(level)));
        }
        Ok(Cells::from_planes(planes))
    }
}

/// Builds the pattern of the cells whose state has one bit set.
struct PlaneBuilder<'a> {
    nodes: &'a Nodes,
    bit: usize,
    /// By number.
    built: Vec<Tree>,
    leaves: usize,
}

impl PlaneBuilder<'_> {
    fn has_cells(&self, number: u32) -> bool {
        self.nodes.entry(number).bits >> self.bit & 1 == 1
    }

    fn branch(&mut self, quarters: [u32; 4], level: u32) -> Result<Tree> {
        let [nw, ne, sw, se] = quarters.map(|quarter| self.tree(quarter, level - 1));
        Ok(Node::branch([nw?, ne?, sw?, se?], level))
    }

    fn tree(&mut self, number: u32, level: u32) -> Result<Tree> {
        if !self.has_cells(number) {
            return Ok(None);
        }
        if let Some(tree) = &self.built[number as usize] {
            return Ok(Some(tree.clone()));
        }
        let tree =
            if level == LEAF_LEVEL { self.leaf(number)? } else { self.branch(self.nodes.quarters(number), level)? };
        self.built[number as usize].clone_from(&tree);
        Ok(tree)
    }

    fn leaf(&mut self, number: u32) -> Result<Tree> {
        self.leaves += 1;
        if self.leaves > MAX_LEAVES {
            return Err(too_many_parts());
        }
        let mut leaf = Box::new(array::repeat(0));
        self.paint(number, Point::ZERO, &mut leaf);
        Ok(Node::leaf(leaf))
    }

    fn paint(&self, number: u32, corner: Point, leaf: &mut Leaf) {
        let Entry { level, content, .. } = self.nodes.entry(number);
        let top = corner.y as usize;
        match content {
            Content::Block(rows) => {
                for (row, cells) in leaf[top..].iter_mut().zip(rows) {
                    *row |= u64::from(cells) << corner.x;
                }
            }
            Content::States(states) => {
                let [nw, ne, sw, se] = states.map(|state| u64::from(state >> self.bit & 1));
                leaf[top] |= (nw | ne << 1) << corner.x;
                leaf[top + 1] |= (sw | se << 1) << corner.x;
            }
            Content::Quarters(quarters) => {
                for (index, quarter) in quarters.into_iter().enumerate() {
                    if self.has_cells(quarter) {
                        self.paint(quarter, corner + quadrant(index, level), leaf);
                    }
                }
            }
        }
    }
}
