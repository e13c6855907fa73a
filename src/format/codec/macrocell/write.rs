//! Writing macrocell.
//!
//! The cells are put on the file's own grid, and the quadtrees of their planes are walked side by side. Each square
//! gets a number from the numbers of its quarters, and is written the first time that it comes.

use std::array;
use std::io::{self, Write};
use std::sync::Arc;

use foldhash::HashMap;

use super::layout::{BLOCK_LEVEL, CENTRE, StatedRoot, root_corner, too_many_parts};
use crate::format::carried;
use crate::format::codec::contents::{Contents, Marks};
use crate::rule::{MAX_PLANES, State};
use crate::universe::pattern::node::{LEAF_LEVEL, Leaf, Node, Tree, address, child, quadrant, rows};
use crate::universe::{Cells, MAX_LEAVES, Point, Rect, Universe};

/// The writer remembers at most this many squares smaller than a leaf. A soup has dozens in each leaf, hardly any alike,
/// so a table of them all would be several times the size of the pattern. One that is forgotten is only written again.
const MOST_SMALL_SQUARES: usize = 400_000;
/// A pattern is realigned to the file's grid about this many leaves at a time, so that it is never held twice.
const PIECE_LEAVES: u128 = 2048;

/// One square of every plane.
type Stack<'a> = [Option<&'a Arc<Node>>; MAX_PLANES];

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let Universe { rule, generation, cells, .. } = contents.universe;
    let level = root_level(cells);
    writeln!(out, "[M2] {}", StatedRoot { level, population: cells.population() }.signature())?;
    writeln!(out, "#R {}", contents.rule())?;
    if generation.bits() > 0 {
        writeln!(out, "#G {generation}")?;
    }
    contents.write_notes(Marks::USUAL, out)?;
    carried::write_as_comments(rule, out)?;
    if cells.is_empty() {
        return Ok(());
    }
    let mut writer = Writer::new(out, rule.has_many_states());
    // Parts that repeat are only written in a moment if they are realigned together.
    let repeats = cells.leaves() > PIECE_LEAVES && cells.leaves() > 4 * cells.distinct_leaves() as u128;
    if repeats {
        writer.whole(cells, root_corner(level), level)?;
    } else {
        writer.in_pieces(cells, root_corner(level), level)?;
    }
    Ok(())
}

/// The level of the smallest root that holds the cells, or 0 if there are none.
fn root_level(cells: &Cells) -> u32 {
    let Some(bounds) = cells.bounds().map(|bounds| bounds.moved(-CENTRE)) else { return 0 };
    let reach = [-bounds.min.x, -bounds.min.y, bounds.max.x, bounds.max.y].into_iter().max().unwrap_or_default();
    ((reach as u64).next_power_of_two().ilog2() + 1).max(LEAF_LEVEL)
}

/// Gives each distinct node a number, writing it the first time. Its methods return that number, or 0 for an empty square.
struct Writer<'a> {
    out: &'a mut dyn Write,
    has_many_states: bool,
    /// The numbers of the smallest nodes: 8 x 8 cells in two states, or 2 x 2 in more.
    blocks: HashMap<[u8; 8], u32>,
    two_by_twos: HashMap<[State; 4], u32>,
    /// Those of the nodes that are smaller than a leaf, and of the others, by their quarters.
    small_nodes: HashMap<[u32; 4], u32>,
    large_nodes: HashMap<[u32; 4], u32>,
    /// Those of the pattern's shared squares, by address.
    visited: HashMap<[usize; MAX_PLANES], u32>,
    written: u32,
    /// The distinct 64 x 64 squares, which a reader will have to hold.
    leaves: usize,
    /// Kept so that each line needs no new memory.
    line: Vec<u8>,
}

impl<'a> Writer<'a> {
    fn new(out: &'a mut dyn Write, has_many_states: bool) -> Self {
        Self {
            out,
            has_many_states,
            blocks: HashMap::default(),
            two_by_twos: HashMap::default(),
            small_nodes: HashMap::default(),
            large_nodes: HashMap::default(),
            visited: HashMap::default(),
            written: 0,
            leaves: 0,
            line: Vec::new(),
        }
    }

    /// Writes the square at `corner`, which holds all of `cells`.
    fn whole(&mut self, cells: &Cells, corner: Point, level: u32) -> io::Result<u32> {
        // The addresses of the last square's nodes may be used again.
        self.visited.clear();
        let trees: [Tree; MAX_PLANES] = array::from_fn(|bit| cells.plane(bit).square(corner, level));
        self.square(trees.each_ref().map(Option::as_ref), level)
    }

    /// As [`Self::whole`], a quarter at a time until they are small.
    fn in_pieces(&mut self, cells: &Cells, corner: Point, level: u32) -> io::Result<u32> {
        if cells.leaves() <= PIECE_LEAVES {
            return self.whole(cells, corner, level);
        }
        self.node(level, |writer, index| {
            let quarter = Rect::square(corner + quadrant(index, level), 1 << (level - 1));
            writer.in_pieces(&cells.crop(quarter), quarter.min, level - 1)
        })
    }

    fn square(&mut self, stack: Stack, level: u32) -> io::Result<u32> {
        if stack.iter().all(Option::is_none) {
            return Ok(0);
        }
        let addresses = stack.map(address);
        if let Some(&number) = self.visited.get(&addresses) {
            return Ok(number);
        }
        let number = if level == LEAF_LEVEL {
            self.leaf(stack)?
        } else {
            self.node(level, |writer, index| writer.square(stack.map(|node| child(node, index)), level - 1))?
        };
        if stack.into_iter().flatten().any(|node| Arc::strong_count(node) > 1) {
            self.visited.insert(addresses, number);
        }
        Ok(number)
    }

    fn leaf(&mut self, stack: Stack) -> io::Result<u32> {
        if self.blocks.len().max(self.two_by_twos.len()).max(self.small_nodes.len()) > MOST_SMALL_SQUARES {
            self.blocks.clear();
            self.two_by_twos.clear();
            self.small_nodes.clear();
        }
        let planes = stack.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.part_of_leaf(&stack.map(rows)[..planes], Point::ZERO, LEAF_LEVEL)
    }

    fn part_of_leaf(&mut self, planes: &[&Leaf], corner: Point, level: u32) -> io::Result<u32> {
        if level == 1 {
            return self.two_by_two(planes, corner);
        }
        if level == BLOCK_LEVEL {
            if !self.has_many_states {
                return self.block(block_at(planes[0], corner));
            }
            if planes.iter().all(|plane| block_at(plane, corner) == [0; 8]) {
                return Ok(0);
            }
        }
        self.node(level, |writer, index| writer.part_of_leaf(planes, corner + quadrant(index, level), level - 1))
    }

    fn block(&mut self, rows: [u8; 8]) -> io::Result<u32> {
        let Some(last) = rows.iter().rposition(|&row| row != 0) else { return Ok(0) };
        let next = self.written + 1;
        let number = *self.blocks.entry(rows).or_insert(next);
        if number == next {
            for &row in &rows[..=last] {
                for x in 0..u8::BITS - row.leading_zeros() {
                    self.line.push(b".*"[usize::from(row >> x & 1)]);
                }
                self.line.push(b'$');
            }
            self.end_line()?;
        }
        Ok(number)
    }

    fn two_by_two(&mut self, planes: &[&Leaf], corner: Point) -> io::Result<u32> {
        let mut states = [0; 4];
        for (bit, plane) in planes.iter().enumerate() {
            let upper = plane[corner.y as usize] >> corner.x;
            let lower = plane[corner.y as usize + 1] >> corner.x;
            for (state, cell) in states.iter_mut().zip([upper, upper >> 1, lower, lower >> 1]) {
                *state |= (cell as State & 1) << bit;
            }
        }
        if states == [0; 4] {
            return Ok(0);
        }
        let next = self.written + 1;
        let number = *self.two_by_twos.entry(states).or_insert(next);
        if number == next {
            self.write_numbers(1, states.map(u32::from))?;
        }
        Ok(number)
    }

    /// `quarter` gives the number of each quarter in turn.
    fn node(&mut self, level: u32, mut quarter: impl FnMut(&mut Self, usize) -> io::Result<u32>) -> io::Result<u32> {
        let quarters = [quarter(self, 0)?, quarter(self, 1)?, quarter(self, 2)?, quarter(self, 3)?];
        if quarters == [0; 4] {
            return Ok(0);
        }
        let next = self.written + 1;
        let known = if level < LEAF_LEVEL { &mut self.small_nodes } else { &mut self.large_nodes };
        let number = *known.entry(quarters).or_insert(next);
        if number == next {
            self.leaves += usize::from(level == LEAF_LEVEL);
            if self.leaves > MAX_LEAVES {
                return Err(io::Error::other(too_many_parts()));
            }
            self.write_numbers(level, quarters)?;
        }
        Ok(number)
    }

    fn write_numbers(&mut self, level: u32, numbers: [u32; 4]) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        self.line.extend_from_slice(digits.format(level).as_bytes());
        for number in numbers {
            self.line.push(b' ');
            self.line.extend_from_slice(digits.format(number).as_bytes());
        }
        self.end_line()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line.push(b'\n');
        self.out.write_all(&self.line)?;
        self.line.clear();
        self.written += 1;
        Ok(())
    }
}

/// The 8 x 8 cells from `corner`, a byte a row.
fn block_at(leaf: &Leaf, corner: Point) -> [u8; 8] {
    array::from_fn(|y| (leaf[corner.y as usize + y] >> corner.x) as u8)
}
