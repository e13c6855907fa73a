//! Apgcodes for rules of many states, as Catagolue writes them.
//!
//! Each cell has a number, and *layer* n is the cells whose number has bit n set. Every layer is spelt as a two-state
//! pattern is, all from the corner of the box around the whole, and the layers are joined by `_`. The number is the
//! cell's state, except that a dying cell has another. The facts are those of Adam P. Goucher's lifelib.

use crate::analysis::objects::names;
use crate::analysis::sets::bounds_of;
use crate::format::apgcode_strips;
use crate::rule::{Neighbourhood, Rule, State};
use crate::universe::{Cells, Isometry, Orientation, Point};

/// Goes through the phases of one object, keeping the spelling that will be its code.
pub struct Speller<'a> {
    rule: &'a Rule,
    symmetries: Vec<Symmetry>,
    best: Option<String>,
    /// The cells of all the phases so far.
    cells_seen: u128,
    is_too_large: bool,
}

impl<'a> Speller<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        Self { rule, symmetries: symmetries_of(rule), best: None, cells_seen: 0, is_too_large: false }
    }

    pub fn add_phase(&mut self, phase: &Cells) {
        self.cells_seen += phase.population();
        self.is_too_large |= !names::can_spell(phase.bounds().unwrap_or_default(), self.cells_seen);
        if self.is_too_large {
            return;
        }
        let cells = phase.to_vec();
        let numbers: Vec<u32> = cells.iter().map(|&(_, state)| number_of(self.rule, state)).collect();
        let spellings = self.symmetries.iter().map(|symmetry| {
            let places: Vec<Point> = cells.iter().map(|&(cell, _)| symmetry.apply(cell)).collect();
            spell_layers(corner_of(self.rule, &places), &places, &numbers)
        });
        self.best = Some(names::canonical(spellings.chain(self.best.take())));
    }

    /// The code of an object with this motion. `population` counts every cell that is not in state 0.
    pub fn finish(self, displacement: Point, period: u64, population: u128) -> String {
        let spelling = if self.is_too_large { None } else { self.best };
        names::join_apgcode(displacement, period, population, spelling)
    }
}

/// Under Generations and Larger than Life, bit 0 is for live cells and bit 1 for dying ones. The bits above count the generations that a
/// dying cell has left after this one.
fn number_of(rule: &Rule, state: State) -> u32 {
    let state = u32::from(state);
    if state < 2 || !rule.has_dying_states() {
        return state;
    }
    let generations_left = rule.states() as u32 - 1 - state;
    generations_left << 2 | 0b10
}

/// Where a spelling starts. Among triangles that must be an upright cell, as the origin is when the code is read, so
/// it may be one further to the left.
fn corner_of(rule: &Rule, places: &[Point]) -> Point {
    let corner = bounds_of(places).min;
    if rule.is_triangular() && corner.is_odd() { corner - Point::new(1, 0) } else { corner }
}

/// The layers of the cells at `places`, which have these `numbers`, up to the last layer that is not empty.
fn spell_layers(corner: Point, places: &[Point], numbers: &[u32]) -> String {
    let last_layer = numbers.iter().map(|number| number.ilog2()).max().unwrap_or(0);
    let spell = |layer: u32| {
        let in_layer = places.iter().zip(numbers).filter(|&(_, number)| number >> layer & 1 == 1);
        apgcode_strips(corner, in_layer.map(|(&place, _)| place))
    };
    (0..=last_layer).map(spell).collect::<Vec<_>>().join("_")
}

/// A way of turning or flipping the grid.
#[derive(Clone, Copy)]
struct Symmetry {
    /// Sixths of a turn among hexagons, which come first.
    sixths: u8,
    isometry: Isometry,
}

impl Symmetry {
    fn apply(&self, mut cell: Point) -> Point {
        for _ in 0..self.sixths {
            cell = sixth_of_turn(cell);
        }
        self.isometry.point(cell)
    }
}

/// On the square grid that stands for hexagons, this takes each of a cell's six neighbours to the next.
fn sixth_of_turn(Point { x, y }: Point) -> Point {
    Point::new(x - y, x)
}

/// The ways of turning an object that leave its rule as it is: up to 8 among squares, and 12 among hexagons.
fn symmetries_of(rule: &Rule) -> Vec<Symmetry> {
    // Half turns are among the orientations, so two more sixths make up all the rest.
    let most_sixths = if has_sixfold_symmetry(rule) { 2 } else { 0 };
    let mut symmetries = Vec::new();
    for orientation in Orientation::all().filter(|orientation| orientation.preserves(rule)) {
        let isometry = Isometry { orientation, offset: Point::ZERO };
        symmetries.extend((0..=most_sixths).map(|sixths| Symmetry { sixths, isometry }));
        if rule.is_triangular() {
            // One step along a row turns every triangle upside down, and so does a flip.
            let orientation = Orientation { flip_y: !orientation.flip_y, ..orientation };
            symmetries.push(Symmetry { sixths: 0, isometry: Isometry { orientation, offset: Point::new(1, 0) } });
        }
    }
    symmetries
}

fn has_sixfold_symmetry(rule: &Rule) -> bool {
    // A table of the nine cells cannot follow its two unused corners out of the square, so they stay where they are.
    let is_unused_corner = |offset: Point| rule.base().is_some() && offset.x == -offset.y;
    let turn = |x: i64, y: i64| {
        let offset = Point::new(x, y);
        let turned = if is_unused_corner(offset) { offset } else { sixth_of_turn(offset) };
        (turned.x, turned.y)
    };
    rule.neighbourhood() == Neighbourhood::Hexagonal && rule.is_unchanged_by(turn)
}
