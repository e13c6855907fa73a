//! Golly's macrocell format: a quadtree with shared nodes. Nothing here expands it.

use std::array;
use std::io::{self, Write};
use std::sync::Arc;

use foldhash::HashMap;

use super::contents::{Contents, Marks};
use super::source::Source;
use crate::error::{Result, bad_input, excerpt};
use crate::format::draft::Draft;
use crate::format::limits::reaches_too_far;
use crate::format::loss::Loss;
use crate::format::text::line_kinds::{is_comment, tagged};
use crate::format::text::{lines, strip_prefix};
use crate::universe::pattern::node::{Body, LEAF_LEVEL, Leaf, Node, Tree, address, quadrant};
use crate::universe::{MAX_LEAVES, Pattern, Point, Rect};

/// The root's south-east quarter starts here.
const CENTRE: Point = Point::new(0, 1);
/// Enough to hold every allowed coordinate.
const MAX_LEVEL: u32 = 58;
const BLOCK_LEVEL: u32 = 3;
/// The writer remembers at most this many squares smaller than a leaf. A soup has dozens in each leaf, hardly any alike,
/// so a table of them all would be several times the size of the pattern. One that is forgotten is only written again.
const MOST_SMALL_SQUARES: usize = 400_000;
/// A pattern is realigned to the file's grid about this many leaves at a time, so that it is never held twice.
const PIECE_LEAVES: u128 = 2048;

#[derive(Clone, Copy)]
enum Entry {
    /// Up to 8 x 8 cells, a byte a row.
    Cells([u8; 8]),
    Quarters([u32; 4]),
}

/// The file's nodes with their levels, by number. Node 0 is empty.
struct Nodes {
    entries: Vec<(u32, Entry)>,
    built: HashMap<u32, Tree>,
    leaves: usize,
}

pub fn read(source: Source, draft: &mut Draft) -> Result<()> {
    let is_one_line = lines(source.head).nth(1).is_none();
    let mut entries = vec![(0, Entry::Quarters([0; 4]))];
    // What follows `[M2]`, once that has come.
    let mut signature: Option<String> = None;
    let mut has_timeline = false;
    source.read_lines(draft, |draft, line| {
        if let Some(rest) = strip_prefix(line.text, "[M2]") {
            if signature.replace(rest.to_owned()).is_some() {
                return line.locate(Err(super::second_pattern()));
            }
        } else if let Some(generation) = tagged(line.text, 'G') {
            line.locate(draft.set_generation(generation))?;
        } else if line.text.starts_with("#FRAME") {
            has_timeline = true;
            draft.lose(Loss::OtherPattern { line: line.number });
        } else if is_comment(line.text) || line.text.is_empty() || signature.is_none() {
            draft.read_note(line)?;
        } else if line.text.starts_with(['.', '*', '$']) {
            entries.push((BLOCK_LEVEL, line.locate(read_block(line.text))?));
        } else {
            entries.push(line.locate(read_node(line.text, &entries, draft))?);
        }
        Ok(())
    })?;
    let signature = signature.unwrap_or_default();
    // These programs always put a node above a leaf.
    let is_from_program = ["(golly", "(Agarium"].iter().any(|name| signature.contains(name));
    let (last_level, last_entry) = entries[entries.len() - 1];
    let ends_in_leaf = last_level == BLOCK_LEVEL && matches!(last_entry, Entry::Cells(_));
    let root = stated_root(&signature);
    if is_one_line || (is_from_program && ends_in_leaf) || root.is_some_and(|(level, _)| level > last_level) {
        return Err(bad_input!("the pattern is cut short: it ends before its root"));
    } else if let Some(number) = first_unused(&entries).filter(|_| !has_timeline) {
        return Err(bad_input!("the pattern is cut short: it ends before node {number} is used"));
    }
    draft.cells = Nodes { built: HashMap::default(), entries, leaves: 0 }.into_pattern()?;
    draft.position = Some(Point::ZERO);
    draft.check_population(root.map(|(_, population)| population))
}

/// The first node, but for the root, that is part of no other.
fn first_unused(entries: &[(u32, Entry)]) -> Option<usize> {
    let mut is_used = vec![false; entries.len()];
    for (_, entry) in entries {
        let Entry::Quarters(quarters) = entry else { continue };
        for &quarter in quarters {
            is_used[quarter as usize] = true;
        }
    }
    (1..entries.len() - 1).find(|&number| !is_used[number])
}

/// The root's level and the population in `(Agarium 1.2.3; level 6, 5 cells)`. The format has no end mark, so only
/// these show a cut that falls after a whole node.
fn stated_root(signature: &str) -> Option<(u32, u128)> {
    let (level, population) = signature.strip_suffix(" cells)")?.split_once("; level ")?.1.split_once(", ")?;
    Some((level.parse().ok()?, population.parse().ok()?))
}

fn read_block(line: &str) -> Result<Entry> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for byte in line.bytes() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' => x += 1,
            b'*' if x < 8 && y < 8 => (rows[y], x) = (rows[y] | 1 << x, x + 1),
            _ => return Err(bad_input!("{} is not an 8 x 8 macrocell leaf", excerpt(line))),
        }
    }
    Ok(Entry::Cells(rows))
}

fn read_node(line: &str, entries: &[(u32, Entry)], draft: &Draft) -> Result<(u32, Entry)> {
    let mut words = line.split_whitespace().map(|word| word.parse::<u32>().ok());
    let [Some(Some(level @ 1..)), Some(Some(nw)), Some(Some(ne)), Some(Some(sw)), Some(Some(se)), None] =
        array::from_fn(|_| words.next())
    else {
        return Err(bad_input!("{} is not a macrocell node: that is a level and four node numbers", excerpt(line)));
    };
    if level == 1 {
        let row = |west: u32, east: u32| {
            Result::<_>::Ok(u8::from(draft.is_live(west)?) | u8::from(draft.is_live(east)?) << 1)
        };
        return Ok((1, Entry::Cells([row(nw, ne)?, row(sw, se)?, 0, 0, 0, 0, 0, 0])));
    }
    for number in [nw, ne, sw, se].into_iter().filter(|&number| number != 0) {
        match entries.get(number as usize) {
            None => return Err(bad_input!("node {number} is used before it is defined")),
            Some(&(own, _)) if own != level - 1 => {
                return Err(bad_input!("node {number} is not one level below {level}"));
            }
            Some(_) => {}
        }
    }
    Ok((level, Entry::Quarters([nw, ne, sw, se])))
}

fn too_many_parts() -> crate::Error {
    bad_input!("the pattern is too large: its distinct parts pass the memory limit of 1 GiB for a file")
}

impl Nodes {
    fn quarters(&self, number: u32) -> [u32; 4] {
        match self.entries[number as usize].1 {
            Entry::Quarters(quarters) => quarters,
            Entry::Cells(_) => [0; 4],
        }
    }

    fn into_pattern(mut self) -> Result<Pattern> {
        let root = self.entries.len() as u32 - 1;
        let (mut level, mut quarters) = (self.entries[root as usize].0, self.quarters(root));
        while level > MAX_LEVEL && quarters != [0; 4] {
            let inner = quarters.map(|quarter| self.quarters(quarter));
            if (0..16).any(|part| part % 4 != 3 - part / 4 && inner[part / 4][part % 4] != 0) {
                return Err(reaches_too_far());
            }
            (level, quarters) = (level - 1, array::from_fn(|index| inner[index][3 - index]));
        }
        level = level.min(MAX_LEVEL);
        let tree = if level <= LEAF_LEVEL { self.tree(root, LEAF_LEVEL)? } else { self.branch(quarters, level)? };
        Ok(Pattern::from_tree(tree, level.max(LEAF_LEVEL), CENTRE.map(|n| n - (1 << level) / 2)))
    }

    fn branch(&mut self, quarters: [u32; 4], level: u32) -> Result<Tree> {
        let [nw, ne, sw, se] = quarters.map(|quarter| self.tree(quarter, level - 1));
        Ok(Node::branch([nw?, ne?, sw?, se?], level))
    }

    fn tree(&mut self, number: u32, level: u32) -> Result<Tree> {
        if number == 0 {
            return Ok(None);
        } else if let Some(tree) = self.built.get(&number) {
            return Ok(tree.clone());
        } else if level == LEAF_LEVEL && self.leaves >= MAX_LEAVES {
            return Err(too_many_parts());
        }
        let tree = if level == LEAF_LEVEL {
            let mut leaf = Box::new([0; 64]);
            self.paint(number, Point::ZERO, &mut leaf);
            self.leaves += 1;
            Node::leaf(leaf)
        } else {
            self.branch(self.quarters(number), level)?
        };
        self.built.insert(number, tree.clone());
        Ok(tree)
    }

    fn paint(&self, number: u32, corner: Point, leaf: &mut Leaf) {
        match self.entries[number as usize] {
            (_, Entry::Cells(rows)) => {
                leaf[corner.y as usize..]
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(row, bits)| *row |= u64::from(bits) << corner.x);
            }
            (level, Entry::Quarters(quarters)) => {
                for (index, quarter) in quarters.into_iter().enumerate().filter(|(_, quarter)| *quarter != 0) {
                    self.paint(quarter, corner + quadrant(index, level), leaf);
                }
            }
        }
    }
}

pub fn write(contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let level = root_level(contents.cells);
    let population = contents.cells.population();
    writeln!(out, "[M2] (Agarium {}; level {level}, {population} cells)", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}", contents.rule())?;
    if contents.universe.generation.bits() > 0 {
        writeln!(out, "#G {}", contents.universe.generation)?;
    }
    contents.write_notes(Marks::USUAL, out)?;
    if contents.cells.is_empty() {
        return Ok(());
    }
    let corner = CENTRE.map(|n| n - (1 << (level - 1)));
    let cells = contents.cells;
    let mut writer = Writer::new(out);
    // Parts that repeat are only written in a moment if they are realigned together.
    let repeats = cells.leaves() > PIECE_LEAVES && cells.leaves() > 4 * cells.distinct_leaves() as u128;
    if repeats { writer.whole(cells, corner, level) } else { writer.in_pieces(cells, corner, level) }.map(drop)
}

/// The level of the smallest root that holds the cells, or 0 if there are none.
fn root_level(cells: &Pattern) -> u32 {
    let Some(bounds) = cells.bounds().map(|bounds| bounds.moved(-CENTRE)) else { return 0 };
    let reach = [-bounds.min.x, -bounds.min.y, bounds.max.x, bounds.max.y, 32].into_iter().max().unwrap_or_default();
    (reach as u64).next_power_of_two().ilog2() + 1
}

/// Gives each distinct node a number, writing it the first time.
struct Writer<'a> {
    out: &'a mut dyn Write,
    blocks: HashMap<[u8; 8], u32>,
    /// The nodes that are smaller than a leaf, and the others.
    small_nodes: HashMap<[u32; 4], u32>,
    nodes: HashMap<[u32; 4], u32>,
    /// The numbers of the pattern's shared nodes, by address.
    visited: HashMap<usize, u32>,
    written: u32,
    /// The distinct 64 x 64 squares, which a reader will have to hold.
    leaves: usize,
}

impl<'a> Writer<'a> {
    fn new(out: &'a mut dyn Write) -> Self {
        Self {
            out,
            blocks: HashMap::default(),
            small_nodes: HashMap::default(),
            nodes: HashMap::default(),
            visited: HashMap::default(),
            written: 0,
            leaves: 0,
        }
    }

    /// Writes the square at `corner`, which holds all of `cells`.
    fn whole(&mut self, cells: &Pattern, corner: Point, level: u32) -> io::Result<u32> {
        // The addresses of the last square's nodes may be used again.
        self.visited.clear();
        self.tree(cells.square(corner, level).as_ref(), level)
    }

    /// As [`Self::whole`], a quarter at a time until they are small.
    fn in_pieces(&mut self, cells: &Pattern, corner: Point, level: u32) -> io::Result<u32> {
        if cells.leaves() <= PIECE_LEAVES {
            return self.whole(cells, corner, level);
        }
        self.node(level, |writer, index| {
            let quarter = Rect::square(corner + quadrant(index, level), 1 << (level - 1));
            writer.in_pieces(&cells.crop(quarter), quarter.min, level - 1)
        })
    }

    fn tree(&mut self, node: Option<&Arc<Node>>, level: u32) -> io::Result<u32> {
        let Some(present) = node else { return Ok(0) };
        if let Some(&number) = self.visited.get(&address(node)) {
            return Ok(number);
        }
        if self.blocks.len().max(self.small_nodes.len()) > MOST_SMALL_SQUARES {
            self.blocks.clear();
            self.small_nodes.clear();
        }
        let number = match &present.body {
            Body::Leaf(rows) => self.part_of_leaf(rows, Point::ZERO, level)?,
            Body::Branch(children) => {
                self.node(level, |writer, index| writer.tree(children[index].as_ref(), level - 1))?
            }
        };
        if Arc::strong_count(present) > 1 {
            self.visited.insert(address(node), number);
        }
        Ok(number)
    }

    fn part_of_leaf(&mut self, leaf: &Leaf, corner: Point, level: u32) -> io::Result<u32> {
        if level > BLOCK_LEVEL {
            return self
                .node(level, |writer, index| writer.part_of_leaf(leaf, corner + quadrant(index, level), level - 1));
        }
        let rows: [u8; 8] = array::from_fn(|y| (leaf[corner.y as usize + y] >> corner.x) as u8);
        let Some(last) = rows.iter().rposition(|&row| row != 0) else { return Ok(0) };
        let next = self.written + 1;
        let number = *self.blocks.entry(rows).or_insert(next);
        if number == next {
            self.written = next;
            let picture =
                |row: u8| (0..8 - row.leading_zeros()).map(move |x| b".*"[usize::from(row >> x & 1)]).chain(*b"$");
            self.out
                .write_all(&rows[..=last].iter().flat_map(|&row| picture(row)).chain(*b"\n").collect::<Vec<u8>>())?;
        }
        Ok(number)
    }

    fn node(&mut self, level: u32, mut quarter: impl FnMut(&mut Self, usize) -> io::Result<u32>) -> io::Result<u32> {
        let quarters @ [nw, ne, sw, se] = [quarter(self, 0)?, quarter(self, 1)?, quarter(self, 2)?, quarter(self, 3)?];
        if quarters == [0; 4] {
            return Ok(0);
        }
        let next = self.written + 1;
        let known = if level < LEAF_LEVEL { &mut self.small_nodes } else { &mut self.nodes };
        let number = *known.entry(quarters).or_insert(next);
        if number == next {
            self.written = next;
            self.leaves += usize::from(level == LEAF_LEVEL);
            if self.leaves > MAX_LEAVES {
                return Err(io::Error::other(too_many_parts()));
            }
            writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        }
        Ok(number)
    }
}
