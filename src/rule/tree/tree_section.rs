//! Reading `@TREE`: a decision diagram that a program has written out, a node to a line.

use super::diagram::{Level, MAX_BRANCHES, Tree};
use super::sections::Section;
use crate::error::{Result, bad_input, excerpt};
use crate::rule::{MAX_STATES, Neighbourhood};

/// The cells in the order in which a tree reads them, as positions in reading order. With four neighbours, the corners
/// are left out.
const CELLS: [usize; 9] = [0, 2, 6, 8, 1, 3, 5, 7, 4];

/// Where a node of the file has been put.
#[derive(Clone, Copy)]
struct Place {
    /// 1 for a node whose branches are states, 2 for one whose branches lead to those, and so on.
    depth: usize,
    /// Among the nodes of its depth.
    number: u32,
}

struct Reader {
    states: usize,
    /// The deepest first.
    levels: Vec<Level>,
    places: Vec<Place>,
}

pub fn read(section: Section) -> Result<(Tree, Neighbourhood)> {
    let states = setting(section, "num_states", &format!("from 2 to {MAX_STATES}"), |n| (2..=MAX_STATES).contains(&n))?;
    let neighbours = setting(section, "num_neighbors", "4 or 8", |n| n == 4 || n == 8)?;
    let most_nodes = MAX_BRANCHES / states;
    let limit = format!("at most {most_nodes}, as a tree may have {MAX_BRANCHES} branches");
    let nodes = setting(section, "num_nodes", &limit, |n| n <= most_nodes)?;

    let levels = CELLS.iter().rev().take(neighbours + 1).map(|&cell| Level { cell, branches: Vec::new() }).collect();
    let mut reader = Reader { states, levels, places: Vec::new() };
    let mut last_line = section.line;
    for line in section.lines().filter(|line| !line.text.starts_with("num_")) {
        line.locate(reader.add_node(line.text))?;
        last_line = line.number;
    }
    let tree = reader.finish(nodes).map_err(|error| error.at_line(last_line))?;
    Ok((tree, if neighbours == 4 { Neighbourhood::VonNeumann } else { Neighbourhood::Moore }))
}

/// The value of a line such as `num_states=3`.
fn setting(section: Section, name: &str, allowed: &str, is_allowed: impl Fn(usize) -> bool) -> Result<usize> {
    let values =
        section.lines().filter_map(|line| Some((line, line.text.strip_prefix(name)?.trim_start().strip_prefix('=')?)));
    let Some((line, value)) = values.last() else {
        return Err(bad_input!("the tree has no line that gives \"{name}=\"").at_line(section.line));
    };
    let number = value.trim().parse().ok().filter(|&number| is_allowed(number));
    line.locate(number.ok_or_else(|| bad_input!("{name} must be {allowed}, not {}", excerpt(value.trim()))))
}

impl Reader {
    fn add_node(&mut self, text: &str) -> Result<()> {
        let number = |word: &str| word.parse().map_err(|_| bad_input!("{} is not a number", excerpt(word)));
        let numbers: Vec<usize> = text.split_whitespace().map(number).collect::<Result<_>>()?;
        let (&depth, branches) = numbers.split_first().expect("the line is not empty");
        if !(1..=self.levels.len()).contains(&depth) {
            return Err(bad_input!("a node's depth must be from 1 to {}, not {depth}", self.levels.len()));
        }
        if branches.len() != self.states {
            return Err(bad_input!(
                "a node has a number for each of {} states, but this has {}",
                self.states,
                branches.len()
            ));
        }
        let number = (self.levels[depth - 1].branches.len() / self.states) as u32;
        for &branch in branches {
            let target = self.target_of(branch, depth)?;
            self.levels[depth - 1].branches.push(target);
        }
        self.places.push(Place { depth, number });
        Ok(())
    }

    /// The state that a branch gives, or the number within its level of the node that it leads to.
    fn target_of(&self, branch: usize, depth: usize) -> Result<u32> {
        if depth == 1 {
            if branch >= self.states {
                return Err(bad_input!("there is no state {branch}: the tree's are 0 to {}", self.states - 1));
            }
            return Ok(branch as u32);
        }
        match self.places.get(branch) {
            Some(child) if child.depth + 1 == depth => Ok(child.number),
            Some(child) => {
                Err(bad_input!("node {branch} has depth {}, where depth {} is needed", child.depth, depth - 1))
            }
            None => Err(bad_input!("node {branch} is not defined above")),
        }
    }

    fn finish(mut self, nodes: usize) -> Result<Tree> {
        if self.places.len() != nodes {
            return Err(bad_input!("the tree ends after {} nodes, but num_nodes is {nodes}", self.places.len()));
        }
        let Some(root) = self.places.last().filter(|last| last.depth == self.levels.len()) else {
            return Err(bad_input!("the tree's last node must be its root, of depth {}", self.levels.len()));
        };
        self.levels.reverse();
        self.levels[0].branches.drain(..root.number as usize * self.states);
        Ok(Tree::new(self.states, self.levels))
    }
}
